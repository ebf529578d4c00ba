//! Finds the header that an `#include` names.

use std::path::{Path, PathBuf};

use super::headers::{self, BuiltIn};
use crate::lang::c::source::{Input, Source};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// An index in [`Search::supplied`].
    Supplied(usize),
    BuiltIn(BuiltIn),
    Disk(PathBuf),
}

pub(super) enum Found {
    /// With the index of the folder where an `#include_next` in it starts.
    Header(Origin, usize),
    /// It needs no text.
    Standard,
    Missing,
}

pub(super) struct Request {
    /// With forward slashes.
    pub name: String,
    pub is_quoted: bool,
    /// For `#include_next`, the index of the first folder to try.
    pub resume_at: Option<usize>,
}

#[derive(Default)]
pub(super) struct Search<'s> {
    pub supplied: &'s [(String, String)],
    folders: Vec<&'s Path>,
}

impl<'s> Search<'s> {
    pub fn new(source: &'s Source) -> Self {
        let beside_inputs = source.inputs.iter().filter_map(|input| match input {
            Input::File(path) => path.parent(),
            Input::Text { .. } => None,
        });
        let folders = source.include_dirs.iter().map(PathBuf::as_path).chain(beside_inputs).collect();
        Self { supplied: &source.headers, folders }
    }

    /// `includer` is `None` for a source's text.
    pub fn find(&self, request: &Request, includer: Option<&Origin>) -> Found {
        let Request { name, is_quoted, resume_at } = request;
        let beside = |includer: &Path| includer.parent().filter(|_| *is_quoted).map(|folder| folder.join(name));
        let on_disk = |path: PathBuf| path.is_file().then_some(Origin::Disk(path));
        let near = || match includer? {
            Origin::Supplied(index) => self.find_supplied(&beside(self.supplied[*index].0.as_ref())?),
            Origin::Disk(path) => on_disk(beside(path)?),
            Origin::BuiltIn(_) => None,
        };
        let first = if resume_at.is_none() { self.find_supplied(name.as_ref()).or_else(near) } else { None };
        if let Some(origin) = first.or_else(|| BuiltIn::standing_in_for(name).map(Origin::BuiltIn)) {
            return Found::Header(origin, 0);
        }
        if headers::is_standard(name, *is_quoted) {
            return Found::Standard;
        }
        if Path::new(name).is_absolute() {
            return on_disk(name.into()).map_or(Found::Missing, |origin| Found::Header(origin, 0));
        }
        let mut folders = self.folders.iter().enumerate().skip(resume_at.unwrap_or(0));
        let found = folders.find_map(|(index, folder)| Some(Found::Header(on_disk(folder.join(name))?, index + 1)));
        found.unwrap_or(Found::Missing)
    }

    /// The last of a name wins.
    fn find_supplied(&self, name: &Path) -> Option<Origin> {
        let name = name.strip_prefix(".").unwrap_or(name);
        let matches =
            |(supplied, _): &(String, _)| Path::new(supplied.replace('\\', "/").trim_start_matches("./")) == name;
        self.supplied.iter().rposition(matches).map(Origin::Supplied)
    }
}
