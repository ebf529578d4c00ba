//! A module's `__constant__` and `__device__` variables, and its references.
//!
//! A constant lives on the host, and travels with each launch that reads it. So each launch sees the values that it was
//! queued with, and setting one neither waits nor compiles.

use std::sync::Arc;

use super::CModule;
use super::pack::{Held, Packed, Path};
use crate::error::within;
use crate::kernel::argument::{Argument, Value};
use crate::lang::c::{Storage, Variable};
use crate::lang::ir::DataKind;
use crate::{Buffer, Error, ReadMode, Region, Result, TextureReference};

#[derive(Clone)]
pub(super) struct State {
    /// Of a `__device__` variable only the handles count.
    pub packed: Arc<Packed>,
    pub buffer: Option<Buffer<u8>>,
    pub reference: Option<TextureReference>,
}

impl CModule {
    fn described(&self, kind: &'static str, name: &str) -> Result<Arc<Variable>> {
        self.described.get_or_make(name.to_owned(), |name| self.unit.variable(kind, name))
    }

    /// Works on a variable's state, which is made at its first use.
    fn with_state<T>(&self, variable: &Variable, work: impl FnOnce(&mut State) -> Result<T>) -> Result<T> {
        let mut variables = self.variables.lock();
        if let Some(state) = variables.get_mut(&variable.token) {
            return work(state);
        }
        let mut packed =
            if variable.storage == Storage::Constant { Packed::zeros(&variable.ty) } else { Packed::default() };
        let buffer =
            (variable.storage == Storage::Device).then(|| self.device.alloc(variable.ty.bytes as usize)).transpose()?;
        match &buffer {
            _ if variable.initial.is_empty() => {}
            Some(buffer) => buffer.write(&variable.initial)?,
            None => packed.bytes.copy_from_slice(&variable.initial),
        }
        let is_texture = matches!(&variable.ty.kind, DataKind::Record { fields, .. } if fields.first().is_some_and(|field| field.ty.kind == DataKind::Texture));
        let read_mode = variable
            .reference
            .map(|normalizes| if normalizes { ReadMode::NormalizedFloat } else { ReadMode::ElementType });
        let reference = read_mode
            .filter(|_| is_texture)
            .map(|mode| TextureReference::new(&self.device, &variable.name, Some(mode)));
        read_mode.into_iter().for_each(|_| packed.hold(0, Held::Omitted));
        work(variables.entry(variable.token).or_insert(State { packed: Arc::new(packed), buffer, reference }))
    }

    /// A variable as it is now. A reference holds the texture that it is bound to.
    pub(super) fn snapshot(&self, variable: &Variable) -> Result<State> {
        let mut state = self.with_state(variable, |state| Ok(state.clone()))?;
        if let Some(texture) = state.reference.as_ref().and_then(|reference| reference.texture().ok()) {
            Arc::make_mut(&mut state.packed).hold(0, Held::Argument(texture.into()));
        }
        Ok(state)
    }

    pub fn texture_reference(&self, name: &str) -> Result<TextureReference> {
        const KIND: &str = "texture reference";
        let reference = self.with_state(&*self.described(KIND, name)?, |state| Ok(state.reference.clone()))?;
        reference.ok_or_else(|| Error::UnknownName { kind: KIND, name: name.into(), known: Vec::new() })
    }

    pub fn set(&self, name: &str, argument: &Argument) -> Result<()> {
        let variable = self.described("variable", name)?;
        let ty = &variable.ty;
        match &argument.0 {
            Value::Memory(span) if !ty.is_handle() => {
                return self.write(name, 0, &Region::<u8>::new(span.clone()).read()?);
            }
            Value::Bytes(bytes) if !ty.is_handle() => return self.write(name, 0, bytes),
            _ => {}
        }
        self.with_state(&variable, |state| {
            if let (Some(reference), Value::Texture(texture)) = (&state.reference, &argument.0) {
                reference.unbind();
                return reference
                    .set_desc(texture.desc())
                    .and_then(|()| reference.bind(texture.resource_desc()))
                    .map(drop);
            }
            // Nothing changes unless all of it fits.
            let mut packed = (*state.packed).clone();
            packed.bytes.resize(ty.bytes as usize, 0);
            packed.put(0, ty, argument, Path::Name(name))?;
            let kept = std::mem::take(&mut packed.omitted);
            if let Some(buffer) = &state.buffer {
                let (bytes, mut start) = (std::mem::take(&mut packed.bytes), 0);
                let mut gaps: Vec<_> = kept
                    .into_iter()
                    .map(|gap| gap.start as usize..gap.end as usize)
                    .chain(std::iter::once(bytes.len()..bytes.len()))
                    .collect();
                gaps.sort_by_key(|gap| gap.start);
                for gap in gaps {
                    buffer.slice(start..gap.start)?.write(&bytes[start..gap.start])?;
                    start = gap.end;
                }
            }
            state.packed = Arc::new(packed);
            Ok(())
        })
    }

    pub fn write(&self, name: &str, offset: usize, bytes: &[u8]) -> Result<()> {
        let variable = self.described("variable", name)?;
        within("bytes", offset as u64, bytes.len() as u64, variable.ty.bytes.into())?;
        self.with_state(&variable, |state| match &state.buffer {
            Some(buffer) => buffer.slice(offset..offset + bytes.len())?.write(bytes),
            None => {
                Arc::make_mut(&mut state.packed).bytes[offset..][..bytes.len()].copy_from_slice(bytes);
                Ok(())
            }
        })
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let state = self.snapshot(&*self.described("variable", name)?)?;
        state.buffer.map_or_else(|| Ok(state.packed.bytes.to_vec()), |buffer| buffer.read())
    }
}
