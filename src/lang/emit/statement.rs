//! Control flow. WGSL breaks out of the innermost loop or switch only, so a break further out goes through a variable.

use super::Writer;
use crate::lang::ir::{Counter, Label, Op, Statement};

impl Writer<'_, '_> {
    pub(super) fn body(&mut self) {
        let code = self.code;
        // The block that a kernel ends with is left by returning.
        let last_block = match (code.body.last(), code.result) {
            (Some(Statement::Block(label, _)), None) => Some(*label),
            _ => None,
        };
        self.statements(&code.body, last_block);
        if let Some(result) = code.result {
            self.compute_values((0, code.body.len()));
            self.line(format_args!("return {};", self.spelled(result)));
        }
    }

    fn statements(&mut self, statements: &[Statement], last_block: Option<Label>) {
        let scope = self.next_scope;
        self.next_scope += 1;
        for (index, statement) in statements.iter().enumerate() {
            self.compute_values((scope, index));
            match statement {
                Statement::Effect(effect) => self.effect(effect),
                Statement::If(condition, then, otherwise) => {
                    self.line(format_args!("if {} {{", self.spelled(*condition)));
                    self.indented(then);
                    if !otherwise.is_empty() {
                        self.line("} else {");
                    }
                    self.indented(otherwise);
                    self.line("}");
                }
                Statement::Block(label, body) if Some(*label) == last_block => self.statements(body, None),
                Statement::Block(label, body) => {
                    self.line("switch 0 { default {");
                    self.construct(*label, body, "} }");
                }
                Statement::Loop(label, body) => self.repeat(*label, body),
                Statement::Break(label) => self.leave(*label),
            }
        }
    }

    fn indented(&mut self, statements: &[Statement]) {
        self.indent += 1;
        self.statements(statements, None);
        self.indent -= 1;
    }

    fn repeat(&mut self, label: Label, body: &[Statement]) {
        self.context.builder.has_loops = true;
        if Counter::of(self.code, label, body).is_some_and(|counter| counter.is_finite(self.code)) {
            self.line("loop {");
        } else {
            let (turns, limit) = (format!("turns{}", self.next_scope), self.context.target.loop_limit);
            self.line(format_args!("for (var {turns} = 0u; ; {turns}++) {{"));
            self.line(format_args!("    if {turns} == {limit}u {{ tf_stop_loop(); break; }}"));
        }
        self.construct(label, body, "}");
    }

    fn construct(&mut self, label: Label, body: &[Statement], end: &str) {
        self.constructs.push((label, false));
        self.indented(body);
        self.line(end);
        let is_passed = self.constructs.pop().is_some_and(|(_, is_passed)| is_passed);
        if let (true, Some(&(outer, _))) = (is_passed, self.constructs.last()) {
            self.line(format_args!("if exit_to != 0 {{ if exit_to == {} {{ exit_to = 0; }} break; }}", outer.0));
        }
    }

    fn leave(&mut self, label: Label) {
        let Some(depth) = self.constructs.iter().rposition(|&(open, _)| open == label) else {
            return self.line("return;");
        };
        if depth + 1 < self.constructs.len() {
            self.constructs[depth + 1..].iter_mut().for_each(|(_, is_passed)| *is_passed = true);
            self.uses_exit = true;
            self.line(format_args!("exit_to = {};", label.0));
        }
        self.line("break;");
    }

    fn compute_values(&mut self, point: super::place::Point) {
        /// An expression is not inlined into another beyond this length.
        const LONGEST: usize = 64;
        for (value, has_one_use) in self.placement.values.remove(&point).unwrap_or_default() {
            let (spelling, is_compound) = self.expression(value);
            let is_free = matches!(self.code.nodes.op(value), Op::Constant(_) | Op::Object(_) | Op::Input(_));
            let is_name = spelling.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if is_free || is_name || has_one_use && spelling.len() <= LONGEST && self.code.nodes.holder(value).is_none()
            {
                self.spellings[value.index()] = Some((spelling, is_compound));
            } else {
                let name = self.define(value, &spelling);
                self.spellings[value.index()] = Some((name, false));
            }
        }
    }
}
