//! Runs several threads in one invocation, statement by statement.
//!
//! What is the same for all of them is done once, loops included. A guard such as `if (x >= width) return` does not
//! branch: every load is harmless, so a thread that has left only stores nothing.

use super::Launch;
use super::tiling::Tiling;
use crate::access::Handle;
use crate::lang::ir::{
    Action, Builder, Code, Copier, Effect, Input, Op, Placed, Position, Range, Rewrite, Sign, Statement, Ty, Uniform,
    Value, Variance, rewritten,
};
use crate::lang::variant::Shape;

/// The boundary mode of a surface that reads zero.
const ZERO_MODE: i64 = 0;

/// The code in terms of positions in the whole grid, which is mostly all that is left of `threadIdx` and `blockIdx`.
pub(super) fn over_global_positions(code: &Code, shape: &Shape) -> Code {
    let mut builder = code.builder();
    let axes = [0, 1, 2].map(|axis: u8| {
        let global = builder.input(Input::Global(axis), Ty::Int, shape.positions(axis));
        [Op::Remainder, Op::Divide]
            .map(|op| builder.with_constant(op(Sign::Unsigned), global, shape.block[usize::from(axis)].into()))
    });
    rewritten(
        code,
        builder,
        Placed(code, Position { thread: axes.map(|axis| axis[0]), block: axes.map(|axis| axis[1]) }),
    )
}

/// The kernel cut at its guards: statements, and the condition on which a thread goes on to the next.
pub(super) fn guarded_parts(code: &Code) -> Vec<(&[Statement], Option<Value>)> {
    let (mut parts, mut rest) = (Vec::new(), &code.body[..]);
    while let [before @ .., Statement::If(guard, then, otherwise)] = rest
        && otherwise.is_empty()
    {
        parts.push((before, Some(*guard)));
        rest = then;
    }
    parts.push((rest, None));
    parts
}

/// What differs between threads that lie along these axes.
pub(super) fn variance(code: &Code, axes: [bool; 3]) -> Variance<'_> {
    let parts: Vec<_> = guarded_parts(code).into_iter().map(|(statements, _)| statements).collect();
    Variance::of(code, &parts, |input| matches!(input, Input::Global(axis) if axes[usize::from(axis)]))
}

struct Thread<'a> {
    copier: Copier<'a, AtPosition<'a>>,
    /// It exists, and has passed the guards so far.
    is_alive: Value,
}

struct AtPosition<'a>(&'a Code, [Value; 3]);

impl Rewrite for AtPosition<'_> {
    fn value(&mut self, _: &mut Builder, old: Value) -> Option<Value> {
        if let Op::Input(Input::Global(axis)) = self.0.nodes.op(old) { Some(self.1[usize::from(axis)]) } else { None }
    }
}

struct Jam<'a> {
    code: &'a Code,
    builder: Builder,
    threads: Vec<Thread<'a>>,
    variance: Variance<'a>,
}

pub(super) fn jam(code: &Code, tiling: &Tiling, launch: Launch<'_>) -> Code {
    let (mut builder, variance) = (code.builder(), variance(code, tiling.axes()));
    let positions = tiling.positions(&mut builder, launch.shape);
    let threads = positions.into_iter().enumerate().map(|(index, position)| {
        let mut copier = Copier::new(code, AtPosition(code, position));
        copier.thread = Some(index as u8);
        if index > 0 {
            copier.separate_private_memory(&mut builder, |object| variance.has_object(object));
        }
        Thread { copier, is_alive: exists(&mut builder, position, tiling, launch.shape) }
    });
    let mut jam = Jam { code, threads: threads.collect(), builder, variance };

    let (open, end) = (jam.builder.open(), jam.builder.label());
    // A loop may end only for a thread that is alive, and a guard on loaded values is likely to spare much work.
    let (parts, is_single) = (guarded_parts(code), jam.threads.len() == 1);
    let mut is_worth_leaving = is_single || code.has_loops();
    for (statements, guard) in parts {
        if is_worth_leaving && (is_single || !statements.is_empty()) {
            jam.leave_if_all_are_dead(end);
        }
        jam.statements(statements);
        if !jam.builder.is_reachable() {
            break;
        }
        for thread in &mut jam.threads {
            let passes = guard.map(|guard| thread.copier.value(&mut jam.builder, guard));
            thread.is_alive =
                passes.map_or(thread.is_alive, |passes| jam.builder.binary(Op::And, thread.is_alive, passes));
        }
        is_worth_leaving |= guard.is_some_and(|guard| code.nodes.latest(guard).is_some());
    }
    jam.builder.end_block(open, end);
    jam.builder.finish(None).pruned()
}

