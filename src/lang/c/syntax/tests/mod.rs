//! Tests that go from source text to a printed form of the syntax.

mod outliner;
mod parser;
mod print;
mod statement;

use crate::lang::c::preprocess::preprocess;
use crate::lang::c::source::Source;
use crate::lang::c::tokens::{At, Cursor, Tokens};

const CUDA: &str = "test.cu";
const OPENCL: &str = "test.cl";

fn tokens(file: &str, text: &str) -> Tokens {
    preprocess(&Source::text(file, text)).unwrap_or_else(|error| panic!("{text}: {error}")).tokens
}

/// The tokens after those of the built-in headers.
fn own(tokens: &Tokens) -> Cursor<'_> {
    let built_in = tokens.all().range().rfind(|&index| At { tokens, index }.is_built_in());
    Cursor { at: built_in.map_or(0, |index| index + 1), ..tokens.all() }
}

/// The tokens with spaces between them.
fn spelled(cursor: Cursor<'_>) -> String {
    cursor.range().map(|at| Cursor { at, ..cursor }.peek()).collect::<Vec<_>>().join(" ")
}

/// Runs every case, and reports all that differ.
#[track_caller]
fn check(file: &str, cases: &[(&str, &str)], run: impl Fn(Cursor<'_>) -> String) {
    let mut failures = String::new();
    for (text, expected) in cases {
        let found = run(own(&tokens(file, text)));
        if found != *expected {
            failures += &format!("\n{text}\n   found: {found}\nexpected: {expected}\n");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
