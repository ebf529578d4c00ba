//! Bad input exits with 1, and a wrong command line with 2, each with one message.

use serde_json::json;
use texfetch::image::GrayImage;

use crate::{Folder, assert_mentions};

/// Each job with the message that it gets.
fn refusals(folder: &Folder, jobs: impl IntoIterator<Item = String>) -> String {
    let refusal = |job: String| {
        let message = folder.write("job.json", &job).texfetch(&["run", "job.json", "--out", "out"]).refusal();
        assert_eq!(folder.outputs(), [""; 0]);
        format!("{job}\n{message}")
    };
    jobs.into_iter().map(refusal).collect::<Vec<_>>().join("\n")
}

fn with_fields(fields: &str) -> String {
    format!(r#"{{"source": "empty.cu", "launches": [], {fields}}}"#)
}

#[test]
fn errors_in_the_file() {
    let whole = ["", "3", "{", r#"{"source": "empty.cu"}"#, r#"{"source": "empty.cu", "launches": []} x"#];
    let fields = [
        r#""memroy": {}"#,
        r#""zzz": 1"#,
        r#""source": "other.cu""#,
        r#""constants": {"a": 1, "a": 2}"#,
        r#""constants": {"a": [{"x": 1, "x": 2}]}"#,
        r#""constants": {"a": 1,}"#,
        r#""constants": {"a": NaN}"#,
        r#""defines": {"A": [1]}"#,
        r#""memory": {"../up": {"scalar": "u8", "extent": [1], "save": true}}"#,
        r#""memory": {"image": {"scalar": "u8", "extent": [1]}}, "textures": {"t": {"memory": "imgae"}}"#,
        r#""textures": {"t": {"memory": "m", "filter": "linear"}}"#,
        r#""textures": {"t": {"memory": "m", "address_mode": ["mirrored"]}}"#,
        r#""samplers": {"s": {"filter_mode": "point"}}"#,
    ];
    let launches = [
        r#""grid": [1]"#,
        r#""grid": [1], "local": [1]"#,
        r#""grid": [1, 1, 1, 1], "block": [1]"#,
        r#""grid": [-1], "block": [1]"#,
        r#""global": [4, 4], "local": [2]"#,
        r#""global": [4], "arguments": []"#,
    ];
    let launches =
        launches.map(|sizes| format!(r#"{{"source": "empty.cu", "launches": [{{"kernel": "k", {sizes}}}]}}"#));
    let jobs = whole.map(String::from).into_iter().chain(fields.map(with_fields)).chain(launches);
    insta::assert_snapshot!(refusals(&Folder::new(), jobs));
}

#[test]
fn errors_in_memory() {
    let folder = Folder::new();
    folder.write_npy("doubles.npy", "<f8", false, "(2,)", &[0; 16]).write_npy(
        "short.npy",
        "|u1",
        false,
        "(2, 3)",
        &[0],
    );
    GrayImage::new(3, 2).save(folder.path("grey.png")).unwrap();
    let entries = [
        r#""scalar": "float", "extent": [1]"#,
        r#""scalar": "u8""#,
        r#""scalar": "u8", "extent": [0]"#,
        r#""scalar": "u8", "extent": [4000000000, 4000000000, 4000000000]"#,
        r#""scalar": "u8", "extent": [4000000000, 4000], "random": 1"#,
        r#""scalar": "u8", "extent": [1], "channels": 5"#,
        r#""scalar": "u8", "extent": [1], "channels": 3, "type": "array""#,
        r#""scalar": "f64", "extent": [1], "type": "pitched""#,
        r#""scalar": "u8", "extent": [4, 4, 4], "flags": ["layered"]"#,
        r#""scalar": "u8", "extent": [4, 5, 6], "flags": ["cubemap"], "type": "array""#,
        r#""scalar": "u8", "extent": [4], "levels": 2, "type": "array""#,
        r#""scalar": "u8", "extent": [4], "levels": 4, "type": "mipmapped_array""#,
        r#""scalar": "u8", "extent": [4], "normalized": true, "type": "array""#,
        r#""scalar": "u8", "extent": [4], "load": "short.npy", "random": 1"#,
        r#""scalar": "u8", "extent": [4], "load": ["short.npy", "short.npy"]"#,
        r#""scalar": "f32", "extent": [2], "load": "doubles.npy""#,
        r#""scalar": "u8", "extent": [2, 3], "load": "short.npy""#,
        r#""scalar": "u8", "extent": [3, 2], "load": "short.npy""#,
        r#""scalar": "u8", "extent": [2, 3], "load": "grey.png""#,
        r#""scalar": "i8", "extent": [3, 2], "load": "grey.png""#,
        r#""scalar": "u8", "extent": [1], "load": "job.json""#,
    ];
    let jobs = entries.map(|entry| with_fields(&format!(r#""memory": {{"m": {{{entry}}}}}"#)));
    insta::assert_snapshot!(refusals(&folder, jobs));
}

#[test]
fn errors_name_the_launch_and_the_argument() {
    let folder = Folder::new();
    folder.write("fill.cu", "__global__ void fill(int* out, int value) { *out = value; }");
    let cases = [
        ("fil", json!([]), "launch 2 (`fil`): unknown kernel `fil`: did you mean `fill`?"),
        ("fill", json!(["ouput", 1]), "launch 2 (`fill`): argument 1: unknown name `ouput`: did you mean `output`?"),
        ("fill", json!(["output", "7"]), "launch 2 (`fill`): argument 2: \"7\" names nothing"),
        ("fill", json!(["output.1", 1]), "launch 2 (`fill`): argument 1: `output.1` names nothing"),
        ("fill", json!([{"local": -1}, 1]), "launch 2 (`fill`): argument 1: `local` must be a number of bytes"),
        ("fill", json!(["output", 0.5]), "`value`"),
        ("fill", json!(["output"]), "launch 2 (`fill`): "),
    ];
    let launch = |kernel, args| json!({"kernel": kernel, "grid": [1], "block": [1], "args": args});
    for (kernel, args, message) in cases {
        let launches = [launch("fill", json!(["output", 1])), launch(kernel, args)];
        let memory = json!({"output": {"scalar": "i32", "extent": [1], "save": true}});
        let refusal = folder.run(&json!({"source": "fill.cu", "memory": memory, "launches": launches})).refusal();
        assert_mentions(&refusal, &["error: job.json: launch 2", message]);
        assert_eq!(folder.outputs(), [""; 0]);
    }
}

#[test]
fn a_long_name_is_cut_short() {
    let message = refusals(&Folder::new(), [with_fields(&format!(r#""{}": 1"#, "x".repeat(50_000)))]);
    assert!(message.lines().any(|line| line.contains("unknown field") && line.len() < 2000), "{message:.500}");
}

#[test]
fn a_missing_file_is_named() {
    let folder = Folder::new();
    assert_mentions(&folder.texfetch(&["run", "absent.json"]).refusal(), &["absent.json"]);
    assert_mentions(&folder.texfetch(&["check", "absent.cu"]).refusal(), &["absent.cu"]);
    assert_mentions(&folder.run(&json!({"source": "absent.cu", "launches": []})).refusal(), &["absent.cu"]);
    let memory = json!({"m": {"scalar": "u8", "extent": [1], "load": "absent.npy"}});
    let job = json!({"source": "empty.cu", "memory": memory, "launches": []});
    assert_mentions(&folder.run(&job).refusal(), &["memory `m`: absent.npy"]);
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let lines: [&[&str]; 5] =
        [&[], &["rum"], &["run"], &["run", "job.json", "--time", "soon"], &["run", "job.json", "--precision", "high"]];
    for line in lines {
        let outcome = Folder::new().texfetch(line);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), ""), "{line:?}");
    }
}
