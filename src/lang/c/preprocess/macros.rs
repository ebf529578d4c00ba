//! The table of macros, and the reading of a definition into the parts that a call replaces.

use rustc_hash::FxHashMap;

use super::file::File;
use super::lexer::Piece;
use super::limits::MOST_PARAMETERS;
use super::symbols::{Symbol, Symbols};
use super::{Place, Preprocessor, Result};
use crate::lang::c::tokens::TokenKind;

#[derive(Clone, Copy)]
pub(super) enum Macro {
    Defined(Definition),
    File,
    Line,
    Counter,
    /// It counts as defined, but only a condition gives it a value.
    HasInclude,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub name: Place,
    /// How many, the variadic one included. `None` for a macro like an object.
    pub parameters: Option<u16>,
    pub is_variadic: bool,
    /// The start and the end in [`Macros::parts`].
    pub body: (u32, u32),
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub piece: Piece,
    pub role: Role,
    /// `#` came before it.
    pub is_quoted: bool,
    /// `##` came after it.
    pub pastes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Parameter(u16),
    /// `__VA_OPT__`, which holds the parts from the next up to `end`.
    Optional {
        end: u32,
    },
}

#[derive(Clone, Copy, Default)]
struct Entry {
    meaning: Option<Macro>,
    is_active: bool,
}

#[derive(Clone, Default)]
pub(super) struct Macros {
    /// All bodies, end to end.
    pub parts: Vec<Part>,
    pub counter: u32,
    /// By symbol.
    entries: Vec<Entry>,
    pushed: FxHashMap<Symbol, Vec<Option<Macro>>>,
}

impl Macros {
    pub fn new(symbols: &mut Symbols) -> Self {
        let mut macros = Self::default();
        for (name, meaning) in [
            ("__FILE__", Macro::File),
            ("__LINE__", Macro::Line),
            ("__COUNTER__", Macro::Counter),
            ("__has_include", Macro::HasInclude),
            ("__has_include_next", Macro::HasInclude),
        ] {
            macros.set(symbols.intern(name), Some(meaning));
        }
        macros
    }

    pub fn get(&self, name: Symbol) -> Option<Macro> {
        self.entries.get(name.index())?.meaning
    }

    pub fn set(&mut self, name: Symbol, meaning: Option<Macro>) {
        self.entry(name).meaning = meaning;
    }

    /// Whether its replacement is being read.
    pub fn is_active(&self, name: Symbol) -> bool {
        self.entries.get(name.index()).is_some_and(|entry| entry.is_active)
    }

    pub fn set_active(&mut self, name: Symbol, is_active: bool) {
        self.entry(name).is_active = is_active;
    }

    pub fn push(&mut self, name: Symbol) {
        let meaning = self.get(name);
        self.pushed.entry(name).or_default().push(meaning);
    }

    pub fn pop(&mut self, name: Symbol) {
        if let Some(meaning) = self.pushed.get_mut(&name).and_then(Vec::pop) {
            self.set(name, meaning);
        }
    }

    fn entry(&mut self, name: Symbol) -> &mut Entry {
        if name.index() >= self.entries.len() {
            self.entries.resize(name.index() + 1, Entry::default());
        }
        &mut self.entries[name.index()]
    }
}

#[derive(Default)]
struct Parameters {
    names: Vec<Symbol>,
    is_variadic: bool,
}

