//! The operations that interpolate at one position for each output pixel.

use std::array::from_fn;

use super::block::Block;
use super::data::{Input, Output, Place, extent_of};
use super::field::{Bounds, Field, PointKind};
use super::matrix::{FAR, Matrix, Transform};
use super::options::{Interpolation, Options};
use super::reader::Reader;
use super::shader::{Filter, Handle, LONGEST_AXIS, Program, View, is_volume, mismatch, range_of};
use super::tiles::{Operation, fill};
use super::window::{Window, wants_plain_code};
use super::writer::Writer;
use crate::error::at_most;
use crate::template::Variables;
use crate::{AddressMode, Argument, Device, Error, Precision, Result, TextureDesc};

const SAME_DEPTH: &str = "a 2D map takes each slice from the same slice, so their depths must be equal";

/// Fills `output` with the values of `input` where `matrix` maps its pixels to.
#[doc(alias = "warp_affine", alias = "warp_perspective", alias = "affine_transform", alias = "nppiWarpAffine")]
pub fn warp<'a>(
    input: impl Into<Input<'a>>,
    output: impl Into<Output<'a>>,
    matrix: impl Into<Matrix>,
    options: impl Into<Options>,
) -> Result<()> {
    warp_by(input.into(), output.into(), matrix.into(), options.into())
}

pub(super) fn warp_by(input: Input<'_>, output: Output<'_>, matrix: Matrix, options: Options) -> Result<()> {
    at_most("the length of an axis of the output", output.0.size.into_iter().max().unwrap_or(0), LONGEST_AXIS)?;
    if matrix.is_flat() && input.pixels.size[2] != output.0.size[2] {
        return Err(mismatch(&input, &output, SAME_DEPTH));
    }
    let transform = Transform::new(matrix.checked()?, input.pixels.size, output.0.size);
    interpolate(input, output, options, |_| Ok(Positions::Matrix(transform)))
}

/// Fills `output` with the values of `input` at the positions that `field`, of the same size, has for its pixels.
///
/// A field of x and y treats each slice of a volume alone.
#[doc(alias = "map_coordinates", alias = "grid_sample", alias = "nppiRemap")]
pub fn remap<'a>(
    input: impl Into<Input<'a>>,
    field: impl Into<Field<'a>>,
    output: impl Into<Output<'a>>,
    options: impl Into<Options>,
) -> Result<()> {
    remap_by(input.into(), field.into(), output.into(), options.into())
}

/// Gives the values of `input` at scattered `points`. This is [`remap`] with a list for a field, and it waits.
pub fn sample<'a, P: super::Point, T: crate::Texel>(
    input: impl Into<Input<'a>>,
    points: &[P],
    options: impl Into<Options>,
) -> Result<Vec<T>> {
    let (input, count) = (input.into(), at_most("the number of points", points.len() as u64, LONGEST_LIST)? as u32);
    let (field, mut values) = (Field::host(&input.device, points, [count])?, bytemuck::zeroed_vec(points.len()));
    remap_by(input, field, Output::host(&mut values, [count])?, options.into()).map(|()| values)
}

const LONGEST_LIST: u32 = 1 << 30;

fn remap_by(input: Input<'_>, field: Field<'_>, output: Output<'_>, options: Options) -> Result<()> {
    at_most("the length of an axis of the output", output.0.size.into_iter().max().unwrap_or(0), LONGEST_LIST)?;
    if field.size() != output.0.size {
        return Err(Error::FieldSize { field: extent_of(field.size()), output: extent_of(output.0.size) });
    } else if field.kind.rank == 2 && input.pixels.size[2] != output.0.size[2] {
        return Err(mismatch(&input, &output, SAME_DEPTH));
    }
    let field = Field { data: field.data.apart_from(&output)?, ..field };
    interpolate(input, output, options, |reader| {
        let bounds = if reader.is_resident() { None } else { Bounds::of(&field) };
        Ok(Positions::Field { kind: field.kind, bounds, reader: Reader::new(field.data), shown: None })
    })
}

fn interpolate<'a>(
    input: Input<'_>,
    output: Output<'_>,
    options: Options,
    positions: impl FnOnce(&Reader<'_>) -> Result<Positions<'a>>,
) -> Result<()> {
    let filter = Filter::new(&input, &output, &options, AddressMode::Border)?;
    if output.0.size.contains(&0) {
        return Ok(());
    }
    let input = input.apart_from(&output)?;
    let (device, input_size, reader) = (input.device.clone(), input.pixels.size, Reader::new(input.clone()));
    let positions = positions(&reader)?;
    let texture = if options.hardware_weights { texture_of(&input, &filter, positions.has_z())? } else { None };
    let (is_list, writer) = (output.0.size[1] == 1, Writer::new(&device, output, [0; 3]));
    fill(&mut Sampling { device, filter, input_size, is_list, positions }, &mut reader.seen_as(texture), writer)
}

