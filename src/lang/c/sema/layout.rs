//! C's sizes and alignments, and where the fields of a class lie.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::lookup::Declared;
use super::record::LANES;
use super::types::{Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{self, EntryKind, TemplateArgument, TypeExpr};
use crate::lang::c::tokens::{At, Cursor};

/// The largest type. Device memory is reached through pointers, so no real one comes close.
const LARGEST: u32 = 1 << 28;

const PACKED: &str = "packed structs whose fields are not aligned";

#[derive(Default)]
pub(super) struct Layout<'u> {
    pub size: Size,
    /// Without the padding at its end.
    pub data_bytes: u32,
    /// The bases, and then the fields.
    pub fields: Vec<Field<'u>>,
    pub is_union: bool,
    /// It has no data, and as a base takes no room.
    pub is_empty: bool,
    pub has_constructors: bool,
    /// Making one by default runs code.
    pub has_defaults: bool,
    /// It or a part of it has a copy constructor, or an assignment operator, of its own.
    pub has_copy_constructor: bool,
    pub has_assignment: bool,
    /// That assignment operator is not only a part's.
    pub declares_assignment: bool,
    pub has_addresses: bool,
    pub has_hidden_fields: bool,
}

#[derive(Clone)]
pub(super) struct Field<'u> {
    /// Empty for a base and for an anonymous member.
    pub name: &'u str,
    pub ty: Type,
    pub offset: u32,
    pub is_base: bool,
    pub is_mutable: bool,
    /// The tokens from its default initializer on.
    pub default: Option<Cursor<'u>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub bytes: u32,
    pub alignment: u32,
}

impl Layout<'_> {
    /// After the last field.
    pub fn pad(&mut self, alignment: u32) {
        self.data_bytes = self.size.bytes;
        self.size = Size { bytes: self.size.bytes.max(1).next_multiple_of(alignment), alignment };
    }

    /// GCC and Clang put a derived class's fields in the padding of a base that is more than a struct of C.
    fn lends_padding(&self) -> bool {
        let has_base = self.fields.iter().any(|field| field.is_base);
        self.data_bytes < self.size.bytes
            && (self.has_constructors || self.has_defaults || self.has_assignment || self.has_hidden_fields || has_base)
    }
}

impl<'u> Field<'u> {
    pub fn new(name: &'u str, ty: Type) -> Self {
        Self { name, ty, offset: 0, is_base: false, is_mutable: false, default: None }
    }
}

impl<'u> Sema<'u> {
    /// Where `base` lies in `record`, which derives from it.
    pub fn base_offset(&mut self, record: RecordId, base: RecordId, at: At<'u>) -> Result<u32> {
        if record != base {
            for field in self.layout(record, at)?.fields.iter().filter(|field| field.is_base) {
                if let Some(inner) = field.ty.record().filter(|&inner| self.derives(inner, base)) {
                    return Ok(field.offset + self.base_offset(inner, base, at)?);
                }
            }
        }
        Ok(0)
    }

