//! What the outline finds, also among host code that makes no sense without its headers.

use super::print::when;
use super::{CUDA, OPENCL, check, own, spelled, tokens};
use crate::lang::c::syntax::{Entry, EntryKind, FunctionDefinition, Outline, member_templates};
use crate::lang::c::tokens::{Cursor, TokenRange, Tokens};

fn entries(outline: &Outline, tokens: &Tokens) -> String {
    let used = outline.used_namespaces.iter().map(|range| format!("use {}", squeezed(tokens, range)));
    outline.entries.iter().map(|it| entry(it, tokens)).chain(used).collect::<Vec<_>>().join("; ")
}

fn squeezed(tokens: &Tokens, range: &TokenRange) -> String {
    spelled(tokens.cursor(range.clone())).replace(' ', "")
}

fn entry(entry: &Entry, tokens: &Tokens) -> String {
    let part = |before: &str, range: Option<&TokenRange>| {
        range.map(|range| format!(" {before}{}", squeezed(tokens, range))).unwrap_or_default()
    };
    let (kind, detail) = match &entry.kind {
        EntryKind::Namespace(inner) => ("namespace", format!(" {{{}}}", entries(inner, tokens))),
        EntryKind::NamespaceAlias { target } => ("namespace", part("=", Some(target))),
        EntryKind::Using { target } => ("using", part("=", Some(target))),
        EntryKind::Alias { target } => ("alias", part("=", Some(target))),
        EntryKind::Typedef { .. } => ("typedef", String::new()),
        EntryKind::Variable { .. } => ("var", String::new()),
        EntryKind::Enumerator { of } => ("item", format!(" of {of}")),
        EntryKind::Function { definition, .. } => {
            let detail = match definition {
                FunctionDefinition::None => String::new(),
                FunctionDefinition::Defaulted => " default".to_owned(),
                FunctionDefinition::Deleted => " delete".to_owned(),
                FunctionDefinition::Body { initializers, statements } => {
                    let initializers = part(":", Some(initializers).filter(|range| !range.is_empty()));
                    format!("{initializers} {{{}}}", squeezed(tokens, statements))
                }
            };
            (if entry.flags.is_kernel { "kernel" } else { "fn" }, detail)
        }
        EntryKind::Record(record) => {
            let mut parts = vec![part("for ", record.specialization.as_ref()), part("@", record.alignment.as_ref())];
            let bases = record.bases.iter();
            parts.extend(bases.map(|(base, is_virtual)| part(if *is_virtual { "virtual:" } else { ":" }, Some(base))));
            let marks =
                [(record.is_packed, " packed"), (record.is_anonymous, " open"), (record.members.is_none(), "?")];
            parts.extend(marks.map(|(is_set, text)| when(is_set, text).to_owned()));
            (if record.is_union { "union" } else { "struct" }, parts.concat())
        }
        EntryKind::Enum(it) => {
            let values = it.enumerators.iter().map(|(_, value)| part("=", value.as_ref()));
            ("enum", part(":", it.underlying.as_ref()) + &values.collect::<String>())
        }
    };
    let templates: String = entry.templates.iter().map(|range| format!("<{}> ", squeezed(tokens, range))).collect();
    let qualifier = entry.qualifier.as_ref().map(|name| format!("{name}::")).unwrap_or_default();
    format!("{templates}{kind} {qualifier}{}{detail}", entry.name)
}

#[track_caller]
fn check_outline(file: &str, class: Option<&str>, cases: &[(&str, &str)]) {
    check(file, cases, |cursor| entries(&Outline::of(cursor, class, file == OPENCL), cursor.tokens));
}

#[test]
fn a_file_declares() {
    let cases = [
        ("int a = f<1, 2>(3), *b[2] = {0}, c = a < 1, d = a > 1, g(int);", "var a; var b; var c; var d; fn g"),
        ("S a(1, 2), b(-x), c(T), d(a), e{1}, f(x, \"\"), g();", "var a; var b; fn c; var d; var e; var f; fn g"),
        ("typedef void (*F)(int); T (*p)(T); T (*f(int))[2] {} T (max)(T);", "typedef F; var p; fn f {}; fn max"),
        (
            "typedef struct S { int a; } T, *P; struct S x{1}; struct R;",
            "struct S; typedef T; typedef P; var x; struct R?",
        ),
        ("union { int a; }; struct { int a; } b;", "union  open; struct ; var b"),
        ("struct __align__(8) A final : virtual B<1, 2>, public C {};", "struct A @8 virtual:B<1,2> :C"),
        ("struct A {} __attribute__((packed, aligned(2)));", "struct A @2 packed"),
        (
            "enum E { A, B = f<1, 2>::g, }; enum class F : char { C };",
            "enum E =f<1,2>::g; item A of 0; item B of 0; enum F :char",
        ),
        ("template <class T> struct A<T*> {}; template <> void f<int>() {}", "<classT> struct A for T*; <> fn f {}"),
        ("template <class T> template <int N> T A<T>::f() const { a; }", "<classT> <intN> fn A::f {a;}"),
        ("template <int N, E<N < 2> = 0> E<N >= 1, V<T>> f() {} int a;", "<intN,E<N<2>=0> fn f {}; var a"),
        ("template __global__ void k<float>(float); extern template class A<int>; static_assert(a, \"\");", ""),
        (
            "A::A() : a(1), b{2} { c; } A::~A() = default; A::operator B<C>*() {}",
            "fn A::A :a(1),b{2} {c;}; fn A::~ default; fn A::operator {}",
        ),
        (
            "V operator>>=(V); bool operator<(V, V) {} void* operator new[](S);",
            "fn operator>>=; fn operator< {}; fn operatornew",
        ),
        ("auto f() noexcept(a) -> P<int, B> const& {} void g() try {} catch (...) {}", "fn f {}; fn g {}"),
        (
            "namespace a::b { int x; } namespace a { inline namespace v { int y; } }",
            "namespace a {namespace b {var x}; var y}",
        ),
        ("namespace { int a; } extern \"C\" { int b; } extern \"C\" void f();", "var a; var b; fn f"),
        (
            "namespace n = a::b; using a::f; using T = V<1, 2>; using namespace a;",
            "namespace n =a::b; using f =a::f; alias T =V<1,2>; use a",
        ),
        ("static void __global__ __launch_bounds__(1) k() {}", "kernel k {}"),
    ];
    check_outline(CUDA, None, &cases);
    let cases =
        [("kernel void k(global int* a) {} constant int class = 1, new = 2;", "kernel k {}; var class; var new")];
    check_outline(OPENCL, None, &cases);
}

