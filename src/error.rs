//! The one error type of the crate.

use std::sync::Arc;

use crate::desc::{ChannelFormatDesc, ChannelType, Extent, Format, ImageFormat, Scalar, ViewFormat};
use crate::lang::Diagnostic;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused or a launch failed. The device stays usable unless it is [lost](Error::DeviceLost).
///
/// `Debug` prints the message, so that `fn main() -> Result<()>` and `unwrap` stay readable.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[doc(alias = "hipError_t", alias = "cudaError_t")]
#[expect(missing_docs, reason = "each message documents its variant and its fields")]
pub enum Error {
    // The device.
    #[error(
        "no GPU adapter was found. Install your GPU's Vulkan driver or, to run without a GPU, lavapipe: \
         `mesa-vulkan-drivers` on Debian, Ubuntu and Fedora, `vulkan-swrast` on Arch\nnote: wgpu says: {reason}"
    )]
    NoAdapter { reason: String },
    #[error("WGPU_ADAPTER_NAME is `{wanted}`, but the adapters are {found:?}")]
    AdapterNotFound { wanted: String, found: Vec<String> },
    #[error("{name} is `{value}`, but must be one of `{}`", expected.join("`, `"))]
    Environment { name: &'static str, value: String, expected: Vec<&'static str> },
    #[error("cannot write {path}, in the folder that TEXFETCH_DUMP names: {cause}")]
    Dump { path: String, cause: String },
    #[error("the limit {name} is {value}, but texfetch needs at least {needed}")]
    LimitTooLow { name: &'static str, value: u64, needed: u64 },
    #[error("{requested} more bytes do not fit the memory budget of {budget}, of which {used} are in use")]
    OverBudget { requested: u64, used: u64, budget: u64 },
    #[error("the GPU has no room for {requested} more bytes beside the {used} in use")]
    OutOfMemory { requested: u64, used: u64 },
    #[error("the host has no room for {what}")]
    HostOutOfMemory { what: String },
    #[error("the GPU was lost ({reason}): drop this `Device` and all its handles, and make a new one")]
    DeviceLost { reason: String },
    #[error("the driver failed while {action}: {cause}")]
    Driver { action: &'static str, cause: String },
    #[error("{what} belongs to another device")]
    OtherDevice { what: String },

    // Formats and memory.
    #[error("a texel has 1, 2 or 4 channels, not {channels}")]
    ChannelCount { channels: u32 },
    #[error(
        "channels of {}, {}, {} and {} bits of kind {:?} are no format: those in use come first and are all \
         8, 16 or 32 bits wide, floats 16 or 32", desc.x, desc.y, desc.z, desc.w, desc.kind
    )]
    ChannelBits { desc: ChannelFormatDesc },
    #[error("an extent of {extent} is no {kind}: {rule}")]
    BadExtent { extent: Extent, kind: &'static str, rule: &'static str },
    #[error("{what} is {value}, but the limit is {limit}")]
    TooLarge { what: String, value: u128, limit: u64 },
    #[error("the {what} {start}..{end} do not lie within 0..{size}")]
    OutOfRange { what: &'static str, start: u128, end: u128, size: u64 },
    #[error("a pitch of {pitch} bytes cannot hold {what} of {bytes} bytes")]
    PitchTooSmall { pitch: u64, what: &'static str, bytes: u128 },
    #[error("{what} is {value} bytes, but must be a multiple of {alignment}")]
    Misaligned { what: String, value: u64, alignment: u64 },
    #[error("the host data has {given} bytes, but the memory takes {needed}")]
    HostSize { given: u64, needed: u128 },
    #[error("cannot copy {from:?} to {to:?} (bytes a row, rows, layers)")]
    CopyShape { from: [u64; 3], to: [u64; 3] },
    #[error("an element type must not be zero-sized")]
    ZeroSizedElement,
    #[error("the memory holds {found}, not {expected}")]
    WrongFormat { found: String, expected: String },
    #[error("the image is {}×{}, but the memory is {memory}", image[0], image[1])]
    ImageSize { image: [u32; 2], memory: Extent },
    #[error("{format} texels of {extent} have no wgpu texture on this adapter: use the wgpu buffers")]
    NoWgpuTexture { format: Format, extent: Extent },
    #[error("the wgpu {what} must {requirement}")]
    WgpuResource { what: &'static str, requirement: String },

    // Textures.
    #[error("linear filtering needs a float result, but {format} is read as integers")]
    FilteredIntegers { format: Format },
    #[error("only 8- and 16-bit integers can be normalized, not {scalar}")]
    NotNormalizable { scalar: Scalar },
    #[error("a {view} view does not fit {format} texels: {rule}")]
    ViewFormat { view: ViewFormat, format: Format, rule: &'static str },
    #[error("the view's extent is {given}, but the array makes it {needed}")]
    ViewExtent { given: Extent, needed: Extent },
    #[error("{format:?} is no image format: {rule}")]
    ImageFormat { format: ImageFormat, rule: &'static str },
    #[error("repeat and mirrored repeat need normalized coordinates")]
    RepeatUnnormalized,
    #[error("the texture reference `{name}` is not bound")]
    Unbound { name: String },

    // Kernels.
    #[error("{0}")]
    Compile(Box<Diagnostic>),
    #[error("cannot read {path}: {cause}")]
    File { path: String, cause: String },
    #[error("there is no {kind} `{name}`; there are {known:?}")]
    UnknownName { kind: &'static str, name: String, known: Vec<String> },
    #[error("`{name}` may be any of {meanings:?}")]
    AmbiguousName { name: String, meanings: Vec<String> },
    #[error("WGSL is one text, without definitions, headers or a prelude")]
    WgslPreprocessed,
    #[error("the kernel `{kernel}` {rule}")]
    KernelUse { kernel: String, rule: &'static str },
    #[error("the kernel `{kernel}` takes {} arguments ({}), not {given}", parameters.len(), parameters.join(", "))]
    ArgumentCount { kernel: String, parameters: Vec<String>, given: usize },
    #[error("the kernel `{kernel}` requires a work-group of {required:?}, not {given:?}")]
    RequiredBlock { kernel: String, required: [u32; 3], given: [u32; 3] },
    #[error("the global size {global:?} is no multiple of the local size {local:?}")]
    UnevenGrid { global: [u32; 3], local: [u32; 3] },
    #[error("`{name}` cannot name an argument: {rule}")]
    BadName { name: String, rule: &'static str },
    #[error("the kernel `{kernel}` needs an argument for `{name}`")]
    MissingArgument { kernel: String, name: String },
    #[error("`{name}` is declared as {declared}, but is bound to {given}")]
    ArgumentType { name: String, declared: String, given: String },
    #[error("`{fetch}` does not fit `{name}`, which is {shape}; the kernel uses it in {uses:?}")]
    FetchMismatch { name: String, fetch: String, shape: String, uses: Vec<String> },
    #[error("`{function}` does not fit `{name}`, whose channels are {channel_type:?}")]
    ImageFunction { function: &'static str, name: String, channel_type: ChannelType },
    #[error("a map writes only its output, but this one also writes `{name}`: use a kernel")]
    MapWrites { name: String },
    #[error("the launch needs {needed} {kind} bindings, but the adapter has {limit}")]
    TooManyBindings { kind: &'static str, needed: u32, limit: u32 },
    #[error("`{plain}` is a plain `var<storage>` and shares written memory with `{other}`: declare it as `buffer<T>`")]
    AliasedStorage { plain: String, other: String },
    #[error(
        "`{name}` spans {bytes} bytes in {chunks} wgpu buffers, but a plain `var<storage>` takes one: declare it as `buffer<T>`"
    )]
    SplitStorage { name: String, bytes: u64, chunks: usize },

    // Resampling.
    #[error("a matrix has 6, 9, 12 or 16 numbers, not {count}")]
    MatrixSize { count: usize },
    #[error("{what} must be finite as an f32, but has {value:e}")]
    NotFinite { what: &'static str, value: f64 },
    #[error("the input is {input} and the output {output}, but {rule}")]
    Resampling { input: String, output: String, rule: &'static str },
    #[error("the coordinates are {field}, but the output is {output}")]
    FieldSize { field: Extent, output: Extent },

    // Launches that failed, reported by the next wait.
    #[error(
        "the driver cut a loop of `{kernel}` short, so its results are wrong: lavapipe 22 ends all loops of an \
         invocation after 65,535 iterations. Install Mesa 25 or later (Debian 12: from bookworm-backports), \
         or give each invocation less work"
    )]
    LoopCutShort { kernel: String },
    #[error("a loop of `{kernel}` was stopped after {limit} iterations")]
    LoopLimit { kernel: String, limit: u32 },
    #[error("`{kernel}` trapped on a surface access out of range: byte {}, row {}, layer {}", at[0], at[1], at[2])]
    SurfaceOutOfRange { kernel: String, at: [i32; 3] },
    #[error("`{kernel}` trapped on a surface access at byte {x}, which is no multiple of its {size} bytes")]
    SurfaceMisaligned { kernel: String, x: i32, size: u32 },
    #[error("{place}: `{kernel}` failed in block {block:?}, thread {thread:?}: {text}")]
    KernelFailed { kernel: String, text: String, place: String, block: [u32; 3], thread: [u32; 3] },
    #[error(
        "{place}: `{kernel}` {} outside `{memory}`, at byte {offset}, in block {block:?}, thread {thread:?}",
        if *writes { "wrote" } else { "read" }
    )]
    AccessOutOfRange {
        kernel: String,
        memory: String,
        writes: bool,
        offset: i64,
        place: String,
        block: [u32; 3],
        thread: [u32; 3],
    },
    #[error(
        "the data comes from work that failed, and stays so until a write, fill, copy, map or operation replaces it: {cause}"
    )]
    FailedData { cause: Arc<Error> },
}

impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Compile(Box::new(diagnostic))
    }
}

/// Refuses a `value` above `limit`. The name is built only on failure.
pub(crate) fn at_most(what: impl std::fmt::Display, value: impl Into<u128>, limit: impl Into<u64>) -> Result<u64> {
    let (value, limit) = (value.into(), limit.into());
    match u64::try_from(value) {
        Ok(value) if value <= limit => Ok(value),
        _ => Err(Error::TooLarge { what: what.to_string(), value, limit }),
    }
}

/// Refuses `count` items from `start` that do not lie within `size`.
pub(crate) fn within(what: &'static str, start: impl Into<u128>, count: impl Into<u128>, size: u64) -> Result<()> {
    let start = start.into();
    let end = start.saturating_add(count.into());
    if end <= size.into() { Ok(()) } else { Err(Error::OutOfRange { what, start, end, size }) }
}

/// Refuses a byte count that is no multiple of `alignment`.
pub(crate) fn aligned(what: impl std::fmt::Display, value: u64, alignment: u64) -> Result<()> {
    if value.is_multiple_of(alignment) {
        return Ok(());
    }
    Err(Error::Misaligned { what: what.to_string(), value, alignment })
}
