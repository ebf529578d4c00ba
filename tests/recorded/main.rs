//! Replays what real devices returned. `tests/recordings/README.md` describes the files.

#[path = "../../src/bin/texfetch/selftest/recorded/mod.rs"]
mod recorded;

use recorded::Replay;
use texfetch::Precision;

fn read(set: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/recordings/{set}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn check_all(set: &str, replay: Replay) {
    let (text, gpu) = (read(set), replay.device().unwrap());
    assert!(replay.takes(set) && !text.is_empty(), "{set} has no cases of this kind");
    let faults: Vec<_> = text.lines().filter_map(|line| replay.fault(&gpu, set, line)).collect();
    assert!(faults.is_empty(), "{} cases are wrong:\n{}", faults.len(), faults[..faults.len().min(20)].join("\n"));
}

macro_rules! fetches {
    ($($set:ident),*) => {$(
        mod $set {
            use super::*;

            #[test]
            fn hardware() {
                check_all(stringify!($set), Replay::Fetches(Precision::Hardware));
            }

            #[test]
            fn exact() {
                check_all(stringify!($set), Replay::Fetches(Precision::Exact));
            }

            #[test]
            fn cuda() {
                check_all(stringify!($set), Replay::Fetches(Precision::Cuda));
            }
        }
    )*};
}

fetches!(oracle, edges, wide, mismatch, views, bc, anisotropy);

#[test]
fn surfaces() {
    check_all("surfaces", Replay::Surfaces);
}

#[test]
fn images() {
    check_all("opencl", Replay::Images { over_buffers: false });
}

#[test]
fn images_over_buffers() {
    check_all("opencl", Replay::Images { over_buffers: true });
}

#[test]
fn the_slice_of_the_selftest_is_part_of_the_recordings() {
    let slice = include_str!("../../src/bin/texfetch/selftest/slice.txt").lines();
    let cases: Vec<_> = slice.map(|line| line.split_once(' ').unwrap()).collect();
    for of_one_set in cases.chunk_by(|a, b| a.0 == b.0) {
        let (set, text) = (of_one_set[0].0, read(of_one_set[0].0));
        let is_recorded = |case: &(_, &str)| text.lines().any(|line| line == case.1);
        assert!(of_one_set.iter().all(is_recorded), "{set} has changed: run scripts/record/slice.py");
    }
}
