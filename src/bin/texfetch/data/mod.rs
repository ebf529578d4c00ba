//! Data on the host, and the files that it comes from and goes to.
//!
//! Data is bytes here: little-endian and tightly packed, with channels fastest.

mod contents;
mod convert;
mod exr;
mod file;
mod jpeg;
mod npy;
mod outputs;
mod png;
mod random;
mod rearrange;
mod source;
mod tiff;

use anyhow::{Context, Result};
pub use contents::contents;
pub use convert::{convert, value_range};
pub use file::{Content, FileFormat, open};
pub use npy::Array;
pub use outputs::{Outputs, Pending, make_folder};
pub use source::{Alpha, Description, Source};

/// The system gives its pages only once they are written, so a header that claims too much costs no time.
pub fn zeroed(bytes: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes).ok().with_context(|| no_room(bytes))
}

fn no_room(bytes: usize) -> String {
    format!("the host has no room for {bytes} bytes")
}
