//! `#if` and its kin: which groups are read, and which undefined names decided that.

use rustc_hash::FxHashMap;

use super::lexer::Piece;
use super::limits::{DEEPEST_NESTING, too_deep};
use super::symbols::Symbol;
use super::{Place, Preprocessor, Result};

#[derive(Default)]
pub(super) struct Conditions {
    open: Vec<Conditional>,
    /// In the order of their first tests. A name that turned out to be a guard or a default leaves a gap.
    undefined: Vec<Option<Symbol>>,
    first_tests: FxHashMap<Symbol, Test>,
}

struct Conditional {
    place: Place,
    was_taken: bool,
    had_else: bool,
    /// The name after an `#ifndef` that starts its file and has no other branch.
    guard: Option<Symbol>,
}

struct Test {
    /// In `undefined`.
    index: usize,
    /// The conditional's index in `open`, and its place.
    depth: usize,
    place: Place,
}

impl Conditions {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn undefined(&self) -> impl Iterator<Item = Symbol> {
        self.undefined.iter().flatten().copied()
    }

    /// A name that is defined inside the conditional that tested it is an include guard or a default.
    pub fn note_definition(&mut self, name: Symbol) {
        if let Some(test) = self.first_tests.get(&name)
            && self.open.get(test.depth).is_some_and(|conditional| conditional.place == test.place)
        {
            self.undefined[test.index] = None;
        }
    }
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, hash: Place, directive: Piece) -> Result<()> {
        if self.conditions.depth() == DEEPEST_NESTING {
            return Err(self.error(directive.place, too_deep("conditionals")));
        }
        let line = self.line()?;
        let may_guard = hash == self.reader.first_token && self.symbols.text(directive.symbol) == "ifndef";
        let guard = line.first().filter(|_| may_guard).map(|name| name.symbol);
        self.conditions.open.push(Conditional { place: directive.place, was_taken: false, had_else: false, guard });
        if self.take_if_true(directive, &line)? { Ok(()) } else { self.skip_groups() }
    }

    /// For the directive that ends a group that was read.
    pub(super) fn continue_conditional(&mut self, directive: Piece) -> Result<()> {
        if self.branch(directive)? { Ok(()) } else { self.skip_groups() }
    }

    /// Runs an `#elif`, `#else` or `#endif`, and says whether what follows is read.
    fn branch(&mut self, directive: Piece) -> Result<bool> {
        let line = self.line()?;
        let name = self.symbols.text(directive.symbol);
        let Some(conditional) = self.conditions.open[self.reader.outer_conditionals..].last_mut() else {
            return Err(self.error(directive.place, format!("this `#{name}` has no `#if`")));
        };
        let guard = conditional.guard.take();
        if name == "endif" {
            self.conditions.open.pop();
            if let Some(guard) = guard.filter(|_| self.reader.lexer.peek().is_none()) {
                self.set_guard(guard);
            }
            return Ok(true);
        }
        if std::mem::replace(&mut conditional.had_else, name == "else") {
            return Err(self.error(directive.place, format!("this `#{name}` follows an `#else`")));
        }
        Ok(!conditional.was_taken && self.take_if_true(directive, &line)?)
    }

    fn take_if_true(&mut self, directive: Piece, line: &[Piece]) -> Result<bool> {
        let is_true = match self.symbols.text(directive.symbol) {
            "else" => true,
            "if" | "elif" => self.evaluate(directive.place, line)?,
            test => {
                let wants_defined = !test.ends_with("ndef");
                let name = self.macro_name(directive.place, line.first().copied())?.symbol;
                let is_defined = self.macros.get(name).is_some();
                if !is_defined {
                    self.note_undefined(name);
                }
                is_defined == wants_defined
            }
        };
        if let Some(conditional) = self.conditions.open.last_mut() {
            conditional.was_taken = is_true;
        }
        Ok(is_true)
    }

    /// Stops in the first group of this conditional that is read, after its `#endif`, or at the file's end.
    fn skip_groups(&mut self) -> Result<()> {
        let mut depth = 0;
        while self.reader.lexer.peek().is_some() {
            if let Some(directive) = self.reader.lexer.directive().and_then(|_| self.next_in_line()) {
                match self.symbols.text(directive.symbol) {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "endif" if depth > 0 => depth -= 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                        if self.branch(directive)? {
                            break;
                        }
                        continue;
                    }
                    _ => {}
                }
            }
            self.reader.lexer.skip_line();
        }
        Ok(())
    }

    pub(super) fn check_conditionals_closed(&self) -> Result<()> {
        match self.conditions.open[self.reader.outer_conditionals..].last() {
            Some(conditional) => Err(self.error(conditional.place, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    /// Records that the innermost conditional depends on `name`.
    pub(super) fn note_undefined(&mut self, name: Symbol) {
        let is_reserved = matches!(self.symbols.text(name).as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
        let Conditions { open, undefined, first_tests } = &mut self.conditions;
        if let Some(conditional) = open.last().filter(|_| !is_reserved && !self.reader.lexer.file.is_built_in) {
            first_tests.entry(name).or_insert_with(|| {
                undefined.push(Some(name));
                Test { index: undefined.len() - 1, depth: open.len() - 1, place: conditional.place }
            });
        }
    }
}
