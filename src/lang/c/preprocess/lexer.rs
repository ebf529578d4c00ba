//! Splits a file into preprocessing tokens, on demand. It never fails: what it cannot read is a token of kind `Other`.

use std::sync::Arc;

use super::Place;
use super::file::File;
use super::symbols::{Symbol, Symbols};
use crate::lang::c::tokens::TokenKind;

/// A token while it is preprocessed. Unlike in the output, `>>` and `>=` are whole.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub kind: TokenKind,
    pub symbol: Symbol,
    pub place: Place,
    /// White space comes before it.
    pub spaced: bool,
    /// It named a macro during that macro's own replacement, and so never expands.
    pub painted: bool,
}

impl Piece {
    pub fn is(&self, character: u8) -> bool {
        self.symbol == Symbol::ascii(character)
    }
}

pub(super) struct Lexer {
    pub file: Arc<File>,
    /// The place of a comment that the file's end cut short.
    pub open_comment: Option<Place>,
    start: Place,
    at: usize,
    spaced: bool,
    starts_line: bool,
}

impl Lexer {
    pub fn new(file: Arc<File>, start: Place) -> Self {
        Self { file, open_comment: None, start, at: 0, spaced: true, starts_line: true }
    }

    pub fn place(&self) -> Place {
        self.start.plus(self.at)
    }

    /// The first byte of the next token, on whichever line.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.peek_in_line() {
                None if self.at < self.file.text().len() => self.at += 1,
                found => return found,
            }
            (self.spaced, self.starts_line) = (true, true);
        }
    }

    fn peek_in_line(&mut self) -> Option<u8> {
        let text = self.file.text();
        loop {
            self.at += match text.as_bytes()[self.at..] {
                [] | [b'\n', ..] => return None,
                [b' ' | b'\t' | 0x0b | 0x0c | 0, ..] => 1,
                [b'/', b'/', ..] => line_length(&text[self.at..]),
                [b'/', b'*', ..] => comment_length(&text[self.at..]).unwrap_or_else(|| {
                    self.open_comment = Some(self.start.plus(self.at));
                    text.len() - self.at
                }),
                // A no-break space, an ideographic space and a byte order mark come with pasted code.
                [0xc2, 0xa0, ..] => 2,
                [0xe3, 0x80, 0x80, ..] | [0xef, 0xbb, 0xbf, ..] => 3,
                [first, ..] => return Some(first),
            };
            self.spaced = true;
        }
    }

    /// Steps over the `#` of a directive, if one is next, and returns its place.
    pub fn directive(&mut self) -> Option<Place> {
        (self.peek() == Some(b'#') && self.starts_line).then(|| {
            let place = self.place();
            self.advance(1);
            place
        })
    }

    #[inline(always)]
    pub fn next_in_line(&mut self, symbols: &mut Symbols) -> Option<Piece> {
        self.peek_in_line()?;
        let rest = &self.file.text()[self.at..];
        let (kind, length) = scan(rest);
        let symbol = symbols.intern(&rest[..length]);
        let piece = Piece { kind, symbol, place: self.place(), spaced: self.spaced, painted: false };
        self.advance(length);
        Some(piece)
    }

    /// Returns what it passed, without the white space around it.
    pub fn skip_line(&mut self) -> &str {
        self.peek_in_line();
        let mut passed = self.at..self.at;
        while self.peek_in_line().is_some() {
            self.advance(scan(&self.file.text()[self.at..]).1);
            passed.end = self.at;
        }
        &self.file.text()[passed]
    }

    /// Reads `"name"` or `<name>` with its delimiters. Neither escapes nor comments count in it.
    pub fn header_name(&mut self) -> Option<String> {
        let close = match self.peek_in_line()? {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        let rest = &self.file.text()[self.at..];
        let name = rest[..rest[1..line_length(rest)].find(close)? + 2].to_owned();
        self.advance(name.len());
        Some(name)
    }

    fn advance(&mut self, length: usize) {
        self.at += length;
        (self.spaced, self.starts_line) = (false, false);
    }
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn comment_length(text: &str) -> Option<usize> {
    text.match_indices('/').find(|&(at, _)| at > 2 && text.as_bytes()[at - 1] == b'*').map(|(at, _)| at + 1)
}

/// The kind and the length of the token that `text` starts with.
pub(super) fn scan(text: &str) -> (TokenKind, usize) {
    let punctuation = |length| (TokenKind::Punctuation, length);
    match *text.as_bytes() {
        [] => (TokenKind::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.., ..] => word(text),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b'?' | b'~', ..] => punctuation(1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(text.as_bytes())),
        [b'"' | b'\'', ..] => quoted(text, 0),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => punctuation(3),
        [b'-', b'>', ..] | [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => punctuation(2),
        [b'<' | b'>' | b'=' | b'!', b'=', ..] => punctuation(2),
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b':' | b'#'), second, ..] if first == second => {
            punctuation(2)
        }
        [b'@' | b'`' | b'\\' | ..=b' ' | 0x7f, ..] => (TokenKind::Other, 1),
        _ => punctuation(1),
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// An identifier, or a literal with a prefix.
fn word(text: &str) -> (TokenKind, usize) {
    let length = text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len());
    match text.as_bytes().get(length) {
        Some(b'"' | b'\'') if matches!(&text[..length], "L" | "u" | "U" | "u8") => quoted(text, length),
        Some(b'"') if matches!(&text[..length], "R" | "LR" | "uR" | "UR" | "u8R") => raw_string(text, length),
        Some(0x80..) => match text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$') {
            Some(0) => (TokenKind::Other, text.ceil_char_boundary(1)),
            end => (TokenKind::Identifier, end.unwrap_or(text.len())),
        },
        _ => (TokenKind::Identifier, length),
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += match bytes[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [b'\'', next, ..] if next.is_ascii_alphanumeric() => 2,
            [next, ..] if is_word_byte(next) || next == b'.' => 1,
            _ => return length,
        };
    }
}

/// A quote that is not closed takes the rest of its line, so that prose in a skipped group does no harm.
fn quoted(text: &str, prefix: usize) -> (TokenKind, usize) {
    let (bytes, mut length) = (text.as_bytes(), prefix + 1);
    let kind = if bytes[prefix] == b'"' { TokenKind::String } else { TokenKind::Character };
    loop {
        length += match bytes[length..] {
            [] | [b'\n', ..] => return (TokenKind::Other, length),
            [next, ..] if next == bytes[prefix] => return (kind, length + 1),
            [b'\\', next, ..] if next != b'\n' => 2,
            _ => 1,
        };
    }
}

fn raw_string(text: &str, prefix: usize) -> (TokenKind, usize) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = &text[prefix + 1..];
    let mut delimiter = rest.bytes().take(LONGEST_DELIMITER + 1).take_while(u8::is_ascii_graphic);
    let Some(open) = delimiter.position(|byte| byte == b'(') else { return (TokenKind::Identifier, prefix) };
    let close = format!("){}\"", &rest[..open]);
    match rest[open..].find(&close) {
        Some(at) => (TokenKind::String, prefix + 1 + open + at + close.len()),
        None => (TokenKind::Other, text.len()),
    }
}
