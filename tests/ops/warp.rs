//! Warps, remaps and scattered points.

use texfetch::ops::Interpolation::{Cubic, Linear, Nearest};
use texfetch::ops::{self, Field, Input, Matrix, Options};
use texfetch::{AddressMode, Scalar};

use crate::picture::{Picture, format, formats, noise};
use crate::{ADDRESSES, INTERPOLATIONS, every_option, gpu, options, twin};

pub const TURN: [f64; 6] = [0.8776, -0.4794, 3.1234, 0.4794, 0.8776, -9.7111];
pub const PERSPECTIVE: [f64; 9] = [1.1037, 0.2111, -4.3, -0.1313, 0.9371, 2.7, 0.00311, -0.00173, 0.97];
pub const TUMBLE: [f64; 12] = [0.81, -0.41, 0.33, 1.213, 0.47, 0.86, -0.13, -2.317, -0.23, 0.27, 0.93, 0.611];

pub fn warp(picture: &Picture, size: [u32; 3], matrix: &[f64], options: Options) -> Picture {
    picture.to(size, |input, output| ops::warp(input, output, Matrix::from_rows(matrix)?, options))
}

#[track_caller]
fn check(picture: &Picture, size: [u32; 3], matrix: &[f64], options: Options) {
    let exact = twin::remap(picture, twin::mapped(matrix, size), &options);
    warp(picture, size, matrix, options).assert_equals(&exact, (picture.size, size, matrix, options));
}

#[test]
fn every_interpolation_and_address_mode_at_odd_sizes() {
    for options in every_option() {
        for (from, to) in
            [([37, 23, 1], [71, 45, 1]), ([1, 1, 1], [5, 13, 1]), ([3, 2, 1], [1, 1, 1]), ([9, 8, 3], [10, 1, 3])]
        {
            check(&Picture::noise(format(Scalar::F32, 1), from), to, &TURN, options);
        }
    }
}

#[test]
fn every_format() {
    for (index, format) in formats().into_iter().enumerate() {
        for interpolation in INTERPOLATIONS {
            check(
                &Picture::noise(format, [41, 29, 1]),
                [43, 35, 1],
                &TURN,
                options(interpolation, ADDRESSES[index % 4]),
            );
        }
    }
}

#[test]
fn volumes() {
    for options in every_option() {
        check(&Picture::noise(format(Scalar::F32, 1), [11, 7, 5]), [13, 9, 8], &TUMBLE, options);
    }
    let rgb = Picture::noise(format(Scalar::U8, 3), [11, 7, 5]);
    check(&rgb, [13, 9, 8], &TUMBLE, options(Linear, AddressMode::Mirror));
    let shear = [1.0, 0.0, 0.37, 0.0, 0.0, 1.0, -0.21, 0.0, 0.0, 0.0, 1.0, 0.0];
    for depth in [4, 5, 7] {
        check(&rgb, [13, 9, depth], &shear, options(Linear, AddressMode::Mirror));
    }
}

#[test]
fn perspective() {
    let picture = Picture::noise(format(Scalar::F32, 1), [61, 47, 2]);
    for interpolation in INTERPOLATIONS {
        check(&picture, [67, 50, 2], &PERSPECTIVE, options(interpolation, AddressMode::Wrap));
    }
    check(&picture, [67, 50, 2], &PERSPECTIVE.map(|number| number * -1e9), options(Linear, AddressMode::Wrap));
    let solid: Vec<_> = TUMBLE.into_iter().chain([0.01, -0.004, 0.02, 1.1]).collect();
    check(&picture, [13, 9, 4], &solid, options(Linear, AddressMode::Wrap));
}

#[test]
fn positions_keep_their_fraction_far_from_the_origin() {
    let (picture, options) =
        (Picture::noise(format(Scalar::U16, 1), [60_001, 3, 1]), options(Linear, AddressMode::Wrap));
    check(&picture, [50_000, 2, 1], &[1.1234567891, 0.31, 1e6 / 3.0, 0.7654321987, 0.9, -0.1], options);
    check(&picture, [50_000, 2, 1], &[1.1234567891, 0.31, 1.0 / 3.0, 1e-3, 0.9, -0.1, 1e-6, 0.0, 1.0], options);
    check(&picture, [150_000, 1, 1], &[1.0, 0.0, 0.3, 0.0, 0.0, 0.0, 6.6757e-8, 0.0, 1.0], options);
    check(&picture, [300, 2, 1], &[100_000.123, 0.31, 0.0, 0.0, 0.9, -0.1], options);
}

#[test]
fn whole_steps_copy_every_bit() {
    let special = [f64::NAN, f64::INFINITY, 0.25, f64::NEG_INFINITY, 3e38, -3e38, 0.1];
    let floats = Picture::new(format(Scalar::F32, 1), [19, 11, 1], |index| special[index * index % 7]);
    for picture in [floats, Picture::noise(format(Scalar::U16, 1), [19, 11, 1])] {
        for interpolation in INTERPOLATIONS {
            let quarter = |picture: &Picture| {
                let size = [picture.size[1], picture.size[0], 1];
                picture.to(size, |input, output| {
                    ops::warp(input, output, Matrix::rotation(90.0, picture.size, size)?, interpolation)
                })
            };
            let turned = quarter(&picture);
            assert_eq!(turned.value(0).to_bits(), picture.value(18).to_bits(), "the top right goes to the top left");
            assert!(quarter(&quarter(&quarter(&turned))) == picture, "{interpolation:?}");
        }
    }
    check(
        &Picture::new(format(Scalar::I32, 1), [9, 9, 1], |index| 2e9 - index as f64),
        [9, 9, 1],
        &TURN,
        options(Nearest, AddressMode::Clamp),
    );
}

