//! The channel orders that PoCL lacks, by the OpenCL specification's tables, and the queries and refusals of images.

use texfetch::*;

use crate::{assert_near, assert_refused, devices, gpu};

fn texel_image(gpu: &Device, order: ChannelOrder, channel_type: ChannelType) -> Result<Image> {
    gpu.image(ImageFormat { order, channel_type }, &ImageDesc::new(ImageType::Image2D, [1, 1]))
}

#[test]
fn each_order_stores_and_shows_its_components() -> Result<()> {
    let colour = [0.2, 0.4, 0.6, 0.8_f32];
    let cases: [(_, &[u8], _, _); 4] = [
        (ChannelOrder::Ra, &[51, 204], [0.2, 0.0, 0.0, 0.8], [0.0; 4]),
        (ChannelOrder::Intensity, &[51], [0.2; 4], [0.0; 4]),
        (ChannelOrder::Luminance, &[51], [0.2, 0.2, 0.2, 1.0], [0.0, 0.0, 0.0, 1.0]),
        (ChannelOrder::Srgba, &[124, 170, 203, 204], colour, [0.0; 4]),
    ];
    for (gpu, (order, stored, inside, border)) in devices().iter().flat_map(|gpu| cases.map(|case| (gpu, case))) {
        let (image, out) = (texel_image(gpu, order, ChannelType::UnormInt8)?, gpu.alloc::<[f32; 4]>(2)?);
        image.fill_color([0; 3], [1], colour)?;
        assert_eq!(image.read()?, stored, "{order:?}");
        let sampler = Sampler { addressing_mode: AddressingMode::Clamp, ..Sampler::default() };
        gpu.map("read_imagef(image, how, vec2(x, 0))").bind("image", &image).bind("how", sampler).run(&out)?;
        assert_near(out.read()?.as_flattened(), [inside, border].as_flattened(), 0.005);
    }
    Ok(())
}

#[test]
fn a_signed_channel_saturates_at_its_lowest_integer() -> Result<()> {
    let image = texel_image(gpu(), ChannelOrder::Rgba, ChannelType::SnormInt8)?;
    image.fill_color([0; 3], [1], [-1.0, -2.0, f32::NEG_INFINITY, f32::INFINITY])?;
    assert_eq!(image.read()?, [-127, -128, -128, 127].map(i8::cast_unsigned));
    Ok(())
}

#[test]
fn kernels_can_query_an_image() -> Result<()> {
    let format = ImageFormat { order: ChannelOrder::Bgra, channel_type: ChannelType::UnormInt8 };
    let (image, out) =
        (gpu().image(format, &ImageDesc::new(ImageType::Image2DArray, [5, 3, 2]))?, gpu().alloc::<i32>(6)?);
    let code = "array(get_image_width(i), get_image_height(i), get_image_array_size(i), get_image_dim(i).y,
        get_image_channel_order(i), get_image_channel_data_type(i))[x]";
    gpu().map(code).bind("i", &image).run(&out)?;
    assert_eq!(out.read()?, [5, 3, 2, 3, 0x10b6, 0x10d2]);
    Ok(())
}

#[test]
fn one_image_can_be_read_through_two_samplers() -> Result<()> {
    let format = ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::Float };
    let image =
        gpu().image_over(&gpu().upload(&[10.0_f32, 20.0])?, format, &ImageDesc::new(ImageType::Image1D, [2]))?;
    let (out, smooth) =
        (gpu().alloc::<[f32; 2]>(1)?, Sampler { filter_mode: FilterMode::Linear, ..Sampler::default() });
    let map = gpu().map("vec2(read_imagef(image, sharp, 1.0).x, read_imagef(image, soft, 1.0).x)");
    map.bind("image", &image).bind("sharp", Sampler::default()).bind("soft", smooth).run(&out)?;
    assert_eq!(out.read()?, [[20.0, 15.0]]);
    Ok(())
}

#[test]
fn bad_images_and_samplers() -> Result<()> {
    let (gpu, format) = (gpu(), ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::SignedInt16 });
    assert_refused(texel_image(gpu, ChannelOrder::Srgba, ChannelType::Float), &["Srgba", "UnormInt8"]);
    assert_refused(gpu.image(format, &ImageDesc::new(ImageType::Image3D, [4, 4])), &["4×4", "image3d_t"]);
    assert_refused(
        gpu.image_over(&gpu.alloc::<u8>(31)?, format, &ImageDesc::new(ImageType::Image2D, [4, 4])),
        &["0..32", "0..31"],
    );
    let (image, out) = (texel_image(gpu, format.order, format.channel_type)?, gpu.alloc::<f32>(1)?);
    let read = |code, sampler| gpu.map(code).bind("image", &image).bind("how", sampler).run(&out);
    assert_refused(
        read("read_imagef(image, how, vec2(0, 0)).x", Sampler::default()),
        &["`read_imagef`", "SignedInt16"],
    );
    let repeat = Sampler { addressing_mode: AddressingMode::Repeat, ..Sampler::default() };
    assert_refused(read("read_imagei(image, how, vec2(0, 0)).x", repeat), &["normalized coordinates"]);
    assert_refused(image.fill_color([1, 0, 0], [1], [0; 4]), &["columns 1..2", "0..1"]);
    Ok(())
}
