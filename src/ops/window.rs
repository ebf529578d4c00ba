//! The part of an input that a workgroup keeps in its own memory, in `shaders/ops/window.wgsl`.

use crate::template::Variables;
use crate::{Device, Format, Optimization};

/// Its width is a multiple of 16 pixels, and its height of a sixteenth of the workgroup.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Window(pub [u32; 2]);

impl Window {
    /// Itself, if the adapter has room for it.
    pub fn on(self, device: &Device, input: Format) -> Option<Self> {
        let bytes = (self.0[0] + 1) * self.0[1] * input.channels().next_power_of_two() * 4;
        (bytes <= device.capabilities().limits.max_compute_workgroup_storage_size).then_some(self)
    }

    /// The taps of one pixel lie in `rows_of_taps` rows.
    pub fn describe(self, lanes: u32, rows_of_taps: u32, variables: &mut Variables) {
        variables
            .set("has_window", true)
            .set("window_columns", self.0[0] / 16)
            .set("window_rows", self.0[1] / (lanes / 16))
            .set("rows_of_taps", rows_of_taps);
    }
}

/// A CPU has no latency to hide and no fast memory, and compiles each unrolled copy slowly.
pub(super) fn wants_plain_code(device: &Device) -> bool {
    device.capabilities().is_software() && device.options().optimization != Optimization::Always
}
