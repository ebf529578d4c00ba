//! Fetches, and reads and writes of surfaces and images: calls of the accessors in `shaders/`.

use super::operand::Operand;
use super::types::{HandleKind, Kind, Type};
use super::{Result, Sema};
use crate::access::{Accessor, Handle};
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Action, Range, Ty, Value};
use crate::{Format, Scalar};

impl<'u> Sema<'u> {
    pub fn access(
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
}
