//! HIP, CUDA and OpenCL kernels, on whatever adapter is there.

mod differential;
mod math;

use std::sync::LazyLock;

use texfetch::{Device, DeviceOptions};

/// The adapter as it is, and with nothing optional.
fn devices() -> &'static [Device; 2] {
    static ALL: LazyLock<[Device; 2]> = LazyLock::new(|| {
        [DeviceOptions::default(), DeviceOptions::default().minimal()]
            .map(|options| Device::with_options(options).unwrap())
    });
    &ALL
}
