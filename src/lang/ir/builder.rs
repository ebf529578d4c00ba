//! Builds code, simplifying as it goes. The front end and every pass write through it, so each rule exists once.

use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::Cells;
use super::control::Control;
use super::fold::{fold, real_bits};
use super::{
    Action, Bits, Code, Effect, Input, Node, Nodes, Object, ObjectId, Op, Range, Real, Sign, Site, Space, Statement,
    Ty, Uniform, Value, Values,
};

/// How far `low` looks into a `Wide` expression.
const LOW_DEPTH: u32 = 12;

pub(crate) struct Builder {
    pub nodes: Nodes,
    pub objects: Vec<Object>,
    /// Given to each effect.
    pub site: Site,
    pub thread: u8,
    /// Roughly the instructions asked for so far.
    pub cost: u64,
    pub(super) cells: Cells,
    pub(super) control: Control,
    interned: FxHashMap<Node, Value>,
    lows: FxHashMap<Value, Value>,
    low_depth: u32,
}

impl Builder {
    pub fn new() -> Self {
        Self::with_objects(vec![Object::new(None, Space::Null, 0), Object::new(None, Space::Unknown, 0)], 0)
    }

    /// With room for so many `values`.
    pub(super) fn with_objects(objects: Vec<Object>, values: usize) -> Self {
        Self {
            nodes: Nodes::with_capacity(values),
            objects,
            site: Site::default(),
            thread: 0,
            cost: 0,
            cells: Cells::default(),
            control: Control::default(),
            interned: FxHashMap::with_capacity_and_hasher(values, FxBuildHasher),
            lows: FxHashMap::default(),
            low_depth: 0,
        }
    }

    pub fn finish(self, result: Option<Value>) -> Code {
        Code { nodes: self.nodes, objects: self.objects, body: self.control.statements, result }
    }

    pub fn add_object(&mut self, name: Option<Arc<str>>, space: Space, bytes: u32) -> ObjectId {
        self.objects.push(Object::new(name, space, bytes));
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        let node = match *operands {
            [a, b] if op.is_commutative() && self.comes_after(a, b) => Node::new(op, ty, &[b, a]),
            _ => Node::new(op, ty, operands),
        };
        if let Some(bits) = fold(node, &self.nodes) {
            return self.constant(ty, bits);
        }
        self.simplified(node).unwrap_or_else(|| self.intern(node))
    }

    fn comes_after(&self, a: Value, b: Value) -> bool {
        (self.nodes.constant(a).is_some(), a) > (self.nodes.constant(b).is_some(), b)
    }

    /// The node as it is, unless its range is one number.
    pub(super) fn intern(&mut self, node: Node) -> Value {
        let is_wide = node.ty == Ty::Wide || node.operands().iter().any(|&operand| self.nodes.ty(operand) == Ty::Wide);
        self.cost += u64::from(node.op.cost(is_wide));
        if let Some(&known) = self.interned.get(&node) {
            return known;
        }
        self.intern_within(node, Range::of(node, &self.nodes))
    }

    fn intern_within(&mut self, node: Node, range: Range) -> Value {
        if range.low == range.high && !matches!(node.op, Op::Constant(_)) {
            return self.constant(node.ty, range.low);
        }
        *self.interned.entry(node).or_insert_with(|| self.nodes.push(node, range))
    }

    pub fn constant(&mut self, ty: Ty, bits: i64) -> Value {
        let bits = if ty == Ty::Wide { bits } else { (bits as i32).into() };
        self.intern_within(Node::new(Op::Constant(bits), ty, &[]), Range::new(bits, bits))
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.constant(Ty::Int, value)
    }

    pub fn wide(&mut self, value: i64) -> Value {
        self.constant(Ty::Wide, value)
    }

    pub fn boolean(&mut self, holds: bool) -> Value {
        self.constant(Ty::Bool, holds.into())
    }

    pub fn real(&mut self, ty: Ty, value: f64) -> Value {
        self.constant(ty, real_bits(value, ty))
    }

    pub fn object(&mut self, object: ObjectId) -> Value {
        self.intern(Node::new(Op::Object(object), Ty::Int, &[]))
    }

    /// The first call for an input settles its range.
    pub fn input(&mut self, input: Input, ty: Ty, range: Range) -> Value {
        self.intern_within(Node::new(Op::Input(input), ty, &[]), range)
    }

    pub fn uniform(&mut self, uniform: Uniform) -> Value {
        self.input(Input::Uniform(uniform), Ty::Int, Range::all(Ty::Int))
    }

    pub fn unary(&mut self, op: Op, a: Value) -> Value {
        self.op(op, self.nodes.ty(a), &[a])
    }

