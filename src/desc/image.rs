//! The formats, kinds and sizes of OpenCL's images, which lie in the same memory as CUDA's resources.

use super::{ArrayShape, Extent, Format, Scalar, Shape};
use crate::{Error, Result};

/// Which components an image's channels hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_channel_order")]
pub enum ChannelOrder {
    /// Reads as (r, 0, 0, 1).
    R,
    /// Reads as (0, 0, 0, a).
    A,
    /// Reads as (r, g, 0, 1).
    Rg,
    /// Reads as (r, 0, 0, a).
    Ra,
    /// Red first.
    Rgba,
    /// Blue first.
    Bgra,
    /// Alpha first.
    Argb,
    /// Reads as (i, i, i, i).
    Intensity,
    /// Reads as (l, l, l, 1).
    Luminance,
    /// Red first, with sRGB-encoded colours.
    Srgba,
}

impl ChannelOrder {
    /// For each of r, g, b and a: the stored channel that it reads, or its constant.
    pub(crate) fn swizzle(self) -> &'static str {
        match self {
            Self::R => "x001",
            Self::A => "000x",
            Self::Rg => "xy01",
            Self::Ra => "x00y",
            Self::Rgba | Self::Srgba => "xyzw",
            Self::Bgra => "zyxw",
            Self::Argb => "yzwx",
            Self::Intensity => "xxxx",
            Self::Luminance => "xxx1",
        }
    }
}

/// The type of an image's channels. Normalized types and floats are read by `read_imagef`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_channel_type")]
#[expect(missing_docs, reason = "they are OpenCL's own names")]
pub enum ChannelType {
    SnormInt8,
    SnormInt16,
    UnormInt8,
    UnormInt16,
    SignedInt8,
    SignedInt16,
    SignedInt32,
    UnsignedInt8,
    UnsignedInt16,
    UnsignedInt32,
    HalfFloat,
    Float,
}

impl ChannelType {
    fn scalar(self) -> Scalar {
        match self {
            Self::SnormInt8 | Self::SignedInt8 => Scalar::I8,
            Self::SnormInt16 | Self::SignedInt16 => Scalar::I16,
            Self::UnormInt8 | Self::UnsignedInt8 => Scalar::U8,
            Self::UnormInt16 | Self::UnsignedInt16 => Scalar::U16,
            Self::SignedInt32 => Scalar::I32,
            Self::UnsignedInt32 => Scalar::U32,
            Self::HalfFloat => Scalar::F16,
            Self::Float => Scalar::F32,
        }
    }

    pub(crate) fn is_normalized(self) -> bool {
        matches!(self, Self::SnormInt8 | Self::SnormInt16 | Self::UnormInt8 | Self::UnormInt16)
    }
}

/// The format of an [`Image`](crate::Image).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_image_format")]
pub struct ImageFormat {
    /// Which components the channels hold.
    pub order: ChannelOrder,
    /// The type of each channel.
    pub channel_type: ChannelType,
}

impl ImageFormat {
    /// The channels as they lie in memory.
    pub fn stored(self) -> Result<Format> {
        if self.order == ChannelOrder::Srgba && self.channel_type != ChannelType::UnormInt8 {
            return Err(Error::ImageFormat { format: self, rule: "sRGB channels are `UnormInt8`" });
        }
        let channels = "xyzw".chars().filter(|&channel| self.order.swizzle().contains(channel)).count();
        Format::new(self.channel_type.scalar(), channels as u32)
    }
}

/// The kind of an [`Image`](crate::Image).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_mem_object_type")]
#[expect(missing_docs, reason = "they are OpenCL's own names")]
pub enum ImageType {
    Image1D,
    Image1DBuffer,
    Image1DArray,
    Image2D,
    Image2DArray,
    Image3D,
}

impl ImageType {
    pub(crate) const ALL: [Self; 6] =
        [Self::Image1D, Self::Image1DBuffer, Self::Image1DArray, Self::Image2D, Self::Image2DArray, Self::Image3D];

    /// The type's name in a kernel.
    pub(crate) fn name(self) -> &'static str {
        ["image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t"][self as usize]
    }

    pub(crate) fn shape(self) -> Shape {
        [Shape::D1, Shape::Linear, Shape::D1Layered, Shape::D2, Shape::D2Layered, Shape::D3][self as usize]
    }

    /// The numbers in a coordinate: one for each axis, then the layer.
    pub(crate) fn coordinates(self) -> u32 {
        self.shape().rank() as u32 + u32::from(self.shape().is_stacked())
    }
}

/// The kind and size of an [`Image`](crate::Image).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cl_image_desc")]
pub struct ImageDesc {
    /// The kind of image.
    pub image_type: ImageType,
    /// The size in texels, with 0 for an unused axis. The depth of an image array counts its layers.
    pub extent: Extent,
    /// For an image over a buffer, the bytes from one row to the next. 0 means no gap.
    pub row_pitch: usize,
    /// For an image over a buffer, the bytes from one slice or layer to the next. 0 means no gap.
    pub slice_pitch: usize,
}

impl ImageDesc {
    /// An image with no gaps between its rows.
    pub fn new(image_type: ImageType, extent: impl Into<Extent>) -> Self {
        Self { image_type, extent: extent.into(), row_pitch: 0, slice_pitch: 0 }
    }

    /// Checks the extent against the type and the limits.
    pub(crate) fn validate(&self) -> Result<ArrayShape> {
        let (shape, extent) = (self.image_type.shape(), self.extent);
        let used = [true, shape.rank() > 1, shape.rank() > 2 || shape.is_stacked()];
        if [extent.width, extent.height, extent.depth].map(|size| size > 0) != used {
            let rule = "the axes that it uses are at least 1, and the others 0";
            return Err(Error::BadExtent { extent, kind: self.image_type.name(), rule });
        }
        shape.check_sizes(extent.sizes())?;
        Ok(ArrayShape { extent, layered: shape.is_stacked(), cubemap: false })
    }
}
