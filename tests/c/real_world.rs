//! Ways of writing that kernels of public projects have, each cut down to a few lines.

use texfetch::{Device, Result, Source, TextureDesc};

use crate::devices;

/// Runs `body` as that of a function of `n`, which is 7.
fn run(gpu: &Device, declarations: &str, body: &str) -> Result<i32> {
    let text = format!(
        "{declarations}\n__device__ int test(int n) {{ {body} }}\n__global__ void run(int* out, int n) {{ *out = test(n); }}"
    );
    let out = gpu.alloc::<i32>(1)?;
    gpu.load(Source::text("case.cu", text))?.kernel("run")?.launch([1], [1], (&out, 7))?;
    Ok(out.read()?[0])
}

#[test]
fn idioms_give_the_values_of_cpp() {
    let cases = [
        (
            "a kernel's prototype without its parameters' `const`",
            "__global__ void run(int* const, const int);",
            "return n;",
            7,
        ),
        (
            "a long table of shorts",
            "__constant__ short steps[45] = {9, 8, 7, 6, 5, 4, 3, -2};",
            "return steps[n] + steps[n + 37];",
            -2,
        ),
        (
            "a long constant table of bytes",
            "const unsigned char steps[71] = {1, 2, 3, 4, 5, 6, 7, 8};",
            "return steps[n] + steps[10 * n];",
            8,
        ),
        (
            "a long local table",
            "",
            "constexpr int steps[300] = {2, 3}; char room[steps[1]]; return sizeof room + steps[n];",
            3,
        ),
        (
            "a plain pointer to constant memory",
            "__constant__ int rows[2][2] = {{1, 2}, {3, 4}};",
            "int* row = &rows[n & 1][0]; return row[1];",
            4,
        ),
        (
            "a class template whose constructor is defined outside it",
            "template <class T> struct Span { T low, high; __device__ Span(T low); };
             template <class T> __device__ Span<T>::Span(T low) : low(low), high(2 * low) {}
             template <class T> __device__ T width(const Span<T>& span) { return span.high - span.low; }",
            "return width(Span<int>(n));",
            7,
        ),
        (
            "overloads for pointers with and without `const`",
            "template <class T> __device__ int kind(T*) { return 1; }
             template <class T> __device__ int kind(const T*) { return 2; }",
            "const int fixed = 3; return 10 * kind(&n) + kind(&fixed);",
            12,
        ),
        (
            "the order of a braced list",
            "",
            "int digits[] = {n, ++n, ++n}; return 100 * digits[0] + 10 * digits[1] + digits[2];",
            789,
        ),
        (
            "a range with iterators of its own",
            "struct Stride {
                 int at, limit;
                 __device__ int operator*() const { return at; }
                 __device__ void operator++() { at += 2; }
                 __device__ bool operator!=(const Stride&) const { return at < limit; }
                 __device__ Stride begin() const { return *this; }
                 __device__ Stride end() const { return *this; }
             };",
            "int sum = 0; for (int index : Stride{1, n}) sum += index; return sum;",
            9,
        ),
        (
            "a `static` variable of a function",
            "__device__ int next() { static int count = 4; return ++count; }",
            "next(); return next();",
            6,
        ),
        ("the function's name", "", "return sizeof __func__ + __FUNCTION__[n - 6];", 5 + i32::from(b'e')),
        (
            "GNU's bit counts",
            "",
            "return __builtin_popcount(n) + __builtin_clz(n) + __builtin_ctz(4 * n) + __builtin_ffs(n + 1);",
            38,
        ),
        (
            "a test for the host's system",
            "#ifndef __linux__\n#error unknown system\n#endif",
            "return sizeof(clock_t);",
            8,
        ),
        ("a kernel's prototype that fits no definition", "__global__ void run(int*, unsigned);", "return n;", 7),
        (
            "a method named `nan`",
            "struct Real { __device__ float nan() { return nanf(\"\"); } };",
            "return isnan(Real().nan());",
            1,
        ),
        ("glibc's and CUDA's old names", "", "u_char low = 255 + n; return low + saturate(n);", 7),
        (
            "a class that derives from a vector",
            "struct Point : float2 {
                 __device__ Point(float2 place) : float2(place) {}
                 __device__ float sum() const { return x + y; }
             };
             struct Marked : Point { int mark = 1; using Point::Point; };
             __device__ void stretch(float2& place) { place.y *= 10; }",
            "Marked point(make_float2(n, 2)); stretch(point); return point.sum() + ((float2)point).x + point.mark;",
            35,
        ),
        (
            "a plain class that derives from a vector",
            "struct Cell : int3 { int id; };",
            "Cell cell = {1, 2, 3, n}; int3 place = cell; return place.z * cell.id;",
            21,
        ),
        (
            "a choice of strings",
            "",
            "const char* answer = n > 3 ? \"yes\" : \"no\"; return answer[2];",
            i32::from(b's'),
        ),
        (
            "a vector type for hosts that lack CUDA's",
            "#ifndef __VECTOR_TYPES_H__\nstruct float4 { float x, y, z, w; };\n#endif",
            "float4 v = make_float4(1, 2, 3, n); return v.w + alignof(float4);",
            23,
        ),
        (
            "telling numbers from vectors",
            "#include <type_traits>",
            "return std::is_scalar<float>::value + 2 * std::is_scalar_v<float2> + 4 * std::is_scalar_v<int*>
                + 8 * std::is_fundamental_v<int*> + 16 * std::is_volatile_v<volatile int>;",
            21,
        ),
        (
            "the type of a vector's lanes",
            "template <class T> constexpr int lanes() { return sizeof(T) / sizeof(decltype(T::x)); }",
            "decltype(uchar2::y) low = 255 + n; return low + 10 * lanes<short3>() + 100 * sizeof(double2::x);",
            836,
        ),
        ("cuFFT's types from its other header", "#include <cufftXt.h>", "cufftComplex z = {1, 2}; return z.y * n;", 14),
    ];
    for (idiom, declarations, body, expected) in cases {
        for gpu in devices() {
            let value = run(gpu, declarations, body).unwrap_or_else(|error| panic!("{idiom}: {error}"));
            assert_eq!(value, expected, "{idiom}");
        }
    }
}

