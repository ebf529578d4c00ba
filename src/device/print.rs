//! Turns the log that kernels print to into text, and sends that where the caller wants it.

use std::io::Write;
use std::sync::Arc;

use super::printf::{self, Value};
use crate::access::{Message, Printed};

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

pub(super) fn deliver(printer: Option<&Printer>, text: &[u8]) {
    match printer {
        _ if text.is_empty() => {}
        Some(Printer(print)) => print(&String::from_utf8_lossy(text)),
        None => {
            // As in C, a closed output does not fail the program.
            let mut output = std::io::stdout().lock();
            _ = output.write_all(text).and_then(|()| output.flush());
        }
    }
}

/// Appends the text of the log's first entry, and takes that entry off: the numbers of a kernel and of its message,
/// then the arguments.
pub(super) fn write_entry<'a>(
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
