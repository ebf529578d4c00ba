//! The public handle of a device.

use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once, mpsc};
use std::thread::JoinHandle;

use parking_lot::Mutex;

use super::budget::Budget;
use super::context::Context;
use super::fault::Launcher;
use super::stream::{Alarm, LINGER, StreamState};
use super::{Capabilities, DeviceOptions, Footprint, MemoryInfo, Staging, Statistics, Stream, Ticket, adapter};
use crate::{Error, Limits, Result};

/// A GPU with one ordered stream: calls take effect in program order, as on HIP's default stream.
///
/// Clones share the device, and every handle made from it keeps it alive.
#[derive(Clone)]
#[doc(alias = "hipDevice_t", alias = "cl_context", alias = "cl_command_queue")]
pub struct Device(Arc<Owner>);

struct Owner {
    shared: Arc<Shared>,
    flusher: Option<JoinHandle<()>>,
}

struct Shared {
    stream: Mutex<StreamState>,
    context: Context,
}

impl Shared {
    fn stream(&self) -> Stream<'_> {
        Stream { context: &self.context, state: self.stream.lock() }
    }
}

impl Device {
    /// Opens the best adapter. wgpu's `WGPU_ADAPTER_NAME`, `WGPU_BACKEND` and `WGPU_POWER_PREF` override the choice.
    #[doc(alias = "hipInit", alias = "hipSetDevice", alias = "cudaSetDevice", alias = "clCreateContext")]
    pub fn new() -> Result<Self> {
        Self::with_options(DeviceOptions::default())
    }

    /// Opens the best adapter with other settings.
    pub fn with_options(options: DeviceOptions) -> Result<Self> {
        let options = options.with_environment()?;
        let (adapter, device, queue) = adapter::open(&options)?;
        let this = Self::from_wgpu_with_options(&adapter, device, queue, options)?;
        let context = this.context();
        let lost = context.lost.clone();
        context.device.set_device_lost_callback(move |reason, message| {
            let is_destroyed = reason == wgpu::DeviceLostReason::Destroyed;
            lost.lock().get_or_insert(if is_destroyed { "it was destroyed".into() } else { message });
        });
        // Our own calls run in error scopes. This keeps anything else from being a panic.
        context.device.on_uncaptured_error(Arc::new(|error| log::error!("{error}")));
        Ok(this)
    }

    /// Works on the caller's device, whose error handlers stay in place. See [`Capabilities::USEFUL_FEATURES`].
    pub fn from_wgpu(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        Self::from_wgpu_with_options(adapter, device, queue, DeviceOptions::default())
    }

    /// Works on the caller's device with other settings.
    pub fn from_wgpu_with_options(
        adapter: &wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: DeviceOptions,
    ) -> Result<Self> {
        let options = options.with_environment()?;
        let capabilities = Capabilities::new(adapter, &device, &options)?;
        if capabilities.is_software() {
            static SAID: Once = Once::new();
            SAID.call_once(|| {
                log::warn!("{} is a software adapter: kernels run on the CPU", capabilities.adapter.name)
            });
        }
        let budget = Arc::new(Budget::new(options.memory_budget, capabilities.adapter.device_type));
        let context = Context {
            device,
            queue,
            capabilities,
            options,
            budget,
            pipelines: Default::default(),
            submitter: Mutex::default(),
            lost: Arc::default(),
            locals: Mutex::default(),
        };
        let (alarm, alarms) = mpsc::sync_channel(2);
        let shared = Arc::new(Shared { stream: Mutex::new(StreamState::new(&context, alarm)?), context });

        let for_flusher = shared.clone();
        let flusher = std::thread::Builder::new().name("texfetch flusher".into()).spawn(move || {
            for alarm in &alarms {
                if alarm == Alarm::Waiting {
                    // Whatever ends this wait, the batch is due.
                    let _ = alarms.recv_timeout(LINGER);
                }
                for_flusher.stream().flush_and_unlock();
            }
        });
        let flusher =
            flusher.map_err(|cause| Error::Driver { action: "starting a thread", cause: cause.to_string() })?;
        Ok(Self(Arc::new(Owner { shared, flusher: Some(flusher) })))
    }

