//! Parses operators, from the comma down to the postfix ones.

use std::rc::Rc;

use super::name::Position;
use super::{Parsed, Parser};
use crate::lang::c::syntax::keywords::Word;
use crate::lang::c::syntax::operators::symbol;
use crate::lang::c::syntax::{BinaryOperator, CastKind, Expr, ExprKind, Initializer, Measure, TypeExpr, UnaryOperator};
use crate::lang::c::tokens::At;

/// An operator that groups from the right, with all but its last operand.
enum Pending<'u> {
    Assign(Option<BinaryOperator>, Expr<'u>),
    Conditional(Expr<'u>, Expr<'u>),
}

impl<'u> Parser<'u, '_> {
    /// `assignment [, assignment]…`
    pub fn expression(&mut self) -> Parsed<Expr<'u>> {
        self.subtree(|parser| {
            let mut left = parser.assignment()?;
            while parser.cursor.peek() == "," && parser.cursor.peek_ahead(1) != "..." {
                let at = parser.cursor.here();
                parser.cursor.advance();
                let right = parser.assignment()?;
                left = parser.node(at, ExprKind::Binary(BinaryOperator::Comma, Box::new(left), Box::new(right)))?;
            }
            Ok(left)
        })
    }

    /// The values up to the cursor's end.
    pub fn expressions(&mut self) -> Parsed<Vec<Expr<'u>>> {
        let values = self.separated(Self::element)?;
        self.complete(values)
    }

    /// `( values )`
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Expr<'u>>> {
        self.within("(", |parser| parser.separated(Self::element))
    }

    /// `assignment [...]`
    pub(super) fn element(&mut self) -> Parsed<Expr<'u>> {
        self.subtree(|parser| {
            let (value, at) = (parser.assignment()?, parser.cursor.here());
            if parser.cursor.eat("...") { parser.node(at, ExprKind::Expansion(Box::new(value))) } else { Ok(value) }
        })
    }

    /// An expression without commas, or a braced list.
    pub fn assignment(&mut self) -> Parsed<Expr<'u>> {
        self.nested(|parser| parser.right_to_left(true))
    }

    /// An expression that stops before `=`.
    pub(super) fn conditional(&mut self) -> Parsed<Expr<'u>> {
        self.nested(|parser| parser.right_to_left(false))
    }

    /// `binary [(= | op= | ? expression :) binary]…`. It loops, since generated tables chain hundreds of `?:`.
    fn right_to_left(&mut self, may_assign: bool) -> Parsed<Expr<'u>> {
        let mut chain = Vec::new();
        let mut value = loop {
            if self.cursor.peek() == "{" {
                break self.subtree(Self::list)?;
            }
            let left = self.subtree(|parser| parser.binary(BinaryOperator::Or.precedence()))?;
            let (at, (symbol, length)) = (self.cursor.here(), self.operator());
            let compound = BinaryOperator::assigned_by(symbol);
            if self.cursor.eat("?") {
                if self.cursor.peek() == ":" {
                    return Err(at.unsupported("`?:` without its second operand"));
                }
                chain.push((at, Pending::Conditional(left, self.expression()?)));
                self.cursor.expect(":")?;
            } else if may_assign && (symbol == "=" || compound.is_some()) {
                self.cursor.at += length;
                chain.push((at, Pending::Assign(compound, left)));
            } else {
                break left;
            }
        };
        while let Some((at, pending)) = chain.pop() {
            let kind = match pending {
                Pending::Assign(operator, target) => ExprKind::Assign(operator, Box::new(target), Box::new(value)),
                Pending::Conditional(test, then) => {
                    ExprKind::Conditional(Box::new(test), Box::new(then), Box::new(value))
                }
            };
            value = self.node(at, kind)?;
        }
        Ok(value)
    }

    /// The operator at the cursor and its length in tokens. A `>` that closes a template's list is none.
    fn operator(&self) -> (&'u str, u32) {
        match symbol(self.cursor) {
            (">" | ">>" | ">>=", _) if self.is_in_angles => ("", 0),
            found => found,
        }
    }

    /// `unary [operator unary]…`, with operators of this precedence or a higher one.
    fn binary(&mut self, lowest: u8) -> Parsed<Expr<'u>> {
        let mut left = self.unary()?;
        loop {
            let (at, (symbol, length)) = (self.cursor.here(), self.operator());
            let Some(operator) = BinaryOperator::spelled(symbol).filter(|it| it.precedence() >= lowest) else {
                return Ok(left);
            };
            if self.cursor.peek_ahead(length) == "..." {
                return Ok(left);
            }
            self.cursor.at += length;
            let right = self.subtree(|parser| parser.binary(operator.precedence() + 1))?;
            left = self.node(at, ExprKind::Binary(operator, Box::new(left), Box::new(right)))?;
        }
    }

    /// `operator unary`, `( type ) unary`, `sizeof …` or `primary postfix…`
    fn unary(&mut self) -> Parsed<Expr<'u>> {
        let (at, word) = (self.cursor.here(), self.word());
        if let Some(operator) = UnaryOperator::prefix(self.cursor.peek()) {
            self.cursor.advance();
            let operand = self.nested(Self::unary)?;
            return self.node(at, ExprKind::Unary(operator, Box::new(operand)));
        }
        match (word, self.cursor.peek()) {
            (Word::Reserved, "sizeof") if self.cursor.peek_ahead(1) == "..." => {
                self.cursor.at += 2;
                let pack = self.within("(", Self::identifier)?;
                Ok(Expr { at, kind: ExprKind::PackLength(pack) })
            }
            (Word::Reserved, "sizeof") => self.measure(Measure::Size),
            (Word::Reserved, "alignof" | "__alignof" | "__alignof__" | "_Alignof") => self.measure(Measure::Alignment),
            (Word::Reserved, "vec_step") => self.measure(Measure::Lanes),
            (_, "__extension__") => {
                self.cursor.advance();
                self.nested(Self::unary)
            }
            _ => match self.type_in_parentheses()? {
                Some(ty) => self.cast(at, ty),
                None => self.primary().and_then(|operand| self.postfix(operand)),
            },
        }
    }

    fn measure(&mut self, measure: Measure) -> Parsed<Expr<'u>> {
        let at = self.cursor.here();
        self.cursor.advance();
        let ty = match self.type_in_parentheses()? {
            Some(ty) => ty,
            None => TypeExpr::Decltype(Rc::new(self.nested(Self::unary)?)),
        };
        self.node(at, ExprKind::Measure(measure, ty))
    }

    /// What follows `( type )`: an operand, a compound literal's list, or the lanes of an OpenCL vector.
    fn cast(&mut self, at: At<'u>, ty: TypeExpr<'u>) -> Parsed<Expr<'u>> {
        let operand_at = self.cursor.here();
        let literal = if self.cursor.peek() == "{" {
            ExprKind::Cast(CastKind::Plain, ty, Box::new(self.nested(Self::list)?))
        } else if let Some(inner) = self.type_in_parentheses()? {
            let operand = self.nested(|parser| parser.cast(operand_at, inner))?;
            return self.node(at, ExprKind::Cast(CastKind::Plain, ty, Box::new(operand)));
        } else if self.is_opencl && self.cursor.peek() == "(" && self.names.is_vector(&ty) {
            ExprKind::Construct(ty, Box::new(Initializer::Parentheses(self.arguments()?)))
        } else {
            let operand = self.nested(Self::unary)?;
            return self.node(at, ExprKind::Cast(CastKind::Plain, ty, Box::new(operand)));
        };
        self.node(at, literal).and_then(|literal| self.postfix(literal))
    }

    /// `( arguments )`, `[ index ]`, `. name`, `-> name`, `++` and `--`, any number of times.
    fn postfix(&mut self, mut value: Expr<'u>) -> Parsed<Expr<'u>> {
        loop {
            let mut at = self.cursor.here();
            let kind = match (self.cursor.peek(), self.cursor.peek_ahead(1)) {
                ("<<<", _) | ("<<", "<") => return Err(at.unsupported("launching a kernel from a kernel")),
                (".*" | "->*", _) | ("." | "->", "*") => return Err(at.unsupported("pointers to members")),
                ("(", _) => {
                    if let ExprKind::Name(name) | ExprKind::Member(_, name) = &value.kind {
                        at = name.last().at;
                    }
                    ExprKind::Call(Box::new(value), self.arguments()?)
                }
                ("[", _) => ExprKind::Index(Box::new(value), Box::new(self.within("[", Self::expression)?)),
                ("." | "->", _) => {
                    if self.cursor.advance() == "->" {
                        value = self.node(at, ExprKind::Unary(UnaryOperator::Arrow, Box::new(value)))?;
                    }
                    ExprKind::Member(Box::new(value), self.subtree(|parser| parser.value_name(Position::Member))?)
                }
                ("++" | "--", _) => {
                    let is_increment = self.cursor.advance() == "++";
                    let operator =
                        if is_increment { UnaryOperator::PostIncrement } else { UnaryOperator::PostDecrement };
                    ExprKind::Unary(operator, Box::new(value))
                }
                _ => return Ok(value),
            };
            value = self.node(at, kind)?;
        }
    }

    /// Makes an expression that has operands.
    pub(super) fn node(&mut self, at: At<'u>, kind: ExprKind<'u>) -> Parsed<Expr<'u>> {
        self.grow().map(|()| Expr { at, kind })
    }
}
