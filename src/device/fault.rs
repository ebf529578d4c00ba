//! Brings the outcomes of launches, and what they print, to the host: both are kept in one buffer that a wait reads.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::ThreadId;

use wgpu::BufferUsages;

use super::lineage::{Cause, Note};
use super::record::{self, Speaker};
use super::{Staging, Stream, Ticket, print};
use crate::access::Message;
use crate::{Error, Result};

/// A power of two, as downloads are.
const BUFFER_BYTES: u64 = 1 << 20;
/// Outcomes are asked for without a wait once this many notes depend on them.
const MOST_UNASKED_NOTES: usize = 8192;
/// Past this many waiting failures only a thread's first is kept, and past twice as many none.
const MOST_UNREPORTED: usize = 512;

/// A copy of the buffer on its way to the host.
struct Report {
    staging: Staging,
    /// The serial number of its batch.
    batch: u64,
    launches: usize,
    passes: u32,
}

/// A failure that no call has returned yet.
struct Unreported {
    cause: Cause,
    thread: ThreadId,
    batch: u64,
}

/// Whose failed launches a wait reports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Launcher {
    ThisThread,
    AnyThread,
}

#[derive(Default)]
pub(super) struct Faults {
    /// Made for the first launch that may fail or print.
    pub buffer: Option<wgpu::Buffer>,
    /// The launches in doubt, oldest first, each with the thread that made it.
    launches: VecDeque<(Speaker, ThreadId)>,
    /// How many of the last are in no report yet.
    unasked: usize,
    /// The passes with a [receipt](super::receipt) that are in no report yet.
    pub unasked_passes: u32,
    reports: VecDeque<Report>,
    /// The first failure of each thread in each report, since an event waits only for some.
    unreported: Vec<Unreported>,
    /// It waits for the stream to be unlocked, since the caller's printer may use the device.
    printed: print::Backlog,
}

impl Faults {
    /// Whether a wait might find text to print.
    pub fn may_hold_text(&self) -> bool {
        !self.printed.is_empty() || self.launches.iter().any(|(speaker, _)| speaker.prints())
    }

    /// Counts a failure as reported.
    pub fn forget(&mut self, cause: &Cause) {
        self.unreported.retain(|failure| failure.cause != *cause);
    }
}

