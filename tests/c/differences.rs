//! Where C and WGSL differ within one thread, C's result is the right one.
//!
//! The differences that need memory, blocks, warps or arguments are in the files of those names.

use crate::facts::hold;

#[test]
fn pointers_are_values() {
    hold(
        "__device__ void swap(int* a, int* b) { int old = *a; *a = *b; *b = old; }
        __device__ int* larger(int* a, int* b) { return *a > *b ? a : b; }
        __device__ int& element(int* row, int i) { return row[i]; }
        __device__ void advance(const int*& p) { ++p; }
        __device__ int total(const int* p, const int* end) { int s = 0; while (p != end) s += *p++; return s; }
        struct Node { int value; Node* next; };
        __constant__ int primes[4] = {2, 3, 5, 7};",
        "
        int a = n, b = 2; swap(&a, &b); => a == 2 && b == 1
        int a = 5; memory[0] = 7; swap(&a, memory); => a == 7 && memory[0] == 5
        int a = 5; memory[0] = 7 * n; *larger(&a, memory) = 0; => a == 5 && memory[0] == 0
        __shared__ int s[2]; int a[2] = {}; int* all[3] = {a, s, memory}; s[1] = 0; all[n][1] = 9;
            => s[1] == 9 && a[1] == 0 && memory[1] == 0
        const int* p = n ? primes : memory; advance(p); => p[n] == 5 && p - primes == 1 && p[-1] == 2
        int a[4] = {1, 2, 3, 4}; element(a, n + 1) += 10;
            => total(a, a + 4 * n) == 20 && total(primes, primes + 4) == 17
        int a = 1, b = 2, *p = &a, *q = &b; for (int i = 0; i < 3 * n; i++) { int* r = p; p = q; q = r; *p += 10; }
            => a == 11 && b == 22
        int a = 1, b = 2, *p = &a, **q = &p; if (n) *q = &b; **q = 7; => a == 1 && b == 7
        Node c = {3, nullptr}, b = {2, &c}, a = {1, n ? &b : &c}; int s = 0;
            for (Node* p = &a; p; p = p->next) s = 10 * s + p->value; => s == 123
        int* p = z ? memory : nullptr; => !p && p == NULL && p != memory && memory
        int* p = memory + 10 * n; => p > memory && p - memory == 10 && memory - p == -10 && &p[-10] == memory
        int a[2][3] = {{1, 2, 3}, {4, 5, 6}}; int (*row)[3] = a + n; => (*row)[2] == 6 && (&a[0][0])[3 + n] == 5
        size_t pitch = 32 * n; ((float*)((char*)memory + 2 * pitch))[1] = 1.0f; => memory[17] == 0x3f800000
        void* p = memory + n; *static_cast<int*>(p) = 4; => memory[1] == 4 && n[memory] == 4
        *(int*)((uintptr_t)memory + 8 * n) = 3; => memory[2] == 3 && (size_t)(memory + n) % 16 == 4
        int a = 1, b = 2; (n ? a : b) = 5; int& r = z ? a : b; r++; => a == 5 && b == 3
        float f = -2 * x; => *(unsigned*)&f == 0xc0000000 && reinterpret_cast<unsigned char*>(&f)[2 + n] == 0xc0
        ((float4*)memory)[n] = make_float4(1, 2, 3, 4); => ((float2*)memory)[3].y == 4 && ((float*)memory)[5] == 2
        ((double*)memory)[n] = -2.0; => memory[2] == 0 && ((unsigned*)memory)[3] == 0xc0000000
        float3 v = {1, 2, 3}; (&v.x)[n] = 7; => v.y == 7 && (&v.x)[2 * n] == 3
        int a[3] = {1, 2, 3}; memcpy(memory, a, sizeof a); memset(a, 255, 5 * n); => memory[2] == 3 && a[1] == 255
        ",
    );
}

#[test]
fn narrow_integers_wrap_on_assignment() {
    hold(
        "__device__ unsigned char low(int value) { return value; }",
        "
        unsigned char c = 255 * n; c++; => c == 0
        signed char c = 127 * n; c += 1; => c == -128
        char c = 200 * n; => c == -56 && (unsigned)c == 0xffffffc8
        short s = 32767 * n; ++s; => s == -32768 && (unsigned short)s == 32768
        unsigned short s = 65535 * n; => s + s == 131070 && ~s == -65536 && -s < 0
        unsigned char c = 200 * n; c <<= 1; c >>= 2; => c == 36
        signed char c = -128 * n; c /= -1; => c == -128
        unsigned char c = 10 * n; c *= 2.55f; c -= 30; => c == 251
        unsigned char c; => (c = 300 * n) == 44 && low(-n) == 255
        bool b = 256 * n, c = 0.5f * x, e = n; e += 1; => b + c + e == 3
        int turns = 0; for (unsigned char c = 250 * n; c != 4; c++) turns++; => turns == 10
        uchar3 v = make_uchar3(255 * n, 2, 3); v.x += 2; => v.x == 1 && v.y == 2 && v.z == 3
        memory[0] = -1; ((char*)memory)[n] = 0; => memory[0] == (int)0xffff00ff
        ((short*)memory)[n] = -2; => memory[0] == (int)0xfffe0000 && ((signed char*)memory)[2] == -2
        ((uchar3*)memory)[n] = make_uchar3(1, 2, 3); => memory[0] == 0x01000000 && memory[1] == 0x0302
        char text[6] = \"hello\"; text[n] -= 32; => text[0] == 'h' && text[1] == 'E' && text[4 + n] == 0
        ",
    );
}

