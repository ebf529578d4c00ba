//! Reads the buffer that `shaders/fault.wgsl` writes: some counts, a record for each launch, and the log.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable, pod_read_unaligned};

use super::print::{self, Backlog};
use crate::Error;
use crate::access::{Fault, Message};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counts {
    words_reserved: u32,
    words_logged: u32,
    entries_lost: u32,
    passes_ended: u32,
}

/// The first fault of a launch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    code: u32,
    /// For a reported fault, the block.
    details: [u32; 3],
    thread: [u32; 3],
    message: u32,
    offset: [u32; 2],
}

/// Set in the code by the fault that wrote the record.
const CLAIMED: u32 = 1 << 31;

/// A kernel that the buffer may speak of.
pub(super) struct Speaker {
    pub name: Arc<str>,
    pub messages: Arc<[Message]>,
}

impl Speaker {
    pub fn prints(&self) -> bool {
        self.messages.iter().any(|message| matches!(message, Message::Print { .. }))
    }
}

fn log_start(buffer_bytes: usize) -> usize {
    (buffer_bytes / 2).min(32 << 10)
}

/// The launches that a buffer has records for.
pub(super) fn capacity(buffer_bytes: u64) -> usize {
    (log_start(buffer_bytes as usize) - size_of::<Counts>()) / size_of::<Record>()
}

/// The size of the counts and of some records.
pub(super) fn head_bytes(launches: usize) -> u64 {
    (size_of::<Counts>() + launches * size_of::<Record>()) as u64
}

fn counts(buffer: &[u8]) -> Counts {
    pod_read_unaligned(&buffer[..size_of::<Counts>()])
}

pub(super) fn passes_ended(buffer: &[u8]) -> u32 {
    counts(buffer).passes_ended
}

/// `buffer` is whole if anything was printed.
pub(super) fn write_log<'a>(text: &mut Backlog, buffer: &[u8], speaker: impl Fn(usize) -> Option<&'a Speaker>) {
    let counts = counts(buffer);
    let words = buffer[log_start(buffer.len())..].as_chunks().0.iter().take(counts.words_logged as usize);
    let words: Vec<_> = words.copied().map(u32::from_le_bytes).collect();
    let message = |launch: u32, number: u32| speaker(launch as usize)?.messages.get(number as usize);
    text.append(&words, counts.entries_lost, message);
}

/// How a launch failed, if it did.
pub(super) fn error(buffer: &[u8], launch: usize, speaker: &Speaker, limit: u32) -> Option<Error> {
    let Record { code, details, thread, message, offset } =
        pod_read_unaligned(&buffer[head_bytes(launch) as usize..][..size_of::<Record>()]);
    let fault = Fault::ALL.into_iter().find(|&fault| fault as u32 == code & !CLAIMED)?;
    let kernel = speaker.name.to_string();
    Some(match fault {
        Fault::LoopCutShort => Error::LoopCutShort { kernel },
        Fault::LoopLimit => Error::LoopLimit { kernel, limit },
        Fault::SurfaceOutOfRange => Error::SurfaceOutOfRange { kernel, at: details.map(u32::cast_signed) },
        Fault::SurfaceMisaligned => Error::SurfaceMisaligned { kernel, x: details[0].cast_signed(), size: details[1] },
        Fault::Reported => match speaker.messages[message as usize].clone() {
            Message::Failure { text, place } => Error::KernelFailed { kernel, text, place, block: details, thread },
            Message::OutOfRange { memory, writes, place } => {
                let offset = print::wide(offset).cast_signed();
                Error::AccessOutOfRange { kernel, memory, writes, offset, place, block: details, thread }
            }
            Message::Print { .. } => unreachable!("a call of printf reports no fault"),
        },
    })
}
