//! Brings a kernel's failure, and what it prints, to the host: both are kept in one buffer that the next wait reads.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::context::Context;
use super::{Staging, Stream, Ticket, print};
use crate::access::{Fault, Message};
use crate::{Error, Result};

/// The head of the buffer, as `shaders/fault.wgsl` writes it. The log follows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    code: u32,
    kernel: u32,
    /// For a reported fault, the block.
    details: [u32; 3],
    thread: [u32; 3],
    message: u32,
    offset: [u32; 2],
    words_reserved: u32,
    words_logged: u32,
    entries_lost: u32,
}

const RECORD_BYTES: u64 = size_of::<Record>() as u64;
/// A power of two, as downloads are.
const BUFFER_BYTES: u64 = 1 << 20;
/// Set in the kernel's number by the fault that wrote the record.
const CLAIMED: u32 = 1 << 31;

/// A kernel that the buffer may speak of.
struct Speaker {
    name: Arc<str>,
    messages: Arc<[Message]>,
}

impl Speaker {
    fn prints(&self) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Print { .. }))
    }
}

/// A copy of the buffer on its way to the host.
struct Report {
    staging: Staging,
    ticket: Ticket,
    kernels: Vec<Speaker>,
}

pub(super) struct Faults {
    pub buffer: wgpu::Buffer,
    /// The kernels that could have failed or printed since the last report.
    kernels: Vec<Speaker>,
    reports: VecDeque<Report>,
    /// Text that waits for the stream to be unlocked, since the caller's printer may use the device.
    pub printed: Vec<u8>,
}

impl Faults {
    pub fn new(context: &Context) -> Result<Self> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let bytes = BUFFER_BYTES.min(context.capabilities.hardware.chunk_bytes);
        Ok(Self {
            buffer: context.buffer("faults", bytes, usage)?,
            kernels: Vec::new(),
            reports: VecDeque::new(),
            printed: Vec::new(),
        })
    }

    /// Whether a wait might find text to print.
    pub fn may_hold_text(&self) -> bool {
        let reported = self.reports.iter().flat_map(|report| &report.kernels);
        !self.printed.is_empty() || self.kernels.iter().chain(reported).any(Speaker::prints)
    }
}

impl Stream<'_> {
    /// The number by which a fault or an entry of the log names a kernel.
    pub(super) fn fault_number(&mut self, name: &Arc<str>, messages: &Arc<[Message]>) -> u32 {
        let kernels = &mut self.state.faults.kernels;
        let is_same = |known: &Speaker| Arc::ptr_eq(&known.messages, messages) && known.name == *name;
        kernels.iter().position(is_same).unwrap_or_else(|| {
            kernels.push(Speaker { name: name.clone(), messages: messages.clone() });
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
        let source = self.state.faults.buffer.clone();
        let bytes = if self.state.faults.kernels.iter().any(Speaker::prints) { source.size() } else { RECORD_BYTES };
        let staging = self.download(bytes, |stream, buffer| {
            stream.encoder().copy_buffer_to_buffer(&source, 0, buffer, 0, bytes);
            stream.encoder().clear_buffer(&source, 0, Some(RECORD_BYTES));
            Ok(())
        })?;
        let ticket = self.flush()?;
        let faults = &mut self.state.faults;
        let kernels = std::mem::take(&mut faults.kernels);
        faults.reports.push_back(Report { staging, ticket: ticket.clone(), kernels });
        Ok(ticket)
    }

    /// Unlocks the stream, prints what is due up to a ticket that is done, and reports, once, the first failure.
    pub(super) fn report(mut self, done: &Ticket) -> Result<()> {
        self.read_reports(|ticket| ticket.serial <= done.serial)?;
        let (context, printed) = (self.context, std::mem::take(&mut self.state.faults.printed));
        let failure = context.submitter.lock().failure.take();
        drop(self);
        print::deliver(context.options.print.as_ref(), &printed);
        failure.map_or(Ok(()), Err)
    }

    fn read_reports(&mut self, is_due: impl Fn(&Ticket) -> bool) -> Result<()> {
        while let Some(report) = self.state.faults.reports.pop_front_if(|report| is_due(&report.ticket)) {
            let printed = &mut self.state.faults.printed;
            let record = report.staging.read(self.context, &report.ticket, |bytes| {
                let (head, log) = bytes.split_at(RECORD_BYTES as usize);
                let record: Record = bytemuck::pod_read_unaligned(head);
                record.write_log(printed, log, &report.kernels);
                record
            })?;
            self.recycle(report.staging);
            if let Some(error) = record.error(&report.kernels, self.context.options.loop_limit) {
                self.context.submitter.lock().failure.get_or_insert(error);
            }
        }
        Ok(())
    }
}

impl Record {
    fn write_log(&self, text: &mut Vec<u8>, log: &[u8], kernels: &[Speaker]) {
        let words = log.as_chunks().0.iter().take(self.words_logged as usize);
        let words: Vec<_> = words.copied().map(u32::from_le_bytes).collect();
        let mut rest = &words[..];
        let message = |kernel: u32, number: u32| kernels.get(kernel as usize)?.messages.get(number as usize);
        while print::write_entry(text, &mut rest, message).is_some() {}
        if self.entries_lost > 0 {
            text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            let lost = self.entries_lost;
            _ = writeln!(text, "texfetch: the log of printf was full, and lost {lost} lines: print less between waits");
        }
    }

    fn error(&self, kernels: &[Speaker], limit: u32) -> Option<Error> {
        let fault = Fault::ALL.into_iter().find(|&fault| fault as u32 == self.code)?;
        let speaker = &kernels[(self.kernel & !CLAIMED) as usize];
        let Self { details, thread, .. } = *self;
        let kernel = speaker.name.to_string();
        Some(match fault {
            Fault::LoopCutShort => Error::LoopCutShort { kernel },
            Fault::LoopLimit => Error::LoopLimit { kernel, limit },
            Fault::SurfaceOutOfRange => Error::SurfaceOutOfRange { kernel, at: details.map(u32::cast_signed) },
            Fault::SurfaceMisaligned => {
                Error::SurfaceMisaligned { kernel, x: details[0].cast_signed(), size: details[1] }
            }
            Fault::Reported => match speaker.messages[self.message as usize].clone() {
                Message::Failure { text, place } => Error::KernelFailed { kernel, text, place, block: details, thread },
                Message::OutOfRange { memory, writes, place } => {
                    let offset = print::wide(self.offset).cast_signed();
                    Error::AccessOutOfRange { kernel, memory, writes, offset, place, block: details, thread }
                }
                Message::Print { .. } => unreachable!("a call of printf reports no fault"),
            },
        })
    }
}
