//! Builds branches, blocks and loops, and carries what is known of private memory through them.

use std::mem::{replace, take};

use super::{Action, Builder, Cell, Effect, Label, Statement, Value};

/// The most that both arms of a branch may cost for a variable to become a selection between them.
const SELECT_COST: u64 = 24;
/// The most branches that are nested so that a block needs no break.
const NESTED_GUARDS: u32 = 6;
const RECENT_STORES: usize = 16;

#[derive(Default)]
pub(super) struct Control {
    /// Of the innermost open construct.
    pub statements: Vec<Statement>,
    labels: u32,
    /// No path leads here, so statements are dropped.
    is_unreachable: bool,
}

/// A construct that is being built.
#[must_use]
pub(crate) struct Open {
    outer: Vec<Statement>,
    was_unreachable: bool,
    trail: usize,
    first_value: Value,
    cost: u64,
    all_lost: u32,
}

#[must_use]
pub(crate) struct Branch {
    open: Open,
    condition: Value,
    then: Option<Arm>,
}

struct Arm {
    statements: Vec<Statement>,
    is_dead_end: bool,
    written: Vec<(Cell, Option<Value>)>,
}

impl Builder {
    pub(super) fn push(&mut self, statement: Statement) {
        if !self.control.is_unreachable {
            self.control.statements.push(statement);
        }
    }

    /// Before a cell is set, drops a store to it that has only just been made.
    pub(super) fn drop_overwritten(&mut self, cell: Cell) {
        let statements = &mut self.control.statements;
        let set_cell = |statement: &Statement| match statement {
            Statement::Effect(Effect { action: Action::Set(cell), .. }) => Some(*cell),
            _ => None,
        };
        if let Some(back) = statements.iter().rev().take(RECENT_STORES).map_while(set_cell).position(|set| set == cell)
            && !self.control.is_unreachable
        {
            statements.remove(statements.len() - 1 - back);
        }
    }

    pub fn is_reachable(&self) -> bool {
        !self.control.is_unreachable
    }

    pub fn label(&mut self) -> Label {
        self.control.labels += 1;
        Label(self.control.labels)
    }

    pub fn break_to(&mut self, label: Label) {
        self.push(Statement::Break(label));
        self.control.is_unreachable = true;
    }

    pub fn break_if(&mut self, condition: Value, label: Label) {
        self.when(condition, |this| this.break_to(label));
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        match self.nodes.constant(condition) {
            Some(0) => {}
            Some(_) => then(self),
            None => {
                let branch = self.begin_if(condition);
                then(self);
                self.end_if(branch);
            }
        }
    }

    /// Starts a block, a loop whose writes have been forgotten, or an attempt that may be discarded.
    pub fn open(&mut self) -> Open {
        Open {
            outer: take(&mut self.control.statements),
            was_unreachable: self.control.is_unreachable,
            trail: self.cells.mark(),
            first_value: self.nodes.next(),
            cost: self.cost,
            all_lost: self.cells.all_lost,
        }
    }

    /// Starts code that runs on its own, as a constant expression does, even where nothing leads.
    pub fn open_apart(&mut self) -> Open {
        let open = self.open();
        self.control.is_unreachable = false;
        open
    }

    /// Starts a loop that may write anything.
    pub fn open_unknown_loop(&mut self) -> Open {
        let open = self.open();
        self.cells.all_lost = self.cells.tick();
        open
    }

    /// Drops all that was built since `open`. Its values stay valid.
    pub fn discard(&mut self, open: Open) {
        self.cells.undo(open.trail);
        (self.control.statements, self.control.is_unreachable) = (open.outer, open.was_unreachable);
        (self.cost, self.cells.all_lost) = (open.cost, open.all_lost);
    }

    pub fn end_block(&mut self, open: Open, label: Label) {
        let mut body = replace(&mut self.control.statements, open.outer);
        if matches!(body.last(), Some(Statement::Break(target)) if *target == label) {
            body.pop();
            self.control.is_unreachable = false;
        }
        if body.iter().any(|statement| statement.breaks(label)) {
            self.cells.forget_since(open.trail);
            self.control.is_unreachable = false;
            if !can_fall_out(&body, label, NESTED_GUARDS) {
                return self.push(Statement::Block(label, body));
            }
            fall_out(&mut body, label);
        }
        self.control.statements.append(&mut body);
    }

