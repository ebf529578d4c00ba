//! `texfetch::ops`, beside an f64 twin and recordings of SciPy and Pillow.

mod memory;
mod picture;
mod recorded;
mod refusals;
mod resize;
mod schedules;
mod split;
mod twin;
mod warp;

use std::sync::LazyLock;

use texfetch::ops::{Interpolation, Options};
use texfetch::{AddressMode, Device, DeviceOptions, Optimization};

fn gpu() -> &'static Device {
    static GPU: LazyLock<Device> = LazyLock::new(|| Device::new().unwrap());
    &GPU
}

/// It runs the kernels that a GPU gets, also on a software adapter.
fn unrolling() -> DeviceOptions {
    DeviceOptions { optimization: Optimization::Always, ..DeviceOptions::default() }
}

const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Nearest, Interpolation::Linear, Interpolation::Cubic];
const ADDRESSES: [AddressMode; 4] = [AddressMode::Border, AddressMode::Clamp, AddressMode::Wrap, AddressMode::Mirror];

fn options(interpolation: Interpolation, address: AddressMode) -> Options {
    Options { interpolation, address: Some(address), ..Options::default() }
}

fn every_option() -> impl Iterator<Item = Options> {
    INTERPOLATIONS.into_iter().flat_map(|interpolation| ADDRESSES.map(|address| options(interpolation, address)))
}
