//! What a texture descriptor means for a given resource.

use half::f16;

use super::{AddressMode, FilterMode, Format, Precision, ReadMode, Scalar, Shape, TextureDesc, ViewFormat};
use crate::{Error, Result};

/// A descriptor with CUDA's rules applied, less its numbers: all that decides the code of a fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub shape: Shape,
    /// The texels as a fetch sees them, after a view and after decompression.
    pub format: Format,
    /// The others read as 0. BC6H is decoded to four channels, and has three.
    pub visible_channels: u32,
    pub normalizes: bool,
    pub srgb: bool,
    pub address: [AddressMode; 3],
    pub zero_border: bool,
    pub normalized_coords: bool,
    pub linear: bool,
    pub mipmapped: bool,
    pub mip_linear: bool,
    pub seamless: bool,
    pub anisotropic: bool,
    pub precision: Precision,
    /// Coordinates follow OpenCL's formulas, which keep all their bits.
    pub opencl: bool,
}

impl Sampling {
    /// Checks `desc` for a resource of `stored` texels that is read as `viewed`.
    pub fn new(
        desc: &TextureDesc,
        shape: Shape,
        mipmapped: bool,
        stored: Format,
        viewed: ViewFormat,
        default_precision: Precision,
    ) -> Result<Self> {
        // CUDA judges the modes by the array's own format, whatever the view.
        let narrow = stored.scalar.full_scale().is_some();
        let asks_normalized = desc.read_mode == ReadMode::NormalizedFloat;
        let stored_floats = stored.scalar.is_float() || narrow && asks_normalized || viewed.block().is_some();
        let format = viewed.decoded();
        let normalizes = format.scalar.full_scale().is_some() && (asks_normalized || !narrow);
        let linear = desc.filter_mode == FilterMode::Linear;
        if linear && !(stored_floats && (normalizes || format.scalar.is_float())) {
            return Err(Error::FilteredIntegers { format: if stored_floats { format } else { stored } });
        }
        if asks_normalized && !narrow {
            return Err(Error::NotNormalizable { scalar: stored.scalar });
        }

        let seamless = desc.seamless_cubemap && shape.is_cubemap();
        let address = desc.address_mode.map(|mode| match mode {
            _ if shape == Shape::Linear => AddressMode::Border,
            _ if seamless => AddressMode::Clamp,
            AddressMode::Wrap | AddressMode::Mirror if !desc.normalized_coords && !shape.is_cubemap() => {
                AddressMode::Clamp
            }
            mode => mode,
        });
        let mut sampling = Self {
            shape,
            format,
            visible_channels: if viewed.block().is_some() && !normalizes { 3 } else { format.channels },
            normalizes,
            srgb: desc.srgb && normalizes && format.scalar == Scalar::U8,
            address,
            zero_border: true,
            normalized_coords: desc.normalized_coords || mipmapped || shape.is_cubemap(),
            linear: linear && shape != Shape::Linear,
            mipmapped,
            mip_linear: mipmapped && desc.mipmap_filter_mode == FilterMode::Linear,
            seamless: seamless && linear,
            anisotropic: desc.max_anisotropy > 1,
            precision: desc.precision.unwrap_or(default_precision),
            opencl: false,
        };
        sampling.zero_border = sampling.border_bits(desc) == [0; 4];
        Ok(sampling)
    }

    pub fn returns_floats(&self) -> bool {
        self.normalizes || self.format.scalar.is_float()
    }

    /// Whether a result can be a blend of several texels.
    pub fn blends(&self) -> bool {
        self.linear || self.mip_linear
    }

    /// Whether that blend is the H100's, in integers. Between mip levels it blends integer results too.
    pub fn blends_integers(&self) -> bool {
        self.blends() && (self.precision == Precision::Cuda || !self.returns_floats())
    }

    /// For each axis, whether it is used and has a border.
    pub fn border_axes(&self) -> [bool; 3] {
        [0, 1, 2].map(|axis| axis < self.shape.rank() && self.address[axis] == AddressMode::Border)
    }

    /// The number of leading channels that are sRGB-encoded.
    pub fn srgb_channels(&self) -> u32 {
        u32::from(self.srgb) * if self.format.channels == 4 { 3 } else { 1 }
    }

    /// The border as the texel that the H100 makes of it.
    pub fn border_bits(&self, desc: &TextureDesc) -> [u32; 4] {
        let scalar = self.format.scalar;
        let mask = u32::MAX >> (32 - 8 * scalar.bytes());
        std::array::from_fn(|channel| {
            let colour = desc.border_color[channel];
            mask & match scalar.full_scale() {
                _ if self.shape == Shape::Linear || channel as u32 >= self.format.channels => 0,
                Some(scale) if self.normalizes => {
                    let low = if scalar.widened() == Scalar::I32 { -1.0 } else { 0.0 };
                    let value = f64::from(colour).clamp(low, 1.0);
                    if (channel as u32) < self.srgb_channels() {
                        (255.0 * srgb_encoded(value)).round() as u32
                    } else {
                        // Scaled in fixed point, with four extra bits.
                        let bits = scale.count_ones();
                        let fixed = (value.abs() * f64::from(16 << bits)) as i32;
                        (((fixed - (fixed >> bits) + 7) >> 4) * value.signum() as i32).cast_unsigned()
                    }
                }
                _ if scalar == Scalar::F16 => half_toward_zero(colour).into(),
                _ => colour.to_bits(),
            }
        })
    }
}

fn srgb_encoded(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

fn half_toward_zero(value: f32) -> u16 {
    let nearest = f16::from_f32(value);
    nearest.to_bits() - u16::from(nearest.to_f32().abs() > value.abs())
}
