//! Statements and their effects.

use smallvec::SmallVec;

use super::{Cell, Nodes, Object, ObjectId, Range, Sign, Ty, Value};
use crate::access::{Accessor, Atomic, Handle};

/// A kernel with all its calls inlined, or a pure function.
#[derive(Clone)]
pub(crate) struct Code {
    pub nodes: Nodes,
    pub objects: Vec<Object>,
    pub body: Vec<Statement>,
    /// What a function returns.
    pub result: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Label(pub u32);

/// The token of the user's source that a statement comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site(pub u32);

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Effect(Effect),
    If(Value, Vec<Statement>, Vec<Statement>),
    /// Runs once, unless a break ends it sooner.
    Block(Label, Vec<Statement>),
    /// Repeats until a break.
    Loop(Label, Vec<Statement>),
    Break(Label),
}

pub(crate) type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub action: Action,
    pub operands: Values,
    pub results: Values,
    pub site: Site,
    /// Which of its invocation's threads it belongs to.
    pub thread: u8,
}

/// Memory is moved as `Int` words. One or two bytes are the low bits of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Get(Cell),
    Set(Cell),
    /// These three start with an object and an offset in bytes.
    Load(Transfer),
    Store(Transfer),
    Atomic(Atomic),
    /// The same with an index, as [`index_memory`](super::index_memory) leaves them.
    Read(Transfer),
    Write(Transfer),
    Update(Atomic),
    /// A buffer, the low word of an offset, a number of bytes, a mask of those to store, and four words that hold them.
    WriteRun,
    /// A fetch, a surface function or an image function: the object, the sampler if it takes one, and the lanes of the
    /// accessor's parameters.
    Access(Handle, Accessor),
    Barrier(Extent),
    Fence,
    /// A value, and the lane of the warp to take it from.
    Shuffle,
    Ballot,
    /// Whether the operand holds for any invocation of the workgroup. It is a barrier too.
    Vote,
    /// A message, and the words of its arguments.
    Print(u32),
    /// A message, and the block, the thread and an offset.
    Report(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transfer {
    /// 1, 2, 4, 8 or 16. The offset is a multiple of it.
    pub bytes: u8,
    pub is_volatile: bool,
    /// The eight bytes are a pointer or a handle.
    pub is_pointer: bool,
    /// It is known to be in range. If it is wider than a word, it goes through a binding of its own.
    pub is_inside: bool,
}

impl Transfer {
    pub const WORD: Self = Self::of(4);

    pub const fn of(bytes: u8) -> Self {
        Self { bytes, is_volatile: false, is_pointer: false, is_inside: false }
    }

    /// Of each word that is loaded.
    pub fn range(self) -> Range {
        if self.bytes < 4 { Range::of_bits(8 * self.bytes, Sign::Unsigned) } else { Range::all(Ty::Int) }
    }

    pub fn words(self) -> usize {
        usize::from(self.bytes).div_ceil(4)
    }
}

/// The threads that wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Block,
    Warp,
}

impl Action {
    /// Whether it matters even if nothing uses its results. Writes to private memory matter only if they are read.
    pub fn is_observable(self) -> bool {
        match self {
            Self::Get(_) | Self::Set(_) | Self::Load(_) | Self::Read(_) | Self::Shuffle | Self::Ballot => false,
            // A surface read can trap.
            Self::Access(handle, accessor) => {
                accessor.writes() || accessor == Accessor::FILL_TABLE || matches!(handle, Handle::Surface(_))
            }
            _ => true,
        }
    }

    /// Whether its first operand is an object.
    pub fn has_object(self) -> bool {
        matches!(self, Self::Load(_) | Self::Read(_) | Self::Access(..)) || self.writes_memory()
    }

    /// What a load, a store or an atomic moves.
    pub fn transfer(self) -> Option<Transfer> {
        match self {
            Self::Load(transfer) | Self::Store(transfer) => Some(transfer),
            Self::Atomic(_) => Some(Transfer::WORD),
            _ => None,
        }
    }

