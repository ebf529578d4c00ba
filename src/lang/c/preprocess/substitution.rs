//! Builds the replacement of one call: the body with its arguments put in, and `#` and `##` applied.
//!
//! An empty operand leaves a placemarker (C11 6.10.3.3), which is a piece of kind `End`.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::lexer::{self, Piece};
use super::macros::{Definition, Part, Role};
use super::places::ExpansionId;
use super::{Place, Preprocessor, Result};
use crate::lang::c::tokens::TokenKind;

#[derive(Default)]
pub(super) struct Arguments {
    pub pieces: Vec<Piece>,
    /// The variadic argument has none if the call leaves it out.
    pub ranges: SmallVec<[Range<usize>; 4]>,
}

struct Call {
    place: Place,
    expansion: ExpansionId,
    arguments: Arguments,
    /// Where in the pieces of `arguments` each lies once it has been expanded.
    expanded: SmallVec<[Option<Range<usize>>; 4]>,
    variadic: Option<u16>,
}

impl Preprocessor<'_> {
    /// Appends the replacement to the pending pieces, its first token first.
    pub(super) fn substitute(&mut self, place: Place, definition: Definition, arguments: Arguments) -> Result<()> {
        let mut call = Call {
            place,
            expansion: self.places.add_expansion(place, definition.name),
            expanded: smallvec![None; arguments.ranges.len()],
            arguments,
            variadic: definition.parameters.filter(|_| definition.is_variadic).map(|count| count - 1),
        };
        let start = self.replacements.pending.len();
        self.append_parts(&mut call, definition.body.0..definition.body.1)?;
        self.drop_placemarkers(start);
        Ok(())
    }

    fn append_parts(&mut self, call: &mut Call, mut parts: Range<u32>) -> Result<()> {
        let mut left = None::<Part>;
        while let Some(index) = parts.next() {
            let mut part = self.macros.parts[index as usize];
            part.piece.place = part.piece.place.within(call.expansion);
            let start = self.replacements.pending.len();
            match part.role {
                Role::Plain => self.replacements.pending.push(part.piece),
                Role::Parameter(parameter) => {
                    let range = self.argument(call, parameter, part.is_quoted || part.pastes || left.is_some())?;
                    self.replacements.pending.extend_from_slice(&call.arguments.pieces[range]);
                }
                Role::Optional { end } => {
                    if !self.argument(call, call.variadic.unwrap_or_default(), false)?.is_empty() {
                        self.append_parts(call, parts.start..end)?;
                    }
                    parts.start = end;
                }
            }
            self.finish_operand(call, part, left, start)?;
            left = part.pastes.then_some(part);
        }
        Ok(())
    }

    fn argument(&mut self, call: &mut Call, parameter: u16, as_written: bool) -> Result<Range<usize>> {
        let (index, Arguments { pieces, ranges }) = (usize::from(parameter), &mut call.arguments);
        let Some(written) = ranges.get(index).cloned() else { return Ok(0..0) };
        if as_written {
            return Ok(written);
        }
        if let Some(expanded) = &call.expanded[index] {
            return Ok(expanded.clone());
        }
        let start = pieces.len();
        pieces.extend(self.expand_all(&pieces[written])?);
        self.spend_steps(pieces.len() - start, call.place)?;
        Ok(call.expanded[index].insert(start..pieces.len()).clone())
    }

    /// Applies `#` to the pieces from `start` on, and pastes them to those of `left`.
    fn finish_operand(&mut self, call: &Call, part: Part, left: Option<Part>, start: usize) -> Result<()> {
        if part.is_quoted {
            self.drop_placemarkers(start);
            let operand = self.replacements.pending.split_off(start);
            let text = format!("\"{}\"", self.spell(&operand, true)?);
            let symbol = self.symbols.intern(&text);
            self.replacements.pending.push(Piece { kind: TokenKind::String, symbol, ..part.piece });
        }
        let pending = &mut self.replacements.pending;
        if pending.len() == start {
            pending.push(Piece { kind: TokenKind::End, ..part.piece });
        }
        let steps = pending.len() - start;
        let is_variadic = call.variadic.map(Role::Parameter) == Some(part.role) && !part.is_quoted;
        match left {
            // In GNU's `, ## __VA_ARGS__` nothing is pasted, and the comma goes if the argument is left out.
            Some(left) if left.piece.is(b',') && is_variadic => {
                if call.variadic == Some(call.arguments.ranges.len() as u16) {
                    pending[start - 1].kind = TokenKind::End;
                }
            }
            Some(left) => {
                let (first, second) = (pending[start - 1], pending.remove(start));
                self.replacements.pending[start - 1] = self.paste(first, second, left.piece.place)?;
            }
            None => pending[start].spaced = part.piece.spaced,
        }
        self.spend_steps(steps, call.place)
    }

    fn paste(&mut self, left: Piece, right: Piece, place: Place) -> Result<Piece> {
        match (left.kind, right.kind) {
            (_, TokenKind::End) => return Ok(left),
            (TokenKind::End, _) => return Ok(Piece { spaced: left.spaced, ..right }),
            _ => {}
        }
        let [first, second] = [left, right].map(|piece| self.symbols.text(piece.symbol));
        let text = [first, second].concat();
        let (kind, length) = lexer::scan(&text);
        if length != text.len() {
            return Err(self.error(place, format!("`##` cannot make one token of `{first}` and `{second}`")));
        }
        self.spend_steps(length, place)?;
        Ok(Piece { kind, symbol: self.symbols.intern(&text), place, spaced: left.spaced, painted: false })
    }

    fn drop_placemarkers(&mut self, start: usize) {
        let (pending, mut kept, mut spaced) = (&mut self.replacements.pending, start, false);
        for index in start..pending.len() {
            let piece = Piece { spaced: spaced || pending[index].spaced, ..pending[index] };
            spaced = piece.spaced && piece.kind == TokenKind::End;
            pending[kept] = piece;
            kept += usize::from(piece.kind != TokenKind::End);
        }
        pending.truncate(kept);
    }

    /// The text of `pieces`, with one space wherever they had any.
    pub(super) fn spell(&mut self, pieces: &[Piece], escapes_literals: bool) -> Result<String> {
        let mut spelling = String::new();
        for piece in pieces {
            self.spend_steps(self.symbols.text(piece.symbol).len(), piece.place)?;
            if piece.spaced && !spelling.is_empty() {
                spelling.push(' ');
            }
            let text = self.symbols.text(piece.symbol);
            match piece.kind {
                TokenKind::String | TokenKind::Character if escapes_literals => spelling += &escaped(text),
                _ => spelling += text,
            }
        }
        Ok(spelling)
    }
}

/// `text` as it is written inside a string literal.
pub(super) fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n")
}
