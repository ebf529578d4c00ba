//! Cuts statements into their parts by brackets and keywords alone.

use super::attributes::Attributes;
use super::scanner::{behind, enclosed};
use super::{Flags, MAX_NESTING, Statement};
use crate::lang::Diagnostic;
use crate::lang::c::tokens::{Cursor, TokenKind};

/// Cuts one statement off the cursor.
pub fn statement<'u>(cursor: &mut Cursor<'u>) -> Result<Statement<'u>, Diagnostic> {
    // Such a cursor holds just one branch. Not looking for its end again keeps a chain of `else if` linear.
    let is_else_branch = behind(*cursor) == "else";
    skip_labels_and_attributes(cursor);
    match cursor.peek() {
        "" => Ok(Statement::Simple(*cursor)),
        "{" => cursor.brackets("{").map(Statement::Compound),
        "if" => {
            cursor.advance();
            let is_constexpr = cursor.eat("constexpr");
            let (initial, condition) = initial_and_value(cursor)?;
            let then = branch(cursor)?;
            let otherwise = match cursor.eat("else") {
                true if is_else_branch => Some(std::mem::replace(cursor, Cursor { at: cursor.end, ..*cursor })),
                true => Some(branch(cursor)?),
                false => None,
            };
            Ok(Statement::If { is_constexpr, initial, condition, then, otherwise })
        }
        "while" => {
            cursor.advance();
            let condition = not_empty(cursor.brackets("(")?)?;
            let nothing = Cursor { end: condition.at, ..condition };
            Ok(Statement::For { initial: nothing, condition, step: nothing, body: branch(cursor)? })
        }
        "for" => for_loop(cursor),
        "do" => {
            cursor.advance();
            Ok(Statement::Do { body: branch(cursor)?, condition: do_condition(cursor)? })
        }
        "switch" => {
            cursor.advance();
            let (initial, value) = initial_and_value(cursor)?;
            let body = enclosed(cursor, "{").map_or_else(|| branch(cursor), Ok)?;
            Ok(Statement::Switch { initial, value, body })
        }
        "case" | "default" => case_label(cursor).map(Statement::Case),
        "break" | "continue" => {
            let statement = if cursor.advance() == "break" { Statement::Break } else { Statement::Continue };
            cursor.expect(";").map(|()| statement)
        }
        "return" => {
            cursor.advance();
            up_to_semicolon(cursor).map(Statement::Return)
        }
        "else" => Err(cursor.here().error("this `else` follows no `if`")),
        "goto" | "asm" | "__asm" | "__asm__" => {
            let kind = if cursor.advance() == "goto" { Statement::Goto } else { Statement::Assembly };
            up_to_semicolon(cursor).map(kind)
        }
        _ if skip_try(cursor) => Ok(Statement::Unsupported("exceptions")),
        _ => up_to_semicolon(cursor).map(Statement::Simple),
    }
}

/// The named labels of the next statement.
pub fn labels(mut cursor: Cursor<'_>) -> Vec<&str> {
    std::iter::from_fn(|| is_at_label(cursor).then(|| [cursor.advance(), cursor.advance()][0])).collect()
}

fn is_at_label(cursor: Cursor<'_>) -> bool {
    cursor.kind() == TokenKind::Identifier && cursor.peek() != "default" && cursor.peek_ahead(1) == ":"
}

/// An attribute that says where a variable lies or how it is aligned stays, for the parser of its declaration.
fn skip_labels_and_attributes(cursor: &mut Cursor<'_>) {
    loop {
        match (cursor.peek(), cursor.peek_ahead(1)) {
            ("[", "[") | ("__attribute__", _) => {
                let (mut after, mut attributes, mut flags) = (*cursor, Attributes::default(), Flags::default());
                attributes.read_one(&mut after, &mut flags);
                if attributes.alignment.is_some() || attributes.retyping.is_some() || flags != Flags::default() {
                    return;
                }
                *cursor = after;
            }
            _ if is_at_label(*cursor) => cursor.at += 2,
            _ => return,
        }
    }
}

