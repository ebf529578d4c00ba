//! Linear memory.

use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use super::region::region_handle;
use super::{Pitched, Region, Span};
use crate::error::within;
use crate::{Device, Error, Extent, Result};

/// A run of elements, from [`Device::alloc`]. Clones and slices share the memory, which is freed with the last of them.
///
/// It dereferences to a [`Region`], which has the reads, writes and copies.
#[doc(alias = "hipDeviceptr_t", alias = "cl_mem", alias = "hipFree")]
pub struct Buffer<T> {
    region: Region<T>,
}

region_handle!(Buffer);

impl Device {
    /// Allocates `len` zeroed elements.
    #[doc(alias = "hipMalloc", alias = "cudaMalloc", alias = "clCreateBuffer")]
    pub fn alloc<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::of(Span::allocate(self, len as u128 * size_of::<T>() as u128)?)
    }

    /// Allocates a buffer that holds `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.alloc(data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn of(span: Span) -> Result<Self> {
        Region::typed(span).map(|region| Self { region })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.size()[0]
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Some of the elements, from any one on: pointer arithmetic with a length.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let at = |bound: Bound<&usize>, open: usize, is_end: bool| match bound {
            Bound::Included(&index) => index as u128 + u128::from(is_end),
            Bound::Excluded(&index) => index as u128 + u128::from(!is_end),
            Bound::Unbounded => open as u128,
        };
        let (start, end) = (at(range.start_bound(), 0, false), at(range.end_bound(), self.len(), true));
        let (what, size) = ("elements", self.len() as u64);
        let count = end.checked_sub(start).ok_or(Error::OutOfRange { what, start, end, size })?;
        within(what, start, count, size)?;
        Ok(Self { region: Region::new(self.span.elements([start as u64, 0, 0], [count as u64, 1, 1])?) })
    }

    /// The same bytes as elements of another type, whose size divides theirs.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        Buffer::of(self.span.clone())
    }

    /// The first elements as rows that lie `pitch` bytes apart, with no further gap between slices.
    #[doc(alias = "make_hipPitchedPtr", alias = "make_cudaPitchedPtr")]
    pub fn pitched(&self, extent: impl Into<Extent>, pitch: usize) -> Result<Pitched<T>> {
        let [width, height, depth] = extent.into().sizes().map(u64::from);
        let size = [width.saturating_mul(self.span.element_bytes), height, depth];
        Pitched::of(self.span.strided(size, pitch as u64, 0)?)
    }
}
