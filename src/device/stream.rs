//! The ordered stream: every command of a device is recorded here, under one lock, and submitted in batches.
//!
//! `Queue::write_buffer` overtakes commands that are not yet submitted, so nothing is written with it directly.
//! Small uploads and uniforms are appended to an arena instead, which is written once, just ahead of its batch.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wgpu::BufferUsages;

use super::context::Context;
use super::fault::Faults;
use super::staging::StagingPool;
use super::{Bound, Pipeline, Statistics};
use crate::access::{Binding, SamplerPlan};
use crate::error::at_most;
use crate::{Error, Result};

/// How long a batch may wait for more commands.
pub(super) const LINGER: Duration = Duration::from_micros(500);
/// The most that one piece of a transfer moves through staging or scratch memory.
pub(crate) const SCRATCH_BYTES: u64 = 16 << 20;
/// Uploads up to this size travel in the arena.
pub(crate) const SMALL_UPLOAD_BYTES: u64 = 64 << 10;
const ARENA_BYTES: u64 = 1 << 20;
/// A submission costs about as much as ten launches. Longer batches would only keep the GPU waiting.
const COMMANDS_IN_A_BATCH: u32 = 128;
/// The host waits rather than run further ahead than this, so memory stays flat.
const BATCHES_IN_FLIGHT: usize = 32;

/// A submitted batch.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(super) submission: wgpu::SubmissionIndex,
    pub(super) serial: u64,
    done: Arc<AtomicBool>,
}

impl Ticket {
    pub(super) fn is_done(&self) -> bool {
        self.done.load(Ordering::Acquire)
    }

    pub(super) fn wait(&self, context: &Context) -> Result<()> {
        context.wait_until(&self.submission, || self.is_done())
    }
}

type BindGroupKey = (wgpu::BindGroupLayout, SmallVec<[Bound; 6]>);

struct Batch {
    /// Declared first: a pass must end before its encoder is dropped.
    pass: Option<(wgpu::ComputePass<'static>, Option<wgpu::ComputePipeline>)>,
    encoder: wgpu::CommandEncoder,
    /// Bind groups keep their memory alive, so they are cached for one batch only.
    bind_groups: FxHashMap<BindGroupKey, wgpu::BindGroup>,
    commands: u32,
    predicted: Duration,
}

pub(super) struct StreamState {
    batch: Option<Batch>,
    in_flight: VecDeque<Ticket>,
    last_submitted: Instant,
    arena: wgpu::Buffer,
    arena_bytes: Vec<u8>,
    scratch: Option<wgpu::Buffer>,
    samplers: FxHashMap<SamplerPlan, wgpu::Sampler>,
    /// Tells the flusher thread that a batch is waiting. Dropping it ends that thread.
    pub alarm: Option<SyncSender<()>>,
    alarmed: bool,
    /// A failure that no caller could be told of, kept for the next wait.
    pub failure: Option<Error>,
    pub faults: Faults,
    pub staging: StagingPool,
    pub statistics: Statistics,
}

impl StreamState {
    pub fn new(context: &Context, alarm: SyncSender<()>) -> Result<Self> {
        let size = ARENA_BYTES.min(context.capabilities.limits.max_buffer_size);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            batch: None,
            in_flight: VecDeque::new(),
            last_submitted: Instant::now(),
            arena: context.buffer("arena", size, usage)?,
            arena_bytes: Vec::new(),
            scratch: None,
            samplers: FxHashMap::default(),
            alarm: Some(alarm),
            alarmed: false,
            failure: None,
            faults: Faults::new(context)?,
            staging: StagingPool::default(),
            statistics: Statistics::default(),
        })
    }
}

/// The locked stream. Dropping it submits what should not wait.
pub(crate) struct Stream<'a> {
    pub context: &'a Context,
    pub(super) state: MutexGuard<'a, StreamState>,
}

