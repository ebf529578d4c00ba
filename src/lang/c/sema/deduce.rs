//! Deduces template arguments, and `auto`, by matching the syntax of a type with a type.

use super::lookup::{Entity, Want};
use super::operand::{Form, Operand};
use super::template::{Argument, flattened};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{
    ExprKind, Name, Qualifiers, TemplateArgument, TemplateParameter, TemplateParameterKind, TypeExpr,
};
use crate::lang::c::tokens::At;

/// The name of the template parameter that an `auto` stands for.
pub(super) const AUTO: &str = "auto";

pub(super) struct Deduction<'a, 'u> {
    parameters: &'a [TemplateParameter<'u>],
    pub found: Vec<Option<Argument>>,
    /// These were given, and are not deduced.
    is_given: Vec<bool>,
}

impl<'a, 'u> Deduction<'a, 'u> {
    pub fn new(parameters: &'a [TemplateParameter<'u>], given: Vec<Option<Argument>>) -> Self {
        Self { parameters, is_given: given.iter().map(Option::is_some).collect(), found: given }
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == Some(name))
    }

    fn parameter(&self, name: &Name<'_>) -> Option<usize> {
        self.index_of(plain(name)?)
    }

    /// Whether it agrees with what was found before.
    fn settle(&mut self, index: usize, argument: Argument) -> bool {
        match &mut self.found[index] {
            _ if self.is_given[index] => true,
            found if self.parameters[index].is_pack => {
                if let Argument::Pack(elements) = found.get_or_insert(Argument::Pack(Vec::new())) {
                    elements.push(argument);
                }
                true
            }
            found => *found.get_or_insert_with(|| argument.clone()) == argument,
        }
    }
}

fn plain<'u>(name: &Name<'u>) -> Option<&'u str> {
    match &name.segments[..] {
        [only] if only.arguments.is_none() => Some(only.text),
        _ => None,
    }
}

impl<'u> Sema<'u> {
    /// The type of a variable or a result whose declaration has `auto`.
    pub fn deduce_auto(&mut self, pattern: &TypeExpr<'u>, operand: &Operand, at: At<'u>) -> Result<Type> {
        let parameters = [auto_parameter(at)];
        let mut deduction = Deduction::new(&parameters, vec![None]);
        match (self.deduce_from_operand(&mut deduction, pattern, operand), deduction.found.pop().flatten()) {
            (true, Some(Argument::Type(ty))) => self.with_auto(pattern, ty),
            _ => Err(self.error_about(at, "`auto` cannot be deduced from ", &operand.ty, "")),
        }
    }

    fn with_auto(&mut self, pattern: &TypeExpr<'u>, ty: Type) -> Result<Type> {
        self.in_new_scope(|this| {
            this.bind(AUTO, Entity::Type(ty));
            this.resolve_type(pattern)
        })
    }

    /// Whether a parameter of this type can be given `operand`, as far as deduction tells.
    pub fn deduce_from_operand(
        &mut self,
        deduction: &mut Deduction<'_, 'u>,
        pattern: &TypeExpr<'u>,
        operand: &Operand,
    ) -> bool {
        match pattern {
            // A list is taken for an array of its first item's type, as `std::min({a, b, c})` needs.
            TypeExpr::Reference { to, .. }
                if let (Form::List(items), TypeExpr::Array(..)) = (&operand.form, &**to)
                    && let Some((_, first)) = items.first().filter(|(_, first)| first.ty.kind != Kind::List) =>
            {
                self.deduce(deduction, to, &first.ty.decayed().array(Some(items.len() as u32)))
            }
            _ if operand.ty.kind == Kind::List => true,
            TypeExpr::Reference { is_rvalue, to } => {
                let is_forwarding = *is_rvalue
                    && matches!(**to, TypeExpr::Auto | TypeExpr::Named(_))
                    && is_bare(to, deduction.parameters);
                let ty =
                    if is_forwarding && operand.is_lvalue() { operand.ty.reference(false) } else { operand.ty.clone() };
                self.deduce(deduction, to, &ty)
            }
            TypeExpr::Qualified(_, inner) if !matches!(**inner, TypeExpr::Array(..)) => {
                self.deduce_from_operand(deduction, inner, operand)
            }
            TypeExpr::Array(element, _) => {
                operand.ty.decayed().pointee().is_none_or(|pointee| self.deduce(deduction, element, pointee))
            }
            _ => self.deduce(deduction, pattern, &operand.ty.decayed()),
        }
    }

    /// A mismatch that settles no parameter is let through: a conversion may still apply.
    fn deduce(&mut self, deduction: &mut Deduction<'_, 'u>, pattern: &TypeExpr<'u>, ty: &Type) -> bool {
        match (pattern, &ty.kind) {
            (TypeExpr::Auto, _) => {
                deduction.index_of(AUTO).is_none_or(|index| deduction.settle(index, Argument::Type(in_any_space(ty))))
            }
            (TypeExpr::Named(name), _) if let Some(index) = deduction.parameter(name) => {
                deduction.settle(index, Argument::Type(in_any_space(ty)))
            }
            (TypeExpr::Named(name), _) => self.deduce_instance(deduction, name, ty),
            (TypeExpr::Qualified(..), Kind::Reference { .. }) => false,
            (TypeExpr::Qualified(written, inner), _) => {
                let is_const = ty.qualifiers.is_const && !written.is_const;
                let qualifiers = Qualifiers {
                    is_const,
                    is_volatile: ty.qualifiers.is_volatile && !written.is_volatile,
                    ..Qualifiers::default()
                };
                self.deduce(deduction, inner, &Type { qualifiers, ..ty.clone() })
            }
            (TypeExpr::Pointer(inner), Kind::Pointer(to))
            | (TypeExpr::Reference { to: inner, .. }, Kind::Reference { to, .. }) => self.deduce(deduction, inner, to),
            (TypeExpr::Function(written), &Kind::Function(Some(index))) => {
                let signature = self.signatures.get(index);
                let mut parameters = written.parameters.iter().zip(&signature.parameters);
                self.deduce(deduction, &written.result, &signature.result)
                    && parameters.all(|(written, ty)| self.deduce(deduction, &written.ty, ty))
            }
            (TypeExpr::Array(inner, written), Kind::Array(element, length)) => {
                let counter = written.as_ref().and_then(|written| {
                    if let ExprKind::Name(name) = &written.kind { deduction.parameter(name) } else { None }
                });
                counter
                    .zip(*length)
                    .is_none_or(|(index, length)| deduction.settle(index, Argument::Integer(length.into())))
                    && self.deduce(deduction, inner, &element.qualified(ty.qualifiers))
            }
            _ => true,
        }
    }

