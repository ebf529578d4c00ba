//! The bindings of a program, in WGSL and in wgpu.

use std::num::NonZeroU64;

use wgpu::{BindingType, TextureViewDimension};

use super::TileFormat;
use crate::{AddressMode, Scalar};

/// The number of a binding.
pub(crate) type Slot = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    /// A chunk of a linear form, as an array of words of 2, 4, 8 or 16 bytes.
    Words {
        bytes: u32,
        writable: bool,
        atomic: bool,
    },
    /// A `var<storage>` that the user declares.
    Storage {
        writable: bool,
    },
    /// Bytes that travel with the launch.
    Uniform {
        bytes: u32,
    },
    Sampled {
        lane: Scalar,
        dimension: TextureViewDimension,
        filtered: bool,
    },
    Stored {
        format: TileFormat,
        dimension: TextureViewDimension,
    },
    Sampler {
        filtering: bool,
    },
    /// The device's record of the first fault, and its log of printf.
    Faults,
    /// The device's texture of [`TABLES`](super::TABLES).
    Tables,
}

impl Binding {
    pub fn sampled(format: TileFormat, dimension: TextureViewDimension, filtered: bool) -> Self {
        Self::Sampled { lane: format.lane(), dimension, filtered }
    }

    /// The kind of limit that it counts against.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Words { .. } | Self::Storage { .. } | Self::Faults => "storage buffer",
            Self::Uniform { .. } => "uniform buffer",
            Self::Sampled { .. } | Self::Tables => "texture",
            Self::Stored { .. } => "storage texture",
            Self::Sampler { .. } => "sampler",
        }
    }

    /// What follows `var` in its declaration, unless its owner declares it.
    pub(super) fn declaration(self, name: &str) -> Option<String> {
        Some(match self {
            Self::Words { bytes, writable, atomic } => {
                let word = if atomic { "atomic<u32>" } else { word_type(bytes) };
                format!("<storage{}> {name}: array<{word}>", if writable { ", read_write" } else { "" })
            }
            Self::Sampled { lane, dimension, .. } => format!(" {name}: texture_{}<{lane}>", suffix(dimension)),
            Self::Stored { format, dimension } => {
                format!(" {name}: texture_storage_{}<{}, write>", suffix(dimension), format.wgsl())
            }
            Self::Sampler { .. } => format!(" {name}: sampler"),
            Self::Faults => "<storage, read_write> tf_faults: array<atomic<u32>>".into(),
            Self::Tables => " tf_tables: texture_2d<u32>".into(),
            Self::Storage { .. } | Self::Uniform { .. } => return None,
        })
    }

    pub fn wgpu(self) -> BindingType {
        let storage = |writable: bool| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: !writable },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        match self {
            Self::Words { writable, .. } | Self::Storage { writable } => storage(writable),
            Self::Faults => storage(true),
            Self::Tables => {
                Self::Sampled { lane: Scalar::U32, dimension: TextureViewDimension::D2, filtered: false }.wgpu()
            }
            Self::Uniform { bytes } => BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: NonZeroU64::new(bytes.into()),
            },
            Self::Sampled { lane, dimension, filtered } => BindingType::Texture {
                sample_type: match lane {
                    Scalar::F32 => wgpu::TextureSampleType::Float { filterable: filtered },
                    _ => wgpu::TextureSampleType::Uint,
                },
                view_dimension: dimension,
                multisampled: false,
            },
            Self::Stored { format, dimension } => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: format.wgpu(),
                view_dimension: dimension,
            },
            Self::Sampler { filtering: true } => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Sampler { filtering: false } => BindingType::Sampler(wgpu::SamplerBindingType::NonFiltering),
        }
    }
}

pub(super) fn word_type(bytes: u32) -> &'static str {
    ["u16", "u32", "vec2u", "vec4u"][bytes.ilog2() as usize - 1]
}

pub(super) fn suffix(dimension: TextureViewDimension) -> &'static str {
    match dimension {
        TextureViewDimension::D1 => "1d",
        TextureViewDimension::D2 => "2d",
        TextureViewDimension::D2Array => "2d_array",
        TextureViewDimension::Cube => "cube",
        TextureViewDimension::CubeArray => "cube_array",
        TextureViewDimension::D3 => "3d",
    }
}

/// A wgpu sampler. Its border is zero, and levels are chosen by the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SamplerPlan {
    pub address: [AddressMode; 3],
    pub linear: bool,
    pub mip_linear: bool,
}

impl SamplerPlan {
    pub fn wgpu(&self) -> wgpu::SamplerDescriptor<'static> {
        let [address_mode_u, address_mode_v, address_mode_w] = self.address.map(|mode| match mode {
            AddressMode::Wrap => wgpu::AddressMode::Repeat,
            AddressMode::Clamp => wgpu::AddressMode::ClampToEdge,
            AddressMode::Mirror => wgpu::AddressMode::MirrorRepeat,
            AddressMode::Border => wgpu::AddressMode::ClampToBorder,
        });
        let filter = if self.linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            address_mode_w,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: if self.mip_linear {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            border_color: self.address.contains(&AddressMode::Border).then_some(wgpu::SamplerBorderColor::Zero),
            ..Default::default()
        }
    }
}
