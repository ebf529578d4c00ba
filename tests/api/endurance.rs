//! Many threads, and many rounds.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use texfetch::*;

use crate::{assert_refused, limits_of_cramped, noise};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const CUDA: &str = "
    __global__ void add(unsigned char* bytes, int count, int step) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < count) bytes[i] += step;
    }
    __global__ void mark(cudaSurfaceObject_t surface, int x, unsigned value) { surf1Dwrite(value, surface, 4 * x); }";

/// What the threads have in common. Their parts of `bytes` share words.
struct Common {
    gpu: Device,
    module: Module,
    bytes: Buffer<u8>,
    /// It reads as 1 everywhere, from a derived form where a sampler serves.
    ones: Texture,
}

const THREADS: usize = 8;
const PART: usize = 1001;

impl Common {
    fn work(&self, thread: usize) -> Result<()> {
        let (gpu, part) = (&self.gpu, self.bytes.slice(thread * PART..(thread + 1) * PART)?);
        let mut expected = vec![0_u8; PART];
        for (round, choice) in (0..).zip(noise(150, thread as u32)) {
            let add = |expected: &mut [u8], step| expected.iter_mut().for_each(|byte| *byte = byte.wrapping_add(step));
            match choice % 8 {
                0 => {
                    expected = noise(PART, round);
                    part.write(&expected)?;
                }
                1 => {
                    self.module.kernel("add")?.launch([16], [64], (&part, PART, choice))?;
                    add(&mut expected, choice);
                }
                2 => {
                    let array = gpu.alloc_array::<u8>([7, 11, 13])?;
                    array.copy_from(&part)?;
                    let tex = gpu.texture(&array, &TextureDesc::default())?;
                    drop(array);
                    let map = gpu.map("tex3D(tex, x, y, z) + u32(tex2D(ones, 1.0, 1.0) + 0.5)").bind("tex", &tex);
                    map.bind("ones", &self.ones).run_3d(&part, 7, 11, 13)?;
                    add(&mut expected, 1);
                }
                3 => {
                    part.slice(3..)?.copy_from(&part.slice(..PART - 3)?)?;
                    expected.copy_within(..PART - 3, 3);
                }
                4 => {
                    let large = noise(70_001, round);
                    let pending = gpu.upload(&large)?.read_later()?;
                    drop(part.read_later()?);
                    assert!(pending.wait()? == large);
                }
                5 => {
                    let (array, x) = (gpu.alloc_array::<u32>([2])?, choice / 8 % 3);
                    self.module.kernel("mark")?.launch([1], [1], (gpu.surface(&array)?, x, round))?;
                    match x {
                        2 => assert_refused(array.read(), &["trapped"]),
                        _ => assert_eq!(array.read()?, [0, 1].map(|at| if at == x { round } else { 0 })),
                    }
                }
                // A refusal drops the derived forms that other threads use.
                6 => assert_refused(gpu.alloc::<u8>(1 << 30), &["budget"]),
                _ => assert!(part.read()? == expected, "thread {thread}, round {round}"),
            }
        }
        assert!(part.read()? == expected, "thread {thread}");
        Ok(())
    }
}

#[test]
fn eight_threads_share_a_device() -> Result<()> {
    for limits in [None, Some(limits_of_cramped())] {
        let gpu = Device::with_options(DeviceOptions { limits, memory_budget: Some(1 << 26), ..Default::default() })?;
        let common = Common {
            module: gpu.load(Source::text("test.cu", CUDA))?,
            bytes: gpu.alloc(THREADS * PART)?,
            ones: gpu.texture(&gpu.upload_array([4, 4], &[f16::ONE; 16])?, &TextureDesc::default().linear())?,
            gpu: gpu.clone(),
        };
        std::thread::scope(|scope| {
            let common = &common;
            (0..THREADS).for_each(|thread| drop(scope.spawn(move || common.work(thread).unwrap())));
        });
        gpu.synchronize()?;
        drop(common);
        assert_eq!(gpu.memory_info().used, 0);
    }
    Ok(())
}

