//! Finds what a call calls.

use super::lookup::{Declared, Entity, ScopeId, Want};
use super::operand::Operand;
use super::overload::Call;
use super::template::Argument;
use super::types::Kind;
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::syntax::{Basic, Expr, ExprKind, Name, Segment};
use crate::lang::c::tokens::At;

/// How many candidates an error shows.
const SHOWN: usize = 4;

impl<'u> Sema<'u> {
    pub fn call(&mut self, callee: &Expr<'u>, arguments: &[Expr<'u>], at: At<'u>) -> Result<Operand> {
        let object = match &callee.kind {
            ExprKind::Name(name) => match self.find_name(name, Want::Anything)? {
                found @ (None | Some(Entity::Functions(_) | Entity::Abstract(_))) => {
                    return self.call_by_name(found, name, arguments, at);
                }
                _ => self.expression(callee)?,
            },
            ExprKind::Member(object, name) => {
                let object = self.target(object)?;
                match self.find_member(&object, name)? {
                    Entity::Functions(methods) => {
                        let (given, operands) = (self.given_arguments(name)?, self.operands(arguments)?);
                        let call = Call {
                            template_arguments: given.as_deref(),
                            this: Some(&object),
                            ..Call::new(at, &operands)
                        };
                        return self.call_best(&methods, call);
                    }
                    _ => self.member(&object, name)?,
                }
            }
            _ => self.expression(callee)?,
        };
        let operands = self.operands(arguments)?;
        self.arrive(at);
        let Some(record) = object.ty.record() else {
            let ty = object.ty.function().ok_or_else(|| self.error_about(at, "", &object.ty, " cannot be called"))?;
            return self.call_through(&object, ty, &operands, at);
        };
        if let Some(closure) = self.records[record.0].closure.clone() {
            return self.call_closure(&closure, &object, &operands, at);
        }
        let members = self.members(record, at)?;
        match self.find_in(members, "operator()", Want::Anything)? {
            Some(Entity::Functions(methods)) => {
                self.call_best(&methods, Call { this: Some(&object), ..Call::new(at, &operands) })
            }
            _ => Err(self.error_about(at, "", &object.ty, " has no `operator()`")),
        }
    }

    pub fn call_method(&mut self, object: &Operand, name: &'u str, at: At<'u>) -> Result<Operand> {
        match self.find_member(
            object,
            &Name { is_global: false, segments: vec![Segment { at, text: name, arguments: None }] },
        )? {
            Entity::Functions(methods) => self.call_best(&methods, Call { this: Some(object), ..Call::new(at, &[]) }),
            _ => Err(at.error(format!("`{name}` is no method"))),
        }
    }

    fn given_arguments(&mut self, name: &Name<'u>) -> Result<Option<Vec<Argument>>> {
        let last = name.last();
        last.arguments.as_ref().map(|given| self.template_arguments(given, last.at)).transpose()
    }

    fn call_by_name(
        &mut self,
        found: Option<Entity<'u>>,
        name: &Name<'u>,
        arguments: &[Expr<'u>],
        at: At<'u>,
    ) -> Result<Operand> {
        let last = name.last();
        let (given, operands) = (self.given_arguments(name)?, self.operands(arguments)?);
        self.arrive(at);
        // GCC and clang know the C library under a second name.
        let found = match (found, last.text.strip_prefix("__builtin_")) {
            (None, Some(plain)) => self.find_in(ScopeId::GLOBAL, plain, Want::Anything)?,
            (found, _) => found,
        };
        let is_member =
            matches!(&found, Some(Entity::Functions(functions)) if self.scope_at(functions[0].scope).record.is_some());
        let searched = if name.segments.len() == 1 && !name.is_global && !is_member { &operands[..] } else { &[] };
        let functions = self.with_associated(found, last.text, searched, at)?;
        let this = self.frames.last().and_then(|frame| frame.this.clone());
        let call = Call { template_arguments: given.as_deref(), this: this.as_ref(), ..Call::new(at, &operands) };
        // A prototype of `printf` is the host's.
        if functions.iter().all(|&declared| self.is_host_only(declared) || last.text == "printf")
            && let Some(result) = self.intrinsic(last.text, call)?
        {
            return Ok(result);
        }
        if functions.is_empty() {
            return Err(self.unknown(last, "function"));
        }
        self.call_best(&functions, call)
    }

    /// The functions that were found, and those of that name which are declared with the operands' types.
    pub fn with_associated(
        &mut self,
        found: Option<Entity<'u>>,
        name: &'u str,
        operands: &[Operand],
        at: At<'u>,
    ) -> Result<Vec<Declared<'u>>> {
        let mut functions =
            if let Some(Entity::Functions(functions)) = found { functions.to_vec() } else { Vec::new() };
        let mut scopes = Vec::new();
        for operand in operands {
            match operand.ty.decayed().pointee().unwrap_or(&operand.ty).kind {
                Kind::Record(record) if self.members(record, at).is_ok() => {
                    scopes.extend(self.lineage(record).into_iter().filter_map(|class| self.records[class.0].scope));
                }
                Kind::Enum(index, _) => scopes.push(self.enums[index].scope),
                Kind::Vector(..) => scopes.push(ScopeId::GLOBAL),
                _ => {}
            }
        }
        for scope in scopes {
            let mut associated: Vec<_> =
                self.entries(scope, name).filter(|declared| declared.entry.flags.is_friend).collect();
            let is_namespace =
                |scope: &_| self.scope_at(*scope).outline.is_some() && self.scope_at(*scope).record.is_none();
            let namespace =
                self.enclosing(scope).into_iter().find(is_namespace).expect("the global scope is a namespace");
            if let Some(Entity::Functions(declared)) = self.find_in(namespace, name, Want::Anything)? {
                associated.extend(declared.iter());
            }
            associated.retain(|new| functions.iter().all(|known| known.key() != new.key()));
            functions.extend(associated);
        }
        Ok(functions)
    }

    pub fn call_best(&mut self, functions: &[Declared<'u>], call: Call<'_, 'u>) -> Result<Operand> {
        let is_opencl_built_in =
            self.is_opencl() && self.at(functions[0].entry.at).is_built_in() && !call.at.is_built_in();
        match self.choose(functions, call) {
            Ok(callee) => {
                if let Some(rival) = self.rival(functions, &callee, call) {
                    let (name, operands) = (callee.name, self.spell_operands(call.operands));
                    let error = call.at.error(format!("the call of `{name}` with ({operands}) is ambiguous"));
                    return Err(error
                        .with_mark(callee.at.mark("this one fits"))
                        .with_mark(rival.mark("and so does this")));
                }
                let (this, operands) = call.split(callee.owner.is_some());
                let result = self.invoke(&callee, this, operands, call.at)?;
                let is_relational = is_opencl_built_in && result.ty.number() == Some(Basic::Bool);
                if is_relational { self.load(&result, call.at).map(|holds| self.truth(holds)) } else { Ok(result) }
            }
            Err(_) if is_opencl_built_in && let Some(result) = self.call_lanewise(functions, call)? => Ok(result),
            Err(unreadable) => Err(self.no_overload(functions, call, unreadable)),
        }
    }

    pub fn no_overload(
        &self,
        functions: &[Declared<'u>],
        call: Call<'_, 'u>,
        unreadable: Option<Diagnostic>,
    ) -> Diagnostic {
        let name = self.spell_instance(&functions[0].entry.name, call.template_arguments.unwrap_or_default());
        if let (Some(error), [_]) = (&unreadable, functions) {
            return error
                .clone()
                .with_mark(call.at.mark(format!("in the declaration of `{name}`, which is called here")));
        }
        let mut error = call.at.error(format!("no `{name}` takes ({})", self.spell_operands(call.operands)));
        let candidates = functions.iter().map(|declared| self.at(declared.entry.at)).filter(|at| !at.is_built_in());
        error.marks.extend(candidates.take(SHOWN).filter_map(|at| at.mark("this one does not fit")));
        let is_object = |operand: &Operand| matches!(operand.ty.kind, Kind::Handle(_));
        if functions.iter().all(|declared| self.at(declared.entry.at).is_built_in())
            && !self.is_opencl()
            && call.template_arguments.is_none()
            && call.operands.first().is_some_and(is_object)
        {
            return error.with_note(format!("an object does not tell its texel type: give it, as in `{name}<float>`"));
        }
        match unreadable {
            Some(cause) => error.with_note(format!("one candidate was left out: {}", cause.message())),
            None => self.unit.with_missing_includes(error),
        }
    }
}
