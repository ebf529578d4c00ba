//! Packs data whose axes are stored in another order or direction: Fortran's order, planes, and turned pictures.

use anyhow::Result;
use rayon::prelude::*;

use super::zeroed;

/// A box of this many elements is in the cache on both sides.
const ELEMENTS_IN_A_BOX: usize = 2048;
/// Enough bytes to be worth waking another thread for.
const BYTES_IN_A_TASK: usize = 1 << 20;
/// Slices that share the source's cache lines stay in one task.
const SLICES_IN_A_TASK: usize = 64;

/// An axis of the result, and how far a step along it moves in the source, in elements.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub size: usize,
    pub step: isize,
}

/// `axes` has the slowest first. One with a negative step starts at its far end.
pub(super) fn rearranged(source: &[u8], axes: &[Axis], element_bytes: usize) -> Result<Vec<u8>> {
    let mut result = zeroed(source.len())?;
    if result.is_empty() {
        return Ok(result);
    }
    let first: isize = axes.iter().map(|axis| (axis.size as isize - 1) * (-axis.step).max(0)).sum();
    let slice_bytes = source.len() / axes[0].size;
    let slices = SLICES_IN_A_TASK.max(BYTES_IN_A_TASK / slice_bytes);
    let strides: Vec<usize> =
        (1..=axes.len()).map(|next| axes[next..].iter().map(|axis| axis.size).product()).collect();
    result.par_chunks_mut(slices * slice_bytes).enumerate().for_each(|(task, part)| {
        let mut axes = axes.to_vec();
        axes[0].size = part.len() / slice_bytes;
        let from = first + (task * slices) as isize * axes[0].step;
        Copier { source, result: part, strides: &strides, element_bytes }.halve(&mut axes, from, 0);
    });
    Ok(result)
}

struct Copier<'a> {
    source: &'a [u8],
    result: &'a mut [u8],
    /// The result's, in elements.
    strides: &'a [usize],
    element_bytes: usize,
}

impl Copier<'_> {
    /// Halves the box along its longest axis until it is small, and then copies it row by row along that axis.
    fn halve(&mut self, axes: &mut [Axis], from: isize, to: usize) {
        let longest = (0..axes.len()).max_by_key(|&axis| axes[axis].size).unwrap_or(0);
        let Axis { size, step } = axes[longest];
        if axes.iter().map(|axis| axis.size).product::<usize>() <= ELEMENTS_IN_A_BOX {
            return self.rows(axes, longest, 0, from, to);
        }
        for (skipped, part) in [(0, size / 2), (size / 2, size - size / 2)] {
            axes[longest].size = part;
            self.halve(axes, from + skipped as isize * step, to + skipped * self.strides[longest]);
        }
        axes[longest].size = size;
    }

    fn rows(&mut self, axes: &[Axis], along: usize, outer: usize, from: isize, to: usize) {
        if outer == axes.len() {
            let (axis, stride) = (axes[along], self.strides[along]);
            // A constant length makes each copy one move.
            return match self.element_bytes {
                1 => self.row(axis, stride, from, to, 1),
                2 => self.row(axis, stride, from, to, 2),
                3 => self.row(axis, stride, from, to, 3),
                4 => self.row(axis, stride, from, to, 4),
                8 => self.row(axis, stride, from, to, 8),
                bytes => self.row(axis, stride, from, to, bytes),
            };
        }
        for index in 0..if outer == along { 1 } else { axes[outer].size } {
            let (from, to) = (from + index as isize * axes[outer].step, to + index * self.strides[outer]);
            self.rows(axes, along, outer + 1, from, to);
        }
    }

    #[inline(always)]
    fn row(&mut self, axis: Axis, stride: usize, from: isize, to: usize, bytes: usize) {
        for index in 0..axis.size {
            let (from, to) = ((from + index as isize * axis.step) as usize * bytes, (to + index * stride) * bytes);
            self.result[to..to + bytes].copy_from_slice(&self.source[from..from + bytes]);
        }
    }
}
