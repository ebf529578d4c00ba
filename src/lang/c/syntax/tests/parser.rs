//! Expressions, types and declarations, in a scope where a name's spelling tells its kind.

use super::{CUDA, OPENCL, check, print, spelled};
use crate::lang::Diagnostic;
use crate::lang::c::syntax::{Name, NameKind, Names, Parser, TypeExpr, required_group_size};

struct Scope;

impl<'u> Names<'u> for Scope {
    fn kind(&mut self, name: &Name<'u>) -> NameKind {
        match name.last().text {
            "T" | "U" | "type" | "float4" | "int4" => NameKind::Type,
            "Box" => NameKind::TypeTemplate,
            "make" => NameKind::ValueTemplate,
            "ns" => NameKind::Namespace,
            text if text.len() == 1 || text == "value" => NameKind::Value,
            _ => NameKind::Unknown,
        }
    }

    fn is_member_template(&mut self, name: &str) -> bool {
        name == "get"
    }

    fn is_vector(&mut self, ty: &TypeExpr<'u>) -> bool {
        print::ty(ty).ends_with('4')
    }
}

type Rule = fn(&mut Parser<'_, '_>) -> Result<String, Diagnostic>;

/// An error is shown after `!`, and what the rule left after `|`.
#[track_caller]
fn check_rule(file: &str, rule: Rule, cases: &[(&str, &str)]) {
    check(file, cases, |cursor| {
        let mut scope = Scope;
        let mut parser = Parser::new(cursor, &mut scope, file == OPENCL);
        match rule(&mut parser) {
            Ok(text) if parser.cursor.is_empty() => text,
            Ok(text) => format!("{text} | {}", spelled(parser.cursor)),
            Err(error) => format!("! {}", error.message()),
        }
    });
}

fn expression(parser: &mut Parser<'_, '_>) -> Result<String, Diagnostic> {
    parser.expression().map(|value| print::expr(&value))
}

fn declaration(parser: &mut Parser<'_, '_>) -> Result<String, Diagnostic> {
    let specifiers = parser.specifiers()?;
    let mut parts: Vec<_> =
        specifiers.alignment.map(|tokens| format!("align {}", spelled(tokens))).into_iter().collect();
    loop {
        let declarator = parser.declarator(&specifiers)?;
        let initializer = if matches!(declarator.ty, TypeExpr::Function(_)) { None } else { parser.initializer()? };
        let initializer = initializer.map(|it| format!(" {}", print::initializer(&it))).unwrap_or_default();
        parts.push(print::declarator(&declarator) + &initializer);
        if !parser.cursor.eat(",") {
            return Ok(parts.join("; "));
        }
    }
}

#[test]
fn operators_group_as_in_c() {
    let cases = [
        ("a + b * c - d", "((a + (b * c)) - d)"),
        ("a || b && c | d ^ e & f == g < h << i", "(a || (b && (c | (d ^ (e & (f == (g < (h << i))))))))"),
        ("a >> 1 >= b > c", "(((a >> 1) >= b) > c)"),
        ("a = b >>= c += 1", "(a = (b >>= (c += 1)))"),
        ("a ? b, c : d ? e : f = g", "(a ? (b , c) : (d ? e : (f = g)))"),
        ("a, b = {1}, c", "((a , (b = {1})) , c)"),
        ("-*p++ + !~&--a", "(Minus(Dereference(PostIncrement(p))) + Not(Complement(Address(PreDecrement(a)))))"),
        ("not a and b or c", "((Not(a) && b) || c)"),
        ("p->a.b[i](x, y)", "Arrow(p).a.b[i](x, y)"),
        ("a.operator[](1) + operator>>(a, b)", "(a.operator[](1) + operator>>(a, b))"),
        ("1u + 2.5f + 3L + .5 + 'a' + true", "(((((1U + 2.5Float) + 3Long) + 0.5Double) + 97Char) + 1Bool)"),
        ("f(\"a\\n\" \"b\", nullptr, this)", "f(\"a\\nb\", null, This)"),
        ("{1, .a.b = 2, [3] = {4,}, x...}", "{1, .a .b 2, [3] {4}, x...}"),
        ("({ a; }) + 1", "(`a ;` + 1)"),
        ("(a + ...) * (... && b) * (a, ..., 0)", "((fold(a;+;) * fold(;&&;b)) * fold(a;,;0))"),
        ("[] { a; }", "[] fn() const -> auto `a ;`"),
        ("[=, &a, b = 1] __device__ (T x) mutable -> int {}", "[Copy;Reference a, Copy b = 1] fn(T x) -> Int ``"),
        ("[*this](auto&&... a) {}(1)", "[Copy this] fn(&&auto... a) const -> auto ``(1)"),
    ];
    check_rule(CUDA, expression, &cases);
}