    /// The adapter, and the features and limits in use.
    #[doc(alias = "hipGetDeviceProperties", alias = "cudaGetDeviceProperties", alias = "clGetDeviceInfo")]
    pub fn capabilities(&self) -> &Capabilities {
        &self.context().capabilities
    }

    /// The settings that it was opened with, as the environment changed them.
    pub fn options(&self) -> &DeviceOptions {
        &self.context().options
    }

    /// The largest resources.
    pub fn limits(&self) -> Limits {
        Limits::ALL
    }

    /// How much memory is in use, and how much is safely free.
    #[doc(alias = "hipMemGetInfo", alias = "cudaMemGetInfo")]
    pub fn memory_info(&self) -> MemoryInfo {
        self.context().budget.info()
    }

    /// Counts of compiles, submissions and hidden copies so far.
    pub fn statistics(&self) -> Statistics {
        let pipelines_compiled = self.context().pipelines.compiled.load(Relaxed);
        let submissions = self.context().submitter.lock().submissions;
        Statistics { pipelines_compiled, submissions, ..self.0.shared.stream.lock().statistics }
    }

    /// Waits for all work so far, writes out what it printed, and reports a launch of any thread that failed.
    #[doc(alias = "hipDeviceSynchronize", alias = "cudaDeviceSynchronize", alias = "clFinish")]
    pub fn synchronize(&self) -> Result<()> {
        let ticket = self.stream().seal()?;
        self.wait_for(&ticket, Launcher::AnyThread)
    }

    /// wgpu's device, for the caller's own resources and pipelines.
    pub fn wgpu_device(&self) -> &wgpu::Device {
        &self.context().device
    }

    /// wgpu's queue. Submit work on texfetch's memory only inside calls such as
    /// [`Array::with_wgpu_texture`](crate::Array::with_wgpu_texture).
    pub fn wgpu_queue(&self) -> &wgpu::Queue {
        &self.context().queue
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.shared.context
    }

    pub(crate) fn stream(&self) -> Stream<'_> {
        self.0.shared.stream()
    }

    /// Waits for a [sealed](Stream::seal) batch without holding up other threads, or taking their failures.
    pub(crate) fn wait(&self, ticket: &Ticket) -> Result<()> {
        self.wait_for(ticket, Launcher::ThisThread)
    }

    pub(super) fn wait_for(&self, ticket: &Ticket, launcher: Launcher) -> Result<()> {
        ticket.wait(self.context())?;
        self.stream().report(ticket, launcher)
    }

    pub(crate) fn is_done(&self, ticket: &Ticket) -> Result<bool> {
        self.context().poll(None)?;
        Ok(ticket.is_done())
    }

    /// Waits for a download, and lends its bytes to `read` unless a failure has reached them.
    pub(crate) fn finish_download(&self, staging: Staging, ticket: &Ticket, read: impl FnOnce(&[u8])) -> Result<()> {
        if let Some(failures) = staging.failures.clone() {
            ticket.wait(self.context())?;
            let mut stream = self.stream();
            stream.settle(ticket)?;
            stream.check(&Footprint::of_download(failures))?;
        }
        staging.read(self.context(), ticket, read)?;
        self.stream().recycle(staging);
        Ok(())
    }

    /// Whether `bytes` more would stay within the memory budget.
    pub(crate) fn has_room(&self, bytes: u64) -> bool {
        self.context().budget.admits(bytes)
    }

    pub(crate) fn check_owns(&self, owner: &Self, what: impl Display) -> Result<()> {
        if Arc::ptr_eq(&self.0, &owner.0) { Ok(()) } else { Err(Error::OtherDevice { what: what.to_string() }) }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let mut stream = self.shared.stream();
        if stream.state.faults.may_hold_text() {
            let sealed = stream.seal().and_then(|ticket| ticket.wait(stream.context).map(|()| ticket));
            if let Err(error) = sealed.and_then(|ticket| stream.report(&ticket, Launcher::AnyThread)) {
                log::error!("{error}");
            }
            stream = self.shared.stream();
        }
        stream.state.alarms = None;
        stream.flush_and_unlock();
        // Joined, so that the driver is not shut down on that thread while the process exits.
        if let Some(flusher) = self.flusher.take() {
            let _ = flusher.join();
        }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.capabilities().adapter.name).finish()
    }
}
