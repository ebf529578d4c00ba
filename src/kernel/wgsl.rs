//! Modules of WGSL, and the launches of their kernels.

use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use super::argument::{Argument, Arguments, Value};
use super::binder::{Binder, Output, Traits};
use super::demand::{Demand, Elements, misfit};
use super::module::position;
use crate::access::{Binding, Numbers};
use crate::device::{Cache, Pipeline, magnitudes};
use crate::error::at_most;
use crate::lang::wgsl::{self, Grid, Target};
use crate::lang::{Kind, Planned, Text};
use crate::{Device, Error, Result, TextureReference};

const LARGEST_SOURCE: u64 = 16 << 20;

pub(super) struct WgslModule {
    pub compiled: Arc<Compiled>,
    pub references: Vec<TextureReference>,
}

/// A module and the pipelines of its kernels. It does not hold the device, and so can be cached by it.
pub(super) struct Compiled {
    pub source: wgsl::Module,
    pub pipelines: Cache<PipelineKey, Weak<Pipeline>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub entry: usize,
    pub planned: SmallVec<[Planned; 6]>,
    pub grid: Grid,
    pub bindings: SmallVec<[Binding; 6]>,
}

impl Compiled {
    pub fn new(source: wgsl::Module) -> Arc<Self> {
        Arc::new(Self { source, pipelines: Cache::default() })
    }
}

impl Device {
    pub(super) fn target(&self) -> Target<'_> {
        let capabilities = self.capabilities();
        Target {
            hardware: &capabilities.hardware,
            capabilities: capabilities.shader,
            loop_limit: self.context().options.loop_limit,
        }
    }

    pub(super) fn parse_wgsl(&self, name: &str, source: &str) -> Result<Arc<Compiled>> {
        at_most("the size in bytes of a kernel's source", source.len() as u64, LARGEST_SOURCE)?;
        Ok(Compiled::new(wgsl::Module::parse(Text::of_source(name, source), self.target())?))
    }
}

impl WgslModule {
    pub fn new(device: &Device, compiled: Arc<Compiled>) -> Self {
        let references =
            compiled.source.parameters.iter().filter(|parameter| matches!(parameter.kind, Kind::Reference(_)));
        let references = references.map(|parameter| TextureReference::new(device, &parameter.name, None)).collect();
        Self { compiled, references }
    }

    /// The index of the kernel of this name, if its workgroups fit the adapter.
    pub fn entry(&self, device: &Device, name: &str) -> Result<usize> {
        let entries = &self.compiled.source.entries;
        let index = position("kernel", name, || entries.iter().map(|entry| &*entry.name))?;
        let (limits, size @ [x, y, z]) = (&device.capabilities().limits, entries[index].workgroup_size);
        let invocations = size.into_iter().map(u128::from).product::<u128>();
        for (what, value, limit) in [
            ("number of invocations", invocations, limits.max_compute_invocations_per_workgroup),
            ("width", x.into(), limits.max_compute_workgroup_size_x),
            ("height", y.into(), limits.max_compute_workgroup_size_y),
            ("depth", z.into(), limits.max_compute_workgroup_size_z),
            ("memory in bytes", entries[index].workgroup_bytes.into(), limits.max_compute_workgroup_storage_size),
        ] {
            at_most(format_args!("the {what} of a workgroup of `{name}`"), value, limit)?;
        }
        Ok(index)
    }

