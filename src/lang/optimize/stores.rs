//! Merges the stores of an invocation that lie next to each other.
//!
//! WGSL stores words, so a byte by itself takes two atomics. A run of bytes is instead stored through a mask of those
//! that are wanted and in range, which is a plain store wherever it covers a word. A run of words becomes one vector.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Launch;
use crate::lang::ir::{
    Action, Bits, Builder, Code, Copier, Effect, Input, ObjectId, Op, Range, Rewrite, Sign, Statement, Sum, Transfer,
    Ty, Uniform, Value, Values, visit_effects,
};
use crate::lang::variant::Fact;

/// The bytes of the longest run.
const LONGEST: i64 = 16;
/// With fewer storage bindings, none is spent on a second view of a buffer.
const BINDINGS_TO_SPARE: u32 = 32;

/// A store that has been put off, in terms of the new code.
#[derive(Clone)]
struct Store {
    condition: Value,
    offset: Value,
    transfer: Transfer,
    words: Values,
    thread: u8,
}

/// Stores to one object whose offsets differ by constants, by those constants.
struct Group {
    object: ObjectId,
    base: Sum,
    stores: BTreeMap<i64, Store>,
}

impl Group {
    fn has_thread(&self, thread: u8) -> bool {
        self.stores.values().any(|store| store.thread == thread)
    }
}

struct Merger<'a> {
    code: &'a Code,
    launch: Launch<'a>,
    /// Their order is that of the program wherever they may overlap within a thread.
    pending: Vec<Group>,
    /// How many effects reach each object, and how many of those are pending.
    accesses: FxHashMap<ObjectId, usize>,
    put_off: FxHashMap<ObjectId, usize>,
}

pub(super) fn merge_stores(code: &Code, launch: Launch<'_>) -> Code {
    if !launch.shape.has_short_buffers {
        return code.clone();
    }
    let mut accesses = FxHashMap::default();
    visit_effects(&code.body, |effect| {
        code.target(effect).into_iter().for_each(|object| *accesses.entry(object).or_default() += 1)
    });
    let merger = Merger { code, launch, pending: Vec::new(), accesses, put_off: FxHashMap::default() };
    Copier::new(code, merger).finish(code.builder())
}

impl Rewrite for Merger<'_> {
    fn statement(copier: &mut Copier<'_, Self>, builder: &mut Builder, statement: Option<&Statement>) -> bool {
        let merger = &mut copier.rewrite;
        match statement {
            Some(statement) if merger.is_only_stores(statement) => {
                let always = builder.boolean(true);
                put_off(copier, builder, statement, always);
                return true;
            }
            Some(Statement::Effect(effect)) if !merger.may_meet(effect) => {}
            _ => merger.flush(builder),
        }
        false
    }
}

fn put_off(copier: &mut Copier<'_, Merger<'_>>, builder: &mut Builder, statement: &Statement, condition: Value) {
    match statement {
        Statement::If(test, then, otherwise) => {
            let holds = copier.value(builder, *test);
            for (arm, holds) in [(then, holds), (otherwise, builder.not(holds))] {
                let condition = builder.binary(Op::And, condition, holds);
                arm.iter().for_each(|inner| put_off(copier, builder, inner, condition));
            }
        }
        Statement::Effect(effect @ Effect { action: Action::Store(transfer), .. }) => {
            let operands: Values = effect.operands.iter().map(|&operand| copier.value(builder, operand)).collect();
            let object = copier.old.target(effect).expect("pointers are resolved");
            copier.rewrite.add(
                builder,
                object,
                Store {
                    condition,
                    offset: operands[1],
                    transfer: *transfer,
                    words: operands[2..].into(),
                    thread: effect.thread,
                },
            );
        }
        _ => unreachable!("it is only stores"),
    }
}

