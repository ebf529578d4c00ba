//! What the recordings cannot show: plans, queries, references, and resources past the adapter's limits.

use texfetch::*;

use crate::{assert_near, assert_refused, cramped, devices, fetch, fetch_2d, gpu, noise};

#[test]
fn a_plan_tells_the_path_and_the_reason() -> Result<()> {
    let plan =
        |gpu: &Device, width, desc: TextureDesc| gpu.texture(&gpu.alloc_array::<f32>([width, 4])?, &desc)?.plan();
    let ([best, minimal, cramped], linear) = (devices(), TextureDesc::default().linear());
    let cases = [
        (
            best,
            4,
            TextureDesc::default(),
            "loads from a texture: point reads are loads, which always pick the right texel",
        ),
        (best, 4, linear.precision(Precision::Exact), "loads from a texture: the precision is not `Hardware`"),
        (minimal, 4, linear, "loads from a texture: the adapter cannot filter this format"),
        (cramped, 65, linear.precision(Precision::Cuda), "loads from buffers: the precision is not `Hardware`"),
    ];
    for (gpu, width, desc, expected) in cases {
        assert_eq!(plan(gpu, width, desc)?.to_string(), expected);
    }
    Ok(())
}

/// lavapipe's sampler blends bytes with 8 bits, and so must fail the probe. Others blend with more.
#[test]
fn bytes_are_blended_finely_on_whichever_path_the_probe_chose() -> Result<()> {
    let array = gpu().upload_array([2, 1], &[[100_u8; 4], [101; 4]])?;
    let tex = gpu().texture(&array, &TextureDesc::default().linear().normalized_float())?;
    assert!(tex.plan()?.reason.contains("probe"));
    let blends = fetch(gpu(), &tex, "255.0 * tex2D(tex, p.x, p.y).x", &[[0.75, 0.5], [1.0, 0.5], [1.25, 0.5]]);
    assert_near(&blends, &[100.25, 100.5, 100.75], 0.15);
    Ok(())
}

#[test]
fn point_reads_of_normalized_integers_are_the_rounded_quotient() -> Result<()> {
    fn check<T: Texel + Into<f64>>(gpu: &Device, values: Vec<T>, scale: f64) -> Result<()> {
        let (height, out) = (values.len() as u32 / 256, gpu.alloc::<f32>(values.len())?);
        let tex =
            gpu.texture(&gpu.upload_array([256, height], &values)?, &TextureDesc::default().normalized_float())?;
        gpu.map("tex2D(tex, x, y)").bind("tex", &tex).run_2d(&out, 256, height)?;
        assert!(
            out.read()?.into_iter().eq(values.into_iter().map(|value| (value.into() / scale).max(-1.0) as f32)),
            "{}",
            T::FORMAT
        );
        Ok(())
    }
    for gpu in &devices()[..2] {
        check(gpu, (0..=u8::MAX).collect(), 255.0)?;
        check(gpu, (i8::MIN..=i8::MAX).collect(), 127.0)?;
        check(gpu, (0..=u16::MAX).collect(), 65535.0)?;
        check(gpu, (i16::MIN..=i16::MAX).collect(), 32767.0)?;
    }
    Ok(())
}

