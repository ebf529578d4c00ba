//! Implicit conversions and casts.

use super::initialize::Init;
use super::operand::{Form, Operand};
use super::types::{HandleKind, Kind, Type};
use super::{Result, Sema};
use crate::lang::Diagnostic;
use crate::lang::c::syntax::{Basic, CastKind, Expr};
use crate::lang::c::tokens::At;
use crate::lang::ir::{Bits, ObjectId, Op, Real, Sign, Space, Value};

impl<'u> Sema<'u> {
    pub fn convert_number(&mut self, value: Value, from: Basic, to: Basic) -> Value {
        let b = &mut self.b;
        match (from, to) {
            _ if from == to => value,
            (Basic::Bool, _) => {
                let integer = b.one_if(value);
                self.convert_number(integer, Basic::Int, to)
            }
            (Basic::Float | Basic::Double, Basic::Bool) => {
                let zero = b.real(from.ty(), 0.0);
                let is_zero = b.binary(Op::Real(Real::Equal), value, zero);
                b.not(is_zero)
            }
            (_, Basic::Bool) => b.is_nonzero(value),
            _ if from.is_real() && to.is_real() => b.op(Op::Resize, to.ty(), &[value]),
            _ if to.is_real() => b.op(Op::ToReal(from.sign()), to.ty(), &[value]),
            // As on CUDA, a float is held to 32 bits first, and then wraps.
            _ if from.is_real() => {
                let integer = b.op(Op::ToInteger(to.sign()), to.ty(), &[value]);
                self.convert_number(integer, to.promoted(), to)
            }
            _ if to.bytes() == 8 => {
                if from.bytes() == 8 {
                    value
                } else {
                    b.extend(value, from.sign())
                }
            }
            _ => {
                let word = if from.bytes() == 8 { b.low(value) } else { value };
                if to.bytes() == 4 {
                    word
                } else {
                    b.extract(word, Bits { offset: 0, count: 8 * to.bytes() as u8 }, to.sign())
                }
            }
        }
    }

    pub fn cannot_convert(&self, operand: &Operand, to: &Type, at: At<'u>) -> Diagnostic {
        at.error(format!("cannot convert `{}` to `{}`", self.spell(&operand.ty), self.spell(to)))
    }

    /// The operand as a `to`, implicitly. An aggregate that needs no conversion stays where it is.
    pub fn convert(&mut self, operand: &Operand, to: &Type, at: At<'u>) -> Result<Operand> {
        if let Some(referent) = to.referent() {
            return self.bind_reference(operand, referent, at);
        }
        let to = to.unqualified();
        match (&operand.form, self.rank(operand, &to, false, at)) {
            (Form::List(_), _) => self.construct(&to, Init::Copy(operand), at),
            (_, Some(_)) => self.convert_plainly(operand, &to, at),
            (_, None) if self.is_lax_pointer(operand, &to) => self.convert_plainly(operand, &to, at),
            (_, None) => self.convert_class(operand, &to, false, at),
        }
    }

    /// C only warns when a pointer becomes one to another type. Overloaded built-ins cannot be so lax.
    pub fn is_lax_pointer(&self, operand: &Operand, to: &Type) -> bool {
        self.is_opencl() && operand.ty.decayed().pointee().is_some() && to.pointee().is_some()
    }

    fn convert_class(&mut self, operand: &Operand, to: &Type, is_explicit: bool, at: At<'u>) -> Result<Operand> {
        let has_class = operand.ty.record().or(to.record()).is_some();
        let found = has_class.then(|| self.user_conversion(operand, to, is_explicit, at)).flatten();
        let (function, _) = found.ok_or_else(|| self.cannot_convert(operand, to, at))?;
        if function.parameters.is_empty() {
            let result = self.invoke(&function, Some(operand), &[], at)?;
            return self.convert_plainly(&result, to, at);
        }
        let temporary = self.allocate(None, to, at)?;
        self.invoke(&function, Some(&temporary), std::slice::from_ref(operand), at).map(|_| temporary)
    }

    pub fn scalar(&mut self, operand: &Operand, to: impl Into<Type>, at: At<'u>) -> Result<Value> {
        let converted = self.convert(operand, &to.into(), at)?;
        self.load(&converted, at)
    }

    /// Whether it is true, as `if` asks.
    pub fn condition(&mut self, operand: &Operand, at: At<'u>) -> Result<Value> {
        let truth = self.cast(operand, &Basic::Bool.into(), CastKind::Plain, at)?;
        self.load(&truth, at)
    }

