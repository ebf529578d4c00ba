//! Functions: their declarations, their instances, and where those are defined.

use std::rc::Rc;

use super::deduce::{Deduction, type_specificity};
use super::lookup::{Declared, Key, ScopeId};
use super::operand::Operand;
use super::template::{Argument, distribute};
use super::type_expr::has_auto;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Flags, FunctionType, TemplateArgument, TemplateParameter, TypeExpr};
use crate::lang::c::tokens::{At, Cursor};

/// A function's declaration, parsed with its template parameters open.
pub(super) struct Header<'u> {
    pub declared: Declared<'u>,
    pub parameters: Rc<[TemplateParameter<'u>]>,
    pub ty: Rc<FunctionType<'u>>,
    /// Of an explicit specialisation, what it spells after its name.
    pub specialized: Vec<TemplateArgument<'u>>,
    open: ScopeId,
}

/// A function, or an instance of a function template.
#[derive(Clone)]
pub(super) struct Callee<'u> {
    pub name: &'u str,
    pub at: At<'u>,
    pub flags: Flags,
    /// It has the template arguments, and is no other callee's.
    pub scope: ScopeId,
    pub ty: Rc<FunctionType<'u>>,
    /// Decayed, with packs expanded.
    pub parameters: Vec<Type>,
    /// `None` if the body tells.
    pub result: Option<Type>,
    /// The class of `this`.
    pub owner: Option<RecordId>,
    pub arguments: Vec<Argument>,
    /// `None` unless it is a template.
    pub specificity: Option<usize>,
    /// `None` for a lambda.
    pub declared: Option<Declared<'u>>,
    /// A constructor's initializers, and the statements.
    pub body: Option<(Cursor<'u>, Cursor<'u>)>,
}

impl Callee<'_> {
    /// A parameter's own `const` is no part of a function's type.
    pub fn has_parameters_of(&self, other: &Self) -> bool {
        self.parameters.iter().map(|ty| &ty.kind).eq(other.parameters.iter().map(|ty| &ty.kind))
    }

    pub fn takes(&self, count: usize) -> bool {
        let has_default =
            |index: usize| self.ty.parameters.get(index).is_some_and(|parameter| parameter.default.is_some());
        (count <= self.parameters.len() || self.ty.is_variadic) && (count..self.parameters.len()).all(has_default)
    }
}

impl<'u> Sema<'u> {
    /// Device code cannot call it.
    pub fn is_host_only(&self, declared: Declared<'u>) -> bool {
        let Flags { is_device, is_kernel, is_constexpr, .. } = declared.entry.flags;
        !(is_device || is_kernel || is_constexpr || self.is_opencl() || self.at(declared.entry.at).is_built_in())
    }

    pub fn header(&mut self, declared: Declared<'u>) -> Result<Rc<Header<'u>>> {
        if let Some(known) = self.headers.get(&declared.key()) {
            return known.clone();
        }
        let header = self
            .nested(self.at(declared.entry.at), |this| this.parse_header(declared, declared.entry.templates.last()))
            .map(Rc::new);
        self.headers.insert(declared.key(), header.clone());
        header
    }

    pub fn parse_header(
        &mut self,
        declared: Declared<'u>,
        template: Option<&std::ops::Range<u32>>,
    ) -> Result<Header<'u>> {
        let (parameters, open) = match template {
            Some(tokens) => self.template_parameters(declared.scope, tokens)?,
            None => (Rc::default(), declared.scope),
        };
        let (_, declarator, _) = self.within(open, |this| this.declaration(declared))?;
        let TypeExpr::Function(ty) = declarator.ty else {
            return Err(declarator.at.error("expected a function: is a `;` missing?"));
        };
        let specialized = declarator.name.and_then(|mut name| name.segments.pop()?.arguments).unwrap_or_default();
        Ok(Header { declared, parameters, ty, specialized, open })
    }

