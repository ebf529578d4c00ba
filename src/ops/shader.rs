//! Puts the kernels of `shaders/ops` together, and gives them what `pixel.wgsl` declares.

use std::sync::{Arc, LazyLock};

use super::data::{Input, Output, Pixels, Place};
use super::options::{Interpolation, Options};
use super::{resize_plan, sample_plan};
use crate::device::Cache;
use crate::error::at_most;
use crate::template::{Variables, code_lines};
use crate::{
    AddressMode, Argument, Array, ChannelFormatKind, Device, Error, Format, Kernel, Launch, Region, Result, Scalar,
    Texture, Untyped,
};

/// Positions are exact up to here.
pub(super) const LONGEST_AXIS: u32 = 1 << 20;

/// A block of pixels as a launch is given it.
#[derive(Clone)]
pub(super) struct View {
    pub argument: Argument,
    pub handle: Handle,
    corner: [u32; 3],
    is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Buffer,
    /// A surface of one or more 2D layers.
    Layers,
    Volume,
    Texture,
}

impl View {
    pub fn memory(region: &Region<Untyped>, corner: [u32; 3], is_whole: bool) -> Self {
        Self { argument: region.into(), handle: Handle::Buffer, corner, is_whole }
    }

    /// The array that `pixels` are, if a launch can take all of that as a surface.
    pub fn surface_of<Bytes>(pixels: &Pixels<Bytes>) -> Option<&Array> {
        let Place::Array(array) = &pixels.place else { return None };
        // The adapter may keep an array in buffers.
        let fits = pixels.bytes_of(pixels.whole()) <= array.device().capabilities().buffer_bytes();
        (fits && array.shape().extent.height > 0).then_some(array)
    }

    pub fn surface(array: &Array) -> Result<Self> {
        let handle = if is_volume(array) { Handle::Volume } else { Handle::Layers };
        Ok(Self { argument: array.device().surface(array)?.into(), handle, corner: [0; 3], is_whole: true })
    }

    pub fn texture(texture: Texture) -> Self {
        Self { argument: texture.into(), handle: Handle::Texture, corner: [0; 3], is_whole: true }
    }
}

pub(super) fn is_volume(array: &Array) -> bool {
    let shape = array.shape();
    shape.extent.depth > 0 && !shape.layered && !shape.cubemap
}

/// What happens to a pixel between the input and the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Filter {
    pub input: Format,
    pub output: Format,
    pub interpolation: Interpolation,
    pub address: AddressMode,
    /// The bits of its channels.
    pub border: [u32; 4],
    pub multiplies_alpha: bool,
    pub divides_alpha: bool,
}

impl Filter {
    /// Refuses what no operation can do.
    pub fn new(input: &Input<'_>, output: &Output<'_>, options: &Options, usual_address: AddressMode) -> Result<Self> {
        let (from, to, is_nearest) =
            (input.pixels.format, output.0.format, options.interpolation == Interpolation::Nearest);
        let is_wide = |format: Format| matches!(format.scalar(), Scalar::U32 | Scalar::I32);
        if from.channels() != to.channels() {
            return Err(mismatch(input, output, "they must have the same channels"));
        } else if (is_wide(from) || is_wide(to)) && !(is_nearest && from == to) {
            return Err(mismatch(input, output, "32-bit integers can only be copied from the nearest pixel"));
        } else if input.pixels.size.contains(&0) && !output.0.size.contains(&0) {
            return Err(mismatch(input, output, "there is no pixel to read"));
        }
        at_most("the length of an axis of the input", input.pixels.size.into_iter().max().unwrap_or(0), LONGEST_AXIS)?;

        let address = options.address.unwrap_or(usual_address);
        let border = options.border.map(|channel| match range_of(from.scalar()) {
            _ if address != AddressMode::Border => 0,
            Some([lowest, highest]) => channel.round().clamp(lowest, highest).to_bits(),
            None => channel.to_bits(),
        });
        let (interpolation, alpha) = (options.interpolation, options.alpha && from.channels() > 1 && !is_nearest);
        Ok(Self {
            input: from,
            output: to,
            interpolation,
            address,
            border,
            multiplies_alpha: alpha,
            divides_alpha: alpha,
        })
    }

    /// What is left to do after a pass that wrote `between`.
    pub fn after(self, between: Format) -> Self {
        let (mut border, last) = (self.border.map(f32::from_bits), between.channels() as usize - 1);
        if self.multiplies_alpha {
            let alpha = border[last];
            border[..last].iter_mut().for_each(|colour| *colour *= alpha);
        }
        Self { input: between, multiplies_alpha: false, border: border.map(f32::to_bits), ..self }
    }

    /// The neighbours that fill whole words of the output.
    pub fn run(&self) -> u32 {
        if self.output.bytes().is_multiple_of(4) { 1 } else { 4 }
    }

    /// A launch that lacks only the arguments of `program` itself.
    pub fn launch<'a>(
        &self,
        device: &Device,
        program: Program,
        input: &View,
        output: &View,
        input_size: [u32; 3],
    ) -> Result<Launch<'a>> {
        // The colour of a border is a number, and only whether it has one changes the code.
        let filter = Self { border: [u32::from(self.border != [0; 4]); 4], ..*self };
        let handles = [input.handle, output.handle];
        let variant = Variant { filter, handles, is_whole: input.is_whole, program };
        let mut launch = (variant.kernel(device)?)
            .bind("input", input.argument.clone())
            .bind("output", output.argument.clone())
            .bind("input_size", input_size)
            .bind("tile_corner", output.corner);
        if !input.is_whole {
            launch = launch.bind("block_corner", input.corner);
        }
        Ok(if self.border == [0; 4] { launch } else { launch.bind("border_colour", self.border.map(f32::from_bits)) })
    }
}

