//! Texture objects.

use std::fmt;
use std::sync::Arc;

use super::blocks::Decoded;
use super::{Resource, ResourceDesc, Texels};
use crate::access::{FetchPath, Numbers, TileFormat};
use crate::desc::Sampling;
use crate::memory::ArrayMemory;
use crate::{
    ArrayShape, ChannelOrder, Device, Error, Format, ResourceViewDesc, Result, Scalar, Shape, TextureDesc, ViewFormat,
};

/// Memory and a way of reading it, from [`Device::texture`].
///
/// It is a view, not a snapshot: a launch reads what the memory holds at that point of the stream.
/// It keeps the memory alive, and costs nothing on the GPU to make.
#[derive(Clone)]
#[doc(alias = "hipTextureObject_t", alias = "cudaTextureObject_t", alias = "hipDestroyTextureObject")]
pub struct Texture(Arc<Inner>);

struct Inner {
    fetchable: Fetchable,
    decoded: Option<Decoded>,
    resource: ResourceDesc,
    desc: TextureDesc,
    view: Option<ResourceViewDesc>,
}

/// All that a launch needs to plan the fetches of a texture, or of an image with a sampler.
#[derive(Clone)]
pub(crate) struct Fetchable {
    pub texels: Texels,
    pub sampling: Sampling,
    pub numbers: Numbers,
    pub order: ChannelOrder,
    /// The tiled form in which the texture unit decodes the texels, which are blocks.
    pub compressed: Option<TileFormat>,
    /// The path that a probe is testing.
    pub on_trial: Option<FetchPath>,
}

impl Fetchable {
    pub fn new(texels: Texels, sampling: Sampling, desc: &TextureDesc) -> Self {
        let size = texels.layout.sizes();
        let numbers = Numbers {
            border: sampling.border_bits(desc),
            levels: desc.level_numbers(texels.layout.levels.len() as u32),
            anisotropy: desc.anisotropy() as f32,
            gradient_scale: size.map(|size| if sampling.normalized_coords { size as f32 } else { 1.0 }),
            ..Numbers::sized(size)
        };
        Self { texels, sampling, numbers, order: ChannelOrder::Rgba, compressed: None, on_trial: None }
    }
}

impl Device {
    /// Makes a texture over an array, a mipmapped array, pitched memory, a buffer, or a [`ResourceDesc`].
    #[doc(alias = "hipCreateTextureObject", alias = "cudaCreateTextureObject")]
    pub fn texture(&self, resource: &impl Resource, desc: &TextureDesc) -> Result<Texture> {
        Texture::new(self, resource.resource_desc()?, *desc, None)
    }

    /// Makes a texture that sees an array in another format, or only some of its levels and layers.
    /// Linear and pitch2D resources ignore the view, as in CUDA.
    pub fn texture_view(
        &self,
        resource: &impl Resource,
        desc: &TextureDesc,
        view: &ResourceViewDesc,
    ) -> Result<Texture> {
        Texture::new(self, resource.resource_desc()?, *desc, Some(*view))
    }
}

impl Texture {
    fn new(device: &Device, resource: ResourceDesc, desc: TextureDesc, view: Option<ResourceViewDesc>) -> Result<Self> {
        let over_linear = |texels: Texels, format: Format| -> Result<_> {
            let precision = device.context().options.precision;
            let sampling = Sampling::new(&desc, texels.layout.shape, false, format, format.into(), precision)?;
            Ok((Fetchable::new(texels, sampling, &desc), None))
        };
        let (fetchable, decoded) = match &resource {
            ResourceDesc::Array(array) => over_array(&array.memory, Some(array.level), &desc, view)?,
            ResourceDesc::MipmappedArray(array) => over_array(&array.memory, None, &desc, view)?,
            ResourceDesc::Linear { memory, format, size_in_bytes } => {
                let format = Format::try_from(*format)?;
                over_linear(Texels::of_buffer(&memory.span, format, *size_in_bytes as u64)?, format)?
            }
            &ResourceDesc::Pitch2D { ref memory, format, width, height, pitch_in_bytes } => {
                if width == 0 || height == 0 {
                    let rule = "its width and height are at least 1";
                    return Err(Error::BadExtent { extent: [width, height].into(), kind: "pitch2D resource", rule });
                }
                let (format, pitches) = (Format::try_from(format)?, [pitch_in_bytes as u64, 0]);
                over_linear(Texels::of_linear(&memory.span, Shape::D2, format, [width, height, 1], pitches)?.0, format)?
            }
        };
        device.check_owns(&fetchable.texels.allocation.device, "the texture's memory")?;
        Ok(Self(Arc::new(Inner { fetchable, decoded, resource, desc, view })))
    }

