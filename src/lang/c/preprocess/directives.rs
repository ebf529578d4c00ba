//! Runs each directive that the file reaches, and the few pragmas that matter.

use super::lexer::Piece;
use super::macros::parenthesized;
use super::{Place, Preprocessor, Result};
use crate::lang::c::tokens::TokenKind;

/// The state of `#pragma pack`.
#[derive(Default)]
pub(super) struct Packing {
    pub changes: Vec<(u32, u32)>,
    pushed: Vec<u32>,
}

impl Preprocessor<'_> {
    /// Reads from after the `#` at `hash` to the end of its line, and past any group that it skips.
    pub(super) fn directive(&mut self, hash: Place) -> Result<()> {
        let Some(name) = self.next_in_line() else { return Ok(()) };
        match self.symbols.text(name.symbol) {
            "define" => {
                let line = self.line()?;
                return self.define(name.place, &line);
            }
            "if" | "ifdef" | "ifndef" => return self.open_conditional(hash, name),
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => return self.continue_conditional(name),
            "include" => return self.include(name.place, false),
            "include_next" => return self.include(name.place, true),
            "undef" => {
                let found = self.next_in_line();
                self.macros.set(self.macro_name(name.place, found)?.symbol, None);
            }
            "pragma" => self.pragma()?,
            "error" => {
                let message = format!("#error {}", self.reader.lexer.skip_line());
                let error = self.error(name.place, message.trim_end());
                return Err(error.with_list("includes were not found", &self.includes.missing).into());
            }
            "line" | "warning" | "ident" => {}
            // A line marker, in a file that was preprocessed before.
            _ if name.kind == TokenKind::Number => {}
            other => return Err(self.error(name.place, format!("`#{other}` is not a directive"))),
        }
        self.reader.lexer.skip_line();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn next_in_line(&mut self) -> Option<Piece> {
        self.reader.lexer.next_in_line(&mut self.symbols)
    }

    /// The rest of the line, unexpanded.
    pub(super) fn line(&mut self) -> Result<Vec<Piece>> {
        let mut line = Vec::with_capacity(16);
        while let Some(piece) = self.next_in_line() {
            self.spend_steps(1, piece.place)?;
            line.push(piece);
        }
        Ok(line)
    }

    /// A pragma that is unknown or malformed is ignored, as compilers do.
    fn pragma(&mut self) -> Result<()> {
        let line = self.line()?;
        let Some((name, mut rest)) = line.split_first() else { return Ok(()) };
        match (self.symbols.text(name.symbol), parenthesized(&mut rest)) {
            ("once", _) => self.read_only_once(),
            ("pack", Some(operands)) => self.pack(operands)?,
            (verb @ ("push_macro" | "pop_macro"), Some([quoted])) => {
                let pushes = verb == "push_macro";
                let text = self.symbols.text(quoted.symbol).trim_matches('"').to_owned();
                let name = self.symbols.intern(&text);
                if pushes { self.macros.push(name) } else { self.macros.pop(name) }
            }
            _ => {}
        }
        Ok(())
    }

    fn pack(&mut self, operands: &[Piece]) -> Result<()> {
        let operands = self.expand_all(operands)?;
        let [first, last] = [operands.first(), operands.last()].map(|end| Some(self.symbols.text(end?.symbol)));
        let Packing { changes, pushed } = &mut self.packing;
        let current = changes.last().map_or(0, |&(_, value)| value);
        let unless_given = match first {
            None => 0,
            Some("push") => *pushed.push_mut(current),
            Some("pop") => pushed.pop().unwrap_or(current),
            Some(_) => current,
        };
        let given = last.filter(|last| matches!(*last, "0" | "1" | "2" | "4" | "8" | "16"));
        let value = given.and_then(|given| given.parse().ok()).unwrap_or(unless_given);
        if value != current {
            changes.push((self.output.len() as u32, value));
        }
        Ok(())
    }
}
