//! Program order, batching, slices and events.

use std::time::{Duration, Instant};

use texfetch::*;

use crate::gpu;

#[test]
fn writes_and_values_do_not_overtake_launches() -> Result<()> {
    for gpu in [Device::new()?, Device::with_options(DeviceOptions::default().minimal())?] {
        let (input, out) = (gpu.alloc::<u32>(1)?, gpu.alloc::<u32>(5000)?);
        for round in 0..5000 {
            input.write(&[round as u32])?;
            gpu.map("load(input, 0) + value")
                .bind("input", &input)
                .bind("value", 2 * round)
                .run(&out.slice(round..=round)?)?;
        }
        assert!(out.read()?.into_iter().eq((0..5000).map(|round| 3 * round)));
    }
    Ok(())
}

#[test]
fn a_deferred_read_keeps_its_place() -> Result<()> {
    let buffer = gpu().upload(&[1_u8, 2, 3])?;
    let pending = buffer.read_later()?;
    buffer.write(&[4, 5, 6])?;
    assert_eq!(buffer.read()?, [4, 5, 6]);
    assert!(pending.is_done()?);
    assert_eq!(pending.wait()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_batch_is_submitted_without_a_further_call() -> Result<()> {
    let gpu = Device::new()?;
    let (buffer, start) = (gpu.alloc::<u32>(1)?, Instant::now());
    let before = gpu.statistics().submissions;
    buffer.write(&[1])?;
    while gpu.statistics().submissions == before {
        assert!(start.elapsed() < Duration::from_secs(60), "the batch was never submitted");
        std::thread::yield_now();
    }
    Ok(())
}

#[test]
fn a_long_launch_runs_in_slices_and_a_short_one_whole() -> Result<()> {
    let source = "var out: buffer<u32>;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
            store(out, id.x, id.y, id.z, load(out, id.x, id.y, id.z) + id.x + 100 * id.y + 10000 * id.z);
        }";
    let run_twice = |submission_budget| -> Result<u64> {
        let gpu = Device::with_options(DeviceOptions { submission_budget, ..DeviceOptions::default() })?;
        let out = gpu.alloc_pitched_3d::<u32>(44, 13, 9)?;
        let launch = gpu.wgsl(source)?.kernel("main")?.bind("out", &out);
        launch.launch([11, 13, 9])?;
        let before = gpu.statistics();
        launch.launch([11, 13, 9])?;
        let after = gpu.statistics();
        assert!(
            out.read()?
                .into_iter()
                .eq((0..44 * 13 * 9).map(|i| 2 * (i % 44 + 100 * (i / 44 % 13) + 10_000 * (i / 572))))
        );
        assert!(after.submissions - before.submissions + 8 >= after.dispatches - before.dispatches);
        Ok(after.dispatches - before.dispatches)
    };
    assert!(run_twice(Duration::from_nanos(1))? > 1000);
    assert_eq!(run_twice(Duration::from_secs(1000))?, 1);
    Ok(())
}

#[test]
fn events_mark_points_of_the_stream() -> Result<()> {
    for gpu in crate::devices() {
        let (out, start) = (gpu.alloc::<f32>(4000)?, gpu.record_event()?);
        gpu.map("sin(f32(x))").run(&out)?;
        let end = gpu.record_event()?;
        assert!(end.elapsed_since(&start)? > Duration::ZERO);
        assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
        assert!(start.is_done()? && end.is_done()?);
    }
    Ok(())
}

#[test]
fn handles_keep_alive_what_they_use() -> Result<()> {
    let (tex, out) = {
        let gpu = Device::new()?;
        (gpu.texture(&gpu.upload_array([2], &[3_i32, 4])?, &TextureDesc::default())?, gpu.alloc::<i32>(2)?)
    };
    out.device().map("tex1D(tex, x)").bind("tex", &tex).run(&out)?;
    drop(tex);
    assert_eq!(out.read()?, [3, 4]);
    Ok(())
}

#[test]
fn filling_layers_one_by_one_copies_each_once() -> Result<()> {
    let (gpu, layers) = (Device::new()?, 40);
    let array = gpu.alloc_array::<[i16; 2]>(ArrayShape::layered([16, 16], layers))?;
    let (tex, out) = (gpu.texture(&array, &TextureDesc::default().linear().normalized_float())?, gpu.alloc::<f32>(1)?);
    let sample =
        |layer| gpu.map("tex2DLayered(tex, 3.0, 3.0, layer).y").bind("tex", &tex).bind("layer", layer).run(&out);
    sample(0)?;
    let before = gpu.statistics().bytes_refreshed;
    for layer in 0..layers {
        array.sub_box([0, 0, layer], [16, 16])?.fill([0, 32767])?;
        sample(layer)?;
        assert_eq!(out.read()?, [1.0]);
    }
    let copies = u64::from(tex.plan()?.uses_sampler);
    assert_eq!(gpu.statistics().bytes_refreshed - before, copies * u64::from(layers) * 16 * 16 * 4);
    Ok(())
}

#[test]
fn a_small_write_keeps_its_bytes_however_early_batches_end() -> Result<()> {
    let gpu = Device::with_options(DeviceOptions { submission_budget: Duration::ZERO, ..DeviceOptions::default() })?;
    let buffer = gpu.alloc::<u32>(100 * 64)?;
    (0..100).try_for_each(|round| buffer.slice(64 * round..64 * (round + 1))?.write(&[round as u32; 64]))?;
    assert!(buffer.read()?.into_iter().eq((0..6400).map(|index| index / 64)));
    Ok(())
}