    pub fn constant_integer(&mut self, expression: &Expr<'u>) -> Result<i64> {
        self.apart(false, |this| this.expression(expression).and_then(|it| this.known_integer(&it, expression.at)))
    }

    pub fn known_integer(&mut self, operand: &Operand, at: At<'u>) -> Result<i64> {
        let value = self.cast(operand, &Basic::Long.into(), CastKind::Plain, at)?;
        let bits = self.known_bits(&value).filter(|_| !operand.ty.number().is_some_and(Basic::is_real));
        bits.ok_or_else(|| at.error("expected an integer that is known when compiling"))
    }

    /// The object that a reference to `referent` gets: the operand itself, or a temporary.
    pub fn bind_reference(&mut self, operand: &Operand, referent: &Type, at: At<'u>) -> Result<Operand> {
        let is_same = matches!(operand.form, Form::Place(_)) && self.binding_rank(&operand.ty, referent, at).is_some();
        if !is_same && operand.is_lvalue() && !referent.qualifiers.is_const {
            return Err(self.cannot_convert(operand, &referent.reference(false), at));
        }
        let object = if is_same { self.as_base(operand, referent, at)? } else { self.convert(operand, referent, at)? };
        Ok(Operand { ty: referent.clone(), form: Form::Place(self.place(&object, at)?) }.with_category(false))
    }

    /// The part of an object that is its base `base`. Anything else stays as it is.
    pub fn as_base(&mut self, operand: &Operand, base: &Type, at: At<'u>) -> Result<Operand> {
        let offset = match (operand.ty.record(), &base.kind) {
            (Some(derived), &Kind::Record(record)) => self.base_offset(derived, record, at)?,
            (Some(_), Kind::Vector(..)) => 0,
            _ => return Ok(operand.clone()),
        };
        let place = self.place(operand, at)?;
        Ok(self.part(place, offset, base.unqualified().qualified(operand.ty.qualifiers)))
    }

    /// The conversions that need no function, whether or not they are implicit.
    fn convert_plainly(&mut self, operand: &Operand, to: &Type, at: At<'u>) -> Result<Operand> {
        let from = operand.ty.decayed();
        if from.scalar().is_none() {
            let is_related = from.kind == to.kind || self.binding_rank(&from, to, at).is_some();
            return if is_related { self.as_base(operand, to, at) } else { Err(self.cannot_convert(operand, to, at)) };
        }
        if let Some((lane, count)) = to.vector() {
            let lane = self.convert_plainly(operand, &lane.into(), at)?;
            return self.vector_of(to, &vec![lane; count.into()], at);
        }
        let value = self.load(operand, at)?;
        let converted = match (from.number(), to.number(), &to.kind) {
            (Some(from), Some(to), _) => self.convert_number(value, from, to),
            (None, Some(Basic::Bool), _) => {
                let (object, null) = (self.b.split_pointer(value).0, self.b.object(ObjectId::NULL));
                let is_null = self.b.binary(Op::Equal, object, null);
                self.b.not(is_null)
            }
            (None, Some(to), _) if !to.is_real() => {
                let address = self.numeric_address(value);
                self.convert_number(address, Basic::ULong, to)
            }
            (Some(_), _, Kind::Handle(HandleKind::Sampler)) => self.sampler(value, at)?,
            (Some(from), ..) if to.is_address() && !from.is_real() => {
                let address = self.convert_number(value, from, Basic::ULong);
                self.pointer_of_address(address, to, at)?
            }
            (None, None, _) if to.is_address() => self.moved_between_classes(value, &from, to, at)?,
            _ => return Err(self.cannot_convert(operand, to, at)),
        };
        Ok(Operand::value(to.clone(), converted))
    }

    fn sampler(&mut self, bits: Value, at: At<'u>) -> Result<Value> {
        let bits =
            self.b.nodes.constant(bits).ok_or_else(|| at.error("a sampler's flags must be known when compiling"))?;
        let sampler = self.b.add_object(Some("sampler".into()), Space::Sampler(bits as u32), 0);
        Ok(self.b.pointer_to(sampler))
    }

