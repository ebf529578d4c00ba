//! Tells whether every thread of a workgroup reaches each barrier together, which WGSL needs and naga does not check.

use rustc_hash::FxHashSet;

use super::{Action, Code, Input, Label, ObjectId, Op, Space, Statement};

struct Analysis<'a> {
    code: &'a Code,
    /// The values and the private objects that can differ between threads.
    values: Vec<bool>,
    objects: FxHashSet<(ObjectId, Option<u32>)>,
    /// The labels to which only some threads may break.
    labels: FxHashSet<Label>,
    /// The labels around the current statement, and those of them that some threads have broken to.
    open: Vec<Label>,
    pending: Vec<Label>,
    has_grown: bool,
    are_barriers_uniform: bool,
}

pub(crate) fn has_uniform_barriers(code: &Code) -> bool {
    let (objects, labels, open, pending) = Default::default();
    let values = vec![false; code.nodes.len()];
    let mut analysis =
        Analysis { code, values, objects, labels, open, pending, has_grown: true, are_barriers_uniform: true };
    while std::mem::take(&mut analysis.has_grown) && analysis.are_barriers_uniform {
        for value in code.nodes.all() {
            let node = code.nodes.node(value);
            analysis.values[value.index()] |= matches!(node.op, Op::Input(Input::Thread(_) | Input::Local(_)))
                || node.operands().iter().any(|operand| analysis.values[operand.index()]);
        }
        analysis.statements(&code.body, false);
    }
    analysis.are_barriers_uniform
}

impl Analysis<'_> {
    fn statements(&mut self, statements: &[Statement], in_divergent_branch: bool) {
        for statement in statements {
            let is_divergent = in_divergent_branch || !self.pending.is_empty();
            let has_varying_operand = statement.operands().iter().any(|operand| self.values[operand.index()]);
            match statement {
                Statement::If(_, then, otherwise) => {
                    [then, otherwise]
                        .iter()
                        .for_each(|arm| self.statements(arm, in_divergent_branch || has_varying_operand));
                }
                Statement::Block(label, body) | Statement::Loop(label, body) => {
                    // On a later turn, some threads have already left.
                    let is_loop = matches!(statement, Statement::Loop(..));
                    self.open.push(*label);
                    self.pending.extend(
                        self.open
                            .iter()
                            .filter(|&left| is_loop && self.labels.contains(left) && statement.breaks(*left)),
                    );
                    self.statements(body, in_divergent_branch);
                    self.open.pop();
                    self.pending.retain(|pending| pending != label);
                }
                Statement::Break(label) if is_divergent => {
                    self.has_grown |= self.labels.insert(*label);
                    self.pending.push(*label);
                }
                Statement::Break(_) => {}
                Statement::Effect(effect) => {
                    self.are_barriers_uniform &= !(is_divergent && effect.action.synchronizes());
                    let (varies, target) = (is_divergent || has_varying_operand, self.code.target(effect));
                    let is_fixed =
                        |object| matches!(self.code.object(object).space, Space::Table(_) | Space::Constant(_));
                    let results_vary = match effect.action {
                        Action::Get(cell) => {
                            [Some(cell.word), None].iter().any(|&word| self.objects.contains(&(cell.object, word)))
                        }
                        Action::Set(cell) => {
                            self.has_grown |= varies && self.objects.insert((cell.object, Some(cell.word)));
                            false
                        }
                        Action::Vote => false,
                        action => {
                            self.has_grown |= action.writes_memory()
                                && target.is_some_and(|object| self.objects.insert((object, None)));
                            has_varying_operand || !target.is_some_and(is_fixed)
                        }
                    };
                    for result in effect.results.iter().filter(|_| results_vary) {
                        self.has_grown |= !std::mem::replace(&mut self.values[result.index()], true);
                    }
                }
            }
        }
    }
}
