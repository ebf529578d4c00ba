//! Follows what a failed launch wrote, and what was made from that, until it is overwritten.
//!
//! The host hears of a failure long after it has queued what follows. So from a launch that may fail until its outcome
//! arrives, the stream notes what each command reads and writes, and plays those notes then. Nothing is noted on a
//! device where no launch has failed and none is in doubt.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use rangemap::RangeMap;

use super::Stream;
use crate::desc::Strides;
use crate::{Error, Result};

/// A box with more separate rows counts with its gaps, so that a few ranges describe any allocation.
const MOST_ROWS: u64 = 1 << 16;

/// One failure. It equals only itself.
#[derive(Clone)]
pub(crate) struct Cause(pub Arc<Error>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Cause {}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::FailedData { cause: cause.0 }
    }
}

/// The failed bytes of an allocation or of a download.
#[derive(Clone, Default)]
pub(crate) struct Failures(Arc<Mutex<RangeMap<u64, Cause>>>);

/// A box of bytes.
pub(crate) struct Footprint {
    pub failures: Failures,
    pub strides: Strides,
    pub size: [u64; 3],
}

impl Footprint {
    /// Stands for all of a download.
    pub(super) fn of_download(failures: Failures) -> Self {
        Self { failures, strides: Strides::default(), size: [1; 3] }
    }

    /// A failure that is known by now to have reached these bytes.
    pub fn cause(&self) -> Option<Cause> {
        let failures = self.failures.0.lock();
        failures.overlapping(self.strides.range(self.size)).next()?;
        self.runs().find_map(|run| failures.overlapping(run).next().map(|(_, cause)| cause.clone()))
    }

    fn has_exact_runs(&self) -> bool {
        self.size[1] * self.size[2] <= MOST_ROWS || self.strides.is_contiguous(self.size)
    }

    /// Ranges that hold all its bytes.
    fn runs(&self) -> impl Iterator<Item = Range<u64>> {
        let (strides, whole) = (self.strides, self.strides.range(self.size));
        let is_one = strides.is_contiguous(self.size) || !self.has_exact_runs();
        let [length, rows, layers] = if is_one { [whole.end - whole.start, 1, 1] } else { self.size };
        let corners = (0..layers).flat_map(move |z| (0..rows).map(move |y| [0, y, z]));
        corners.map(move |corner| strides.at(corner).range([length, 1, 1])).filter(|run| !run.is_empty())
    }
}

/// What a command does. A command is all that happens under one lock of the stream, and its reads come first.
pub(crate) enum Note {
    /// It is a launch that may fail. This comes before its other notes.
    InDoubt,
    /// It has been left half done.
    Failed(Cause),
    Reads(Footprint),
    /// It may write any of these bytes.
    Writes(Footprint),
    /// It writes all of these bytes.
    Overwrites(Footprint),
    End,
}

impl Stream<'_> {
    /// Whether commands must say what they read and write.
    pub fn takes_notes(&self) -> bool {
        self.state.lineage.is_active()
    }

    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.takes_notes() {
            self.state.lineage.note(note());
        }
    }

    /// Fails what the current command goes on to note as written.
    pub fn note_failure(&mut self, error: &Error) {
        self.state.lineage.note(Note::Failed(Cause(error.clone().into())));
    }

    /// Refuses bytes that a failure is known to have reached.
    pub(super) fn check(&mut self, bytes: &Footprint) -> Result<()> {
        let Some(cause) = bytes.cause() else { return Ok(()) };
        self.state.faults.forget(&cause);
        Err(cause.into())
    }

    /// As [`check`](Self::check), but if they look failed it first waits: a later note may have overwritten them.
    pub fn check_settled(&mut self, bytes: &Footprint) -> Result<()> {
        if bytes.cause().is_some() {
            let ticket = self.seal()?;
            ticket.wait(self.context)?;
            self.settle(&ticket)?;
        }
        self.check(bytes)
    }
}

#[derive(Default)]
pub(super) struct Lineage {
    /// From the oldest launch in doubt on.
    waiting: VecDeque<Note>,
    /// The failure that has reached the command being played.
    cause: Option<Cause>,
    has_failed: bool,
    /// The current command has a note.
    is_open: bool,
    /// The notes since the outcomes were last asked for.
    pub unasked: usize,
}

impl Lineage {
    fn is_active(&self) -> bool {
        self.has_failed || !self.waiting.is_empty()
    }

    pub fn note(&mut self, note: Note) {
        self.is_open = !matches!(note, Note::End);
        if matches!(note, Note::InDoubt) || !self.waiting.is_empty() {
            self.waiting.push_back(note);
            self.unasked += 1;
        } else {
            self.play(note);
        }
    }

    pub fn end_command(&mut self) {
        if self.is_open {
            self.note(Note::End);
        }
    }

    /// Takes the outcome of the oldest launch in doubt, and plays all that waited only for that.
    pub fn settle(&mut self, failure: Option<Cause>) {
        self.waiting.pop_front();
        failure.into_iter().for_each(|cause| self.play(Note::Failed(cause)));
        while let Some(note) = self.waiting.pop_front_if(|note| !matches!(note, Note::InDoubt)) {
            self.play(note);
        }
    }

    fn play(&mut self, note: Note) {
        match (note, &self.cause) {
            (Note::Failed(cause), None) => (self.cause, self.has_failed) = (Some(cause), true),
            _ if !self.has_failed => {}
            (Note::Reads(bytes), None) => self.cause = bytes.cause(),
            (Note::Writes(bytes) | Note::Overwrites(bytes), Some(cause)) => {
                let mut failures = bytes.failures.0.lock();
                bytes.runs().for_each(|run| failures.insert(run, cause.clone()));
            }
            (Note::Overwrites(bytes), None) if bytes.has_exact_runs() && bytes.cause().is_some() => {
                let mut failures = bytes.failures.0.lock();
                bytes.runs().for_each(|run| failures.remove(run));
            }
            (Note::End, _) => self.cause = None,
            _ => {}
        }
    }
}
