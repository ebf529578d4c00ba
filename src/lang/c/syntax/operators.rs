//! The operators: how they are spelled, how tightly they bind, and the names of the functions that overload them.

use super::scanner::enclosed;
use super::{BinaryOperator, UnaryOperator};
use crate::lang::c::tokens::{Cursor, TokenKind};

impl BinaryOperator {
    /// `operator+`
    pub fn function_name(self) -> &'static str {
        match self {
            Self::Add => "operator+",
            Self::Subtract => "operator-",
            Self::Multiply => "operator*",
            Self::Divide => "operator/",
            Self::Remainder => "operator%",
            Self::ShiftLeft => "operator<<",
            Self::ShiftRight => "operator>>",
            Self::BitAnd => "operator&",
            Self::BitOr => "operator|",
            Self::BitXor => "operator^",
            Self::Less => "operator<",
            Self::LessEqual => "operator<=",
            Self::Greater => "operator>",
            Self::GreaterEqual => "operator>=",
            Self::Equal => "operator==",
            Self::NotEqual => "operator!=",
            Self::And => "operator&&",
            Self::Or => "operator||",
            Self::Comma => "operator,",
        }
    }

    /// `operator+=`. For an operator that has no compound assignment, it is `operator=`.
    pub fn assignment_name(self) -> &'static str {
        match self {
            Self::Add => "operator+=",
            Self::Subtract => "operator-=",
            Self::Multiply => "operator*=",
            Self::Divide => "operator/=",
            Self::Remainder => "operator%=",
            Self::ShiftLeft => "operator<<=",
            Self::ShiftRight => "operator>>=",
            Self::BitAnd => "operator&=",
            Self::BitOr => "operator|=",
            Self::BitXor => "operator^=",
            _ => "operator=",
        }
    }

    /// `+`
    pub fn spelling(self) -> &'static str {
        &self.function_name()["operator".len()..]
    }

    pub fn spelled(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "<" => Self::Less,
            "<=" => Self::LessEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterEqual,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "&&" => Self::And,
            "||" => Self::Or,
            "," => Self::Comma,
            _ => return None,
        })
    }

    /// The operator of a compound assignment such as `+=`.
    pub(super) fn assigned_by(symbol: &str) -> Option<Self> {
        Self::spelled(symbol.strip_suffix('=')?).filter(|operator| operator.assignment_name() != "operator=")
    }

    /// The higher binds the tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Comma => 0,
            Self::Or => 1,
            Self::And => 2,
            Self::BitOr => 3,
            Self::BitXor => 4,
            Self::BitAnd => 5,
            Self::Equal | Self::NotEqual => 6,
            Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Add | Self::Subtract => 9,
            Self::Multiply | Self::Divide | Self::Remainder => 10,
        }
    }
}

impl UnaryOperator {
    /// `operator-`
    pub fn function_name(self) -> &'static str {
        match self {
            Self::Plus => "operator+",
            Self::Minus => "operator-",
            Self::Not => "operator!",
            Self::Complement => "operator~",
            Self::Dereference => "operator*",
            Self::Arrow => "operator->",
            Self::Address => "operator&",
            Self::PreIncrement | Self::PostIncrement => "operator++",
            Self::PreDecrement | Self::PostDecrement => "operator--",
        }
    }

    pub(super) fn prefix(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Plus,
            "-" => Self::Minus,
            "!" => Self::Not,
            "~" => Self::Complement,
            "*" => Self::Dereference,
            "&" => Self::Address,
            "++" => Self::PreIncrement,
            "--" => Self::PreDecrement,
            _ => return None,
        })
    }
}

/// The operator at the cursor, and how many tokens it has.
pub(super) fn symbol<'u>(cursor: Cursor<'u>) -> (&'u str, u32) {
    let joined_to = |ahead| match cursor.token(ahead) {
        Some(token) if token.joined => cursor.peek_ahead(ahead + 1),
        _ => "",
    };
    match cursor.peek() {
        ">" => match (joined_to(0), joined_to(1)) {
            (">", "=") => (">>=", 3),
            (">", _) => (">>", 2),
            ("=", _) => (">=", 2),
            _ => (">", 1),
        },
        text => (text, 1),
    }
}

/// Reads what follows the keyword `operator`. It leaves the type of a conversion function, and returns `None`.
pub(super) fn overloaded_name(cursor: &mut Cursor<'_>) -> Option<&'static str> {
    if enclosed(cursor, "(").is_some() {
        return Some("operator()");
    }
    if enclosed(cursor, "[").is_some() {
        return Some("operator[]");
    }
    if cursor.kind() == TokenKind::String {
        cursor.advance();
        cursor.at += u32::from(cursor.kind() == TokenKind::Identifier);
        return Some("operator\"\"");
    }
    let (symbol, length) = symbol(*cursor);
    let name = match symbol {
        "=" => "operator=",
        "->" => "operator->",
        "->*" => "operator->*",
        "new" => "operatornew",
        "delete" => "operatordelete",
        _ => BinaryOperator::spelled(symbol)
            .map(BinaryOperator::function_name)
            .or_else(|| BinaryOperator::assigned_by(symbol).map(BinaryOperator::assignment_name))
            .or_else(|| UnaryOperator::prefix(symbol).map(UnaryOperator::function_name))?,
    };
    cursor.at += length;
    if matches!(symbol, "new" | "delete") {
        enclosed(cursor, "[");
    }
    Some(name)
}
