//! Compiles programs, and caches the pipelines by their source.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::Cache;
use super::chains::name_parts_of_long_chains;
use super::context::Context;
use super::pacing::Paces;
use crate::access::{Binding, Message, Program, SamplerPlan};
use crate::lang::c::with_deep_stack;
use crate::{Error, Result};

const COMPILING: &str = "compiling a kernel";

/// What one binding of a dispatch refers to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    /// A buffer, and the offset and size of the bound part.
    Buffer(wgpu::Buffer, u64, Option<NonZeroU64>),
    Texture(wgpu::TextureView),
    Sampler(SamplerPlan),
}

pub(crate) struct Pipeline {
    pub program: Program,
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) paces: Mutex<Paces>,
}

/// Two kernels that differ only in what they print have the same source.
type Key = (String, Vec<Binding>, Arc<[Message]>);

#[derive(Default)]
pub(super) struct Pipelines {
    by_source: Cache<Key, Arc<Pipeline>>,
    pub compiled: AtomicU64,
}

impl Context {
    pub fn pipeline(&self, program: Program) -> Result<Arc<Pipeline>> {
        let key = (program.source.clone(), program.bindings.clone(), program.messages.clone());
        self.pipelines.by_source.get_or_make(key, |_| {
            log::trace!("compiling:\n{}", program.source);
            self.check_bindings(&program.bindings)?;
            dump(&program)?;
            // naga's HLSL writer takes 22 KiB of stack for each term of a sum, and Windows gives a program 1 MiB.
            let pipeline = with_deep_stack(|| {
                // Parsed here, since wgpu would not say what is wrong.
                let mut module = naga::front::wgsl::parse_str(&program.source).map_err(|error| Error::Driver {
                    action: COMPILING,
                    cause: error.emit_to_string(&program.source),
                })?;
                name_parts_of_long_chains(&mut module);
                self.catch(COMPILING, || self.compile(program, module))
            })?;
            self.pipelines.compiled.fetch_add(1, Relaxed);
            Ok(Arc::new(pipeline))
        })
    }

    fn compile(&self, program: Program, module: naga::Module) -> Pipeline {
        let entries: Vec<_> = (0..)
            .zip(&program.bindings)
            .map(|(binding, kind)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: kind.wgpu(),
                count: None,
            })
            .collect();
        let layout =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: if program.immediate { program.block_words * 4 } else { 0 },
        });
        let pipeline = |module| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(Program::ENTRY),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        let mut raw = pipeline(self.shader_module(&program, module));
        if self.capabilities.is_dry_run {
            let source =
                wgpu::ShaderSource::Wgsl(format!("@compute @workgroup_size(1) fn {}() {{}}", Program::ENTRY).into());
            raw = pipeline(self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
        }
        Pipeline { program, raw, layout, paces: Mutex::default() }
    }

    /// The one place where naga's run-time checks are dropped, each on its own evidence.
    #[expect(unsafe_code)]
    fn shader_module(&self, program: &Program, module: naga::Module) -> wgpu::ShaderModule {
        let checks = wgpu::ShaderRuntimeChecks {
            bounds_checks: program.has_unchecked_indexes,
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        // SAFETY: accessors keep each index inside its argument, which the launch has checked to lie inside its
        // bindings, and the bounds checks stay on unless `lang` proves the user's own in range. Every loop ends: ours
        // have constant bounds or retry an atomic that another thread has won, and `lang` adds a counter to each of the
        // user's that it cannot prove finite. `tests/api/neighbours.rs` tests both claims.
        unsafe {
            self.device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: None, source }, checks)
        }
    }

    fn check_bindings(&self, bindings: &[Binding]) -> Result<()> {
        let limits = &self.capabilities.limits;
        let uniforms = limits.max_dynamic_uniform_buffers_per_pipeline_layout;
        let kinds = [
            ("storage buffer", limits.max_storage_buffers_per_shader_stage),
            ("uniform buffer", limits.max_uniform_buffers_per_shader_stage.min(uniforms)),
            ("texture", limits.max_sampled_textures_per_shader_stage),
            ("storage texture", limits.max_storage_textures_per_shader_stage),
            ("sampler", limits.max_samplers_per_shader_stage),
            // On Metal, both kinds of buffer share their slots.
            ("buffer", limits.max_buffers_and_acceleration_structures_per_shader_stage),
        ];
        for (kind, limit) in kinds {
            let counts = |binding: &&Binding| match kind {
                "buffer" => binding.kind().ends_with(kind),
                _ => binding.kind() == kind,
            };
            let needed = bindings.iter().filter(counts).count() as u32;
            if needed > limit {
                return Err(Error::TooManyBindings { kind, needed, limit });
            }
        }
        Ok(())
    }
}

/// Writes the shader into the folder that `TEXFETCH_DUMP` names, under a hash of its text, so that each is there once.
fn dump(program: &Program) -> Result<()> {
    let Some(folder) = std::env::var_os("TEXFETCH_DUMP").filter(|folder| !folder.is_empty()) else { return Ok(()) };
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&program.source);
    let checks = if program.has_unchecked_indexes { ".bounds" } else { "" };
    let path = Path::new(&folder).join(format!("{hash:016x}{checks}.wgsl"));
    (std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&path, &program.source)))
        .map_err(|cause| Error::Dump { path: path.display().to_string(), cause: cause.to_string() })
}