impl Stream<'_> {
    pub(super) fn fault_buffer(&mut self) -> Result<wgpu::Buffer> {
        if let Some(buffer) = &self.state.faults.buffer {
            return Ok(buffer.clone());
        }
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = self.buffer("faults", BUFFER_BYTES.min(self.context.capabilities.hardware.chunk_bytes), usage)?;
        Ok(self.state.faults.buffer.insert(buffer).clone())
    }

    /// Starts a launch that may fail or print, and returns the number of its record.
    pub(super) fn begin_doubtful_launch(&mut self, name: &Arc<str>, messages: &Arc<[Message]>) -> Result<u32> {
        if record::capacity(self.fault_buffer()?.size()) == self.state.faults.unasked {
            self.ask_for_outcomes()?;
        }
        self.state.lineage.note(Note::InDoubt);
        let (faults, speaker) = (&mut self.state.faults, Speaker { name: name.clone(), messages: messages.clone() });
        faults.launches.push_back((speaker, std::thread::current().id()));
        faults.unasked += 1;
        Ok(faults.unasked as u32 - 1)
    }

    /// Keeps the notes few for a caller that never waits. It comes before a command.
    pub fn limit_notes(&mut self) -> Result<()> {
        if self.state.lineage.unasked < MOST_UNASKED_NOTES { Ok(()) } else { self.ask_for_outcomes() }
    }

    /// Submits the batch so that a wait for its ticket also learns of every failed launch so far.
    pub fn seal(&mut self) -> Result<Ticket> {
        self.ask_for_outcomes()?;
        self.flush()
    }

    /// Takes the outcomes that have arrived, and adds a report of the newest launches to the batch.
    fn ask_for_outcomes(&mut self) -> Result<()> {
        self.read_reports(|report| report.staging.is_ready())?;
        self.state.lineage.unasked = 0;
        self.end_pass();
        let faults = &self.state.faults;
        let (launches, passes) = (faults.unasked, faults.unasked_passes);
        let Some(source) = faults.buffer.clone().filter(|_| launches > 0 || passes > 0) else { return Ok(()) };
        let prints = faults.launches.iter().rev().take(launches).any(|(speaker, _)| speaker.prints());
        let bytes = if prints { source.size() } else { record::head_bytes(launches) };
        let staging = self.download_untraced(bytes, |stream, buffer| {
            stream.encoder().copy_buffer_to_buffer(&source, 0, buffer, 0, bytes);
            stream.encoder().clear_buffer(&source, 0, Some(record::head_bytes(launches)));
            Ok(())
        })?;
        let batch = self.batch_serial();
        self.state.faults.reports.push_back(Report { staging, batch, launches, passes });
        (self.state.faults.unasked, self.state.faults.unasked_passes) = (0, 0);
        Ok(())
    }

    /// Takes the outcomes of all launches up to a [sealed](Self::seal) batch that is done.
    pub(super) fn settle(&mut self, done: &Ticket) -> Result<()> {
        let mut due = self.state.faults.reports.iter().take_while(|report| report.batch <= done.serial);
        due.try_for_each(|report| report.staging.wait(self.context, done))?;
        self.read_reports(|report| report.batch <= done.serial)
    }

    /// Unlocks the stream, prints what is due up to a ticket that is done, and reports, once, the first failure.
    pub(super) fn report(mut self, done: &Ticket, launcher: Launcher) -> Result<()> {
        self.settle(done)?;
        let (context, faults) = (self.context, &mut self.state.faults);
        let is_own = |failure: &Unreported| failure.thread == std::thread::current().id();
        let is_due = |failure: &mut Unreported| {
            failure.batch <= done.serial && (launcher == Launcher::AnyThread || is_own(failure))
        };
        let failure = faults.unreported.extract_if(.., is_due).min_by_key(|failure| !is_own(failure));
        let printed = std::mem::take(&mut faults.printed);
        drop(self);
        printed.deliver(context.options.print.as_ref());
        failure.map_or(Ok(()), |failure| Err(Error::clone(&failure.cause.0)))
    }

    fn read_reports(&mut self, has_arrived: impl Fn(&Report) -> bool) -> Result<()> {
        while let Some(report) = self.state.faults.reports.front().filter(|report| has_arrived(report)) {
            let (view, count, batch) = (report.staging.view(self.context)?, report.launches, report.batch);
            if record::passes_ended(&view) != report.passes {
                return Err(self.context.lose("the driver aborted a kernel"));
            }
            let state = &mut *self.state;
            let Faults { launches, unreported, printed, reports, .. } = &mut state.faults;
            record::write_log(printed, &view, |launch| Some(&launches.get(launch)?.0));
            for (index, (speaker, thread)) in launches.drain(..count).enumerate() {
                let error = record::error(&view, index, &speaker, self.context.options.loop_limit);
                let cause = error.map(|error| Cause(error.into()));
                if let Some(cause) = &cause
                    && is_worth_keeping(unreported, thread, batch)
                {
                    unreported.push(Unreported { cause: cause.clone(), thread, batch });
                }
                state.lineage.settle(cause);
            }
            drop(view);
            let report = reports.pop_front().expect("it was just read");
            self.recycle(report.staging);
        }
        Ok(())
    }
}

fn is_worth_keeping(unreported: &[Unreported], thread: ThreadId, batch: u64) -> bool {
    match unreported.iter().rfind(|failure| failure.thread == thread) {
        Some(last) => last.batch < batch && unreported.len() < MOST_UNREPORTED,
        None => unreported.len() < 2 * MOST_UNREPORTED,
    }
}
