//! Every fetch and surface function in each of its forms, against the same call in WGSL.

use texfetch::{AddressMode, Argument, ArrayShape, Device, Precision, Result, Source, Texture, TextureDesc};

use crate::{assert_refused, cuda, devices, kernel, output, own_devices, row_texture};

const POINTS: [[f32; 4]; 3] = [[0.3, 0.6, 0.9, 0.5], [0.85, -0.2, 0.4, 1.25], [-0.7, 0.15, 0.55, 0.0]];

/// The name of each kind in the functions and in the constants, its shape, and its coordinates.
fn kinds() -> [(&'static str, ArrayShape, &'static str); 7] {
    [
        ("1D", [8].into(), "p.x"),
        ("2D", [8, 4].into(), "p.x, p.y"),
        ("3D", [4, 8, 4].into(), "p.x, p.y, p.z"),
        ("1DLayered", ArrayShape::layered([8], 3), "p.x, 1"),
        ("2DLayered", ArrayShape::layered([8, 4], 3), "p.x, p.y, 2"),
        ("Cubemap", ArrayShape::cubemap(4), "p.x, p.y, p.z"),
        ("CubemapLayered", ArrayShape::layered_cubemap(4, 2), "p.x, p.y, p.z, 1"),
    ]
}

/// Each form of each call gives what `map` gives. A call is a function, and its arguments in C and in WGSL.
fn compare(gpu: &Device, kind: &str, texture: &Texture, calls: &[(String, String, String)]) -> Result<()> {
    let (points, mut body, mut cases) = (gpu.upload(&POINTS)?, String::new(), String::new());
    for (index, (function, c, wgsl)) in calls.iter().enumerate() {
        let (ty, lane) = if function == "tex2Dgather" { ("float4", ".y") } else { ("float", "") };
        body += &format!(
            "{{ {ty} v; {function}(&v, hip, {c});
            out[{index} * 3 + threadIdx.x] =
                {{{function}<{ty}>(cuda, {c}){lane}, v{lane}, {function}(bound, {c}){lane}}}; }}"
        );
        cases += &format!("if (y == {index}) {{ return {function}(tex, {wgsl}){lane}; }}");
    }
    let text = format!(
        "texture<float, hipTextureType{kind}, cudaReadModeElementType> bound;
        __global__ void k(float3* out, const float4* points, cudaTextureObject_t cuda, hipTextureObject_t hip) {{
            float4 p = points[threadIdx.x];
            {body}
        }}"
    );
    let (module, out) = (gpu.load(Source::text("fetches.hip", text))?, gpu.alloc::<[f32; 3]>(3 * calls.len())?);
    module.set("bound", texture)?;
    module.kernel("k")?.launch([1], [3], (&out, &points, texture, texture))?;

    let (code, expected) = (format!("let p = load(points, x); {cases} return 0.0;"), gpu.alloc::<f32>(out.len())?);
    gpu.map(&code).bind("tex", texture).bind("points", &points).run_2d(&expected, 3, calls.len() as u32)?;
    for (index, (got, expected)) in out.read()?.into_iter().zip(expected.read()?).enumerate() {
        let is_near = expected > 0.0 && got.iter().all(|got| (got - expected).abs() < 1e-3);
        assert!(is_near, "{} at point {}: {got:?}, not {expected}", calls[index / 3].0, index % 3);
    }
    Ok(())
}

