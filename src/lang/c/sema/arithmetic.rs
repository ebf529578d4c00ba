//! The built-in operators on numbers and pointers.

use super::operand::Operand;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, BinaryOperator, UnaryOperator};
use crate::lang::c::tokens::At;
use crate::lang::ir::{ObjectId, Op, Real, Sign, Value};

impl BinaryOperator {
    pub(super) fn compares(self) -> bool {
        matches!(self, Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual | Self::Equal | Self::NotEqual)
    }

    pub(super) fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }
}

impl<'u> Sema<'u> {
    /// Any operator but the comma and the two that may skip their second operand.
    pub fn arithmetic(
        &mut self,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
        at: At<'u>,
    ) -> Result<Operand> {
        let (a, b) = (self.without_class(left, at)?, self.without_class(right, at)?);
        let result = match (a.ty.number(), b.ty.number()) {
            _ if a.ty.vector().or(b.ty.vector()).is_some() => self.vector_arithmetic(operator, &a, &b, at)?,
            (Some(first), Some(second)) => {
                let (a, b) = (self.load(&a, at)?, self.load(&b, at)?);
                self.on_numbers(operator, (a, first), (b, second))
            }
            _ => self.on_pointers(operator, &a, &b, at)?,
        };
        result.ok_or_else(|| {
            let (left, right) = (self.spell(&left.ty.unqualified()), self.spell(&right.ty.unqualified()));
            at.error(format!("no `{}` takes `{left}` and `{right}`", operator.function_name()))
        })
    }

    pub fn on_numbers(
        &mut self,
        operator: BinaryOperator,
        (a, first): (Value, Basic),
        (b, second): (Value, Basic),
    ) -> Option<Operand> {
        use BinaryOperator::{Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, Subtract};
        if operator.shifts() {
            return (!first.is_real() && !second.is_real()).then(|| self.shift(operator, (a, first), (b, second)));
        }
        let common = first.common(second);
        let (a, b) = (self.convert_number(a, first, common), self.convert_number(b, second, common));
        if operator.compares() {
            return Some(self.compare(operator, a, b, common));
        }
        let op = match (operator, common.is_real()) {
            (Add, true) => Op::Real(Real::Add),
            (Subtract, true) => Op::Real(Real::Subtract),
            (Multiply, true) => Op::Real(Real::Multiply),
            (Divide, true) => Op::Real(Real::Divide),
            (Add, _) => Op::Add,
            (Subtract, _) => Op::Subtract,
            (Multiply, _) => Op::Multiply,
            (Divide, _) => Op::Divide(common.sign()),
            (Remainder, false) => Op::Remainder(common.sign()),
            (BitAnd, false) => Op::And,
            (BitOr, false) => Op::Or,
            (BitXor, false) => Op::Xor,
            _ => return None,
        };
        Some(Operand::value(common, self.b.binary(op, a, b)))
    }

