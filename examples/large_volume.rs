//! Tumbles a volume that no single binding holds: on the device, streamed from the host, and through a HIP kernel.
//!
//! `large_volume 1024 1024 1024` takes 4 GiB for each copy. Memory budgets make sure that nothing else takes much.

use std::time::Instant;

use texfetch::ops::{self, Input, Interpolation, Output};
use texfetch::{Device, DeviceOptions, Result, Source, TextureDesc};

const STAGING_BYTES: u64 = 320 << 20;
const FLIP: &str = "
    __global__ void flip(float* out, hipTextureObject_t tex, int width, int height, int depth) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
        if (x < width && y < height)
            out[((size_t)z * height + y) * width + x] = tex3D<float>(tex, width - 1 - x, height - 1 - y, depth - 1 - z);
    }";

fn main() -> Result<()> {
    let numbers: Vec<u32> = std::env::args().skip(1).map(|number| number.parse().expect("a size")).collect();
    let size @ [width, height, depth] = numbers.try_into().unwrap_or([64, 48, 40]);
    let count = size.iter().map(|&length| length as usize).product::<usize>();
    let volume: Vec<f32> = (0..count as u32).map(|index| (index.wrapping_mul(0x9e37_79b9) >> 8) as f32).collect();
    let [a, b, c] = size.map(|length| f64::from(length) / 2.0);
    let matrix = [([0.81, -0.41, 0.42], a), ([0.51, 0.85, -0.15], b), ([-0.29, 0.33, 0.9], c)]
        .map(|([x, y, z], centre)| [x, y, z, centre - x * a - y * b - z * c]);
    let within = |bytes| Device::with_options(DeviceOptions { memory_budget: Some(bytes), ..DeviceOptions::default() });

    let (gpu, mut streamed) = (within(2 * STAGING_BYTES)?, vec![0.0_f32; count]);
    timed("from host to host", &gpu, || {
        ops::warp(Input::host(&gpu, &volume, size)?, Output::host(&mut streamed, size)?, matrix, Interpolation::Linear)
    })?;
    for index in (0..count).step_by(1009) {
        let at = [index, index / width as usize, index / (width * height) as usize];
        let [x, y, z] = [0, 1, 2].map(|axis| (at[axis] % size[axis] as usize) as f64);
        let exact = trilinear(&volume, size, matrix.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]));
        assert!((f64::from(streamed[index]) - exact).abs() < 2e-6 * f64::from(1 << 24));
    }

    let gpu = within(8 * count as u64 + STAGING_BYTES)?;
    let (input, output) = (gpu.upload(&volume)?, gpu.alloc::<f32>(count)?);
    let [from, to] = [input.pitched(size, 4 * width as usize)?, output.pitched(size, 4 * width as usize)?];
    timed("on the device", &gpu, || ops::warp(&from, &to, matrix, Interpolation::Linear))?;
    assert!(output.read()? == streamed);

    drop((input, from));
    let tex = gpu.texture(&gpu.upload_array(size, &volume)?, &TextureDesc::default())?;
    let flip = gpu.load(Source::text("flip.hip", FLIP))?.kernel("flip")?;
    let grid = [width.div_ceil(32), height.div_ceil(8), depth];
    timed("flipped by a kernel", &gpu, || flip.launch(grid, [32, 8], (&output, &tex, width, height, depth)))?;
    assert!(output.read()?.iter().eq(volume.iter().rev()));
    Ok(())
}

/// The first run compiles, so a GPU's second is the one to time.
fn timed(what: &str, gpu: &Device, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    if !gpu.capabilities().is_software() {
        work()?;
    }
    gpu.synchronize()?;
    let start = Instant::now();
    work().and_then(|()| gpu.synchronize())?;
    println!("{what}: {:.1?}", start.elapsed());
    Ok(())
}

fn trilinear(volume: &[f32], size: [u32; 3], position: [f64; 3]) -> f64 {
    let corner = |bits: usize| {
        let at = [0, 1, 2].map(|axis| position[axis].floor() + (bits >> axis & 1) as f64);
        let weight: f64 = (0..3).map(|axis| 1.0 - (at[axis] - position[axis]).abs()).product();
        let index = (at[2] * f64::from(size[1]) + at[1]) * f64::from(size[0]) + at[0];
        (0..3)
            .all(|axis| (0.0..size[axis].into()).contains(&at[axis]))
            .then(|| weight * f64::from(volume[index as usize]))
    };
    (0..8).filter_map(corner).sum()
}
