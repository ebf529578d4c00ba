//! Modules of WGSL, and their kernels.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Argument, Launch};
use crate::access::Binding;
use crate::device::{Cache, Pipeline};
use crate::error::at_most;
use crate::lang::Text;
use crate::lang::wgsl::{self, Entry, Grid, Kind, Planned, Target};
use crate::{Device, Error, Result, TextureReference};

const LARGEST_SOURCE: u64 = 16 << 20;

/// Checked source, from [`Device::wgsl`] or [`Device::load`]. A kernel is compiled at its launch, for the descriptors
/// of its arguments; their sizes and other numbers can change without another compile.
#[derive(Clone)]
#[doc(alias = "hipModule_t", alias = "CUmodule", alias = "cl_program")]
pub struct Module {
    pub(super) device: Device,
    pub(super) compiled: Arc<Compiled>,
    pub(super) references: Arc<[TextureReference]>,
}

/// A module and the pipelines of its kernels. It does not hold the device, and so can be cached by it.
pub(super) struct Compiled {
    pub source: wgsl::Module,
    pub pipelines: Cache<PipelineKey, Arc<Pipeline>>,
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
    /// Checks WGSL that uses texfetch's handles and functions.
    #[doc(alias = "hipModuleLoadData", alias = "clCreateProgramWithSource")]
    pub fn wgsl(&self, source: &str) -> Result<Module> {
        self.parse("wgsl", source).map(|compiled| self.module(compiled))
    }

    /// As [`wgsl`](Self::wgsl), from a file, which errors then name.
    #[doc(alias = "hipModuleLoad", alias = "cuModuleLoad")]
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Module> {
        let name = path.as_ref().display().to_string();
        let source = std::fs::read_to_string(path)
            .map_err(|cause| Error::File { path: name.clone(), cause: cause.to_string() })?;
        self.parse(&name, &source).map(|compiled| self.module(compiled))
    }

    /// A kernel of texfetch's own.
    pub(super) fn built_in_kernel(&self, source: &'static str, name: &str) -> Result<Kernel> {
        let modules = self.context().local::<Cache<&'static str, Arc<Compiled>>>();
        self.module(modules.get_or_make(source, |source| self.parse("built-in", source))?).kernel(name)
    }

    pub(super) fn target(&self) -> Target<'_> {
        let capabilities = self.capabilities();
        Target {
            hardware: &capabilities.hardware,
            capabilities: capabilities.shader,
            loop_limit: self.context().options.loop_limit,
        }
    }

    fn parse(&self, name: &str, source: &str) -> Result<Arc<Compiled>> {
        at_most("the size in bytes of a kernel's source", source.len() as u64, LARGEST_SOURCE)?;
        Ok(Compiled::new(wgsl::Module::parse(Text::of_source(name, source), self.target())?))
    }

    fn module(&self, compiled: Arc<Compiled>) -> Module {
        let references =
            compiled.source.parameters.iter().filter(|parameter| matches!(parameter.kind, Kind::Reference(_)));
        let references = references.map(|parameter| TextureReference::new(self, &parameter.name)).collect();
        Module { device: self.clone(), compiled, references }
    }
}

impl Module {
    /// The names of its `@compute` functions.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.compiled.source.entries.iter().map(|entry| &*entry.name)
    }

    /// The kernel of this name, if its workgroups fit the adapter.
    #[doc(alias = "hipModuleGetFunction", alias = "cuModuleGetFunction", alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let kernel = Kernel { module: self.clone(), entry: position("kernel", name, || self.kernel_names())? };
        let (limits, size @ [x, y, z]) = (&self.device.capabilities().limits, kernel.workgroup_size());
        let invocations = size.into_iter().map(u128::from).product::<u128>();
        for (what, value, limit) in [
            ("number of invocations", invocations, limits.max_compute_invocations_per_workgroup),
            ("width", x.into(), limits.max_compute_workgroup_size_x),
            ("height", y.into(), limits.max_compute_workgroup_size_y),
            ("depth", z.into(), limits.max_compute_workgroup_size_z),
            ("memory in bytes", kernel.entry().workgroup_bytes.into(), limits.max_compute_workgroup_storage_size),
        ] {
            at_most(format_args!("the {what} of a workgroup of `{name}`"), value, limit)?;
        }
        Ok(kernel)
    }

    /// The `texture_reference` of this name.
    #[doc(alias = "hipModuleGetTexRef", alias = "hipGetTextureReference", alias = "cuModuleGetTexRef")]
    pub fn texture_reference(&self, name: &str) -> Result<TextureReference> {
        let at = position("texture reference", name, || self.references.iter().map(TextureReference::name))?;
        Ok(self.references[at].clone())
    }
}

/// Where `name` is among `known`.
pub(super) fn position<'a, I: Iterator<Item = &'a str>>(
    kind: &'static str,
    name: &str,
    known: impl Fn() -> I,
) -> Result<usize> {
    let unknown = || Error::UnknownName { kind, name: name.to_owned(), known: known().map(str::to_owned).collect() };
    known().position(|known| known == name).ok_or_else(unknown)
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.kernel_names().collect::<Vec<_>>()).finish()
    }
}

/// One kernel of a module, from [`Module::kernel`].
#[derive(Clone)]
#[doc(alias = "hipFunction_t", alias = "CUfunction", alias = "cl_kernel")]
pub struct Kernel {
    pub(super) module: Module,
    pub(super) entry: usize,
}

impl Kernel {
    /// The size of its blocks, as its source gives it.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.entry().workgroup_size
    }

    /// Starts a launch with its first argument.
    #[doc(alias = "clSetKernelArg")]
    pub fn bind<'a>(&self, name: &'a str, argument: impl Into<Argument>) -> Launch<'a> {
        Launch::new(self).bind(name, argument)
    }

    fn entry(&self) -> &Entry {
        &self.module.compiled.source.entries[self.entry]
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.entry().name).finish()
    }
}
