//! Loops. In a constant expression they are run, and elsewhere built once.

use super::initialize::Init;
use super::operand::Form;
use super::types::Kind;
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, BinaryOperator, UnaryOperator};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::{Label, Value};

/// The most expressions and statements of a loop that is run when compiling, in all of its turns.
const MOST_LOOP_WORK: u32 = 250_000;

impl<'u> Sema<'u> {
    pub fn for_loop(&mut self, [initial, condition, step, body]: [Cursor<'u>; 4], at: At<'u>) -> Result<()> {
        self.simple_statement(initial, false)?;
        self.turns(at, |this, end| {
            let holds = if condition.is_empty() { this.b.boolean(true) } else { this.test(condition)? };
            this.leave_unless(holds, end);
            this.loop_body(end, body)?;
            if this.b.is_reachable() {
                this.simple_statement(step, false)?;
            }
            Ok(holds)
        })
    }

    pub fn do_loop(&mut self, body: Cursor<'u>, condition: Cursor<'u>, at: At<'u>) -> Result<()> {
        self.turns(at, |this, end| {
            this.loop_body(end, body)?;
            let holds = this.test(condition)?;
            this.leave_unless(holds, end);
            Ok(holds)
        })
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

    fn loop_body(&mut self, end: Label, body: Cursor<'u>) -> Result<()> {
        let (open, next) = (self.b.open(), self.b.label());
        self.with_targets(end, Some(next), |this| this.scoped(body, false))?;
        self.b.end_block(open, next);
        Ok(())
    }

    /// With the labels that `break` and `continue` go to.
    pub fn with_targets(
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

    pub fn range_for(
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
            this.loop_body(end, body)?;
            this.unary(UnaryOperator::PreIncrement, &index, at).map(|_| holds)
        })
    }
}
