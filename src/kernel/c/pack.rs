//! Lays an argument out as C lays out the type of its parameter or variable.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use half::f16;
use smallvec::SmallVec;

use crate::error::at_most;
use crate::kernel::argument::{Argument, Number, Value};
use crate::kernel::module::position;
use crate::lang::c::Kernel;
use crate::lang::ir::{DataKind, DataType};
use crate::memory::Span;
use crate::{ChannelFormatKind, Error, Result};

#[derive(Clone, Default)]
pub(super) struct Packed {
    pub bytes: SmallVec<[u8; 16]>,
    /// By their offset. One that is not here is null.
    handles: SmallVec<[(u32, Held); 1]>,
    /// The bytes that were given no value, which a kernel must not read.
    pub omitted: Vec<Range<u32>>,
}

/// What a pointer or a handle is given.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "nearly all are arguments, and a box would cost each launch")]
pub(super) enum Held {
    Argument(Argument),
    /// The elements that it points to, and their number.
    List(Arc<Packed>, u32),
    Omitted,
}

/// The way to a part of an argument. It is spelled only for an error.
#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    Name(&'a str),
    Field(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Field(whole, name) => write!(f, "{whole}.{name}"),
            Self::Index(whole, index) => write!(f, "{whole}[{index}]"),
        }
    }
}

impl Packed {
    pub fn zeros(ty: &DataType) -> Self {
        Self { bytes: smallvec::smallvec![0; ty.bytes as usize], ..Self::default() }
    }

    pub fn held(&self, offset: u32) -> &Held {
        const NULL: &Held = &Held::Argument(Argument::NULL);
        match self.handles.iter().find(|handle| handle.0 == offset) {
            Some((_, held)) => held,
            None if self.is_omitted(offset..offset + 1) => &Held::Omitted,
            None => NULL,
        }
    }

    pub fn word(&self, index: u32) -> u32 {
        self.bytes[4 * index as usize..].iter().take(4).rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
    }

    pub fn is_omitted(&self, bytes: Range<u32>) -> bool {
        self.omitted
            .iter()
            .any(|omitted| omitted.start <= bytes.start && bytes.end.min(self.bytes.len() as u32) <= omitted.end)
    }

    pub fn hold(&mut self, offset: u32, held: Held) {
        self.handles.retain(|handle| handle.0 != offset);
        self.handles.push((offset, held));
    }

    /// Adjacent ones merge, so that a word of several small fields counts.
    pub fn omit(&mut self, bytes: Range<u32>) {
        match self.omitted.last_mut() {
            Some(last) if last.end == bytes.start => last.end = bytes.end,
            _ => self.omitted.push(bytes),
        }
    }

    /// Gives the part at `offset`, which is of the type `ty`, its value.
    pub fn put(&mut self, offset: u32, ty: &Arc<DataType>, argument: &Argument, path: Path<'_>) -> Result<()> {
        let misfit = || Error::ArgumentType {
            name: path.to_string(),
            declared: format!("`{}`", ty.name),
            given: format!("{argument:?}"),
        };
        let bytes = &mut self.bytes[offset as usize..][..ty.bytes as usize];
        match (&ty.kind, &argument.0) {
            (DataKind::Pointer(Some(element)), Value::List(elements)) if element.handle_count() > 0 => {
                at_most(
                    format_args!("the number of handles in `{path}`"),
                    element.handle_count() * elements.len() as u64,
                    Kernel::MOST_HANDLES,
                )?;
                at_most(
                    format_args!("the size in bytes of `{path}`"),
                    u64::from(element.bytes) * elements.len() as u64,
                    1_u32 << 20,
                )?;
                let list = DataType::array(element, elements.len() as u32);
                let mut packed = Self::zeros(&list);
                packed.put(0, &list, argument, path)?;
                self.hold(offset, Held::List(Arc::new(packed), elements.len() as u32));
            }
            _ if ty.is_handle() => {
                let is_zero = matches!(argument.0, Value::Number(Number::Integer { value: 0, .. }));
                let argument = if is_zero { &Argument::NULL } else { argument };
                fits_handle(&ty.kind, &argument.0)
                    .then(|| self.hold(offset, Held::Argument(argument.clone())))
                    .ok_or_else(misfit)?;
            }
            (_, Value::Bytes(given)) => {
                (given.len() == bytes.len()).then(|| bytes.copy_from_slice(given)).ok_or_else(misfit)?;
                // What the host's pointers hold means nothing here.
                ty.visit_handles(offset, "", &mut |at, _, _| self.hold(at, Held::Omitted));
            }
            (DataKind::Bool | DataKind::Signed | DataKind::Unsigned | DataKind::Real, &Value::Number(number)) => {
                bytes.copy_from_slice(&bits_of(number, ty).ok_or_else(misfit)?.to_le_bytes()[..bytes.len()]);
            }
            (DataKind::Array { .. } | DataKind::Record { .. }, Value::List(elements)) => {
                return self.put_list(offset, ty, elements, path).and_then(|fits| fits.ok_or_else(misfit));
            }
            (DataKind::Array { is_vector: true, .. } | DataKind::Record { .. }, Value::Fields(given)) => {
                self.put_fields(offset, ty, given, path)?
            }
            // A wrapper of one field, such as `float1` or a `surface<>`, takes that field's value.
            _ if let [(_, at, only)] = &parts(ty)[..] => self.put(offset + at, only, argument, path)?,
            _ => return Err(misfit()),
        }
        Ok(())
    }

