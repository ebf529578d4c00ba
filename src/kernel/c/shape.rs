//! Tells the compiler what it may rely on in a launch.

use std::sync::Arc;

use super::launch::Values;
use super::pack::Held;
use crate::Optimization;
use crate::Result;
use crate::kernel::argument::{Argument, Value};
use crate::lang::c::with_deep_stack;
use crate::lang::ir::{Origin, Space, Uniform};
use crate::lang::variant::{Effort, Fact, Shape, Texels};
use crate::memory::Allocation;
use crate::texture::Fetchable;

/// A loop whose bounds are no larger may be unrolled, as a filter's over its radius is.
const LARGEST_KNOWN_BOUND: u32 = 16;
/// A kernel is compiled for this many sets of bounds. Any further ones share the general code.
const MOST_KNOWN_BOUNDS: usize = 8;

impl Values<'_> {
    pub fn shape(&self, block: [u32; 3], shared_bytes: u32, optimization: Optimization) -> Result<Shape> {
        let threads = [0, 1, 2].map(|axis| u64::from(self.grid[axis]) * u64::from(block[axis]));
        let effort = Effort::of(optimization, threads.into_iter().map(u128::from).product());
        let is_long = |held: &&Held| match held {
            Held::Argument(Argument(Value::Memory(span))) => span.allocation.bytes >= 1 << 31,
            _ => false,
        };
        let facts = self.handles.iter().enumerate().map(|(slot, held)| match held {
            Held::Argument(Argument(Value::Null)) => Fact::Null,
            &&Held::Argument(Argument(Value::Local(bytes))) => Fact::Local(bytes),
            &&Held::List(_, length) => Fact::List(length),
            Held::Argument(argument) if effort > Effort::Plain => self.fact(slot, argument),
            _ => Fact::Bound,
        });
        Ok(Shape {
            has_short_buffers: !self.handles.iter().any(is_long),
            facts: facts.collect(),
            known: if effort > Effort::Plain { self.known_bounds()? } else { Default::default() },
            ..Shape::new(block, threads, shared_bytes, effort)
        })
    }

    fn fact(&self, slot: usize, Argument(value): &Argument) -> Fact {
        let is_alone = allocation(value).is_some_and(|own| {
            self.handles.iter().enumerate().all(|(other, held)| match (value, held) {
                (Value::Texture(_), Held::Argument(Argument(Value::Texture(_)))) => true,
                (_, Held::Argument(Argument(theirs))) => {
                    other == slot || allocation(theirs).is_none_or(|theirs| !Arc::ptr_eq(own, theirs))
                }
                _ => true,
            })
        });
        let texels = |Fetchable { texels, sampling, order, compressed, .. }: &Fetchable| {
            Fact::Texels(Texels {
                sampling: *sampling,
                is_array: texels.is_array && texels.allocation.home_format.is_some(),
                has_plain_channels: order.swizzle().starts_with('x') && !sampling.srgb && compressed.is_none(),
                is_short: sampling.shape == crate::Shape::D1 && texels.layout.sizes()[0] <= Texels::TABLE,
            })
        };
        match value {
            Value::Memory(span) => Fact::Memory { is_alone, is_aligned: span.strides.offset.is_multiple_of(16) },
            Value::Texture(texture) if is_alone => texels(texture.fetchable()),
            Value::Image(image) if is_alone && let Ok(fetchable) = image.fetchable(None) => texels(&fetchable),
            Value::Sampler(sampler) => Fact::Sampler(*sampler),
            _ => Fact::Bound,
        }
    }

    fn known_bounds(&self) -> Result<smallvec::SmallVec<[(Uniform, i32); 2]>> {
        let (kernel, code) = (self.kernel, &self.kernel.source.code);
        let loop_words = match kernel.loop_words.get() {
            Some(words) => words,
            None => with_deep_stack(|| Ok(kernel.loop_words.get_or_init(|| kernel.source.loop_words())))?,
        };
        let words = loop_words.iter().filter_map(|&word| {
            let Uniform::Word(object, index) = word else { return None };
            let Space::Constant(Origin::Parameter(parameter)) = code.object(object).space else { return None };
            let packed =
                Some(&self.parameters[parameter]).filter(|packed| !packed.is_omitted(4 * index..4 * index + 4))?;
            Some((word, packed.word(index).cast_signed()))
                .filter(|(_, value)| value.unsigned_abs() <= LARGEST_KNOWN_BOUND)
        });
        let (words, mut known) = (words.collect(), kernel.known_bounds.lock());
        if !known.contains(&words) {
            if known.len() == MOST_KNOWN_BOUNDS {
                return Ok(Default::default());
            }
            known.push(words.clone());
        }
        Ok(words)
    }
}

fn allocation(value: &Value) -> Option<&Arc<Allocation>> {
    match value {
        Value::Memory(span) => Some(&span.allocation),
        Value::Texture(texture) => Some(&texture.fetchable().texels.allocation),
        Value::Surface(surface) => Some(&surface.array().span.allocation),
        Value::Image(image) => Some(&image.span.allocation),
        _ => None,
    }
}
