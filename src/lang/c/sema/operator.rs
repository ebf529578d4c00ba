//! Operators: the user's overloads first, then the built-in ones; and those that decide what is evaluated.

use super::initialize::Init;
use super::lookup::{Entity, Want};
use super::operand::{Form, Operand};
use super::overload::Call;
use super::type_expr::check_depth;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, BinaryOperator, Expr, ExprKind, UnaryOperator};
use crate::lang::c::tokens::At;
use crate::lang::ir::Value;

impl<'u> Sema<'u> {
    /// The result of the user's operator of this name, if there is one for these operands.
    pub fn overloaded(&mut self, name: &'static str, operands: &[Operand], at: At<'u>) -> Result<Option<Operand>> {
        let has_class = operands.iter().any(|operand| operand.ty.record().is_some());
        let may_overload =
            |operand: &Operand| matches!(operand.ty.kind, Kind::Vector(..) | Kind::Enum(..)) && !self.is_opencl();
        if !has_class && !operands.iter().any(may_overload) {
            return Ok(None);
        }
        let found = self.find(name, Want::Anything)?;
        let mut candidates = self.with_associated(found, name, operands, at)?;
        // Inside a class, its own operators have been found, and hide no others.
        for scope in self.enclosing(self.scope) {
            if self.scope_at(scope).record.is_some()
                && let Some(parent) = self.scope_at(scope).parent
                && let Some(Entity::Functions(outer)) = self.within(parent, |this| this.find(name, Want::Anything))?
            {
                candidates.extend(outer.iter());
            }
        }
        candidates.retain(|declared| self.scope_at(declared.scope).record.is_none() || declared.entry.flags.is_friend);
        if let Some(record) = operands[0].ty.record() {
            let members = self.members(record, at)?;
            if let Some(Entity::Functions(own)) = self.find_in(members, name, Want::Anything)? {
                candidates.extend(own.iter().filter(|declared| !declared.entry.is_defaulted_or_deleted()));
            }
        }
        candidates.retain(|&declared| !self.is_host_only(declared));
        let call = Call { is_operator: true, converts_classes: has_class, ..Call::new(at, operands) };
        let Ok(callee) = self.choose(&candidates, call) else { return Ok(None) };
        let (this, operands) = call.split(callee.owner.is_some());
        self.invoke(&callee, this, operands, at).map(Some)
    }

    pub fn unary(&mut self, operator: UnaryOperator, target: &Operand, at: At<'u>) -> Result<Operand> {
        use UnaryOperator::{Address, Arrow, Dereference, PostDecrement, PostIncrement, PreDecrement, PreIncrement};
        let (operand, is_postfix) =
            (self.gathered(target.clone(), at)?, matches!(operator, PostIncrement | PostDecrement));
        let operands = [operand.clone(), self.integer(Basic::Int, 0)];
        if let Some(result) = self.overloaded(operator.function_name(), &operands[..1 + usize::from(is_postfix)], at)? {
            return if operator == Arrow { self.dereference(&result, at) } else { Ok(result) };
        }
        match operator {
            Dereference | Arrow => self.dereference(&operand, at),
            Address => {
                check_depth(&operand.ty, at)?;
                Ok(Operand::value(operand.ty.pointer(), self.address(&operand, at)?))
            }
            PreIncrement | PreDecrement | PostIncrement | PostDecrement => {
                let (old, one) =
                    (self.construct(&operand.ty.unqualified(), Init::Copy(&operand), at)?, self.integer(Basic::Int, 1));
                let step = if matches!(operator, PreIncrement | PostIncrement) {
                    BinaryOperator::Add
                } else {
                    BinaryOperator::Subtract
                };
                let new = self.arithmetic(step, &old, &one, at)?;
                let assigned = self.assign(target, &new, at)?;
                Ok(if is_postfix { old } else { assigned })
            }
            _ => self.unary_arithmetic(operator, &operand, at),
        }
    }

    pub fn dereference(&mut self, operand: &Operand, at: At<'u>) -> Result<Operand> {
        let operand = self.without_class(operand, at)?;
        let ty = operand.ty.decayed();
        let pointee = ty.pointee().ok_or_else(|| self.error_about(at, "", &operand.ty, " is no pointer"))?;
        let pointer = self.load(&operand, at)?;
        Ok(self.at_pointer(pointer, pointee.clone()))
    }

