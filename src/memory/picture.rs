//! Conversions to and from the buffers of the `image` crate.

use bytemuck::Pod;
use image::{DynamicImage, ImageBuffer, Pixel, Primitive};

use super::{Array, Region};
use crate::desc::Strides;
use crate::{Device, Error, Extent, Format, Result, Texel};

impl Device {
    /// Allocates a 2D array of an image's own channel type that holds it. RGB gains an opaque alpha.
    pub fn upload_image(&self, image: &DynamicImage) -> Result<Array> {
        fn upload<P: Pixel<Subpixel: Texel>>(
            device: &Device,
            image: &ImageBuffer<P, Vec<P::Subpixel>>,
        ) -> Result<Array> {
            let channels = u32::from(P::CHANNEL_COUNT).next_power_of_two();
            let array = device
                .alloc_array_untyped(Format { channels, ..P::Subpixel::FORMAT }, [image.width(), image.height()])?;
            array.write_image(image).map(|()| array)
        }
        match image {
            DynamicImage::ImageLuma8(image) => upload(self, image),
            DynamicImage::ImageLumaA8(image) => upload(self, image),
            DynamicImage::ImageRgb8(image) => upload(self, image),
            DynamicImage::ImageRgba8(image) => upload(self, image),
            DynamicImage::ImageLuma16(image) => upload(self, image),
            DynamicImage::ImageLumaA16(image) => upload(self, image),
            DynamicImage::ImageRgb16(image) => upload(self, image),
            DynamicImage::ImageRgba16(image) => upload(self, image),
            other => upload(self, &other.to_rgba32f()),
        }
    }
}

impl<T> Region<T> {
    /// Copies in an image of the same size and channels. RGB also fits four channels, and gains an opaque alpha.
    pub fn write_image<P: Pixel<Subpixel: Texel>>(&self, image: &ImageBuffer<P, Vec<P::Subpixel>>) -> Result<()> {
        let adds_alpha = self.has_extra_alpha::<P>()?;
        if self.image_size()? != [image.width(), image.height()] {
            return Err(Error::ImageSize { image: [image.width(), image.height()], memory: self.extent()? });
        }
        let write = |samples: &[P::Subpixel]| {
            self.span.write(bytemuck::cast_slice(samples), Strides::packed(self.span.size, 1))
        };
        if !adds_alpha {
            return write(image);
        }
        let opaque = |&[r, g, b]: &[P::Subpixel; 3]| [r, g, b, P::Subpixel::DEFAULT_MAX_VALUE];
        write(image.as_chunks().0.iter().map(opaque).collect::<Vec<_>>().as_flattened())
    }

    /// Waits, and returns the memory as an image with the same channels, or as RGB without the fourth.
    pub fn read_image<P: Pixel<Subpixel: Texel>>(&self) -> Result<ImageBuffer<P, Vec<P::Subpixel>>> {
        let (drops_alpha, [width, height]) = (self.has_extra_alpha::<P>()?, self.image_size()?);
        let mut samples = Region::<P::Subpixel>::new(self.span.clone()).read()?;
        if drops_alpha {
            samples = without_alpha(&samples);
        }
        Ok(ImageBuffer::from_raw(width, height, samples).expect("the size and the channels were checked"))
    }

    fn has_extra_alpha<P: Pixel<Subpixel: Texel>>(&self) -> Result<bool> {
        let expected = Format::new(P::Subpixel::FORMAT.scalar, P::CHANNEL_COUNT.into())?;
        match self.span.format {
            Some(found) if found == expected => Ok(false),
            Some(found) if expected.channels == 3 && found == (Format { channels: 4, ..expected }) => Ok(true),
            found => {
                let found = found.map_or("elements that are no texels".into(), |found| found.to_string());
                Err(Error::WrongFormat { found, expected: expected.to_string() })
            }
        }
    }

    fn extent(&self) -> Result<Extent> {
        self.span.kernel_sizes(self.span.element_bytes).map(Extent::from)
    }

    fn image_size(&self) -> Result<[u32; 2]> {
        match self.extent()? {
            Extent { width, height, depth: 1 } => Ok([width, height]),
            extent => Err(Error::BadExtent { extent, kind: "image", rule: "take one layer with `sub_box`" }),
        }
    }
}

fn without_alpha<S: Pod>(samples: &[S]) -> Vec<S> {
    samples.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect()
}
