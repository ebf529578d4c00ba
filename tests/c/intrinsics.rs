//! CUDA's exact functions and casts, beside what an H100 gave. `tests/recordings/README.md` describes the files.

use texfetch::{Device, Result};

use crate::{devices, kernel};

const THREADS: usize = 576;

fn checksum(values: &[u64]) -> u64 {
    values.iter().fold(0, |total, value| {
        let mixed = (total ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ mixed >> 32
    })
}

/// The expressions of one kernel that give other results.
fn faults<'a>(gpu: &Device, group: &'a str) -> Result<Vec<&'a str>> {
    let cases: Vec<_> = group.lines().map(|line| line.split_once(' ').unwrap()).collect();
    let calls: String = cases.iter().map(|(_, expression)| format!("CASE({expression}) ")).collect();
    let text = format!("#define CASES {calls}\n{}", include_str!("../recordings/intrinsics.cu"));
    let out = gpu.alloc::<u64>(THREADS * cases.len())?;
    kernel(gpu, &text)?.launch([THREADS as u32 / 64], [64], (&out,))?;
    let results = out.read()?;
    let wrong =
        cases.iter().zip(results.chunks(THREADS)).filter(|(case, got)| format!("{:016x}", checksum(got)) != case.0);
    Ok(wrong.map(|(case, _)| case.1).collect())
}

#[test]
fn each_gives_the_recorded_bits() -> Result<()> {
    for gpu in devices() {
        for group in include_str!("../recordings/intrinsics.txt").split("\n\n") {
            assert_eq!(faults(gpu, group)?, [""; 0]);
        }
    }
    Ok(())
}