/// Whether a position lies in the grid, which workgroups may reach beyond.
fn exists(builder: &mut Builder, position: [Value; 3], tiling: &Tiling, shape: &Shape) -> Value {
    let covers = tiling.dispatch().covers;
    (0..3).filter(|&axis| !shape.block[axis].is_multiple_of(covers[axis])).fold(
        builder.boolean(true),
        |exists, axis| {
            let blocks = builder.input(
                Input::Uniform(Uniform::GridSize(axis as u8)),
                Ty::Int,
                Range::new(1, shape.blocks(axis as u8).high + 1),
            );
            let threads = builder.with_constant(Op::Multiply, blocks, shape.block[axis].into());
            let is_inside = builder.binary(Op::Less(Sign::Signed), position[axis], threads);
            builder.binary(Op::And, exists, is_inside)
        },
    )
}

fn any_is_alive(builder: &mut Builder, threads: &[Thread<'_>]) -> Value {
    threads.iter().fold(builder.boolean(false), |any, thread| builder.binary(Op::Or, any, thread.is_alive))
}

impl Jam<'_> {
    fn leave_if_all_are_dead(&mut self, end: crate::lang::ir::Label) {
        let any = any_is_alive(&mut self.builder, &self.threads);
        let (all_are_dead, yes) = (self.builder.not(any), self.builder.boolean(true));
        self.builder.break_if(all_are_dead, end);
        self.threads.iter_mut().filter(|thread| thread.is_alive == any).for_each(|thread| thread.is_alive = yes);
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            if !self.builder.is_reachable() {
                return;
            }
            match statement {
                _ if self.threads.len() == 1 || self.variance.diverges(statement) => {
                    for Thread { copier, is_alive } in &mut self.threads {
                        self.builder
                            .when(*is_alive, |builder| copier.statements(builder, std::slice::from_ref(statement)));
                    }
                }
                Statement::Effect(effect) => self.effect(effect),
                Statement::If(condition, then, otherwise) => {
                    let condition = self.threads[0].copier.value(&mut self.builder, *condition);
                    if let Some(holds) = self.builder.nodes.constant(condition) {
                        self.statements(if holds == 1 { then } else { otherwise });
                        continue;
                    }
                    let mut branch = self.builder.begin_if(condition);
                    self.statements(then);
                    self.builder.begin_else(&mut branch);
                    self.statements(otherwise);
                    self.builder.end_if(branch);
                }
                Statement::Block(label, body) | Statement::Loop(label, body) => {
                    let is_loop = matches!(statement, Statement::Loop(..));
                    for thread in self.threads.iter_mut().filter(|_| is_loop) {
                        thread.copier.forget_writes(&mut self.builder, body);
                    }
                    let (open, label) =
                        (self.builder.open(), self.threads[0].copier.new_label(&mut self.builder, *label));
                    self.statements(body);
                    if is_loop { self.builder.end_loop(open, label) } else { self.builder.end_block(open, label) }
                }
                Statement::Break(_) => {
                    self.threads[0].copier.statements(&mut self.builder, std::slice::from_ref(statement))
                }
            }
        }
    }

    fn effect(&mut self, effect: &Effect) {
        let builder = &mut self.builder;
        if effect.action.writes_memory() {
            return self.threads.iter_mut().for_each(|Thread { copier, is_alive }| {
                builder.when(*is_alive, |builder| copier.effect(builder, effect))
            });
        }
        if effect.action.synchronizes() {
            return self.threads[0].copier.effect(builder, effect);
        }
        if !matches!(effect.action, Action::Access(Handle::Surface(_), _)) || effect.operands.len() == 1 {
            return self.threads.iter_mut().for_each(|thread| thread.copier.effect(builder, effect));
        }
        // What is the same for all threads must be so for those that have left.
        let is_common = !effect.results.iter().any(|&result| self.variance.has_value(result));
        let any = is_common.then(|| any_is_alive(builder, &self.threads));
        for Thread { copier, is_alive } in &mut self.threads {
            // A thread that has left reads where nothing can trap.
            let mut operands: Vec<_> = effect.operands.iter().map(|&operand| copier.value(builder, operand)).collect();
            for (index, harmless) in [(1, 0), (operands.len() - 1, ZERO_MODE)] {
                let harmless = builder.int(harmless);
                operands[index] = builder.select(any.unwrap_or(*is_alive), operands[index], harmless);
            }
            let results = builder.repeat_effect(self.code, effect, effect.action, &operands);
            effect.results.iter().zip(results).for_each(|(&old, new)| copier.bind(old, new));
        }
    }
}
