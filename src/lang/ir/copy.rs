//! Writes code anew through a builder. That alone simplifies it; a pass adds its own replacements on the way.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    Action, Builder, Cell, Code, Counter, Effect, Label, ObjectId, Op, Statement, Value, Values, visit_effects,
};

/// What a pass replaces.
pub(crate) trait Rewrite: Sized {
    /// What stands for a value of the old code, if it is not to be computed from its operands.
    fn value(&mut self, _: &mut Builder, _old: Value) -> Option<Value> {
        None
    }

    /// What stands for a value of the old code, given its new operands.
    fn operation(&mut self, _: &mut Builder, _old: Value, _operands: &[Value]) -> Option<Value> {
        None
    }

    /// Builds what stands for an effect, given its new operands, and returns its results.
    fn effect(&mut self, _: &mut Builder, _old: &Effect, _operands: &[Value]) -> Option<Values> {
        None
    }

    /// Called before each statement, and with `None` after the last of a list. Returns whether it has dealt with it.
    fn statement(_: &mut Copier<'_, Self>, _: &mut Builder, _old: Option<&Statement>) -> bool {
        false
    }

    /// Builds a break to a label outside what is being copied.
    fn leave(&mut self, _: &mut Builder, _old: Label) {
        unreachable!("a break lies inside its label")
    }
}

impl Rewrite for () {}

pub(crate) struct Copier<'a, R> {
    pub old: &'a Code,
    pub rewrite: R,
    /// Objects that stand for others.
    pub objects: FxHashMap<ObjectId, ObjectId>,
    /// The most that an unrolled loop may cost.
    pub unroll_cost: u64,
    /// The number of the thread that this copy is, where an invocation has several.
    pub thread: Option<u8>,
    /// The new values. One that depends on results holds until the latest of them is given again.
    values: Vec<Option<(Value, u32)>>,
    generation: u32,
    oldest_valid: u32,
    labels: FxHashMap<Label, Label>,
    /// The loops that are not worth writing out.
    pub(super) rolled: FxHashSet<Label>,
}

/// A copy of `old` with the replacements of `rewrite`, without what nothing needs.
pub(crate) fn rewritten(old: &Code, builder: Builder, rewrite: impl Rewrite) -> Code {
    Copier::new(old, rewrite).finish(builder)
}

impl Code {
    /// A builder that knows the same objects.
    pub fn builder(&self) -> Builder {
        Builder::with_objects(self.objects.clone(), self.nodes.len())
    }

    pub fn simplified(&self, unroll_cost: u64) -> Self {
        Copier { unroll_cost, ..Copier::new(self, ()) }.finish(self.builder())
    }
}

impl<'a, R: Rewrite> Copier<'a, R> {
    pub fn new(old: &'a Code, rewrite: R) -> Self {
        Self {
            old,
            rewrite,
            objects: FxHashMap::default(),
            unroll_cost: 0,
            thread: None,
            values: vec![None; old.nodes.len()],
            generation: 0,
            oldest_valid: 0,
            labels: FxHashMap::default(),
            rolled: FxHashSet::default(),
        }
    }

    pub fn finish(mut self, mut builder: Builder) -> Code {
        self.statements(&mut builder, &self.old.body);
        let result = self.old.result.map(|result| self.value(&mut builder, result));
        builder.finish(result).pruned()
    }

    fn mapped(&self, old: Value) -> Option<Value> {
        let (new, generation) = self.values[old.index()]?;
        let is_current = |latest: Value| {
            let given = self.values[latest.index()].map_or(0, |(_, given)| given);
            latest == old || generation >= given.max(self.oldest_valid)
        };
        self.old.nodes.latest(old).is_none_or(is_current).then_some(new)
    }

    /// Says what a result now is, out of the order of the code.
    pub fn bind(&mut self, old: Value, new: Value) {
        if self.give(old, new) {
            self.oldest_valid = self.generation;
        }
    }

