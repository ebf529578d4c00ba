//! OpenCL C 1.2: vectors, conversions, address spaces, work-items, images and samplers.

use texfetch::{
    Argument, ChannelOrder, ChannelType, Device, FilterMode, Image, ImageDesc, ImageFormat, ImageType, Kernel, Result,
    Sampler, Source,
};

use crate::facts::{hold_in, hold_in_blocks};
use crate::{assert_refused, devices, output};

fn kernel(gpu: &Device, text: &str) -> Result<Kernel> {
    gpu.load(Source::text("test.cl", text))?.kernel("k")
}

fn float_image(gpu: &Device, desc: ImageDesc, texels: &[f32]) -> Result<Image> {
    let image = gpu.image(ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::Float }, &desc)?;
    image.write(bytemuck::cast_slice(texels)).map(|()| image)
}

#[test]
fn a_pointer_to_a_vector_converts_to_one_to_its_lanes_as_c_allows() {
    hold_in(
        "facts.cl",
        "int second(const int* lanes) { return lanes[1]; } int last(int2* pair) { return pair->y; }",
        "
        ulong8 v = 0; ulong* lanes = &v; lanes[n + 2] = 7; => v.s3 == 7
        int4 v = (int4)(n, 2, 3, 4); int pair[2] = {5, 6 * n}; => second(&v) == 2 && last(pair) == 6
        float2 whole, part = fract((float2)(x + 0.5f, 2.25f), &whole); => whole.y == 2 && part.x == 0.5f",
    );
}

#[test]
fn vectors_literals_and_swizzles() {
    hold_in(
        "facts.cl",
        "typedef struct { char a; float3 b; } Padded;",
        "
        sizeof(float3) == 16 && sizeof(Padded) == 32 && sizeof(char16) == 16 && vec_step(int3) == 4
            && sizeof(long8) == 64
        float4 v = (float4)((float2)(x, 2), 3, 4); => all(v.wzyx == (float4)(4, 3, 2, 1)) && v.s2 == 3 && v.xxy.z == 2
        int4 v = (int4)(n); v.zx = (int2)(5, 6); v.hi.y += 2; => all(v == (int4)(6, 1, 5, 3))
        int4 v = (int4)(n, 2, 3, 4); v.xy = v.yx; v.odd *= 10; => all(v == (int4)(2, 10, 3, 40))
        int8 a = (int8)(0, n, 2, 3, 4, 5, 6, 7); int16 v = (int16)(a, a + 8);
            => v.sF == 15 && v.sa == 10 && all(v.even.hi == (int4)(8, 10, 12, 14)) && v.lo.lo.odd.x == 1
        uchar4 v = (uchar4)(200 * n); v += v; => v.x == 144 && (v >> (uchar4)(9)).y == 72 && (n << 33 * n) == 2
        int2 c = (float2)(x, 3) < 2.0f; long2 d = (double2)(x) == 1.0;
            => c.x == -1 && c.y == 0 && d.y == -1 && (x < 2) == 1
        int2 a = (int2)(n, 0); => all(!a == (int2)(0, -1)) && all((a && (int2)(5)) == (int2)(-1, 0)) && (~a).y == -1
        float2 v = (int2)(-n, n) ? (float2)(1) : (float2)(2); => v.x == 1 && v.y == 2
        float3 v = 2 * (float3)(x, 2, 3) - 1; v = -v / 2;
            => v.z == -2.5f && all(fmax(v, -1.0f).xy == (float2)(-0.5f, -1))
        int4 v = {n, 2, 3, 4}; v++; => v.w == 5 && (v % 2).y == 1
        global int4* p = (global int4*)memory; p[n].yw = (int2)(7, 8);
            => memory[5] == 7 && memory[6] == 0 && memory[7] == 8
        ",
    );
}

#[test]
fn conversions_saturate_round_and_reinterpret() {
    hold_in(
        "facts.cl",
        "",
        "
        all(convert_int4((float4)(1.5f, -1.5f, 2.5f, 0) * x) == (int4)(1, -1, 2, 0))
        all(convert_int4_rte((float4)(1.5f, -1.5f, 2.5f, 0.5f) * x) == (int4)(2, -2, 2, 0))
        all(convert_int2_rtp((float2)(1.1f, -1.9f) * x) == (int2)(2, -1)) && convert_int_rtn(-1.1f * x) == -2
        all(convert_uchar4_sat((int4)(-1, 256, 7, 255) * n) == (uchar4)(0, 255, 7, 255)) && convert_uchar(257 * n) == 1
        convert_char_sat(200u * n) == 127 && convert_int_sat(1e20f * x) == INT_MAX && convert_uint_sat(-5l * n) == 0
        convert_float_rtp(16777217 * n) == 16777218 && convert_float_rtn(-16777217 * n) == -16777218
        as_uint(x) == 0x3f800000 && as_uchar4(x).w == 0x3f && as_float2(as_long((float2)(x, 2))).y == 2
        as_int((short2)(n, -1)) == (int)0xffff0001 && as_float3((int4)(0x40000000 * n)).z == 2
        ",
    );
}

