//! The value of an operation on constants, as the GPU would give it.

use half::f16;

use super::{Bits, Fast, Node, Nodes, Op, Real, Sign, Ty};

/// The bits of `node`, if all its operands are constants and it can be worked out here.
pub(super) fn fold(node: Node, nodes: &Nodes) -> Option<i64> {
    let (mut values, operands) = ([0; 3], node.operands());
    for (value, &operand) in values.iter_mut().zip(operands) {
        *value = nodes.constant(operand)?;
    }
    let ([a, b, _], from) = (values, nodes.ty(*operands.first()?));
    let real = |index: usize| operands.get(index).and_then(|&operand| nodes.real(operand)).unwrap_or_default();
    let width = if from == Ty::Wide { 64 } else { 32 };
    let read = |value: i64, sign| match sign {
        Sign::Signed => i128::from(value),
        Sign::Unsigned => i128::from(value) & ((1 << width) - 1),
    };
    let count = (b & (width - 1)) as u32;
    Some(match node.op {
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide(sign) => read(a, sign).checked_div(read(b, sign)).map_or(a, |quotient| quotient as i64),
        Op::Remainder(sign) => read(a, sign).checked_rem(read(b, sign)).unwrap_or(0) as i64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => a << count,
        Op::ShiftRight(sign) => (read(a, sign) >> count) as i64,
        Op::Equal => (a == b).into(),
        Op::Less(sign) => (read(a, sign) < read(b, sign)).into(),
        Op::Not => a ^ 1,
        Op::Min(sign) => read(a, sign).min(read(b, sign)) as i64,
        Op::Max(sign) => read(a, sign).max(read(b, sign)) as i64,
        Op::Abs => a.wrapping_abs(),
        Op::LeadingZeros => (a as u32).leading_zeros().into(),
        Op::CountOnes => (a as u32).count_ones().into(),
        Op::ReverseBits => (a as u32).reverse_bits().into(),
        Op::Extract(Bits { offset, count }, Sign::Signed) => a << (64 - offset - count) >> (64 - count),
        Op::Extract(Bits { offset, count }, Sign::Unsigned) => a >> offset & ((1 << count) - 1),
        Op::Insert(Bits { offset, count }) => {
            let mask = ((1 << count) - 1) << offset;
            a & !mask | b << offset & mask
        }
        Op::Real(Real::Equal) => (real(0) == real(1)).into(),
        Op::Real(Real::Less) => (real(0) < real(1)).into(),
        Op::Real(Real::LessEqual) => (real(0) <= real(1)).into(),
        Op::Real(Real::Negate) => a ^ 1 << (width - 1),
        Op::Real(Real::Abs) => a & !(1 << (width - 1)),
        // The only operation that a double's rounding, before a float's, could change.
        Op::Real(Real::MultiplyAdd) if from == Ty::Float => {
            real_bits((real(0) as f32).mul_add(real(1) as f32, real(2) as f32).into(), from)
        }
        Op::Real(op) => real_bits(fold_real(op, [0, 1, 2].map(real))?, from),
        Op::Fast(op) => real_bits(fold_fast(op, real(0), real(1)), from),
        Op::ToReal(sign) if node.ty == Ty::Float => real_bits((read(a, sign) as f32).into(), node.ty),
        Op::ToReal(sign) => real_bits(read(a, sign) as f64, node.ty),
        Op::ToInteger(_) if real(0).is_nan() && node.ty == Ty::Wide => i64::MIN,
        Op::ToInteger(_) if real(0).is_nan() && from == Ty::Wide => i32::MIN.into(),
        Op::ToInteger(Sign::Signed) if node.ty == Ty::Wide => real(0) as i64,
        Op::ToInteger(Sign::Signed) => (real(0) as i32).into(),
        Op::ToInteger(Sign::Unsigned) if node.ty == Ty::Wide => real(0) as u64 as i64,
        Op::ToInteger(Sign::Unsigned) => (real(0) as u32).into(),
        Op::Resize => real_bits(real(0), node.ty),
        Op::Reinterpret | Op::Low => a,
        Op::FromHalf => real_bits(f16::from_bits(a as u16).into(), node.ty),
        Op::ToHalf => f16::from_f32(real(0) as f32).to_bits().into(),
        Op::Extend(sign) => read(a, sign) as i64,
        Op::Pair => b << 32 | i64::from(a as u32),
        Op::High => a >> 32,
        _ => return None,
    })
}

pub(super) fn real_bits(value: f64, ty: Ty) -> i64 {
    if ty == Ty::Float { (value as f32).to_bits().cast_signed().into() } else { value.to_bits().cast_signed() }
}

fn fold_real(op: Real, [a, b, c]: [f64; 3]) -> Option<f64> {
    Some(match op {
        Real::Add => a + b,
        Real::Subtract => a - b,
        Real::Multiply => a * b,
        Real::Divide => a / b,
        Real::MultiplyAdd => a.mul_add(b, c),
        Real::Min => a.min(b),
        Real::Max => a.max(b),
        Real::Sqrt => a.sqrt(),
        Real::Floor => a.floor(),
        Real::Ceil => a.ceil(),
        Real::Trunc => a.trunc(),
        Real::Rint => a.round_ties_even(),
        _ => return None,
    })
}

fn fold_fast(op: Fast, a: f64, b: f64) -> f64 {
    match op {
        Fast::Divide => a / b,
        Fast::Sqrt => a.sqrt(),
        Fast::InverseSqrt => a.sqrt().recip(),
        Fast::Exp2 => a.exp2(),
        Fast::Log2 => a.log2(),
        Fast::Sin => a.sin(),
        Fast::Cos => a.cos(),
        Fast::Opaque => a,
    }
}