    /// A field of the class itself, of its anonymous members or of its vector, with its offset in the class.
    pub fn field(&mut self, record: RecordId, name: &str, at: At<'u>) -> Result<Option<Field<'u>>> {
        for field in self.layout(record, at)?.fields.iter().filter(|field| !field.is_base) {
            match field.ty.record() {
                _ if field.name == name => return Ok(Some(field.clone())),
                Some(inner)
                    if field.name.is_empty()
                        && let Some(found) = self.field(inner, name, at)? =>
                {
                    return Ok(Some(Field { offset: field.offset + found.offset, ..found }));
                }
                _ => {}
            }
        }
        let lane = self.records[record.0]
            .vector
            .as_ref()
            .and_then(Type::vector)
            .zip((0..).zip(LANES).find(|&(_, lane)| lane == name));
        Ok(lane.map(|((ty, _), (index, lane))| Field { offset: index * ty.bytes(), ..Field::new(lane, ty.into()) }))
    }

    pub fn size_of(&mut self, ty: &Type, at: At<'u>) -> Result<Size> {
        let natural = |bytes: u32| Size { bytes, alignment: bytes };
        Ok(match &ty.kind {
            _ if ty.is_address() => natural(8),
            Kind::Basic(basic) | Kind::Enum(_, basic) => natural(basic.bytes()),
            Kind::Vector(lane, count) if self.is_opencl() => {
                natural(lane.bytes() * u32::from(count.next_power_of_two()))
            }
            Kind::Vector(lane, 3) => Size { bytes: 3 * lane.bytes(), alignment: lane.bytes() },
            Kind::Vector(lane, count) => {
                let bytes = lane.bytes() * u32::from(*count);
                Size { bytes, alignment: bytes.min(16) }
            }
            Kind::Array(element, Some(length)) => {
                let element = self.size_of(element, at)?;
                Size { bytes: checked_size(u64::from(element.bytes) * u64::from(*length), at)?, ..element }
            }
            Kind::Record(record) => self.layout(*record, at)?.size,
            _ => return Err(self.error_about(at, "", ty, " has no size")),
        })
    }

    /// The layout of a class, or of the classes in an array.
    pub fn inner_layout(&mut self, ty: &Type, at: At<'u>) -> Result<Option<Rc<Layout<'u>>>> {
        match &ty.kind {
            Kind::Array(element, _) => self.inner_layout(element, at),
            _ => ty.record().map(|record| self.layout(record, at)).transpose(),
        }
    }

    pub fn has_addresses(&mut self, ty: &Type, at: At<'u>) -> Result<bool> {
        match &ty.kind {
            Kind::Array(element, _) => self.has_addresses(element, at),
            _ => Ok(ty.is_address() || self.inner_layout(ty, at)?.is_some_and(|layout| layout.has_addresses)),
        }
    }

    pub fn layout(&mut self, record: RecordId, at: At<'u>) -> Result<Rc<Layout<'u>>> {
        if let Some(layout) = &self.records[record.0].layout {
            return Ok(layout.clone());
        }
        let scope = self.members(record, at)?;
        if std::mem::replace(&mut self.records[record.0].is_being_laid_out, true) {
            return Err(self.error_about(at, "", &Kind::Record(record).into(), " contains itself"));
        }
        let layout = self.nested(at, |this| this.within(scope, |this| this.lay_out(record, at))).map(Rc::new);
        self.records[record.0].is_being_laid_out = false;
        self.records[record.0].layout = layout.as_ref().ok().cloned();
        layout
    }

    fn lay_out(&mut self, record: RecordId, at: At<'u>) -> Result<Layout<'u>> {
        let ((declared, definition), scope) = (self.definition_of(record, at)?, self.scope);
        let mut layout = Layout { is_union: definition.is_union, is_empty: true, ..Layout::default() };
        let is_packed = definition.is_packed || self.unit.packing_at(definition.at) == 1;
        let packing = if is_packed { 1 } else { self.unit.packing_at(definition.at) };
        let bases = self.records[record.0].bases.iter().map(|&base| Kind::Record(base).into());
        for base in self.records[record.0].vector.iter().cloned().chain(bases).collect::<Vec<_>>() {
            self.add_field(&mut layout, Field { is_base: true, ..Field::new("", base) }, 1, packing, at)?;
        }
        let mut names = FxHashSet::default();
        for entry in &self.scope_at(scope).outline.expect("a class has an outline").entries {
            let (member, at) = (Declared { scope, entry }, self.at(entry.at));
            match &entry.kind {
                _ if entry.flags.is_virtual => return Err(at.unsupported("virtual functions")),
                EntryKind::Record(inner) if inner.is_anonymous => {
                    let field = Field::new("", self.defined_type(member)?);
                    self.claim_field_names(&field, &mut names, at)?;
                    self.add_field(&mut layout, field, 1, packing, at)?;
                }
                EntryKind::Variable { .. } if !entry.flags.is_static => {
                    let (field, alignment) = self.declared_field(member)?;
                    self.claim_field_names(&field, &mut names, at)?;
                    self.add_field(&mut layout, field, alignment, packing, at)?;
                }
                _ if entry.is_defaulted_or_deleted() => {}
                EntryKind::Function { .. } => {
                    self.note_special_member(&mut layout, record, member, entry.name == declared.entry.name)?
                }
                EntryKind::Using { .. } => layout.has_constructors |= self.inherits_constructors(record, &entry.name),
                _ => {}
            }
        }
        layout.has_hidden_fields = self.has_hidden_fields(definition);
        let asked = [&definition.alignment, &self.records[record.0].alignment]
            .map(|range| range.as_ref().map(|range| self.cursor(range)));
        let alignment = layout.size.alignment.max(self.alignment(asked[0])?).max(self.alignment(asked[1])?);
        if packing != 0
            && !layout.size.bytes.is_multiple_of(layout.size.alignment.max(1))
            && packing < layout.size.alignment
        {
            return Err(self.at(definition.at).unsupported(PACKED));
        }
        layout.pad(alignment);
        Ok(layout)
    }

    /// Whether a field of the class that is the current scope is private or protected.
    fn has_hidden_fields(&self, definition: &syntax::Record) -> bool {
        let mut is_hidden = self.cursor(&(definition.at..definition.at + 1)).peek() == "class";
        let mut tokens = self.cursor(&definition.members.clone().unwrap_or_default());
        let entries = self.scope_at(self.scope).outline.iter().flat_map(|outline| &outline.entries);
        entries.filter(|entry| matches!(entry.kind, EntryKind::Variable { .. }) && !entry.flags.is_static).any(
            |field| {
                while !tokens.is_empty() && tokens.at < field.at {
                    if let (access @ ("public" | "protected" | "private"), ":") = (tokens.peek(), tokens.peek_ahead(1))
                    {
                        is_hidden = access != "public";
                    }
                    tokens.skip();
                }
                is_hidden
            },
        )
    }

    fn declared_field(&mut self, member: Declared<'u>) -> Result<(Field<'u>, u32)> {
        let (specifiers, declarator, rest) = self.declaration(member)?;
        if declarator.bit_width.is_some() {
            return Err(declarator.at.unsupported("bit-fields"));
        }
        let ty = match (self.resolve_type(&declarator.ty), &declarator.ty) {
            // It may point to a type of the host's, and then cannot be followed.
            (Err(_), TypeExpr::Pointer(_)) => Type::from(Kind::Void).pointer(),
            (ty, _) => ty?,
        };
        let default = matches!(rest.peek(), "=" | "{").then_some(rest);
        let field = Field { is_mutable: specifiers.flags.is_mutable, default, ..Field::new(&member.entry.name, ty) };
        Ok((field, self.alignment(declarator.alignment.or(specifiers.alignment))?))
    }

    /// `packing` is the most that a field is aligned to, or 0.
    pub fn add_field(
        &mut self,
        layout: &mut Layout<'u>,
        mut field: Field<'u>,
        asked: u32,
        packing: u32,
        at: At<'u>,
    ) -> Result<()> {
        let (size, inner) = (self.size_of(&field.ty, at)?, self.inner_layout(&field.ty, at)?);
        let (alignment, end) = (size.alignment.max(asked), if layout.is_union { 0 } else { layout.size.bytes });
        field.offset = end.next_multiple_of(alignment);
        if packing != 0 && end.next_multiple_of(alignment.min(packing)) != field.offset {
            return Err(at.unsupported(PACKED));
        }
        if !(field.is_base && inner.as_ref().is_some_and(|inner| inner.is_empty)) {
            let mut bytes = size.bytes;
            if let Some((base, inner)) = field.ty.record().zip(inner.as_ref())
                && field.is_base
                && inner.lends_padding()
            {
                bytes = *self.records[base.0].bytes_as_base.insert(inner.data_bytes);
            }
            layout.size.bytes = layout.size.bytes.max(checked_size(u64::from(field.offset) + u64::from(bytes), at)?);
            layout.is_empty = false;
        }
        layout.size.alignment = layout.size.alignment.max(alignment);
        layout.has_addresses |= self.has_addresses(&field.ty, at)?;
        layout.has_defaults |= field.default.is_some();
        if let Some(inner) = inner.filter(|_| !layout.is_union) {
            layout.has_defaults |= inner.has_defaults || inner.has_constructors;
            layout.has_copy_constructor |= inner.has_copy_constructor;
            layout.has_assignment |= inner.has_assignment;
        }
        layout.fields.push(field);
        Ok(())
    }

    fn note_special_member(
        &mut self,
        layout: &mut Layout<'u>,
        record: RecordId,
        member: Declared<'u>,
        is_constructor: bool,
    ) -> Result<()> {
        layout.has_constructors |= is_constructor;
        match &*member.entry.name {
            _ if self.is_host_only(member) => {}
            syntax::DESTRUCTOR if member.entry.body().is_some_and(|(_, statements)| statements.is_empty()) => {}
            syntax::DESTRUCTOR => return Err(self.at(member.entry.at).unsupported("destructors")),
            name if is_constructor || name == "operator=" => {
                let copies = self.plain_callee(member).is_ok_and(|callee| {
                    let first = callee.parameters.first().and_then(|first| first.without_reference().record());
                    callee.takes(1) && first == Some(record)
                });
                layout.has_copy_constructor |= copies && is_constructor;
                layout.declares_assignment |= copies && !is_constructor;
                layout.has_assignment |= layout.declares_assignment;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn alignment(&mut self, tokens: Option<Cursor<'u>>) -> Result<u32> {
        let Some(tokens) = tokens else { return Ok(1) };
        match self.parse_all(tokens, |parser| parser.template_argument())? {
            TemplateArgument::Value(value) => match u32::try_from(self.constant_integer(&value)?) {
                Ok(alignment) if alignment.is_power_of_two() && alignment <= LARGEST => Ok(alignment),
                _ => Err(value.at.error("an alignment is a power of two")),
            },
            _ => self.type_of_tokens(tokens).and_then(|ty| self.size_of(&ty, tokens.here())).map(|size| size.alignment),
        }
    }
}

fn checked_size(bytes: u64, at: At<'_>) -> Result<u32> {
    let fitting = u32::try_from(bytes).ok().filter(|&bytes| bytes <= LARGEST);
    fitting.ok_or_else(|| at.error(format!("a type has {bytes} bytes, but the limit is {LARGEST}")))
}
