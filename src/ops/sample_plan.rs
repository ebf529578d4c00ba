//! How `shaders/ops/sample.wgsl` deals out pixels, and by which way it reads their taps.

use super::field::PointKind;
use super::sample::{Positions, Sampling};
use super::shader::{Handle, View};
use super::window::{Window, wants_plain_code};
use crate::template::Variables;

/// What changes the code of `sample.wgsl` and `position.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    pub locator: Locator,
    has_z: bool,
    is_partial: bool,
    /// Invocations whose taps all lie in the block take a shorter way.
    has_inner_path: bool,
    pub group: [u32; 2],
    /// Those of one invocation.
    pub runs: [u32; 2],
    window: Option<Window>,
}

/// How an invocation finds its positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Locator {
    /// The first by the matrix, and the others by steps from that.
    Steps,
    Matrix {
        divides: bool,
    },
    Field(PointKind),
}

impl Plan {
    /// The tiling depends on the whole operation alone, since the rounding of steps depends on the tiling.
    pub fn new(sampling: &Sampling<'_>, input: &View, is_partial: bool) -> Self {
        let (has_z, run, taps) =
            (sampling.positions.has_z(), sampling.filter.run(), sampling.filter.interpolation.taps());
        let (locator, affine) = match &sampling.positions {
            // A step's rounding would decide a tie between the nearest pixels.
            Positions::Matrix(transform)
                if transform.can_step(if sampling.is_list { [512, 1] } else { [32, 32] }) && taps > 1 =>
            {
                (Locator::Steps, Some(transform))
            }
            Positions::Matrix(transform) => {
                (Locator::Matrix { divides: transform.divides }, Some(transform).filter(|_| !transform.divides))
            }
            Positions::Field(field) => (Locator::Field(field.kind), None),
        };
        let group = if sampling.is_list { [128, 1] } else { [16 / run.min(2), 8 * run.min(2)] };
        let plain = Self { locator, has_z, is_partial, has_inner_path: false, group, runs: [1, 1], window: None };
        if wants_plain_code(&sampling.device) {
            return plain;
        }

        // The input rows that a row of 16 output pixels crosses.
        let crossed = affine.map(|transform| transform.spread([16, 1])).map_or(4.0, |[_, y, z]| y.max(z));
        let (pixels, size) = ([32, 32], [48, 48]);
        let fits = affine.is_none_or(|transform| {
            transform.spread(pixels)[..2].iter().all(|spread| spread + 3.0 < f64::from(size[0]))
        });
        // Cubic taps overlap enough to pay for a window. Down a column, the cache serves one lane at a time.
        let pays = (taps == 4 || crossed > 12.0) && !has_z && !sampling.is_list;
        if let Some(window) = Window(size).on(&sampling.device, sampling.filter.input).filter(|_| fits && pays) {
            let group = [pixels[0] / run, if run == 1 { 8 } else { 16 }];
            let window = (input.handle == Handle::Buffer && !is_partial).then_some(window);
            return Self { group, runs: [1, pixels[1] / group[1]], window, ..plain };
        }

        // Enough loads in flight to hide the memory's latency.
        let count = (16 / (taps.pow(2 + u32::from(has_z)) * run)).clamp(1, 4);
        let (group, runs) = match (sampling.is_list, run, count) {
            (true, ..) => (group, [count, 1]),
            (_, 1, _) if crossed < 1.0 => ([32, 4], [1, count]),
            (_, 1, 4) if crossed > 13.0 => ([8, 16], [4, 1]),
            (_, 1, 4) if sampling.filter.input.channels() > 1 && sampling.filter.input.bytes() == 4 => (group, [2, 3]),
            (_, 1, 4) => (group, [2, 2]),
            _ => (group, [1, count]),
        };
        Self { group, runs, has_inner_path: input.handle != Handle::Texture, ..plain }
    }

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
