//! The host's side of a job's memory: what it holds at the start, and the files that it is saved to.
//!
//! Data is bytes here: little-endian and tightly packed, with channels fastest.

mod npy;
mod outputs;
mod picture;
mod random;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
pub use outputs::Outputs;

use crate::job::Memory;

/// The bytes of the first levels. The others stay zero.
pub fn contents(memory: &Memory, folder: &Path) -> Result<Vec<Vec<u8>>> {
    if let Some(seed) = memory.random {
        return random::levels(memory, seed);
    }
    let paths = memory.files()?.into_iter().map(|name| folder.join(name));
    (0..).zip(paths).map(|(level, path)| load(&path, memory, level).context(path.display().to_string())).collect()
}

fn load(path: &Path, memory: &Memory, level: u32) -> Result<Vec<u8>> {
    let mut file = BufReader::new(File::open(path)?);
    if file.fill_buf()?.starts_with(npy::MAGIC) {
        npy::read(file, memory.scalar, &memory.shape(level))
    } else {
        picture::read(file, memory, level)
    }
}

fn zeroed(bytes: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes).ok().with_context(|| format!("the host has no room for {bytes} bytes"))
}
