//! Names that mean nothing here. Those that CUDA and HIP have are valid code, and are refused by their feature.

use super::Sema;
use crate::lang::Diagnostic;
use crate::lang::c::syntax::Segment;

/// Each feature, with its names. A `*` stands for any ending.
const FEATURES: [(&str, &str); 12] = [
    ("the GPU's clock", "clock clock64 wall_clock64"),
    ("allocating memory in a kernel", "malloc free alloca"),
    ("tensor cores", "nvcuda wmma rocwmma"),
    ("bfloat16 and 8-bit floats", "__nv_bfloat16* nv_bfloat16* __hip_bfloat16* hip_bfloat16 __nv_fp8*"),
    ("asynchronous copies", "memcpy_async make_pipeline pipeline_shared_state aligned_size_t __pipeline_*"),
    ("tiles of more than 32 threads", "block_tile_memory"),
    ("groups of several blocks", "this_cluster cluster_group this_multi_grid multi_grid_group"),
    ("generators other than XORWOW", "curandStateM* curandStateP* curandStateS* curandDirectionVectors* hiprandState*"),
    ("draws other than uniform, normal and log-normal ones", "curand_poisson* curand_discrete* hiprand_poisson*"),
    ("libcu++", "cuda"),
    ("Thrust and CUB", "thrust cub hipcub rocprim"),
    (
        "the runtime's API in a kernel",
        "cudaMalloc* cudaFree* cudaMem* cudaDevice* cudaStream* cudaEvent* cudaGraph* cudaGet* cudaPeek* cudaLaunch*",
    ),
];

impl<'u> Sema<'u> {
    pub fn unknown(&self, segment: &Segment<'u>, what: &str) -> Diagnostic {
        let (at, name) = (segment.at, segment.text);
        let is_listed = |listed: &str| listed.strip_suffix('*').map_or(listed == name, |start| name.starts_with(start));
        let feature = FEATURES.iter().find(|(_, names)| names.split(' ').any(is_listed)).map(|&(feature, _)| feature);
        match feature.filter(|_| !self.is_opencl()) {
            Some(feature) => at.unsupported(format_args!("{feature} (`{name}`)")),
            None if self.is_in_cuda_namespace(segment) => at.unsupported(format_args!("libcu++ (`cuda::{name}`)")),
            None => self.unit.with_missing_includes(at.error(format!("unknown {what} `{name}`"))),
        }
    }

    fn is_in_cuda_namespace(&self, segment: &Segment<'u>) -> bool {
        let before = self.cursor(&(segment.at.index.saturating_sub(2)..segment.at.index));
        (before.peek(), before.peek_ahead(1)) == ("cuda", "::")
    }
}
