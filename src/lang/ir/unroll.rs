//! Writes short loops out while code is copied.

use rustc_hash::FxHashSet;

use super::{Builder, Copier, Label, Op, Rewrite, Statement, Value};

/// The most turns of a loop that are written out.
const UNROLLED_TURNS: u32 = 128;

impl<R: Rewrite> Copier<'_, R> {
    /// Writes out the turns of a loop for as long as a test of whether to leave is settled in each. Gives up, and
    /// takes it all back, if that is not so or costs too much.
    pub(super) fn unrolled(&mut self, builder: &mut Builder, label: Label, body: &[Statement]) -> bool {
        if self.unroll_cost == 0 || self.rolled.contains(&label) {
            return false;
        }
        let (open, new_label, most) = (builder.open(), self.new_label(builder, label), builder.cost + self.unroll_cost);
        for _ in 0..=UNROLLED_TURNS {
            let mut is_counted = false;
            for statement in body {
                if let Statement::If(condition, then, _) = statement
                    && matches!(then.last(), Some(Statement::Break(target)) if *target == label)
                    && builder.is_reachable()
                {
                    is_counted |= self.has_settled_part(builder, *condition);
                }
                if matches!(statement, Statement::Loop(..)) && !is_counted {
                    break;
                }
                self.statements(builder, std::slice::from_ref(statement));
            }
            if !builder.is_reachable() {
                builder.end_block(open, new_label);
                return true;
            }
            if !is_counted || builder.cost > most {
                break;
            }
        }
        builder.discard(open);
        self.rolled.insert(label);
        false
    }

    /// Whether a condition that depends on the turn, or a part of it, is a constant.
    fn has_settled_part(&mut self, builder: &mut Builder, condition: Value) -> bool {
        let (mut pending, mut seen) = (vec![condition], FxHashSet::default());
        while let Some(part) = pending.pop() {
            let node = self.old.nodes.node(part);
            if !matches!(node.op, Op::Not | Op::And | Op::Or) {
                let new = self.value(builder, part);
                if self.old.nodes.latest(part).is_some() && builder.nodes.constant(new).is_some() {
                    return true;
                }
            } else if seen.insert(part) {
                pending.extend(node.operands().iter().rev());
            }
        }
        false
    }
}
