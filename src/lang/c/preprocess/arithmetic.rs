//! The value of a condition, computed in 64 bits (C11 6.10.1).

use super::lexer::Piece;
use super::limits::{DEEPEST_NESTING, too_deep};
use super::macros::{Macro, parenthesized};
use super::symbols::Symbol;
use super::{Place, Preprocessor, Result};
use crate::lang::Diagnostic;
use crate::lang::c::literal::{self, Number};
use crate::lang::c::syntax::BinaryOperator;
use crate::lang::c::tokens::TokenKind;

impl Preprocessor<'_> {
    pub(super) fn evaluate(&mut self, directive: Place, line: &[Piece]) -> Result<bool> {
        let pieces = self.reading(line, Self::expand_condition)?;
        let end = line.last().map_or(directive, |last| last.place);
        let mut parser = Parser { unit: self, rest: &pieces, end, depth: 0 };
        let value = parser.expression(COMMA, true)?;
        if parser.rest.is_empty() { Ok(value.is_true()) } else { Err(parser.expected("an operator")) }
    }

    /// Expands all but the operand of `defined`, and a header's name in angle brackets.
    fn expand_condition(&mut self) -> Result<Vec<Piece>> {
        let (mut pieces, mut in_defined, mut in_header_name) = (Vec::<Piece>::new(), false, false);
        while let Some(piece) =
            if in_defined || in_header_name { self.next_unexpanded()? } else { self.next_expanded()? }
        {
            let text = self.symbols.text(piece.symbol);
            let follows_has_include = || matches!(pieces[..], [.., name, _] if self.is_has_include(name));
            in_header_name = if in_header_name { !piece.is(b'>') } else { piece.is(b'<') && follows_has_include() };
            in_defined = text == "defined" || (in_defined && piece.is(b'('));
            self.spend_steps(text.len(), piece.place)?;
            pieces.push(if in_header_name { piece } else { self.as_operator(piece) });
        }
        Ok(pieces)
    }

    fn is_has_include(&self, name: Piece) -> bool {
        matches!(self.macros.get(name.symbol), Some(Macro::HasInclude))
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl Value {
    fn truth(is_true: bool) -> Self {
        Self { bits: is_true.into(), is_unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }
}

const COMMA: u8 = 1;
const CHOICE: u8 = 2;
const UNARY: u8 = u8::MAX;

/// The language's own, with room for `?:` above the comma.
fn precedence(operator: &str) -> Option<u8> {
    match operator {
        "," => Some(COMMA),
        "?" => Some(CHOICE),
        _ => Some(CHOICE + BinaryOperator::spelled(operator)?.precedence()),
    }
}

/// Gives `None` for a division by zero.
fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let widen = |bits: i64, is_unsigned| if is_unsigned { i128::from(bits as u64) } else { i128::from(bits) };
    let (a, b) = (widen(left.bits, is_unsigned), widen(right.bits, is_unsigned));
    let number = |wide: i128| Value { bits: wide as i64, is_unsigned };
    Some(match operator {
        "||" => Value::truth(a != 0 || b != 0),
        "&&" => Value::truth(a != 0 && b != 0),
        "==" => Value::truth(a == b),
        "!=" => Value::truth(a != b),
        "<" => Value::truth(a < b),
        ">" => Value::truth(a > b),
        "<=" => Value::truth(a <= b),
        ">=" => Value::truth(a >= b),
        "|" => number(a | b),
        "^" => number(a ^ b),
        "&" => number(a & b),
        "+" => number(a + b),
        "-" => number(a - b),
        "*" => number(a.wrapping_mul(b)),
        "/" => number(a.checked_div(b)?),
        "%" => number(a.checked_rem(b)?),
        "<<" | ">>" => {
            let (shifted, count) = (widen(left.bits, left.is_unsigned), widen(right.bits, right.is_unsigned));
            let distance = count.abs().min(64);
            let bits = if (operator == "<<") == (count >= 0) { shifted << distance } else { shifted >> distance };
            Value { bits: bits as i64, ..left }
        }
        _ => right,
    })
}

/// Its methods take `counts`, which is false in an operand that `&&`, `||` or `?:` passes over.
struct Parser<'p, 's> {
    unit: &'p mut Preprocessor<'s>,
    rest: &'p [Piece],
    /// Where an error past the last token points.
    end: Place,
    depth: usize,
}

impl Parser<'_, '_> {
    /// Reads the operators of precedence `least` and above.
    fn expression(&mut self, least: u8, counts: bool) -> Result<Value> {
        if self.depth > DEEPEST_NESTING {
            return Err(self.unit.error(self.place(), too_deep("the parts of this condition")));
        }
        self.depth += 1;
        let mut left = self.operand(counts)?;
        while let Some(&operator) = self.rest.first()
            && let Some(level) = precedence(self.text(operator)).filter(|&level| level >= least)
        {
            self.rest = &self.rest[1..];
            left =
                if level == CHOICE { self.choice(left, counts)? } else { self.binary(left, operator, level, counts)? };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn binary(&mut self, left: Value, operator: Piece, level: u8, counts: bool) -> Result<Value> {
        let is_decided = self.text(operator) == if left.is_true() { "||" } else { "&&" };
        let right = self.expression(level + 1, counts && !is_decided)?;
        let unused = Value { bits: 0, is_unsigned: left.is_unsigned || right.is_unsigned };
        let value = apply(self.text(operator), left, right).or((!counts).then_some(unused));
        value.ok_or_else(|| self.unit.error(operator.place, "this condition divides by zero"))
    }

    fn choice(&mut self, test: Value, counts: bool) -> Result<Value> {
        let first = self.expression(COMMA, counts && test.is_true())?;
        self.expect(b':')?;
        let second = self.expression(CHOICE, counts && !test.is_true())?;
        let bits = if test.is_true() { first.bits } else { second.bits };
        Ok(Value { bits, is_unsigned: first.is_unsigned || second.is_unsigned })
    }

    fn operand(&mut self, counts: bool) -> Result<Value> {
        if self.eat(b'(') {
            let value = self.expression(COMMA, counts)?;
            return self.expect(b')').map(|()| value);
        }
        let Some(sign) = b"+-~!".iter().find(|&&sign| self.eat(sign)) else { return self.primary(counts) };
        let value = self.expression(UNARY, counts)?;
        Ok(match sign {
            b'-' => Value { bits: value.bits.wrapping_neg(), ..value },
            b'~' => Value { bits: !value.bits, ..value },
            b'!' => Value::truth(!value.is_true()),
            _ => value,
        })
    }

    fn primary(&mut self, counts: bool) -> Result<Value> {
        let place = self.place();
        let piece = *self.rest.split_off_first().ok_or_else(|| self.unit.error(place, "expected a value"))?;
        let text = self.text(piece);
        let value = match piece.kind {
            TokenKind::Identifier => return self.name(piece, counts).map(Value::truth),
            TokenKind::Character => literal::character(text).map(|bits| Value { bits, is_unsigned: false }),
            TokenKind::Number => literal::number(text).and_then(|number| match number {
                // Every type has 64 bits here, so `0x80000000` is signed.
                Number::Integer { value, .. } => {
                    Ok(Value { bits: value as i64, is_unsigned: (value as i64) < 0 || text.contains(['u', 'U']) })
                }
                Number::Real { .. } => Err(format!("a condition needs integers, not `{text}`")),
            }),
            _ => Err("expected a value".into()),
        };
        value.map_err(|message| self.unit.error(place, message))
    }

    fn name(&mut self, name: Piece, counts: bool) -> Result<bool> {
        match self.text(name) {
            "true" => Ok(true),
            "false" => Ok(false),
            "defined" => {
                let has_parentheses = self.eat(b'(');
                let operand = self.unit.macro_name(name.place, self.rest.split_off_first().copied())?;
                if has_parentheses {
                    self.expect(b')')?;
                }
                Ok(self.is_defined(operand.symbol, counts))
            }
            text if self.unit.is_has_include(name) => {
                let is_next = text.ends_with("next");
                let operand = parenthesized(&mut self.rest).unwrap_or_default();
                self.unit.has_include(name.place, operand, is_next)
            }
            _ => {
                // A call is 0 too, since a missing include may have defined the macro.
                if self.rest.first().is_some_and(|next| next.is(b'(')) && parenthesized(&mut self.rest).is_none() {
                    return Err(self.unit.error(self.place(), "this `(` is never closed"));
                }
                self.is_defined(name.symbol, counts);
                Ok(false)
            }
        }
    }

    /// Also records a name that is not.
    fn is_defined(&mut self, name: Symbol, counts: bool) -> bool {
        let is_defined = self.unit.macros.get(name).is_some();
        if counts && !is_defined {
            self.unit.note_undefined(name);
        }
        is_defined
    }

    fn text(&self, piece: Piece) -> &str {
        self.unit.symbols.text(piece.symbol)
    }

    fn place(&self) -> Place {
        self.rest.first().map_or(self.end, |next| next.place)
    }

    fn eat(&mut self, character: u8) -> bool {
        self.rest.first().is_some_and(|next| next.is(character)) && self.rest.split_off_first().is_some()
    }

    fn expect(&mut self, character: u8) -> Result<()> {
        if self.eat(character) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(character)))) }
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        self.unit.error(self.place(), format!("expected {what}"))
    }
}
