//! Finding a kernel by its name, and giving it arguments that are checked against its signature.

use bytemuck::{Pod, Zeroable};
use texfetch::{Argument, Result, TextureDesc};

use crate::{assert_refused, cuda, devices, kernel, output, own_devices, row_texture};

#[test]
fn kernel_names_resolve_in_their_own_namespace() -> Result<()> {
    let text = "extern \"C\" __global__ void __launch_bounds__(64) plain(int* out) { *out = 1; }
        namespace a {
            enum Mode { slow = 2, fast };
            struct Wide { char bytes[40]; };
            template <Mode mode, class T = int> __global__ void only(int* out) { *out = mode + sizeof(T); }
            __global__ void twice(int* out) { *out = 4; }
        }
        namespace b::c { static __global__ void twice(int* out) { *out = 5; } }
        template <int N> __global__ void number(int* out) { *out = N; }
        template <> __global__ void number<0>(int* out) { *out = 99; }
        #define SIX 6
        __device__ void helper(int* out) {}";
    let names = [
        ("plain", 1),
        ("::plain", 1),
        ("a::only<a::slow>", 6),
        ("only<fast, Wide>", 43),
        ("only< Mode::fast , unsigned long long >", 11),
        ("a::twice", 4),
        ("b::c::twice", 5),
        ("c::twice", 5),
        ("number<-(1 << 3)>", -8),
        ("number<SIX>", 6),
        ("number<0>", 99),
    ];
    for gpu in devices() {
        let module = cuda(gpu, text)?;
        assert_eq!(Vec::from_iter(module.kernel_names()), ["plain", "a::only", "a::twice", "b::c::twice", "number"]);
        assert!(module.is_template("only") && !module.is_template("plain"));
        let run = |name| output::<i32>(gpu, &module.kernel(name)?, 1, &[]);
        for (name, expected) in names {
            assert_eq!(run(name)?, [expected], "{name}");
        }
        assert_refused(run("twice"), &["a::twice", "b::c::twice"]);
        assert_refused(run("helper"), &["`helper`", "plain"]);
        assert_refused(run("number"), &["number"]);
        assert_refused(run("number<float>"), &["number"]);
        assert_refused(run("number<1"), &[]);
        assert_refused(run(""), &[]);
    }
    Ok(())
}

#[test]
fn arguments_settle_overloads_and_deduce_types() -> Result<()> {
    let text = "__global__ void which(int* out, float) { *out = 1; }
        __global__ void which(int* out, int) { *out = 2; }
        __global__ void which(int* out, const float*) { *out = 3; }
        __global__ void which(int* out, const uchar4*) { *out = 4; }
        __global__ void which(int* out, cudaTextureObject_t, int = 0) { *out = 5; }
        template <class T> __global__ void size(int* out, const T* in) { *out = sizeof(T); }
        template <int N, class T> __global__ void scaled(int* out, T value) { *out = N * value / 2 * 2; }";
    for gpu in devices() {
        let module = cuda(gpu, text)?;
        let cases: [(_, Argument, _); 9] = [
            ("which", 1.0_f32.into(), 1),
            ("which", 1.into(), 2),
            ("which", (&gpu.alloc::<f32>(1)?).into(), 3),
            ("which", (&gpu.alloc::<[u8; 4]>(1)?).into(), 4),
            ("size", (&gpu.alloc::<i16>(1)?).into(), 2),
            ("size", (&gpu.alloc::<[f32; 4]>(1)?).into(), 16),
            ("scaled<3>", 1.into(), 2),
            ("scaled<3>", 1.0_f32.into(), 3),
            ("which", row_texture(gpu, &[0.0])?.into(), 5),
        ];
        for (name, argument, expected) in cases {
            let case = format!("{name} of {argument:?}");
            assert_eq!(output::<i32>(gpu, &module.kernel(name)?, 1, &[argument])?, [expected], "{case}");
        }
    }
    Ok(())
}

#[test]
fn numbers_of_every_width_arrive_whole() -> Result<()> {
    let text = "enum class Mode : short { off, on };
        __global__ void k(double* out, char a, unsigned short b, bool c, long long d, double e, float f, Mode g,
            uchar3 h) {
            double all[] = {(double)a, (double)b, (double)c, (double)d, e, f, (double)(g == Mode::on), (double)h.z};
            for (double value : all) *out++ = value;
        }";
    for gpu in devices() {
        let out = gpu.alloc::<f64>(8)?;
        kernel(gpu, text)?.launch([1], [1], (&out, -128, 65_535, true, -(1_i64 << 52) - 1, 0.1, 3, 1, [1, 2, 255]))?;
        assert_eq!(out.read()?, [-128.0, 65_535.0, 1.0, -4_503_599_627_370_497.0, 0.1, 3.0, 1.0, 255.0]);
    }
    Ok(())
}

