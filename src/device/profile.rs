//! What other back ends offer, so that one adapter can take their paths. The numbers are those of wgpu-hal 31.

use wgpu::{Features, Limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Profile {
    /// A Mac with Apple silicon.
    Metal,
    /// DX12 with DXC, on the lowest tier of resource binding that wgpu accepts.
    Dxc,
    /// The same with FXC, which ends at shader model 5.1.
    Fxc,
}

impl Profile {
    /// Of the features that texfetch can use, all but those that the back end never has.
    pub fn features(self) -> Features {
        let shader_model_6 = Features::SUBGROUP | Features::SHADER_INT64 | Features::SHADER_I16 | Features::SHADER_F16;
        Features::all() - Features::SHADER_F64 - if self == Self::Fxc { shader_model_6 } else { Features::empty() }
    }

    pub fn limits(self) -> Limits {
        let both = Limits {
            max_texture_dimension_1d: 16384,
            max_texture_dimension_2d: 16384,
            max_texture_dimension_3d: 2048,
            max_texture_array_layers: 2048,
            max_buffer_size: i32::MAX as u64,
            max_storage_buffer_binding_size: i32::MAX as u64 & !3,
            max_compute_workgroup_storage_size: 32768,
            max_compute_invocations_per_workgroup: 1024,
            max_compute_workgroup_size_x: 1024,
            max_compute_workgroup_size_y: 1024,
            min_storage_buffer_offset_alignment: 32,
            ..Limits::default()
        };
        match self {
            // Buffers of every kind share 31 slots, of which wgpu keeps two.
            Self::Metal => Limits {
                max_storage_buffers_per_shader_stage: 29,
                max_uniform_buffers_per_shader_stage: 29,
                max_dynamic_uniform_buffers_per_pipeline_layout: 29,
                max_buffers_and_acceleration_structures_per_shader_stage: 29,
                max_sampled_textures_per_shader_stage: 96,
                max_storage_textures_per_shader_stage: 32,
                max_samplers_per_shader_stage: 16,
                max_compute_workgroup_size_z: 1024,
                max_immediate_size: 4096,
                ..both
            },
            // Textures are limited only by the heap, and 2,048 stands for that.
            Self::Dxc | Self::Fxc => Limits {
                max_storage_buffers_per_shader_stage: 16,
                max_uniform_buffers_per_shader_stage: 14,
                max_dynamic_uniform_buffers_per_pipeline_layout: 8,
                max_buffers_and_acceleration_structures_per_shader_stage: u32::MAX,
                max_sampled_textures_per_shader_stage: 2048,
                max_storage_textures_per_shader_stage: 16,
                max_samplers_per_shader_stage: 2048,
                max_compute_workgroup_size_z: 64,
                max_immediate_size: 128,
                ..both
            },
        }
    }
}
