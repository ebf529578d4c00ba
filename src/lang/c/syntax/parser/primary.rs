//! Parses operands: literals, names, constructions, named casts, lists, and what parentheses hold.

use super::name::Position;
use super::{Parsed, Parser};
use crate::lang::c::literal::{self, Number};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::operators::symbol;
use crate::lang::c::syntax::{Basic, BinaryOperator, CastKind, Designator, Expr, ExprKind, Name, NameKind, TypeExpr};
use crate::lang::c::tokens::{At, TokenKind};

impl<'u> Parser<'u, '_> {
    pub(super) fn primary(&mut self) -> Parsed<Expr<'u>> {
        let (at, word) = (self.cursor.here(), self.word());
        let kind = match (self.cursor.kind(), self.cursor.peek()) {
            (TokenKind::Number, _) => {
                number(self.cursor.advance(), self.is_opencl).map_err(|message| at.error(message))?
            }
            (TokenKind::Character, _) => self.character()?,
            (TokenKind::String, _) => self.string()?,
            (TokenKind::Other, text) if text.contains(['"', '\'']) => return Err(at.error("missing closing quote")),
            (TokenKind::Other, text) => return Err(at.error(format!("stray `{text}` in the program"))),
            (_, "(") => return self.within("(", |parser| parser.parenthesized(at)),
            (_, "[") => self.lambda().and_then(|lambda| self.grow().map(|()| lambda))?,
            _ if word == Word::Reserved => self.keyword_operand()?,
            _ if word.is_type() => self.nested(Self::type_specifiers).and_then(|ty| self.construction(ty))?,
            _ if word == Word::Operator || self.is_at_name() => self.named_operand()?,
            _ => return Err(self.cursor.expected("an expression")),
        };
        Ok(Expr { at, kind })
    }

    fn character(&mut self) -> Parsed<ExprKind<'u>> {
        let (at, text) = (self.cursor.here(), self.cursor.advance());
        let value = literal::character(text).map_err(|message| at.error(message))?;
        let ty = match text.split('\'').next() {
            Some("u") => Basic::UShort,
            Some("U") => Basic::UInt,
            Some("" | "u8") if i8::try_from(value).is_ok() && (!self.is_opencl || at.is_built_in()) => Basic::Char,
            _ => Basic::Int,
        };
        Ok(ExprKind::Integer(value as u64, ty))
    }

    fn string(&mut self) -> Parsed<ExprKind<'u>> {
        let mut bytes = Vec::new();
        while self.cursor.kind() == TokenKind::String {
            let at = self.cursor.here();
            bytes.extend(literal::string(self.cursor.advance()).map_err(|message| at.error(message))?);
        }
        Ok(ExprKind::String(bytes.into()))
    }

    fn keyword_operand(&mut self) -> Parsed<ExprKind<'u>> {
        let start = self.cursor;
        Ok(match self.cursor.advance() {
            "true" => ExprKind::Integer(1, Basic::Bool),
            "false" => ExprKind::Integer(0, Basic::Bool),
            "nullptr" | "__null" => ExprKind::Null,
            "this" => ExprKind::This,
            "static_cast" | "const_cast" => self.named_cast(CastKind::Plain)?,
            "reinterpret_cast" => self.named_cast(CastKind::Reinterpret)?,
            keyword @ ("new" | "delete" | "throw" | "typeid" | "dynamic_cast" | "noexcept") => {
                return Err(start.here().unsupported(format_args!("`{keyword}`")));
            }
            _ => return Err(start.expected("an expression")),
        })
    }

    /// `< type > ( expression )`
    fn named_cast(&mut self, kind: CastKind) -> Parsed<ExprKind<'u>> {
        self.cursor.expect("<")?;
        let ty = self.type_id()?;
        self.cursor.expect(">")?;
        let operand = self.within("(", Self::expression)?;
        self.grow().map(|()| ExprKind::Cast(kind, ty, Box::new(operand)))
    }

    fn named_operand(&mut self) -> Parsed<ExprKind<'u>> {
        if self.cursor.peek() == "::" && self.word_ahead(1) == Word::Reserved {
            self.cursor.advance();
            return self.keyword_operand();
        }
        let name = self.value_name(Position::Expression)?;
        let is_type = match self.cursor.peek() {
            "(" => matches!(self.kind(&name), NameKind::Type | NameKind::TypeTemplate),
            "{" => matches!(self.kind(&name), NameKind::Type | NameKind::TypeTemplate | NameKind::Unknown),
            _ => false,
        };
        if is_type { self.construction(TypeExpr::Named(name)) } else { Ok(ExprKind::Name(name)) }
    }

    pub(super) fn value_name(&mut self, position: Position) -> Parsed<Name<'u>> {
        let name = self.name_in(position)?;
        if self.is_conversion(&name) {
            return Err(self.cursor.here().unsupported("calling a conversion function by its name"));
        }
        Ok(name)
    }

    fn construction(&mut self, ty: TypeExpr<'u>) -> Parsed<ExprKind<'u>> {
        let initializer = self.direct_initializer()?;
        self.grow().map(|()| ExprKind::Construct(ty, Box::new(initializer)))
    }

    /// What parentheses hold: an expression, a fold, or GNU's block.
    fn parenthesized(&mut self, at: At<'u>) -> Parsed<Expr<'u>> {
        if self.cursor.peek() == "{" {
            return Ok(Expr { at, kind: ExprKind::Statements(self.cursor.brackets("{")?) });
        }
        let (mut left, mut operator) = (None, None);
        if !self.cursor.eat("...") {
            let value = self.expression()?;
            if self.cursor.peek_ahead(symbol(self.cursor).1) != "..." {
                return Ok(value);
            }
            (left, operator) = (Some(Box::new(value)), Some(self.fold_operator(None)?));
            self.cursor.advance();
        }
        let (operator, right) = match operator {
            Some(operator) if self.cursor.is_empty() => (operator, None),
            _ => (self.fold_operator(operator)?, Some(Box::new(self.conditional()?))),
        };
        self.node(at, ExprKind::Fold(operator, left, right))
    }

    fn fold_operator(&mut self, first: Option<BinaryOperator>) -> Parsed<BinaryOperator> {
        let (symbol, length) = symbol(self.cursor);
        let operator = BinaryOperator::spelled(symbol).ok_or_else(|| self.cursor.expected("an operator"))?;
        if let Some(first) = first.filter(|&first| first != operator) {
            return Err(self.cursor.expected(format_args!("`{}`", first.spelling())));
        }
        self.cursor.at += length;
        Ok(operator)
    }

    /// `{ [designators] value, … [,] }`
    pub(super) fn list(&mut self) -> Parsed<Expr<'u>> {
        let at = self.cursor.here();
        let items = self.within("{", |parser| {
            let mut items = Vec::new();
            while !parser.cursor.is_empty() {
                items.push((parser.designators()?, parser.element()?));
                if !parser.cursor.eat(",") {
                    break;
                }
            }
            Ok(items)
        })?;
        self.node(at, ExprKind::List(items))
    }

    /// `(. field | [ index ])… =`, or nothing.
    fn designators(&mut self) -> Parsed<Vec<Designator<'u>>> {
        let mut designators = Vec::new();
        loop {
            if self.cursor.eat(".") {
                designators.push(Designator::Field(self.identifier()?));
            } else if self.cursor.peek() == "[" && !self.is_at_lambda() {
                designators.push(Designator::Index(self.within("[", Self::assignment)?));
            } else {
                if !designators.is_empty() && self.cursor.peek() != "{" {
                    self.cursor.expect("=")?;
                }
                return Ok(designators);
            }
        }
    }

    fn is_at_lambda(&self) -> bool {
        let mut after = self.cursor;
        after.skip();
        !matches!(after.peek(), "=" | "." | "[")
    }
}

fn number<'u>(text: &str, is_opencl: bool) -> Result<ExprKind<'u>, String> {
    Ok(match literal::number(text)? {
        Number::Integer { value, is_unsigned, is_long } => {
            let is_long_long = is_long && !is_opencl && text.matches(['l', 'L']).count() == 2;
            let ty = match (is_unsigned, is_long) {
                (false, _) if is_long_long => Basic::LongLong,
                (true, _) if is_long_long => Basic::ULongLong,
                (false, false) => Basic::Int,
                (true, false) => Basic::UInt,
                (false, true) => Basic::Long,
                (true, true) => Basic::ULong,
            };
            ExprKind::Integer(value, ty)
        }
        Number::Real { value, is_float } => ExprKind::Real(value, if is_float { Basic::Float } else { Basic::Double }),
    })
}
