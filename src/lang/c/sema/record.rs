//! Classes and unions: their definitions, members and bases.

use std::rc::Rc;

use super::lambda::Closure;
use super::layout::Layout;
use super::lookup::{Declared, Entity, ScopeId, Want};
use super::template::Argument;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{self, EntryKind, Outline};
use crate::lang::c::tokens::{At, TokenRange};

pub(super) const LANES: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Default)]
pub(super) struct Record<'u> {
    pub name: String,
    /// The template and the arguments that it is an instance of.
    pub instance: Option<(usize, Vec<Argument>)>,
    /// Its definition and the scope around that. An instance's is chosen when it is first needed.
    pub declared: Option<Declared<'u>>,
    pub closure: Option<Rc<Closure<'u>>>,
    pub scope: Option<ScopeId>,
    pub bases: Vec<RecordId>,
    /// The vector that it derives from directly. That lies at its start, and at the start of whatever derives from it.
    pub vector: Option<Type>,
    pub layout: Option<Rc<Layout<'u>>>,
    /// From a typedef.
    pub alignment: Option<TokenRange>,
    /// Set once a class derives from it whose fields may lie in its padding, which a copy must then spare.
    pub bytes_as_base: Option<u32>,
    pub is_being_laid_out: bool,
}

impl<'u> Record<'u> {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Takes the name of its typedef, if it has none, and the alignment.
    pub fn adopt(&mut self, name: &str, alignment: Option<TokenRange>) {
        if self.name.is_empty() {
            self.name = name.into();
        }
        self.alignment = alignment;
    }
}

impl<'u> Sema<'u> {
    pub fn add_record(&mut self, declared: Declared<'u>, instance: Option<(usize, Vec<Argument>)>) -> RecordId {
        let name = self.spell_instance(&declared.entry.name, instance.as_ref().map_or(&[], |(_, arguments)| arguments));
        self.records.push(Record { declared: instance.is_none().then_some(declared), instance, ..Record::new(name) });
        RecordId(self.records.len() - 1)
    }

    pub fn definition_of(&mut self, record: RecordId, at: At<'u>) -> Result<(Declared<'u>, &'u syntax::Record)> {
        if let Record { declared: None, instance: Some((template, arguments)), .. } = &self.records[record.0] {
            self.records[record.0].declared = Some(self.specialization(*template, &arguments.clone(), at)?);
        }
        match self.records[record.0].declared {
            Some(declared)
                if let EntryKind::Record(definition) = &declared.entry.kind
                    && definition.members.is_some() =>
            {
                Ok((declared, definition))
            }
            _ => Err(self.error_about(at, "", &Kind::Record(record).into(), " is declared but not defined")),
        }
    }

    /// The scope of a class's members.
    pub fn members(&mut self, record: RecordId, at: At<'u>) -> Result<ScopeId> {
        if let Some(scope) = self.records[record.0].scope {
            return Ok(scope);
        }
        let (declared, definition) = self.definition_of(record, at)?;
        let scope = self.new_scope(declared.scope);
        let outline = self.outline_of(definition, &declared.entry.name);
        let members = self.scope_mut(scope);
        (members.outline, members.record, members.inherited) = (Some(outline), Some(record), Some(Vec::new()));
        members.bindings.insert(&declared.entry.name, Entity::Type(Kind::Record(record).into()));
        self.bind_anonymous_members(scope, record, outline);
        self.records[record.0].scope = Some(scope);
        let is_dependent = |(tokens, _): &(TokenRange, bool)| {
            let (around, mut names) = (self.scope_at(declared.scope), self.cursor(tokens).words());
            self.records[record.0].instance.is_some() && names.any(|name| around.bindings.contains_key(name))
        };
        self.scope_mut(scope).has_dependent_bases = definition.bases.iter().all(is_dependent);
        let bases =
            self.nested(at, |this| this.within(declared.scope, |this| this.add_bases(record, scope, definition)));
        bases.map(|()| scope).inspect_err(|_| self.records[record.0].scope = None)
    }

    fn outline_of(&self, definition: &syntax::Record, name: &str) -> &'u Outline {
        let tokens = self.cursor(&definition.members.clone().unwrap_or_default());
        self.outlines.alloc(Outline::of(tokens, Some(name), self.is_opencl()))
    }

    fn bind_anonymous_members(&mut self, scope: ScopeId, record: RecordId, outline: &'u Outline) {
        for entry in &outline.entries {
            if let EntryKind::Record(inner) = &entry.kind
                && inner.is_anonymous
            {
                let inner = self.outline_of(inner, "");
                let fields = inner.entries.iter().filter(|entry| matches!(entry.kind, EntryKind::Variable { .. }));
                self.scope_mut(scope).bindings.extend(fields.map(|field| (&*field.name, Entity::Field(record))));
                self.bind_anonymous_members(scope, record, inner);
            }
        }
    }

    fn add_bases(&mut self, record: RecordId, scope: ScopeId, definition: &syntax::Record) -> Result<()> {
        for (index, (tokens, is_virtual)) in definition.bases.iter().enumerate() {
            let at = self.at(tokens.start);
            if *is_virtual {
                return Err(at.unsupported("virtual base classes"));
            }
            let ty = self.type_of_tokens(self.cursor(tokens))?;
            if let (0, Some((_, count))) = (index, ty.vector()) {
                let lanes = LANES.into_iter().take(count.into()).map(|lane| (lane, Entity::Field(record)));
                let outline = self.scope_at(scope).outline.expect("a class has an outline");
                self.scope_mut(scope).bindings.extend(lanes.filter(|(lane, _)| !outline.by_name.contains_key(*lane)));
                self.records[record.0].vector = Some(ty.unqualified());
                continue;
            }
            let base =
                ty.record().ok_or_else(|| at.unsupported(format_args!("deriving from `{}`", self.spell(&ty))))?;
            let members = self.members(base, at)?;
            if self.derives(base, record) {
                return Err(at.error("a class cannot derive from itself"));
            }
            if index > 0 && self.vector_base(base).is_some() {
                return Err(at.unsupported("a vector in any base but the first"));
            }
            self.records[record.0].bases.push(base);
            self.scope_mut(scope).inherited.get_or_insert_default().push(members);
        }
        Ok(())
    }

    /// The class and all its bases, nearest first, as far as they are known.
    pub fn lineage(&self, record: RecordId) -> Vec<RecordId> {
        let (mut lineage, mut next) = (vec![record], 0);
        while let Some(&derived) = lineage.get(next) {
            next += 1;
            self.records[derived.0]
                .bases
                .iter()
                .for_each(|base| lineage.extend((!lineage.contains(base)).then_some(*base)));
        }
        lineage
    }

    pub fn vector_base(&self, record: RecordId) -> Option<Type> {
        self.lineage(record).into_iter().find_map(|class| self.records[class.0].vector.clone())
    }

    pub fn derives(&self, record: RecordId, base: RecordId) -> bool {
        record == base || self.lineage(record).contains(&base)
    }

    /// Whether `using Base::name` names a base's constructors.
    pub fn inherits_constructors(&mut self, record: RecordId, name: &'u str) -> bool {
        let found = self.records[record.0].scope.map(|scope| self.within(scope, |this| this.find(name, Want::Type)));
        let Some(Ok(Some(Entity::Type(ty)))) = found else { return false };
        ty.record().is_some_and(|base| self.records[record.0].bases.contains(&base))
    }
}
