//! Stores a run of neighbouring elements at once.
//!
//! WGSL stores words, so a byte by itself takes two atomics. A run of bytes is instead stored through a mask of those
//! that are wanted and in range, which is a plain store wherever it covers a word. A run of words becomes one vector.

use crate::lang::ir::{Action, Bits, Builder, Input, ObjectId, Op, Range, Sign, Transfer, Ty, Uniform, Value, Values};

/// A store that has been put off, in terms of the new code.
#[derive(Clone)]
pub(super) struct Store {
    pub condition: Value,
    pub offset: Value,
    pub transfer: Transfer,
    pub words: Values,
    pub thread: u8,
}

/// Stores of one size, each right after the one before.
pub(super) struct Run {
    pub object: ObjectId,
    pub stores: Vec<Store>,
    /// Its buffer starts at a multiple of 16 bytes.
    pub is_aligned: bool,
    /// It may go through a second binding, of vectors.
    pub can_widen: bool,
}

/// One test finds the invocations that lie away from all edges, so that nothing is computed for the others ahead of it.
pub(super) fn store_runs(builder: &mut Builder, runs: &[Run]) {
    let conditions = runs.iter().filter(|run| run.merges()).flat_map(|run| run.conditions(builder)).collect();
    let are_whole = all_of(builder, conditions);
    if let Some(holds) = builder.nodes.constant(are_whole) {
        return runs.iter().for_each(|run| run.store(builder, holds == 1));
    }
    let mut branch = builder.begin_if(are_whole);
    runs.iter().for_each(|run| run.store(builder, true));
    builder.begin_else(&mut branch);
    runs.iter().for_each(|run| run.store(builder, false));
    builder.end_if(branch);
}

impl Run {
    fn each(&self) -> u8 {
        self.stores[0].transfer.bytes
    }

    fn bytes(&self) -> u8 {
        self.each() * self.stores.len() as u8
    }

    fn is_wide(&self) -> bool {
        self.can_widen && matches!(self.bytes(), 8 | 16)
    }

    fn merges(&self) -> bool {
        self.stores.len() > 1 && (self.each() < 4 || self.is_wide())
    }

    /// That all are wanted and in range. Between two that are in range, the others are too.
    fn conditions(&self, builder: &mut Builder) -> Vec<Value> {
        let ends = [&self.stores[0], &self.stores[self.stores.len() - 1]].map(|store| self.is_inside(builder, store));
        self.stores.iter().map(|store| store.condition).chain(ends).collect()
    }

    fn store(&self, builder: &mut Builder, is_whole: bool) {
        let piece = if self.is_wide() { self.bytes() } else { 4 };
        if !is_whole || !self.merges() || !self.is_aligned || !self.bytes().is_multiple_of(4) {
            return self.store_unaligned(builder, is_whole);
        }
        let low = builder.low(self.stores[0].offset);
        let misalignment = builder.with_constant(Op::And, low, i64::from(piece) - 1);
        let is_at_a_piece = builder.with_constant(Op::Equal, misalignment, 0);
        let store_pieces = |builder: &mut Builder| {
            let first = builder.with_constant(Op::ShiftRight(Sign::Unsigned), low, piece.ilog2().into());
            let action = Action::Write(Transfer { is_inside: true, ..Transfer::of(piece) });
            for (step, words) in (0..).zip(self.words(builder).chunks(usize::from(piece / 4))) {
                let head = [builder.object(self.object), builder.with_constant(Op::Add, first, step)];
                builder.effect(action, &[&head, words].concat(), &[]);
            }
        };
        match builder.nodes.constant(is_at_a_piece) {
            Some(1) => store_pieces(builder),
            Some(_) => self.store_unaligned(builder, true),
            None => {
                let mut branch = builder.begin_if(is_at_a_piece);
                store_pieces(builder);
                builder.begin_else(&mut branch);
                self.store_unaligned(builder, true);
                builder.end_if(branch);
            }
        }
    }

