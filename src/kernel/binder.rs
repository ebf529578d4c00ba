//! Gives each demand of a launch its form and its bindings.
//!
//! wgpu refuses one buffer as both read-only and writable, and assumes that bindings do not alias. So arguments that
//! share an allocation's linear form share its bindings, each with an offset of its own.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use wgpu::TextureViewDimension;

use super::demand::{Demand, Elements};
use super::planner::{Circumstances, Route, route};
use crate::access::{
    Access, Binding, FetchPath, FetchPlan, Form, Numbers, Program, Purpose, SamplerPlan, Slot, TileFormat,
};
use crate::desc::Layout;
use crate::device::{Bound, Stream};
use crate::error::{aligned, at_most};
use crate::lang::Schedule;
use crate::lang::wgsl::Planned;
use crate::memory::{Allocation, Intent, Span, Window};
use crate::texture::Fetchable;
use crate::{AddressMode, Device, Error, Format, Precision, Result, Shape};

type Few<T> = SmallVec<[T; 6]>;

/// The plans of a launch, and what must be bound for them.
pub(super) struct Binder<'a> {
    device: &'a Device,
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

struct LinearUse<'a> {
    demand: usize,
    allocation: &'a Arc<Allocation>,
    range: Range<u64>,
    writes: bool,
    /// `None` for a plain storage variable.
    words: Option<Words<'a>>,
}

struct Words<'a> {
    /// What the element's size and the start of each row are multiples of.
    alignment: u32,
    /// It stores less than four bytes at a time.
    stores_parts: bool,
    geometry: Geometry<'a>,
}

