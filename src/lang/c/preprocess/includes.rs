//! The stack of open files: enters sources and headers, and gives their tokens.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::File;
use super::headers::BuiltIn;
use super::lexer::{Lexer, Piece};
use super::limits::{DEEPEST_INCLUDE, STEPS_PER_INCLUDE};
use super::search::{Found, Origin, Request, Search};
use super::symbols::Symbol;
use super::{Place, Preprocessor, Result};
use crate::Error;
use crate::lang::c::source::{Input, Source};

#[derive(Default)]
pub(super) struct Includes<'s> {
    pub missing: Vec<String>,
    known_missing: FxHashSet<String>,
    search: Search<'s>,
    /// The readers that wait for the current one, the outermost first.
    waiting: Vec<Reader>,
    headers: Vec<Header>,
    /// Indexes in `headers`. The paths are canonical, so that a file is one header under any name.
    known: FxHashMap<Origin, usize>,
}

impl<'s> Includes<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self { search: Search::new(source), ..Self::default() }
    }
}

struct Header {
    origin: Origin,
    file: Arc<File>,
    start: Place,
    is_finished: bool,
    /// While this macro is defined, reading the file would give nothing.
    guard: Option<Symbol>,
}

pub(super) struct Reader {
    pub lexer: Lexer,
    pub first_token: Place,
    /// How many conditionals were open when the file was entered.
    pub outer_conditionals: usize,
    /// `None` for text that cannot be included.
    header: Option<usize>,
    next_folder: usize,
}

/// The empty file below all others.
impl Default for Reader {
    fn default() -> Self {
        let lexer = Lexer::new(Arc::new(File::new("", String::new(), true)), Place::default());
        Self { lexer, first_token: Place::default(), outer_conditionals: 0, header: None, next_folder: 0 }
    }
}

