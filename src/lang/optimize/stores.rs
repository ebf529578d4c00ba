//! Puts the stores of an invocation off, and sorts them into runs of neighbours.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Launch;
use super::runs::{Run, Store, store_runs};
use crate::lang::ir::{
    Action, Builder, Code, Copier, Effect, ObjectId, Op, Rewrite, Statement, Sum, Value, Values, visit_effects,
};
use crate::lang::variant::Fact;

/// The bytes of the longest run.
const LONGEST: i64 = 16;
/// A second view of a buffer must leave this many storage bindings, for faults, printing and buffers in several chunks.
const BINDINGS_TO_SPARE: usize = 12;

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
            Some(Statement::Effect(effect)) if !merger.may_meet(effect) && !effect.action.synchronizes() => {}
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
        let mut all = Vec::new();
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
                && 3 * self.accesses.len() + BINDINGS_TO_SPARE
                    <= self.launch.target.limits.max_storage_buffers_per_shader_stage as usize
                && !self.launch.is_for_a_cpu();
            let stores_of = |run: Vec<(i64, Store)>| run.into_iter().map(|(_, store)| store).collect();
            all.extend(runs.into_iter().map(|run| Run { object, stores: stores_of(run), is_aligned, can_widen }));
        }
        store_runs(builder, &all);
    }
}