    /// `None` if the list is of another length.
    fn put_list(
        &mut self,
        offset: u32,
        ty: &Arc<DataType>,
        elements: &[Argument],
        path: Path<'_>,
    ) -> Result<Option<()>> {
        self.bytes[offset as usize..][..ty.bytes as usize].fill(0);
        self.handles.retain(|(at, _)| !(offset..offset + ty.bytes).contains(at));
        if let DataKind::Array { element, length, is_vector } = &ty.kind {
            // Numbers fill an array of arrays or of vectors from its start, as they do in C without inner braces.
            let (mut leaf, mut count) = (element, *length as usize);
            while let DataKind::Array { element, length, .. } = &leaf.kind
                && leaf.bytes == element.bytes * length
                && elements.iter().all(|element| matches!(element.0, Value::Number(_)))
            {
                (leaf, count) = (element, count * *length as usize);
            }
            // OpenCL's host gives a vector of three as one of four.
            let is_padded = *is_vector && elements.len() as u32 * leaf.bytes == ty.bytes;
            if !is_padded && (elements.len() > count || *is_vector && elements.len() < count) {
                return Ok(None);
            }
            return (0..)
                .zip(elements)
                .try_for_each(|(index, element)| {
                    self.put(offset + index * leaf.bytes, leaf, element, Path::Index(&path, index as usize))
                })
                .map(Some);
        }
        let fields = parts(ty);
        let wanted =
            if matches!(ty.kind, DataKind::Record { is_union: true, .. }) { fields.len().min(1) } else { fields.len() };
        if elements.len() != wanted {
            return Ok(None);
        }
        fields
            .iter()
            .zip(elements)
            .try_for_each(|((name, at, ty), element)| self.put(offset + at, ty, element, Path::Field(&path, name)))
            .map(Some)
    }

    fn put_fields(&mut self, offset: u32, ty: &DataType, given: &[(String, Argument)], path: Path<'_>) -> Result<()> {
        let fields = parts(ty);
        for (name, argument) in given {
            let (_, at, ty) = &fields[position("field", name, || fields.iter().map(|field| field.0))?];
            self.put(offset + at, ty, argument, Path::Field(&path, name))?;
        }
        if !matches!(ty.kind, DataKind::Record { is_union: true, .. }) {
            // With the padding after each.
            let ends = fields.iter().skip(1).map(|field| field.1).chain([ty.bytes]);
            let absent: Vec<_> =
                fields.iter().zip(ends).filter(|((name, ..), _)| given.iter().all(|given| given.0 != *name)).collect();
            absent.into_iter().for_each(|((_, at, _), end)| self.omit(offset + at..offset + end));
        }
        Ok(())
    }
}

/// The fields of a struct or the lanes of a vector, with their names and offsets.
fn parts(ty: &DataType) -> Vec<(&str, u32, &Arc<DataType>)> {
    match &ty.kind {
        DataKind::Record { fields, .. } => fields.iter().map(|field| (&*field.name, field.offset, &field.ty)).collect(),
        DataKind::Array { element, length, is_vector: true } => {
            (0..*length).zip(["x", "y", "z", "w"]).map(|(index, name)| (name, index * element.bytes, element)).collect()
        }
        _ => Vec::new(),
    }
}

/// The innermost part of `ty` that has a byte, after `path`.
pub(super) fn name_at(ty: &DataType, offset: u32, path: String) -> String {
    match (&ty.kind, parts(ty).into_iter().rfind(|part| part.1 <= offset)) {
        (_, Some((name, at, part))) => name_at(part, offset - at, format!("{path}.{name}")),
        (DataKind::Array { element, .. }, _) => {
            name_at(element, offset % element.bytes, format!("{path}[{}]", offset / element.bytes))
        }
        _ => path,
    }
}

fn bits_of(number: Number, ty: &DataType) -> Option<u64> {
    match (&ty.kind, ty.bytes) {
        (DataKind::Bool, _) => number.integer(false, 1).filter(|&bit| bit <= 1),
        (DataKind::Real, 2) => Some(f16::from_f64(number.real()).to_bits().into()),
        (DataKind::Real, 4) => Some(number.float().to_bits().into()),
        (DataKind::Real, _) => Some(number.real().to_bits()),
        (kind, bytes) => number.integer(*kind == DataKind::Signed, bytes),
    }
}

fn fits_handle(kind: &DataKind, value: &Value) -> bool {
    match (kind, value) {
        (DataKind::Pointer(pointee), Value::Memory(span)) => {
            span.in_array.is_none() && pointee.as_deref().is_none_or(|pointee| suits(span, pointee))
        }
        (DataKind::Image(declared), Value::Image(image)) => *declared == image.desc().image_type,
        (DataKind::Local, Value::Local(_)) | (DataKind::Sampler, Value::Sampler(_)) => true,
        (DataKind::Texture, Value::Texture(_)) | (DataKind::Surface, Value::Surface(_)) => true,
        (_, Value::Null) => !matches!(kind, DataKind::Local | DataKind::Sampler),
        _ => false,
    }
}

/// Bytes and structs go with anything. Other numbers must not be taken for floats that they are not, or the reverse.
fn suits(span: &Span, pointee: &DataType) -> bool {
    match (&pointee.kind, span.numbers().filter(|&(_, bytes, _)| bytes > 1)) {
        (DataKind::Array { element, .. }, _) => suits(span, element),
        (DataKind::Real, Some((kind, bytes, _))) => {
            bytes == pointee.bytes && (kind == ChannelFormatKind::Float || bytes == 2)
        }
        (DataKind::Signed | DataKind::Unsigned, Some((kind, bytes, _))) => {
            pointee.bytes == 1 || kind != ChannelFormatKind::Float || bytes == 2
        }
        _ => true,
    }
}
