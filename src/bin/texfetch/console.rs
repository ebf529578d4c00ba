//! What the program says: results on standard output, and all else on standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use texfetch::Error;

/// More names than this would bury the message.
const MOST_NAMES_LISTED: usize = 16;

/// Prints a line of the result. A reader that has gone, as `head` does, is no failure.
pub fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn warn(text: impl Display) {
    _ = writeln!(io::stderr(), "warning: {text}");
}

/// Prints an error with the places that led to it.
pub fn report(error: &anyhow::Error) {
    let mut places: Vec<_> = error.chain().map(ToString::to_string).collect();
    let cause = places.pop().unwrap_or_default();
    let text = match error.root_cause().downcast_ref() {
        Some(Error::Compile(_)) if places.is_empty() => cause,
        Some(Error::Compile(_)) => format!("{cause}\nnote: from {}", places.join(": ")),
        library_error => {
            places.push(match library_error {
                Some(Error::UnknownName { kind, name, known }) => unknown(kind, name, known),
                _ => cause,
            });
            format!("error: {}", places.join(": "))
        }
    };
    _ = writeln!(io::stderr(), "{text}");
}

/// Says that `name` is not among `known`, and which of them may have been meant.
pub fn unknown(kind: &str, name: &str, known: impl IntoIterator<Item: AsRef<str>>) -> String {
    let known: Vec<_> = known.into_iter().map(|known| known.as_ref().to_owned()).collect();
    let hint = match closest(name, &known) {
        Some(meant) => format!(": did you mean `{meant}`?"),
        None if known.is_empty() || known.len() > MOST_NAMES_LISTED => String::new(),
        None => format!(": expected `{}`", known.join("`, `")),
    };
    format!("unknown {kind} `{name}`{hint}")
}

fn closest<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let name = name.to_lowercase();
    let scored = known.iter().map(|known| (strsim::jaro_winkler(&name, &known.to_lowercase()), known));
    scored.filter(|&(likeness, _)| likeness >= 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, known)| known)
}

/// Shows the library's warnings, such as that the adapter is software. `TEXFETCH_LOG` takes another filter.
pub fn show_log() {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("TEXFETCH_LOG", "texfetch=warn"))
        .format(|out, record| match record.level() {
            log::Level::Warn => writeln!(out, "warning: {}", record.args()),
            level => writeln!(out, "{}: {}", level.as_str().to_lowercase(), record.args()),
        })
        .init();
}

/// A bar that shows only on a terminal, and is gone once it is dropped.
pub fn progress(steps: usize, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}").expect("the template is fixed");
    ProgressBar::new(steps as u64).with_style(style.progress_chars("=> ")).with_message(what)
}
