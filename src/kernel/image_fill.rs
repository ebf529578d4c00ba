//! Fills an image with a colour. It is a kernel, so that the conversions are those of `write_image`, written once.

use crate::{ChannelFormatKind, Extent, Image, Result, Texel};

impl Image {
    /// Fills a box with (r, g, b, a), converted as the image's writes are: `f32` for normalized and float channels,
    /// `i32` for signed integers and `u32` for unsigned ones.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill_color<T: Texel + Into<f64>>(
        &self,
        origin: [u32; 3],
        extent: impl Into<Extent>,
        color: [T; 4],
    ) -> Result<()> {
        let (size, color) = (extent.into().sizes(), color.map(Into::<f64>::into));
        let target = self.sub_box(origin, size)?;
        let (kernel, bits) = match T::FORMAT.scalar.kind() {
            ChannelFormatKind::Float => ("floats", color.map(|value| (value as f32).to_bits())),
            ChannelFormatKind::Signed => ("signed_integers", color.map(|value| (value as i32).cast_unsigned())),
            ChannelFormatKind::Unsigned => ("unsigned_integers", color.map(|value| value as u32)),
        };
        target.clear_if_failed()?;
        (self.device().wgsl(include_str!("../../shaders/kernels/fill.wgsl"))?.kernel(kernel)?)
            .bind("image", self.as_3d())
            .bind("origin", origin)
            .bind("size", size)
            .bind("colour", bits)
            .launch_threads(size)
    }
}
