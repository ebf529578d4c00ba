//! The ordered stream: every command of a device is recorded here, under one lock, and submitted in batches.
//!
//! `Queue::write_buffer` overtakes commands that are not yet submitted, so nothing is written with it directly.
//! Small uploads and uniforms are appended to an arena instead, which is written once, just ahead of its batch.

use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use wgpu::BufferUsages;

use super::context::Context;
use super::dispatch::Fixtures;
use super::event::Timer;
use super::fault::Faults;
use super::lineage::Lineage;
use super::receipt::Receipt;
use super::staging::StagingPool;
use super::submit::{Batch, Done};
use super::{Statistics, Ticket};
use crate::Result;
use crate::error::at_most;

/// How long a batch may wait for more commands.
pub(super) const LINGER: Duration = Duration::from_micros(500);
/// The most that one piece of a transfer moves through staging or scratch memory.
pub(crate) const SCRATCH_BYTES: u64 = 16 << 20;
/// Uploads up to this size travel in the arena.
pub(crate) const SMALL_UPLOAD_BYTES: u64 = 64 << 10;
const ARENA_BYTES: u64 = 1 << 20;
/// A submission costs about as much as ten launches. Longer batches would only keep the GPU waiting.
const COMMANDS_IN_A_BATCH: u32 = 128;
/// If the flusher thread falls this far behind, the caller submits.
const MOST_COMMANDS: u32 = 8 * COMMANDS_IN_A_BATCH;
/// A copy shorter than a submission is not worth one of its own: what it is for will follow.
const WORTH_A_SUBMISSION: Duration = Duration::from_micros(20);

/// What the flusher thread has been told of the open batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Alarm {
    Waiting,
    Full,
}

pub(super) struct StreamState {
    pub batch: Option<Batch>,
    /// When the last batch was taken, and whether it has finished.
    last_batch: Option<(Instant, Done)>,
    batches: u64,
    pub arena: wgpu::Buffer,
    /// The current command holds a part of the arena.
    is_arena_lent: bool,
    zeros: wgpu::Buffer,
    scratch: Option<wgpu::Buffer>,
    pub fixtures: Fixtures,
    /// Dropping it ends the flusher thread.
    pub alarms: Option<SyncSender<Alarm>>,
    alarm: Option<Alarm>,
    pub timer: Option<Timer>,
    pub faults: Faults,
    pub receipt: Option<Receipt>,
    pub lineage: Lineage,
    pub staging: StagingPool,
    pub statistics: Statistics,
}

impl StreamState {
    pub fn new(context: &Context, alarms: SyncSender<Alarm>) -> Result<Self> {
        Ok(Self {
            batch: None,
            last_batch: None,
            batches: 0,
            arena: new_arena(context)?,
            is_arena_lent: false,
            zeros: context.buffer("zeros", 16, BufferUsages::STORAGE)?,
            scratch: None,
            fixtures: Fixtures::default(),
            alarms: Some(alarms),
            alarm: None,
            timer: None,
            faults: Faults::default(),
            receipt: None,
            lineage: Lineage::default(),
            staging: StagingPool::default(),
            statistics: Statistics::default(),
        })
    }
}