    /// Returns whether the result had been given before.
    fn give(&mut self, old: Value, new: Value) -> bool {
        self.generation += 1;
        self.values[old.index()].replace((new, self.generation)).is_some()
    }

    pub fn value(&mut self, builder: &mut Builder, root: Value) -> Value {
        if let Some(known) = self.mapped(root) {
            return known;
        }
        // A chain of operations can be far longer than the stack is deep.
        let mut pending = SmallVec::<[Value; 16]>::from_slice(&[root]);
        while let Some(&old) = pending.last() {
            if self.mapped(old).is_none() {
                let (node, waiting, mut operands) = (self.old.nodes.node(old), pending.len(), [root; 3]);
                let replacement = self.rewrite.value(builder, old);
                for (index, &operand) in node.operands().iter().enumerate().rev().filter(|_| replacement.is_none()) {
                    match self.mapped(operand) {
                        Some(new) => operands[index] = new,
                        None => pending.push(operand),
                    }
                }
                if pending.len() > waiting {
                    continue;
                }
                let operands = &operands[..node.operands().len()];
                let new = replacement.unwrap_or_else(|| match node.op {
                    Op::Constant(bits) => builder.constant(node.ty, bits),
                    Op::Object(object) => builder.object(self.object(object)),
                    Op::Input(input) => builder.input(input, node.ty, self.old.nodes.range(old)),
                    Op::Result(_) => unreachable!("a result is bound before it is used"),
                    op => self
                        .rewrite
                        .operation(builder, old, operands)
                        .unwrap_or_else(|| builder.op(op, node.ty, operands)),
                });
                self.old.nodes.holder(old).into_iter().for_each(|holder| builder.nodes.set_holder(new, holder));
                self.values[old.index()] = Some((new, self.generation));
            }
            pending.pop();
        }
        self.mapped(root).expect("the root was the last to be mapped")
    }

    /// Gives this copy private memory of its own, for a further thread in the same invocation.
    pub fn separate_private_memory(&mut self, builder: &mut Builder, is_own: impl Fn(ObjectId) -> bool) {
        visit_effects(&self.old.body, |effect| {
            let target = if let Action::Get(cell) | Action::Set(cell) = effect.action {
                Some(cell.object)
            } else {
                self.old.target(effect)
            };
            if let Some((id, object)) =
                target.map(|id| (id, self.old.object(id))).filter(|&(id, object)| object.is_private() && is_own(id))
            {
                self.objects.entry(id).or_insert_with(|| builder.private(object.name.clone(), object.bytes));
            }
        });
    }

    fn object(&self, old: ObjectId) -> ObjectId {
        self.objects.get(&old).copied().unwrap_or(old)
    }

    pub fn cell(&self, old: Cell) -> Cell {
        Cell { object: self.object(old.object), ..old }
    }

    pub fn statements(&mut self, builder: &mut Builder, statements: &[Statement]) {
        for statement in statements {
            if !builder.is_reachable() {
                return;
            }
            match statement {
                _ if R::statement(self, builder, Some(statement)) => {}
                Statement::Effect(effect) => self.effect(builder, effect),
                Statement::If(condition, then, otherwise) => self.branch(builder, *condition, then, otherwise),
                Statement::Block(label, body) => {
                    let (open, label) = (builder.open(), self.new_label(builder, *label));
                    self.statements(builder, body);
                    builder.end_block(open, label);
                }
                Statement::Loop(label, body) if self.unrolled(builder, *label, body) => {}
                Statement::Loop(label, body) => self.repeat(builder, *label, body),
                Statement::Break(label) => match self.labels.get(label) {
                    Some(&label) => builder.break_to(label),
                    None => self.rewrite.leave(builder, *label),
                },
            }
        }
        R::statement(self, builder, None);
    }

    pub fn new_label(&mut self, builder: &mut Builder, old: Label) -> Label {
        let label = builder.label();
        self.labels.insert(old, label);
        label
    }

