//! The WGSL dialect, from its text to a pipeline: modules, and the code of maps.

use std::collections::BTreeMap;

use texfetch::{
    Argument, ChannelOrder, ChannelType, Device, Error, ImageDesc, ImageFormat, ImageType, Kernel, Result, Sampler,
    TextureDesc,
};

use crate::campaign::Campaign;
use crate::corpus::{files, literals};
use crate::mutate::Words;

const WORDS: Words = Words {
    classes: "f32 u32 i32 u8 i16 f16 f64 bool vec2f vec3u vec4f vec4u vec2i mat2x2f T
        buffer texture_object texture_reference surface_object array atomic vec2 vec4 image2d_t sampler_t
        uniform storage private workgroup function immediate read read_write
        var let const override alias fn struct
        + - * / % << >> < > <= >= == != & | ^ && || , = += -= ++ -- ->
        load store extent tex1Dfetch tex2D tex3D tex2DLod tex2Dgather surf2Dread surf2Dwrite read_imagef write_imagef
        if while for loop switch continuing
        break continue return discard
        compute vertex fragment workgroup_size builtin location group binding must_use
        global_invocation_id local_invocation_id local_invocation_index workgroup_id num_workgroups subgroup_size
        x y width main min max select clamp floor bitcast boundary_zero boundary_trap 1u 1i 1f 1h 1lu true",
    phrases: "$ = $;
        let $ = $;
        _ = $($, $);
        _ = &$;
        var $: array<$, 4>;
        var $: buffer<f32>;
        var<uniform> $: $;
        var<private> $ = $;
        var<workgroup> $: array<$, $>;
        var<storage, read_write> $: array<atomic<u32>>;
        const $ = $;
        override $ = 1;
        alias $ = $;
        struct $ { $: $, }
        fn $() {}
        fn min(a: f32) -> f32 { return a; }
        const_assert $ < $;
        enable f16;
        requires pointer_composite_access;
        diagnostic(off, derivative_uniformity);
        @diagnostic(off, derivative_uniformity)
        @compute @workgroup_size($) fn $() { $(); }
        loop { continuing { break if $ > $; } }
        for (var i = 0; i < $; i++) { i--; }
        while $ != $ { continue; }
        switch $ { case 0, 1: { break; } default: { return; } }
        workgroupBarrier();
        store($, $, load($, $));
        /* $ /* */ // $¶",
};

#[test]
fn dialect() {
    let mut originals = literals(&["tests/api", "examples"]);
    let is_map = |text: &str| ["(tex, ", "load(", "(x)"].iter().any(|part| text.contains(part));
    originals.retain(|input| input.text.contains("@compute") || is_map(&input.text));
    for input in &mut originals {
        input.text = input.text.replace("<T>", "<f32>").replace("{{", "{").replace("}}", "}");
        input.path = if input.text.contains("fn ") { "test.wgsl" } else { "test.map" }.into();
    }
    originals.extend(files(&["shaders/kernels"], &["wgsl"]));
    Campaign { name: "wgsl", originals, words: WORDS, inputs_per_round: 150 }.run(|gpu, input| {
        if input.path.ends_with("test.map") {
            let (texture, buffer) = (texture(gpu)?, gpu.alloc::<f32>(4)?);
            let map = gpu.map(&input.text).bind("tex", texture).bind("source", &buffer).bind("scale", 0.5);
            return Ok(map.run(&gpu.alloc::<f32>(0)?)?);
        }
        let module = gpu.wgsl(&input.text)?;
        Ok(module.kernel_names().try_for_each(|name| compile(gpu, &module.kernel(name)?))?)
    });
}

#[test]
fn what_would_exhaust_naga_or_the_driver_is_refused() -> Result<()> {
    let gpu = Device::new()?;
    let levels = |count: usize, line: &str| {
        let level = |level: usize| line.replace('#', &level.to_string()).replace('^', &(level + 1).to_string());
        String::from_iter((0..count).map(level))
    };
    let module = |declarations: &str, body: &str| {
        gpu.wgsl(&format!("{declarations} var out: buffer<i32>; @compute @workgroup_size(1) fn k() {{ {body} }}"))
    };
    let arms =
        |count| format!("let a = load(out, 0); {} {{ store(out, 0, f0()); }}", levels(count, "if a == ^ {} else "));
    let cases = [
        (levels(20_000, "const a# = a^;"), String::new(), "more than 100 deep"),
        (levels(200, "fn f^() { f#(); }"), String::new(), "more than 100 deep"),
        (levels(40, "fn f#() { f^(); f^(); }"), String::new(), "over 4000000 tokens"),
        (levels(40, "struct S# { a: S^, b: S^ }"), String::new(), "over 4000000 tokens"),
        (levels(2000, "var<uniform> a#: f32;"), String::new(), "at most 1024 parameters"),
        (String::new(), arms(5000), "more than 200 branches"),
        (String::new(), "var a: array<f32, 65537>;".into(), "262148 bytes"),
        ("var<private> a: array<f32, 65537>;".into(), String::new(), "262148 bytes"),
        ("var<storage> a: array<f32, 65537>;".into(), "let b = a;".into(), "262148 bytes"),
    ];
    for (declarations, body, cause) in cases {
        let message = module(&declarations, &body).expect_err(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
    let (out, calls) = (gpu.alloc::<i32>(1)?, levels(90, "fn f#() -> i32 { return f^() + 1; }"));
    module(&(calls + "fn f90() -> i32 { return 0; }"), &arms(198))?.kernel("k")?.bind("out", &out).launch([1])?;
    assert_eq!(out.read()?, [90]);
    Ok(())
}

/// Launches an empty grid, with the first argument for each parameter that is not refused.
fn compile(gpu: &Device, kernel: &Kernel) -> Result<()> {
    let choices = arguments(gpu)?;
    let Err(Error::UnknownName { known, .. }) = kernel.bind("?", 0).launch([0]) else { panic!("`?` is no parameter") };
    let Some(first) = known.first() else { return Ok(()) };
    let mut chosen = BTreeMap::from_iter(known.iter().map(|name| (name.as_str(), 0)));
    loop {
        let launch = kernel.bind(first, 0);
        let outcome =
            chosen.iter().fold(launch, |launch, (name, &at)| launch.bind(name, choices[at].clone())).launch([0]);
        match &outcome {
            Err(Error::ArgumentType { name, .. } | Error::FetchMismatch { name, .. })
                if let Some(at) = chosen.get_mut(name.as_str()).filter(|at| **at + 1 < choices.len()) =>
            {
                *at += 1
            }
            _ => return outcome,
        }
    }
}

fn texture(gpu: &Device) -> Result<Argument> {
    Ok(gpu.texture(&gpu.upload_array([2, 2], &[0.0_f32; 4])?, &TextureDesc::default().linear())?.into())
}

fn arguments(gpu: &Device) -> Result<Vec<Argument>> {
    let format = ImageFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::Float };
    Ok(vec![
        (&gpu.alloc::<f32>(64)?).into(),
        (&gpu.alloc::<u32>(64)?).into(),
        (&gpu.alloc::<i32>(64)?).into(),
        (&gpu.alloc::<u8>(64)?).into(),
        texture(gpu)?,
        (&gpu.surface(&gpu.upload_array([2, 2], &[0_u32; 4])?)?).into(),
        (&gpu.image(format, &ImageDesc::new(ImageType::Image2D, [2, 2]))?).into(),
        Sampler::default().into(),
        1.into(),
        [1; 2].into(),
        [1; 3].into(),
        [1; 4].into(),
        Argument::pod(&[0_u32; 12]),
        Argument::NULL,
    ])
}
