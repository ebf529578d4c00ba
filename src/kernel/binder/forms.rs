//! Binds the tiled form of elements and fetches where one serves. The rest wait for their linear form.

use wgpu::TextureViewDimension;

use super::linear::{Geometry, LinearUse, Words};
use super::{Binder, Output, Source};
use crate::access::{Access, Binding, FetchPath, FetchPlan, Form, Numbers, Purpose, SamplerPlan, TileFormat};
use crate::kernel::demand::Elements;
use crate::kernel::planner::{Circumstances, Route, route};
use crate::lang::Planned;
use crate::lang::Schedule;
use crate::memory::{Intent, Window};
use crate::texture::Fetchable;
use crate::{AddressMode, Precision, Result, Shape};

impl<'a> Binder<'a> {
    /// There is an `output` if these are the elements that a map fills.
    pub(super) fn elements(
        &mut self,
        elements: &Elements<'a>,
        is_contended: bool,
        output: Option<Output>,
    ) -> Result<(Planned, Numbers)> {
        let &Elements { span, format, purpose, writes, may_tile, is_atomic, is_apart } = elements;
        let (sizes, allocation) = (span.kernel_sizes(format.bytes().into())?, &span.allocation);
        let hardware = &self.device.capabilities().hardware;
        let fits = |home: &TileFormat| home.bits().bytes() == format.bytes() && (!writes || hardware.can_store(*home));
        let level = span.in_home().filter(|array| may_tile && !is_contended && array.level_size == span.size);
        let tiled = level.zip(allocation.home_format.filter(fits));
        let schedule = output.map(|Output { one_at_a_time }| {
            Schedule::new(format, sizes, tiled.is_none().then_some(span.strides), one_at_a_time, hardware)
        });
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
            let words = Some(Words {
                alignment,
                stores_parts,
                is_atomic,
                is_apart,
                geometry: Geometry::Elements(span, format),
            });
            self.linear.push(LinearUse { demand: self.planned.len(), allocation, range: span.range(), writes, words });
        }
        Ok((Planned::Access(Access { form, format, purpose }), Numbers::sized(sizes)))
    }

    pub(super) fn fetch(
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
            let words = Some(Words {
                alignment,
                stores_parts: false,
                is_atomic: false,
                is_apart: false,
                geometry: Geometry::Texels(fetchable),
            });
            self.linear.push(LinearUse { demand: self.planned.len(), allocation, range, writes: false, words });
        }
        let purpose = Purpose::Fetch(FetchPlan { sampling, path, sampler, cubes, one_row, order: fetchable.order });
        Ok((Planned::Access(Access { form, format: sampling.format, purpose }), fetchable.numbers))
    }
}
