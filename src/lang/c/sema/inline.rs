//! Inlines a call: binds the parameters, builds the body, and gives the result.

use std::rc::Rc;

use super::callee::Callee;
use super::initialize::Init;
use super::lookup::{Entity, ScopeId};
use super::operand::{Form, Operand};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::Function;
use crate::lang::c::syntax::{Expr, ExprKind, FunctionType, NameKind};
use crate::lang::c::tokens::At;
use crate::lang::ir::{Builder, Input, Label, Op, Range, Space, Value};

/// The most calls inside each other.
const DEEPEST_CALL: usize = 512;
/// The most places that one of the user's functions is inlined at. It stops a tree of calls that doubles at each level.
const MOST_INLININGS: u32 = 8192;
/// A function that is given no constant may call itself this often, in case a condition ends it all the same.
const BLIND_RECURSION: usize = 2;
/// An error names this many of the calls that led to it.
const SHOWN_CALLS: usize = 6;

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
}

impl<'u> Frame<'u> {
    pub fn new(callee: &Rc<Callee<'u>>, exit: Label) -> Self {
        let (this, parameters, result, again, tail_calls, breaks, continues) = Default::default();
        let (callee, is_built_in) = (callee.clone(), callee.at.is_built_in());
        Self { callee, is_built_in, this, parameters, result, exit, again, tail_calls, breaks, continues }
    }
}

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
        let is_same = |(old, new): (&Operand, &Operand)| matches!((&old.form, &new.form), (Form::Place(old), Form::Place(new)) if (old.object, old.offset) == (new.object, new.offset));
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
            return Ok(Some(self.placeholder(&callee.result.clone().unwrap_or(Kind::Void.into()))));
        }
        let has_constant = parameters.iter().any(|parameter| self.is_constant(parameter, at));
        if self.frames.len() < DEEPEST_CALL && (has_constant || depth <= BLIND_RECURSION) {
            return Ok(None);
        }
        Err(at.unsupported(format_args!("recursion other than a tail call, as in `{}`", callee.name)))
    }

    fn is_constant(&mut self, operand: &Operand, at: At<'u>) -> bool {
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
        match (frame.result, &callee.result) {
            (Some(result), _) if result.ty.referent().is_some() => {
                Ok(self.through_reference(result, at)?.with_category(is_rvalue))
            }
            (Some(result), _) => self.rvalue(&result, at),
            (None, ty) => Ok(self.placeholder(&ty.clone().unwrap_or(Kind::Void.into()))),
        }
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
                self.initialize(&result, Init::Copy(&operand), value.at)?;
                self.frames.last_mut().expect("it was there").result = Some(result);
            }
        }
        self.b.break_to(self.frames.last().expect("it was there").exit);
        Ok(())
    }

    /// A pure function of the built-in headers, which stays a function.
    fn call_outlined(&mut self, callee: &Rc<Callee<'u>>, parameters: &[Operand], at: At<'u>) -> Result<Operand> {
        if parameters.iter().all(|parameter| self.is_constant(parameter, at)) {
            let runs_loops = std::mem::replace(&mut self.runs_loops, true);
            let result = self.inline(callee, callee.scope, None, parameters.to_vec(), at);
            self.runs_loops = runs_loops;
            return result;
        }
        let ty = callee.result.clone().expect("an outlined function spells its result");
        let index = match self.functions.iter().position(|function| function.token == callee.at.index) {
            Some(index) => index,
            None => {
                let (caller, runs_loops) =
                    (std::mem::replace(&mut self.b, Builder::new()), std::mem::take(&mut self.runs_loops));
                let result = self.outline(callee, at);
                let builder = std::mem::replace(&mut self.b, caller);
                self.runs_loops = runs_loops;
                let parameters = callee.parameters.iter().filter_map(Type::scalar).collect();
                self.functions.push(Function {
                    name: callee.name.into(),
                    token: callee.at.index,
                    parameters,
                    code: builder.finish(Some(result?)).pruned(),
                });
                self.functions.len() - 1
            }
        };
        let values = parameters.iter().map(|parameter| self.load(parameter, at)).collect::<Result<Vec<_>>>()?;
        let result =
            self.b.op(Op::Call(index as u16), ty.scalar().expect("an outlined function returns a scalar"), &values);
        Ok(Operand::value(ty, result))
    }

    fn outline(&mut self, callee: &Rc<Callee<'u>>, at: At<'u>) -> Result<Value> {
        let mut parameters = Vec::new();
        for (index, (ty, written)) in (0..).zip(callee.parameters.iter().zip(&callee.ty.parameters)) {
            let scalar = ty.scalar().expect("an outlined function takes scalars");
            let value = self.b.input(Input::Parameter(index), scalar, Range::all(scalar));
            parameters.push(self.pass(
                written.name.unwrap_or("argument"),
                &Operand::value(ty.unqualified(), value),
                ty,
                at,
            )?);
        }
        let result = self.inline(callee, callee.scope, None, parameters, at)?;
        self.load(&result, at)
    }
}
