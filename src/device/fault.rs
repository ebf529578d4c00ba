//! Brings a kernel's failure to the host: the first fault is kept in a small buffer that the next wait reads.

use std::collections::VecDeque;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::context::Context;
use super::{Staging, Stream, Ticket};
use crate::access::Fault;
use crate::{Error, Result};

/// The code, the kernel's number, and three details.
type Record = [u32; 5];
const RECORD_BYTES: u64 = size_of::<Record>() as u64;
/// Set in the kernel's number by the fault that wrote the record.
const CLAIMED: u32 = 1 << 31;

/// A copy of the record on its way to the host, with the names of the kernels that it may speak of.
pub(super) struct Report {
    staging: Staging,
    ticket: Ticket,
    kernels: Vec<Arc<str>>,
}

pub(super) struct Faults {
    pub record: wgpu::Buffer,
    /// The kernels that could have failed since the last report.
    kernels: Vec<Arc<str>>,
    reports: VecDeque<Report>,
}

impl Faults {
    pub fn new(context: &Context) -> Result<Self> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            record: context.buffer("faults", RECORD_BYTES, usage)?,
            kernels: Vec::new(),
            reports: VecDeque::new(),
        })
    }
}

impl Stream<'_> {
    /// The number by which a fault names `kernel`.
    pub(super) fn fault_number(&mut self, kernel: &Arc<str>) -> u32 {
        let kernels = &mut self.state.faults.kernels;
        kernels.iter().position(|known| known == kernel).unwrap_or_else(|| {
            kernels.push(kernel.clone());
            kernels.len() - 1
        }) as u32
    }

    /// Submits the batch so that a wait for its ticket also learns of every failed launch so far.
    pub fn seal(&mut self) -> Result<Ticket> {
        if self.state.faults.kernels.is_empty() {
            return self.flush();
        }
        // A caller that only polls never takes the reports.
        self.read_reports(|ticket| ticket.is_done())?;
        let record = self.state.faults.record.clone();
        let staging = self.download(RECORD_BYTES, |stream, buffer| {
            stream.encoder().copy_buffer_to_buffer(&record, 0, buffer, 0, RECORD_BYTES);
            stream.encoder().clear_buffer(&record, 0, None);
            Ok(())
        })?;
        let ticket = self.flush()?;
        let faults = &mut self.state.faults;
        let kernels = std::mem::take(&mut faults.kernels);
        faults.reports.push_back(Report { staging, ticket: ticket.clone(), kernels });
        Ok(ticket)
    }

    /// Reports, once, the first failure up to a ticket that is done.
    pub(super) fn take_failure(&mut self, done: &Ticket) -> Result<()> {
        self.read_reports(|ticket| ticket.serial <= done.serial)?;
        self.context.submitter.lock().failure.take().map_or(Ok(()), Err)
    }

    fn read_reports(&mut self, is_due: impl Fn(&Ticket) -> bool) -> Result<()> {
        while let Some(report) = self.state.faults.reports.pop_front_if(|report| is_due(&report.ticket)) {
            let record = report.staging.read(self.context, &report.ticket, |bytes| {
                bytemuck::pod_read_unaligned::<Record>(&bytes[..RECORD_BYTES as usize])
            })?;
            self.recycle(report.staging);
            if let Some(error) = decode(record, &report.kernels, self.context.options.loop_limit) {
                self.context.submitter.lock().failure.get_or_insert(error);
            }
        }
        Ok(())
    }
}

fn decode([code, kernel, details @ ..]: Record, kernels: &[Arc<str>], limit: u32) -> Option<Error> {
    let fault = Fault::ALL.into_iter().find(|&fault| fault as u32 == code)?;
    let kernel = kernels[(kernel & !CLAIMED) as usize].to_string();
    Some(match fault {
        Fault::LoopCutShort => Error::LoopCutShort { kernel },
        Fault::LoopLimit => Error::LoopLimit { kernel, limit },
        Fault::SurfaceOutOfRange => Error::SurfaceOutOfRange { kernel, at: details.map(u32::cast_signed) },
        Fault::SurfaceMisaligned => Error::SurfaceMisaligned { kernel, x: details[0].cast_signed(), size: details[1] },
    })
}
