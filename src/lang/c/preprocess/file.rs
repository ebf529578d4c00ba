//! Bytes to the text that the lexer reads: one kind of line end, and no line splices.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::limits::{MOST_SOURCE_BYTES, too_much_source};
use crate::lang::SourceFile;

pub(super) struct File {
    /// As errors show it, with its splices.
    pub source: Arc<SourceFile>,
    pub is_built_in: bool,
    /// Empty if there are no splices.
    spliced: String,
    /// For each splice, its offset in `spliced` and the offset in `source` of what follows it.
    splices: Vec<(usize, usize)>,
    line_ends: OnceLock<Vec<u32>>,
}

impl File {
    pub fn new(name: &str, mut text: String, is_built_in: bool) -> Self {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        text.truncate(text.trim_end_matches('\n').strip_suffix('\x1a').map_or(text.len(), str::len));
        let (spliced, splices) = splice(&text);
        let source = Arc::new(SourceFile { name: name.to_owned(), text });
        Self { source, is_built_in, spliced, splices, line_ends: OnceLock::new() }
    }

    /// An error is the cause alone.
    pub fn read(path: &Path) -> Result<Self, String> {
        // Opening a pipe would wait for its writer.
        if !path.metadata().map_err(|error| error.to_string())?.is_file() {
            return Err("it is not a regular file".into());
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MOST_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| error.to_string())?;
        match bytes[..] {
            _ if bytes.len() > MOST_SOURCE_BYTES => Err(too_much_source()),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] => {
                Err("it is in UTF-16; save it as UTF-8".into())
            }
            _ => Ok(Self::new(&path.to_string_lossy(), String::from_utf8_lossy(&bytes).into_owned(), false)),
        }
    }

    /// What the lexer reads. The offsets that the other methods take lie in it.
    pub fn text(&self) -> &str {
        if self.splices.is_empty() { &self.source.text } else { &self.spliced }
    }

    pub fn span_in_source(&self, span: Range<usize>) -> Range<usize> {
        let start = self.offset_in_source(span.start);
        start..if span.is_empty() { start } else { self.offset_in_source(span.end - 1) + 1 }
    }

    fn offset_in_source(&self, offset: usize) -> usize {
        let before = &self.splices[..self.splices.partition_point(|&(at, _)| at <= offset)];
        before.last().map_or(offset, |&(at, in_source)| in_source + offset - at)
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        let find_ends = || self.source.text.match_indices('\n').map(|(at, _)| at as u32).collect();
        let offset = self.offset_in_source(offset) as u32;
        self.line_ends.get_or_init(find_ends).partition_point(|&end| end < offset) as u32 + 1
    }
}

fn splice(text: &str) -> (String, Vec<(usize, usize)>) {
    let (mut spliced, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    let mut is_foreign = None;
    for (at, _) in text.match_indices('\\') {
        let Some(rest) = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix('\n') else { continue };
        // In GBK and Shift JIS, the second byte of a character can be that of a backslash.
        let follows_high_byte = text[..at].ends_with(|c: char| !c.is_ascii());
        if follows_high_byte && *is_foreign.get_or_insert_with(|| text.contains(char::REPLACEMENT_CHARACTER)) {
            continue;
        }
        spliced.push_str(&text[copied..at]);
        copied = text.len() - rest.len();
        splices.push((spliced.len(), copied));
    }
    if !splices.is_empty() {
        spliced.push_str(&text[copied..]);
    }
    (spliced, splices)
}
