//! How statements are cut.

use super::{CUDA, check, own, spelled, tokens};
use crate::lang::c::syntax::{Statement, statement};
use crate::lang::c::tokens::Cursor;

fn statements(mut cursor: Cursor<'_>) -> String {
    let mut printed = Vec::new();
    while !cursor.is_empty() {
        let (kind, parts) = match statement(&mut cursor) {
            Ok(Statement::Compound(body)) => ("block", vec![body]),
            Ok(Statement::If { is_constexpr, initial, condition, then, otherwise }) => (
                if is_constexpr { "pick" } else { "if" },
                [initial, condition, then].into_iter().chain(otherwise).collect(),
            ),
            Ok(Statement::For { initial, condition, step, body }) => ("for", vec![initial, condition, step, body]),
            Ok(Statement::RangeFor { declaration, range, body }) => ("each", vec![declaration, range, body]),
            Ok(Statement::Do { body, condition }) => ("do", vec![body, condition]),
            Ok(Statement::Switch { initial, value, body }) => ("switch", vec![initial, value, body]),
            Ok(Statement::Case(value)) => ("case", Vec::from_iter(value)),
            Ok(Statement::Break) => ("break", Vec::new()),
            Ok(Statement::Continue) => ("continue", Vec::new()),
            Ok(Statement::Return(value)) => ("return", vec![value]),
            Ok(Statement::Simple(tokens)) => ("", vec![tokens]),
            Ok(Statement::Goto(label)) => ("goto", vec![label]),
            Ok(Statement::Assembly(tokens)) => ("asm", vec![tokens]),
            Ok(Statement::Unsupported(feature)) => (feature, Vec::new()),
            Err(error) => return format!("! {}", error.message()),
        };
        let parts: Vec<_> = parts.into_iter().map(|part| spelled(part).replace(' ', "")).collect();
        printed.push(format!("{kind}<{}>", parts.join("|")));
    }
    printed.join(" ")
}

#[test]
fn statements_are_cut_into_their_parts() {
    let too_deep = format!("{};", "if (a) ".repeat(300));
    let cases = [
        ("a = {1}; ; { b; } return; break; continue;", "<a={1}> <> block<b;> return<> break<> continue<>"),
        ("if (a) if (b) c; else d; e;", "if<|a|if(b)c;elsed;> <e>"),
        ("if constexpr (a; b) {} else if (c) d; else e; f;", "pick<a|b|{}|if(c)d;elsee;> <f>"),
        ("if (a) do b; while (c); else for (;;) d;", "if<|a|dob;while(c);|for(;;)d;>"),
        ("for (a; b ? c : d; e) f; while (g) {}", "for<a|b?c:d|e|f;> for<|g||{}>"),
        ("for (a : {b, c}) d; do e; while (f);", "each<a|{b,c}|d;> do<e;|f>"),
        ("switch (a) { b; } switch (c) case 1: d;", "switch<|a|b;> switch<|c|case1:d;>"),
        ("case a ? b : c: default: [[fallthrough]]; x: y; z:", "case<a?b:c> case<> <> <y> <>"),
        ("__attribute__((unused)) a; [[gnu::aligned(8)]] b;", "<a> <[[gnu::aligned(8)]]b>"),
        ("goto a; asm volatile(\"\" : :); try {} catch (...) {}", "goto<a> asm<volatile(\"\"::)> exceptions<>"),
        ("a = 1", "! expected `;`"),
        ("if () a;", "! expected an expression"),
        ("if (a)", "! expected a statement"),
        ("for (a; b) c;", "! expected `;`"),
        ("do a; b;", "! expected `while`"),
        (&too_deep, "! statements are nested more than 256 deep"),
    ];
    check(CUDA, &cases, statements);
}

#[test]
fn a_long_chain_of_else_if_is_followed_to_its_end() {
    let tokens = tokens(CUDA, &format!("{} last; next;", "if (a) b; else ".repeat(20_000)));
    let (mut cursor, mut links) = (own(&tokens), 0);
    while let Ok(Statement::If { otherwise: Some(otherwise), .. }) = statement(&mut { cursor }) {
        (cursor, links) = (otherwise, links + 1);
    }
    assert_eq!((links, spelled(cursor).as_str()), (20_000, "last ;"));
}
