//! The WGSL dialect: handles without binding numbers, used through accessors, and arguments by name.
//!
//! WGSL has no overloading, so a pass over the tokens renames each call on a handle to an accessor of its own. naga
//! then checks the result once, with accessors that do nothing, and tells what each kernel reaches. A launch only
//! adds the real accessors.

mod calls;
mod declarations;
mod indexes;
mod lexer;
mod limits;
mod loops;
mod map;
mod module;
mod reflect;
mod specialize;

pub(crate) use map::MapSource;
pub(crate) use module::{Module, Target};
pub(crate) use specialize::Grid;