    pub fn effect(&mut self, builder: &mut Builder, effect: &Effect) {
        let operands: Values = effect.operands.iter().map(|&operand| self.value(builder, operand)).collect();
        (builder.site, builder.thread) = (effect.site, self.thread.unwrap_or(effect.thread));
        let results = self.rewrite.effect(builder, effect, &operands).unwrap_or_else(|| {
            let action = match effect.action {
                Action::Get(cell) => Action::Get(self.cell(cell)),
                Action::Set(cell) => Action::Set(self.cell(cell)),
                action => action,
            };
            builder.repeat_effect(self.old, effect, action, &operands)
        });
        effect.results.iter().zip(results).for_each(|(&old, new)| _ = self.give(old, new));
    }

    fn branch(&mut self, builder: &mut Builder, condition: Value, then: &[Statement], otherwise: &[Statement]) {
        let condition = self.value(builder, condition);
        if let Some(holds) = builder.nodes.constant(condition) {
            return self.statements(builder, if holds == 1 { then } else { otherwise });
        }
        // A variable that is read before the branch can take part in a selection after it.
        for statement in then.iter().chain(otherwise) {
            if let Statement::Effect(Effect { action: Action::Get(cell), .. }) = statement {
                builder.get(self.cell(*cell));
            }
        }
        let mut branch = builder.begin_if(condition);
        self.statements(builder, then);
        builder.begin_else(&mut branch);
        self.statements(builder, otherwise);
        builder.end_if(branch);
    }

    fn repeat(&mut self, builder: &mut Builder, label: Label, body: &[Statement]) {
        let counter =
            Counter::of(self.old, label, body).filter(|counter| counter.has_fixed_limit).and_then(|counter| {
                let (cell, limit) = (self.cell(counter.cell), self.value(builder, counter.limit));
                Some((cell, counter.range(builder.nodes.range(builder.known(cell)?), builder.nodes.range(limit))?))
            });
        self.forget_writes(builder, body);
        let (open, label) = (builder.open(), self.new_label(builder, label));
        counter.into_iter().for_each(|(cell, range)| _ = builder.get_within(cell, range));
        self.statements(builder, body);
        builder.end_loop(open, label);
    }

    /// Before a loop, whose later turns see what the earlier ones wrote.
    pub fn forget_writes(&mut self, builder: &mut Builder, body: &[Statement]) {
        visit_effects(body, |effect| match (effect.action, self.old.target(effect)) {
            (Action::Set(cell), _) => builder.forget(self.cell(cell)),
            (action, Some(object)) if action.writes_memory() => builder.cells.lose_object(self.object(object)),
            (Action::Store(_) | Action::Atomic(_), None) => builder.cells.lose_escaped(),
            _ => {}
        });
    }
}

impl Builder {
    pub fn forget(&mut self, cell: Cell) {
        self.cells.record(cell, None, true);
    }

    /// Builds an effect of `old` again, with other operands.
    pub fn repeat_effect(&mut self, old: &Code, effect: &Effect, action: Action, operands: &[Value]) -> Values {
        match action {
            Action::Get(cell) => Values::from_slice(&[self.get_within(cell, old.nodes.range(effect.results[0]))]),
            Action::Set(cell) => {
                self.set(cell, operands[0]);
                Values::new()
            }
            Action::Load(transfer) => self.load(operands[0], operands[1], transfer),
            Action::Store(transfer) => {
                self.store(operands[0], operands[1], transfer, &operands[2..]);
                Values::new()
            }
            Action::Atomic(atomic) => {
                Values::from_slice(&[self.atomic(atomic, operands[0], operands[1], &operands[2..])])
            }
            _ => {
                if let (Action::Write(_), Some(object)) =
                    (action, operands.first().and_then(|&first| self.nodes.object(first)))
                {
                    self.cells.lose_object(object);
                }
                let results = effect.results.iter().map(|&result| (old.nodes.ty(result), old.nodes.range(result)));
                self.effect(action, operands, &results.collect::<SmallVec<[_; 4]>>())
            }
        }
    }
}
