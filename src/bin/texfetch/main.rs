//! The command line: runs jobs, resamples files, checks and translates kernel files, and describes the adapter.

mod check;
mod console;
mod data;
mod info;
mod job;
mod resample;
mod run;
mod selftest;

use std::process::ExitCode;

use clap::Parser;

/// Runs HIP, CUDA and OpenCL texture kernels on any GPU.
#[derive(Parser)]
#[command(name = "texfetch", version)]
enum Command {
    /// Runs a job: a kernel file with its memory, textures and launches
    Run(run::Options),
    /// Compiles the kernels of a file, and prints `ok`, `template` or `error` for each
    Check(check::CheckOptions),
    /// Prints the WGSL of a kernel
    Translate(check::TranslateOptions),
    /// Rotates images or volumes, or moves them by a matrix
    Warp(resample::WarpOptions),
    /// Resizes images or volumes, with antialiasing
    Resize(resample::ResizeOptions),
    /// Samples images or volumes at the coordinates in a .npy file
    Remap(resample::RemapOptions),
    /// Lists the adapters, the limits, and which textures the hardware filters
    Info,
    /// Checks this GPU against recorded results, and prints a report to paste into a bug
    Selftest,
}

fn main() -> ExitCode {
    console::show_log();
    let outcome = match Command::parse() {
        Command::Run(options) => run::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Check(options) => check::check(&options),
        Command::Translate(options) => check::translate(&options).map(|()| ExitCode::SUCCESS),
        Command::Warp(options) => resample::warp(&options),
        Command::Resize(options) => resample::resize(&options),
        Command::Remap(options) => resample::remap(&options),
        Command::Info => info::info().map(|()| ExitCode::SUCCESS),
        Command::Selftest => selftest::selftest(),
    };
    outcome.unwrap_or_else(|error| {
        console::report(&error);
        ExitCode::FAILURE
    })
}
