//! Statements and branches. Code that nothing can reach is not even parsed.

use super::operand::Operand;
use super::{Result, Sema};
use crate::lang::c::syntax::{self, Statement};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::Value;

/// From here on, the arms of an `else if` chain stand side by side, and not inside each other.
const NESTED_ARMS: u32 = 6;

impl<'u> Sema<'u> {
    /// `is_last` says that the function ends with them. Gives the value of the last, if it is an expression.
    pub fn statements(&mut self, mut tokens: Cursor<'u>, is_last: bool) -> Result<Operand> {
        self.reached_statements(&mut tokens, is_last)
    }

    /// The same, and leaves the cursor at the first statement that nothing reaches.
    pub fn reached_statements(&mut self, tokens: &mut Cursor<'u>, is_last: bool) -> Result<Operand> {
        let (mut last, mut spans) = (Operand::void(), self.spans(*tokens));
        while !tokens.is_empty() && self.b.is_reachable() {
            if let Some(span) = spans.pop_if(|span| span.statements.at == tokens.at) {
                tokens.at = span.statements.end;
                self.span(span)?;
                continue;
            }
            let (at, statement) = (tokens.here(), syntax::statement(tokens)?);
            last = self.statement(statement, is_last && tokens.is_empty(), at)?;
        }
        Ok(last)
    }

    pub fn scoped(&mut self, tokens: Cursor<'u>, is_last: bool) -> Result<()> {
        self.in_new_scope(|this| this.statements(tokens, is_last)).map(drop)
    }

    pub fn statement_expression(&mut self, tokens: Cursor<'u>) -> Result<Operand> {
        let value = self.in_new_scope(|this| this.statements(tokens, false))?;
        self.rvalue(&value, tokens.here())
    }

    fn statement(&mut self, statement: Statement<'u>, is_last: bool, at: At<'u>) -> Result<Operand> {
        self.arrive(at);
        self.nested(at, |this| {
            match statement {
                Statement::Simple(tokens) => return this.simple_statement(tokens, is_last),
                Statement::Compound(tokens) => this.scoped(tokens, is_last),
                Statement::If { .. } => this.in_new_scope(|this| this.branches(statement, 0, is_last)),
                Statement::For { initial, condition, step, body } => {
                    this.in_new_scope(|this| this.for_loop([initial, condition, step, body], at))
                }
                Statement::Do { body, condition } => this.do_loop(body, condition, at),
                Statement::RangeFor { declaration, range, body } => {
                    this.in_new_scope(|this| this.range_for(declaration, range, body, at))
                }
                Statement::Switch { initial, value, body } => {
                    this.in_new_scope(|this| this.switch(initial, value, body))
                }
                Statement::Case(_) => Err(at.unsupported("a `case` that is not directly inside its `switch`")),
                Statement::Break | Statement::Continue => {
                    let targets = this.frames.last().map(|frame| {
                        if matches!(statement, Statement::Break) { &frame.breaks } else { &frame.continues }
                    });
                    let target = *targets
                        .and_then(|targets| targets.last())
                        .ok_or_else(|| at.error("there is no loop to leave"))?;
                    this.b.break_to(target);
                    Ok(())
                }
                Statement::Return(tokens) => {
                    let value = (!tokens.is_empty())
                        .then(|| this.parse_all(tokens, |parser| parser.expression()))
                        .transpose()?;
                    this.return_with(value.as_ref(), at)
                }
                Statement::Goto(label) => this.goto(label, at),
                Statement::Assembly(tokens) => this.assembly(tokens, at),
                Statement::Unsupported(feature) => Err(at.unsupported(feature)),
            }
            .map(|()| Operand::void())
        })
    }

    /// A condition, which may declare a variable.
    pub fn test(&mut self, tokens: Cursor<'u>) -> Result<Value> {
        if tokens.is_empty() {
            return Err(tokens.expected("a condition"));
        }
        let operand = self.simple_statement(tokens, false)?;
        self.condition(&operand, tokens.here())
    }

    /// An `if`, after `depth` others whose `else` it is. The caller restores the scope.
    fn branches(&mut self, mut statement: Statement<'u>, depth: u32, is_last: bool) -> Result<()> {
        let mut flat = None;
        while let Statement::If { is_constexpr, initial, condition, then, otherwise } = statement {
            self.simple_statement(initial, false)?;
            let holds = match is_constexpr {
                true => self.apart(false, |this| this.test(condition))?,
                false => self.test(condition)?,
            };
            let mut rest = otherwise.unwrap_or(Cursor { at: then.end, ..then });
            let (at, next) =
                (rest.here(), if rest.is_empty() { Statement::Simple(rest) } else { syntax::statement(&mut rest)? });
            match self.b.nodes.constant(holds) {
                Some(0) => {}
                Some(_) => {
                    statement = Statement::Compound(then);
                    break;
                }
                None if is_constexpr => {
                    return Err(condition.here().error("this condition is not known when compiling"));
                }
                None if depth < NESTED_ARMS => {
                    let mut branch = self.b.begin_if(holds);
                    self.scoped(then, is_last)?;
                    self.b.begin_else(&mut branch);
                    self.nested(at, |this| this.in_new_scope(|this| this.branches(next, depth + 1, is_last)))?;
                    self.b.end_if(branch);
                    return Ok(());
                }
                None => {
                    let end = flat.get_or_insert_with(|| (self.b.open(), self.b.label())).1;
                    let branch = self.b.begin_if(holds);
                    self.scoped(then, is_last)?;
                    self.b.break_to(end);
                    self.b.end_if(branch);
                }
            }
            // The next condition may declare a name again.
            (statement, self.scope) = (next, self.new_scope(self.scope));
        }
        let at = self.at(self.b.site.0);
        self.in_new_scope(|this| this.statement(statement, is_last, at))?;
        flat.into_iter().for_each(|(open, end)| self.b.end_block(open, end));
        Ok(())
    }
}
