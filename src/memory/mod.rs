//! Buffers, pitched memory and arrays, and the copies between them and the host.
//!
//! Each is a window on an [`Allocation`]: bytes that can exist in several forms, of which it knows the current ones.

mod allocation;
mod array;
mod box_copy;
mod buffer;
mod chunks;
mod copy_kernel;
mod home;
mod host;
mod interop;
mod mipmapped;
mod picture;
mod pitched;
mod region;
mod span;
mod tile;
mod transfer;

pub(crate) use allocation::{Allocation, Intent, Watch};
pub use array::Array;
pub(crate) use array::ArrayMemory;
pub use buffer::Buffer;
pub use host::PendingRead;
pub(crate) use host::zeroed;
pub use mipmapped::MipmappedArray;
pub use pitched::Pitched;
pub use region::{Element, Region, Untyped};
pub(crate) use span::Span;
pub(crate) use tile::Window;
