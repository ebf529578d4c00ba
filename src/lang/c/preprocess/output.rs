//! Turns expanded pieces into the tokens that the parser reads, and pairs their brackets.

use std::mem::take;
use std::ops::Range;

use super::lexer::Piece;
use super::limits::{DEEPEST_NESTING, MOST_TOKENS, too_deep};
use super::{Preprocessor, Result};
use crate::lang::Mark;
use crate::lang::c::source::Language;
use crate::lang::c::tokens::{Token, TokenKind, Tokens};

impl Preprocessor<'_> {
    pub(super) fn emit_all(&mut self) -> Result<()> {
        while let Some(piece) = self.next_expanded()? {
            self.emit(piece)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn emit(&mut self, piece: Piece) -> Result<()> {
        let Piece { kind, symbol, place, .. } = self.as_operator(piece);
        if self.output.len() >= MOST_TOKENS {
            return Err(self.error(place, format!("the source expands to more than {MOST_TOKENS} tokens")));
        }
        // The compiler's own functions trust their callers.
        if self.symbols.text(symbol).starts_with("__tf_") && self.places.is_users(place) {
            return Err(self.error(place, "names that start with `__tf_` are reserved for texfetch's own headers"));
        }
        let Range { mut start, end } = self.symbols.range(symbol);
        while self.symbols.whole_text().as_bytes()[start as usize] == b'>' && end - start > 1 {
            self.output.push(Token { kind, text: start..start + 1, joined: true, place, partner: 0 });
            start += 1;
        }
        self.output.push(Token { kind, text: start..end, joined: false, place, partner: 0 });
        Ok(())
    }

    #[inline(always)]
    pub(super) fn as_operator(&mut self, piece: Piece) -> Piece {
        match piece.symbol.operator_for_word().filter(|_| self.language != Language::OpenCl) {
            Some(operator) => Piece { kind: TokenKind::Punctuation, symbol: self.symbols.intern(operator), ..piece },
            None => piece,
        }
    }

    /// The brackets before the token `first` are paired already.
    pub(super) fn finish(&mut self, first: usize) -> Result<Tokens> {
        self.pair_brackets(first)?;
        let text = self.symbols.whole_text().to_owned();
        Ok(Tokens { text, list: take(&mut self.output), places: take(&mut self.places) })
    }

    fn pair_brackets(&mut self, first: usize) -> Result<()> {
        let mut open = Vec::new();
        for index in first..self.output.len() {
            let Token { ref text, place, .. } = self.output[index];
            let character = char::from(self.symbols.whole_text().as_bytes()[text.start as usize]);
            match character {
                '(' | '[' | '{' if open.len() == DEEPEST_NESTING => {
                    return Err(self.error(place, too_deep("brackets")));
                }
                '(' | '[' | '{' => open.push((index, character)),
                ')' | ']' | '}' => match (open.pop(), character) {
                    (Some((opener, '(')), ')') | (Some((opener, '[')), ']') | (Some((opener, '{')), '}') => {
                        self.output[opener].partner = index as u32;
                    }
                    (Some((opener, bracket)), _) => {
                        let mut error =
                            self.error(place, format!("this `{character}` does not match the open `{bracket}`"));
                        let opened = self.places.marks(self.output[opener].place).into_iter().next();
                        error.marks.extend(opened.map(|mark| Mark { label: "opened here".into(), ..mark }));
                        return Err(error);
                    }
                    (None, _) => return Err(self.error(place, format!("this `{character}` closes nothing"))),
                },
                _ => {}
            }
        }
        let Some((opener, bracket)) = open.pop() else { return Ok(()) };
        Err(self.error(self.output[opener].place, format!("this `{bracket}` is never closed")))
    }
}
