//! Resizing and mip levels, in passes that each filter along x and one other axis.

use std::array::from_fn;
use std::cmp::Ordering;

use super::block::Block;
use super::data::{Input, Output};
use super::matrix::Matrix;
use super::options::{Interpolation, Options};
use super::reader::Reader;
use super::sample::warp_by;
use super::shader::{Filter, LONGEST_AXIS, Program, View};
use super::tiles::{Operation, fill};
use super::window::{Window, wants_plain_code};
use super::writer::Writer;
use crate::error::at_most;
use crate::template::Variables;
use crate::{AddressMode, Device, Format, MipmappedArray, Result, Scalar};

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

/// The outputs of all passes but the last. A pass changes y or z, and what shrinks most goes first.
fn sizes_between(from: [u32; 3], to: [u32; 3]) -> Vec<[u32; 3]> {
    let [x, y, z] = from_fn(|axis| f64::from(from[axis]) / f64::from(to[axis]));
    // Invocations that lie far apart in a row read it slowly, and leave the GPU too few to run.
    let is_x_apart = x * y.max(z) > 16.0 && y.max(z) > 2.0 && x > 1.0;
    let mut size = from;
    let mut sizes = Vec::new();
    for axis in (if y >= z { [1, 2] } else { [2, 1] }).into_iter().filter(|&axis| from[axis] != to[axis]) {
        size[axis] = to[axis];
        if x > 1.0 && !(is_x_apart && sizes.is_empty()) {
            size[0] = to[0];
        }
        sizes.push(size);
    }
    // The last pass can widen the rows too.
    if size[0] <= to[0] {
        sizes.pop();
    }
    sizes
}

struct Pass {
    device: Device,
    filter: Filter,
    from: [u32; 3],
    to: [u32; 3],
    averages: bool,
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
        let (plan, from, to) = (self.plan(), self.from, self.to);
        let (walk, columns) = (plan.walk, plan.runs * self.filter.run());
        let most_rows = match plan.shrinks_walk {
            true => 16,
            false => (u64::from(plan.batch - plan.taps) * u64::from(to[walk]) / u64::from(from[walk]) + 1).min(64),
        };
        let rows = (tile.pixels() / u64::from(columns) / INVOCATIONS).clamp(most_rows.min(4), most_rows) as u32;
        (self.filter.launch(&self.device, Program::Resize(plan), input, output, from)?)
            .bind("output_size", [to[0], to[walk]])
            .bind("rows", rows)
            .launch([tile.size[0].div_ceil(plan.lanes * columns), tile.size[walk].div_ceil(rows), tile.size[3 - walk]])
    }
}

impl Pass {
    fn plan(&self) -> Plan {
        let (from, to, taps, run) = (self.from, self.to, self.filter.interpolation.taps(), self.filter.run());
        let walk = if from[2] == to[2] { 1 } else { 2 };
        let (shrinks_walk, is_plain) = (to[walk] < from[walk], wants_plain_code(&self.device));
        let along_x = match to[0].cmp(&from[0]) {
            Ordering::Less => {
                let taps = 2 * (from[0] * (taps / 2)).div_ceil(to[0]);
                AlongX::Shrinks { taps: (taps <= 8 && !is_plain).then_some(taps) }
            }
            Ordering::Equal => AlongX::Stays,
            Ordering::Greater => AlongX::Grows,
        };
        let batch = match (shrinks_walk, is_plain) {
            (true, true) => 1,
            (true, false) => 4,
            (false, true) => taps + 2,
            (false, false) => 4 + 2 * taps,
        };
        let plan = Plan {
            walk,
            along_x,
            shrinks_walk,
            averages: self.averages,
            taps,
            lanes: 32,
            runs: 1,
            batch,
            window: None,
        };
        if is_plain || shrinks_walk || along_x != AlongX::Grows {
            return plan;
        }
        // A workgroup's columns lie within 80 of the input, or else within 144.
        let is_steep = 128 * u64::from(from[0]) <= 75 * u64::from(to[0]);
        let (lanes, runs, width) = match (run, is_steep) {
            (1, _) => (64, 1 + u32::from(is_steep), 80),
            (_, true) => (32, 1, 80),
            (_, false) => (32, 1, 144),
        };
        Plan { lanes, runs, window: Window([width, batch]).on(&self.device, self.filter.input), ..plan }
    }
}

/// What changes the code of `resize.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    walk: usize,
    along_x: AlongX,
    shrinks_walk: bool,
    averages: bool,
    taps: u32,
    lanes: u32,
    /// Those of one invocation in a row.
    runs: u32,
    /// The input rows that an invocation loads at once.
    batch: u32,
    window: Option<Window>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AlongX {
    /// With the number of its taps, if they are few enough to unroll.
    Shrinks {
        taps: Option<u32>,
    },
    Stays,
    Grows,
}

impl Plan {
    pub fn describe(&self, run: u32, variables: &mut Variables) -> &'static [&'static str] {
        variables
            .set("walk", self.walk)
            .set("has_z", self.walk == 2)
            .set("keeps_x", self.along_x == AlongX::Stays)
            .set("shrinks_walk", self.shrinks_walk)
            .set("averages", self.averages)
            .set("lanes", self.lanes)
            .set("runs", self.runs)
            .set("columns", self.runs * run)
            .set("batch", self.batch)
            .set("gaps", (self.batch + 1).saturating_sub(self.taps));
        if let AlongX::Shrinks { taps } = self.along_x {
            variables
                .set("shrinks_x", true)
                .set("loops_over_taps", taps.is_none())
                .set("taps_at_once", taps.unwrap_or(2));
        }
        if let Some(window) = self.window {
            window.describe(self.lanes, self.batch, variables);
        }
        &[include_str!("../../shaders/ops/resize.wgsl")]
    }
}
