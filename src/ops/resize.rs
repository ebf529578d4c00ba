//! Resizing and mip levels, in passes that each filter along x and one other axis.

use std::array::from_fn;

use super::block::Block;
use super::data::{Input, Output};
use super::matrix::Matrix;
use super::options::{Interpolation, Options};
use super::reader::Reader;
use super::resize_plan::Plan;
use super::sample::warp_by;
use super::shader::{Filter, LONGEST_AXIS, Program, View};
use super::tiles::{Operation, fill};
use super::writer::Writer;
use crate::error::at_most;
use crate::{AddressMode, Device, Format, MipmappedArray, Result, Scalar};

/// A longer sum would drift in an `f32`.
const LARGEST_FACTOR: u32 = 1 << 15;

/// Stretches `input` over `output`, so that their outer edges align.
///
/// Along an axis that shrinks, the linear and the cubic filter widen to match, so every input pixel counts.
#[doc(alias = "zoom", alias = "interpolate", alias = "nppiResize")]
pub fn resize<'a>(
    input: impl Into<Input<'a>>,
    output: impl Into<Output<'a>>,
    options: impl Into<Options>,
) -> Result<()> {
    resize_by(input.into(), output.into(), options.into(), false)
}

/// Fills each level after the first from the one before. Layers and faces stay apart.
///
/// With [`Interpolation::Linear`], a texel is the mean of the area that it covers. Otherwise this is [`resize`].
#[doc(alias = "glGenerateMipmap")]
pub fn generate_mips<T>(array: &MipmappedArray<T>, options: impl Into<Options>) -> Result<()> {
    let options = options.into();
    (1..array.levels()).try_for_each(|level| {
        resize_by((&array.level(level - 1)?).into(), (&array.level(level)?).into(), options, true)
    })
}

fn resize_by(input: Input<'_>, output: Output<'_>, options: Options, averages: bool) -> Result<()> {
    let (filter, size) = (Filter::new(&input, &output, &options, AddressMode::Clamp)?, output.0.size);
    at_most("the length of an axis of the output", size.into_iter().max().unwrap_or(0), LONGEST_AXIS)?;
    if size.contains(&0) {
        return Ok(());
    } else if options.interpolation == Interpolation::Nearest {
        let matrix = Matrix::stretching(input.pixels.size, size);
        return warp_by(input, output, matrix, Options { address: Some(filter.address), ..options });
    }
    let factor = (0..3).map(|axis| input.pixels.size[axis].div_ceil(size[axis])).max().unwrap_or(1);
    at_most("the factor by which an axis shrinks", factor, LARGEST_FACTOR)?;
    let mut reader = Reader::new(input.apart_from(&output)?);
    let pass = |reader: &Reader<'_>, filter, to| Pass {
        device: reader.device.clone(),
        filter,
        from: reader.size,
        to,
        averages,
    };
    let (between, mut filter) = (Format::new(Scalar::F32, filter.input.channels())?, filter);
    for size in sizes_between(reader.size, size) {
        let first = pass(&reader, Filter { output: between, divides_alpha: false, ..filter }, size);
        filter = filter.after(between);
        reader = reader.through(first, between, size);
    }
    let writer = Writer::new(&reader.device, output, [0; 3]);
    fill(&mut pass(&reader, filter, size), &mut reader, writer)
}

/// The outputs of all passes but the last. What shrinks goes before what grows.
fn sizes_between(from: [u32; 3], to: [u32; 3]) -> Vec<[u32; 3]> {
    let scales @ [x, y, z] = from_fn(|axis| f64::from(from[axis]) / f64::from(to[axis]));
    let mut axes: Vec<_> =
        (if y >= z { [1, 2] } else { [2, 1] }).into_iter().filter(|&axis| scales[axis] != 1.0).collect();
    // Invocations that lie far apart in a row read it slowly, so x waits for a pass that takes much of its work.
    let place =
        axes.first().map_or(0, |&first| if x < 1.0 { axes.len() } else { usize::from(scales[first].powi(4) >= x) });
    if x != 1.0 {
        axes.insert(place, 0);
    }
    // A pass can change x too, unless each input pixel would then be read far more often.
    let share_a_pass = |a: usize, b: usize| {
        let (most, least) = (scales[a].max(scales[b]), scales[a].min(scales[b]));
        (a == 0 || b == 0) && most * least.max(1.0) <= 36.0 && most.min(1.0 / least) <= 4.0
    };
    let (mut axes, mut size, mut sizes) = (axes.into_iter().peekable(), from, Vec::new());
    while let Some(first) = axes.next() {
        for axis in [first].into_iter().chain(axes.next_if(|&second| share_a_pass(first, second))) {
            size[axis] = to[axis];
        }
        sizes.extend(axes.peek().map(|_| size));
    }
    sizes
}

pub(super) struct Pass {
    pub device: Device,
    pub filter: Filter,
    pub from: [u32; 3],
    pub to: [u32; 3],
    /// A linear filter that shrinks takes the mean of an area.
    pub averages: bool,
}

impl Operation for Pass {
    fn needs(&self, tile: Block) -> Block {
        let end = |index: [i64; 3], side: f64| {
            from_fn(|axis| {
                let scale = f64::from(self.from[axis]) / f64::from(self.to[axis]);
                let radius = f64::from(self.filter.interpolation.taps() / 2) * scale.max(1.0) + 2.0;
                let end = (index[axis] as f64 + 0.5) * scale - 0.5 + side * radius;
                if scale == 1.0 { index[axis] } else { end.round() as i64 }
            })
        };
        Block::addressed(end(tile.first(), -1.0), end(tile.last(), 1.0), self.from, self.filter.address)
    }

    fn launch(&mut self, input: &View, output: &View, tile: Block, _: Option<Block>) -> Result<()> {
        /// Enough to fill a large GPU.
        const INVOCATIONS: u64 = 1 << 17;
        let (plan, from, to) = (Plan::new(self), self.from, self.to);
        let (walk, columns) = (plan.walk, plan.runs * self.filter.run());
        let most_rows = match plan.shrinks_walk {
            true => (1024 * u64::from(to[walk]) / u64::from(from[walk])).clamp(1, 16),
            false => (u64::from(plan.batch - plan.taps) * u64::from(to[walk]) / u64::from(from[walk]) + 1).min(64),
        };
        let rows = (tile.pixels() / u64::from(columns) / INVOCATIONS).clamp(most_rows.min(4), most_rows) as u32;
        (self.filter.launch(&self.device, Program::Resize(plan), input, output, from)?)
            .bind("output_size", [to[0], to[walk]])
            .bind("rows", rows)
            .launch([tile.size[0].div_ceil(plan.lanes * columns), tile.size[walk].div_ceil(rows), tile.size[3 - walk]])
    }
}
