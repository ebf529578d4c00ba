//! Mappable buffers for transfers, reused because making and first touching one costs more than the transfer.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, MapMode};

use super::context::Context;
use super::{Failures, Footprint, Note, Stream, Ticket};
use crate::{Error, Result};

/// Pieces of an upload in flight: enough to fill one while another is copied.
const UPLOADS_IN_FLIGHT: usize = 4;
const POOLED_DOWNLOADS: usize = 8;
const MAPPING: &str = "mapping a transfer";

pub(crate) struct Staging {
    pub buffer: wgpu::Buffer,
    /// Set when its mapping has succeeded or failed.
    mapped: Arc<OnceLock<()>>,
    /// For a download that a failure may have reached.
    pub(super) failures: Option<Failures>,
}

#[derive(Default)]
pub(super) struct StagingPool {
    /// Oldest first, each with the submission after which it is mapped again.
    uploads: Vec<(Staging, Ticket)>,
    downloads: Vec<wgpu::Buffer>,
}

impl Staging {
    fn new(buffer: wgpu::Buffer) -> Self {
        Self { buffer, mapped: Arc::default(), failures: None }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// Waits until it is mapped, after the batch of `ticket` or an earlier one.
    pub(super) fn wait(&self, context: &Context, ticket: &Ticket) -> Result<()> {
        context.wait_until(&ticket.submission, || self.is_ready())
    }

    /// The bytes of a download that is ready.
    pub(super) fn view(&self, context: &Context) -> Result<wgpu::BufferView> {
        self.buffer.get_mapped_range(..).map_err(|cause| context.blame(MAPPING, cause))
    }

    /// Lends the bytes of a download once `ticket` is done.
    pub(super) fn read<T>(&self, context: &Context, ticket: &Ticket, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.wait(context, ticket)?;
        Ok(read(&self.view(context)?))
    }

    /// Lends the bytes of an upload.
    pub fn write(&self, write: impl FnOnce(wgpu::WriteOnly<'_, [u8]>)) -> Result<()> {
        // It was mapped when it was handed out, and only a loss undoes that.
        let lost = |cause: wgpu::MapRangeError| Error::DeviceLost { reason: cause.to_string() };
        write(self.buffer.get_mapped_range_mut(..).map_err(lost)?.slice(..));
        self.buffer.unmap();
        Ok(())
    }
}

impl Stream<'_> {
    /// A mapped buffer of at least `bytes`.
    pub fn begin_upload(&mut self, bytes: u64) -> Result<Staging> {
        self.context.poll(None)?;
        let uploads = &mut self.state.staging.uploads;
        let ready = uploads.iter().position(|(old, _)| old.is_ready() && old.buffer.size() >= bytes);
        if let Some(at) = ready.or((uploads.len() >= UPLOADS_IN_FLIGHT).then_some(0)) {
            let (old, ticket) = uploads.remove(at);
            if old.buffer.size() >= bytes {
                old.wait(self.context, &ticket)?;
                return Ok(Staging::new(old.buffer));
            }
        }
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        self.buffer("upload", bytes.next_power_of_two(), usage).map(Staging::new)
    }

    /// Submits the copies out of `staging`, and keeps it for a later upload.
    pub fn end_upload(&mut self, staging: Staging) -> Result<()> {
        self.map_after_batch(&staging, MapMode::Write);
        let ticket = self.flush()?;
        let uploads = &mut self.state.staging.uploads;
        // Several threads may each have taken a new one.
        uploads.drain(..uploads.len().saturating_sub(UPLOADS_IN_FLIGHT - 1));
        uploads.push((staging, ticket));
        Ok(())
    }

    /// Lets `copy` record copies into a buffer of at least `bytes`, which is mapped after the current batch.
    pub fn download(
        &mut self,
        bytes: u64,
        copy: impl FnOnce(&mut Self, &wgpu::Buffer) -> Result<()>,
    ) -> Result<Staging> {
        let mut staging = self.download_untraced(bytes, copy)?;
        self.note(|| Note::Writes(Footprint::of_download(staging.failures.insert(Failures::default()).clone())));
        Ok(staging)
    }

    /// A download of what is no allocation's.
    pub(super) fn download_untraced(
        &mut self,
        bytes: u64,
        copy: impl FnOnce(&mut Self, &wgpu::Buffer) -> Result<()>,
    ) -> Result<Staging> {
        let size = bytes.next_power_of_two().max(256);
        let downloads = &mut self.state.staging.downloads;
        let staging = Staging::new(match downloads.iter().position(|buffer| buffer.size() == size) {
            Some(at) => downloads.remove(at),
            None => self.buffer("download", size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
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
        self.encoder().map_buffer_on_submit(&staging.buffer, mode, .., move |_| _ = mapped.set(()));
    }
}
