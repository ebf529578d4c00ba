//! Launches a kernel.

use smallvec::SmallVec;

use super::argument::{Argument, Arguments, Value};
use super::binder::Binder;
use super::demand::{Demand, Elements, misfit};
use super::module::{Compiled, Kernel, PipelineKey, position};
use crate::access::Numbers;
use crate::device::{Work, magnitudes};
use crate::error::at_most;
use crate::lang::wgsl::{Grid, Kind, Planned};
use crate::{Device, Error, Result};

/// A kernel with arguments, from [`Kernel::bind`]. It can be launched many times.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until it is launched"]
pub struct Launch<'a> {
    kernel: Kernel,
    arguments: Arguments<'a>,
}

impl<'a> Launch<'a> {
    pub(super) fn new(kernel: &Kernel) -> Self {
        Self { kernel: kernel.clone(), arguments: Arguments::default() }
    }

    /// Gives a parameter its [`Argument`]. Those that the kernel never reaches need none.
    pub fn bind(mut self, name: &'a str, argument: impl Into<Argument>) -> Self {
        self.arguments.bind(name, argument.into());
        self
    }

    /// Queues a grid of workgroups: `[x]`, `[x, y]` or `[x, y, z]`.
    ///
    /// It returns at once, except that a kernel is timed at its first launch, and that one which would keep the GPU
    /// busy for too long runs in slices. A failure while it runs is reported by the next wait.
    #[doc(alias = "hipLaunchKernelGGL", alias = "hipModuleLaunchKernel", alias = "cudaLaunchKernel")]
    pub fn launch<const N: usize>(&self, workgroups: [u32; N]) -> Result<()> {
        let (Kernel { module, entry }, groups) = (&self.kernel, padded(workgroups));
        for (axis, size) in self.kernel.workgroup_size().into_iter().enumerate() {
            at_most("the number of invocations along an axis", u64::from(groups[axis]) * u64::from(size), 1_u64 << 32)?;
        }
        let source = &module.compiled.source;
        for (name, _) in &self.arguments.0 {
            let parameters =
                || source.parameters.iter().filter(|parameter| !matches!(parameter.kind, Kind::Reference(_)));
            position("parameter", name, || parameters().map(|parameter| parameter.name.as_str()))?;
        }
        // A launch keeps the references as they are bound now.
        let is_reached = |name: &str| {
            source.entries[*entry].uses.iter().any(|usage| source.parameters[usage.parameter].name == name)
        };
        let mut references = Arguments::default();
        for reference in module.references.iter().filter(|reference| is_reached(reference.name())) {
            references.bind(reference.name(), (&reference.texture()?).into());
        }
        let argument = |name: &str| self.arguments.get(name).or_else(|| references.get(name));
        module.compiled.run(&module.device, *entry, &argument, Domain::Workgroups(groups))
    }

    /// Queues enough workgroups for this many invocations. The last ones may reach beyond.
    #[doc(alias = "clEnqueueNDRangeKernel")]
    pub fn launch_threads<const N: usize>(&self, threads: [u32; N]) -> Result<()> {
        let (threads, size) = (padded(threads), self.kernel.workgroup_size());
        self.launch([0, 1, 2].map(|axis| threads[axis].div_ceil(size[axis])))
    }
}

fn padded<const N: usize>(counts: [u32; N]) -> [u32; 3] {
    const { assert!(N >= 1 && N <= 3, "a grid has one to three axes") };
    std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(1))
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
        let mut binder = Binder::new(device, &demands, is_map, source.has_loops || is_map && source.has_state, &name)?;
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
        let pipeline = self.pipelines.get_or_make(key, |key| {
            let hardware = &device.capabilities().hardware;
            device.context().pipeline(source.specialize(kernel, &key.planned, &key.grid, &key.bindings, hardware))
        })?;

        let (block, mut stream) = (pipeline.program.block(&binder.numbers), device.stream());
        let bound = binder.acquire(&mut stream)?;
        let uniforms = binder.uniforms();
        let words = uniforms.iter().flat_map(|bytes| bytes.as_chunks().0).map(|word| u32::from_le_bytes(*word));
        let pace_key = if pipeline.program.has_loops { magnitudes(block.iter().copied().chain(words)) } else { 0 };
        let name = &kernel.name;
        stream.launch(Work { name, pipeline: &pipeline, bound: &bound, uniforms: &uniforms, block, groups, pace_key })
    }
}
