//! Schedules a kernel's threads, and makes use of what its launch tells.
//!
//! An invocation runs several threads side by side. Neighbours then share their loads and their arithmetic, their
//! narrow stores merge into words, and more loads are in flight. Which threads go together is found by trying.

mod choice;
mod jam;
mod runs;
mod share;
mod speculate;
mod stores;
mod tables;
mod taps;
mod tiling;
mod work;

use rustc_hash::FxHashMap;

use self::tiling::Tiling;
use super::ir::{Action, Code, Extent, ObjectId, Space, WARP, has_uniform_barriers};
use super::variant::{Dispatch, Effort, Fact, Shape, Target, Texels};
use crate::Sampler;

/// What is known of the launch.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    pub shape: &'a Shape,
    /// The index of each object's fact.
    pub slots: &'a FxHashMap<ObjectId, usize>,
    pub target: Target<'a>,
}

impl Launch<'_> {
    fn fact(&self, object: ObjectId) -> Fact {
        self.slots.get(&object).map_or(Fact::Bound, |&slot| self.shape.facts[slot])
    }

    /// A texture, or an image as a sampler reads it, that nothing in the launch writes.
    fn texels(&self, code: &Code, object: ObjectId, sampler: Option<ObjectId>) -> Option<Texels> {
        let Fact::Texels(texels) = self.fact(object) else { return None };
        match sampler.map(|sampler| (&code.object(sampler).space, self.fact(sampler))) {
            None => Some(texels),
            Some((&Space::Sampler(flags), _)) => Some(texels.sampled(Sampler::from_flags(flags))),
            Some((_, Fact::Sampler(sampler))) => Some(texels.sampled(sampler)),
            Some(_) => None,
        }
    }

    /// What only a GPU gains from is left out on a CPU, unless it is forced, so that it can be tested there.
    fn is_for_a_cpu(&self) -> bool {
        self.target.hardware.software && self.shape.effort != Effort::Forced
    }

    /// No other argument reaches its bytes.
    fn is_alone(&self, code: &Code, object: ObjectId) -> bool {
        matches!(self.fact(object), Fact::Memory { is_alone: true, .. } | Fact::Texels(_))
            || !self.slots.contains_key(&object)
            || !code.object(object).is_bound()
    }
}

/// The code of one invocation, and the workgroups that cover the grid with it, for independent threads.
pub(crate) fn schedule(code: &Code, launch: Launch<'_>) -> (Code, Dispatch) {
    let code = jam::over_global_positions(code, launch.shape);
    if launch.shape.effort <= Effort::Plain {
        let tiling = Tiling::plain(launch);
        return (jam::jam(&code, &tiling, launch), tiling.dispatch());
    }
    let code = speculate::hoist_loads(code);
    let tiling = choice::choose(&code, launch);
    log::debug!("{tiling:?}");
    let code = stores::merge_stores(&shared(&code, &tiling, launch), launch);
    (tables::stage_tables(code, &tiling, launch), tiling.dispatch())
}

/// The same for threads that meet at their block's barriers and nowhere else, if any gain from running side by side.
pub(crate) fn schedule_blocks(code: &Code, launch: Launch<'_>) -> Option<(Code, Dispatch)> {
    let needs_warps =
        |action| matches!(action, Action::Barrier(Extent::Warp) | Action::Shuffle | Action::Ballot | Action::Fence);
    let is_possible = launch.shape.effort > Effort::Plain
        && launch.shape.block.iter().product::<u32>() > WARP
        && code.has_effect(|effect| effect.action == Action::Barrier(Extent::Block))
        && !code.has_effect(|effect| needs_warps(effect.action))
        && has_uniform_barriers(code);
    let code = is_possible.then(|| speculate::hoist_loads(jam::over_global_positions(code, launch.shape)))?;
    let tiling = choice::choose_within_block(&code, launch)?;
    log::debug!("{tiling:?}");
    Some((stores::merge_stores(&shared(&code, &tiling, launch), launch), tiling.dispatch()))
}

/// The threads of a tiling, with each load made once.
fn shared(code: &Code, tiling: &Tiling, launch: Launch<'_>) -> Code {
    share::share_loads(&taps::integer_taps(&jam::jam(code, tiling, launch), launch), launch)
}
