//! Boxes of pixels: the tiles of an output, and the blocks of an input that they need.

use std::array::from_fn;

use crate::{AddressMode, Region, Result};

/// In an input that wraps, a block may run on over the far edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub corner: [u32; 3],
    pub size: [u32; 3],
}

impl Block {
    pub fn whole(size: [u32; 3]) -> Self {
        Self { corner: [0; 3], size }
    }

    /// The pixels of an input of `size` that the indexes from `first` to `last` stand for.
    pub fn addressed(first: [i64; 3], last: [i64; 3], size: [u32; 3], address: AddressMode) -> Self {
        let spans: [_; 3] = from_fn(|axis| addressed_span(first[axis], last[axis], size[axis].into(), address));
        Self {
            corner: spans.map(|[first, _]| first as u32),
            size: spans.map(|[first, last]| (last - first + 1) as u32),
        }
    }

    pub fn first(self) -> [i64; 3] {
        self.corner.map(i64::from)
    }

    pub fn last(self) -> [i64; 3] {
        from_fn(|axis| i64::from(self.corner[axis]) + i64::from(self.size[axis]) - 1)
    }

    pub fn pixels(self) -> u64 {
        self.size.into_iter().fold(1, |product: u64, size| product.saturating_mul(size.into()))
    }

    /// The same block, counted from `origin`.
    pub fn from(self, origin: [u32; 3]) -> Self {
        Self { corner: from_fn(|axis| self.corner[axis] - origin[axis]), ..self }
    }

    pub fn of<T>(self, region: &Region<T>) -> Result<Region<T>> {
        region.sub_box(self.corner, self.size)
    }

    fn cut(self, axis: usize, length: u32) -> [Self; 2] {
        let [mut before, mut after] = [self; 2];
        before.size[axis] = length;
        after.corner[axis] += length;
        after.size[axis] -= length;
        [before, after]
    }

    /// A long axis is cut between workgroups.
    pub fn halves(self, axis: usize) -> Option<[Self; 2]> {
        const GRAIN: u32 = 64;
        let half = self.size[axis] / 2;
        (half > 0).then(|| self.cut(axis, if half > 2 * GRAIN { half.next_multiple_of(GRAIN) } else { half }))
    }

    /// Its parts that do not run over an edge of `size`, each with its corner in this block.
    pub fn unwrapped(self, size: [u32; 3]) -> Vec<(Self, [u32; 3])> {
        let mut parts = vec![self];
        for axis in (0..3).filter(|&axis| self.last()[axis] >= size[axis].into()) {
            parts = parts.into_iter().flat_map(|part| part.cut(axis, size[axis] - self.corner[axis])).collect();
        }
        let wrapped = |part: Self| Self { corner: from_fn(|axis| part.corner[axis] % size[axis]), ..part };
        parts.into_iter().map(|part| (wrapped(part), part.from(self.corner).corner)).collect()
    }

    /// Halves it until each part `fits` or is one pixel. Whole slices and rows stay together while more than `thinnest`
    /// of them are left.
    pub fn parts(self, thinnest: u32, fits: &dyn Fn(Self) -> bool) -> Vec<Self> {
        let thick = (0..3).rev().find(|&axis| self.size[axis] > thinnest);
        let longest = || (0..3).max_by_key(|&axis| self.size[axis]).unwrap_or(0);
        match self.halves(thick.unwrap_or_else(longest)).filter(|_| !fits(self)) {
            Some(halves) => halves.into_iter().flat_map(|half| half.parts(thinnest, fits)).collect(),
            None => vec![self],
        }
    }
}

fn addressed_span(first: i64, last: i64, size: i64, address: AddressMode) -> [i64; 2] {
    let length = last - first;
    match address {
        AddressMode::Clamp | AddressMode::Border => [first, last].map(|index| index.clamp(0, size - 1)),
        AddressMode::Wrap if length + 1 < size => [first.rem_euclid(size), first.rem_euclid(size) + length],
        AddressMode::Wrap => [0, size - 1],
        AddressMode::Mirror => {
            let [a, b] = [first, last].map(|index| index.rem_euclid(2 * size)).map(|at| at.min(2 * size - 1 - at));
            let passes = |edge: i64| (edge - first).rem_euclid(2 * size) <= length;
            [if passes(0) { 0 } else { a.min(b) }, if passes(size) { size - 1 } else { a.max(b) }]
        }
    }
}
