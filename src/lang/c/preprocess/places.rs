//! Where a token was written, and through which macros it came.
//!
//! The files share one range of offsets. A token of a macro's body also names the expansion that copied it, whereas a
//! token of an argument keeps the place that it had.

use std::ops::Range;
use std::sync::Arc;

use super::file::File;
use super::lexer;
use crate::lang::{Mark, SourceFile};

const MOST_MARKS: usize = 6;

/// The default is no place, and has no marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::lang::c) struct Place {
    offset: u32,
    /// Counted from 1; zero for a token that no macro copied.
    expansion: u32,
}

impl Place {
    pub(super) fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u32, ..self }
    }

    pub(super) fn within(self, expansion: ExpansionId) -> Self {
        Self { expansion: expansion.0, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ExpansionId(u32);

#[derive(Clone)]
struct Expansion {
    call: Place,
    /// The offset of the macro's name in its definition.
    name: u32,
    outermost: u32,
}

#[derive(Clone, Default)]
pub(in crate::lang::c) struct Places {
    /// Each with its first offset.
    files: Vec<(u32, Arc<File>)>,
    expansions: Vec<Expansion>,
}

impl Places {
    /// The outermost call first, then each macro on the way to the token.
    pub fn marks(&self, place: Place) -> Vec<Mark> {
        let mut chain: Vec<_> = std::iter::successors(Some(place), |&at| Some(self.expansion(at)?.call)).collect();
        chain.reverse();
        let is_users = |&place: &Place| self.is_users(place);
        if chain.iter().any(is_users) {
            chain.retain(is_users);
        }
        if chain.len() > MOST_MARKS {
            chain.drain(MOST_MARKS / 2..chain.len() - MOST_MARKS / 2);
        }
        chain.into_iter().filter_map(|place| self.mark(place)).collect()
    }

    /// Whether the token itself is written in the user's text.
    pub(super) fn is_users(&self, place: Place) -> bool {
        self.locate(place.offset).is_some_and(|(file, _)| !file.is_built_in)
    }

    /// Whether the outermost call lies in one of texfetch's own headers.
    pub fn is_built_in(&self, place: Place) -> bool {
        self.locate(self.outermost(place)).is_some_and(|(file, _)| file.is_built_in)
    }

    pub fn is_built_in_file(&self, source: &Arc<SourceFile>) -> bool {
        self.files.iter().any(|(_, file)| file.is_built_in && Arc::ptr_eq(&file.source, source))
    }

    /// The file and the line of the outermost call.
    pub fn line(&self, place: Place) -> (String, u32) {
        let found = self.locate(self.outermost(place));
        found.map(|(file, offset)| (file.source.name.clone(), file.line(offset))).unwrap_or_default()
    }

    /// Returns the place of the file's first byte.
    pub(super) fn add_file(&mut self, file: Arc<File>) -> Place {
        let offset = self.files.last().map_or(0, |(start, last)| start + last.text().len() as u32) + 1;
        self.files.push((offset, file));
        Place { offset, expansion: 0 }
    }

    pub(super) fn add_expansion(&mut self, call: Place, name: Place) -> ExpansionId {
        self.expansions.push(Expansion { call, name: name.offset, outermost: self.outermost(call) });
        ExpansionId(self.expansions.len() as u32)
    }

    /// Enough for the places in the definitions of macros.
    pub(super) fn files_only(&self) -> Self {
        Self { files: self.files.clone(), expansions: Vec::new() }
    }

    fn expansion(&self, place: Place) -> Option<&Expansion> {
        self.expansions.get((place.expansion as usize).checked_sub(1)?)
    }

    fn outermost(&self, place: Place) -> u32 {
        self.expansion(place).map_or(place.offset, |expansion| expansion.outermost)
    }

    fn locate(&self, offset: u32) -> Option<(&File, usize)> {
        let (start, file) = self.files[..self.files.partition_point(|&(start, _)| start <= offset)].last()?;
        Some((file, (offset - start) as usize))
    }

    /// Only errors need a token's length, so it is measured again here.
    fn token(&self, offset: u32) -> Option<(&File, Range<usize>)> {
        let (file, start) = self.locate(offset)?;
        Some((file, start..start + lexer::scan(file.text().get(start..)?).1))
    }

    fn mark(&self, place: Place) -> Option<Mark> {
        let name = self.expansion(place).and_then(|expansion| self.token(expansion.name));
        let label = name.map(|(file, name)| format!("expanded from macro `{}`", &file.text()[name]));
        let (file, span) = self.token(place.offset)?;
        Some(Mark { source: file.source.clone(), span: file.span_in_source(span), label: label.unwrap_or_default() })
    }
}
