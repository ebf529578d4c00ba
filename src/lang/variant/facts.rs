//! What a variant is told of its arguments, and how hard it is worth optimising.

use crate::desc::Sampling;
use crate::{FilterMode, Optimization, Sampler};

/// What a pointer or a handle is given. The last three are told only to the optimiser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Bound,
    Null,
    /// Local memory of so many bytes.
    Local(u32),
    /// A list of so many elements, which travels with the launch.
    List(u32),
    /// `is_alone`: no other argument lies in its allocation. `is_aligned`: it starts at a multiple of 16 bytes.
    Memory {
        is_alone: bool,
        is_aligned: bool,
    },
    /// A texture or an image that no other argument can write.
    Texels(Texels),
    Sampler(Sampler),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Texels {
    pub sampling: Sampling,
    pub is_array: bool,
    /// Its first channel is stored first, as it is read.
    pub has_plain_channels: bool,
    /// It fits a table in workgroup memory.
    pub is_short: bool,
}

impl Texels {
    /// As `shaders/tap.wgsl` has room for.
    pub const TABLE: u32 = 256;

    /// An image as a sampler reads it. Its address modes play no part here.
    pub fn sampled(self, sampler: Sampler) -> Self {
        let sampling = Sampling {
            normalized_coords: sampler.normalized_coords,
            linear: sampler.filter_mode == FilterMode::Linear,
            precision: sampler.precision.unwrap_or(self.sampling.precision),
            ..self.sampling
        };
        Self { sampling, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Effort {
    None,
    /// Short loops are unrolled. A small launch takes longer to queue than to run, and gains from nothing else.
    Plain,
    /// An invocation has at most so many threads.
    Threads(u32),
    /// However few threads there are.
    Forced,
}

impl Effort {
    /// A large GPU needs some 2¹⁶ invocations to be busy. There are few classes, so that few sizes compile anew.
    pub fn of(optimization: Optimization, threads: u128) -> Self {
        match (optimization, threads.max(1).ilog2()) {
            (Optimization::Off, _) => Self::None,
            (Optimization::Always, _) => Self::Forced,
            (_, ..17) => Self::Plain,
            (_, 17..20) => Self::Threads(2),
            (_, 20..23) => Self::Threads(16),
            _ => Self::Threads(64),
        }
    }

    pub fn most_threads(self) -> u32 {
        match self {
            Self::None | Self::Plain => 1,
            Self::Threads(most) => most,
            Self::Forced => 64,
        }
    }

    /// The threads along an axis below which too many of a tile's would lie beyond the grid.
    pub fn least_extent(self, axis: usize) -> u64 {
        if self == Self::Forced { 2 } else { [128, 64, 16][axis] }
    }
}