#[test]
fn valid_code_is_refused_by_its_feature_and_line() {
    let cases = [
        ("the GPU's clock", "", "clock_t start = clock(); return start;"),
        ("allocating memory in a kernel", "", "return *(int*)malloc(4);"),
        ("the runtime's API in a kernel", "", "return cudaDeviceSynchronize();"),
        ("tensor cores", "#include <mma.h>", "half zero = 0; nvcuda::wmma::fill_fragment(n, zero); return n;"),
        ("bfloat16", "#include <cuda_bf16.h>", "__nv_bfloat16 narrow = n; return narrow;"),
        ("libcu++", "#include <cuda/barrier>", "__shared__ cuda::barrier<cuda::thread_scope_block> arrived; return n;"),
        ("draws other than", "#include <curand_kernel.h>", "curandState state; return curand_poisson(&state, n);"),
        (
            "a barrier across the whole grid",
            "#include <cooperative_groups.h>",
            "cooperative_groups::this_grid().sync();",
        ),
        (
            "virtual functions",
            "struct Shape { __device__ virtual int sides() { return 0; } };",
            "return ((Shape*)&n)->sides();",
        ),
        (
            "deducing the template arguments",
            "template <class T> struct Box { __device__ Box(T) {} };",
            "Box box(n); return n;",
        ),
        ("addresses in the initial value", "", "static const char* names[] = {\"x\", \"y\"}; return *names[n & 1];"),
        ("`std::vector` in a kernel", "#include <vector>", "std::vector<int> all(n); return all[0];"),
        ("ranges in `case` labels", "", "switch (n) { case 1 ... 9: return 1; } return 0;"),
        ("writing to constant memory", "__constant__ int limit;", "return limit = n;"),
    ];
    for (feature, declarations, body) in cases {
        let message = run(&devices()[0], declarations, body).expect_err(feature).to_string();
        assert!(message.contains(&format!("not supported: {feature}")) && message.contains("case.cu:2:"), "{message}");
    }
}

#[test]
fn a_handle_may_be_declared_as_the_integer_that_it_is_on_cuda() -> Result<()> {
    let text = "typedef unsigned long long cudaTextureObject_t;
        __global__ void run(int* out, cudaTextureObject_t texels) { *out = tex1Dfetch<int>(texels, 1); }";
    for gpu in devices() {
        let (out, texels) = (gpu.alloc::<i32>(1)?, gpu.texture(&gpu.upload(&[4, 5, 6])?, &TextureDesc::default())?);
        gpu.load(Source::text("case.cu", text))?.kernel("run")?.launch([1], [1], (&out, &texels))?;
        assert_eq!(out.read()?, [5]);
    }
    Ok(())
}

#[test]
fn extensions_of_opencl_are_refused_by_name() {
    for (feature, body) in [("vectors of halves", "half4 narrow;"), ("OpenCL C 2.0", "work_group_reduce_add(1);")] {
        let module = devices()[0].load(Source::text("case.cl", format!("kernel void run() {{ {body} }}"))).unwrap();
        let message = module.kernel("run").and_then(|kernel| kernel.check()).expect_err(feature).to_string();
        assert!(message.contains(&format!("not supported: {feature}")), "{message}");
    }
}

#[test]
fn common_slips_are_explained() {
    let cases = [
        ("cudaTextureObject_t texels = 0; return tex2D(texels, n, n);", "as in `tex2D<float>`"),
        ("return __half2float(n);", "declared in <cuda_fp16.h>"),
        ("if (n) n++; n++; else n--;", "this `else` follows no `if`"),
        ("const int fixed = 1; return fixed = n;", "cannot assign to this `const int`"),
    ];
    for (body, explanation) in cases {
        let message = run(&devices()[0], "", body).expect_err(body).to_string();
        assert!(message.contains(explanation), "{message}");
    }
}
