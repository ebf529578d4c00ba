//! Steps over names, template arguments and the heads of classes by their shape, knowing no name.

use super::attributes::Attributes;
use super::keywords::Word;
use super::operators::{overloaded_name, symbol};
use super::{CONVERSION, DESTRUCTOR, Flags, MAX_NESTING};
use crate::lang::c::tokens::{Cursor, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Scanner<'u> {
    pub cursor: Cursor<'u>,
    pub is_opencl: bool,
}

/// The last segment of a name.
#[derive(Clone, Copy)]
pub(super) struct LastName<'u> {
    pub at: u32,
    pub text: &'u str,
    pub qualifier: Option<&'u str>,
    pub arguments: Option<Cursor<'u>>,
}

/// A class, union or enum, whether it is defined here or only named.
pub(super) struct Tag<'u> {
    pub at: u32,
    pub keyword: &'u str,
    pub is_scoped: bool,
    pub name: Option<LastName<'u>>,
    pub attributes: Attributes<'u>,
    /// What follows the colon: the bases, or the underlying type.
    pub clause: Option<Cursor<'u>>,
    pub body: Option<Cursor<'u>>,
}

impl<'u> Scanner<'u> {
    pub fn word(&self) -> Word {
        Word::at(self.cursor, self.is_opencl)
    }

    pub fn skip_attributes(&mut self) {
        Attributes::default().read(&mut self.cursor, &mut Flags::default(), self.is_opencl);
    }

    /// A conversion function's name includes its type. Of `A::*`, the `*` is left.
    pub fn name(&mut self) -> Option<LastName<'u>> {
        self.cursor.eat("::");
        let mut qualifier = None;
        loop {
            if qualifier.is_some() {
                self.cursor.eat("template");
            }
            let at = self.cursor.at;
            let text = match self.word() {
                Word::Identifier => self.cursor.advance(),
                Word::Operator => {
                    self.cursor.advance();
                    overloaded_name(&mut self.cursor).unwrap_or_else(|| {
                        self.cursor.until_any(&["(", "{", ";"]);
                        CONVERSION
                    })
                }
                _ if self.cursor.eat("~") => {
                    self.cursor.skip();
                    DESTRUCTOR
                }
                _ => return None,
            };
            let arguments = self.angles();
            if !self.cursor.eat("::") || self.cursor.peek() == "*" {
                return Some(LastName { at, text, qualifier, arguments });
            }
            qualifier = Some(text);
        }
    }

    /// Steps over `<…>` where it can only be a template's list, and returns what it holds.
    ///
    /// A comparison inside, as in `enable_if<N < 4>`, opens more than is closed. Then the list ends at the first `>`
    /// that comes closest to closing all.
    pub fn angles(&mut self) -> Option<Cursor<'u>> {
        let (end, _) = closing_angle(self.cursor, false)?;
        let inside = Cursor { at: self.cursor.at + 1, end, ..self.cursor };
        self.cursor.at = end + 1;
        Some(inside)
    }

    /// Steps up to the `,` or `;` that ends an expression, and returns what it passed.
    pub fn expression(&mut self) -> Cursor<'u> {
        let start = self.cursor;
        while !matches!(self.cursor.peek(), "" | "," | ";" | "__global__") {
            let follows_name = self.cursor.kind() == TokenKind::Identifier;
            self.cursor.skip();
            if follows_name && let Some((end, 0)) = closing_angle(self.cursor, true) {
                self.cursor.at = end + 1;
            }
        }
        Cursor { end: self.cursor.at, ..start }
    }

    /// Steps over what, by its capitals and its place before more of a declaration, is a macro that was not defined.
    pub fn skip_macro(&mut self) -> bool {
        let mut ahead = *self;
        if !is_like_macro(ahead.cursor.advance()) {
            return false;
        }
        enclosed(&mut ahead.cursor, "(");
        let goes_on = match ahead.word() {
            Word::Identifier => !matches!(ahead.cursor.peek(), "override" | "final"),
            word => word.is_type() || matches!(word, Word::Flag(_) | Word::Operator),
        };
        if goes_on {
            *self = ahead;
        }
        goes_on
    }

    /// Whether the `(` after a lone name starts a declarator, as in `T (*p)[2]`, rather than a list.
    pub fn starts_inner_declarator(mut self) -> bool {
        let starts_with_pointer = matches!(self.cursor.peek_ahead(1), "*" | "&" | "&&");
        self.cursor.skip();
        match self.cursor.peek() {
            "(" | "[" => self.word() != Word::Attribute,
            "" | ";" | "," | "=" => starts_with_pointer,
            _ => false,
        }
    }

    /// Steps from the keyword over the name, or over the whole definition and the attributes after it.
    pub fn tag(&mut self) -> Tag<'u> {
        let (at, keyword) = (self.cursor.at, self.cursor.advance());
        let is_scoped = keyword == "enum" && self.word() == Word::Tag;
        self.cursor.at += u32::from(is_scoped);
        let mut attributes = Attributes::default();
        attributes.read(&mut self.cursor, &mut Flags::default(), self.is_opencl);
        self.skip_macro_before_tag_name(&mut attributes);
        let name = self.name();
        if self.cursor.peek() == "final" && matches!(self.cursor.peek_ahead(1), "{" | ":") {
            self.cursor.advance();
        }
        let clause = self.cursor.eat(":").then(|| self.cursor.until_any(&["{", ";"]));
        let body = enclosed(&mut self.cursor, "{");
        if body.is_some() {
            attributes.read(&mut self.cursor, &mut Flags::default(), self.is_opencl);
        }
        Tag { at, keyword, is_scoped, name, attributes, clause, body }
    }

    /// `class API Shape {…}` defines a class, but `struct RGB color{…}` a variable: only the first holds a `;`.
    fn skip_macro_before_tag_name(&mut self, attributes: &mut Attributes<'u>) {
        let mut after = *self;
        if after.word() != Word::Identifier {
            return;
        }
        after.cursor.advance();
        let has_arguments = enclosed(&mut after.cursor, "(").is_some();
        let call = Cursor { end: after.cursor.at, ..self.cursor };
        let mut ahead = after;
        let is_named = ahead.word() == Word::Identifier && ahead.cursor.peek() != "final" && ahead.name().is_some();
        if !is_named && !has_arguments {
            return;
        }
        ahead.cursor.eat("final");
        let has_bases = ahead.cursor.eat(":");
        if has_bases {
            ahead.cursor.until_any(&["{", ";"]);
        }
        let Some(body) = enclosed(&mut ahead.cursor, "{") else { return };
        if has_arguments || has_bases || body.range().any(|at| Cursor { at, ..body }.peek() == ";") {
            *self = after;
            // With arguments it most likely sets the alignment, so it is reported if the layout is needed.
            attributes.alignment = has_arguments.then_some(call).or(attributes.alignment);
        }
    }
}

