//! Recognises a loop that counts towards a limit. That bounds the counter, and may prove that the loop ends.

use super::{Action, Cell, Code, Effect, Label, Op, Range, Sign, Statement, Ty, Value, visit_effects};

pub(crate) struct Counter {
    pub cell: Cell,
    /// The loop goes on while the counter has not reached it or, if `is_inclusive`, passed it.
    pub limit: Value,
    pub has_fixed_limit: bool,
    step: i64,
    sign: Sign,
    is_inclusive: bool,
}

impl Counter {
    pub fn of(code: &Code, label: Label, body: &[Statement]) -> Option<Self> {
        body.iter().find_map(|statement| match statement {
            Statement::If(condition, then, _) if matches!(then.last(), Some(Statement::Break(to)) if *to == label) => {
                Self::of_exit(code, body, *condition, true, 4)
            }
            _ => None,
        })
    }

    /// The loop ends if `condition` is `ends_on`.
    fn of_exit(code: &Code, body: &[Statement], condition: Value, ends_on: bool, depth: u32) -> Option<Self> {
        let (op, [a, b, _]) = code.nodes.parts(condition);
        let within = |part, ends_on| Self::of_exit(code, body, part, ends_on, depth.checked_sub(1)?);
        match op {
            Op::Not => within(a, !ends_on),
            Op::And | Op::Or if ends_on == (op == Op::Or) => within(a, ends_on).or_else(|| within(b, ends_on)),
            Op::Less(sign) if code.nodes.ty(a) == Ty::Int => {
                [(a, b, !ends_on), (b, a, ends_on)].into_iter().find_map(|(counter, limit, rises)| {
                    let (cell, step) = step_of(code, body, counter).filter(|&(_, step)| (step > 0) == rises)?;
                    let mut first_result = code.nodes.next();
                    visit_effects(body, |effect| {
                        first_result = effect.results.iter().copied().fold(first_result, Value::min)
                    });
                    let has_fixed_limit = code.nodes.latest(limit) < Some(first_result);
                    Some(Self { cell, limit, has_fixed_limit, step, sign, is_inclusive: ends_on })
                })
            }
            _ => None,
        }
    }

    /// The furthest value that the counter can step to, unless it could wrap around first.
    fn furthest(&self, limit: Range) -> Option<i64> {
        let slack = i64::from(!self.is_inclusive);
        let furthest = if self.step > 0 { limit.high - slack + self.step } else { limit.low + slack + self.step };
        let allowed = if self.sign == Sign::Signed { Range::all(Ty::Int) } else { Range::NATURAL };
        (limit.is_within(allowed) && Range::new(furthest, furthest).is_within(allowed)).then_some(furthest)
    }

    /// What the counter is at the start of any turn.
    pub fn range(&self, start: Range, limit: Range) -> Option<Range> {
        let furthest = self.furthest(limit).filter(|_| self.sign == Sign::Signed || start.is_natural())?;
        Some(if self.step > 0 {
            Range::new(start.low, start.high.max(furthest))
        } else {
            Range::new(start.low.min(furthest), start.high)
        })
    }

    pub fn is_finite(&self, code: &Code) -> bool {
        self.step.abs() == 1 && !self.is_inclusive || self.furthest(code.nodes.range(self.limit)).is_some()
    }
}

/// The cell that `value` is at the start of a turn, if each turn adds one constant to it and nothing else writes it.
fn step_of(code: &Code, body: &[Statement], value: Value) -> Option<(Cell, i64)> {
    let effects = || {
        body.iter().filter_map(|statement| if let Statement::Effect(effect) = statement { Some(effect) } else { None })
    };
    let Action::Get(cell) = effects().find(|effect| effect.results.contains(&value))?.action else { return None };
    let mut writes = 0;
    visit_effects(body, |effect: &Effect| {
        let may_reach = code.target(effect).is_none_or(|object| object == cell.object);
        let is_store = matches!(effect.action, Action::Store(_) | Action::Atomic(_) | Action::Write(_));
        writes += u32::from(effect.action == Action::Set(cell) || is_store && may_reach);
    });
    let set = effects().find(|effect| effect.action == Action::Set(cell)).filter(|_| writes == 1)?;
    match code.nodes.parts(set.operands[0]) {
        (Op::Add, [base, step, _]) if base == value => Some((cell, code.nodes.constant(step)?)),
        _ => None,
    }
}
