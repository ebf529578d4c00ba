//! The headers that every source of a language starts with. They take longer than most sources, so a process reads
//! and outlines them once.

use std::sync::OnceLock;

use super::file::File;
use super::includes::Includes;
use super::macros::Macros;
use super::search::Origin;
use super::symbols::Symbols;
use super::{Preprocessor, headers};
use crate::lang::c::source::{Language, Source};
use crate::lang::c::syntax::Outline;
use crate::lang::c::tokens::Tokens;

pub(in crate::lang::c) struct BuiltIns {
    /// A source's own tokens follow these.
    pub tokens: Tokens,
    pub outline: Outline,
    symbols: Symbols,
    macros: Macros,
}

impl BuiltIns {
    pub fn of(language: Language) -> &'static Self {
        static KNOWN: [OnceLock<BuiltIns>; 4] = [const { OnceLock::new() }; 4];
        KNOWN[language as usize].get_or_init(|| Self::read(language).expect("the built-in headers are valid"))
    }

    fn read(language: Language) -> crate::Result<Self> {
        let mut symbols = Symbols::new();
        let macros = Macros::new(&mut symbols);
        let mut unit = Preprocessor::new(language, symbols, macros);
        unit.read(File::new("<predefined>", headers::predefined(language), true)).map_err(crate::Error::Compile)?;
        headers::always_read(language).try_for_each(|header| unit.read_header(Origin::BuiltIn(header)))?;
        let tokens = unit.finish(0).map_err(crate::Error::Compile)?;
        let outline = Outline::of(tokens.all(), None, language == Language::OpenCl);
        Ok(Self { tokens, outline, symbols: unit.symbols, macros: unit.macros })
    }

    /// As it is at their end.
    pub(super) fn preprocessor<'s>(&self, source: &'s Source) -> Preprocessor<'s> {
        let mut output = Vec::with_capacity(2 * self.tokens.list.len());
        output.extend_from_slice(&self.tokens.list);
        Preprocessor {
            output,
            places: self.tokens.places.clone(),
            includes: Includes::new(source),
            ..Preprocessor::new(source.language, self.symbols.clone(), self.macros.clone())
        }
    }
}
