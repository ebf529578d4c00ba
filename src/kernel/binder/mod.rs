//! Gives each demand of a launch its form and its bindings.

mod acquire;
mod forms;
mod linear;

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use self::linear::LinearUse;
use super::demand::Demand;
use super::planner::Circumstances;
use crate::access::{Access, Binding, Numbers, SamplerPlan, Slot, TileFormat};
use crate::desc::Layout;
use crate::error::at_most;
use crate::lang::Planned;
use crate::lang::Schedule;
use crate::memory::{Allocation, Intent, Window};
use crate::{Device, Result};

type Few<T> = SmallVec<[T; 6]>;

/// What a kernel's code tells its plans.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// For a map, whose last demand is its output.
    pub output: Option<Output>,
    /// It is likely to read each texel many times.
    pub rereads: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Output {
    /// An invocation must compute one element, not several.
    pub one_at_a_time: bool,
}

/// The plans of a launch, and what must be bound for them.
pub(super) struct Binder<'a> {
    device: &'a Device,
    demands: &'a [Demand<'a>],
    pub planned: Few<Planned>,
    pub numbers: Few<Numbers>,
    pub bindings: Few<Binding>,
    /// The schedule of a map's output.
    pub schedule: Option<Schedule>,
    /// For each binding that is no uniform.
    sources: Few<Source<'a>>,
    uniforms: Vec<Vec<u8>>,
    /// The bytes that are reached through linear forms.
    linear: Few<LinearUse<'a>>,
}

enum Source<'a> {
    /// A chunk, or the part of it that a plain storage variable sees.
    Chunk {
        slot: Slot,
        allocation: &'a Arc<Allocation>,
        index: usize,
        part: Option<Range<u64>>,
    },
    Tile {
        allocation: &'a Arc<Allocation>,
        range: Range<u64>,
        window: Window,
        intent: Intent,
        derived: Option<(&'a Arc<Layout>, TileFormat)>,
    },
    Sampler(SamplerPlan),
}

impl<'a> Binder<'a> {
    /// Lets `finish` compile and queue a launch. If memory lacks, it is planned again without optional copies.
    /// `name` tells a demand's parameter, for errors.
    pub fn plan<T>(
        device: &'a Device,
        demands: &'a [Demand<'a>],
        traits: Traits,
        name: &dyn Fn(usize) -> &'a str,
        finish: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        match finish(&mut Self::new(device, demands, traits, false, name)?) {
            Err(error) if error.is_lack_of_memory() => finish(&mut Self::new(device, demands, traits, true, name)?),
            outcome => outcome,
        }
    }

    fn new(
        device: &'a Device,
        demands: &'a [Demand<'a>],
        Traits { output, rereads }: Traits,
        lacks_memory: bool,
        name: &dyn Fn(usize) -> &'a str,
    ) -> Result<Self> {
        let mut binder = Self {
            device,
            demands,
            planned: Few::new(),
            numbers: Few::new(),
            bindings: Few::new(),
            schedule: None,
            sources: Few::new(),
            uniforms: Vec::new(),
            linear: Few::new(),
        };
        let footprints: Few<_> = demands.iter().map(Demand::footprint).collect();
        for (index, demand) in demands.iter().enumerate() {
            // A tiled form cannot be bound for writing and for anything else at once.
            let mut is_contended = false;
            if let Some((ours, range, writes)) = &footprints[index] {
                device.check_owns(&ours.device, format_args!("`{}`", name(index)))?;
                let mut others =
                    footprints.iter().enumerate().filter(|&(other, _)| other != index).flat_map(|(_, other)| other);
                is_contended = others.any(|(theirs, other, they_write)| {
                    Arc::ptr_eq(ours, theirs)
                        && range.start < other.end
                        && other.start < range.end
                        && (*writes || *they_write)
                });
            }
            let (planned, numbers) = match demand {
                Demand::Numbers(numbers) => (Planned::Nothing, *numbers),
                &Demand::Query(numbers, format, purpose) => {
                    (Planned::Access(Access { form: None, format, purpose }), numbers)
                }
                Demand::Uniform(bytes) => {
                    (Planned::Variable(binder.uniform(bytes.to_vec(), name(index))?), Numbers::default())
                }
                &Demand::Storage { span, writable } => {
                    (Planned::Variable(binder.storage(span, writable, name(index))?), Numbers::default())
                }
                Demand::Elements(elements) => {
                    binder.elements(elements, is_contended, output.filter(|_| index + 1 == demands.len()))?
                }
                &Demand::Fetch { ref fetchable, gathers, filters, is_2d } => binder.fetch(
                    fetchable,
                    Circumstances { is_written: is_contended, gathers, rereads: rereads && filters, lacks_memory },
                    is_2d,
                )?,
            };
            binder.planned.push(planned);
            binder.numbers.push(numbers);
        }
        (0..binder.linear.len()).try_for_each(|index| binder.bind_linear(index, name))?;
        Ok(binder)
    }

    fn slot(&mut self, binding: Binding) -> Slot {
        self.bindings.push(binding);
        (self.bindings.len() - 1) as Slot
    }

    fn bind(&mut self, binding: Binding, source: Source<'a>) -> Slot {
        self.sources.push(source);
        self.slot(binding)
    }

    fn uniform(&mut self, mut bytes: Vec<u8>, name: &str) -> Result<Slot> {
        let limit = self.device.capabilities().limits.max_uniform_buffer_binding_size.min(64 << 10);
        at_most(format_args!("the size in bytes of `{name}`"), bytes.len() as u64, limit)?;
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        let binding = Binding::Uniform { bytes: bytes.len() as u32 };
        self.uniforms.push(bytes);
        Ok(self.slot(binding))
    }
}
