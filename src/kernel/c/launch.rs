//! Launches a C kernel: packs its arguments, finds the variant for them, and gives that what it needs.

use std::sync::Arc;

use super::pack::{Held, Packed, Path, name_at};
use super::variables::State;
use super::{CKernel, CModule, Compiled, Extent, Few, Given, timed};
use crate::access::{Accessor, Handle, Purpose, Role};
use crate::device::{Pipeline, magnitudes};
use crate::error::aligned;
use crate::kernel::argument::{Argument, Value};
use crate::kernel::binder::{Binder, Traits};
use crate::kernel::demand::{Demand, Elements};
use crate::kernel::module::position;
use crate::lang::Kind;
use crate::lang::c::with_deep_stack;
use crate::lang::ir::{ADDRESS_SHIFT, DataKind, DataType, ObjectId, Origin, Space, Uniform};
use crate::lang::variant::{Supply, Variant};
use crate::memory::Span;
use crate::{Error, Result, Sampler};

/// All the values of one launch.
pub(super) struct Values<'a> {
    pub kernel: &'a CKernel,
    pub parameters: &'a [Packed],
    pub variables: &'a [State],
    /// In the order of the shape's facts.
    pub handles: Few<&'a Held>,
    pub grid: [u32; 3],
    pub offset: [u32; 3],
    pub axes: u32,
}

impl CModule {
    /// Makes the pipeline of a launch and, if it `runs`, queues it.
    pub fn prepare(
        &self,
        name: &str,
        known: Option<&Arc<CKernel>>,
        given: &Given<'_>,
        (extent, axes): (Extent, usize),
        runs: bool,
    ) -> Result<Arc<Pipeline>> {
        let chosen;
        let kernel = match (known, &given.in_order) {
            (Some(kernel), _) => kernel,
            (None, in_order) => {
                chosen = self.kernel(name, in_order.as_ref().map(Argument::elements))?;
                chosen.as_ref().ok_or_else(|| Self::undecided(name))?
            }
        };
        let (grid, block) = kernel.geometry(given, extent, self.unit.is_opencl())?;
        let (parameters, variables) = (
            kernel.pack(given)?,
            kernel.source.variables.iter().map(|variable| self.snapshot(variable)).collect::<Result<Vec<_>>>()?,
        );
        let values = Values::new(kernel, &parameters, &variables, grid, given.offset, axes as u32);
        let compiled =
            self.variant(kernel, values.shape(block, given.shared_bytes, self.device.context().options.optimization)?)?;
        self.bind(&compiled, &values, runs.then(|| compiled.variant.dispatch.workgroups(grid, block)))
    }

    /// With `groups`, it is queued.
    pub(super) fn bind(
        &self,
        compiled: &Compiled,
        values: &Values<'_>,
        groups: Option<[u32; 3]>,
    ) -> Result<Arc<Pipeline>> {
        let (variant, needs) = (&compiled.variant, &compiled.variant.needs);
        let mut words = smallvec::SmallVec::<[_; 32]>::new();
        for &word in &needs.words {
            words.push(values.word(variant, word)?);
        }
        let constants: Few<_> = needs.constants.iter().map(|constants| values.constants(variant, constants)).collect();
        let mut spans = Few::new();
        spans.extend(needs.uses.iter().map(|usage| values.span(variant, needs.objects[usage.parameter])));
        let mut demands = Few::new();
        for (index, span) in spans.iter().enumerate() {
            demands.push(values.demand(variant, index, span.as_ref())?);
        }
        demands.extend(constants.iter().map(|bytes| Demand::Uniform(bytes)));

        let name = |index: usize| needs.uses.get(index).map_or("the constants", |usage| &usage.name);
        Binder::plan(&self.device, &demands, Traits { output: None, rereads: needs.rereads }, &name, |binder| {
            let key = (std::mem::take(&mut binder.planned), std::mem::take(&mut binder.bindings));
            let pipeline = compiled.pipelines.get_or_find(key, |(planned, bindings)| {
                with_deep_stack(|| {
                    let program = timed("writing WGSL", || variant.program(planned, bindings, self.target()));
                    timed("making the pipeline", || self.device.context().pipeline(program))
                })
            })?;
            if let Some(groups) = groups {
                binder.launch(&variant.name, &pipeline, &words, groups, |_, _| {
                    magnitudes(needs.pacing_words.iter().map(|&index| words[index]))
                })?;
            }
            Ok(pipeline)
        })
    }
}

