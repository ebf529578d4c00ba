//! An entry of a job's `memory`: its kind, its texels, and the shape of each level.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use texfetch::{ArrayShape, ChannelOrder, ChannelType, Extent, Format, ImageDesc, ImageFormat, ImageType};

use super::{Value, padded};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "memory: an object with `scalar` and `extent`")]
pub struct Memory {
    #[serde(default, rename = "type")]
    pub kind: Kind,
    pub scalar: Scalar,
    #[serde(default = "one")]
    pub channels: u32,
    extent: Vec<u32>,
    #[serde(default)]
    flags: Vec<Flag>,
    #[serde(default = "one")]
    pub levels: u32,
    #[serde(default)]
    normalized: bool,
    load: Option<Value>,
    pub random: Option<i128>,
    #[serde(default)]
    pub save: bool,
}

fn one() -> u32 {
    1
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Buffer,
    Pitched,
    Array,
    MipmappedArray,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Flag {
    Layered,
    Cubemap,
    /// Every array allows it.
    Gather,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    /// From NumPy's letter and size.
    pub fn from_numpy(letter: &str, bytes: u64) -> Option<Self> {
        use Scalar::{F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
        let mut all = [U8, I8, U16, I16, U32, I32, U64, I64, F16, F32, F64].into_iter();
        all.find(|scalar| letter.starts_with(scalar.letter()) && scalar.bytes() as u64 == bytes)
    }

    /// The library's name for it. Textures have no scalar of 64 bits.
    pub fn in_textures(self) -> Option<texfetch::Scalar> {
        texfetch::Scalar::from_name(&self.to_string())
    }

    pub fn is_float(self) -> bool {
        self.letter() == 'f'
    }

    /// NumPy's letter for its kind.
    pub fn letter(self) -> char {
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => 'u',
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => 'i',
            Self::F16 | Self::F32 | Self::F64 => 'f',
        }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.letter(), 8 * self.bytes())
    }
}

impl Memory {
    /// The other methods rely on this. The rules for extents are the library's.
    pub(super) fn check(&self, is_opencl: bool) -> Result<()> {
        let is_array = matches!(self.kind, Kind::Array | Kind::MipmappedArray);
        let [width, _, _] = padded("extent", &self.extent, 0)?;
        ensure!(width > 0, "the width must be at least 1");
        ensure!((1..=4).contains(&self.channels), "`channels` must be 1 to 4, not {}", self.channels);
        if self.kind != Kind::Buffer {
            self.format()?;
        }
        ensure!(isize::try_from(self.bytes(0)).is_ok(), "an extent of {} is too large", self.array_shape().extent);
        ensure!(is_array || self.flags.is_empty(), "only an array has `flags`: set `type`");
        let most = self.array_shape().full_levels();
        ensure!(self.levels == 1 || self.kind == Kind::MipmappedArray, "only a `mipmapped_array` has `levels`");
        ensure!((1..=most).contains(&self.levels), "`levels` must be 1 to {most} for this extent, not {}", self.levels);
        let files = self.files()?.len();
        ensure!(files <= self.levels as usize, "`load` names {files} files, but `levels` is {}", self.levels);
        ensure!(files == 0 || self.random.is_none(), "give `load` or `random`, not both");
        match self.kind {
            Kind::Array if is_opencl => self.image().map(drop),
            Kind::MipmappedArray if is_opencl => bail!("OpenCL has no mipmapped arrays"),
            _ if self.normalized => {
                bail!("`normalized` is for OpenCL images; a texture takes \"read_mode\": \"normalized_float\"")
            }
            _ => Ok(()),
        }
    }

    /// One for each of the first levels.
    pub fn files(&self) -> Result<Vec<&str>> {
        let names = match &self.load {
            Some(Value::List(names)) => names,
            other => other.as_slice(),
        };
        let names = names.iter().map(|name| if let Value::Text(name) = name { Some(name.as_str()) } else { None });
        names.collect::<Option<_>>().context("`load` must be a file name, or a list of them")
    }