impl Stream<'_> {
    fn batch(&mut self) -> &mut Batch {
        self.state.batch.get_or_insert_with(|| Batch {
            pass: None,
            encoder: self.context.device.create_command_encoder(&Default::default()),
            bind_groups: FxHashMap::default(),
            commands: 0,
            predicted: Duration::ZERO,
        })
    }

    /// The encoder, for one command outside a compute pass.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        let batch = self.batch();
        batch.pass = None;
        batch.commands += 1;
        &mut batch.encoder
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

    /// Lends `bytes` of the arena to `fill`, and returns where the next command finds them.
    pub fn stash(&mut self, bytes: u64, fill: impl FnOnce(&mut [u8])) -> Result<(wgpu::Buffer, u64)> {
        self.reserve_arena([bytes].into_iter())?;
        let offset = self.append_to_arena(bytes, fill);
        Ok((self.state.arena.clone(), offset))
    }

    fn arena_alignment(&self) -> u64 {
        self.context.capabilities.limits.min_uniform_buffer_offset_alignment.max(256).into()
    }

    fn reserve_arena(&mut self, sizes: impl Iterator<Item = u64>) -> Result<()> {
        let needed: u64 = sizes.map(|bytes| bytes.next_multiple_of(self.arena_alignment())).sum();
        let capacity = self.state.arena.size();
        at_most("the size in bytes of a launch's uniforms", needed, capacity)?;
        if self.state.arena_bytes.len() as u64 + needed > capacity {
            self.flush()?;
        }
        Ok(())
    }

    fn append_to_arena(&mut self, bytes: u64, fill: impl FnOnce(&mut [u8])) -> u64 {
        let padded = bytes.next_multiple_of(self.arena_alignment());
        let arena = &mut self.state.arena_bytes;
        let offset = arena.len();
        arena.resize(offset + padded as usize, 0);
        fill(&mut arena[offset..offset + bytes as usize]);
        offset as u64
    }

    /// A buffer of at least `bytes` whose contents matter only until the next call.
    pub fn scratch(&mut self, bytes: u64) -> Result<wgpu::Buffer> {
        if let Some(scratch) = self.state.scratch.as_ref().filter(|scratch| scratch.size() >= bytes) {
            return Ok(scratch.clone());
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let scratch = self.context.buffer("scratch", bytes.next_power_of_two().max(4096), usage)?;
        Ok(self.state.scratch.insert(scratch).clone())
    }

    /// Records one dispatch. `bound` and `uniforms` follow the program's bindings, and `block` is its argument block.
    pub(super) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        bound: &[Bound],
        uniforms: &[&[u8]],
        block: &[u32],
        groups: [u32; 3],
    ) -> Result<()> {
        let (block, immediate) = (bytemuck::cast_slice(block), pipeline.program.immediate);
        let uniforms = uniforms.iter().copied().chain((!immediate).then_some(block));
        self.reserve_arena(uniforms.clone().map(|bytes| bytes.len() as u64))?;
        let offsets: SmallVec<[u32; 2]> = uniforms
            .map(|bytes| self.append_to_arena(bytes.len() as u64, |room| room.copy_from_slice(bytes)) as u32)
            .collect();
        let bind_group = self.bind_group(pipeline, bound)?;

        self.state.statistics.dispatches += 1;
        let batch = self.batch();
        batch.commands += 1;
        let (pass, current) = batch
            .pass
            .get_or_insert_with(|| (batch.encoder.begin_compute_pass(&Default::default()).forget_lifetime(), None));
        if current.as_ref() != Some(&pipeline.raw) {
            pass.set_pipeline(current.insert(pipeline.raw.clone()));
        }
        pass.set_bind_group(0, &bind_group, &offsets);
        if immediate {
            pass.set_immediates(0, block);
        }
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        Ok(())
    }

    fn bind_group(&mut self, pipeline: &Pipeline, bound: &[Bound]) -> Result<wgpu::BindGroup> {
        let key = (pipeline.layout.clone(), bound.iter().cloned().collect());
        if let Some(cached) = self.batch().bind_groups.get(&key) {
            return Ok(cached.clone());
        }
        let (device, state) = (&self.context.device, &mut *self.state);
        let bind_group = self.context.catch("binding a kernel's arguments", || {
            for bound in bound {
                if let Bound::Sampler(plan) = bound {
                    state.samplers.entry(*plan).or_insert_with(|| device.create_sampler(&plan.wgpu()));
                }
            }
            let mut bound = bound.iter();
            let part =
                |buffer, offset, size| wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            let resources = pipeline.program.bindings.iter().map(|binding| match binding {
                Binding::Uniform { bytes } => part(&state.arena, 0, NonZeroU64::new((*bytes).into())),
                Binding::Faults => state.faults.record.as_entire_binding(),
                _ => match bound.next().expect("a launch binds each of its program's resources") {
                    Bound::Buffer(buffer, offset, size) => part(buffer, *offset, *size),
                    Bound::Texture(view) => wgpu::BindingResource::TextureView(view),
                    Bound::Sampler(plan) => wgpu::BindingResource::Sampler(&state.samplers[plan]),
                },
            });
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &key.0, entries: &entries })
        })?;
        self.batch().bind_groups.insert(key, bind_group.clone());
        Ok(bind_group)
    }

    /// Submits the batch, and returns a ticket for everything so far.
    pub fn flush(&mut self) -> Result<Ticket> {
        if let (None, Some(last)) = (&self.state.batch, self.state.in_flight.back()) {
            return Ok(last.clone());
        }
        self.batch();
        let (context, state) = (self.context, &mut *self.state);
        let Batch { pass, encoder, .. } = state.batch.take().expect("it was just opened");
        let done = Arc::new(AtomicBool::new(false));
        let submitted = context.catch("submitting work", || {
            drop(pass);
            if !state.arena_bytes.is_empty() {
                context.queue.write_buffer(&state.arena, 0, &state.arena_bytes);
            }
            let done = done.clone();
            encoder.on_submitted_work_done(move || done.store(true, Ordering::Release));
            context.queue.submit([encoder.finish()])
        });
        state.arena_bytes.clear();
        state.alarmed = false;
        state.last_submitted = Instant::now();
        state.statistics.submissions += 1;
        let refused = || Error::Driver { action: "submitting work", cause: "the queue refused it".into() };
        let submission = submitted?.ok_or_else(refused)?;
        let ticket = Ticket { submission, serial: state.statistics.submissions, done };
        state.in_flight.push_back(ticket.clone());
        if state.in_flight.len() > BATCHES_IN_FLIGHT {
            state.in_flight.pop_front().expect("there are many").wait(context)?;
        }
        Ok(ticket)
    }

    /// Submits the batch for a caller that will not look at the outcome.
    pub(super) fn flush_quietly(&mut self) {
        if self.state.batch.is_some()
            && let Err(error) = self.flush()
        {
            self.state.failure.get_or_insert(error);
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
        let waited_for = self.state.in_flight.back().is_none_or(Ticket::is_done);
        waited_for || self.state.last_submitted.elapsed() > LINGER
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        let Some(batch) = &self.state.batch else { return };
        if batch.commands >= COMMANDS_IN_A_BATCH || self.is_idle() {
            self.flush_quietly();
        } else if !std::mem::replace(&mut self.state.alarmed, true)
            && let Some(alarm) = &self.state.alarm
        {
            // A full channel means that the flusher is about to look anyway.
            let _ = alarm.try_send(());
        }
    }
}
