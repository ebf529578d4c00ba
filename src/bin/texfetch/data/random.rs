//! The contents of `random` memory. Each scalar is a hash of its index, so any engine can make the same ones.

use anyhow::Result;
use rayon::prelude::*;
use texfetch::f16;

use super::zeroed;
use crate::job::{Memory, Scalar};

/// Enough scalars to be worth waking another thread for.
const SCALARS_IN_A_TASK: usize = 1 << 18;

pub(super) fn levels(memory: &Memory, seed: i128) -> Result<Vec<Vec<u8>>> {
    let mut first = (seed as u32).wrapping_mul(0x9e37_79b9);
    let level = |level| {
        let mut bytes = zeroed(memory.bytes(level))?;
        let unit = |bits: u32| (bits >> 8) as f32 / (1 << 24) as f32;
        match memory.scalar {
            Scalar::U8 | Scalar::I8 => fill(&mut bytes, first, |bits| [bits as u8]),
            Scalar::U16 | Scalar::I16 => fill(&mut bytes, first, |bits| (bits as u16).to_le_bytes()),
            Scalar::U32 | Scalar::I32 => fill(&mut bytes, first, u32::to_le_bytes),
            Scalar::U64 | Scalar::I64 => fill(&mut bytes, first, |bits| u64::from(bits).to_le_bytes()),
            Scalar::F16 => fill(&mut bytes, first, |bits| f16::from_f32(unit(bits)).to_le_bytes()),
            Scalar::F32 => fill(&mut bytes, first, |bits| unit(bits).to_le_bytes()),
            Scalar::F64 => fill(&mut bytes, first, |bits| f64::from(unit(bits)).to_le_bytes()),
        }
        first = first.wrapping_add((bytes.len() / memory.scalar.bytes()) as u32);
        Ok(bytes)
    };
    (0..memory.levels).map(level).collect()
}

fn fill<const N: usize>(bytes: &mut [u8], first: u32, scalar: impl Fn(u32) -> [u8; N] + Sync) {
    let task = |(number, scalars): (usize, &mut [[u8; N]])| {
        let first = first.wrapping_add((number * SCALARS_IN_A_TASK) as u32);
        for (index, place) in scalars.iter_mut().enumerate() {
            *place = scalar(hash(first.wrapping_add(index as u32)));
        }
    };
    match bytes.as_chunks_mut().0 {
        // Starting the threads would take longer than this does.
        few if few.len() <= SCALARS_IN_A_TASK => task((0, few)),
        many => many.par_chunks_mut(SCALARS_IN_A_TASK).enumerate().for_each(task),
    }
}

fn hash(index: u32) -> u32 {
    let mixed = (index ^ index >> 16).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    mixed ^ mixed >> 16
}
