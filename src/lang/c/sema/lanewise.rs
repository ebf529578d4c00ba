//! Vectors: their lanes, literals and swizzles, and operators and built-in functions lane by lane.

use super::lookup::Declared;
use super::operand::{Form, Operand, Place};
use super::overload::Call;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, BinaryOperator, CastKind, UnaryOperator};
use crate::lang::c::tokens::At;
use crate::lang::ir::{Op, Sign, Value};

impl<'u> Sema<'u> {
    /// The lanes of a vector or a swizzle, as places. A scalar is its own one lane.
    pub fn lanes(&mut self, operand: &Operand, at: At<'u>) -> Result<Vec<Operand>> {
        let (Some((lane, count)), Some(ty)) = (operand.ty.vector(), operand.ty.element()) else {
            return Ok(vec![operand.clone()]);
        };
        let (place, order) = self.lane_order(operand, at)?;
        Ok((0..count)
            .map(|index| self.part(place, (order >> (4 * index) & 15) as u32 * lane.bytes(), ty.clone()))
            .collect())
    }

    /// Any vector as a swizzle.
    fn lane_order(&mut self, vector: &Operand, at: At<'u>) -> Result<(Place, u64)> {
        Ok(match vector.form {
            Form::Swizzle(place, order) => (place, order),
            _ => (self.place(vector, at)?, 0xfedc_ba98_7654_3210),
        })
    }

    /// The values of `count` lanes. A scalar stands for all of them.
    fn lane_values(&mut self, operand: &Operand, count: u8, at: At<'u>) -> Result<Vec<Operand>> {
        let lanes = self.lanes(operand, at)?;
        if operand.ty.vector().is_some_and(|(_, own)| own != count) {
            return Err(self.error_about(at, "", &operand.ty.unqualified(), &format!(" does not have {count} lanes")));
        }
        let values = lanes.iter().map(|lane| self.rvalue(lane, at)).collect::<Result<Vec<_>>>()?;
        Ok(values.into_iter().cycle().take(count.into()).collect())
    }

    /// A new vector. Lanes that are not given are zero.
    pub fn vector_of(&mut self, ty: &Type, lanes: &[Operand], at: At<'u>) -> Result<Operand> {
        let (vector, zero) = (self.allocate(None, &ty.unqualified(), at)?, self.integer(Basic::Int, 0));
        for (index, target) in self.lanes(&vector, at)?.iter().enumerate() {
            let lane = self.cast(lanes.get(index).unwrap_or(&zero), &target.ty, CastKind::Plain, at)?;
            let value = self.load(&lane, at)?;
            self.store(target, value, at)?;
        }
        Ok(vector)
    }

    /// `(float4)(a, b.xy, c)` and `float4(a)`.
    pub fn vector_literal(&mut self, ty: &Type, parts: &[Operand], at: At<'u>) -> Result<Operand> {
        let (count, mut lanes) = (ty.vector().map_or(1, |(_, count)| count), Vec::new());
        for part in parts {
            lanes.extend(self.lanes(part, at)?);
        }
        match parts {
            [only] if only.ty.vector().is_none() => self.cast(only, ty, CastKind::Plain, at),
            _ if lanes.len() == count.into() => self.vector_of(ty, &lanes, at),
            _ => Err(self.error_about(at, "", ty, &format!(" has {count} lanes, not {}", lanes.len()))),
        }
    }

    pub fn swizzle(&mut self, vector: &Operand, name: &str, at: At<'u>) -> Result<Operand> {
        let (lane, count) = vector.ty.vector().expect("the caller has seen a vector");
        // A vector of three is one of four whose last lane is undefined.
        let half = count.div_ceil(2);
        let letters = |alphabet: &str, text: &str| {
            text.chars()
                .map(|c| alphabet.find(c).map(|at| at as u8).filter(|&at| at < count))
                .collect::<Option<Vec<_>>>()
        };
        let picked = match name {
            _ if !self.is_opencl() => letters("xyzw", name).filter(|picked| picked.len() == 1),
            "lo" => Some((0..half).collect()),
            "hi" => Some((half..2 * half).collect()),
            "even" => Some((0..half).map(|index| 2 * index).collect()),
            "odd" => Some((0..half).map(|index| 2 * index + 1).collect()),
            _ if let Some(digits) = name.strip_prefix(['s', 'S']) => {
                letters("0123456789abcdef", &digits.to_ascii_lowercase())
            }
            _ => letters("xyzw", name).or_else(|| letters("rgba", name)),
        };
        let picked = picked.filter(|picked| matches!(picked.len(), 1..=4 | 8 | 16));
        let picked = picked
            .ok_or_else(|| self.error_about(at, "", &vector.ty.unqualified(), &format!(" has no member `{name}`")))?;
        let (place, outer) = self.lane_order(vector, at)?;
        let order = picked.iter().rev().fold(0, |order, index| order << 4 | outer >> (4 * index) & 15);
        Ok(match picked.len() {
            1 => self.part(place, order as u32 * lane.bytes(), Type::from(lane).qualified(vector.ty.qualifiers)),
            count => Operand {
                ty: Type { kind: Kind::Vector(lane, count as u8), ..vector.ty },
                form: Form::Swizzle(place, order),
            },
        })
    }

