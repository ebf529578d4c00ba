//! Preprocessed tokens, and the cursors through which everything later reads them.

use std::ops::Range;

use super::preprocess::{Place, Places};
use crate::lang::{Diagnostic, Mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// Keywords too.
    Identifier,
    Number,
    /// With its prefix and quotes, as is a string.
    Character,
    String,
    Punctuation,
    /// A stray character or an unterminated literal: an error only if the parser meets it.
    Other,
    /// What a cursor gives past its end. Its text is empty.
    End,
}

/// `>` is always a token by itself, since it may close template arguments: `>>=` is three that are `joined`.
#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// In [`Tokens::text`].
    pub text: Range<u32>,
    /// It is a `>` that the lexer read as one operator with the next token.
    pub joined: bool,
    pub place: Place,
    /// For `(`, `[` and `{`, the index of the token that closes it. The preprocessor refuses unbalanced brackets.
    pub partner: u32,
}

pub(super) struct Tokens {
    pub text: String,
    pub list: Vec<Token>,
    pub places: Places,
}

/// Indexes of tokens.
pub(super) type TokenRange = Range<u32>;

impl Tokens {
    pub fn all(&self) -> Cursor<'_> {
        self.cursor(0..self.list.len() as u32)
    }

    pub fn cursor(&self, range: TokenRange) -> Cursor<'_> {
        Cursor { tokens: self, at: range.start, end: range.end }
    }
}

/// One token, as the place of an error.
#[derive(Clone, Copy)]
pub(super) struct At<'u> {
    pub tokens: &'u Tokens,
    pub index: u32,
}

impl At<'_> {
    fn place(self) -> Option<Place> {
        self.tokens.list.get(self.index as usize).or(self.tokens.list.last()).map(|token| token.place)
    }

    /// Points at the token, and at each macro that it came through.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let marks = self.place().map(|place| self.tokens.places.marks(place)).unwrap_or_default();
        Diagnostic { message: message.into(), marks, notes: Vec::new() }
    }

    /// A second place for an error, in the user's own text.
    pub fn mark(self, label: impl Into<String>) -> Option<Mark> {
        let first = self.tokens.places.marks(self.place().filter(|_| !self.is_built_in())?).into_iter().next()?;
        Some(Mark { label: label.into(), ..first })
    }

    /// For code that is valid, but that texfetch cannot run.
    pub fn unsupported(self, feature: impl std::fmt::Display) -> Diagnostic {
        self.error(format!("not supported: {feature}"))
    }

    /// Whether it lies in one of texfetch's own headers, and was not put there by a macro that the user called.
    pub fn is_built_in(self) -> bool {
        self.place().is_some_and(|place| self.tokens.places.is_built_in(place))
    }
}

/// The tokens from `at` up to `end`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'u> {
    pub tokens: &'u Tokens,
    pub at: u32,
    pub end: u32,
}

impl<'u> Cursor<'u> {
    pub fn is_empty(&self) -> bool {
        self.at >= self.end
    }

    pub fn range(&self) -> TokenRange {
        self.at..self.end
    }

    /// The text of each token that is left.
    pub fn words(self) -> impl Iterator<Item = &'u str> {
        self.range().map(move |at| Self { at, ..self }.peek())
    }

    pub fn here(&self) -> At<'u> {
        At { tokens: self.tokens, index: self.at }
    }

    #[inline]
    pub fn token(&self, ahead: u32) -> Option<&'u Token> {
        (self.at + ahead < self.end).then(|| &self.tokens.list[(self.at + ahead) as usize])
    }

    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.token(0).map_or(TokenKind::End, |token| token.kind)
    }

    #[inline]
    pub fn peek(&self) -> &'u str {
        self.peek_ahead(0)
    }

    #[inline]
    pub fn peek_ahead(&self, ahead: u32) -> &'u str {
        self.token(ahead).map_or("", |token| &self.tokens.text[token.text.start as usize..token.text.end as usize])
    }

    #[inline]
    pub fn advance(&mut self) -> &'u str {
        let text = self.peek();
        self.at += u32::from(!self.is_empty());
        text
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += u32::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("`{text}`"))) }
    }

    pub fn expected(&self, what: impl std::fmt::Display) -> Diagnostic {
        self.here().error(format!("expected {what}"))
    }

    /// Steps over one token, or over a pair of brackets with all between.
    pub fn skip(&mut self) {
        self.at = match self.token(0) {
            Some(token) if matches!(self.peek(), "(" | "[" | "{") => (token.partner + 1).min(self.end),
            Some(_) => self.at + 1,
            None => self.at,
        };
    }

    /// Steps over the brackets that `open` starts, and returns what they hold.
    pub fn brackets(&mut self, open: &str) -> Result<Self, Diagnostic> {
        let inside = Self { at: self.at + 1, end: self.token(0).map_or(0, |token| token.partner), ..*self };
        if self.peek() != open {
            return Err(self.expected(format_args!("`{open}`")));
        }
        self.skip();
        Ok(inside)
    }

    /// Steps up to the next `text` outside brackets, or to the end, and returns what it passed.
    pub fn until(&mut self, text: &str) -> Self {
        self.until_any(&[text])
    }

    pub fn until_any(&mut self, texts: &[&str]) -> Self {
        let start = self.at;
        while !self.is_empty() && !texts.contains(&self.peek()) {
            self.skip();
        }
        Self { at: start, end: self.at, ..*self }
    }
}
