//! The interval in which an integer lies, read as signed. It is what proves checks and high words away.

use super::{Bits, Node, Nodes, Op, Real, Sign, Ty, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const NATURAL: Self = Self::new(0, i32::MAX as i64);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    /// From 0 up to, but without, `count`.
    pub fn below(count: u32) -> Self {
        Self::new(0, i64::from(count) - 1).or_all(Ty::Int)
    }

    pub fn all(ty: Ty) -> Self {
        match ty {
            Ty::Bool => Self::new(0, 1),
            Ty::Int | Ty::Float => Self::of_bits(32, Sign::Signed),
            Ty::Wide => Self::new(i64::MIN, i64::MAX),
        }
    }

    /// The values of an integer of up to 32 bits.
    pub fn of_bits(count: u8, sign: Sign) -> Self {
        match sign {
            Sign::Signed => Self::new(-1 << (count - 1), (1 << (count - 1)) - 1),
            Sign::Unsigned => Self::new(0, (1 << count) - 1),
        }
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn or_all(self, ty: Ty) -> Self {
        if self.is_within(Self::all(ty)) { self } else { Self::all(ty) }
    }

    /// The range of a sum, a difference or a product, unless it can wrap around in `ty`.
    pub fn exact(op: Op, ty: Ty, a: Self, b: Self) -> Option<Self> {
        let range = match op {
            Op::Add => Self::new(a.low.checked_add(b.low)?, a.high.checked_add(b.high)?),
            Op::Subtract => Self::new(a.low.checked_sub(b.high)?, a.high.checked_sub(b.low)?),
            Op::Multiply => {
                let row = |x: i64| {
                    let (first, last) = (x.checked_mul(b.low)?, x.checked_mul(b.high)?);
                    Some(Self::new(first.min(last), first.max(last)))
                };
                row(a.low)?.join(row(a.high)?)
            }
            _ => return None,
        };
        range.is_within(Self::all(ty)).then_some(range)
    }

    /// Whether `self < other`, if that is certain.
    fn is_less(self, other: Self, sign: Sign) -> Option<bool> {
        let are_ordered = sign == Sign::Signed || self.is_natural() && other.is_natural();
        match () {
            () if are_ordered && self.high < other.low => Some(true),
            () if are_ordered && self.low >= other.high || sign == Sign::Unsigned && other == Self::new(0, 0) => {
                Some(false)
            }
            () => None,
        }
    }

    pub(super) fn of(node: Node, nodes: &Nodes) -> Self {
        Self::infer(node, nodes).unwrap_or(Self::all(node.ty))
    }

    fn infer(node: Node, nodes: &Nodes) -> Option<Self> {
        let operand = |index: usize| node.operands().get(index).map_or(Self::new(0, 0), |&value| nodes.range(value));
        let (a, b) = (operand(0), operand(1));
        let is_signed = |sign| sign == Sign::Signed || a.is_natural() && b.is_natural();
        let truth = |holds: bool| Self::new(holds.into(), holds.into());
        let ones = |high: i64| (u64::MAX.checked_shr(high.leading_zeros()).unwrap_or(0)) as i64;
        Some(match node.op {
            Op::Constant(value) => Self::new(value, value),
            _ if node.ty == Ty::Float => return None,
            Op::Add | Op::Subtract | Op::Multiply => Self::exact(node.op, node.ty, a, b)?,
            Op::Divide(sign) if is_signed(sign) && b.low > 0 => {
                Self::new((a.low / b.low).min(a.low / b.high), (a.high / b.low).max(a.high / b.high))
            }
            // Dividing by zero gives the dividend, and leaves no remainder.
            Op::Divide(sign) if a.is_natural() && (b.is_natural() || sign == Sign::Unsigned) => Self::new(0, a.high),
            Op::Divide(Sign::Unsigned) if node.ty == Ty::Int && b.low > 1 => Self::new(0, i64::from(u32::MAX) / b.low),
            Op::Remainder(sign) if b.low > 0 && (a.is_natural() || sign == Sign::Unsigned) => Self::new(0, b.high - 1),
            Op::Remainder(_) if b.low > 0 => Self::new(1 - b.high, b.high - 1),
            Op::Remainder(_) if a.is_natural() => Self::new(0, a.high),
            Op::And => {
                Self::new(0, [a, b].into_iter().filter(|range| range.is_natural()).map(|range| range.high).min()?)
            }
            Op::Or | Op::Xor if a.is_natural() && b.is_natural() => Self::new(0, ones(a.high.max(b.high))),
            Op::ShiftRight(sign) if b.low == b.high && (sign == Sign::Signed || a.is_natural()) => {
                Self::new(a.low >> b.low, a.high >> b.low)
            }
            Op::ShiftRight(_) if b.low == b.high && b.low > 0 => Self::new(0, Self::all(node.ty).high >> (b.low - 1)),
            Op::ShiftRight(_) if a.is_natural() => Self::new(0, a.high),
            Op::Equal if a.high < b.low || b.high < a.low => truth(false),
            Op::Less(sign) => truth(a.is_less(b, sign)?),
            Op::Select => b.join(operand(2)),
            Op::Min(sign) if is_signed(sign) => Self::new(a.low.min(b.low), a.high.min(b.high)),
            Op::Min(_) => Self::new(0, [a, b].into_iter().find(|range| range.is_natural())?.high),
            Op::Max(sign) if is_signed(sign) => Self::new(a.low.max(b.low), a.high.max(b.high)),
            Op::Abs => Self::new(0, a.high.max(-a.low)).or_all(Ty::Int),
            Op::LeadingZeros | Op::CountOnes => Self::new(0, 32),
            Op::Extract(Bits { offset, count }, _) if a.is_natural() && a.high >> offset < 1 << (count - 1) => {
                Self::new(a.low >> offset, a.high >> offset)
            }
            Op::Extract(bits, sign) => Self::of_bits(bits.count, sign),
            Op::Insert(Bits { offset, count }) if a.is_natural() && offset + count < 32 => {
                Self::new(0, ones(a.high.max((1 << (offset + count)) - 1)))
            }
            Op::ToHalf => Self::of_bits(16, Sign::Unsigned),
            Op::Extend(sign) if sign == Sign::Signed || a.is_natural() => a,
            Op::Extend(_) => Self::of_bits(32, Sign::Unsigned),
            Op::Low => a.or_all(Ty::Int),
            Op::High if a.low >> 32 != a.high >> 32 => Self::new(a.low >> 32, a.high >> 32),
            _ => return None,
        })
    }
}

impl Nodes {
    /// The least and the most that a float is, if it has been clamped and so is no NaN.
    pub fn bounds(&self, value: Value, depth: u32) -> Option<[f64; 2]> {
        let (op, [a, b, _]) = self.parts(value);
        let of = |operand| self.bounds(operand, depth.checked_sub(1)?);
        let finite = |operand| of(operand).filter(|bounds| bounds.iter().all(|bound| bound.abs() < 1e18));
        let any = [f64::NEG_INFINITY, f64::INFINITY];
        Some(match op {
            Op::Constant(_) => [self.real(value).filter(|real| !real.is_nan())?; 2],
            Op::ToReal(Sign::Signed) => [self.range(a).low as f64, self.range(a).high as f64],
            Op::Real(real @ (Real::Min | Real::Max))
                if let (a, b) = (of(a), of(b))
                    && a.or(b).is_some() =>
            {
                let (a, b) = (a.unwrap_or(any), b.unwrap_or(any));
                [0, 1].map(|end| if real == Real::Min { a[end].min(b[end]) } else { a[end].max(b[end]) })
            }
            Op::Real(Real::Floor | Real::Rint | Real::Trunc) => of(a).map(|[low, high]| [low.floor(), high.ceil()])?,
            Op::Real(Real::Add) => finite(a).zip(finite(b)).map(|(a, b)| [a[0] + b[0], a[1] + b[1]])?,
            Op::Real(Real::Multiply) => {
                let factor = finite(b).filter(|[low, high]| low == high && *low > 0.0)?[0];
                finite(a)?.map(|bound| bound * factor)
            }
            _ => return None,
        })
    }
}
