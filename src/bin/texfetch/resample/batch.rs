//! Names the outputs, checks every input, and then runs them on one device. Files are decoded while it opens, and
//! side by side where memory allows.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf, is_separator};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use texfetch::Device;

use super::operation::Operation;
use super::task::Task;
use crate::console::{progress, report, warn};
use crate::data::{FileFormat, make_folder};

/// Files are worked on side by side only while their inputs and outputs fit in this.
const SHARED_BYTES: usize = 1 << 30;

pub fn run(inputs: &[PathBuf], output: &Path, operation: &Operation) -> Result<ExitCode> {
    let (mut tasks, mut largest) = (tasks(inputs, output)?, 1);
    tasks.retain(|task| {
        let Ok((bytes, warning)) = guarded(task, || task.check(operation)).inspect_err(report) else { return false };
        warning.inspect(|warning| warn(warning));
        largest = largest.max(bytes);
        true
    });
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = (SHARED_BYTES / largest).clamp(1, cores).min(tasks.len());
    match if tasks.is_empty() { 0 } else { work(&tasks, operation, workers)? } {
        written if written == inputs.len() => Ok(ExitCode::SUCCESS),
        _ if inputs.len() == 1 => Ok(ExitCode::FAILURE),
        written => bail!("{} of {} inputs failed", inputs.len() - written, inputs.len()),
    }
}

fn tasks<'a>(inputs: &'a [PathBuf], output: &Path) -> Result<Vec<Task<'a>>> {
    let (name, format) = (output.display(), FileFormat::of_name(output));
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(is_separator);
    if let ([input], false) = (inputs, is_folder) {
        ensure!(
            format.is_some(),
            "cannot write {name}: end it in .png, .jpg, .tif, .exr or .npy, or in / for a folder"
        );
        return Ok(vec![Task { input, output: output.to_owned(), format }]);
    }
    let count = inputs.len();
    ensure!(is_folder || (format.is_none() && !output.exists()), "{count} inputs need an output folder, not {name}");
    let (mut tasks, mut taken) = (Vec::new(), HashMap::new());
    for input in inputs {
        let name = input.file_name().with_context(|| format!("{}: it is a folder", input.display()))?;
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        let key = if ignores_case { name.to_string_lossy().to_lowercase().into() } else { name.to_owned() };
        let output = output.join(name);
        if let Some(other) = taken.insert(key, input) {
            bail!("{} and {} would both be written to {}", other.display(), input.display(), output.display());
        }
        tasks.push(Task { input, output, format: None });
    }
    make_folder(output)?;
    Ok(tasks)
}

/// Gives the number of outputs that were written.
fn work(tasks: &[Task<'_>], operation: &Operation, workers: usize) -> Result<usize> {
    // One file at a time is on the device, so that its staging stays bounded.
    let gpu = LazyLock::new(|| Device::new().map(Mutex::new));
    let (queue, written, has_no_device) = (Mutex::new(tasks.iter()), AtomicUsize::new(0), AtomicBool::new(false));
    let bar = progress(tasks.len(), "resampling");
    let device = || {
        let opened = gpu.as_ref().ok().map(Mutex::lock);
        has_no_device.store(opened.is_none(), Ordering::Relaxed);
        opened.context("there is no device")
    };
    let next = || queue.lock().next();
    let worker = || {
        while let Some(task) = next() {
            match guarded(task, || task.run(operation, device)) {
                Ok(()) => _ = written.fetch_add(1, Ordering::Relaxed),
                Err(_) if has_no_device.load(Ordering::Relaxed) => break,
                Err(error) => bar.suspend(|| report(&error)),
            }
            bar.inc(1);
        }
    };
    std::thread::scope(|scope| {
        (0..workers).for_each(|_| _ = scope.spawn(worker));
        LazyLock::force(&gpu);
    });
    let outcome = gpu.as_ref().map(|_| written.into_inner()).map_err(|error| anyhow!("{error}"));
    // The device is idle, and the system takes it back faster than the driver would take it apart.
    std::mem::forget(gpu);
    outcome
}

/// A decoder that panics on a damaged file must not cost the other files their outputs.
fn guarded<T>(task: &Task<'_>, step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step))
        .unwrap_or_else(|_| bail!("{}: it could not be processed", task.input.display()))
}
