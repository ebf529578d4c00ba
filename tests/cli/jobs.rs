//! Each kind of argument, constant and launch reaches its kernel.

use serde_json::{Value, json};

use crate::{Folder, Outcome, assert_mentions};

/// A launch of one thread.
fn once(kernel: &str, args: Value) -> Value {
    json!({"kernel": kernel, "grid": [1], "block": [1], "args": args})
}

#[test]
fn numbers_keep_all_their_bits_and_structs_take_lists_or_names() {
    let folder = Folder::new();
    let source = "#include <pair.h>
        __global__ void k(long long* out, unsigned long long big, double real, Pair listed, Pair named, int* none) {
            out[0] = big;
            out[1] = (long long)(real * SCALE);
            out[2] = listed.first + listed.second.y;
            out[3] = named.first + named.second.x + (none == nullptr);
        }";
    folder.write("k.cu", source).write("headers/pair.h", "struct Pair { long long first; int2 second; };");
    let args = json!(["out", u64::MAX - 1, 16_777_217.5, [i64::MIN, [0, 1]], {"second": [20, 0], "first": 300}, null]);
    let job = json!({
        "source": "k.cu", "include_dirs": ["headers"], "defines": {"SCALE": 2},
        "memory": {"out": {"scalar": "i64", "extent": [4], "save": true}},
        "launches": [once("k", args)],
    });
    folder.run(&job).success();
    assert_eq!(folder.saved::<i64>("out").1, [-2, 33_554_435, i64::MIN + 1, 321]);
}

#[test]
fn constants_take_values_memory_and_textures() {
    let folder = Folder::new();
    let source = "__constant__ int gain;
        __constant__ unsigned char table[2];
        texture<unsigned char, 1> reference;
        __global__ void k(int* out, int at) { out[at] = gain * table[1] + tex1Dfetch(reference, 0); }";
    folder.write("k.cu", source).write_npy("bytes.npy", "|u1", false, "(2,)", &[3, 5]);
    let mut second = once("k", json!(["out", 1]));
    second["constants"] = json!({"gain": 100});
    let job = json!({
        "source": "k.cu",
        "memory": {
            "bytes": {"scalar": "u8", "extent": [2], "load": "bytes.npy"},
            "out": {"scalar": "i32", "extent": [2], "save": true},
        },
        "textures": {"tex": {"memory": "bytes"}},
        "constants": {"gain": 10, "table": "bytes", "reference": "tex"},
        "launches": [once("k", json!(["out", 0])), second],
    });
    folder.run(&job).success();
    assert_eq!(folder.saved::<i32>("out").1, [53, 503]);
}

#[test]
fn pitches_levels_and_precision_reach_the_kernel() {
    let folder = Folder::new();
    let source = "__global__ void fill(float* rows, size_t pitch) { *(float*)((char*)rows + pitch) = 1024.0f; }
        __global__ void sample(cudaTextureObject_t tex, cudaSurfaceObject_t level) {
            surf2Dwrite(tex2D<float>(tex, 0.5f, 0.5f + 257.0f / 1024.0f), level, 0, 0);
        }";
    let job = json!({
        "source": "k.cu",
        "memory": {
            "rows": {"type": "pitched", "scalar": "f32", "extent": [1, 2]},
            "mips": {"type": "mipmapped_array", "scalar": "f32", "extent": [2, 2], "levels": 2, "save": true},
        },
        "textures": {"tex": {"memory": "rows", "filter_mode": "linear"}},
        "launches": [once("fill", json!(["rows", "rows.pitch"])), once("sample", json!(["tex", "mips.1"]))],
    });
    // Paths are relative to the job, wherever the program starts.
    folder.write("job/k.cu", source).write("job/job.json", job.to_string());
    for (precision, expected) in [("exact", 257.0), ("cuda", 256.0)] {
        folder.texfetch(&["run", "job/job.json", "--out", "out", "--precision", precision]).success();
        assert_eq!(folder.saved::<f32>("mips.1"), (vec![1, 1], vec![expected]));
    }
    assert_eq!(folder.outputs(), ["mips.1.npy", "mips.npy"]);
}

#[test]
fn opencl_takes_images_samplers_local_memory_and_an_offset() {
    let folder = Folder::new();
    let source = "kernel void k(global float* out, read_only image1d_t image, sampler_t sampler, local float* tile) {
            int lane = get_local_id(0);
            tile[lane] = read_imagef(image, sampler, (int)get_global_id(0)).x;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[lane] = tile[1 - lane] + 10 * get_work_dim();
        }";
    folder.write("k.cl", source).write_npy("image.npy", "|u1", false, "(2,)", &[0, 255]);
    let args = json!(["out", "image", "black", {"local": 8}]);
    let job = json!({
        "source": "k.cl",
        "memory": {
            "image": {"type": "array", "scalar": "u8", "extent": [2], "normalized": true, "load": "image.npy"},
            "out": {"scalar": "f32", "extent": [2], "save": true},
        },
        "samplers": {"black": {"addressing_mode": "clamp"}},
        "launches": [{"kernel": "k", "global": [2], "local": [2], "offset": [1], "args": args}],
    });
    folder.run(&job).success();
    assert_eq!(folder.saved::<f32>("out").1, [10.0, 11.0]);
}

#[test]
fn a_kernel_prints_and_fails_with_its_line() {
    let folder = Folder::new();
    let source = r#"__global__ void k(int* out, int at) {
            printf("%s %03d %.2f\n", "at", at, 0.5f);
            assert(at >= 0);
            out[at] = 1;
        }"#;
    let job = |at: i32| {
        let memory = json!({"out": {"scalar": "i32", "extent": [2], "save": true}});
        json!({"source": "k.cu", "memory": memory, "launches": [once("k", json!(["out", at]))]})
    };
    let failed = folder.write("k.cu", source).run(&job(-1));
    assert_eq!(failed.stdout, "at -01 0.50\n");
    assert_mentions(&failed.refusal(), &["k.cu:3", "at >= 0", "thread [0, 0, 0]"]);
    assert_eq!(folder.outputs(), [""; 0]);

    folder.write("job.json", job(2).to_string());
    let run = |check| Outcome::of(folder.command(&["run", "job.json"]).env("TEXFETCH_CHECK", check));
    assert_eq!(run("0").success(), "at 002 0.50\n");
    assert_mentions(&run("1").refusal(), &["k.cu:4", "wrote outside `out`, at byte 8"]);
}
