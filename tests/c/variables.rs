//! `__constant__` and `__device__` variables.

use texfetch::{Argument, Result};

use crate::{assert_refused, cuda, devices, output, own_devices};

#[test]
fn a_thousand_queued_launches_each_see_their_own_constants_and_compile_once() -> Result<()> {
    let text = "__constant__ int round_number; __constant__ float table[300];
        __global__ void k(float* out, int at) { out[at] = round_number + table[at % 300]; }";
    for gpu in &own_devices(&Default::default()) {
        let (module, out) = (cuda(gpu, text)?, gpu.alloc::<f32>(1000)?);
        let (kernel, before) = (module.kernel("k")?, gpu.statistics().pipelines_compiled);
        for round in 0..1000_usize {
            module.set("round_number", round)?;
            module.write_symbol("table", round % 300 * 4, &[round as f32 / 2.0])?;
            kernel.launch([1], [1], (&out, round))?;
        }
        assert_eq!(gpu.statistics().pipelines_compiled - before, 1);
        assert_eq!(out.read()?, Vec::from_iter((0..1000).map(|round| 1.5 * round as f32)));
    }
    Ok(())
}

#[test]
fn a_variable_without_an_initializer_gets_its_defaults_and_its_constructor() -> Result<()> {
    let text = "struct Given { char unset; int a = 7; };
        struct Made { short a; constexpr Made() : a(3) {} };
        struct Idle { float a; __device__ Idle() {} };
        struct Hosts { int a; Hosts() {} };
        __constant__ Hosts hosts;
        struct Both { Given given; Made made[3]; };
        __device__ Given one, many[1000][2];
        __constant__ Made made[3];
        __device__ Idle idle[1 << 20];
        __device__ Both both;
        __global__ void k(int* out) {
            static Given own;
            int values[] = {one.a, many[999][1].a, many[5][0].unset, made[2].a, int(idle[77].a), both.made[2].a, own.a};
            for (int i = 0; i < 7; ++i) out[i] = values[i] + hosts.a;
        }";
    for gpu in devices() {
        assert_eq!(output::<i32>(gpu, &cuda(gpu, text)?.kernel("k")?, 7, &[])?, [7, 7, 0, 3, 0, 3, 7]);
    }
    Ok(())
}

#[test]
fn constants_belong_to_their_module_and_can_be_set_in_part() -> Result<()> {
    let text = "struct Lens { int a, b; };
        namespace camera { __constant__ Lens lens = {1, 2}; }
        __constant__ short taps[3] = {3, 4, 5};
        __global__ void k(int* out) {
            *out = 10000 * camera::lens.a + 1000 * camera::lens.b + 100 * taps[0] + 10 * taps[1] + taps[2];
        }";
    for gpu in devices() {
        let (module, other) = (cuda(gpu, text)?, cuda(gpu, text)?);
        let digits = |module: &texfetch::Module| output::<i32>(gpu, &module.kernel("k")?, 1, &[]);
        module.set("camera::lens", Argument::fields([("b", 7.into())]))?;
        module.write_symbol("taps", 2, &[8_i16])?;
        assert_eq!([digits(&module)?, digits(&other)?], [[17_385], [12_345]]);
        module.set("taps", [9])?;
        assert_eq!(digits(&module)?, [17_900]);
        module.set("taps", &gpu.upload(&[6_i16, 5, 4])?)?;
        assert_eq!((digits(&module)?, module.read_symbol::<i16>("taps")?), (vec![17_654], vec![6, 5, 4]));

        assert_refused(module.set("tabs", 1), &["`tabs`", "taps"]);
        assert_refused(module.set("taps", [1, 2, 3, 4]), &["`taps`"]);
        assert_refused(module.set("taps", [1, 2, 70_000]), &["`taps[2]`", "70000"]);
        assert_refused(module.write_symbol("taps", 4, &[0_i32]), &["4..8", "0..6"]);
        assert_eq!(digits(&module)?, [17_654]);
    }
    Ok(())
}

#[test]
fn constants_of_64_kib_run_everywhere() -> Result<()> {
    let text = "__constant__ float table[16380]; __constant__ unsigned char bytes[16];
        __global__ void k(float* out, int i) { out[0] = table[i], out[1] = table[i / 2], out[2] = bytes[i % 16]; }";
    for gpu in devices() {
        let module = cuda(gpu, text)?;
        module.set("table", Vec::from_iter(0..16_380))?;
        module.set("bytes", Vec::from_iter(100..116))?;
        assert_eq!(output::<f32>(gpu, &module.kernel("k")?, 3, &[16_379.into()])?, [16_379.0, 8189.0, 111.0]);
    }
    Ok(())
}

#[test]
fn device_variables_last_from_one_kernel_to_the_next() -> Result<()> {
    let text = "__device__ unsigned count = 5; __device__ float history[4]; __device__ float* target;
        __global__ void tick() { atomicAdd(history + atomicAdd(&count, 1) % 4, 0.5f); }
        __global__ void report() { *target = count + history[1]; }";
    for gpu in devices() {
        let (module, out) = (cuda(gpu, text)?, gpu.alloc::<f32>(1)?);
        module.kernel("tick")?.launch([2], [3], ())?;
        assert_eq!(module.read_symbol::<u32>("count")?, [11]);
        module.set("count", 101)?;
        module.set("target", &out)?;
        module.kernel("tick")?.launch([1], [1], ())?;
        module.kernel("report")?.launch([1], [1], ())?;
        assert_eq!((out.read()?, module.read_symbol::<f32>("history")?), (vec![103.5], vec![0.5, 1.5, 1.0, 0.5]));
    }
    Ok(())
}