    /// A swizzle as a vector of its own. Anything else stays as it is.
    pub fn gathered(&mut self, operand: Operand, at: At<'u>) -> Result<Operand> {
        if !matches!(operand.form, Form::Swizzle(..)) {
            return Ok(operand);
        }
        let lanes = self.lanes(&operand, at)?;
        self.vector_of(&operand.ty, &lanes, at)
    }

    pub fn assign_lanes(&mut self, target: &Operand, source: &Operand, at: At<'u>) -> Result<()> {
        let (targets, source) = (self.lanes(target, at)?, self.convert(source, &target.ty, at)?);
        let (_, order) = self.lane_order(target, at)?;
        if (1..targets.len()).any(|lane| (0..lane).any(|other| (order >> (4 * lane) ^ order >> (4 * other)) & 15 == 0))
        {
            return Err(at.error("cannot assign to a swizzle that names a lane twice"));
        }
        for (target, lane) in targets.iter().zip(self.lane_values(&source, targets.len() as u8, at)?) {
            let value = self.load(&lane, at)?;
            self.store(target, value, at)?;
        }
        Ok(())
    }

    /// OpenCL's lanes of all ones where a condition holds.
    fn mask_of(&mut self, conditions: &[Value], lane: Basic, at: At<'u>) -> Result<Operand> {
        let (ones, zero) = (self.b.int(-1), self.b.int(0));
        let lanes: Vec<_> =
            conditions.iter().map(|&holds| Operand::value(Basic::Int, self.b.select(holds, ones, zero))).collect();
        self.vector_of(&Kind::Vector(lane.mask(), lanes.len() as u8).into(), &lanes, at)
    }

