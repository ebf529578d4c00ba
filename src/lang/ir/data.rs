//! The types of parameters and variables, as much of them as the host needs to give them values.

use std::sync::Arc;

use crate::ImageType;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DataType {
    /// As C spells it.
    pub name: String,
    pub bytes: u32,
    pub kind: DataKind,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum DataKind {
    Bool,
    Signed,
    Unsigned,
    /// A half, a float or a double.
    Real,
    /// With what it points to, if that is known.
    Pointer(Option<Arc<DataType>>),
    /// OpenCL's pointer to local memory, whose size a launch gives.
    Local,
    Texture,
    Surface,
    Image(ImageType),
    Sampler,
    /// A vector too, whose lanes have names.
    Array {
        element: Arc<DataType>,
        length: u32,
        is_vector: bool,
    },
    Record {
        fields: Vec<DataField>,
        is_union: bool,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct DataField {
    pub name: String,
    pub offset: u32,
    pub ty: Arc<DataType>,
}

impl DataType {
    /// Whether it refers to an object.
    pub fn is_handle(&self) -> bool {
        use DataKind::{Image, Local, Pointer, Sampler, Surface, Texture};
        matches!(self.kind, Pointer(_) | Local | Texture | Surface | Image(_) | Sampler)
    }

    pub fn handle_count(&self) -> u64 {
        match &self.kind {
            DataKind::Array { element, length, .. } => element.handle_count().saturating_mul((*length).into()),
            DataKind::Record { fields, .. } => fields.iter().map(|field| field.ty.handle_count()).sum(),
            _ => self.is_handle().into(),
        }
    }

    /// Visits each handle in it, with its offset and its path after `path`.
    pub fn visit_handles(self: &Arc<Self>, offset: u32, path: &str, visitor: &mut impl FnMut(u32, &str, &Arc<Self>)) {
        match &self.kind {
            _ if self.handle_count() == 0 => {}
            DataKind::Array { element, length, .. } => (0..*length).for_each(|index| {
                element.visit_handles(offset + index * element.bytes, &format!("{path}[{index}]"), visitor);
            }),
            DataKind::Record { fields, .. } => fields.iter().for_each(|field| {
                field.ty.visit_handles(offset + field.offset, &format!("{path}.{}", field.name), visitor);
            }),
            _ => visitor(offset, path, self),
        }
    }

    pub fn array(element: &Arc<Self>, length: u32) -> Arc<Self> {
        let kind = DataKind::Array { element: element.clone(), length, is_vector: false };
        Arc::new(Self { name: format!("{}[{length}]", element.name), bytes: element.bytes * length, kind })
    }
}