/// `input` for the texture unit, if that can do all that `filter` asks.
fn texture_of(input: &Input<'_>, filter: &Filter, has_z: bool) -> Result<Option<View>> {
    let can_filter = filter.interpolation == Interpolation::Linear && !filter.multiplies_alpha;
    let Place::Array(array) = &input.pixels.place else { return Ok(None) };
    let has_rank = if has_z { is_volume(array) } else { array.shape().extent.depth == 0 };
    if !can_filter || !has_rank || View::surface_of(&input.pixels).is_none() {
        return Ok(None);
    }
    let range = range_of(filter.input.scalar());
    let border = filter.border.map(|bits| f32::from_bits(bits) / range.map_or(1.0, |[_, highest]| highest));
    let desc = TextureDesc::default().linear().normalized_coords().precision(Precision::Hardware);
    let desc = if range.is_some() { desc.normalized_float() } else { desc };
    input.device.texture(array, &desc.border(border).address(filter.address)).map(View::texture).map(Some)
}

enum Positions<'a> {
    Matrix(Transform),
    /// `shown` is the last tile, which several parts of the input may be launched for.
    Field {
        kind: PointKind,
        bounds: Option<Bounds>,
        reader: Reader<'a>,
        shown: Option<(Block, Argument)>,
    },
}

impl Positions<'_> {
    fn has_z(&self) -> bool {
        match self {
            Self::Matrix(transform) => transform.has_z,
            Self::Field { kind, .. } => kind.rank == 3,
        }
    }
}

struct Sampling<'a> {
    device: Device,
    filter: Filter,
    input_size: [u32; 3],
    /// The output has one row.
    is_list: bool,
    positions: Positions<'a>,
}

impl Sampling<'_> {
    /// The pixels from `first` to `last`, and as many more as one footprint has. Without z, those of `slices`.
    fn with_taps(&self, first: [i64; 3], last: [i64; 3], slices: Block) -> Block {
        let (margin, has_z) = (i64::from(self.filter.interpolation.taps()), self.positions.has_z());
        let widened = |ends: [i64; 3], margin: i64, flat: [i64; 3]| {
            from_fn(|axis| if axis < 2 || has_z { ends[axis] + margin } else { flat[2] })
        };
        let (first, last) = (widened(first, -margin, slices.first()), widened(last, margin, slices.last()));
        Block::addressed(first, last, self.input_size, self.filter.address)
    }

    /// The tiling depends on the whole operation alone, since the rounding of steps depends on the tiling.
    fn plan(&self, input: &View, is_partial: bool) -> Plan {
        let (has_z, run, taps) = (self.positions.has_z(), self.filter.run(), self.filter.interpolation.taps());
        let (locator, affine) = match &self.positions {
            // A step's rounding would decide a tie between the nearest pixels.
            Positions::Matrix(transform)
                if transform.can_step(if self.is_list { [512, 1] } else { [32, 32] }) && taps > 1 =>
            {
                (Locator::Steps, Some(transform))
            }
            Positions::Matrix(transform) => {
                (Locator::Matrix { divides: transform.divides }, Some(transform).filter(|_| !transform.divides))
            }
            Positions::Field { kind, .. } => (Locator::Field(*kind), None),
        };
        let group = if self.is_list { [128, 1] } else { [16 / run.min(2), 8 * run.min(2)] };
        let plain = Plan { locator, has_z, is_partial, has_inner_path: false, group, runs: [1, 1], window: None };
        if wants_plain_code(&self.device) {
            return plain;
        }

        // The input rows that a row of 16 output pixels crosses.
        let crossed = affine.map(|transform| transform.spread([16, 1])).map_or(4.0, |[_, y, z]| y.max(z));
        let (pixels, size) =
            if self.filter.input.channels() == 1 { ([32, 32], [48, 48]) } else { ([16, 16], [32, 32]) };
        let fits = affine.is_none_or(|transform| {
            transform.spread(pixels).into_iter().zip(size).all(|(spread, size)| spread + 3.0 < size.into())
        });
        // Cubic taps overlap enough to pay for a window. Down a column, the cache serves one lane at a time.
        let pays = (taps == 4 || crossed > 12.0) && !has_z && !self.is_list;
        if let Some(window) = Window(size).on(&self.device, self.filter.input).filter(|_| fits && pays) {
            let group = [pixels[0] / run, if run == 1 { 8 } else { 16 }];
            let window = (input.handle == Handle::Buffer && !is_partial).then_some(window);
            return Plan { group, runs: [1, pixels[1] / group[1]], window, ..plain };
        }

        // Enough loads in flight to hide the memory's latency.
        let count = (16 / (taps.pow(2 + u32::from(has_z)) * run)).clamp(1, 4);
        let (group, runs) = match (self.is_list, run, count) {
            (true, ..) => (group, [count, 1]),
            (_, 1, _) if crossed < 1.0 => ([32, 4], [1, count]),
            (_, 1, 4) if crossed > 10.0 => ([8, 16], [4, 1]),
            (_, 1, 4) => (group, [2, 2]),
            _ => (group, [1, count]),
        };
        Plan { group, runs, has_inner_path: input.handle != Handle::Texture, ..plain }
    }
}

