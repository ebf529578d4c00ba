//! OpenCL images.

use std::fmt;
use std::ops::Deref;

use bytemuck::Pod;

use super::{Fetchable, Texels};
use crate::desc::Sampling;
use crate::memory::{ArrayMemory, Span};
use crate::{
    AddressingMode, Buffer, Device, Format, ImageDesc, ImageFormat, ImageType, Region, Result, Sampler, Untyped,
};

/// An OpenCL image, from [`Device::image`] or [`Device::image_over`].
///
/// It dereferences to a [`Region`] of its stored bytes, which has the reads, writes and copies. The layers of a 1D
/// image array lie along z there.
#[derive(Clone)]
#[doc(alias = "image2d_t", alias = "image3d_t")]
pub struct Image {
    region: Region<Untyped>,
    pub(crate) texels: Texels,
    pub(crate) stored: Format,
    format: ImageFormat,
    desc: ImageDesc,
}

impl Device {
    /// Allocates a zeroed image. The descriptor's pitches are ignored.
    #[doc(alias = "clCreateImage")]
    pub fn image(&self, format: ImageFormat, desc: &ImageDesc) -> Result<Image> {
        let (stored, shape) = (format.stored()?, desc.validate()?);
        if desc.image_type == ImageType::Image1DBuffer {
            let buffer = self.alloc::<u8>(shape.extent.width as usize * stored.bytes() as usize)?;
            return self.image_over(&buffer, format, &ImageDesc::new(desc.image_type, desc.extent));
        }
        let array = ArrayMemory::new(self, stored, shape, 1)?;
        Ok(Image::new(
            array.level::<Untyped>(0).span.clone(),
            Texels::of_array(&array, 0..1, None),
            stored,
            format,
            desc,
        ))
    }

    /// Makes an image of any type whose memory is `buffer`: a write through either shows in the other.
    pub fn image_over<T: Pod>(&self, buffer: &Buffer<T>, format: ImageFormat, desc: &ImageDesc) -> Result<Image> {
        self.check_owns(buffer.device(), "the image's buffer")?;
        let (stored, sizes) = (format.stored()?, desc.validate()?.extent.sizes());
        let row =
            if desc.row_pitch == 0 { u64::from(sizes[0]) * u64::from(stored.bytes()) } else { desc.row_pitch as u64 };
        let (texels, span) =
            Texels::of_linear(&buffer.span, desc.image_type.shape(), stored, sizes, [row, desc.slice_pitch as u64])?;
        Ok(Image::new(span, texels, stored, format, desc))
    }
}

impl Image {
    fn new(span: Span, texels: Texels, stored: Format, format: ImageFormat, desc: &ImageDesc) -> Self {
        let region = Region::new(span);
        let desc = ImageDesc { row_pitch: region.pitch(), slice_pitch: region.slice_pitch(), ..*desc };
        Self { region, texels, stored, format, desc }
    }

    /// The channel order and type.
    #[doc(alias = "clGetImageInfo")]
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The type and the extent, and the pitches at which [`buffer`](Self::buffer) shows the texels.
    pub fn desc(&self) -> ImageDesc {
        self.desc
    }

    /// A buffer over the image's memory, padding included: a write through either shows in the other.
    #[doc(alias = "clCreateBufferFromImageAMD")]
    pub fn buffer(&self) -> Result<Buffer<u8>> {
        self.span.allocation.keep_padding();
        Buffer::of(self.span.with_padding())
    }

    /// The same image as a 3D one to write to: x, y, and the slice or layer.
    pub(crate) fn as_3d(&self) -> Self {
        Self { desc: ImageDesc { image_type: ImageType::Image3D, ..self.desc }, ..self.clone() }
    }

    /// How `sampler` reads it. Without one, a read outside the image gives the border.
    pub(crate) fn fetchable(&self, sampler: Option<Sampler>) -> Result<Fetchable> {
        let sampler = sampler.unwrap_or(Sampler { addressing_mode: AddressingMode::Clamp, ..Sampler::default() });
        let (desc, precision) = (sampler.texture_desc(self.format)?, self.device().context().options.precision);
        let sampling =
            Sampling::new(&desc, self.texels.layout.shape, false, self.stored, self.stored.into(), precision)?;
        let fetchable = Fetchable::new(self.texels.clone(), Sampling { opencl: true, ..sampling }, &desc);
        Ok(Fetchable { order: self.format.order, ..fetchable })
    }
}

impl AsRef<Region<Untyped>> for Image {
    fn as_ref(&self) -> &Region<Untyped> {
        self
    }
}

impl Deref for Image {
    type Target = Region<Untyped>;

    fn deref(&self) -> &Region<Untyped> {
        &self.region
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("format", &self.format).field("desc", &self.desc).finish()
    }
}
