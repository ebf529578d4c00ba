//! Handles are values: they lie in variables, structs, arrays, constants and lists, and can be picked at run time.

use texfetch::{Argument, Device, Result, TextureDesc};

use crate::{cuda, devices, kernel, output, row_texture};

/// Each gives 10 times its number at x = 1, and no two are read in the same way.
fn textures(gpu: &Device) -> Result<[Argument; 3]> {
    let blended = gpu.texture(&gpu.upload_array([2], &[10.0_f32, 30.0])?, &TextureDesc::default().linear())?;
    let halves = gpu.upload_array([2, 1], &[0.0, 30.0].map(texfetch::f16::from_f32))?;
    Ok([row_texture(gpu, &[0.0, 10.0])?, blended, gpu.texture(&halves, &TextureDesc::default())?].map(Argument::from))
}

#[test]
fn each_thread_picks_its_own_texture() -> Result<()> {
    let picks = [
        "t == 0 ? a : t == 1 ? b : c",
        "[&] { Handle h = a; for (int i = 0; i < t; i++) h = h == a ? b : c; return h; }()",
        "[&] { Handle all[] = {a, b, c}; return all[t]; }()",
        "[&] { __shared__ Handle all[3]; if (t == 0) all[0] = a, all[1] = b, all[2] = c; __syncthreads();
            return all[t]; }()",
        "set.all[t]",
        "pick(set, t)",
        "list[t]",
        "levels[t].texture",
        "constants[t]",
        "variables.all[t]",
    ];
    let body: String = picks.iter().map(|pick| format!("out[t] = tex1D<float>({pick}, 1.0f); out += 3;\n")).collect();
    let text = format!(
        "typedef cudaTextureObject_t Handle;
        struct Set {{ int count; Handle all[3]; }};
        struct Level {{ float scale; Handle texture; }};
        __constant__ Handle constants[3];
        __device__ Set variables;
        __device__ const Handle& pick(const Set& set, int i) {{ return set.all[i % set.count]; }}
        __global__ void k(float* out, Handle a, Handle b, Handle c, Set set, const Handle* list, Level* levels) {{
            int t = threadIdx.x;
            {body}
        }}"
    );
    for gpu in devices() {
        let (module, all, out) = (cuda(gpu, &text)?, textures(gpu)?, gpu.alloc::<[f32; 3]>(picks.len())?);
        module.set("constants", all.clone())?;
        module.set("variables", (3, all.clone()))?;
        let ([a, b, c], levels) = (all.clone(), all.clone().map(|texture| (1.0, texture)));
        module.kernel("k")?.launch([1], [3], (&out, a, b, c, (3, all.clone()), all, levels))?;
        for (pick, got) in picks.iter().zip(out.read()?) {
            assert_eq!(got, [10.0, 20.0, 30.0], "{pick}");
        }
    }
    Ok(())
}

#[test]
fn null_handles_and_those_past_a_list_read_zero() -> Result<()> {
    let text = "__global__ void k(float* out, cudaTextureObject_t none, cudaTextureObject_t* list, int i) {
        cudaTextureObject_t zero = 0;
        out[0] = (none ? 1 : 2) + 10 * (list[0] != 0) + 100 * (none == zero);
        out[1] = tex1D<float>(none, 1) + tex1D<float>(list[i], 1);
    }";
    for gpu in devices() {
        let arguments = [Argument::NULL, textures(gpu)?.into(), 3.into()];
        assert_eq!(output::<f32>(gpu, &kernel(gpu, text)?, 2, &arguments)?, [112.0, 0.0]);
    }
    Ok(())
}

#[test]
fn surfaces_and_buffers_are_picked_at_run_time() -> Result<()> {
    let text = "struct Target { cudaSurfaceObject_t surface; int* count; };
        __global__ void k(const Target* targets) {
            Target mine = targets[threadIdx.x % 2];
            surf1Dwrite((int)threadIdx.x, mine.surface, threadIdx.x / 2 * 4);
            atomicAdd(mine.count, threadIdx.x);
        }";
    for gpu in devices() {
        let (even, odd, counts) = (gpu.alloc_array::<i32>([2])?, gpu.alloc_array::<i32>([2])?, gpu.alloc::<i32>(2)?);
        let targets = [(gpu.surface(&even)?, &counts), (gpu.surface(&odd)?, &counts.slice(1..)?)];
        kernel(gpu, text)?.launch([1], [4], (targets,))?;
        assert_eq!([even.read()?, odd.read()?, counts.read()?], [[0, 2], [1, 3], [2, 4]]);
    }
    Ok(())
}

#[test]
fn a_handle_passes_as_the_integer_that_cuda_makes_it() -> Result<()> {
    let text = "__device__ float at(unsigned long long handle) { return tex1D<float>((cudaTextureObject_t)handle, 1); }
        __global__ void k(float* out, cudaTextureObject_t t) { *out = at(t) + sizeof(t); }";
    for gpu in devices() {
        assert_eq!(output::<f32>(gpu, &kernel(gpu, text)?, 1, &textures(gpu)?[..1])?, [18.0]);
    }
    Ok(())
}
