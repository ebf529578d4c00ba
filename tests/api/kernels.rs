//! WGSL kernels: arguments, accessors, split memory and loops.

use texfetch::*;

use crate::{CHUNK_BYTES, assert_refused, cramped, devices, gpu, noise};

#[test]
fn arguments_of_every_kind_are_bound_by_name() -> Result<()> {
    let source = "
        struct Line { slope: f32, table: array<vec4f, 2> }
        alias Pair = vec2i;
        var<uniform> line: Line;
        @group(3) @binding(9) var<uniform> pair: Pair;
        var<uniform> unused: f32;
        var never_reached: texture_object<f32>;
        var<storage> plain: array<f32>;
        var<storage, read_write> total: atomic<u32>;
        var out: buffer<f32>;
        fn other() -> f32 { return tex2D(never_reached, unused, 0); }
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            store(out, i, line.slope * plain[i] + line.table[i].y + f32(pair[i]) + f32(extent(out).x));
            atomicAdd(&total, arrayLength(&plain));
        }";
    let line = [2.0_f32, 0.0, 0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 20.0, 0.0, 0.0];
    for gpu in devices() {
        let (out, total) = (gpu.alloc::<f32>(2)?, gpu.alloc::<u32>(1)?);
        (gpu.wgsl(source)?.kernel("main")?.bind("line", Argument::pod(&line)).bind("pair", [100, -100]))
            .bind("plain", &gpu.upload(&[1.0_f32, 2.0, 3.0])?)
            .bind("total", &total)
            .bind("out", &out)
            .launch([1])?;
        assert_eq!((out.read()?, total.read()?), (vec![114.0, -74.0], vec![6]));
    }
    Ok(())
}

#[test]
fn built_ins_describe_the_whole_grid_however_it_is_dispatched() -> Result<()> {
    let source = "
        struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }
        var out: buffer<vec4u>;
        var<workgroup> shared_sum: atomic<u32>;
        @compute @workgroup_size(2, 1, 1)
        fn main(ids: Ids, @builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
            atomicAdd(&shared_sum, index + 1);
            workgroupBarrier();
            store(out, id.x, id.y, id.z, vec4(ids.group + 10 * ids.groups, atomicLoad(&shared_sum)));
        }";
    let expected: Vec<_> = (0..14 * 5 * 4).map(|i| [70 + i % 14 / 2, 50 + i / 14 % 5, 40 + i / 70, 3]).collect();
    for gpu in devices() {
        let out = gpu.alloc_pitched_3d::<[u32; 4]>(14, 5, 4)?;
        gpu.wgsl(source)?.kernel("main")?.bind("out", &out).launch([7, 5, 4])?;
        assert_eq!(out.read()?, expected);
    }
    Ok(())
}

const SHIFT: &str = "
    var source: buffer<T>;
    var out: buffer<T>;
    var<uniform> shift: i32;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        store(out, i32(id.x) - 3, load(source, i32(id.x) + shift));
    }";

#[test]
fn accesses_out_of_range_read_zero_and_touch_no_neighbour() -> Result<()> {
    fn check<T: Texel + PartialEq + std::fmt::Debug + Default>(gpu: &Device) -> Result<()> {
        let values: Vec<T> = bytemuck::pod_collect_to_vec(
            &noise(3000 * size_of::<T>(), 7).iter().map(|byte| byte & 0x3f | 1).collect::<Vec<_>>(),
        );
        let (buffer, kernel) =
            (gpu.upload(&values)?, gpu.wgsl(&SHIFT.replace('T', &T::FORMAT.to_string()))?.kernel("main")?);
        // Both arguments are parts of one allocation.
        let launch = kernel.bind("source", &buffer.slice(1..1001)?).bind("out", &buffer.slice(1503..2703)?);
        launch.clone().bind("shift", -13).launch_threads([1300])?;
        let zeros = |count| vec![T::default(); count];
        assert_eq!(
            buffer.read()?,
            [&values[..1503], &zeros(10), &values[1..1001], &zeros(190), &values[2703..]].concat()
        );
        launch.bind("shift", 1 << 30).launch_threads([1300])?;
        assert_eq!(buffer.read()?, [&values[..1503], &zeros(1200), &values[2703..]].concat());
        Ok(())
    }
    devices().iter().try_for_each(|gpu| {
        check::<u8>(gpu).and(check::<f16>(gpu)).and(check::<[i8; 3]>(gpu)).and(check::<[f32; 2]>(gpu))
    })
}

