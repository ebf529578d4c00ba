//! Inlines a function: binds the parameters, builds the body, and gives the result.

use std::rc::Rc;

use super::callee::Callee;
use super::initialize::Init;
use super::lookup::{Entity, ScopeId, Want};
use super::operand::Operand;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Expr, ExprKind, FunctionType, NameKind};
use crate::lang::c::tokens::At;
use crate::lang::ir::Label;

/// The most places that one of the user's functions is inlined at. It stops a tree of calls that doubles at each level.
const MOST_INLININGS: u32 = 8192;
pub(super) struct Frame<'u> {
    pub callee: Rc<Callee<'u>>,
    pub is_built_in: bool,
    pub this: Option<Operand>,
    pub parameters: Vec<Operand>,
    /// Made at the first `return`.
    pub result: Option<Operand>,
    pub exit: Label,
    /// Where a tail call goes, if the function is known to make one.
    pub again: Option<Label>,
    /// The token of the call that the function would end with, if it were to call itself there.
    pub tail_calls: Vec<u32>,
    pub breaks: Vec<Label>,
    pub continues: Vec<Label>,
    /// Where a `goto` can go from here.
    pub labels_ahead: Vec<(&'u str, Label)>,
}

impl<'u> Frame<'u> {
    pub fn new(callee: &Rc<Callee<'u>>, exit: Label) -> Self {
        let (this, parameters, result, again, tail_calls, breaks, continues, labels_ahead) = Default::default();
        let (callee, is_built_in) = (callee.clone(), callee.at.is_built_in());
        Self { callee, is_built_in, this, parameters, result, exit, again, tail_calls, breaks, continues, labels_ahead }
    }
}

impl<'u> Sema<'u> {
    pub fn bind_function_parameters(&mut self, ty: &FunctionType<'u>, types: &[Type], operands: Vec<Operand>) {
        let mut locals =
            operands.into_iter().zip(types).map(|(operand, ty)| Entity::Local(operand, ty.referent().is_some()));
        for parameter in &ty.parameters {
            let entity = match parameter.is_pack {
                true => Some(Entity::Pack(
                    locals.by_ref().take((types.len() + 1).saturating_sub(ty.parameters.len())).collect(),
                    NameKind::Value,
                )),
                false => locals.next(),
            };
            parameter.name.zip(entity).into_iter().for_each(|(name, entity)| self.bind(name, entity));
        }
    }

    /// Builds the body in a new scope inside `outer`.
    pub fn inline(
        &mut self,
        callee: &Rc<Callee<'u>>,
        outer: ScopeId,
        this: Option<Operand>,
        parameters: Vec<Operand>,
        at: At<'u>,
    ) -> Result<Operand> {
        let (is_built_in, exit) = (callee.at.is_built_in(), self.b.label());
        let runs_loops = self.runs_loops
            || callee.flags.is_constexpr && parameters.iter().all(|parameter| self.is_constant(parameter, at));
        if !is_built_in && !runs_loops {
            let count = self.inlinings.entry(callee.at.index).or_default();
            *count += 1;
            if *count > MOST_INLININGS {
                let name = callee.name;
                return Err(
                    at.error(format!("the kernel is too large: `{name}` is inlined over {MOST_INLININGS} times"))
                );
            }
        }
        let again = (self.lessons.tail_recursive.contains(&callee.at.index) && !runs_loops).then(|| self.b.label());
        let this = this.map(|this| {
            if callee.ty.is_const && callee.declared.is_some() {
                Operand { ty: this.ty.constant(), ..this }
            } else {
                this
            }
        });
        self.frames.push(Frame { this, parameters: parameters.clone(), again, ..Frame::new(callee, exit) });
        let outer_modes = (self.is_unevaluated, self.runs_loops, std::mem::take(&mut self.packs));
        (self.is_unevaluated, self.runs_loops) = (false, runs_loops);

        let (open, scope) = (self.b.open(), self.new_scope(outer));
        let built = self.nested(at, |this| {
            this.within(scope, |this| {
                this.bind_function_parameters(&callee.ty, &callee.parameters, parameters);
                this.body(callee, exit, again)
            })
        });
        (self.is_unevaluated, self.runs_loops, self.packs) = outer_modes;
        let frame = self.frames.pop().expect("it was pushed");
        built?;
        self.b.end_block(open, exit);
        let is_rvalue = matches!(
            frame.result,
            Some(Operand { ty: Type { kind: Kind::Reference { is_rvalue: true, .. }, .. }, .. })
        );
        match frame.result {
            Some(result) if result.ty.referent().is_some() => {
                Ok(self.through_reference(result, at)?.referred(is_rvalue))
            }
            Some(result) => self.rvalue(&result, at),
            None => Ok(self.unused_result(callee)),
        }
    }