impl Operation for Sampling<'_> {
    fn needs(&self, tile: Block) -> Block {
        let bounds = match &self.positions {
            Positions::Matrix(transform) => transform.bounds(tile),
            Positions::Field { bounds, .. } => bounds.as_ref().map(|bounds| bounds.in_tile(tile)),
        };
        let [low, high] = bounds.unwrap_or([[-FAR; 3], [FAR; 3]]);
        // The margins hold what rounding to an f32 may hide.
        let index =
            |number: f64, margin: f64| (number.clamp(-FAR, FAR) + margin * (1.0 + number.abs().min(FAR) * 1e-6)) as i64;
        self.with_taps(low.map(|low| index(low, -1.0)), high.map(|high| index(high, 1.0)), tile)
    }

    fn fits(&self, tile: Block) -> bool {
        match &self.positions {
            Positions::Matrix(_) => true,
            Positions::Field { kind, reader, .. } => reader.fits(kind.block(tile)),
        }
    }

    fn around(&self, part: Block) -> Option<Block> {
        Some(self.with_taps(part.first(), part.last(), part))
    }

    fn launch(&mut self, input: &View, output: &View, tile: Block, part: Option<Block>) -> Result<()> {
        let (plan, run) = (self.plan(input, part.is_some()), self.filter.run());
        let mut launch = self.filter.launch(&self.device, Program::Sample(plan), input, output, self.input_size)?;
        if let Some(part) = part {
            launch = launch.bind("part_corner", part.corner).bind("part_size", part.size);
        }
        let spacing = [plan.group[0] * run, plan.group[1]];
        launch = match &mut self.positions {
            Positions::Matrix(transform) => launch.bind("mapping", Argument::pod(&transform.mapping(spacing))),
            Positions::Field { kind, reader, shown, .. } => {
                let view = match shown.take().filter(|(shown, _)| *shown == tile) {
                    Some((_, view)) => view,
                    None => reader.block(kind.block(tile))?.argument,
                };
                launch.bind("field", shown.insert((tile, view)).1.clone())
            }
        };
        let [columns, rows] = from_fn(|axis| {
            let length = spacing[axis] * plan.runs[axis];
            let lead = if plan.locator == Locator::Steps { tile.corner[axis] % length } else { 0 };
            (lead + tile.size[axis]).div_ceil(length)
        });
        launch.launch([columns, rows, tile.size[2]])
    }
}

/// What changes the code of `sample.wgsl` and `position.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    locator: Locator,
    has_z: bool,
    is_partial: bool,
    /// Invocations whose taps all lie in the block take a shorter way.
    has_inner_path: bool,
    group: [u32; 2],
    /// Those of one invocation.
    runs: [u32; 2],
    window: Option<Window>,
}

/// How an invocation finds its positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Locator {
    /// The first by the matrix, and the others by steps from that.
    Steps,
    Matrix {
        divides: bool,
    },
    Field(PointKind),
}

impl Plan {
    pub fn describe(&self, run: u32, taps: u32, variables: &mut Variables) -> &'static [&'static str] {
        let runs = self.runs[0] * self.runs[1];
        variables
            .set("has_z", self.has_z)
            .set("is_partial", self.is_partial)
            .set("has_inner_path", self.has_inner_path)
            .set("group_x", self.group[0])
            .set("group_y", self.group[1])
            .set("runs_x", self.runs[0])
            .set("runs_y", self.runs[1])
            .set("runs", runs)
            .set("pixels", runs * run);
        match self.locator {
            Locator::Steps => variables.set("has_matrix", true).set("steps", true),
            Locator::Matrix { divides } => variables.set("has_matrix", true).set("divides", divides),
            Locator::Field(kind) => variables
                .set("field_format", kind.format())
                .set("field_padding", if kind.rank == 2 { ", 0.0" } else { "" })
                .set("has_doubles", kind.has_doubles)
                .set("rank", kind.rank),
        };
        if let Some(window) = self.window {
            let lanes = self.group[0] * self.group[1];
            window.describe(lanes, taps, variables.set("lanes", lanes));
        }
        &[include_str!("../../shaders/ops/position.wgsl"), include_str!("../../shaders/ops/sample.wgsl")]
    }
}