#[test]
fn null_handles_and_empty_buffers_are_valid_arguments() -> Result<()> {
    let (kernel, out) = (gpu().wgsl(&SHIFT.replace('T', "f32"))?.kernel("main")?, gpu().alloc::<f32>(2)?);
    for source in [Argument::NULL, (&gpu().alloc::<f32>(0)?).into(), (&out.slice(2..)?).into()] {
        out.fill(1.0)?;
        kernel.bind("source", source.clone()).bind("out", &out).bind("shift", 0).launch([1])?;
        assert_eq!(out.read()?, [0.0; 2]);
        kernel.bind("source", &out).bind("out", source).bind("shift", 0).launch([1])?;
    }
    out.fill(1.0)?;
    kernel.bind("source", Argument::NULL).bind("out", &out).bind("shift", 0).launch([1, 0])?;
    assert_eq!(out.read()?, [1.0; 2]);
    Ok(())
}

#[test]
fn memory_past_the_bindings_of_a_launch_is_refused_with_both_numbers() -> Result<()> {
    let gpu = cramped();
    let (kernel, large) =
        (gpu.wgsl(&SHIFT.replace('T', "u8"))?.kernel("main")?, gpu.upload(&noise(10 * CHUNK_BYTES, 8))?);
    let launch = kernel.bind("out", &gpu.alloc::<u8>(4)?).bind("shift", 0);
    assert_refused(launch.clone().bind("source", &large).launch([1]), &["needs 11 storage buffer bindings", "has 8"]);
    launch.bind("source", &large.slice(3 * CHUNK_BYTES..)?).launch([1])?;
    gpu.synchronize()
}

#[test]
fn storage_and_uniform_buffers_count_together_where_they_share_slots() -> Result<()> {
    let limits = wgpu::Limits { max_buffers_and_acceleration_structures_per_shader_stage: 2, ..Default::default() };
    let gpu = Device::with_options(DeviceOptions { limits: Some(limits), ..Default::default() })?;
    let launch = gpu.wgsl(&SHIFT.replace('T', "f32"))?.kernel("main")?.bind("shift", 0);
    let launch = launch.bind("source", &gpu.alloc::<f32>(4)?).bind("out", &gpu.alloc::<f32>(4)?);
    assert_refused(launch.launch([1]), &["needs 3 buffer bindings", "has 2"]);
    Ok(())
}

#[test]
fn plain_storage_has_the_limits_of_one_binding() -> Result<()> {
    let source = "var<storage, read_write> plain: array<u32>; var other: buffer<u32>;
        @compute @workgroup_size(1) fn main() { plain[0] = load(other, 0); }";
    let gpu = cramped();
    let (kernel, buffer) = (gpu.wgsl(source)?.kernel("main")?, gpu.alloc::<u32>(CHUNK_BYTES / 2)?);
    let launch =
        |plain: Buffer<u32>, other: &Buffer<u32>| kernel.bind("plain", &plain).bind("other", other).launch([1]);
    let seven = gpu.upload(&[7])?;
    assert_refused(launch(buffer.clone(), &seven), &["`plain`", "8192 bytes in 2", "buffer<T>"]);
    assert_refused(launch(buffer.slice(1..9)?, &seven), &["start of `plain`", "is 4 bytes"]);
    assert_refused(launch(buffer.slice(..8)?, &buffer), &["`plain`", "shares written memory with `other`"]);
    launch(buffer.slice(1280..)?, &seven)?;
    assert_eq!(buffer.slice(1279..1282)?.read()?, [0, 7, 0]);
    Ok(())
}

const COUNT: &str = "
    var out: buffer<u32>;
    var<uniform> turns: u32;
    fn mixed(state: u32) -> u32 { return state * 1664525u + 1013904223u; }
    @compute @workgroup_size(1) fn counted() {
        var state = 1u;
        for (var i = 0u; i < turns; i++) { state = mixed(state); }
        store(out, 0, state);
    }
    @compute @workgroup_size(1) fn endless() {
        for (var i = 0u; i < turns; i++) { i = 0u; store(out, 0, mixed(load(out, 0))); }
    }";

