//! HIP, CUDA and OpenCL C to the IR: one front end, of which OpenCL is a dialect.
//!
//! Loading only preprocesses, and outlines what is declared where. A kernel is parsed and typed when it is asked for,
//! along with what it reaches, so host code is never understood. `include/` has the built-in headers.

mod kernel;
mod literal;
mod names;
mod preprocess;
mod sema;
mod source;
mod syntax;
mod tokens;
mod unit;

pub(crate) use kernel::{Function, Hint, Kernel, Parameter, Storage, Variable};
pub(crate) use source::Input;
pub use source::{Language, Source};
pub(crate) use syntax::Basic;
pub(crate) use unit::{Unit, with_deep_stack};
