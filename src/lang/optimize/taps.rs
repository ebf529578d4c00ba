//! Turns a fetch whose coordinates are whole numbers plus a constant into taps at integer positions.
//!
//! That spares it the rounding and the floats, and lets neighbouring threads see that they read the same texels.

use smallvec::SmallVec;

use super::Launch;
use crate::access::{Accessor, Handle};
use crate::lang::ir::{
    Action, Builder, Code, Effect, Op, Range, Real, Rewrite, Sign, Sum, Ty, Value, Values, rewritten,
};
use crate::lang::variant::Texels;
use crate::{ChannelFormatKind, Precision, Shape};

/// A coordinate counts in these parts of a texel, as the filter's weights do.
const ONE: i64 = 256;
/// A position this far out is outside every texture, however it rounds.
const FAR: i64 = 1 << 22;

pub(super) fn integer_taps(code: &Code, launch: Launch<'_>) -> Code {
    rewritten(code, code.builder(), Taps { code, launch })
}

struct Taps<'a> {
    code: &'a Code,
    launch: Launch<'a>,
}

/// A float that is exactly `sum / ONE`.
struct Exact {
    sum: Sum,
    /// The largest that it can be, in the same unit.
    magnitude: i64,
}

impl Exact {
    fn of(builder: &Builder, value: Value, depth: u32) -> Option<Self> {
        let (op, [a, b, _]) = builder.nodes.parts(value);
        let mut exact = Self { sum: Sum::default(), magnitude: 0 };
        let constant = |value| {
            builder
                .nodes
                .real(value)
                .map(|real| real * ONE as f64)
                .filter(|scaled| scaled.fract() == 0.0 && scaled.abs() < 1e9)
        };
        match op {
            Op::Constant(_) => exact.add(
                &Self { sum: Sum { constant: 1, ..Sum::default() }, magnitude: 1 },
                constant(value)? as i64,
                1,
            )?,
            Op::ToReal(Sign::Signed) if builder.nodes.ty(a) == Ty::Int => {
                let Range { low, high } = builder.nodes.range(a);
                exact.add(&Self { sum: Sum::of(a, &builder.nodes), magnitude: high.max(-low) }, ONE, 1)?;
            }
            Op::Real(real @ (Real::Add | Real::Subtract)) => {
                exact = Self::of(builder, a, depth.checked_sub(1)?)?;
                exact.add(&Self::of(builder, b, depth - 1)?, if real == Real::Add { 1 } else { -1 }, 1)?;
            }
            Op::Real(Real::Multiply) => {
                exact.add(&Self::of(builder, a, depth.checked_sub(1)?)?, constant(b)? as i64, ONE)?
            }
            _ => return None,
        }
        // A float holds 24 bits, from the highest of the magnitude to the lowest of any part.
        let lowest = exact.sum.terms.iter().fold(exact.sum.constant | ONE, |bits, term| bits | term.1).trailing_zeros();
        (exact.magnitude >> lowest <= 1 << 24).then_some(exact)
    }

    /// Adds `other × numerator / denominator`, if that is whole in every part.
    fn add(&mut self, other: &Self, numerator: i64, denominator: i64) -> Option<()> {
        let scaled = |part: i64| {
            part.checked_mul(numerator)
                .filter(|product| product % denominator == 0 && product.abs() < 1 << 48)
                .map(|product| product / denominator)
        };
        for &(term, factor) in other.sum.terms.iter().filter(|_| numerator != 0) {
            self.sum.add_term(term, scaled(factor)?);
        }
        self.sum.constant += scaled(other.sum.constant)?;
        self.magnitude += other.magnitude.checked_mul(numerator.abs())? / denominator + 1;
        Some(())
    }
}

/// A coordinate, less `shift` parts of a texel, as an integer and a constant number of parts.
fn split(builder: &mut Builder, coordinate: Value, shift: i64) -> Option<(Value, i64)> {
    if let Some(Exact { mut sum, .. }) = Exact::of(builder, coordinate, 6) {
        let parts = sum.constant - shift;
        sum.terms.iter_mut().try_for_each(|term| (term.1 % ONE == 0).then(|| term.1 /= ONE))?;
        sum.constant = parts.div_euclid(ONE);
        return Some((builder.total(&sum, Ty::Int), parts.rem_euclid(ONE)));
    }
    // An integer of any size will do by itself, since a float rounds it only far outside the texture.
    let (mut rest, mut parts) = (coordinate, -shift);
    while let (Op::Real(real @ (Real::Add | Real::Subtract)), [a, b, _]) = builder.nodes.parts(rest) {
        let added = builder.nodes.real(b).filter(|added| (8.0 * added).fract() == 0.0 && added.abs() <= 1024.0)?;
        (rest, parts) = (a, parts + (added * ONE as f64) as i64 * if real == Real::Add { 1 } else { -1 });
    }
    let (Op::ToReal(sign), [mut integer, ..]) = builder.nodes.parts(rest) else { return None };
    if builder.nodes.ty(integer) != Ty::Int || parts.abs() > FAR {
        return None;
    }
    if sign == Sign::Unsigned || parts.div_euclid(ONE) != 0 || parts % ONE != 0 && shift != 0 {
        let lowest = if sign == Sign::Signed { builder.with_constant(Op::Max(sign), integer, -FAR) } else { integer };
        integer = builder.with_constant(Op::Min(sign), lowest, FAR);
    }
    Some((builder.with_constant(Op::Add, integer, parts.div_euclid(ONE)), parts.rem_euclid(ONE)))
}

