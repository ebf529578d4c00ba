//! The grid and the block of a launch.

use super::{CKernel, Given};
use crate::error::at_most;
use crate::lang::c::Kernel;
use crate::{Error, Result};

/// In a block that texfetch chooses.
const CHOSEN_THREADS: u32 = 256;

#[derive(Clone, Copy)]
pub(in crate::kernel) enum Extent {
    Blocks([u32; 3]),
    Threads([u32; 3]),
}

impl Extent {
    /// Enough blocks of this size.
    pub fn blocks(self, block: [u32; 3]) -> [u32; 3] {
        match self {
            Self::Blocks(grid) => grid,
            Self::Threads(threads) => [0, 1, 2].map(|axis| threads[axis].div_ceil(block[axis])),
        }
    }
}

impl CKernel {
    /// The grid and the block. OpenCL's threads must fill whole blocks.
    pub(super) fn geometry(&self, given: &Given<'_>, extent: Extent, is_opencl: bool) -> Result<([u32; 3], [u32; 3])> {
        let misuse = |rule| Error::KernelUse { kernel: self.source.name.to_string(), rule };
        let block = match (given.block, self.source.block, extent) {
            (Some(block), Some(required), _) if block != required => {
                return Err(Error::RequiredBlock { kernel: self.source.name.to_string(), required, given: block });
            }
            (Some(block), ..) | (_, Some(block), _) => block,
            (_, _, Extent::Threads(threads)) if self.needs_blocks => dividing_block(threads),
            (_, _, Extent::Threads(_)) => [1; 3],
            (_, _, Extent::Blocks(_)) => return Err(misuse("needs a block")),
        };
        if block.contains(&0) {
            return Err(misuse("needs at least one thread along each axis of its block"));
        }
        at_most(
            "the number of threads in a block",
            block.into_iter().map(u128::from).product::<u128>(),
            Kernel::MOST_THREADS,
        )?;
        match extent {
            Extent::Threads(threads) if is_opencl && (0..3).any(|axis| !threads[axis].is_multiple_of(block[axis])) => {
                Err(Error::UnevenGrid { global: threads, local: block })
            }
            _ => Ok((extent.blocks(block), block)),
        }
    }
}

/// The largest that the threads are a multiple of, x first.
fn dividing_block(threads: [u32; 3]) -> [u32; 3] {
    let mut room = CHOSEN_THREADS;
    threads.map(|count| {
        let size = (1..=room.min(count)).rfind(|&size| count.is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    })
}
