//! How the elements of an output are dealt out to invocations. `shaders/map.wgsl` is the code that follows it.

use super::entry::entry_point;
use crate::Format;
use crate::access::{Hardware, Instance, ProgramBuilder};
use crate::desc::Strides;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Schedule {
    group: [u32; 2],
    /// The runs of one invocation along x and y. They lie a workgroup apart, so that neighbours store side by side.
    runs: [u32; 2],
    /// The elements in a run: the fewest that fill whole words.
    run: u32,
    /// Some row does not start on a word.
    shifts: bool,
    /// Some row does not start or end on a word, so its first or last run is stored in part.
    ragged: bool,
}

/// The workgroup, and the runs of one invocation, for elements that share nothing: in a map, a copy or a C kernel.
pub(super) struct Spread {
    pub group: [u32; 2],
    pub runs: u32,
}

impl Spread {
    /// `is_dense`: an invocation has several neighbours of a row, or stores to a texture.
    pub fn new(is_row: bool, is_dense: bool, element_bytes: u32, hardware: &Hardware) -> Self {
        // A row of the workgroup stores 128 bytes of words. Texture caches prefer a squarer one.
        let group = match (is_row, is_dense) {
            (true, _) => [256, 1],
            (_, true) => [16, 8],
            _ => [32, 4],
        };
        // Enough loads in flight to hide the memory's latency, and no more values than registers hold well.
        // A CPU has no latency to hide, and compiles each copy slowly.
        Self { group, runs: if element_bytes <= 4 && !hardware.software { 4 } else { 2 } }
    }
}

impl Schedule {
    /// The schedule for `sizes` elements of `format`, at `strides` in a linear form or else in a tiled one.
    ///
    /// An invocation with a loop is long already, and gets one element.
    pub fn new(
        format: Format,
        sizes: [u32; 3],
        strides: Option<Strides>,
        has_loops: bool,
        hardware: &Hardware,
    ) -> Self {
        let bytes = u64::from(format.bytes());
        let size = [u64::from(sizes[0]) * bytes, sizes[1].into(), sizes[2].into()];
        let element_alignment = 1 << bytes.trailing_zeros().min(2);
        let row_alignment = strides.map_or(4, |strides| strides.alignment(size, 4));
        let merges = strides.is_some() && !has_loops && row_alignment >= element_alignment;
        let run = if merges { 4 / element_alignment as u32 } else { 1 };
        let shifts = run > 1 && row_alignment < 4;

        let ragged = shifts || !sizes[0].is_multiple_of(run);

        let Spread { group, runs } = Spread::new(sizes[1] == 1, run > 1 || strides.is_none(), format.bytes(), hardware);
        let runs = if has_loops {
            1
        } else if ragged {
            runs.min(2)
        } else {
            runs
        };
        let runs = if sizes[1] == 1 { [runs, 1] } else { [1, runs] };
        Self { group, runs, run, shifts, ragged }
    }

    /// Whether each store is of whole words, given that the elements are aligned.
    pub fn stores_whole_words(&self) -> bool {
        self.run > 1 && !self.ragged
    }

    pub fn workgroups(&self, [width, height, depth]: [u32; 3]) -> [u32; 3] {
        let runs = if width == 0 { 0 } else { width.div_ceil(self.run) + u32::from(self.shifts) };
        [runs.div_ceil(self.group[0] * self.runs[0]), height.div_ceil(self.group[1] * self.runs[1]), depth]
    }

    /// The entry point that fills `output` with the bits that the function `element` gives for each position,
    /// after the statements of `prologue`. If `output` has the flag `stays_inside`, that is called within the edges only.
    pub fn entry_point(
        &self,
        builder: &mut ProgramBuilder<'_>,
        hardware: &Hardware,
        mut output: Instance,
        format: Format,
        prologue: &str,
        element: &str,
    ) -> String {
        // One row is faster on an H100 if its positions stay inside, and several if they need not.
        if self.group[1] == 1 {
            output.variables.set("stays_inside", true);
        }
        let run_bytes = self.run * format.bytes();
        output
            .variables
            .set("element", element)
            .set("has_loops", builder.has_loops)
            .set("group_x", self.group[0])
            .set("group_y", self.group[1])
            .set("has_rows", self.group[1] > 1)
            .set("runs_x", self.runs[0])
            .set("runs_y", self.runs[1])
            .set("run", self.run)
            .set("merges", self.run > 1)
            .set("run_words", run_bytes / 4)
            .set("run_units", run_bytes * self.run / 4)
            .set("shifts", self.shifts)
            .set("ragged", self.ragged);
        entry_point(
            builder,
            hardware,
            &output,
            [self.group[0], self.group[1], 1],
            "",
            &format!("{prologue}$map(tf_group, tf_local);"),
        )
    }
}
