//! The operations that interpolate at one position for each output pixel.

use std::array::from_fn;

use super::block::Block;
use super::data::{Input, Output, Place, extent_of};
use super::field::{Field, FieldReader};
use super::matrix::{FAR, Matrix, Transform};
use super::options::{Interpolation, Options};
use super::reader::Reader;
use super::sample_plan::{Locator, Plan};
use super::shader::{Filter, LONGEST_AXIS, Program, View, is_volume, mismatch, range_of};
use super::tiles::{Operation, fill};
use super::writer::Writer;
use crate::error::at_most;
use crate::memory::zeroed;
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
    interpolate(input, output, options, Positions::Matrix(transform))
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
    let field = Field::host(&input.device, points, [count])?;
    let mut values = zeroed([size_of::<T>() as u64, count.into(), 1])?;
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
    interpolate(input, output, options, Positions::Field(Box::new(FieldReader::new(field))))
}

fn interpolate(input: Input<'_>, output: Output<'_>, options: Options, positions: Positions<'_>) -> Result<()> {
    let filter = Filter::new(&input, &output, &options, AddressMode::Border)?;
    if output.0.size.contains(&0) {
        return Ok(());
    }
    let input = input.apart_from(&output)?;
    let (device, input_size, reader) = (input.device.clone(), input.pixels.size, Reader::new(input.clone()));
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

pub(super) enum Positions<'a> {
    Matrix(Transform),
    Field(Box<FieldReader<'a>>),
}

impl Positions<'_> {
    pub fn has_z(&self) -> bool {
        match self {
            Self::Matrix(transform) => transform.has_z,
            Self::Field(field) => field.kind.rank == 3,
        }
    }
}

pub(super) struct Sampling<'a> {
    pub device: Device,
    pub filter: Filter,
    input_size: [u32; 3],
    /// The output has one row.
    pub is_list: bool,
    pub positions: Positions<'a>,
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
}

impl Operation for Sampling<'_> {
    fn needs(&self, tile: Block) -> Block {
        let bounds = match &self.positions {
            Positions::Matrix(transform) => transform.bounds(tile),
            Positions::Field(field) => field.bounds(tile),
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
            Positions::Field(field) => field.fits(tile),
        }
    }

    fn around(&self, part: Block) -> Option<Block> {
        Some(self.with_taps(part.first(), part.last(), part))
    }

    fn launch(&mut self, input: &View, output: &View, tile: Block, part: Option<Block>) -> Result<()> {
        let (plan, run) = (Plan::new(self, input, part.is_some()), self.filter.run());
        let mut launch = self.filter.launch(&self.device, Program::Sample(plan), input, output, self.input_size)?;
        if let Some(part) = part {
            launch = launch.bind("part_corner", part.corner).bind("part_size", part.size);
        }
        let spacing = [plan.group[0] * run, plan.group[1]];
        launch = match &mut self.positions {
            Positions::Matrix(transform) => launch.bind("mapping", Argument::pod(&transform.mapping(spacing))),
            Positions::Field(field) => launch.bind("field", field.tile(tile)?),
        };
        let [columns, rows] = from_fn(|axis| {
            let length = spacing[axis] * plan.runs[axis];
            let lead = if plan.locator == Locator::Steps { tile.corner[axis] % length } else { 0 };
            (lead + tile.size[axis]).div_ceil(length)
        });
        launch.launch([columns, rows, tile.size[2]])
    }
}
