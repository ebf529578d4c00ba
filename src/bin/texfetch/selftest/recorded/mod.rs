//! Replays what real devices returned, for the self-test and for the tests. `tests/recordings/README.md` has the format.

mod fetch;
mod image;
mod surface;

use serde::de::DeserializeOwned;
use texfetch::{Device, DeviceOptions, Precision, Result};

use self::fetch::Number;

/// A way to run recorded cases.
#[derive(Clone, Copy, PartialEq)]
pub enum Replay {
    Fetches(Precision),
    Surfaces,
    Images { over_buffers: bool },
}

impl Replay {
    pub fn takes(self, set: &str) -> bool {
        match self {
            Self::Fetches(_) => !matches!(set, "surfaces" | "opencl"),
            Self::Surfaces => set == "surfaces",
            Self::Images { .. } => set == "opencl",
        }
    }

    pub fn device(self) -> Result<Device> {
        let precision = if let Self::Fetches(precision) = self { precision } else { Precision::Hardware };
        Device::with_options(DeviceOptions { precision, ..DeviceOptions::default() })
    }

    /// Runs one line of a set, and says how the result differs from the recording.
    pub fn fault(self, gpu: &Device, set: &str, line: &str) -> Option<String> {
        let (name, fault) = match self {
            Self::Fetches(precision) => {
                // Block decoders and anisotropic filters are the vendor's own, so they keep their tolerances.
                let is_bit_for_bit = precision == Precision::Cuda && !matches!(set, "bc" | "anisotropy");
                let case: fetch::Case = parse(line);
                let result = case.run(gpu);
                let unequal = || result.as_ref().ok()?.first_miss(&case.expect, &vec![Number(0.0); case.expect.len()]);
                let fault = case.fault(&result).or_else(|| is_bit_for_bit.then(unequal).flatten())?;
                (case.name, fault)
            }
            Self::Surfaces => {
                let case: surface::Case = parse(line);
                let fault = case.fault(gpu)?;
                (case.name, fault)
            }
            Self::Images { over_buffers } => {
                let case: image::Case = parse(line);
                let fault = case.fault(gpu, over_buffers).unwrap_or_else(|error| Some(error.to_string()))?;
                (case.name, fault)
            }
        };
        Some(format!("{set}/{name}: {fault:.400}"))
    }
}

fn parse<T: DeserializeOwned>(line: &str) -> T {
    serde_json::from_str(line).expect("a recorded case")
}

fn from_hex(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).expect("hexadecimal")).collect()
}
