//! What an adapter's texture unit offers, and whether that could serve a given texture.

use rustc_hash::FxHashSet;

use super::{Encoding, TileFormat};
use crate::desc::{Layout, Sampling};
use crate::{BlockFormat, Precision, Scalar, Shape};

/// Software adapters address a texture with 32 bits.
const LARGEST_SOFTWARE_TEXTURE: u64 = 1 << 30;
/// Addresses within a chunk, and an element beyond, must fit 31 bits.
const LARGEST_CHUNK: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub software: bool,
    pub cube_arrays: bool,
    pub zero_border: bool,
    /// Buffers can be arrays of 16-bit integers, which are stored without atomics.
    pub half_words: bool,
    /// The adapter has 64-bit integers, and with them doubles.
    pub has_longs: bool,
    pub has_doubles: bool,
    /// Its subgroups are always of 32 invocations.
    pub has_warps: bool,
    /// The size of each buffer of a linear form: a power of two that fits one binding.
    pub chunk_bytes: u64,
    pub immediate_bytes: u32,
    extent_2d: u32,
    extent_3d: u32,
    layers: u32,
    formats: FxHashSet<TileFormat>,
    filterable: FxHashSet<TileFormat>,
    storable: FxHashSet<TileFormat>,
}

impl Hardware {
    pub fn new(features: wgpu::Features, limits: &wgpu::Limits, software: bool) -> Self {
        Self {
            software,
            cube_arrays: false,
            has_longs: features.contains(wgpu::Features::SHADER_INT64),
            has_doubles: features.contains(wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_F64),
            has_warps: false,
            half_words: features.contains(wgpu::Features::SHADER_I16),
            zero_border: features
                .contains(wgpu::Features::ADDRESS_MODE_CLAMP_TO_ZERO | wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER),
            chunk_bytes: 1
                << limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(LARGEST_CHUNK).ilog2(),
            immediate_bytes: if features.contains(wgpu::Features::IMMEDIATES) { limits.max_immediate_size } else { 0 },
            extent_2d: limits.max_texture_dimension_2d,
            extent_3d: limits.max_texture_dimension_3d,
            layers: limits.max_texture_array_layers,
            formats: FxHashSet::default(),
            filterable: FxHashSet::default(),
            storable: FxHashSet::default(),
        }
    }

    pub fn add_format(&mut self, format: TileFormat, filterable: bool, storable: bool) {
        self.formats.insert(format);
        self.filterable.extend(filterable.then_some(format));
        self.storable.extend(storable.then_some(format));
    }

    pub fn has(&self, format: TileFormat) -> bool {
        self.formats.contains(&format)
    }

    pub fn can_store(&self, format: TileFormat) -> bool {
        self.storable.contains(&format)
    }

    /// The widest texture of this shape.
    pub fn widest(&self, shape: Shape) -> u32 {
        if shape == Shape::D3 { self.extent_3d } else { self.extent_2d }
    }

    /// Whether one wgpu texture can hold `layout` in `format`.
    pub fn can_tile(&self, layout: &Layout, format: TileFormat) -> bool {
        let ([width, height, depth], shape) = (layout.sizes(), layout.shape);
        self.has(format)
            && shape != Shape::Linear
            && width.max(height) * format.block_edge() <= self.widest(shape)
            && depth <= if shape == Shape::D3 { self.extent_3d } else { self.layers }
            && (!self.software || layout.texel_total() <= LARGEST_SOFTWARE_TEXTURE)
    }

    /// The tiled form that decodes an array of blocks, if the adapter has one. Adapters differ in how they round,
    /// which `Precision::Cuda` cannot allow.
    pub fn compressed_format(&self, sampling: &Sampling, layout: &Layout, block: BlockFormat) -> Option<TileFormat> {
        let format = TileFormat::Compressed { block, srgb: sampling.srgb };
        let levels_agree = layout.levels.iter().enumerate().all(|(index, level)| {
            (0..2).all(|axis| ((4 * layout.sizes()[axis]) >> index).max(1).div_ceil(4) == level.sizes[axis])
        });
        // Software decoders keep 8 bits of BC4 and BC5, which have more. There the host decodes as fast, and only once.
        let is_coarse = self.software && block.decoded().channels < 4;
        let fits = !is_coarse && layout.shape.rank() == 2 && levels_agree && self.can_tile(layout, format);
        (fits && sampling.precision != Precision::Cuda).then_some(format)
    }

    /// The tiled form from which a sampler could filter this texture, or why there is none.
    /// Whether the sampler is precise enough is for a probe to say.
    pub fn sampled_format(
        &self,
        sampling: &Sampling,
        layout: &Layout,
        compressed: Option<TileFormat>,
    ) -> Result<TileFormat, &'static str> {
        let encoding = match sampling.format.scalar {
            _ if !sampling.linear && !self.could_pick_texels(sampling) => {
                return Err("point reads are loads, which always pick the right texel");
            }
            _ if sampling.precision != Precision::Hardware => return Err("the precision is not `Hardware`"),
            _ if sampling.srgb && sampling.format.channels != 4 => {
                return Err("samplers decode sRGB of four channels only");
            }
            _ if sampling.srgb => Encoding::Srgb,
            Scalar::F16 | Scalar::F32 => Encoding::Float,
            Scalar::I8 | Scalar::I16 => Encoding::Snorm,
            _ => Encoding::Unorm,
        };
        let format = compressed.unwrap_or(TileFormat::plain(encoding, sampling.format));
        if !self.filterable.contains(&format) {
            Err("the adapter cannot filter this format")
        } else if !self.can_tile(layout, format) {
            Err("the resource is larger than the adapter's textures")
        } else if sampling.mipmapped && self.blends_border(sampling) {
            Err("the sampler lacks this border colour, and mip levels differ in how much of it they blend")
        } else if sampling.seamless && !self.cube_arrays {
            Err("the adapter has no cube textures")
        } else {
            Ok(format)
        }
    }

    /// Scaling a normalized coordinate as CUDA does takes the shader a dozen steps, which a sampler may spare it.
    fn could_pick_texels(&self, sampling: &Sampling) -> bool {
        let is_plain = !(sampling.blends() || sampling.srgb || sampling.opencl || sampling.shape.is_cubemap());
        is_plain && sampling.normalized_coords && sampling.returns_floats() && !self.blends_border(sampling)
    }

    /// Whether the shader must mix the border into a clamped sample.
    pub fn blends_border(&self, sampling: &Sampling) -> bool {
        sampling.border_axes().contains(&true) && !(sampling.zero_border && self.zero_border)
    }
}