    fn shift(
        &mut self,
        operator: BinaryOperator,
        (a, first): (Value, Basic),
        (count, second): (Value, Basic),
    ) -> Operand {
        let ty = first.promoted();
        let (a, count) = (self.convert_number(a, first, ty), self.convert_number(count, second, Basic::UInt));
        let op = if operator == BinaryOperator::ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight(ty.sign()) };
        let shifted = self.b.binary(op, a, count);
        if self.is_opencl() {
            return Operand::value(ty, shifted);
        }
        // OpenCL masks the count. CUDA shifts everything out, and masks such as `~0u >> (32 - n)` rely on it.
        let bits = i64::from(8 * ty.bytes());
        let is_short = self.b.with_constant(Op::Less(Sign::Unsigned), count, bits);
        let rest = if op == Op::ShiftRight(Sign::Signed) {
            self.b.with_constant(op, a, bits - 1)
        } else {
            self.b.constant(ty.ty(), 0)
        };
        Operand::value(ty, self.b.select(is_short, shifted, rest))
    }

    fn compare(&mut self, operator: BinaryOperator, a: Value, b: Value, common: Basic) -> Operand {
        use BinaryOperator::{Equal, Greater, GreaterEqual, Less, NotEqual};
        let (a, b) = if matches!(operator, Greater | GreaterEqual) { (b, a) } else { (a, b) };
        let holds = match (operator, common.is_real()) {
            (Equal | NotEqual, true) => self.b.binary(Op::Real(Real::Equal), a, b),
            (Equal | NotEqual, false) => self.b.binary(Op::Equal, a, b),
            (Less | Greater, true) => self.b.binary(Op::Real(Real::Less), a, b),
            (Less | Greater, false) => self.b.binary(Op::Less(common.sign()), a, b),
            (_, true) => self.b.binary(Op::Real(Real::LessEqual), a, b),
            (_, false) => {
                let is_greater = self.b.binary(Op::Less(common.sign()), b, a);
                self.b.not(is_greater)
            }
        };
        let holds = if operator == NotEqual { self.b.not(holds) } else { holds };
        self.truth(holds)
    }

    /// A `bool`, or in C an `int`.
    pub fn truth(&mut self, holds: Value) -> Operand {
        let is_c = self.is_opencl() && self.frames.last().is_none_or(|frame| !frame.is_built_in);
        if is_c { Operand::value(Basic::Int, self.b.one_if(holds)) } else { Operand::value(Basic::Bool, holds) }
    }

    fn on_pointers(
        &mut self,
        operator: BinaryOperator,
        a: &Operand,
        b: &Operand,
        at: At<'u>,
    ) -> Result<Option<Operand>> {
        let (first, second) = (a.ty.decayed(), b.ty.decayed());
        Ok(Some(match (operator, first.pointee(), second.pointee()) {
            (BinaryOperator::Add, None, Some(_)) if first.integer().is_some() => {
                return self.on_pointers(operator, b, a, at);
            }
            (BinaryOperator::Add | BinaryOperator::Subtract, Some(pointee), None) if second.integer().is_some() => {
                let (pointer, index, stride) = (self.load(a, at)?, self.wide_index(b, at)?, self.stride(pointee, at)?);
                let (object, offset) = self.b.split_pointer(pointer);
                let distance = self.b.with_constant(Op::Multiply, index, stride);
                let offset = self.b.binary(
                    if operator == BinaryOperator::Add { Op::Add } else { Op::Subtract },
                    offset,
                    distance,
                );
                Operand::value(first, self.b.pointer(object, offset))
            }
            (BinaryOperator::Subtract, Some(pointee), Some(_)) => {
                let (a, b, stride) = (self.load(a, at)?, self.load(b, at)?, self.stride(pointee, at)?);
                let bytes = self.distance(a, b);
                Operand::value(
                    Basic::Long,
                    match u32::try_from(stride) {
                        Ok(stride) if stride.is_power_of_two() => self.b.in_units(bytes, stride),
                        _ => self.b.with_constant(Op::Divide(Sign::Signed), bytes, stride),
                    },
                )
            }
            _ if !operator.compares() || !(first.is_address() || second.is_address()) => return Ok(None),
            _ => {
                let ty = if first.is_address() && first.kind != Kind::Null { &first } else { &second };
                let [a, b] = [a, b].map(|side| {
                    if side.ty.decayed().is_address() { self.load(side, at) } else { self.scalar(side, ty.clone(), at) }
                });
                let ((a, b), null, zero) = ((a?, b?), self.b.pointer_to(ObjectId::NULL), self.b.wide(0));
                if matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual) && (a == null || b == null) {
                    let (a, b) = (self.b.split_pointer(a).0, self.b.split_pointer(b).0);
                    return Ok(Some(self.compare(operator, a, b, Basic::Int)));
                }
                let bytes = self.distance(a, b);
                self.compare(operator, bytes, zero, Basic::Long)
            }
        }))
    }

    /// In bytes. Where both point into one object, its address cancels.
    fn distance(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = (self.numeric_address(a), self.numeric_address(b));
        self.b.binary(Op::Subtract, a, b)
    }

    pub fn stride(&mut self, pointee: &Type, at: At<'u>) -> Result<i64> {
        Ok(if pointee.is_void() { 1 } else { self.size_of(pointee, at)?.bytes.into() })
    }

    /// `+`, `-`, `!` or `~`.
    pub fn unary_arithmetic(&mut self, operator: UnaryOperator, given: &Operand, at: At<'u>) -> Result<Operand> {
        if given.ty.vector().is_some() {
            return self.vector_unary(operator, given, at);
        }
        if operator == UnaryOperator::Not {
            let holds = self.condition(given, at)?;
            let fails = self.b.not(holds);
            return Ok(self.truth(fails));
        }
        let operand = self.without_class(given, at)?;
        let refusal = |this: &Self| {
            this.error_about(at, &format!("no `{}` takes ", operator.function_name()), &given.ty.unqualified(), "")
        };
        let ty = operand.ty.number().ok_or_else(|| refusal(self))?;
        let (value, promoted) = (self.load(&operand, at)?, ty.promoted());
        let value = self.convert_number(value, ty, promoted);
        Ok(Operand::value(
            promoted,
            match (operator, ty.is_real()) {
                (UnaryOperator::Plus, _) => value,
                (UnaryOperator::Minus, true) => self.b.unary(Op::Real(Real::Negate), value),
                (UnaryOperator::Minus, false) => self.b.with_constant(Op::Multiply, value, -1),
                (_, false) => self.b.with_constant(Op::Xor, value, -1),
                (_, true) => return Err(refusal(self)),
            },
        ))
    }
}
