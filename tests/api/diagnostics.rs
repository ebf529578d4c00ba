//! Errors in kernels point at the user's own line.

use crate::gpu;

/// The declarations go on line 1, and the body on line 3.
fn error(declarations: &str, body: &str) -> String {
    gpu()
        .wgsl(&format!("{declarations}\n@compute @workgroup_size(1) fn main() {{\n    {body}\n}}"))
        .unwrap_err()
        .to_string()
}

#[test]
fn errors_in_modules() {
    let handles = "var tex: texture_object<f32>; var out: buffer<f32>;";
    let cases = [
        (handles, "store(out, 0, tex2D(tex, 1.0, missing));"),
        (handles, "let a = tex2D(tex, 1.0, 2.0) + 1u;"),
        (handles, "let a = tex2D(tex, vec2f(), 2.0);"),
        (handles, "let a = tex2D(tex, 1.0);"),
        (handles, "let a = tex2D(out, 1.0, 2.0);"),
        (handles, "let a = tex2D(text, 1.0, 2.0);"),
        (handles, "let a = out[0];"),
        (handles, "store(out, 0, (1.0);"),
        (handles, "let größe = 1 let b = 2;"),
        (handles, "store(out, , 1.0);"),
        (handles, "let tf_mine = 1;"),
        ("var<storage> data: array<f32>;", "data[0] = 1.0;"),
        ("var tex: texture_2d<f32>;", ""),
        ("var out: buffer<f64>;", ""),
        ("var out: buffer<u8>; var<uniform> out: f32;", ""),
        ("override size: u32;", ""),
    ];
    insta::assert_snapshot!(cases.map(|(declarations, body)| error(declarations, body)).join("\n\n"));
}

#[test]
fn errors_in_maps() {
    let out = gpu().alloc::<f32>(1).unwrap();
    let error =
        |code, helpers| gpu().map(code).with_helpers(helpers).bind("scale", 2.0).run(&out).unwrap_err().to_string();
    let cases = [
        ("scale * x", ""),
        ("vec2(scale)", ""),
        ("1.0 +", ""),
        ("return x;", ""),
        ("f()", "fn f() -> f32 {\n    return scael;\n}"),
    ];
    insta::assert_snapshot!(cases.map(|(code, helpers)| error(code, helpers)).join("\n\n"));
}

#[test]
fn an_error_names_its_file_line_and_column() {
    let path = format!("{}/broken.wgsl", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, "var out: buffer<f32>;\r\nfn f() { store(out, 0, nothing); }").unwrap();
    let Err(texfetch::Error::Compile(diagnostic)) = gpu().load(&path) else { panic!("it must not compile") };
    assert_eq!(diagnostic.location(), Some((path.as_str(), 2, 24)));
}

#[test]
fn no_prefix_of_a_module_makes_the_front_end_panic() {
    let source = include_str!("../../shaders/kernels/fill.wgsl").replace("//", "/* é */ //");
    let cuts = (0..source.len()).filter(|&cut| source.is_char_boundary(cut));
    let messages: Vec<_> = cuts.filter_map(|cut| Some(gpu().wgsl(&source[..cut]).err()?.to_string())).collect();
    assert!(messages.len() > 500);
    for message in messages {
        assert!(message.contains("wgsl:") && !message.contains("tf_"), "{message}");
    }
    assert!(error("", &"(".repeat(100_000)).contains("nested more than 100 deep"));
    let message = error("", &format!("var a: array<u32{}>;", ", 4".repeat(3000)));
    assert!(message.contains("unused") && message.len() < 16 << 10, "{message:.500}");
}
