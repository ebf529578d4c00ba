//! Loading: host code, includes, definitions, preludes, several files, and encodings.

use std::path::{Path, PathBuf};

use texfetch::{Language, Result, Source};

use crate::{assert_refused, cuda, devices, output};

const KERNEL: &str = "__global__ void k(int* out) { *out = VALUE; }";

/// What the kernel `k` writes, which is the same on both devices.
fn value(source: Source) -> Result<i32> {
    let [full, minimal] = devices().each_ref().map(|gpu| output(gpu, &gpu.load(source.clone())?.kernel("k")?, 1, &[]));
    let full = full?;
    assert_eq!(full, minimal?);
    Ok(full[0])
}

fn file(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sources").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

#[test]
fn host_code_and_unreached_device_code_are_skipped() -> Result<()> {
    let text = r#"#include <vector>
        #include <iostream>
        using namespace std;
        template <class T> class Owner : public std::vector<T> { virtual ~Owner() noexcept(false) { throw "}"; } };
        static std::map<int, std::string> names = {{1, R"x(" }; )x"}};
        DECLARE_MODULE(unknown, "macro")
        __device__ int unreached(int i) { asm("trap;"); return unknown(i); }
        struct Both { int a; std::string name() const { return "'"; } __host__ __device__ int get() { return a; } };
        __global__ void k(int* out) { *out = Both{7}.get(); }
        int main(int argc, char** argv) try {
            k<<<dim3(1), 1>>>(new int); goto end; end:; } catch (...) { return '}';
        }"#;
    assert_eq!(value(Source::text("host.cpp", text))?, 7);
    Ok(())
}

#[test]
fn missing_includes_and_the_macros_that_they_might_define_are_listed() -> Result<()> {
    let text = "#include <cuda_runtime.h>\n#include <stdio.h>\n#include \"config.h\"\n#include <mex.h>
        #ifndef GUARD\n#define GUARD\n#if USE_DOUBLE\n#endif\n#ifdef FAST\n#endif\n#ifdef __CUDACC__\n#endif\n#endif";
    let module = cuda(&devices()[0], text)?;
    assert_eq!(module.missing_includes(), ["config.h", "mex.h"]);
    assert_eq!(module.undefined_macros(), ["USE_DOUBLE", "FAST"]);
    Ok(())
}

#[test]
fn definitions_preludes_and_headers_come_from_memory() -> Result<()> {
    let source = |start: &str| Source::text("k.cu", format!("{start}\n{KERNEL}"));
    assert_eq!(value(source("").define("VALUE", "TWICE(2)").define("TWICE(a)", "2 * a"))?, 4);
    assert_eq!(value(source("").prelude("constexpr int A = 2;").prelude("#define VALUE A + 3"))?, 5);
    let headers = source("#include <lib/a.h>\n#include \"lib/a.h\"")
        .header("lib/a.h", "#pragma once\n#include \"b.h\"\nconst int VALUE = B;")
        .header("b.h", "#define B 6");
    assert_eq!(value(headers)?, 6);
    Ok(())
}

#[test]
fn includes_are_found_beside_their_file_and_then_on_the_path() -> Result<()> {
    let main = file("project/main.cu", format!("#include \"sub/a.h\"\n#include <c.h>\n{KERNEL}"));
    file("project/sub/a.h", "#include \"b.h\"");
    file("project/sub/b.h", "#define B 20");
    file("path/b.h", "#define B 90");
    let path = file("path/c.h", "#define VALUE A + B + 3");
    let source = Source::file(main).include_dir(path.parent().unwrap()).prelude_file(file("first.h", "#define A 100"));
    assert_eq!(value(source)?, 123);
    assert_refused(value(Source::file("absent.cu")), &["absent.cu"]);
    Ok(())
}

#[test]
fn several_files_are_one_unit() -> Result<()> {
    let first = file("first.cu", format!("extern __constant__ int base; __device__ int get();\n{KERNEL}"));
    let second = file("second.cu", "__constant__ int base = 40; __device__ int get() { return 2; }");
    assert_eq!(value(Source::file(first).and_file(second).define("VALUE", "base + get()"))?, 42);
    Ok(())
}

#[test]
fn byte_order_marks_line_ends_and_old_encodings_change_nothing() -> Result<()> {
    let starts: [(&str, &[u8]); 4] = [
        ("mark.cu", b"\xef\xbb\xbf#define VALUE 3\n"),
        ("crlf.cu", b"#define VALUE 1 + \\\r\n 2\r\n// comment\r\n"),
        ("latin1.cu", b"// Gr\xf6\xdfe\n#define VALUE /* \xe9 */ 3\n"),
        // The second byte of the last character is that of a backslash.
        ("gbk.cu", b"/* \xd6\xd0\xce\xc4 */ // \xd6\xd0\xd5\x5c\n#define VALUE 3\n"),
    ];
    for (name, start) in starts {
        assert_eq!(value(file(name, [start, KERNEL.as_bytes()].concat()).into())?, 3, "{name}");
    }
    Ok(())
}

#[test]
fn literals_are_narrowed_only_on_request() -> Result<()> {
    let source =
        Source::text("k.cu", KERNEL).define("VALUE", "sizeof(0.1) + 10 * (0.1 == 0.1f) + 100 * sizeof(double)");
    assert_eq!([value(source.clone())?, value(source.float_literals())?], [808, 814]);
    Ok(())
}

#[test]
fn the_extension_or_the_caller_tells_the_language() -> Result<()> {
    let text = "#ifdef __OPENCL_VERSION__\nkernel void k(global int* out) { *out = __OPENCL_VERSION__; }
        #elif defined(__HIPCC__)\n__global__ void k(int* out) { *out = __HIP_DEVICE_COMPILE__; }
        #else\n__global__ void k(int* out) { *out = __CUDA_ARCH__; }\n#endif";
    for (name, expected) in [("a.cu", 700), ("a.CUH", 700), ("a.hip", 1), ("a.cpp", 1), ("a.cl", 120)] {
        assert_eq!(value(Source::text(name, text))?, expected, "{name}");
    }
    assert_eq!(value(Source::text("a.cu", text).language(Language::OpenCl))?, 120);
    Ok(())
}
