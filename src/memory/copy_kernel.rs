//! The kernel that copies and fills: a `map` whose element comes straight from its source.

use std::sync::{Arc, LazyLock, Weak};
use std::time::Duration;

use super::Window;
use super::tile::Tile;
use crate::access::{Access, Binding, Form, Numbers, ProgramBuilder, Purpose, Variables};
use crate::desc::Strides;
use crate::device::{Bound, Cache, Pipeline, Stream, Work};
use crate::lang::Schedule;
use crate::{Format, Result};

/// One end of a copy, within one wgpu resource.
#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    Buffer(&'a wgpu::Buffer, Strides),
    /// With the level and the first texel.
    Tile(&'a Tile, u32, [u32; 3]),
    Pattern {
        buffer: &'a wgpu::Buffer,
        period: u64,
        phase: u64,
    },
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    accesses: [Access; 2],
    bindings: [Binding; 2],
    repeats: bool,
    schedule: Schedule,
}

impl Side<'_> {
    /// The widest element that this side could move.
    fn widest(self, size: [u64; 3]) -> u64 {
        match self {
            Self::Buffer(_, strides) => strides.alignment(size, 16),
            Self::Tile(..) => 16,
            Self::Pattern { period, phase, .. } => 1 << (period | phase | 16).trailing_zeros(),
        }
    }
}

pub(super) fn run(stream: &mut Stream<'_>, from: Side<'_>, to: Side<'_>, size: [u64; 3]) -> Result<()> {
    let context = stream.context;
    let format = match (from, to) {
        (Side::Tile(tile, ..), _) | (_, Side::Tile(tile, ..)) => tile.format.bits(),
        _ => Format::raw(1 << (from.widest(size) | to.widest(size) | size[0]).trailing_zeros()),
    };
    let element = u64::from(format.bytes());
    let sizes = [size[0] / element, size[1], size[2]].map(|count| count as u32);
    let strides = if let Side::Buffer(_, strides) = to { Some(strides) } else { None };
    let schedule = Schedule::new(format, sizes, strides, false, &context.capabilities.hardware);

    let plan = |side: Side<'_>, slot| -> Result<_> {
        let (writable, unit) = (slot == 1, side.widest(size).min(element) as u32);
        let atomic = writable && unit < 4 && !schedule.stores_whole_words();
        let linear = |buffer: &wgpu::Buffer, numbers| {
            let form = Form::Linear { chunks: [slot][..].into(), unit, levels: None };
            (
                form,
                Binding::Words { bytes: unit.max(4), writable, atomic },
                Bound::Buffer(buffer.clone(), 0, None),
                numbers,
            )
        };
        Ok(match side {
            Side::Buffer(buffer, strides) => linear(buffer, Numbers::linear(sizes, strides, 0, unit)),
            Side::Pattern { buffer, period, phase } => {
                let [period, phase] = [period, phase].map(|bytes| (bytes / element) as u32);
                linear(buffer, Numbers { origin: [phase, 0, 0], ..Numbers::sized([period, 1, 1]) })
            }
            Side::Tile(tile, level, origin) => {
                let (format, window) = (tile.format, Window::of_levels(&tile.layout, level..level + 1));
                let dimension = window.dimension;
                let binding = if writable {
                    Binding::Stored { format, dimension }
                } else {
                    Binding::sampled(format, dimension, false)
                };
                let bound = Bound::Texture(tile.view(context, &window)?);
                (Form::Tiled { slot, format }, binding, bound, Numbers { origin, ..Numbers::sized(sizes) })
            }
        })
    };
    let (source, target) = (plan(from, 0)?, plan(to, 1)?);
    let key = Key {
        accesses: [source.0, target.0].map(|form| Access { form: Some(form), format, purpose: Purpose::Elements }),
        bindings: [source.1, target.1],
        repeats: matches!(from, Side::Pattern { .. }),
        schedule,
    };
    let pipeline = context.local::<Cache<Key, Weak<Pipeline>>>().get_or_find(key, |key| {
        let hardware = &context.capabilities.hardware;
        let mut builder = ProgramBuilder::new(hardware, &key.bindings);
        let mut variables = Variables::default();
        variables.set("has_origin", true).set("stays_inside", true);
        let source = builder.instance(0, 0, "source", variables.clone(), Some(&key.accesses[0]));
        let target = builder.instance(1, 1, "target", variables, Some(&key.accesses[1]));
        let element = builder.item(&source, if key.repeats { "$repeated" } else { "$copied" });
        let main = schedule.entry_point(&mut builder, hardware, target, format, "", &element);
        context.pipeline(builder.finish(main, false))
    })?;

    static NAME: LazyLock<Arc<str>> = LazyLock::new(|| "copy".into());
    let block = pipeline.program.block(&[source.3, target.3], &[]);
    let (bound, groups) = (&[source.2, target.2], schedule.workgroups(sizes));
    let work = Work { name: &NAME, pipeline: &pipeline, bound, uniforms: &[], block, groups, pace_key: 0 };
    stream.run(work, Duration::ZERO)
}
