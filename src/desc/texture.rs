//! The texture descriptor.

/// What a fetch outside the texture gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "hipTextureAddressMode", alias = "cudaTextureAddressMode")]
pub enum AddressMode {
    /// The texture repeats. With unnormalized coordinates this is `Clamp`, as in CUDA.
    Wrap,
    /// The nearest edge texel.
    #[default]
    Clamp,
    /// The texture repeats, flipped each time. With unnormalized coordinates this is `Clamp`, as in CUDA.
    Mirror,
    /// The border colour, which takes part in linear filtering.
    Border,
}

/// How the texels, or the mip levels, around a point are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "hipTextureFilterMode", alias = "cudaTextureFilterMode", alias = "cl_filter_mode")]
pub enum FilterMode {
    /// The texel that holds the point.
    #[default]
    Point,
    /// A blend of the nearest texels, whose centres lie at i + 0.5.
    Linear,
}

/// Whether integer texels are read as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "hipTextureReadMode", alias = "cudaTextureReadMode")]
pub enum ReadMode {
    /// Integers stay integers.
    #[default]
    ElementType,
    /// 8- and 16-bit integers become floats from 0 to 1, or from -1 to 1 if signed.
    NormalizedFloat,
}

/// How closely linear filtering follows CUDA. Point reads are the same in all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Precision {
    /// Weights in steps of about 1/256, from the texture unit where it is good enough. The fastest.
    #[default]
    Hardware,
    /// `f32` weights, free of the 1/256 steps.
    Exact,
    /// An NVIDIA H100's filter in integer arithmetic: the same bits on every adapter.
    Cuda,
}

/// How a texture is read. The default is clamp, point, unnormalized, with the element type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "hipTextureDesc", alias = "cudaTextureDesc")]
pub struct TextureDesc {
    /// For x, y and z. The modes of unused axes are ignored.
    pub address_mode: [AddressMode; 3],
    /// Within a mip level. Linear needs a float result.
    pub filter_mode: FilterMode,
    /// Whether integers are normalized.
    pub read_mode: ReadMode,
    /// Decodes normalized `u8` colours before filtering: x, y and z of four channels, else x.
    pub srgb: bool,
    /// Rounded to the texel format. Reads of integers take each float's bits, as in CUDA:
    /// see [`integer_border`](Self::integer_border).
    pub border_color: [f32; 4],
    /// Coordinates run from 0 to 1. Those of cubemaps, and of arrays with several levels, always do.
    pub normalized_coords: bool,
    /// The most samples, up to 16, that a `Grad` fetch takes along a stretched footprint.
    pub max_anisotropy: u32,
    /// Between mip levels.
    pub mipmap_filter_mode: FilterMode,
    /// Added to the level of a `Lod` or `Grad` fetch.
    pub mipmap_level_bias: f32,
    /// The lowest level that is read.
    pub min_mipmap_level_clamp: f32,
    /// The highest level that is read. By default it is open.
    pub max_mipmap_level_clamp: f32,
    /// Linear filtering reaches across the edges of a cubemap's faces.
    pub seamless_cubemap: bool,
    /// The precision of linear filtering; `None` takes the device's.
    pub precision: Option<Precision>,
}

impl Default for TextureDesc {
    fn default() -> Self {
        Self {
            address_mode: [AddressMode::Clamp; 3],
            filter_mode: FilterMode::Point,
            read_mode: ReadMode::ElementType,
            srgb: false,
            border_color: [0.0; 4],
            normalized_coords: false,
            max_anisotropy: 0,
            mipmap_filter_mode: FilterMode::Point,
            mipmap_level_bias: 0.0,
            min_mipmap_level_clamp: 0.0,
            max_mipmap_level_clamp: f32::INFINITY,
            seamless_cubemap: false,
            precision: None,
        }
    }
}

impl TextureDesc {
    /// Filters linearly within a level.
    pub fn linear(self) -> Self {
        Self { filter_mode: FilterMode::Linear, ..self }
    }

    /// Filters linearly within and between levels.
    pub fn trilinear(self) -> Self {
        Self { mipmap_filter_mode: FilterMode::Linear, ..self.linear() }
    }

    /// Sets the address mode of every axis.
    pub fn address(self, mode: AddressMode) -> Self {
        Self { address_mode: [mode; 3], ..self }
    }

    /// Surrounds the texture with a colour.
    pub fn border(self, border_color: [f32; 4]) -> Self {
        Self { border_color, ..self.address(AddressMode::Border) }
    }

    /// Surrounds a texture that is read as integers with these values.
    pub fn integer_border(self, values: [i32; 4]) -> Self {
        self.border(values.map(|value| f32::from_bits(value.cast_unsigned())))
    }

    /// Takes coordinates from 0 to 1.
    pub fn normalized_coords(self) -> Self {
        Self { normalized_coords: true, ..self }
    }

    /// Reads 8- and 16-bit integers as floats.
    pub fn normalized_float(self) -> Self {
        Self { read_mode: ReadMode::NormalizedFloat, ..self }
    }

    /// Chooses the precision of linear filtering.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// The largest ratio that an H100 has, up to the one asked for.
    pub(crate) fn anisotropy(&self) -> u32 {
        [16, 12, 10, 8, 6, 4, 2].into_iter().find(|&ratio| ratio <= self.max_anisotropy).unwrap_or(1)
    }

    /// The bias and the two clamps, in steps of 1/256, for a resource with `levels` levels.
    pub(crate) fn level_numbers(&self, levels: u32) -> [f32; 3] {
        // `min` comes first because the H100 takes NaN for the upper end.
        let stepped = |value: f32, low: f32, high: f32| (value.min(high).max(low) * 256.0).trunc() / 256.0;
        let clamp = |value| stepped(value, 0.0, 15.0_f32.min((levels - 1) as f32));
        let high =
            if self.max_mipmap_level_clamp > 15.0 { (levels - 1) as f32 } else { clamp(self.max_mipmap_level_clamp) };
        [stepped(self.mipmap_level_bias, -15.0, 15.0), clamp(self.min_mipmap_level_clamp), high]
    }
}
