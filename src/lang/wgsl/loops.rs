//! Gives a counter to each loop that is not plainly finite, so that it ends in an error rather than a hang.
//!
//! naga's own bound is slower, and is reached silently.

use std::ops::Range;

use super::lexer::Tokens;
use super::module::Edit;

/// Returns whether there is any loop.
pub(super) fn bound(tokens: &Tokens<'_>, limit: u32, edits: &mut Vec<Edit>) -> bool {
    let loops: Vec<_> =
        (0..tokens.len()).filter(|&index| matches!(tokens.get(index), "loop" | "while" | "for")).collect();
    for (&keyword, next) in loops.iter().zip(loops.iter().copied().skip(1).chain([tokens.len()])) {
        let brace = tokens.find_among(keyword..next, "{");
        if brace == next || counts_to_a_bound(tokens, keyword, brace) {
            continue;
        }
        let turns = format!("tf_turns_{keyword}");
        edits.push(Edit::text(tokens.span(keyword..keyword), format!("var {turns} = 0u; ")));
        let check = format!("{{ if {turns} == {limit}u {{ tf_stop_loop(); break; }} {turns}++;");
        edits.push(Edit::text(tokens.span(brace..brace + 1), check));
    }
    !loops.is_empty()
}

/// Recognises `for (var i = …; i < …; i++)` where nothing else can change `i`. It ends by the largest integer.
fn counts_to_a_bound(tokens: &Tokens<'_>, keyword: usize, brace: usize) -> bool {
    if tokens.get(keyword) != "for" || tokens.get(keyword + 1) != "(" {
        return false;
    }
    let [start, condition, step] = &tokens.split(keyword + 1, ";")[..] else { return false };
    let words = |range: &Range<usize>| range.clone().map(|index| tokens.get(index)).collect::<Vec<_>>();
    let counter = tokens.get(start.start + 1);
    let rest = condition.start + 2..condition.end;
    tokens.get(start.start) == "var"
        && words(step) == [counter, "++"]
        && words(condition).starts_with(&[counter, "<"])
        && tokens.get(rest.start) != "<"
        && !words(&rest).iter().any(|word| matches!(*word, "|" | "==" | "!"))
        && !rest
            .chain(brace..tokens.partner(brace))
            .any(|index| tokens.get(index) == counter && may_change(tokens, index))
}

fn may_change(tokens: &Tokens<'_>, index: usize) -> bool {
    let before = (0..index).rev().map(|at| tokens.get(at)).find(|&word| word != "(");
    let after = (index + 1..).map(|at| tokens.get(at)).find(|&word| word != ")").unwrap_or_default();
    before == Some("&") || matches!(after, "++" | "--") || after.ends_with('=') && !matches!(after, "==" | "<=")
}
