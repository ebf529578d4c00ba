//! Kernel source to WGSL and a signature. Nothing here knows of a device.

mod diagnostic;
mod entry;
mod schedule;
mod text;
pub(crate) mod wgsl;

pub use diagnostic::Diagnostic;
pub(crate) use schedule::Schedule;
pub(crate) use text::Text;