impl Rewrite for Taps<'_> {
    fn effect(&mut self, builder: &mut Builder, old: &Effect, operands: &[Value]) -> Option<Values> {
        let Action::Access(handle, accessor) = old.action else { return None };
        let (objects, arguments) = operands.split_at(1 + usize::from(accessor.takes_sampler()));
        let texels = self.launch.texels(
            self.code,
            builder.nodes.object(objects[0])?,
            objects.get(1).and_then(|&sampler| builder.nodes.object(sampler)),
        )?;
        let Texels { sampling, .. } = texels;
        let (rank, is_image) = (sampling.shape.rank(), matches!(handle, Handle::Image(_)));
        let is_plain = match sampling.shape {
            _ if is_image => accessor.name.starts_with("read_image"),
            Shape::D1 | Shape::D2 | Shape::D3 => accessor.name == ["tex1D", "tex2D", "tex3D"][rank - 1],
            Shape::D1Layered | Shape::D2Layered => accessor.name == ["tex1DLayered", "tex2DLayered"][rank - 1],
            _ => false,
        };
        let ty = self.code.nodes.ty(*old.results.first()?);
        let range = range_of(texels);
        if !is_plain
            || sampling.normalized_coords
            || sampling.mipmapped
            || sampling.linear && sampling.precision == Precision::Cuda
            || (ty == Ty::Float) != sampling.returns_floats()
        {
            let is_narrow = !is_image && ty == Ty::Int && !sampling.blends_integers() && !accessor.is_tap();
            return is_narrow.then(|| builder.effect(old.action, operands, &[(ty, range); 4]));
        }

        let (mut first, mut fractions) = ([builder.int(0); 3], [0; 3]);
        for (axis, &argument) in arguments.iter().enumerate() {
            let is_layer = axis == rank;
            (first[if is_layer { 2 } else { axis }], fractions[axis]) = match builder.nodes.ty(argument) {
                Ty::Int => (argument, 0),
                // OpenCL rounds a layer to the nearest.
                _ if is_layer => split(builder, argument, 0).filter(|layer| layer.1 == 0)?,
                _ if sampling.linear => split(builder, argument, ONE / 2)?,
                _ => (split(builder, argument, 0)?.0, 0),
            };
        }
        if is_image && sampling.shape.is_stacked() {
            first[2] = builder.with_constant(Op::Max(Sign::Signed), first[2], 0);
        }
        // Between texels, an array's sampler does better than four taps.
        if fractions != [0; 3] && texels.is_array {
            return None;
        }
        let tap = |builder: &mut Builder, at: [Value; 3]| {
            let operands: Values = objects.iter().chain(&at).copied().collect();
            let words =
                builder.effect(Action::Access(handle, Accessor::tap(accessor)), &operands, &[(Ty::Int, range); 4]);
            words.into_iter().map(|word| builder.bits_as(word, ty)).collect()
        };
        Some(blend(builder, first, &fractions, &tap))
    }
}

/// Along the last axis that has a fraction, and inside that along the others.
fn blend(
    builder: &mut Builder,
    first: [Value; 3],
    fractions: &[i64],
    tap: &dyn Fn(&mut Builder, [Value; 3]) -> Values,
) -> Values {
    let Some((&fraction, inner)) = fractions.split_last() else { return tap(builder, first) };
    let near = blend(builder, first, inner, tap);
    if fraction == 0 {
        return near;
    }
    let mut second = first;
    second[inner.len()] = builder.with_constant(Op::Add, first[inner.len()], 1);
    let (far, weights) = (
        blend(builder, second, inner, tap),
        [ONE - fraction, fraction].map(|parts| builder.real(Ty::Float, parts as f64 / ONE as f64)),
    );
    let channels = near.into_iter().zip(far).map(|(near, far)| {
        let parts: SmallVec<[_; 2]> = [near, far]
            .into_iter()
            .zip(weights)
            .map(|(tap, weight)| builder.binary(Op::Real(Real::Multiply), tap, weight))
            .collect();
        builder.binary(Op::Real(Real::Add), parts[0], parts[1])
    });
    channels.collect()
}

/// Of the integers that a fetch gives, which shows that narrowing them changes nothing.
fn range_of(Texels { sampling, .. }: Texels) -> Range {
    let scalar = sampling.format.scalar;
    if sampling.returns_floats() || scalar.bytes() == 4 {
        return Range::all(Ty::Int);
    }
    Range::of_bits(
        8 * scalar.bytes() as u8,
        if scalar.kind() == ChannelFormatKind::Signed { Sign::Signed } else { Sign::Unsigned },
    )
}
