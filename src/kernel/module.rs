//! Modules and their kernels, in any language.

use std::fmt;
use std::sync::Arc;

use bytemuck::Pod;

use super::c::{CKernel, CModule};
use super::wgsl::{Compiled, WgslModule};
use super::{Argument, Launch};
use crate::device::Cache;
use crate::lang::c::Input;
use crate::{Device, Error, Language, Result, Source, TextureReference};

/// Loaded source, from [`Device::load`] or [`Device::wgsl`]. A kernel is compiled at its launch, for its block and the
/// descriptors of its arguments; their sizes and other numbers can change without another compile.
#[derive(Clone)]
#[doc(alias = "hipModule_t", alias = "CUmodule", alias = "cl_program")]
pub struct Module {
    pub(super) device: Device,
    code: Code,
}

#[derive(Clone)]
enum Code {
    Wgsl(Arc<WgslModule>),
    C(Arc<CModule>),
}

impl Device {
    /// Loads HIP, CUDA, OpenCL C or WGSL, from a path or a [`Source`].
    ///
    /// Of C, only the preprocessor's errors show here. The rest is read when a [kernel](Module::kernel) reaches it.
    #[doc(
        alias = "hipModuleLoad",
        alias = "cuModuleLoad",
        alias = "hiprtcCompileProgram",
        alias = "nvrtcCompileProgram"
    )]
    #[doc(alias = "clCreateProgramWithSource", alias = "clBuildProgram")]
    pub fn load(&self, source: impl Into<Source>) -> Result<Module> {
        let source = source.into();
        if source.language != Language::Wgsl {
            return Ok(Module { device: self.clone(), code: Code::C(Arc::new(CModule::new(self, &source)?)) });
        }
        let compiled = match source.only_input()? {
            Input::Text { name, text } => self.parse_wgsl(name, text),
            Input::File(path) => {
                let name = path.display().to_string();
                let text = std::fs::read_to_string(path)
                    .map_err(|cause| Error::File { path: name.clone(), cause: cause.to_string() })?;
                self.parse_wgsl(&name, &text)
            }
        };
        compiled.map(|compiled| self.module(compiled))
    }

    /// Checks WGSL that uses texfetch's handles and functions. A short source is remembered, so that it costs little
    /// to ask again.
    #[doc(alias = "hipModuleLoadData")]
    pub fn wgsl(&self, source: &str) -> Result<Module> {
        const SHORT: usize = 64 << 10;
        let parse = |source: &str| self.parse_wgsl("wgsl", source);
        let modules = self.context().local::<Cache<Box<str>, Arc<Compiled>>>();
        let compiled = match modules.get(source) {
            Some(compiled) => Ok(compiled),
            None if source.len() <= SHORT => modules.get_or_make(source.into(), |source| parse(source)),
            None => parse(source),
        };
        compiled.map(|compiled| self.module(compiled))
    }

    fn module(&self, compiled: Arc<Compiled>) -> Module {
        Module { device: self.clone(), code: Code::Wgsl(Arc::new(WgslModule::new(self, compiled))) }
    }
}

