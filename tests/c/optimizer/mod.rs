//! Random kernels must leave the same memory with the optimiser as without it, the bytes that they skip included.
//!
//! `TEXFETCH_SEEDS=100` or `TEXFETCH_SEEDS=40..50` chooses other kernels. Odd seeds run without optional features.

mod blocks;
mod case;
mod corners;
mod images;
mod memory;
mod statements;
mod textures;

use texfetch::{Device, DeviceOptions, Optimization, Result, Source};

use self::case::{Case, Theme};
use crate::differential::random::seeds;
use crate::own_devices;

#[test]
fn loads_and_stores() {
    compare(Theme::Memory, 10, &["store_bytes", "store_inside"]);
}

#[test]
fn stencils_of_taps() {
    compare(Theme::Textures, 7, &["_texel(", "_quad("]);
}

#[test]
fn loops() {
    compare(Theme::Loops, 2, &[]);
}

#[test]
fn tables_in_loops() {
    compare(Theme::Tables, 3, &["from_table"]);
}

#[test]
fn surfaces() {
    compare(Theme::Surfaces, 3, &[]);
}

#[test]
fn opencl_images() {
    compare(Theme::Images, 5, &["_texel("]);
}

/// Without the optimiser and with it. Each test has its own, since a driver compiles for one launch at a time.
fn both_ways() -> [[Device; 2]; 2] {
    [Optimization::Off, Optimization::Always]
        .map(|optimization| own_devices(&DeviceOptions { optimization, ..DeviceOptions::default() }))
}

/// `accessors` are those that the passes put in. The default kernels must show each, or they would test too little.
fn compare(theme: Theme, default_count: u64, accessors: &[&str]) {
    let devices = both_ways();
    let (seeds, mut changed, mut failures) = (seeds(default_count), 0, Vec::new());
    let mut unseen = accessors.to_vec();
    for seed in seeds.clone() {
        let [plain, optimized] = devices.each_ref().map(|devices| {
            Outcome::of(&devices[seed as usize % 2], theme, seed).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
        });
        changed += usize::from(plain.wgsl != optimized.wgsl);
        unseen.retain(|accessor| !optimized.wgsl.contains(accessor));
        if let Some(difference) = plain.difference(&optimized) {
            failures.push((seed, format!("{difference}\n{}", plain.text)));
        }
    }
    if let Some((seed, shortest)) = failures.iter().min_by_key(|failure| failure.1.len()) {
        let all = Vec::from_iter(failures.iter().map(|failure| failure.0));
        panic!("the kernels of seeds {all:?} differ. In seed {seed}, the shortest, {shortest}");
    }
    assert!(unseen.is_empty() || seeds != (0..default_count), "no kernel has {unseen:?}");
    assert!(4 * changed >= 3 * seeds.count(), "the optimiser changed only {changed} kernels");
}

/// What a kernel left on one device.
struct Outcome {
    text: String,
    wgsl: String,
    memory: Vec<(String, Vec<u8>)>,
    /// How far the floats of `sums` may be off.
    bound: f32,
}

impl Outcome {
    fn of(gpu: &Device, theme: Theme, seed: u64) -> Result<Self> {
        let case = Case::new(gpu, theme, seed)?;
        let (text, name) = (case.text(), if case.is_opencl { "random.cl" } else { "random.cu" });
        let run = || {
            let kernel = gpu.load(Source::text(name, &text))?.kernel("k")?;
            let launch = kernel.with(case.arguments.clone()).block(case.block);
            launch.launch(case.grid)?;
            gpu.synchronize().and_then(|()| launch.wgsl(case.grid))
        };
        let wgsl = run().unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
        let memory = case.watched.iter().map(|(name, read)| Ok((name.clone(), read()?))).collect::<Result<_>>()?;
        Ok(Self { text, wgsl, memory, bound: case.bound })
    }

    fn difference(&self, optimized: &Self) -> Option<String> {
        self.memory.iter().zip(&optimized.memory).find_map(|((name, expected), (_, got))| {
            let unit = if name == "sums" { 4 } else { 1 };
            let float = |bytes: &[u8]| bytes.try_into().map_or(f32::NAN, f32::from_le_bytes);
            let is_near = |a: &[u8], b: &[u8]| a == b || (float(a) - float(b)).abs() <= self.bound;
            let wrong: Vec<_> =
                (0..).zip(expected.chunks(unit).zip(got.chunks(unit))).filter(|(_, (a, b))| !is_near(a, b)).collect();
            let &(index, (expected, got)) = wrong.first()?;
            let values = match unit {
                4 => format!("{}, not within {} of {}", float(got), self.bound, float(expected)),
                _ => format!("{}, not {}", got[0], expected[0]),
            };
            Some(format!("{} elements of `{name}` differ. Number {index} is {values}.", wrong.len()))
        })
    }
}
