//! Small random changes to a text, most of which keep it close to valid.

use std::ops::Range;

use crate::random::Random;

const LONGEST_TEXT: usize = 100_000;
const NUMBERS: &str = "0 1 2 3 4 7 8 16 31 32 33 63 64 65 255 256 1023 1025 65535 65536 16777216 1073741824 2147483647 \
    2147483648 4294967295 4294967296 9223372036854775807 9223372036854775808 18446744073709551615 -1 -2147483648 \
    -9223372036854775808 0.5 -0.0 1e38 1e39 1e-45 1e308 1e999";
const CHARACTERS: &str = "(){}[]<>,;:.\"'\\#@$/*&=-?~ \n\r\t\0é\u{feff}\u{2028}\u{1f600}";

/// The vocabulary of a language.
pub struct Words {
    /// Each line is a class of words, any of which can stand for another.
    pub classes: &'static str,
    /// Each line can be put between two statements. `$` stands for a word of the text, and `¶` for a line break.
    pub phrases: &'static str,
}

/// `text` with one to a few changes, some of which take a part of `donor`.
pub fn mutate(random: &mut Random, text: &str, donor: &str, words: &Words) -> String {
    let (mut tokens, donor) = (split(text), split(donor));
    for _ in 0..random.pick(&[1, 1, 1, 2, 2, 4]) {
        let (range, replacement) = change(random, &tokens, &donor, words);
        tokens.splice(range, replacement);
    }
    let mut text = tokens.concat();
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text
}

/// The tokens to replace, and with what.
fn change<'a>(random: &mut Random, own: &[&'a str], donor: &[&'a str], words: &Words) -> (Range<usize>, Vec<&'a str>) {
    let class_of = |word: &str| words.classes.lines().find(|line| line.split_whitespace().any(|it| it == word));
    let one_of = |random: &mut Random, list: &'static str| random.pick(&Vec::from_iter(list.split_whitespace()));
    let source = if random.one_in(3) { donor } else { own };
    let (anywhere, between) = (span(random, own), statement(random, own).start);
    match random.below(16) {
        0..4 => {
            let at = find(random, own, |token| class_of(token).is_some());
            let class = class_of(&own[at.clone()].concat()).unwrap_or(words.classes);
            (at, vec![one_of(random, class)])
        }
        4 | 5 => (find(random, own, |token| token.starts_with(char::is_numeric)), vec![one_of(random, NUMBERS)]),
        6 | 7 => (find(random, own, is_word), source[find(random, source, is_word)].to_vec()),
        8 => (between..between, source[statement(random, source)].to_vec()),
        9 | 10 => {
            let phrase = split(random.pick(&Vec::from_iter(words.phrases.lines())).trim());
            let filled = phrase.into_iter().flat_map(|token| match token {
                "$" => own[find(random, own, is_word)].to_vec(),
                "¶" => vec!["\n"],
                other => vec![other],
            });
            (between..between, filled.collect())
        }
        11 => (if random.one_in(2) { anywhere } else { statement(random, own) }, Vec::new()),
        12 => (bracketed(random, own), source[bracketed(random, source)].to_vec()),
        13 => (anywhere, source[span(random, source)].to_vec()),
        14 => (anywhere.clone(), own[anywhere].repeat(random.pick(&[2, 2, 2, 3, 90, 3000]))),
        _ if random.one_in(8) => (anywhere.start..own.len(), Vec::new()),
        _ if random.one_in(2) => (anywhere.start..anywhere.start, vec![" ", one_of(random, words.classes), " "]),
        _ => {
            let characters = Vec::from_iter(CHARACTERS.split_inclusive(|_| true));
            (anywhere.start..anywhere.start, vec![random.pick(&characters)])
        }
    }
}

/// Words, runs of operators, runs of spaces, and single other characters.
fn split(mut text: &str) -> Vec<&str> {
    let kind = |character: char| match character {
        _ if character.is_alphanumeric() || character == '_' => Some(0),
        '+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '<' | '>' | '=' | '!' => Some(1),
        ' ' => Some(2),
        _ => None,
    };
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |own| text.find(|next| kind(next) != Some(own)).unwrap_or(text.len());
        let (token, rest) = text.split_at(kind(first).map_or(first.len_utf8(), run));
        tokens.push(token);
        text = rest;
    }
    tokens
}

fn is_word(token: &str) -> bool {
    token.starts_with(|character: char| character.is_alphanumeric() || character == '_')
}

/// One token that is `wanted`, or none if a search finds none.
fn find(random: &mut Random, tokens: &[&str], wanted: impl Fn(&str) -> bool) -> Range<usize> {
    let mut places = std::iter::repeat_with(|| random.below(tokens.len() + 1)).take(200);
    places.find(|&at| tokens.get(at).is_some_and(|token| wanted(token))).map_or(0..0, |at| at..at + 1)
}

fn span(random: &mut Random, tokens: &[&str]) -> Range<usize> {
    let start = random.below(tokens.len() + 1);
    start..tokens.len().min(start + random.pick(&[1, 1, 2, 3, 5, 12]))
}

/// From the end of one statement or line to the end of the next.
fn statement(random: &mut Random, tokens: &[&str]) -> Range<usize> {
    let end = random.pick(&[";", ";", "\n"]);
    let start = find(random, tokens, |token| token == end || token == "{").end;
    start..tokens[start..].iter().position(|&token| token == end).map_or(start, |length| start + length + 1)
}

/// What a pair of brackets holds.
fn bracketed(random: &mut Random, tokens: &[&str]) -> Range<usize> {
    let (start, mut depth) = (find(random, tokens, |token| matches!(token, "(" | "[" | "{")).end, 0);
    let length = tokens[start..].iter().position(|&token| {
        depth += i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"));
        depth < 0
    });
    start..start + length.unwrap_or(0)
}
