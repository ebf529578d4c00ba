//! Describes a type for the host, which gives parameters and variables their values.

use std::sync::Arc;

use super::record::LANES;
use super::types::{HandleKind, Kind, RecordId, Type};
use super::{Result, Sema};
use crate::lang::c::Kernel;
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{DataField, DataKind, DataType, ObjectId, Sign};

/// How many pointers deep a type is described.
const DEEPEST_POINTER: usize = 3;

impl<'u> Sema<'u> {
    pub fn describe(&mut self, ty: &Type, at: At<'u>) -> Result<Arc<DataType>> {
        self.describe_within(ty, 0, at)
    }

    fn describe_within(&mut self, ty: &Type, pointers: usize, at: At<'u>) -> Result<Arc<DataType>> {
        let (name, bytes) = (self.spell(&ty.unqualified()), self.size_of(ty, at)?.bytes);
        let kind = self.nested(at, |this| {
            Ok(match &ty.kind {
                Kind::Basic(Basic::Bool) => DataKind::Bool,
                Kind::Basic(basic) if basic.is_real() => DataKind::Real,
                Kind::Basic(basic) | Kind::Enum(_, basic) => {
                    if basic.sign() == Sign::Signed {
                        DataKind::Signed
                    } else {
                        DataKind::Unsigned
                    }
                }
                Kind::Pointer(to) if to.qualifiers.is_local => DataKind::Local,
                Kind::Pointer(to) | Kind::Reference { to, .. } if pointers < DEEPEST_POINTER => {
                    let pointee = this.describe_within(to, pointers + 1, at).ok();
                    // No list could hold even one of a type with more.
                    DataKind::Pointer(pointee.filter(|pointee| pointee.handle_count() <= Kernel::MOST_HANDLES))
                }
                Kind::Handle(HandleKind::Texture) => DataKind::Texture,
                Kind::Handle(HandleKind::Surface) => DataKind::Surface,
                Kind::Handle(HandleKind::Sampler) => DataKind::Sampler,
                Kind::Handle(HandleKind::Image(image)) => DataKind::Image(*image),
                Kind::Record(record) => this.describe_record(*record, pointers, at)?,
                _ if let Some(element) = ty.element() => {
                    let (element, length) = (this.describe_within(&element, pointers, at)?, this.part_count(ty, at)?);
                    DataKind::Array { element, length, is_vector: ty.vector().is_some() }
                }
                _ => DataKind::Pointer(None),
            })
        })?;
        Ok(Arc::new(DataType { name, bytes, kind }))
    }

    /// The fields of bases come first, as the class's own.
    fn describe_record(&mut self, record: RecordId, pointers: usize, at: At<'u>) -> Result<DataKind> {
        let (layout, mut fields) = (self.layout(record, at)?, Vec::new());
        let is_built_in =
            self.records[record.0].declared.is_some_and(|declared| self.at(declared.entry.at).is_built_in());
        if is_built_in && matches!(&*self.records[record.0].name, "__half" | "half") {
            return Ok(DataKind::Real);
        }
        for field in &layout.fields {
            let ty = self.describe_within(&field.ty, pointers, at)?;
            match &ty.kind {
                DataKind::Record { fields: inherited, is_union: false } if field.name.is_empty() => {
                    fields.extend(inherited.iter().map(|inner| DataField {
                        name: inner.name.clone(),
                        offset: field.offset + inner.offset,
                        ty: inner.ty.clone(),
                    }))
                }
                DataKind::Array { element, length, .. } if field.is_base => {
                    fields.extend((0..*length).zip(LANES).map(|(index, name)| DataField {
                        name: name.into(),
                        offset: index * element.bytes,
                        ty: element.clone(),
                    }))
                }
                _ => fields.push(DataField { name: field.name.into(), offset: field.offset, ty }),
            }
        }
        Ok(DataKind::Record { fields, is_union: layout.is_union })
    }

    pub fn add_handles(&mut self, holder: ObjectId, ty: &Arc<DataType>, at: At<'u>) -> Result<()> {
        let (count, most) = (ty.handle_count(), Kernel::MOST_HANDLES);
        if count > most {
            return Err(at.error(format!("`{}` holds {count} pointers and handles, but the limit is {most}", ty.name)));
        }
        self.b.add_handles(holder, ty);
        Ok(())
    }
}