impl CKernel {
    fn pack(&self, given: &Given<'_>) -> Result<Vec<Packed>> {
        let (parameters, in_order) = (&self.source.parameters, given.in_order.as_ref().map(Argument::elements));
        for (name, _) in &given.by_name.0 {
            position("parameter", name, || parameters.iter().map(|parameter| parameter.name.as_str()))?;
        }
        let count = in_order.map_or(0, <[_]>::len);
        let miscounted = || Error::ArgumentCount {
            kernel: self.source.name.to_string(),
            parameters: parameters
                .iter()
                .map(|parameter| format!("{} {}", parameter.ty.name, parameter.name))
                .collect(),
            given: count,
        };
        if count > parameters.len() {
            return Err(miscounted());
        }
        // They are large, so they are filled where they stay.
        let mut all: Vec<_> = parameters.iter().map(|parameter| Packed::zeros(&parameter.ty)).collect();
        for (index, (parameter, packed)) in parameters.iter().zip(&mut all).enumerate() {
            match (
                given.by_name.get(&parameter.name).or(in_order.and_then(|arguments| arguments.get(index))),
                &parameter.default,
            ) {
                (Some(argument), _) => packed.put(0, &parameter.ty, argument, Path::Name(&parameter.name))?,
                (None, Some(default)) => packed.bytes.copy_from_slice(default),
                (None, None) if given.by_name.0.is_empty() => return Err(miscounted()),
                (None, None) => packed.omit(0..parameter.ty.bytes),
            }
        }
        Ok(all)
    }
}

impl<'a> Values<'a> {
    pub fn new(
        kernel: &'a CKernel,
        parameters: &'a [Packed],
        variables: &'a [State],
        grid: [u32; 3],
        offset: [u32; 3],
        axes: u32,
    ) -> Self {
        let holder = |origin| match origin {
            Origin::Parameter(index) => &parameters[index],
            Origin::Variable(index) => &*variables[index].packed,
            Origin::Held(..) => unreachable!("a list's handles follow it"),
        };
        let mut handles: Few<_> = kernel.held.iter().map(|&(origin, offset)| holder(origin).held(offset)).collect();
        if handles.iter().any(|held| matches!(held, Held::List(..))) {
            let bound_type = |handle| {
                if let Space::Bound(_, ty) = &kernel.source.code.object(handle).space { Some(ty.clone()) } else { None }
            };
            let (mut types, mut next): (Vec<_>, _) = (kernel.source.handles().filter_map(bound_type).collect(), 0);
            while let Some(&held) = handles.get(next) {
                if let (Held::List(list, length), DataKind::Pointer(Some(element))) = (held, &types[next].clone().kind)
                {
                    DataType::array(element, *length).visit_handles(0, "", &mut |offset, _, ty| {
                        handles.push(list.held(offset));
                        types.push(ty.clone());
                    });
                }
                next += 1;
            }
        }
        Self { kernel, parameters, variables, handles, grid, offset, axes }
    }

