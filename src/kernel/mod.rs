//! Modules, arguments, launches and `map`.
//!
//! A launch turns each argument into a [demand](demand), chooses a form and a path for it, looks up the pipeline for
//! those plans, brings the forms up to date, and records the dispatch.

mod argument;
mod binder;
mod c;
mod demand;
mod image_fill;
mod launch;
mod map;
mod module;
mod planner;
mod probe;
mod wgsl;

pub use argument::Argument;
pub use launch::Launch;
pub use map::Map;
pub use module::{Kernel, Module};
pub use planner::Plan;
