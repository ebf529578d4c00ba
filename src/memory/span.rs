//! A box of an allocation's bytes, and the copies and fills that stay on the device.

use std::ops::Range;
use std::sync::Arc;

use super::transfer::{Place, transfer};
use super::{Allocation, Intent};
use crate::desc::Strides;
use crate::device::{Footprint, Note, Stream};
use crate::error::{at_most, within};
use crate::{ChannelFormatKind, Device, Error, Format, Result};

/// The largest element that a fill repeats.
const LARGEST_PATTERN: u64 = 4096;

#[derive(Clone)]
pub(crate) struct Span {
    pub allocation: Arc<Allocation>,
    pub strides: Strides,
    /// Bytes in a row, rows, layers.
    pub size: [u64; 3],
    /// The bytes after each row that belong to no element of the allocation.
    pub padding: u64,
    pub element_bytes: u64,
    /// `None` for elements that are no texels.
    pub format: Option<Format>,
    /// For elements of 64-bit numbers, their kind and their lanes.
    pub wide: Option<(ChannelFormatKind, u8)>,
    /// For a part of an array.
    pub in_array: Option<InArray>,
}

#[derive(Clone, Copy)]
pub(crate) struct InArray {
    pub level: u32,
    /// In bytes, rows and layers, as is the size of the level.
    pub corner: [u64; 3],
    pub level_size: [u64; 3],
}

impl Span {
    /// The kind, the bytes and the lanes of the numbers that its elements are, if they are.
    pub fn numbers(&self) -> Option<(ChannelFormatKind, u32, u8)> {
        let of_texels = self.format.map(|format| (format.scalar.kind(), format.scalar.bytes(), format.channels as u8));
        of_texels.or(self.wide.map(|(kind, lanes)| (kind, 8, lanes)))
    }

    /// New, zeroed bytes in one row.
    pub fn allocate(device: &Device, bytes: u128) -> Result<Self> {
        Ok(Self::whole(Allocation::new(device, bytes, None)?))
    }

    pub fn whole(allocation: Arc<Allocation>) -> Self {
        let size = [allocation.bytes, 1, 1];
        Self {
            allocation,
            strides: Strides::packed(size, 1),
            size,
            padding: 0,
            element_bytes: 1,
            wide: None,
            format: Some(Format::raw(1)),
            in_array: None,
        }
    }

    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    pub fn range(&self) -> Range<u64> {
        self.strides.range(self.size)
    }

    /// Padding counts with its row, so that replacing all elements leaves nothing failed.
    pub fn footprint(&self) -> Footprint {
        let ([row, rows, layers], failures) = (self.size, self.allocation.failures.clone());
        Footprint { failures, strides: self.strides, size: [row + self.padding, rows, layers] }
    }

    /// The bytes of its elements, without padding.
    pub fn bytes(&self) -> u64 {
        self.size.iter().product()
    }

    /// The size in elements.
    pub fn sizes(&self) -> [u64; 3] {
        [self.size[0] / self.element_bytes, self.size[1], self.size[2]]
    }

    /// The size in elements, as kernels count them.
    pub fn kernel_sizes(&self, element_bytes: u64) -> Result<[u32; 3]> {
        let sizes = [self.size[0] / element_bytes, self.size[1], self.size[2]];
        at_most("the number of elements along an axis of an argument", sizes.into_iter().max().unwrap_or(0), u32::MAX)?;
        Ok(sizes.map(|count| count as u32))
    }

    /// Its bytes as one row, with the padding of each of its own as far as the allocation goes.
    pub fn with_padding(&self) -> Self {
        let padded =
            self.strides.range([if self.size[0] == 0 { 0 } else { self.strides.row }, self.size[1], self.size[2]]);
        let size = [padded.end.min(self.allocation.bytes) - padded.start, 1, 1];
        let strides = Strides { offset: self.strides.offset, ..Strides::packed(size, 1) };
        Self { strides, size, ..Self::whole(self.allocation.clone()) }
    }

    /// The first bytes as a box with the caller's pitches.
    pub fn strided(&self, size: [u64; 3], row_pitch: u64, layer_pitch: u64) -> Result<Self> {
        let (strides, bytes) = Strides::checked(size, row_pitch, layer_pitch)?;
        within("bytes", 0_u64, bytes, self.size[0])?;
        let strides = Strides { offset: self.strides.offset, ..strides };
        Ok(Self { strides, size, padding: 0, in_array: None, ..self.clone() })
    }

    /// A part, in elements.
    pub fn elements(&self, first: [u64; 3], count: [u64; 3]) -> Result<Self> {
        for (axis, what) in ["columns", "rows", "layers"].into_iter().enumerate() {
            within(what, first[axis], count[axis], self.sizes()[axis])?;
        }
        let in_bytes = |[x, y, z]: [u64; 3]| [x * self.element_bytes, y, z];
        Ok(self.part(if count.contains(&0) { [0; 3] } else { in_bytes(first) }, in_bytes(count)))
    }

