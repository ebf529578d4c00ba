//! The functions that the compiler itself provides. The built-in headers in `include/` are written in terms of them.

use super::operand::{Form, Operand};
use super::overload::Call;
use super::template::Argument;
use super::types::Kind;
use super::{Result, Sema};
use crate::access::Atomic;
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Action, Extent, Fast, Op, Real, Sign, Space, Uniform};

impl<'u> Sema<'u> {
    /// `None` if there is none of this name.
    pub fn intrinsic(&mut self, name: &str, call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let (at, given) = (call.at, call.template_arguments.unwrap_or_default());
        let Some(name) = name.strip_prefix("__tf_") else {
            return match name {
                "printf" | "__builtin_printf" => self.print(call.operands, at).map(Some),
                _ if self.is_opencl() => self.opencl_family(name, call),
                _ => Ok(None),
            };
        };
        let (int, uint, float) = (Basic::Int, Basic::UInt, Basic::Float);
        Ok(Some(match (name, given, call.operands) {
            ("bit_cast", [Argument::Type(to)], [operand]) => self.bit_cast(operand, to, at)?,
            ("access", [Argument::Type(result)], [name, handle, rest @ ..]) => {
                self.access(result, name, handle, rest, at)?
            }
            ("is_constant", _, [operand]) => {
                let value = self.load(operand, at)?;
                self.integer(Basic::Bool, self.b.nodes.constant(value).is_some().into())
            }
            // A value of the integer type of the enum that is pointed to, or none.
            ("underlying", _, [pointer]) => match pointer.ty.pointee().map(|ty| &ty.kind) {
                Some(&Kind::Enum(_, basic)) => self.integer(basic, 0),
                _ => Operand::void(),
            },
            ("half_to_float", _, [bits]) => self.operation(Op::FromHalf, &[(bits, uint)], float, at)?,
            ("float_to_half", _, [value]) => self.operation(Op::ToHalf, &[(value, float)], uint, at)?,
            ("leading_zeros", _, [bits]) => self.operation(Op::LeadingZeros, &[(bits, uint)], uint, at)?,
            ("count_ones", _, [bits]) => self.operation(Op::CountOnes, &[(bits, uint)], uint, at)?,
            ("reverse_bits", _, [bits]) => self.operation(Op::ReverseBits, &[(bits, uint)], uint, at)?,
            ("global_offset", _, [axis])
                if let Ok(axis) = self.scalar(axis, int, at)
                    && let Some(axis @ 0..3) = self.b.nodes.constant(axis) =>
            {
                Operand::value(uint, self.b.uniform(Uniform::Offset(axis as u8)))
            }
            ("work_dimensions", _, []) => Operand::value(uint, self.b.uniform(Uniform::Dimensions)),
            ("barrier", _, []) => self.act(Action::Barrier(Extent::Block)),
            ("warp_barrier", _, []) => self.act(Action::Barrier(Extent::Warp)),
            ("fence", _, []) => self.act(Action::Fence),
            ("shuffle", _, [value, lane]) => {
                let operands = [self.scalar(value, uint, at)?, self.scalar(lane, uint, at)?];
                Operand::value(uint, self.b.int_effect(Action::Shuffle, &operands))
            }
            ("ballot", _, [holds]) => {
                let holds = self.condition(holds, at)?;
                Operand::value(uint, self.b.int_effect(Action::Ballot, &[holds]))
            }
            ("atomic", _, [kind, pointer, value]) => self.atomic(&self.text(kind, at)?, pointer, &[value], at)?,
            ("compare_exchange", _, [pointer, expected, value]) => {
                self.atomic(b"compare", pointer, &[expected, value], at)?
            }
            ("fail", _, [text]) => self.fail(&self.text(text, at)?, at)?,
            ("unsupported", _, [feature]) => {
                return Err(at.unsupported(String::from_utf8_lossy(&self.text(feature, at)?)));
            }
            (_, _, [_, ..]) => return self.math(name, call.operands, at),
            _ => return Ok(None),
        }))
    }

    fn act(&mut self, action: Action) -> Operand {
        self.b.effect(action, &[], &[]);
        Operand::void()
    }

    fn operation(&mut self, op: Op, operands: &[(&Operand, Basic)], result: Basic, at: At<'u>) -> Result<Operand> {
        let values = operands.iter().map(|&(operand, ty)| self.scalar(operand, ty, at)).collect::<Result<Vec<_>>>()?;
        Ok(Operand::value(result, self.b.op(op, result.ty(), &values)))
    }