#[test]
fn resources_past_the_adapters_limits_give_the_same_bits() -> Result<()> {
    let cases = [
        (ArrayShape::from([100, 30]), "tex2DLod(tex, p.x, p.y, 3.0 * p.x)"),
        ([20, 9, 17].into(), "tex3DGrad(tex, p.x, p.y, p.x * p.y, vec3f(0.1, 0, 0), vec3f(0, 0.2 * p.y, 0))"),
        (ArrayShape::layered([16, 9], 20), "tex2DLayeredLod(tex, p.x, p.y, 19.0 * p.y, 0.5)"),
        (ArrayShape::layered_cubemap(12, 3), "texCubemapLayeredLod(tex, p.x - 0.5, p.y - 0.5, 0.2, 3.0 * p.x, 0.7)"),
    ];
    let points: Vec<_> =
        noise(400, 9).chunks(2).map(|pair| [f32::from(pair[0]) / 250.0, f32::from(pair[1]) / 250.0]).collect();
    let desc = TextureDesc {
        seamless_cubemap: true,
        ..TextureDesc::default().trilinear().normalized_float().precision(Precision::Cuda)
    };
    for (shape, call) in cases {
        let [tiled, split] = [gpu(), &devices()[2]].map(|gpu| {
            let array = gpu.alloc_mipmapped::<u16>(shape, 3).unwrap();
            for level in 0..3 {
                array
                    .untyped()
                    .level(level)
                    .unwrap()
                    .write(&noise(2 * shape.level(level).extent.texels() as usize, level))
                    .unwrap();
            }
            let tex = gpu.texture(&array, &desc).unwrap();
            (tex.plan().unwrap().is_tiled, fetch(gpu, &tex, call, &points))
        });
        assert_eq!((tiled.0, split.0), (true, false));
        assert_eq!(tiled.1, split.1, "{call}");
    }
    Ok(())
}

#[test]
fn a_window_of_split_memory_is_a_texture() -> Result<()> {
    let gpu = cramped();
    let rows = gpu.alloc_pitched::<f32>(50, 80)?;
    gpu.map("100 * y + x").run(&rows)?;
    let tex = gpu.texture(&rows.window([7, 13, 0], [20, 60])?, &TextureDesc::default().linear())?;
    assert_eq!(fetch_2d(&gpu, &tex, &[[-5.0, -5.0], [1.0, 3.0], [99.0, 99.0]]), [1307.0, 1557.5, 7226.0]);
    Ok(())
}

#[test]
fn a_mip_chain_is_built_level_from_level() -> Result<()> {
    let source = "var finer: texture_object<f32>; var coarser: surface_object<f32>; var<uniform> level: f32;
        @compute @workgroup_size(4, 4) fn halve(@builtin(global_invocation_id) id: vec3u) {
            let at = (vec2f(id.xy) + 0.5) / vec2f(extent(coarser).xy);
            surf2Dwrite(tex2DLod(finer, at.x, at.y, level), coarser, 4 * id.x, id.y, boundary_zero);
        }";
    let desc = TextureDesc::default().linear().normalized_coords();
    for (gpu, through_whole_chain) in devices().iter().flat_map(|gpu| [(gpu, false), (gpu, true)]) {
        let (array, halve) = (gpu.alloc_mipmapped::<f32>([8, 8], 4)?, gpu.wgsl(source)?.kernel("halve")?);
        gpu.map("8 * y + x").run(&array.level(0)?)?;
        for level in 0..3 {
            let finer = if through_whole_chain {
                gpu.texture(&array, &desc)?
            } else {
                gpu.texture(&array.level(level)?, &desc)?
            };
            halve
                .bind("finer", &finer)
                .bind("coarser", &gpu.surface(&array.level(level + 1)?)?)
                .bind("level", level)
                .launch([1])?;
        }
        assert_eq!((array.level(2)?.read()?, array.level(3)?.read()?), (vec![13.5, 17.5, 45.5, 49.5], vec![31.5]));
    }
    Ok(())
}

#[test]
fn a_compressed_view_is_live() -> Result<()> {
    // BC1 blocks of one colour each: red, then green.
    let [red, green] = [0xf800_u32, 0x07e0].map(|colour| [colour, 0]);
    for gpu in devices() {
        let blocks = gpu.upload_array([2, 2], &[red; 4])?;
        let tex = gpu.texture_view(&blocks, &TextureDesc::default(), &blocks.view(BlockFormat::Bc1))?;
        let greens = || fetch(gpu, &tex, "tex2D(tex, p.x, p.y).y", &[[3.5, 7.5], [4.5, 7.5], [4.5, 3.5]]);
        assert_eq!(greens(), [0.0; 3]);
        blocks.sub_box([1, 1, 0], [1])?.write(&[green])?;
        assert_eq!(greens(), [0.0, 1.0, 0.0]);
    }
    Ok(())
}