#[test]
fn vector_loads_and_stores_need_only_their_elements_alignment() {
    hold_in(
        "facts.cl",
        "constant float table[] = {0, 1, 2, 3, 4, 5, 6};",
        "
        vstore3((int3)(1, 2, 3), n, memory); => memory[2] == 0 && memory[3] == 1 && memory[5] == 3 && memory[6] == 0
        all(vload3(n, table + 1) == (float3)(4, 5, 6)) && vload4(0, table + n).w == 4
        vstore4((uchar4)(1, 2, 3, 4), 0, (global uchar*)memory + n); => memory[0] == 0x03020100 && memory[1] == 4
        short a[17]; vstore16((short16)(-n), 0, a + 1); => vload8(1, a + n).s7 == -1
        vstore_half(1.5f * x, 1, (global half*)memory);
            => memory[0] == 0x3e000000 && vload_half(n, (global half*)memory) == 1.5f
        global half* p = (global half*)memory; vstore_half4_rtz((float4)(2051 * x), 1, p);
            => vload_half2(3, p).y == 2050
        global half* p = (global half*)memory; vstorea_half3((float3)(x), 1, p);
            => memory[1] == 0 && memory[2] == 0x3c003c00
        ",
    );
}

#[test]
fn it_is_c_and_not_cpp() {
    hold_in(
        "facts.cl",
        "struct point { int a, b; };
        enum mode { OFF, ON };
        int point(struct point p) { return p.a + p.b; }
        inline void put(__private int* restrict to, __constant int* from) { *to = *from; }
        __constant int seven = 7;
        int __attribute__((overloadable)) kind(float v) { return 1; }
        int __attribute__((overloadable)) kind(int v) { return 2; }",
        "
        int class = n, new = 2, this = 3, template = 4; => class + new + this + template == 10 && sizeof('a') == 4
        struct point p = {.b = n}; enum mode m = n; => point(p) == 1 && point((struct point){2, n}) == 3 && m == ON
        int a[4] = {[2] = 5, 6}, b; put(&b, &seven); => a[n] == 0 && a[3] == 6 && b == 7
        global void* any = memory; global int* p = any; *p = 3; => memory[0] == 3 && kind(x) == 1 && kind(n) == 2
        ",
    );
}

#[test]
fn local_memory_barriers_and_copies_by_a_group() {
    hold_in_blocks(
        "facts.cl",
        [20, 20, 1],
        "int mirrored(local int* s, int t) { s[t] = t; barrier(CLK_LOCAL_MEM_FENCE); return s[399 - t]; }",
        "
        local int s[400]; => mirrored(s, t) == 399 - t
        __local float2 s[20][20]; s[t / 20][t % 20] = (float2)(t, -t); barrier(CLK_LOCAL_MEM_FENCE); => s[n][2].y == -22
        local int s[400]; memory[t] = 2 * t; barrier(CLK_GLOBAL_MEM_FENCE);
            event_t copy = async_work_group_copy(s, memory, 400, 0); wait_group_events(1, &copy);
                => s[399 - t] == 798 - 2 * t
        get_local_size(1) == 20 && get_num_groups(0) == 2 && get_global_size(0) == 40 && get_local_size(7 * n) == 1
        ",
    );
}

#[test]
fn a_launch_has_a_global_size_an_offset_and_perhaps_a_local_size() -> Result<()> {
    let text = "kernel void k(global int* out) {
        size_t x = get_global_id(0), y = get_global_id(1);
        out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)]
            += 1000 * get_work_dim() + 100 * y + x;
    }";
    let expected = Vec::from_iter((3..9).flat_map(|y| (10..17).map(move |x| 2000 + 100 * y + x)).chain([0]));
    for gpu in devices() {
        let (kernel, out) = (kernel(gpu, text)?, gpu.alloc::<i32>(43)?);
        let launch = kernel.with((&out,)).offset([10, 3]);
        for launch in [launch.clone(), launch.clone().block([7, 2])] {
            out.fill(0)?;
            launch.launch_threads([7, 6])?;
            assert_eq!(out.read()?, expected);
        }
        assert_refused(launch.block([4, 2]).launch_threads([7, 6]), &["[7, 6, 1]", "[4, 2, 1]"]);
    }
    Ok(())
}

#[test]
fn local_arguments_are_apart_and_a_required_size_is_kept() -> Result<()> {
    let text =
        "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k(global int* out, local char* a, local int* b) {
        int t = get_local_id(0);
        a[t] = t, b[t] = 10 * t;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = a[3 - t] + b[3 - t];
    }";
    for gpu in devices() {
        let (kernel, out) = (kernel(gpu, text)?, gpu.alloc::<i32>(8)?);
        let launch = kernel.with((&out, Argument::local(5), Argument::local(16)));
        launch.launch_threads([8])?;
        assert_eq!((out.read()?, kernel.workgroup_size()), ([33, 22, 11, 0].repeat(2), Some([4, 1, 1])));
        assert_refused(launch.block([8]).launch_threads([8]), &["requires", "[4, 1, 1]"]);
    }
    Ok(())
}

