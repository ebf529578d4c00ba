//! Reads one texel of an OpenCL image of floats, of signed and of unsigned bytes, by integer and by float coordinates.

use std::fmt::Debug;

use texfetch::{
    AddressingMode, ChannelOrder, ChannelType, Device, ImageDesc, ImageFormat, ImageType, Result, Sampler, Texel,
};

const KERNEL: &str = "
    var out: buffer<RESULT>;
    var image: image2d_t;
    var how: sampler_t;
    var<uniform> whole: vec2i;
    var<uniform> fractional: vec2f;

    @compute @workgroup_size(1)
    fn read_twice() {
        store(out, 0, FUNCTION(image, how, whole));
        store(out, 1, FUNCTION(image, how, fractional));
    }";

/// `stored` is the last texel of a 2×3 image, and `expected` what `function` makes of it.
fn check<S: Texel, R: Texel + PartialEq + Debug>(
    gpu: &Device,
    function: &str,
    channel_type: ChannelType,
    stored: S,
    expected: R,
) -> Result<()> {
    let image = gpu
        .image(ImageFormat { order: ChannelOrder::Rgba, channel_type }, &ImageDesc::new(ImageType::Image2D, [2, 3]))?;
    image.sub_box([1, 2, 0], [1, 1])?.write(bytemuck::bytes_of(&stored))?;
    let out = gpu.alloc::<R>(2)?;

    let module = gpu.wgsl(&KERNEL.replace("FUNCTION", function).replace("RESULT", &R::FORMAT.to_string()))?;
    (module.kernel("read_twice")?.bind("out", &out).bind("image", &image))
        .bind("how", Sampler { addressing_mode: AddressingMode::None, ..Sampler::default() })
        .bind("whole", [1, 2])
        .bind("fractional", [1.5, 2.5])
        .launch([1])?;

    assert_eq!(out.read()?, [expected; 2]);
    println!("{function}: {expected:?}");
    Ok(())
}

fn main() -> Result<()> {
    let (gpu, colour) = (Device::new()?, [0.1_f32, 0.2, 0.3, 0.4]);
    check(&gpu, "read_imagef", ChannelType::Float, colour, colour)?;
    check(&gpu, "read_imagei", ChannelType::SignedInt8, [-128_i8, -1, 0, 127], [-128, -1, 0, 127])?;
    check(&gpu, "read_imageui", ChannelType::UnsignedInt8, [0_u8, 1, 127, 255], [0_u32, 1, 127, 255])
}
