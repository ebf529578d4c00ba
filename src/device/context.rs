//! wgpu's device, and the only places that catch its errors and that block on it.

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{ErrorFilter, TextureFormat};

use super::budget::Budget;
use super::pipeline::Pipelines;
use super::submit::Submitter;
use super::{Capabilities, DeviceOptions};
use crate::{Error, Result};

/// A blocking wait wakes tens of microseconds late, so short waits spin.
const SPIN: Duration = Duration::from_millis(2);

/// Counts of what a device has done, from [`Device::statistics`](crate::Device::statistics).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Shaders compiled by the driver.
    pub pipelines_compiled: u64,
    /// Batches handed to the driver.
    pub submissions: u64,
    /// Dispatches: launches, their slices, and the copies that run as kernels.
    pub dispatches: u64,
    /// Bytes copied between the forms of an allocation to keep them current.
    pub bytes_refreshed: u64,
}

pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    pub options: DeviceOptions,
    pub(super) budget: Arc<Budget>,
    pub(super) pipelines: Pipelines,
    pub(super) submitter: Mutex<Submitter>,
    pub(super) lost: Arc<Mutex<Option<String>>>,
    /// The caches of the layers above, by type.
    pub(super) locals: Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Context {
    /// This device's one `T`. It must not hold the device, which would then never be dropped.
    pub fn local<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let local = self.locals.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::<T>::default()).clone();
        local.downcast().expect("it is stored under its own type")
    }

    /// Runs wgpu calls and returns their failure. Scopes leave a caller's own error handler in place.
    pub fn catch<T>(&self, action: &'static str, calls: impl FnOnce() -> T) -> Result<T> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let value = calls();
        let failure = scopes.into_iter().rev().fold(None, |first, scope| first.or(pollster::block_on(scope.pop())));
        self.check_lost()?;
        match failure {
            None => Ok(value),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory { requested: 0, used: self.budget.used() }),
            Some(other) => Err(self.blame(action, other)),
        }
    }

    /// The error for a call that wgpu has refused.
    pub(super) fn blame(&self, action: &'static str, cause: impl ToString) -> Error {
        // wgpu tells of a loss only through one callback, which may be the caller's. Otherwise it shows as resources
        // that are invalid, and as a queue that takes nothing.
        let _validation = self.device.push_error_scope(ErrorFilter::Validation);
        match self.queue.submit([]) {
            Some(_) => Error::Driver { action, cause: cause.to_string() },
            None => self.lose("its queue takes no more work"),
        }
    }

    /// Fails this call and all later ones. The first reason stays.
    pub(super) fn lose(&self, reason: impl ToString) -> Error {
        Error::DeviceLost { reason: self.lost.lock().get_or_insert_with(|| reason.to_string()).clone() }
    }

    /// Submits commands by themselves, ahead of the stream, to learn whether wgpu takes them.
    pub fn try_out(&self, action: &'static str, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.catch(action, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        })
    }

    pub(super) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
        let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation };
        self.catch("allocating memory", || self.device.create_buffer(&descriptor)).map_err(|error| match error {
            Error::OutOfMemory { used, .. } => Error::OutOfMemory { requested: size, used },
            other => other,
        })
    }

    /// A 2D texture that holds `bytes` from now on. The call belongs inside a [`catch`](Self::catch).
    pub(super) fn constant_texture(&self, format: TextureFormat, size: [u32; 2], bytes: &[u8]) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("constant"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), bytes);
        texture.create_view(&Default::default())
    }

    fn check_lost(&self) -> Result<()> {
        self.lost.lock().clone().map_or(Ok(()), |reason| Err(Error::DeviceLost { reason }))
    }

    /// Runs the callbacks of finished work, after waiting for `submission` if there is one.
    pub(super) fn poll(&self, submission: Option<&wgpu::SubmissionIndex>) -> Result<()> {
        self.check_lost()?;
        let how = submission.map_or(wgpu::PollType::Poll, |index| wgpu::PollType::Wait {
            submission_index: Some(index.clone()),
            timeout: None,
        });
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => self.check_lost(),
            // Without a timeout, only a submission that never ran cannot be waited for.
            Ok(Err(cause)) => Err(self.lose(cause)),
            // wgpu panics when the driver reports a loss here. Any other panic is that of a caller's callback.
            Err(panic) => match panic.downcast_ref::<String>().filter(|text| text.contains("Device::poll")) {
                Some(_) => Err(self.lose("the driver failed during a wait")),
                None => resume_unwind(panic),
            },
        }
    }

    /// Blocks until a callback of `submission` has made `done` true.
    pub(super) fn wait_until(&self, submission: &wgpu::SubmissionIndex, done: impl Fn() -> bool) -> Result<()> {
        let start = Instant::now();
        // A software adapter needs the core that spinning would take.
        while !done() && !self.capabilities.is_software() && start.elapsed() < SPIN {
            self.poll(None)?;
        }
        // A poll can return while another thread still holds the callback.
        while !done() {
            self.poll(Some(submission))?;
            std::thread::yield_now();
        }
        // The callbacks of work that was lost run too.
        self.check_lost()
    }
}
