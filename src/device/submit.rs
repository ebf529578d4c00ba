//! Hands batches to the driver, in order.
//!
//! wgpu encodes a batch only when it is finished, which takes as long as recording it did. So this has a lock of its
//! own, and the flusher thread can submit one batch while the caller records the next. Whoever takes a batch from the
//! stream takes this lock before letting go of the stream's, which keeps the order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Bound, Context};
use crate::{Error, Result};

/// The host waits rather than run further ahead than this, so memory stays flat.
pub(super) const BATCHES_IN_FLIGHT: usize = 32;

/// Set once the GPU is known to have finished a batch.
#[derive(Clone, Default)]
pub(super) struct Done(Arc<AtomicBool>);

impl Done {
    pub fn get(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// A submitted batch.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(super) submission: wgpu::SubmissionIndex,
    pub(super) serial: u64,
    done: Done,
}

impl Ticket {
    pub(super) fn is_done(&self) -> bool {
        self.done.get()
    }

    pub(super) fn wait(&self, context: &Context) -> Result<()> {
        context.wait_until(&self.submission, || self.is_done())
    }
}

pub(super) struct Batch {
    /// With its current pipeline. Declared first: a pass must end before its encoder is dropped.
    pub pass: Option<(wgpu::ComputePass<'static>, Option<wgpu::ComputePipeline>)>,
    pub encoder: wgpu::CommandEncoder,
    /// Bind groups keep their memory alive, so they are cached for one batch only.
    pub bind_groups: FxHashMap<(wgpu::BindGroupLayout, SmallVec<[Bound; 6]>), wgpu::BindGroup>,
    pub arena: wgpu::Buffer,
    /// What is written to the arena ahead of the commands.
    pub arena_bytes: Vec<u8>,
    pub commands: u32,
    pub predicted: Duration,
    pub done: Done,
    pub serial: u64,
}

impl Batch {
    pub fn new(context: &Context, arena: wgpu::Buffer, serial: u64) -> Self {
        Self {
            pass: None,
            encoder: context.device.create_command_encoder(&Default::default()),
            bind_groups: FxHashMap::default(),
            arena,
            arena_bytes: Vec::new(),
            commands: 0,
            predicted: Duration::ZERO,
            done: Done::default(),
            serial,
        }
    }
}

#[derive(Default)]
pub(super) struct Submitter {
    in_flight: VecDeque<Ticket>,
    pub submissions: u64,
}

impl Submitter {
    pub fn last(&self) -> Option<Ticket> {
        self.in_flight.back().cloned()
    }

    /// A batch that fails takes uploads and refreshes with it, so no memory can be trusted: the device counts as lost.
    pub fn submit(&mut self, context: &Context, batch: Batch) -> Result<Ticket> {
        let Batch { encoder, arena, arena_bytes, done, serial, .. } = batch;
        let flag = done.clone();
        let submitted = context.catch("submitting work", || {
            if !arena_bytes.is_empty() {
                context.queue.write_buffer(&arena, 0, &arena_bytes);
            }
            encoder.on_submitted_work_done(move || flag.0.store(true, Ordering::Release));
            context.queue.submit([encoder.finish()])
        });
        let submission = match submitted {
            Ok(Some(submission)) => submission,
            Ok(None) => return Err(context.lose("its queue takes no more work")),
            Err(Error::OutOfMemory { .. }) => return Err(context.lose("it ran out of memory while submitting work")),
            Err(error) => return Err(context.lose(error)),
        };
        self.submissions += 1;
        let ticket = Ticket { submission, serial, done };
        self.in_flight.push_back(ticket.clone());
        if self.in_flight.len() > BATCHES_IN_FLIGHT {
            self.in_flight.pop_front().expect("there are many").wait(context)?;
        }
        Ok(ticket)
    }
}
