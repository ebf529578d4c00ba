//! Feeds mutants to a target, and breeds from those that get somewhere new.

use std::collections::HashSet;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::Result;
use texfetch::{Device, DeviceOptions, Error, Printer};

use crate::corpus::Input;
use crate::mutate::{Words, mutate};
use crate::random::{Random, seeds};

/// Only a hang takes this long, even unoptimised and on a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);
const LONGEST_MESSAGE: usize = 64 << 10;
const MOST_BRED: usize = 2000;

pub struct Campaign {
    pub name: &'static str,
    pub originals: Vec<Input>,
    pub words: Words,
    pub inputs_per_round: usize,
}

impl Campaign {
    /// A failing input is left in a file, also if it ends the process.
    pub fn run(self, target: impl Fn(&Device, &Input) -> Result<()>) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(self.name);
        std::fs::create_dir_all(&folder).unwrap();
        let (current, mut faults) = (folder.join("current"), Vec::new());
        let heartbeat = watchdog(current.clone());
        let (mut bred, mut refusals, mut accepted, mut tried) = (Vec::new(), HashSet::new(), 0, 0);
        for seed in seeds(2) {
            let (gpu, mut random) = (device(seed), Random(seed));
            for index in 0..self.inputs_per_round {
                let parents = if bred.is_empty() || !random.one_in(3) { &self.originals } else { &bred };
                let (parent, donor) = (random.pick(parents), random.pick(&self.originals));
                let input = Input { text: mutate(&mut random, &parent.text, &donor.text, &self.words), ..parent };
                std::fs::write(&current, &input.text).unwrap();
                heartbeat.send(()).unwrap();
                tried += 1;
                let outcome = catch_unwind(AssertUnwindSafe(|| target(&gpu, &input).err().map(|it| refusal(&it))));
                let Ok(refusal) = outcome else {
                    let kept = folder.join(format!("{seed}-{index}")).with_extension(input.path.extension().unwrap());
                    std::fs::copy(&current, &kept).unwrap();
                    eprintln!("the input is in {}", kept.display());
                    faults.push(kept);
                    continue;
                };
                accepted += usize::from(refusal.is_none());
                if refusal.is_none_or(|kind| refusals.insert(kind)) {
                    bred.push(input);
                }
                if bred.len() > MOST_BRED {
                    bred.swap_remove(random.below(MOST_BRED));
                }
            }
            println!("seed {seed}: {tried} inputs, {accepted} accepted, {} kinds of refusal", refusals.len());
        }
        assert!(faults.is_empty(), "these inputs fail: {faults:#?}");
        assert!(accepted > 0 && refusals.len() > 1, "the mutants of {} reach too little", self.name);
    }
}

/// The rounds take turns: with and without features, and with and without range checks.
fn device(seed: u64) -> Device {
    let options = DeviceOptions {
        memory_budget: Some(16 << 20),
        check_ranges: seed % 4 >= 2,
        print: Some(Printer::new(|_| ())),
        ..DeviceOptions::default()
    };
    Device::with_options(if seed % 2 == 1 { options.minimal() } else { options }).unwrap()
}

/// Checks that an error is a refusal that can be read, and returns its first line without names and numbers.
fn refusal(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    let is_fault = matches!(error.downcast_ref(), Some(Error::Driver { .. } | Error::DeviceLost { .. }));
    assert!(!is_fault && message.len() <= LONGEST_MESSAGE, "{} bytes: {message:.3000}", message.len());
    let line = message.lines().next().unwrap_or_default();
    line.split(['`', '"']).step_by(2).flat_map(str::chars).filter(char::is_ascii_alphabetic).take(60).collect()
}

/// Ends the process unless the sender is used or dropped in time.
fn watchdog(input: PathBuf) -> Sender<()> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        if std::iter::repeat_with(|| receiver.recv_timeout(PATIENCE)).find_map(Result::err)
            == Some(RecvTimeoutError::Timeout)
        {
            // The test harness would swallow `eprintln!`.
            _ = writeln!(std::io::stderr(), "the input in {} hangs", input.display());
            std::process::abort();
        }
    });
    sender
}
