//! The wgpu formats of tiled forms.

use wgpu::{TextureFormat, TextureViewDimension};

use crate::{BlockFormat, Format, Scalar, Shape};

/// How the texture unit reads a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    /// As its bits. Signed integers are kept in this way too.
    Uint,
    Float,
    Unorm,
    Snorm,
    Srgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TileFormat {
    Plain { encoding: Encoding, channel_bytes: u32, channels: u32 },
    Compressed { block: BlockFormat, srgb: bool },
}

impl TileFormat {
    pub fn plain(encoding: Encoding, format: Format) -> Self {
        Self::Plain { encoding, channel_bytes: format.scalar.bytes(), channels: format.channels }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        use Encoding::{Float, Snorm, Srgb, Uint, Unorm};
        let channels =
            [(Uint, 1), (Uint, 2), (Uint, 4), (Float, 2), (Float, 4), (Unorm, 1), (Unorm, 2), (Snorm, 1), (Snorm, 2)];
        let plain = channels.into_iter().flat_map(|(encoding, channel_bytes)| {
            [1, 2, 4].map(|channels| Self::Plain { encoding, channel_bytes, channels })
        });
        let compressed =
            BlockFormat::ALL.into_iter().flat_map(|block| [false, true].map(|srgb| Self::Compressed { block, srgb }));
        plain.chain(compressed).chain([Self::Plain { encoding: Srgb, channel_bytes: 1, channels: 4 }])
    }

    pub fn encoding(self) -> Option<Encoding> {
        match self {
            Self::Plain { encoding, .. } => Some(encoding),
            Self::Compressed { .. } => None,
        }
    }

    /// The unsigned format with the same channels, in which texels are copied.
    pub fn bits(self) -> Format {
        match self {
            Self::Plain { channel_bytes, channels, .. } => Format { channels, ..Format::raw(channel_bytes) },
            Self::Compressed { block, .. } => block.stored(),
        }
    }

    /// The texels along x and along y that one stored element covers.
    pub fn block_edge(self) -> u32 {
        if self.encoding().is_some() { 1 } else { 4 }
    }

    /// The scalar type of a load.
    pub(super) fn lane(self) -> Scalar {
        if self.encoding() == Some(Encoding::Uint) { Scalar::U32 } else { Scalar::F32 }
    }

    /// The name of a plain format in a storage texture's type.
    pub(super) fn wgsl(self) -> String {
        format!("{:?}", self.wgpu()).to_lowercase()
    }

    pub fn wgpu(self) -> TextureFormat {
        use TextureFormat as F;
        match self {
            Self::Plain { encoding, channel_bytes, channels } => {
                let by_channels = match (encoding, channel_bytes) {
                    (Encoding::Uint, 1) => [F::R8Uint, F::Rg8Uint, F::Rgba8Uint],
                    (Encoding::Uint, 2) => [F::R16Uint, F::Rg16Uint, F::Rgba16Uint],
                    (Encoding::Uint, _) => [F::R32Uint, F::Rg32Uint, F::Rgba32Uint],
                    (Encoding::Float, 2) => [F::R16Float, F::Rg16Float, F::Rgba16Float],
                    (Encoding::Float, _) => [F::R32Float, F::Rg32Float, F::Rgba32Float],
                    (Encoding::Unorm, 1) => [F::R8Unorm, F::Rg8Unorm, F::Rgba8Unorm],
                    (Encoding::Unorm, _) => [F::R16Unorm, F::Rg16Unorm, F::Rgba16Unorm],
                    (Encoding::Snorm, 1) => [F::R8Snorm, F::Rg8Snorm, F::Rgba8Snorm],
                    (Encoding::Snorm, _) => [F::R16Snorm, F::Rg16Snorm, F::Rgba16Snorm],
                    (Encoding::Srgb, _) => return F::Rgba8UnormSrgb,
                };
                by_channels[channels.ilog2() as usize]
            }
            Self::Compressed { block, srgb } => {
                let format = match block {
                    BlockFormat::Bc1 => F::Bc1RgbaUnorm,
                    BlockFormat::Bc2 => F::Bc2RgbaUnorm,
                    BlockFormat::Bc3 => F::Bc3RgbaUnorm,
                    BlockFormat::Bc4Unsigned => F::Bc4RUnorm,
                    BlockFormat::Bc4Signed => F::Bc4RSnorm,
                    BlockFormat::Bc5Unsigned => F::Bc5RgUnorm,
                    BlockFormat::Bc5Signed => F::Bc5RgSnorm,
                    BlockFormat::Bc6hUnsigned => F::Bc6hRgbUfloat,
                    BlockFormat::Bc6hSigned => F::Bc6hRgbFloat,
                    BlockFormat::Bc7 => F::Bc7RgbaUnorm,
                };
                if srgb { format.add_srgb_suffix() } else { format }
            }
        }
    }
}

/// How a shape's texels are loaded and stored. wgpu's 1D textures have no levels or layers, and its cubes no loads.
pub(crate) fn view_dimension(shape: Shape) -> TextureViewDimension {
    match shape {
        Shape::D3 => TextureViewDimension::D3,
        _ if shape.is_stacked() => TextureViewDimension::D2Array,
        _ => TextureViewDimension::D2,
    }
}
