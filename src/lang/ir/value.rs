//! Pure values. They form a graph without order: a value is computed wherever a statement needs it.

use super::{ObjectId, Range};

/// An index into [`Nodes`]. A node's operands come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Integers have no sign: operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    Bool,
    /// 32 bits. Narrower integers are kept extended.
    Int,
    Float,
    /// 64 bits: an integer, a double or a pointer.
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

/// What a launch, or the caller of a function, provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    /// `threadIdx`, `blockIdx` and `blockDim` along an axis. A schedule replaces them.
    Thread(u8),
    Block(u8),
    BlockSize(u8),
    /// `blockIdx * blockDim + threadIdx`, while the optimiser works.
    Global(u8),
    /// The invocation's place in its workgroup, and that one's in the dispatch.
    Local(u8),
    Group(u8),
    /// A number that is the same for the whole launch.
    Uniform(Uniform),
    Parameter(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Uniform {
    GridSize(u8),
    /// OpenCL's global offset and work dimension.
    Offset(u8),
    Dimensions,
    /// A word of an argument or of a constant.
    Word(ObjectId, u32),
    /// The low or the high word of an object's address, and of its length in bytes.
    Address(ObjectId, u8),
    Length(ObjectId, u8),
}

/// The bits of an `Int` from `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bits {
    pub offset: u8,
    pub count: u8,
}

/// Every operation is total: none traps, whatever its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// Integers are sign-extended.
    Constant(i64),
    /// The number of an object: a constant that tells where a pointer may point.
    Object(ObjectId),
    Input(Input),
    /// A result of a statement, numbered so that no two are merged.
    Result(u32),

    // On `Int` and `Wide`. The logical ones are on `Bool` too, and a shift's count is an `Int`, which is masked.
    Add,
    Subtract,
    Multiply,
    Divide(Sign),
    Remainder(Sign),
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(Sign),
    Equal,
    Less(Sign),
    Not,
    /// The condition, then the value if it holds, then the other.
    Select,

    // On `Int`.
    Min(Sign),
    Max(Sign),
    Abs,
    LeadingZeros,
    CountOnes,
    ReverseBits,
    Extract(Bits, Sign),
    /// The first operand with these bits replaced by the low ones of the second.
    Insert(Bits),

    /// On `Float`, or on `Wide` as a double.
    Real(Real),
    /// On `Float`, as the hardware approximates it.
    Fast(Fast),

    /// From an integer to a float or a double, and back. The latter saturates.
    ToReal(Sign),
    ToInteger(Sign),
    /// From a float to a double, or back.
    Resize,
    /// From `Int` to `Float`, or back, keeping the bits.
    Reinterpret,
    FromHalf,
    ToHalf,
    Extend(Sign),
    /// A `Wide` from its low and its high word.
    Pair,
    Low,
    High,

    /// From an object's number and a `Wide` offset in bytes, of which 44 bits are kept in memory.
    Pointer,
    ObjectOf,
    OffsetOf,
    /// The address of the object with this number. Objects that share memory are as far apart as they really are.
    AddressOf,
    /// One of the kernel's pure functions.
    Call(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Real {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
    Negate,
    Abs,
    Min,
    Max,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Rint,
    Equal,
    Less,
    LessEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fast {
    Divide,
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    /// Its operand, hidden from the driver's algebra.
    Opaque,
}

impl Op {
    pub fn is_commutative(self) -> bool {
        use Op::{Add, And, Equal, Max, Min, Multiply, Or, Xor};
        matches!(self, Add | Multiply | And | Or | Xor | Equal | Min(_) | Max(_))
            || matches!(self, Op::Real(Real::Add | Real::Multiply | Real::Equal))
    }

    /// Roughly its number of instructions. `is_wide` is whether an operand or the result is.
    pub fn cost(self, is_wide: bool) -> u32 {
        match self {
            Op::Constant(_) | Op::Object(_) | Op::Input(_) | Op::Result(_) => 0,
            Op::Reinterpret | Op::Pair | Op::Low | Op::High | Op::Pointer | Op::ObjectOf | Op::OffsetOf => 0,
            Op::Call(_) => 60,
            Op::Real(_) | Op::ToReal(_) | Op::ToInteger(_) | Op::Resize | Op::Divide(_) | Op::Remainder(_)
                if is_wide =>
            {
                30
            }
            Op::Real(Real::Divide | Real::Sqrt) | Op::Divide(_) | Op::Remainder(_) | Op::FromHalf | Op::ToHalf => 6,
            _ => 1 + u32::from(is_wide),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub ty: Ty,
    operands: [Value; 3],
    count: u8,
}

impl Node {
    pub fn new(op: Op, ty: Ty, given: &[Value]) -> Self {
        // Copying a slice of unknown length would be a call.
        let operands = [0, 1, 2].map(|index| given.get(index).copied().unwrap_or(Value(0)));
        Self { op, ty, operands, count: given.len() as u8 }
    }

    pub fn operands(&self) -> &[Value] {
        &self.operands[..self.count.into()]
    }
}

#[derive(Clone)]
struct Known {
    node: Node,
    range: Range,
    /// The last `Result` that it depends on. It can be computed wherever that one is in scope.
    latest: Option<Value>,
    /// The variable that it was first stored in, for its name in WGSL.
    holder: Option<ObjectId>,
}

#[derive(Clone)]
pub(crate) struct Nodes(Vec<Known>);

impl Nodes {
    pub(super) fn with_capacity(values: usize) -> Self {
        Self(Vec::with_capacity(values))
    }

    pub fn push(&mut self, node: Node, range: Range) -> Value {
        let value = self.next();
        let inherited = node.operands().iter().filter_map(|&operand| self.latest(operand)).max();
        let latest = if matches!(node.op, Op::Result(_)) { Some(value) } else { inherited };
        self.0.push(Known { node, range, latest, holder: None });
        value
    }

    /// The value that the next node will be.
    pub fn next(&self) -> Value {
        Value(self.0.len() as u32)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.next().0).map(Value)
    }

    pub fn node(&self, value: Value) -> Node {
        self.0[value.index()].node
    }

    /// The operation and its operands, padded so that patterns can name as many as they need.
    pub fn parts(&self, value: Value) -> (Op, [Value; 3]) {
        let node = self.node(value);
        (node.op, node.operands)
    }

    pub fn op(&self, value: Value) -> Op {
        self.node(value).op
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.node(value).ty
    }

    pub fn range(&self, value: Value) -> Range {
        self.0[value.index()].range
    }

    pub fn latest(&self, value: Value) -> Option<Value> {
        self.0[value.index()].latest
    }

    pub fn holder(&self, value: Value) -> Option<ObjectId> {
        self.0[value.index()].holder
    }

    pub fn set_holder(&mut self, value: Value, holder: ObjectId) {
        self.0[value.index()].holder.get_or_insert(holder);
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Constant(bits) = self.op(value) { Some(bits) } else { None }
    }

    /// A constant `Float` or double.
    pub fn real(&self, value: Value) -> Option<f64> {
        let bits = self.constant(value)?;
        Some(if self.ty(value) == Ty::Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) })
    }

    pub fn object(&self, value: Value) -> Option<ObjectId> {
        if let Op::Object(object) = self.op(value) { Some(object) } else { None }
    }

    /// Walks from `roots` to their operands, going on from each value for which `enter` is true.
    pub fn walk(&self, roots: impl IntoIterator<Item = Value>, mut enter: impl FnMut(Value) -> bool) {
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(value) = pending.pop() {
            if enter(value) {
                pending.extend(self.node(value).operands());
            }
        }
    }
}
