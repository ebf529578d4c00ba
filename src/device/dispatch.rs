//! Records a dispatch in the open batch: its uniforms, its bind group and its pipeline.

use std::num::NonZeroU64;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Bound, Pipeline, Stream};
use crate::Result;
use crate::access::{Binding, SamplerPlan, TABLES};

/// What the dispatches of a device share. Each is made at its first use.
#[derive(Default)]
pub(super) struct Fixtures {
    tables: Option<wgpu::TextureView>,
    samplers: FxHashMap<SamplerPlan, wgpu::Sampler>,
}

impl Stream<'_> {
    /// Records one dispatch. `bound` and `uniforms` follow the program's bindings, and `block` is its argument block.
    pub(super) fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        bound: &[Bound],
        uniforms: &[&[u8]],
        block: &[u32],
        groups: [u32; 3],
    ) -> Result<()> {
        // It may submit the batch, and so comes before anything is put in the arena.
        self.prepare_receipt()?;
        let (block, immediate) = (bytemuck::cast_slice(block), pipeline.program.immediate);
        let uniforms = uniforms.iter().copied().chain((!immediate).then_some(block));
        self.reserve_arena(uniforms.clone().map(|bytes| bytes.len() as u64))?;
        let offsets: SmallVec<[u32; 2]> = uniforms
            .map(|bytes| self.append_to_arena(bytes.len() as u64, |room| room.copy_from_slice(bytes)) as u32)
            .collect();
        let bind_group = self.bind_group(pipeline, bound)?;

        if self.batch().pass.is_none() {
            self.open_pass(None);
        }
        self.state.statistics.dispatches += 1;
        let batch = self.batch();
        batch.commands += 1;
        let (pass, current) = batch.pass.as_mut().expect("it is open");
        if current.as_ref() != Some(&pipeline.raw) {
            pass.set_pipeline(current.insert(pipeline.raw.clone()));
        }
        pass.set_bind_group(0, &bind_group, &offsets);
        if immediate {
            pass.set_immediates(0, block);
        }
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        Ok(())
    }

    fn bind_group(&mut self, pipeline: &Pipeline, bound: &[Bound]) -> Result<wgpu::BindGroup> {
        let key = (pipeline.layout.clone(), bound.iter().cloned().collect());
        if let Some(cached) = self.batch().bind_groups.get(&key) {
            return Ok(cached.clone());
        }
        if self.state.fixtures.tables.is_none() && pipeline.program.bindings.contains(&Binding::Tables) {
            let (size, bytes) = ([16, 16 * TABLES.len() as u32], bytemuck::cast_slice(TABLES.as_flattened()));
            let upload = || self.context.constant_texture(wgpu::TextureFormat::R32Uint, size, bytes);
            self.state.fixtures.tables = Some(self.context.catch("allocating memory", upload)?);
        }
        let (device, state) = (&self.context.device, &mut *self.state);
        let bind_group = self.context.catch("binding a kernel's arguments", || {
            for bound in bound {
                if let Bound::Sampler(plan) = bound {
                    state.fixtures.samplers.entry(*plan).or_insert_with(|| device.create_sampler(&plan.wgpu()));
                }
            }
            let mut bound = bound.iter();
            let part =
                |buffer, offset, size| wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
            let resources = pipeline.program.bindings.iter().map(|binding| match binding {
                Binding::Uniform { bytes } => part(&state.arena, 0, NonZeroU64::new((*bytes).into())),
                Binding::Tables => {
                    wgpu::BindingResource::TextureView(state.fixtures.tables.as_ref().expect("it is made"))
                }
                Binding::Faults => state.faults.buffer.as_ref().expect("the launch has begun").as_entire_binding(),
                _ => match bound.next().expect("a launch binds each of its program's resources") {
                    Bound::Buffer(buffer, offset, size) => part(buffer, *offset, *size),
                    Bound::Texture(view) => wgpu::BindingResource::TextureView(view),
                    Bound::Sampler(plan) => wgpu::BindingResource::Sampler(&state.fixtures.samplers[plan]),
                },
            });
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &key.0, entries: &entries })
        })?;
        self.batch().bind_groups.insert(key, bind_group.clone());
        Ok(bind_group)
    }
}
