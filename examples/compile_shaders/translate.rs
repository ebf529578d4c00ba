//! Translates to MSL and HLSL with the options and the slots that wgpu-hal's Metal and DX12 back ends give naga.

use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;

use crate::profile::Profile;
use crate::shader::{Kind, Offer, Shader};
use crate::{Result, Target};

/// That of macOS 11, the first for Apple silicon.
const MSL_VERSION: (u8, u8) = (2, 3);
/// Metal's compiler and DXC are built on Clang, which by default nests each kind of bracket no deeper.
const DEEPEST_NESTING: i32 = 256;

pub struct Translator {
    profile: Profile,
    offer: Offer,
}

impl Translator {
    pub fn new(profile: Profile) -> Self {
        Self { profile, offer: Offer::new(profile.features(), profile.limits()) }
    }
}

impl Target for Translator {
    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn compile(&self, shader: &Shader, info: ModuleInfo) -> Result<()> {
        let text = match self.profile {
            Profile::Metal => to_msl(shader, &info),
            // The first model with 16-bit types.
            Profile::Dxc => to_hlsl(shader, &info, hlsl::ShaderModel::V6_2),
            Profile::Fxc => to_hlsl(shader, &info, hlsl::ShaderModel::V5_1),
        }?;
        check_nesting(&text)
    }
}

fn check_nesting(text: &str) -> Result<()> {
    for [open, close] in [*b"()", *b"[]", *b"{}"] {
        let mut depth = 0;
        for byte in text.bytes() {
            depth += i32::from(byte == open) - i32::from(byte == close);
            if depth > DEEPEST_NESTING {
                return Err(format!("`{}` is nested more than {DEEPEST_NESTING} deep", char::from(open)).into());
            }
        }
    }
    Ok(())
}

fn to_msl(shader: &Shader, info: &ModuleInfo) -> Result<String> {
    let (mut buffers, mut textures, mut samplers) = (0.., 0.., 0..);
    let immediates_buffer = (shader.immediate_bytes > 0).then(|| buffers.next()).flatten();
    let resources = shader.bindings.iter().map(|&(place, kind)| {
        let mutable = matches!(kind, Kind::Storage { writable: true } | Kind::StorageTexture);
        let mut target = msl::BindTarget { mutable, ..Default::default() };
        match kind {
            Kind::Storage { .. } | Kind::Uniform => target.buffer = buffers.next(),
            Kind::Texture | Kind::StorageTexture => target.texture = textures.next(),
            Kind::Sampler => target.sampler = samplers.next().map(msl::BindSamplerTarget::Resource),
        }
        (place, target)
    });
    let resources =
        msl::EntryPointResources { resources: resources.collect(), immediates_buffer, sizes_buffer: buffers.next() };
    let policy = if shader.checks_bounds { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    let options = msl::Options {
        lang_version: MSL_VERSION,
        per_entry_point_map: [(Shader::ENTRY.into(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            ..Default::default()
        },
        force_loop_bounding: false,
        ..Default::default()
    };
    let (text, translated) = msl::write_string(&shader.module, info, &options, &Default::default())?;
    translated.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

fn to_hlsl(shader: &Shader, info: &ModuleInfo, shader_model: hlsl::ShaderModel) -> Result<String> {
    const SAMPLER_SPACE: u8 = 255;
    let [mut constants, mut read, mut written, mut samplers] = [const { 0.. }; 4];
    let slot = |registers: &mut std::ops::RangeFrom<u32>| hlsl::BindTarget {
        register: registers.next().unwrap_or_default(),
        ..Default::default()
    };
    let immediates_target = (shader.immediate_bytes > 0).then(|| slot(&mut constants));
    let binding_map = shader.bindings.iter().map(|&(place, kind)| {
        let target = match kind {
            Kind::Uniform => hlsl::BindTarget { restrict_indexing: true, ..slot(&mut constants) },
            Kind::Storage { writable: false } | Kind::Texture => slot(&mut read),
            Kind::Storage { writable: true } | Kind::StorageTexture => slot(&mut written),
            Kind::Sampler => hlsl::BindTarget { space: SAMPLER_SPACE, ..slot(&mut samplers) },
        };
        (place, target)
    });
    let options = hlsl::Options {
        shader_model,
        binding_map: binding_map.collect(),
        fake_missing_bindings: false,
        special_constants_binding: Some(slot(&mut constants)),
        immediates_target,
        sampler_buffer_binding_map: [(hlsl::SamplerIndexBufferKey { group: 0 }, slot(&mut read))].into(),
        restrict_indexing: shader.checks_bounds,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let translated = hlsl::Writer::new(&mut text, &options, &Default::default()).write(&shader.module, info, None)?;
    translated.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}