impl Preprocessor<'_> {
    pub(super) fn read_input(&mut self, input: &Input) -> crate::Result<()> {
        match input {
            Input::Text { name, text } => self.read(File::new(name, text.clone(), false)).map_err(Error::Compile),
            Input::File(path) => self.read_header(Origin::Disk(path.clone())),
        }
    }

    pub(super) fn read_header(&mut self, origin: Origin) -> crate::Result<()> {
        let header = self.load(origin)?;
        self.enter_header(header, 0, Place::default()).and_then(|()| self.emit_all()).map_err(Error::Compile)
    }

    pub(super) fn read(&mut self, file: File) -> Result<()> {
        self.enter_text(file)?;
        self.emit_all()
    }

    /// The tokens of all lines, with no directive run and no macro expanded.
    pub(super) fn lex(&mut self, file: File) -> Result<Vec<Piece>> {
        self.enter_text(file)?;
        let mut pieces = Vec::new();
        while self.reader.lexer.peek().is_some() {
            pieces.extend(self.line()?);
        }
        self.leave()?;
        Ok(pieces)
    }

    #[inline(always)]
    pub(super) fn next_in_file(&mut self) -> Result<Option<Piece>> {
        loop {
            if let Some(hash) = self.reader.lexer.directive() {
                self.directive(hash)?;
            } else if let Some(piece) = self.next_in_line() {
                return Ok(Some(piece));
            } else if !self.leave()? {
                return Ok(None);
            }
        }
    }

    pub(super) fn include(&mut self, directive: Place, is_next: bool) -> Result<()> {
        let written = self.reader.lexer.header_name();
        let line = self.line()?;
        let spelling = match written {
            Some(written) => written,
            None => self.expand_all(&line).and_then(|line| self.spell(&line, false))?,
        };
        match self.find(directive, &spelling, is_next)? {
            (_, Found::Header(origin, next_folder)) => {
                let header = self.load(origin).map_err(|error| self.error(directive, error.to_string()))?;
                return self.enter_header(header, next_folder, directive);
            }
            (name, Found::Missing) if self.includes.known_missing.insert(name.clone()) => {
                self.includes.missing.push(name);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn has_include(&mut self, place: Place, operand: &[Piece], is_next: bool) -> Result<bool> {
        let spelling = self.spell(operand, false)?;
        Ok(!matches!(self.find(place, &spelling, is_next)?, (_, Found::Missing)))
    }

    pub(super) fn read_only_once(&mut self) {
        if let Some(header) = self.reader.header {
            self.includes.headers[header].is_finished = true;
        }
    }

    pub(super) fn set_guard(&mut self, guard: Symbol) {
        if let Some(header) = self.reader.header {
            self.includes.headers[header].guard = Some(guard);
        }
    }

    /// Also returns the name without its delimiters.
    fn find(&mut self, place: Place, spelling: &str, is_next: bool) -> Result<(String, Found)> {
        self.spend_steps(STEPS_PER_INCLUDE, place)?;
        let between = |open, close| spelling.strip_prefix(open)?.strip_suffix(close).filter(|name| !name.is_empty());
        let name = between('"', '"').or(between('<', '>'));
        let name = name.ok_or_else(|| self.error(place, "expected a header's name, in quotes or angle brackets"))?;
        let request = Request {
            name: name.replace('\\', "/"),
            is_quoted: spelling.starts_with('"'),
            resume_at: is_next.then_some(self.reader.next_folder),
        };
        let includer = self.reader.header.map(|header| &self.includes.headers[header].origin);
        let found = self.includes.search.find(&request, includer);
        Ok((request.name, found))
    }

    /// Returns an index in the headers.
    fn load(&mut self, origin: Origin) -> crate::Result<usize> {
        let key = match &origin {
            Origin::Disk(path) => Origin::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())),
            other => other.clone(),
        };
        if let Some(&header) = self.includes.known.get(&key) {
            return Ok(header);
        }
        let file = Arc::new(match &origin {
            Origin::Supplied(index) => {
                let (name, text) = &self.includes.search.supplied[*index];
                File::new(name, text.clone(), false)
            }
            Origin::BuiltIn(header) => {
                let (name, text) = header.name_and_text();
                File::new(name, text.to_owned(), true)
            }
            Origin::Disk(path) => {
                File::read(path).map_err(|cause| Error::File { path: path.display().to_string(), cause })?
            }
        });
        let start = self.places.add_file(file.clone());
        let Includes { headers, known, .. } = &mut self.includes;
        known.insert(key, headers.len());
        headers.push(Header { origin, file, start, is_finished: false, guard: None });
        Ok(headers.len() - 1)
    }

    fn enter_header(&mut self, index: usize, next_folder: usize, directive: Place) -> Result<()> {
        let header = &mut self.includes.headers[index];
        if header.is_finished || header.guard.is_some_and(|guard| self.macros.get(guard).is_some()) {
            return Ok(());
        }
        // `assert.h` follows the `NDEBUG` of each time that it is included.
        header.is_finished = matches!(header.origin, Origin::BuiltIn(built_in) if built_in != BuiltIn::Assert);
        let lexer = Lexer::new(header.file.clone(), header.start);
        self.enter(lexer, directive)?;
        (self.reader.header, self.reader.next_folder) = (Some(index), next_folder);
        Ok(())
    }

    fn enter_text(&mut self, file: File) -> Result<()> {
        let file = Arc::new(file);
        let start = self.places.add_file(file.clone());
        self.enter(Lexer::new(file, start), Place::default())
    }

    fn enter(&mut self, mut lexer: Lexer, directive: Place) -> Result<()> {
        if self.includes.waiting.len() > DEEPEST_INCLUDE {
            return Err(self.error(directive, format!("includes are nested more than {DEEPEST_INCLUDE} deep")));
        }
        self.spend_source(lexer.file.source.text.len(), directive)?;
        lexer.peek();
        let (first_token, outer_conditionals) = (lexer.place(), self.conditions.depth());
        let reader = Reader { lexer, first_token, outer_conditionals, header: None, next_folder: 0 };
        self.includes.waiting.push(std::mem::replace(&mut self.reader, reader));
        Ok(())
    }

    /// Closes the file at its end, and says whether another was waiting.
    fn leave(&mut self) -> Result<bool> {
        if let Some(place) = self.reader.lexer.open_comment {
            return Err(self.error(place, "this comment is never closed"));
        }
        self.check_conditionals_closed()?;
        Ok(self.includes.waiting.pop().map(|reader| self.reader = reader).is_some())
    }
}
