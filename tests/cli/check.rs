//! `check`, `translate` and `info`.

use crate::{Folder, assert_mentions};

const KERNELS: &str = "#include <absent.h>
__global__ void good(float* out, cudaTextureObject_t tex) { out[threadIdx.x] = tex2D<float>(tex, 0.5f, 0.5f); }
template <typename T, int N> __global__ void generic(T* out) { *out = N; }
__global__ void bad(float* out) { *out = SCALE; }
";

#[test]
fn check_gives_each_kernel_a_line() {
    let outcome = Folder::new().write("k.cu", KERNELS).texfetch(&["check", "k.cu"]);
    assert_eq!(outcome.stdout, "ok good\ntemplate generic\nerror bad\n");
    assert_mentions(&outcome.refusal(), &["absent.h", "k.cu:4:", "SCALE"]);
}

#[test]
fn check_takes_wgsl() {
    let folder = Folder::new();
    folder.write("k.wgsl", "var out: buffer<u8>; @compute @workgroup_size(1) fn one() { store(out, 0, 1); }");
    assert_eq!(folder.texfetch(&["check", "k.wgsl"]).success(), "ok one\n");
}

#[test]
fn check_takes_definitions_includes_and_kernels() {
    let folder = Folder::new();
    folder.write("k.cu", KERNELS).write("headers/absent.h", "#define SCALE 2");
    for options in [["-D", "SCALE=2.0f"], ["-D", "SCALE"], ["-I", "headers"], ["--include", "headers/absent.h"]] {
        let line = [&["check", "k.cu", "--kernel", "bad", "--kernel", "generic<short, 3>"], &options[..]].concat();
        assert_eq!(folder.texfetch(&line).success(), "ok bad\nok generic<short, 3>\n", "{options:?}");
    }
    assert_mentions(&folder.texfetch(&["check", "k.cu", "--kernel", "god"]).refusal(), &["did you mean `good`?"]);
}

#[test]
fn translate_prints_one_kernel() {
    let folder = Folder::new();
    folder.write("k.cu", KERNELS).write("one.cl", "kernel void one(global int* out) { *out = 1; }");
    for line in [&["translate", "k.cu", "--kernel", "good"][..], &["translate", "one.cl"]] {
        let module = naga::front::wgsl::parse_str(&folder.texfetch(line).success()).unwrap();
        assert_eq!(module.entry_points.len(), 1);
    }
    assert_mentions(&folder.texfetch(&["translate", "k.cu"]).refusal(), &["`good`, `generic`, `bad`", "--kernel"]);
    assert_mentions(&folder.texfetch(&["translate", "k.cu", "--kernel", "generic"]).refusal(), &["is a template"]);
}

#[test]
fn info_marks_the_adapter_and_says_once_if_it_is_software() {
    let gpu = texfetch::Device::new().unwrap();
    let output = Folder::new().command(&["info"]).output().unwrap();
    let in_use = format!("\n* {}", gpu.capabilities().adapter.name);
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &[&in_use, "bytes of shared memory", "f32  cubemap"]);
    let notices = String::from_utf8_lossy(&output.stderr).matches("software adapter").count();
    assert_eq!(notices, usize::from(gpu.capabilities().is_software()));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = Folder::new().command(&["info"]).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert_eq!(status.code(), Some(0));
}
