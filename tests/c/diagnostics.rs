//! Errors in C point at the user's own line, and tell wrong code from code that is not supported.

use texfetch::{Error, Source};

use crate::devices;

/// The declarations go on the first lines, and the body on a line of its own.
fn error(file: &str, declarations: &str, body: &str) -> String {
    let head = if file.ends_with(".cl") { "kernel void k(global int* p)" } else { "__global__ void k(int* p)" };
    let source = Source::text(file, format!("{declarations}\n{head} {{\n    {body}\n}}"));
    devices()[0].load(source).and_then(|module| module.kernel("k")?.check()).expect_err(body).to_string()
}

fn errors(file: &str, cases: &[(&str, &str)]) -> String {
    Vec::from_iter(cases.iter().map(|(declarations, body)| error(file, declarations, body))).join("\n\n")
}

#[test]
fn errors_of_syntax() {
    let cases = [
        ("", "int a = 1 int b = 2;"),
        ("", "*p = (1 + 2;"),
        ("", "*p = 1 +;"),
        ("", "if (*p) {"),
        ("", "*p = 09 + 1.5q;"),
        ("", "*p = 1 @ 2;"),
        ("", "else *p = 1;"),
        ("/* open", ""),
        ("#if 1", ""),
        ("#error set SIZE first", ""),
        ("#define PAIR(a, b) a + b", "*p = PAIR(1);"),
        ("struct Open { int a; }", "Open o;"),
    ];
    insta::assert_snapshot!(errors("k.cu", &cases));
}

#[test]
fn errors_of_names_and_types() {
    let cases = [
        ("", "int count = 1; *p = cuont;"),
        ("#include \"config.h\"\n#ifdef LARGE\n#define SIZE 9\n#endif", "*p = SIZE;"),
        ("#include \"types.h\"", "real a = 1;"),
        ("#define INNER(a) (a).w\n#define OUTER(a) INNER(a) + 1", "*p = OUTER(make_int2(1, 2));"),
        (
            "template <class T> __device__ int inner(T a) { return a.size; }\n\
             template <class T> __device__ int outer(T a) { return inner(a); }",
            "*p = outer(1.0f);",
        ),
        ("__device__ int f(int2 a);\n__device__ int f(float* a, int b);", "*p = f(p);"),
        ("__device__ int f(int a);", "*p = f(1);"),
        ("__constant__ cudaTextureObject_t t;", "*p = tex2D(t, 1, 2);"),
        ("__constant__ cudaTextureObject_t t;", "*p = tex2D<float>(t, 1);"),
        ("template <int N> __device__ void f() { static_assert(N > 1, \"too few\"); }", "f<1>();"),
        ("", "const int a = 1; a = 2;"),
        ("", "float* q = p;"),
        ("", "int a[*p];"),
        ("", "*p = 1.5f % 2;"),
        ("", "break;"),
        ("", "return 1;"),
        ("__constant__ int c;", "c = 1;"),
        ("", "*p = __half2float(1);"),
        ("", "int a; float a;"),
        ("", "int p = 1;"),
        ("__device__ int a; __device__ float a;", "*p = a;"),
        ("const int a = 1;\nconst int a = 1;", "*p = a;"),
        ("struct S { int a; float a; };", "*p = sizeof(S);"),
        ("struct S { int a; union { int b, a; }; };", "*p = sizeof(S);"),
        ("struct S { static const int a = 1; static const int a = 2; };", "*p = S::a;"),
        ("template <int (*f)(int)> __device__ void g() {}\n__device__ void h() {}", "g<h>();"),
    ];
    insta::assert_snapshot!(errors("k.cu", &cases));
}

#[test]
fn a_name_can_be_declared_again_where_cpp_allows_it() {
    crate::facts::hold(
        "",
        "
        int r = 0; if (int a = 0) r = 1; else if (int a = n) r = a + 1; => r == 2
        struct S { int a; }; int S = n; { float S = 2; } => S == 1
        typedef int T; typedef int T; extern int far; extern int far; T a = n; => a == 1
        int a = n; auto f = [=](int n) { int a = 2 * n; return a; }; => f(3) + a == 7",
    );
}

