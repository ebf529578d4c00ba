//! The preprocessor, declarations, overloads and templates, by the rules of C++17.

use crate::facts::{hold, hold_in};
use crate::{assert_refused, devices, kernel};

#[test]
fn the_preprocessor_is_cs() {
    hold(
        r#"#define TEXT(a) #a
        #define EXPANDED(a) TEXT(a)
        #define JOIN(a, b) a##b
        #define COUNT(...) PICK(__VA_ARGS__, 3, 2, 1, 0)
        #define PICK(a, b, c, d, ...) d
        #define SUM(a, ...) (a __VA_OPT__(+) __VA_ARGS__)
        #define TWICE(a) do { a; a; } while (0)
        #define LONG 1 + \
            2
        #if defined(LONG) && LONG * 2 == 5 && !defined NOTHING && (-1 < 0u) == 0 && !__has_include("absent.h")
        #define TAKEN 1
        #elif 1 / 0
        #else
        #error not taken
        #endif"#,
        r#"
        sizeof(TEXT(a  +  b)) == 6 && EXPANDED(LONG)[4 * n] == '2' && JOIN(1, 2) * n == 12 && TAKEN
        COUNT(a) == 1 && COUNT(a, (b, c), d) == 3 && SUM(n) == 1 && SUM(n, 2) == 3
        int JOIN(a, 1) = n; if (n) TWICE(a1 *= 3); else a1 = 0; => a1 == 9
        0x1F + 017 + 0b11 + 1'000 == 1049 && 0x1.8p1f == 3 && 1.e1 == 10 && .5f == 0.5 && sizeof(0xffffffff) == 4
        '\n' == 10 && '\x41' == 'A' && '\101' == 65 && "a\0b" "c"[3 * n] == 'c' && sizeof('a') == 1
        "#,
    );
}

