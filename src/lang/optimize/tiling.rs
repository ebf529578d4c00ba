//! Which threads an invocation runs, and the shape and the order of its workgroups.

use super::Launch;
use crate::lang::ir::{Builder, Input, Op, Range, Sign, Ty, Value, WARP};
use crate::lang::variant::{Dispatch, Shape};

/// Every adapter allows this many invocations in a workgroup, and none gains from more.
const INVOCATIONS: u32 = 256;
const DEEPEST_WORKGROUP: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    pub workgroup: [u32; 3],
    /// An invocation has this many neighbouring threads, and this many of those tiles, a workgroup apart.
    pub adjacent: [u32; 3],
    pub spaced: [u32; 3],
    /// Four invocations in a row stand in a square, which a texture unit serves fastest.
    pub in_squares: bool,
    /// Workgroups start along z before they do along y.
    pub swaps_axes: bool,
}

impl Tiling {
    /// One thread an invocation. The user's block is likely to suit the kernel, unless it is too small or too large.
    pub fn plain(Launch { shape, target, .. }: Launch<'_>) -> Self {
        let block = match shape.block.iter().product::<u32>() {
            WARP.. => shape.block,
            _ if shape.is_row => [INVOCATIONS / 2, 1, 1],
            _ => [16, 8, 1],
        };
        let limits = [
            INVOCATIONS,
            target.limits.max_compute_workgroup_size_y,
            target.limits.max_compute_workgroup_size_z.min(DEEPEST_WORKGROUP),
        ];
        let mut workgroup = [0, 1, 2].map(|axis| block[axis].min(limits[axis]));
        while workgroup.iter().product::<u32>() > INVOCATIONS {
            let last = (0..3).rfind(|&axis| workgroup[axis] > 1).expect("the product is over 1");
            workgroup[last] = workgroup[last].div_ceil(2);
        }
        Self::of_workgroup(workgroup)
    }

    pub fn of_workgroup(workgroup: [u32; 3]) -> Self {
        Self { workgroup, adjacent: [1; 3], spaced: [1; 3], in_squares: false, swaps_axes: false }
    }

    pub fn threads(&self) -> u32 {
        self.adjacent.iter().chain(&self.spaced).product()
    }

    pub fn invocations(&self) -> u32 {
        self.workgroup.iter().product()
    }

    /// Those along which an invocation has several threads.
    pub fn axes(&self) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.adjacent[axis] * self.spaced[axis] > 1)
    }

    pub fn dispatch(&self) -> Dispatch {
        let covers = [0, 1, 2].map(|axis| self.workgroup[axis] * self.adjacent[axis] * self.spaced[axis]);
        Dispatch { workgroup: self.workgroup, covers, swaps_axes: self.swaps_axes }
    }

    pub fn local(&self, builder: &mut Builder) -> [Value; 3] {
        [0, 1, 2]
            .map(|axis: u8| builder.input(Input::Local(axis), Ty::Int, Range::below(self.workgroup[usize::from(axis)])))
    }

    /// Where each thread of an invocation is in the grid, x counting fastest.
    pub fn positions(&self, builder: &mut Builder, shape: &Shape) -> Vec<[Value; 3]> {
        let (mut local, covers) = (self.local(builder), self.dispatch().covers);
        if self.in_squares {
            let mut split = |value, by: i64| {
                [Op::Divide, Op::Remainder].map(|op| builder.with_constant(op(Sign::Unsigned), value, by))
            };
            let ([pair, column], [row_pair, row]) = (split(local[0], 2), split(local[1], 2));
            let [square, lower] = split(pair, 2);
            let mut total = |terms: &[(Value, i64)]| {
                terms.iter().fold(builder.int(0), |total, &(term, factor)| {
                    let product = builder.with_constant(Op::Multiply, term, factor);
                    builder.binary(Op::Add, total, product)
                })
            };
            (local[0], local[1]) = (
                total(&[(square, 2), (row, i64::from(self.workgroup[0] / 2)), (column, 1)]),
                total(&[(row_pair, 2), (lower, 1)]),
            );
        }
        let [xs, ys, zs] = [0, 1, 2].map(|axis: usize| {
            let (source, adjacent) =
                (if self.swaps_axes && axis > 0 { 3 - axis } else { axis }, i64::from(self.adjacent[axis]));
            let group = builder.input(
                Input::Group(source as u8),
                Ty::Int,
                Range::below(shape.most_threads(axis as u8).div_ceil(covers[axis])),
            );
            let first = builder.with_constant(Op::Multiply, group, (self.workgroup[axis] * self.spaced[axis]).into());
            let invocation = builder.binary(Op::Add, first, local[axis]);
            let start = builder.with_constant(Op::Multiply, invocation, adjacent);
            let offsets = (0..self.spaced[axis]).flat_map(|tile| {
                (0..adjacent).map(move |step| i64::from(tile * self.workgroup[axis]) * adjacent + step)
            });
            offsets.map(|offset| builder.with_constant(Op::Add, start, offset)).collect::<Vec<_>>()
        });
        let (xs, ys) = (&xs, &ys);
        zs.iter().flat_map(|&z| ys.iter().flat_map(move |&y| xs.iter().map(move |&x| [x, y, z]))).collect()
    }
}
