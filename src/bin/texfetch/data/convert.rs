//! Changes the scalar of data in place, a block at a time, so that no second copy of it is needed.

use anyhow::{Context, Result};
use texfetch::f16;

use super::no_room;
use crate::job::Scalar;

/// It fits the first cache, and holds whole texels of 1 to 4 channels.
const SCALARS_IN_A_BLOCK: usize = 12 * 256;

/// Changes the values of whole texels on their way.
type Adjust<'a> = &'a dyn Fn(&mut [f64]);

/// Integers are rounded and saturated.
pub fn convert(mut bytes: Vec<u8>, from: Scalar, to: Scalar, adjust: Option<Adjust<'_>>) -> Result<Vec<u8>> {
    if from == to && adjust.is_none() {
        return Ok(bytes);
    }
    let count = bytes.len() / from.bytes();
    let (length, grows) = (count * to.bytes(), to.bytes() > from.bytes());
    if grows {
        bytes.try_reserve_exact(length - bytes.len()).ok().with_context(|| no_room(length))?;
        bytes.resize(length, 0);
    }
    let mut block = [0.0; SCALARS_IN_A_BLOCK];
    let convert_block = |first: usize| {
        let values = &mut block[..SCALARS_IN_A_BLOCK.min(count - first)];
        load(&bytes[first * from.bytes()..], from, values);
        adjust.inspect(|adjust| adjust(values));
        store(values, to, &mut bytes[first * to.bytes()..]);
    };
    // In this order, no block is overwritten before it has been read.
    let blocks = (0..count).step_by(SCALARS_IN_A_BLOCK);
    if grows {
        blocks.rev().for_each(convert_block)
    } else {
        blocks.for_each(convert_block)
    }
    bytes.truncate(length);
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// The least and the greatest of 0 and the finite values.
pub fn value_range(bytes: &[u8], scalar: Scalar) -> (f64, f64) {
    let (mut block, mut least, mut greatest) = ([0.0; SCALARS_IN_A_BLOCK], 0.0, 0.0);
    for bytes in bytes.chunks(SCALARS_IN_A_BLOCK * scalar.bytes()) {
        let values = &mut block[..bytes.len() / scalar.bytes()];
        load(bytes, scalar, values);
        for &value in &*values {
            if (value < least || value > greatest) && value.is_finite() {
                (least, greatest) = (value.min(least), value.max(greatest));
            }
        }
    }
    (least, greatest)
}

fn load(bytes: &[u8], scalar: Scalar, values: &mut [f64]) {
    macro_rules! load {
        ($type:ty, $widen:expr) => {
            for (value, &bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
                *value = $widen(<$type>::from_le_bytes(bytes));
            }
        };
    }
    match scalar {
        Scalar::U8 => load!(u8, f64::from),
        Scalar::I8 => load!(i8, f64::from),
        Scalar::U16 => load!(u16, f64::from),
        Scalar::I16 => load!(i16, f64::from),
        Scalar::U32 => load!(u32, f64::from),
        Scalar::I32 => load!(i32, f64::from),
        Scalar::U64 => load!(u64, |value| value as f64),
        Scalar::I64 => load!(i64, |value| value as f64),
        Scalar::F16 => load!(f16, f64::from),
        Scalar::F32 => load!(f32, f64::from),
        Scalar::F64 => load!(f64, f64::from),
    }
}

fn store(values: &[f64], scalar: Scalar, bytes: &mut [u8]) {
    macro_rules! store {
        (round to $type:ty) => {
            store!(|value: f64| (value + 0.5_f64.copysign(value)) as $type)
        };
        ($narrow:expr) => {
            for (&value, bytes) in values.iter().zip(bytes.as_chunks_mut().0) {
                *bytes = $narrow(value).to_le_bytes();
            }
        };
    }
    match scalar {
        Scalar::U8 => store!(round to u8),
        Scalar::I8 => store!(round to i8),
        Scalar::U16 => store!(round to u16),
        Scalar::I16 => store!(round to i16),
        Scalar::U32 => store!(round to u32),
        Scalar::I32 => store!(round to i32),
        Scalar::U64 => store!(round to u64),
        Scalar::I64 => store!(round to i64),
        Scalar::F16 => store!(f16::from_f64),
        Scalar::F32 => store!(|value| value as f32),
        Scalar::F64 => store!(f64::from),
    }
}
