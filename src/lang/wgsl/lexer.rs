//! Splits WGSL into tokens, just finely enough to find declarations, calls and loops. naga does the real parsing.

use std::ops::Range;

use super::limits::{branch_depth, chain_length};
use crate::lang::{Diagnostic, Text};

/// Far above real code, and below what would exhaust the stack of a parser.
pub(super) const DEEPEST_NESTING: usize = 100;
const OPERATORS: [&str; 15] =
    ["<<=", ">>=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "==", "<=", "->"];

pub(super) struct Tokens<'a> {
    pub text: &'a Text,
    spans: Vec<Range<usize>>,
    /// For each bracket, the one that it pairs with.
    partners: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a Text) -> Result<Self, Diagnostic> {
        let (source, mut spans, mut at) = (text.as_str(), Vec::new(), 0);
        while let Some(first) = source[at..].chars().next() {
            let rest = &source[at..];
            let until = |stop: fn(char) -> bool| rest.find(stop).unwrap_or(rest.len());
            let (length, is_token) = if is_blank(first) {
                (first.len_utf8(), false)
            } else if rest.starts_with("//") {
                (until(is_line_break), false)
            } else if rest.starts_with("/*") {
                (comment_length(rest).ok_or_else(|| text.error(at..at + 2, "this comment is never closed"))?, false)
            } else if is_word(first) {
                (until(|c| !is_word(c)), true)
            } else {
                (
                    OPERATORS.iter().find(|&operator| rest.starts_with(operator)).map_or(1, |operator| operator.len()),
                    true,
                )
            };
            spans.extend(is_token.then_some(at..at + length));
            at += length;
        }
        let mut tokens = Self { text, partners: vec![0; spans.len()], spans };
        tokens.pair_brackets()?;
        chain_length(&tokens, 0..tokens.len())?;
        branch_depth(&tokens, 0..tokens.len())?;
        Ok(tokens)
    }

    fn pair_brackets(&mut self) -> Result<(), Diagnostic> {
        let mut open = Vec::new();
        for index in 0..self.len() {
            match self.get(index) {
                "(" | "[" | "{" if open.len() == DEEPEST_NESTING => {
                    return Err(self.error(index, format!("brackets are nested more than {DEEPEST_NESTING} deep")));
                }
                "(" | "[" | "{" => open.push(index),
                close @ (")" | "]" | "}") => {
                    let pairs =
                        |&start: &usize| matches!((self.get(start), close), ("(", ")") | ("[", "]") | ("{", "}"));
                    let start =
                        open.pop().filter(pairs).ok_or_else(|| self.error(index, format!("unexpected `{close}`")))?;
                    (self.partners[start], self.partners[index]) = (index, start);
                }
                _ => {}
            }
        }
        open.pop().map_or(Ok(()), |start| Err(self.error(start, format!("this `{}` is never closed", self.get(start)))))
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// The token's text, which is empty past either end.
    pub fn get(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text.as_str()[span.clone()])
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.get(index.wrapping_sub(1))
    }

    /// The bytes of some tokens. No tokens stand for the place before the first.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let end_of_text = self.text.as_str().len();
        let start = self.spans.get(tokens.start).map_or(end_of_text, |span| span.start);
        start..if tokens.is_empty() {
            start
        } else {
            self.spans.get(tokens.end - 1).map_or(end_of_text, |span| span.end)
        }
    }

    pub fn partner(&self, bracket: usize) -> usize {
        self.partners[bracket]
    }

    /// The token after `index` and, if that opens a bracket, after all that it holds.
    pub fn skip(&self, index: usize) -> usize {
        if matches!(self.get(index), "(" | "[" | "{") { self.partner(index) + 1 } else { index + 1 }
    }

    /// The first `wanted` from `index` on that is in no further bracket, or the end.
    pub fn find(&self, index: usize, wanted: &str) -> usize {
        self.find_among(index..self.len(), wanted)
    }

    pub fn find_among(&self, Range { start: mut index, end }: Range<usize>, wanted: &str) -> usize {
        while index < end && self.get(index) != wanted {
            index = self.skip(index);
        }
        index.min(end)
    }

    /// The parts of a bracket's contents between its `separator`s.
    pub fn split(&self, open: usize, separator: &str) -> Vec<Range<usize>> {
        let (close, mut parts, mut start, mut index) = (self.partner(open), Vec::new(), open + 1, open + 1);
        while index < close {
            if self.get(index) == separator {
                parts.push(start..index);
                start = index + 1;
            }
            // `array<f32, 4>` is the one type whose template has a comma.
            index = if self.get(index) == "array" && self.get(index + 1) == "<" {
                self.find_among(index..close, "(")
            } else {
                self.skip(index)
            };
        }
        parts.extend((start < close).then_some(start..close));
        parts
    }

    pub fn error(&self, index: usize, message: impl Into<String>) -> Diagnostic {
        self.text.error(self.span(index..index + 1), message)
    }
}

/// Anything beyond ASCII may be part of an identifier. naga refuses what is not.
pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !is_blank(c)
}

/// WGSL counts the marks of direction too.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// WGSL's block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    let (bytes, mut depth, mut at) = (text.as_bytes(), 0, 0);
    loop {
        let step = match bytes.get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
        if depth == 0 {
            return Some(at);
        }
    }
}
