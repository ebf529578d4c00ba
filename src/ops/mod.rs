#![doc = include_str!("../../docs/ops.md")]

mod block;
mod data;
mod field;
mod matrix;
mod options;
mod reader;
mod resize;
mod resize_plan;
mod sample;
mod sample_plan;
mod scratch;
mod shader;
mod tiles;
mod window;
mod writer;

pub use data::{Input, Output};
pub use field::{Field, Point};
pub use matrix::Matrix;
pub use options::{Interpolation, Options};
pub use resize::{generate_mips, resize};
pub use sample::{remap, sample, warp};
