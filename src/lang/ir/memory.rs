//! Builds loads and stores. Where the object and the offset are known, most of them become plain values.

use std::sync::Arc;

use super::{
    Action, Bits, Builder, Cell, DataType, Effect, ObjectId, Op, Origin, Range, Sign, Space, Sum, Transfer, Ty,
    Uniform, Value, Values,
};
use crate::access::Atomic;

/// Up to this size, new private memory counts as zero, so that storing a part of a word needs no load.
const ZEROED_WORDS: u32 = 16;
/// Addresses of objects are this many bits apart.
pub(crate) const ADDRESS_SHIFT: u32 = 40;

impl Builder {
    /// New private memory, whose contents are unspecified.
    pub fn private(&mut self, name: Option<Arc<str>>, bytes: u32) -> ObjectId {
        self.add_object(name, Space::Private, bytes)
    }

    /// Says that nothing in the object matters any more, and so that any value will do.
    pub fn leave_unset(&mut self, object: ObjectId) {
        let (words, zero) = (self.objects[object.index()].words(), self.int(0));
        for word in 0..if words <= ZEROED_WORDS { words } else { 0 } {
            self.cells.record(Cell { object, word }, Some(zero), true);
        }
    }

    pub fn new_cell(&mut self, name: &str) -> Cell {
        Cell { object: self.private(Some(name.into()), 4), word: 0 }
    }

    /// Makes an object for each pointer and handle that the host puts in `holder`.
    pub fn add_handles(&mut self, holder: ObjectId, ty: &Arc<DataType>) {
        let name = self.objects[holder.index()].name.clone().unwrap_or_default();
        ty.visit_handles(0, &name, &mut |offset, path, ty| {
            let held = self.add_object(Some(path.into()), Space::Bound(Origin::Held(holder, offset), ty.clone()), 0);
            self.objects[held.index()].may_be_null = true;
            self.objects[holder.index()].handles.push((offset, held));
        });
    }

    pub fn known(&self, cell: Cell) -> Option<Value> {
        self.cells.known(cell, &self.objects)
    }

    pub fn get(&mut self, cell: Cell) -> Value {
        self.get_within(cell, Range::all(Ty::Int))
    }

    pub fn get_within(&mut self, cell: Cell, range: Range) -> Value {
        self.known(cell).unwrap_or_else(|| {
            let value = self.effect(Action::Get(cell), &[], &[(Ty::Int, range)])[0];
            self.nodes.set_holder(value, cell.object);
            self.cells.record(cell, Some(value), false);
            value
        })
    }

    pub fn set(&mut self, cell: Cell, word: Value) {
        if self.objects[cell.object.index()].name.is_some() {
            let (op, [float, ..]) = self.nodes.parts(word);
            self.nodes.set_holder(if op == Op::Reinterpret { float } else { word }, cell.object);
        }
        self.drop_overwritten(cell);
        self.effect(Action::Set(cell), &[word], &[]);
        self.cells.record(cell, Some(word), true);
    }

    pub fn pointer(&mut self, object: Value, offset: Value) -> Value {
        if let Some(object) = self.nodes.object(object) {
            self.objects[object.index()].escapes = true;
        }
        self.op(Op::Pointer, Ty::Wide, &[object, offset])
    }

    /// A pointer to the start of an object, or a handle.
    pub fn pointer_to(&mut self, object: ObjectId) -> Value {
        let (object, start) = (self.object(object), self.wide(0));
        self.pointer(object, start)
    }

    /// A pointer's object and offset.
    pub fn split_pointer(&mut self, pointer: Value) -> (Value, Value) {
        (self.op(Op::ObjectOf, Ty::Int, &[pointer]), self.op(Op::OffsetOf, Ty::Wide, &[pointer]))
    }

    pub fn address_of(&mut self, object: ObjectId) -> Value {
        if !self.objects[object.index()].is_bound() {
            return self.wide(i64::from(object.0) << ADDRESS_SHIFT);
        }
        let [low, high] = [0, 1].map(|half| self.uniform(Uniform::Address(object, half)));
        self.pair(low, high)
    }

    pub(super) fn stores_anywhere(&self, effect: &Effect) -> bool {
        matches!(effect.action, Action::Store(_) | Action::Atomic(_)) && self.nodes.object(effect.operands[0]).is_none()
    }

    /// The offset, rounded down to the transfer's size as on the GPU, if it is a constant. `Err` if it is outside.
    fn fixed_offset(&self, object: ObjectId, offset: Value, transfer: Transfer) -> Option<Result<u32, ()>> {
        let (offset, bytes) = (self.nodes.constant(offset)?, i64::from(transfer.bytes));
        let offset = offset & -bytes.min(4);
        let is_inside = (0..=i64::from(self.objects[object.index()].bytes) - bytes).contains(&offset);
        Some(if is_inside { Ok(offset as u32) } else { Err(()) })
    }