/// On Debian 12's lavapipe this takes the second branch, and elsewhere the first.
#[test]
fn a_long_loop_is_right_or_an_error_that_names_the_remedy() -> Result<()> {
    let gpu = Device::new()?;
    let (kernel, out) = (gpu.wgsl(COUNT)?.kernel("counted")?, gpu.alloc::<u32>(1)?);
    let run = |turns: u32| kernel.bind("out", &out).bind("turns", turns).launch([1]).and_then(|()| out.read());
    let expected =
        |turns| [(0..turns).fold(1_u32, |state, _| state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))];
    match run(100_000) {
        Ok(state) => assert_eq!(state, expected(100_000)),
        refused => assert_refused(refused, &["`counted`", "65,535", "Install Mesa 25"]),
    }
    out.memset(0)?;
    assert_eq!(run(60_000)?, expected(60_000));
    Ok(())
}

#[test]
fn a_loop_without_end_is_stopped_and_reported_once() -> Result<()> {
    let gpu = Device::with_options(DeviceOptions { loop_limit: 1000, ..DeviceOptions::default() })?;
    let (module, out) = (gpu.wgsl(COUNT)?, gpu.alloc::<u32>(1)?);
    let launch = |name| module.kernel(name)?.bind("out", &out).bind("turns", 5000).launch([1]);
    launch("counted").and_then(|()| gpu.synchronize())?;
    launch("counted").and(launch("endless"))?;
    // A probe's own reads must not swallow the failure.
    gpu.alloc_array::<f32>([4, 4])?;
    assert_refused(out.read(), &["`endless`", "1000 iterations"]);
    gpu.synchronize()
}

#[test]
fn declarations_may_shadow_what_generated_code_uses() -> Result<()> {
    let source = "\u{feff}var out: buffer<u8>;\r
        const select = 4u; /* nested /* comment */ store(x) */\r
        fn min(a: u32) -> u32 { return a + select; }
        @compute @workgroup_size(1) fn write() { store(out, 0, min(array<u32, 2>(1, 2)[1]) + load(out, load(out, 1))); }";
    let out = gpu().upload(&[0_u8, 2, 30])?;
    gpu().wgsl(source)?.kernel("write")?.bind("out", &out).launch([1])?;
    assert_eq!(out.read()?, [36, 2, 30]);
    Ok(())
}

#[test]
fn an_override_is_a_constant() -> Result<()> {
    let source = |width: u32| {
        format!(
            "@id(3) override width: u32 = {width}; override share = 12 / width;
             var out: buffer<u32>; var<workgroup> tile: array<u32, share>;
             @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) {{
                 store(out, i, share + tile[0]);
             }}"
        )
    };
    let out = gpu().alloc::<u32>(3)?;
    gpu().wgsl(&source(2))?.kernel("main")?.bind("out", &out).launch([1])?;
    assert_eq!(out.read()?, [6, 6, 0]);
    assert_refused(gpu().wgsl(&source(0)), &["wgsl:1:", "by zero"]);
    Ok(())
}

#[test]
fn new_sizes_and_numbers_compile_nothing() -> Result<()> {
    let gpu = Device::new()?;
    let round = |size: u32| -> Result<u64> {
        let array = gpu.upload_array([size, size + 1], &vec![size as f32; (size * (size + 1)) as usize])?;
        let tex = gpu.texture(&array, &TextureDesc::default().linear().border([size as f32 + 2.0; 4]))?;
        let out = gpu.alloc::<f32>(100)?.slice(size as usize..)?;
        gpu.map("tex2D(tex, 0.0, 1.0) * scale").bind("tex", &tex).bind("scale", size as f32).run(&out)?;
        assert_eq!(out.read()?[0], ((size + 1) * size) as f32);
        Ok(gpu.statistics().pipelines_compiled)
    };
    let after_first = round(5)?;
    assert_eq!([round(6)?, round(33)?, round(64)?], [after_first; 3]);
    Ok(())
}

#[test]
fn a_negative_index_of_any_type_is_out_of_range() -> Result<()> {
    let source = "var out: buffer<i8>; var<uniform> at: f32; const bool = 1; const r32uint = 2; fn atomicOr() {}
        @compute @workgroup_size(1) fn main() { store(out, at, bool); store(out, -1, r32uint); }";
    let out = gpu().upload(&[7_i8])?;
    gpu().wgsl(source)?.kernel("main")?.bind("out", &out).bind("at", -3).launch([1])?;
    assert_eq!(out.read()?, [7]);
    Ok(())
}
