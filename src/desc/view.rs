//! Resource views: an array read in another format, or only some of its levels and layers.

use std::fmt;
use std::ops::Range;

use super::{ArrayShape, Extent, Format, Scalar};
use crate::error::within;
use crate::{Error, Result};

/// A compressed format with blocks of 4 × 4 texels. Each block is one texel of the array under the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "they are the formats' own names")]
pub enum BlockFormat {
    Bc1,
    Bc2,
    Bc3,
    Bc4Unsigned,
    Bc4Signed,
    Bc5Unsigned,
    Bc5Signed,
    Bc6hUnsigned,
    Bc6hSigned,
    Bc7,
}

impl BlockFormat {
    /// Every block format.
    pub const ALL: [Self; 10] = [
        Self::Bc1,
        Self::Bc2,
        Self::Bc3,
        Self::Bc4Unsigned,
        Self::Bc4Signed,
        Self::Bc5Unsigned,
        Self::Bc5Signed,
        Self::Bc6hUnsigned,
        Self::Bc6hSigned,
        Self::Bc7,
    ];

    /// The format of the array that holds the blocks: two `u32` for BC1 and BC4, else four.
    pub fn stored(self) -> Format {
        Format::raw(if matches!(self, Self::Bc1 | Self::Bc4Unsigned | Self::Bc4Signed) { 8 } else { 16 })
    }

    /// The plain format that holds a decoded texel.
    pub(crate) fn decoded(self) -> Format {
        let (scalar, channels) = match self {
            Self::Bc1 | Self::Bc2 | Self::Bc3 | Self::Bc7 => (Scalar::U8, 4),
            Self::Bc4Unsigned => (Scalar::U16, 1),
            Self::Bc4Signed => (Scalar::I16, 1),
            Self::Bc5Unsigned => (Scalar::U16, 2),
            Self::Bc5Signed => (Scalar::I16, 2),
            Self::Bc6hUnsigned | Self::Bc6hSigned => (Scalar::F16, 4),
        };
        Format { scalar, channels }
    }
}

/// The format in which a view reads its array: one of 24 plain formats, or of 10 compressed ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "hipResourceViewFormat", alias = "cudaResourceViewFormat")]
pub enum ViewFormat {
    /// The same bytes as other channels.
    Plain(Format),
    /// Each texel of the array is a block, and fetches return floats.
    Compressed(BlockFormat),
}

impl ViewFormat {
    pub(crate) fn block(self) -> Option<BlockFormat> {
        match self {
            Self::Plain(_) => None,
            Self::Compressed(block) => Some(block),
        }
    }

    pub(crate) fn decoded(self) -> Format {
        match self {
            Self::Plain(format) => format,
            Self::Compressed(block) => block.decoded(),
        }
    }

    /// The extent of a view of this format over an array.
    pub(crate) fn extent(self, array: Extent) -> Extent {
        let scale = if self.block().is_some() { 4 } else { 1 };
        Extent { width: array.width * scale, height: array.height * scale, ..array }
    }
}

impl From<Format> for ViewFormat {
    fn from(format: Format) -> Self {
        Self::Plain(format)
    }
}

impl From<BlockFormat> for ViewFormat {
    fn from(block: BlockFormat) -> Self {
        Self::Compressed(block)
    }
}

impl fmt::Display for ViewFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(format) => format.fmt(f),
            Self::Compressed(block) => write!(f, "{block:?}"),
        }
    }
}

/// How a texture sees an array. [`Array::view`](crate::Array::view) gives one of the whole array, to start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "hipResourceViewDesc", alias = "cudaResourceViewDesc")]
pub struct ResourceViewDesc {
    /// A format with the array's texel size.
    pub format: ViewFormat,
    /// The array's own extent, with four times its width and height if the format is compressed.
    pub extent: Extent,
    /// The level that fetches know as 0.
    pub first_mipmap_level: u32,
    /// The last level. It may lie past the array's last.
    pub last_mipmap_level: u32,
    /// The layer that fetches know as 0. In a layered cubemap it counts faces, as in CUDA.
    pub first_layer: u32,
    /// The view has `last_layer - first_layer + 1` layers or cubemaps.
    pub last_layer: u32,
}

impl ResourceViewDesc {
    pub(crate) fn whole(format: ViewFormat, array: ArrayShape, levels: u32) -> Self {
        let layers = if array.layered { array.extent.depth / if array.cubemap { 6 } else { 1 } } else { 1 };
        Self {
            format,
            extent: format.extent(array.extent),
            first_mipmap_level: 0,
            last_mipmap_level: levels - 1,
            first_layer: 0,
            last_layer: layers - 1,
        }
    }

    /// Checks the view against its array, and returns the levels and the layers or faces that it shows.
    /// `levels` is `None` for an array that is not mipmapped.
    pub(crate) fn validate(&self, array: ArrayShape, format: Format, levels: Option<u32>) -> Result<[Range<u32>; 2]> {
        let refuse = |rule| Err(Error::ViewFormat { view: self.format, format, rule });
        match self.format {
            ViewFormat::Plain(view) if view.as_texel()?.bytes() != format.bytes() => {
                return refuse("their sizes differ");
            }
            ViewFormat::Compressed(block) if block.stored() != format => {
                return refuse("BC1 and BC4 blocks are vec2<u32>, and the others vec4<u32>");
            }
            _ => {}
        }
        let needed = self.format.extent(array.extent);
        if self.extent != needed {
            return Err(Error::ViewExtent { given: self.extent, needed });
        }
        let range = |what, first: u32, last: u32, each: u32, size: u32| {
            let Some(more) = last.checked_sub(first) else {
                let (start, end) = (first.into(), u128::from(last) + 1);
                return Err(Error::OutOfRange { what, start, end, size: size.into() });
            };
            within(what, first, (u64::from(more) + 1) * u64::from(each), size.into())?;
            Ok(first..first + (more + 1) * each)
        };
        let last_level = levels.map_or(self.last_mipmap_level, |levels| self.last_mipmap_level.min(levels - 1));
        let faces = if array.cubemap { 6 } else { 1 };
        let layers = if array.layered { array.extent.depth } else { faces };
        Ok([
            range("view's levels", self.first_mipmap_level, last_level, 1, levels.unwrap_or(1))?,
            range("view's layers", self.first_layer, self.last_layer, faces, layers)?,
        ])
    }
}