    /// A function that is no template.
    pub fn plain_callee(&mut self, declared: Declared<'u>) -> Result<Rc<Callee<'u>>> {
        let header = self.header(declared)?;
        self.instantiate(&header, vec![None; header.parameters.len()], self.at(declared.entry.at))
    }

    /// The instance that the template arguments and the operands ask for, if they agree. An operand that is `None`
    /// tells nothing.
    pub fn deduced_callee<'a>(
        &mut self,
        header: &Header<'u>,
        given: Option<&[Argument]>,
        operands: impl Iterator<Item = Option<&'a Operand>>,
        at: At<'u>,
    ) -> Result<Option<Rc<Callee<'u>>>> {
        if header.parameters.is_empty() {
            return given.is_none().then(|| self.instantiate(header, Vec::new(), at)).transpose();
        }
        let Some(given) = distribute(&header.parameters, given.unwrap_or_default().to_vec()) else { return Ok(None) };
        let (mut deduction, written) = (Deduction::new(&header.parameters, given), &header.ty.parameters);
        let patterns = written.iter().chain(written.last().filter(|last| last.is_pack).into_iter().cycle());
        let agrees = self.within(header.open, |this| {
            operands.zip(patterns).all(|(operand, pattern)| {
                operand.is_none_or(|operand| this.deduce_from_operand(&mut deduction, &pattern.ty, operand))
            })
        });
        let is_open = |(parameter, found): (&TemplateParameter<'u>, &Option<Argument>)| {
            found.is_none() && parameter.default.is_none() && !parameter.is_pack
        };
        if !agrees || header.parameters.iter().zip(&deduction.found).any(is_open) {
            return Ok(None);
        }
        self.instantiate(header, deduction.found, at).map(Some)
    }

    pub fn instantiate(
        &mut self,
        header: &Header<'u>,
        given: Vec<Option<Argument>>,
        at: At<'u>,
    ) -> Result<Rc<Callee<'u>>> {
        let (declared, entry) = (header.declared, header.declared.entry);
        let key: (Key, Vec<_>) =
            (declared.key(), given.iter().map(|given| given.clone().unwrap_or(Argument::Pack(Vec::new()))).collect());
        if let Some(known) = self.callees.get(&key) {
            return Ok(known.clone());
        }
        let (scope, arguments) =
            self.nested(at, |this| this.bind_parameters(declared.scope, &header.parameters, given, at))?;
        let (parameters, result) = self.nested(at, |this| this.within(scope, |this| this.signature(&header.ty)))?;
        let written = header.ty.parameters.iter().filter(|parameter| !parameter.is_pack);
        let specificity = written.map(|parameter| type_specificity(&parameter.ty, &header.parameters)).sum();
        let owner = self.enclosing(declared.scope).into_iter().find_map(|scope| self.scope_at(scope).record);
        let callee = Rc::new(Callee {
            name: &entry.name,
            at: self.at(entry.at),
            flags: entry.flags,
            scope,
            ty: header.ty.clone(),
            parameters,
            result,
            owner: owner.filter(|_| !entry.flags.is_static && !entry.flags.is_friend),
            arguments,
            specificity: (!header.parameters.is_empty()).then_some(specificity),
            declared: Some(declared),
            body: entry.body().map(|(initializers, statements)| (self.cursor(initializers), self.cursor(statements))),
        });
        self.callees.insert(key, callee.clone());
        Ok(callee)
    }

    /// The types of the parameters and, unless the body tells it, of the result.
    pub fn signature(&mut self, ty: &FunctionType<'u>) -> Result<(Vec<Type>, Option<Type>)> {
        let mut parameters = Vec::new();
        for parameter in &ty.parameters {
            match parameter.is_pack {
                true => parameters.extend(self.expand(parameter.at, |this| this.parameter_type(&parameter.ty))?),
                false => parameters.push(self.parameter_type(&parameter.ty)?),
            }
        }
        let result = match &ty.result {
            result if has_auto(result) => None,
            // It may name the parameters.
            result @ TypeExpr::Decltype(_) => Some(self.apart(true, |this| {
                this.in_new_scope(|this| {
                    let operands: Vec<_> = parameters.iter().map(|ty| this.placeholder(&ty.reference(false))).collect();
                    this.bind_function_parameters(ty, &parameters, operands);
                    this.resolve_type(result)
                })
            })?),
            result => Some(self.resolve_type(result)?.unqualified()),
        };
        Ok((parameters, result))
    }

    pub fn parameter_type(&mut self, written: &TypeExpr<'u>) -> Result<Type> {
        let ty = self.resolve_type(written)?;
        Ok(if matches!(ty.kind, Kind::Array(..) | Kind::Function(_)) { ty.decayed() } else { ty })
    }
}

/// `template <> …`, which takes no part in overloading.
pub(super) fn is_specialization(declared: Declared<'_>) -> bool {
    declared.entry.templates.iter().any(|tokens| tokens.is_empty())
}
