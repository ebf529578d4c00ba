//! The adapter, the ordered stream of commands, and the caches. Turns wgpu's failures into [`Error`](crate::Error).

mod adapter;
mod budget;
mod cache;
mod capabilities;
mod context;
mod decoder;
mod event;
mod fault;
mod handle;
mod options;
mod pacing;
mod pieces;
mod pipeline;
mod print;
mod printf;
mod profile;
mod staging;
mod stream;
mod submit;

pub use budget::MemoryInfo;
pub(crate) use budget::{Reclaim, Reservation};
pub(crate) use cache::Cache;
pub use capabilities::Capabilities;
pub(crate) use context::Context;
pub use context::Statistics;
pub use event::Event;
pub use handle::Device;
pub use options::{DeviceOptions, Optimization};
pub(crate) use pacing::{Work, magnitudes};
pub(crate) use pieces::Pieces;
pub(crate) use pipeline::{Bound, Pipeline};
pub use print::Printer;
pub(crate) use staging::Staging;
pub(crate) use stream::{SCRATCH_BYTES, SMALL_UPLOAD_BYTES, Stream};
pub(crate) use submit::Ticket;