    /// `name<patterns>`, from an instance of that template or a class that derives from one.
    fn deduce_instance(&mut self, deduction: &mut Deduction<'_, 'u>, name: &Name<'u>, ty: &Type) -> bool {
        let last = name.last();
        let Some(patterns) = &last.arguments else { return true };
        if let (Some((lane, count)), "__tf_vector") = (ty.vector(), last.text) {
            return self.deduce_arguments(
                deduction,
                patterns,
                &[Argument::Type(lane.into()), Argument::Integer(count.into())],
            );
        }
        let (Some(record), Ok(Some(entity))) = (ty.record(), self.find_name(name, Want::Type)) else { return true };
        let wanted = match entity {
            Entity::Template(template) => Some(template),
            Entity::Type(own) => {
                own.record().and_then(|own| self.records[own.0].instance.as_ref()).map(|instance| instance.0)
            }
            _ => None,
        };
        let open = deduction.index_of(last.text);
        _ = self.members(record, last.at);
        let mut instances = self.lineage(record).into_iter().filter_map(|base| self.records[base.0].instance.clone());
        instances.find(|(template, _)| open.is_some() || Some(*template) == wanted).is_none_or(
            |(template, arguments)| {
                open.is_none_or(|index| deduction.settle(index, Argument::Template(template)))
                    && self.deduce_arguments(deduction, patterns, &flattened(&arguments))
            },
        )
    }

    pub fn deduce_arguments(
        &mut self,
        deduction: &mut Deduction<'_, 'u>,
        patterns: &[TemplateArgument<'u>],
        arguments: &[Argument],
    ) -> bool {
        arguments.iter().enumerate().all(|(index, argument)| {
            let pattern = match patterns.get(index).or(patterns.last()) {
                Some(TemplateArgument::Expansion(pattern)) => pattern,
                Some(pattern) if index < patterns.len() => pattern,
                _ => return true,
            };
            match (pattern, argument) {
                (TemplateArgument::Type(pattern), Argument::Type(ty)) => self.deduce(deduction, pattern, ty),
                (TemplateArgument::Value(value), _) if let ExprKind::Name(name) = &value.kind => {
                    deduction.parameter(name).is_none_or(|index| deduction.settle(index, argument.clone()))
                }
                _ => true,
            }
        })
    }
}

pub(super) fn auto_parameter(at: At<'_>) -> TemplateParameter<'_> {
    TemplateParameter { at, name: Some(AUTO), kind: TemplateParameterKind::Type, is_pack: false, default: None }
}

/// An address space is not part of a deduced type.
fn in_any_space(ty: &Type) -> Type {
    Type { qualifiers: Qualifiers { is_local: false, is_constant: false, ..ty.qualifiers }, ..ty.clone() }
}

fn is_bare(ty: &TypeExpr<'_>, parameters: &[TemplateParameter<'_>]) -> bool {
    match ty {
        TypeExpr::Named(name) => {
            plain(name).is_some_and(|name| parameters.iter().any(|parameter| parameter.name == Some(name)))
        }
        _ => matches!(ty, TypeExpr::Auto),
    }
}

/// How much of a pattern is spelled out. Of two templates that fit, the one with more is the more specialised.
pub(super) fn specificity(pattern: &TemplateArgument<'_>, parameters: &[TemplateParameter<'_>]) -> usize {
    match pattern {
        TemplateArgument::Type(ty) => type_specificity(ty, parameters),
        TemplateArgument::Value(value) if let ExprKind::Name(name) = &value.kind => {
            type_specificity(&TypeExpr::Named(name.clone()), parameters)
        }
        TemplateArgument::Value(_) => 2,
        TemplateArgument::Expansion(_) => 0,
    }
}

pub(super) fn type_specificity(ty: &TypeExpr<'_>, parameters: &[TemplateParameter<'_>]) -> usize {
    match ty {
        _ if is_bare(ty, parameters) => 1,
        TypeExpr::Named(name) => {
            let arguments = name.segments.iter().flat_map(|segment| &segment.arguments).flatten();
            2 + arguments.map(|argument| specificity(argument, parameters)).sum::<usize>()
        }
        TypeExpr::Qualified(_, inner) | TypeExpr::Reference { to: inner, .. } => type_specificity(inner, parameters),
        TypeExpr::Pointer(inner) | TypeExpr::Array(inner, _) => {
            1 + usize::from(matches!(**inner, TypeExpr::Qualified(..))) + type_specificity(inner, parameters)
        }
        _ => 2,
    }
}
