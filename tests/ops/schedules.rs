//! Each tiling and each way to a tap that a GPU gets, whole and cut up. Without this, a software adapter would run none.

use std::sync::LazyLock;

use texfetch::AddressMode::{Border, Clamp, Mirror, Wrap};
use texfetch::Scalar::{F32, U8, U16};
use texfetch::ops::Interpolation::{Cubic, Linear, Nearest};
use texfetch::ops::{self, Field, Input, Matrix, Output};
use texfetch::{Device, Result};

use crate::picture::{Picture, format};
use crate::split::with_small_bindings;
use crate::warp::{PERSPECTIVE, TUMBLE, TURN, field};
use crate::{options, twin, unrolling};

#[track_caller]
fn check(
    picture: &Picture,
    size: [u32; 3],
    exact: &[f64],
    operation: impl Fn(&Device, Input<'_>, Output<'_>) -> Result<()>,
) {
    static DEVICES: LazyLock<[Device; 2]> =
        LazyLock::new(|| [Device::with_options(unrolling()).unwrap(), with_small_bindings(unrolling())]);
    let [whole, streamed] = (DEVICES.each_ref())
        .map(|gpu| picture.through(gpu, picture.format, size, |input, output| operation(gpu, input, output)));
    whole.assert_equals(exact, size);
    assert!(streamed == whole, "{} to {size:?}", picture.format);
}

#[test]
fn warps() {
    let (level, upright) = ([1.013, 0.02, -3.3, -0.021, 0.99, 2.1], [0.05, -0.998, 70.3, 0.998, 0.05, -9.4]);
    let cases: [(_, _, &[f64], _); 10] = [
        (format(F32, 1), [101, 77, 1], &TURN, options(Linear, Border)),
        (format(F32, 1), [101, 77, 1], &level, options(Linear, Mirror)),
        (format(U8, 1), [101, 77, 1], &upright, options(Linear, Clamp)),
        (format(U8, 4), [101, 77, 1], &TURN, options(Linear, Wrap)),
        (format(U16, 2), [101, 77, 1], &upright, options(Linear, Border)),
        (format(F32, 1), [101, 77, 1], &TURN, options(Cubic, Border)),
        (format(F32, 1), [101, 77, 1], &PERSPECTIVE.map(|number| number.max(-0.004) * 1.1), options(Cubic, Wrap)),
        (format(U8, 3), [101, 77, 1], &TURN, options(Nearest, Border)),
        (format(F32, 1), [700, 1, 1], &level, options(Linear, Wrap)),
        (format(F32, 1), [37, 20, 6], &TUMBLE, options(Linear, Border)),
    ];
    for (format, size, matrix, options) in cases {
        let picture = Picture::noise(format, if size[2] == 1 { [95, 81, 1] } else { [40, 31, 9] });
        let exact = twin::remap(&picture, twin::mapped(matrix, size), &options);
        check(&picture, size, &exact, |_, input, output| ops::warp(input, output, Matrix::from_rows(matrix)?, options));
    }
}

#[test]
fn points_that_miss_the_window() {
    let (picture, size, options) = (Picture::noise(format(F32, 1), [95, 81, 1]), [70, 45, 1], options(Cubic, Mirror));
    let points: Vec<_> = field(size).into_iter().map(|[x, y, _]| [x, y]).collect();
    let exact = twin::remap(&picture, points.iter().map(|&[x, y]| [x, y, 0.0]), &options);
    check(&picture, size, &exact, |gpu, input, output| {
        ops::remap(input, Field::host(gpu, &points, size)?, output, options)
    });
}

#[test]
fn resizes() {
    // 75 columns to 128 fill the narrow window, and 127 to 128 the wide one.
    let cases = [
        (format(F32, 1), [225, 17, 1], [384, 40, 1], options(Cubic, Border)),
        (format(U8, 1), [254, 30, 1], [256, 31, 1], options(Linear, Wrap)),
        (format(U8, 4), [70, 17, 1], [141, 60, 1], options(Linear, Clamp)),
        (format(F32, 1), [200, 70, 1], [67, 23, 1], options(Linear, Mirror)),
        (format(U8, 3), [200, 70, 1], [37, 50, 1], options(Linear, Clamp)),
        (format(F32, 1), [20, 9, 13], [31, 5, 20], options(Cubic, Clamp)),
    ];
    for (format, from, to, options) in cases {
        let picture = Picture::noise(format, from);
        check(&picture, to, &twin::resize(&picture, to, &options), |_, input, output| {
            ops::resize(input, output, options)
        });
    }
}
