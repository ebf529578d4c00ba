//! Functions: their declarations, their instances, and where those are defined.

use std::rc::Rc;

use super::deduce::{Deduction, type_specificity};
use super::lookup::{Declared, Entity, Key, ScopeId, Want};
use super::operand::Operand;
use super::template::{Argument, distribute, flattened};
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
    specialized: Vec<TemplateArgument<'u>>,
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

    fn parse_header(&mut self, declared: Declared<'u>, template: Option<&std::ops::Range<u32>>) -> Result<Header<'u>> {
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

    fn instantiate(&mut self, header: &Header<'u>, given: Vec<Option<Argument>>, at: At<'u>) -> Result<Rc<Callee<'u>>> {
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

    /// The callee that has the body: an explicit specialisation, itself, or a definition further on.
    pub fn definition(&mut self, callee: &Rc<Callee<'u>>, at: At<'u>) -> Result<Rc<Callee<'u>>> {
        let Some(declared) = callee.declared else { return Ok(callee.clone()) };
        if let Some(known) = self.definitions.get(&callee.scope) {
            return Ok(known.clone());
        }
        let home = self.scope_at(declared.scope);
        let class = home.record.and_then(|record| self.records[record.0].declared).map(|class| &*class.entry.name);
        let (qualifier, mut best) = (class.unwrap_or(home.name), callee.body.is_some().then(|| callee.clone()));
        let is_wanted = |other: &Declared<'u>| {
            let is_same_scope = match &other.entry.qualifier {
                Some(written) => **written == *qualifier,
                None => other.scope == declared.scope || declared.entry.flags.is_friend,
            };
            is_same_scope && other.entry.body().is_some() && (callee.body.is_none() || is_specialization(*other))
        };
        let others: Vec<_> = self
            .enclosing(declared.scope)
            .into_iter()
            .flat_map(|scope| self.entries(scope, callee.name))
            .filter(is_wanted)
            .collect();
        for other in others {
            if let Ok(Some(defined)) = self.as_definition(callee, declared, other, at)
                && (best.is_none() || is_specialization(other))
            {
                best = Some(defined);
            }
        }
        let missing = || {
            self.unit.with_missing_includes(
                at.error(format!("`{}` is declared, but defined in none of the sources", callee.name)),
            )
        };
        let best = best.ok_or_else(missing)?;
        self.definitions.insert(callee.scope, best.clone());
        Ok(best)
    }

    /// `other` with the arguments of `callee`, if it is the same function.
    fn as_definition(
        &mut self,
        callee: &Callee<'u>,
        declared: Declared<'u>,
        other: Declared<'u>,
        at: At<'u>,
    ) -> Result<Option<Rc<Callee<'u>>>> {
        let (mut templates, mut scope) = (&other.entry.templates[..], self.new_scope(declared.scope));
        let class = self.scope_at(declared.scope).record.filter(|_| other.entry.qualifier.is_some());
        if let Some(class) = class
            && templates.len() > usize::from(callee.specificity.is_some())
        {
            let arguments =
                self.records[class.0].instance.as_ref().map(|(_, arguments)| flattened(arguments)).unwrap_or_default();
            let (parameters, _) = self.template_parameters(other.scope, &templates[0])?;
            if !parameters.is_empty() {
                let Some(given) = distribute(&parameters, arguments) else { return Ok(None) };
                scope = self.bind_parameters(declared.scope, &parameters, given, at)?.0;
            }
            templates = &templates[1..];
        }
        let placed = Declared { scope, ..other };
        if class.is_some() && !self.within(scope, |this| this.names_class(placed, class))?
            || templates.is_empty() != callee.specificity.is_none()
        {
            return Ok(None);
        }
        let header = self.parse_header(placed, templates.last())?;
        let given = match header.parameters.len() {
            0 => Vec::new(),
            count if count == callee.arguments.len() => callee.arguments.iter().cloned().map(Some).collect(),
            _ => return Ok(None),
        };
        let defined = self.instantiate(&header, given, at)?;
        let spelled = self.within(scope, |this| this.template_arguments(&header.specialized, at))?;
        let is_same = defined.has_parameters_of(callee)
            && defined.ty.is_const == callee.ty.is_const
            && (defined.result == callee.result || !is_specialization(other))
            && flattened(&callee.arguments).starts_with(&spelled);
        Ok(is_same.then(|| {
            Rc::new(Callee { owner: callee.owner, arguments: callee.arguments.clone(), ..(*defined).clone() })
        }))
    }

    /// Whether the name of a definition outside its class has this very class before its last `::`.
    fn names_class(&mut self, definition: Declared<'u>, class: Option<RecordId>) -> Result<bool> {
        let open = match definition.entry.templates.last() {
            Some(tokens) if definition.entry.templates.len() > 1 => self.template_parameters(self.scope, tokens)?.1,
            _ => self.scope,
        };
        let Ok((_, declarator, _)) = self.within(open, |this| this.declaration(definition)) else { return Ok(true) };
        let Some(mut name) = declarator.name else { return Ok(false) };
        name.segments.pop();
        Ok(name.segments.is_empty()
            || matches!(self.entity(&name, Want::Type)?, Entity::Type(ty) if ty.record() == class))
    }
}

/// `template <> …`, which takes no part in overloading.
pub(super) fn is_specialization(declared: Declared<'_>) -> bool {
    declared.entry.templates.iter().any(|tokens| tokens.is_empty())
}
