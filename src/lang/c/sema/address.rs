//! Pointers and handles as integers, and back. An integer is a pointer again only if it plainly comes from one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::operand::Place;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::tokens::At;
use crate::lang::ir::{ADDRESS_SHIFT, ObjectId, Op, Sum, Ty, Value};

/// How many variables an address is followed through.
const MOST_COPIES: usize = 64;
const OBSCURE: &str = "a pointer or a handle made from an integer that does not plainly come from one";

#[derive(Default)]
pub(super) struct Addresses {
    /// The object of each address that has been taken as an integer.
    starts: FxHashMap<Value, Value>,
    /// The kernel's unsigned parameters of 64 bits, each with its index and whether it is an `unsigned long long`.
    pub parameters: FxHashMap<Value, (usize, bool)>,
    /// Inside a loop, the builder does not yet know what variables hold. So for each integer variable of 64 bits, this
    /// has its value if it has had only one.
    only_values: FxHashMap<ObjectId, Option<Value>>,
    /// The variable that each such unknown value was loaded from.
    loads: FxHashMap<Value, ObjectId>,
    /// The variables that a pointer was traced through, and that must therefore keep their value.
    traced: FxHashSet<ObjectId>,
}

impl Addresses {
    /// The start of an object or the parameter that `value` is a copy of.
    fn origin(&mut self, mut value: Value) -> Option<Value> {
        let mut variables = Vec::new();
        while !self.starts.contains_key(&value) && !self.parameters.contains_key(&value) {
            let variable = *self.loads.get(&value).filter(|_| variables.len() < MOST_COPIES)?;
            variables.push(variable);
            value = self.only_values[&variable]?;
        }
        self.traced.extend(variables.into_iter().filter(|_| self.starts.contains_key(&value)));
        Some(value)
    }
}

impl<'u> Sema<'u> {
    fn wide_variable(&self, place: Place, ty: &Type) -> Option<ObjectId> {
        let object = ty.integer().filter(|basic| basic.bytes() == 8).and_then(|_| self.b.nodes.object(place.object))?;
        let described = &self.b.objects[object.index()];
        (described.is_private() && described.bytes == 8).then_some(object)
    }

    pub fn note_store(&mut self, place: Place, ty: &Type, value: Value, at: At<'u>) -> Result<()> {
        let Some(variable) = self.wide_variable(place, ty) else { return Ok(()) };
        self.addresses.only_values.entry(variable).and_modify(|only| *only = None).or_insert(Some(value));
        if self.addresses.traced.contains(&variable) {
            return Err(at.unsupported("changing an integer that a loop uses as a pointer or a handle"));
        }
        Ok(())
    }

    pub fn note_load(&mut self, place: Place, ty: &Type, value: Value) {
        if let Some(variable) = self.wide_variable(place, ty)
            && self.addresses.only_values.get(&variable).is_some_and(|only| only.is_some_and(|only| only != value))
        {
            self.addresses.loads.insert(value, variable);
        }
    }

    pub fn numeric_address(&mut self, pointer: Value) -> Value {
        let (object, offset) = self.b.split_pointer(pointer);
        let start = self.b.op(Op::AddressOf, Ty::Wide, &[object]);
        self.addresses.starts.insert(start, object);
        self.b.binary(Op::Add, start, offset)
    }

    pub fn pointer_of_address(&mut self, address: Value, to: &Type, at: At<'u>) -> Result<Value> {
        let (mut starts, mut parameters, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        let (nodes, addresses) = (&self.b.nodes, &mut self.addresses);
        nodes.walk([address], |value| {
            if !seen.insert(value) || nodes.ty(value) != Ty::Wide || nodes.constant(value) == Some(0) {
                return false;
            }
            let Some(origin) = addresses.origin(value) else { return true };
            starts.extend(addresses.starts.get(&origin).map(|&object| (origin, object)));
            // `CUdeviceptr` and the handles are `unsigned long long`. Any other parameter may be a mere offset.
            let parameter =
                addresses.parameters.get(&origin).filter(|(_, is_long_long)| *is_long_long || value == address);
            parameters.extend(parameter.map(|&(index, _)| index));
            false
        });
        // The addresses of the kernel's own objects are constants, and have merged with what was added to them.
        let fixed = Sum::of(address, nodes).constant >> ADDRESS_SHIFT;
        let own = usize::try_from(fixed)
            .ok()
            .filter(|&index| self.b.objects.get(index).is_some_and(|object| object.escapes && !object.is_bound()));
        let (start, object) = match (&starts[..], own) {
            (&[only], _) => only,
            ([], Some(index)) => (self.b.wide(fixed << ADDRESS_SHIFT), self.b.object(ObjectId(index as u32))),
            ([], None) if self.b.nodes.constant(address).is_some() || self.is_unevaluated => {
                (self.b.wide(0), self.b.object(ObjectId::NULL))
            }
            ([], None) if let [index] = parameters[..] => {
                let handle = if let Kind::Handle(handle) = to.kind { Some(handle) } else { None };
                self.lessons.address_parameters.insert(index, handle);
                return Err(at.unsupported(OBSCURE));
            }
            _ => return Err(at.unsupported(OBSCURE)),
        };
        let offset = self.b.binary(Op::Subtract, address, start);
        Ok(self.b.pointer(object, offset))
    }
}