impl Preprocessor<'_> {
    /// As `-D` does. All of `value` is the body, whatever lines it has.
    pub(super) fn define_from_outside(&mut self, name: &str, value: &str) -> Result<()> {
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let list = name.trim_start_matches(is_word);
        let inside = list.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
        let has_list = inside.is_some_and(|inside| inside.chars().all(|c| is_word(c) || ", .".contains(c)));
        if !name.starts_with(|c: char| is_word(c) && !c.is_ascii_digit()) || !(list.is_empty() || has_list) {
            let rule = "a macro's name is an identifier, with or without a list of parameters";
            return Err(self.error(Place::default(), format!("cannot define `{name}`: {rule}")));
        }
        let line = self.lex(File::new("<definition>", format!("{name} {value}"), false))?;
        self.define(Place::default(), &line)
    }

    /// `line` is what follows `#define`.
    pub(super) fn define(&mut self, directive: Place, line: &[Piece]) -> Result<()> {
        let name = self.macro_name(directive, line.first().copied())?;
        let (parameters, body) = match &line[1..] {
            [open, rest @ ..] if open.is(b'(') && !open.spaced => {
                let close = rest.iter().position(|piece| piece.is(b')'));
                let close = close.ok_or_else(|| self.error(open.place, "this `(` is never closed"))?;
                (Some(self.parameters(open.place, &rest[..close])?), &rest[close + 1..])
            }
            body => (None, body),
        };
        let start = self.macros.parts.len() as u32;
        self.add_parts(body, parameters.as_ref(), false)?;
        let definition = Definition {
            name: name.place,
            parameters: parameters.as_ref().map(|parameters| parameters.names.len() as u16),
            is_variadic: parameters.is_some_and(|parameters| parameters.is_variadic),
            body: (start, self.macros.parts.len() as u32),
        };
        self.macros.set(name.symbol, Some(Macro::Defined(definition)));
        self.conditions.note_definition(name.symbol);
        Ok(())
    }

    pub(super) fn macro_name(&self, before: Place, found: Option<Piece>) -> Result<Piece> {
        match found {
            Some(name) if name.kind == TokenKind::Identifier && self.symbols.text(name.symbol) != "defined" => Ok(name),
            _ => Err(self.error(found.map_or(before, |piece| piece.place), "expected the name of a macro")),
        }
    }

    fn parameters(&mut self, open: Place, list: &[Piece]) -> Result<Parameters> {
        let mut parameters = Parameters::default();
        for written in list.split(|piece| piece.is(b',')).filter(|_| !list.is_empty()) {
            let place = written.first().map_or(open, |piece| piece.place);
            let is_variadic = written.last().is_some_and(|last| self.symbols.text(last.symbol) == "...");
            let name = match written[..written.len() - usize::from(is_variadic)] {
                _ if parameters.is_variadic => return Err(self.error(place, "no parameter can follow `...`")),
                [name] if name.kind == TokenKind::Identifier => name.symbol,
                [] if is_variadic => self.symbols.intern("__VA_ARGS__"),
                _ => return Err(self.error(place, "expected the name of a parameter")),
            };
            if parameters.names.contains(&name) {
                return Err(self.error(place, format!("two parameters are named `{}`", self.symbols.text(name))));
            }
            if parameters.names.len() == MOST_PARAMETERS {
                return Err(self.error(place, format!("a macro has at most {MOST_PARAMETERS} parameters")));
            }
            parameters.names.push(name);
            parameters.is_variadic = is_variadic;
        }
        Ok(parameters)
    }

    fn add_parts(&mut self, mut body: &[Piece], parameters: Option<&Parameters>, is_optional: bool) -> Result<()> {
        let (names, is_variadic) = parameters.map_or((&[][..], false), |list| (&list.names, list.is_variadic));
        let mut last = None::<usize>;
        while let Some(&first) = body.split_off_first() {
            if first.kind == TokenKind::Punctuation && self.symbols.text(first.symbol) == "##" {
                let left = last.filter(|_| !body.is_empty());
                let left = left.ok_or_else(|| self.error(first.place, "`##` needs a token on each side"))?;
                self.macros.parts[left].pastes = true;
                continue;
            }
            let is_quoted = first.is(b'#') && parameters.is_some();
            let operand = if is_quoted { *body.split_off_first().unwrap_or(&first) } else { first };
            let parameter = names.iter().position(|&name| name == operand.symbol);
            let role = parameter.map_or(Role::Plain, |index| Role::Parameter(index as u16));
            let index = *last.insert(self.macros.parts.len());
            self.macros.parts.push(Part { piece: first, role, is_quoted, pastes: false });
            if is_variadic && self.symbols.text(operand.symbol) == "__VA_OPT__" {
                let inside = parenthesized(&mut body).filter(|_| !is_optional);
                let rule = "`__VA_OPT__` needs parentheses, and cannot be nested";
                self.add_parts(inside.ok_or_else(|| self.error(operand.place, rule))?, parameters, true)?;
                self.macros.parts[index].role = Role::Optional { end: self.macros.parts.len() as u32 };
            } else if is_quoted && role == Role::Plain {
                return Err(self.error(first.place, "`#` needs a parameter after it"));
            }
        }
        Ok(())
    }
}

/// Steps over the parentheses that `rest` starts with, and returns what they hold.
pub(super) fn parenthesized<'p>(rest: &mut &'p [Piece]) -> Option<&'p [Piece]> {
    rest.first().filter(|first| first.is(b'('))?;
    let mut depth = 0;
    let close = rest.iter().position(|piece| {
        depth += i32::from(piece.is(b'(')) - i32::from(piece.is(b')'));
        depth == 0
    })?;
    Some(&rest.split_off(..=close)?[1..close])
}
