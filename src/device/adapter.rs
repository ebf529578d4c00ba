//! Chooses an adapter and opens it.

use std::sync::LazyLock;

use parking_lot::Mutex;
use pollster::block_on;

use super::{Capabilities, DeviceOptions};
use crate::{Error, Result};

/// One for the process, and used by one thread at a time: loading and unloading a driver on several can deadlock.
static INSTANCE: LazyLock<Mutex<wgpu::Instance>> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // A caller's debug build should not pay for the driver's validation layers. WGPU_VALIDATION=1 brings them back.
    descriptor.flags = wgpu::InstanceFlags::empty();
    Mutex::new(wgpu::Instance::new(descriptor.with_env()))
});

pub(super) fn open(options: &DeviceOptions) -> Result<(wgpu::Adapter, wgpu::Device, wgpu::Queue)> {
    let instance = INSTANCE.lock();
    let adapter = choose(&instance)?;
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        label: Some("texfetch"),
        required_features: adapter.features() & Capabilities::USEFUL_FEATURES & options.features,
        required_limits: super::capabilities::lowered(adapter.limits(), options)?,
        ..Default::default()
    }))
    .map_err(|cause| Error::Driver { action: "opening the adapter", cause: cause.to_string() })?;
    Ok((adapter, device, queue))
}

fn choose(instance: &wgpu::Instance) -> Result<wgpu::Adapter> {
    // wgpu's own helper for this variable panics when no name matches.
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    if !wanted.is_empty() {
        let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let found: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        if let Some(at) = found.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            return Ok(adapters[at].clone());
        }
        if !found.is_empty() {
            return Err(Error::AdapterNotFound { wanted, found });
        }
    }
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    block_on(instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }))
        .map_err(|reason| Error::NoAdapter { reason: reason.to_string() })
}