#[test]
fn a_global_can_be_declared_again_where_its_language_allows_it() {
    crate::facts::hold(
        "extern const int late; extern const int late = 3; extern const int late;
        extern __device__ int count; __device__ int count = 4;
        namespace inner { const int late = 5; }
        struct Base { int a = 1; }; struct Derived : Base { int a = 2; static const int b; }; const int Derived::b = 6;
        int on_host; float on_host; struct OnHost { int a; float a; };",
        "
        late == 3 && inner::late == 5 && count == 4
        Derived d; => d.a == 2 && d.Base::a == 1 && Derived::b == 6",
    );
    crate::facts::hold_in(
        "facts.cl",
        "constant int a; constant int a = 3; constant int a; constant int b[]; constant int b[2] = {4, 5};",
        "a == 3 && b[n] == 5",
    );
}

#[test]
fn files_that_are_joined_may_repeat_a_definition_word_for_word() {
    let load = |second: &str| {
        let text = "#include \"a.h\"\n#include \"a.h\"\n#include \"b.h\"\n__global__ void k(int* p) { *p = a; }";
        let source = Source::text("k.cu", text).header("a.h", "const int a = 3;").header("b.h", second);
        crate::output::<i32>(&devices()[0], &devices()[0].load(source)?.kernel("k")?, 1, &[])
    };
    assert_eq!(load("const int a = 3;").unwrap(), [3]);
    crate::assert_refused(load("const int a = 4;"), &["`a` is defined twice", "a.h:1", "b.h:1"]);
}

#[test]
fn errors_in_opencl() {
    let cases = [
        ("", "float2 v = 0; *p = v.z;"),
        ("", "int4 v = (int4)(1, 2, 3);"),
        ("", "int4 v = (float4)(1);"),
        ("", "int2 v; v.xx = 1;"),
        ("", "int4 v = 0; v.s010 += 1;"),
        ("", "int4 v = 0; v.xyxy.even++;"),
        ("constant int a = 1; constant int a = 2;", "*p = a;"),
        ("constant int a; constant float a = 2;", "*p = a;"),
    ];
    insta::assert_snapshot!(errors("k.cl", &cases));
}

#[test]
fn valid_code_that_is_not_supported_names_its_feature() {
    let cases = [
        ("__device__ int f(int i) { return i < 2 ? i : f(i - 1) + f(i - 2); }", "*p = f(*p);"),
        ("__device__ int (*g)(int);", "*p = g(1);"),
        ("__device__ int f(int i);\n__device__ int f(float i);", "int (*g)(int) = f; *p = g(1);"),
        ("", "asm volatile(\"mov.u32 %0, %%clock;\" : \"=r\"(*p));"),
        ("", "asm(\"cvt.rz.f32.s32 %0, %1;\" : \"=r\"(*p) : \"r\"(*p));"),
        ("", "again: if (--*p) goto again;"),
        ("", "goto inside; if (*p) { inside: *p = 1; }"),
        ("struct A { __device__ virtual int f() { return 1; } };", "A a; *p = a.f();"),
        ("struct A { int* p; __device__ ~A() { *p = 1; } };", "A a{p};"),
        ("struct A { int low : 4; };", "A a{1}; *p = a.low;"),
        ("#pragma pack(1)\nstruct A { char a; int b; };", "*p = sizeof(A);"),
        ("", "int* q = new int;"),
        ("", "int* q = (int*)malloc(4);"),
        ("template <class T> __device__ T next() { static T calls; return calls++; }", "*p = next<int>();"),
        ("__global__ void child() {}", "child<<<1, 1>>>();"),
        ("", "switch (*p) { case 0: if (p[1]) { case 1: *p = 2; } }"),
        ("", "*p = **(int**)p;"),
        ("", "*(int**)p = p;"),
        ("#include <cooperative_groups.h>", "cooperative_groups::this_grid().sync();"),
    ];
    for (declarations, body) in cases {
        let message = error("k.cu", declarations, body);
        assert!(message.contains("not supported") && message.contains("k.cu:"), "{message}");
    }
    insta::assert_snapshot!(errors("k.cu", &cases));
}

#[test]
fn an_error_in_a_header_has_that_files_line_and_column() {
    let source = Source::text("k.cu", "#include \"a.h\"\r\n__global__ void k() { f(); }")
        .header("a.h", "\u{feff}// é\r\n__device__ void f() { nothing; }");
    let Err(Error::Compile(diagnostic)) = devices()[0].load(source).unwrap().kernel("k") else { panic!("it compiles") };
    assert_eq!(diagnostic.location(), Some(("a.h", 2, 23)));
}
