//! The expected results, from the host's C compiler or from a folder that keeps them.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use super::program::{Program, ROWS};

pub fn results(program: &Program) -> Vec<u64> {
    let source = source(program);
    // A recording is named after its source, so none outlives a change to the generator.
    let hash = source.bytes().fold(0_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let recording = env::var_os("TEXFETCH_EXPECTED").map(|folder| PathBuf::from(folder).join(format!("{hash:x}.txt")));
    let printed = recording.as_ref().and_then(|path| fs::read_to_string(path).ok()).unwrap_or_else(|| {
        let printed = build_and_run(&source);
        if let Some(path) = &recording {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &printed).unwrap();
        }
        printed
    });
    printed.lines().map(|line| u64::from_str_radix(line, 16).unwrap()).collect()
}

fn source(program: &Program) -> String {
    fn list(bits: impl Iterator<Item = u64>) -> String {
        bits.map(|bits| format!("{bits:#x}u")).collect::<Vec<_>>().join(", ")
    }
    let (inputs, results) = (program.integers.len(), program.cases.len() * ROWS);
    format!(
        r#"#include <stdbool.h>
#include <stdio.h>
#define __device__
{text}
static u64 out[{results}], integers[] = {{{integers}}};
static union {{ unsigned bits[{inputs}]; float values[{inputs}]; }} floats = {{{{{floats}}}}};
static union {{ u64 bits[{inputs}]; double values[{inputs}]; }} doubles = {{{{{doubles}}}}};

int main(void) {{
    for (int row = 0; row < {ROWS}; ++row) run_row(out, integers, floats.values, doubles.values, row);
    for (int i = 0; i < {results}; ++i) printf("%llx\n", out[i]);
}}
"#,
        text = program.text(),
        integers = list(program.integers.iter().copied()),
        floats = list(program.floats.iter().map(|value| value.to_bits().into())),
        doubles = list(program.doubles.iter().map(|value| value.to_bits())),
    )
}

fn build_and_run(source: &str) -> String {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("differential-{}", process::id()));
    let binary = binary.with_extension(env::consts::EXE_EXTENSION);
    let file = binary.with_extension("c");
    fs::write(&file, source).unwrap();
    let mut compiler = Command::new(env::var_os("CC").unwrap_or("cc".into()));
    output(compiler.args(["-w", "-fwrapv", "-fsigned-char", "-ffp-contract=off", "-o"]).args([&binary, &file]));
    let printed = output(&mut Command::new(&binary));
    for path in [binary, file] {
        fs::remove_file(path).unwrap();
    }
    printed
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