impl Merger<'_> {
    fn is_only_stores(&self, statement: &Statement) -> bool {
        !statement.any(&mut |inner| match inner {
            Statement::Effect(effect @ Effect { action: Action::Store(transfer), .. }) => {
                transfer.is_volatile
                    || !self.code.target(effect).is_some_and(|object| self.code.object(object).is_bound())
            }
            _ => !matches!(inner, Statement::If(..)),
        })
    }

    fn may_overlap(&self, a: ObjectId, b: ObjectId) -> bool {
        a == b || !self.launch.is_alone(self.code, a) && !self.launch.is_alone(self.code, b)
    }

    fn may_meet(&self, effect: &Effect) -> bool {
        self.code
            .target(effect)
            .is_some_and(|object| self.pending.iter().any(|group| self.may_overlap(group.object, object)))
    }

    /// A store joins the group that it lies near, unless that would move it ahead of one of its own
    /// thread that it may overwrite. Threads may overtake each other.
    fn add(&mut self, builder: &mut Builder, object: ObjectId, store: Store) {
        let mut base = Sum::of_low_word(store.offset, &builder.nodes);
        let at = std::mem::take(&mut base.constant);
        let end = |(&at, store): (&i64, &Store)| at + i64::from(store.transfer.bytes);
        let found =
            self.pending.iter().rposition(|group| group.object == object && group.base == base).filter(|&index| {
                let group = &self.pending[index];
                let overlaps = group
                    .stores
                    .range(..at + i64::from(store.transfer.bytes))
                    .next_back()
                    .filter(|&other| end(other) > at);
                let is_replaced = overlaps.is_none_or(|(&other, earlier)| {
                    other == at
                        && earlier.transfer == store.transfer
                        && (earlier.offset, earlier.thread) == (store.offset, store.thread)
                });
                is_replaced
                    && self.pending[index + 1..]
                        .iter()
                        .all(|later| !self.may_overlap(later.object, object) || !later.has_thread(store.thread))
            });
        *self.put_off.entry(object).or_default() += 1;
        let Some(index) = found else {
            return self.pending.push(Group { object, base, stores: BTreeMap::from([(at, store)]) });
        };
        let stores = &mut self.pending[index].stores;
        let merged = stores.remove(&at).map_or(store.clone(), |earlier| Store {
            condition: builder.binary(Op::Or, earlier.condition, store.condition),
            words: store
                .words
                .iter()
                .zip(earlier.words)
                .map(|(&new, old)| builder.select(store.condition, new, old))
                .collect(),
            ..store
        });
        stores.insert(at, merged);
    }

    fn flush(&mut self, builder: &mut Builder) {
        let put_off = std::mem::take(&mut self.put_off);
        let groups = std::mem::take(&mut self.pending);
        let repeats_a_thread = |(index, group): (usize, &Group)| {
            let shares_thread = |other: &Group| group.stores.values().any(|store| other.has_thread(store.thread));
            groups[..index]
                .iter()
                .any(|other| other.object == group.object && shares_thread(other))
                .then_some(group.object)
        };
        let repeated: Vec<_> = groups.iter().enumerate().filter_map(repeats_a_thread).collect();
        for Group { object, stores, .. } in groups {
            let mut runs: Vec<Vec<(i64, Store)>> = Vec::new();
            for (at, store) in stores {
                let end = at + i64::from(store.transfer.bytes);
                match runs.last_mut() {
                    Some(run)
                        if let [(first, _), ..] = run[..]
                            && let Some((last, before)) = run.last()
                            && last + i64::from(before.transfer.bytes) == at
                            && end - first <= LONGEST
                            && before.transfer == store.transfer =>
                    {
                        run.push((at, store))
                    }
                    _ => runs.push(vec![(at, store)]),
                }
            }
            let is_aligned = matches!(self.launch.fact(object), Fact::Memory { is_aligned: true, .. });
            // A second binding is not ordered with the first, so no thread may touch the same bytes twice.
            let can_widen = put_off[&object] == self.accesses[&object]
                && !repeated.contains(&object)
                && !self.code.has_loops()
                && matches!(self.launch.fact(object), Fact::Memory { is_alone: true, is_aligned: true })
                && self.launch.target.limits.max_storage_buffers_per_shader_stage >= BINDINGS_TO_SPARE
                && !self.launch.is_for_a_cpu();
            for run in runs {
                let stores: Vec<_> = run.into_iter().map(|(_, store)| store).collect();
                Run { object, stores: &stores }.store(builder, is_aligned, can_widen);
            }
        }
    }
}

/// Stores of one size, each right after the one before.
struct Run<'a> {
    object: ObjectId,
    stores: &'a [Store],
}

