//! Random C functions must give the same results as the host's C compiler makes them give.
//!
//! `TEXFETCH_SEEDS=100` or `TEXFETCH_SEEDS=40..50` chooses other programs. `TEXFETCH_EXPECTED=FOLDER` keeps the host's
//! results there and uses those it finds, so that a machine with another compiler, or none, is held to the same ones.

mod expressions;
mod host;
mod program;
pub mod random;
mod statements;

use texfetch::{Device, Result, Source};

use self::program::{Program, ROWS};
use self::random::seeds;
use crate::devices;

#[test]
fn random_functions_agree_with_the_host_compiler() {
    for seed in seeds(4) {
        let program = Program::new(seed);
        let expected = host::results(&program);
        for (gpu, features) in devices().iter().zip(["with", "without"]) {
            let context = format!("seed {seed}, {features} optional features");
            let got = run(gpu, &program).unwrap_or_else(|error| panic!("{context}: {error}"));
            if let Some(difference) = difference(&program, &got, &expected) {
                panic!("{context}: {difference}");
            }
        }
    }
}

fn run(gpu: &Device, program: &Program) -> Result<Vec<u64>> {
    let out = gpu.alloc::<u64>(program.cases.len() * ROWS)?;
    let integers = gpu.upload(&program.integers)?;
    let (floats, doubles) = (gpu.upload(&program.floats)?, gpu.upload(&program.doubles)?);
    let kernel = "__global__ void run(u64* out, const u64* integers, const float* floats, const double* doubles) {
        run_row(out, integers, floats, doubles, threadIdx.x);
    }";
    let module = gpu.load(Source::text("random.cu", format!("{}{kernel}\n", program.text())))?;
    module.kernel("run")?.launch([1], [ROWS as u32], (&out, &integers, &floats, &doubles))?;
    out.read()
}

/// Describes the shortest case that has a wrong result.
fn difference(program: &Program, got: &[u64], expected: &[u64]) -> Option<String> {
    assert_eq!(got.len(), expected.len());
    let wrong: Vec<_> = (0..got.len()).filter(|&index| got[index] != expected[index]).collect();
    let &index = wrong.iter().min_by_key(|&&index| program.cases[index / ROWS].len())?;
    Some(format!(
        "{} of {} results differ. This function gives {:#x} and not {:#x} for\n{}\n\n{}",
        wrong.len(),
        got.len(),
        got[index],
        expected[index],
        program.describe_row(index % ROWS),
        program.cases[index / ROWS],
    ))
}
