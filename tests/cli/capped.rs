//! The program under the system's caps on memory and on the processor's time.

use std::process::Command;

use crate::{Folder, Outcome, assert_mentions};

/// `mebibytes` counts stacks whole, touched or not.
fn capped(folder: &Folder, mebibytes: u32, arguments: &[&str]) -> Outcome {
    let script = format!("ulimit -t 30 -d {} && exec \"$@\"", mebibytes << 10);
    let mut command = Command::new("bash");
    command.args(["-c", &script, "bash", env!("CARGO_BIN_EXE_texfetch")]).args(arguments);
    // lavapipe would start threads for each core.
    Outcome::of(command.current_dir(folder.path("")).env("LP_NUM_THREADS", "2").env("RAYON_NUM_THREADS", "2"))
}

#[test]
fn sources_that_would_grow_without_end_are_refused_within_a_gibibyte() {
    let kernel = |declarations: &str, body: &str| format!("{declarations}\n__global__ void k(int* p) {{ {body} }}");
    let nested = |open: &str, inner: &str| format!("{}{inner}{}", open.repeat(60), ")".repeat(60));
    let calls: String = (1..60).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }}", n - 1)).collect();
    let cases = [
        ("a.cu", kernel("#define TWICE(a) a a", &nested("TWICE(", ";")), "steps"),
        ("a.cu", kernel("#define JOIN(a) a##a\n#define GROW(a) JOIN(a)", &nested("GROW(", "a")), "more than"),
        ("a.cu", kernel("#include \"a.cu\"", ""), "200"),
        ("a.cu", kernel("template <int N> struct A : A<N + 1> {};", "A<0> a;"), "nested"),
        ("a.cu", kernel("", &format!("*p = {}1{};", "(".repeat(100_000), ")".repeat(100_000))), "256"),
        ("a.cu", kernel("", "int a[1 << 28]; a[*p] = 1; *p = a[p[1]];"), "bytes"),
        ("a.wgsl", format!("fn f0() {{}} {calls}"), "4000000 tokens"),
    ];
    for (name, text, cause) in cases {
        let outcome = capped(Folder::new().write(name, text), 1024, &["check", name]);
        assert_mentions(&(outcome.stdout.clone() + &outcome.refusal()), &[cause]);
    }
}

#[test]
fn a_host_without_room_for_the_compiler_gives_an_error() {
    let folder = Folder::new();
    folder.write("a.cu", "__global__ void k(int* p) { *p = 1; }");
    let outcome = capped(&folder, 256, &["check", "a.cu"]);
    assert_mentions(&(outcome.stdout.clone() + &outcome.refusal()), &["no room for the compiler's thread"]);
}
