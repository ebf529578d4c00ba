//! Tells types from values, and declarations from expressions, where either may stand.

use super::declarator::Role;
use super::name::Position;
use super::{Parsed, Parser, Reading};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::{NameKind, TypeExpr};
use crate::lang::c::tokens::TokenKind;

impl<'u> Parser<'u, '_> {
    /// Whether a simple statement or a condition is a declaration. The cursor does not move.
    pub fn starts_declaration(&mut self) -> bool {
        let start = self.cursor;
        while self.cursor.eat("__extension__") {}
        // After an error, the parser of expressions meets it again and reports it.
        let is_declaration = self.subtree(Self::read_start_of_declaration).unwrap_or(false);
        self.cursor = start;
        is_declaration
    }

    fn read_start_of_declaration(&mut self) -> Parsed<bool> {
        let word = self.word();
        if word.is_modifier() || word == Word::Tag {
            return Ok(true);
        }
        if !self.may_start_type() {
            return Ok(false);
        }
        if word.is_type() {
            // Only `decltype(…)` fails here, and a declaration reports that better.
            if self.type_specifiers().is_err() {
                return Ok(true);
            }
        } else {
            let name = self.name_in(Position::Declaration)?;
            match self.kind(&name) {
                NameKind::Type | NameKind::TypeTemplate => {}
                NameKind::Unknown => return Ok(self.is_after_unknown_type()),
                NameKind::Value | NameKind::ValueTemplate | NameKind::Namespace => return Ok(false),
            }
        }
        match self.cursor.peek() {
            "{" => Ok(false),
            "(" => self.is_declarator_in_parentheses(),
            _ => Ok(true),
        }
    }

    /// After a name that is not known: whether the rest reads like a declaration.
    fn is_after_unknown_type(&mut self) -> bool {
        let is_pointer = matches!(self.cursor.peek(), "*" | "&");
        while self.cursor.eat("*") || self.cursor.eat("&") {}
        match self.word() {
            Word::Identifier => !is_pointer || matches!(self.cursor.peek_ahead(1), "" | "="),
            word => word.is_modifier() || word.is_type(),
        }
    }

    /// After a type: tells `T (*p)[2]` and `T (x) = 1` from `T(x).f()` and from the condition `T(x)`.
    fn is_declarator_in_parentheses(&mut self) -> Parsed<bool> {
        let mut after = self.cursor;
        after.skip();
        if !matches!(after.peek(), "" | "=" | "," | "[" | "(" | "{") {
            return Ok(false);
        }
        let has_suffix = matches!(self.cursor.peek_ahead(1), "*" | "&") && matches!(after.peek(), "[" | "(");
        let (declarator, _) = self.declarator_in(TypeExpr::Auto, Role::Declaration)?;
        let Some(name) = declarator.name else { return Ok(false) };
        Ok(match self.cursor.peek() {
            "=" | "{" => true,
            "" | "," | "(" => has_suffix || self.kind(&name) == NameKind::Unknown,
            _ => false,
        })
    }

    /// A quick test that spares most expressions a reading as a type.
    pub(super) fn may_start_type(&mut self) -> bool {
        match self.word() {
            Word::Identifier if self.cursor.peek_ahead(1) == "::" => true,
            Word::Identifier => !matches!(self.kind_ahead(0), NameKind::Value | NameKind::ValueTemplate),
            word => word.is_type() || word.is_modifier() || self.cursor.peek() == "::",
        }
    }

    /// Parses a type, and keeps it unless it could as well be a value that is not known.
    pub(super) fn evident_type(&mut self) -> Parsed<Option<TypeExpr<'u>>> {
        let has_keyword = !self.is_at_name();
        let ty = self.type_id()?;
        Ok((has_keyword || self.is_evident(&ty)).then_some(ty))
    }

    pub(super) fn is_evident(&mut self, whole: &TypeExpr<'u>) -> bool {
        let mut ty = whole;
        let name = loop {
            ty = match ty {
                TypeExpr::Named(name) => break name,
                // `a[2]` and `f()` are types only if `a` and `f` are.
                TypeExpr::Array(element, _) => element,
                TypeExpr::Function(function) => &function.result,
                _ => return true,
            };
        };
        match self.kind(name) {
            NameKind::Type | NameKind::TypeTemplate => true,
            NameKind::Unknown => {
                matches!(whole, TypeExpr::Named(_))
                    && name.segments.last().is_some_and(|last| last.arguments.is_some())
                    && !self.is_member_of_type(name)
            }
            NameKind::Value | NameKind::ValueTemplate | NameKind::Namespace => false,
        }
    }

    /// Reads `( type )` if that is what follows.
    pub(super) fn type_in_parentheses(&mut self) -> Parsed<Option<TypeExpr<'u>>> {
        let start = self.cursor;
        let may_be_type = self.cursor.eat("(") && self.may_start_type();
        self.cursor = start;
        if !may_be_type {
            return Ok(None);
        }
        let mut after = self.scanner();
        after.cursor.skip();
        // No expression goes on with an operand, so in `(unknown) x` the name is meant as a type.
        let is_second_cast = after.cursor.peek_ahead(2) == ")" && after.cursor.eat("(");
        let is_cast = match after.word() {
            Word::TypeKeyword(_) => true,
            word => !is_second_cast && (word == Word::Identifier || after.cursor.kind() == TokenKind::Number),
        };
        self.attempt(Reading::TypeInParentheses, |parser| {
            let ty = parser.within("(", |parser| {
                let ty = if is_cast { Some(parser.type_id()?) } else { parser.evident_type()? };
                let ty = ty.filter(|_| parser.cursor.is_empty());
                parser.cursor.at = parser.cursor.end;
                Ok(ty)
            })?;
            Ok(ty.filter(|ty| !matches!(ty, TypeExpr::Function(_))))
        })
    }
}