    pub fn writes_memory(self) -> bool {
        matches!(self, Self::Store(_) | Self::Atomic(_) | Self::Write(_) | Self::Update(_) | Self::WriteRun)
            || matches!(self, Self::Access(_, accessor) if accessor.writes())
    }

    pub fn synchronizes(self) -> bool {
        matches!(self, Self::Barrier(_) | Self::Vote)
    }
}

impl Atomic {
    pub(super) fn sign(self) -> Sign {
        if matches!(self, Self::SignedMin | Self::SignedMax) { Sign::Signed } else { Sign::Unsigned }
    }
}

impl Statement {
    pub fn has_loop(&self) -> bool {
        self.any(&mut |inner| matches!(inner, Self::Loop(..)))
    }

    pub fn children(&self) -> impl Iterator<Item = &Vec<Statement>> {
        let (first, second) = match self {
            Self::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            Self::Block(_, body) | Self::Loop(_, body) => (Some(body), None),
            Self::Effect(_) | Self::Break(_) => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Vec<Statement>> {
        let (first, second) = match self {
            Self::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            Self::Block(_, body) | Self::Loop(_, body) => (Some(body), None),
            Self::Effect(_) | Self::Break(_) => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The values that it uses itself.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Effect(effect) => &effect.operands,
            Self::If(condition, ..) => std::slice::from_ref(condition),
            _ => &[],
        }
    }

    /// Whether `test` holds for it or for a statement inside it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.children().flatten().any(|child| child.any(test))
    }

    pub fn has_effect(&self, mut test: impl FnMut(&Effect) -> bool) -> bool {
        self.any(&mut |statement| matches!(statement, Self::Effect(effect) if test(effect)))
    }

    pub fn breaks(&self, label: Label) -> bool {
        self.any(&mut |statement| matches!(statement, Self::Break(target) if *target == label))
    }
}

/// Visits each statement before those inside it.
pub(crate) fn visit<'a>(statements: &'a [Statement], visitor: &mut impl FnMut(&'a Statement)) {
    for statement in statements {
        visitor(statement);
        statement.children().for_each(|children| visit(children, visitor));
    }
}

pub(crate) fn visit_effects<'a>(statements: &'a [Statement], mut visitor: impl FnMut(&'a Effect)) {
    visit(statements, &mut |statement| {
        if let Statement::Effect(effect) = statement {
            visitor(effect);
        }
    });
}

impl Code {
    pub fn object(&self, object: ObjectId) -> &Object {
        &self.objects[object.index()]
    }

    /// The object that an effect is known to reach.
    pub fn target(&self, effect: &Effect) -> Option<ObjectId> {
        effect.action.has_object().then(|| self.nodes.object(effect.operands[0]))?
    }

    pub fn reaches_shared_memory(&self, effect: &Effect) -> bool {
        self.target(effect).is_some_and(|object| self.object(object).is_shared())
    }

    pub fn has_effect(&self, mut test: impl FnMut(&Effect) -> bool) -> bool {
        self.body.iter().any(|statement| statement.has_effect(&mut test))
    }

    pub fn has_loops(&self) -> bool {
        self.body.iter().any(Statement::has_loop)
    }

    /// The objects that are read or written at an index, sorted. Bound ones are their accessors' business.
    pub fn indexed_objects(&self) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        visit_effects(&self.body, |effect| {
            objects.extend(self.target(effect).filter(|&object| !self.object(object).is_bound()))
        });
        objects.sort_unstable();
        objects.dedup();
        objects
    }

    /// Whether each value is needed by a statement.
    pub fn used_values(&self) -> Vec<bool> {
        let (mut used, mut roots) = (vec![false; self.nodes.len()], Vec::from_iter(self.result));
        visit(&self.body, &mut |statement| roots.extend(statement.operands()));
        self.nodes.walk(roots, |value| !std::mem::replace(&mut used[value.index()], true));
        used
    }
}
