//! What a caller can choose about a device.

use std::time::Duration;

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
        }
    }
}

impl DeviceOptions {
    /// No optional feature, and WebGPU's default limits: the least that any adapter has.
    pub fn minimal(self) -> Self {
        let defaults = wgpu::Limits::default();
        let limits = self.limits.map_or(defaults.clone(), |limits| limits.or_worse_values_from(&defaults));
        Self { features: wgpu::Features::empty(), limits: Some(limits), ..self }
    }

    pub(super) fn with_environment(self) -> Result<Self> {
        const NAME: &str = "TEXFETCH_FEATURES";
        match &*std::env::var_os(NAME).unwrap_or_default().to_string_lossy() {
            "" | "all" => Ok(self),
            "none" => Ok(self.minimal()),
            other => Err(Error::Environment { name: NAME, value: other.into(), expected: "`all` or `none`" }),
        }
    }
}