    pub fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &Expr<'u>,
        right: &Expr<'u>,
        at: At<'u>,
    ) -> Result<Operand> {
        let first = self.expression(left)?;
        self.binary_with(operator, first, |this| this.expression(right), at)
    }

    pub fn binary_with(
        &mut self,
        operator: BinaryOperator,
        first: Operand,
        second: impl Fn(&mut Self) -> Result<Operand>,
        at: At<'u>,
    ) -> Result<Operand> {
        let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or);
        if operator == BinaryOperator::Comma {
            let (operands, is_class) = ([first.clone(), second(self)?], first.ty.record().is_some());
            let overloaded = if is_class { self.overloaded(operator.function_name(), &operands, at)? } else { None };
            return Ok(overloaded.unwrap_or_else(|| operands[1].clone()));
        }
        let overload = |this: &mut Self| {
            let operands = [first.clone(), second(this)?];
            this.overloaded(operator.function_name(), &operands, at)
        };
        if is_logical
            && !(first.ty.record().is_some() && self.apart(true, overload)?.is_some())
            && first.ty.vector().is_none()
            && !(self.is_opencl() && self.apart(true, &second)?.ty.vector().is_some())
        {
            let holds = self.condition(&first, at)?;
            // The operand has just been typed. A second look would double the work at each level.
            if self.is_opencl() && self.is_unevaluated {
                return Ok(self.truth(holds));
            }
            let settled = self.integer(Basic::Bool, (operator == BinaryOperator::Or).into());
            let goes_on = if operator == BinaryOperator::And { holds } else { self.b.not(holds) };
            let rest = |this: &mut Self| {
                second(this)
                    .and_then(|operand| this.condition(&operand, at))
                    .map(|holds| Operand::value(Basic::Bool, holds))
            };
            let result = self.either(goes_on, &Basic::Bool.into(), rest, |_| Ok(settled), at)?;
            let holds = self.load(&result, at)?;
            return Ok(self.truth(holds));
        }
        // A shift reads its left operand first. For the others, any order is right.
        let first = if operator.shifts() { self.rvalue(&first, at)? } else { first };
        let operands = [first, second(self)?];
        self.arrive(at);
        match self.overloaded(operator.function_name(), &operands, at)? {
            Some(result) => Ok(result),
            None => self.arithmetic(operator, &operands[0], &operands[1], at),
        }
    }

    /// One of two operands as a `ty`, which may be a reference. Only that one is evaluated.
    fn either(
        &mut self,
        condition: Value,
        ty: &Type,
        then: impl FnOnce(&mut Self) -> Result<Operand>,
        otherwise: impl FnOnce(&mut Self) -> Result<Operand>,
        at: At<'u>,
    ) -> Result<Operand> {
        if let Some(holds) = self.b.nodes.constant(condition) {
            let operand = if holds == 1 { then(self) } else { otherwise(self) }?;
            return if ty.is_void() { Ok(Operand::void()) } else { self.convert(&operand, ty, at) };
        }
        let result = if ty.is_void() { Operand::void() } else { self.allocate(None, ty, at)? };
        let keep = |this: &mut Self, operand: Operand| {
            if ty.is_void() { Ok(()) } else { this.initialize(&result, Init::Copy(&operand), at) }
        };
        let mut branch = self.b.begin_if(condition);
        then(self).and_then(|operand| keep(self, operand))?;
        self.b.begin_else(&mut branch);
        otherwise(self).and_then(|operand| keep(self, operand))?;
        self.b.end_if(branch);
        let result = self.through_reference(result, at)?;
        if ty.referent().is_some() { Ok(result) } else { self.rvalue(&result, at) }
    }

    /// With `is_target`, the result may be assigned to or have its address taken.
    pub fn conditional(
        &mut self,
        [condition, then, otherwise]: [&Expr<'u>; 3],
        is_target: bool,
        at: At<'u>,
    ) -> Result<Operand> {
        let chooser = self.expression(condition)?;
        if chooser.ty.vector().is_some() {
            let (then, otherwise) = (self.expression(then)?, self.expression(otherwise)?);
            return self.vector_conditional(&chooser, &then, &otherwise, at);
        }
        let holds = self.condition(&chooser, condition.at)?;
        // `printf` can tell the texts apart only if the choice is a plain value.
        if is_string(then) && is_string(otherwise) {
            let [first, second] = [then, otherwise].map(|arm| self.expression(arm).and_then(|arm| self.load(&arm, at)));
            let (first, second) = (self.b.split_pointer(first?).0, self.b.split_pointer(second?).0);
            let (object, start) = (self.b.select(holds, first, second), self.b.wide(0));
            return Ok(Operand::value(Type::from(Basic::Char).constant().pointer(), self.b.pointer(object, start)));
        }
        let ty = self.apart(true, |this| {
            let (then, otherwise) = (this.expression(then)?, this.expression(otherwise)?);
            this.common_type(&then, &otherwise, is_target, at)
        })?;
        if self.is_unevaluated {
            return Ok(self.placeholder(&ty));
        }
        self.either(holds, &ty, |this| this.expression(then), |this| this.expression(otherwise), at)
    }

    fn common_type(&mut self, a: &Operand, b: &Operand, is_target: bool, at: At<'u>) -> Result<Type> {
        let (first, second) = (a.ty.decayed(), b.ty.decayed());
        Ok(match (first.number(), second.number()) {
            _ if is_target && a.is_lvalue() && b.is_lvalue() && a.ty.kind == b.ty.kind => {
                a.ty.qualified(b.ty.qualifiers).reference(false)
            }
            _ if first == second && !(self.is_opencl() && first.number().is_some()) || first.is_void() => first,
            (Some(first), Some(second)) => first.common(second).into(),
            _ if second.is_void() => second,
            _ => match (self.rank(a, &second, true, at), self.rank(b, &first, true, at)) {
                (Some(forth), Some(back)) => {
                    if forth < back {
                        second
                    } else {
                        first
                    }
                }
                (Some(_), None) => second,
                (None, Some(_)) => first,
                (None, None) => {
                    return Err(at.error(format!(
                        "`{}` and `{}` have no common type",
                        self.spell(&first),
                        self.spell(&second)
                    )));
                }
            },
        })
    }

    pub fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        left: &Expr<'u>,
        right: &Expr<'u>,
        at: At<'u>,
    ) -> Result<Operand> {
        let source = self.expression(right)?;
        let source = if source.ty.scalar().is_some() { self.rvalue(&source, at)? } else { source };
        let target = self.target(left)?;
        self.arrive(at);
        let Some(operator) = operator else { return self.assign(&target, &source, at) };
        let operands = [self.gathered(target.clone(), at)?, source];
        if let Some(result) = self.overloaded(operator.assignment_name(), &operands, at)? {
            return Ok(result);
        }
        let result = self.arithmetic(operator, &operands[0], &operands[1], at)?;
        self.assign(&target, &result, at)
    }

    pub fn assign(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<Operand> {
        if target.ty.record().is_some()
            && let Some(result) = self.assign_class(target, source, at)?
        {
            return Ok(result);
        }
        if target.ty.qualifiers.is_const
            || !target.is_lvalue() && target.ty.record().is_none()
            || matches!(target.ty.kind, Kind::Array(..))
        {
            return Err(self.error_about(at, "cannot assign to this ", &target.ty, ""));
        }
        if matches!(target.form, Form::Swizzle(..)) {
            self.assign_lanes(target, source, at)?;
        } else {
            let converted = self.convert(source, &target.ty, at)?;
            self.assign_same(target, &converted, at)?;
        }
        Ok(target.clone())
    }

    /// Through an `operator=` of the class, unless the implicit one fits better.
    fn assign_class(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<Option<Operand>> {
        if self.binding_rank(&source.ty, &target.ty.constant(), at).is_some() {
            let layout = self.inner_layout(&target.ty, at)?;
            if !layout.is_some_and(|layout| layout.declares_assignment) {
                return Ok(None);
            }
        }
        self.overloaded("operator=", &[target.clone(), source.clone()], at)
    }

    /// Both are of one type. A part that has its own `operator=` is assigned by that.
    fn assign_same(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<()> {
        if target.ty.scalar().is_some() {
            let value = self.load(source, at)?;
            return self.store(target, value, at);
        }
        let (to, from) = (self.place(target, at)?, self.place(source, at)?);
        if !self.inner_layout(&target.ty, at)?.is_some_and(|layout| layout.has_assignment) {
            return self.copy(to, from, &target.ty.qualified(source.ty.qualifiers), at);
        }
        for (target, source) in self.parts(target, at)?.into_iter().zip(self.parts(source, at)?) {
            if target.ty.record().is_none() || self.assign_class(&target, &source, at)?.is_none() {
                self.assign_same(&target, &source, at)?;
            }
        }
        Ok(())
    }
}

fn is_string(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::String(_))
}
