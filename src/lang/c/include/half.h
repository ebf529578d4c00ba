// CUDA's and HIP's half-precision types. They hold bits and compute in float, which has enough digits for a sum,
// product, quotient or root to be rounded as if only once.

struct alignas(2) __half_raw { unsigned short x; };
struct alignas(4) __half2_raw { unsigned short x, y; };

namespace __tf {

// CUDA's conversions give one NaN for all.
template <class T> unsigned short cuda_half_bits(T x, int rounding = 0) {
    unsigned bits = half_bits(x, rounding);
    return (bits & 0x7fff) > 0x7c00 ? 0x7fff : bits;
}

}

struct alignas(2) __half {
    unsigned short __x;
    __half() = default;
    constexpr __half(__half_raw raw) : __x(raw.x) {}
    __half(float x) : __x(__tf::cuda_half_bits(x)) {}
    __half(double x) : __x(__tf::cuda_half_bits(x)) {}
    // An integer that a float cannot hold is past the largest half anyway.
    __half(int x) : __x(__tf_float_to_half((float)x)) {}
    __half(unsigned x) : __x(__tf_float_to_half((float)x)) {}
    __half(long x) : __x(__tf_float_to_half((float)x)) {}
    __half(unsigned long x) : __x(__tf_float_to_half((float)x)) {}
    operator float() const { return __tf_half_to_float((unsigned)__x); }
    operator __half_raw() const { return __half_raw{__x}; }
    // Unlike a float's, a half's casts to narrow integers saturate.
    explicit operator int() const { return __tf_half_to_float((unsigned)__x); }
#define __tf_narrow(T, least, most) \
    explicit operator T() const { return __tf_min(__tf_max(int(*this), least), most); }
    __tf_narrow(char, -128, 127) __tf_narrow(signed char, -128, 127) __tf_narrow(unsigned char, 0, 255)
    __tf_narrow(short, -32768, 32767) __tf_narrow(unsigned short, 0, 65535)
#undef __tf_narrow
};

struct alignas(4) __half2 {
    __half x, y;
    __half2() = default;
    constexpr __half2(__half x, __half y) : x(x), y(y) {}
    constexpr __half2(__half2_raw raw) : x(__half_raw{raw.x}), y(__half_raw{raw.y}) {}
    operator __half2_raw() const { return __half2_raw{x.__x, y.__x}; }
};

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

__half __ushort_as_half(unsigned short bits) { return __half(__half_raw{bits}); }
__half __short_as_half(short bits) { return __ushort_as_half(bits); }
unsigned short __half_as_ushort(__half a) { return a.__x; }
short __half_as_short(__half a) { return a.__x; }

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

float __half2float(__half a) { return __tf_half_to_float((unsigned)a.__x); }
__half __float2half(float x) { return __half(x); }
__half __double2half(double x) { return __half(x); }

#define __tf_to_half(name, T, rounding) \
    __half name(T x) { return __ushort_as_half(__tf::cuda_half_bits((float)x, rounding)); }
