//! Counts the memory that texfetch holds, since wgpu cannot say how much there is.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Stream;
use crate::{Error, Result};

/// What a discrete GPU is assumed to have.
const DISCRETE_ESTIMATE: u64 = 2 << 30;

/// Freed memory lives on until the GPU is done with it. Past this much, an allocation waits for that.
const MOST_RETIRED: u64 = 1 << 30;
/// Freed buffers of these sizes are kept for reuse. A driver may take longer to make one than a kernel takes to fill it.
const SPARE_SIZES: RangeInclusive<u64> = 1 << 20..=256 << 20;
const SPARE_BYTES: u64 = 512 << 20;
const SPARE_BUFFERS: usize = 8;

/// How much device memory is in use, from [`Device::memory_info`](crate::Device::memory_info).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryInfo {
    /// The bytes that this device's allocations and their derived copies hold.
    pub used: u64,
    /// `total` less `used`.
    pub free: u64,
    /// The memory budget if one is set, else a low estimate.
    pub total: u64,
    /// No budget is set, so more than `free` may well fit.
    pub is_estimate: bool,
}

/// Something that holds copies which it can make again.
pub(crate) trait Reclaim: Send + Sync {
    fn drop_derived_forms(&self);
}

pub(super) struct Budget {
    /// Refused beyond this, without asking the driver.
    ceiling: u64,
    estimate: Option<u64>,
    used: AtomicU64,
    retired: AtomicU64,
    holders: Mutex<Vec<Weak<dyn Reclaim>>>,
    /// The newest first.
    spares: Mutex<Vec<wgpu::Buffer>>,
}

impl Budget {
    pub fn new(chosen: Option<u64>, kind: wgpu::DeviceType) -> Self {
        let (ceiling, estimate) = match (chosen, kind) {
            (Some(budget), _) => (budget, None),
            // Mesa crashes on an impossible allocation, and the system grants more than it has.
            (None, wgpu::DeviceType::Cpu) => (system_memory(), Some(system_memory() / 4)),
            (None, wgpu::DeviceType::IntegratedGpu) => (u64::MAX, Some(system_memory() / 4)),
            (None, _) => (u64::MAX, Some(DISCRETE_ESTIMATE)),
        };
        Self {
            ceiling,
            estimate,
            used: 0.into(),
            retired: 0.into(),
            holders: Mutex::default(),
            spares: Mutex::default(),
        }
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub fn admits(&self, bytes: u64) -> bool {
        self.used().saturating_add(bytes) <= self.ceiling
    }

    pub fn info(&self) -> MemoryInfo {
        let used = self.used();
        let total = self.estimate.unwrap_or(self.ceiling).max(used);
        MemoryInfo { used, free: total - used, total, is_estimate: self.estimate.is_some() }
    }

    fn reserve(self: &Arc<Self>, bytes: u64) -> Result<Reservation> {
        if !self.admits(bytes) {
            return Err(Error::OverBudget { requested: bytes, used: self.used(), budget: self.ceiling });
        }
        self.used.fetch_add(bytes, Relaxed);
        Ok(Reservation { budget: self.clone(), bytes })
    }
}

impl Error {
    pub(crate) fn is_lack_of_memory(&self) -> bool {
        matches!(self, Self::OverBudget { .. } | Self::OutOfMemory { .. })
    }
}

fn system_memory() -> u64 {
    let total = sysinfo::System::new().map(|mut system| {
        system.refresh_memory();
        // A container may be allowed less than the machine has.
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
    });
    total.ok().filter(|&total| total > 0).unwrap_or(4 * DISCRETE_ESTIMATE)
}

/// Bytes counted as in use until this is dropped.
pub(crate) struct Reservation {
    budget: Arc<Budget>,
    bytes: u64,
}

impl Reservation {
    /// Ends it, and keeps the buffer that it was for. Under the caller's own budget, nothing is kept.
    pub fn spare(mut self, buffer: wgpu::Buffer) {
        if self.budget.estimate.is_none() || !SPARE_SIZES.contains(&self.bytes) {
            return;
        }
        self.budget.used.fetch_sub(std::mem::take(&mut self.bytes), Relaxed);
        let mut spares = self.budget.spares.lock();
        spares.insert(0, buffer);
        while spares.len() > SPARE_BUFFERS || spares.iter().map(wgpu::Buffer::size).sum::<u64>() > SPARE_BYTES {
            self.budget.retired.fetch_add(spares.pop().map_or(0, |oldest| oldest.size()), Relaxed);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
        self.budget.retired.fetch_add(self.bytes, Relaxed);
    }
}

impl Stream<'_> {
    /// Counts `bytes`, and lets `create` allocate each of their `parts`.
    /// If either fails, drops derived forms and tries once more.
    pub fn allocate<P, T>(
        &mut self,
        bytes: u64,
        parts: impl Iterator<Item = P> + Clone,
        create: impl Fn(&wgpu::Device, P) -> T,
    ) -> Result<(Vec<T>, Reservation)> {
        let context = self.context;
        let budget = &context.budget;
        let retired = budget.retired.load(Relaxed);
        if retired > MOST_RETIRED || retired > 0 && !budget.admits(bytes.saturating_add(retired)) {
            self.release_retired()?;
        }
        let attempt = || {
            let reservation = budget.reserve(bytes)?;
            let created =
                parts.clone().map(|part| context.catch("allocating memory", || create(&context.device, part)));
            match created.collect::<Result<_>>() {
                Err(Error::OutOfMemory { used, .. }) => {
                    Err(Error::OutOfMemory { requested: bytes, used: used - bytes })
                }
                created => Ok((created?, reservation)),
            }
        };
        self.with_room(attempt)
    }

    /// A [spare](Reservation::spare) buffer of exactly `bytes`, zeroed after the work so far.
    pub fn reuse(&mut self, bytes: u64) -> Option<(wgpu::Buffer, Reservation)> {
        let budget = &self.context.budget;
        let buffer = budget.spares.lock().extract_if(.., |spare| spare.size() == bytes).next()?;
        let reservation = budget.reserve(bytes).ok()?;
        self.encoder().clear_buffer(&buffer, 0, None);
        Some((buffer, reservation))
    }

    /// A buffer for the stream's own use, which the budget does not count.
    pub(super) fn buffer(&mut self, label: &str, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
        let context = self.context;
        self.with_room(|| context.buffer(label, size, usage))
    }

    fn with_room<T>(&mut self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(error) if error.is_lack_of_memory() => {
                let holders: Vec<_> = self.context.budget.holders.lock().iter().filter_map(Weak::upgrade).collect();
                holders.iter().for_each(|holder| holder.drop_derived_forms());
                self.context.budget.spares.lock().clear();
                self.release_retired()?;
                attempt()
            }
            outcome => outcome,
        }
    }

    /// Lets a failing allocation ask `holder` for memory.
    pub fn enrol(&self, holder: Weak<dyn Reclaim>) {
        let mut holders = self.context.budget.holders.lock();
        if holders.len() == holders.capacity() {
            holders.retain(|holder| holder.strong_count() > 0);
            let living = holders.len();
            holders.reserve(living);
        }
        holders.push(holder);
    }

    fn release_retired(&mut self) -> Result<()> {
        self.context.budget.retired.store(0, Relaxed);
        self.drain()
    }
}
