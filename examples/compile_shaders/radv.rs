//! RADV's null device, which compiles for any AMD chip and runs nothing. wgpu itself would submit work on opening it.

#![expect(unsafe_code, reason = "all of wgpu-hal is unsafe")]

use std::borrow::Cow;

use texfetch::wgpu::hal::{self, Adapter, Device, Instance, vulkan};
use texfetch::wgpu::{self, BindingType, BufferBindingType};

use crate::shader::{Kind, Offer, Shader};
use crate::{Result, Target};

pub struct NullDevice {
    /// Never closed, since that would wait for its queue.
    device: &'static vulkan::Device,
    offer: Offer,
}

impl NullDevice {
    pub fn open(chip: &str) -> Result<Self> {
        // SAFETY: no other thread reads the environment yet.
        unsafe { std::env::set_var("RADV_FORCE_FAMILY", chip) };
        let descriptor = hal::InstanceDescriptor {
            name: "compile_shaders",
            flags: wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER,
            memory_budget_thresholds: Default::default(),
            backend_options: Default::default(),
            telemetry: None,
            display: None,
        };
        // SAFETY: the instance, the adapter and the device are leaked, so each outlives what is made from it. The
        // features and the limits are the adapter's own.
        unsafe {
            let instance = Box::leak(Box::new(vulkan::Instance::init(&descriptor)?));
            let mut adapters = instance.enumerate_adapters(None).leak().iter();
            let exposed = adapters.find(|exposed| exposed.info.name.to_lowercase().contains(chip));
            let exposed = exposed.ok_or("RADV was not found: install Mesa's Vulkan drivers")?;
            let (features, limits) =
                (exposed.features & texfetch::Capabilities::USEFUL_FEATURES, &exposed.capabilities.limits);
            let open = Box::leak(Box::new(exposed.adapter.open(features, limits, &Default::default())?));
            Ok(Self { device: &open.device, offer: Offer::new(features, limits.clone()) })
        }
    }
}

impl Target for NullDevice {
    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn compile(&self, shader: &Shader, info: naga::valid::ModuleInfo) -> Result<()> {
        let entries: Vec<_> = shader.bindings.iter().map(|&(place, kind)| entry(place.binding, kind)).collect();
        let runtime_checks = wgpu::ShaderRuntimeChecks {
            bounds_checks: shader.checks_bounds,
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        let input = hal::NagaShader { module: Cow::Owned(shader.module.clone()), info, debug_source: None };
        // SAFETY: the module is valid under this device's features, the layout has each of its bindings, and nothing
        // is in use when it is destroyed.
        unsafe {
            let device = self.device;
            let group = device.create_bind_group_layout(&hal::BindGroupLayoutDescriptor {
                label: None,
                flags: hal::BindGroupLayoutFlags::empty(),
                entries: &entries,
            })?;
            let layout = device.create_pipeline_layout(&hal::PipelineLayoutDescriptor {
                label: None,
                flags: hal::PipelineLayoutFlags::empty(),
                bind_group_layouts: &[Some(&group)],
                immediate_size: shader.immediate_bytes,
            })?;
            let descriptor = hal::ShaderModuleDescriptor { label: None, runtime_checks };
            let module = device.create_shader_module(&descriptor, hal::ShaderInput::Naga(input))?;
            let stage = hal::ProgrammableStage {
                module: &module,
                entry_point: Shader::ENTRY,
                constants: &Default::default(),
                zero_initialize_workgroup_memory: true,
            };
            let descriptor = hal::ComputePipelineDescriptor { label: None, layout: &layout, stage, cache: None };
            device.destroy_compute_pipeline(device.create_compute_pipeline(&descriptor)?);
            device.destroy_shader_module(module);
            device.destroy_pipeline_layout(layout);
            device.destroy_bind_group_layout(group);
        }
        Ok(())
    }
}

/// Vulkan's layouts hold only the kind of each binding, so a texture's format and dimension can be any.
fn entry(binding: u32, kind: Kind) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: kind == Kind::Uniform, min_binding_size: None };
    let view_dimension = wgpu::TextureViewDimension::D2;
    let ty = match kind {
        Kind::Storage { writable } => buffer(BufferBindingType::Storage { read_only: !writable }),
        Kind::Uniform => buffer(BufferBindingType::Uniform),
        Kind::Texture => BindingType::Texture { sample_type: Default::default(), view_dimension, multisampled: false },
        Kind::StorageTexture => BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: wgpu::TextureFormat::R32Uint,
            view_dimension,
        },
        Kind::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
    };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}
