//! Deals a launch's threads out to workgroups and invocations.
//!
//! Threads that know nothing of each other are just a grid, which workgroups of any shape can cover. The threads of
//! other kernels stay in their blocks: a block is a workgroup, whose invocations hold several threads if it is too
//! large.

use super::Shape;
use super::Target;
use crate::lang::ir::{
    Action, Code, Input, Op, Placed, Position, Range, Sign, Ty, WARP, expand_warps, has_uniform_barriers, in_lockstep,
    rewritten,
};
use crate::lang::optimize::{self, Launch};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch {
    pub workgroup: [u32; 3],
    /// The threads that a workgroup covers along each axis.
    pub covers: [u32; 3],
    /// The dispatch's y is the grid's z, and the other way round.
    pub swaps_axes: bool,
}

impl Dispatch {
    pub fn workgroups(&self, grid: [u32; 3], block: [u32; 3]) -> [u32; 3] {
        let order = if self.swaps_axes { [0, 2, 1] } else { [0, 1, 2] };
        order.map(|axis| (u64::from(grid[axis]) * u64::from(block[axis])).div_ceil(self.covers[axis].into()) as u32)
    }
}

impl Code {
    /// Whether the threads of a block work together.
    pub fn is_cooperative(&self) -> bool {
        self.has_effect(|effect| {
            matches!(effect.action, Action::Barrier(_) | Action::Shuffle | Action::Ballot | Action::Fence)
                || self.reaches_shared_memory(effect)
        })
    }
}

pub(super) fn schedule(code: &Code, launch: Launch<'_>) -> (Code, Dispatch) {
    let has_positions = launch.shape.axis_bits.iter().all(|&bits| bits <= 32);
    let tiled = match (has_positions, code.is_cooperative()) {
        (true, false) => Some(optimize::schedule(code, launch)),
        (true, true) => optimize::schedule_blocks(code, launch),
        (false, _) => None,
    };
    tiled.unwrap_or_else(|| in_blocks(code, launch.shape, launch.target))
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
    (code, Dispatch { workgroup: [invocations, 1, 1], covers: shape.block, swaps_axes: false })
}
