//! Names that mean nothing here. Those that CUDA, HIP or OpenCL have are valid code, and are refused by their feature.

use super::Sema;
use crate::lang::Diagnostic;
use crate::lang::c::syntax::Segment;

/// Each feature, with its names. A `*` stands for any ending.
const CUDA: [(&str, &str); 15] = [
    ("the GPU's clock", "clock clock64 wall_clock64"),
    ("allocating memory in a kernel", "malloc free alloca"),
    ("tensor cores", "nvcuda wmma rocwmma"),
    ("bfloat16 and 8-bit floats", "__nv_bfloat16* nv_bfloat16* __hip_bfloat16* hip_bfloat16 __nv_fp8*"),
    ("asynchronous copies", "memcpy_async make_pipeline pipeline_shared_state aligned_size_t __pipeline_*"),
    ("tiles of more than 32 threads", "block_tile_memory"),
    ("groups of several blocks", "this_cluster cluster_group this_multi_grid multi_grid_group"),
    ("generators other than XORWOW", "curandStateM* curandStateP* curandStateS* curandDirectionVectors* hiprandState*"),
    ("draws other than uniform, normal and log-normal ones", "curand_poisson* curand_discrete* hiprand_poisson*"),
    ("Bessel functions", "j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf cyl_bessel_*"),
    ("asking for a pointer's address space", "__isGlobal __isShared __isConstant __isLocal __cvta_*"),
    ("the extensions of AMD's compiler", "_Float16 __builtin_amdgcn_* __ockl_* __ocml_*"),
    ("libcu++", "cuda"),
    ("Thrust and CUB", "thrust cub hipcub rocprim"),
    (
        "the runtime's API in a kernel",
        "cudaMalloc* cudaFree* cudaMem* cudaDevice* cudaStream* cudaEvent* cudaGraph* cudaGet* cudaPeek* cudaLaunch*",
    ),
];

const OPENCL: [(&str, &str); 2] = [
    ("vectors of halves, of `cl_khr_fp16`", "half2 half3 half4 half8 half16 convert_half* read_imageh write_imageh"),
    (
        "OpenCL C 2.0",
        "work_group_* sub_group_* get_sub_group_* atomic_fetch_* atomic_int atomic_uint enqueue_kernel \
        get_global_linear_id get_local_linear_id",
    ),
];

/// The names that the runtime's header does not bring, by the header that does.
const HEADERS: [(&str, &str); 4] = [
    ("cuda_fp16.h", "half half2 __half* __float2half* __floats2half* __hadd2 __hmul* __hfma*"),
    ("curand_kernel.h", "curand*"),
    ("cooperative_groups.h", "cooperative_groups"),
    ("cuComplex.h", "cuComplex cuFloatComplex cuDoubleComplex make_cu*"),
];

impl<'u> Sema<'u> {
    pub fn unknown(&self, segment: &Segment<'u>, what: &str) -> Diagnostic {
        let (at, name) = (segment.at, segment.text);
        let is_listed = |listed: &str| listed.strip_suffix('*').map_or(listed == name, |start| name.starts_with(start));
        let find = |table: &[(&'static str, &str)]| {
            table.iter().find(|(_, names)| names.split(' ').any(is_listed)).map(|row| row.0)
        };
        let before = self.cursor(&(at.index.saturating_sub(2)..at.index));
        match (find(if self.is_opencl() { &OPENCL } else { &CUDA }), before.peek(), before.peek_ahead(1)) {
            (Some(feature), ..) => at.unsupported(format_args!("{feature} (`{name}`)")),
            (None, "cuda", "::") => at.unsupported(format_args!("libcu++ (`cuda::{name}`)")),
            (None, "std", "::") => at.unsupported(format_args!("`std::{name}` in a kernel")),
            _ => {
                let error = self.unit.with_missing_includes(at.error(format!("unknown {what} `{name}`")));
                match find(&HEADERS).filter(|_| !self.is_opencl()) {
                    Some(header) => error.with_note(format!("names like it are declared in <{header}>")),
                    None => error,
                }
            }
        }
    }
}