#define __tf_conversions(suffix, rounding, whole) \
    __tf_to_half(__float2half_##suffix, float, rounding) \
    __tf_to_half(__short2half_##suffix, short, rounding) \
    __tf_to_half(__ushort2half_##suffix, unsigned short, rounding) \
    __tf_to_half(__int2half_##suffix, int, rounding) \
    __tf_to_half(__uint2half_##suffix, unsigned, rounding) \
    __tf_to_half(__ll2half_##suffix, long, rounding) \
    __tf_to_half(__ull2half_##suffix, unsigned long, rounding) \
    int __half2int_##suffix(__half a) { return (int)whole(__half2float(a)); } \
    unsigned __half2uint_##suffix(__half a) { return (unsigned)whole(__half2float(a)); } \
    long long __half2ll_##suffix(__half a) { return (long)whole(__half2float(a)); } \
    unsigned long long __half2ull_##suffix(__half a) { return (unsigned long)whole(__half2float(a)); } \
    short __half2short_##suffix(__half a) { return __tf_min(__tf_max(__half2int_##suffix(a), -32768), 32767); } \
    unsigned short __half2ushort_##suffix(__half a) { return __tf_min(__half2uint_##suffix(a), 65535u); }
__tf_conversions(rn, 1, __tf_rint)
__tf_conversions(rz, 2, __tf_trunc)
__tf_conversions(ru, 3, __tf_ceil)
__tf_conversions(rd, 4, __tf_floor)
#undef __tf_to_half
#undef __tf_conversions

__half2 make_half2(__half x, __half y) { return __half2(x, y); }
__half2 __halves2half2(__half x, __half y) { return __half2(x, y); }
__half2 __half2half2(__half a) { return __half2(a, a); }
__half2 __float2half2_rn(float x) { return __half2half2(__half(x)); }
__half2 __floats2half2_rn(float x, float y) { return __half2(__half(x), __half(y)); }
__half2 __float22half2_rn(float2 a) { return __floats2half2_rn(a.x, a.y); }
float2 __half22float2(__half2 a) { return make_float2(__half2float(a.x), __half2float(a.y)); }
float __low2float(__half2 a) { return __half2float(a.x); }
float __high2float(__half2 a) { return __half2float(a.y); }
__half __low2half(__half2 a) { return a.x; }
__half __high2half(__half2 a) { return a.y; }
__half2 __low2half2(__half2 a) { return __half2(a.x, a.x); }
__half2 __high2half2(__half2 a) { return __half2(a.y, a.y); }
__half2 __lowhigh2highlow(__half2 a) { return __half2(a.y, a.x); }
__half2 __lows2half2(__half2 a, __half2 b) { return __half2(a.x, b.x); }
__half2 __highs2half2(__half2 a, __half2 b) { return __half2(a.y, b.y); }

bool __hisnan(__half a) { return (a.__x & 0x7fff) > 0x7c00; }
int __hisinf(__half a) { return a.__x == 0x7c00 ? 1 : a.__x == 0xfc00 ? -1 : 0; }
__half2 __hisnan2(__half2 a) { return __floats2half2_rn(__hisnan(a.x), __hisnan(a.y)); }

namespace __tf {

// Halves other than NaN are ordered as these integers are. Both zeros give 0.
int half_order(__half a) { return a.__x & 0x8000 ? 0x8000 - a.__x : a.__x; }

__half saturated(__half a) { return __ushort_as_half(a.__x > 0x7c00 ? 0 : __tf_min((int)a.__x, 0x3c00)); }

}

// A name that ends in u also holds where an operand is NaN.
#define __tf_comparison(name, op, unordered) \
    bool __h##name(__half a, __half b) { \
        return __hisnan(a) || __hisnan(b) ? unordered : __tf::half_order(a) op __tf::half_order(b); \
    } \
    bool __hb##name##2(__half2 a, __half2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
    __half2 __h##name##2(__half2 a, __half2 b) { return __floats2half2_rn(__h##name(a.x, b.x), __h##name(a.y, b.y)); }
#define __tf_comparisons(name, op, of_operator) \
    __tf_comparison(name, op, false) \
    __tf_comparison(name##u, op, true) \
    bool operator op(__half a, __half b) { return __h##of_operator(a, b); } \
    bool operator op(__half2 a, __half2 b) { return __hb##of_operator##2(a, b); }
__tf_comparisons(eq, ==, eq)
__tf_comparisons(ne, !=, neu)
__tf_comparisons(lt, <, lt)
__tf_comparisons(le, <=, le)
__tf_comparisons(gt, >, gt)
__tf_comparisons(ge, >=, ge)
#undef __tf_comparison
#undef __tf_comparisons

#define __tf_binary(name, of_pairs, result) \
    __half name(__half a, __half b) { return result; } \
    __half2 of_pairs(__half2 a, __half2 b) { return __half2(name(a.x, b.x), name(a.y, b.y)); }
#define __tf_arithmetic(name, of_pairs, op) \
    __tf_binary(name, of_pairs, __half(__half2float(a) op __half2float(b))) \
    __half operator op(__half a, __half b) { return name(a, b); } \
    __half2 operator op(__half2 a, __half2 b) { return of_pairs(a, b); } \
    __half& operator op##=(__half& a, __half b) { return a = name(a, b); } \
    __half2& operator op##=(__half2& a, __half2 b) { return a = of_pairs(a, b); }
#define __tf_variants(name) \
    __tf_binary(name##_rn, name##2_rn, name(a, b)) __tf_binary(name##_sat, name##2_sat, __tf::saturated(name(a, b)))
__tf_arithmetic(__hadd, __hadd2, +) __tf_variants(__hadd)
__tf_arithmetic(__hsub, __hsub2, -) __tf_variants(__hsub)
__tf_arithmetic(__hmul, __hmul2, *) __tf_variants(__hmul)
__tf_arithmetic(__hdiv, __h2div, /)

// A NaN operand is ignored, and -0 is less than +0.
__tf_binary(__hmin, __hmin2, __hisnan(a) && __hisnan(b) ? CUDART_NAN_FP16
    : a == b ? __ushort_as_half(a.__x | b.__x) : __hisnan(b) || a < b ? a : b)
__tf_binary(__hmax, __hmax2, __hisnan(a) && __hisnan(b) ? CUDART_NAN_FP16
    : a == b ? __ushort_as_half(a.__x & b.__x) : __hisnan(b) || a > b ? a : b)
__tf_binary(__hmin_nan, __hmin2_nan, __hisnan(a) || __hisnan(b) ? CUDART_NAN_FP16 : __hmin(a, b))
__tf_binary(__hmax_nan, __hmax2_nan, __hisnan(a) || __hisnan(b) ? CUDART_NAN_FP16 : __hmax(a, b))
#undef __tf_binary
#undef __tf_arithmetic
#undef __tf_variants

// The product is exact in a float. The sum is rounded to odd, by the sign of its error, so that rounding it to a half
// gives what a single rounding would.
__half __hfma(__half a, __half b, __half c) {
    float product = __tf_opaque(__half2float(a) * __half2float(b)), addend = __half2float(c);
    float sum = __tf_opaque(product + addend), part = __tf_opaque(sum - product);
    float error = __tf_opaque(product - __tf_opaque(sum - part)) + __tf_opaque(addend - part);
    int bits = __tf_bit_cast<int>(sum), error_bits = __tf_bit_cast<int>(error);
    if ((bits & 0x7fffffff) < 0x7f800000 && (error_bits & 0x7fffffff) != 0)
        bits = (bits - ((bits ^ error_bits) < 0)) | 1;
    return __half(__tf_bit_cast<float>(bits));
}
__half __hfma_sat(__half a, __half b, __half c) { return __tf::saturated(__hfma(a, b, c)); }
__half2 __hfma2(__half2 a, __half2 b, __half2 c) { return __half2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)); }
__half2 __hfma2_sat(__half2 a, __half2 b, __half2 c) {
    return __half2(__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y));
}

#define __tf_unary(name, of_pairs, result) \
    __half name(__half a) { return result; } \
    __half2 of_pairs(__half2 a) { return __half2(name(a.x), name(a.y)); }
#define __tf_function(name, of_floats) __tf_unary(h##name, h2##name, __half(of_floats(__half2float(a))))
__tf_unary(__hneg, __hneg2, __ushort_as_half(__hisnan(a) ? 0x7fff : a.__x ^ 0x8000))
__tf_unary(__habs, __habs2, __ushort_as_half(__hisnan(a) ? 0x7fff : a.__x & 0x7fff))
__tf_unary(hrcp, h2rcp, __half(1.0f / __half2float(a)))
__tf_function(floor, floorf) __tf_function(ceil, ceilf) __tf_function(trunc, truncf) __tf_function(rint, rintf)
__tf_function(sqrt, sqrtf) __tf_function(rsqrt, rsqrtf)
__tf_function(exp, expf) __tf_function(exp2, exp2f) __tf_function(exp10, exp10f)
__tf_function(log, logf) __tf_function(log2, log2f) __tf_function(log10, log10f)
__tf_function(sin, sinf) __tf_function(cos, cosf) __tf_function(tanh, tanhf)
#undef __tf_unary
#undef __tf_function

#define __tf_step(T, op, step, one) \
    T& operator op(T& a) { return a step one; } \
    T operator op(T& a, int) { \
        T old = a; \
        a step one; \
        return old; \
    }
#define __tf_unary_operators(T, negated, one) \
    T operator+(T a) { return a; } \
    T operator-(T a) { return negated(a); } \
    __tf_step(T, ++, +=, one) __tf_step(T, --, -=, one)
__tf_unary_operators(__half, __hneg, CUDART_ONE_FP16)
__tf_unary_operators(__half2, __hneg2, __half2half2(CUDART_ONE_FP16))
#undef __tf_step
#undef __tf_unary_operators
