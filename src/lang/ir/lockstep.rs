//! Runs the threads of a block in step from barrier to barrier, so that every invocation reaches every barrier.
//!
//! The kernel is cut at its barriers. Each thread has a variable that is 0 while it runs, and otherwise names the place
//! up to which it skips. Branches and breaks across a barrier only set that variable, and a loop turns for as long as
//! any thread is in it. An invocation can hold several threads, each with its own private memory.

use rustc_hash::FxHashMap;

use super::{
    Action, Builder, Cell, Code, Copier, Effect, Label, Op, Position, Range, Rewrite, Statement, Ty, Value, Values,
};

/// Skipped to by a thread that does not exist.
const NOWHERE: i64 = -1;

struct Thread {
    position: Position,
    skip: Cell,
    /// The end of the stretch that is being copied.
    end: Label,
    /// Results that outlive their stretch.
    kept: FxHashMap<Value, Cell>,
}

struct Threads<'a> {
    code: &'a Code,
    builder: Builder,
    copiers: Vec<Copier<'a, InThread<'a>>>,
    /// Places that are no label's get numbers below `NOWHERE`.
    last_place: i64,
}

struct InThread<'a>(&'a Code, Thread);

impl Rewrite for InThread<'_> {
    fn value(&mut self, _: &mut Builder, old: Value) -> Option<Value> {
        self.1.position.input(self.0.nodes.op(old))
    }

    fn leave(&mut self, builder: &mut Builder, old: Label) {
        let place = builder.int(old.0.into());
        builder.set(self.1.skip, place);
        builder.break_to(self.1.end);
    }
}

/// `threads` has the position of each thread of an invocation, and whether it exists.
pub(crate) fn in_lockstep(code: &Code, mut builder: Builder, threads: Vec<(Position, Value)>) -> Code {
    let copiers = threads.into_iter().enumerate().map(|(index, (position, exists))| {
        let (skip, running, nowhere) = (builder.new_cell("skip"), builder.int(0), builder.int(NOWHERE));
        let start = builder.select(exists, running, nowhere);
        builder.set(skip, start);
        let mut copier = Copier::new(
            code,
            InThread(code, Thread { position, skip, end: builder.label(), kept: FxHashMap::default() }),
        );
        if index > 0 {
            copier.separate_private_memory(&mut builder, |_| true);
        }
        copier
    });
    let mut threads = Threads { code, copiers: copiers.collect(), builder, last_place: NOWHERE };
    threads.statements(&code.body);
    threads.builder.finish(None).pruned()
}

impl Threads<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        let synchronizes = |statement: &Statement| statement.has_effect(|effect| effect.action.synchronizes());
        for piece in statements.split_inclusive(synchronizes) {
            let (stretch, last) = piece.split_at(piece.len() - usize::from(piece.last().is_some_and(synchronizes)));
            if !stretch.is_empty() {
                self.in_each(stretch, |copier, builder| {
                    copier.statements(builder, stretch);
                    keep_results(copier, builder, stretch);
                });
            }
            match last {
                [Statement::If(condition, then, otherwise)] => self.branch(last, *condition, then, otherwise),
                [Statement::Block(label, body)] => {
                    self.statements(body);
                    self.resume(label.0.into(), 0);
                }
                [Statement::Loop(label, body)] => self.repeat(*label, body),
                [Statement::Effect(Effect { action, .. })] => _ = self.builder.effect(*action, &[], &[]),
                _ => {}
            }
        }
    }

    /// Builds something for each thread that is running, with the earlier results that `users` need.
    fn in_each(&mut self, users: &[Statement], build: impl Fn(&mut Copier<'_, InThread<'_>>, &mut Builder)) {
        let (mut roots, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        super::visit(users, &mut |statement| roots.extend(statement.operands()));
        let mut results = Vec::new();
        self.code.nodes.walk(roots, |value| {
            let is_new = self.code.nodes.latest(value).is_some() && seen.insert(value);
            results.extend((is_new && matches!(self.code.nodes.op(value), Op::Result(_))).then_some(value));
            is_new
        });
        for copier in &mut self.copiers {
            let builder = &mut self.builder;
            let (open, end, skip) = (builder.open(), builder.label(), builder.get(copier.rewrite.1.skip));
            copier.rewrite.1.end = end;
            let is_skipping = builder.is_nonzero(skip);
            builder.break_if(is_skipping, end);
            if builder.is_reachable() {
                for &result in &results {
                    if let Some(&cell) = copier.rewrite.1.kept.get(&result) {
                        let word = builder.get_within(cell, self.code.nodes.range(result));
                        copier.bind(result, builder.bits_as(word, self.code.nodes.ty(result)));
                    }
                }
                build(copier, builder);
            } else {
                // No thread gets here, so whatever later code would take from here is never used.
                keep_results(copier, builder, users);
            }
            builder.end_block(open, end);
        }
    }

    /// Threads that skip to `place` go on to `next`.
    fn resume(&mut self, place: i64, next: i64) {
        for copier in &self.copiers {
            let (cell, next) = (copier.rewrite.1.skip, self.builder.int(next));
            let skip = self.builder.get(cell);
            let has_arrived = self.builder.with_constant(Op::Equal, skip, place);
            let skip = self.builder.select(has_arrived, next, skip);
            self.builder.set(cell, skip);
        }
    }

    fn branch(&mut self, whole: &[Statement], condition: Value, then: &[Statement], otherwise: &[Statement]) {
        self.last_place -= 2;
        let (second_arm, end) = (self.last_place, self.last_place + 1);
        self.in_each(whole, |copier, builder| {
            let (condition, running, place) =
                (copier.value(builder, condition), builder.int(0), builder.int(second_arm));
            let skip = builder.select(condition, running, place);
            builder.set(copier.rewrite.1.skip, skip);
        });
        self.statements(then);
        self.resume(0, end);
        self.resume(second_arm, 0);
        self.statements(otherwise);
        self.resume(end, 0);
    }

    fn repeat(&mut self, label: Label, body: &[Statement]) {
        let builder = &mut self.builder;
        let (open, exit, mut any_runs) = (builder.open_unknown_loop(), builder.label(), builder.boolean(false));
        for copier in &self.copiers {
            let skip = builder.get(copier.rewrite.1.skip);
            let runs = builder.with_constant(Op::Equal, skip, 0);
            any_runs = builder.binary(Op::Or, any_runs, runs);
        }
        let vote: Values = builder.effect(Action::Vote, &[any_runs], &[(Ty::Bool, Range::all(Ty::Bool))]);
        let is_over = builder.not(vote[0]);
        builder.break_if(is_over, exit);
        self.statements(body);
        self.builder.end_loop(open, exit);
        self.resume(label.0.into(), 0);
    }
}

/// Stores the results of a stretch's own effects, which later stretches may use.
fn keep_results(copier: &mut Copier<'_, InThread<'_>>, builder: &mut Builder, stretch: &[Statement]) {
    let effects = stretch
        .iter()
        .filter_map(|statement| if let Statement::Effect(effect) = statement { Some(effect) } else { None });
    for &result in effects.flat_map(|effect| &effect.results) {
        let cell = builder.new_cell("kept");
        copier.rewrite.1.kept.insert(result, cell);
        if builder.is_reachable() {
            let value = copier.value(builder, result);
            let word = builder.bits_as(value, Ty::Int);
            builder.set(cell, word);
        }
    }
}
