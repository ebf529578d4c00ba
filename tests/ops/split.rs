//! Under limits so low that every operation is cut up, each result has the bits of the uncut one.

use std::sync::LazyLock;

use texfetch::ops::Interpolation::{Cubic, Linear, Nearest};
use texfetch::ops::{self, Field, Input, Matrix, Output};
use texfetch::{AddressMode, Device, DeviceOptions, Result, Scalar, wgpu};

use crate::picture::{Picture, format, noise};
use crate::warp::{PERSPECTIVE, TUMBLE, TURN, field};
use crate::{ADDRESSES, gpu, options};

pub fn with_small_bindings(options: DeviceOptions) -> Device {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..wgpu::Limits::default() };
    Device::with_options(DeviceOptions { limits: Some(limits), ..options }).unwrap()
}

fn cramped() -> &'static Device {
    static GPU: LazyLock<Device> = LazyLock::new(|| with_small_bindings(DeviceOptions::default()));
    &GPU
}

/// Runs `operation` whole, streamed from and to the host, and in split device memory.
#[track_caller]
fn check(picture: &Picture, size: [u32; 3], operation: impl Fn(&Device, Input<'_>, Output<'_>) -> Result<()>) {
    let [whole, streamed] = [gpu(), cramped()]
        .map(|gpu| picture.through(gpu, picture.format, size, |input, output| operation(gpu, input, output)));
    assert!(picture.bytes.len() > 2 * 4096 && streamed == whole, "streamed to {size:?}");

    let [input, output] = [picture.size, size].map(|[width, height, depth]| {
        let row = width * picture.format.bytes();
        let memory = cramped().alloc::<u8>((row * height * depth) as usize).unwrap();
        memory.pitched([row, height, depth], row as usize).unwrap().with_format(picture.format).unwrap()
    });
    input.write(&picture.bytes).unwrap();
    operation(cramped(), (&input).into(), (&output).into()).unwrap();
    assert!(output.read().unwrap() == whole.bytes, "split to {size:?}");
}

fn floats(size: [u32; 3]) -> Picture {
    Picture::noise(format(Scalar::F32, 1), size)
}

#[test]
fn warps() {
    let warp = |picture: &Picture, size, matrix: &[f64], options| {
        check(picture, size, |_, input, output| ops::warp(input, output, Matrix::from_rows(matrix)?, options));
    };
    for address in ADDRESSES {
        warp(&floats([75, 61, 1]), [131, 90, 1], &TURN, options(Linear, address));
    }
    warp(&Picture::noise(format(Scalar::U8, 3), [75, 61, 2]), [97, 70, 2], &TURN, options(Cubic, AddressMode::Wrap));
    warp(&floats([21, 17, 19]), [25, 19, 22], &TUMBLE, options(Linear, AddressMode::Wrap));
    warp(&floats([75, 61, 1]), [9, 8, 1], &TURN.map(|number| number * 40.0), options(Nearest, AddressMode::Mirror));
    let horizon = [1.0, 0.1, 0.0, 0.0, 1.0, 0.0, 0.0013, -0.031, 1.0];
    for matrix in [PERSPECTIVE, horizon] {
        warp(&floats([75, 61, 1]), [60, 70, 1], &matrix, options(Linear, AddressMode::Mirror));
    }
}

#[test]
fn remaps() {
    let size = [70, 40, 2];
    let smooth: Vec<_> = crate::twin::mapped(&TURN, size).iter().map(|point| [point[0], point[1]]).collect();
    let wild: Vec<_> = field(size).iter().map(|point| point.map(|number| number as f32)).collect();
    check(&floats([75, 61, 2]), size, |gpu, input, output| {
        ops::remap(input, Field::host(gpu, &smooth, size)?, output, options(Cubic, AddressMode::Mirror))
    });
    for address in [AddressMode::Border, AddressMode::Wrap] {
        check(&floats([21, 17, 9]), size, |gpu, input, output| {
            let field = gpu.upload(&wild)?.pitched(size, 70 * 12)?;
            ops::remap(input, &field, output, options(Linear, address))
        });
    }
    let points: Vec<_> = (0..900).map(|index| [90.0 * noise(2 * index), 70.0 * noise(2 * index + 1)]).collect();
    check(&floats([75, 61, 1]), [900, 1, 1], |gpu, input, output| {
        ops::remap(input, Field::host(gpu, &points, [900])?, output, Linear)
    });
}

#[test]
fn resizes() {
    let resize =
        |picture: &Picture, size, options| check(picture, size, |_, input, output| ops::resize(input, output, options));
    for (size, address) in [[160, 101, 1], [31, 29, 1], [3, 2, 1], [1, 1, 1]].into_iter().zip(ADDRESSES) {
        resize(&floats([75, 61, 1]), size, options(Linear, address));
    }
    resize(&Picture::noise(format(Scalar::U8, 3), [75, 61, 1]), [97, 30, 1], options(Cubic, AddressMode::Wrap));
    for size in [[30, 21, 25], [9, 8, 7], [1, 1, 1]] {
        resize(&floats([21, 17, 19]), size, options(Linear, AddressMode::Clamp));
    }
}

#[test]
fn host_data_may_be_larger_than_the_memory_budget() {
    let small =
        Device::with_options(DeviceOptions { memory_budget: Some(256 << 10), ..DeviceOptions::default() }).unwrap();
    let (picture, size) = (floats([90, 70, 50]), [80, 75, 45]);
    let both = |operation: &dyn Fn(Input<'_>, Output<'_>) -> Result<()>| {
        assert!(picture.through(&small, picture.format, size, operation) == picture.to(size, operation));
    };
    both(&|input, output| ops::warp(input, output, Matrix::from_rows(&TUMBLE)?, Linear));
    both(&|input, output| ops::resize(input, output, Linear));
    assert_eq!(small.memory_info().used, 0);
}