#[test]
fn long_integers_have_64_bits() {
    hold(
        "",
        "
        sizeof(size_t) == 8 && sizeof(long) == 8 && sizeof(void*) == 8 && sizeof(1 + 1ll) == 8
            && sizeof(4294967295) == 8
        (size_t)(65536 * n) * 65536 == 4294967296 && (unsigned)(65536 * n) * 65536 == 0
        size_t s = -n; => s == 18446744073709551615ull && s > 0 && s >> 63 == 1
        long long v = 0xffffffffu * n; => v + 1 == 1ll << 32 && v * v == -8589934591
        long long v = -7000000000 * n; => v / 3 == -2333333333 && v % 3 == -1 && v >> 32 == -2
        -n < 1l && -n > 1u && -n > 1ul && -1l * n < 1u
        size_t i = 4294967296 * n + 3; => (int)i == 3 && i != 3 && i % 10 == 9 && (bool)(i - 3)
        long long s = 0; for (long long i = 4294967294 * n; i < 4294967298; i++) s += i; => s == 17179869182
        int turns = 0; for (size_t i = 2 * n; i != (size_t)-1; i--) turns++; => turns == 3
        (long long)(1e15f * x) == 999999986991104 && (float)(16777217ll * n << 20) == 0x1p44f
        ((long long*)memory)[n] = -4294967296; => memory[2] == 0 && memory[3] == -1
        unsigned u = 0xffffffff * n; => (size_t)(u + 1) == 0 && (size_t)u + 1 != 0 && (long)(int)u == -1
        ",
    );
}

#[test]
fn doubles_are_never_narrowed() {
    hold(
        "",
        "
        double d = x; => d + 1e-12 > 1 && (d + 1e-12) - d < 2e-12 && x + 1e-12f == 1
        0.1 * x + 0.2 == 0.30000000000000004 && 0.1f * x != 0.1 && 0.1f * x > 0.1
        1e300 * x / 1e290 > 9e9 && isinf((float)(1e300 * x))
        float f = 16777216 * x; => f + 1.0 - f == 1 && (float)(f + 1.0) == f
        (int)(0.49999997f * x + 0.5) == 0 && (int)(8388609 * x + 0.5) == 8388609
        float f = 0.7f * x; => f < 0.7 && !(f >= 0.7) && f != 0.7 && f > 0.0
        float f = 3 * x; f *= 0.1; => f == (float)(3.0 * 0.1)
        (double)(9007199254740993 * n) == 9007199254740992.0 && (double)(16777217 * n) == 16777217
        fabs(sin(1.0 * x) - 0.8414709848078965) < 3e-16 && sqrt(2.0 * x) == 1.4142135623730951
        5e-324 * x > 0 && 1.0 / (3 * n) == 0.3333333333333333 && M_PI * x == 3.141592653589793
        ",
    );
}

#[test]
fn exact_quotients_and_roots_stay_exact() {
    hold(
        "",
        "
        bool ok = true; for (int b = n; b < 120; b++) for (int q = 1; q < 60; q++) ok &= (int)((float)(b * q) / b) == q;
            => ok
        bool ok = true; for (int q = n; q < 3000; q++) ok &= (float)(q * 49) / 49.0f == q; => ok
        bool ok = true; for (int q = n; q < 4000; q++) ok &= sqrtf(q * q) == q; => ok
        floorf(6 * x / 3) == 2 && ceilf(21 * x / 7) == 3 && 1e30f * x / 1e30f == 1 && 3e38f * x / 3e38f == 1
        -7 * n / 2 == -3 && -7 * n % 2 == -1 && 7 * n % -2 == 1 && -7 * n >> 1 == -4 && -7 * n / 2u == 2147483644
        ",
    );
}

