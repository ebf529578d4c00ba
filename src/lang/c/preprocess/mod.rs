//! The preprocessor: a [`Source`] and texfetch's own headers go in, and one list of [`Tokens`] comes out.
//!
//! Tokens are pulled one at a time, from a stack of macro replacements or else from the current file. Directives run
//! as the file reaches them. The work is split over the files here as methods of one [`Preprocessor`]. Those that
//! every token passes through are always inlined, which keeps it in registers.

mod arithmetic;
mod built_ins;
mod conditions;
mod directives;
mod expansion;
mod file;
mod headers;
mod includes;
mod lexer;
mod limits;
mod macros;
mod output;
mod places;
mod search;
mod substitution;
mod symbols;
#[cfg(test)]
mod tests;

pub(super) use built_ins::BuiltIns;
pub(super) use places::{Place, Places};

use self::conditions::Conditions;
use self::directives::Packing;
use self::expansion::Replacements;
use self::file::File;
use self::includes::{Includes, Reader};
use self::limits::Spent;
use self::macros::Macros;
use self::search::Origin;
use self::symbols::Symbols;
use super::source::{Language, Source};
use super::tokens::{Token, Tokens};
use crate::Error;
use crate::lang::Diagnostic;

/// The box keeps the frames of a deep expansion small.
type Result<T, E = Box<Diagnostic>> = std::result::Result<T, E>;

pub(super) struct Preprocessed {
    pub tokens: Tokens,
    /// Without the runtime's and the standard headers.
    pub missing_includes: Vec<String>,
    /// The undefined names that decided a conditional of the user's.
    pub undefined_macros: Vec<String>,
    /// From which token on each value of `#pragma pack` holds. Zero is no packing.
    pub pack: Vec<(u32, u32)>,
    language: Language,
    symbols: Symbols,
    macros: Macros,
}

pub(super) fn preprocess(source: &Source) -> crate::Result<Preprocessed> {
    let built_ins = BuiltIns::of(source.language);
    let mut unit = built_ins.preprocessor(source);
    for (name, value) in &source.definitions {
        unit.define_from_outside(name, value).map_err(Error::Compile)?;
    }
    if source.language != Language::OpenCl {
        unit.read_header(Origin::BuiltIn(headers::BuiltIn::Assert))?;
    }
    for input in source.preludes.iter().chain(&source.inputs) {
        unit.read_input(input)?;
    }
    Ok(Preprocessed {
        tokens: unit.finish(built_ins.tokens.list.len()).map_err(Error::Compile)?,
        undefined_macros: unit.conditions.undefined().map(|name| unit.symbols.text(name).to_owned()).collect(),
        missing_includes: unit.includes.missing,
        pack: unit.packing.changes,
        language: unit.language,
        symbols: unit.symbols,
        macros: unit.macros,
    })
}

impl Preprocessed {
    /// Expands `text`, in which no directive counts, with the macros of the unit's end. Errors call it `name`.
    pub fn expand(&self, name: &str, text: &str) -> Result<Tokens, Diagnostic> {
        let mut unit = Preprocessor {
            places: self.tokens.places.files_only(),
            ..Preprocessor::new(self.language, self.symbols.clone(), self.macros.clone())
        };
        let written = unit.lex(File::new(name, text.to_owned(), false));
        let emitted = written.and_then(|written| unit.reading(&written, Preprocessor::emit_all));
        emitted.and_then(|()| unit.finish(0)).map_err(|error| *error)
    }
}

struct Preprocessor<'s> {
    language: Language,
    symbols: Symbols,
    places: Places,
    macros: Macros,
    replacements: Replacements,
    reader: Reader,
    includes: Includes<'s>,
    conditions: Conditions,
    packing: Packing,
    spent: Spent,
    output: Vec<Token>,
}

impl Preprocessor<'_> {
    fn new(language: Language, symbols: Symbols, macros: Macros) -> Self {
        Self {
            language,
            macros,
            symbols,
            places: Places::default(),
            replacements: Replacements::default(),
            reader: Reader::default(),
            includes: Includes::default(),
            conditions: Conditions::default(),
            packing: Packing::default(),
            spent: Spent::default(),
            output: Vec::new(),
        }
    }

    fn error(&self, place: Place, message: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic { message: message.into(), marks: self.places.marks(place), notes: Vec::new() })
    }
}
