//! An error in a user's source, as data that can be shown with its line and a caret.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::{self, Files, SimpleFile};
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

    /// Adds a note such as "these includes were not found: a, b", unless there are no `names`.
    pub(crate) fn with_list(self, what: &str, names: &[String]) -> Self {
        if names.is_empty() { self } else { self.with_note(format!("these {what}: {}", names.join(", "))) }
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut excerpts = Excerpts::default();
        let labels = self.marks.iter().take(MOST_MARKS).enumerate().map(|(index, mark)| {
            let (file, span) = excerpts.add(mark);
            let style = if index == 0 { Label::primary } else { Label::secondary };
            style(file, span).with_message(shortened(&mark.label))
        });
        let report = diagnostic::Diagnostic::error()
            .with_message(shortened(&self.message))
            .with_labels(labels.collect())
            .with_notes(self.notes.iter().map(|note| shortened(note)).collect());
        let config = term::Config { chars: term::Chars::ascii(), ..Default::default() };
        f.write_str(term::emit_into_string(&config, &excerpts, &report).map_err(|_| fmt::Error)?.trim_end())
    }
}

/// naga marks each of any number of operands that are too many.
const MOST_MARKS: usize = 32;
/// A message can quote a name, or list names, of any length.
const LONGEST_MESSAGE: usize = 1000;

fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_MESSAGE);
    if end < text.len() { format!("{}…", &text[..end]) } else { text.to_owned() }
}

/// A longer line, such as a generated table, is shown only around its mark.
const LONGEST_LINE: usize = 400;
/// The bytes that are then shown on each side of the mark's start.
const CONTEXT: usize = 60;

#[derive(Default)]
struct Excerpts<'d>(Vec<Excerpt<'d>>);

/// A whole source, or a part of one of its lines.
struct Excerpt<'d> {
    file: SimpleFile<&'d str, &'d str>,
    /// The lines and the columns before it.
    skipped: (usize, usize),
}

impl<'d> Excerpts<'d> {
    /// The excerpt that shows a mark, and its span there.
    fn add(&mut self, Mark { source, span, .. }: &'d Mark) -> (usize, Range<usize>) {
        let text = &*source.text;
        let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        let end = text[span.start..].find('\n').map_or(text.len(), |length| span.start + length);
        let (shown, skipped) = if end - start > LONGEST_LINE {
            let from = text.floor_char_boundary(span.start.saturating_sub(CONTEXT)).max(start);
            let skipped = (text[..start].matches('\n').count(), text[start..from].chars().count());
            (from..text.floor_char_boundary(span.start + CONTEXT).min(end), skipped)
        } else {
            (0..text.len(), (0, 0))
        };
        let (span, text) = (span.start - shown.start..span.end.min(shown.end) - shown.start, &text[shown]);
        let known = self.0.iter().position(|known| std::ptr::eq(*known.file.source(), text));
        let index = known.unwrap_or_else(|| {
            self.0.push(Excerpt { file: SimpleFile::new(&source.name, text), skipped });
            self.0.len() - 1
        });
        (index, span)
    }
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].file.name())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].file.source())
    }

    fn line_index(&'a self, id: usize, byte: usize) -> Result<usize, files::Error> {
        self.0[id].file.line_index((), byte)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        self.0[id].file.line_range((), line)
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].skipped.0 + line + 1)
    }

    fn column_number(&'a self, id: usize, line: usize, byte: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].skipped.1 + self.0[id].file.column_number((), line, byte)?)
    }
}
