//! OpenCL's samplers, and the texture descriptors that they stand for.

use super::{AddressMode, ChannelOrder, FilterMode, ImageFormat, Precision, ReadMode, TextureDesc};
use crate::{Error, Result};

/// What an image read outside the image gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "cl_addressing_mode")]
pub enum AddressingMode {
    /// The kernel promises to stay inside. If it does not, it gets the edge texel.
    None,
    /// The edge texel: CUDA's clamp.
    #[default]
    ClampToEdge,
    /// The border, which is zero in the stored channels: CUDA's border.
    Clamp,
    /// CUDA's wrap.
    Repeat,
    /// CUDA's mirror.
    MirroredRepeat,
}

/// How `read_imagef` and its kin sample an [`Image`](crate::Image). It is a kernel argument of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "cl_sampler", alias = "clCreateSampler", alias = "sampler_t")]
pub struct Sampler {
    /// Coordinates run from 0 to 1.
    pub normalized_coords: bool,
    /// What lies outside the image.
    pub addressing_mode: AddressingMode,
    /// OpenCL's nearest is [`FilterMode::Point`].
    pub filter_mode: FilterMode,
    /// The precision of linear filtering; `None` takes the device's.
    pub precision: Option<Precision>,
}

impl Sampler {
    /// From the `CLK_` flags in a kernel's source.
    pub(crate) fn from_flags(flags: u32) -> Self {
        use AddressingMode::{Clamp, ClampToEdge, MirroredRepeat, None, Repeat};
        Self {
            normalized_coords: flags & 1 == 1,
            addressing_mode: *[None, ClampToEdge, Clamp, Repeat]
                .get(flags as usize >> 1 & 7)
                .unwrap_or(&MirroredRepeat),
            filter_mode: if flags & 0x20 == 0 { FilterMode::Point } else { FilterMode::Linear },
            precision: Option::None,
        }
    }

    /// The texture descriptor that reads `format` in the same way.
    pub(crate) fn texture_desc(self, format: ImageFormat) -> Result<TextureDesc> {
        let address = match self.addressing_mode {
            AddressingMode::None | AddressingMode::ClampToEdge => AddressMode::Clamp,
            AddressingMode::Clamp => AddressMode::Border,
            _ if !self.normalized_coords => return Err(Error::RepeatUnnormalized),
            AddressingMode::Repeat => AddressMode::Wrap,
            AddressingMode::MirroredRepeat => AddressMode::Mirror,
        };
        Ok(TextureDesc {
            address_mode: [address; 3],
            filter_mode: self.filter_mode,
            read_mode: if format.channel_type.is_normalized() {
                ReadMode::NormalizedFloat
            } else {
                ReadMode::ElementType
            },
            srgb: format.order == ChannelOrder::Srgba,
            normalized_coords: self.normalized_coords,
            precision: self.precision,
            ..TextureDesc::default()
        })
    }
}