#[test]
fn a_class_declares() {
    let cases = [
        (
            "public: S(); explicit S(T a) : x{a} {} ~S() = delete; private: T x;",
            "fn S; fn S :x{a} {}; fn ~ delete; var x",
        ),
        ("operator T() const {} T operator()(int) override; S (*p)[2];", "fn operator {}; fn operator(); var p"),
        ("unsigned a : 1, : 2; T : 3; T b = 1, c{2};", "var a; var ; var ; var b; var c"),
        ("friend class A; friend void f(); friend S operator+(S, S) {}", "fn operator+ {}"),
        ("Q_OBJECT public slots: void f(); signals: void g(); using B::B;", "fn f; fn g; using B =B::B"),
    ];
    check_outline(CUDA, Some("S"), &cases);
}

#[test]
fn no_host_code_hides_what_follows() {
    let hosts = [
        "",
        "MACRO(x)",
        "MACRO(x) MACRO(y)(z)",
        "FIRST SECOND(x)",
        "TEST(a, b) { c; }",
        "EXPORT std::vector<int>* CALL f() NOTHROW;",
        "class API A : public B { int a; };",
        "BENCHMARK(f)->Arg(1);",
        "Holder(int) -> Holder<int>;",
        "auto f = [] __device__ (int a) { return a < 1; };",
        "int A::*member = &A::a;",
        "a < b; > , = : ? . @ { c }",
        "template <class T> requires C<T> void f() {}",
    ];
    let devices = [
        ("__global__ void k() {}", "k"),
        ("template <class T> __device__ T f() {}", "f"),
        ("float3 g(float3 a) {}", "g"),
        ("struct S { int a; };", "S"),
        ("const int N = 1;", "N"),
        ("namespace n {}", "n"),
    ];
    for (device, name) in devices {
        let texts = hosts.map(|host| format!("{host}\n{device}"));
        let first_word = device.rsplit("> ").next().and_then(|rest| rest.split(' ').next()).unwrap();
        let expected = format!("{name} from {}", if first_word == "namespace" { name } else { first_word });
        check(CUDA, &texts.each_ref().map(|text| (text.as_str(), expected.as_str())), |cursor| {
            let last = Outline::of(cursor, None, false).entries.pop();
            last.map(|it| format!("{} from {}", it.name, cursor.tokens.cursor(it.declaration).peek()))
                .unwrap_or_default()
        });
    }
}

#[test]
fn entries_point_at_their_tokens() {
    let tokens = tokens(CUDA, "namespace { template <int N> static const struct S { int x; } a = {1}, *b; int c; }");
    let outline = Outline::of(own(&tokens), None, false);
    let b = &outline.entries[outline.by_name["b"][0] as usize];
    assert_eq!(squeezed(&tokens, &b.declaration), "staticconststructS{intx;}a={1},*b");
    assert!(b.flags.is_static && matches!(b.kind, EntryKind::Variable { declarator } if declarator == Some(b.at - 1)));

    let EntryKind::Record(record) = &outline.entries[0].kind else { panic!("the class does not come first") };
    let definition = Cursor { at: record.at, end: outline.entries[1].at, tokens: &tokens };
    assert_eq!(entries(&Outline::of(definition, None, false), &tokens), "struct S");
}

#[test]
fn member_templates_are_found_in_any_class() {
    let text = "template <class T> void free() {} namespace n { template <class T> struct A { void plain() const {} \
                template <int N> T get(); struct B { template <class U> void put(U) {} }; }; }";
    check(CUDA, &[(text, "get put")], |cursor| {
        let mut names = Vec::from_iter(member_templates(cursor));
        names.sort();
        names.join(" ")
    });
}