#[test]
fn an_integer_border_is_given_by_its_values() -> Result<()> {
    let tex =
        gpu().texture(&gpu().upload_array([1, 1], &[5_i16])?, &TextureDesc::default().integer_border([-1000; 4]))?;
    assert_eq!(fetch_2d(gpu(), &tex, &[[0.5, 0.5], [1.5, 0.5]]), [5.0, -1000.0]);
    Ok(())
}

#[test]
fn a_texture_returns_its_descriptors() -> Result<()> {
    let (array, desc) =
        (gpu().alloc_mipmapped::<f32>([8, 4], 3)?, TextureDesc::default().trilinear().address(AddressMode::Wrap));
    let view = ResourceViewDesc { first_mipmap_level: 1, ..array.view(<[f16; 2]>::FORMAT) };
    let tex = gpu().texture_view(&array, &desc, &view)?;
    assert_eq!((tex.desc(), tex.view_desc(), tex.result_format()), (&desc, Some(&view), <[f32; 2]>::FORMAT));
    assert!(matches!(tex.resource_desc(), ResourceDesc::MipmappedArray(same) if same.shape() == array.shape()));
    assert_eq!(fetch(gpu(), &tex, "extent(tex)[x]", &[[0.0; 2]; 3]), [4.0, 2.0, 1.0]);
    Ok(())
}

#[test]
fn a_reference_starts_at_the_aligned_address_below_its_memory() -> Result<()> {
    let module = gpu().wgsl(
        "var tex: texture_reference<f32>; var out: buffer<f32>; var<uniform> skip: u32;
         @compute @workgroup_size(1) fn first() { store(out, 0, tex1Dfetch(tex, skip)); }
         @compute @workgroup_size(1) fn corner() { store(out, 0, tex2D(tex, skip, 1)); }",
    )?;
    let (reference, out) = (module.texture_reference("tex")?, gpu().alloc::<f32>(1)?);
    let take = |kernel, offset: usize| {
        module.kernel(kernel)?.bind("out", &out).bind("skip", offset / 4).launch([1]).and_then(|()| out.read())
    };
    let memory = gpu().upload(&(0..256_u16).map(f32::from).collect::<Vec<_>>())?;
    assert_eq!((reference.bind(&memory.slice(70..)?)?, reference.alignment_offset()?), (24, 24));
    assert_eq!(take("first", 24)?, [70.0]);
    let offset = reference.bind(&memory.pitched([64, 4], 256)?.window([3, 1, 0], [9, 2])?)?;
    assert_eq!((offset, take("corner", offset)?), (12, vec![131.0]));

    reference.set_desc(&TextureDesc::default().linear())?;
    assert_eq!(take("corner", offset)?, [98.5]);
    assert_refused(reference.set_desc(&TextureDesc::default().normalized_float()), &["f32"]);
    assert_eq!(reference.desc(), TextureDesc::default().linear());
    reference.unbind();
    assert_refused(reference.alignment_offset(), &["`tex`", "not bound"]);
    Ok(())
}

#[test]
fn no_tap_crosses_the_edge_of_a_face_unless_it_is_seamless() -> Result<()> {
    let points: Vec<_> =
        noise(8000, 10).chunks(2).map(|pair| [0, 1].map(|axis| f32::from(pair[axis]) / 64.0 - 2.0)).collect();
    let call = "texCubemapLod(tex, p.x, p.y, 0.9, f32(x % 8) / 4.0) * 65535.0";
    for (edge, levels) in [(1, 1), (2, 1), (3, 1), (5, 1), (16, 1), (7, 3), (31, 3)] {
        let array = gpu().alloc_mipmapped::<u16>(ArrayShape::cubemap(edge), levels)?;
        (0..levels).try_for_each(|level| gpu().map("10000 * z").run(&array.level(level)?))?;
        let tex = gpu().texture(&array, &TextureDesc::default().trilinear().normalized_float())?;
        let faces = fetch(gpu(), &tex, call, &points);
        assert!(
            faces.iter().all(|value| (value - 10_000.0 * (value / 10_000.0).round()).abs() < 2.0),
            "an edge of {edge}"
        );
    }
    Ok(())
}
