//! What a kernel of any language needs bound: its parameters, and the ways in which it uses them.

use std::fmt;

use crate::Format;
use crate::access::{Access, Accessor, Handle, ProgramBuilder, Role, Slot};

/// What a launch gives a value.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Handle(Handle),
    /// A texture that the module keeps bound between launches.
    Reference(Format),
    Sampler,
    /// A uniform scalar or vector, which travels in the argument block.
    Value(Format),
    /// Any other uniform.
    Uniform {
        bytes: u32,
    },
    /// A plain storage variable, with the least that it must be bound to.
    Storage {
        writable: bool,
        bytes: u32,
    },
}

impl Kind {
    pub fn handle(self) -> Option<Handle> {
        match self {
            Self::Handle(handle) => Some(handle),
            Self::Reference(format) => Some(Handle::Texture(format)),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Handle(handle) => write!(f, "`{handle}`"),
            Self::Reference(format) => write!(f, "`texture_reference<{format}>`"),
            Self::Sampler => f.write_str("`sampler_t`"),
            Self::Value(format) => write!(f, "`{format}`"),
            Self::Uniform { bytes } => write!(f, "a uniform of {bytes} bytes"),
            Self::Storage { bytes, .. } => write!(f, "a storage variable of at least {bytes} bytes"),
        }
    }
}

/// One way in which a parameter is used. A handle has one for each role and sampler.
#[derive(Clone, Debug)]
pub(crate) struct Use {
    /// Its place among the module's uses, which its accessors' names start with.
    pub number: usize,
    pub name: String,
    pub parameter: usize,
    pub sampler: Option<usize>,
    /// `None` for what is not a handle.
    pub role: Option<Role>,
    pub accessors: Vec<Accessor>,
}

impl Use {
    pub fn new(number: usize, all: &[Parameter], parameter: usize, sampler: Option<usize>, role: Option<Role>) -> Self {
        Self { number, name: all[parameter].name.clone(), parameter, sampler, role, accessors: Vec::new() }
    }

    pub fn function(&self, accessor: Accessor) -> String {
        accessor.item.replacen('$', &ProgramBuilder::prefix(self.number, &self.name), 1)
    }
}

/// How a launch serves one use of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Planned {
    Access(Access),
    /// A variable with a binding of its own.
    Variable(Slot),
    /// A value in the argument block, or a null handle.
    Nothing,
}
