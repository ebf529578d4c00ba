//! Variables outside functions: constants and tables, and those that the host sets.

use std::sync::Arc;

use typed_arena::Arena;

use super::initialize::Init;
use super::lookup::{Declared, Entity, ScopeId, Want};
use super::operand::{Form, Operand};
use super::template::Argument;
use super::types::{Kind, Type};
use super::{Lessons, Result, Sema};
use crate::lang::c::syntax::{Entry, Flags};
use crate::lang::c::tokens::At;
use crate::lang::c::{Storage, Unit, Variable};
use crate::lang::ir::{Cell, ObjectId, Origin, Space};

/// The variable that an entry declares, in the namespace with this path.
pub(in crate::lang::c) fn describe_variable(unit: &Unit, path: &[&str], entry: &Entry) -> Result<Arc<Variable>> {
    let outlines = Arena::new();
    let mut sema = Sema::new(unit, &outlines, Lessons::default());
    let (scope, at) = (sema.namespace(path)?, sema.at(entry.at));
    let name = sema.cursor(&(entry.at..entry.at + 1)).peek();
    let object = match sema.find_in(scope, name, Want::Anything)? {
        Some(Entity::Global(_, object)) => &sema.b.objects[object.index()].space,
        _ => &Space::Null,
    };
    match object {
        Space::Constant(Origin::Variable(index)) | Space::Bound(Origin::Variable(index), _) => {
            Ok(sema.variables[*index].clone())
        }
        _ => Err(at.error(format!("`{name}` is fixed when compiling, and so cannot be set or read"))),
    }
}

impl<'u> Sema<'u> {
    pub fn namespace(&mut self, path: &[&'u str]) -> Result<ScopeId> {
        path.iter().try_fold(ScopeId::GLOBAL, |scope, name| match self.find_in(scope, name, Want::Type)? {
            Some(Entity::Namespace(inner)) => Ok(inner),
            _ => Err(self.at(0).error(format!("`{name}` is no namespace"))),
        })
    }

    pub fn global_variable(&mut self, declared: Declared<'u>) -> Result<Entity<'u>> {
        let (specifiers, declarator, mut rest) = self.declaration(declared)?;
        let (mut initializer, mut flags) =
            (self.parse(&mut rest, |parser| parser.initializer())?, declared.entry.flags);
        let mut scope = self.scope;
        if initializer.is_none()
            && let Some(later) = self.variable_definition(declared)?
        {
            (scope, flags) = (later.scope, later.entry.flags);
            initializer = self.within(scope, |this| {
                let (_, _, mut rest) = this.declaration(later)?;
                this.parse(&mut rest, |parser| parser.initializer())
            })?;
        }
        let frames = std::mem::take(&mut self.frames);
        let entity = self.apart(false, |this| {
            let operands = this
                .within(scope, |this| initializer.as_ref().map(|given| this.initializer_operands(given)).transpose())?;
            let init = Init::of(initializer.as_ref(), operands.as_deref().unwrap_or_default());
            let ty = this.declared_type_of(&specifiers, &declarator, init)?;
            this.define_global(&declared.entry.name, ty, flags, init, declarator.at)
        });
        self.frames = frames;
        entity
    }

    /// A `static` variable of a function is one of the device's, however often the function is inlined.
    pub fn static_variable(
        &mut self,
        name: &'u str,
        ty: Type,
        flags: Flags,
        init: Init<'_>,
        at: At<'u>,
    ) -> Result<Entity<'u>> {
        // The host tells variables apart by their token, which the instances of a template share.
        if self.is_in_template() {
            return Err(at.unsupported("`static` variables in templates and lambdas, unless `const` or `__shared__`"));
        }
        let key = (ScopeId::GLOBAL, at.index);
        if let Some(&object) = self.statics.get(&key) {
            return Ok(Entity::Global(ty, object));
        }
        let entity =
            self.apart(false, |this| this.define_global(name, ty, Flags { is_device: true, ..flags }, init, at))?;
        if let Entity::Global(_, object) = entity {
            self.statics.insert(key, object);
        }
        Ok(entity)
    }

    fn define_global(
        &mut self,
        name: &'u str,
        ty: Type,
        flags: Flags,
        init: Init<'_>,
        at: At<'u>,
    ) -> Result<Entity<'u>> {
        let has_value = !matches!(init, Init::Default);
        if flags.is_shared {
            return self.shared_variable(name, &ty, flags.is_extern, at);
        }
        let reference = self.reference_mode(&ty);
        let storage = match () {
            () if flags.is_constant || reference.is_some() => Some(Storage::Constant),
            () => flags.is_device.then_some(Storage::Device),
        };
        // An array of `const __constant__` is still the host's to fill.
        let is_fixed =
            ty.qualifiers.is_const && (has_value || storage.is_none()) && (!flags.is_constant || ty.scalar().is_some());
        if storage.is_none() && !is_fixed {
            return Err(at.error(format!(
                "`{name}` is a variable of the host: it is neither `const`, `__constant__` nor `__device__`"
            )));
        }

        let mut initial = Vec::new();
        if is_fixed || has_value && !self.is_zeroed_array(&ty, init, at)? {
            let (value, has_addresses) = (self.allocate(Some(name), &ty, at)?, self.has_addresses(&ty, at)?);
            let not_constant = || match has_addresses {
                true => at.unsupported(format_args!("addresses in the initial value of a variable such as `{name}`")),
                false => at.error(format!("the value of `{name}` is not known when compiling")),
            };
            self.zero(&value, at)?;
            self.initialize(&value, init, at)?;
            if is_fixed {
                return self.as_constant(name, &value, at)?.ok_or_else(not_constant);
            }
            initial = self.known_bytes(&value, at)?.ok_or_else(not_constant)?;
        }
        let (data, origin) = (self.describe(&ty, at)?, Origin::Variable(self.variables.len()));
        if !has_value && !flags.is_extern && reference.is_none() {
            let element = self.default_element(name, &ty, at)?;
            if element.iter().any(|&byte| byte != 0) {
                initial = element.repeat(data.bytes as usize / element.len());
            }
        }
        let storage = storage.expect("it is not fixed");
        let space =
            if storage == Storage::Constant { Space::Constant(origin) } else { Space::Bound(origin, data.clone()) };
        let object = self.b.add_object(Some(name.into()), space, data.bytes);
        self.add_handles(object, &data, at)?;
        self.variables.push(Arc::new(Variable {
            token: at.index,
            name: name.into(),
            ty: data,
            storage,
            initial,
            reference,
        }));
        Ok(Entity::Global(ty, object))
    }