#[test]
fn names_decide_between_types_and_values() {
    let cases = [
        ("(T) - a", "(Minus(a) as T)"),
        ("(b) - a", "(b - a)"),
        ("(T*)(char*)p + 1", "(((p as *Char) as *T) + 1)"),
        ("(float)(a + b) * c", "(((a + b) as Float) * c)"),
        ("(float(a) + T()) * (T(b)) * (T())", "(((make Float(a) + make T()) * make T(b)) * make T())"),
        ("(float(*p)) + (int(a) * b)", "(make Float(Dereference(p)) + (make Int(a) * b))"),
        ("(float(*)[3])p", "(p as *[3]Float)"),
        ("(ns::value * a) + (ns::value[2])", "((ns::value * a) + ns::value[2])"),
        ("(missing*)p + (missing)a + (missing) - 1", "((((p as *missing) + (a as missing)) + missing) - 1)"),
        ("(missing)(int)a + (missing)(a)", "(((a as Int) as missing) + missing(a))"),
        ("(T){1, 2}.x", "({1, 2} as T).x"),
        ("(float4)(a, b).x", "((a , b).x as float4)"),
        ("static_cast<Box<T>>(a) + *reinterpret_cast<T*>(p)", "((a as Box<T>) + Dereference((p as bits *T)))"),
        ("sizeof(T) * sizeof a + sizeof(a)[0]", "((Size(T) * Size(of(a))) + Size(of(a[0])))"),
        ("sizeof...(a) + alignof(int[2])", "(Length(a) + Alignment([2]Int))"),
        ("a < b > (c)", "((a < b) > c)"),
        ("make<T, a + 1, Box, Box<Box<int>>, (a > b)>(c)", "make<T, #(a + 1), #Box, Box<Box<Int>>, #(a > b)>(c)"),
        ("make<a >= b, int(a), T(int), U...>() >> 1", "(make<#(a >= b), #make Int(a), fn(Int) -> T, U...>() >> 1)"),
        ("Box<T>::value + Box<>{1}.x + ::T(2)", "((Box<T>::value + make Box<>{1}.x) + make ::T(2))"),
        ("Box<T::later < 3, typename T::later>::value", "Box<#(T::later < 3), T::later>::value"),
        ("missing<T>(a) + (missing < a)", "(missing<T>(a) + (missing < a))"),
        ("f(a.get<1>(), a.x < 1, b > (c), a.get < b)", "f(a.get<#1>(), (a.x < 1), (b > c), (a.get < b))"),
        ("a.template x<T>() + a.Box<T>::f()", "(a.x<T>() + a.Box<T>::f())"),
        ("unsigned(a) + decltype(a){} + typename T::type(1)", "((make UInt(a) + make of(a){}) + make T::type(1))"),
    ];
    check_rule(CUDA, expression, &cases);
}

