//! Refuses what would exhaust the stack, the time or the memory of naga or of a driver.
//!
//! They walk expressions, statements, types and calls by recursion, and write every call and every field out.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::declarations::Declaration;
use super::lexer::{DEEPEST_NESTING, Tokens, is_word};
use crate::lang::Diagnostic;

/// Each operator of a chain is a level of a tree.
const LONGEST_CHAIN: usize = 500;
/// naga nests each `else` in braces, of which Metal's compiler and DXC take 256.
const MOST_BRANCHES: usize = 200;
const MOST_EXPANDED_TOKENS: usize = 4_000_000;

/// The most operators above any operand among `range`.
pub(super) fn chain_length(tokens: &Tokens<'_>, range: Range<usize>) -> Result<usize, Diagnostic> {
    let (mut longest, mut operators, mut inner, mut index) = (0, 0, 0, range.start);
    while index < range.end {
        match tokens.get(index) {
            "," | ";" => (operators, inner) = (0, 0),
            "{" => {
                (operators, inner, longest) =
                    (0, 0, longest.max(chain_length(tokens, index + 1..tokens.partner(index))?))
            }
            "(" => inner = inner.max(chain_length(tokens, index + 1..tokens.partner(index))?),
            "[" => {
                (operators, inner) = (operators + 1, inner.max(chain_length(tokens, index + 1..tokens.partner(index))?))
            }
            "." if tokens.before(index).ends_with(|c: char| c.is_ascii_digit())
                && !tokens.get(index + 1).starts_with(char::is_alphabetic) => {}
            other => operators += usize::from(!other.starts_with(is_word)),
        }
        if operators + inner > LONGEST_CHAIN {
            return Err(tokens.error(
                index,
                format!("an expression chains more than {LONGEST_CHAIN} operators: split it with `let`"),
            ));
        }
        (longest, index) = (longest.max(operators + inner), tokens.skip(index));
    }
    Ok(longest)
}

/// The most blocks and `else` branches around any statement among `range`.
pub(super) fn branch_depth(tokens: &Tokens<'_>, range: Range<usize>) -> Result<usize, Diagnostic> {
    let (mut deepest, mut arms, mut index) = (0, 0, range.start);
    while index < range.end {
        if tokens.get(index) == "{" {
            arms += 1;
            deepest = deepest.max(arms + branch_depth(tokens, index + 1..tokens.partner(index))?);
            if deepest > MOST_BRANCHES {
                return Err(
                    tokens.error(index, format!("an `if` chains more than {MOST_BRANCHES} branches: use `switch`"))
                );
            }
            if tokens.get(tokens.skip(index)) != "else" {
                arms = 0;
            }
        }
        index = tokens.skip(index);
    }
    Ok(deepest)
}

/// Follows the names by which declarations use each other.
pub(super) fn check_uses(tokens: &Tokens<'_>, declarations: &[Declaration<'_>]) -> Result<(), Diagnostic> {
    let by_name = declarations.iter().map(|declaration| (declaration.name, (declaration, None))).collect();
    let mut walk = Walk { tokens, by_name };
    declarations.iter().try_for_each(|declaration| walk.measure(declaration.name, 1).map(drop))
}

#[derive(Clone, Copy, Default)]
struct Measure {
    /// The declarations in the longest chain that it starts.
    height: usize,
    /// Of a function with those that it calls, or of a type with those that it holds.
    tokens: usize,
}

struct Walk<'a> {
    tokens: &'a Tokens<'a>,
    by_name: FxHashMap<&'a str, (&'a Declaration<'a>, Option<Measure>)>,
}

impl<'a> Walk<'a> {
    fn measure(&mut self, name: &'a str, depth: usize) -> Result<Measure, Diagnostic> {
        let (tokens, (declaration, known)) = (self.tokens, self.by_name[name]);
        let refuse = |message| Err(tokens.error(declaration.tokens.start, message));
        if depth + known.map_or(0, |known| known.height.saturating_sub(1)) > DEEPEST_NESTING {
            return refuse(format!("declarations use each other more than {DEEPEST_NESTING} deep"));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        // A cycle adds nothing here, and naga refuses it.
        self.by_name.insert(name, (declaration, Some(Measure::default())));
        let mut whole = Measure { height: 1, tokens: declaration.tokens.len() };
        for index in declaration.tokens.clone() {
            let Some(&(used, _)) = self.by_name.get(tokens.get(index)) else { continue };
            let is_field = tokens.before(index) == "." || tokens.get(index + 1) == ":";
            if is_field || used.keyword == "fn" && tokens.get(index + 1) != "(" {
                continue;
            }
            let part = self.measure(used.name, depth + 1)?;
            let is_written_out =
                matches!((declaration.keyword, used.keyword), ("fn", "fn") | ("struct" | "alias", "struct" | "alias"));
            whole.height = whole.height.max(1 + part.height);
            whole.tokens += if is_written_out { part.tokens } else { 0 };
            if whole.tokens > MOST_EXPANDED_TOKENS {
                return refuse(format!(
                    "written out with all that it uses, `{name}` has over {MOST_EXPANDED_TOKENS} tokens"
                ));
            }
        }
        self.by_name.insert(name, (declaration, Some(whole)));
        Ok(whole)
    }
}