fn for_loop<'u>(cursor: &mut Cursor<'u>) -> Result<Statement<'u>, Diagnostic> {
    cursor.advance();
    let mut head = cursor.brackets("(")?;
    let mut range = head;
    let declaration = range.until(":");
    if { head }.until(";").end == head.end && range.eat(":") {
        return Ok(Statement::RangeFor { declaration, range: not_empty(range)?, body: branch(cursor)? });
    }
    let (initial, condition) = (up_to_semicolon(&mut head)?, up_to_semicolon(&mut head)?);
    Ok(Statement::For { initial, condition, step: head, body: branch(cursor)? })
}

/// `( [initial ;] value )`
fn initial_and_value<'u>(cursor: &mut Cursor<'u>) -> Result<(Cursor<'u>, Cursor<'u>), Diagnostic> {
    let mut inside = cursor.brackets("(")?;
    let first = inside.until(";");
    let (initial, value) = if inside.eat(";") { (first, inside) } else { (Cursor { end: first.at, ..first }, first) };
    Ok((initial, not_empty(value)?))
}

/// `while ( condition ) ;`
fn do_condition<'u>(cursor: &mut Cursor<'u>) -> Result<Cursor<'u>, Diagnostic> {
    cursor.expect("while")?;
    let condition = not_empty(cursor.brackets("(")?)?;
    cursor.expect(";").map(|()| condition)
}

fn case_label<'u>(cursor: &mut Cursor<'u>) -> Result<Option<Cursor<'u>>, Diagnostic> {
    if cursor.advance() == "default" {
        return cursor.expect(":").map(|()| None);
    }
    let (start, mut open_conditionals) = (*cursor, 0);
    loop {
        let end = cursor.until_any(&["?", ":", ";"]).end;
        if cursor.eat("?") {
            open_conditionals += 1;
            continue;
        }
        cursor.expect(":")?;
        if open_conditionals == 0 {
            return not_empty(Cursor { end, ..start }).map(Some);
        }
        open_conditionals -= 1;
    }
}

fn skip_try(cursor: &mut Cursor<'_>) -> bool {
    let is_try = cursor.peek() == "try" && cursor.peek_ahead(1) == "{";
    if is_try {
        cursor.advance();
        cursor.skip();
        while cursor.eat("catch") {
            cursor.skip();
            cursor.skip();
        }
    }
    is_try
}

fn up_to_semicolon<'u>(cursor: &mut Cursor<'u>) -> Result<Cursor<'u>, Diagnostic> {
    let tokens = cursor.until(";");
    cursor.expect(";").map(|()| tokens)
}

fn not_empty(cursor: Cursor<'_>) -> Result<Cursor<'_>, Diagnostic> {
    if cursor.is_empty() { Err(cursor.expected("an expression")) } else { Ok(cursor) }
}

/// A statement that has begun, and waits for the end of the one inside it.
enum Open {
    If,
    Do,
    Other,
}

/// Steps over one statement with its labels, and returns its tokens.
fn branch<'u>(cursor: &mut Cursor<'u>) -> Result<Cursor<'u>, Diagnostic> {
    let (start, mut open) = (*cursor, Vec::new());
    'statements: loop {
        if open.len() >= MAX_NESTING as usize {
            return Err(cursor.here().error(format!("statements are nested more than {MAX_NESTING} deep")));
        }
        skip_labels_and_attributes(cursor);
        match cursor.peek() {
            "" => return Err(cursor.expected("a statement")),
            keyword @ ("if" | "while" | "for" | "switch") => {
                cursor.advance();
                cursor.eat("constexpr");
                cursor.brackets("(")?;
                open.push(if keyword == "if" { Open::If } else { Open::Other });
                continue;
            }
            "do" => {
                cursor.advance();
                open.push(Open::Do);
                continue;
            }
            "case" | "default" => {
                case_label(cursor)?;
                continue;
            }
            "{" => cursor.skip(),
            _ if skip_try(cursor) => {}
            _ => _ = up_to_semicolon(cursor)?,
        }
        while let Some(innermost) = open.pop() {
            match innermost {
                Open::If if cursor.eat("else") => continue 'statements,
                Open::Do => _ = do_condition(cursor)?,
                Open::If | Open::Other => {}
            }
        }
        return Ok(Cursor { end: cursor.at, ..start });
    }
}