    /// A pointer to a class, as one to its base or back.
    fn moved_between_classes(&mut self, pointer: Value, from: &Type, to: &Type, at: At<'u>) -> Result<Value> {
        let Some((from, to)) = from.pointee().and_then(Type::record).zip(to.pointee().and_then(Type::record)) else {
            return Ok(pointer);
        };
        _ = (self.members(from, at), self.members(to, at));
        let distance = match (self.derives(from, to), self.derives(to, from)) {
            (true, false) => i64::from(self.base_offset(from, to, at)?),
            (false, true) => -i64::from(self.base_offset(to, from, at)?),
            _ => return Ok(pointer),
        };
        let (object, offset) = self.b.split_pointer(pointer);
        let offset = self.b.with_constant(Op::Add, offset, distance);
        Ok(self.b.pointer(object, offset))
    }

    pub fn cast(&mut self, operand: &Operand, to: &Type, kind: CastKind, at: At<'u>) -> Result<Operand> {
        if let Kind::Reference { to: referent, is_rvalue } = &to.kind {
            return Ok(self.cast_to_reference(operand, referent, kind, at)?.referred(*is_rvalue));
        }
        let to = to.unqualified();
        match (&operand.form, &to.kind) {
            (_, Kind::Void) => Ok(Operand::void()),
            // A compound literal is an object.
            (Form::List(_), _) => {
                self.construct(&to, Init::Copy(operand), at).map(|literal| literal.with_category(!self.is_opencl()))
            }
            (_, Kind::Record(_)) => self.construct(&to, Init::Direct(std::slice::from_ref(operand)), at),
            _ if operand.ty.record().is_some() && self.binding_rank(&operand.ty, &to.constant(), at).is_none() => {
                self.convert_class(operand, &to, true, at)
            }
            _ if kind == CastKind::Reinterpret && operand.ty.is_address() && to.is_address() => {
                Ok(Operand::value(to, self.load(operand, at)?))
            }
            _ => self.convert_plainly(operand, &to, at),
        }
    }

    fn cast_to_reference(&mut self, operand: &Operand, referent: &Type, kind: CastKind, at: At<'u>) -> Result<Operand> {
        let converts = kind == CastKind::Plain && operand.ty.kind != referent.kind && referent.qualifiers.is_const;
        if !matches!(operand.form, Form::Place(_)) || converts && self.rank(operand, referent, true, at).is_some() {
            return self.bind_reference(operand, referent, at);
        }
        let mut pointer = self.address(operand, at)?;
        if kind == CastKind::Plain {
            pointer = self.moved_between_classes(pointer, &operand.ty.pointer(), &referent.pointer(), at)?;
        }
        Ok(self.at_pointer(pointer, referent.clone()))
    }

    /// The same bytes as another type of their size.
    pub fn bit_cast(&mut self, operand: &Operand, to: &Type, at: At<'u>) -> Result<Operand> {
        let sizes = (self.size_of(&operand.ty, at)?.bytes, self.size_of(to, at)?.bytes);
        if sizes.0 != sizes.1 {
            let (from, to) = (self.spell(&operand.ty), self.spell(to));
            return Err(at.error(format!("`{from}` has {} bytes, and `{to}` {}", sizes.0, sizes.1)));
        }
        let copy = self.construct(&operand.ty.unqualified(), Init::Copy(operand), at)?;
        let form = Form::Place(self.place(&copy, at)?);
        self.rvalue(&Operand { ty: to.unqualified(), form }, at)
    }

    /// An index or a count, as 64 bits.
    pub fn wide_index(&mut self, operand: &Operand, at: At<'u>) -> Result<Value> {
        let operand = self.without_class(operand, at)?;
        let basic =
            operand.ty.integer().ok_or_else(|| self.error_about(at, "expected an integer, not ", &operand.ty, ""))?;
        let value = self.load(&operand, at)?;
        Ok(self.convert_number(value, basic, if basic.sign() == Sign::Signed { Basic::Long } else { Basic::ULong }))
    }

    /// A class as what its one conversion function gives, for a built-in operator.
    pub fn without_class(&mut self, operand: &Operand, at: At<'u>) -> Result<Operand> {
        let Some(record) = operand.ty.record() else { return Ok(operand.clone()) };
        let mut functions = self.conversion_functions(record, at);
        functions.retain(|function| {
            !function.flags.is_explicit && (function.ty.is_const || !operand.ty.qualifiers.is_const)
        });
        // Of several, a float loses least: that is the case of `__half`.
        let is_real = |result: &Option<Type>| result.as_ref().and_then(Type::number).is_some_and(Basic::is_real);
        match functions.into_iter().min_by_key(|function| (!is_real(&function.result), function.ty.is_const)) {
            Some(function) => self.invoke(&function, Some(operand), &[], at),
            None => Ok(operand.clone()),
        }
    }
}
