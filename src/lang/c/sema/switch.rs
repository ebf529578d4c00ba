//! `switch`, as a row of branches.

use super::{Result, Sema, expect_end};
use crate::lang::c::syntax::{self, Statement};
use crate::lang::c::tokens::Cursor;
use crate::lang::ir::{Op, Value};

impl<'u> Sema<'u> {
    /// Each group of labels becomes an `if`, which is also entered by falling through from the one before.
    pub fn switch(&mut self, initial: Cursor<'u>, tokens: Cursor<'u>, mut body: Cursor<'u>) -> Result<()> {
        let at = tokens.here();
        self.simple_statement(initial, false)?;
        let operand = self.simple_statement(tokens, false)?;
        let operand = self.without_class(&operand, at)?;
        let given = operand
            .ty
            .integer()
            .ok_or_else(|| self.error_about(at, "a `switch` needs an integer, not ", &operand.ty, ""))?;
        let value = self.load(&operand, at)?;
        let value = self.convert_number(value, given, given.promoted());

        // Whether a group's labels match, `None` being `default`, and its statements.
        let (mut groups, mut any_matches) = (Vec::<(Vec<Option<Value>>, Cursor<'u>)>::new(), self.b.boolean(false));
        while !body.is_empty() {
            let start = body;
            match (syntax::statement(&mut body)?, groups.last_mut()) {
                (Statement::Case(label), last) => {
                    let label = label.map(|tokens| self.case_value(tokens)).transpose()?;
                    let matches = label.map(|label| self.b.with_constant(Op::Equal, value, label));
                    any_matches = matches.map_or(any_matches, |matches| self.b.binary(Op::Or, any_matches, matches));
                    match last.filter(|(_, statements)| statements.is_empty()) {
                        Some((labels, statements)) => {
                            labels.push(matches);
                            *statements = Cursor { end: body.at, ..body };
                        }
                        None => groups.push((vec![matches], Cursor { end: body.at, ..body })),
                    }
                }
                (_, Some((_, statements))) => statements.end = body.at,
                (_, None) => _ = self.statements(Cursor { end: body.at, ..start }, false)?,
            }
        }

        let (open, end, fell, none_matches) =
            (self.b.open(), self.b.label(), self.b.new_cell("fell"), self.b.not(any_matches));
        let (no, yes) = (self.b.int(0), self.b.int(1));
        self.b.set(fell, no);
        for (labels, statements) in groups {
            let has_fallen = self.b.get(fell);
            let has_fallen = self.b.is_nonzero(has_fallen);
            let enters = labels
                .into_iter()
                .fold(has_fallen, |enters, matches| self.b.binary(Op::Or, enters, matches.unwrap_or(none_matches)));
            if self.b.nodes.constant(enters) == Some(0) || !self.b.is_reachable() {
                self.declare_skipped(statements);
                continue;
            }
            let branch = self.b.nodes.constant(enters).is_none().then(|| self.b.begin_if(enters));
            self.with_targets(end, None, |this| this.statements(statements, false).map(drop))?;
            self.b.set(fell, yes);
            branch.into_iter().for_each(|branch| self.b.end_if(branch));
        }
        self.b.end_block(open, end);
        Ok(())
    }

    fn case_value(&mut self, mut tokens: Cursor<'u>) -> Result<i64> {
        let label = self.parse(&mut tokens, |parser| parser.assignment())?;
        if tokens.peek() == "..." {
            return Err(tokens.here().unsupported("ranges in `case` labels"));
        }
        expect_end(tokens).and_then(|()| self.constant_integer(&label))
    }

    /// The code after a label may use a variable that the skipped statements before it declare.
    pub fn declare_skipped(&mut self, mut tokens: Cursor<'u>) {
        while !tokens.is_empty()
            && let Ok(statement) = syntax::statement(&mut tokens)
        {
            if let Statement::Simple(mut simple) = statement
                && self.parse(&mut simple, |parser| Ok(parser.starts_declaration())).is_ok_and(|is| is)
            {
                _ = self.apart(true, |this| this.simple_statement(simple, false));
            }
        }
    }
}