#[test]
fn declarations_scopes_and_constant_expressions() {
    hold(
        "enum Plain { first, fifth = 4, sixth };
        enum class Small : unsigned char { low = 1, high = 255 };
        typedef struct { int a[2]; float b; } Pair, *PairPointer;
        typedef float Matrix[2][2];
        namespace outer { constexpr int v = 1; namespace inner { constexpr int v = 2, w = v + outer::v; } }
        namespace outer::inner { __device__ int get() { return v; } }
        namespace alias = outer::inner;
        namespace { inline namespace version { const int hidden = 7; } }
        constexpr int v = 9;
        __host__ __device__ constexpr int factorial(int i) { return i ? i * factorial(i - 1) : 1; }
        __host__ __device__ constexpr int bits(unsigned i) { int count = 0; for (; i; i >>= 1) count++; return count; }
        static_assert(factorial(5) == 120 && bits(255) == 8, \"\");
        __device__ int later(int a, int b = 4);
        __device__ int later(int a, int b) { return a + b; }
        extern \"C\" { static __device__ __forceinline__ int plain(void) { return 3; } }",
        "
        sixth == 5 && sizeof(Small) == 1 && (int)Small::high == 255 && Small(n) == Small::low && Plain(4 * n) == fifth
        Pair p = {n, 2, 3}, q = p; PairPointer r = &q; r->a[n] = 7; => p.a[1] == 2 && q.a[1] == 7 && q.b == 3
        Pair p = {.a = {n}, .b = 2}; Pair q{}; => p.a[1] == 0 && p.b == 2 && q.a[n] == 0
        Matrix m = {{x}, {3, 4}}; int a[][2] = {1, 2, 3}; => m[0][n] == 0 && m[n][0] == 3 && sizeof(a) == 16
        int v = n; => v == 1 && ::v == 9 && alias::w == 3 && alias::get() == 2 && hidden == 7
        using namespace outer::inner; using outer::inner::get; => w + get() == 5
        int a[factorial(3) + bits(4)]; => sizeof(a) == 36 && bits(9 * n) == 4
        later(n) == 5 && later(n, n) == 2 && plain() == 3
        int a[] = {1, 2, 3}, s = 0; for (int& e : a) e *= 2 * n; for (auto e : a) s += e; => s == 12
        static int calls = 5; => calls++ == 5 && calls == 6
        static const float weights[] = {0.25f, 0.5f}; => weights[n] == 0.5f
        auto a = x * 2; decltype(a) b = 0.5f; const auto& c = b; b += a; => sizeof(a) == 4 && c == 2.5f
        int s = 0; if (int a = n + 1; a > 1) s = a; => s == 2
        struct Local { int a, b; } l = {n, 2}; auto [a, b] = l; => a == 1 && b == 2
        (n and not z) && (n bitor 2) == 3 && unsigned(x) == 1 && int() == 0
        ",
    );
}

#[test]
fn overloads_are_ranked_as_in_cpp() {
    hold(
        "__device__ int which(int) { return 1; }
        __device__ int which(unsigned) { return 2; }
        __device__ int which(long) { return 3; }
        __device__ int which(double) { return 5; }
        __device__ int which(int*) { return 6; }
        __device__ int which(const int*) { return 7; }
        __device__ int which(const void*) { return 8; }
        __device__ int bound(int&) { return 1; }
        __device__ int bound(const int&) { return 2; }
        __device__ int bound(int&&) { return 3; }
        template <class T> __device__ int pick(T) { return 1; }
        template <class T> __device__ int pick(T*) { return 2; }
        __device__ int pick(float) { return 3; }
        template <> __device__ int pick<char>(char) { return 4; }
        namespace geometry { struct Point { int a; }; __device__ int norm(Point p) { return p.a; } }
        enum Colour { red };",
        "
        which(n) == 1 && which(1u) == 2 && which(1l) == 3 && which(x) == 5 && which('a') == 1 && which(true) == 1
        const int* c = &n; => which(&n) == 6 && which(c) == 7 && which(&x) == 8 && which((short)n) == 1
        const int& c = n; => bound(n) == 1 && bound(c) == 2 && bound(n + 1) == 3
        pick(n) == 1 && pick(&n) == 2 && pick(x) == 3 && pick<>(x) == 1 && pick('a') == 4 && pick(red) == 1
        norm(geometry::Point{n}) == 1
        sizeof(n ? 1 : 2.0) == 8 && sizeof('a' + 'b') == 4 && sizeof(n << 1ll) == 4 && (z ? 1u : -1) > 0
        ",
    );
}

#[test]
fn function_templates_deduce_and_specialize() {
    hold(
        "#include <type_traits>
        #include <limits>
        #include <utility>
        template <class T, int N> __device__ int length(T (&)[N]) { return N; }
        template <class To, class From = int> __device__ To as(From value) { return (To)value; }
        template <int N> __device__ int power(int base) { return base * power<N - 1>(base); }
        template <> __device__ int power<0>(int) { return 1; }
        template <class... T> __device__ auto sum(T... values) { return (values + ... + 0); }
        __device__ int digits() { return 0; }
        template <class T, class... Rest> __device__ int digits(T a, Rest... rest) { return a + 10 * digits(rest...); }
        template <class T> __device__ int kind(T v) {
            if constexpr (std::is_pointer<T>::value) return *v; else return 7;
        }
        template <class T> __device__ std::enable_if_t<std::is_integral<T>::value, int> only(T) { return 1; }
        template <class T> __device__ std::enable_if_t<!std::is_integral<T>::value, int> only(T) { return 2; }
        template <class A, class B> __device__ auto product(A a, B b) -> decltype(a * b) { return a * b; }
        template <class T> __device__ void raise(T&& a) { a += 1; }
        template <class T> __device__ void pass(T&& a) { raise(std::forward<T>(a)); }
        template <class T> constexpr T half_of = T(1) / 2;
        enum Mode { add, subtract };
        template <Mode mode, bool twice = false> __device__ int apply(int a) {
            return (mode == add ? a : -a) << twice;
        }",
        "
        float a[5]; => length(a) == 5 && as<unsigned char>(257 * n) == 1 && power<4>(3 * n) == 81
        sum(n, 0.5f, 2) == 3.5f && sum() == 0 && digits(n, 2, 3) == 321
        kind(&n) == 1 && kind(x) == 7 && only(n) == 1 && only(x) == 2 && product(3 * n, 0.5) == 1.5
        int a = n; pass(a); pass(a + 0); => a == 2
        half_of<float> == 0.5f && half_of<int> == 0 && apply<add>(n) == 1 && apply<subtract, true>(-n) == 2
        std::numeric_limits<short>::max() == 32767 && std::numeric_limits<float>::lowest() == -FLT_MAX
        ",
    );
}

#[test]
fn tail_calls_are_loops() {
    hold(
        "__device__ int divisor(int a, int b) { return b == 0 ? a : divisor(b, a % b); }
        __device__ long triangle(int i, long sum = 0) { if (i == 0) return sum; return triangle(i - 1, sum + i); }
        __device__ void fill(int* p, int count) { if (count > 0) { *p = count; fill(p + 1, count - 1); } }
        __device__ void count_down(int i, int& turns) { if (!i) return; turns++; return count_down(i - 1, turns); }",
        "
        divisor(1071 * n, 462) == 21
        triangle(2000 * n) == 2001000
        fill(memory, 3 * n); => memory[0] == 3 && memory[2] == 1 && memory[3] == 0
        int turns = 0; count_down(5 * n, turns); => turns == 5
        ",
    );
}

#[test]
fn hips_vectors_have_constructors_and_operators() {
    hold_in(
        "facts.hip",
        "#include <hip/hip_runtime.h>",
        "
        float3 a(x, 2, 3), b = a * 2.0f + a; b -= a; b /= 2.0f; => b == a && b != -a && (1.0f / a).y == 0.5f
        int2 a = make_int2(5 * n, 6); a = (a % 4) << 1; ++a; => a.x == 3 && a.y == 5
        uchar4 a = make_uchar4(200 * n, 1, 2, 3); a += a; => a.x == 144 && a.w == 6
        float4 a(x); float2 b{}; => a.w == 1 && b.y == 0 && hipThreadIdx_x == 0 && hipBlockDim_x == 1
        ",
    );
}

#[test]
fn cuda_code_brings_its_own_vector_operators() {
    for file in ["facts.cu", "facts.hip"] {
        hold_in(
            file,
            "inline __host__ __device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, 100}; }
            inline __device__ void operator*=(float3& a, float b) { a.x *= b; }
            inline __device__ float3 make_float3(float s) { return make_float3(s, s, s); }
            inline __device__ float dot(const float3& a, const float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
            inline __device__ float clamp(float f, float a, float b) { return fmaxf(a, fminf(f, b)); }
            inline __device__ float2 fminf(float2 a, float2 b) {
                return make_float2(fminf(a.x, b.x), fminf(a.y, b.y));
            }",
            "
            float3 a = make_float3(x); a *= 3; => (a + a).z == 100 && dot(a, a) == 11
            clamp(5 * x, 0, 2) == 2 && fminf(make_float2(x, 5), make_float2(3, 3)).y == 3
            ",
        );
    }
}

#[test]
fn integer_types_of_one_size_are_distinct() {
    hold(
        "__device__ int which(long) { return 1; }
        __device__ int which(long long) { return 2; }
        __device__ int sign(char) { return 1; }
        __device__ int sign(signed char) { return 2; }
        __device__ int sign(unsigned char) { return 3; }",
        "
        which(1l) == 1 && which(1ll) == 2 && which(n + 1ll) == 2
        which(1l + 1ll) == 2 && which(int64_t(n)) == 1 && which(llrintf(x)) == 2 && which(min(1ll, n + 1ll)) == 2
        which(make_longlong2(n, n).x) == 2 && which(LLONG_MAX) == 2 && sign(make_char2(n, n).x) == 2
        max(1ll << 40, (long long)n) == 1ll << 40 && abs(-(1ll << 40) * n) == 1ll << 40 && sqrt(4ll * n) == 2
        sign('a') == 1 && sign((signed char)n) == 2 && sign((unsigned char)n) == 3
        ",
    );
}

#[test]
fn a_named_constant_is_a_const_lvalue() {
    hold(
        "__device__ int which(int*) { return 1; }
        __device__ int which(const int*) { return 2; }
        __device__ int bound(const int&) { return 2; }
        __device__ int bound(int&&) { return 3; }",
        "
        const int known = 0, unknown = n; => which(&known) == 2 && which(&unknown) == 2
        const int known = 1; => bound(known) == 2
        ",
    );
}

#[test]
fn an_inline_namespace_can_be_named() {
    hold(
        "namespace lib { inline namespace v2 { struct S { int a; }; } namespace v2 { constexpr int b = 2; } }",
        "lib::v2::S{n}.a == 1 && lib::S{n}.a == 1 && lib::b == 2 && lib::v2::b == 2",
    );
}

#[test]
fn a_plainly_ambiguous_call_is_refused() {
    let text = "__device__ int f(long) { return 1; } __device__ int f(float) { return 2; }
        __global__ void k(int* p) { *p = f(*p); }";
    assert_refused(kernel(&devices()[0], text), &["`f` with (int) is ambiguous", "so does this"]);
}
