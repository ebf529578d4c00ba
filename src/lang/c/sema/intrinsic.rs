//! The functions that the compiler itself provides. The built-in headers in `include/` are written in terms of them.

use super::lookup::{Entity, ScopeId, Want};
use super::operand::{Form, Operand};
use super::overload::Call;
use super::template::Argument;
use super::types::{HandleKind, Kind, Type, type_of_name};
use super::{Result, Sema};
use crate::access::{Accessor, Atomic, Handle};
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Action, Extent, Fast, Op, Range, Real, Sign, Space, Ty, Uniform, Value};
use crate::{Format, Scalar};

impl<'u> Sema<'u> {
    /// `None` if there is none of this name.
    pub fn intrinsic(&mut self, name: &str, call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let (at, given) = (call.at, call.template_arguments.unwrap_or_default());
        let Some(name) = name.strip_prefix("__tf_") else {
            return match name {
                "printf" => self.print(call.operands, at).map(Some),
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
            ("fail", _, [text]) => self.fail(&self.text(text, at)?),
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

    /// Calls an accessor of `shaders/`.
    fn access(
        &mut self,
        result: &Type,
        name: &Operand,
        handle: &Operand,
        rest: &[Operand],
        at: At<'u>,
    ) -> Result<Operand> {
        let (name, mut arguments) = (self.text(name, at)?, rest.to_vec());
        let takes_sampler = rest.first().is_some_and(|first| first.ty.kind == Kind::Handle(HandleKind::Sampler));
        let (lane, count) = result.vector().or(result.number().map(|lane| (lane, 1))).unwrap_or((Basic::Bool, 0));
        // A surface moves bytes, so what it is given and what it gives are seen as unsigned integers.
        let mut raw: Type = Kind::Void.into();
        let kind = match handle.ty.kind {
            Kind::Handle(HandleKind::Texture) if count == 3 => {
                return Err(self.error_about(at, "a texel has 1, 2 or 4 channels, so no fetch returns ", result, ""));
            }
            Kind::Handle(HandleKind::Texture) if count == 0 || lane.bytes() == 8 || lane == Basic::Bool => {
                return Err(self.error_about(at, "no fetch returns ", result, ""));
            }
            Kind::Handle(HandleKind::Texture) => {
                Handle::Texture(Format { scalar: if lane.is_real() { Scalar::F32 } else { Scalar::I32 }, channels: 4 })
            }
            Kind::Handle(HandleKind::Surface) => {
                let moved = if result.is_void() { &rest[0].ty } else { result };
                let bytes = self.size_of(moved, at)?.bytes;
                raw = match bytes {
                    1 | 2 | 4 => Type::from([Basic::UChar, Basic::UShort, Basic::UInt][bytes.ilog2() as usize]),
                    8 | 16 => Kind::Vector(Basic::UInt, bytes as u8 / 4).into(),
                    _ => {
                        return Err(self.error_about(
                            at,
                            "a surface moves 1, 2, 4, 8 or 16 bytes, and so no ",
                            &moved.unqualified(),
                            "",
                        ));
                    }
                };
                if result.is_void() {
                    arguments[0] = self.bit_cast(&rest[0], &raw, at)?;
                }
                Handle::Surface(Format::raw(bytes))
            }
            Kind::Handle(HandleKind::Image(image)) => Handle::Image(image),
            _ => return Err(self.error_about(at, "", &handle.ty, " is no texture, surface or image")),
        };
        let is_named =
            |accessor: &&Accessor| accessor.name.as_bytes() == name && accessor.takes_sampler() == takes_sampler;
        let accessor =
            *Accessor::of(kind).iter().find(is_named).ok_or_else(|| at.error("there is no such accessor"))?;

        let (mut values, mut lanes) = (Vec::new(), Vec::new());
        for operand in [handle].into_iter().chain(rest.first().filter(|_| takes_sampler)) {
            let pointer = self.load(operand, at)?;
            values.push(self.b.split_pointer(pointer).0);
        }
        for argument in &arguments[usize::from(takes_sampler)..] {
            lanes.extend(self.lanes(argument, at)?);
        }
        let (parameters, returned) = accessor.formats(kind);
        let mut wanted = parameters.iter().flat_map(|format| {
            (0..format.channels).map(|_| if format.scalar.is_float() { Basic::Float } else { Basic::Int })
        });
        for (lane, ty) in lanes.iter().zip(wanted.by_ref()) {
            values.push(self.scalar(lane, ty, at)?);
        }
        if wanted.next().is_some() {
            return Err(at.error("the accessor takes more arguments"));
        }
        let (ty, channels) = returned.map_or((Basic::Int, 0), |format| {
            (if format.scalar.is_float() { Basic::Float } else { Basic::Int }, format.channels)
        });
        let results = self.b.effect(
            Action::Access(kind, accessor),
            &values,
            &[(ty.ty(), Range::all(Ty::Int)); 4][..channels as usize],
        );
        let results: Vec<_> = results.into_iter().map(|value: Value| Operand::value(ty, value)).collect();
        let built = if raw.is_void() { result } else { &raw };
        let value = match built.vector() {
            _ if result.is_void() => return Ok(Operand::void()),
            Some((_, count)) => self.vector_of(built, &results[..count.into()], at)?,
            None => self.convert(&results[0], built, at)?,
        };
        if raw.is_void() { Ok(value) } else { self.bit_cast(&value, result, at) }
    }

    /// OpenCL's functions whose names spell a type, a count or a rounding.
    fn opencl_family(&mut self, name: &str, call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let rounding = ["_rte", "_rtz", "_rtp", "_rtn"].iter().position(|suffix| name.ends_with(suffix));
        let (name, rounding) = (
            &name[..name.len() - rounding.map_or(0, |_| 4)],
            Argument::Integer(rounding.map_or(0, |at| at as i64 + 1)),
        );
        let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let count = digits.parse().unwrap_or(1);
        let counts = [count, if count == 3 && stem.contains("a_") { 4 } else { count }].map(Argument::Integer);
        let (function, arguments) = match (name.split_once('_'), stem, call.operands) {
            (Some(("as", ty)), _, [operand]) if let Some(ty) = type_of_name(ty, true) => {
                return self.bit_cast(operand, &ty, call.at).map(Some);
            }
            (Some(("convert", rest)), _, [operand])
                if let Some(ty) = type_of_name(rest.trim_end_matches("_sat"), true) =>
            {
                if ty.vector().map(|vector| vector.1) != operand.ty.vector().map(|vector| vector.1) {
                    return Err(self.cannot_convert(operand, &ty, call.at));
                }
                (
                    "__tf_convert",
                    vec![
                        Argument::Type(ty.element().unwrap_or(ty)),
                        Argument::Integer(rest.ends_with("_sat").into()),
                        rounding,
                    ],
                )
            }
            _ if !matches!(digits, "" | "2" | "3" | "4" | "8" | "16") => return Ok(None),
            (_, "vload", _) => ("__tf_vload", counts[..1].to_vec()),
            (_, "vstore", _) => ("__tf_vstore", counts[..1].to_vec()),
            (_, "vload_half" | "vloada_half", _) => ("__tf_vload_half", counts.to_vec()),
            (_, "vstore_half" | "vstorea_half", _) => {
                ("__tf_vstore_half", counts.into_iter().chain([rounding]).collect())
            }
            _ => return Ok(None),
        };
        let Some(Entity::Functions(functions)) = self.find_in(ScopeId::GLOBAL, function, Want::Anything)? else {
            return Ok(None);
        };
        let call = Call { template_arguments: Some(&arguments), ..call };
        match function {
            "__tf_convert" if call.operands[0].ty.vector().is_some() => self.call_lanewise(&functions, call),
            _ => self.call_best(&functions, call).map(Some),
        }
    }
}
