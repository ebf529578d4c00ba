//! Bounds on the time, memory and stack that a source can take.

use super::{Place, Preprocessor, Result};

/// A file counts each time that it is read.
pub(super) const MOST_SOURCE_BYTES: usize = 64 << 20;
pub(super) const MOST_TOKENS: usize = 4_000_000;
/// A step is a token that a directive or a macro handles, or a byte that they spell.
pub(super) const MOST_STEPS: usize = 16_000_000;
pub(super) const STEPS_PER_EXPANSION: usize = 4;
pub(super) const STEPS_PER_INCLUDE: usize = 200;
pub(super) const MOST_PARAMETERS: usize = 256;
pub(super) const DEEPEST_INCLUDE: usize = 200;
/// Of macro arguments, conditionals, their expressions, and brackets.
pub(super) const DEEPEST_NESTING: usize = 256;

#[derive(Default)]
pub(super) struct Spent {
    source_bytes: usize,
    steps: usize,
}

pub(super) fn too_much_source() -> String {
    format!("the source is larger than {} MiB in all", MOST_SOURCE_BYTES >> 20)
}

pub(super) fn too_deep(what: &str) -> String {
    format!("{what} are nested more than {DEEPEST_NESTING} deep")
}

impl Preprocessor<'_> {
    pub(super) fn spend_steps(&mut self, steps: usize, place: Place) -> Result<()> {
        self.spent.steps += steps;
        if self.spent.steps > MOST_STEPS {
            return Err(self.error(place, format!("macros and directives take more than {MOST_STEPS} steps")));
        }
        Ok(())
    }

    pub(super) fn spend_source(&mut self, bytes: usize, place: Place) -> Result<()> {
        self.spent.source_bytes += bytes;
        if self.spent.source_bytes > MOST_SOURCE_BYTES { Err(self.error(place, too_much_source())) } else { Ok(()) }
    }
}
