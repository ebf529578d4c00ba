//! A kernel's arguments, and the grid that it runs over.

use super::argument::{Argument, Arguments};
use super::c::{Extent, Given};
use super::module::{Entry, Kernel};
use crate::Result;

/// A kernel with arguments, from [`Kernel::with`] or [`Kernel::bind`]. It can be launched many times.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until it is launched"]
pub struct Launch<'a> {
    kernel: Kernel,
    given: Given<'a>,
}

impl<'a> Launch<'a> {
    pub(super) fn new(kernel: &Kernel, in_order: Option<Argument>) -> Self {
        let given = Given { in_order, by_name: Arguments::default(), block: None, shared_bytes: 0, offset: [0; 3] };
        Self { kernel: kernel.clone(), given }
    }

    /// Gives a parameter its [`Argument`]. Those that the kernel never reaches need none.
    pub fn bind(mut self, name: &'a str, argument: impl Into<Argument>) -> Self {
        self.given.by_name.bind(name, argument.into());
        self
    }

    /// Sets the threads of a C kernel's block, which OpenCL calls its local size.
    pub fn block<const N: usize>(mut self, threads: [u32; N]) -> Self {
        self.given.block = Some(padded(threads, 1));
        self
    }

    /// Sets the size of a C kernel's `extern __shared__` memory.
    pub fn shared_bytes(mut self, bytes: u32) -> Self {
        self.given.shared_bytes = bytes;
        self
    }

    /// Sets OpenCL's global offset.
    pub fn offset<const N: usize>(mut self, offset: [u32; N]) -> Self {
        self.given.offset = padded(offset, 0);
        self
    }

    /// Queues a grid of blocks, or of WGSL's workgroups: `[x]`, `[x, y]` or `[x, y, z]`.
    ///
    /// It returns at once, except that a kernel is timed at its first launch, and that one which would keep the GPU
    /// busy for too long runs in slices. A failure while it runs is reported by the next wait.
    pub fn launch<const N: usize>(&self, grid: [u32; N]) -> Result<()> {
        self.run(Extent::Blocks(padded(grid, 1)), N)
    }

    /// Queues this many threads, which OpenCL calls the global size.
    ///
    /// An OpenCL kernel, and a C kernel without a [`block`](Self::block), runs exactly these. Any other runs enough
    /// whole blocks, and the last ones may reach beyond.
    #[doc(alias = "clEnqueueNDRangeKernel")]
    pub fn launch_threads<const N: usize>(&self, threads: [u32; N]) -> Result<()> {
        self.run(Extent::Threads(padded(threads, 1)), N)
    }

    /// The WGSL that a C kernel becomes with these arguments, over this grid of blocks. Nothing is queued.
    pub fn wgsl<const N: usize>(&self, grid: [u32; N]) -> Result<String> {
        let Entry::C(module, name, kernel) = &self.kernel.entry else {
            return Err(self.kernel.misuse("is WGSL already"));
        };
        let pipeline =
            module.prepare(name, kernel.as_ref(), &self.given, (Extent::Blocks(padded(grid, 1)), N), false)?;
        Ok(pipeline.program.source.clone())
    }

    fn run(&self, extent: Extent, axes: usize) -> Result<()> {
        let (kernel, given) = (&self.kernel, &self.given);
        match &kernel.entry {
            Entry::C(module, name, code) => module.prepare(name, code.as_ref(), given, (extent, axes), true).map(drop),
            Entry::Wgsl(..) if given.in_order.is_some() => {
                Err(kernel.misuse("is WGSL, and takes its arguments by name"))
            }
            Entry::Wgsl(module, entry) => {
                let size = module.compiled.source.entries[*entry].workgroup_size;
                if given.block.is_some_and(|block| block != size) || given.shared_bytes > 0 || given.offset != [0; 3] {
                    return Err(kernel.misuse("is WGSL, whose source alone sets its workgroups"));
                }
                module.launch(&kernel.device, *entry, &given.by_name, extent.blocks(size))
            }
        }
    }
}

fn padded<const N: usize>(counts: [u32; N], rest: u32) -> [u32; 3] {
    const { assert!(N >= 1 && N <= 3, "a grid has one to three axes") };
    std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(rest))
}