    fn store_unaligned(&self, builder: &mut Builder, is_whole: bool) {
        let (object, each, zero) = (builder.object(self.object), self.each(), builder.int(0));
        if !self.merges() || each >= 4 {
            for store in &self.stores {
                let condition = if is_whole && self.merges() { builder.boolean(true) } else { store.condition };
                builder.when(condition, |builder| builder.store(object, store.offset, store.transfer, &store.words));
            }
            return;
        }
        let mask = (0..).zip(&self.stores).fold(zero, |mask, (index, store)| {
            let mut bits = builder.int(((1 << each) - 1) << (index * each));
            if !is_whole {
                let is_inside = self.is_inside(builder, store);
                let is_wanted = builder.binary(Op::And, store.condition, is_inside);
                bits = builder.select(is_wanted, bits, zero);
            }
            builder.binary(Op::Or, mask, bits)
        });
        let head = [object, builder.low(self.stores[0].offset), builder.int(self.bytes().into()), mask];
        let words = self.words(builder).into_iter().chain([zero; 4]).take(4);
        builder.effect(Action::WriteRun, &head.into_iter().chain(words).collect::<Values>(), &[]);
    }

    fn words(&self, builder: &mut Builder) -> Values {
        let count = 8 * self.stores[0].transfer.bytes.min(4);
        if count == 32 {
            return self.stores.iter().flat_map(|store| store.words.iter().copied()).collect();
        }
        let words = self.stores.chunks(usize::from(32 / count)).map(|parts| {
            let first = if parts.len() == usize::from(32 / count) { parts[0].words[0] } else { builder.int(0) };
            (0..)
                .zip(parts)
                .skip(usize::from(parts.len() == usize::from(32 / count)))
                .fold(first, |word, (index, part)| {
                    builder.insert(word, part.words[0], Bits { offset: index * count, count })
                })
        });
        words.collect()
    }

    fn is_inside(&self, builder: &mut Builder, store: &Store) -> Value {
        // The buffer is short, so its length is one word.
        let length = builder.input(Input::Uniform(Uniform::Length(self.object, 0)), Ty::Int, Range::NATURAL);
        let (low, fits) = (builder.low(store.offset), builder.nodes.range(store.offset).is_within(Range::all(Ty::Int)));
        let last = builder.with_constant(Op::Add, low, i64::from(store.transfer.bytes) - 1);
        let [starts_inside, ends_inside] =
            [low, last].map(|byte| builder.binary(Op::Less(Sign::Unsigned), byte, length));
        let is_inside = builder.binary(Op::And, starts_inside, ends_inside);
        if fits {
            return is_inside;
        }
        let is_short = builder.with_constant(Op::Less(Sign::Unsigned), store.offset, 1 << 32);
        builder.binary(Op::And, is_inside, is_short)
    }
}

/// The conjunction. Of comparisons of one value plus constants with one limit, only the strictest is made.
fn all_of(builder: &mut Builder, conditions: Vec<Value>) -> Value {
    let (mut pending, mut literals) = (
        Vec::from_iter(conditions.into_iter().map(|condition| (condition, true))),
        Vec::<(_, i64, Value, bool)>::new(),
    );
    while let Some((condition, holds)) = pending.pop() {
        let (op, [a, b, _]) = builder.nodes.parts(condition);
        let offset = |value| match builder.nodes.parts(value) {
            (Op::Add, [base, added, _])
                if let Some(added) = builder.nodes.constant(added)
                    && builder.nodes.range(value) != Range::all(Ty::Int) =>
            {
                (base, added)
            }
            _ => (value, 0),
        };
        let (key, strictness) = match op {
            Op::Not => {
                pending.push((a, !holds));
                continue;
            }
            Op::And | Op::Or if holds == (op == Op::And) => {
                pending.extend([(a, holds), (b, holds)]);
                continue;
            }
            Op::Less(sign)
                if builder.nodes.ty(a) == Ty::Int && (sign == Sign::Signed || builder.nodes.range(a).is_natural()) =>
            {
                let ((base, added), sense) = (offset(a), if holds { 1 } else { -1 });
                ((base, Some((op, b)), holds), added * sense)
            }
            _ => ((condition, None, holds), 0),
        };
        match literals.iter_mut().find(|literal| literal.0 == key) {
            Some(known) if known.1 >= strictness => {}
            Some(known) => *known = (key, strictness, condition, holds),
            None => literals.push((key, strictness, condition, holds)),
        }
    }
    literals.into_iter().fold(builder.boolean(true), |all, (_, _, condition, holds)| {
        let literal = if holds { condition } else { builder.not(condition) };
        builder.binary(Op::And, all, literal)
    })
}
