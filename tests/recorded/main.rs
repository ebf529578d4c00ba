//! Replays what real devices returned. `tests/recordings/README.md` describes the files.

#[path = "../../examples/replay/case.rs"]
mod case;
mod fetches;
mod opencl;
mod surfaces;

use serde::de::DeserializeOwned;

/// Runs each case of a file, and fails with the faults that `judge` finds.
fn check_all<T: DeserializeOwned>(set: &str, judge: impl FnMut(T) -> Option<String>) {
    let text = std::fs::read_to_string(format!("{}/tests/recordings/{set}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(!text.is_empty(), "{set} has no cases");
    let faults: Vec<_> = text.lines().map(|line| serde_json::from_str(line).unwrap()).filter_map(judge).collect();
    assert!(
        faults.is_empty(),
        "{} cases of {set} are wrong:\n{}",
        faults.len(),
        faults[..faults.len().min(20)].join("\n")
    );
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}