#[test]
fn nan_and_infinity_behave_as_on_cuda() {
    hold(
        "",
        "
        x / z == INFINITY && -x / z == -INFINITY && isinf(x / z) && !isfinite(x / z) && x / (x / z) == 0
        float nan = (x - 1) / z; => isnan(nan) && nan != nan && !(nan == nan) && !isinf(nan)
        float nan = (x - 1) / z; => !(nan < 1) && !(nan >= 1) && nan != 1 && (bool)nan && (nan > 0 ? 1 : 2) == 2
        float nan = sqrtf(-x); => fminf(nan, 2) == 2 && fminf(2, nan) == 2 && fmaxf(nan, -2) == -2
        isinf(FLT_MAX * x * 2) && logf(x - 1) == -INFINITY && isnan(logf(-x)) && isnan(acosf(2 * x))
        ",
    );
    // C leaves these open. CUDA saturates a conversion, and shifts everything out.
    hold(
        "",
        "
        (int)(3e9f * x) == INT_MAX && (int)(-3e9f * x) == INT_MIN && (int)(x / z) == INT_MAX && (int)sqrtf(-x) == 0
        (unsigned)(-5 * x) == 0 && (unsigned)(5e9f * x) == UINT_MAX && (long long)(1e30f * x) == LLONG_MAX
        1u << 32 * n == 0 && ~0u >> 40 * n == 0 && -5 >> 32 * n == -1 && 1ull << 64 * n == 0
        ",
    );
}

#[test]
fn math_functions_are_not_their_wgsl_namesakes() {
    hold(
        "",
        "
        fabsf(sinf(1e6f * x) + 0.3499935f) < 1e-6f && fabsf(cosf(1e20f * x) - 0.7542593f) < 1e-6f
        powf(-2 * x, 3) == -8 && powf(-2 * x, 2 * x) == 4 && isnan(powf(-2 * x, 0.5f)) && powf(z, z) == 1
        roundf(2.5f * x) == 3 && roundf(-0.5f * x) == -1 && rintf(2.5f * x) == 2 && roundf(0.49999997f * x) == 0
        fmodf(-7 * x, 3) == -1 && fmodf(1e10f * x, 3) == 1 && fmodf(5 * x, INFINITY) == 5
        atan2f(z, z) == 0 && atan2f(z, -x) == (float)M_PI && atan2f(x, z) == (float)(M_PI / 2)
        tanhf(100 * x) == 1 && expf(-200 * x) == 0 && isinf(expf(200 * x))
        float whole; int power; => modff(-2.5f * x, &whole) == -0.5f && whole == -2 && frexpf(8 * x, &power) == 0.5f
        float s, c; sincosf(x, &s, &c); => fabsf(s - 0.84147098f) < 1e-6f && fabsf(c - 0.5403023f) < 1e-6f
        ",
    );
    hold("", "fabsf(__sinf(x) - 0.84147098f) < 1e-3f && fabsf(__expf(x) - 2.7182818f) < 1e-4f");
}

#[test]
fn side_effects_happen_once_and_in_order() {
    hold(
        "__device__ int note(int& log, int digit) { log = 10 * log + digit; return digit; }
        __device__ int fall(int key) {
            int log = 0;
            switch (key) { case 0: note(log, 1); default: note(log, 2); case 2: note(log, 3); break; case 3: return 9; }
            return log;
        }
        __device__ int find(int wanted) {
            for (int i = 0; i < 5; i++) for (int j = 0; j < 5; j++) if (i * j == wanted) return 10 * i + j;
            return -1;
        }",
        "
        int log = 0; int v = n ? note(log, 1) : note(log, 2); => log == 1 && v == 1
        int log = 0; z && note(log, 1); n || note(log, 2); n && note(log, 3); z || note(log, 4); => log == 34
        int log = 0; int v = (note(log, n), note(log, 2), note(log, 3)); => log == 123 && v == 3
        int i = n, a = i++, b = ++i, c = i--; => a == 1 && b == 3 && c == 3 && i == 2
        int a[3] = {}, i = z; a[i++] += 5; a[i++]++; => a[0] == 5 && a[1] == 1 && i == 2
        int a, b, c; a = b = c = n + 1; (a += 2) *= 3; ++++b; => a == 12 && b == 4 && c == 2
        int* p = memory; *p++ = 4; *p++ = 5; *--p += 1; => memory[0] == 4 && memory[1] == 6
        memory[0] = n; int old = memory[z]; memory[0] = 5; => old + memory[z] == 6
        int log = 0; int a[] = {note(log, n), note(log, 2), note(log, 3)}; => log == 123
        int i = n; => sizeof(i++) == 4 && i == 1
        fall(z) == 123 && fall(n) == 23 && fall(2 * n) == 3 && fall(3 * n) == 9 && fall(-n) == 23
        int i = 0, s = 0; do { if (++i % 2) continue; s += i; } while (i < 5 * n); => s == 6 && i == 5
        int i = 0; do { i++; if (n) continue; i = 9; } while (0); => i == 1
        int s = 0; for (int i = 0; i < 6 * n; i++) { switch (i % 3) { case 0: continue; case 1: break;
            default: s += 100; }
            s++; } => s == 204
        int i = 3 * n, turns = 0; while (i--) turns++; => turns == 3 && i == -1
        int s = 0; for (int i = 0, j = 5 * n; i < j; i++, j--) s += j - i; => s == 9
        int i = 0, s = 0; while (int left = 3 * n - i++) s += left; => s == 6
        find(6 * n) == 23 && find(7 * n) == -1
        int v = 0; switch (4294967296 * n) { case 0: v = 1; break; case 4294967296: v = 2; } => v == 2
        int v = 5; switch (n) {} switch (n) { case 7: v = 0; } if (z) if (n) v = 1; else v = 2; => v == 5
        ",
    );
}