/// For a cursor at `<`, the first `>` that leaves the fewest lists open, and how many those are.
fn closing_angle(mut cursor: Cursor<'_>, stops_at_assignment: bool) -> Option<(u32, u32)> {
    if !cursor.eat("<") {
        return None;
    }
    let (mut open, mut best, mut follows_name) = (1, None, false);
    while (1..=MAX_NESTING).contains(&open) {
        match cursor.peek() {
            "" | ";" | "operator" | "__global__" => break,
            "{" if behind(cursor) == ")" => break,
            "=" if stops_at_assignment => break,
            "<" if follows_name => open += 1,
            ">" if symbol(cursor).0 == ">=" => cursor.at += 1,
            ">" => {
                open -= 1;
                if best.is_none_or(|(_, fewest)| open < fewest) {
                    best = Some((cursor.at, open));
                }
            }
            _ => {}
        }
        follows_name = cursor.kind() == TokenKind::Identifier;
        cursor.skip();
    }
    best
}

fn is_like_macro(text: &str) -> bool {
    text.len() > 2 && text.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// [`Cursor::brackets`] for brackets that may be absent, without the cost of an error.
pub(super) fn enclosed<'u>(cursor: &mut Cursor<'u>, open: &str) -> Option<Cursor<'u>> {
    if cursor.peek() == open { cursor.brackets(open).ok() } else { None }
}

/// The text of the token before the cursor, even if that lies outside it.
pub(super) fn behind<'u>(cursor: Cursor<'u>) -> &'u str {
    cursor.at.checked_sub(1).map_or("", |at| Cursor { at, ..cursor.tokens.all() }.peek())
}
