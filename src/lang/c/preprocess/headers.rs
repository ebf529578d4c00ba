//! texfetch's own headers, and the names of the headers that they stand in for.

use crate::lang::c::source::Language;

/// A header in `include/`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BuiltIn {
    Assert,
    Common,
    Complex,
    Cuda,
    CudaMath,
    CudaTexture,
    CudaThreads,
    Groups,
    Half,
    Math,
    MathDouble,
    OpenCl,
    OpenClImage,
    OpenClMath,
    Ptx,
    Random,
    Std,
}

impl BuiltIn {
    pub fn name_and_text(self) -> (&'static str, &'static str) {
        macro_rules! header {
            ($name:literal) => {
                (concat!("<texfetch>/", $name), include_str!(concat!("../include/", $name)))
            };
        }
        match self {
            Self::Assert => header!("assert.h"),
            Self::Common => header!("common.h"),
            Self::Complex => header!("complex.h"),
            Self::Cuda => header!("cuda.h"),
            Self::CudaMath => header!("cuda_math.h"),
            Self::CudaTexture => header!("cuda_texture.h"),
            Self::CudaThreads => header!("cuda_threads.h"),
            Self::Groups => header!("groups.h"),
            Self::Half => header!("half.h"),
            Self::Math => header!("math.h"),
            Self::MathDouble => header!("math_double.h"),
            Self::OpenCl => header!("opencl.h"),
            Self::OpenClImage => header!("opencl_image.h"),
            Self::OpenClMath => header!("opencl_math.h"),
            Self::Ptx => header!("ptx.h"),
            Self::Random => header!("random.h"),
            Self::Std => header!("std.h"),
        }
    }

    /// What an `#include` of `name` reads.
    pub fn standing_in_for(name: &str) -> Option<Self> {
        let in_std = name.strip_prefix("cuda/std/").unwrap_or(name);
        Some(match name {
            "cuda_fp16.h" | "cuda_fp16.hpp" | "hip/hip_fp16.h" | "mma.h" => Self::Half,
            "curand_kernel.h" | "hiprand_kernel.h" | "hiprand/hiprand_kernel.h" => Self::Random,
            "cooperative_groups.h" | "cooperative_groups/reduce.h" | "cooperative_groups/scan.h" => Self::Groups,
            "hip/hip_cooperative_groups.h" => Self::Groups,
            "cuComplex.h" | "hip/hip_complex.h" | "cufft.h" | "cufftXt.h" => Self::Complex,
            "assert.h" | "cassert" => Self::Assert,
            _ if matches!(in_std, "type_traits" | "limits" | "utility" | "algorithm" | "array") => Self::Std,
            _ => return None,
        })
    }
}

pub(super) fn always_read(language: Language) -> impl Iterator<Item = BuiltIn> {
    let own: &[_] = match language {
        Language::OpenCl => &[BuiltIn::OpenCl, BuiltIn::OpenClMath, BuiltIn::OpenClImage],
        _ => &[BuiltIn::Cuda, BuiltIn::CudaMath, BuiltIn::CudaTexture, BuiltIn::CudaThreads, BuiltIn::Ptx],
    };
    [BuiltIn::Common, BuiltIn::Math, BuiltIn::MathDouble].into_iter().chain(own.iter().copied())
}

/// What the headers test, and the operators that a macro can play. The date is fixed, so that builds repeat.
pub(super) fn predefined(language: Language) -> String {
    let dialect = match language {
        Language::OpenCl => "opencl",
        Language::Cuda => "cuda",
        _ => "hip",
    };
    format!(
        r#"#define __TEXFETCH__ 1
#define __tf_{dialect} 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define _Pragma(...)
#define __has_attribute(...) 0
#define __has_builtin(...) 0
#define __has_cpp_attribute(...) 0
#define __has_extension(...) 0
#define __has_feature(...) 0
"#
    )
}

/// Each is `name.h`, and `cname` in C++.
const C: &str = "complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg \
    stdatomic stdbool stddef stdint stdio stdlib string tgmath time uchar wchar wctype";
const CPP: &str = "any atomic bit bitset charconv chrono codecvt compare complex concepts condition_variable deque \
    exception execution filesystem format forward_list fstream functional future initializer_list iomanip ios iosfwd \
    iostream istream iterator list locale map memory mutex new numbers numeric optional ostream queue random ranges \
    ratio regex set shared_mutex span sstream stack stdexcept streambuf string string_view system_error thread tuple \
    typeindex typeinfo unordered_map unordered_set valarray variant vector version";
/// Each is `name.h`, as in the next list.
const SYSTEM: &str = "alloca conio direct dirent dlfcn fcntl getopt libgen malloc memory omp pthread sched semaphore \
    strings tchar unistd windows Windows";
const RUNTIME: &str = "builtin_types channel_descriptor cuda cuda_bf16 cuda_device_runtime_api cuda_gl_interop \
    cuda_profiler_api cuda_runtime cuda_runtime_api cuda_surface_types cuda_texture_types curand \
    device_atomic_functions device_double_functions device_functions device_launch_parameters device_types \
    driver_functions driver_types host_config host_defines library_types math_constants math_functions nvrtc \
    opencl-c opencl-c-base sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics sm_32_intrinsics \
    sm_35_intrinsics surface_functions surface_indirect_functions surface_types texture_fetch_functions \
    texture_indirect_functions texture_types vector_functions vector_types";
const PREFIXES: [&str; 7] =
    ["hip/hip_", "hip/amd_detail/", "hip/hcc_detail/", "cuda/std/", "cooperative_groups/", "crt/", "CL/cl"];
/// A project can have such folders too, but it includes from them with quotes.
const FOLDERS: [&str; 7] = ["hip/", "sys/", "bits/", "arpa/", "netinet/", "CL/", "OpenCL/"];

/// Whether `name` belongs to a language, a system or a runtime. A kernel finds what it needs of those built in.
pub(super) fn is_standard(name: &str, is_quoted: bool) -> bool {
    let lists = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_listed = match name.strip_suffix(".h") {
        Some(stem) => lists(C, stem) || lists(SYSTEM, stem) || lists(RUNTIME, stem.trim_start_matches("hip/")),
        None => lists(CPP, name.trim_start_matches("cuda/")) || name.strip_prefix('c').is_some_and(|c| lists(C, c)),
    };
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    is_listed || starts_with_any(&PREFIXES) || (!is_quoted && starts_with_any(&FOLDERS))
}