#[test]
fn declarators_read_inside_out() {
    let cases = [
        ("unsigned long long int a, *b = 0, c[2][3] = {}", "a: ULongLong; b: *ULongLong = 0; c: [2][3]ULongLong = {}"),
        ("char const unsigned * const __restrict__ p", "p: const *const UChar"),
        ("long double a(1), b{2}", "a: Double (1); b: Double {2}"),
        ("T (*p)[3], *(&r)[2], (*f)(int, ...)", "p: *[3]T; r: &[2]*T; f: *fn(Int etc) -> T"),
        ("T x(a, b), y(T(a), 1), z(U(a), b)", "x: T (a, b); y: T (make T(a), 1); z: T (make U(a), b)"),
        ("T x(ns::value * a), y(missing)", "x: T ((ns::value * a)); y: T (missing)"),
        ("T f(void), g(U), h(missing* p)", "f: fn() -> T; g: fn(U) -> T; h: fn(*missing p) -> T"),
        ("__global__ void __launch_bounds__(64) k(T a[], int = 1) {}", "k: fn([]T a, Int = 1) -> void | { }"),
        ("auto f(int T) noexcept -> decltype((T) - 1) {}", "f: fn(Int T) -> of((T - 1)) | { }"),
        ("void f(T&&... a, U..., float (&r)[2])", "f: fn(&&T... a, U..., &[2]Float r) -> void"),
        ("int make<int>(int a) = delete", "make<Int>: fn(Int a) -> Int | = delete"),
        ("T& operator>>=(int) const& override", "operator>>=: fn(Int) const -> &T"),
        ("explicit T(U) : a(1) {}", "T: fn(U) -> void | : a ( 1 ) { }"),
        ("Box<T>::Box(int a) {}", "Box<T>::Box: fn(Int a) -> void | { }"),
        ("__device__ ~T() {}", "~: fn() -> void | { }"),
        ("T::~T() {}", "T::~: fn() -> void | { }"),
        ("T::operator const U*() const {}", "T::operator: fn() const -> *const U | { }"),
        ("typename T::type Box<T>::operator()() {}", "Box<T>::operator(): fn() -> T::type | { }"),
        ("unsigned a : 3, : 2, b : 1 = 0", "a: UInt : 3; : UInt : 2; b: UInt : 1 = 0"),
        ("const auto& [a, b] = p", "a+b: &const auto = p"),
        ("extern \"C\" __align__(8) T a [[gnu::aligned(4)]]", "align 8; a: T align 4"),
        ("struct S { int a; } __attribute__((packed)) s", "s: `struct S { int a ; } __attribute__ ( ( packed ) )`"),
        ("struct T a{1}", "a: T {1}"),
        ("__typeof__(int) a, b = a", "a: Int; b: Int = a"),
        ("missing<int> local, kernel", "local: missing<Int>; kernel: missing<Int>"),
    ];
    check_rule(CUDA, declaration, &cases);
}

#[test]
fn opencl_has_its_own_keywords_and_literals() {
    let values = [
        ("(float4)(a, b).xy", "make float4(a, b).xy"),
        ("(float4)(int4)(1) + (int)(a, b)", "((make int4(1) as float4) + ((a , b) as Int))"),
        ("'a' + vec_step(T) + new + this + not + operator", "(((((97 + Lanes(T)) + new) + this) + not) + operator)"),
        ("(__global const T*)p", "(p as *const T)"),
    ];
    check_rule(OPENCL, expression, &values);
    let declarations = [
        ("kernel void k(global T* restrict a, __local T* b)", "k: fn(*T a, *local T b) -> void"),
        ("void f(read_only T class, T a[const 2])", "f: fn(T class, [2]T a) -> void"),
        ("__constant int* private template = 0", "template: *constant Int = 0"),
    ];
    check_rule(OPENCL, declaration, &declarations);
    let kernels =
        [("kernel __attribute__((a, reqd_work_group_size(8, 4, 1))) void k() {}", "8 , 4 , 1"), ("void k() {}", "")];
    check(OPENCL, &kernels, |cursor| required_group_size(cursor).map(spelled).unwrap_or_default());
}

#[test]
fn declarations_are_told_from_expressions() {
    let declarations = ["T a", "T* p", "const a", "Box<T>::type a", "T (*p)[2]", "T (a) = 1", "T (fresh)", "int"];
    let unknown = ["missing a", "missing<T> a", "missing* p = q", "ns::missing const a"];
    let expressions = ["a * b", "T(a).f()", "T::f(a)", "T{1}.g()", "int(a)", "T()(a)", "missing(a)", "missing < 1", ""];
    for (texts, expected) in [(&declarations[..], "true"), (&unknown, "true"), (&expressions, "false")] {
        check(CUDA, &texts.iter().map(|&text| (text, expected)).collect::<Vec<_>>(), |cursor| {
            let mut scope = Scope;
            let mut parser = Parser::new(cursor, &mut scope, false);
            let answer = parser.starts_declaration();
            assert_eq!(parser.cursor.range(), cursor.range());
            answer.to_string()
        });
    }
}

