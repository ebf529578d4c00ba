//! Damaged kernels and jobs are accepted or refused. None gives a panic, a crash, a hang or a driver's error.
//!
//! Each seed is one round of inputs. `TEXFETCH_SEEDS=0..100000` makes a long run, and `--nocapture` shows its counts.
//! `TEXFETCH_CORPUS=FOLDER` adds the files below a folder to the originals, which are the project's own.

// The program's own job reader, without the cost of a process for each input.
#[path = "../../src/bin/texfetch"]
#[allow(unused)]
mod program {
    pub mod console;
    pub mod data;
    pub mod job;
    #[path = "run/resources.rs"]
    pub mod resources;
    #[path = "run/step.rs"]
    pub mod step;
}

mod c;
mod campaign;
mod corpus;
mod jobs;
mod mutate;
#[path = "../c/differential/random.rs"]
#[allow(dead_code)]
mod random;
mod wgsl;

use program::{console, data, job};
