//! Turns the entries of an outline into what their names stand for.

use super::lookup::{Declared, Entity, ScopeId, Want, merged};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{self, Basic, Declarator, EntryKind, Outline, Specifiers};
use crate::lang::c::tokens::Cursor;

pub(super) struct Enum<'u> {
    pub name: &'u str,
    pub scope: ScopeId,
    pub is_scoped: bool,
}

impl<'u> Sema<'u> {
    pub fn declared_entity(&mut self, scope: ScopeId, name: &'u str, want: Want) -> Result<Option<Entity<'u>>> {
        let is_class = self.scope_at(scope).record.is_some();
        let is_function = |declared: &Declared<'u>| {
            matches!(declared.entry.kind, EntryKind::Function { .. } | EntryKind::Using { .. })
        };
        let is_tag = |declared: &Declared<'u>| matches!(declared.entry.kind, EntryKind::Record(_) | EntryKind::Enum(_));
        let is_value = |declared: &Declared<'u>| {
            matches!(
                declared.entry.kind,
                EntryKind::Function { .. } | EntryKind::Variable { .. } | EntryKind::Enumerator { .. }
            )
        };
        let is_elsewhere =
            |declared: &Declared<'u>| declared.entry.qualifier.is_some() || is_class && declared.entry.flags.is_friend;
        let mut entries: Vec<_> = self.entries(scope, name).filter(|declared| !is_elsewhere(declared)).collect();
        let shadows_value = want == Want::Type && entries.iter().any(is_value);
        entries.retain(|declared| !shadows_value || !is_value(declared));
        // The user's names hide texfetch's own, but functions overload them.
        let is_users = |declared: &Declared<'u>| match &declared.entry.kind {
            EntryKind::Record(record) if record.members.is_none() || record.specialization.is_some() => false,
            _ => !self.at(declared.entry.at).is_built_in(),
        };
        // Code for NVRTC declares the handles itself, as the integers that they are on CUDA.
        let is_handle = |declared: &Declared<'u>| {
            matches!(self.cursor(&declared.entry.declaration).peek_ahead(1), "__tf_texture" | "__tf_surface")
        };
        if entries.iter().any(is_handle) {
            entries.retain(is_handle);
        } else if !entries.iter().all(is_function) && entries.iter().any(is_users) {
            entries.retain(|declared| !self.at(declared.entry.at).is_built_in());
        }
        if entries.iter().any(is_value) {
            entries.retain(|declared| !is_tag(declared));
        } else if entries.iter().any(is_tag) {
            entries.retain(is_tag);
        }
        let Some(&first) = entries.first() else { return Ok(None) };

        let before = self.scope_mut(scope).bindings.insert(name, Entity::Pending);
        let entity = self.nested(self.at(first.entry.at), |this| this.within(scope, |this| this.entity_of(&entries)));
        match entity.as_ref().ok().cloned().flatten().filter(|_| !shadows_value).or(before) {
            Some(entity) => self.scope_mut(scope).bindings.insert(name, entity),
            None => self.scope_mut(scope).bindings.remove(name),
        };
        entity
    }

    fn entity_of(&mut self, entries: &[Declared<'u>]) -> Result<Option<Entity<'u>>> {
        let first = entries[0];
        let has_definition = |declared: &&Declared<'u>| match &declared.entry.kind {
            EntryKind::Record(record) => record.members.is_some(),
            EntryKind::Enum(definition) => !definition.enumerators.is_empty(),
            _ => !declared.entry.flags.is_extern,
        };
        let initialized = self.initialized_variable(entries)?;
        let defined = initialized.unwrap_or(*entries.iter().find(has_definition).unwrap_or(&first));
        Ok(Some(match &defined.entry.kind {
            EntryKind::Function { .. } | EntryKind::Using { .. } => return self.overloads(entries),
            _ if !first.entry.templates.is_empty() => {
                self.templates.push(entries.into());
                Entity::Template(self.templates.len() - 1)
            }
            EntryKind::Namespace(outline) => {
                let scope = self.new_scope(self.scope);
                (self.scope_mut(scope).outline, self.scope_mut(scope).name) = (Some(outline), &first.entry.name);
                Entity::Namespace(scope)
            }
            EntryKind::NamespaceAlias { target } => {
                let name = self.parse_all(self.cursor(target), |parser| parser.name())?;
                self.entity(&name, Want::Type)?
            }
            EntryKind::Record(_) | EntryKind::Enum(_) => Entity::Type(self.defined_type(defined)?),
            EntryKind::Enumerator { of } => {
                let outline = self.scope_at(first.scope).outline.expect("an entry is an outline's");
                let ty = self.defined_type(Declared { entry: &outline.entries[*of as usize], ..first })?;
                let Kind::Enum(index, _) = ty.kind else { unreachable!("an enumerator is an enum's") };
                return self.find_in(self.enums[index].scope, &first.entry.name, Want::Anything);
            }
            EntryKind::Variable { .. }
                if let Some(record) = self.scope_at(first.scope).record.filter(|_| !first.entry.flags.is_static) =>
            {
                Entity::Field(record)
            }
            EntryKind::Alias { .. } | EntryKind::Typedef { .. } | EntryKind::Variable { .. } => {
                self.alias_or_variable(defined)?
            }
        }))
    }

    /// In the current scope, which for a template has its arguments.
    pub fn alias_or_variable(&mut self, declared: Declared<'u>) -> Result<Entity<'u>> {
        match &declared.entry.kind {
            EntryKind::Alias { target } => self.type_of_tokens(self.cursor(target)).map(Entity::Type),
            EntryKind::Typedef { .. } => {
                let (specifiers, declarator, _) = self.declaration(declared)?;
                self.typedef(&specifiers, &declarator).map(Entity::Type)
            }
            _ => self.global_variable(declared),
        }
    }

    pub fn typedef(&mut self, specifiers: &Specifiers<'u>, declarator: &Declarator<'u>) -> Result<Type> {
        let ty = self.resolve_type(&declarator.ty)?;
        let alignment = declarator.alignment.or(specifiers.alignment);
        if let (Some(record), Some(name), syntax::TypeExpr::Definition(_)) =
            (ty.record(), &declarator.name, &declarator.ty)
        {
            self.records[record.0].adopt(name.segments[0].text, alignment.map(|alignment| alignment.range()));
        } else if alignment.is_some() && self.alignment(alignment)? > self.size_of(&ty, declarator.at)?.alignment {
            return Err(declarator.at.unsupported("a typedef that aligns another type further: align the field"));
        }
        Ok(ty)
    }

    /// Functions, with those that `using` brings in. That may bring in anything else instead.
    fn overloads(&mut self, entries: &[Declared<'u>]) -> Result<Option<Entity<'u>>> {
        let own: Vec<_> = entries
            .iter()
            .filter(|declared| matches!(declared.entry.kind, EntryKind::Function { .. }))
            .copied()
            .collect();
        let mut found = (!own.is_empty()).then(|| Entity::Functions(own.into()));
        for declared in entries {
            // What is not found is the host's.
            if let EntryKind::Using { target } = &declared.entry.kind
                && let Ok(name) = self.parse_all(self.cursor(target), |parser| parser.name())
                && let Ok(Some(entity)) = self.find_name(&name, Want::Anything)
            {
                found = Some(merged(found, entity));
            }
        }
        Ok(found)
    }

    /// The specifiers and the declarator of an entry, and the tokens after them.
    pub fn declaration(&mut self, declared: Declared<'u>) -> Result<(Specifiers<'u>, Declarator<'u>, Cursor<'u>)> {
        let mut cursor = self.cursor(&declared.entry.declaration);
        let specifiers = self.parse(&mut cursor, |parser| parser.specifiers())?;
        if let EntryKind::Typedef { declarator: Some(start) }
        | EntryKind::Variable { declarator: Some(start) }
        | EntryKind::Function { declarator: Some(start), .. } = declared.entry.kind
        {
            cursor.at = start;
        }
        let declarator = self.parse(&mut cursor, |parser| parser.declarator(&specifiers))?;
        Ok((specifiers, declarator, cursor))
    }

    /// A class, union or enum that is defined in a declaration's specifiers.
    pub fn type_of_definition(&mut self, tokens: Cursor<'u>) -> Result<Type> {
        if let Some(Entity::Type(ty)) = self.instances.get(&((self.scope, tokens.at), Vec::new())) {
            return Ok(ty.clone());
        }
        let outline: &Outline = self.outlines.alloc(Outline::of(tokens, None, self.is_opencl()));
        let entry = outline.entries.first().ok_or_else(|| tokens.expected("a class or an enum"))?;
        let ty = self.defined_type(Declared { scope: self.scope, entry })?;
        if self.scope_at(self.scope).outline.is_none() {
            self.bind(&entry.name, Entity::Type(ty.clone()));
            if let Kind::Enum(index, _) = ty.kind
                && !self.enums[index].is_scoped
            {
                let enumerators = self.scope_at(self.enums[index].scope).bindings.clone();
                self.scope_mut(self.scope).bindings.extend(enumerators);
            }
        }
        Ok(ty)
    }

    pub fn defined_type(&mut self, declared: Declared<'u>) -> Result<Type> {
        let keyword = match &declared.entry.kind {
            EntryKind::Record(record) => record.at,
            EntryKind::Enum(definition) => definition.at,
            _ => return Err(self.at(declared.entry.at).error("expected a class or an enum")),
        };
        let key = ((declared.scope, keyword), Vec::new());
        if let Some(Entity::Type(ty)) = self.instances.get(&key) {
            return Ok(ty.clone());
        }
        let EntryKind::Enum(definition) = &declared.entry.kind else {
            let ty: Type = Kind::Record(self.add_record(declared, None)).into();
            self.instances.insert(key, Entity::Type(ty.clone()));
            return Ok(ty);
        };
        let underlying = match &definition.underlying {
            Some(range) => self.type_of_tokens(self.cursor(range))?.integer(),
            None => Some(Basic::Int),
        };
        let underlying = underlying.ok_or_else(|| self.at(keyword).error("an enum counts in an integer type"))?;
        let scope = self.new_scope(declared.scope);
        self.enums.push(Enum { name: &declared.entry.name, scope, is_scoped: definition.is_scoped });
        let ty: Type = Kind::Enum(self.enums.len() - 1, underlying).into();
        self.instances.insert(key.clone(), Entity::Type(ty.clone()));
        let numbered = self.within(scope, |this| this.number_enumerators(definition, ty));
        match &numbered {
            Ok(ty) => self.instances.insert(key, Entity::Type(ty.clone())),
            Err(_) => self.instances.remove(&key),
        };
        numbered
    }

    /// Returns the enum's type, which is wider than `int` if its values are.
    fn number_enumerators(&mut self, definition: &syntax::Enum, mut ty: Type) -> Result<Type> {
        let (mut next, mut values) = (0, Vec::new());
        for (name, tokens) in &definition.enumerators {
            if let Some(tokens) = tokens {
                let value = self.parse_all(self.cursor(tokens), |parser| parser.assignment())?;
                next = self.constant_integer(&value)?;
            }
            let name = self.cursor(&(*name..name + 1)).peek();
            self.bind(
                name,
                Entity::Constant(if i32::try_from(next).is_ok() { Basic::Int } else { Basic::Long }.into(), next),
            );
            values.push((name, next));
            next = next.wrapping_add(1);
        }
        if let Kind::Enum(_, underlying) = &mut ty.kind
            && definition.underlying.is_none()
        {
            let all_fit = |fits: fn(i64) -> bool| values.iter().all(|&(_, value)| fits(value));
            if !all_fit(|value| i32::try_from(value).is_ok()) {
                *underlying = if all_fit(|value| u32::try_from(value).is_ok()) { Basic::UInt } else { Basic::Long };
            }
        }
        values.into_iter().for_each(|(name, value)| self.bind(name, Entity::Constant(ty.clone(), value)));
        Ok(ty)
    }
}
