//! Binds the chunks of linear forms.
//!
//! wgpu refuses one buffer as both read-only and writable, and assumes that bindings do not alias. So arguments that
//! share an allocation share its bindings, each with an offset of its own.

use std::ops::Range;
use std::sync::Arc;

use super::{Binder, Source};
use crate::access::{Binding, Form, Numbers, Program, Slot};
use crate::error::{aligned, at_most};
use crate::lang::Planned;
use crate::memory::{Allocation, Span};
use crate::texture::Fetchable;
use crate::{Error, Format, Result};

pub(super) struct LinearUse<'a> {
    pub demand: usize,
    pub allocation: &'a Arc<Allocation>,
    pub range: Range<u64>,
    pub writes: bool,
    /// `None` for a plain storage variable.
    pub words: Option<Words<'a>>,
}

pub(super) struct Words<'a> {
    /// What the element's size and the start of each row are multiples of.
    pub alignment: u32,
    /// It stores less than four bytes at a time.
    pub stores_parts: bool,
    pub is_atomic: bool,
    pub is_apart: bool,
    pub geometry: Geometry<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Geometry<'a> {
    Elements(&'a Span, Format),
    Texels(&'a Fetchable),
}

impl<'a> Binder<'a> {
    pub(super) fn storage(&mut self, span: &'a Span, writable: bool, name: &str) -> Result<Slot> {
        let (capabilities, range, allocation) = (self.device.capabilities(), span.range(), &span.allocation);
        let chunks = self.chunks_of(&range);
        if chunks.len() > 1 {
            return Err(Error::SplitStorage {
                name: name.to_owned(),
                bytes: range.end - range.start,
                chunks: chunks.len(),
            });
        }
        let alignment = capabilities.limits.min_storage_buffer_offset_alignment.into();
        aligned(format_args!("the start of `{name}`, a plain `var<storage>`,"), range.start, alignment)?;
        // Only past the end of the allocation are the other bytes of a last word nobody's.
        if range.end != allocation.bytes {
            aligned(format_args!("the length of `{name}`, a plain `var<storage>`,"), range.end - range.start, 4)?;
        }
        let start = range.start % capabilities.hardware.chunk_bytes;
        let part = Some(start..start + (range.end - range.start).next_multiple_of(4));
        self.linear.push(LinearUse { demand: self.planned.len(), allocation, range, writes: writable, words: None });
        let source = Source::Chunk { slot: self.bindings.len() as Slot, allocation, index: chunks.start, part };
        Ok(self.bind(Binding::Storage { writable }, source))
    }

    /// An empty range still needs a buffer to read zero from.
    fn chunks_of(&self, range: &Range<u64>) -> Range<usize> {
        let chunk_bytes = self.device.capabilities().hardware.chunk_bytes;
        if range.is_empty() {
            0..1
        } else {
            (range.start / chunk_bytes) as usize..range.end.div_ceil(chunk_bytes) as usize
        }
    }

    /// Completes the plan of a linear use, now that all who share its allocation are known.
    pub(super) fn bind_linear(&mut self, index: usize, name: &dyn Fn(usize) -> &'a str) -> Result<()> {
        let LinearUse { demand, allocation, ref range, ref words, .. } = self.linear[index];
        let sharing = || self.linear.iter().filter(|other| Arc::ptr_eq(other.allocation, allocation));
        let writable = sharing().any(|other| other.writes);
        let &Some(Words { alignment, is_apart, geometry, .. }) = words else {
            return match sharing().find(|other| other.demand != demand).filter(|_| writable) {
                Some(other) => {
                    Err(Error::AliasedStorage { plain: name(demand).to_owned(), other: name(other.demand).to_owned() })
                }
                None => Ok(()),
            };
        };
        let all_words =
            || sharing().filter_map(|other| other.words.as_ref()).filter(|words| words.is_apart == is_apart);
        let narrowest = all_words().map(|words| words.alignment).fold(16, u32::min);
        let stores_parts = all_words().any(|words| words.stores_parts);
        // A map stores whole words where it can, which is faster still.
        let is_atomic = writable && all_words().any(|words| words.is_atomic);
        let halves = stores_parts
            && !is_atomic
            && narrowest == 2
            && self.schedule.is_none()
            && self.device.capabilities().hardware.half_words;
        let atomic = is_atomic || stores_parts && !halves;
        let bytes = if halves {
            2
        } else if atomic {
            4
        } else {
            narrowest.max(4)
        };
        let binding = Binding::Words { bytes, writable, atomic };
        let (unit, range, indexes) = (alignment.min(bytes), range.clone(), self.chunks_of(range));

        let base = if range.is_empty() {
            range.start
        } else {
            indexes.start as u64 * self.device.capabilities().hardware.chunk_bytes
        };
        at_most(format_args!("the reach in bytes of `{}`", name(demand)), range.end - base, u64::from(unit) << 32)?;
        let chunks = indexes.map(|index| self.chunk(allocation, index, binding)).collect();
        let numbers = &mut self.numbers[demand];
        let mut levels = None;
        match geometry {
            Geometry::Elements(span, format) => {
                let length = ((range.end - range.start) / u64::from(format.bytes())).min(u32::MAX.into()) as u32;
                *numbers = Numbers { length, ..Numbers::linear(numbers.size, span.strides, base, unit) };
            }
            Geometry::Texels(Fetchable { texels, sampling, .. }) => {
                let mut placed =
                    texels.layout.levels.iter().map(|level| Numbers::linear(level.sizes, level.strides, base, unit));
                if sampling.mipmapped {
                    let mut table = [[0; 4]; Program::LEVELS];
                    table.iter_mut().zip(placed).for_each(|(row, at)| *row = [at.offset, at.pitch[0], at.pitch[1], 0]);
                    levels = Some(self.uniform(bytemuck::bytes_of(&table).to_vec(), name(demand))?);
                } else if let Some(at) = placed.next() {
                    (numbers.offset, numbers.pitch) = (at.offset, at.pitch);
                }
            }
        }
        if let Planned::Access(access) = &mut self.planned[demand] {
            access.form = Some(Form::Linear { chunks, unit, levels });
        }
        Ok(())
    }

    fn chunk(&mut self, allocation: &'a Arc<Allocation>, index: usize, binding: Binding) -> Slot {
        let known = self.sources.iter().find_map(|source| match *source {
            Source::Chunk { slot, allocation: other, index: at, part: None }
                if Arc::ptr_eq(other, allocation) && at == index && self.bindings[usize::from(slot)] == binding =>
            {
                Some(slot)
            }
            _ => None,
        });
        let slot = self.bindings.len() as Slot;
        known.unwrap_or_else(|| self.bind(binding, Source::Chunk { slot, allocation, index, part: None }))
    }
}
