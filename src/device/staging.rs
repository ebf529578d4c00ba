//! Mappable buffers for transfers, reused because making and first touching one costs more than the transfer.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, MapMode};

use super::context::Context;
use super::{Stream, Ticket};
use crate::{Error, Result};

/// Pieces of an upload in flight: enough to fill one while another is copied.
const UPLOADS_IN_FLIGHT: usize = 4;
const POOLED_DOWNLOADS: usize = 8;

pub(crate) struct Staging {
    pub buffer: wgpu::Buffer,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

#[derive(Default)]
pub(super) struct StagingPool {
    /// Oldest first, each with the submission after which it is mapped again.
    uploads: Vec<(Staging, Ticket)>,
    downloads: Vec<wgpu::Buffer>,
}

impl Staging {
    fn new(buffer: wgpu::Buffer) -> Self {
        Self { buffer, mapped: Arc::default() }
    }

    pub(super) fn wait(&self, context: &Context, ticket: &Ticket) -> Result<()> {
        context.wait_until(&ticket.submission, || self.mapped.get().is_some())?;
        self.mapped.wait().clone().map_err(failed_mapping)
    }

    /// Lends the bytes of a download once `ticket` is done.
    pub(super) fn read<T>(&self, context: &Context, ticket: &Ticket, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.wait(context, ticket)?;
        Ok(read(&self.buffer.get_mapped_range(..).map_err(failed_mapping)?))
    }

    /// Lends the bytes of an upload.
    pub fn write(&self, write: impl FnOnce(wgpu::WriteOnly<'_, [u8]>)) -> Result<()> {
        write(self.buffer.get_mapped_range_mut(..).map_err(failed_mapping)?.slice(..));
        self.buffer.unmap();
        Ok(())
    }
}

fn failed_mapping(cause: impl ToString) -> Error {
    Error::Driver { action: "mapping a transfer", cause: cause.to_string() }
}

impl Stream<'_> {
    /// A mapped buffer of at least `bytes`.
    pub fn begin_upload(&mut self, bytes: u64) -> Result<Staging> {
        self.context.poll(None)?;
        let uploads = &mut self.state.staging.uploads;
        let ready = uploads.iter().position(|(old, _)| old.mapped.get().is_some() && old.buffer.size() >= bytes);
        if let Some(at) = ready.or((uploads.len() >= UPLOADS_IN_FLIGHT).then_some(0)) {
            let (old, ticket) = uploads.remove(at);
            if old.buffer.size() >= bytes {
                old.wait(self.context, &ticket)?;
                return Ok(Staging::new(old.buffer));
            }
        }
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        self.context.buffer("upload", bytes.next_power_of_two(), usage).map(Staging::new)
    }

    /// Submits the copies out of `staging`, and keeps it for a later upload.
    pub fn end_upload(&mut self, staging: Staging) -> Result<()> {
        self.map_after_batch(&staging, MapMode::Write);
        let ticket = self.flush()?;
        self.state.staging.uploads.push((staging, ticket));
        Ok(())
    }

    /// Lets `copy` record copies into a buffer of at least `bytes`, which is mapped after the current batch.
    pub fn download(
        &mut self,
        bytes: u64,
        copy: impl FnOnce(&mut Self, &wgpu::Buffer) -> Result<()>,
    ) -> Result<Staging> {
        let size = bytes.next_power_of_two().max(256);
        let downloads = &mut self.state.staging.downloads;
        let staging = Staging::new(match downloads.iter().position(|buffer| buffer.size() == size) {
            Some(at) => downloads.remove(at),
            None => self.context.buffer("download", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
        });
        copy(self, &staging.buffer)?;
        self.map_after_batch(&staging, MapMode::Read);
        Ok(staging)
    }

    /// Takes back a download that has been read.
    pub(super) fn recycle(&mut self, staging: Staging) {
        staging.buffer.unmap();
        let downloads = &mut self.state.staging.downloads;
        if downloads.len() == POOLED_DOWNLOADS {
            downloads.remove(0);
        }
        downloads.push(staging.buffer);
    }

    fn map_after_batch(&mut self, staging: &Staging, mode: MapMode) {
        let mapped = staging.mapped.clone();
        self.encoder().map_buffer_on_submit(&staging.buffer, mode, .., move |result| drop(mapped.set(result)));
    }
}