#[test]
fn structs_have_cs_layout() {
    hold(
        "struct Mixed { char a; double b; short c; float3 d; };
        struct Padded { char a; float4 b; };
        struct __align__(16) Aligned { float a; };
        struct Member { char a; alignas(8) char b; };
        struct Bytes { char a[3]; };
        struct Empty {};
        struct Derived : Empty { int a; };
        struct Linked { int a; float* unused; };",
        "
        sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float2) == 8 && alignof(float4) == 16
        sizeof(uchar3) == 3 && alignof(uchar4) == 4 && sizeof(short3) == 6 && alignof(double2) == 16
            && sizeof(dim3) == 12
        sizeof(Mixed) == 32 && offsetof(Mixed, b) == 8 && offsetof(Mixed, c) == 16 && offsetof(Mixed, d) == 20
        sizeof(Padded) == 32 && sizeof(Aligned) == 16 && sizeof(Member) == 16 && sizeof(Bytes[5]) == 15
        sizeof(Empty) == 1 && sizeof(Derived) == 4 && sizeof(Linked) == 16 && sizeof(bool) == 1
        ((float3*)memory)[n] = make_float3(1, 2, 3); => memory[2] == 0 && memory[3] == 0x3f800000 && memory[6] == 0
        Mixed* p = (Mixed*)memory; p[n] = Mixed{1, 2.0, 3, {4, 5, 6}}; p[0] = p[n];
            => (char)memory[0] == 1 && memory[3] == 0x40000000 && (short)memory[4] == 3 && p->d.z == 6
        Bytes* p = (Bytes*)memory; p[n] = Bytes{{1, 2, 3}}; p[2] = p[n]; => memory[1] == 0x02010302 && memory[2] == 3
        Linked* p = (Linked*)memory; p[n].a = 4; Linked copy = p[n]; => copy.a == 4 && memory[4] == 4
        ",
    );
}

#[test]
fn names_that_wgsl_reserves_are_free() {
    hold(
        "struct texture_2d { int filter, ref; };
        __constant__ int uniform[2] = {3, 4};
        __device__ int target(int let, int fn) { int var = let, loop = fn; return var - loop; }
        namespace mod { __device__ int select(int self) { return self + 1; } }",
        "
        texture_2d sampler = {n, 2};
            => target(sampler.ref, sampler.filter) == 1 && uniform[n] == 4 && mod::select(n) == 2
        int i32 = n, u32[3] = {1, 2, 3}, f32 = 0; for (int array = 0; array < 3 * n; array++) f32 += u32[array] * i32;
            => f32 == 6
        int _ = n, __a = 0, tf_a = 0, bitcast = 0; while (_ < 4 * n) __a += _, tf_a += __a, bitcast += tf_a, _++;
            => bitcast == 15
        __shared__ int workgroup[2], main[2]; workgroup[n] = 5; main[z] = 6; => workgroup[1] + main[0] == 11
        int größe = 0, a$b = 0; for (int i = 0; i < 3 * n; i++) größe += i, a$b += größe; => a$b == 4
        int a = n; { int a = 5; for (int i = 0; i < 2 * n; i++) a += i; memory[0] = a; } => a == 1 && memory[0] == 6
        ",
    );
}

#[test]
fn fmaf_rounds_once() {
    hold(
        "",
        "
        float a = x + 0x1p-12f; => fmaf(a, a, -(x + 0x1p-11f)) == 0x1p-24f
        ",
    );
}

#[test]
fn identities_of_finite_numbers_are_not_assumed() {
    hold(
        "",
        "
        float inf = x / z; => isnan(inf - inf) && isnan(inf * 0) && isnan(inf / inf) && inf + 1 == inf
        double nan = 0.0 / z; => isnan(nan) && nan != nan && isnan((float)nan) && isinf(1.0 / z)
        ",
    );
}

#[test]
fn zeros_keep_their_sign() {
    hold(
        "",
        "
        signbit(-x * 0) && copysignf(2, -x * 0) == -2
        !signbit(-x * 0 + 0.0f)
        x / -(x - 1) < 0
        ",
    );
}
