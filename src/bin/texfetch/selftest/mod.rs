//! `texfetch selftest`: checks the adapter against a slice of the recordings, and prints a report for a bug.

mod arithmetic;
mod recorded;

use std::env::consts::{ARCH, OS};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use texfetch::{Device, Precision};

use self::recorded::Replay;
use crate::console::{progress, say};
use crate::info;

/// Each line is the name of a set, a space, and one of its lines. `scripts/record/slice.py` picks them.
const SLICE: &str = include_str!("slice.txt");
const MOST_FAULTS_LISTED: usize = 5;
const REPLAYS: [(&str, Replay); 6] = [
    ("fetches, hardware precision", Replay::Fetches(Precision::Hardware)),
    ("fetches, exact precision", Replay::Fetches(Precision::Exact)),
    ("fetches, CUDA's bits", Replay::Fetches(Precision::Cuda)),
    ("surfaces", Replay::Surfaces),
    ("OpenCL images", Replay::Images { over_buffers: false }),
    ("OpenCL images over buffers", Replay::Images { over_buffers: true }),
];

pub fn selftest() -> Result<ExitCode> {
    let (start, gpu) = (Instant::now(), Device::new()?);
    say(format_args!("texfetch {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")))?;
    for (name, value) in std::env::vars_os() {
        if ["TEXFETCH_", "WGPU_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            say(format_args!("{}={}", name.display(), value.display()))?;
        }
    }
    say("")?;
    info::describe(&gpu)?;

    say("\nchecks")?;
    let mut wrong = 0;
    for (title, replay) in REPLAYS {
        let gpu = replay.device()?;
        let cases: Vec<_> =
            SLICE.lines().filter_map(|line| line.split_once(' ')).filter(|case| replay.takes(case.0)).collect();
        let faults =
            progress(cases.len(), title).wrap_iter(cases.iter()).map(|(set, line)| replay.fault(&gpu, set, line));
        wrong += summarize(title, faults.collect())?;
    }
    wrong += summarize("arithmetic of C kernels", arithmetic::faults(&gpu))?;

    let verdict = if wrong == 0 { "passed".into() } else { format!("FAILED in {wrong} cases") };
    say(format_args!("\n{verdict}, after {:.0} s", start.elapsed().as_secs_f64()))?;
    Ok(if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a group's line and its first faults, and returns how many it has.
fn summarize(title: &str, outcomes: Vec<Option<String>>) -> Result<usize> {
    let (cases, faults) = (outcomes.len(), outcomes.into_iter().flatten().collect::<Vec<_>>());
    say(format_args!("  {title:<40}{} of {cases} right", cases - faults.len()))?;
    faults.iter().take(MOST_FAULTS_LISTED).try_for_each(|fault| say(format_args!("    {fault}")))?;
    Ok(faults.len())
}