#[test]
fn text_that_is_not_waited_for_stays_in_order_and_is_bounded() -> Result<()> {
    let (sender, texts) = std::sync::mpsc::channel();
    let print = Some(Printer::new(move |text| sender.send(text.to_owned()).unwrap()));
    let gpu = Device::with_options(DeviceOptions { print, ..DeviceOptions::default() })?;
    let text = r#"__global__ void k(int n) { printf("%1023d\n", n); }"#;
    let kernel = gpu.load(Source::text("test.cu", text))?.kernel("k")?;
    (0..2000).try_for_each(|n| kernel.launch([1], [10], (n,)))?;
    gpu.synchronize()?;
    let text = texts.try_recv().unwrap();
    let (kept, last) = text.trim_end().rsplit_once('\n').unwrap();
    assert!(kept.lines().map(|line| line.trim().parse::<i32>().unwrap()).eq((0..16_384).map(|line| line / 10)));
    assert!(last.contains("lost 3616 lines"), "{last}");
    Ok(())
}

/// What Rust code holds, which counts wgpu's part of each resource and each command.
fn heap_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// Runs ten stretches of `rounds` in all. The first half may fill pools and caches.
fn assert_flat(gpu: &Device, name: &str, rounds: usize, round: impl Fn(usize) -> Result<()>) -> Result<()> {
    let (mut levels, mut peak) = ([0; 10], 0);
    for (stretch, level) in levels.iter_mut().enumerate() {
        for index in stretch * rounds / 10..(stretch + 1) * rounds / 10 {
            round(index)?;
            peak = peak.max(heap_bytes());
        }
        gpu.synchronize()?;
        *level = heap_bytes();
    }
    println!("{rounds} {name}: the heap held {levels:?} bytes after each tenth, and {peak} at most");
    // What wgpu keeps for reuse depends on how far the host has run ahead. A leak raises even the lowest level.
    let (early, late) = (levels[..5].iter().max(), levels[7..].iter().min());
    assert!(late.unwrap().saturating_sub(*early.unwrap()) < 4 * rounds, "{name}");
    Ok(())
}

/// It runs again in a process of its own, where no other test allocates. `TEXFETCH_ROUNDS` sets the launches.
#[test]
fn memory_stays_flat() -> Result<()> {
    let Ok(launches) = std::env::var("TEXFETCH_ROUNDS") else {
        // A GPU keeps up with the host at first, so wgpu's pools take longer to reach their size.
        let launches = if crate::gpu().capabilities().is_software() { "20000" } else { "1000000" };
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output =
            command.args(["--exact", "endurance::memory_stays_flat"]).env("TEXFETCH_ROUNDS", launches).output();
        let report = String::from_utf8_lossy(&output.unwrap().stdout).into_owned();
        assert!(report.contains("1 passed"), "{report}");
        return Ok(());
    };
    let (launches, gpu): (usize, _) = (launches.parse().unwrap(), Device::new()?);
    let module = gpu.load(Source::text("test.cu", CUDA))?;
    let (add, mark) = (module.kernel("add")?, module.kernel("mark")?);
    let (bytes, surface) = (gpu.alloc::<u8>(4)?, gpu.surface(&gpu.alloc_array::<u32>([4])?)?);
    assert_flat(&gpu, "launches", launches, |index| match index % 4 {
        0 => mark.launch([1], [1], (&surface, 1, index)),
        1 => gpu.map("load(bytes, x) + step").bind("bytes", &bytes).bind("step", 1_u32).run(&bytes),
        _ => add.launch([1], [4], (&bytes, 4, 1)),
    })?;
    assert_eq!(bytes.read()?, [(launches / 4 * 3) as u8; 4]);

    let used = gpu.memory_info().used;
    assert_flat(&gpu, "rounds of create and free", launches / 10, |index| {
        let width = 1 + index as u32 % 50;
        let (array, out) = (gpu.alloc_array::<f16>([width, 3])?, gpu.alloc_pitched::<f32>(width + 1, 2)?);
        let tex = gpu.texture(&array, &TextureDesc::default().linear())?;
        gpu.upload_array([width], &vec![1_u32; width as usize])?;
        gpu.map("tex2D(tex, x, y)").bind("tex", &tex).run(&out)?;
        if index % 100 == 0 {
            drop((gpu.record_event()?, out.read_later()?, gpu.wgsl("@compute @workgroup_size(1) fn main() {}")?));
        }
        Ok(())
    })?;
    assert_eq!(gpu.memory_info().used, used);
    Ok(())
}
