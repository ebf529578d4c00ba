use std::path::PathBuf;

use super::*;

/// The user's tokens, with a space between each two unless they are joined.
fn spelling(tokens: &Tokens) -> String {
    let users = tokens.list.iter().filter(|token| !tokens.places.is_built_in(token.place));
    let text = |token: &Token| &tokens.text[token.text.start as usize..token.text.end as usize];
    users.flat_map(|token| [text(token), if token.joined { "" } else { " " }]).collect::<String>().trim_end().to_owned()
}

fn cuda(text: &str) -> Source {
    Source::text("k.cu", text)
}

fn output(source: &Source) -> String {
    spelling(&preprocess(source).unwrap_or_else(|error| panic!("{error}")).tokens)
}

fn refusal(source: &Source) -> String {
    preprocess(source).err().expect("the source should be refused").to_string()
}

fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(output(&cuda(text)), *expected, "{text}");
    }
}

struct Folder(PathBuf);

impl Folder {
    fn new(name: &str, files: &[(&str, &[u8])]) -> Self {
        let root = std::env::temp_dir().join(format!("texfetch-{name}-{}", std::process::id()));
        for (name, bytes) in files {
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), bytes).unwrap();
        }
        Self(root)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}

#[test]
fn text_splits_into_tokens() {
    check(&[
        ("a+++b->c...::d<<=1", "a ++ + b -> c ... :: d <<= 1"),
        ("k<<<1,2>>>(a>>=b>=c> >d)", "k << < 1 , 2 >> > ( a >>= b >= c > > d )"),
        ("1.e+5f .5 0x1p-2 1'000 1+2", "1.e+5f .5 0x1p-2 1'000 1 + 2"),
        (r#"L'\'' u8"a\"//" x"y""#, r#"L'\'' u8"a\"//" x "y""#),
        ("R\"x(a\n#b)\")x\"c", "R\"x(a\n#b)\")x\" c"),
        ("a/*/ \n */b// c \\\n d\ne", "a b e"),
        ("#de\\\nfine A 1\\ \n2\nA +\\\n=", "12 +="),
        ("\u{feff}#define A 1\r\nA\r#undef A\rA\x1a", "1 A"),
        ("größe\u{a0}@ × it's (", "größe @ × it 's ("),
        ("a and not b xor_eq c", "a && ! b ^= c"),
        ("#\n#line 9 \"x\"\n# 3 \"y\"\n#warning don't\n#pragma unroll\n_Pragma(\"unroll\") a # b", "a # b"),
    ]);
    assert_eq!(output(&Source::text("k.cl", "a and b")), "a and b");
}

#[test]
fn macros_expand_and_are_scanned_again() {
    check(&[
        ("#define A A B\n#define B A\nA B", "A A A B"),
        ("#define F (x)\n#define G(x) [x]\nF G G\n(1) G((a,b)) G()", "( x ) G [ 1 ] [ ( a , b ) ] [ ]"),
        ("#define F(a) a*G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"),
        ("#define F(a) a\n#define G F(G\nG) F(F)(1) F(F(2))", "G F ( 1 ) 2"),
        ("#define E\n#define L(m) m E\n#define I(x) x\n#define A() 1\nL(A)() I(L(A)())", "A ( ) 1"),
        ("#define F(x) x\nF(\n#ifdef F\n1\n#else\n2\n#endif\n)", "1"),
        ("#define A 1\n#define A 2\nA", "2"),
        ("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"),
        ("#define L __LINE__\n\\\nL __FILE__", "3 \"k.cu\""),
        ("#define T(x) x x\nT(__COUNTER__) __COUNTER__", "0 0 1"),
    ]);
}

#[test]
fn operands_are_quoted_and_pasted() {
    check(&[
        ("#define S(x) #x\nS( a  +\nb>>=\"\\n\" '\"' ) S()", r#""a + b>>=\"\\n\" '\"'" """#),
        ("#define S(x) #x\n#define X(x) S(x)\n#define N 4\n#define E\nS(N) X(-N E+)", r#""N" "-4 +""#),
        ("#define C(a,b,c) a##b##c\nC(1,2,3) C(,4,5) C(6,,) C(,,) C(x y,z,u v) C(>,>,=)", "123 45 6 x yzu v >>="),
        ("#define C(a,b) a##b\n#define N 1\n#define NN 2\nC(N,N) C(C,)(1,2)", "2 C ( 1 , 2 )"),
        ("#define H # ## #\n#define W(x) L ## #x\nH W(a)", "## L\"a\""),
        ("#define V(a,...) a(__VA_ARGS__) #__VA_ARGS__\nV(f) V(f,1, 2)", r#"f ( ) "" f ( 1 , 2 ) "1, 2""#),
        ("#define V(a,rest...) (a,##rest)\nV(1) V(1,) V(1,2,3)", "( 1 ) ( 1 , ) ( 1 , 2 , 3 )"),
        ("#define V(...) (0,##__VA_ARGS__)\nV() V(1)", "( 0 ) ( 0 , 1 )"),
        ("#define E\n#define V(...) (0 __VA_OPT__(,) __VA_ARGS__)\nV() V(E) V(1)", "( 0 ) ( 0 ) ( 0 , 1 )"),
        ("#define V(x,...) __VA_OPT__(a x##x)##b #__VA_OPT__(x##x x)\nV(,1) V(c)", r#"a b "" b """#),
    ]);
}

#[test]
fn conditions_compute_in_64_bits() {
    let truths = [
        "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1",
        "-1 < 0 && -1 > 0u && -1 < 0x80000000 && (1 ? -1 : 0u) > 0",
        "1 << 40 > 1 << 39 && -8 >> 1 == -4 && 1 << 64 == 0 && ~0u >> 63 == 1",
        "(-9223372036854775807 - 1) / -1 < 0",
        "(6 & 3 | 8 ^ 1) == 11 && (0, 1) && (0 ? 0 : 1 ? 2 : 0) == 2",
        "1 || 1 / 0",
        "'a' == 97 && true && !false and not NOTHING && !UNKNOWN(1, 2)",
        "defined ONE && defined(ONE) && !defined(TWO) && HAS_ONE && ONE",
        "defined __has_include && __has_include(<stdio.h>) && __has_include(\"ONE.h\") && __has_include(<ONE.h>)",
        "!__has_include(\"absent.h\") && !__has_builtin(x) && !__has_cpp_attribute(a::b)",
    ];
    for condition in truths {
        let text = format!("#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif");
        let source = cuda(&text).define("ONE", 1).define("HAS_ONE", "defined(ONE)").header("ONE.h", "");
        assert_eq!(output(&source), "yes", "{condition}");
    }
}

#[test]
fn one_group_of_a_conditional_is_read() {
    check(&[
        ("#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif", "b"),
        ("#ifdef A\na\n#elifdef B\nb\n#elifndef C\nc\n#endif C", "c"),
        ("#if 0\n#if (\n#else\n#bad\n#endif\nit's \"(\n/*\n#endif */\n#else\nb\n#endif", "b"),
    ]);
}

#[test]
fn undefined_names_that_decide_are_listed() {
    let text = "#ifndef GUARD\n#define GUARD\n#if !defined(SIZE)\n#define SIZE 4\n#endif\n\
        #if A || defined(B) || A || _WIN32 || __x || (0 && C)\n#elif D(1)\n#endif\n#ifdef _e\n#endif\n#define A\n#endif";
    assert_eq!(preprocess(&cuda(text)).unwrap().undefined_macros, ["A", "B", "D", "_e"]);
}

#[test]
fn includes_are_found_in_order() {
    let main = br#"#include "a.h"
        #include <b.h>
        #include "sub\c.h"
        #include "sub/../sub/c.h"
        #define NAME <guarded.h>
        #include NAME
        #include NAME
        #undef GUARD
        #include NAME
        #include "math.h"
        #include <cuda_runtime.h>
        #include "hip/hip_runtime.h"
        #include <cstdio>
        #include <lost.h>
        #include "lost.h"
        #include "sub"
    "#;
    let folder = Folder::new(
        "includes",
        &[
            ("main.cu", main),
            ("a.h", b"hidden"),
            ("b.h", b"last_b"),
            ("sub/c.h", b"#pragma once\nc\n#include \"d.h\""),
            ("sub/d.h", b"d"),
            ("guarded.h", b"#ifndef GUARD\n#define GUARD\nguarded\n#endif"),
            ("math.h", b"own_math"),
            ("more/b.h", b"first_b\n#include_next <b.h>"),
            ("more/cuda_runtime.h", b"#error"),
            ("more/hip/hip_runtime.h", b"#error"),
        ],
    );
    let source = Source::file(folder.0.join("main.cu")).include_dir(folder.0.join("more"));
    let unit = preprocess(&source.header("a.h", "a").prelude("first").and_file(folder.0.join("sub/c.h"))).unwrap();
    assert_eq!(spelling(&unit.tokens), "first a first_b last_b c d guarded guarded own_math");
    assert_eq!(unit.missing_includes, ["lost.h", "sub"]);
}

#[test]
fn a_conditional_guards_a_header_only_if_it_holds_all_of_it() {
    let cases =
        [("a\n#ifndef G\n#endif", "a a"), ("#ifndef G\n#endif\na", "a a"), ("#ifndef G\n#else\na\n#endif", "a a")];
    for (header, expected) in cases {
        let source = cuda("#include \"h\"\n#include \"h\"").define("G", 1).header("h", header);
        assert_eq!(output(&source), expected, "{header}");
    }
}

#[test]
fn a_built_in_header_is_read_once() {
    let length = |text| preprocess(&cuda(text)).unwrap().tokens.list.len();
    assert!(length("#include <cuda_fp16.h>") > length(""));
    assert_eq!(length("#include <cuda_fp16.h>\n#include <hip/hip_fp16.h>"), length("#include <cuda_fp16.h>"));
}

#[test]
fn files_in_other_encodings_are_read_or_named() {
    let files: [(_, &[u8]); 2] = [("old.cu", b"// \xe9t\xe9 \xd5\x5c\r\na /* \xff */ b"), ("wide.cu", b"\xff\xfea\0")];
    let folder = Folder::new("encodings", &files);
    assert_eq!(output(&Source::file(folder.0.join("old.cu"))), "a b");
    assert!(refusal(&Source::file(folder.0.join("wide.cu"))).contains("UTF-16"));
    assert!(refusal(&cuda("#include <wide.cu>").include_dir(&folder.0)).contains("UTF-16"));
    assert!(matches!(preprocess(&Source::file(folder.0.join("none.cu"))), Err(crate::Error::File { .. })));
}

#[test]
fn a_definition_is_a_name_and_tokens() {
    let source = cuda("A F(2)").define("A", "1\n#error").define("F(x, ...)", "-x");
    assert_eq!(output(&source), "1 # error - 2");
    for name in ["", "1A", "A B", "A=1", "A\n", "F(x) y", "F(x))", "F(/*)"] {
        assert!(refusal(&cuda("").define(name, 1)).contains("cannot define"), "{name}");
    }
}

#[test]
fn pack_changes_are_listed_by_token() {
    let text = "#pragma pack(2)\na\n#pragma pack(push, 1)\nb\n#pragma pack(pop)\nc\n#pragma pack()\nd";
    let unit = preprocess(&cuda(text)).unwrap();
    let a = unit.tokens.list.len() as u32 - 4;
    assert_eq!(unit.pack, [(a, 2), (a + 1, 1), (a + 2, 2), (a + 3, 0)]);
}

#[test]
fn a_kernel_name_expands_with_the_last_macros() {
    let unit = preprocess(&cuda("#define RADIUS 1\n#define RADIUS (2)")).unwrap();
    let expand = || unit.expand("name", "blur<RADIUS, unsigned char>").unwrap();
    let tokens = std::thread::scope(|scope| scope.spawn(expand).join().unwrap());
    assert_eq!((spelling(&tokens).as_str(), tokens.list[2].partner), ("blur < ( 2 ) , unsigned char >", 4));
    assert_eq!(unit.expand("name", "blur(").err().unwrap().location(), Some(("name", 1, 5)));
}

#[test]
fn marks_lead_from_the_call_to_the_token() {
    let tokens = preprocess(&cuda("#define IN(x) x \\\n wr\\\nong\n#define OUT IN(1)\nOUT __DATE__")).unwrap().tokens;
    let [.., wrong, date] = &tokens.list[..] else { panic!("too few tokens") };
    let marks = |token: &Token| -> Vec<_> {
        let describe = |mark: crate::lang::Mark| format!("{}: {}", &mark.source.text[mark.span], mark.label);
        tokens.places.marks(token.place).into_iter().map(describe).collect()
    };
    assert_eq!(marks(wrong), ["OUT: ", "IN: expanded from macro `OUT`", "wr\\\nong: expanded from macro `IN`"]);
    assert_eq!(marks(date), ["__DATE__: "]);
    assert_eq!(tokens.places.line(wrong.place), ("k.cu".to_owned(), 5));
}

#[test]
fn faults_are_named() {
    let cases = [
        ("a /* b", "this comment is never closed"),
        ("#bad", "`#bad` is not a directive"),
        ("#include <lost.h>\n#error it's lost", "these includes were not found: lost.h"),
        ("#include lost", "expected a header's name"),
        ("#define", "expected the name of a macro"),
        ("#define F(a,a)", "two parameters are named `a`"),
        ("#define F(a,)", "expected the name of a parameter"),
        ("#define F(a) #b", "`#` needs a parameter"),
        ("#define F(a) a##", "`##` needs a token on each side"),
        ("#define F(...) __VA_OPT__(__VA_OPT__())", "cannot be nested"),
        ("#define F(a) a##+\nF(x)", "cannot make one token of `x` and `+`"),
        ("#define F(a)\nF(1,2)", "takes 1 argument, but is given 2"),
        ("#define F(a)\nF(1", "never end"),
        ("#if 1", "has no `#endif`"),
        ("#if 0", "has no `#endif`"),
        ("#endif", "has no `#if`"),
        ("#if 0\n#else\n#elif 1\n#endif", "follows an `#else`"),
        ("#if 1 +\n#endif", "expected a value"),
        ("#if 1 2\n#endif", "expected an operator"),
        ("#if 1.0\n#endif", "needs integers"),
        ("#if 1 % 0\n#endif", "divides by zero"),
        ("{ ( }", "this `}` does not match the open `(`"),
        ("{ ( )", "this `{` is never closed"),
        ("]", "this `]` closes nothing"),
    ];
    for (text, message) in cases {
        let found = refusal(&cuda(text));
        assert!(found.contains(message) && found.contains("k.cu:"), "{text}: {found}");
    }
}

#[test]
fn excess_is_refused_within_a_small_stack() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(300), close.repeat(300));
    let doubling =
        |body: &str| format!("#define D(x) {body}\n#define F(x) D(x)\n{}1{}", "F(".repeat(50), ")".repeat(50));
    let cases = [
        (nested("(", ")"), "brackets are nested more than 256"),
        ("#if 1\n".repeat(300), "conditionals are nested more than 256"),
        (format!("#if {}", nested("(", ")")), "condition are nested more than 256"),
        (format!("#if {}", nested("-~", "")), "condition are nested more than 256"),
        (format!("#define F(...) __VA_OPT__(1)\n{}", nested("F(", ")")), "macros are nested more than 256"),
        (format!("#define F(x,...) __VA_OPT__(x)\n{}", nested("F(", ",1)")), "macros are nested more than 256"),
        ("#include \"self.h\"".into(), "includes are nested more than 200"),
        ("#include \"large.h\"\n".repeat(65), "larger than 64 MiB"),
        (doubling("x x"), "more than 16000000 steps"),
        (doubling("x##x"), "more than 16000000 steps"),
    ];
    let run = move || {
        for (text, message) in cases {
            let source = cuda(&text).header("self.h", "#include \"self.h\"");
            let found = refusal(&source.header("large.h", format!("//{}", " ".repeat(1 << 20))));
            assert!(found.contains(message), "{found}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}
