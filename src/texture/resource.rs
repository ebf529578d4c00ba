//! What a texture can be made over.

use crate::error::aligned;
use crate::memory::Span;
use crate::{Array, Buffer, ChannelFormatDesc, Error, Extent, Format, MipmappedArray, Pitched, Result, Texel};

/// A texture's memory as HIP describes it, for ports and for formats known only at run time.
#[derive(Clone, Debug)]
#[doc(alias = "hipResourceDesc", alias = "cudaResourceDesc")]
pub enum ResourceDesc {
    /// An array, or one level of a mipmapped array.
    Array(Array),
    /// All levels of a mipmapped array.
    MipmappedArray(MipmappedArray),
    /// A typed buffer for `tex1Dfetch`, which ignores filter and address modes.
    Linear {
        /// Starts at the first texel.
        memory: Buffer<u8>,
        /// The format of the texels.
        format: ChannelFormatDesc,
        /// At most the length of `memory`.
        size_in_bytes: usize,
    },
    /// Rows of linear memory as a 2D texture.
    Pitch2D {
        /// Starts at the first texel.
        memory: Buffer<u8>,
        /// The format of the texels.
        format: ChannelFormatDesc,
        /// In texels.
        width: u32,
        /// In rows.
        height: u32,
        /// A multiple of the texel's size.
        pitch_in_bytes: usize,
    },
}

/// Memory that [`Device::texture`](crate::Device::texture) takes: a typed handle, or a [`ResourceDesc`].
pub trait Resource {
    /// The same memory as HIP describes it.
    fn resource_desc(&self) -> Result<ResourceDesc>;
}

impl Resource for ResourceDesc {
    fn resource_desc(&self) -> Result<ResourceDesc> {
        Ok(self.clone())
    }
}

impl<T> Resource for Array<T> {
    fn resource_desc(&self) -> Result<ResourceDesc> {
        Ok(ResourceDesc::Array(self.untyped()))
    }
}

impl<T> Resource for MipmappedArray<T> {
    fn resource_desc(&self) -> Result<ResourceDesc> {
        Ok(ResourceDesc::MipmappedArray(self.untyped()))
    }
}

impl<T: Texel> Resource for Buffer<T> {
    fn resource_desc(&self) -> Result<ResourceDesc> {
        let memory = self.cast::<u8>()?;
        Ok(ResourceDesc::Linear { size_in_bytes: memory.len(), memory, format: T::FORMAT.into() })
    }
}

impl<T: Texel> Resource for Pitched<T> {
    fn resource_desc(&self) -> Result<ResourceDesc> {
        let extent @ Extent { width, height, depth } = self.span.kernel_sizes(self.span.element_bytes)?.into();
        if depth != 1 {
            return Err(Error::BadExtent {
                extent,
                kind: "pitch2D resource",
                rule: "take one slice with `window`, or copy it to an array",
            });
        }
        Ok(ResourceDesc::Pitch2D {
            memory: self.bytes()?,
            format: T::FORMAT.into(),
            width,
            height,
            pitch_in_bytes: self.pitch(),
        })
    }
}

impl ResourceDesc {
    /// Moves the start of linear memory down to a multiple of `alignment`, and returns by how many bytes.
    pub(super) fn align_down(&mut self, alignment: u64) -> Result<usize> {
        let (Self::Linear { memory, format, .. } | Self::Pitch2D { memory, format, .. }) = self else { return Ok(0) };
        let (start, texel_bytes) = (memory.span.strides.offset, Format::try_from(*format)?.as_texel()?.bytes());
        aligned("the start of a texture's memory", start, texel_bytes.into())?;
        let offset = start % alignment;
        let whole = Buffer::<u8>::of(Span::whole(memory.span.allocation.clone()))?;
        *memory = whole.slice((start - offset) as usize..start as usize + memory.len())?;
        match self {
            Self::Linear { size_in_bytes, .. } => *size_in_bytes = size_in_bytes.saturating_add(offset as usize),
            Self::Pitch2D { width, .. } => *width = width.saturating_add(offset as u32 / texel_bytes),
            _ => {}
        }
        Ok(offset as usize)
    }
}