pub(super) fn mismatch(input: &Input<'_>, output: &Output<'_>, rule: &'static str) -> Error {
    Error::Resampling { input: input.pixels.to_string(), output: output.0.to_string(), rule }
}

/// The lowest and the highest value of a narrow integer.
pub(super) fn range_of(scalar: Scalar) -> Option<[f32; 2]> {
    let count = Some(scalar.bytes()).filter(|&bytes| bytes < 4).map(|bytes| (1 << (8 * bytes)) as f32)?;
    match scalar.kind() {
        ChannelFormatKind::Unsigned => Some([0.0, count - 1.0]),
        ChannelFormatKind::Signed => Some([-count / 2.0, count / 2.0 - 1.0]),
        ChannelFormatKind::Float => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Sample(sample_plan::Plan),
    Resize(resize_plan::Plan),
}

/// All that changes a kernel's source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    filter: Filter,
    handles: [Handle; 2],
    is_whole: bool,
    program: Program,
}

impl Variant {
    fn kernel(self, device: &Device) -> Result<Kernel> {
        static SOURCES: LazyLock<Cache<Variant, Arc<str>>> = LazyLock::new(Cache::default);
        device.wgsl(&SOURCES.get_or_make(self, |variant| Ok(variant.source().into()))?)?.kernel("main")
    }

    fn source(&self) -> String {
        let mut variables = self.variables();
        let own = match self.program {
            Program::Sample(plan) => plan.describe(self.filter.run(), self.filter.interpolation.taps(), &mut variables),
            Program::Resize(plan) => plan.describe(self.filter.run(), &mut variables),
        };
        let files = [include_str!("../../shaders/ops/pixel.wgsl"), include_str!("../../shaders/ops/window.wgsl")]
            .into_iter()
            .chain(own.iter().copied());
        variables.expand(&files.flat_map(code_lines).collect::<Vec<_>>())
    }

    fn variables(&self) -> Variables {
        let Filter { input, output, interpolation, address, .. } = self.filter;
        let (channels, taps) = (input.channels() as usize, interpolation.taps());
        let vector = |lane: &str| if channels == 1 { lane.to_owned() } else { format!("vec{channels}<{lane}>") };
        let stored = vector(match output.scalar().kind() {
            ChannelFormatKind::Unsigned => "u32",
            ChannelFormatKind::Signed => "i32",
            ChannelFormatKind::Float => "f32",
        });
        let copies = interpolation == Interpolation::Nearest && input == output;
        let declared = |handle, format: Format| match handle {
            Handle::Buffer => format!("buffer<{format}>"),
            Handle::Layers | Handle::Volume => format!("surface_object<{format}>"),
            Handle::Texture => format!("texture_object<{}>", vector("f32")),
        };
        let surface = |handle| if handle == Handle::Volume { "surf3D" } else { "surf2DLayered" };

        let mut variables = Variables::default();
        variables
            .set("input_handle", declared(self.handles[0], input))
            .set("output_handle", declared(self.handles[1], output))
            .set("fetches", self.handles[0] == Handle::Texture)
            .set("full_scale", format_args!("{:?}", range_of(input.scalar()).map_or(1.0, |[_, highest]| highest)))
            .set("reads_surface", self.handles[0] != Handle::Buffer)
            .set("writes_surface", self.handles[1] != Handle::Buffer)
            .set("input_surface", surface(self.handles[0]))
            .set("output_surface", surface(self.handles[1]))
            .set("input_bytes", input.bytes())
            .set("output_bytes", output.bytes())
            .set("is_whole", self.is_whole)
            .set("value", if copies { stored.clone() } else { vector("f32") })
            .set("stored", stored)
            .set("bits", vector("u32"))
            .set("has_nans", input.scalar().kind() == ChannelFormatKind::Float)
            .set("channels", &"xyzw"[..channels])
            .set("colours", &"xyzw"[..channels - 1])
            .set("alpha", &"xyzw"[channels - 1..channels])
            .set("multiplies_alpha", self.filter.multiplies_alpha)
            .set("divides_alpha", self.filter.divides_alpha)
            .set("run", self.filter.run())
            .set("merges", self.filter.run() > 1 && self.handles[1] == Handle::Buffer)
            .set("taps", taps)
            .set("taps_after_first", taps - 1)
            .set("nearest", interpolation == Interpolation::Nearest)
            .set("linear", interpolation == Interpolation::Linear)
            .set("cubic", interpolation == Interpolation::Cubic)
            .set("clamps", address == AddressMode::Clamp)
            .set("wraps", address == AddressMode::Wrap)
            .set("mirrors", address == AddressMode::Mirror)
            .set("has_border", address == AddressMode::Border)
            .set("colours_border", self.filter.border != [0; 4]);
        if let Some([lowest, highest]) = range_of(output.scalar()).filter(|_| !copies) {
            let [lowest, range] = [lowest, highest - lowest].map(|number| format!("{number:?}"));
            variables.set("rounds", true).set("lowest", lowest).set("range", range);
        }
        variables
    }
}
