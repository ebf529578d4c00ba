//! Calls a function that has been chosen: passes its arguments, and refuses recursion that would not end.

use std::rc::Rc;

use super::callee::Callee;
use super::initialize::Init;
use super::operand::{Form, Operand};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::tokens::At;
use crate::lang::ir::Space;

/// The most calls inside each other.
const DEEPEST_CALL: usize = 512;
/// A function that is given no constant may call itself this often, in case a condition ends it all the same.
const BLIND_RECURSION: usize = 2;
/// An error names this many of the calls that led to it.
const SHOWN_CALLS: usize = 6;

impl<'u> Sema<'u> {
    pub fn invoke(
        &mut self,
        declared: &Rc<Callee<'u>>,
        this: Option<&Operand>,
        operands: &[Operand],
        at: At<'u>,
    ) -> Result<Operand> {
        if let Some(result) = declared.result.as_ref().filter(|_| self.is_unevaluated) {
            return Ok(self.placeholder(result));
        }
        if declared.declared.is_some_and(|function| self.is_host_only(function)) {
            let error = at.error(format!("`{}` is a host function: it has no `__device__`", declared.name));
            return Err(error.with_mark(declared.at.mark("declared here")));
        }
        if declared.flags.is_virtual {
            return Err(at.unsupported("virtual functions"));
        }
        if declared.ty.is_variadic {
            return Err(at.unsupported("functions with `...`"));
        }
        let callee = self.definition(declared, at)?;
        let this = match (callee.owner, this) {
            (Some(owner), Some(this)) => {
                Some(self.as_base(this, &Kind::Record(owner).into(), at)?.with_category(false))
            }
            (Some(_), None) => return Err(at.error(format!("`{}` needs an object", callee.name))),
            (None, _) => None,
        };
        let (formula, mut parameters) = (self.formula(&callee), Vec::with_capacity(callee.parameters.len()));
        for (index, ty) in callee.parameters.iter().enumerate() {
            let operand = match (
                operands.get(index),
                declared.ty.parameters.get(index).and_then(|parameter| parameter.default.as_ref()),
            ) {
                (Some(operand), _) => operand.clone(),
                (None, Some(default)) => self.within(declared.scope, |this| this.expression(default))?,
                (None, None) => {
                    return Err(at.error(format!("`{}` needs {} arguments", callee.name, callee.parameters.len())));
                }
            };
            let name = callee.ty.parameters.get(index).and_then(|parameter| parameter.name);
            parameters.push(match formula {
                Some(_) => Operand::value(ty.clone(), self.scalar(&operand, ty.clone(), at)?),
                None => self.pass(name.unwrap_or("argument"), &operand, ty, at)?,
            });
        }
        if let Some(result) = self.recursion(&callee, &parameters, at)? {
            return Ok(result);
        }
        let result = match formula {
            Some(formula) => self.evaluate_formula(&callee, &formula, parameters, at),
            None if callee.flags.is_outlined => self.call_outlined(&callee, &parameters, at),
            None => self.inline(&callee, callee.scope, this, parameters, at),
        };
        self.arrive(at);
        result.map_err(|error| self.through_call(error, &callee, at))
    }

    /// The parameter of a type that an operand gives.
    pub fn pass(&mut self, name: &str, operand: &Operand, ty: &Type, at: At<'u>) -> Result<Operand> {
        if let Some(referent) = ty.referent() {
            return self.bind_reference(operand, referent, at);
        }
        if let Form::Place(place) = operand.form
            && ty.scalar().is_none()
            && ty.kind == operand.ty.kind
        {
            // A copy that nobody can tell from the original is not made, since it would be an array in registers.
            let space = self.b.nodes.object(place.object).map(|object| &self.b.objects[object.index()].space);
            if ty.qualifiers.is_const && matches!(space, Some(Space::Constant(_) | Space::Table(_))) {
                return Ok(Operand { ty: ty.clone(), form: operand.form.clone() });
            }
        }
        let parameter = self.allocate(Some(name), ty, at)?;
        self.initialize(&parameter, Init::Copy(operand), at).map(|()| parameter)
    }

    /// Makes a tail call a jump, and refuses recursion that constants will not end.
    fn recursion(&mut self, callee: &Rc<Callee<'u>>, parameters: &[Operand], at: At<'u>) -> Result<Option<Operand>> {
        let depth = self.frames.iter().filter(|frame| frame.callee.scope == callee.scope).count();
        let Some(frame) = self.frames.last().filter(|_| depth > 0) else {
            return if self.frames.len() < DEEPEST_CALL {
                Ok(None)
            } else {
                Err(at.error(format!("calls are nested over {DEEPEST_CALL} deep")))
            };
        };
        let is_tail =
            frame.callee.scope == callee.scope && frame.tail_calls.contains(&at.index) && callee.owner.is_none();
        let is_same = |(old, new): (&Operand, &Operand)| match (&old.form, &new.form) {
            (Form::Place(old), Form::Place(new)) => (old.object, old.offset) == (new.object, new.offset),
            _ => false,
        };
        let keeps_references = frame
            .parameters
            .iter()
            .zip(parameters)
            .zip(&callee.parameters)
            .all(|(pair, ty)| ty.referent().is_none() || is_same(pair));
        if is_tail && keeps_references && !self.runs_loops {
            let (Some(again), old) = (frame.again, frame.parameters.clone()) else {
                self.lessons.tail_recursive.insert(callee.at.index);
                return Err(at.error("the function is compiled again, as a loop"));
            };
            for (old, new) in old.iter().zip(parameters).filter(|&pair| !is_same(pair)) {
                let (to, from) = (self.place(old, at)?, self.place(new, at)?);
                self.copy(to, from, &old.ty, at)?;
            }
            self.b.break_to(again);
            return Ok(Some(self.unused_result(callee)));
        }
        let has_constant = parameters.iter().any(|parameter| self.is_constant(parameter, at));
        if self.frames.len() < DEEPEST_CALL && (has_constant || depth <= BLIND_RECURSION) {
            return Ok(None);
        }
        Err(at.unsupported(format_args!("recursion other than a tail call, as in `{}`", callee.name)))
    }

    pub fn is_constant(&mut self, operand: &Operand, at: At<'u>) -> bool {
        operand.ty.number().is_some()
            && self
                .apart(false, |this| this.load(operand, at))
                .is_ok_and(|value| self.b.nodes.constant(value).is_some())
    }

    /// An error inside a built-in header is the caller's. Any other is shown with the way to it.
    pub fn through_call(&self, mut error: Diagnostic, callee: &Callee<'u>, at: At<'u>) -> Diagnostic {
        if callee.at.is_built_in() && error.marks.first().is_none_or(|mark| self.unit.is_built_in(mark)) {
            error.marks = at.error("").marks;
        } else if error.marks.len() < SHOWN_CALLS && !at.is_built_in() {
            let name = self.spell_instance(callee.name, &callee.arguments);
            let how = if callee.arguments.is_empty() { "called" } else { "instantiated" };
            let mark = at
                .mark(format!("in `{name}`, {how} here"))
                .filter(|mark| error.marks.iter().all(|known| known.label != mark.label));
            error.marks.extend(mark);
        }
        error
    }
}
