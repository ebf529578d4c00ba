//! Resizing and mip levels.

use texfetch::ops::Interpolation::{Cubic, Linear, Nearest};
use texfetch::ops::{self, Options};
use texfetch::{AddressMode, ArrayShape, Scalar};

use crate::picture::{Picture, format, formats};
use crate::{ADDRESSES, INTERPOLATIONS, gpu, options, twin, warp};

fn resize(picture: &Picture, size: [u32; 3], options: Options) -> Picture {
    picture.to(size, |input, output| ops::resize(input, output, options))
}

#[track_caller]
fn check(picture: &Picture, size: [u32; 3], options: Options) {
    resize(picture, size, options).assert_equals(&twin::resize(picture, size, &options), (picture.size, size, options));
}

#[test]
fn each_axis_grows_shrinks_or_stays() {
    let picture = Picture::noise(format(Scalar::F32, 1), [42, 54, 1]);
    for interpolation in INTERPOLATIONS {
        for (width, height) in
            [1, 14, 21, 41, 42, 43, 126, 301].into_iter().flat_map(|w| [1, 5, 27, 53, 54, 108, 201].map(|h| (w, h)))
        {
            check(&picture, [width, height, 1], options(interpolation, AddressMode::Clamp));
        }
        check(&Picture::noise(picture.format, [1, 1, 1]), [3, 700, 1], options(interpolation, AddressMode::Clamp));
    }
}

#[test]
fn every_format_and_address_mode() {
    for (index, format) in formats().into_iter().enumerate() {
        let (picture, [first, second]) =
            (Picture::noise(format, [37, 23, 1]), if index % 2 == 0 { [Linear, Cubic] } else { [Cubic, Linear] });
        check(&picture, [79, 51, 1], options(first, ADDRESSES[index % 4]));
        check(&picture, [15, 10, 1], options(second, ADDRESSES[index % 4]));
    }
}

#[test]
fn volumes() {
    let picture = Picture::noise(format(Scalar::U16, 1), [19, 14, 12]);
    for size in [[30, 21, 17], [8, 6, 5], [19, 14, 5], [40, 3, 13], [2, 30, 1], [1, 1, 1], [9, 7, 12]] {
        check(&picture, size, options(Linear, AddressMode::Clamp));
    }
    check(&picture, [8, 20, 5], Options { border: [999.0; 4], ..options(Cubic, AddressMode::Border) });
    check(&picture, [8, 20, 5], options(Nearest, AddressMode::Clamp));
}

#[test]
fn positions_are_exact_along_a_long_axis() {
    for interpolation in [Nearest, Linear] {
        let options = options(interpolation, AddressMode::Clamp);
        check(&Picture::noise(format(Scalar::U16, 1), [90_000, 1, 1]), [67_500, 1, 1], options);
        check(&Picture::noise(format(Scalar::U16, 1), [1, 60_000, 1]), [1, 70_000, 1], options);
    }
}

#[test]
fn positions_that_nearly_meet_a_pixel_stay_between_their_taps() {
    let stripes = Picture::new(format(Scalar::U16, 1), [4000, 1, 1], |index| (index % 2 * 65535) as f64);
    check(&stripes, [4099, 1, 1], options(Linear, AddressMode::Clamp));
}

#[test]
fn extreme_factors() {
    for (from, to) in [
        ([32_768, 1, 1], [1, 1, 1]),
        ([1, 65_536, 1], [1, 2, 1]),
        ([1, 900, 1], [900, 1, 1]),
        ([900, 1, 1], [1, 900, 1]),
    ] {
        check(&Picture::noise(format(Scalar::U16, 1), from), to, options(Cubic, AddressMode::Mirror));
    }
}

#[test]
fn clamping_is_the_default_and_stripes_turn_grey() {
    let stripes = Picture::new(format(Scalar::U8, 1), [600, 9, 1], |index| (index % 2 * 254) as f64);
    let grey = resize(&stripes, [50, 2, 1], Options::default());
    assert!(grey.bytes.chunks(50).all(|row| row[1..49].iter().all(|&value| value == 127)));
    let white = Picture::new(stripes.format, [600, 9, 1], |_| 255.0);
    assert!(resize(&white, [50, 2, 1], Cubic.into()).bytes.iter().all(|&value| value == 255));
}

#[test]
fn alpha_is_applied_once_over_several_passes() {
    let options = Options { alpha: true, border: [0.0, 200.0, 0.0, 128.0], ..options(Linear, AddressMode::Border) };
    for size in [[50, 45, 1], [11, 9, 1], [4, 3, 1]] {
        check(&warp::cut_out(), size, options);
    }
}

#[test]
fn a_nan_reaches_only_the_pixels_that_weigh_it() {
    let picture =
        Picture::new(format(Scalar::F32, 1), [12, 12, 1], |index| if index == 5 * 12 + 5 { f64::NAN } else { 1.0 });
    for size in [[12, 12, 1], [36, 36, 1], [6, 6, 1], [5, 5, 1]] {
        let options = options(Linear, AddressMode::Clamp);
        let nans = |values: Vec<f64>| values.into_iter().map(f64::is_nan).collect::<Vec<_>>();
        assert_eq!(
            nans(resize(&picture, size, options).values()),
            nans(twin::resize(&picture, size, &options)),
            "{size:?}"
        );
    }
}

#[test]
fn the_largest_floats_stay_finite() {
    let picture = Picture::new(format(Scalar::F32, 1), [31, 29, 1], |_| f32::MIN.into());
    for size in [[7, 6, 1], [13, 11, 1], [1, 1, 1]] {
        let values = resize(&picture, size, Linear.into()).values();
        assert!(values.iter().all(|value| (value / f64::from(f32::MIN) - 1.0).abs() < 2e-6), "{values:?}");
    }
}

/// The mean of the area that each pixel of `size` covers.
fn area_means(picture: &Picture, size: [u32; 3]) -> Vec<f64> {
    let share = |axis: usize, from: f64, to: f64| {
        let scale = f64::from(picture.size[axis]) / f64::from(size[axis]);
        ((from + 1.0).min((to + 1.0) * scale) - from.max(to * scale)).max(0.0) / scale
    };
    let mean = |to: [f64; 3]| {
        let weight = |from: [f64; 3]| (0..3).map(|axis| share(axis, from[axis], to[axis])).product::<f64>();
        crate::picture::positions(picture.size).zip(picture.values()).map(|(from, value)| weight(from) * value).sum()
    };
    crate::picture::positions(size).map(mean).collect()
}

#[test]
fn mip_levels_are_means_of_the_level_before() {
    let shapes =
        [[21, 12].into(), [9].into(), [10, 7, 6].into(), ArrayShape::layered([6, 5], 3), ArrayShape::cubemap(6)];
    for (shape, scalar) in shapes.into_iter().zip([Scalar::F32, Scalar::F32, Scalar::U8, Scalar::I16, Scalar::F32]) {
        let array = gpu().alloc_mipmapped_untyped(format(scalar, 1), shape, shape.full_levels()).unwrap();
        let mut before = Picture::noise(array.format(), shape.extent.sizes());
        array.level(0).unwrap().write(&before.bytes).unwrap();
        ops::generate_mips(&array, Linear).unwrap();
        for level in (1..array.levels()).map(|level| array.level(level).unwrap()) {
            let next =
                Picture { format: array.format(), size: level.shape().extent.sizes(), bytes: level.read().unwrap() };
            next.assert_equals(&area_means(&before, next.size), (shape, next.size));
            before = next;
        }
    }
}
