//! Lambdas. What they copy are fields of their object; what they refer to is known from where they were made.

use std::rc::Rc;

use super::callee::Callee;
use super::initialize::Init;
use super::layout::{Field, Layout};
use super::lookup::{Entity, ScopeId, Want};
use super::operand::Operand;
use super::record::Record;
use super::type_expr::has_auto;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{CaptureMode, Flags, Lambda};
use crate::lang::c::tokens::{At, TokenKind};

const THIS: &str = "this";

pub(super) struct Closure<'u> {
    lambda: Rc<Lambda<'u>>,
    at: At<'u>,
    /// It has what is captured by reference.
    scope: ScopeId,
    this: Option<Operand>,
}

impl<'u> Sema<'u> {
    pub fn lambda(&mut self, lambda: &Rc<Lambda<'u>>, at: At<'u>) -> Result<Operand> {
        let (scope, mut copies) = (self.new_scope(self.scope), Vec::new());
        let mut layout = Layout { is_empty: true, ..Layout::default() };
        for (name, mode, operand) in self.captures(lambda)? {
            if mode == CaptureMode::Reference {
                self.scope_mut(scope).bindings.insert(name, Entity::Local(operand, true));
            } else {
                self.add_field(&mut layout, Field::new(name, operand.ty.unqualified()), 1, 0, at)?;
                copies.push(operand);
            }
        }
        layout.pad(layout.size.alignment.max(1));
        let closure = Some(Rc::new(Closure { lambda: lambda.clone(), at, scope, this: self.this(at).ok() }));
        let mut record = Record::new("lambda".into());
        (record.closure, record.scope, record.layout) = (closure, Some(scope), Some(Rc::new(layout)));
        self.records.push(record);
        let object = self.allocate(None, &Kind::Record(RecordId(self.records.len() - 1)).into(), at)?;
        for (field, copy) in self.parts(&object, at)?.iter().zip(&copies) {
            self.initialize(field, Init::Copy(copy), at)?;
        }
        Ok(object)
    }

    /// Those that are written, and then each local variable whose name the body has.
    fn captures(&mut self, lambda: &Lambda<'u>) -> Result<Vec<(&'u str, CaptureMode, Operand)>> {
        let mut captures = Vec::<(&str, _, _)>::new();
        for capture in &lambda.captures {
            match (&capture.initializer, self.find(capture.name, Want::Anything)?) {
                _ if capture.name == THIS => captures.push((THIS, capture.mode, self.this(capture.at)?)),
                (Some(value), _) => {
                    captures.push((capture.name, capture.mode, self.expression(value)?.with_category(false)))
                }
                (None, Some(Entity::Local(operand, _))) => captures.push((capture.name, capture.mode, operand)),
                (None, Some(_)) => {}
                (None, None) => return Err(capture.at.error(format!("unknown name `{}`", capture.name))),
            }
        }
        let mut body = lambda.body;
        while let Some(mode) = lambda.default_capture.filter(|_| !body.is_empty()) {
            let (is_name, name) = (body.kind() == TokenKind::Identifier, body.advance());
            let is_local = |scope: &ScopeId| self.scope_at(*scope).bindings.contains_key(name);
            if is_name
                && captures.iter().all(|known| known.0 != name)
                && let Some(scope) = self.enclosing(self.scope).into_iter().find(is_local)
                && let Entity::Local(operand, _) = &self.scope_at(scope).bindings[name]
            {
                captures.push((name, mode, operand.clone()));
            }
        }
        Ok(captures)
    }

    pub fn call_closure(
        &mut self,
        closure: &Closure<'u>,
        object: &Operand,
        operands: &[Operand],
        at: At<'u>,
    ) -> Result<Operand> {
        let (ty, scope) = (&closure.lambda.ty, self.new_scope(closure.scope));
        let object = Operand {
            ty: if ty.is_const { object.ty.constant() } else { object.ty.unqualified() },
            ..object.clone().with_category(false)
        };
        let layout = self.inner_layout(&object.ty, at)?.expect("a closure is a class");
        let mut this = closure.this.clone();
        for (field, part) in layout.fields.iter().zip(self.parts(&object, at)?) {
            if field.name == THIS {
                this = Some(part.clone());
            }
            self.scope_mut(scope).bindings.insert(field.name, Entity::Local(part, false));
        }
        let (mut types, mut parameters) = (Vec::<Type>::new(), Vec::new());
        for (index, parameter) in ty.parameters.iter().enumerate() {
            let operand = match (operands.get(index), &parameter.default) {
                _ if parameter.is_pack => return Err(parameter.at.unsupported("a lambda with a parameter pack")),
                (Some(operand), _) if operands.len() <= ty.parameters.len() => operand.clone(),
                (None, Some(default)) => self.within(scope, |this| this.expression(default))?,
                _ => {
                    return Err(at.error(format!(
                        "the lambda takes {} arguments, not {}",
                        ty.parameters.len(),
                        operands.len()
                    )));
                }
            };
            types.push(self.within(scope, |this| match has_auto(&parameter.ty) {
                true => this.deduce_auto(&parameter.ty, &operand, at),
                false => this.parameter_type(&parameter.ty),
            })?);
            parameters.push(self.pass(parameter.name.unwrap_or("argument"), &operand, &types[index], at)?);
        }
        let result =
            (!has_auto(&ty.result)).then(|| self.within(scope, |this| this.resolve_type(&ty.result))).transpose()?;
        let callee = Rc::new(Callee {
            name: "lambda",
            at: closure.at,
            flags: Flags::default(),
            scope: closure.scope,
            ty: ty.clone(),
            parameters: types,
            result,
            owner: None,
            arguments: Vec::new(),
            specificity: None,
            declared: None,
            body: Some((closure.lambda.body, closure.lambda.body)),
        });
        let result = self.inline(&callee, scope, this, parameters, at);
        result.map_err(|error| self.through_call(error, &callee, at))
    }
}
