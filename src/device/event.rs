//! Points in the stream that can be waited for and timed.

use std::time::{Duration, Instant};

use wgpu::BufferUsages;

use super::fault::Launcher;
use super::submit::BATCHES_IN_FLIGHT;
use super::{Device, Staging, Stream, Ticket};
use crate::Result;

const QUERIES: u32 = 2 * BATCHES_IN_FLIGHT as u32;

/// A point in a device's stream, from [`Device::record_event`].
#[doc(alias = "hipEvent_t", alias = "cudaEvent_t", alias = "cl_event")]
pub struct Event {
    device: Device,
    ticket: Ticket,
    time: Time,
}

enum Time {
    Device(Staging),
    Host(Instant),
}

/// One for a device: Metal has few sets of queries, and wgpu loses the device when they run out.
#[derive(Clone)]
pub(super) struct Timer {
    query_set: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Stream<'_> {
    fn timer(&mut self) -> Result<Timer> {
        if let Some(timer) = &self.state.timer {
            return Ok(timer.clone());
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERIES };
        let query_set = self.context.catch("making a timer", || self.context.device.create_query_set(&descriptor))?;
        let resolved = self.buffer("timestamp", 8, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        Ok(self.state.timer.insert(Timer { query_set, resolved }).clone())
    }
}

impl Device {
    /// Marks the end of the work so far.
    ///
    /// On an adapter without timestamps this waits for that work, and takes the host's time.
    #[doc(alias = "hipEventRecord", alias = "cudaEventRecord")]
    pub fn record_event(&self) -> Result<Event> {
        let (context, mut stream) = (self.context(), self.stream());
        if !context.capabilities.features.contains(wgpu::Features::TIMESTAMP_QUERY) {
            let ticket = stream.seal()?;
            drop(stream);
            ticket.wait(context)?;
            return Ok(Event { device: self.clone(), ticket, time: Time::Host(Instant::now()) });
        }
        let Timer { query_set, resolved } = stream.timer()?;
        stream.prepare_receipt()?;
        // An event ends its batch, so no two that are in flight share a query.
        let query = (stream.batch_serial() % u64::from(QUERIES)) as u32;
        let staging = stream.download_untraced(8, |stream, staging| {
            // Metal may not time an empty pass, but there each has a receipt.
            stream.open_pass(Some(wgpu::ComputePassTimestampWrites {
                query_set: &query_set,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(query),
            }));
            let encoder = stream.encoder();
            encoder.resolve_query_set(&query_set, query..query + 1, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, staging, 0, 8);
            Ok(())
        })?;
        Ok(Event { device: self.clone(), ticket: stream.seal()?, time: Time::Device(staging) })
    }
}

impl Event {
    /// Whether the work before the event has finished.
    #[doc(alias = "hipEventQuery", alias = "cudaEventQuery")]
    pub fn is_done(&self) -> Result<bool> {
        self.device.is_done(&self.ticket)
    }

    /// Waits for the work before the event, and reports a launch that failed.
    #[doc(alias = "hipEventSynchronize", alias = "cudaEventSynchronize")]
    pub fn wait(&self) -> Result<()> {
        self.device.wait_for(&self.ticket, Launcher::AnyThread)
    }

    /// Waits for both events, and returns the time from `start` to this one, or zero if `start` is later.
    #[doc(alias = "hipEventElapsedTime", alias = "cudaEventElapsedTime")]
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        self.device.check_owns(&start.device, "the start event")?;
        start.wait()?;
        self.wait()?;
        let context = self.device.context();
        let ticks = |staging: &Staging, ticket| {
            staging.read(context, ticket, |bytes| bytemuck::pod_read_unaligned::<u64>(&bytes[..8]))
        };
        Ok(match (&start.time, &self.time) {
            (Time::Device(first), Time::Device(last)) => {
                let elapsed = ticks(last, &self.ticket)?.saturating_sub(ticks(first, &start.ticket)?);
                Duration::from_secs_f64(elapsed as f64 * f64::from(context.queue.get_timestamp_period()) * 1e-9)
            }
            (Time::Host(first), Time::Host(last)) => last.saturating_duration_since(*first),
            _ => unreachable!("a device has one kind of clock"),
        })
    }
}

impl std::fmt::Debug for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Event").field("done", &self.ticket.is_done()).finish_non_exhaustive()
    }
}
