//! Turns a plan for each kernel argument into the WGSL of its accessors: fetches, surface functions, loads and stores.
//!
//! The code itself lives in `shaders/`. Range checks, offsets, narrow stores and split memory exist only there.
//! Nothing here knows of a device.

mod accessor;
mod atomic;
mod binding;
mod handle;
mod hardware;
mod library;
mod message;
mod numbers;
mod plan;
mod program;
mod tables;
mod tile;

pub(crate) use crate::template::Variables;
pub(crate) use accessor::{Accessor, Role};
pub(crate) use atomic::Atomic;
pub(crate) use binding::{Binding, SamplerPlan, Slot};
pub(crate) use handle::Handle;
pub(crate) use hardware::Hardware;
pub(crate) use library::is_builtin_in_use;
pub(crate) use message::{Message, Printed};
pub(crate) use numbers::Numbers;
pub(crate) use plan::{Access, FetchPath, FetchPlan, Form, Purpose, Repairs};
pub(crate) use program::{Fault, Instance, Program, ProgramBuilder};
pub(crate) use tables::TABLES;
pub(crate) use tile::{Encoding, TileFormat, view_dimension};