const STRUCTS: &str = "struct Inner { short a; float3 b; };
    struct Outer { char tag; Inner inner; double scale; float* data; cudaTextureObject_t texture; int unused[2]; };
    __global__ void numbers(float* out, Outer o) { o.tag++; *out = o.tag + o.inner.a + o.inner.b.z * o.scale; }
    __global__ void handles(float* out, Outer o) { *out = o.data[1] + tex1D<float>(o.texture, 0); }";

#[test]
fn structs_are_given_as_lists_by_field_name_or_as_bytes() -> Result<()> {
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Outer {
        tag: [i8; 4],
        a: [i16; 2],
        b: [f32; 3],
        padding: u32,
        scale: f64,
        rest: [u64; 3],
    }
    for gpu in devices() {
        let (module, data, texture) = (cuda(gpu, STRUCTS)?, gpu.upload(&[0.0_f32, 7.0])?, row_texture(gpu, &[30.0])?);
        let run =
            |name, argument: &Argument| output::<f32>(gpu, &module.kernel(name)?, 1, std::slice::from_ref(argument));
        let list = Argument::from((1, (-20, [0, 0, 3]), 0.5, &data, &texture, [0, 0]));
        let inner = Argument::fields([("b", Argument::fields([("z", 3.into())])), ("a", (-20).into())]);
        let numbers = Argument::fields([("scale", 0.5.into()), ("tag", 1.into()), ("inner", inner)]);
        let handles = Argument::fields([("data", (&data).into()), ("texture", (&texture).into())]);
        let bytes = Outer { tag: [1, 9, 9, 9], a: [-20, 9], b: [0.0, 0.0, 3.0], padding: 9, scale: 0.5, rest: [9; 3] };
        for argument in [&list, &numbers, &Argument::pod(&bytes)] {
            assert_eq!(run("numbers", argument)?, [-16.5], "{argument:?}");
        }
        assert_eq!([run("handles", &list)?, run("handles", &handles)?], [[37.0]; 2]);
        assert_refused(run("handles", &numbers), &["needs an argument", "`o."]);
        assert_refused(run("handles", &Argument::pod(&bytes)), &["needs an argument", "`o."]);
        assert_refused(run("numbers", &handles), &["needs an argument", "o."]);
        assert_refused(run("numbers", &Argument::fields([("scael", 1.into())])), &["`scael`", "scale"]);
        assert_refused(run("numbers", &Argument::pod(&[0_u32; 3])), &["`Outer`", "12 bytes"]);
        assert_refused(run("numbers", &(1, 2).into()), &["`o`", "`Outer`"]);
    }
    Ok(())
}

#[test]
fn a_large_struct_is_indexed_at_run_time() -> Result<()> {
    let text = "struct Table { int values[1000]; };
        __global__ void k(int* out, Table table, int i) {
            table.values[i - 1] += 1; *out = table.values[i] + table.values[998];
        }";
    for gpu in devices() {
        let table = Argument::from((Vec::from_iter(0..1000),));
        assert_eq!(output::<i32>(gpu, &kernel(gpu, text)?, 1, &[table, 999.into()])?, [1998]);
    }
    Ok(())
}

#[test]
fn arguments_go_by_name_and_unused_ones_can_be_left_out() -> Result<()> {
    let text = "__global__ void k(int* out, float* unused, int value) { *out = value; }";
    for gpu in devices() {
        let (kernel, out) = (kernel(gpu, text)?, gpu.alloc::<i32>(1)?);
        kernel.bind("value", 5).bind("out", &out).block([1]).launch([1])?;
        assert_eq!(out.read()?, [5]);
        assert_refused(kernel.bind("out", &out).block([1]).launch([1]), &["needs an argument", "`value`"]);
        assert_refused(kernel.bind("valeu", 5).block([1]).launch([1]), &["`valeu`", "value"]);
        assert_refused(kernel.bind("value", 5).bind("out", &out).launch([1]), &["needs a block"]);
    }
    Ok(())
}

#[test]
fn wrong_counts_and_types_are_refused() -> Result<()> {
    let text = "__global__ void k(float* out, unsigned char level, float2 at, cudaTextureObject_t tex) {
        *out = level + tex2D<float>(tex, at.x, at.y);
    }";
    let [gpu, other] = devices();
    let (kernel, out, array) = (kernel(gpu, text)?, gpu.alloc::<f32>(1)?, gpu.alloc_array::<i32>([1, 1])?);
    let right: [Argument; 4] = [(&out).into(), 1.into(), [0, 0].into(), row_texture(gpu, &[1.0])?.into()];
    kernel.launch([1], [1], right.clone())?;
    assert_refused(kernel.launch([1], [1], &right[..3]), &["takes 4 arguments", "not 3"]);
    let cases: [(usize, Argument, &[&str]); 11] = [
        (0, 1.5.into(), &["`out`", "float", "1.5"]),
        (0, (&gpu.alloc::<i32>(1)?).into(), &["`out`", "i32"]),
        (0, (&array).into(), &["`out`", "an array"]),
        (0, (&other.alloc::<f32>(1)?).into(), &["another device"]),
        (1, 256.into(), &["`level`", "256"]),
        (1, (-1).into(), &["`level`", "-1"]),
        (1, 0.5.into(), &["`level`", "0.5"]),
        (2, [1, 2, 3].into(), &["`at`", "float2"]),
        (3, (&out).into(), &["`tex`", "memory"]),
        (3, gpu.surface(&array)?.into(), &["`tex`", "a surface"]),
        (3, gpu.texture(&array, &TextureDesc::default())?.into(), &["`tex`", "i32"]),
    ];
    for (index, wrong, words) in cases {
        let mut arguments = right.clone();
        arguments[index] = wrong;
        assert_refused(kernel.launch([1], [1], arguments), words);
    }
    Ok(())
}

