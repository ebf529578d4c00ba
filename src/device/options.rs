//! What a caller can choose about a device.

use std::time::Duration;

use super::Printer;
use super::profile::Profile;
use crate::{Error, Precision, Result};

/// Settings for [`Device::with_options`](crate::Device::with_options).
///
/// Results are the same under all features and limits, so lowering them tests the paths of other GPUs.
#[derive(Clone, Debug)]
pub struct DeviceOptions {
    /// The optional features that may be used. `TEXFETCH_FEATURES=none` leaves none.
    pub features: wgpu::Features,
    /// Limits below the adapter's. `TEXFETCH_FEATURES=none` lowers them to WebGPU's defaults.
    pub limits: Option<wgpu::Limits>,
    /// The precision of textures that name none.
    pub precision: Precision,
    /// The most bytes to allocate, derived copies included. `None` asks the driver until it refuses.
    pub memory_budget: Option<u64>,
    /// The longest that one submission should run. Longer launches run in slices, since desktop drivers reset a GPU
    /// that is busy for two seconds.
    pub submission_budget: Duration,
    /// The iterations after which a loop that is not known to end is stopped, and its launch fails.
    pub loop_limit: u32,
    /// Makes a C kernel's access out of range fail its launch, with the source line. Otherwise it is dropped, or reads
    /// 0. `TEXFETCH_CHECK=1` sets it.
    pub check_ranges: bool,
    /// Where the text of a kernel's `printf` goes, at the next wait. `None` is standard output.
    pub print: Option<Printer>,
    /// Which launches of C kernels are optimised. `TEXFETCH_OPT` sets it to `0`, `1` or `always`.
    pub optimization: Optimization,
}

/// Which launches of C kernels the optimiser works on. Results are the same, but for the rounding of floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimization {
    /// None: one thread an invocation, and loops as they are written.
    Off,
    /// Those with enough threads to gain from it.
    #[default]
    BySize,
    /// All, as if they were large. This is for testing.
    Always,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self {
            features: wgpu::Features::all(),
            limits: None,
            precision: Precision::Hardware,
            memory_budget: None,
            submission_budget: Duration::from_millis(250),
            loop_limit: u32::MAX,
            check_ranges: false,
            print: None,
            optimization: Optimization::BySize,
        }
    }
}

impl DeviceOptions {
    /// No optional feature, and WebGPU's default limits: the least that any adapter has.
    pub fn minimal(self) -> Self {
        self.within(wgpu::Features::empty(), wgpu::Limits::default())
    }

    fn within(self, features: wgpu::Features, most: wgpu::Limits) -> Self {
        let limits = self.limits.map_or(most.clone(), |limits| limits.or_worse_values_from(&most));
        Self { features: self.features & features, limits: Some(limits), ..self }
    }

    fn like(self, profile: Profile) -> Self {
        self.within(profile.features(), profile.limits())
    }

    pub(super) fn with_environment(mut self) -> Result<Self> {
        use Optimization::{Always, BySize, Off};
        self.check_ranges |= switch("TEXFETCH_CHECK")?;
        self.optimization =
            setting("TEXFETCH_OPT", &[("0", Off), ("1", BySize), ("always", Always)])?.unwrap_or(self.optimization);
        let unchanged: fn(Self) -> Self = |options| options;
        let lowerings = [
            ("all", unchanged),
            ("none", Self::minimal),
            ("metal", |options| options.like(Profile::Metal)),
            ("dxc", |options| options.like(Profile::Dxc)),
            ("fxc", |options| options.like(Profile::Fxc)),
        ];
        Ok(setting("TEXFETCH_FEATURES", &lowerings)?.into_iter().fold(self, |options, lower| lower(options)))
    }
}

pub(super) fn poses_as_metal() -> bool {
    std::env::var_os("TEXFETCH_FEATURES").is_some_and(|value| value == "metal")
}

pub(super) fn switch(name: &'static str) -> Result<bool> {
    Ok(setting(name, &[("0", false), ("1", true)])?.unwrap_or(false))
}

/// What an environment variable stands for, if it is set.
pub(super) fn setting<T: Copy>(name: &'static str, choices: &[(&'static str, T)]) -> Result<Option<T>> {
    let value = std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    match choices.iter().find(|choice| choice.0 == value) {
        None if !value.is_empty() => {
            Err(Error::Environment { name, value, expected: choices.iter().map(|choice| choice.0).collect() })
        }
        found => Ok(found.map(|choice| choice.1)),
    }
}
