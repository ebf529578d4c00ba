//! Where the texels of a resource lie among the bytes of its allocation.

use std::ops::Range;

use smallvec::SmallVec;

use super::{ArrayShape, Limits, Shape};
use crate::error::at_most;
use crate::{Error, Result};

/// The start of a box of bytes, and the distances between its rows and between its layers.
///
/// The box's size is kept beside it as `[bytes a row, rows, layers]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Strides {
    pub offset: u64,
    pub row: u64,
    pub layer: u64,
}

impl Strides {
    /// Rows that start at multiples of `alignment`, with no gap between layers.
    pub fn packed(size: [u64; 3], alignment: u64) -> Self {
        let row = size[0].next_multiple_of(alignment);
        Self { offset: 0, row, layer: row * size[1] }
    }

    /// A caller's pitches, and the bytes that the box then spans. A layer pitch of 0 means no gap.
    pub fn checked(size: [u64; 3], row: u64, layer: u64) -> Result<(Self, u64)> {
        if row < size[0] {
            return Err(Error::PitchTooSmall { pitch: row, what: "a row", bytes: size[0].into() });
        }
        let rows = u128::from(row) * u128::from(size[1]);
        if layer != 0 && u128::from(layer) < rows {
            return Err(Error::PitchTooSmall { pitch: layer, what: "a layer", bytes: rows });
        }
        let layer = rows.max(layer.into());
        let bytes = layer.saturating_mul(size[2].max(1).into()).max(row.into());
        at_most("the size in bytes", bytes, Limits::ALL.allocation_bytes)?;
        let strides = Self { offset: 0, row, layer: layer as u64 };
        Ok((strides, strides.range(size).end))
    }

    /// The same strides from another corner.
    pub fn at(self, [x, y, z]: [u64; 3]) -> Self {
        Self { offset: self.offset + x + y * self.row + z * self.layer, ..self }
    }

    /// From the first byte of the box to its last.
    pub fn range(self, size: [u64; 3]) -> Range<u64> {
        if size.contains(&0) {
            return self.offset..self.offset;
        }
        self.offset..self.at([size[0], size[1] - 1, size[2] - 1]).offset
    }

    /// How many bytes of a row, whole rows and whole layers of a box fit in `room` bytes.
    pub fn fitting(self, size: [u64; 3], room: u64) -> [u64; 3] {
        let count = |first: u64, pitch: u64| room.checked_sub(first).map_or(0, |rest| rest / pitch.max(1) + 1);
        [room, count(size[0], self.row), count((size[1] - 1) * self.row + size[0], self.layer)]
    }

    pub fn is_contiguous(self, size: [u64; 3]) -> bool {
        let range = self.range(size);
        range.end - range.start == size.iter().product::<u64>()
    }

    /// The largest power of two, at most `most`, that divides the start of each row.
    pub fn alignment(self, size: [u64; 3], most: u64) -> u64 {
        let used = |stride, count| if count > 1 { stride } else { 0 };
        1 << (self.offset | used(self.row, size[1]) | used(self.layer, size[2]) | most).trailing_zeros()
    }
}

/// One mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Level {
    pub strides: Strides,
    /// In texels, with 1 for an unused axis.
    pub sizes: [u32; 3],
}

/// A box of whole rows: its level, its first corner and its size.
pub(crate) type Rows = (usize, [u64; 3], [u64; 3]);

/// The mip levels of a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub shape: Shape,
    pub texel_bytes: u32,
    pub levels: SmallVec<[Level; 1]>,
}

impl Layout {
    /// The layout of an array: level after level, with rows padded as wgpu's copies want them.
    /// Narrow rows stay tight, since padding them could multiply the size by 256.
    pub fn of_array(array: ArrayShape, texel_bytes: u32, levels: u32) -> Result<Self> {
        let shape = array.validate()?;
        let alignment = u64::from(Limits::ALL.preferred_pitch_alignment);
        let mut layout = Self { shape, texel_bytes, levels: SmallVec::new() };
        let mut offset = 0;
        for level in 0..levels.clamp(1, array.full_levels()) {
            let sizes = array.level(level).extent.sizes();
            let size = layout.bytes(sizes);
            let strides = Strides { offset, ..Strides::packed(size, if size[0] < alignment { 4 } else { alignment }) };
            offset = (offset + strides.layer * size[2]).next_multiple_of(alignment);
            layout.levels.push(Level { strides, sizes });
        }
        Ok(layout)
    }

