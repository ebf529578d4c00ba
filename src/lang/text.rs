//! Text that is put together from users' sources and generated pieces, and remembers where each byte came from.

use std::ops::Range;
use std::sync::Arc;

use super::Diagnostic;
use super::diagnostic::{Mark, SourceFile};

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    string: String,
    pieces: Vec<Piece>,
}

/// A stretch of the text and the part of a source that it stands for: the same bytes, unless it replaces them.
#[derive(Clone, Debug)]
struct Piece {
    range: Range<usize>,
    source: Arc<SourceFile>,
    origin: Range<usize>,
}

impl Piece {
    fn origin_of(&self, range: &Range<usize>) -> Range<usize> {
        if self.range.len() != self.origin.len() {
            return self.origin.clone();
        }
        let moved = |at: usize| self.origin.start + at.clamp(self.range.start, self.range.end) - self.range.start;
        moved(range.start)..moved(range.end)
    }
}

impl Text {
    pub fn of_source(name: &str, text: &str) -> Self {
        // Editors on Windows start a file with a byte order mark, which WGSL does not allow.
        let string = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let source = Arc::new(SourceFile { name: name.to_owned(), text: string.clone() });
        Self { pieces: vec![Piece { range: 0..string.len(), source, origin: 0..string.len() }], string }
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    pub fn push_generated(&mut self, generated: &str) {
        self.string += generated;
    }

    pub fn push_text(&mut self, other: &Self) {
        self.push_part(other, 0..other.string.len());
    }

    pub fn push_part(&mut self, other: &Self, part: Range<usize>) {
        let start = self.string.len();
        self.string += &other.string[part.clone()];
        self.pieces.extend(other.pieces_in(&part).map(|piece| {
            let moved = |at: usize| start + at.clamp(part.start, part.end) - part.start;
            let range = moved(piece.range.start)..moved(piece.range.end);
            Piece { range, source: piece.source.clone(), origin: piece.origin_of(&part) }
        }));
    }

    /// Appends `generated` in the place of a part of `other`, which errors in it will point at.
    pub fn push_replacement(&mut self, other: &Self, part: Range<usize>, generated: &str) {
        let range = self.string.len()..self.string.len() + generated.len();
        self.string += generated;
        let piece = other.pieces_in(&part).next();
        self.pieces.extend(piece.map(|piece| Piece {
            range,
            source: piece.source.clone(),
            origin: piece.origin_of(&part),
        }));
    }

    fn pieces_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Piece> {
        let first = self.pieces.partition_point(|piece| piece.range.end <= range.start);
        self.pieces[first..].iter().take_while(|piece| piece.range.start < range.end.max(range.start + 1))
    }

    /// The user's text that `span` covers, if any.
    fn mark(&self, span: &Range<usize>, label: &str) -> Option<Mark> {
        let first = self.pieces_in(span).next()?;
        let last = self.pieces_in(span).filter(|piece| Arc::ptr_eq(&piece.source, &first.source)).last()?;
        let (text, start) = (&first.source.text, first.origin_of(span).start);
        let span = text.floor_char_boundary(start)..text.ceil_char_boundary(last.origin_of(span).end.max(start));
        Some(Mark { source: first.source.clone(), span, label: label.to_owned() })
    }

    pub fn error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.error_with_labels(message, [(span, String::new())])
    }

    /// Labels in generated text are dropped. If that leaves none, the error is at the end of the user's text before
    /// them.
    pub fn error_with_labels(
        &self,
        message: impl Into<String>,
        labels: impl IntoIterator<Item = (Range<usize>, String)>,
    ) -> Diagnostic {
        let labels: Vec<_> = labels.into_iter().collect();
        let mut marks: Vec<_> = labels.iter().filter_map(|(span, label)| self.mark(span, label)).collect();
        if let (true, Some((span, _))) = (marks.is_empty(), labels.first()) {
            let before = self.pieces.iter().rfind(|piece| piece.range.end <= span.start);
            marks.extend(before.map(|piece| {
                let end = piece.origin.end;
                Mark { source: piece.source.clone(), span: end..end, label: String::new() }
            }));
        }
        Diagnostic { message: message.into(), marks, notes: Vec::new() }
    }
}
