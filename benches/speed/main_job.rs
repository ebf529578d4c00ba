//! Rotations, copies through textures, transfers and small launches.

use texfetch::{Device, Result, Texel, TextureDesc};

use crate::harness::{Harness, Work, fill_with_noise};

const TURNED: &str = "fn turned(x: i32, y: i32, size: vec2f) -> vec2f {
    let p = vec2f(f32(x), f32(y)) - 0.5 * size;
    return vec2f(p.x * c - p.y * s, p.y * c + p.x * s) + 0.5 * size;
}";

pub fn kernels(harness: &mut Harness) {
    let (side, linear) = (harness.side, TextureDesc::default().linear());
    // An odd size has rows that are not aligned, and a small one times mostly the launch.
    for (suffix, size) in [("", [side; 2]), ("-odd", [side * 5 / 8 + 1, side * 3 / 8 + 3]), ("-512", [512; 2])] {
        harness.time(&format!("map/rotate-f32{suffix}"), |gpu| rotate::<f32>(gpu, size, &linear, ""));
        let (bytes, rounded) = (linear.normalized_float(), " * 255.0 + 0.5");
        harness.time(&format!("map/rotate-u8{suffix}"), |gpu| rotate::<u8>(gpu, size, &bytes, rounded));
        harness.time(&format!("map/pitch-copy-f32{suffix}"), |gpu| pitch_copy::<f32>(gpu, size));
        harness.time(&format!("map/pitch-copy-u8{suffix}"), |gpu| pitch_copy::<u8>(gpu, size));
        harness.time(&format!("map/linear-fetch-f32{suffix}"), |gpu| linear_fetch::<f32>(gpu, size));
        harness.time(&format!("map/linear-fetch-u8{suffix}"), |gpu| linear_fetch::<u8>(gpu, size));
    }
}

fn rotate<T: Texel + Into<f64>>(
    gpu: &Device,
    [width, height]: [u32; 2],
    desc: &TextureDesc,
    scale: &str,
) -> Result<Work> {
    let (source, out) = (gpu.alloc_array::<T>([width, height])?, gpu.alloc::<T>((width * height) as usize)?);
    fill_with_noise(&source)?;
    let (gpu, tex) = (gpu.clone(), gpu.texture(&source, desc)?);
    let value = if scale.is_empty() { "f32" } else { "u32" };
    let code =
        format!("let p = turned(x, y, vec2f(f32(width), f32(height))); return {value}(tex2D(tex, p.x, p.y){scale});");
    Work::new(&out.clone(), move || {
        gpu.map(&code)
            .with_helpers(TURNED)
            .bind("tex", &tex)
            .bind("c", 0.8776)
            .bind("s", 0.4794)
            .run_2d(&out, width, height)
    })
}

fn pitch_copy<T: Texel + Into<f64>>(gpu: &Device, [width, height]: [u32; 2]) -> Result<Work> {
    let (source, out) = (gpu.alloc_pitched::<T>(width, height)?, gpu.alloc::<T>((width * height) as usize)?);
    fill_with_noise(&source)?;
    let (gpu, tex) = (gpu.clone(), gpu.texture(&source, &TextureDesc::default())?);
    Work::new(&out.clone(), move || gpu.map("tex2D(tex, x, y)").bind("tex", &tex).run_2d(&out, width, height))
}

fn linear_fetch<T: Texel + Into<f64>>(gpu: &Device, [width, height]: [u32; 2]) -> Result<Work> {
    let (source, out) = (gpu.alloc::<T>((width * height) as usize)?, gpu.alloc::<T>((width * height) as usize)?);
    fill_with_noise(&source)?;
    let (gpu, tex) = (gpu.clone(), gpu.texture(&source, &TextureDesc::default())?);
    Work::new(&out.clone(), move || gpu.map("tex1Dfetch(tex, width - 1 - x)").bind("tex", &tex).run(&out))
}

pub fn transfers(harness: &mut Harness) {
    let side = harness.side;
    let noise = |gpu: &Device| {
        let buffer = gpu.alloc::<f32>((side * side) as usize)?;
        fill_with_noise(&buffer).map(|()| buffer)
    };
    harness.time("transfer/buffer-to-array", |gpu| {
        let (buffer, array) = (noise(gpu)?, gpu.alloc_array::<f32>([side, side])?);
        Work::new(&array.clone(), move || array.copy_from(&buffer))
    });
    harness.time("transfer/buffer-to-buffer", |gpu| {
        let (source, target) = (noise(gpu)?, gpu.alloc::<f32>((side * side) as usize)?);
        Work::new(&target.clone(), move || target.copy_from(&source))
    });
    harness.time("transfer/upload", |gpu| {
        let (host, buffer) = (noise(gpu)?.read()?, gpu.alloc::<f32>((side * side) as usize)?);
        Work::new(&buffer.clone(), move || buffer.write(&host))
    });
    harness.time("transfer/upload-to-array", |gpu| {
        let (host, array) = (noise(gpu)?.read()?, gpu.alloc_array::<f32>([side, side])?);
        Work::new(&array.clone(), move || array.write(&host))
    });
    harness.time("transfer/download", |gpu| {
        let buffer = noise(gpu)?;
        let mut host = buffer.read()?;
        Work::new(&buffer.clone(), move || buffer.read_into(&mut host))
    });
}

pub fn small_work(harness: &mut Harness) {
    harness.time("small/launch", |gpu| pitch_copy::<f32>(gpu, [179, 20]));
    harness.time("small/launch-and-wait", |gpu| Ok(pitch_copy::<f32>(gpu, [179, 20])?.then_wait(gpu)));
    harness.time("small/make-launch-free", make_launch_free);
    harness.time("small/make-launch-wait-free", |gpu| Ok(make_launch_free(gpu)?.then_wait(gpu)));
}

/// A new array, upload and texture for each launch, as much real code does it.
fn make_launch_free(gpu: &Device) -> Result<Work> {
    let (gpu, out) = (gpu.clone(), gpu.alloc::<f32>(64 * 64)?);
    fill_with_noise(&out)?;
    let (host, mut compiled) = (out.read()?, None);
    Work::new(&out.clone(), move || {
        let tex = gpu.texture(&gpu.upload_array([64, 64], &host)?, &TextureDesc::default().linear())?;
        gpu.map("tex2D(tex, x, y)").bind("tex", &tex).run_2d(&out, 64, 64)?;
        let count = gpu.statistics().pipelines_compiled;
        assert_eq!(*compiled.get_or_insert(count), count, "a round after the first compiled");
        Ok(())
    })
}
