//! No source makes the compiler panic, overflow its stack or run without end, and its limits lie far above real code.

use std::time::{Duration, Instant};

use texfetch::{Result, Source};

use crate::{assert_refused, devices, kernel, output};

/// Generous, since tests run unoptimised and side by side.
const PATIENCE: Duration = Duration::from_secs(120);

fn with_body(declarations: &str, body: &str) -> String {
    format!("{declarations}\n__global__ void k(int* p) {{ {body} }}")
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// `line` for each level from 1, with `@` for its number and `^` for the one before.
fn levels(first: &str, line: &str, count: usize) -> String {
    let level = |level: usize| line.replace('@', &level.to_string()).replace('^', &(level - 1).to_string());
    format!("{first}\n{}", Vec::from_iter((1..=count).map(level)).join("\n"))
}

fn assert_all_refused(cases: &[(&str, &str)]) {
    let fault = |&(declarations, body): &(&str, &str)| {
        let start = Instant::now();
        let outcome = kernel(&devices()[0], &with_body(declarations, body)).and_then(|kernel| kernel.check());
        let (message, time) = (outcome.err().map(|error| error.to_string()), start.elapsed());
        let is_clear = message.as_ref().is_some_and(|message| !message.contains("driver"));
        (!is_clear || time > PATIENCE)
            .then(|| format!("{declarations:.80} {body:.80}: {:.300} after {time:?}", format!("{message:?}")))
    };
    let faults: Vec<_> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn deep_nesting_and_long_chains_are_refused() {
    const DEEP: usize = 20_000;
    assert_all_refused(&[
        ("", &format!("*p = {};", nested("(", "1", ")", DEEP))),
        ("", &nested("{", "", "}", DEEP)),
        ("", &nested("if (*p) ", "*p = 1;", "", DEEP)),
        ("", &format!("*p = {};", nested("- ", "*p", "", DEEP))),
        ("", &format!("*p = {};", nested("", "*p", " + *p", DEEP))),
        ("", &format!("*p = {};", nested("*p ? 1 : ", "2", "", DEEP))),
        ("", &nested("*p = ", "1;", "", DEEP)),
        ("", &format!("int {} q;", "*".repeat(DEEP))),
        ("template <class T> struct A {};", &format!("{} a;", nested("A<", "int", ">", DEEP))),
        (&nested("namespace a {", "", "}", DEEP), ""),
        (&levels("struct S0 { int a; };", "struct S@ { S^ a; };", DEEP), "S20000 s = {}; *p = sizeof(s);"),
        (&levels("__device__ int f0() { return 1; }", "__device__ int f@() { return f^(); }", 2000), "*p = f2000();"),
    ]);
}

#[test]
fn macro_and_include_bombs_are_refused() {
    assert_all_refused(&[
        (&levels("#define M0 1", "#define M@ M^ + M^", 60), "*p = M60;"),
        ("#define TWICE(a) a a", &nested("TWICE(", ";", ")", 60)),
        ("#define JOIN(a) a##a\n#define GROW(a) JOIN(a)", &nested("GROW(", "a", ")", 60)),
    ]);
    let source = Source::text("k.cu", "#include \"a.h\"").header("a.h", "#include \"a.h\"\n#include \"a.h\"");
    assert_refused(devices()[0].load(source), &["200"]);
}

#[test]
fn template_and_call_bombs_are_refused() {
    assert_all_refused(&[
        ("template <int N> struct A { enum { v = A<N + 1>::v }; };", "*p = A<0>::v;"),
        ("template <class T> __device__ int f(T a) { return 1 + f(&a); }", "*p = f(1);"),
        ("template <class... T> __device__ int f(T... a) { return 1 + f(a..., a...); }", "*p = f(1);"),
        ("template <class A, class B> struct P : P<P<A, B>, P<A, B>> {};", "P<int, int> a;"),
        ("struct A { A a; };", "A a;"),
        (
            &levels("__device__ void f0(int* p) { ++*p; }", "__device__ void f@(int* p) { f^(p); f^(p); }", 40),
            "f40(p);",
        ),
    ]);
}

#[test]
fn huge_arrays_and_endless_constant_expressions_are_refused() {
    assert_all_refused(&[
        ("", "int a[1 << 24] = {}; a[p[0]] = 1; *p = a[p[1]];"),
        ("", "int a[1ll << 40]; *p = a[*p];"),
        ("", "int a[65536][65536][65536][65536]; *p = sizeof(a);"),
        ("", "int a[-1];"),
        ("", "__shared__ int a[1 << 24]; a[p[0]] = 1; *p = a[p[1]];"),
        ("constexpr int f() { int i = 0; while (true) i ^= 1; return i; }", "int a[f()];"),
        ("constexpr int f(int i) { return f(i + 1) + 1; }", "int a[f(0)];"),
        ("extern const int b; const int a = b; const int b = a;", "int c[a];"),
    ]);
}

#[test]
fn what_would_crash_or_hang_the_compiler_is_refused_by_its_cause() {
    let stars = levels("typedef int T0;", &format!("typedef T^ {} T@;", "*".repeat(100)), 10);
    let addresses = levels("int a0;", "auto a@ = &a^;", 300);
    let texts = format!("printf(\"%s\"{});", ", *p ? \"a\" : \"b\"".repeat(40));
    let cases = [
        ("", "__tf_access<void>(\"surf2Dwrite\", p);", "`__tf_` are reserved"),
        ("struct S {}; template <S s> __device__ int f() { return sizeof(s); }", "f<1>();", "parameters of type `S`"),
        (&stars, "T10 a;", "more than 256 deep"),
        ("", &addresses, "more than 256 deep"),
        ("", &texts, "over 1024 different texts"),
    ];
    for (declarations, body, cause) in cases {
        assert_refused(kernel(&devices()[0], &with_body(declarations, body)), &[cause]);
    }
    for sizes in ["0, 1, 1", "32, 32, 2", "65536, 65536, 1"] {
        let text = format!("kernel __attribute__((reqd_work_group_size({sizes}))) void k() {{}}");
        assert_refused(devices()[0].load(Source::text("k.cl", text)).unwrap().kernel("k"), &["1 to 1024 threads"]);
    }
}

#[test]
fn work_does_not_double_with_each_level() -> Result<()> {
    let gpu = &devices()[0];
    let text = format!("kernel void k(global int* p) {{ *p = {}; }}", nested("(!*p && ", "1", ")", 40));
    assert_eq!(output::<i32>(gpu, &gpu.load(Source::text("k.cl", text))?.kernel("k")?, 1, &[])?, [1]);
    let halves = levels("bool b = p[1];", "b = b && p[2] > @ || b && p[3] > @;", 60);
    let text = with_body("", &format!("for (int i = 0; i < 3; ++i) {{ {halves} if (b) break; ++*p; }}"));
    assert_eq!(output::<i32>(gpu, &kernel(gpu, &text)?, 4, &[])?[0], 3);
    let text = with_body("struct S { int* a[4000000000][0]; int b; };", "S s; s.b = 5; S t = s; *p = t.b;");
    assert_eq!(output::<i32>(gpu, &kernel(gpu, &text)?, 1, &[])?, [5]);
    Ok(())
}

#[test]
fn code_far_larger_than_usual_still_runs() -> Result<()> {
    let arms: String = (1..300).map(|arm| format!("if (*p == {arm}) *p = {}; else ", arm * arm % 17)).collect();
    let cases = [
        (String::new(), format!("*p = {};", nested("(1 + ", "*p", ")", 60)), 60),
        (String::new(), format!("*p = {};", nested("", "1", " + p[1] + 1", 500)), 501),
        (String::new(), format!("{arms} *p = 7;"), 7),
        (String::new(), nested("if (++*p < 99) {", "", "}", 40), 40),
        (
            levels("__device__ int f0() { return 0; }", "__device__ int f@() { return f^() + 1; }", 200),
            "*p = f200();".into(),
            200,
        ),
        (
            "constexpr int f() { int s = 0; for (int i = 0; i < 4096; ++i) s += i & 1; return s; }".into(),
            "char a[f()]; *p = sizeof(a);".into(),
            2048,
        ),
        (
            "__device__ int zeros[1 << 22] = {0};".into(),
            "zeros[1] += 3; *p = zeros[1] + zeros[*p + 4000000];".into(),
            3,
        ),
        (format!("const short table[] = {{{}9}};", "1, 2, ".repeat(5000)), "*p = table[*p + 10000];".into(), 9),
    ];
    for gpu in devices() {
        for (declarations, body, expected) in &cases {
            assert_eq!(
                output::<i32>(gpu, &kernel(gpu, &with_body(declarations, body))?, 2, &[])?[0],
                *expected,
                "{body:.80}"
            );
        }
    }
    Ok(())
}

#[test]
fn no_source_with_a_word_left_out_makes_the_compiler_panic() {
    let text = "template < class T , int N > struct A { T v [ N ] ; __device__ T & at ( int i ) { \
        return v [ i ] ; } } ; \
        enum E { e = 1 } ; __global__ void k ( int * p , cudaTextureObject_t t ) { A < float , 2 > a = { { 1 , 2 } } ; \
        auto f = [ & ] ( int i ) { return a . at ( i ) ; } ; for ( int i = 0 ; i < * p ; i ++ ) switch ( i ) { \
        case e : p [ i ] = i ? f ( i ) : tex1D < float > ( t , ( float ) sizeof ( a ) ) ; break ; } }";
    let words: Vec<_> = text.split(' ').collect();
    kernel(&devices()[0], text).unwrap();
    let without = |index: usize| [&words[..index], &words[index + 1..]].concat().join(" ");
    let refusals = (0..words.len()).filter(|&index| kernel(&devices()[0], &without(index)).is_err());
    assert!(refusals.count() > 100);
}

#[test]
fn an_error_shows_only_a_part_of_a_very_long_line() {
    let text = with_body("", &format!("int a[] = {{{}unknown}};", "1, ".repeat(5000)));
    let message = kernel(&devices()[0], &text).unwrap_err().to_string();
    let place = format!("test.cu:2:{}", text.find("unknown").unwrap());
    assert!(message.contains("1, unknown}") && message.contains(&place), "{message:.1000}");
    assert!(message.len() < 4000, "the message has {} bytes", message.len());
    let message =
        kernel(&devices()[0], &with_body("", &format!("{};", "long_name".repeat(5000)))).unwrap_err().to_string();
    assert!(message.contains("unknown name `long_name") && message.len() < 4000, "{message:.5000}");
}