    /// A comparison, or an operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        let compares = matches!(op, Op::Equal | Op::Less(_) | Op::Real(Real::Equal | Real::Less | Real::LessEqual));
        self.op(op, if compares { Ty::Bool } else { self.nodes.ty(a) }, &[a, b])
    }

    pub fn with_constant(&mut self, op: Op, a: Value, constant: i64) -> Value {
        let ty = if matches!(op, Op::ShiftLeft | Op::ShiftRight(_)) { Ty::Int } else { self.nodes.ty(a) };
        let b = self.constant(ty, constant);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.unary(Op::Not, condition)
    }

    pub fn is_nonzero(&mut self, integer: Value) -> Value {
        let is_zero = self.with_constant(Op::Equal, integer, 0);
        self.not(is_zero)
    }

    pub fn one_if(&mut self, condition: Value) -> Value {
        let (one, zero) = (self.int(1), self.int(0));
        self.select(condition, one, zero)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Op::Select, self.nodes.ty(then), &[condition, then, otherwise])
    }

    pub fn reinterpret(&mut self, value: Value) -> Value {
        self.op(Op::Reinterpret, if self.nodes.ty(value) == Ty::Int { Ty::Float } else { Ty::Int }, &[value])
    }

    /// An `Int` or a `Float` as `ty`, with the same bits.
    pub fn bits_as(&mut self, value: Value, ty: Ty) -> Value {
        if self.nodes.ty(value) == ty { value } else { self.reinterpret(value) }
    }

    pub fn extract(&mut self, word: Value, bits: Bits, sign: Sign) -> Value {
        self.unary(Op::Extract(bits, sign), word)
    }

    pub fn insert(&mut self, word: Value, value: Value, bits: Bits) -> Value {
        self.binary(Op::Insert(bits), word, value)
    }

    pub fn extend(&mut self, int: Value, sign: Sign) -> Value {
        self.op(Op::Extend(sign), Ty::Wide, &[int])
    }

    pub fn pair(&mut self, low: Value, high: Value) -> Value {
        self.op(Op::Pair, Ty::Wide, &[low, high])
    }

    /// The low word needs no high words, so that indexes are mostly computed in 32 bits.
    pub fn low(&mut self, wide: Value) -> Value {
        if let Some(&low) = self.lows.get(&wide) {
            return low;
        }
        let low = self.op(Op::Low, Ty::Int, &[wide]);
        *self.lows.entry(wide).or_insert(low)
    }

    /// As [`low`](Self::low), inside a rule, where the recursion must end.
    pub(super) fn shallow_low(&mut self, wide: Value) -> Value {
        if self.low_depth == LOW_DEPTH {
            return self.intern(Node::new(Op::Low, Ty::Int, &[wide]));
        }
        self.low_depth += 1;
        let low = self.low(wide);
        self.low_depth -= 1;
        low
    }

    pub fn high(&mut self, wide: Value) -> Value {
        self.op(Op::High, Ty::Int, &[wide])
    }

    /// The words of a value of any type, as memory holds it.
    pub fn words(&mut self, value: Value) -> Values {
        match self.nodes.ty(value) {
            Ty::Bool => Values::from_slice(&[self.one_if(value)]),
            Ty::Int | Ty::Float => Values::from_slice(&[self.bits_as(value, Ty::Int)]),
            Ty::Wide => Values::from_slice(&[self.low(value), self.high(value)]),
        }
    }

    pub fn of_words(&mut self, words: &[Value], ty: Ty) -> Value {
        match ty {
            Ty::Bool => self.is_nonzero(words[0]),
            Ty::Int | Ty::Float => self.bits_as(words[0], ty),
            Ty::Wide => self.pair(words[0], words[1]),
        }
    }

    /// Appends an effect as it is, and returns its results.
    pub fn effect(&mut self, action: Action, operands: &[Value], results: &[(Ty, Range)]) -> Values {
        let results: Values = results
            .iter()
            .map(|&(ty, range)| self.nodes.push(Node::new(Op::Result(self.nodes.next().0), ty, &[]), range))
            .collect();
        self.cost += if matches!(action, Action::Get(_) | Action::Set(_)) { 0 } else { 4 };
        self.push(Statement::Effect(Effect {
            action,
            operands: operands.into(),
            results: results.clone(),
            site: self.site,
            thread: self.thread,
        }));
        results
    }

    /// An effect with one result, which is any `Int`.
    pub fn int_effect(&mut self, action: Action, operands: &[Value]) -> Value {
        self.effect(action, operands, &[(Ty::Int, Range::all(Ty::Int))])[0]
    }
}
