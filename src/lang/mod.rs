//! Kernel source to WGSL and a signature. Nothing here knows of a device.

pub(crate) mod c;
mod diagnostic;
mod emit;
mod entry;
pub(crate) mod ir;
mod optimize;
mod schedule;
mod signature;
mod text;
pub(crate) mod variant;
pub(crate) mod wgsl;

pub use c::{Language, Source};
pub use diagnostic::Diagnostic;
pub(crate) use diagnostic::{Mark, SourceFile};
pub(crate) use schedule::Schedule;
pub(crate) use signature::{Kind, Parameter, Planned, Use};
pub(crate) use text::Text;
