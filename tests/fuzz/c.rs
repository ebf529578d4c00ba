//! The preprocessor alone, and the whole C compiler up to a pipeline.

use texfetch::Source;

use crate::campaign::Campaign;
use crate::corpus::{Input, files, literals};
use crate::mutate::Words;

const KERNEL_FOLDERS: [&str; 3] = ["examples", "benches/jobs", "tests/fuzz/jobs"];
const EXTENSIONS: [&str; 3] = ["cu", "hip", "cl"];

const DIRECTIVES: Words = Words {
    classes:
        "define undef if ifdef ifndef elif elifdef elifndef else endif include include_next pragma line error warning
        defined __has_include __has_attribute __has_builtin _Pragma __VA_ARGS__ __VA_OPT__ __LINE__ __FILE__ __COUNTER__
        + - * / % << >> < > <= == != & | ^ && || ! ~ ? : , ## # ...
        once pack push pop push_macro pop_macro unroll",
    phrases: r#"¶#define $ $ $¶
        ¶#define $($, ...) $ ## $ #$ __VA_OPT__(, $ ##) __VA_ARGS__¶
        ¶#define $(a, b) a ## b $(b, a) #a $(¶
        ¶#define $(...) $(__VA_ARGS__, ## __VA_ARGS__) #__VA_OPT__($)¶
        ¶#undef $¶
        ¶#if $ / $ << 64 % -1 ? '\377' : defined($)¶
        ¶#if (-9223372036854775807 - 1) / -1 > 0x1ull >> -1¶ $ ¶#elif $($)¶#else¶#endif¶
        ¶#if __has_include(<$>) || __has_include($)¶
        ¶#endif¶
        ¶#include $¶
        ¶#include __FILE__¶
        ¶#include "self.h"¶
        ¶#include <cuda_fp16.h>¶
        ¶#line 4294967295 "$"¶
        ¶#pragma pack(push, $, 2)¶
        ¶#pragma push_macro("$")¶
        ¶#pragma pop_macro("$")¶
        _Pragma("pack($)") _Pragma(#$)
        $($($, $), ($, $))
        R"$(¶)$" u8"\x$" L'\u12' 1'0e+$ %: <:
        \¶ /\¶* $ *\¶/ //\¶"#,
};

const CODE: Words = Words {
    classes:
        "int unsigned float double char short long bool void auto size_t uchar half float2 float3 float4 int2 int4 \
            uchar4 double2 long2 float16 cudaTextureObject_t cudaSurfaceObject_t image2d_t sampler_t dim3
        const volatile static extern constexpr inline typedef mutable __shared__ __constant__ __device__ __global__ \
            global local constant private
        + - * / % << >> < > <= >= == != & | ^ && || , = += -= *= /= %= <<= >>= &= |= ->
        ++ -- ! ~ sizeof alignof decltype
        struct class union enum namespace typename
        if while switch for
        break continue return
        x y z w xy xx lo hi s7
        n true false nullptr this threadIdx 0u 1ll 2.5f 'a' \"text\"
        tex1D tex2D tex3D tex1Dfetch tex2DLod tex2Dgather tex2DLayered texCubemap surf2Dread surf2Dwrite
        read_imagef read_imagei read_imageui write_imagef get_image_width
        min max pow fmod abs sqrt clamp atomicAdd atomicCAS atomicExch __shfl_sync __ballot_sync printf assert",
    phrases: r#"$ = $;
        $[$] = $[$];
        *$ += $ ? $ : $;
        auto& $ = $; auto* q = &$;
        auto q = $; q = {};
        if ($) return;
        if ($) break;
        if ($) continue;
        for (int i = 0; i < $; i++)
        for (auto& q : $) $ = q;
        while ($--)
        do { $++; } while ($);
        switch ($) { case 0: $++; default: break; case $: return; }
        __syncthreads();
        barrier(CLK_LOCAL_MEM_FENCE);
        printf("%d %s %f %v2d %*ld\n", $, $, $);
        $ = *($*)&$;
        $ = ((char*)&$)[$];
        $ = sizeof($) + $($);
        $ = [&](auto q) { return q + $; }($);
        $ q[$] = {$, $};
        $ q{$}; q.$ = $;
        struct Q : $ { $ q[2]; };
        union { $ q; $ r; };
        using Q = decltype($);
        static_assert($, "");
        template <class $, int $ = 1>
        __attribute__((aligned(16))) alignas($)
        atomicAdd(&$, $);"#,
};

#[test]
fn preprocessor() {
    let mut originals = literals(&["src/lang/c/preprocess", "tests/c"]);
    originals.iter_mut().for_each(|input| input.path = "test.cu".into());
    originals.extend(files(&KERNEL_FOLDERS, &EXTENSIONS));
    originals.retain(|input| input.text.contains('#'));
    Campaign { name: "preprocessor", originals, words: DIRECTIVES, inputs_per_round: 40 }.run(|gpu, input| {
        gpu.load(source(input).header("self.h", &input.text))?;
        Ok(())
    });
}

#[test]
fn compiler() {
    let originals = [kernels_of_tests(), files(&KERNEL_FOLDERS, &EXTENSIONS)].concat();
    Campaign { name: "compiler", originals, words: CODE, inputs_per_round: 30 }.run(|gpu, input| {
        let module = gpu.load(source(input))?;
        for name in module.kernel_names().take(3) {
            let arguments = if module.is_template(name) { "<float>" } else { "" };
            let kernel = module.kernel(&format!("{name}{arguments}"))?;
            if !(gpu.capabilities().is_software() && may_have_huge_array(&input.text)) {
                kernel.check()?;
            }
        }
        Ok(())
    });
}

/// One that is still within the limit. lavapipe's time to compile it grows with its square, to minutes.
fn may_have_huge_array(text: &str) -> bool {
    let length = |rest: &str| rest.split(']').next()?.trim().parse::<u32>().ok();
    text.split('[').filter_map(length).any(|length| (1 << 14..=1 << 18).contains(&length))
}

fn source(input: &Input) -> Source {
    Source::text(&input.path.to_string_lossy(), &input.text).include_dir(input.path.parent().unwrap())
}

/// The whole kernels in `tests/c`, and a kernel for each line of its tables of facts.
fn kernels_of_tests() -> Vec<Input> {
    let mut kernels = Vec::new();
    for [declarations, Input { path, text }] in literals(&["tests/c"]).array_windows() {
        let is_opencl = path.ends_with("opencl.rs") || text.contains("kernel void");
        let (head, global) = if is_opencl { ("kernel", "global") } else { ("__global__", "") };
        let mut add = |text| {
            let extension = if is_opencl { "cl" } else { ["cu", "hip"][kernels.len() % 2] };
            kernels.push(Input { path: format!("test.{extension}").into(), text });
        };
        if text.contains(head) {
            add(text.clone());
        } else if text.starts_with('\n') {
            let declarations = Some(&*declarations.text).filter(|text| text.contains(';')).unwrap_or_default();
            for fact in text.replace("\n            ", " ").lines().skip(1) {
                let (statements, condition) = fact.split_once("=> ").unwrap_or(("", fact));
                add(format!(
                    "{declarations}\n{head} void k({global} int* memory, int n, int z, int t, int size, float x) {{ \
                    {statements} *memory = {condition}; }}"
                ));
            }
        }
    }
    kernels
}