    pub fn starts_as_zeros(&self) -> bool {
        self.load.is_none() && self.random.is_none()
    }

    /// The texels, if a texture can have them.
    pub fn format(&self) -> Result<Format> {
        let scalar = self.scalar.in_textures();
        let scalar = scalar.with_context(|| format!("only a plain buffer can hold {}", self.scalar))?;
        ensure!(self.channels != 3, "only a plain buffer can have 3 channels: use 4");
        Ok(Format::new(scalar, self.channels)?)
    }

    pub fn array_shape(&self) -> ArrayShape {
        let extent: [u32; 3] = std::array::from_fn(|axis| self.extent.get(axis).copied().unwrap_or(0));
        let has = |flag| self.flags.contains(&flag);
        ArrayShape { extent: extent.into(), layered: has(Flag::Layered), cubemap: has(Flag::Cubemap) }
    }

    /// NumPy's shape of a level.
    pub fn shape(&self, level: u32) -> Vec<u64> {
        numpy_shape(self.array_shape().level(level).extent, self.channels, false)
    }

    fn texel_bytes(&self) -> usize {
        self.scalar.bytes() * self.channels as usize
    }

    pub fn row_bytes(&self) -> usize {
        self.extent[0] as usize * self.texel_bytes()
    }

    /// The size of a level without padding, or `usize::MAX` if it is larger.
    pub fn bytes(&self, level: u32) -> usize {
        let texels = usize::try_from(self.array_shape().level(level).extent.texels());
        texels.map_or(usize::MAX, |texels| texels.saturating_mul(self.texel_bytes()))
    }

    /// The array as an OpenCL image.
    pub fn image(&self) -> Result<(ImageFormat, ImageDesc)> {
        let channel_type = match (self.scalar, self.normalized) {
            (Scalar::U8, true) => ChannelType::UnormInt8,
            (Scalar::I8, true) => ChannelType::SnormInt8,
            (Scalar::U16, true) => ChannelType::UnormInt16,
            (Scalar::I16, true) => ChannelType::SnormInt16,
            (Scalar::U8, false) => ChannelType::UnsignedInt8,
            (Scalar::I8, false) => ChannelType::SignedInt8,
            (Scalar::U16, false) => ChannelType::UnsignedInt16,
            (Scalar::I16, false) => ChannelType::SignedInt16,
            (Scalar::U32, false) => ChannelType::UnsignedInt32,
            (Scalar::I32, false) => ChannelType::SignedInt32,
            (Scalar::F16, _) => ChannelType::HalfFloat,
            (Scalar::F32, _) => ChannelType::Float,
            (scalar, _) => bail!("only 8- and 16-bit integers can be `normalized`, not {scalar}"),
        };
        let order = match self.channels {
            1 => ChannelOrder::R,
            2 => ChannelOrder::Rg,
            _ => ChannelOrder::Rgba,
        };
        let ArrayShape { extent, layered, cubemap } = self.array_shape();
        ensure!(!cubemap, "OpenCL has no cubemaps");
        let image_type = match (layered, extent.height, extent.depth) {
            (true, 0, _) => ImageType::Image1DArray,
            (true, ..) => ImageType::Image2DArray,
            (false, 0, 0) => ImageType::Image1D,
            (false, _, 0) => ImageType::Image2D,
            (false, ..) => ImageType::Image3D,
        };
        Ok((ImageFormat { order, channel_type }, ImageDesc::new(image_type, extent)))
    }
}

/// A single channel gets an axis only if it `has_channel_axis`.
pub fn numpy_shape(extent: Extent, channels: u32, has_channel_axis: bool) -> Vec<u64> {
    let axes = [extent.depth, extent.height, extent.width, if channels > 1 || has_channel_axis { channels } else { 0 }];
    axes.into_iter().filter(|&size| size > 0).map(u64::from).collect()
}
