//! A collected shader, the layout that texfetch gives it, and whether a target has what it needs.

use std::path::Path;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, StorageAccess, TypeInner};
use texfetch::wgpu;

use crate::Result;
use crate::chains::name_parts_of_long_chains;

/// What a target has.
pub struct Offer {
    pub capabilities: Capabilities,
    pub limits: wgpu::Limits,
}

impl Offer {
    pub fn new(features: wgpu::Features, limits: wgpu::Limits) -> Self {
        let features = features & texfetch::Capabilities::USEFUL_FEATURES;
        let capabilities = wgpu_naga_bridge::features_to_naga_capabilities(features, wgpu::DownlevelFlags::compliant());
        Self { capabilities, limits }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Storage { writable: bool },
    Uniform,
    Texture,
    StorageTexture,
    Sampler,
}

pub struct Shader {
    pub module: Module,
    /// The device leaves naga's bounds checks on for it.
    pub checks_bounds: bool,
    pub bindings: Vec<(naga::ResourceBinding, Kind)>,
    pub immediate_bytes: u32,
    workgroup_bytes: u32,
}

impl Shader {
    pub const ENTRY: &str = "tf_main";

    pub fn read(path: &Path) -> Result<Self> {
        let source = std::fs::read_to_string(path)?;
        let mut module = naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
        module.entry_points.retain(|entry| entry.name == Self::ENTRY);
        name_parts_of_long_chains(&mut module);
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
        let (mut bindings, mut immediate_bytes, mut workgroup_bytes) = (Vec::new(), 0, 0);
        for (handle, variable) in module.global_variables.iter() {
            let ty = &module.types[variable.ty].inner;
            let bytes = || ty.size(module.to_ctx()).next_multiple_of(16);
            let kind = match (variable.space, ty) {
                (AddressSpace::Storage { access }, _) => {
                    Kind::Storage { writable: access.contains(StorageAccess::STORE) }
                }
                (AddressSpace::Uniform, _) => Kind::Uniform,
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => Kind::StorageTexture,
                (_, TypeInner::Image { .. }) => Kind::Texture,
                (_, TypeInner::Sampler { .. }) => Kind::Sampler,
                (AddressSpace::Immediate, _) => {
                    immediate_bytes = bytes();
                    continue;
                }
                (AddressSpace::WorkGroup, _) if !info.get_entry_point(0)[handle].is_empty() => {
                    workgroup_bytes += bytes();
                    continue;
                }
                _ => continue,
            };
            bindings.push((variable.binding.ok_or("a resource has no binding")?, kind));
        }
        bindings.sort_by_key(|(place, _)| place.binding);
        let checks_bounds = path.to_string_lossy().ends_with(".bounds.wgsl");
        Ok(Self { module, checks_bounds, bindings, immediate_bytes, workgroup_bytes })
    }

    /// Fails with what the target lacks. Nothing else can be wrong, since `read` has validated the rest.
    pub fn validate(&self, Offer { capabilities, limits }: &Offer) -> std::result::Result<ModuleInfo, String> {
        let validate = |capabilities| Validator::new(ValidationFlags::all(), capabilities).validate(&self.module).ok();
        let Some(info) = validate(*capabilities) else {
            let mut lacking = (Capabilities::all() - *capabilities).iter_names();
            let needed = lacking.find(|&(_, capability)| validate(Capabilities::all() - capability).is_none());
            return Err(needed.map_or("other features", |(name, _)| name).into());
        };
        let count = |is: fn(Kind) -> bool| self.bindings.iter().filter(|&&(_, kind)| is(kind)).count() as u32;
        let (storage, uniform) =
            (count(|kind| matches!(kind, Kind::Storage { .. })), count(|kind| kind == Kind::Uniform));
        let [x, y, z] = self.module.entry_points[0].workgroup_size;
        macro_rules! within {
            ($($needed:expr => $limit:ident),* $(,)?) => {$(
                if $needed > limits.$limit {
                    return Err(format!("{} above {}", stringify!($limit), limits.$limit));
                }
            )*};
        }
        within!(
            storage => max_storage_buffers_per_shader_stage,
            uniform => max_dynamic_uniform_buffers_per_pipeline_layout,
            storage + uniform => max_buffers_and_acceleration_structures_per_shader_stage,
            count(|kind| kind == Kind::Texture) => max_sampled_textures_per_shader_stage,
            count(|kind| kind == Kind::StorageTexture) => max_storage_textures_per_shader_stage,
            count(|kind| kind == Kind::Sampler) => max_samplers_per_shader_stage,
            self.immediate_bytes => max_immediate_size,
            self.workgroup_bytes => max_compute_workgroup_storage_size,
            x * y * z => max_compute_invocations_per_workgroup,
            z => max_compute_workgroup_size_z,
        );
        Ok(info)
    }
}
