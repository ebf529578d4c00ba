//! An estimate of what an invocation does, by which tilings are compared.

use rustc_hash::FxHashMap;

use super::Launch;
use crate::lang::ir::{Action, Code, Effect, Op, Statement, Ty, Value};
use crate::lang::variant::Fact;

/// What a loop is taken to run, when nothing says.
const TURNS: u64 = 32;
/// In instructions, with its addressing.
const LOAD: u64 = 10;
/// A fetch that blends texels from a buffer.
const BLEND: u64 = 70;
const STORE: u64 = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    /// Instructions as they are run, and the part of that which loads.
    pub total: u64,
    pub loading: u64,
    /// Instructions as they are written.
    pub length: u64,
    /// The words that its loads give.
    pub loaded_words: u64,
    pub shared_loads: u64,
    /// It has fetches that are not taps at whole numbers.
    pub filters: bool,
}

impl Work {
    pub fn of(code: &Code, launch: Launch<'_>) -> Self {
        let (mut work, mut turns_of, used) = (Self::default(), FxHashMap::default(), code.used_values());
        work.add(&code.body, 1, (code, launch), &used, &mut turns_of);
        for value in code.nodes.all().filter(|value| used[value.index()]) {
            let node = code.nodes.node(value);
            let is_wide =
                node.ty == Ty::Wide || node.operands().iter().any(|&operand| code.nodes.ty(operand) == Ty::Wide);
            // Offsets are mostly computed in 32 bits in the end.
            let cost = u64::from(node.op.cost(is_wide && !matches!(node.op, Op::Add | Op::Multiply | Op::Extend(_))));
            work.total += cost * code.nodes.latest(value).and_then(|result| turns_of.get(&result)).unwrap_or(&1);
            work.length += cost;
        }
        work
    }

    fn add(
        &mut self,
        statements: &[Statement],
        turns: u64,
        (code, launch): (&Code, Launch<'_>),
        used: &[bool],
        turns_of: &mut FxHashMap<Value, u64>,
    ) {
        for statement in statements {
            if let Statement::Effect(effect) = statement {
                turns_of.extend(effect.results.iter().map(|&result| (result, turns)));
                let is_load = effect.action.has_object() && !effect.action.writes_memory();
                let cost = if is_load {
                    load_cost(code, effect, launch)
                } else {
                    STORE * u64::from(effect.action.has_object())
                };
                (self.total, self.length) = (self.total + cost * turns, self.length + cost);
                if is_load {
                    self.loading += cost * turns;
                    self.shared_loads += turns * u64::from(code.reaches_shared_memory(effect));
                    self.loaded_words += effect.results.iter().filter(|result| used[result.index()]).count() as u64;
                    self.filters |= matches!(effect.action, Action::Access(_, accessor) if !accessor.is_tap() && accessor.name != "tex1Dfetch");
                }
            }
            let turns = if matches!(statement, Statement::Loop(..)) { (turns * TURNS).min(1 << 30) } else { turns };
            statement.children().for_each(|children| self.add(children, turns, (code, launch), used, turns_of));
        }
    }
}

fn load_cost(code: &Code, effect: &Effect, launch: Launch<'_>) -> u64 {
    match (effect.action, code.target(effect).map(|object| launch.fact(object))) {
        (Action::Access(_, accessor), Some(Fact::Texels(texels)))
            if texels.sampling.linear && !texels.is_array && !accessor.is_tap() =>
        {
            BLEND
        }
        _ => LOAD,
    }
}
