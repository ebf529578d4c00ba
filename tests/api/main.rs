//! The public API, on whatever adapter is there. Without one, every test fails.

mod aliases;
mod diagnostics;
mod endurance;
mod failures;
mod images;
mod interop;
mod kernels;
mod map;
mod memory;
mod neighbours;
mod pitfalls;
#[path = "../c/differential/random.rs"]
#[allow(dead_code)]
mod random;
mod refusals;
mod stream;
mod textures;
mod wild_calls;

use std::fmt::Debug;
use std::sync::LazyLock;

use texfetch::{Device, DeviceOptions, Result, Texture, wgpu};

/// Shared by the tests that neither count its work nor make launches fail.
fn gpu() -> &'static Device {
    static GPU: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());
    &GPU
}

/// The size of a binding on [`cramped`] devices.
const CHUNK_BYTES: usize = 4096;

/// Under these, small test data is split among bindings, and outgrows textures and dispatches.
fn limits_of_cramped() -> wgpu::Limits {
    wgpu::Limits {
        max_storage_buffer_binding_size: CHUNK_BYTES as u64,
        max_texture_dimension_2d: 64,
        max_texture_dimension_3d: 16,
        max_texture_array_layers: 8,
        max_compute_workgroups_per_dimension: 3,
        ..wgpu::Limits::default()
    }
}

fn cramped() -> Device {
    Device::with_options(DeviceOptions { limits: Some(limits_of_cramped()), ..DeviceOptions::default() }).unwrap()
}

/// One on a wgpu device that texfetch did not open.
fn caller_device() -> Result<Device> {
    static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(instance.request_adapter(&Default::default())).unwrap()
    });
    let (device, queue) = pollster::block_on(ADAPTER.request_device(&Default::default())).unwrap();
    Device::from_wgpu(&ADAPTER, device, queue)
}

/// The adapter as it is, with nothing optional, and with tight limits.
fn devices() -> &'static [Device; 3] {
    static ALL: LazyLock<[Device; 3]> =
        LazyLock::new(|| [gpu().clone(), Device::with_options(DeviceOptions::default().minimal()).unwrap(), cramped()]);
    &ALL
}

/// What `call` gives on `tex` at each of `points`, which it knows as `p`.
fn fetch(gpu: &Device, tex: &Texture, call: &str, points: &[[f32; 2]]) -> Vec<f32> {
    let (points, out) = (gpu.upload(points).unwrap(), gpu.alloc::<f32>(points.len()).unwrap());
    let code = format!("let p = load(points, x); return f32({call});");
    gpu.map(&code).bind("tex", tex).bind("points", &points).run(&out).unwrap();
    out.read().unwrap()
}

fn fetch_1d(gpu: &Device, tex: &Texture, xs: &[f32]) -> Vec<f32> {
    fetch(gpu, tex, "tex1D(tex, p.x)", &xs.iter().map(|&x| [x, 0.0]).collect::<Vec<_>>())
}

fn fetch_2d(gpu: &Device, tex: &Texture, points: &[[f32; 2]]) -> Vec<f32> {
    fetch(gpu, tex, "tex2D(tex, p.x, p.y)", points)
}

#[track_caller]
fn assert_near(got: &[f32], expected: &[f32], tolerance: f32) {
    let is_near = got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{got:?} is not within {tolerance} of {expected:?}");
}

/// The call is refused, with a message that has each of `words`.
#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &[&str]) {
    let message = result.expect_err("the call must be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// Bytes with no short period.
fn noise(count: usize, seed: u32) -> Vec<u8> {
    let mix = |index: u32| (index ^ seed.wrapping_mul(0x9e37_79b9)).wrapping_mul(0x7feb_352d);
    (0..count as u32).map(|index| ((mix(index) ^ mix(index) >> 15).wrapping_mul(0x846c_a68b) >> 24) as u8).collect()
}
