//! The built-in headers other than math: halves, complex numbers and cuRAND.

use texfetch::{Result, f16};

use crate::facts::{hold, hold_in};
use crate::{devices, kernel};

#[test]
fn halves_round_to_even_after_each_operation() {
    let facts = "
        sizeof(__half) == 2 && sizeof(__half2) == 4 && alignof(half2) == 4
        __half_as_ushort(__float2half(x)) == 0x3c00 && __half2float(__ushort_as_half(0xc000 * n)) == -2
        (float)__float2half(2049 * x) == 2048 && (float)__float2half(2051 * x) == 2052
        (float)__float2half_rz(2051 * x) == 2050 && (float)__float2half_ru(2049 * x) == 2050
        __hisinf(__float2half(65520 * x)) && (float)__float2half(65519 * x) == 65504 && __hisnan(__float2half(NAN * x))
        __half_as_ushort(__float2half(0x1p-24f * x)) == 1 && __half2float(__ushort_as_half(n)) == 0x1p-24f
        half a = 2048 * x, b = x; a += b; => (float)(a + b) == 2048 && a > b && (float)-b == -1
        half a = 3 * x; => (float)__hfma(a, a, a) == 12 && (float)__hdiv(a, a) == 1 && __half2int_rn(a) == 3
        half2 a = __floats2half2_rn(x, 2); float2 b = __half22float2(__hmul2(a, a) + a); => b.x == 2 && b.y == 6
        half2 a = __floats2half2_rn(x, 2); => __low2float(a) == 1 && __high2float(a) == 2 && (float)a.y == 2
        memory[0] = -1; ((half*)memory)[n] = 1.0f; => memory[0] == 0x3c00ffff
        ";
    hold("#include <cuda_fp16.h>", facts);
    hold_in("facts.hip", "#include <hip/hip_fp16.h>", "half a = x; => __half2float(a + a) == 2");
}

#[test]
fn halves_pass_as_arguments_and_in_buffers() -> Result<()> {
    let text = "#include <cuda_fp16.h>
        __global__ void k(half* values, half gain) { values[threadIdx.x] *= gain; }";
    for gpu in devices() {
        let values = gpu.upload(&[1.0, -3.0, 0.1, 9.0].map(f16::from_f32))?;
        kernel(gpu, text)?.launch([1], [3], (&values, f16::from_f32(0.5)))?;
        assert_eq!(values.read()?, [0.5, -1.5, 0.05, 9.0].map(f16::from_f32));
    }
    Ok(())
}

#[test]
fn complex_numbers_constants_and_small_intrinsics() {
    hold(
        "#include <cuComplex.h>
        #include <math_constants.h>
        #include <cfloat>
        #include <cstdint>
        #include <algorithm>",
        "
        cuComplex a = make_cuComplex(3 * x, 4), b = cuCmulf(a, cuConjf(a)); => cuCrealf(b) == 25 && cuCabsf(a) == 5
        cuDoubleComplex a = make_cuDoubleComplex(x, 2); => cuCimag(cuCadd(a, a)) == 4
        CUDART_PI_F == 3.14159265f && isinf(CUDART_INF_F) && FLT_EPSILON == 0x1p-23f && UINT16_MAX == 65535
        std::min(n, 2) == 1 && std::max(x, 2.0f) == 2 && std::abs(-x) == 1 && sizeof(std::uint8_t) == 1
        memory[1] = 5; => __ldg(memory + n) == 5 && __popc(255 * n) == 8 && __clz(z) == 32 && __brev(n) == 1u << 31
        ",
    );
}

/// Marsaglia's XORWOW, seeded as `curand_init` seeds its first subsequence.
fn xorwow(seed: u64) -> impl Iterator<Item = u32> {
    let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
    let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
    let mut counter = low.wrapping_add(high).wrapping_add(6_615_241);
    let [a, c, e] = [(low, 123_456_789), (high, 521_288_629), (low, 5_783_321)].map(|(a, b)| a.wrapping_add(b));
    let mut words = [a, 362_436_069 ^ low, c, 88_675_123 ^ high, e];
    std::iter::repeat_with(move || {
        let [oldest, b, c, d, newest] = words;
        let mixed = oldest ^ oldest >> 2;
        words = [b, c, d, newest, newest ^ newest << 4 ^ mixed ^ mixed << 1];
        counter = counter.wrapping_add(362_437);
        words[4].wrapping_add(counter)
    })
}

