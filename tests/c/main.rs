//! HIP, CUDA and OpenCL kernels, on whatever adapter is there.

mod arguments;
mod assembly;
mod atomics;
mod blocks;
mod classes;
mod diagnostics;
mod differences;
mod differential;
mod facts;
mod fetches;
mod function_pointers;
mod goto;
mod handles;
mod intrinsics;
mod language;
mod libraries;
mod limits;
mod lookup;
mod math;
mod memory;
mod opencl;
mod optimizer;
mod real_world;
mod reports;
mod sources;
mod variables;
mod warps;

use std::fmt::Debug;
use std::sync::LazyLock;

use bytemuck::Pod;
use texfetch::{Argument, Device, DeviceOptions, Kernel, Module, Result, Source, Texture, TextureDesc};

/// The adapter as it is, and with nothing optional.
fn devices() -> &'static [Device; 2] {
    static ALL: LazyLock<[Device; 2]> = LazyLock::new(|| own_devices(&DeviceOptions::default()));
    &ALL
}

/// The same two, for a test that counts their work or makes launches fail.
fn own_devices(options: &DeviceOptions) -> [Device; 2] {
    [options.clone(), options.clone().minimal()].map(|options| Device::with_options(options).unwrap())
}

fn cuda(gpu: &Device, text: &str) -> Result<Module> {
    gpu.load(Source::text("test.cu", text))
}

/// The kernel `k` of some CUDA.
fn kernel(gpu: &Device, text: &str) -> Result<Kernel> {
    cuda(gpu, text)?.kernel("k")
}

/// What one thread writes to its first parameter, which is `count` long. The others are `rest`.
fn output<T: Pod>(gpu: &Device, kernel: &Kernel, count: usize, rest: &[Argument]) -> Result<Vec<T>> {
    let out = gpu.alloc::<T>(count)?;
    kernel.launch([1], [1], [&[Argument::from(&out)], rest].concat())?;
    out.read()
}

/// A texture of one row, which is read by point.
fn row_texture(gpu: &Device, texels: &[f32]) -> Result<Texture> {
    gpu.texture(&gpu.upload_array([texels.len() as u32], texels)?, &TextureDesc::default())
}

/// The call is refused, with a message that has each of `words`.
#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &[&str]) {
    let message = result.expect_err("the call must be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
