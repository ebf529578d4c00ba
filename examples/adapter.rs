//! Names the adapter that texfetch picks. Exits with 3 if there is none, which `scripts/ensure-adapter` looks for.

use std::process::ExitCode;

use texfetch::{Device, Error};

fn main() -> ExitCode {
    match Device::new() {
        Ok(gpu) => {
            let adapter = &gpu.capabilities().adapter;
            println!("{} ({}, {} {})", adapter.name, adapter.backend, adapter.driver, adapter.driver_info);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(if matches!(error, Error::NoAdapter { .. }) { 3 } else { 1 })
        }
    }
}
