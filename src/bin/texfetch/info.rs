//! `texfetch info`: the adapters, the limits of the one in use, and the path that each kind of texture takes on it.

use anyhow::Result;
use texfetch::{AddressMode, ArrayShape, Device, Format, Scalar, TextureDesc, wgpu};

use crate::console::say;

pub fn info() -> Result<()> {
    describe(&Device::new()?)
}

pub fn describe(gpu: &Device) -> Result<()> {
    adapters(gpu)?;
    limits(gpu)?;
    paths(gpu)
}

fn adapters(gpu: &Device) -> Result<()> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor.with_env());
    say("adapters (* is in use; WGPU_ADAPTER_NAME chooses another)")?;
    for adapter in pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())) {
        let info = adapter.get_info();
        let mark = if info == gpu.capabilities().adapter { '*' } else { ' ' };
        let wgpu::AdapterInfo { name, backend, device_type, driver, driver_info, .. } = info;
        say(format_args!("{mark} {name}: {device_type:?}, {backend}, {driver} {driver_info}"))?;
    }
    say(format_args!("\nshader compiler: naga, then {}", gpu.capabilities().shader_compiler))?;
    say("\noptional features in use")?;
    let features = gpu.capabilities().features;
    if features.is_empty() {
        say("  none")?;
    }
    features.iter_names().try_for_each(|(name, _)| say(format_args!("  {name}")))
}

fn limits(gpu: &Device) -> Result<()> {
    let (ours, adapter) = (gpu.limits(), &gpu.capabilities().limits);
    let everywhere: &[(&str, u64)] = &[
        ("texels over linear memory", ours.linear_texels.into()),
        ("width and height in 1D and 2D", ours.extent_2d.into()),
        ("extent in 3D", ours.extent_3d.into()),
        ("edge of a cubemap", ours.cubemap_edge.into()),
        ("layers", ours.layers.into()),
    ];
    let here: &[(&str, u64)] = &[
        ("width and height of a sampled texture", adapter.max_texture_dimension_2d.into()),
        ("extent of a sampled 3D texture", adapter.max_texture_dimension_3d.into()),
        ("layers of a sampled texture", adapter.max_texture_array_layers.into()),
        ("textures in a launch", adapter.max_sampled_textures_per_shader_stage.into()),
        ("buffer bindings in a launch", adapter.max_storage_buffers_per_shader_stage.into()),
        ("bytes in a buffer binding", adapter.max_storage_buffer_binding_size),
        ("bytes of shared memory", adapter.max_compute_workgroup_storage_size.into()),
        ("invocations in a workgroup", adapter.max_compute_invocations_per_workgroup.into()),
    ];
    for (title, limits) in [("limits on every adapter", everywhere), ("limits of this adapter", here)] {
        say(format_args!("\n{title}"))?;
        limits.iter().try_for_each(|(what, limit)| say(format_args!("  {what:<40}{limit}")))?;
    }
    Ok(())
}

fn paths(gpu: &Device) -> Result<()> {
    const EDGE: u32 = 16;
    let (linear, plane) = (TextureDesc::default().linear(), ArrayShape::from([EDGE; 2]));
    let scalars = [Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16, Scalar::F16, Scalar::F32];
    let formats = scalars.map(|scalar| ("2D", scalar, plane, 1, linear));
    let kinds = [
        ("2D, border", Scalar::F32, plane, 1, linear.address(AddressMode::Border)),
        ("2D, mipmapped", Scalar::F32, plane, 2, linear.trilinear()),
        ("2D, layered", Scalar::F32, ArrayShape::layered([EDGE; 2], 2), 1, linear),
        ("3D", Scalar::F32, [EDGE; 3].into(), 1, linear),
        ("cubemap", Scalar::F32, ArrayShape::cubemap(EDGE), 1, linear),
    ];
    say("\nlinear filtering of arrays")?;
    for (kind, scalar, shape, levels, desc) in formats.into_iter().chain(kinds) {
        let array = gpu.alloc_mipmapped_untyped(Format::new(scalar, 1)?, shape, levels)?;
        let is_float = matches!(scalar, Scalar::F16 | Scalar::F32);
        let plan = gpu.texture(&array, &if is_float { desc } else { desc.normalized_float() })?.plan()?;
        let path = if plan.uses_sampler { "hardware" } else { "shader" };
        say(format_args!("  {:<5}{kind:<16}{path:<10}{}", scalar.name(), plan.reason))?;
    }
    Ok(())
}
