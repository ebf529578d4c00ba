//! Turns offsets in bytes into indexes that are in range: the last step before WGSL.
//!
//! All memory of the kernel's own is an array of words. Out of range, a load gives 0 and a store is dropped. A buffer's
//! accessors check its length themselves, so here its index only has to fit 32 bits.

use super::{
    Action, Builder, Code, Effect, ObjectId, Op, Range, Rewrite, Sign, Site, Space, Transfer, Ty, Uniform, Value,
    Values, rewritten,
};
use crate::access::Atomic;

/// `has_short_buffers`: none has 2³¹ bytes, so a negative index is out of range as an unsigned one too.
pub(crate) fn index_memory(code: &Code, has_short_buffers: bool) -> Code {
    rewritten(code, code.builder(), Indexer { has_short_buffers })
}

/// Makes an access out of range fail the launch. `message` is given the object, whether it is written, and the place.
pub(crate) fn check_ranges(code: &Code, message: impl FnMut(ObjectId, bool, Site) -> u32) -> Code {
    rewritten(code, code.builder(), Checker(message))
}

struct Checker<F>(F);

impl<F: FnMut(ObjectId, bool, Site) -> u32> Rewrite for Checker<F> {
    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        let (transfer, object) = (old.action.transfer()?, builder.nodes.object(operands[0])?);
        check(builder, object, operands[1], transfer, self.0(object, old.action.writes_memory(), old.site));
        None
    }
}

struct Indexer {
    has_short_buffers: bool,
}

impl Rewrite for Indexer {
    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        let transfer = old.action.transfer()?;
        let (object, offset) = (builder.nodes.object(operands[0]).expect("pointers are resolved"), operands[1]);
        if builder.objects[object.index()].is_bound() {
            return Some(self.in_buffer(builder, old.action, transfer, operands));
        }
        let mut results = Values::new();
        for word in 0..transfer.words() {
            let offset = builder.with_constant(Op::Add, offset, 4 * word as i64);
            let values =
                if matches!(old.action, Action::Store(_)) { &operands[2 + word..=2 + word] } else { &operands[2..] };
            results.extend(in_words(builder, old.action, transfer.bytes.min(4), object, offset, values));
        }
        Some(results)
    }
}

impl Indexer {
    fn in_buffer(&self, builder: &mut Builder, action: Action, transfer: Transfer, operands: &[Value]) -> Values {
        let index = builder.in_units(operands[1], transfer.bytes.into());
        let (low, range) = (builder.low(index), builder.nodes.range(index));
        let index = if self.has_short_buffers && range.is_within(Range::all(Ty::Int)) {
            low
        } else {
            let (fits, outside) = (builder.with_constant(Op::Less(Sign::Unsigned), index, 1 << 32), builder.int(-1));
            builder.select(fits, low, outside)
        };
        let operands: Values = [operands[0], index].iter().chain(&operands[2..]).copied().collect();
        let word = (Ty::Int, transfer.range());
        match action {
            Action::Load(_) => builder.effect(Action::Read(transfer), &operands, &[word; 4][..transfer.words()]),
            Action::Atomic(atomic) => builder.effect(Action::Update(atomic), &operands, &[word]),
            _ => builder.effect(Action::Write(transfer), &operands, &[]),
        }
    }
}

/// Moves a word, or one or two bytes of one.
fn in_words(
    builder: &mut Builder,
    action: Action,
    bytes: u8,
    id: ObjectId,
    offset: Value,
    values: &[Value],
) -> Option<Value> {
    let (object, description, zero) = (builder.object(id), builder.objects[id.index()].clone(), builder.int(0));
    let index = builder.in_units(offset, 4);
    let is_inside = builder.with_constant(Op::Less(Sign::Unsigned), index, description.words().into());
    let (index, byte) = (builder.low(index), builder.low(offset));
    let shift = builder.with_constant(Op::And, byte, 4 - i64::from(bytes));
    let (shift, mask) = (builder.with_constant(Op::Multiply, shift, 8), builder.int((1 << (8 * bytes)) - 1));

    if let Action::Load(_) = action {
        if builder.nodes.constant(is_inside) == Some(0) || description.bytes == 0 {
            return Some(zero);
        }
        let harmless = builder.select(is_inside, index, zero);
        let word = builder.int_effect(Action::Read(Transfer::WORD), &[object, harmless]);
        let word = builder.binary(Op::ShiftRight(Sign::Unsigned), word, shift);
        let part = builder.binary(Op::And, word, mask);
        return Some(builder.select(is_inside, part, zero));
    }
    let result = builder.new_cell("old");
    builder.set(result, zero);
    let is_writable = matches!(description.space, Space::Private | Space::Shared);
    let is_inside = if is_writable { is_inside } else { builder.boolean(false) };
    builder.when(is_inside, |builder| {
        let mut word = values[0];
        if let Action::Atomic(atomic) = action {
            let operands: Values = [object, index].iter().chain(values).copied().collect();
            let old = builder.int_effect(Action::Update(atomic), &operands);
            return builder.set(result, old);
        }
        if bytes < 4 {
            let (mask, placed) =
                (builder.binary(Op::ShiftLeft, mask, shift), builder.binary(Op::ShiftLeft, word, shift));
            let (kept, placed) = (builder.with_constant(Op::Xor, mask, -1), builder.binary(Op::And, placed, mask));
            // Another thread may be writing the rest of the word.
            if description.is_shared() {
                builder.int_effect(Action::Update(Atomic::And), &[object, index, kept]);
                builder.int_effect(Action::Update(Atomic::Or), &[object, index, placed]);
                return;
            }
            let old = builder.int_effect(Action::Read(Transfer::WORD), &[object, index]);
            let rest = builder.binary(Op::And, old, kept);
            word = builder.binary(Op::Or, rest, placed);
        }
        builder.cells.lose_object(id);
        builder.effect(Action::Write(Transfer::WORD), &[object, index, word], &[]);
    });
    matches!(action, Action::Atomic(_)).then(|| builder.get(result))
}

fn check(builder: &mut Builder, object: ObjectId, offset: Value, transfer: Transfer, message: u32) {
    let length = if builder.objects[object.index()].is_bound() {
        let [low, high] = [0, 1].map(|half| builder.uniform(Uniform::Length(object, half)));
        builder.pair(low, high)
    } else {
        builder.wide(builder.objects[object.index()].bytes.into())
    };
    let last = builder.with_constant(Op::Add, offset, i64::from(transfer.bytes) - 1);
    let [starts_inside, ends_inside] = [offset, last].map(|at| builder.binary(Op::Less(Sign::Unsigned), at, length));
    let is_inside = builder.binary(Op::And, starts_inside, ends_inside);
    let is_outside = builder.not(is_inside);
    builder.when(is_outside, |builder| builder.report(message, offset));
}
