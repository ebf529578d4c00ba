//! The short way through the commonest calls: those of built-in functions that take scalars and only return a value.
//!
//! The expression is parsed once, and its parameters are values and no variables. So a built-in header must not assign
//! to a parameter, or bind a reference to one, in a `return` that is the whole body.

use std::rc::Rc;

use super::callee::Callee;
use super::initialize::Init;
use super::inline::Frame;
use super::operand::Operand;
use super::types::Type;
use super::{Result, Sema};
use crate::lang::c::syntax::{self, Expr, Statement};
use crate::lang::c::tokens::At;

impl<'u> Sema<'u> {
    /// What the callee returns, if it is such a function.
    pub fn formula(&mut self, callee: &Callee<'u>) -> Option<Rc<Expr<'u>>> {
        if let Some(known) = self.formulas.get(&callee.scope) {
            return known.clone();
        }
        let formula = self.parse_formula(callee).map(Rc::new);
        self.formulas.insert(callee.scope, formula.clone());
        formula
    }

    fn parse_formula(&mut self, callee: &Callee<'u>) -> Option<Expr<'u>> {
        let is_value = |ty: &Type| ty.referent().is_none() && !ty.is_void();
        let qualifies = callee.at.is_built_in()
            && callee.declared.is_some()
            && callee.owner.is_none()
            && !callee.flags.is_outlined
            && callee.result.as_ref().is_some_and(is_value)
            && callee.parameters.iter().all(|ty| is_value(ty) && ty.scalar().is_some());
        let (_, mut body) = callee.body.filter(|_| qualifies)?;
        let Ok(Statement::Return(tokens)) = syntax::statement(&mut body) else { return None };
        let (scope, parameters) = (self.new_scope(callee.scope), callee.parameters.iter());
        let parameters = parameters.map(|ty| self.placeholder(ty)).collect();
        self.within(scope, |this| {
            this.bind_function_parameters(&callee.ty, &callee.parameters, parameters);
            this.parse_all(tokens, |parser| parser.expression()).ok()
        })
    }

    pub fn evaluate_formula(
        &mut self,
        callee: &Rc<Callee<'u>>,
        formula: &Expr<'u>,
        parameters: Vec<Operand>,
        at: At<'u>,
    ) -> Result<Operand> {
        let (scope, exit) = (self.new_scope(callee.scope), self.b.label());
        let (ty, packs) = (callee.result.as_ref().expect("it spells its result"), std::mem::take(&mut self.packs));
        self.frames.push(Frame::new(callee, exit));
        let result = self.within(scope, |this| {
            this.bind_function_parameters(&callee.ty, &callee.parameters, parameters);
            let value = this.expression(formula)?;
            match ty.scalar() {
                Some(_) => this.scalar(&value, ty.clone(), at).map(|value| Operand::value(ty.clone(), value)),
                None => this.construct(ty, Init::Copy(&value), at),
            }
        });
        self.frames.pop();
        self.packs = packs;
        result
    }
}
