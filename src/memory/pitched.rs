//! Rows of linear memory that lie a pitch apart.

use bytemuck::Pod;

use super::region::region_handle;
use super::{Buffer, Region, Span};
use crate::desc::Strides;
use crate::error::at_most;
use crate::{Device, Extent, Limits, Result};

/// 2D or 3D memory with padded rows, from [`Device::alloc_pitched`] or [`Buffer::pitched`].
///
/// It dereferences to a [`Region`], which has the reads, writes and copies, and the [pitch](Region::pitch).
#[doc(alias = "hipPitchedPtr", alias = "cudaPitchedPtr")]
pub struct Pitched<T> {
    region: Region<T>,
}

region_handle!(Pitched);

impl Device {
    /// Allocates `height` zeroed rows of `width` elements.
    #[doc(alias = "hipMallocPitch", alias = "cudaMallocPitch")]
    pub fn alloc_pitched<T: Pod>(&self, width: u32, height: u32) -> Result<Pitched<T>> {
        self.alloc_pitched_3d(width, height, 1)
    }

    /// Allocates `depth` zeroed slices of `height` rows of `width` elements.
    #[doc(alias = "hipMalloc3D", alias = "cudaMalloc3D")]
    pub fn alloc_pitched_3d<T: Pod>(&self, width: u32, height: u32, depth: u32) -> Result<Pitched<T>> {
        let row = at_most(
            "the length of a row in bytes",
            u128::from(width) * size_of::<T>() as u128,
            Limits::ALL.allocation_bytes,
        )?;
        let size = [row, height.into(), depth.into()];
        let pitch = row.next_multiple_of(Limits::ALL.preferred_pitch_alignment.into());
        let (strides, _) = Strides::checked(size, pitch, 0)?;
        let rows = Span::allocate(self, (strides.layer * size[2]).into())?.strided(size, pitch, 0)?;
        Pitched::of(Span { padding: pitch - row, ..rows })
    }
}

impl<T: Pod> Pitched<T> {
    pub(super) fn of(span: Span) -> Result<Self> {
        Region::typed(span).map(|region| Self { region })
    }

    /// The part that starts at `origin`, with the same pitch: a resource or an argument of its own.
    pub fn window(&self, origin: [u32; 3], extent: impl Into<Extent>) -> Result<Self> {
        self.sub_box(origin, extent).map(|region| Self { region })
    }

    /// Its bytes with the padding of each row, as far as the allocation goes.
    pub fn bytes(&self) -> Result<Buffer<u8>> {
        Buffer::of(self.span.with_padding())
    }
}