    /// The memory that it was made over.
    #[doc(alias = "hipGetTextureObjectResourceDesc", alias = "cudaGetTextureObjectResourceDesc")]
    pub fn resource_desc(&self) -> &ResourceDesc {
        &self.0.resource
    }

    /// The descriptor that it was made with.
    #[doc(alias = "hipGetTextureObjectTextureDesc", alias = "cudaGetTextureObjectTextureDesc")]
    pub fn desc(&self) -> &TextureDesc {
        &self.0.desc
    }

    /// The view that it was made with, if any.
    #[doc(alias = "hipGetTextureObjectResourceViewDesc", alias = "cudaGetTextureObjectResourceViewDesc")]
    pub fn view_desc(&self) -> Option<&ResourceViewDesc> {
        self.0.view.as_ref()
    }

    /// The type that its fetches return in a [`map`](Device::map): `f32`, `i32` or `u32`, or a vector of one.
    pub fn result_format(&self) -> Format {
        let Sampling { format, normalizes, .. } = self.0.fetchable.sampling;
        Format { scalar: if normalizes { Scalar::F32 } else { format.scalar.widened() }, ..format }
    }

    pub(crate) fn fetchable(&self) -> &Fetchable {
        &self.0.fetchable
    }

    /// Decodes the blocks that have changed, if the host does that for this texture.
    pub(crate) fn refresh(&self) -> Result<()> {
        self.0.decoded.as_ref().map_or(Ok(()), Decoded::refresh)
    }

    /// The same texture on a path that nothing has vouched for.
    pub(crate) fn on_trial(mut self, path: FetchPath) -> Self {
        Arc::get_mut(&mut self.0).expect("a probe makes its own texture").fetchable.on_trial = Some(path);
        self
    }
}

/// `level` is the one level that stands for a plain array.
fn over_array(
    array: &ArrayMemory,
    level: Option<u32>,
    desc: &TextureDesc,
    view: Option<ResourceViewDesc>,
) -> Result<(Fetchable, Option<Decoded>)> {
    let (base, count) = level.map_or((0, Some(array.levels())), |level| (level, None));
    let shape = array.shape.level(base);
    let view = view.unwrap_or_else(|| ResourceViewDesc::whole(array.format.into(), shape, count.unwrap_or(1)));
    let [levels, layers] = view.validate(shape, array.format, count)?;
    let (levels, layers) = (base + levels.start..base + levels.end, Some(layers));

    let (device, mipmapped) = (&array.allocation.device, count.is_some_and(|count| count > 1));
    let precision = device.context().options.precision;
    let sampling = Sampling::new(desc, array.layout.shape, mipmapped, array.format, view.format, precision)?;
    let (mut texels, mut compressed, mut decoded) =
        (Texels::of_array(array, levels.clone(), layers.clone()), None, None);
    if let ViewFormat::Compressed(block) = view.format {
        compressed = device.capabilities().hardware.compressed_format(&sampling, &array.layout, block);
        // A level by itself is four times its own size, which its place in a chain of compressed levels need not be.
        if compressed.is_none() || base > 0 || !device.context().decodes_blocks()? {
            let copy = Decoded::new(array, base..levels.end, block)?;
            texels = Texels::of_array(&copy.texels, levels.start - base..levels.end - base, layers);
            (compressed, decoded) = (None, Some(copy));
        }
    }

    let mut fetchable = Fetchable { compressed, ..Fetchable::new(texels, sampling, desc) };
    let seen = ArrayShape { extent: view.extent, ..shape };
    let [width, height, _] = seen.level(view.first_mipmap_level).extent.sizes();
    let Numbers { size, inverse_size, .. } = Numbers::sized([width, height, fetchable.numbers.size[2]]);
    (fetchable.numbers.size, fetchable.numbers.inverse_size) = (size, inverse_size);
    if sampling.normalized_coords {
        // Halved without rounding, as on an H100.
        fetchable.numbers.gradient_scale =
            view.extent.sizes().map(|size| size as f32 / (1 << view.first_mipmap_level) as f32);
    }
    Ok((fetchable, decoded))
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inner { resource, desc, view, .. } = &*self.0;
        f.debug_struct("Texture").field("resource", resource).field("desc", desc).field("view", view).finish()
    }
}