#[test]
fn lists_run_to_the_end() {
    let templates = [
        ("class a, typename = Box<a>, a b = a(1), int... c", "class a, class = Box<a>, a b = #make a(1), Int... c"),
        ("template <class> class a = Box, class... b, auto c", "template a = #Box, class... b, auto c"),
        ("int T, typename Box<T < 2>::type* = nullptr", "Int T, *Box<#(T < 2)>::type = #null"),
    ];
    check_rule(CUDA, |parser| Ok(print::list(&parser.template_parameters()?, print::template_parameter)), &templates);
    let arguments = [("T*, -1", "*T, #Minus(1)"), ("", ""), ("1 2", "! expected `,`")];
    check_rule(CUDA, |parser| Ok(print::list(&parser.template_arguments()?, print::argument)), &arguments);
    check_rule(CUDA, |parser| Ok(print::list(&parser.expressions()?, print::expr)), &[("a, {b}", "a, {b}")]);
    let members: Rule = |parser| {
        Ok(print::list(&parser.member_initializers()?, |(name, value)| print::name(name) + &print::initializer(value)))
    };
    check_rule(CUDA, members, &[("Box<T>(a, b), c{1}", "Box<T>(a, b), c{1}"), ("a = 1", "! expected `(` or `{`")]);
}

#[test]
fn errors_name_what_is_wrong() {
    let values = [
        ("a +", "! expected an expression"),
        ("f(a b)", "! expected `)`"),
        ("a ? b", "! expected `:`"),
        ("a->if", "! expected a name"),
        ("{1 2}", "! expected `}`"),
        ("a + @", "! stray `@` in the program"),
        ("new T", "! not supported: `new`"),
        ("a.*p", "! not supported: pointers to members"),
        ("k<<<1, 1>>>()", "! not supported: launching a kernel from a kernel"),
    ];
    check_rule(CUDA, expression, &values);
    let declarations = [
        ("EXPORT void f()", "! unknown name `EXPORT`"),
        ("export_it __device__ T* f()", "! unknown name `export_it`"),
        ("void BOUNDS(64) k()", "! unknown name `BOUNDS`"),
        ("void k(T* RESTRICT p) {}", "! unknown name `RESTRICT`"),
        ("void k(T a b) {}", "! expected `)`"),
        ("static = 1", "! expected a type"),
        ("unsigned float a", "! cannot combine `float` with the type before it"),
        ("int T::*p", "! not supported: pointers to members"),
        ("typedef int v __attribute__((vector_size(16)))", "! not supported: the attribute `vector_size`"),
    ];
    check_rule(CUDA, declaration, &declarations);
}

#[test]
fn depth_is_limited_and_ambiguities_do_not_multiply() {
    const NESTED: &str = "! expressions and types are nested more than 256 deep";
    const CHAINED: &str = "! more than 4096 operators are chained";
    let cases = [
        ("(", ")", 256, "ok"),
        ("-(", ")", 129, NESTED),
        ("- ", "", 10_000, NESTED),
        ("(T)", "", 10_000, NESTED),
        ("{", "}", 256, "ok"),
        ("make<", ">", 10_000, NESTED),
        ("", " + a", 4096, "ok"),
        ("", " + a", 4097, CHAINED),
        ("a ? a : ", "", 4000, "ok"),
        ("a = ", "", 10_000, CHAINED),
        ("", ".a", 10_000, CHAINED),
        ("Box<", ">::value", 60, "ok"),
        ("(T(U[", "]) + 1)", 40, "ok"),
        ("missing < ", "", 60, "ok"),
        ("sizeof(decltype(", ")(1))", 40, "ok"),
    ];
    let run = move || {
        for (before, after, count, expected) in cases {
            let text = format!("{}a{}", before.repeat(count), after.repeat(count));
            check_rule(CUDA, |parser| parser.expression().map(|_| "ok".to_owned()), &[(&text, expected)]);
        }
        let wide = format!("{{{}}}", "a + a, ".repeat(10_000));
        check_rule(CUDA, |parser| parser.expression().map(|_| "ok".to_owned()), &[(&wide, "ok")]);
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(run).unwrap().join().unwrap();
}