#[test]
fn a_sampler_argument_finds_the_exact_texel() -> Result<()> {
    let text = "kernel void k(global float* out, read_only image3d_t image, sampler_t how, float4 at) {
        *out = read_imagef(image, how, at).x;
    }";
    let texels = Vec::from_iter((0..105).map(|i| (i % 7 + i / 7 % 3 * 10 + i / 21 * 100) as f32));
    let cases = [
        (false, [6.0, 2.0, 4.0], 426.0),
        (false, [3.0, 1.0, 2.0], 213.0),
        (false, [2.999, 1.0, 2.0], 212.0),
        (true, [0.5; 3], 213.0),
    ];
    for gpu in devices() {
        let (kernel, image) =
            (kernel(gpu, text)?, float_image(gpu, ImageDesc::new(ImageType::Image3D, [7, 3, 5]), &texels)?);
        for (normalized_coords, [x, y, z], expected) in cases {
            let how = Sampler { normalized_coords, ..Sampler::default() };
            assert_eq!(
                output::<f32>(gpu, &kernel, 1, &[(&image).into(), how.into(), [x, y, z, 0.0].into()])?,
                [expected]
            );
        }
    }
    Ok(())
}

#[test]
fn samplers_are_constants_variables_and_parameters() -> Result<()> {
    let text = "constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
        float at(read_only image1d_t image, sampler_t how, float x) { return read_imagef(image, how, x).x; }
        kernel void k(global float* out, read_only image1d_t image, sampler_t given) {
            const sampler_t repeat = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
            vstore4((float4)(at(image, border, 0), at(image, repeat, -0.1f), at(image, given, 1), read_imagef(image,
                2).w), 0, out);
        }";
    for gpu in devices() {
        let image = float_image(gpu, ImageDesc::new(ImageType::Image1D, [4]), &[10.0, 20.0, 40.0, 80.0])?;
        let given = Sampler { filter_mode: FilterMode::Linear, ..Sampler::default() };
        assert_eq!(output::<f32>(gpu, &kernel(gpu, text)?, 4, &[image.into(), given.into()])?, [5.0, 80.0, 15.0, 1.0]);
    }
    Ok(())
}

#[test]
fn every_image_type_is_read_written_and_measured() -> Result<()> {
    use ImageType::*;
    let cases = [
        (Image1D, "image1d_t", [3, 0, 0], "2", "1"),
        (Image1DBuffer, "image1d_buffer_t", [3, 0, 0], "2", "1"),
        (Image1DArray, "image1d_array_t", [3, 0, 2], "(int2)(2, 1)", "get_image_array_size(from)"),
        (Image2D, "image2d_t", [3, 4, 0], "(int2)(2, 3)", "get_image_dim(from).y"),
        (
            Image2DArray,
            "image2d_array_t",
            [3, 4, 2],
            "(int4)(2, 3, 1, 0)",
            "get_image_height(to) * get_image_array_size(to)",
        ),
        (Image3D, "image3d_t", [3, 4, 2], "(int4)(2, 3, 1, 0)", "get_image_dim(to).y * get_image_depth(from)"),
    ];
    let channels = [("f", ChannelType::UnormInt8), ("i", ChannelType::SignedInt8), ("ui", ChannelType::UnsignedInt8)];
    for gpu in devices() {
        for ((image_type, name, extent, last, rows), (suffix, channel_type)) in
            cases.into_iter().zip(channels.iter().cycle())
        {
            let text = format!(
                "kernel void k(global int* out, read_only {name} from, write_only {name} to) {{
                    write_image{suffix}(to, {last}, read_image{suffix}(from, {last}).wzyx);
                    out[0] = 4 * get_image_width(from) * {rows};
                    out[1] = get_image_channel_order(to) == CLK_RGBA && get_image_channel_data_type(to) != CLK_FLOAT;
                }}"
            );
            let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: *channel_type };
            let desc = ImageDesc::new(image_type, extent);
            let (from, to) = (gpu.image(format, &desc)?, gpu.image(format, &desc)?);
            let bytes = 4 * desc.extent.texels() as u8;
            from.write(&Vec::from_iter(100..100 + bytes))?;
            let measured = output::<i32>(gpu, &kernel(gpu, &text)?, 2, &[from.into(), (&to).into()])?;
            assert_eq!(measured, [bytes.into(), 1], "{name}");
            assert_eq!(
                to.read()?,
                Vec::from_iter((4..bytes).map(|_| 0).chain((96 + bytes..100 + bytes).rev())),
                "{name}"
            );
        }
    }
    Ok(())
}