    /// Whether the code may be built for several types. A lambda's may, and what is outside functions.
    pub fn is_in_template(&self) -> bool {
        self.frames.last().is_none_or(|Frame { callee, .. }| {
            let mut classes = self.enclosing(callee.scope).into_iter().filter_map(|scope| self.scope_at(scope).record);
            callee.declared.is_none()
                || !callee.arguments.is_empty()
                || classes.any(|class| self.records[class.0].instance.is_some())
        })
    }

    /// What a call gives that returns nothing, or never returns.
    pub fn unused_result(&mut self, callee: &Callee<'u>) -> Operand {
        callee.result.as_ref().map_or_else(Operand::void, |ty| self.placeholder(ty))
    }

    fn body(&mut self, callee: &Callee<'u>, exit: Label, again: Option<Label>) -> Result<()> {
        let (initializers, statements) = callee.body.expect("a definition has a body");
        if let Some(class) = callee
            .owner
            .filter(|&class| self.records[class.0].declared.is_some_and(|class| *class.entry.name == *callee.name))
        {
            self.initialize_members(class, initializers)?;
        }
        let Some(again) = again else { return self.statements(statements, true).map(drop) };
        let (repeated, end) = (self.b.open_unknown_loop(), self.b.label());
        let turn = self.b.open();
        self.statements(statements, true)?;
        self.b.break_to(exit);
        self.b.end_block(turn, again);
        self.b.end_loop(repeated, end);
        Ok(())
    }

    /// Notes the calls whose result would be that of `expression`.
    pub fn note_tail_calls(&mut self, expression: &Expr<'u>) {
        match &expression.kind {
            ExprKind::Call(..) => {
                self.frames.last_mut().into_iter().for_each(|frame| frame.tail_calls.push(expression.at.index))
            }
            ExprKind::Conditional(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|arm| self.note_tail_calls(arm))
            }
            _ => {}
        }
    }

    pub fn return_with(&mut self, value: Option<&Expr<'u>>, at: At<'u>) -> Result<()> {
        let callee = self.frames.last().ok_or_else(|| at.error("`return` outside a function"))?.callee.clone();
        if let Some(value) = value {
            self.note_tail_calls(value);
            let returns_reference = callee.result.as_ref().is_none_or(|result| result.referent().is_some());
            let operand = if returns_reference {
                self.operands(std::slice::from_ref(value))?.remove(0)
            } else {
                self.expression(value)?
            };
            if !operand.ty.is_void() {
                let result = match (self.frames.last().and_then(|frame| frame.result.clone()), &callee.result) {
                    (Some(result), _) => result,
                    (None, Some(ty)) if ty.is_void() => {
                        return Err(at.error(format!("`{}` returns nothing", callee.name)));
                    }
                    (None, Some(ty)) => self.allocate(None, ty, at)?,
                    (None, None) => self
                        .deduce_auto(&callee.ty.result, &operand, at)
                        .and_then(|ty| self.allocate(None, &ty.unqualified(), at))?,
                };
                // A local object is moved out.
                let is_local = matches!(&value.kind, ExprKind::Name(name) if operand.ty.record().is_some()
                    && result.ty.referent().is_none()
                    && callee.declared.is_some()
                    && matches!(self.find_name(name, Want::Anything)?, Some(Entity::Local(_, false))));
                let operand = if is_local { operand.referred(true) } else { operand };
                self.initialize(&result, Init::Copy(&operand), value.at)?;
                self.frames.last_mut().expect("it was there").result = Some(result);
            }
        }
        self.b.break_to(self.frames.last().expect("it was there").exit);
        Ok(())
    }
}
