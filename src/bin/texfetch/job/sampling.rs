//! The entries of a job's `textures` and `samplers`, and their descriptors.

use anyhow::Result;
use serde::Deserialize;
use texfetch::{AddressMode, AddressingMode, FilterMode, ReadMode, TextureDesc};

use super::padded;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a texture: an object with `memory`")]
pub struct Texture {
    pub memory: String,
    address_mode: Option<Vec<Address>>,
    #[serde(default, with = "FilterName")]
    filter_mode: FilterMode,
    #[serde(default, with = "ReadName")]
    read_mode: ReadMode,
    #[serde(default)]
    normalized_coords: bool,
    #[serde(default)]
    srgb: bool,
    border_color: Option<Vec<f32>>,
    #[serde(default, with = "FilterName")]
    mipmap_filter_mode: FilterMode,
    #[serde(default)]
    mipmap_level_bias: f32,
    mipmap_level_clamp: Option<[f32; 2]>,
    #[serde(default)]
    max_anisotropy: u32,
    #[serde(default)]
    seamless_cubemap: bool,
}

impl Texture {
    pub fn desc(&self) -> Result<TextureDesc> {
        let clamp = Address(AddressMode::Clamp);
        let address_mode = padded("address_mode", self.address_mode.as_deref().unwrap_or(&[clamp]), clamp)?;
        let [min_mipmap_level_clamp, max_mipmap_level_clamp] = self.mipmap_level_clamp.unwrap_or([0.0, f32::INFINITY]);
        Ok(TextureDesc {
            address_mode: address_mode.map(|Address(mode)| mode),
            filter_mode: self.filter_mode,
            read_mode: self.read_mode,
            srgb: self.srgb,
            border_color: padded("border_color", self.border_color.as_deref().unwrap_or(&[0.0]), 0.0)?,
            normalized_coords: self.normalized_coords,
            max_anisotropy: self.max_anisotropy,
            mipmap_filter_mode: self.mipmap_filter_mode,
            mipmap_level_bias: self.mipmap_level_bias,
            min_mipmap_level_clamp,
            max_mipmap_level_clamp,
            seamless_cubemap: self.seamless_cubemap,
            precision: None,
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a sampler: an object")]
pub struct Sampler {
    normalized_coords: bool,
    #[serde(with = "AddressingName")]
    addressing_mode: AddressingMode,
    #[serde(with = "OpenClFilterName")]
    filter_mode: FilterMode,
}

impl Sampler {
    pub fn sampler(&self) -> texfetch::Sampler {
        let &Self { normalized_coords, addressing_mode, filter_mode } = self;
        texfetch::Sampler { normalized_coords, addressing_mode, filter_mode, precision: None }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Address(#[serde(with = "AddressName")] AddressMode);

#[derive(Deserialize)]
#[serde(remote = "AddressMode", rename_all = "snake_case")]
enum AddressName {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

#[derive(Deserialize)]
#[serde(remote = "FilterMode", rename_all = "snake_case")]
enum FilterName {
    Point,
    Linear,
}

#[derive(Deserialize)]
#[serde(remote = "ReadMode", rename_all = "snake_case")]
enum ReadName {
    ElementType,
    NormalizedFloat,
}

#[derive(Deserialize)]
#[serde(remote = "AddressingMode", rename_all = "snake_case")]
enum AddressingName {
    None,
    ClampToEdge,
    Clamp,
    Repeat,
    MirroredRepeat,
}

#[derive(Deserialize)]
#[serde(remote = "FilterMode", rename_all = "snake_case")]
enum OpenClFilterName {
    #[serde(rename = "nearest")]
    Point,
    Linear,
}
