//! Finds the calls of macros, and scans their replacements again.
//!
//! There are no hide sets. A macro is active from its replacement until a token beyond that is read, and its name, met
//! in that time, is painted and never expands. This is how GCC and Clang read C11 6.10.3.4.

use std::mem::replace;

use super::lexer::Piece;
use super::limits::{DEEPEST_NESTING, STEPS_PER_EXPANSION, too_deep};
use super::macros::{Definition, Macro};
use super::substitution::{Arguments, escaped};
use super::symbols::Symbol;
use super::{Preprocessor, Result};
use crate::lang::c::tokens::TokenKind;

#[derive(Default)]
pub(super) struct Replacements {
    /// What is read ahead of the file, the next token last.
    pub pending: Vec<Piece>,
    /// Each active macro, with the length of `pending` below its replacement.
    active: Vec<(Symbol, usize)>,
    fence: Option<Fence>,
}

/// Ends the input early, while an argument or a directive's line is expanded by itself.
#[derive(Clone, Copy, Default)]
struct Fence {
    pending: usize,
    active: usize,
    depth: usize,
}

impl Preprocessor<'_> {
    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> Result<Option<Piece>> {
        let mut spaced = false;
        while let Some(mut piece) = self.next_unexpanded()? {
            piece.spaced |= spaced;
            spaced = piece.spaced;
            match self.macros.get(piece.symbol) {
                Some(Macro::Defined(definition)) if !piece.painted && self.is_call(definition) => {
                    self.call(piece, definition)?;
                }
                None | Some(Macro::Defined(_) | Macro::HasInclude) => return Ok(Some(piece)),
                Some(computed) => return self.compute(piece, computed).map(Some),
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self) -> Result<Option<Piece>> {
        let Replacements { pending, active, fence } = &mut self.replacements;
        let floor = fence.unwrap_or_default();
        while active.len() > floor.active
            && let Some((name, _)) = active.pop_if(|(_, below)| *below >= pending.len())
        {
            self.macros.set_active(name, false);
        }
        if pending.len() == floor.pending {
            return if fence.is_some() { Ok(None) } else { self.next_in_file() };
        }
        let paint = |piece: Piece| Piece { painted: piece.painted || self.macros.is_active(piece.symbol), ..piece };
        Ok(pending.pop().map(paint))
    }

    /// Makes `pieces` the whole input while `read` runs, which must read to their end.
    pub(super) fn reading<T>(&mut self, pieces: &[Piece], read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Replacements { pending, active, fence } = &mut self.replacements;
        let depth = fence.map_or(1, |outer| outer.depth + 1);
        let outer = fence.replace(Fence { pending: pending.len(), active: active.len(), depth });
        pending.extend(pieces.iter().rev());
        if let Some(first) = pieces.first().filter(|_| depth > DEEPEST_NESTING) {
            return Err(self.error(first.place, too_deep("the arguments of macros")));
        }
        let result = read(self);
        self.replacements.fence = outer;
        result
    }

    pub(super) fn expand_all(&mut self, pieces: &[Piece]) -> Result<Vec<Piece>> {
        self.reading(pieces, |unit| {
            let mut expanded = Vec::with_capacity(pieces.len());
            while let Some(piece) = unit.next_expanded()? {
                expanded.push(piece);
            }
            Ok(expanded)
        })
    }

    fn is_call(&mut self, definition: Definition) -> bool {
        let Replacements { pending, fence, .. } = &self.replacements;
        definition.parameters.is_none()
            || match pending[fence.unwrap_or_default().pending..].last() {
                Some(next) => next.is(b'('),
                None => fence.is_none() && self.reader.lexer.peek() == Some(b'('),
            }
    }

    fn call(&mut self, name: Piece, definition: Definition) -> Result<()> {
        self.spend_steps(STEPS_PER_EXPANSION, name.place)?;
        let arguments = match definition.parameters {
            Some(count) => self.arguments(name, count.into(), definition.is_variadic)?,
            None => Arguments::default(),
        };
        let below = self.replacements.pending.len();
        self.substitute(name.place, definition, arguments)?;
        let replacement = &mut self.replacements.pending[below..];
        if let Some(first) = replacement.first_mut() {
            first.spaced = name.spaced;
        }
        replacement.reverse();
        self.replacements.active.push((name.symbol, below));
        self.macros.set_active(name.symbol, true);
        Ok(())
    }

    fn arguments(&mut self, name: Piece, wanted: usize, is_variadic: bool) -> Result<Arguments> {
        let (mut arguments, mut start, mut depth) = (Arguments::default(), 0, 0);
        self.next_unexpanded()?;
        while depth >= 0 {
            let Some(piece) = self.next_unexpanded()? else {
                let message = format!("the arguments of the macro `{}` never end", self.symbols.text(name.symbol));
                return Err(self.error(name.place, message));
            };
            self.spend_steps(1, name.place)?;
            depth += i32::from(piece.is(b'(')) - i32::from(piece.is(b')'));
            let takes_commas = is_variadic && arguments.ranges.len() + 1 == wanted;
            if depth < 0 || (depth == 0 && piece.is(b',') && !takes_commas) {
                let end = arguments.pieces.len();
                arguments.ranges.push(replace(&mut start, end)..end);
            } else {
                arguments.pieces.push(piece);
            }
        }
        if wanted == usize::from(is_variadic) && arguments.pieces.is_empty() && arguments.ranges.len() == 1 {
            arguments.ranges.clear();
        }
        let (given, least) = (arguments.ranges.len(), wanted - usize::from(is_variadic));
        if given < least || given > wanted {
            let (or_more, plural) = (if is_variadic { "at least " } else { "" }, if least == 1 { "" } else { "s" });
            let text = self.symbols.text(name.symbol);
            let message = format!("the macro `{text}` takes {or_more}{least} argument{plural}, but is given {given}");
            return Err(self.error(name.place, message));
        }
        Ok(arguments)
    }

    fn compute(&mut self, name: Piece, computed: Macro) -> Result<Piece> {
        let (file, line) = self.places.line(name.place);
        self.spend_steps(STEPS_PER_EXPANSION + file.len(), name.place)?;
        let (kind, text) = match computed {
            Macro::File => (TokenKind::String, format!("\"{}\"", escaped(&file))),
            Macro::Line => (TokenKind::Number, line.to_string()),
            _ => {
                self.macros.counter += 1;
                (TokenKind::Number, (self.macros.counter - 1).to_string())
            }
        };
        Ok(Piece { kind, symbol: self.symbols.intern(&text), ..name })
    }
}
