//! Statements and their control flow. Code that nothing can reach is not even parsed.

use super::initialize::Init;
use super::operand::{Form, Operand};
use super::types::Kind;
use super::{Result, Sema, expect_end};
use crate::lang::c::syntax::{self, Basic, BinaryOperator, Statement, UnaryOperator};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::{Label, Op, Value};

/// From here on, the arms of an `else if` chain stand side by side, and not inside each other.
const NESTED_ARMS: u32 = 6;
/// The most expressions and statements of a loop that is run when compiling, in all of its turns.
const MOST_LOOP_WORK: u32 = 250_000;

impl<'u> Sema<'u> {
    /// `is_last` says that the function ends with them. Gives the value of the last, if it is an expression.
    pub fn statements(&mut self, mut tokens: Cursor<'u>, is_last: bool) -> Result<Operand> {
        let mut last = Operand::void();
        while !tokens.is_empty() && self.b.is_reachable() {
            let (at, statement) = (tokens.here(), syntax::statement(&mut tokens)?);
            last = self.statement(statement, is_last && tokens.is_empty(), at)?;
        }
        Ok(last)
    }

    fn scoped(&mut self, tokens: Cursor<'u>, is_last: bool) -> Result<()> {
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
                Statement::For { initial, condition, step, body } => this.in_new_scope(|this| {
                    this.simple_statement(initial, false)?;
                    this.turns(at, |this, end| {
                        let holds = if condition.is_empty() { this.b.boolean(true) } else { this.test(condition)? };
                        this.leave_unless(holds, end);
                        this.loop_body(end, |this| this.scoped(body, false))?;
                        if this.b.is_reachable() {
                            this.simple_statement(step, false)?;
                        }
                        Ok(holds)
                    })
                }),
                Statement::Do { body, condition } => this.turns(at, |this, end| {
                    this.loop_body(end, |this| this.scoped(body, false))?;
                    let holds = this.test(condition)?;
                    this.leave_unless(holds, end);
                    Ok(holds)
                }),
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
                Statement::Unsupported(feature) => Err(at.unsupported(feature)),
            }
            .map(|()| Operand::void())
        })
    }

    /// A condition, which may declare a variable.
    fn test(&mut self, tokens: Cursor<'u>) -> Result<Value> {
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

    fn leave_unless(&mut self, holds: Value, end: Label) {
        let fails = self.b.not(holds);
        self.b.break_if(fails, end);
    }

    /// A loop of which `turn` builds one turn, and returns its condition. In a constant expression the turns are built
    /// one after the other, for as long as that is known.
    fn turns(&mut self, at: At<'u>, mut turn: impl FnMut(&mut Self, Label) -> Result<Value>) -> Result<()> {
        let (whole, end, start) = (self.b.open(), self.b.label(), self.work);
        while self.runs_loops && self.b.is_reachable() {
            if self.work - start > MOST_LOOP_WORK {
                return Err(at.error(format!("this loop is run when compiling, and takes over {MOST_LOOP_WORK} steps")));
            }
            let holds = self.nested(at, |this| this.in_new_scope(|this| turn(this, end)))?;
            if self.b.nodes.constant(holds).is_none() {
                break;
            }
        }
        if self.b.is_reachable() {
            let (open, end, runs_loops) =
                (self.b.open_unknown_loop(), self.b.label(), std::mem::take(&mut self.runs_loops));
            let built = self.in_new_scope(|this| turn(this, end));
            self.runs_loops = runs_loops;
            built?;
            self.b.end_loop(open, end);
        }
        self.b.end_block(whole, end);
        Ok(())
    }

    fn loop_body(&mut self, end: Label, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (open, next) = (self.b.open(), self.b.label());
        self.with_targets(end, Some(next), body)?;
        self.b.end_block(open, next);
        Ok(())
    }

    /// With the labels that `break` and `continue` go to.
    fn with_targets(
        &mut self,
        end: Label,
        next: Option<Label>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(frame) = self.frames.last_mut() else { return body(self) };
        let depths = (frame.breaks.len(), frame.continues.len());
        frame.breaks.push(end);
        frame.continues.extend(next);
        let built = body(self);
        let frame = self.frames.last_mut().expect("it was there");
        frame.breaks.truncate(depths.0);
        frame.continues.truncate(depths.1);
        built
    }

    fn range_for(
        &mut self,
        mut declaration: Cursor<'u>,
        range: Cursor<'u>,
        body: Cursor<'u>,
        at: At<'u>,
    ) -> Result<()> {
        let specifiers = self.parse(&mut declaration, |parser| parser.specifiers())?;
        let declarator = self.parse_all(declaration, |parser| parser.declarator(&specifiers))?;
        let mut whole =
            self.parse_all(range, |parser| parser.assignment()).and_then(|range| self.expression(&range))?;
        if let Form::List(items) = &whole.form
            && let Some((_, first)) = items.first()
        {
            whole = self.construct(&first.ty.decayed().array(Some(items.len() as u32)), Init::Copy(&whole), at)?;
        }
        // Arrays and pointers are counted through, so that it stays known how many turns there are.
        let (first, last) = match whole.ty.kind {
            Kind::Array(_, Some(length)) => (self.integer(Basic::Int, 0), self.integer(Basic::Int, length.into())),
            _ => (self.call_method(&whole, "begin", at)?, self.call_method(&whole, "end", at)?),
        };
        let (start, first, last) = match first.ty.pointee() {
            Some(_) => {
                let count = self.arithmetic(BinaryOperator::Subtract, &last, &first, at)?;
                (Some(first), self.integer(Basic::Long, 0), count)
            }
            None => (whole.ty.element().map(|_| self.rvalue(&whole, at)).transpose()?, first, last),
        };
        let index = self.allocate(Some("index"), &first.ty.unqualified(), at)?;
        self.initialize(&index, Init::Copy(&first), at)?;
        self.turns(at, |this, end| {
            let comparison = if start.is_some() { BinaryOperator::Less } else { BinaryOperator::NotEqual };
            let is_inside = this.binary_with(comparison, index.clone(), |_| Ok(last.clone()), at)?;
            let holds = this.condition(&is_inside, at)?;
            this.leave_unless(holds, end);
            let iterator = match &start {
                Some(start) => this.arithmetic(BinaryOperator::Add, start, &index, at)?,
                None => index.clone(),
            };
            let element = this.unary(UnaryOperator::Dereference, &iterator, at)?;
            this.declare(&specifiers, &declarator, Init::Copy(&element))?;
            this.loop_body(end, |this| this.scoped(body, false))?;
            this.unary(UnaryOperator::PreIncrement, &index, at).map(|_| holds)
        })
    }

    /// Each group of labels becomes an `if`, which is also entered by falling through from the one before.
    fn switch(&mut self, initial: Cursor<'u>, tokens: Cursor<'u>, mut body: Cursor<'u>) -> Result<()> {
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

    /// A later case may use a variable that a skipped one declares.
    fn declare_skipped(&mut self, mut tokens: Cursor<'u>) {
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
