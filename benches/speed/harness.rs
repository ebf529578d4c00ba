//! Times work back to back, as the CUDA peer does: many repetitions, then one wait.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use texfetch::{Device, Region, Result, Texel};

/// One output value in this many is kept for the comparison with CUDA.
const SAMPLE_STRIDE: usize = 4099;

/// One repetition, and the memory that it fills.
pub struct Work {
    repeat: Box<dyn FnMut() -> Result<()>>,
    sample: Box<dyn Fn() -> Result<Vec<f64>>>,
}

impl Work {
    pub fn new<T: Texel + Into<f64>>(output: &Region<T>, repeat: impl FnMut() -> Result<()> + 'static) -> Result<Self> {
        let output = output.clone();
        let sample = move || Ok(output.read()?.into_iter().step_by(SAMPLE_STRIDE).map(Into::into).collect());
        Ok(Self { repeat: Box::new(repeat), sample: Box::new(sample) })
    }

    /// Work whose output the tests check, since its peers compute it a little differently.
    pub fn unsampled(repeat: impl FnMut() -> Result<()> + 'static) -> Self {
        Self { repeat: Box::new(repeat), sample: Box::new(|| Ok(Vec::new())) }
    }

    /// The same, with a wait after each repetition.
    pub fn then_wait(self, gpu: &Device) -> Self {
        let (gpu, mut repeat) = (gpu.clone(), self.repeat);
        Self { repeat: Box::new(move || repeat().and_then(|()| gpu.synchronize())), ..self }
    }
}

pub struct Harness {
    criterion: Criterion,
    gpu: Device,
    /// The side of a large image: 8,192, or less on a software adapter.
    pub side: u32,
}

impl Harness {
    pub fn new() -> Result<Self> {
        let gpu = Device::new()?;
        let side = if gpu.capabilities().is_software() { 1024 } else { 8192 };
        eprintln!("{}, images of {side}²", gpu.capabilities().adapter.name);
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(1001)
            .warm_up_time(Duration::from_millis(400))
            .measurement_time(Duration::from_millis(500))
            .configure_from_args();
        Ok(Self { criterion, gpu, side })
    }

    /// Work that queues nothing, and that CUDA's peer does not do.
    pub fn time_on_host(&mut self, name: &str, work: impl Fn(&Device) -> Result<()>) {
        self.criterion.bench_function(name, |bencher| bencher.iter(|| work(&self.gpu).unwrap()));
    }

    /// `prepare` runs only if the benchmark is selected.
    pub fn time(&mut self, name: &str, prepare: impl Fn(&Device) -> Result<Work>) {
        let (gpu, mut work) = (&self.gpu, None);
        let (group, name_in_group) = name.split_once('/').expect("a group and a name");
        self.criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(
            name_in_group,
            |bencher| {
                let work = work.get_or_insert_with(|| {
                    let mut work = prepare(gpu).unwrap();
                    (work.repeat)().and_then(|()| gpu.synchronize()).unwrap();
                    work
                });
                bencher.iter_custom(|repetitions| {
                    let start = Instant::now();
                    (0..repetitions).try_for_each(|_| (work.repeat)()).and_then(|()| gpu.synchronize()).unwrap();
                    start.elapsed()
                });
            },
        );
        if let (Some(work), Some(folder)) = (work, std::env::var_os("TEXFETCH_BENCH_SAMPLES")) {
            let path = std::path::Path::new(&folder).join(name.replace('/', "."));
            std::fs::write(path, bytemuck::cast_slice(&(work.sample)().unwrap())).unwrap();
        }
    }
}

/// Fills memory with the peer's noise: bytes, or floats from 0 to 1.
pub fn fill_with_noise<T: Texel>(memory: &Region<T>) -> Result<()> {
    const HASH: &str = "fn hash(index: i32) -> u32 {
        var x = u32(index);
        x = (x ^ (x >> 16u)) * 0x7feb352du;
        x = (x ^ (x >> 15u)) * 0x846ca68bu;
        return x ^ (x >> 16u);
    }";
    let hash = "hash((z * height + y) * width + x)";
    let code = if size_of::<T>() == 1 { hash.to_owned() } else { format!("f32({hash} >> 8u) * 0x1p-24") };
    memory.device().map(&code).with_helpers(HASH).run(memory)
}