#[test]
fn new_sizes_and_values_compile_nothing() -> Result<()> {
    let text = "__global__ void k(float* out, size_t pitch, cudaTextureObject_t t, int width, int height, float gain) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x < width && y < height) ((float*)((char*)out + y * pitch))[x] = gain * tex2D<float>(t, x, y);
    }";
    for gpu in &own_devices(&Default::default()) {
        let (kernel, mut compiled) = (kernel(gpu, text)?, Vec::new());
        for [width, height] in [[20_u32, 9], [33, 17], [1, 1], [300, 70], [64, 64]] {
            let texels = Vec::from_iter((0..width * height).map(|i| i as f32));
            let texture = gpu.texture(&gpu.upload_array([width, height], &texels)?, &TextureDesc::default())?;
            let (out, before) = (gpu.alloc_pitched::<f32>(width, height)?, gpu.statistics().pipelines_compiled);
            let arguments = (&out, out.pitch(), texture, width, height, height);
            kernel.launch([width.div_ceil(16), height.div_ceil(16)], [16, 16], arguments)?;
            compiled.push(gpu.statistics().pipelines_compiled - before);
            assert!(out.read()?.into_iter().eq(texels.iter().map(|texel| texel * height as f32)));
        }
        assert_eq!(compiled[1..], [0; 4]);
    }
    Ok(())
}

#[test]
fn the_wgsl_of_a_launch_is_valid_and_keeps_the_names() -> Result<()> {
    let text = "__global__ void k(float* picture, int turns) {
        float brightness = 1;
        for (int turn = 0; turn < turns; turn++) brightness *= picture[turn];
        *picture = brightness;
    }";
    for gpu in devices() {
        let (kernel, picture) = (kernel(gpu, text)?, gpu.upload(&[2.0_f32, 3.0])?);
        for wgsl in [kernel.with((&picture, 2)).block([1]).wgsl([1])?, kernel.check()?] {
            naga::front::wgsl::parse_str(&wgsl).unwrap();
            assert!(["@compute", "brightness", "picture", "turn"].iter().all(|word| wgsl.contains(word)), "{wgsl}");
        }
        assert_eq!(picture.read()?, [2.0, 3.0]);
    }
    Ok(())
}

#[test]
fn buffers_of_doubles_longs_and_halves_deduce_their_type() -> Result<()> {
    let text = "#include <cuda_fp16.h>
        template <class T> __global__ void k(int* out, const T* in) { *out = 10 * sizeof(T) + (int)*in; }";
    for gpu in devices() {
        let run = |buffer: Argument| output::<i32>(gpu, &kernel(gpu, text)?, 1, &[buffer]);
        assert_eq!(run((&gpu.upload(&[1.0_f64])?).into())?, [81]);
        assert_eq!(run((&gpu.upload(&[2_i64])?).into())?, [82]);
        assert_eq!(run((&gpu.upload(&[texfetch::f16::ONE])?).into())?, [21]);
    }
    Ok(())
}

#[test]
fn integers_that_are_used_as_pointers_and_handles_take_those() -> Result<()> {
    let text = "__global__ void k(CUdeviceptr out, unsigned long long texture, size_t offset) {
        for (size_t i = 0; i < 8; i += offset) *(float*)(out + offset + i) = tex1D<float>(texture, 1.5f - i);
    }";
    for gpu in devices() {
        let rest = [row_texture(gpu, &[3.0, 7.0])?.into(), 4.into()];
        assert_eq!(output::<f32>(gpu, &kernel(gpu, text)?, 3, &rest)?, [0.0, 7.0, 3.0]);
    }
    let swapping =
        "__global__ void k(CUdeviceptr a, CUdeviceptr b) { for (int i = 0; i < 2; ++i) { *(int*)a = 1; a = b; } }";
    assert_refused(kernel(&devices()[0], swapping), &["not supported", "a loop uses as a pointer"]);
    Ok(())
}

#[test]
fn doubles_are_not_taken_for_floats() -> Result<()> {
    let gpu = &devices()[0];
    let kernel = kernel(gpu, "__global__ void k(float* out) { *out = 1; }")?;
    assert_refused(output::<f64>(gpu, &kernel, 1, &[]), &["float*", "doubles"]);
    Ok(())
}
