//! The sizes and kinds of arrays.

use std::fmt;

use super::Limits;
use crate::error::at_most;
use crate::{Error, Result};

/// Width, height and depth in texels. As in HIP, 0 marks an unused axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "hipExtent", alias = "cudaExtent")]
pub struct Extent {
    /// Texels in a row.
    pub width: u32,
    /// Rows in a layer or slice.
    pub height: u32,
    /// Slices, layers or cubemap faces.
    pub depth: u32,
}

impl Extent {
    /// The three sizes, with 1 for an unused height or depth.
    pub fn sizes(self) -> [u32; 3] {
        [self.width, self.height.max(1), self.depth.max(1)]
    }

    /// The number of texels, or `u64::MAX` if there are more.
    pub fn texels(self) -> u64 {
        self.sizes().into_iter().fold(1, |product: u64, size| product.saturating_mul(size.into()))
    }
}

macro_rules! extent_from {
    ($($axis:ident),+; $count:literal) => {
        impl From<[u32; $count]> for Extent {
            #[allow(clippy::needless_update)]
            fn from([$($axis),+]: [u32; $count]) -> Self {
                Self { $($axis,)+ ..Self::default() }
            }
        }
    };
}

extent_from!(width; 1);
extent_from!(width, height; 2);
extent_from!(width, height, depth; 3);

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { width, height: 0, depth: 0 } => write!(f, "{width}"),
            Self { width, height, depth: 0 } => write!(f, "{width}×{height}"),
            Self { width, height, depth } => write!(f, "{width}×{height}×{depth}"),
        }
    }
}

/// An array's extent and HIP's flags. `[w]`, `[w, h]` and `[w, h, d]` convert to a plain one.
///
/// HIP's gather and surface flags have no counterpart: every array allows both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ArrayShape {
    /// The depth counts layers if `layered`, and faces if `cubemap`.
    pub extent: Extent,
    /// The depth is a stack of 1D or 2D layers, or of cubemaps.
    #[doc(alias = "hipArrayLayered", alias = "cudaArrayLayered")]
    pub layered: bool,
    /// Each six layers are the faces +x, -x, +y, -y, +z and -z of a cube.
    #[doc(alias = "hipArrayCubemap", alias = "cudaArrayCubemap")]
    pub cubemap: bool,
}

impl ArrayShape {
    /// A stack of `layers` layers of `[width]` or `[width, height]`.
    pub fn layered(layer: impl Into<Extent>, layers: u32) -> Self {
        Self { extent: Extent { depth: layers, ..layer.into() }, layered: true, cubemap: false }
    }

    /// Six square faces.
    pub fn cubemap(edge: u32) -> Self {
        Self { extent: [edge, edge, 6].into(), layered: false, cubemap: true }
    }

    /// A stack of cubemaps.
    pub fn layered_cubemap(edge: u32, cubemaps: u32) -> Self {
        Self { extent: [edge, edge, cubemaps.saturating_mul(6)].into(), layered: true, cubemap: true }
    }

    /// The shape of a mip level. Layers and faces do not shrink.
    pub fn level(self, level: u32) -> Self {
        let halve = |size: u32| size.unbounded_shr(level).max(size.min(1));
        let Extent { width, height, depth } = self.extent;
        let depth = if self.layered || self.cubemap { depth } else { halve(depth) };
        Self { extent: Extent { width: halve(width), height: halve(height), depth }, ..self }
    }

    /// The length of a full mip chain, down to one texel.
    pub fn full_levels(self) -> u32 {
        let Extent { width, height, depth } = self.extent;
        let depth = if self.layered || self.cubemap { 0 } else { depth };
        u32::BITS - width.max(height).max(depth).leading_zeros()
    }

    /// Checks the extent against the flags and the limits.
    pub(crate) fn validate(self) -> Result<Shape> {
        let extent @ Extent { width, height, depth } = self.extent;
        let refuse = |kind, rule| Err(Error::BadExtent { extent, kind, rule });
        let shape = match (self.layered, self.cubemap) {
            _ if width == 0 => return refuse("array", "the width is at least 1"),
            (_, true) if width != height => return refuse("cubemap", "its faces are square"),
            (false, true) if depth != 6 => return refuse("cubemap", "its depth is 6"),
            (true, true) if depth % 6 != 0 => return refuse("layered cubemap", "its depth is a multiple of 6"),
            (true, _) if depth == 0 => return refuse("layered array", "it has at least one layer"),
            (false, true) => Shape::Cubemap,
            (true, true) => Shape::CubemapLayered,
            (true, false) if height == 0 => Shape::D1Layered,
            (true, false) => Shape::D2Layered,
            _ if height == 0 && depth != 0 => return refuse("array", "a depth needs a height or the layered flag"),
            _ if height == 0 => Shape::D1,
            _ if depth == 0 => Shape::D2,
            _ => Shape::D3,
        };
        shape.check_sizes(extent.sizes()).map(|()| shape)
    }
}

impl<E: Into<Extent>> From<E> for ArrayShape {
    fn from(extent: E) -> Self {
        Self { extent: extent.into(), ..Self::default() }
    }
}

/// The kind of a texture's or surface's resource, which decides the fetches that fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// Linear memory, indexed by integers.
    Linear,
    /// A 1D array.
    D1,
    /// A 2D array or pitched memory.
    D2,
    /// A 3D array.
    D3,
    /// A stack of 1D layers.
    D1Layered,
    /// A stack of 2D layers.
    D2Layered,
    /// Six faces.
    Cubemap,
    /// A stack of cubemaps.
    CubemapLayered,
}

impl Shape {
    /// The number of axes that are filtered and that shrink with the mip level.
    pub(crate) fn rank(self) -> usize {
        match self {
            Self::Linear | Self::D1 | Self::D1Layered => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub(crate) fn is_cubemap(self) -> bool {
        matches!(self, Self::Cubemap | Self::CubemapLayered)
    }

    /// Whether the depth counts layers or faces.
    pub(crate) fn is_stacked(self) -> bool {
        self.is_cubemap() || matches!(self, Self::D1Layered | Self::D2Layered)
    }

    pub(crate) fn check_sizes(self, sizes: [u32; 3]) -> Result<()> {
        for ((axis, size), limit) in ["width", "height", "depth"].into_iter().zip(sizes).zip(Limits::ALL.extent(self)) {
            at_most(format_args!("the {axis} of {self}"), size, limit)?;
        }
        Ok(())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linear => "a linear resource",
            Self::D1 => "a 1D resource",
            Self::D2 => "a 2D resource",
            Self::D3 => "a 3D resource",
            Self::D1Layered => "a layered 1D resource",
            Self::D2Layered => "a layered 2D resource",
            Self::Cubemap => "a cubemap",
            Self::CubemapLayered => "a layered cubemap",
        })
    }
}