#[test]
fn all_23_fetches_agree_with_wgsl_by_value_by_pointer_and_by_reference() -> Result<()> {
    let desc = TextureDesc::default().trilinear().normalized_coords().address(AddressMode::Wrap);
    for gpu in devices() {
        for (kind, shape, at) in kinds() {
            let array = gpu.alloc_mipmapped::<f32>(shape, 2)?;
            for level in [array.level(0)?, array.level(1)?] {
                let count = level.size().iter().product();
                level.write(&Vec::from_iter((0..count).map(|i: usize| ((i * 37 + count) % 61 + 1) as f32)))?;
            }
            let (c, wgsl) = match kind {
                "1D" | "1DLayered" => ("0.2f, 0.1f", "0.2, 0.1"),
                "2D" | "2DLayered" => ("make_float2(0.2f, 0), make_float2(0, 0.1f)", "vec2f(0.2, 0), vec2f(0, 0.1)"),
                _ => (
                    "make_float4(0, 0.2f, 0.3f, 9), make_float4(0.1f, 0, 0, 9)",
                    "vec3f(0, 0.2, 0.3), vec3f(0.1, 0, 0)",
                ),
            };
            let mut calls = vec![
                (format!("tex{kind}"), at.into(), at.into()),
                (format!("tex{kind}Lod"), format!("{at}, p.w"), format!("{at}, p.w")),
                (format!("tex{kind}Grad"), format!("{at}, {c}"), format!("{at}, {wgsl}")),
            ];
            calls.extend((kind == "2D").then(|| ("tex2Dgather".into(), at.into(), format!("{at}, 0"))));
            compare(gpu, kind, &gpu.texture(&array, &desc.precision(Precision::Hardware))?, &calls)?;
        }
        let linear = gpu.texture(&gpu.upload(&[1.0_f32, 2.0, 3.0])?, &TextureDesc::default())?;
        compare(gpu, "1D", &linear, &[("tex1Dfetch".into(), "2 * p.w".into(), "2 * p.w".into())])?;
    }
    Ok(())
}

#[test]
fn all_14_surface_functions_move_their_texel_in_every_form() -> Result<()> {
    // The coordinates after x, and the index of the first texel of that row.
    let rows = [("", 0), (", 2", 16), (", 2, 3", 104), (", 2", 16), (", 1, 2", 72), (", 1, 5", 84), (", 1, 8", 132)];
    for gpu in devices() {
        for ((kind, shape, _), (row, start)) in kinds().into_iter().zip(rows) {
            let text = format!(
                "surface<void, cudaSurfaceType{kind}> bound;
                __global__ void read(int* out, cudaSurfaceObject_t cuda, hipSurfaceObject_t hip) {{
                    out[0] = surf{kind}read<int>(cuda, 0{row});
                    surf{kind}read(out + 1, hip, 4{row}, hipBoundaryModeClamp);
                    out[2] = surf{kind}read<int>(bound, 8{row}, cudaBoundaryModeZero);
                    surf{kind}read(&out[3], bound, 12{row});
                }}
                __global__ void write(hipSurfaceObject_t hip) {{
                    surf{kind}write(-1, hip, 4{row});
                    surf{kind}write(-2, bound, 8{row}, hipBoundaryModeZero);
                }}"
            );
            let (module, array) = (cuda(gpu, &text)?, gpu.alloc_array::<i32>(shape)?);
            let mut texels = Vec::from_iter(1..=array.size().iter().product::<usize>() as i32);
            array.write(&texels)?;
            let surface = Argument::from(gpu.surface(&array)?);
            module.set("bound", surface.clone())?;
            let read = output::<i32>(gpu, &module.kernel("read")?, 4, &[surface.clone(), surface.clone()])?;
            assert_eq!(read, texels[start..start + 4], "{kind}");
            module.kernel("write")?.launch([1], [1], (surface,))?;
            texels[start + 1..start + 3].copy_from_slice(&[-1, -2]);
            assert_eq!(array.read()?, texels, "{kind}");
        }
    }
    Ok(())
}

#[test]
fn fetches_return_the_type_that_is_asked_for() -> Result<()> {
    let text = "texture<uchar4, 2, cudaReadModeNormalizedFloat> colours;
        __global__ void k(float* out, cudaTextureObject_t bytes, cudaTextureObject_t shorts) {
            uchar4 c = tex2D<uchar4>(bytes, 0, 0);
            short2 s = tex1Dfetch<short2>(shorts, 0);
            out[0] = c.x + c.w, out[1] = s.x, out[2] = s.y, out[3] = tex2D(colours, 0, 0).w;
            out[4] = tex2Dgather<uchar4>(bytes, 0, 0, 2).x;
        }";
    for gpu in devices() {
        let (module, desc) = (cuda(gpu, text)?, TextureDesc::default());
        let array = gpu.upload_array([1, 1], &[[200_u8, 2, 3, 255]])?;
        module.texture_reference("colours")?.bind(&array)?;
        let textures = [gpu.texture(&array, &desc)?.into(), gpu.texture(&gpu.upload(&[[-5_i16, 6]])?, &desc)?.into()];
        assert_eq!(output::<f32>(gpu, &module.kernel("k")?, 5, &textures)?, [455.0, -5.0, 6.0, 1.0, 3.0]);
    }
    Ok(())
}

