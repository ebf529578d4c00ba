//! Replays recorded fetch cases through the public API, and prints one line of JSON for each.
//!
//!     cargo run --release --example replay -- tests/recordings/oracle.jsonl [--precision hardware|exact|cuda]
//!
//! `-` reads standard input. Where a case holds its recorded result, a sample beyond its tolerance fails the run.

#[path = "../../src/bin/texfetch/selftest/recorded/fetch.rs"]
mod fetch;

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};

use fetch::Case;
use serde_json::json;
use texfetch::{Device, DeviceOptions, Precision};

const USAGE: &str = "usage: replay CASES.jsonl [--precision hardware|exact|cuda]";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, precision) = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recordings/oracle.jsonl"), "hardware"),
        [path] => (path, "hardware"),
        [path, "--precision", precision] | ["--precision", precision, path] => (path, precision),
        _ => return Err(USAGE.into()),
    };
    let precision = match precision {
        "hardware" => Precision::Hardware,
        "exact" => Precision::Exact,
        "cuda" => Precision::Cuda,
        _ => return Err(USAGE.into()),
    };
    let input: Box<dyn BufRead> = match path {
        "-" => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(std::fs::File::open(path).map_err(|cause| format!("{path}: {cause}"))?)),
    };

    let (gpu, mut wrong) = (Device::with_options(DeviceOptions { precision, ..DeviceOptions::default() })?, 0);
    for case in serde_json::Deserializer::from_reader(input).into_iter::<Case>() {
        let case = case?;
        let result = case.run(&gpu);
        if let Some(fault) = case.fault(&result) {
            eprintln!("{}: {fault}", case.name);
            wrong += 1;
        }
        let line = match result {
            Ok(samples) => json!({ "name": case.name, "values": samples.values }),
            Err(error) => json!({ "name": case.name, "error": error.to_string() }),
        };
        writeln!(io::stdout(), "{line}")?;
    }
    if wrong == 0 { Ok(()) } else { Err(format!("{wrong} cases differ from their recordings").into()) }
}
