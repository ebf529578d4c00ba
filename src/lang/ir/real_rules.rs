//! Algebra on floats and doubles. Above all, a stray double literal costs nothing where floats give the same bits.

use super::{Builder, Fast, Node, Op, Range, Real, Sign, Ty, Value};

/// The integers that a float holds exactly.
const EXACT_INTEGERS: Range = Range::new(-1 << 24, 1 << 24);

impl Builder {
    pub(super) fn simplified_real(&mut self, node: Node) -> Option<Value> {
        let (a, b) = (node.operands()[0], *node.operands().last()?);
        let (from, (inner, [first, ..])) = (self.nodes.ty(a), self.nodes.parts(a));
        Some(match (node.op, self.nodes.real(b)) {
            (Op::Real(Real::Multiply | Real::Divide) | Op::Fast(Fast::Divide), Some(1.0)) => a,
            (Op::Real(Real::Divide) | Op::Fast(Fast::Divide), Some(divisor)) if has_exact_reciprocal(divisor) => {
                let factor = self.real(from, divisor.recip());
                self.binary(Op::Real(Real::Multiply), a, factor)
            }
            // Drivers take a float for equal to itself.
            (Op::Real(Real::Equal | Real::LessEqual), _) if a == b && from == Ty::Float => {
                let bits = self.reinterpret(a);
                let magnitude = self.with_constant(Op::And, bits, 0x7fff_ffff);
                self.with_constant(Op::Less(Sign::Signed), magnitude, 0x7f80_0001)
            }
            (Op::Real(Real::Negate), _) if inner == node.op => first,
            (Op::ToReal(_), _) if from == Ty::Wide && self.nodes.range(a).is_within(Range::NATURAL) => {
                let low = self.low(a);
                self.op(Op::ToReal(Sign::Signed), node.ty, &[low])
            }
            (Op::ToReal(sign), _)
                if inner == Op::Extend(Sign::Unsigned) || inner == Op::Extend(sign) && sign == Sign::Signed =>
            {
                self.op(Op::ToReal(if inner == Op::Extend(sign) { sign } else { Sign::Unsigned }), node.ty, &[first])
            }
            (Op::ToReal(Sign::Unsigned), _) if self.nodes.range(a).is_natural() => {
                self.op(Op::ToReal(Sign::Signed), node.ty, &[a])
            }
            (Op::Resize, _) if from == Ty::Wide => self.rounded_to_float(a)?,
            (Op::Real(op @ (Real::Equal | Real::Less | Real::LessEqual)), _) if from == Ty::Wide => {
                self.compared_as_floats(op, a, b)?
            }
            // These give one of their operands' own values, or a whole number next to it.
            (Op::Real(op), _) if from == Ty::Wide && !rounds(op) => {
                let floats = [self.as_float(a)?, self.as_float(b)?];
                let result = self.op(node.op, Ty::Float, &floats[..node.operands().len()]);
                self.op(Op::Resize, Ty::Wide, &[result])
            }
            // A NaN gives another 32-bit integer from a double than from a float, so only integers go this way.
            (Op::ToInteger(sign), _) if inner == Op::ToReal(Sign::Signed) && self.nodes.ty(first) == node.ty => {
                let range = self.nodes.range(first);
                (range.is_within(EXACT_INTEGERS) && (sign == Sign::Signed || range.is_natural())).then_some(first)?
            }
            _ => return None,
        })
    }

    /// The float that equals a double, if there plainly is one.
    fn as_float(&mut self, double: Value) -> Option<Value> {
        match self.nodes.parts(double) {
            (Op::Resize, [float, ..]) => Some(float),
            (Op::ToReal(Sign::Signed), [integer, ..]) if self.nodes.range(integer).is_within(EXACT_INTEGERS) => {
                Some(self.op(Op::ToReal(Sign::Signed), Ty::Float, &[integer]))
            }
            _ => self
                .nodes
                .real(double)
                .filter(|&value| f64::from(value as f32) == value)
                .map(|value| self.real(Ty::Float, value)),
        }
    }

    /// A double has over twice a float's digits, so one operation on floats rounds the same through a double.
    fn rounded_to_float(&mut self, double: Value) -> Option<Value> {
        let node = self.nodes.node(double);
        match node.op {
            Op::Real(Real::Add | Real::Subtract | Real::Multiply | Real::Divide | Real::Sqrt) => {
                let floats = [self.as_float(node.operands()[0])?, self.as_float(*node.operands().last()?)?];
                Some(self.op(node.op, Ty::Float, &floats[..node.operands().len()]))
            }
            Op::ToReal(_) if self.nodes.ty(node.operands()[0]) == Ty::Int => {
                Some(self.op(node.op, Ty::Float, node.operands()))
            }
            _ => self.as_float(double),
        }
    }

    /// A constant between two floats is compared as the one of them that gives the same answers.
    fn compared_as_floats(&mut self, op: Real, a: Value, b: Value) -> Option<Value> {
        let (float, constant, is_limit_above) = match (self.as_float(a), self.as_float(b)) {
            (Some(a), Some(b)) => return Some(self.binary(Op::Real(op), a, b)),
            (Some(float), None) => (float, self.nodes.real(b)?, true),
            (None, Some(float)) => (float, self.nodes.real(a)?, false),
            (None, None) => return None,
        };
        // A denormal limit could be flushed to zero.
        let nearest = Some(constant as f32).filter(|nearest| nearest.is_normal())?;
        let below = if f64::from(nearest) < constant { nearest } else { nearest.next_down() };
        let limit = self.real(Ty::Float, if is_limit_above { below } else { below.next_up() }.into());
        Some(match op {
            Real::Equal => self.boolean(false),
            _ if is_limit_above => self.binary(Op::Real(Real::LessEqual), float, limit),
            _ => self.binary(Op::Real(Real::LessEqual), limit, float),
        })
    }
}

fn rounds(op: Real) -> bool {
    matches!(op, Real::Add | Real::Subtract | Real::Multiply | Real::Divide | Real::MultiplyAdd | Real::Sqrt)
}

fn has_exact_reciprocal(divisor: f64) -> bool {
    divisor.to_bits() << 12 == 0 && (divisor as f32).is_normal() && (divisor.recip() as f32).is_normal()
}