#[derive(Clone, Copy)]
enum Geometry<'a> {
    Elements(&'a Span, Format),
    Texels(&'a Fetchable),
}

impl<'a> Binder<'a> {
    /// If `is_map`, the last demand is its output. `name` tells a demand's parameter, for errors.
    pub fn new(
        device: &'a Device,
        demands: &'a [Demand<'a>],
        is_map: bool,
        has_loops: bool,
        name: &dyn Fn(usize) -> &'a str,
    ) -> Result<Self> {
        let mut binder = Self {
            device,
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
                Demand::Elements(elements) => binder.elements(
                    elements,
                    is_contended,
                    (is_map && index + 1 == demands.len()).then_some(has_loops),
                )?,
                &Demand::Fetch { ref fetchable, gathers, is_2d } => binder.fetch(
                    fetchable,
                    Circumstances { is_written: is_contended, gathers, rereads: has_loops },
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

    fn storage(&mut self, span: &'a Span, writable: bool, name: &str) -> Result<Slot> {
        let (capabilities, range, allocation) = (self.device.capabilities(), span.range(), &span.allocation);
        let chunks = self.chunks_of(&range);
        if chunks.len() > 1 {
            return Err(Error::SplitStorage {
                name: name.to_owned(),
                bytes: range.end - range.start,
                chunks: chunks.len(),
            });
        }
        let alignment = capabilities.limits.min_storage_buffer_offset_alignment.into();
        aligned(format_args!("the start of `{name}`, a plain `var<storage>`,"), range.start, alignment)?;
        // Only past the end of the allocation are the other bytes of a last word nobody's.
        if range.end != allocation.bytes {
            aligned(format_args!("the length of `{name}`, a plain `var<storage>`,"), range.end - range.start, 4)?;
        }
        let start = range.start % capabilities.hardware.chunk_bytes;
        let part = Some(start..start + (range.end - range.start).next_multiple_of(4));
        self.linear.push(LinearUse { demand: self.planned.len(), allocation, range, writes: writable, words: None });
        let source = Source::Chunk { slot: self.bindings.len() as Slot, allocation, index: chunks.start, part };
        Ok(self.bind(Binding::Storage { writable }, source))
    }

    /// `output` is whether the kernel has loops, if these are the elements that a map fills.
    fn elements(
        &mut self,
        elements: &Elements<'a>,
        is_contended: bool,
        output: Option<bool>,
    ) -> Result<(Planned, Numbers)> {
        let &Elements { span, format, purpose, writes, may_tile } = elements;
        let (sizes, allocation) = (span.kernel_sizes(format.bytes().into())?, &span.allocation);
        let hardware = &self.device.capabilities().hardware;
        let fits = |home: &TileFormat| home.bits().bytes() == format.bytes() && (!writes || hardware.can_store(*home));
        let level = span.in_home().filter(|array| may_tile && !is_contended && array.level_size == span.size);
        let tiled = level.zip(allocation.home_format.filter(fits));
        let schedule =
            output.map(|has_loops| Schedule::new(format, sizes, tiled.is_none().then_some(span.strides), has_loops));
        self.schedule = self.schedule.or(schedule);

        let form = tiled.map(|(array, home)| {
            let window = allocation.home_window(array.level);
            let dimension = window.dimension;
            let (binding, intent) = match writes {
                false => (Binding::sampled(home, dimension, false), Intent::Read),
                true => (Binding::Stored { format: home, dimension }, Intent::Write),
            };
            let slot =
                self.bind(binding, Source::Tile { allocation, range: span.range(), window, intent, derived: None });
            Form::Tiled { slot, format: home }
        });
        if form.is_none() {
            let alignment = span.strides.alignment(span.size, 1 << format.bytes().trailing_zeros()) as u32;
            let stores_parts =
                writes && alignment < 4 && !schedule.is_some_and(|schedule| schedule.stores_whole_words());
            let words = Some(Words { alignment, stores_parts, geometry: Geometry::Elements(span, format) });
            self.linear.push(LinearUse { demand: self.planned.len(), allocation, range: span.range(), writes, words });
        }
        Ok((Planned::Access(Access { form, format, purpose }), Numbers::sized(sizes)))
    }

    fn fetch(
        &mut self,
        fetchable: &'a Fetchable,
        circumstances: Circumstances,
        is_2d: bool,
    ) -> Result<(Planned, Numbers)> {
        let (texels, mut sampling, range) = (&fetchable.texels, fetchable.sampling, fetchable.texels.layout.range());
        let one_row = sampling.shape == Shape::D1;
        let widened;
        let planned_for = if one_row && is_2d {
            sampling.shape = Shape::D2;
            widened = Fetchable { sampling, ..fetchable.clone() };
            &widened
        } else {
            fetchable
        };
        let Route { path, tile, .. } = route(planned_for, circumstances)?;
        let (allocation, mut sampler, mut cubes) = (&texels.allocation, None, None);
        let form = tile.map(|format| {
            let (filters, native_border) = match path {
                FetchPath::Sampler { blends_border, .. } => (true, !blends_border),
                FetchPath::Loads { .. } => (false, false),
            };
            let mut window = texels.window.clone();
            if filters && sampling.seamless {
                window.dimension = TextureViewDimension::CubeArray;
            }
            let is_plain = window.dimension == TextureViewDimension::D2 && !sampling.mipmapped && !sampling.srgb;
            if filters || circumstances.gathers && is_plain && sampling.precision != Precision::Cuda {
                let address = std::array::from_fn(|axis| match sampling.address[axis] {
                    _ if axis >= sampling.shape.rank() => AddressMode::Clamp,
                    AddressMode::Border if !native_border => AddressMode::Clamp,
                    mode => mode,
                });
                let plan = SamplerPlan {
                    address,
                    linear: filters && sampling.linear,
                    mip_linear: filters && sampling.mip_linear,
                };
                sampler = Some(self.bind(Binding::Sampler { filtering: filters }, Source::Sampler(plan)));
            }
            let derived =
                (!texels.is_array || allocation.home_format != Some(format)).then_some((&texels.whole, format));
            let mut bind = |window: Window| {
                let binding = Binding::sampled(format, window.dimension, filters);
                self.bind(
                    binding,
                    Source::Tile { allocation, range: range.clone(), window, intent: Intent::Read, derived },
                )
            };
            if matches!(path, FetchPath::Sampler { picks_faces: true, .. }) {
                let dimension = if sampling.shape == Shape::Cubemap {
                    TextureViewDimension::Cube
                } else {
                    TextureViewDimension::CubeArray
                };
                cubes = Some(bind(Window { dimension, ..window.clone() }));
            }
            Form::Tiled { slot: bind(window), format }
        });
        if form.is_none() {
            let alignment = texels.layout.alignment(sampling.format.bytes().into()) as u32;
            let words = Some(Words { alignment, stores_parts: false, geometry: Geometry::Texels(fetchable) });
            self.linear.push(LinearUse { demand: self.planned.len(), allocation, range, writes: false, words });
        }
        let purpose = Purpose::Fetch(FetchPlan { sampling, path, sampler, cubes, one_row, order: fetchable.order });
        Ok((Planned::Access(Access { form, format: sampling.format, purpose }), fetchable.numbers))
    }

    /// An empty range still needs a buffer to read zero from.
    fn chunks_of(&self, range: &Range<u64>) -> Range<usize> {
        let chunk_bytes = self.device.capabilities().hardware.chunk_bytes;
        if range.is_empty() {
            0..1
        } else {
            (range.start / chunk_bytes) as usize..range.end.div_ceil(chunk_bytes) as usize
        }
    }

    /// Completes the plan of a linear use, now that all who share its allocation are known.
    fn bind_linear(&mut self, index: usize, name: &dyn Fn(usize) -> &'a str) -> Result<()> {
        let LinearUse { demand, allocation, ref range, ref words, .. } = self.linear[index];
        let sharing = || self.linear.iter().filter(|other| Arc::ptr_eq(other.allocation, allocation));
        let writable = sharing().any(|other| other.writes);
        let &Some(Words { alignment, geometry, .. }) = words else {
            return match sharing().find(|other| other.demand != demand).filter(|_| writable) {
                Some(other) => {
                    Err(Error::AliasedStorage { plain: name(demand).to_owned(), other: name(other.demand).to_owned() })
                }
                None => Ok(()),
            };
        };
        let all_words = || sharing().filter_map(|other| other.words.as_ref());
        let narrowest = all_words().map(|words| words.alignment).fold(16, u32::min);
        let stores_parts = all_words().any(|words| words.stores_parts);
        // A map stores whole words where it can, which is faster still.
        let halves =
            stores_parts && narrowest == 2 && self.schedule.is_none() && self.device.capabilities().hardware.half_words;
        let bytes = if halves { 2 } else { narrowest.max(4) };
        let binding = Binding::Words { bytes, writable, atomic: stores_parts && !halves };
        let (unit, range, indexes) = (alignment.min(bytes), range.clone(), self.chunks_of(range));

        let base = if range.is_empty() {
            range.start
        } else {
            indexes.start as u64 * self.device.capabilities().hardware.chunk_bytes
        };
        at_most(format_args!("the reach in bytes of `{}`", name(demand)), range.end - base, u64::from(unit) << 32)?;
        let chunks = indexes.map(|index| self.chunk(allocation, index, binding)).collect();
        let numbers = &mut self.numbers[demand];
        let mut levels = None;
        match geometry {
            Geometry::Elements(span, format) => {
                let length = ((range.end - range.start) / u64::from(format.bytes())).min(u32::MAX.into()) as u32;
                *numbers = Numbers { length, ..Numbers::linear(numbers.size, span.strides, base, unit) };
            }
            Geometry::Texels(Fetchable { texels, sampling, .. }) => {
                let mut placed =
                    texels.layout.levels.iter().map(|level| Numbers::linear(level.sizes, level.strides, base, unit));
                if sampling.mipmapped {
                    let mut table = [[0; 4]; Program::LEVELS];
                    table.iter_mut().zip(placed).for_each(|(row, at)| *row = [at.offset, at.pitch[0], at.pitch[1], 0]);
                    levels = Some(self.uniform(bytemuck::bytes_of(&table).to_vec(), name(demand))?);
                } else if let Some(at) = placed.next() {
                    (numbers.offset, numbers.pitch) = (at.offset, at.pitch);
                }
            }
        }
        if let Planned::Access(access) = &mut self.planned[demand] {
            access.form = Some(Form::Linear { chunks, unit, levels });
        }
        Ok(())
    }

    fn chunk(&mut self, allocation: &'a Arc<Allocation>, index: usize, binding: Binding) -> Slot {
        let known = self.sources.iter().find_map(|source| match *source {
            Source::Chunk { slot, allocation: other, index: at, part: None }
                if Arc::ptr_eq(other, allocation) && at == index =>
            {
                Some(slot)
            }
            _ => None,
        });
        let slot = self.bindings.len() as Slot;
        known.unwrap_or_else(|| self.bind(binding, Source::Chunk { slot, allocation, index, part: None }))
    }

    pub fn uniforms(&self) -> Few<&[u8]> {
        self.uniforms.iter().map(Vec::as_slice).collect()
    }

    /// Brings each form up to date, marks what will be written, and returns what to bind.
    pub fn acquire(&self, stream: &mut Stream<'_>) -> Result<Few<Bound>> {
        let mut bound: Few<Option<Bound>> = self.sources.iter().map(|_| None).collect();
        // Reads come first: a copy that was refreshed after a write had been marked would miss that write.
        for writes in [false, true] {
            for usage in self.linear.iter().filter(|usage| usage.writes == writes) {
                let chunks = usage.allocation.linear(
                    stream,
                    usage.range.clone(),
                    if writes { Intent::Write } else { Intent::Read },
                )?;
                for (bound, source) in bound.iter_mut().zip(&self.sources) {
                    if let Source::Chunk { allocation, index, part, .. } = source
                        && Arc::ptr_eq(allocation, usage.allocation)
                    {
                        let (offset, size) = part.as_ref().map_or((0, 0), |part| (part.start, part.end - part.start));
                        *bound = Some(Bound::Buffer(chunks.buffers[*index].clone(), offset, size.try_into().ok()));
                    }
                }
            }
            for (bound, source) in bound.iter_mut().zip(&self.sources) {
                match source {
                    Source::Tile { allocation, range, window, intent, derived }
                        if writes == (*intent != Intent::Read) =>
                    {
                        let tile = match *derived {
                            Some((layout, format)) => allocation.derived(stream, layout, format, range.clone())?,
                            None => allocation.home(stream, range.clone(), *intent)?,
                        };
                        *bound = Some(Bound::Texture(tile.view(stream.context, window)?));
                    }
                    Source::Sampler(plan) => *bound = Some(Bound::Sampler(*plan)),
                    _ => {}
                }
            }
        }
        Ok(bound.into_iter().flatten().collect())
    }
}