#[test]
fn a_fetch_of_three_channels_is_refused_with_its_line() {
    let text = "__global__ void k(float3* out, cudaTextureObject_t t) {\n*out = tex2D<float3>(t, 0, 0); }";
    assert_refused(kernel(&devices()[0], text).and_then(|k| k.check()), &["1, 2 or 4 channels", "test.cu:2"]);
}

#[test]
fn surfaces_count_x_in_bytes_and_follow_their_boundary_mode() -> Result<()> {
    let text =
        "__global__ void put(cudaSurfaceObject_t s, float v, int x) { surf2Dwrite(v, s, x, 0, cudaBoundaryModeZero); }
        __global__ void get(float* out, cudaSurfaceObject_t s, cudaSurfaceBoundaryMode mode) {
            *out = surf2Dread<float>(s, 16, 0, mode);
        }";
    for gpu in &own_devices(&Default::default()) {
        let (module, array) = (cuda(gpu, text)?, gpu.upload_array([4, 1], &[10.0_f32, 20.0, 40.0, 80.0])?);
        let surface = gpu.surface(&array)?;
        let get = |mode: i32| output::<f32>(gpu, &module.kernel("get")?, 1, &[(&surface).into(), mode.into()]);
        module.kernel("put")?.launch([1], [1], (&surface, 5, 8))?;
        assert_eq!([get(0)?, get(1)?], [[0.0], [80.0]]);
        assert_refused(get(2), &["out of range", "byte 16"]);
        module.kernel("put")?.launch([1], [1], (&surface, 9, 16))?;
        assert_eq!(array.read()?, [10.0, 20.0, 5.0, 80.0]);
    }
    Ok(())
}

#[test]
fn a_launch_keeps_the_reference_that_it_was_queued_with() -> Result<()> {
    let text = "texture<float> t; __global__ void k(float* out) { *out = tex1Dfetch(t, 0); }";
    for gpu in devices() {
        let (module, out) = (cuda(gpu, text)?, gpu.alloc::<f32>(2)?);
        for (index, value) in [1.0_f32, 2.0].into_iter().enumerate() {
            module.texture_reference("t")?.bind(&gpu.upload(&[value])?)?;
            module.kernel("k")?.launch([1], [1], (&out.slice(index..)?,))?;
        }
        assert_eq!(out.read()?, [1.0, 2.0]);
        assert_refused(module.texture_reference("u"), &["`u`"]);
        assert_refused(kernel(gpu, text)?.launch([1], [1], (&out,)), &["`t`", "not bound"]);
    }
    Ok(())
}

#[test]
fn a_fetch_of_another_rank_is_harmless_in_a_branch_that_is_not_taken() -> Result<()> {
    let text = "__global__ void k(float* out, cudaTextureObject_t t, bool flat) {
        *out = flat ? tex1D<float>(t, 0.5f) : tex2D<float>(t, 1.5f, 1.5f);
    }
    __global__ void deep(float* out, cudaTextureObject_t t) { *out = tex3D<float>(t, 0, 0, 0); }";
    for gpu in devices() {
        let texture = gpu.texture(&gpu.upload_array([2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?, &TextureDesc::default())?;
        assert_eq!(output::<f32>(gpu, &kernel(gpu, text)?, 1, &[texture.into(), false.into()])?, [4.0]);
        let deep = cuda(gpu, text)?.kernel("deep")?;
        assert_refused(output::<f32>(gpu, &deep, 1, &[row_texture(gpu, &[1.0])?.into()]), &["`tex3D`", "`t`"]);
    }
    Ok(())
}
