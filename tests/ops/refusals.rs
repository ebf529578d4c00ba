//! What no operation can do is refused by name, before anything is written.

use texfetch::ops::Interpolation::{Linear, Nearest};
use texfetch::ops::{self, Field, Input, Matrix, Output};

use crate::gpu;

#[test]
fn messages() {
    let gpu = gpu();
    let (image, stack) = (gpu.alloc_pitched::<f32>(4, 3).unwrap(), gpu.alloc_pitched_3d::<f32>(4, 3, 2).unwrap());
    let (rgb, labels) = (gpu.alloc_pitched::<[u8; 3]>(4, 3).unwrap(), gpu.alloc_pitched::<i32>(4, 3).unwrap());
    let (field, identity) = (gpu.alloc_pitched::<[f64; 2]>(4, 3).unwrap(), [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let (empty, long) = (gpu.alloc::<f32>(0).unwrap(), gpu.alloc::<u8>((1 << 20) + 1).unwrap());
    image.fill(5.0).unwrap();
    let results = [
        Matrix::from_rows(&[1.0; 7]).map(drop),
        Matrix::rotation(f64::NAN, [4, 3], [4, 3]).map(drop),
        ops::warp(&image, &image, [[1.0, 0.0, f64::INFINITY], [0.0, 1.0, 0.0]], Linear),
        ops::warp(&rgb, &image, identity, Linear),
        ops::warp(&stack, &image, identity, Linear),
        ops::resize(&labels, &labels, Linear),
        ops::resize(&labels, &image, Nearest),
        ops::resize(&empty, &image, Linear),
        ops::resize(&long, &image, Linear),
        ops::resize(&image, &long, Linear),
        ops::resize(&long.slice(..160_000).unwrap(), &image, Linear),
        ops::remap(&image, &field, &stack, Linear),
        ops::remap(&stack, &field, &image, Linear),
        Input::host(gpu, &[0_u8; 11], [4, 3]).map(drop),
        Output::host(&mut [0_u16; 11], [1 << 20; 3]).map(drop),
        Field::host(gpu, &[[0.0_f64; 2]; 11], [4, 3]).map(drop),
    ];
    insta::assert_snapshot!(results.map(|result| result.unwrap_err().to_string()).join("\n"));
    assert_eq!(image.read().unwrap(), [5.0; 12]);
    ops::resize(&image, &empty, Linear).unwrap();
}