impl Run<'_> {
    fn store(&self, builder: &mut Builder, is_aligned: bool, can_widen: bool) {
        let (each, object) = (self.stores[0].transfer.bytes, builder.object(self.object));
        let (bytes, start) = (each * self.stores.len() as u8, self.stores[0].offset);
        let one_by_one = |builder: &mut Builder| {
            for store in self.stores {
                builder
                    .when(store.condition, |builder| builder.store(object, store.offset, store.transfer, &store.words));
            }
        };
        let is_wide = can_widen && matches!(bytes, 8 | 16);
        if self.stores.len() == 1 || each >= 4 && !is_wide {
            return one_by_one(builder);
        }
        let (words, is_whole, low) = (self.words(builder), self.is_whole(builder), builder.low(start));
        let otherwise = |builder: &mut Builder| {
            if each < 4 { self.store_masked(builder, &words, is_whole) } else { one_by_one(builder) }
        };
        let piece = if is_wide { bytes } else { 4 };
        let misalignment = builder.with_constant(Op::And, low, i64::from(piece) - 1);
        let is_at_a_piece = builder.with_constant(Op::Equal, misalignment, 0);
        let is_fast = builder.binary(Op::And, is_whole, is_at_a_piece);
        if !is_aligned || bytes % 4 != 0 || builder.nodes.constant(is_fast).is_some() {
            return otherwise(builder);
        }
        let mut branch = builder.begin_if(is_fast);
        let first = builder.with_constant(Op::ShiftRight(Sign::Unsigned), low, piece.ilog2().into());
        for (step, words) in (0..).zip(words.chunks(usize::from(piece / 4))) {
            let index = builder.with_constant(Op::Add, first, step);
            builder.effect(
                Action::Write(Transfer { is_inside: true, ..Transfer::of(piece) }),
                &[&[object, index], words].concat(),
                &[],
            );
        }
        builder.begin_else(&mut branch);
        otherwise(builder);
        builder.end_if(branch);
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

    fn is_inside(&self, builder: &mut Builder, stores: &[Store]) -> Value {
        let store = &stores[0];
        // The buffer is short, so its length is one word.
        let length = builder.input(Input::Uniform(Uniform::Length(self.object, 0)), Ty::Int, Range::NATURAL);
        let (low, fits) = (builder.low(store.offset), builder.nodes.range(store.offset).is_within(Range::all(Ty::Int)));
        let last = builder.with_constant(Op::Add, low, i64::from(store.transfer.bytes) * stores.len() as i64 - 1);
        let [starts_inside, ends_inside] =
            [low, last].map(|byte| builder.binary(Op::Less(Sign::Unsigned), byte, length));
        let is_inside = builder.binary(Op::And, starts_inside, ends_inside);
        let is_short = if fits {
            builder.boolean(true)
        } else {
            builder.with_constant(Op::Less(Sign::Unsigned), store.offset, 1 << 32)
        };
        builder.binary(Op::And, is_inside, is_short)
    }

    fn is_whole(&self, builder: &mut Builder) -> Value {
        let is_inside = self.is_inside(builder, self.stores);
        all_of(builder, self.stores.iter().map(|store| store.condition).chain([is_inside]).collect())
    }

    fn store_masked(&self, builder: &mut Builder, words: &[Value], is_whole: Value) {
        let (each, zero, mask) = (self.stores[0].transfer.bytes, builder.int(0), builder.new_cell("mask"));
        let (bytes, is_partial) = (each * self.stores.len() as u8, builder.not(is_whole));
        let full = builder.int((1 << bytes) - 1);
        builder.set(mask, full);
        builder.when(is_partial, |builder| {
            let wanted = (0..).zip(self.stores).fold(zero, |wanted, (index, store)| {
                let (is_inside, bits) = (
                    self.is_inside(builder, std::slice::from_ref(store)),
                    builder.int(((1 << each) - 1) << (index * each)),
                );
                let is_wanted = builder.binary(Op::And, store.condition, is_inside);
                let bits = builder.select(is_wanted, bits, zero);
                builder.binary(Op::Or, wanted, bits)
            });
            builder.set(mask, wanted);
        });
        // Only the edges need this, so it stays a branch.
        builder.forget(mask);
        let head = [
            builder.object(self.object),
            builder.low(self.stores[0].offset),
            builder.int(bytes.into()),
            builder.get(mask),
        ];
        let operands: Vec<_> = head.into_iter().chain(words.iter().copied().chain([zero; 4]).take(4)).collect();
        builder.effect(Action::WriteRun, &operands, &[]);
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
