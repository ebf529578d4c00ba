//! Runs a grid of workgroups, in slices where it is too large for one dispatch or too slow for one submission.
//!
//! How slow a kernel is cannot be read off its source, so its first launch is measured: slices that start small and
//! grow, each waited for. Later launches are predicted from that, and are not waited for while they fit the budget.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::{Bound, Pieces, Pipeline, Stream};
use crate::Result;
use crate::access::{Binding, Program};

const FIRST_SLICE: u64 = 64;
/// A slice is at most this many times its predecessor, since the next workgroups may have more to do.
const GROWTH: u64 = 8;
/// Without loops, a kernel this small is over before measuring it would be.
const UNMEASURED_GROUPS: u64 = 1024;
const REMEMBERED_PACES: usize = 256;

/// The seconds that one workgroup took, by the key of its launch.
pub(super) type Paces = FxHashMap<u64, f64>;

/// A grid to run, and its arguments.
pub(crate) struct Work<'a> {
    pub name: &'a Arc<str>,
    pub pipeline: &'a Pipeline,
    pub bound: &'a [Bound],
    pub uniforms: &'a [&'a [u8]],
    /// The argument block, whose head the stream fills in.
    pub block: SmallVec<[u32; 32]>,
    pub groups: [u32; 3],
    /// Launches of one pipeline with the same key take about the same time for each workgroup.
    pub pace_key: u64,
}

/// A pace key. Arguments bound loops, so a pace holds only while each of these words keeps its order of magnitude.
pub(crate) fn magnitudes(words: impl Iterator<Item = u32>) -> u64 {
    let mut hasher = FxHasher::default();
    for word in words {
        // An integer's length in bits, or a float's exponent.
        let integer = word.cast_signed().unsigned_abs();
        (if integer < 1 << 28 { integer.leading_zeros() } else { 32 + (word >> 24 & 0x7f) }).hash(&mut hasher);
    }
    hasher.finish()
}

impl Stream<'_> {
    /// Runs a user's kernel.
    pub fn launch(&mut self, mut work: Work<'_>) -> Result<()> {
        self.limit_notes()?;
        let (program, before) = (&work.pipeline.program, self.state.statistics.dispatches);
        if program.bindings.contains(&Binding::Faults) {
            work.block[Program::KERNEL_NUMBER] = self.begin_doubtful_launch(work.name, &program.messages)?;
        }
        self.pace(work).inspect_err(|error| {
            if self.state.statistics.dispatches > before {
                self.note_failure(error);
            }
        })
    }

    fn pace(&mut self, mut work: Work<'_>) -> Result<()> {
        let total = work.groups.iter().fold(1, |total: u64, &count| total.saturating_mul(count.into()));
        let (program, key) = (&work.pipeline.program, work.pace_key);
        let budget = self.context.options.submission_budget.as_secs_f64();
        let pace = work.pipeline.paces.lock().get(&key).copied();
        match pace.map(|pace| pace * total as f64) {
            Some(seconds) if seconds <= budget => self.run(work, Duration::from_secs_f64(seconds)),
            None if total == 0 || !program.has_loops && total <= UNMEASURED_GROUPS => self.run(work, Duration::ZERO),
            _ => {
                let pace = self.measure(&mut work, budget)?.as_secs_f64() / total as f64;
                let mut paces = work.pipeline.paces.lock();
                if paces.len() == REMEMBERED_PACES {
                    paces.clear();
                }
                paces.insert(key, pace);
                Ok(())
            }
        }
    }

    /// Runs a grid that is known to take about `time`.
    pub fn run(&mut self, mut work: Work<'_>, time: Duration) -> Result<()> {
        self.expect(time)?;
        let mut pieces = Pieces::new(work.groups.map(u64::from));
        while self.run_slice(&mut work, &mut pieces, u64::MAX)? > 0 {}
        Ok(())
    }

    fn measure(&mut self, work: &mut Work<'_>, budget: f64) -> Result<Duration> {
        self.drain()?;
        let mut pieces = Pieces::new(work.groups.map(u64::from));
        let (start, mut most) = (Instant::now(), FIRST_SLICE);
        while pieces.position().is_some() {
            let slice_start = Instant::now();
            let mut count = 0;
            while count < most && pieces.position().is_some() {
                count += self.run_slice(work, &mut pieces, most - count)?;
            }
            self.drain()?;
            let in_half_the_budget = count as f64 * budget / 2.0 / slice_start.elapsed().as_secs_f64();
            most = (in_half_the_budget as u64).clamp(1, most.saturating_mul(GROWTH));
        }
        Ok(start.elapsed())
    }

    /// Dispatches up to `most` of the next workgroups, and returns how many.
    fn run_slice(&mut self, work: &mut Work<'_>, pieces: &mut Pieces, most: u64) -> Result<u64> {
        let Some(first) = pieces.position() else { return Ok(0) };
        let limit = u64::from(self.context.capabilities.limits.max_compute_workgroups_per_dimension);
        let [width, height, _] = work.groups.map(u64::from);
        let groups = pieces.take([most, most / width, most / width / height].map(|count| count.min(limit)));
        work.block[Program::FIRST_GROUP].copy_from_slice(&first.map(|at| at as u32));
        self.dispatch(work.pipeline, work.bound, work.uniforms, &work.block, groups.map(|count| count as u32))?;
        Ok(groups.iter().product())
    }
}