#[test]
fn a_border_has_a_colour_and_the_output_a_type_of_its_own() {
    let (picture, size) = (Picture::noise(format(Scalar::U8, 3), [20, 15, 1]), [31, 27, 1]);
    for interpolation in INTERPOLATIONS {
        let options = Options { border: [255.0, 7.0, 100.0, 0.0], ..options(interpolation, AddressMode::Border) };
        let words = picture.through(gpu(), format(Scalar::I16, 3), size, |input, output| {
            ops::warp(input, output, Matrix::from_rows(&TURN)?, options)
        });
        words.assert_equals(&twin::remap(&picture, twin::mapped(&TURN, size), &options), options);
    }
}

/// Red that cannot be seen, beside blue of varying alpha.
pub fn cut_out() -> Picture {
    Picture::new(format(Scalar::U8, 4), [24, 20, 1], |index| match (index / 4 % 24 < 11, index % 4) {
        (true, 0) | (false, 2) => 255.0,
        (false, 3) => 50.0 + 205.0 * noise(index),
        _ => 0.0,
    })
}

#[test]
fn transparent_pixels_do_not_bleed() {
    let options = Options { alpha: true, ..options(Linear, AddressMode::Border) };
    check(&cut_out(), [30, 30, 1], &TURN, options);
    let has_red = |options| {
        warp(&cut_out(), [30, 30, 1], &TURN, options).bytes.chunks(4).any(|pixel| pixel[0] > 0 && pixel[3] > 0)
    };
    assert!(!has_red(options) && !has_red(Options { interpolation: Cubic, ..options }));
    assert!(has_red(Options { alpha: false, ..options }));
}

/// A smooth field with a few points far from their neighbours.
pub fn field(size: [u32; 3]) -> Vec<[f64; 3]> {
    let jump =
        |index: usize, axis| if index.is_multiple_of(17) { 200.0 * noise(3 * index + axis) - 100.0 } else { 0.0 };
    let points = twin::mapped(&TUMBLE, size).into_iter().enumerate();
    points
        .map(|(index, point)| [0, 1, 2].map(|axis| point[axis] + 0.1 * noise(index + axis) + jump(index, axis)))
        .collect()
}

#[test]
fn remap_by_fields_of_each_kind() {
    let (picture, size) = (Picture::noise(format(Scalar::F32, 1), [33, 41, 3]), [45, 37, 3]);
    let doubles = field(size);
    let floats: Vec<_> = doubles.iter().map(|point| point.map(|number| number as f32)).collect();
    let flat_doubles: Vec<_> = doubles.iter().map(|&[x, y, _]| [x, y]).collect();
    let flat_floats: Vec<_> = floats.iter().map(|&[x, y, _]| [x, y]).collect();
    let rounded: Vec<_> = floats.iter().map(|point| point.map(f64::from)).collect();
    let flat = |points: &[[f64; 3]]| {
        points.iter().enumerate().map(|(index, &[x, y, _])| [x, y, (index / (45 * 37)) as f64]).collect()
    };
    let fields = [
        (Field::host(gpu(), &flat_floats, size), flat(&rounded)),
        (Field::host(gpu(), &flat_doubles, size), flat(&doubles)),
        (Field::host(gpu(), &floats, size), rounded),
        (Field::host(gpu(), &doubles, size), doubles.clone()),
    ];
    for (index, (field, points)) in fields.into_iter().enumerate() {
        for (turn, interpolation) in INTERPOLATIONS.into_iter().enumerate() {
            let (field, options) = (field.clone().unwrap(), options(interpolation, ADDRESSES[(index + turn) % 4]));
            let result = picture.to(size, |input, output| ops::remap(input, field, output, options));
            result.assert_equals(&twin::remap(&picture, points.iter().copied(), &options), (index, options));
        }
    }
}

#[test]
fn scattered_points_and_wild_ones() {
    let input = Input::host(gpu(), &[1.0_f32, 2.0, 3.0, 4.0], [2, 2]).unwrap();
    let doubles =
        [[0.5, 0.5], [1.0, 1e-300], [-0.25, 1.0], [f64::NAN, 0.0], [f64::INFINITY, 0.0], [1e300, 1.0], [0.0, -1e30]];
    let floats = doubles.map(|point| point.map(|number| number as f32));
    for (address, expected) in [
        (AddressMode::Border, [2.5, 2.0, 2.25, 0.0, 0.0, 0.0, 0.0]),
        (AddressMode::Clamp, [2.5, 2.0, 3.0, 1.0, 2.0, 4.0, 1.0]),
    ] {
        assert_eq!(ops::sample::<_, f32>(input.clone(), &doubles, options(Linear, address)).unwrap(), expected);
        assert_eq!(ops::sample::<_, f32>(input.clone(), &floats, options(Linear, address)).unwrap(), expected);
    }
    assert!(ops::sample::<[f32; 2], f32>(input, &[], Linear).unwrap().is_empty());
}