    /// The bytes that constructors and defaults give each element of a variable. None, if it has neither.
    fn default_element(&mut self, name: &str, ty: &Type, at: At<'u>) -> Result<Vec<u8>> {
        if let Kind::Array(element, _) = &ty.kind {
            return self.default_element(name, element, at);
        } else if !self.runs_code_to_start(ty, at)? {
            return Ok(Vec::new());
        }
        let value = self.allocate(Some(name), ty, at)?;
        self.zero(&value, at)?;
        self.initialize(&value, Init::Default, at)?;
        let bytes = self.known_bytes(&value, at)?;
        bytes.ok_or_else(|| at.error(format!("what the constructor of `{name}` does is not known when compiling")))
    }

    /// Whether `init` is the `= {0}` of an array, which may be far too long to write out.
    fn is_zeroed_array(&mut self, ty: &Type, init: Init<'_>, at: At<'u>) -> Result<bool> {
        let (Kind::Array(..), Init::Copy(Operand { form: Form::List(items), .. })) = (&ty.kind, init) else {
            return Ok(false);
        };
        Ok(!self.runs_code_to_start(ty, at)? && items.iter().all(|(_, item)| self.known_bits(item) == Some(0)))
    }

    /// For a `texture<>` or `surface<>`, whether it reads normalized floats.
    fn reference_mode(&self, ty: &Type) -> Option<bool> {
        let (template, arguments) = self.records[ty.record()?.0].instance.as_ref()?;
        let entry = self.templates[*template][0].entry;
        (matches!(&*entry.name, "texture" | "surface") && self.at(entry.at).is_built_in())
            .then(|| arguments.get(2) == Some(&Argument::Integer(1)))
    }

    /// The bytes of a private object that has just been initialized, if all are constants.
    pub fn known_bytes(&mut self, variable: &Operand, at: At<'u>) -> Result<Option<Vec<u8>>> {
        let (place, mut bytes) = (self.place(variable, at)?, Vec::new());
        let Some(object) = self.b.nodes.object(place.object) else { return Ok(None) };
        for word in 0..self.b.objects[object.index()].words() {
            let Some(value) = self.b.known(Cell { object, word }) else { return Ok(None) };
            let null = self.b.pointer_to(ObjectId::NULL);
            let Some(bits) = self.b.nodes.constant(value).or((value == self.b.high(null)).then_some(0)) else {
                return Ok(None);
            };
            bytes.extend((bits as u32).to_le_bytes());
        }
        bytes.truncate(self.b.objects[object.index()].bytes as usize);
        Ok(Some(bytes))
    }

    /// What stands for a `const` variable whose value is known, so that it needs no memory of a thread's own.
    pub fn as_constant(&mut self, name: &str, variable: &Operand, at: At<'u>) -> Result<Option<Entity<'u>>> {
        let ty = variable.ty.clone();
        if ty.scalar().is_none() {
            let bytes = self.known_bytes(variable, at)?.filter(|_| {
                self.inner_layout(&ty, at)
                    .is_ok_and(|layout| layout.is_none_or(|layout| layout.fields.iter().all(|field| !field.is_mutable)))
            });
            return Ok(bytes.map(|bytes| {
                let length = bytes.len() as u32;
                Entity::Global(ty, self.b.add_object(Some(name.into()), Space::Table(bytes.into()), length))
            }));
        }
        let value = self.load(variable, at)?;
        if !ty.is_address() {
            return Ok(self.b.nodes.constant(value).map(|bits| Entity::Constant(ty, bits)));
        }
        let (object, offset) = self.b.split_pointer(value);
        Ok(self
            .b
            .nodes
            .object(object)
            .filter(|_| self.b.nodes.constant(offset) == Some(0))
            .map(|object| Entity::Handle(ty, object)))
    }
}
