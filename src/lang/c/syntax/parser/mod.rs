//! Parses expressions, types and declarations, asking the scope what each name stands for.
//!
//! Where the grammar is ambiguous, one reading is tried and then the other. A reading that fails is remembered, so that
//! ambiguities inside one another do not multiply.

mod declarator;
mod expression;
mod lambda;
mod name;
mod parameters;
mod primary;
mod specifiers;
mod templates;
mod type_or_value;

use rustc_hash::FxHashSet;

use super::keywords::Word;
use super::scanner::Scanner;
use super::{MAX_NESTING, NameKind, Names};
use crate::lang::Diagnostic;
use crate::lang::c::tokens::Cursor;

/// How deep a tree may be. Chains of operators make it deep without nesting, and later passes recurse through it.
const MAX_HEIGHT: u32 = 4096;

type Parsed<T> = Result<T, Diagnostic>;

/// Each public method parses from `cursor`, and leaves it after what it read.
pub struct Parser<'u, 'n> {
    pub cursor: Cursor<'u>,
    names: &'n mut dyn Names<'u>,
    is_opencl: bool,
    /// The parameters, of functions and templates, that have been read but that `names` does not know.
    parameters: Vec<(&'u str, NameKind)>,
    /// A `>` would close a template's list.
    is_in_angles: bool,
    nesting: u32,
    /// No less than the height of what the innermost [`subtree`](Self::subtree) has read so far.
    height: u32,
    /// A limit was passed, which no other reading can mend.
    is_past_limit: bool,
    /// The readings that failed, each with the token where it was tried.
    failures: FxHashSet<(Reading, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    TypeInParentheses,
    TypeArgument,
    TemplateArguments,
    Parameters,
}

impl<'u, 'n> Parser<'u, 'n> {
    pub fn new(cursor: Cursor<'u>, names: &'n mut dyn Names<'u>, is_opencl: bool) -> Self {
        Self {
            cursor,
            names,
            is_opencl,
            parameters: Vec::new(),
            is_in_angles: false,
            nesting: 0,
            height: 0,
            is_past_limit: false,
            failures: FxHashSet::default(),
        }
    }

    fn word(&self) -> Word {
        self.word_ahead(0)
    }

    fn word_ahead(&self, ahead: u32) -> Word {
        Word::at(Cursor { at: self.cursor.at + ahead, ..self.cursor }, self.is_opencl)
    }

    fn scanner(&self) -> Scanner<'u> {
        Scanner { cursor: self.cursor, is_opencl: self.is_opencl }
    }

    fn identifier(&mut self) -> Parsed<&'u str> {
        if self.word() == Word::Identifier { Ok(self.cursor.advance()) } else { Err(self.cursor.expected("a name")) }
    }

    /// Parses all that the next brackets hold.
    fn within<T>(&mut self, open: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inside = self.cursor.brackets(open)?;
        let outside = (self.cursor, self.is_in_angles);
        (self.cursor, self.is_in_angles) = (inside, false);
        let result = parse(self);
        let rest = self.cursor;
        (self.cursor, self.is_in_angles) = outside;
        if result.is_ok() && !rest.is_empty() {
            let close = Cursor { at: inside.end, ..inside.tokens.all() }.peek();
            return Err(rest.expected(format_args!("`{close}`")));
        }
        result
    }

    /// `item, item, …` up to the cursor's end, or nothing.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while if items.is_empty() { !self.cursor.is_empty() } else { self.cursor.eat(",") } {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Passes on a list that must have used up the cursor.
    fn complete<T>(&self, list: T) -> Parsed<T> {
        if self.cursor.is_empty() { Ok(list) } else { Err(self.cursor.expected("`,`")) }
    }

    /// Tries a reading, and goes back if it fails or gives `None`.
    fn attempt<T>(
        &mut self,
        reading: Reading,
        parse: impl FnOnce(&mut Self) -> Parsed<Option<T>>,
    ) -> Parsed<Option<T>> {
        let (start, height, parameters) = (self.cursor, self.height, self.parameters.len());
        if self.failures.contains(&(reading, start.at)) {
            return Ok(None);
        }
        match parse(self) {
            Ok(Some(value)) => Ok(Some(value)),
            Err(error) if self.is_past_limit => Err(error),
            _ => {
                (self.cursor, self.height) = (start, height);
                self.parameters.truncate(parameters);
                self.failures.insert((reading, start.at));
                Ok(None)
            }
        }
    }

    /// Parses a subtree by a rule that may come back to itself.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting > MAX_NESTING {
            return Err(self.past_limit(format!("expressions and types are nested more than {MAX_NESTING} deep")));
        }
        self.nesting += 1;
        let result = self.subtree(parse);
        self.nesting -= 1;
        result
    }

    /// Parses a sibling of what was read before, so that their heights do not add up.
    fn subtree<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let siblings = std::mem::take(&mut self.height);
        let result = parse(self);
        self.height = self.height.max(siblings);
        result
    }

    /// Counts a node that is put on top of what has been read.
    fn grow(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT {
            return Err(self.past_limit(format!("more than {MAX_HEIGHT} operators are chained")));
        }
        Ok(())
    }

    fn past_limit(&mut self, message: String) -> Diagnostic {
        self.is_past_limit = true;
        self.cursor.here().error(message)
    }
}