    pub fn end_loop(&mut self, open: Open, label: Label) {
        let (body, never_repeats) = (replace(&mut self.control.statements, open.outer), self.control.is_unreachable);
        self.cells.forget_since(open.trail);
        (self.cells.all_lost, self.control.is_unreachable) = (open.all_lost, open.was_unreachable);
        // An object may have escaped after an unknown store that, on the next turn, can reach it.
        if body.iter().any(|statement| statement.has_effect(|effect| self.stores_anywhere(effect))) {
            self.cells.lose_escaped();
        }
        self.push(if never_repeats { Statement::Block(label, body) } else { Statement::Loop(label, body) });
    }

    /// `condition` is not a constant.
    pub fn begin_if(&mut self, condition: Value) -> Branch {
        Branch { open: self.open(), condition, then: None }
    }

    pub fn begin_else(&mut self, branch: &mut Branch) {
        branch.then = Some(self.end_arm(&branch.open));
    }

    fn end_arm(&mut self, open: &Open) -> Arm {
        let written = self.cells.written_since(open.trail);
        let written = written.into_iter().map(|cell| (cell, self.cells.known(cell, &self.objects))).collect();
        self.cells.undo(open.trail);
        let is_dead_end = replace(&mut self.control.is_unreachable, open.was_unreachable);
        Arm { statements: take(&mut self.control.statements), is_dead_end, written }
    }

    pub fn end_if(&mut self, Branch { open, mut condition, then }: Branch) {
        let mut then = then.unwrap_or_else(|| self.end_arm(&open));
        let mut otherwise = self.end_arm(&open);
        self.control.statements = open.outer;
        if otherwise.is_dead_end && !then.is_dead_end || then.statements.is_empty() {
            (condition, then, otherwise) = (self.not(condition), otherwise, then);
        }
        if then.is_dead_end {
            // What follows is the other arm's alone, and may use its results.
            self.push(Statement::If(condition, then.statements, Vec::new()));
            otherwise.statements.into_iter().for_each(|statement| self.push(statement));
            self.control.is_unreachable = otherwise.is_dead_end;
            then.written.into_iter().for_each(|(cell, _)| {
                self.cells.record(cell, self.cells.known(cell, &self.objects), true);
            });
            return otherwise.written.into_iter().for_each(|(cell, value)| self.cells.record(cell, value, true));
        }

        let is_cheap = self.cost - open.cost <= SELECT_COST;
        let mut cells: Vec<_> = then.written.iter().chain(&otherwise.written).map(|&(cell, _)| cell).collect();
        cells.sort_unstable();
        cells.dedup();
        for cell in cells {
            let values =
                [&then, &otherwise].map(|arm| match arm.written.binary_search_by_key(&cell, |written| written.0) {
                    Ok(at) => arm.written[at].1.filter(|&value| self.nodes.latest(value) < Some(open.first_value)),
                    Err(_) => self.cells.known(cell, &self.objects),
                });
            let merged = match values {
                [Some(a), Some(b)] if is_cheap || a == b => Some(self.select(condition, a, b)),
                _ => None,
            };
            self.cells.record(cell, merged, true);
        }
        if !then.statements.is_empty() {
            self.push(Statement::If(condition, then.statements, otherwise.statements));
        }
    }
}

/// Whether each break to `label` can become a way of reaching the end of `statements`.
fn can_fall_out(statements: &[Statement], label: Label, guards: u32) -> bool {
    let Some(first) = statements.iter().position(|statement| statement.breaks(label)) else { return true };
    match &statements[first..] {
        [Statement::If(_, then, otherwise)] => [then, otherwise].iter().all(|arm| can_fall_out(arm, label, guards)),
        [_] => true,
        [Statement::If(_, then, otherwise), rest @ ..] if guards > 0 && otherwise.is_empty() => {
            matches!(then.last(), Some(Statement::Break(_)))
                && can_fall_out(then, label, guards - 1)
                && can_fall_out(rest, label, guards - 1)
        }
        _ => false,
    }
}

fn fall_out(statements: &mut Vec<Statement>, label: Label) {
    let Some(first) = statements.iter().position(|statement| statement.breaks(label)) else { return };
    let mut rest = statements.split_off(first + 1);
    match &mut statements[first] {
        Statement::If(_, then, otherwise) => {
            otherwise.append(&mut rest);
            fall_out(then, label);
            fall_out(otherwise, label);
        }
        Statement::Block(inner, body) | Statement::Loop(inner, body) => relabel(body, label, *inner),
        _ => _ = statements.pop(),
    }
}

fn relabel(statements: &mut [Statement], from: Label, to: Label) {
    for statement in statements {
        match statement {
            Statement::Break(label) if *label == from => *label = to,
            _ => statement.children_mut().for_each(|children| relabel(children, from, to)),
        }
    }
}
