//! Arrays with mip levels.

use std::fmt;
use std::marker::PhantomData;

use super::{Array, ArrayMemory, Untyped};
use crate::error::within;
use crate::{ArrayShape, ChannelFormatDesc, Device, Format, ResourceViewDesc, Result, Texel, ViewFormat};

/// An array and its smaller levels, from [`Device::alloc_mipmapped`].
#[doc(alias = "hipMipmappedArray_t", alias = "cudaMipmappedArray_t", alias = "hipFreeMipmappedArray")]
pub struct MipmappedArray<T = Untyped> {
    pub(crate) memory: ArrayMemory,
    texel: PhantomData<fn() -> T>,
}

impl Device {
    /// Allocates `levels` zeroed levels, each half the size of the one before. As in CUDA, the count is brought
    /// within 1 and [`ArrayShape::full_levels`].
    #[doc(alias = "hipMallocMipmappedArray", alias = "cudaMallocMipmappedArray")]
    pub fn alloc_mipmapped<T: Texel>(&self, shape: impl Into<ArrayShape>, levels: u32) -> Result<MipmappedArray<T>> {
        ArrayMemory::new(self, T::FORMAT, shape.into(), levels).map(MipmappedArray::of)
    }

    /// As [`alloc_mipmapped`](Self::alloc_mipmapped), for a format that is known only at run time.
    pub fn alloc_mipmapped_untyped(
        &self,
        format: impl Into<ChannelFormatDesc>,
        shape: impl Into<ArrayShape>,
        levels: u32,
    ) -> Result<MipmappedArray> {
        ArrayMemory::new(self, format.into().try_into()?, shape.into(), levels).map(MipmappedArray::of)
    }
}

impl<T> MipmappedArray<T> {
    fn of(memory: ArrayMemory) -> Self {
        Self { memory, texel: PhantomData }
    }

    /// One level, as an array that shares its memory.
    #[doc(alias = "hipGetMipmappedArrayLevel", alias = "cudaGetMipmappedArrayLevel")]
    pub fn level(&self, level: u32) -> Result<Array<T>> {
        within("levels", level, 1_u32, self.levels().into()).map(|()| self.memory.level(level))
    }

    /// The number of levels.
    pub fn levels(&self) -> u32 {
        self.memory.levels()
    }

    /// The extent and the flags of level 0.
    pub fn shape(&self) -> ArrayShape {
        self.memory.shape
    }

    /// The format of its texels.
    pub fn format(&self) -> Format {
        self.memory.format
    }

    /// The same array, read and written as bytes.
    pub fn untyped(&self) -> MipmappedArray {
        MipmappedArray::of(self.memory.clone())
    }

    /// The same array as texels of `U`, which must be its format.
    pub fn typed<U: Texel>(&self) -> Result<MipmappedArray<U>> {
        self.memory.check_format(U::FORMAT).map(|()| MipmappedArray::of(self.memory.clone()))
    }

    /// The descriptor of a view of all of it, in a format of the same size.
    pub fn view(&self, format: impl Into<ViewFormat>) -> ResourceViewDesc {
        ResourceViewDesc::whole(format.into(), self.shape(), self.levels())
    }
}

impl<T> Clone for MipmappedArray<T> {
    fn clone(&self) -> Self {
        Self::of(self.memory.clone())
    }
}

impl<T> fmt::Debug for MipmappedArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MipmappedArray").field(&self.shape()).field(&self.format()).field(&self.levels()).finish()
    }
}
