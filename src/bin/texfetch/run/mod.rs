//! `texfetch run`: sets a job up on the device, launches it, saves its results, and times it.

mod resources;
mod step;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use resources::Resources;
use step::Step;
use texfetch::{Device, DeviceOptions, Precision};

use crate::console::{progress, say, warn};
use crate::data::{self, Outputs};
use crate::job::Job;

/// How much of a job's data is read while the device opens. The rest waits until the device has found room for it.
const EARLY_BYTES: usize = 1 << 30;
/// A GPU takes this long to reach its full clock.
const WARM_UP: Duration = Duration::from_millis(400);
const ROUNDS: usize = 5;

#[derive(Args)]
pub struct Options {
    /// The job's JSON file
    job: PathBuf,
    /// The folder to which memory marked `save` is written, as NAME.npy
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Afterwards, times five rounds of N repetitions, and prints the median time of one repetition
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    time: u32,
    /// How closely linear filtering follows CUDA
    #[arg(long, default_value = "hardware")]
    precision: Filtering,
}

#[derive(Clone, Copy, ValueEnum)]
enum Filtering {
    /// The texture unit, where it is good enough: the fastest
    Hardware,
    /// f32 weights, free of the steps of 1/256
    Exact,
    /// An NVIDIA H100's filter: the same bits on every adapter
    Cuda,
}

pub fn run(options: &Options) -> Result<()> {
    let in_job = || options.job.display().to_string();
    // The job is read first: that takes microseconds, and a process must not exit while a driver is loading.
    let job = Job::read(&options.job).with_context(in_job)?;
    let source = job.source().with_context(in_job)?;
    let precision = match options.precision {
        Filtering::Hardware => Precision::Hardware,
        Filtering::Exact => Precision::Exact,
        Filtering::Cuda => Precision::Cuda,
    };
    let (early, loaded) = std::thread::scope(|scope| {
        let reader = scope.spawn(|| early_contents(&job));
        let gpu = Device::with_options(DeviceOptions { precision, ..DeviceOptions::default() });
        let loaded = gpu.and_then(|gpu| Ok((gpu.load(source)?, gpu)));
        (reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), loaded)
    });
    let (early, (module, gpu)) = (early.with_context(in_job)?, loaded?);
    let resources = Resources::new(&gpu, &job, early).with_context(in_job)?;
    let steps = step::prepare(&job, &module, &resources).with_context(in_job)?;
    let outputs = options.out.as_deref().map(Outputs::new).transpose()?;

    progress(steps.len(), "launching").wrap_iter(steps.iter()).try_for_each(Step::launch).with_context(in_job)?;
    if let Some(mut outputs) = outputs {
        resources.save(&mut outputs)?;
        gpu.synchronize()?;
        outputs.publish()?;
    } else {
        gpu.synchronize()?;
        if options.time == 0 && job.memory.iter().any(|(_, memory)| memory.save) {
            warn("nothing was saved: give --out DIR");
        }
    }
    if options.time > 0 {
        let time = time(&gpu, &resources, &steps, options.time).with_context(in_job)?;
        say(format_args!("{{\"microseconds\": {:.1}}}", time.as_secs_f64() * 1e6))?;
    }
    // The device is idle, and the system takes it back faster than the driver would take it apart.
    std::mem::forget((steps, resources, module, gpu));
    Ok(())
}

/// The contents of the first entries of the job's memory.
fn early_contents(job: &Job) -> Result<Vec<Vec<Vec<u8>>>> {
    let mut total = 0_usize;
    let early = job.memory.iter().take_while(|(_, memory)| {
        total = total.saturating_add(if memory.starts_as_zeros() { 0 } else { memory.bytes(0) });
        total <= EARLY_BYTES
    });
    early
        .map(|(name, memory)| data::contents(memory, &job.folder).with_context(|| format!("memory `{name}`")))
        .collect()
}

/// The median time of one repetition. Each pays for the copies that it needs, as a run on new data would.
fn time(gpu: &Device, resources: &Resources<'_>, steps: &[Step], repetitions: u32) -> Result<Duration> {
    let round = |repetitions| -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..repetitions {
            steps.iter().try_for_each(Step::launch)?;
            resources.invalidate_copies()?;
        }
        gpu.synchronize()?;
        Ok(start.elapsed() / repetitions)
    };
    let (bar, start) = (progress(ROUNDS, "timing"), Instant::now());
    resources.invalidate_copies()?;
    while start.elapsed() < WARM_UP {
        round(1)?;
    }
    let mut times = bar.wrap_iter(0..ROUNDS).map(|_| round(repetitions)).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[ROUNDS / 2])
}
