//! How `shaders/ops/resize.wgsl` deals out columns and loads their rows.

use std::cmp::Ordering;

use super::resize::Pass;
use super::window::{Window, wants_plain_code};
use crate::template::Variables;

/// A filter of more taps is summed in parts, and takes more at each turn: lavapipe 22 allows only 65,535 turns.
const LONG: u32 = 4096;

/// What changes the code of `resize.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Plan {
    pub walk: usize,
    along_x: AlongX,
    pub shrinks_walk: bool,
    walks_far: bool,
    averages: bool,
    pub taps: u32,
    pub lanes: u32,
    /// Those of one invocation in a row.
    pub runs: u32,
    /// The input rows that an invocation loads at once.
    pub batch: u32,
    window: Option<Window>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum AlongX {
    Shrinks { loops: bool, taps_at_once: u32 },
    Stays,
    Grows,
}

impl Plan {
    pub fn new(pass: &Pass) -> Self {
        let (from, to, taps, run) = (pass.from, pass.to, pass.filter.interpolation.taps(), pass.filter.run());
        let walk = if from[2] == to[2] { 1 } else { 2 };
        let (shrinks_walk, is_plain) = (to[walk] < from[walk], wants_plain_code(&pass.device));
        let along_x = match to[0].cmp(&from[0]) {
            Ordering::Less => {
                let taps = 2 * (from[0] * (taps / 2)).div_ceil(to[0]);
                let loops = taps > 8 || is_plain;
                AlongX::Shrinks {
                    loops,
                    taps_at_once: if !loops {
                        taps
                    } else if taps > LONG {
                        16
                    } else {
                        2
                    },
                }
            }
            Ordering::Equal => AlongX::Stays,
            Ordering::Greater => AlongX::Grows,
        };
        let walks_far = taps * from[walk] / to[walk] > LONG;
        let batch = match (shrinks_walk, is_plain) {
            _ if walks_far => 4,
            (true, true) => 1,
            (true, false) => 4 / run.min(2),
            (false, true) => taps + 2,
            // More would not fit the registers of an RDNA 3.
            (false, false) if run * pass.filter.input.channels() > 4 => 8,
            (false, false) => 4 + 2 * taps,
        };
        let lanes = 64 / run.min(2);
        let plan = Self {
            walk,
            along_x,
            shrinks_walk,
            walks_far,
            averages: pass.averages,
            taps,
            lanes,
            runs: 1,
            batch,
            window: None,
        };
        if is_plain || shrinks_walk || along_x != AlongX::Grows {
            return plan;
        }
        // Two columns share the work on each row. A workgroup's 128 then lie within 80 of the input, or else 144.
        let plan = Self { runs: 128 / (lanes * run), ..plan };
        let width = if 128 * u64::from(from[0]) <= 75 * u64::from(to[0]) { 80 } else { 144 };
        match Window([width, 12]).on(&pass.device, pass.filter.input) {
            window @ Some(_) => Self { window, batch: 12, ..plan },
            None if pass.filter.input.bytes() > 4 => Self { runs: 1, ..plan },
            None => plan,
        }
    }

    pub fn describe(&self, run: u32, variables: &mut Variables) -> &'static [&'static str] {
        variables
            .set("walk", self.walk)
            .set("has_z", self.walk == 2)
            .set("keeps_x", self.along_x == AlongX::Stays)
            .set("shrinks_walk", self.shrinks_walk)
            .set("walks_far", self.walks_far)
            .set("averages", self.averages)
            .set("lanes", self.lanes)
            .set("runs", self.runs)
            .set("columns", self.runs * run)
            .set("batch", self.batch)
            .set("gaps", (self.batch + 1).saturating_sub(self.taps));
        if let AlongX::Shrinks { loops, taps_at_once } = self.along_x {
            variables.set("shrinks_x", true).set("loops_over_taps", loops).set("taps_at_once", taps_at_once);
        }
        if let Some(window) = self.window {
            window.describe(self.lanes, self.batch, variables);
        }
        &[include_str!("../../shaders/ops/resize.wgsl")]
    }
}
