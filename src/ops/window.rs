//! The part of an input that a workgroup keeps in its own memory, in `shaders/ops/window.wgsl`.

use crate::template::Variables;
use crate::{Device, Format, Optimization};

/// Its width is a multiple of 16 pixels, and its height of a sixteenth of the workgroup.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Window(pub [u32; 2]);

impl Window {
    /// Itself, if the adapter has room for it. With several channels, it would leave too few workgroups running.
    pub fn on(self, device: &Device, input: Format) -> Option<Self> {
        let has_room =
            (self.0[0] + 1) * self.0[1] * 4 <= device.capabilities().limits.max_compute_workgroup_storage_size;
        (has_room && input.channels() == 1).then_some(self)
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