    /// OpenCL's operators, and those of HIP's vector types.
    pub fn vector_arithmetic(
        &mut self,
        operator: BinaryOperator,
        a: &Operand,
        b: &Operand,
        at: At<'u>,
    ) -> Result<Option<Operand>> {
        let (lane, count) = a.ty.vector().or(b.ty.vector()).expect("the caller has seen a vector");
        if [a, b].iter().any(|side| side.ty.vector().is_none() && side.ty.number().is_none()) {
            return Ok(None);
        }
        let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or);
        let (mut results, mut conditions) = (Vec::new(), Vec::new());
        for (a, b) in self.lane_values(a, count, at)?.iter().zip(&self.lane_values(b, count, at)?) {
            if is_logical {
                let (a, b) = (self.condition(a, at)?, self.condition(b, at)?);
                conditions.push(self.b.binary(if operator == BinaryOperator::And { Op::And } else { Op::Or }, a, b));
                continue;
            }
            let (a, mut b) = (self.scalar(a, lane, at)?, self.scalar(b, lane, at)?);
            if operator.shifts() && self.is_opencl() && !lane.is_real() {
                b = self.b.with_constant(Op::And, b, i64::from(8 * lane.bytes() - 1));
            }
            let Some(result) = self.on_numbers(operator, (a, lane), (b, lane)) else { return Ok(None) };
            if operator.compares() { conditions.push(self.condition(&result, at)?) } else { results.push(result) }
        }
        Ok(match operator {
            _ if conditions.is_empty() => Some(self.vector_of(&Kind::Vector(lane, count).into(), &results, at)?),
            _ if self.is_opencl() => Some(self.mask_of(&conditions, lane, at)?),
            BinaryOperator::Equal | BinaryOperator::NotEqual => {
                let op = if operator == BinaryOperator::Equal { Op::And } else { Op::Or };
                conditions.into_iter().reduce(|a, b| self.b.binary(op, a, b)).map(|holds| self.truth(holds))
            }
            _ => None,
        })
    }

    pub fn vector_unary(&mut self, operator: UnaryOperator, operand: &Operand, at: At<'u>) -> Result<Operand> {
        if operator == UnaryOperator::Not {
            let zero = self.integer(Basic::Int, 0);
            return self.arithmetic(BinaryOperator::Equal, operand, &zero, at);
        }
        let lanes = self.lanes(operand, at)?;
        let results = lanes.iter().map(|lane| self.unary_arithmetic(operator, lane, at)).collect::<Result<Vec<_>>>()?;
        self.vector_of(&operand.ty, &results, at)
    }

    /// `mask ? a : b`, by the top bit of each lane.
    pub fn vector_conditional(&mut self, mask: &Operand, a: &Operand, b: &Operand, at: At<'u>) -> Result<Operand> {
        let (mask_lane, count) = mask.ty.vector().expect("the caller has seen a vector");
        let lane = match (a.ty.vector().or(b.ty.vector()), a.ty.number(), b.ty.number()) {
            (Some((lane, _)), ..) => lane,
            (None, Some(first), Some(second)) => {
                if first == second {
                    first
                } else {
                    first.common(second)
                }
            }
            _ => return Err(at.error("a vector can only pick among numbers")),
        };
        let (masks, thens, others, mut lanes) = (
            self.lane_values(mask, count, at)?,
            self.lane_values(a, count, at)?,
            self.lane_values(b, count, at)?,
            Vec::new(),
        );
        for ((mask, a), b) in masks.iter().zip(&thens).zip(&others) {
            let (bits, a, b) =
                (self.scalar(mask, mask_lane.mask(), at)?, self.scalar(a, lane, at)?, self.scalar(b, lane, at)?);
            let is_set = self.b.with_constant(Op::Less(Sign::Signed), bits, 0);
            lanes.push(Operand::value(lane, self.b.select(is_set, a, b)));
        }
        self.vector_of(&Kind::Vector(lane, count).into(), &lanes, at)
    }

    /// Calls the scalar overload of a built-in function for each lane, if an operand is a vector and there is one.
    pub fn call_lanewise(&mut self, functions: &[Declared<'u>], call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let (Some((first_lane, count)), at) = (call.operands.iter().find_map(|operand| operand.ty.vector()), call.at)
        else {
            return Ok(None);
        };
        let mut columns = Vec::new();
        for operand in call.operands {
            columns.push(match operand.ty.pointee().filter(|pointee| pointee.vector().is_some()) {
                Some(vector) => {
                    let pointer = self.load(operand, at)?;
                    let target = self.at_pointer(pointer, vector.clone());
                    let lanes = self.lanes(&target, at)?;
                    lanes
                        .iter()
                        .map(|lane| Ok(Operand::value(lane.ty.pointer(), self.address(lane, at)?)))
                        .collect::<Result<_>>()?
                }
                // A literal beside a vector is one of its lanes.
                None if operand.ty.number().is_some_and(|own| own.is_real() == first_lane.is_real()) => {
                    vec![self.convert(operand, &first_lane.into(), at)?; count.into()]
                }
                None => self.lane_values(operand, count, at)?,
            });
        }
        let mut results = Vec::new();
        for index in 0..usize::from(count) {
            let Some(operands) = columns.iter().map(|column| column.get(index).cloned()).collect::<Option<Vec<_>>>()
            else {
                return Ok(None);
            };
            let Ok(callee) = self.choose(functions, Call { operands: &operands, ..call }) else { return Ok(None) };
            let result = self.invoke(&callee, None, &operands, at)?;
            results.push(self.rvalue(&result, at)?);
        }
        match results[0].ty.number() {
            Some(Basic::Bool) => {
                let conditions = results.iter().map(|result| self.load(result, at)).collect::<Result<Vec<_>>>()?;
                self.mask_of(&conditions, first_lane, at).map(Some)
            }
            lane => lane.map(|lane| self.vector_of(&Kind::Vector(lane, count).into(), &results, at)).transpose(),
        }
    }

    /// `vector[index]`
    pub fn lane_at(&mut self, vector: &Operand, mut index: Value, at: At<'u>) -> Result<Operand> {
        let (place, ty) = (self.place(vector, at)?, vector.ty.element().expect("the caller has seen elements"));
        // Held inside its array, an index cannot reach the host's other handles, and so they need no binding.
        if let Kind::Array(_, Some(length @ 1..)) = vector.ty.kind
            && self.b.nodes.constant(index).is_none()
            && self.has_addresses(&ty, at)?
        {
            let low = self.b.low(index);
            let held = self.b.with_constant(Op::Min(Sign::Unsigned), low, (length - 1).into());
            index = self.b.extend(held, Sign::Signed);
        }
        let stride = self.stride(&ty, at)?;
        let distance = self.b.with_constant(Op::Multiply, index, stride);
        Ok(Operand { ty, form: Form::Place(Place { offset: self.b.binary(Op::Add, place.offset, distance), ..place }) })
    }
}
