//! The largest resources, which are the same on every adapter.

use super::{Format, Shape};

/// texfetch's own size limits, from [`Device::limits`](crate::Device::limits).
///
/// They do not depend on the adapter: what its textures cannot hold is read from buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "hipDeviceProp_t", alias = "cudaDeviceProp")]
pub struct Limits {
    /// The texels of a texture over linear memory.
    pub linear_texels: u32,
    /// The width and height of 1D and 2D resources, layered ones too.
    pub extent_2d: u32,
    /// Each axis of a 3D array.
    pub extent_3d: u32,
    /// The edge of a cubemap.
    pub cubemap_edge: u32,
    /// The layers of a layered array, or the cubemaps of a layered cubemap.
    pub layers: u32,
    /// The bytes of one allocation.
    pub allocation_bytes: u64,
    /// [`Device::alloc_pitched`](crate::Device::alloc_pitched) rounds rows up to a multiple of this many bytes.
    pub preferred_pitch_alignment: u32,
    /// The offset that [`TextureReference::bind`](crate::TextureReference::bind) returns is below this many bytes.
    pub texture_alignment: u32,
}

impl Limits {
    pub(crate) const ALL: Self = Self {
        linear_texels: i32::MAX as u32,
        extent_2d: 131_072,
        extent_3d: 16_384,
        cubemap_edge: 32_768,
        layers: 2048,
        allocation_bytes: 1 << 40,
        preferred_pitch_alignment: 256,
        texture_alignment: 256,
    };

    /// The largest width, height and depth of a resource.
    pub(super) fn extent(&self, shape: Shape) -> [u32; 3] {
        match shape {
            Shape::Linear => [self.linear_texels, 1, 1],
            Shape::D1 | Shape::D2 | Shape::D1Layered | Shape::D2Layered => {
                [self.extent_2d, self.extent_2d, self.layers]
            }
            Shape::D3 => [self.extent_3d; 3],
            Shape::Cubemap | Shape::CubemapLayered => [self.cubemap_edge, self.cubemap_edge, self.layers * 6],
        }
    }

    /// What the start and the pitch of a texture's memory must be multiples of: one texel.
    #[doc(alias = "texturePitchAlignment", alias = "CL_DEVICE_IMAGE_PITCH_ALIGNMENT")]
    pub fn pitch_alignment(&self, format: Format) -> u32 {
        format.bytes()
    }
}
