//! The caller's own wgpu device, buffers and textures.

use texfetch::*;

use crate::{assert_refused, caller_device, cramped, fetch, fetch_2d, gpu};

fn write_texel(gpu: &Device, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
    let target = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
    gpu.wgpu_queue().write_texture(target, bytes, Default::default(), wgpu::Extent3d::default());
    gpu.wgpu_queue().submit([]);
}

#[test]
fn the_callers_device_serves_and_keeps_its_error_handler() -> Result<()> {
    let gpu = caller_device()?;
    let device = gpu.wgpu_device();
    let (errors, received) = std::sync::mpsc::channel();
    device.on_uncaptured_error(std::sync::Arc::new(move |error: wgpu::Error| errors.send(error.to_string()).unwrap()));

    let tex = gpu.texture(&gpu.upload_array([2, 1], &[1.0_f32, 2.0])?, &TextureDesc::default().linear())?;
    assert_eq!(fetch_2d(&gpu, &tex, &[[1.0, 0.5]]), [1.5]);
    assert!(received.try_recv().is_err());
    let _ = device.create_sampler(&wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() });
    assert!(received.try_recv().is_ok());
    Ok(())
}

#[test]
fn a_write_to_wgpus_buffers_takes_its_place_in_the_stream() -> Result<()> {
    let gpu = cramped();
    let buffer = gpu.alloc::<u32>(2000)?;
    buffer.fill(1)?;
    let sizes = buffer.slice(1000..1100)?.with_wgpu_buffers(|slices| {
        gpu.wgpu_queue().write_buffer(slices[1].buffer(), slices[1].offset(), &[2, 0, 0, 0]);
        gpu.wgpu_queue().submit([]);
        slices.iter().map(wgpu::BufferSlice::size).collect::<Vec<_>>()
    })?;
    assert_eq!((sizes, buffer.slice(1023..1026)?.read()?), (vec![96, 304], vec![1, 2, 1]));
    Ok(())
}

#[test]
fn a_write_to_wgpus_texture_shows_in_every_form() -> Result<()> {
    fn check<T: Texel + PartialEq + std::fmt::Debug>([old, new]: [T; 2], as_float: f32) -> Result<()> {
        let level = gpu().alloc_mipmapped::<T>([4, 2], 2)?.level(1)?;
        level.fill(old)?;
        let tex = gpu().texture(&level, &TextureDesc::default())?;
        level
            .with_wgpu_texture(|texture, mip_level| write_texel(gpu(), texture, mip_level, bytemuck::bytes_of(&new)))?;
        assert_eq!(level.read()?, [new, old]);
        assert_eq!(fetch(gpu(), &tex, "tex2D(tex, 0, 0)", &[[0.0; 2]]), [as_float]);
        Ok(())
    }
    check([1.0_f32, 2.5], 2.5).and(check([-128_i8, -7], -7.0)).and(check([f16::ONE, f16::MAX], 65504.0))
}

#[test]
fn a_lent_buffer_is_used_in_place_and_only_during_the_call() -> Result<()> {
    let new_buffer = |size, usage| {
        gpu().wgpu_device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let own = new_buffer(16, usage);
    let kept = gpu().with_lent_buffer(&own, |lent| gpu().map("x").run(lent).map(|()| lent.clone()))??;
    assert!(kept.read()?.into_iter().eq(0..16));
    kept.memset(0)?;
    assert!(gpu().with_lent_buffer(&own, |lent| lent.read())??.into_iter().eq(0..16));
    assert_refused(gpu().with_lent_buffer(&own, |_| gpu().with_lent_buffer(&own, |_| ()))?, &["only once"]);
    assert_refused(gpu().with_lent_buffer(&new_buffer(16, wgpu::BufferUsages::STORAGE), |_| ()), &["COPY_SRC"]);
    assert_refused(gpu().with_lent_buffer(&new_buffer(20, usage), |_| ()), &["multiple of 16", "not 20"]);
    Ok(())
}

#[test]
fn a_lent_texture_is_an_array_during_the_call() -> Result<()> {
    let texture = gpu().wgpu_device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 1, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    write_texel(gpu(), &texture, 0, &[1, 2, 3, 4]);
    gpu().with_lent_texture(&texture, |array| gpu().map("load(old, x, y) + 10").bind("old", array).run(array))??;
    assert_eq!(gpu().with_lent_texture(&texture, |array| array.read())??, [11, 12, 13, 14, 10, 10, 10, 10]);
    Ok(())
}