#[test]
fn curand_draws_xorwow_from_any_offset_and_keeps_its_state_in_memory() -> Result<()> {
    let text = "#include <hiprand/hiprand_kernel.h>
        __global__ void seed(curandState* states, unsigned long long seed) {
            curand_init(seed, 0, 1001 * threadIdx.x, states + threadIdx.x);
        }
        __global__ void draw(hiprandState* states, unsigned* out) {
            out[threadIdx.x] = hiprand(&states[threadIdx.x]);
        }";
    let seed = 0x1234_5678_9abc_def0_u64;
    for gpu in devices() {
        let (module, states, out) = (crate::cuda(gpu, text)?, gpu.alloc::<u8>(48 * 4)?, gpu.alloc::<u32>(4)?);
        module.kernel("seed")?.launch([1], [4], (&states, seed))?;
        for round in 0..2 {
            module.kernel("draw")?.launch([1], [4], (&states, &out))?;
            assert_eq!(out.read()?, Vec::from_iter(xorwow(seed).skip(round).step_by(1001).take(4)));
        }
    }
    Ok(())
}

#[test]
fn curand_subsequences_have_their_distributions() -> Result<()> {
    let text = "#include <curand_kernel.h>
        __global__ void k(float2* out) {
            curandState state;
            curand_init(7, threadIdx.x, 0, &state);
            for (int i = 0; i < 256; i++) out[256 * threadIdx.x + i] = {curand_uniform(&state), curand_normal(&state)};
        }";
    for gpu in devices() {
        let out = gpu.alloc::<[f32; 2]>(64 * 256)?;
        kernel(gpu, text)?.launch([1], [64], (&out,))?;
        let draws = out.read()?;
        let mean = |of: fn(&[f32; 2]) -> f32| draws.iter().map(of).sum::<f32>() / draws.len() as f32;
        assert!(draws.iter().all(|&[uniform, _]| uniform > 0.0 && uniform <= 1.0) && draws[0] != draws[256]);
        // Each bound is four standard errors.
        assert!((mean(|draw| draw[0]) - 0.5).abs() < 0.009 && mean(|draw| draw[1]).abs() < 0.032);
        assert!((mean(|draw| draw[1] * draw[1]) - 1.0).abs() < 0.045);
    }
    Ok(())
}

#[test]
fn the_compilers_own_names_for_library_functions() {
    hold(
        "",
        "
        __builtin_fabsf(-x) == 1 && __builtin_sqrt(4.0 * x) == 2 && __builtin_isnan(__builtin_nanf(\"\"))
        __builtin_inff() > FLT_MAX && __builtin_huge_val() > DBL_MAX && __finitef(x) && !__isnanf(x)
        __builtin_popcountll(~0ull * n) == 64 && __builtin_clzll(n) == 63 && __builtin_ctzll((long)n << 40) == 40
        __builtin_bswap32(0x11223344 * n) == 0x44332211
        int bits; __builtin_memcpy(&bits, &x, 4); => bits == 0x3f800000
        ",
    );
}

#[test]
fn small_algorithms_and_traits_of_enums() {
    hold(
        "#include <algorithm>
        enum class Mode : short { first };
        namespace std { template <> struct numeric_limits<Mode> { static constexpr int digits = 1; }; }",
        "
        std::min({3, n, 2}) == 1 && std::max({x, 4.0f, 2.0f}) == 4 && std::minmax(2, n).second == 2
        int a[3], b[3]; std::fill(std::begin(a), std::end(a), n); std::copy(a, a + 3, b); => b[2] * std::size(b) == 3
        int a = n; => std::exchange(a, 5) == 1 && a == 5
        std::numeric_limits<Mode>::digits == 1 && std::numeric_limits<int>::digits == 31
        std::is_enum_v<Mode> && !std::is_enum_v<int> && sizeof(std::underlying_type_t<Mode>) == 2
        std::is_integral_v<long long> && std::is_signed_v<int8_t> && std::numeric_limits<long long>::digits == 63
        (std::is_same_v<std::make_unsigned_t<long long>, unsigned long long>) && !(std::is_same_v<long, long long>)
        ",
    );
}
