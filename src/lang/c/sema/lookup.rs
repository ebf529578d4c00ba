//! Scopes, and what names mean in them. A declaration is not looked at until its name is.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::operand::Operand;
use super::types::{HandleKind, Kind, RecordId, Type, type_of_name};
use super::{Result, Sema};
use crate::ImageType;
use crate::lang::c::syntax::{Entry, Name, NameKind, Names, Outline, Segment, TypeExpr};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(usize);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

/// A declaration, by its scope and a token of it.
pub(super) type Key = (ScopeId, u32);

#[derive(Default)]
pub(super) struct Scope<'u> {
    pub parent: Option<ScopeId>,
    /// Local names, template arguments, and what has been looked up in the outline.
    pub bindings: FxHashMap<&'u str, Entity<'u>>,
    pub outline: Option<&'u Outline>,
    pub record: Option<RecordId>,
    /// Of a namespace.
    pub name: &'u str,
    /// A class's bases, or the namespaces that are used. `None` until they are needed.
    pub inherited: Option<Vec<ScopeId>>,
    /// All its bases depend on its template arguments, so a plain name is looked for around it first.
    pub has_dependent_bases: bool,
}

impl<'u> Scope<'u> {
    pub fn global(outline: &'u Outline) -> Self {
        Self { outline: Some(outline), ..Self::default() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Declared<'u> {
    pub scope: ScopeId,
    pub entry: &'u Entry,
}

impl Declared<'_> {
    pub fn key(self) -> Key {
        (self.scope, self.entry.at)
    }
}

#[derive(Clone)]
pub(super) enum Entity<'u> {
    Type(Type),
    /// A local variable or a parameter, and whether it was declared as a reference.
    Local(Operand, bool),
    /// A variable that outlives a call.
    Global(Type, ObjectId),
    /// A scalar whose bits are known.
    Constant(Type, i64),
    /// A handle that is known.
    Handle(Type, ObjectId),
    Field(RecordId),
    Functions(Rc<[Declared<'u>]>),
    /// An index into the class, alias and variable templates.
    Template(usize),
    Namespace(ScopeId),
    Pack(Rc<[Entity<'u>]>, NameKind),
    /// A template's parameter, while its declaration is parsed, or a name of the compiler's own.
    Abstract(NameKind),
    /// Its own declaration is being looked at.
    Pending,
}

/// Before `::` and where a type must stand, other names do not hide types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Anything,
    Type,
}

impl Entity<'_> {
    pub fn is_value(&self) -> bool {
        matches!(
            self,
            Self::Local(..)
                | Self::Global(..)
                | Self::Constant(..)
                | Self::Handle(..)
                | Self::Field(_)
                | Self::Functions(_)
        )
    }

    fn suits(&self, want: Want) -> bool {
        !matches!(self, Self::Pending) && (want == Want::Anything || !self.is_value())
    }
}

impl<'u> Sema<'u> {
    pub fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), ..Scope::default() });
        ScopeId(self.scopes.len() - 1)
    }

    pub fn scope_at(&self, scope: ScopeId) -> &Scope<'u> {
        &self.scopes[scope.0]
    }

    pub fn scope_mut(&mut self, scope: ScopeId) -> &mut Scope<'u> {
        &mut self.scopes[scope.0]
    }

    pub fn bind(&mut self, name: &'u str, entity: Entity<'u>) {
        self.scope_mut(self.scope).bindings.insert(name, entity);
    }

    /// The scope and all around it.
    pub fn enclosing(&self, scope: ScopeId) -> Vec<ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scope_at(scope).parent).collect()
    }

    /// The outline's entries of a name.
    pub fn entries(&self, scope: ScopeId, name: &str) -> impl Iterator<Item = Declared<'u>> + use<'u> {
        let found = self.scope_at(scope).outline.and_then(|outline| Some((outline, outline.by_name.get(name)?)));
        found.into_iter().flat_map(move |(outline, indexes)| {
            indexes.iter().map(move |&index| Declared { scope, entry: &outline.entries[index as usize] })
        })
    }

    /// What `scope` itself declares.
    fn find_own(&mut self, scope: ScopeId, name: &'u str, want: Want) -> Result<Option<Entity<'u>>> {
        match self.scope_at(scope).bindings.get(name) {
            Some(Entity::Pending) => Ok(None),
            Some(entity) if entity.suits(want) => Ok(Some(entity.clone())),
            _ if self.entries(scope, name).next().is_none() => {
                let is_inline = self.scope_at(scope).outline.is_some_and(|outline| outline.has_inline(name));
                Ok(is_inline.then_some(Entity::Namespace(scope)))
            }
            _ => Ok(self.declared_entity(scope, name, want)?.filter(|entity| entity.suits(want))),
        }
    }

    /// What the bases of a class, or the namespaces that a scope uses, declare.
    fn find_inherited(&mut self, scope: ScopeId, name: &'u str, want: Want) -> Result<Option<Entity<'u>>> {
        if self.scope_at(scope).outline.is_none() && self.scope_at(scope).inherited.is_none() {
            return Ok(None);
        }
        let (mut pending, mut next, mut found) = (self.inherited(scope)?, 0, None);
        while let Some(&other) = pending.get(next) {
            next += 1;
            match self.find_own(other, name, want)? {
                Some(entity) => found = Some(merged(found, entity)),
                None => self.inherited(other)?.into_iter().for_each(|further| {
                    pending.extend((!pending.contains(&further)).then_some(further));
                }),
            }
        }
        Ok(found)
    }

    fn inherited(&mut self, scope: ScopeId) -> Result<Vec<ScopeId>> {
        if let Some(inherited) = &self.scope_at(scope).inherited {
            return Ok(inherited.clone());
        }
        self.scope_mut(scope).inherited = Some(Vec::new());
        // A namespace that is unknown is the host's.
        for range in
            self.scope_at(scope).outline.iter().flat_map(|outline| &outline.used_namespaces).collect::<Vec<_>>()
        {
            _ = self.within(scope, |this| this.use_namespace(this.cursor(range)));
        }
        Ok(self.scope_at(scope).inherited.clone().unwrap_or_default())
    }

    pub fn use_namespace(&mut self, name: Cursor<'u>) -> Result<()> {
        let name = self.parse_all(name, |parser| parser.name())?;
        if let Some(Entity::Namespace(used)) = self.find_name(&name, Want::Type)? {
            self.scope_mut(self.scope).inherited.get_or_insert_default().push(used);
        }
        Ok(())
    }

    /// `scope::name`
    pub fn find_in(&mut self, scope: ScopeId, name: &'u str, want: Want) -> Result<Option<Entity<'u>>> {
        match self.find_own(scope, name, want)? {
            None => Ok(self
                .find_inherited(scope, name, want)?
                .or_else(|| self.predeclared(name).filter(|_| scope == ScopeId::GLOBAL))),
            found => Ok(found),
        }
    }

    /// Whether it is declared in a namespace, and later than the user's code at `at`.
    pub fn comes_after(&self, declared: Declared<'u>, at: At<'u>) -> bool {
        let is_namespace = declared.scope == ScopeId::GLOBAL || !self.scope_at(declared.scope).name.is_empty();
        is_namespace && declared.entry.at > at.index && std::ptr::eq(at.tokens, self.unit.tokens()) && !at.is_built_in()
    }

    /// An unqualified name.
    pub fn find(&mut self, name: &'u str, want: Want) -> Result<Option<Entity<'u>>> {
        self.find_at(name, want, None)
    }

    /// The functions of a namespace that is used join those further out, and hide none. Nor does what comes after `at`.
    fn find_at(&mut self, name: &'u str, want: Want, at: Option<At<'u>>) -> Result<Option<Entity<'u>>> {
        let (mut next, mut used, mut of_dependent_base) = (Some(self.scope), None, None);
        let mut brought_in = None;
        while let Some(scope) = next {
            next = self.scope_at(scope).parent;
            if let Some((at, first)) =
                at.filter(|_| next.is_some()).and_then(|at| Some((at, self.entries(scope, name).next()?)))
                && self.comes_after(first, at)
                && let outer @ Some(_) =
                    self.within(next.unwrap_or(scope), |this| this.find_at(name, want, Some(at)))?
            {
                return Ok(outer);
            }
            let (own, is_class) = (self.find_own(scope, name, want)?, self.scope_at(scope).record.is_some());
            if own.as_ref().is_none_or(|own| !is_class && matches!(own, Entity::Functions(_))) {
                match self.find_inherited(scope, name, want)? {
                    Some(functions @ Entity::Functions(_)) if !is_class => used = Some(merged(used, functions)),
                    Some(entity) if entity.is_value() && self.scope_at(scope).has_dependent_bases => {
                        of_dependent_base = Some(entity)
                    }
                    Some(entity) if own.is_none() && is_class => return Ok(Some(entity)),
                    Some(entity) if own.is_none() => brought_in = brought_in.or(Some((entity, self.inherited(scope)?))),
                    _ => {}
                }
            }
            // What a directive brings in counts as declared in the first scope that also holds its namespace.
            if let Some((entity, namespaces)) = &brought_in
                && namespaces.iter().any(|&namespace| self.enclosing(namespace).contains(&scope))
            {
                return Ok(Some(entity.clone()));
            }
            if let Some(own) = own {
                return Ok(Some(used.into_iter().fold(own, |own, used| merged(Some(own), used))));
            }
        }
        // Microsoft's compiler looks there too.
        Ok(used.or(of_dependent_base).or_else(|| self.predeclared(name)))
    }

    fn predeclared(&self, name: &str) -> Option<Entity<'u>> {
        let handle = match name {
            "__tf_texture" => HandleKind::Texture,
            "__tf_surface" => HandleKind::Surface,
            "__tf_vector" => return Some(Entity::Abstract(NameKind::TypeTemplate)),
            "__tf_access" | "__tf_bit_cast" => return Some(Entity::Abstract(NameKind::ValueTemplate)),
            "threadIdx" | "blockIdx" | "blockDim" | "gridDim" => return Some(Entity::Abstract(NameKind::Value)),
            "sampler_t" if self.is_opencl() => HandleKind::Sampler,
            _ => match ImageType::ALL.into_iter().find(|image| self.is_opencl() && image.name() == name) {
                Some(image) => HandleKind::Image(image),
                None => {
                    return type_of_name(name, self.is_opencl()).filter(|ty| ty.vector().is_some()).map(Entity::Type);
                }
            },
        };
        Some(Entity::Type(Kind::Handle(handle).into()))
    }

    /// What a name stands for, with the template arguments of its last segment not yet applied.
    pub fn find_name(&mut self, name: &Name<'u>, want: Want) -> Result<Option<Entity<'u>>> {
        let (last, path) = name.segments.split_last().expect("a name has a segment");
        let mut scope = name.is_global.then_some(ScopeId::GLOBAL);
        for segment in path {
            let found = self.find_segment(scope, segment, Want::Type)?.ok_or_else(|| self.unknown(segment, "name"))?;
            scope = Some(match self.applied(found, segment)? {
                Entity::Namespace(scope) => scope,
                Entity::Type(Type { kind: Kind::Record(record), .. }) => self.members(record, segment.at)?,
                Entity::Type(Type { kind: Kind::Enum(index, _), .. }) => self.enums[index].scope,
                // As in `sizeof(float4::x)`.
                Entity::Type(ty) if self.is_unevaluated && ty.vector().is_some() => {
                    let vector = self.placeholder(&ty.reference(false));
                    return self.swizzle(&vector, last.text, last.at).map(|lane| Some(Entity::Local(lane, false)));
                }
                _ => return Err(segment.at.error(format!("`{}` is no class, enum or namespace", segment.text))),
            });
        }
        self.find_segment(scope, last, want)
    }

    fn find_segment(
        &mut self,
        scope: Option<ScopeId>,
        segment: &Segment<'u>,
        want: Want,
    ) -> Result<Option<Entity<'u>>> {
        self.nested(segment.at, |this| match scope {
            Some(scope) => this.find_in(scope, segment.text, want),
            None => this.find_at(segment.text, want, Some(segment.at)),
        })
    }

    /// What a whole name stands for. A function keeps its template arguments for the call.
    pub fn entity(&mut self, name: &Name<'u>, want: Want) -> Result<Entity<'u>> {
        let last = name.last();
        let found = self.find_name(name, want)?;
        let found = found.ok_or_else(|| self.unknown(last, if want == Want::Type { "type" } else { "name" }))?;
        self.applied(found, last)
    }
}

/// Overloads add up. Of anything else, the first stays.
pub(super) fn merged<'u>(first: Option<Entity<'u>>, second: Entity<'u>) -> Entity<'u> {
    match (first, second) {
        (Some(Entity::Functions(first)), Entity::Functions(second)) => {
            let is_new = |other: &&Declared<'u>| first.iter().all(|known| known.key() != other.key());
            Entity::Functions(first.iter().chain(second.iter().filter(is_new)).copied().collect())
        }
        (first, second) => first.unwrap_or(second),
    }
}

impl<'u> Names<'u> for Sema<'u> {
    fn kind(&mut self, name: &Name<'u>) -> NameKind {
        match self.find_name(name, Want::Anything) {
            Ok(Some(Entity::Type(_))) => NameKind::Type,
            Ok(Some(Entity::Namespace(_))) => NameKind::Namespace,
            Ok(Some(Entity::Pack(_, kind) | Entity::Abstract(kind))) => kind,
            Ok(Some(Entity::Template(template))) if self.is_variable_template(template) => NameKind::ValueTemplate,
            Ok(Some(Entity::Template(_))) => NameKind::TypeTemplate,
            Ok(Some(Entity::Functions(functions)))
                if functions.iter().any(|function| !function.entry.templates.is_empty()) =>
            {
                NameKind::ValueTemplate
            }
            Ok(Some(_)) => NameKind::Value,
            Ok(None) | Err(_) => NameKind::Unknown,
        }
    }

    fn is_member_template(&mut self, name: &str) -> bool {
        self.unit.member_templates().contains(name)
    }

    fn is_vector(&mut self, ty: &TypeExpr<'u>) -> bool {
        self.resolve_type(ty).is_ok_and(|ty| ty.vector().is_some())
    }
}
