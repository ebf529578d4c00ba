//! An error in a user's source, as data that can be shown with its line and a caret.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;

/// A source file, or a string under a made-up name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
}

/// A place in a user's source, and what to say about it.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub source: Arc<SourceFile>,
    pub span: Range<usize>,
    pub label: String,
}

/// Why a kernel does not compile. `Display` shows the user's own lines, with carets.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) message: String,
    /// The first is the main one.
    pub(crate) marks: Vec<Mark>,
    pub(crate) notes: Vec<String>,
}

impl Diagnostic {
    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The name of the source, and the line and column, both counted from 1.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        let Mark { source, span, .. } = self.marks.first()?;
        let before = &source.text[..span.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Some((&source.name, before.matches('\n').count() + 1, line.chars().count() + 1))
    }

    pub(crate) fn with_mark(mut self, mark: Option<Mark>) -> Self {
        self.marks.extend(mark);
        self
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut files, mut known) = (SimpleFiles::new(), Vec::<&Arc<SourceFile>>::new());
        let labels = self.marks.iter().enumerate().map(|(index, Mark { source, span, label })| {
            let file = known.iter().position(|known| Arc::ptr_eq(known, source)).unwrap_or_else(|| {
                known.push(source);
                files.add(&source.name, &source.text)
            });
            let style = if index == 0 { Label::primary } else { Label::secondary };
            style(file, span.clone()).with_message(label)
        });
        let report = diagnostic::Diagnostic::error()
            .with_message(&self.message)
            .with_labels(labels.collect())
            .with_notes(self.notes.clone());
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        f.write_str(term::emit_into_string(&config, &files, &report).map_err(|_| fmt::Error)?.trim_end())
    }
}