fn new_arena(context: &Context) -> Result<wgpu::Buffer> {
    let size = ARENA_BYTES.min(context.capabilities.limits.max_buffer_size);
    context.buffer("arena", size, BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

/// The locked stream. Dropping it submits what should not wait.
pub(crate) struct Stream<'a> {
    pub context: &'a Context,
    pub(super) state: MutexGuard<'a, StreamState>,
}

impl Stream<'_> {
    pub(super) fn batch(&mut self) -> &mut Batch {
        let StreamState { batch, arena, batches, .. } = &mut *self.state;
        batch.get_or_insert_with(|| {
            *batches += 1;
            Batch::new(self.context, arena.clone(), *batches)
        })
    }

    pub(super) fn batch_serial(&mut self) -> u64 {
        self.batch().serial
    }

    /// The encoder, for one command outside a compute pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        let batch = self.batch();
        batch.commands += 1;
        &mut batch.encoder
    }

    /// Ends the batch's compute pass, and starts another. The [receipt](Self::prepare_receipt) must be prepared.
    pub(super) fn open_pass(&mut self, timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>) {
        self.end_pass();
        let batch = self.batch();
        let pass = batch.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        batch.pass = Some((pass.forget_lifetime(), None));
    }

    /// Makes room in the batch for a command that should take `time`.
    pub fn expect(&mut self, time: Duration) -> Result<()> {
        let budget = self.context.options.submission_budget;
        if self.state.batch.as_ref().is_some_and(|batch| batch.predicted + time > budget) {
            self.flush()?;
        }
        self.batch().predicted += time;
        Ok(())
    }

    /// Lends `bytes` of the arena to `fill`, and returns where they are until the stream is unlocked.
    pub fn stash(&mut self, bytes: u64, fill: impl FnOnce(&mut [u8])) -> Result<(wgpu::Buffer, u64)> {
        self.reserve_arena([bytes].into_iter())?;
        let offset = self.append_to_arena(bytes, fill);
        self.state.is_arena_lent = true;
        Ok((self.state.arena.clone(), offset))
    }

    fn arena_alignment(&self) -> u64 {
        self.context.capabilities.limits.min_uniform_buffer_offset_alignment.max(256).into()
    }

    pub(super) fn reserve_arena(&mut self, sizes: impl Iterator<Item = u64>) -> Result<()> {
        let needed: u64 = sizes.map(|bytes| bytes.next_multiple_of(self.arena_alignment())).sum();
        let capacity = self.state.arena.size();
        at_most("the size in bytes of a launch's uniforms", needed, capacity)?;
        if self.batch().arena_bytes.len() as u64 + needed > capacity {
            self.flush()?;
        }
        Ok(())
    }

    pub(super) fn append_to_arena(&mut self, bytes: u64, fill: impl FnOnce(&mut [u8])) -> u64 {
        let padded = bytes.next_multiple_of(self.arena_alignment());
        let arena = &mut self.batch().arena_bytes;
        let offset = arena.len();
        arena.resize(offset + padded as usize, 0);
        fill(&mut arena[offset..offset + bytes as usize]);
        offset as u64
    }

    /// One widest word that is never written.
    pub fn zeros(&self) -> wgpu::Buffer {
        self.state.zeros.clone()
    }

    /// A buffer of at least `bytes` whose contents matter only until the next call.
    pub fn scratch(&mut self, bytes: u64) -> Result<wgpu::Buffer> {
        if let Some(scratch) = self.state.scratch.as_ref().filter(|scratch| scratch.size() >= bytes) {
            return Ok(scratch.clone());
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let scratch = self.buffer("scratch", bytes.next_power_of_two().max(4096), usage)?;
        Ok(self.state.scratch.insert(scratch).clone())
    }

    fn take_batch(&mut self) -> Option<Batch> {
        self.end_pass();
        let batch = self.state.batch.take()?;
        self.state.alarm = None;
        self.state.last_batch = Some((Instant::now(), batch.done.clone()));
        Some(batch)
    }

    /// Submits the batch, and returns a ticket for everything so far.
    pub fn flush(&mut self) -> Result<Ticket> {
        let context = self.context;
        let mut submitter = context.submitter.lock();
        if let (None, Some(last)) = (&self.state.batch, submitter.last()) {
            return Ok(last);
        }
        self.batch();
        // The next batch would write over what the command has stashed, so it gets an arena of its own.
        if self.state.is_arena_lent {
            (self.state.arena, self.state.is_arena_lent) = (new_arena(context)?, false);
        }
        submitter.submit(context, self.take_batch().expect("there is one"))
    }

    /// Submits the batch with the stream unlocked, so that other threads can record the next.
    pub(super) fn flush_and_unlock(mut self) {
        let context = self.context;
        if let Some(batch) = self.take_batch() {
            let mut submitter = context.submitter.lock();
            drop(self);
            // A failure loses the device, which the next call reports.
            _ = submitter.submit(context, batch);
        }
    }

    /// Waits for everything so far. Failed launches are left for the caller's next wait to report.
    pub fn drain(&mut self) -> Result<()> {
        self.flush()?.wait(self.context)
    }

    pub fn count_refresh(&mut self, bytes: u64) {
        self.state.statistics.bytes_refreshed += bytes;
    }

    /// Whether the GPU has nothing to do, as far as is known without asking the driver: asking would find it idle
    /// between any two small launches, and so give each a submission of its own.
    fn is_idle(&self) -> bool {
        self.state.last_batch.as_ref().is_none_or(|(taken, done)| done.get() || taken.elapsed() > 2 * LINGER)
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        self.state.is_arena_lent = false;
        self.state.lineage.end_command();
        let Some(batch) = &self.state.batch else { return };
        let is_worth_submitting = batch.pass.is_some() || batch.predicted > WORTH_A_SUBMISSION;
        let alarm = Some(if batch.commands < COMMANDS_IN_A_BATCH { Alarm::Waiting } else { Alarm::Full });
        if batch.commands >= MOST_COMMANDS || is_worth_submitting && self.is_idle() {
            let batch = self.take_batch().expect("there is one");
            _ = self.context.submitter.lock().submit(self.context, batch);
        } else if std::mem::replace(&mut self.state.alarm, alarm) < alarm
            && let Some((alarms, alarm)) = self.state.alarms.as_ref().zip(alarm)
        {
            // A full channel means that the flusher is about to look anyway.
            let _ = alarms.try_send(alarm);
        }
    }
}
