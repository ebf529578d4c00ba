//! Moves the few loads of a small branch ahead of it. The branch is then a selection, and threads need not part there.

use crate::lang::ir::{Action, Code, Effect, Statement};

/// The most loads that one branch may have, of which some will be for nothing.
const MOST_LOADS: usize = 2;
/// A branch inside another becomes a selection one round before that.
const ROUNDS: usize = 2;

pub(super) fn hoist_loads(mut code: Code) -> Code {
    for _ in 0..ROUNDS {
        let mut body = std::mem::take(&mut code.body);
        let has_moved = hoist(&code, &mut body);
        code.body = body;
        if !has_moved {
            break;
        }
        code = code.simplified(0);
    }
    code
}

fn hoist(code: &Code, statements: &mut Vec<Statement>) -> bool {
    let (mut has_moved, old) = (false, std::mem::take(statements));
    for mut statement in old {
        statement.children_mut().for_each(|children| has_moved |= hoist(code, children));
        if let Statement::If(_, then, otherwise) = &mut statement
            && is_small(code, then)
            && is_small(code, otherwise)
        {
            for arm in [then, otherwise] {
                let reads = arm
                    .extract_if(.., |inner| matches!(inner, Statement::Effect(effect) if !effect.results.is_empty()));
                statements.extend(reads.inspect(|_| has_moved = true));
            }
        }
        statements.push(statement);
    }
    has_moved
}

/// It only reads, and sets variables. A variable that it has set it does not read, since the builder knows the value.
fn is_small(code: &Code, arm: &[Statement]) -> bool {
    let is_harmless = |effect: &Effect| match effect.action {
        Action::Get(_) | Action::Set(_) => true,
        Action::Load(transfer) => {
            !transfer.is_volatile && code.target(effect).is_some_and(|object| !code.object(object).is_private())
        }
        action => matches!(action, Action::Access(..)) && !action.is_observable(),
    };
    arm.iter().all(|statement| matches!(statement, Statement::Effect(effect) if is_harmless(effect)))
        && arm.iter().filter(|statement| statement.has_effect(|effect| effect.action.has_object())).count()
            <= MOST_LOADS
}
