//! Chooses a kernel's tiling, by estimating the work of those that it could have.

use super::jam::{guarded_parts, variance};
use super::tiling::Tiling;
use super::work::Work;
use super::{Launch, shared};
use crate::access::Handle;
use crate::lang::ir::{Action, Code, Input, Op, Statement, Sum, WARP, visit_effects};
use crate::lang::schedule::Spread;

/// An invocation's straight code stays below this many instructions, and its loads below this many words.
const LONGEST: u64 = 6000;
const MOST_LOADED: u64 = 288;
/// The threads of a loop keep their variables in registers all along.
const THREADS_IN_A_LOOP: u32 = 8;
/// The larger tiles were tuned on a GPU with warps. With them, RDNA's waves of 64 spill registers.
const THREADS_WITHOUT_WARPS: u32 = 16;
/// More threads must leave each with at most this share of its work, in percent.
const WORTHWHILE: u64 = 86;

/// Doubles the threads along one axis at a time, for as long as that saves each of them enough.
pub(super) fn choose(code: &Code, launch: Launch<'_>) -> Tiling {
    let (shape, hardware, has_loops) = (launch.shape, launch.target.hardware, code.has_loops());
    let plain = Tiling { swaps_axes: has_loops && should_swap_axes(code), ..Tiling::plain(launch) };
    let can_jam = [0, 1, 2].map(|axis| shape.has_extent[axis] && can_jam(code, axis, Statement::has_loop));
    let room = if hardware.has_warps || hardware.software { u32::MAX } else { THREADS_WITHOUT_WARPS };
    let (stores, most) =
        (Stores::of(code), shape.effort.most_threads().min(if has_loops { THREADS_IN_A_LOOP } else { room }));
    // An invocation that is long already would become longer, and a CPU has no latency to hide.
    if can_jam == [false; 3] || has_loops && launch.is_for_a_cpu() {
        return plain;
    }
    let measure = |tiling: &Tiling| Work::of(&shared(code, tiling, launch), launch);
    let run = if has_loops || !can_jam[0] { 1 } else { stores.run(hardware.half_words) };
    let mut tiling = Tiling { adjacent: [run, 1, 1], ..plain };
    let mut work = measure(&tiling);
    if work.length > LONGEST {
        return plain;
    }
    while tiling.threads() < most {
        let doubled = [1, 2, 0]
            .into_iter()
            .filter(|&axis| can_jam[axis] && (axis > 0 || tiling.adjacent[0] < stores.widest_run()))
            .filter_map(|axis| {
                let mut wider = tiling;
                wider.adjacent[axis] *= 2;
                let more =
                    Some(measure(&wider)).filter(|more| more.length <= LONGEST && more.loaded_words <= MOST_LOADED)?;
                // Neighbours that share no load only get in each other's way, unless a loop lets them share much else.
                (saves(work.loading, more.loading) || has_loops && axis > 0 && saves(work.total, more.total))
                    .then_some((wider, more))
            });
        let Some(best) = doubled.min_by_key(|(_, more)| more.total) else { break };
        (tiling, work) = best;
    }
    if has_loops {
        return tiling;
    }

    let spread = Spread::new(
        !shape.has_extent[1],
        tiling.adjacent[0] > 1 && (work.filters || stores.narrow.is_none() || tiling.adjacent[1] == 1)
            || stores.to_surface,
        stores.stride.unwrap_or(4),
        hardware,
    );
    let wanted = (spread.runs * run / tiling.threads())
        .min(most / tiling.threads())
        .min((LONGEST / 4 / work.length.max(1)) as u32);
    if shape.has_extent[0] && (stores.stride.is_some() || stores.to_surface) {
        tiling.workgroup = [spread.group[0], spread.group[1], 1];
        tiling.in_squares = spread.group[1] > 1 && work.filters && tiling.adjacent[0] == 1 && !stores.to_surface;
    }
    // Plain loads of bytes do best in the longest runs, which are stored as vectors.
    if stores.stride == Some(1) && !work.filters && wanted > 1 && tiling.adjacent == [4, 1, 1] {
        tiling.adjacent[0] <<= wanted.ilog2().min(2);
        return tiling;
    }
    let spaced = [1, 0].into_iter().filter(|&axis| can_jam[axis] && wanted > 1).map(|axis| {
        let mut spaced = tiling;
        spaced.spaced[axis] = 1 << wanted.ilog2();
        spaced
    });
    // Rows are a little better for the memory, so columns must save something.
    spaced
        .min_by_key(|spaced| measure(spaced).total * if spaced.spaced[0] > 1 { 100 } else { WORTHWHILE })
        .unwrap_or(tiling)
}

