//! What the front end makes of a kernel.

use std::sync::Arc;

use super::Basic;
use crate::access::Message;
use crate::lang::ir::{Code, DataType, Ty};

/// A kernel in the IR, before anything is known of its launch.
pub(crate) struct Kernel {
    /// With its template arguments.
    pub name: Arc<str>,
    pub parameters: Vec<Parameter>,
    pub code: Code,
    pub functions: Vec<Function>,
    pub messages: Vec<Message>,
    /// The module's variables that it names.
    pub variables: Vec<Arc<Variable>>,
    /// The one block that it may be launched with.
    pub block: Option<[u32; 3]>,
}

impl Kernel {
    /// In a block, as in CUDA and HIP, whatever the adapter's workgroups hold.
    pub const MOST_THREADS: u32 = 1024;
    /// Pointers and handles in one parameter, variable or list.
    pub const MOST_HANDLES: u64 = 4096;
}

pub(crate) struct Parameter {
    pub name: String,
    pub ty: Arc<DataType>,
    pub default: Option<Vec<u8>>,
}

/// A pure function that is called and not inlined.
pub(crate) struct Function {
    pub name: String,
    /// Of its name.
    pub token: u32,
    pub parameters: Vec<Ty>,
    pub code: Code,
}

/// A variable that belongs to the module, and that the host can set.
pub(crate) struct Variable {
    /// Of its name, which tells it from all others.
    pub token: u32,
    pub name: String,
    pub ty: Arc<DataType>,
    pub storage: Storage,
    /// Empty if it starts as zeros.
    pub initial: Vec<u8>,
    /// For a `texture<>` or `surface<>`, whether it reads normalized floats.
    pub reference: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Constant,
    Device,
}

/// The type of a launch's argument, which may settle an overload or a template argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hint {
    /// With its number of lanes.
    Number(Basic, u8),
    Memory(Option<(Basic, u8)>),
    /// Memory of halves, with their number of lanes.
    Halves(u8),
    Texture,
    Surface,
    Other,
}
