//! Finds what can differ between threads: values, private memory, and the way through the code.
//!
//! That tells whether all of a workgroup reaches each barrier together, which WGSL needs and naga does not check, and
//! what the threads of one invocation can do once for all.

use rustc_hash::FxHashSet;

use super::{Action, Code, Input, Label, ObjectId, Op, Statement, Value};

pub(crate) struct Variance<'a> {
    code: &'a Code,
    values: Vec<bool>,
    /// Private ones, and those that are written.
    objects: FxHashSet<ObjectId>,
    /// The blocks and loops that only some threads may leave.
    labels: FxHashSet<Label>,
    has_grown: bool,
    has_divergent_barrier: bool,
}

impl<'a> Variance<'a> {
    /// For threads that run `parts` one after the other, and differ in the inputs for which `varies` holds.
    pub fn of(code: &'a Code, parts: &[&[Statement]], varies: impl Fn(Input) -> bool) -> Self {
        let (objects, labels) = Default::default();
        let values = vec![false; code.nodes.len()];
        let mut variance = Self { code, values, objects, labels, has_grown: true, has_divergent_barrier: false };
        while std::mem::take(&mut variance.has_grown) {
            for value in code.nodes.all() {
                let node = code.nodes.node(value);
                variance.values[value.index()] |= matches!(node.op, Op::Input(input) if varies(input))
                    || node.operands().iter().any(|&operand| variance.has_value(operand));
            }
            parts.iter().for_each(|statements| variance.visit(statements, false));
        }
        variance
    }

    pub fn has_value(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    pub fn has_object(&self, object: ObjectId) -> bool {
        self.objects.contains(&object)
    }

    /// Whether threads that enter a branch, a block or a loop together may part inside it, on its own account.
    pub fn diverges(&self, statement: &Statement) -> bool {
        match statement {
            Statement::If(condition, ..) => self.has_value(*condition),
            Statement::Block(label, _) | Statement::Loop(label, _) => self.labels.contains(label),
            Statement::Effect(_) | Statement::Break(_) => false,
        }
    }

    fn visit(&mut self, statements: &[Statement], is_divergent: bool) {
        for statement in statements {
            let is_inside_divergent = is_divergent || self.diverges(statement);
            statement.children().for_each(|children| self.visit(children, is_inside_divergent));
            let effect = match statement {
                Statement::Effect(effect) => effect,
                Statement::Break(label) => {
                    self.has_grown |= is_divergent && self.labels.insert(*label);
                    continue;
                }
                _ => continue,
            };
            self.has_divergent_barrier |= is_divergent && effect.action.synchronizes();
            let (has_varying_operand, target) =
                (effect.operands.iter().any(|&operand| self.has_value(operand)), self.code.target(effect));
            let results_vary = match effect.action {
                Action::Get(cell) => self.has_object(cell.object),
                Action::Set(cell) => {
                    self.has_grown |= (is_divergent || has_varying_operand) && self.objects.insert(cell.object);
                    false
                }
                Action::Vote => false,
                action => {
                    self.has_grown |=
                        action.writes_memory() && target.is_some_and(|object| self.objects.insert(object));
                    has_varying_operand || target.is_none_or(|object| self.has_object(object))
                }
            };
            for result in effect.results.iter().filter(|_| results_vary) {
                self.has_grown |= !std::mem::replace(&mut self.values[result.index()], true);
            }
        }
    }
}

pub(crate) fn has_uniform_barriers(code: &Code) -> bool {
    !Variance::of(code, &[&code.body], |input| matches!(input, Input::Thread(_) | Input::Local(_)))
        .has_divergent_barrier
}
