//! Turns the log that kernels print to into text, and sends that where the caller wants it.

use std::io::Write;
use std::sync::Arc;

use super::printf::{self, Value};
use crate::access::{Message, Printed};

/// The text that is kept for a caller that does not wait.
const MOST_BACKLOG_BYTES: usize = 16 << 20;

/// Takes what kernels print, in place of standard output. See [`DeviceOptions::print`](crate::DeviceOptions::print).
#[derive(Clone)]
pub struct Printer(Arc<dyn Fn(&str) + Send + Sync>);

impl Printer {
    /// `print` is called by each wait that finds new text, with all of it.
    pub fn new(print: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(print))
    }
}

impl std::fmt::Debug for Printer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}

/// Text that the next wait delivers.
#[derive(Default)]
pub(super) struct Backlog {
    text: Vec<u8>,
    entries_lost: u64,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.entries_lost == 0
    }

    /// Adds the entries of a log, which had no room for `lost` more.
    pub fn append<'a>(&mut self, mut log: &[u32], lost: u32, message: impl Fn(u32, u32) -> Option<&'a Message>) {
        self.entries_lost += u64::from(lost);
        let mut kept = self.text.len();
        while write_entry(&mut self.text, &mut log, &message).is_some() {
            if self.text.len() > MOST_BACKLOG_BYTES {
                self.text.truncate(kept);
                self.entries_lost += 1;
            }
            kept = self.text.len();
        }
    }

    pub fn deliver(self, printer: Option<&Printer>) {
        let Self { mut text, entries_lost: lost } = self;
        if lost > 0 {
            text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
            _ = writeln!(text, "texfetch: the log of printf was full, and lost {lost} lines: print less between waits");
        }
        match printer {
            _ if text.is_empty() => {}
            Some(Printer(print)) => print(&String::from_utf8_lossy(&text)),
            None => {
                // As in C, a closed output does not fail the program.
                let mut output = std::io::stdout().lock();
                _ = output.write_all(&text).and_then(|()| output.flush());
            }
        }
    }
}

/// Appends the text of the log's first entry, and takes that entry off: the numbers of a launch and of its message,
/// then the arguments.
fn write_entry<'a>(
    text: &mut Vec<u8>,
    log: &mut &[u32],
    message: impl Fn(u32, u32) -> Option<&'a Message>,
) -> Option<()> {
    let mut word = || log.split_off_first().copied();
    let Message::Print { format, arguments } = message(word()?, word()?)? else { return None };
    let values = arguments.iter().map(|argument| {
        Some(match argument {
            Printed::Int => Value::Int(word()?.cast_signed()),
            Printed::Long => Value::Long(wide([word()?, word()?]).cast_signed()),
            Printed::Float => Value::Real(f32::from_bits(word()?).into()),
            Printed::Double => Value::Real(f64::from_bits(wide([word()?, word()?]))),
            Printed::Text(text) => Value::Text(text),
        })
    });
    printf::write(text, format, &values.collect::<Option<Vec<_>>>()?);
    Some(())
}

pub(super) fn wide([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
