//! Finds out whether compute shaders see compressed blocks decoded. SwiftShader offers the formats, and gives them noise.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use wgpu::{BufferUsages, TextureFormat};

use super::{Cache, Context};
use crate::{Error, Result};

const PROBING: &str = "probing compressed textures";
/// Both colours of a block of BC1 are magenta.
const MAGENTA: [u8; 8] = [0x1f, 0xf8, 0x1f, 0xf8, 0, 0, 0, 0];

#[derive(Default)]
struct Verdict(Cache<(), bool>);

impl Context {
    /// Only for an adapter that has the formats.
    pub fn decodes_blocks(&self) -> Result<bool> {
        self.local::<Verdict>().0.get_or_make((), |()| {
            let result = self.buffer("probe", 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
            let staging = self.buffer("probe", 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
            let is_done = Arc::new(AtomicBool::new(false));
            let submitted = self.catch(PROBING, || {
                let (mut encoder, is_done) = (self.load_magenta(&result), is_done.clone());
                encoder.copy_buffer_to_buffer(&result, 0, &staging, 0, 4);
                encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |_| is_done.store(true, SeqCst));
                self.queue.submit([encoder.finish()])
            })?;
            let submission =
                submitted.ok_or_else(|| Error::Driver { action: PROBING, cause: "the queue refused it".into() })?;
            self.wait_until(&submission, || is_done.load(SeqCst))?;
            Ok(staging.get_mapped_range(..).is_ok_and(|bytes| bytes[0] == 1))
        })
    }

    fn load_magenta(&self, result: &wgpu::Buffer) -> wgpu::CommandEncoder {
        let view = self.constant_texture(TextureFormat::Bc1RgbaUnorm, [4, 4], &MAGENTA);
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::include_wgsl!("../../shaders/kernels/decode.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: result.as_entire_binding() },
            ],
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        encoder
    }
}