    fn argument(&self, variant: &Variant, object: ObjectId) -> Option<&'a Argument> {
        match variant.needs.supply(object) {
            Supply::Handle(slot) if let Held::Argument(argument) = self.handles[slot] => Some(argument),
            _ => None,
        }
    }

    fn packed(&self, variant: &Variant, object: ObjectId) -> &'a Packed {
        match variant.needs.supply(object) {
            Supply::Parameter(index) => &self.parameters[index],
            Supply::Variable(index) => &self.variables[index].packed,
            Supply::Handle(slot) if let Held::List(list, _) = self.handles[slot] => list,
            supply => unreachable!("{supply:?} has no bytes"),
        }
    }

    /// The bytes that a pointer reaches, as one row.
    fn span(&self, variant: &Variant, object: ObjectId) -> Option<Span> {
        match (variant.needs.supply(object), self.argument(variant, object)) {
            (Supply::Variable(index), _) => self.variables[index].buffer.as_ref().map(|buffer| buffer.span.clone()),
            (_, Some(Argument(Value::Memory(span)))) => {
                Some(if span.size[1..] == [1, 1] { span.clone() } else { span.with_padding() })
            }
            _ => None,
        }
    }

    fn missing(&self, name: String) -> Error {
        match self
            .kernel
            .source
            .variables
            .iter()
            .find(|variable| variable.reference.is_some() && name.starts_with(&format!("{}.", variable.name)))
        {
            Some(reference) => Error::Unbound { name: reference.name.clone() },
            None => Error::MissingArgument { kernel: self.kernel.source.name.to_string(), name },
        }
    }

    fn word(&self, variant: &Variant, word: Uniform) -> Result<u32> {
        Ok(match word {
            Uniform::GridSize(axis) => self.grid[usize::from(axis)],
            Uniform::Offset(axis) => self.offset[usize::from(axis)],
            Uniform::Dimensions => self.axes,
            Uniform::Word(object, word) => {
                let (packed, offset) = (self.packed(variant, object), 4 * word);
                if let (true, Supply::Parameter(index)) =
                    (packed.is_omitted(offset..offset + 4), variant.needs.supply(object))
                {
                    let parameter = &self.kernel.source.parameters[index];
                    return Err(self.missing(name_at(&parameter.ty, offset, parameter.name.clone())));
                }
                packed.word(word)
            }
            Uniform::Address(object, half) => (self.address(variant, object) >> (32 * half)) as u32,
            Uniform::Length(object, half) => {
                (self.span(variant, object).map_or(0, |span| span.bytes()) >> (32 * half)) as u32
            }
        })
    }

    /// Arguments in one allocation are as far apart as they really are, and equal textures have equal handles.
    fn address(&self, variant: &Variant, object: ObjectId) -> u64 {
        let Some(Argument(own)) = self.argument(variant, object) else { return u64::from(object.0) << ADDRESS_SHIFT };
        let is_same = |held: &&Held| match (own, held) {
            (Value::Memory(own), Held::Argument(Argument(Value::Memory(other)))) => {
                Arc::ptr_eq(&own.allocation, &other.allocation)
            }
            (Value::Texture(own), Held::Argument(Argument(Value::Texture(other)))) => {
                std::ptr::eq(own.fetchable(), other.fetchable())
            }
            (_, held) => matches!(held, Held::Argument(Argument(other)) if std::ptr::eq(own, other)),
        };
        let first = variant.code.objects.len() + self.handles.iter().position(is_same).unwrap_or(0);
        ((first as u64) << ADDRESS_SHIFT) + if let Value::Memory(span) = own { span.strides.offset } else { 0 }
    }

    fn constants(&self, variant: &Variant, constants: &crate::lang::variant::Constants) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(constants.bytes as usize);
        for &(object, offset) in &constants.objects {
            bytes.resize(offset as usize, 0);
            bytes.extend_from_slice(match &variant.code.object(object).space {
                Space::Table(table) => table,
                _ => &self.packed(variant, object).bytes,
            });
        }
        bytes
    }

    fn sampler(&self, variant: &Variant, parameter: usize) -> Result<Sampler> {
        match (
            variant.needs.supply(variant.needs.objects[parameter]),
            self.argument(variant, variant.needs.objects[parameter]),
        ) {
            (Supply::Sampler(sampler), _) | (_, Some(&Argument(Value::Sampler(sampler)))) => Ok(sampler),
            _ => Err(self.missing(variant.needs.parameters[parameter].name.clone())),
        }
    }

    fn demand<'s>(&self, variant: &Variant, index: usize, span: Option<&'s Span>) -> Result<Demand<'s>>
    where
        'a: 's,
    {
        let (needs, usage) = (&variant.needs, &variant.needs.uses[index]);
        let (parameter, atomic) = (&needs.parameters[usage.parameter], needs.atomics[index]);
        if let (Kind::Handle(Handle::Buffer(format)), Some(span)) = (parameter.kind, span) {
            if atomic.is_some() {
                aligned(format_args!("the start of `{}`, which has atomics,", parameter.name), span.strides.offset, 4)?;
            }
            let (purpose, writes) =
                (atomic.map_or(Purpose::Elements, Purpose::Atomic), usage.role == Some(Role::Write));
            return Ok(Demand::Elements(Elements {
                span,
                format,
                purpose,
                writes,
                may_tile: false,
                is_atomic: atomic.is_some() || needs.is_coherent,
                is_apart: usage.accessors == [Accessor::STORE_INSIDE] && format.bytes() > 4,
            }));
        }
        let argument = self
            .argument(variant, needs.objects[usage.parameter])
            .ok_or_else(|| self.missing(parameter.name.clone()))?;
        let sampler = usage.sampler.map(|sampler| self.sampler(variant, sampler)).transpose()?;
        Demand::new(parameter, usage, argument, sampler).map_err(|error| match (error, parameter.kind.handle()) {
            (Error::ArgumentType { name, given, .. }, Some(Handle::Texture(format))) => {
                let declared = format!(
                    "a texture whose fetches return {}",
                    if format.scalar.is_float() { "floats" } else { "integers" }
                );
                Error::ArgumentType { name, declared, given }
            }
            (error, _) => error,
        })
    }
}
