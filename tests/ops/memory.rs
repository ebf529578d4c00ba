//! Inputs and outputs in each kind of device memory give what host data gives.

use texfetch::ops::Interpolation::{Cubic, Linear};
use texfetch::ops::{self, Matrix, Options};
use texfetch::{AddressMode, ArrayShape, Scalar};

use crate::picture::{Picture, format};
use crate::warp::{TUMBLE, TURN, warp};
use crate::{gpu, options, twin};

#[test]
fn windows_at_any_byte_leave_their_surroundings_alone() {
    let (picture, matrix) = (Picture::noise(format(Scalar::U8, 1), [37, 23, 1]), Matrix::from_rows(&TURN).unwrap());
    let input = gpu().upload(&picture.bytes).unwrap().pitched([37, 23], 37).unwrap();
    let resized = picture.to([30, 19, 1], |input, output| ops::resize(input, output, Linear));
    for (pitch, left) in [(45, 1), (48, 4), (48, 6)] {
        let sheet = gpu().upload(&vec![9_u8; pitch * 21]).unwrap();
        let window = sheet.pitched([pitch as u32, 21], pitch).unwrap().window([left, 1, 0], [30, 19]).unwrap();
        ops::warp(&input, &window, matrix, Linear).unwrap();
        assert!(window.read().unwrap() == warp(&picture, [30, 19, 1], &TURN, Linear.into()).bytes);
        ops::resize(&input, &window, Linear).unwrap();
        assert!(window.read().unwrap() == resized.bytes);
        window.fill(9).unwrap();
        assert!(sheet.read().unwrap().iter().all(|&byte| byte == 9));
    }
}

#[test]
fn arrays() {
    let cases: [(ArrayShape, _, &[f64]); 4] = [
        ([37, 23].into(), format(Scalar::U8, 4), &TURN),
        ([11, 7, 5].into(), format(Scalar::F32, 1), &TUMBLE),
        (ArrayShape::layered([11, 7], 3), format(Scalar::U8, 1), &TURN),
        ([50].into(), format(Scalar::F16, 2), &TURN),
    ];
    for (shape, format, matrix) in cases {
        let (picture, options) = (Picture::noise(format, shape.extent.sizes()), options(Cubic, AddressMode::Wrap));
        let [input, output] = [(); 2].map(|()| gpu().alloc_array_untyped(format, shape).unwrap());
        input.write(&picture.bytes).unwrap();
        ops::warp(&input, &output, Matrix::from_rows(matrix).unwrap(), options).unwrap();
        assert!(output.read().unwrap() == warp(&picture, picture.size, matrix, options).bytes, "{shape:?}");
    }
}

#[test]
fn the_output_may_be_the_input() {
    let picture = Picture::noise(format(Scalar::U16, 1), [150, 130, 1]);
    let memory = gpu().alloc_pitched::<u16>(150, 130).unwrap();
    memory.write(&bytemuck::pod_collect_to_vec(&picture.bytes)).unwrap();
    ops::warp(&memory, &memory, Matrix::from_rows(&TURN).unwrap(), Linear).unwrap();
    let warped = warp(&picture, picture.size, &TURN, Linear.into());
    assert!(bytemuck::cast_slice::<u16, u8>(&memory.read().unwrap()) == warped.bytes);

    ops::resize(&memory.window([0; 3], [150, 1]).unwrap(), &memory, Linear).unwrap();
    let first_row = &warped.bytes[..300];
    assert!(memory.read().unwrap().chunks(150).all(|row| bytemuck::cast_slice::<u16, u8>(row) == first_row));
}

#[test]
fn hardware_weights_are_used_on_request_only() {
    let cases: [(ArrayShape, _, &[f64]); 2] =
        [([37, 23].into(), Scalar::U16, &TURN), ([11, 7, 5].into(), Scalar::F32, &TUMBLE)];
    for ((shape, scalar, matrix), address) in cases.into_iter().zip([AddressMode::Mirror, AddressMode::Border]) {
        let picture = Picture::noise(format(scalar, 1), shape.extent.sizes());
        let [input, output] = [(); 2].map(|()| gpu().alloc_array_untyped(picture.format, shape).unwrap());
        input.write(&picture.bytes).unwrap();
        let exact = Options { border: [0.5; 4], ..options(Linear, address) };
        let expected = twin::remap(&picture, twin::mapped(matrix, picture.size), &exact);
        let result = |options: Options| {
            ops::warp(&input, &output, Matrix::from_rows(matrix).unwrap(), options).unwrap();
            Picture { bytes: output.read().unwrap(), ..picture.clone() }
        };
        result(exact).assert_equals(&expected, shape);
        let ([lowest, highest], coarse) =
            (crate::picture::range(scalar), result(Options { hardware_weights: true, ..exact }));
        assert!(coarse.values().iter().zip(&expected).all(|(a, b)| (a - b).abs() < (highest - lowest) * 3.0 / 256.0));
    }
}
