//! Deals a launch's threads out to workgroups and invocations.
//!
//! Threads that know nothing of each other are just a grid, which workgroups of any shape can cover. The threads of
//! other kernels stay in their blocks: a block is a workgroup, whose invocations hold several threads if it is too large.

use super::{Shape, Target};
use crate::lang::ir::{
    Action, Builder, Code, Copier, Input, Op, Position, Range, Rewrite, Sign, Ty, Uniform, Value, WARP, expand_warps,
    has_uniform_barriers, in_lockstep, rewritten,
};

/// Every adapter allows this many invocations, and none gains from more.
const INVOCATIONS: u32 = 256;
const DEEPEST_WORKGROUP: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch {
    pub workgroup: [u32; 3],
    /// The threads that a workgroup covers along each axis.
    pub covers: [u32; 3],
}

impl Dispatch {
    pub fn workgroups(&self, grid: [u32; 3], block: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| (u64::from(grid[axis]) * u64::from(block[axis])).div_ceil(self.covers[axis].into()) as u32)
    }
}

impl Code {
    /// Whether the threads of a block work together.
    pub fn is_cooperative(&self) -> bool {
        self.has_effect(|effect| {
            matches!(effect.action, Action::Barrier(_) | Action::Shuffle | Action::Ballot | Action::Fence)
                || self.target(effect).is_some_and(|object| self.object(object).is_shared())
        })
    }
}

pub(super) fn schedule(code: &Code, shape: &Shape, target: Target<'_>) -> (Code, Dispatch) {
    if code.is_cooperative() || shape.axis_bits.iter().any(|&bits| bits > 32) {
        return in_blocks(code, shape, target);
    }
    let workgroup = free_workgroup(shape, target);
    let mut builder = code.builder();
    let (open, end) = (builder.open(), builder.label());
    let axes = [0, 1, 2].map(|axis: u8| {
        let (size, block) = (workgroup[usize::from(axis)], shape.block[usize::from(axis)]);
        let groups = Range::below((1_u32 << shape.axis_bits[usize::from(axis)]).div_ceil(size));
        let (group, local) = (
            builder.input(Input::Group(axis), Ty::Int, groups),
            builder.input(Input::Local(axis), Ty::Int, Range::below(size)),
        );
        if size == block {
            return (local, group);
        }
        let first = builder.with_constant(Op::Multiply, group, size.into());
        let global = builder.binary(Op::Add, first, local);
        if !block.is_multiple_of(size) {
            let blocks = builder.input(
                Input::Uniform(Uniform::GridSize(axis)),
                Ty::Int,
                Range::new(1, shape.blocks(axis).high + 1),
            );
            let threads = builder.with_constant(Op::Multiply, blocks, block.into());
            let exists = builder.binary(Op::Less(Sign::Signed), global, threads);
            let is_beyond = builder.not(exists);
            builder.break_if(is_beyond, end);
        }
        let [thread, block] =
            [Op::Remainder, Op::Divide].map(|op| builder.with_constant(op(Sign::Unsigned), global, block.into()));
        (thread, block)
    });
    let position = Position { thread: axes.map(|axis| axis.0), block: axes.map(|axis| axis.1) };
    Copier::new(code, Placed(code, position)).statements(&mut builder, &code.body);
    builder.end_block(open, end);
    (builder.finish(None).pruned(), Dispatch { workgroup, covers: workgroup })
}

/// The user's block, whose shape is likely to suit the kernel, unless it is too small or too large.
fn free_workgroup(shape: &Shape, target: Target<'_>) -> [u32; 3] {
    let mut workgroup = match shape.is_row {
        true => [INVOCATIONS / 2, 1, 1],
        false if shape.block.iter().product::<u32>() < WARP => [16, 8, 1],
        false => shape.block,
    };
    let limits = [
        INVOCATIONS,
        target.limits.max_compute_workgroup_size_y,
        target.limits.max_compute_workgroup_size_z.min(DEEPEST_WORKGROUP),
    ];
    workgroup = [0, 1, 2].map(|axis| workgroup[axis].min(limits[axis]));
    while workgroup.iter().product::<u32>() > INVOCATIONS {
        let last = (0..3).rfind(|&axis| workgroup[axis] > 1).expect("the product is over 1");
        workgroup[last] = workgroup[last].div_ceil(2);
    }
    workgroup
}

fn in_blocks(code: &Code, shape: &Shape, target: Target<'_>) -> (Code, Dispatch) {
    let threads: u32 = shape.block.iter().product();
    let most = target.limits.max_compute_invocations_per_workgroup.min(target.limits.max_compute_workgroup_size_x)
        / WARP
        * WARP;
    let copies = threads.div_ceil(most);
    let invocations = if copies == 1 { threads } else { threads.div_ceil(copies).next_multiple_of(WARP) };
    let code = expand_warps(code, shape.block, target.hardware.has_warps && invocations.is_multiple_of(WARP));

    let mut builder = code.builder();
    let local = builder.input(Input::Local(0), Ty::Int, Range::below(invocations));
    let block = [0, 1, 2].map(|axis| builder.input(Input::Group(axis), Ty::Int, shape.blocks(axis)));
    let threads: Vec<_> = (0..copies)
        .map(|copy| {
            let rank = builder.with_constant(Op::Add, local, (copy * invocations).into());
            let exists = builder.with_constant(Op::Less(Sign::Signed), rank, threads.into());
            (Position { thread: builder.thread_of_rank(rank, shape.block), block }, exists)
        })
        .collect();
    let code = match threads[..] {
        [(position, _)] if has_uniform_barriers(&code) => rewritten(&code, builder, Placed(&code, position)),
        _ => in_lockstep(&code, builder, threads).simplified(0),
    };
    assert!(has_uniform_barriers(&code), "every invocation reaches every barrier");
    (code, Dispatch { workgroup: [invocations, 1, 1], covers: shape.block })
}

struct Placed<'a>(&'a Code, Position);

impl Rewrite for Placed<'_> {
    fn value(&mut self, _: &mut Builder, old: Value) -> Option<Value> {
        self.1.input(self.0.nodes.op(old))
    }
}