    /// A part that is known to lie within it, in bytes, rows and layers.
    pub fn part(&self, at: [u64; 3], size: [u64; 3]) -> Self {
        let moved = |array: InArray| InArray { corner: [0, 1, 2].map(|axis| array.corner[axis] + at[axis]), ..array };
        let padding = if size[0] > 0 && at[0] + size[0] == self.size[0] { self.padding } else { 0 };
        Self { strides: self.strides.at(at), size, padding, in_array: self.in_array.map(moved), ..self.clone() }
    }

    /// Where it lies in its allocation's home, if there is one.
    pub fn in_home(&self) -> Option<InArray> {
        self.in_array.filter(|_| self.allocation.home_format.is_some())
    }

    /// Lends the place of the box in the form that suits `intent`, to be read or to be written all over.
    pub(super) fn with_place<T>(
        &self,
        stream: &mut Stream<'_>,
        intent: Intent,
        use_place: impl FnOnce(&mut Stream<'_>, Place<'_>) -> Result<T>,
    ) -> Result<T> {
        stream.limit_notes()?;
        let use_place = |stream: &mut Stream<'_>, place: Place<'_>| {
            if intent == Intent::Read {
                stream.note(|| Note::Reads(self.footprint()));
                return use_place(stream, place);
            }
            let outcome = use_place(stream, place).inspect_err(|error| stream.note_failure(error));
            stream.note(|| Note::Overwrites(self.footprint()));
            outcome
        };
        match self.in_home() {
            Some(InArray { level, corner, level_size }) => {
                let covers_rows = self.size[0] == level_size[0] && (self.size[2] == 1 || self.size[1] == level_size[1]);
                let intent = if intent == Intent::Write && covers_rows { Intent::Overwrite } else { intent };
                let tile = self.allocation.home(stream, self.range(), intent)?;
                use_place(stream, Place::Tiled(&tile, level, corner))
            }
            None => {
                let chunks = self.allocation.linear(stream, self.range(), intent)?;
                use_place(stream, Place::Linear(&chunks, self.strides))
            }
        }
    }

    /// Either may be any shape of the same bytes, if it has no gaps.
    pub fn copy_from(&self, source: &Self) -> Result<()> {
        self.device().check_owns(source.device(), "the source of the copy")?;
        let reshaped = |span: &Self, size| {
            let fits =
                span.in_array.is_none() && span.strides.is_contiguous(span.size) && self.bytes() == source.bytes();
            fits.then(|| Self {
                strides: Strides { offset: span.strides.offset, ..Strides::packed(size, 1) },
                size,
                padding: 0,
                ..span.clone()
            })
        };
        if self.size != source.size {
            return match (reshaped(source, self.size), reshaped(self, source.size)) {
                (Some(source), _) => self.copy_from(&source),
                (_, Some(target)) => target.copy_from(source),
                _ => Err(Error::CopyShape { from: source.size, to: self.size }),
            };
        }
        if self.bytes() == 0 {
            return Ok(());
        }
        if self.overlaps(source) {
            let between = Self::allocate(self.device(), self.bytes().into())?;
            return between.copy_from(source).and_then(|()| self.copy_from(&between));
        }
        source.with_place(&mut self.device().stream(), Intent::Read, |stream, from| {
            self.with_place(stream, Intent::Write, |stream, to| transfer(stream, from, to, self.size))
        })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.range(), other.range());
        Arc::ptr_eq(&self.allocation, &other.allocation) && ours.start < theirs.end && theirs.start < ours.end
    }

    /// Repeats `pattern`, whose length divides that of a row.
    pub fn fill(&self, pattern: &[u8]) -> Result<()> {
        let length = at_most("the size in bytes of a value to fill with", pattern.len() as u64, LARGEST_PATTERN)?;
        let range = self.range();
        if range.is_empty() {
            return Ok(());
        }
        let is_whole_words = self.strides.is_contiguous(self.size) && (range.start | range.end).is_multiple_of(4);
        if is_whole_words && self.in_home().is_none() && pattern.iter().all(|&byte| byte == 0) {
            return self.with_place(&mut self.device().stream(), Intent::Write, |stream, place| {
                let Place::Linear(chunks, _) = place else { unreachable!("it is not in a home") };
                for slice in chunks.slices(range) {
                    stream.encoder().clear_buffer(slice.buffer(), slice.offset(), Some(slice.size()));
                }
                Ok(())
            });
        }
        // A period that is a multiple of 16 lets the kernel move its widest words.
        let repeats = if length * 16 <= LARGEST_PATTERN { 16 } else { 1 };
        let source = Self::allocate(self.device(), (length * repeats).into())?;
        source.write(&pattern.repeat(repeats as usize), source.strides)?;
        let mut stream = self.device().stream();
        let chunks = source.allocation.linear(&mut stream, source.range(), Intent::Read)?;
        let from = Place::Pattern { buffer: &chunks.buffers[0], period: source.size[0], phase: 0 };
        self.with_place(&mut stream, Intent::Write, |stream, to| transfer(stream, from, to, self.size))
    }
}
