//! What texfetch may use of an adapter.

use wgpu::{Features, TextureUsages};

use super::DeviceOptions;
use super::options::{poses_as_metal, setting, switch};
use super::profile::Profile;
use crate::access::{Hardware, TileFormat};
use crate::{Error, Result};

/// The adapter, and its features and limits as [`DeviceOptions`] lowered them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The adapter's name, kind, back end and driver.
    pub adapter: wgpu::AdapterInfo,
    /// The optional features in use.
    pub features: Features,
    /// wgpu's limits. They decide speed and the size of one launch; [`Limits`](crate::Limits) has texfetch's own.
    pub limits: wgpu::Limits,
    /// What compiles shaders after naga has translated them: the Vulkan driver, Metal, DXC or FXC.
    pub shader_compiler: &'static str,
    /// Shaders are made as for a GPU, and none runs.
    pub(super) is_dry_run: bool,
    /// wgpu does not tell of work that the driver has aborted.
    pub(super) hides_aborts: bool,
    pub(crate) hardware: Hardware,
    pub(crate) shader: naga::valid::Capabilities,
}

impl Capabilities {
    /// The features that make texfetch faster, or that WGSL kernels may enable. It needs none of them.
    /// Ask for them when you open a device for [`Device::from_wgpu`](crate::Device::from_wgpu).
    pub const USEFUL_FEATURES: Features = Features::FLOAT32_FILTERABLE
        .union(Features::TEXTURE_FORMAT_16BIT_NORM)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        .union(Features::TEXTURE_COMPRESSION_BC)
        .union(Features::ADDRESS_MODE_CLAMP_TO_ZERO)
        .union(Features::ADDRESS_MODE_CLAMP_TO_BORDER)
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::IMMEDIATES)
        .union(Features::SUBGROUP)
        .union(Features::SHADER_I16)
        .union(Features::SHADER_F16)
        .union(Features::SHADER_F64)
        .union(Features::SHADER_INT64);

    pub(super) fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, options: &DeviceOptions) -> Result<Self> {
        let features = device.features() & Self::USEFUL_FEATURES & options.features;
        let limits = lowered(device.limits(), options)?;
        let (info, downlevel) = (adapter.get_info(), adapter.get_downlevel_capabilities().flags);
        let posed_subgroups = setting("TEXFETCH_DRY_RUN", &[("32", [32; 2]), ("64", [64; 2])])?;
        let is_dry_run = posed_subgroups.is_some();
        if is_dry_run {
            log::warn!("TEXFETCH_DRY_RUN is set: no kernel runs, so no result is right");
        }
        let poses_as_gpu = switch("TEXFETCH_AS_GPU")? || is_dry_run;
        let mut hardware = Hardware::new(features, &limits, info.device_type == wgpu::DeviceType::Cpu && !poses_as_gpu);
        hardware.cube_arrays = downlevel.contains(wgpu::DownlevelFlags::CUBE_ARRAY_TEXTURES);
        hardware.has_warps = features.contains(Features::SUBGROUP)
            && posed_subgroups.unwrap_or([info.subgroup_min_size, info.subgroup_max_size]) == [32; 2];
        for tile in TileFormat::all().filter(|tile| features.contains(tile.wgpu().required_features())) {
            let format = tile.wgpu();
            let (guaranteed, actual) =
                (format.guaranteed_format_features(features), adapter.get_texture_format_features(format));
            let usable =
                if features.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES) { actual } else { guaranteed };
            let filterable = matches!(
                format.sample_type(None, Some(features)),
                Some(wgpu::TextureSampleType::Float { filterable: true })
            );
            // Apple's GPUs can store sRGB, but WGSL cannot name such a storage texture.
            let storable = (usable.allowed_usages & actual.allowed_usages).contains(TextureUsages::STORAGE_BINDING)
                && wgpu_naga_bridge::map_storage_format_to_naga(format).is_some();
            hardware.add_format(tile, filterable, storable);
        }
        let shader = wgpu_naga_bridge::features_to_naga_capabilities(features, downlevel);
        let shader_compiler = shader_compiler(info.backend, adapter.features());
        let hides_aborts = info.backend == wgpu::Backend::Metal || poses_as_metal();
        Ok(Self { adapter: info, features, limits, shader_compiler, is_dry_run, hides_aborts, hardware, shader })
    }

    /// The size of the wgpu buffers that a larger allocation is split into. A launch binds each one that it reaches.
    pub fn buffer_bytes(&self) -> u64 {
        self.hardware.chunk_bytes
    }

    /// Whether the adapter runs on the CPU, as lavapipe, SwiftShader and WARP do.
    pub fn is_software(&self) -> bool {
        self.hardware.software
    }
}

fn shader_compiler(backend: wgpu::Backend, offered: Features) -> &'static str {
    match backend {
        wgpu::Backend::Vulkan => "the Vulkan driver",
        wgpu::Backend::Metal => "Metal",
        // wgpu does not say which one it loaded, but what FXC cannot have gives DXC away.
        wgpu::Backend::Dx12 if Profile::Fxc.features().contains(offered) => "FXC",
        wgpu::Backend::Dx12 => "DXC",
        _ => "the driver",
    }
}

/// The worse of `limits` and the caller's, if texfetch's own kernels still fit.
pub(super) fn lowered(limits: wgpu::Limits, options: &DeviceOptions) -> Result<wgpu::Limits> {
    let limits = match &options.limits {
        Some(lower) => limits.or_worse_values_from(lower),
        None => limits,
    };
    macro_rules! need {
        ($($name:ident >= $needed:expr),* $(,)?) => {$(
            let (value, needed) = (u64::from(limits.$name), $needed);
            if value < needed {
                return Err(Error::LimitTooLow { name: stringify!($name), value, needed });
            }
        )*};
    }
    need!(
        max_buffer_size >= 4096,
        max_storage_buffer_binding_size >= 4096,
        max_uniform_buffer_binding_size >= 4096,
        max_storage_buffers_per_shader_stage >= 2,
        max_texture_dimension_2d >= 32,
        max_compute_invocations_per_workgroup >= 256,
        max_compute_workgroup_size_x >= 256,
        max_compute_workgroup_size_y >= 16,
        max_compute_workgroups_per_dimension >= 1,
    );
    Ok(limits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_features_of_shader_model_6_tell_dxc_from_fxc() {
        let plain = Features::IMMEDIATES | Features::FLOAT32_FILTERABLE;
        assert_eq!(shader_compiler(wgpu::Backend::Dx12, plain), "FXC");
        assert_eq!(shader_compiler(wgpu::Backend::Dx12, plain | Features::SUBGROUP), "DXC");
    }
}