impl Module {
    /// The names of its kernels, with their namespaces.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        let names: Vec<_> = match &self.code {
            Code::Wgsl(module) => module.compiled.source.entries.iter().map(|entry| &*entry.name).collect(),
            Code::C(module) => module.kernel_names.iter().map(String::as_str).collect(),
        };
        names.into_iter()
    }

    /// Whether the kernel of this name is a template.
    pub fn is_template(&self, name: &str) -> bool {
        self.c().is_some_and(|module| module.unit.is_template(name))
    }

    /// The includes that were not found, other than the runtime's and the standard library's. They are left out, which
    /// is harmless unless a kernel needs something of theirs.
    pub fn missing_includes(&self) -> &[String] {
        self.c().map_or(&[], |module| module.unit.missing_includes())
    }

    /// The macros that decided a conditional by not being defined. A missing include may have defined them.
    pub fn undefined_macros(&self) -> &[String] {
        self.c().map_or(&[], |module| module.unit.undefined_macros())
    }

    /// The kernel of this name, such as `blur` or `filters::blur<float, 3>`.
    ///
    /// Namespaces can be left out where that leaves one kernel, and template arguments are read in the kernel's own.
    /// Those that are left out are deduced from the arguments of each launch, which also settle an overload.
    #[doc(alias = "hipModuleGetFunction", alias = "cuModuleGetFunction", alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let entry = match &self.code {
            Code::Wgsl(module) => Entry::Wgsl(module.clone(), module.entry(&self.device, name)?),
            Code::C(module) => Entry::C(module.clone(), name.into(), module.kernel(name, None)?),
        };
        Ok(Kernel { device: self.device.clone(), entry })
    }

    /// The `texture<>` or `texture_reference<>` of this name.
    #[doc(alias = "hipModuleGetTexRef", alias = "hipGetTextureReference", alias = "cuModuleGetTexRef")]
    pub fn texture_reference(&self, name: &str) -> Result<TextureReference> {
        match &self.code {
            Code::Wgsl(module) => {
                let at = position("texture reference", name, || module.references.iter().map(TextureReference::name))?;
                Ok(module.references[at].clone())
            }
            Code::C(module) => module.texture_reference(name),
        }
    }

    /// Sets a `__constant__` or `__device__` variable, a `texture<>` or a `surface<>`, for the launches that follow.
    ///
    /// A list that is shorter than an array leaves zeros. [`Argument::fields`] and [`Argument::pod`] change only what
    /// they hold. Memory gives its bytes, unless the variable is a pointer.
    #[doc(alias = "hipMemcpyToSymbol", alias = "cudaMemcpyToSymbol", alias = "cudaBindSurfaceToArray")]
    pub fn set(&self, name: &str, value: impl Into<Argument>) -> Result<()> {
        self.with_variables(name)?.set(name, &value.into())
    }

    /// Sets a part of a `__constant__` or `__device__` variable, from an offset in bytes.
    pub fn write_symbol<T: Pod>(&self, name: &str, offset: usize, data: &[T]) -> Result<()> {
        self.with_variables(name)?.write(name, offset, bytemuck::cast_slice(data))
    }

    /// Waits, and returns a `__constant__` or `__device__` variable as elements of `T`.
    #[doc(alias = "hipMemcpyFromSymbol", alias = "cudaMemcpyFromSymbol")]
    pub fn read_symbol<T: Pod>(&self, name: &str) -> Result<Vec<T>> {
        let bytes = self.with_variables(name)?.read(name)?;
        crate::error::aligned(format_args!("`{name}`"), bytes.len() as u64, size_of::<T>() as u64)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    fn c(&self) -> Option<&CModule> {
        if let Code::C(module) = &self.code { Some(module) } else { None }
    }

    fn with_variables(&self, name: &str) -> Result<&CModule> {
        self.c().ok_or_else(|| Error::UnknownName { kind: "variable", name: name.into(), known: Vec::new() })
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
    pub(super) device: Device,
    pub(super) entry: Entry,
}

#[derive(Clone)]
pub(super) enum Entry {
    Wgsl(Arc<WgslModule>, usize),
    /// With its name as it was given, and its code unless a launch's arguments have yet to tell which is meant.
    C(Arc<CModule>, Arc<str>, Option<Arc<CKernel>>),
}

impl Kernel {
    /// Queues a C kernel, as `kernel<<<grid, block>>>(arguments)` does. The arguments are a tuple or another list.
    #[doc(alias = "hipLaunchKernelGGL", alias = "hipModuleLaunchKernel", alias = "cudaLaunchKernel")]
    pub fn launch<const N: usize, const M: usize>(
        &self,
        grid: [u32; N],
        block: [u32; M],
        arguments: impl Into<Argument>,
    ) -> Result<()> {
        self.with(arguments).block(block).launch(grid)
    }

    /// Starts a launch of a C kernel with its arguments in order: a tuple or another list.
    pub fn with<'a>(&self, arguments: impl Into<Argument>) -> Launch<'a> {
        Launch::new(self, Some(arguments.into()))
    }

    /// Starts a launch with its first argument by name.
    #[doc(alias = "clSetKernelArg")]
    pub fn bind<'a>(&self, name: &'a str, argument: impl Into<Argument>) -> Launch<'a> {
        Launch::new(self, None).bind(name, argument)
    }

    /// The size of its blocks, if its source gives it.
    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        match &self.entry {
            Entry::Wgsl(module, entry) => Some(module.compiled.source.entries[*entry].workgroup_size),
            Entry::C(_, _, kernel) => kernel.as_ref()?.source.block,
        }
    }

    /// Compiles a C kernel all the way to a pipeline, for descriptors that suit its fetches, and returns its WGSL.
    /// [`Launch::wgsl`] gives that of a real launch. A WGSL kernel was checked when it was loaded, and gives its source.
    pub fn check(&self) -> Result<String> {
        match &self.entry {
            Entry::C(module, name, kernel) => module.check(name, kernel.as_deref()),
            Entry::Wgsl(module, _) => Ok(module.compiled.source.text().to_owned()),
        }
    }

    pub(super) fn name(&self) -> &str {
        match &self.entry {
            Entry::Wgsl(module, entry) => &module.compiled.source.entries[*entry].name,
            Entry::C(_, name, _) => name,
        }
    }

    pub(super) fn misuse(&self, rule: &'static str) -> Error {
        Error::KernelUse { kernel: self.name().into(), rule }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
