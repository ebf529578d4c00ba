//! Makes each load of memory that does not change once, and fetches four neighbouring taps at a time.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Launch;
use crate::access::Accessor;
use crate::lang::ir::{
    Action, Builder, Code, Effect, ObjectId, Op, Rewrite, Statement, Sum, Ty, Value, Values, rewritten, visit_effects,
};
use crate::{Precision, Shape};

/// Where a gather's four results lie, from its first texel.
const GATHERED: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// Taps that are constant distances apart. Each has its row and column, and the first result of its effect.
struct Window {
    taps: BTreeMap<[i64; 2], Vec<Value>>,
    /// Of the tap that comes first in the code, where all are fetched.
    origin: [i64; 2],
    can_gather: bool,
}

struct Sharer<'a> {
    code: &'a Code,
    launch: Launch<'a>,
    written: FxHashSet<ObjectId>,
    used: Vec<bool>,
    /// Effects are named by their first result: what each repeats, and the window that each is the first of.
    originals: FxHashMap<Value, Value>,
    windows: FxHashMap<Value, Window>,
    loaded: FxHashMap<Value, Values>,
}

pub(super) fn share_loads(code: &Code, launch: Launch<'_>) -> Code {
    let (mut written, originals, windows, loaded) = <(FxHashSet<_>, _, _, _)>::default();
    visit_effects(&code.body, |effect| written.extend(code.target(effect).filter(|_| effect.action.writes_memory())));
    let mut sharer = Sharer { code, launch, written, used: code.used_values(), originals, windows, loaded };
    sharer.survey(&code.body, &mut Vec::new());
    rewritten(code, code.builder(), sharer)
}

type Seen<'a> = FxHashMap<(Action, &'a [Value]), Value>;

impl<'a> Sharer<'a> {
    /// `outer` has the loads of the lists around this one.
    fn survey(&mut self, statements: &'a [Statement], outer: &mut Vec<Seen<'a>>) {
        let mut windows = FxHashMap::default();
        outer.push(Seen::default());
        for statement in statements {
            if statement.has_effect(|effect| self.changes_shared_memory(effect)) {
                let is_shared =
                    |object| self.code.nodes.object(object).is_some_and(|id| self.code.object(id).is_shared());
                outer.iter_mut().for_each(|seen| seen.retain(|(_, operands), _| !is_shared(operands[0])));
            }
            statement.children().for_each(|children| self.survey(children, outer));
            let Statement::Effect(effect) = statement else { continue };
            let is_fixed = |object| {
                self.code.object(object).is_shared()
                    || !self.written.contains(&object)
                        && self.launch.is_alone(self.code, object)
                        && !self.code.object(object).is_private()
            };
            let (Some(&name), true) = (
                effect.results.first(),
                self.code.target(effect).is_some_and(is_fixed) && !effect.action.is_observable(),
            ) else {
                continue;
            };
            let key = (effect.action, &effect.operands[..]);
            if let Some(&original) = outer.iter().find_map(|seen| seen.get(&key)) {
                self.originals.insert(name, original);
                self.note_channels(effect, original);
                continue;
            }
            outer.last_mut().expect("it was pushed").insert(key, name);
            if let (Action::Access(_, accessor), [objects @ .., x, y, z]) = (effect.action, &effect.operands[..])
                && accessor.is_tap()
            {
                let [mut x, mut y] = [x, y].map(|&coordinate| Sum::of(coordinate, &self.code.nodes));
                let at = [std::mem::take(&mut y.constant), std::mem::take(&mut x.constant)];
                let first = *windows.entry((effect.action, objects, x, y, *z)).or_insert(name);
                let can_gather = self.can_gather(effect);
                let window =
                    self.windows.entry(first).or_insert(Window { taps: BTreeMap::new(), origin: at, can_gather });
                window.can_gather &= can_gather;
                window.taps.entry(at).or_default().push(name);
            }
        }
        outer.pop();
    }

    fn changes_shared_memory(&self, effect: &Effect) -> bool {
        effect.action.synchronizes() || self.code.reaches_shared_memory(effect) && effect.action.writes_memory()
    }

    /// A repeated tap may use more channels than its original.
    fn note_channels(&mut self, effect: &Effect, original: Value) {
        if effect.results[1..].iter().any(|result| self.used[result.index()]) {
            let holds = |window: &&mut Window| window.taps.values().any(|names| names.contains(&original));
            self.windows.values_mut().filter(holds).for_each(|window| window.can_gather = false);
        }
    }

    /// A gather gives the first channel, of a plain 2D array.
    fn can_gather(&self, effect: &Effect) -> bool {
        let sampler = (effect.operands.len() == 5).then(|| self.code.nodes.object(effect.operands[1])).flatten();
        let texels = self.code.target(effect).and_then(|object| self.launch.texels(self.code, object, sampler));
        texels.is_some_and(|texels| {
            texels.is_array
                && texels.has_plain_channels
                && texels.sampling.shape == Shape::D2
                && !texels.sampling.linear
                && texels.sampling.precision != Precision::Cuda
        }) && effect.results[1..].iter().all(|result| !self.used[result.index()])
    }

    /// Row by row, which is the order in which sums over a window use them up.
    fn fetch_window(&mut self, builder: &mut Builder, window: &Window, effect: &Effect, operands: &[Value]) {
        let (Action::Access(handle, tap), [objects @ .., x, y, z]) = (effect.action, operands) else {
            unreachable!("a window is of taps")
        };
        let word = (Ty::Int, self.code.nodes.range(effect.results[0]));
        let mut fetch = |accessor, [row, column]: [i64; 2]| {
            let at = [
                builder.with_constant(Op::Add, *x, column - window.origin[1]),
                builder.with_constant(Op::Add, *y, row - window.origin[0]),
                *z,
            ];
            builder.effect(
                Action::Access(handle, accessor),
                &objects.iter().chain(&at).copied().collect::<Values>(),
                &[word; 4],
            )
        };
        // A tap that the code wants before the window's first, as a filter does its centre, is needed all along.
        let corner = window.taps.values().next().map(|names| names[0]);
        let early = window.taps.iter().filter(|(_, names)| !window.can_gather && Some(names[0]) < corner);
        for (&[row, column], names) in early.chain(&window.taps) {
            if self.loaded.contains_key(&names[0]) {
                continue;
            }
            let covered = GATHERED.map(|[right, down]| {
                window.taps.get(&[row + down, column + right]).filter(|names| !self.loaded.contains_key(&names[0]))
            });
            if window.can_gather && covered.iter().flatten().count() > 1 {
                for (names, word) in covered.into_iter().zip(fetch(Accessor::quad(tap), [row, column])) {
                    self.loaded.extend(names.into_iter().flatten().map(|&name| (name, Values::from_elem(word, 4))));
                }
            } else {
                let words = fetch(tap, [row, column]);
                self.loaded.extend(names.iter().map(|&name| (name, words.clone())));
            }
        }
    }
}

impl Rewrite for Sharer<'_> {
    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        let name = *old.results.first().filter(|_| old.action.has_object())?;
        if let Some(window) = self.windows.remove(&name) {
            self.fetch_window(builder, &window, old, operands);
        }
        let original = self.originals.get(&name).copied().unwrap_or(name);
        Some(
            self.loaded
                .entry(original)
                .or_insert_with(|| builder.repeat_effect(self.code, old, old.action, operands))
                .clone(),
        )
    }
}
