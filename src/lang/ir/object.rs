//! The memory and the handles that statements read and write.

use std::sync::Arc;

use super::DataType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectId(pub u32);

impl ObjectId {
    /// Reads as zero and drops what is written.
    pub const NULL: Self = Self(0);
    /// Where a pointer that was loaded from a buffer points. It cannot be followed.
    pub const UNKNOWN: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a pointer or a handle refers to.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    /// As the source spells it. A temporary has none.
    pub name: Option<Arc<str>>,
    pub space: Space,
    /// Unknown, and 0, for what a launch binds.
    pub bytes: u32,
    /// A pointer to it exists, so a store through an unknown pointer may change it.
    pub escapes: bool,
    /// It is a pointer or a handle of the host's, of which no launch has yet said whether it is null.
    pub may_be_null: bool,
    /// The pointers and handles that the host put in it, by their offset.
    pub handles: Vec<(u32, ObjectId)>,
}

impl Object {
    pub fn new(name: Option<Arc<str>>, space: Space, bytes: u32) -> Self {
        Self { name, space, bytes, escapes: false, may_be_null: false, handles: Vec::new() }
    }

    pub fn words(&self) -> u32 {
        self.bytes.div_ceil(4)
    }

    pub fn is_private(&self) -> bool {
        matches!(self.space, Space::Private)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.space, Space::Shared | Space::DynamicShared)
    }

    pub fn is_bound(&self) -> bool {
        matches!(self.space, Space::Bound(..))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Space {
    Null,
    Private,
    Shared,
    /// `extern __shared__`, until a launch gives its size.
    DynamicShared,
    /// Bytes that are known when compiling.
    Table(Arc<[u8]>),
    /// Bytes that travel with the launch.
    Constant(Origin),
    /// Memory or a handle that the launch binds, with the type that it was declared with.
    Bound(Origin, Arc<DataType>),
    /// An OpenCL sampler written in the source, as its `CLK_` bits.
    Sampler(u32),
    Unknown,
}

/// Where a launch finds an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Parameter(usize),
    /// An index into the variables that the kernel reaches.
    Variable(usize),
    /// What the pointer or handle at this offset of another object refers to.
    Held(ObjectId, u32),
}

/// A word of a private object, at a place that is known when compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub object: ObjectId,
    pub word: u32,
}
