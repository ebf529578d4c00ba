//! Finds the body of a function, or the value of a static member, that is given apart from its declaration.

use std::rc::Rc;

use super::callee::{Callee, is_specialization};
use super::lookup::{Declared, Entity, ScopeId, Want};
use super::template::flattened;
use super::types::RecordId;
use super::{Result, Sema};
use crate::lang::c::tokens::{At, TokenRange};

impl<'u> Sema<'u> {
    /// The callee that has the body: an explicit specialisation, itself, or a definition further on.
    pub fn definition(&mut self, callee: &Rc<Callee<'u>>, at: At<'u>) -> Result<Rc<Callee<'u>>> {
        let Some(declared) = callee.declared else { return Ok(callee.clone()) };
        if let Some(known) = self.definitions.get(&callee.scope) {
            return Ok(known.clone());
        }
        let (qualifier, mut best) = (self.qualifier_of(declared.scope), callee.body.is_some().then(|| callee.clone()));
        let is_wanted = |other: &Declared<'u>| {
            let is_same_scope = match &other.entry.qualifier {
                Some(written) => **written == *qualifier,
                None => other.scope == declared.scope || declared.entry.flags.is_friend,
            };
            // A specialisation belongs to a template that comes before it.
            let is_early = is_specialization(*other) && other.entry.at < declared.entry.at;
            is_same_scope
                && !is_early
                && other.entry.body().is_some()
                && (callee.body.is_none() || is_specialization(*other))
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
            let Some(bound) = self.with_class_arguments(class, declared.scope, &templates[0])? else { return Ok(None) };
            (scope, templates) = (bound, &templates[1..]);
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
            && defined.ty.object() == callee.ty.object()
            && (defined.result == callee.result || !is_specialization(other))
            && flattened(&callee.arguments).starts_with(&spelled);
        Ok(is_same.then(|| {
            Rc::new(Callee { owner: callee.owner, arguments: callee.arguments.clone(), ..(*defined).clone() })
        }))
    }

    /// A scope inside `members` where the parameters of a `template <…>` before a member are those of its class.
    fn with_class_arguments(
        &mut self,
        class: RecordId,
        members: ScopeId,
        written: &TokenRange,
    ) -> Result<Option<ScopeId>> {
        let (scope, (parameters, _)) = (self.new_scope(members), self.template_parameters(members, written)?);
        // A nested class has the parameters of the one around it.
        let mut around = self.enclosing(members).into_iter().filter_map(|scope| self.scope_at(scope).record);
        let class = around.find(|class| self.records[class.0].instance.is_some()).unwrap_or(class);
        let declared = self.records[class.0].declared.filter(|_| !parameters.is_empty());
        let Some((declared, tokens)) = declared.and_then(|class| Some((class, class.entry.templates.last()?))) else {
            return Ok(parameters.is_empty().then_some(scope));
        };
        let (own, _) = self.template_parameters(declared.scope, tokens)?;
        let arguments = self.records[class.0].instance.as_ref().map(|(_, arguments)| arguments.clone());
        if own.iter().any(|parameter| parameter.name.is_none())
            && arguments.as_ref().is_some_and(|it| it.len() == parameters.len())
        {
            let (given, at) = (arguments.into_iter().flatten().map(Some).collect(), self.at(written.start));
            return Ok(Some(self.bind_parameters(members, &parameters, given, at)?.0));
        }
        for (parameter, own) in parameters.iter().zip(own.iter()) {
            let entity = own.name.and_then(|name| self.scope_at(declared.scope).bindings.get(name)).cloned();
            self.scope_mut(scope).bindings.extend(parameter.name.zip(entity));
        }
        Ok((own.len() == parameters.len()).then_some(scope))
    }

    /// The definition, outside its class or namespace, of a variable that is declared without a value.
    pub fn variable_definition(&mut self, declared: Declared<'u>) -> Result<Option<Declared<'u>>> {
        let (class, mut best) = (self.scope_at(declared.scope).record, None);
        let owner = self.qualifier_of(declared.scope);
        let entries =
            self.enclosing(declared.scope).into_iter().flat_map(|scope| self.entries(scope, &declared.entry.name));
        for other in entries.filter(|other| other.entry.qualifier.as_deref() == Some(owner)).collect::<Vec<_>>() {
            let scope = match class.zip(other.entry.templates.first()) {
                Some((class, written)) => self.with_class_arguments(class, declared.scope, written)?,
                None => Some(declared.scope),
            };
            let Some(placed) = scope.map(|scope| Declared { scope, ..other }) else { continue };
            let is_own =
                class.is_none() || self.within(placed.scope, |this| this.names_class(placed, class)).unwrap_or(false);
            if is_own && (best.is_none() || is_specialization(other)) {
                best = Some(placed);
            }
        }
        Ok(best)
    }

    /// What stands before the last `::` in a definition of one of its members.
    fn qualifier_of(&self, scope: ScopeId) -> &'u str {
        let class = self.scope_at(scope).record.and_then(|record| self.records[record.0].declared);
        class.map_or(self.scope_at(scope).name, |class| &class.entry.name)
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
