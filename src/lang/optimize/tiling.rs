//! Which threads an invocation runs, and the shape and the order of its workgroups.

use super::jam::variance;
use super::work::Work;
use super::{Launch, shared};
use crate::access::Handle;
use crate::lang::ir::{Action, Builder, Code, Input, Op, Range, Sign, Statement, Sum, Ty, Value, WARP, visit_effects};
use crate::lang::schedule::Spread;
use crate::lang::variant::{Dispatch, Shape};

/// Every adapter allows this many invocations in a workgroup, and none gains from more.
const INVOCATIONS: u32 = 256;
const DEEPEST_WORKGROUP: u32 = 64;
/// An invocation's straight code stays below this many instructions, and its loads below this many words.
const LONGEST: u64 = 6000;
const MOST_LOADED: u64 = 288;
/// The threads of a loop keep their variables in registers all along.
const THREADS_IN_A_LOOP: u32 = 8;
/// More threads must leave each with at most this share of its work, in percent.
const WORTHWHILE: u64 = 86;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    workgroup: [u32; 3],
    /// An invocation has this many neighbouring threads, and this many of those tiles, a workgroup apart.
    adjacent: [u32; 3],
    spaced: [u32; 3],
    /// Four invocations in a row stand in a square, which a texture unit serves fastest.
    in_squares: bool,
    /// Workgroups start along z before they do along y.
    swaps_axes: bool,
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

/// Doubles the threads along one axis at a time, for as long as that saves each of them enough.
pub(super) fn choose(code: &Code, launch: Launch<'_>) -> Tiling {
    let (shape, hardware, has_loops) = (launch.shape, launch.target.hardware, code.has_loops());
    let plain = Tiling { swaps_axes: should_swap_axes(code), ..Tiling::plain(launch) };
    let can_jam = [0, 1, 2].map(|axis| shape.has_extent[axis] && can_jam(code, axis));
    let (stores, most) =
        (Stores::of(code), shape.effort.most_threads().min(if has_loops { THREADS_IN_A_LOOP } else { u32::MAX }));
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
                let saves = |before: u64, after: u64| before > 0 && 100 * after <= 2 * WORTHWHILE * before;
                (saves(work.loading, more.loading) || has_loops && axis > 0 && saves(work.total, more.total))
                    .then_some((wider, more))
            });
        let Some(best) = doubled.min_by_key(|(_, more)| more.total) else { break };
        (tiling, work) = best;
    }
    if has_loops {
        return overridden(tiling);
    }

    let spread = Spread::new(
        !shape.has_extent[1],
        tiling.adjacent[0] > 1 || stores.to_surface,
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
        return overridden(tiling);
    }
    let spaced = [1, 0].into_iter().filter(|&axis| can_jam[axis] && wanted > 1).map(|axis| {
        let mut spaced = tiling;
        spaced.spaced[axis] = 1 << wanted.ilog2();
        spaced
    });
    // Rows are a little better for the memory, so columns must save something.
    overridden(
        spaced
            .min_by_key(|spaced| measure(spaced).total * if spaced.spaced[0] > 1 { 100 } else { WORTHWHILE })
            .unwrap_or(tiling),
    )
}

fn overridden(tiling: Tiling) -> Tiling {
    let Ok(text) = std::env::var("TF_TILE") else { return tiling };
    let n: Vec<u32> = text.split(',').map(|n| n.parse().unwrap()).collect();
    Tiling {
        workgroup: [n[0], n[1], n[2]],
        adjacent: [n[3], n[4], n[5]],
        spaced: [n[6], n[7], n[8]],
        in_squares: n[9] == 1,
        swaps_axes: n[10] == 1,
    }
}

/// Threads along an axis can run side by side if they take the same turns of every loop, and all they do besides
/// storing can be done for a thread that has left.
fn can_jam(code: &Code, axis: usize) -> bool {
    let is_obstacle = code.has_effect(|effect| match (effect.action, code.target(effect)) {
        (Action::Load(transfer) | Action::Store(transfer), Some(object)) => {
            transfer.is_volatile || code.object(object).is_private()
        }
        (action, _) => matches!(action, Action::Atomic(_) | Action::Print(_) | Action::Report(_)),
    });
    let variance = variance(code, [0, 1, 2].map(|other| other == axis));
    let has_loop = |statement: &Statement| statement.any(&mut |inner| matches!(inner, Statement::Loop(..)));
    let parts = super::jam::guarded_parts(code);
    !is_obstacle
        && !parts
            .iter()
            .flat_map(|part| part.0)
            .any(|statement| statement.any(&mut |inner| variance.diverges(inner) && has_loop(inner)))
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
    code.has_loops()
        && slices
            .iter()
            .any(|&slice| along_y.has_value(slice) && !along_x.has_value(slice) && !along_z.has_value(slice))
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

    /// Beyond this many neighbours, a warp's stores would lie too far apart.
    fn widest_run(&self) -> u32 {
        (32 / self.stride.unwrap_or(4)).clamp(1, 8)
    }
}