    fn math(&mut self, name: &str, operands: &[Operand], at: At<'u>) -> Result<Option<Operand>> {
        let Some(common) =
            operands.iter().try_fold(Basic::Int, |common, operand| Some(common.common(operand.ty.number()?)))
        else {
            return Ok(None);
        };
        let op = match (name, operands.len(), common.is_real()) {
            ("min" | "max", 2, false) if common.bytes() == 8 => {
                let (a, b) = (self.scalar(&operands[0], common, at)?, self.scalar(&operands[1], common, at)?);
                let is_less = self.b.binary(Op::Less(common.sign()), a, b);
                return Ok(Some(Operand::value(
                    common,
                    if name == "min" { self.b.select(is_less, a, b) } else { self.b.select(is_less, b, a) },
                )));
            }
            ("min", 2, false) => Op::Min(common.sign()),
            ("max", 2, false) => Op::Max(common.sign()),
            ("min", 2, true) => Op::Real(Real::Min),
            ("max", 2, true) => Op::Real(Real::Max),
            ("floor", 1, true) => Op::Real(Real::Floor),
            ("ceil", 1, true) => Op::Real(Real::Ceil),
            ("trunc", 1, true) => Op::Real(Real::Trunc),
            ("rint", 1, true) => Op::Real(Real::Rint),
            ("abs", 1, true) => Op::Real(Real::Abs),
            ("sqrt", 1, true) => Op::Real(Real::Sqrt),
            ("fma", 3, true) => Op::Real(Real::MultiplyAdd),
            ("fast_divide", 2, _) => Op::Fast(Fast::Divide),
            ("fast_sqrt", 1, _) => Op::Fast(Fast::Sqrt),
            ("fast_rsqrt", 1, _) => Op::Fast(Fast::InverseSqrt),
            ("fast_exp2", 1, _) => Op::Fast(Fast::Exp2),
            ("fast_log2", 1, _) => Op::Fast(Fast::Log2),
            ("fast_sin", 1, _) => Op::Fast(Fast::Sin),
            ("fast_cos", 1, _) => Op::Fast(Fast::Cos),
            ("opaque", 1, _) => Op::Fast(Fast::Opaque),
            _ => return Ok(None),
        };
        let ty = if matches!(op, Op::Fast(_)) { Basic::Float } else { common };
        self.operation(op, &operands.iter().map(|operand| (operand, ty)).collect::<Vec<_>>(), ty, at).map(Some)
    }

    /// The characters of a string that is known, up to its zero.
    pub fn text(&self, operand: &Operand, at: At<'u>) -> Result<Vec<u8>> {
        let nodes = &self.b.nodes;
        let place = match operand.form {
            Form::Place(place) if operand.ty.element().is_some() => Some([place.object, place.offset]),
            Form::Value(pointer) if let (Op::Pointer, [object, offset, _]) = nodes.parts(pointer) => {
                Some([object, offset])
            }
            _ => None,
        };
        let text = place.and_then(|[object, offset]| match &self.b.objects[nodes.object(object)?.index()].space {
            Space::Table(bytes) => {
                bytes.get(usize::try_from(nodes.constant(offset)?).ok()?..)?.split(|&byte| byte == 0).next()
            }
            _ => None,
        });
        text.map(<[u8]>::to_vec).ok_or_else(|| at.unsupported("a string that is not known when compiling"))
    }

    fn atomic(&mut self, kind: &[u8], pointer: &Operand, values: &[&Operand], at: At<'u>) -> Result<Operand> {
        let target = self.dereference(pointer, at)?;
        let ty = target
            .ty
            .integer()
            .filter(|ty| ty.bytes() == 4)
            .ok_or_else(|| self.error_about(at, "there are no atomics on ", &target.ty, ""))?;
        let atomic = match (kind, ty.sign()) {
            (b"add", _) => Atomic::Add,
            (b"min", Sign::Signed) => Atomic::SignedMin,
            (b"min", Sign::Unsigned) => Atomic::UnsignedMin,
            (b"max", Sign::Signed) => Atomic::SignedMax,
            (b"max", Sign::Unsigned) => Atomic::UnsignedMax,
            (b"and", _) => Atomic::And,
            (b"or", _) => Atomic::Or,
            (b"xor", _) => Atomic::Xor,
            (b"compare", _) => Atomic::CompareExchange,
            _ => Atomic::Exchange,
        };
        let (values, place) = (
            values.iter().map(|value| self.scalar(value, ty, at)).collect::<Result<Vec<_>>>()?,
            self.place(&target, at)?,
        );
        Ok(Operand::value(ty, self.b.atomic(atomic, place.object, place.offset, &values)))
    }
}