    pub fn load(&mut self, object: Value, offset: Value, transfer: Transfer) -> Values {
        if let Some(words) = self.nodes.object(object).and_then(|object| self.known_load(object, offset, transfer)) {
            return words;
        }
        self.effect(Action::Load(transfer), &[object, offset], &[(Ty::Int, transfer.range()); 4][..transfer.words()])
    }

    fn known_load(&mut self, object: ObjectId, offset: Value, transfer: Transfer) -> Option<Values> {
        if transfer.is_pointer && !self.objects[object.index()].handles.is_empty() {
            let handle = self.held_handle(object, offset);
            return Some(self.words(handle));
        }
        let space = self.objects[object.index()].space.clone();
        if !matches!(space, Space::Private | Space::Table(_) | Space::Constant(_)) {
            return None;
        }
        let at = self.fixed_offset(object, offset, transfer)?.ok()?;
        let words = (at / 4..).take(transfer.words()).map(|word| {
            let whole = match &space {
                Space::Table(bytes) => {
                    let bytes = bytes[4 * word as usize..].iter().take(4);
                    self.int(bytes.rev().fold(0, |word, &byte| word << 8 | i64::from(byte)))
                }
                Space::Constant(_) => self.uniform(Uniform::Word(object, word)),
                _ => self.get(Cell { object, word }),
            };
            narrow_bits(at, transfer).map_or(whole, |bits| self.extract(whole, bits, Sign::Unsigned))
        });
        Some(words.collect())
    }

    /// The host's pointers are not in memory: the offset picks among their objects.
    fn held_handle(&mut self, holder: ObjectId, offset: Value) -> Value {
        let (mut object, start, low) = (self.object(ObjectId::NULL), self.wide(0), self.low(offset));
        let (range, sum) = (self.nodes.range(offset), Sum::of(low, &self.nodes));
        let is_possible =
            |at: i64| (range.low..=range.high).contains(&at) && (!range.is_within(Range::NATURAL) || sum.can_be(at));
        let handles = self.objects[holder.index()].handles.iter();
        let possible: Vec<_> = handles.filter(|&&(at, _)| is_possible(at.into())).copied().collect();
        for (at, held) in possible {
            let (is_this, held) = (self.with_constant(Op::Equal, offset, at.into()), self.object(held));
            object = self.select(is_this, held, object);
        }
        self.pointer(object, start)
    }

    pub fn store(&mut self, object: Value, offset: Value, transfer: Transfer, words: &[Value]) {
        match self.nodes.object(object) {
            Some(object) if self.objects[object.index()].is_private() => {
                match self.fixed_offset(object, offset, transfer) {
                    Some(Ok(at)) => return self.store_cells(object, at, transfer, words),
                    _ => self.cells.lose_object(object),
                }
            }
            Some(_) => {}
            None => self.cells.lose_escaped(),
        }
        let operands: Values = [object, offset].iter().chain(words).copied().collect();
        self.effect(Action::Store(transfer), &operands, &[]);
    }

    fn store_cells(&mut self, object: ObjectId, at: u32, transfer: Transfer, words: &[Value]) {
        let is_whole = self.objects[object.index()].bytes == u32::from(transfer.bytes);
        for (word, &value) in (at / 4..).zip(words) {
            let cell = Cell { object, word };
            let merged = narrow_bits(at, transfer).filter(|_| !is_whole).map_or(value, |bits| {
                let old = self.get(cell);
                self.insert(old, value, bits)
            });
            self.set(cell, merged);
        }
    }

    /// `values` is the operand and, before it for a compare-and-exchange, what is expected. Returns the old word.
    pub fn atomic(&mut self, atomic: Atomic, object: Value, offset: Value, values: &[Value]) -> Value {
        match self.nodes.object(object) {
            // No other thread can see it.
            Some(private) if self.objects[private.index()].is_private() => {
                let old = self.load(object, offset, Transfer::WORD)[0];
                let new = self.atomic_result(atomic, old, values);
                self.store(object, offset, Transfer::WORD, &[new]);
                return old;
            }
            Some(_) => {}
            None => self.cells.lose_escaped(),
        }
        let operands: Values = [object, offset].iter().chain(values).copied().collect();
        self.int_effect(Action::Atomic(atomic), &operands)
    }

    fn atomic_result(&mut self, atomic: Atomic, old: Value, values: &[Value]) -> Value {
        let op = match atomic {
            Atomic::Exchange => return values[0],
            Atomic::CompareExchange => {
                let is_expected = self.binary(Op::Equal, old, values[0]);
                return self.select(is_expected, values[1], old);
            }
            Atomic::Add => Op::Add,
            Atomic::And => Op::And,
            Atomic::Or => Op::Or,
            Atomic::Xor => Op::Xor,
            Atomic::SignedMin | Atomic::UnsignedMin => Op::Min(atomic.sign()),
            Atomic::SignedMax | Atomic::UnsignedMax => Op::Max(atomic.sign()),
        };
        self.binary(op, old, values[0])
    }
}

fn narrow_bits(offset: u32, transfer: Transfer) -> Option<Bits> {
    (transfer.bytes < 4).then_some(Bits { offset: (offset % 4 * 8) as u8, count: 8 * transfer.bytes })
}