    pub fn single(shape: Shape, texel_bytes: u32, strides: Strides, sizes: [u32; 3]) -> Self {
        Self { shape, texel_bytes, levels: [Level { strides, sizes }].into() }
    }

    /// The size of level 0 in texels.
    pub fn sizes(&self) -> [u32; 3] {
        self.levels[0].sizes
    }

    /// A size in texels as `[bytes a row, rows, layers]`.
    pub fn bytes(&self, [width, height, depth]: [u32; 3]) -> [u64; 3] {
        [u64::from(width) * u64::from(self.texel_bytes), height.into(), depth.into()]
    }

    /// The bytes of all texels, without padding.
    pub fn texel_total(&self) -> u64 {
        self.levels.iter().map(|level| self.bytes(level.sizes).iter().product::<u64>()).sum()
    }

    /// From the first byte of level 0 to the last byte of the last level.
    pub fn range(&self) -> Range<u64> {
        let last = self.levels[self.levels.len() - 1];
        self.levels[0].strides.offset..last.strides.range(self.bytes(last.sizes)).end
    }

    /// The largest power of two, at most `most`, that divides the start of each row.
    pub fn alignment(&self, most: u64) -> u64 {
        self.levels.iter().fold(most, |most, level| level.strides.alignment(self.bytes(level.sizes), most))
    }

    /// Some of the levels and layers.
    pub fn select(&self, levels: Range<u32>, layers: Range<u32>) -> Self {
        let narrowed = |level: &Level| match self.shape.is_stacked() {
            true => Level {
                strides: level.strides.at([0, 0, layers.start.into()]),
                sizes: [level.sizes[0], level.sizes[1], layers.end - layers.start],
            },
            false => *level,
        };
        let levels = self.levels[levels.start as usize..levels.end as usize].iter().map(narrowed).collect();
        Self { shape: self.shape, texel_bytes: self.texel_bytes, levels }
    }

    /// From the start of the first row that `range` touches to the end of the last.
    pub fn whole_rows(&self, range: &Range<u64>) -> Option<Range<u64>> {
        let ranges =
            self.rows_in(range).into_iter().map(|(level, at, size)| self.levels[level].strides.at(at).range(size));
        ranges.reduce(|first, last| first.start..last.end)
    }

    /// The boxes of whole rows that hold the bytes in `range`.
    pub fn rows_in(&self, range: &Range<u64>) -> SmallVec<[Rows; 3]> {
        let mut boxes = SmallVec::new();
        for (index, Level { strides, sizes }) in self.levels.iter().enumerate().filter(|_| !range.is_empty()) {
            let [row_bytes, height, depth] = self.bytes(*sizes);
            // The number of rows, counted through the layers, that start before `address`.
            let rows_before = |address: u64| {
                let Some(distance) = address.checked_sub(strides.offset + 1) else { return 0 };
                let z = (distance / strides.layer).min(depth - 1);
                z * height + ((distance - z * strides.layer) / strides.row).min(height - 1) + 1
            };
            let (mut row, end) = (rows_before((range.start + 1).saturating_sub(row_bytes)), rows_before(range.end));
            while row < end {
                let (y, z) = (row % height, row / height);
                let layers = if y == 0 { (end - row) / height } else { 0 };
                let size =
                    if layers > 0 { [row_bytes, height, layers] } else { [row_bytes, (height - y).min(end - row), 1] };
                boxes.push((index, [0, y, z], size));
                row += size[1] * size[2];
            }
        }
        boxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_in_finds_exactly_the_rows_that_a_range_touches() {
        let strides = Strides { offset: 7, row: 5, layer: 17 };
        let layout = Layout::single(Shape::D3, 1, strides, [3, 3, 4]);
        let rows = |first: [u64; 3], size: [u64; 3]| {
            (0..size[2]).flat_map(move |z| (0..size[1]).map(move |y| [0, first[1] + y, first[2] + z]))
        };
        for start in 0..80 {
            for end in start + 1..80 {
                let found: Vec<_> =
                    layout.rows_in(&(start..end)).into_iter().flat_map(|(_, first, size)| rows(first, size)).collect();
                let touched = |at: &[u64; 3]| strides.at(*at).offset < end && strides.at(*at).offset + 3 > start;
                assert_eq!(found, rows([0; 3], [3, 3, 4]).filter(touched).collect::<Vec<_>>(), "{start}..{end}");
            }
        }
    }
}