/// The same for a block whose threads share memory. It stays one workgroup, of fewer invocations, if they then read
/// that memory less often or store whole words.
pub(super) fn choose_within_block(code: &Code, launch: Launch<'_>) -> Option<Tiling> {
    let (shape, limits) = (launch.shape, launch.target.limits);
    let doubled = |mut tiling: Tiling, axis: usize| {
        let has_barrier = |statement: &Statement| statement.has_effect(|effect| effect.action.synchronizes());
        let has_room = tiling.workgroup[axis].is_multiple_of(2)
            && tiling.invocations() >= 4 * WARP
            && tiling.threads() < shape.effort.most_threads().min(THREADS_IN_A_LOOP);
        (tiling.workgroup[axis], tiling.adjacent[axis]) = (tiling.workgroup[axis] / 2, tiling.adjacent[axis] * 2);
        (has_room && can_jam(code, axis, has_barrier))
            .then(|| (tiling, Work::of(&shared(code, &tiling, launch), launch)))
            .filter(|(_, work)| work.length <= LONGEST && work.loaded_words <= MOST_LOADED)
    };
    let mut tiling = Tiling::of_workgroup(shape.block);
    let mut work = Work::of(&shared(code, &tiling, launch), launch);
    for _ in 0..Stores::of(code).run(launch.target.hardware.half_words).ilog2() {
        (tiling, work) = doubled(tiling, 0).unwrap_or((tiling, work));
    }
    while let Some(better) = [1, 2]
        .into_iter()
        .filter_map(|axis| doubled(tiling, axis))
        .find(|(_, more)| saves(work.shared_loads, more.shared_loads))
    {
        (tiling, work) = better;
    }
    let most =
        [limits.max_compute_workgroup_size_x, limits.max_compute_workgroup_size_y, limits.max_compute_workgroup_size_z];
    let fits = tiling.invocations() <= limits.max_compute_invocations_per_workgroup
        && (0..3).all(|axis| tiling.workgroup[axis] <= most[axis]);
    (fits && tiling.threads() > 1).then_some(tiling)
}

/// Whether twice the threads do enough less each.
fn saves(before: u64, after: u64) -> bool {
    before > 0 && 100 * after <= 2 * WORTHWHILE * before
}

/// Threads along an axis can run side by side if they do not part at any statement that they `must_share`, and all they
/// do besides storing can be done for a thread that has left.
fn can_jam(code: &Code, axis: usize, must_share: impl Fn(&Statement) -> bool) -> bool {
    let is_obstacle = code.has_effect(|effect| match (effect.action, code.target(effect)) {
        (Action::Load(transfer) | Action::Store(transfer), Some(object)) => {
            transfer.is_volatile || code.object(object).is_private()
        }
        (action, _) => matches!(action, Action::Atomic(_) | Action::Print(_) | Action::Report(_)),
    });
    let variance = variance(code, [0, 1, 2].map(|other| other == axis));
    !is_obstacle
        && !guarded_parts(code)
            .iter()
            .flat_map(|part| part.0)
            .any(|statement| statement.any(&mut |inner| variance.diverges(inner) && must_share(inner)))
}

/// Where a fetch in a loop picks its slice by y alone, all of z goes by before y moves on, and the slices stay cached.
fn should_swap_axes(code: &Code) -> bool {
    let (mut slices, [along_x, along_y, along_z]) =
        (Vec::new(), [0, 1, 2].map(|axis| variance(code, [0, 1, 2].map(|other| other == axis))));
    visit_effects(&code.body, |effect| {
        if matches!(effect.action, Action::Access(_, accessor) if accessor.name.starts_with("tex3D") || accessor.name.starts_with("tex2DLayered"))
        {
            slices.push(effect.operands[3]);
        }
    });
    slices.iter().any(|&slice| along_y.has_value(slice) && !along_x.has_value(slice) && !along_z.has_value(slice))
}

/// How the stores of threads that are neighbours along x lie in memory.
#[derive(Default)]
struct Stores {
    /// The fewest bytes from one thread's to the next one's, among the stores where that is a small constant.
    stride: Option<u32>,
    /// The same, among those of less than a word, and the narrowest of them.
    narrow: Option<(u32, u8)>,
    to_surface: bool,
}

impl Stores {
    fn of(code: &Code) -> Self {
        let mut stores = Self::default();
        visit_effects(&code.body, |effect| match effect.action {
            Action::Store(transfer) => {
                let sum = Sum::of_low_word(effect.operands[1], &code.nodes);
                let along_x = sum.terms.iter().find(|term| code.nodes.op(term.0) == Op::Input(Input::Global(0)));
                if let Some(&(_, stride @ 1..=16)) = along_x {
                    stores.stride = Some(stores.stride.unwrap_or(u32::MAX).min(stride as u32));
                    stores.narrow = stores
                        .narrow
                        .into_iter()
                        .chain((transfer.bytes < 4).then_some((stride as u32, transfer.bytes)))
                        .min();
                }
            }
            Action::Access(Handle::Surface(_) | Handle::Image(_), accessor) => stores.to_surface |= accessor.writes(),
            _ => {}
        });
        stores
    }

    /// The fewest threads whose stores fill whole words. Halves need no merging where they are stored as they are.
    fn run(&self, has_half_words: bool) -> u32 {
        self.narrow
            .filter(|&(_, bytes)| bytes == 1 || !has_half_words)
            .map_or(1, |(stride, _)| 4 >> stride.trailing_zeros().min(2))
    }

    /// Beyond this many neighbours, a warp's stores would lie too far apart. Those to a surface cannot be merged.
    fn widest_run(&self) -> u32 {
        if self.to_surface { 1 } else { (32 / self.stride.unwrap_or(4)).clamp(1, 8) }
    }
}