    pub fn launch(&self, device: &Device, entry: usize, arguments: &Arguments<'_>, groups: [u32; 3]) -> Result<()> {
        let source = &self.compiled.source;
        for (axis, size) in source.entries[entry].workgroup_size.into_iter().enumerate() {
            at_most("the number of invocations along an axis", u64::from(groups[axis]) * u64::from(size), 1_u64 << 32)?;
        }
        for (name, _) in &arguments.0 {
            let parameters =
                || source.parameters.iter().filter(|parameter| !matches!(parameter.kind, Kind::Reference(_)));
            position("parameter", name, || parameters().map(|parameter| parameter.name.as_str()))?;
        }
        // A launch keeps the references as they are bound now.
        let is_reached =
            |name: &str| source.entries[entry].uses.iter().any(|usage| source.parameters[usage.parameter].name == name);
        let mut references = Arguments::default();
        for reference in self.references.iter().filter(|reference| is_reached(reference.name())) {
            references.bind(reference.name(), reference.texture()?.into());
        }
        let argument = |name: &str| arguments.get(name).or_else(|| references.get(name));
        self.compiled.run(device, entry, &argument, Domain::Workgroups(groups))
    }
}

/// What a launch runs over.
pub(super) enum Domain<'a> {
    Workgroups([u32; 3]),
    /// The output of a map.
    Elements(Elements<'a>),
}

impl Compiled {
    pub fn run<'a>(
        &self,
        device: &Device,
        entry: usize,
        argument: &dyn Fn(&str) -> Option<&'a Argument>,
        domain: Domain<'a>,
    ) -> Result<()> {
        let (source, kernel) = (&self.source, &self.source.entries[entry]);
        let argument = |index: usize| {
            let name = &source.parameters[index].name;
            argument(name).ok_or_else(|| Error::MissingArgument { kernel: kernel.name.to_string(), name: name.clone() })
        };
        let sampler = |index: usize| match argument(index)? {
            Argument(Value::Sampler(sampler)) => Ok(*sampler),
            other => Err(misfit(&source.parameters[index], other)),
        };
        let mut demands = SmallVec::<[Demand<'_>; 6]>::new();
        for usage in &kernel.uses {
            let (parameter, sampler) = (&source.parameters[usage.parameter], usage.sampler.map(sampler).transpose()?);
            demands.push(Demand::new(parameter, usage, argument(usage.parameter)?, sampler)?);
        }
        let is_map = matches!(domain, Domain::Elements(_));
        demands.push(match domain {
            Domain::Workgroups(groups) => Demand::Numbers(Numbers::sized(groups)),
            Domain::Elements(output) => Demand::Elements(output),
        });

        let name = |index: usize| {
            kernel.uses.get(index).map_or("the output", |usage| &source.parameters[usage.parameter].name)
        };
        let output = is_map.then_some(Output { one_at_a_time: source.has_loops || source.has_state });
        let traits = Traits { output, rereads: source.has_loops };
        Binder::plan(device, &demands, traits, &name, |binder| self.launch(device, entry, binder))
    }

    fn launch(&self, device: &Device, entry: usize, binder: &mut Binder<'_>) -> Result<()> {
        let (source, kernel) = (&self.source, &self.source.entries[entry]);
        let size = binder.numbers[kernel.uses.len()].size;
        let (grid, groups) = match (binder.planned.pop(), binder.schedule) {
            (Some(Planned::Access(output)), Some(schedule)) => {
                (Grid::Elements(output, schedule), schedule.workgroups(size))
            }
            _ => (Grid::Workgroups, size),
        };
        let key = PipelineKey {
            entry,
            planned: std::mem::take(&mut binder.planned),
            grid,
            bindings: std::mem::take(&mut binder.bindings),
        };
        let pipeline = self.pipelines.get_or_find(key, |key| {
            let hardware = &device.capabilities().hardware;
            device.context().pipeline(source.specialize(kernel, &key.planned, &key.grid, &key.bindings, hardware))
        })?;

        let pace_key = |block: &[u32], uniforms: &[&[u8]]| {
            let uniforms = uniforms.iter().flat_map(|bytes| bytes.as_chunks().0).map(|word| u32::from_le_bytes(*word));
            if pipeline.program.has_loops { magnitudes(block.iter().copied().chain(uniforms)) } else { 0 }
        };
        binder.launch(&kernel.name, &pipeline, &[], groups, pace_key)
    }
}
