// What CUDA and HIP add to C's math: more functions, fast and directed arithmetic, and integer intrinsics.

namespace __tf_math {

long long number(long long);
unsigned long long number(unsigned long long);

template <class T> T rcbrt(T x) { return 1 / cbrt(x); }

template <class T> T rnorm(int count, const T* parts) {
    int exponent;
    T length = scaled_length(parts, count, exponent);
    return scale(1 / length, -exponent);
}

template <class T> T rhypot(T x, T y) {
    T parts[2] = {x, y};
    return rnorm(2, parts);
}

template <class T> T erfcx(T x) {
    T scaled = scaled_erfc(__tf_abs(x));
    return signbit(x) ? 2 * gaussian(x, T(1)) - scaled : scaled;
}

template <class T> T normcdf(T x) {
    T tail = 0.5f * gaussian(x, T(-0.5f)) * scaled_erfc(__tf_abs(x) * T(M_SQRT1_2));
    return signbit(x) ? tail : 1 - tail;
}

// The x from 0 up with erf(x) = y and erfc(x) = rest, by Newton's method from Winitzki's approximation. In the tail it
// follows the logarithm of erfc, which is nearly a parabola.
template <class T> T inverse_erf(T y, T rest) {
    if (is_zero(rest)) return INFINITY;
    T target = log(rest), w = __tf_abs(target + log(1 + y)), b = 4.33f - 0.5f * w;
    T x = __tf_sqrt(6.8f * w / (__tf_sqrt(b * b + 6.8f * w) + b));
    for (int i = 0; i < (sizeof(T) == 4 ? 2 : 3); i++) {
        T scaled = scaled_erfc(x), step = (log(scaled) - keep(x * x + target)) * scaled;
        if (y < 0.84f) step = (keep(y - x) - x * erf_series(x * x)) * exp(x * x);
        x += step * T(1 / M_2_SQRTPI);
    }
    return isnan(target) ? target : x;
}
__tf_outlined float inverse_erf(float y, float rest) { return inverse_erf<float>(y, rest); }
__tf_outlined double inverse_erf(double y, double rest) { return inverse_erf<double>(y, rest); }

template <class T> T erfinv(T y) { return copysign(inverse_erf(__tf_abs(y), 1 - __tf_abs(y)), y); }
template <class T> T erfcinv(T y) { return copysign(inverse_erf(__tf_abs(1 - y), y > 1 ? 2 - y : y), 1 - y); }
template <class T> T normcdfinv(T y) { return y == 0.5f ? 0 : -T(M_SQRT2) * erfcinv(2 * y); }

// Directed arithmetic finds the nearest result, and then the sign of its error. The modes are those of `redirect`.

template <class T> int side(T error) { return isnan(error) || is_zero(error) ? 0 : signbit(error) ? -1 : 1; }

template <class T> T sum_error(T a, T b, T sum) {
    return magnitude(a) < magnitude(b) ? a - keep(sum - b) : b - keep(sum - a);
}

// Hiding the operands keeps a product among them from being fused into the sum.
template <class T> T add(T a, T b, int mode) {
    T sum = keep(keep(a) + keep(b));
    if (mode == 4 && is_zero(sum)) return from_bits((bits(a) | bits(b)) & bits(T(-0.0f)));
    return redirect(sum, side(sum_error(a, b, sum)), mode);
}

template <class T> T subtract(T a, T b, int mode) { return add(a, negate_if(b, true), mode); }

// The operands are scaled so that the error cannot underflow.
double multiply(double a, double b, int mode) {
    int m, n;
    double product = keep(a * b), x = frexp(a, &m), y = frexp(b, &n);
    return redirect(product, side(__tf_fma(x, y, -ldexp(product, -m - n))), mode);
}

double ratio(double a, double b, int mode) {
    int m, n;
    double result = keep(a / b), x = frexp(a, &m), y = frexp(b, &n);
    return redirect(result, side(__tf_fma(-ldexp(result, n - m), y, x)) * side(y), mode);
}

double root(double a, int mode) {
    int n;
    double result = __tf_sqrt(a), x = frexp(result, &n);
    return redirect(result, side(__tf_fma(-x, x, ldexp(a, -2 * n))), mode);
}

// Boldo and Muller's error of a fused multiply-add. It is exact unless the product leaves the normal range.
double fused(double a, double b, double c, int mode) {
    double result = __tf_fma(a, b, c), high = keep(a * b), low = __tf_fma(a, b, -high);
    double inner = keep(c + low), outer = keep(high + inner);
    double error = keep(keep(outer - result) + keep(sum_error(high, inner, outer))) + keep(sum_error(c, low, inner));
    if (mode == 4 && is_zero(result) && is_zero(low)) return add(high, c, mode);
    return redirect(result, side(isinf(result) && isfinite(a) && isfinite(b) ? c - result : error), mode);
}

// A double has bits enough to tell whether these are exact for floats.
float multiply(float a, float b, int mode) { return mode < 2 ? keep(a * b) : rounded<float>(double(a) * b, mode); }
float ratio(float a, float b, int mode) { return mode < 2 ? a / b : rounded<float>(double(a) / b, mode); }
float root(float a, int mode) { return mode < 2 ? __tf_sqrt(a) : rounded<float>(__tf_sqrt(double(a)), mode); }

float fused(float a, float b, float c, int mode) {
    return mode < 2 ? __tf_fma(a, b, c) : rounded<float>(add(double(a) * b, double(c), mode), mode);
}

enum class lanewise { add, subtract, saturating_add, saturating_subtract, distance, distance_sum, average,
                      floor_average, largest, smallest, equal, unequal, greater, less, at_least, at_most };

// Works on each lane of this type that two words hold.
template <class Lane> unsigned each_lane(unsigned a, unsigned b, lanewise operation) {
    const int width = 8 * sizeof(Lane), mask = (1 << width) - 1, lowest = Lane(-1) < 0 ? -mask / 2 - 1 : 0;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += width) {
        int x = Lane(a >> shift), y = Lane(b >> shift), distance = x < y ? y - x : x - y;
        int lane = pick(int(operation), x + y, x - y, __tf_min(__tf_max(x + y, lowest), lowest + mask),
                        __tf_min(__tf_max(x - y, lowest), lowest + mask), distance, distance,
                        (x + y + (x + y >= 0)) >> 1, (x + y) >> 1, __tf_max(x, y), __tf_min(x, y),
                        -(x == y), -(x != y), -(x > y), -(x < y), -(x >= y), -(x <= y));
        result += operation == lanewise::distance_sum ? lane : unsigned(lane & mask) << shift;
    }
    return result;
}

template <class Lane> unsigned byte_products(unsigned a, unsigned b, unsigned sum) {
    for (int shift = 0; shift < 32; shift += 8) sum += Lane(a >> shift) * Lane(b >> shift);
    return sum;
}

}

UNARY(rcbrt) UNARY(erfcx) UNARY(erfinv) UNARY(erfcinv) UNARY(normcdf) UNARY(normcdfinv) BINARY(rhypot)
#undef UNARY
#undef UNARY_AS
#undef BINARY
#undef BINARY_AS

#define NORMS(T, name, suffix) \
    T name##suffix(int count, const T* parts) { return __tf_math::name(count, parts); } \
    T name##3d##suffix(T x, T y, T z) { T parts[3] = {x, y, z}; return __tf_math::name(3, parts); } \
    T name##4d##suffix(T x, T y, T z, T w) { T parts[4] = {x, y, z, w}; return __tf_math::name(4, parts); }
#define PAIRS(T, suffix) \
    void sincos##suffix(T x, T* s, T* c) { __tf_math::sincos(x, s, c); } \
    void sincospi##suffix(T x, T* s, T* c) { *s = __tf_math::sinpi(x); *c = __tf_math::cospi(x); }
NORMS(float, norm, f) NORMS(float, rnorm, f) NORMS(double, norm, ) NORMS(double, rnorm, )
PAIRS(float, f) PAIRS(float, ) PAIRS(double, )
#undef NORMS
#undef PAIRS

// The text, which could pick a payload, is dropped.
double nan(const char*) { return NAN; }
float nanf(const char*) { return NAN; }

#define EXTREMES(T, prefix) \
    T prefix##min(T a, T b) { return __tf_min(a, b); } \
    T prefix##max(T a, T b) { return __tf_max(a, b); }
EXTREMES(int, ) EXTREMES(unsigned, ) EXTREMES(long, ) EXTREMES(size_t, ) EXTREMES(float, ) EXTREMES(double, )
EXTREMES(unsigned, u) EXTREMES(long long, ll) EXTREMES(unsigned long long, ull)
#undef EXTREMES
template <class A, class B, class T = __tf_number<A, B>> T min(A a, B b) { return __tf_min(T(a), T(b)); }
template <class A, class B, class T = __tf_number<A, B>> T max(A a, B b) { return __tf_max(T(a), T(b)); }

template <class A, class T = __tf_number<A>> T abs(A x) { return T(x) < 0 ? -T(x) : T(x); }
float abs(float x) { return __tf_abs(x); }
double abs(double x) { return __tf_abs(x); }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

int __isnanf(float x) { return isnan(x); }
int __isinff(float x) { return isinf(x); }
int __finitef(float x) { return isfinite(x); }
int __signbitf(float x) { return signbit(x); }

float fdividef(float a, float b) { return a / b; }
float __fdividef(float a, float b) { return __tf_fast_divide(a, b); }
float __sinf(float x) { return __tf_fast_sin(x); }
float __cosf(float x) { return __tf_fast_cos(x); }
float __tanf(float x) { return __tf_fast_divide(__tf_fast_sin(x), __tf_fast_cos(x)); }
void __sincosf(float x, float* s, float* c) { *s = __tf_fast_sin(x); *c = __tf_fast_cos(x); }
float __expf(float x) { return __tf_fast_exp2(x * float(M_LOG2E)); }
float __exp10f(float x) { return __tf_fast_exp2(x * float(M_LN10 / M_LN2)); }
float __log2f(float x) { return __tf_math::logarithm(x, __tf_fast_log2(x)); }
float __logf(float x) { return __log2f(x) * float(M_LN2); }
float __log10f(float x) { return __log2f(x) * float(M_LN2 / M_LN10); }
float __powf(float x, float y) { return __tf_fast_exp2(y * __log2f(x)); }
float __saturatef(float x) { return __tf_min(__tf_max(x, 0.0f), 1.0f); }
float saturate(float x) { return __saturatef(x); }
float __frsqrt_rn(float x) { return 1 / __tf_sqrt(double(x)); }

#define ARITHMETIC(T, prefix, fma, suffix, mode) \
    T prefix##add##suffix(T a, T b) { return __tf_math::add(a, b, mode); } \
    T prefix##sub##suffix(T a, T b) { return __tf_math::subtract(a, b, mode); } \
    T prefix##mul##suffix(T a, T b) { return __tf_math::multiply(a, b, mode); } \
    T prefix##div##suffix(T a, T b) { return __tf_math::ratio(a, b, mode); } \
    T prefix##rcp##suffix(T a) { return __tf_math::ratio(T(1), a, mode); } \
    T prefix##sqrt##suffix(T a) { return __tf_math::root(a, mode); } \
    T fma##suffix(T a, T b, T c) { return __tf_math::fused(a, b, c, mode); }
#define TO_WHOLE(T, name, suffix, mode) \
    T __float2##name##suffix(float x) { return __tf_math::whole(x, mode); } \
    T __double2##name##suffix(double x) { return __tf_math::whole(x, mode); }
#define TO_REAL(From, name, T, suffix, mode) T name##2##T##suffix(From x) { return __tf_math::rounded<T>(x, mode); }
#define DIRECTED(suffix, mode) \
    ARITHMETIC(float, __f, __fmaf, suffix, mode) ARITHMETIC(double, __d, __fma, suffix, mode) \
    TO_WHOLE(int, int, suffix, mode) TO_WHOLE(unsigned, uint, suffix, mode) \
    TO_WHOLE(long long, ll, suffix, mode) TO_WHOLE(unsigned long long, ull, suffix, mode) \
    TO_REAL(int, __int, float, suffix, mode) TO_REAL(unsigned, __uint, float, suffix, mode) \
    TO_REAL(long, __ll, float, suffix, mode) TO_REAL(size_t, __ull, float, suffix, mode) \
    TO_REAL(long, __ll, double, suffix, mode) TO_REAL(size_t, __ull, double, suffix, mode) \
    TO_REAL(double, __double, float, suffix, mode)
DIRECTED(_rn, 1) DIRECTED(_rz, 2) DIRECTED(_ru, 3) DIRECTED(_rd, 4)
#undef ARITHMETIC
#undef TO_WHOLE
#undef TO_REAL
#undef DIRECTED
double __int2double_rn(int x) { return x; }
double __uint2double_rn(unsigned x) { return x; }

int __float_as_int(float x) { return __tf_bit_cast<int>(x); }
unsigned __float_as_uint(float x) { return __tf_bit_cast<unsigned>(x); }
float __int_as_float(int x) { return __tf_bit_cast<float>(x); }
float __uint_as_float(unsigned x) { return __tf_bit_cast<float>(x); }
long long __double_as_longlong(double x) { return __tf_bit_cast<long>(x); }
double __longlong_as_double(long x) { return __tf_bit_cast<double>(x); }
int __double2loint(double x) { return __tf_bit_cast<int2>(x).x; }
int __double2hiint(double x) { return __tf_bit_cast<int2>(x).y; }
double __hiloint2double(int high, int low) { return __tf_bit_cast<double>(int2(low, high)); }

unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
int __mul24(int a, int b) { return unsigned(a << 8 >> 8) * (b << 8 >> 8); }
unsigned __umulhi(unsigned a, unsigned b) { return __tf_math::high_product(a, b); }
int __mulhi(int a, int b) { return long(a) * b >> 32; }
unsigned long long __umul64hi(size_t a, size_t b) { return __tf_math::high_product(a, b); }
long long __mul64hi(long a, long b) { return __umul64hi(a, b) - (a >> 63 & b) - (b >> 63 & a); }
int __clz(int x) { return __tf_leading_zeros(unsigned(x)); }
int __clzll(long x) { return x >> 32 ? __clz(x >> 32) : 32 + __clz(x); }
int __ffs(int x) { return 32 - __clz(x & -unsigned(x)); }
int __ffsll(long x) { return 64 - __clzll(x & -size_t(x)); }
int __popc(unsigned x) { return __tf_count_ones(x); }
int __popcll(size_t x) { return __popc(x) + __popc(x >> 32); }
unsigned __brev(unsigned x) { return __tf_reverse_bits(x); }
unsigned long long __brevll(size_t x) { return size_t(__brev(x)) << 32 | __brev(x >> 32); }
unsigned __sad(int a, int b, unsigned sum) { return sum + __tf_max(a, b) - __tf_min(a, b); }
unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + __tf_max(a, b) - __tf_min(a, b); }
int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
uint __funnelshift_l(uint low, uint high, uint n) { return high << (n & 31) | low >> 1 >> (~n & 31); }
uint __funnelshift_r(uint low, uint high, uint n) { return low >> (n & 31) | high << 1 << (~n & 31); }
uint __funnelshift_lc(uint low, uint high, uint n) { return n > 31 ? low : __funnelshift_l(low, high, n); }
uint __funnelshift_rc(uint low, uint high, uint n) { return n > 31 ? high : __funnelshift_r(low, high, n); }

unsigned __byte_perm(unsigned a, unsigned b, unsigned selectors) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4)
        result |= ((selectors & 4 ? b : a) >> 8 * (selectors & 3) & 255) << 8 * i;
    return result;
}

int __dp4a(int a, int b, int sum) { return __tf_math::byte_products<int8_t>(a, b, sum); }
unsigned __dp4a(unsigned a, unsigned b, unsigned sum) { return __tf_math::byte_products<uint8_t>(a, b, sum); }
int __dp4a(char4 a, char4 b, int sum) { return __dp4a(__tf_bit_cast<int>(a), __tf_bit_cast<int>(b), sum); }
uint __dp4a(uchar4 a, uchar4 b, uint sum) { return __dp4a(__tf_bit_cast<uint>(a), __tf_bit_cast<uint>(b), sum); }

#define PACKED(name, Lane, operation) \
    uint name(uint a, uint b) { return __tf_math::each_lane<Lane>(a, b, __tf_math::lanewise::operation); }
#define SIMD(name, sign, operation) PACKED(name##4, sign##8_t, operation) PACKED(name##2, sign##16_t, operation)
SIMD(__vadd, uint, add) SIMD(__vaddss, int, saturating_add) SIMD(__vaddus, uint, saturating_add)
SIMD(__vsub, uint, subtract) SIMD(__vsubss, int, saturating_subtract) SIMD(__vsubus, uint, saturating_subtract)
SIMD(__vabsdiffs, int, distance) SIMD(__vabsdiffu, uint, distance)
SIMD(__vavgs, int, average) SIMD(__vavgu, uint, average) SIMD(__vhaddu, uint, floor_average)
SIMD(__vsads, int, distance_sum) SIMD(__vsadu, uint, distance_sum)
SIMD(__vmaxs, int, largest) SIMD(__vmaxu, uint, largest) SIMD(__vmins, int, smallest) SIMD(__vminu, uint, smallest)
#define COMPARE(name, sign, operation) \
    SIMD(__vcmp##name, sign, operation) \
    uint __vset##name##4(uint a, uint b) { return __vcmp##name##4(a, b) & 0x01010101; } \
    uint __vset##name##2(uint a, uint b) { return __vcmp##name##2(a, b) & 0x00010001; }
#define ORDER(name, operation) COMPARE(name##s, int, operation) COMPARE(name##u, uint, operation)
COMPARE(eq, uint, equal) COMPARE(ne, uint, unequal)
ORDER(gt, greater) ORDER(lt, less) ORDER(ge, at_least) ORDER(le, at_most)
#define SIGNS(lanes) \
    uint __vneg##lanes(uint a) { return __vsub##lanes(0, a); } \
    uint __vnegss##lanes(uint a) { return __vsubss##lanes(0, a); } \
    uint __vabs##lanes(uint a) { return __vabsdiffs##lanes(a, 0); } \
    uint __vabsss##lanes(uint a) { return __vmaxs##lanes(a, __vnegss##lanes(a)); }
SIGNS(2) SIGNS(4)
#undef PACKED
#undef SIMD
#undef COMPARE
#undef ORDER
#undef SIGNS

namespace std {

#define BOTH(name) using ::name; using ::name##f;
BOTH(fabs) BOTH(fmin) BOTH(fmax) BOTH(fdim) BOTH(floor) BOTH(ceil) BOTH(trunc) BOTH(round) BOTH(rint) BOTH(nearbyint)
BOTH(lrint) BOTH(llrint) BOTH(lround) BOTH(llround) BOTH(fmod) BOTH(remainder) BOTH(remquo) BOTH(modf) BOTH(frexp)
BOTH(ldexp) BOTH(scalbn) BOTH(scalbln) BOTH(ilogb) BOTH(logb) BOTH(nextafter) BOTH(copysign) BOTH(fma) BOTH(sqrt)
BOTH(cbrt) BOTH(hypot) BOTH(exp) BOTH(exp2) BOTH(expm1) BOTH(log) BOTH(log2) BOTH(log10) BOTH(log1p) BOTH(pow)
BOTH(sin) BOTH(cos) BOTH(tan) BOTH(asin) BOTH(acos) BOTH(atan) BOTH(atan2) BOTH(sinh) BOTH(cosh) BOTH(tanh)
BOTH(asinh) BOTH(acosh) BOTH(atanh) BOTH(erf) BOTH(erfc) BOTH(lgamma) BOTH(tgamma)
#undef BOTH
using ::abs; using ::labs; using ::llabs;
using ::isnan; using ::isinf; using ::isfinite; using ::isnormal; using ::signbit;

}

// The constants of math_constants.h, and of HIP's hip_math_constants.h.
#define CUDART_INF_F INFINITY
#define CUDART_INF HUGE_VAL
#define CUDART_NAN_F NAN
#define CUDART_NAN ((double)NAN)
#define CUDART_MIN_DENORM_F FLT_TRUE_MIN
#define CUDART_MIN_DENORM DBL_TRUE_MIN
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_NEG_ZERO_F (-0.0f)
#define CUDART_NEG_ZERO (-0.0)
#define CUDART_ZERO_F 0.0f
#define CUDART_ZERO 0.0
#define CUDART_ONE_F 1.0f
#define CUDART_ONE 1.0
#define CUDART_THIRD_F 0.333333333f
#define CUDART_THIRD 0.3333333333333333
#define CUDART_SQRT_HALF_F 0.707106781f
#define CUDART_SQRT_HALF 0.7071067811865476
#define CUDART_SQRT_TWO_F 1.41421356f
#define CUDART_SQRT_TWO 1.4142135623730951
#define CUDART_PI_F 3.14159265f
#define CUDART_PI 3.141592653589793
#define CUDART_PIO2_F 1.57079633f
#define CUDART_PIO2 1.5707963267948966
#define CUDART_PIO4_F 0.785398163f
#define CUDART_PIO4 0.7853981633974483
#define CUDART_3PIO4_F 2.35619449f
#define CUDART_3PIO4 2.356194490192345
#define CUDART_2_OVER_PI_F 0.636619772f
#define CUDART_2_OVER_PI 0.6366197723675814
#define CUDART_L2E_F 1.44269504f
#define CUDART_L2E 1.4426950408889634
#define CUDART_L2T_F 3.32192809f
#define CUDART_L2T 3.321928094887362
#define CUDART_LG2_F 0.301029996f
#define CUDART_LG2 0.3010299956639812
#define CUDART_LGE_F 0.434294482f
#define CUDART_LGE 0.4342944819032518
#define CUDART_LN2_F 0.693147181f
#define CUDART_LN2 0.6931471805599453
#define CUDART_LNT_F 2.30258509f
#define CUDART_LNT 2.302585092994046
#define CUDART_LNPI_F 1.14472989f
#define CUDART_LNPI 1.1447298858494002
#define CUDART_SQRT_2_OVER_PI_F 0.797884561f
#define CUDART_SQRT_2PI 2.5066282746310007
#ifdef __tf_hip
#define HIP_INF_F INFINITY
#define HIP_INF HUGE_VAL
#define HIP_NAN_F NAN
#define HIP_NAN ((double)NAN)
#define HIP_MIN_DENORM_F FLT_TRUE_MIN
#define HIP_MIN_DENORM DBL_TRUE_MIN
#define HIP_MAX_NORMAL_F FLT_MAX
#define HIP_NEG_ZERO_F (-0.0f)
#define HIP_NEG_ZERO (-0.0)
#define HIP_ZERO_F 0.0f
#define HIP_ZERO 0.0
#define HIP_ONE_F 1.0f
#define HIP_ONE 1.0
#define HIP_THIRD_F 0.333333333f
#define HIP_THIRD 0.3333333333333333
#define HIP_SQRT_HALF_F 0.707106781f
#define HIP_SQRT_HALF 0.7071067811865476
#define HIP_SQRT_TWO_F 1.41421356f
#define HIP_SQRT_TWO 1.4142135623730951
#define HIP_PI_F 3.14159265f
#define HIP_PI 3.141592653589793
#define HIP_PIO2_F 1.57079633f
#define HIP_PIO2 1.5707963267948966
#define HIP_PIO4_F 0.785398163f
#define HIP_PIO4 0.7853981633974483
#define HIP_3PIO4_F 2.35619449f
#define HIP_3PIO4 2.356194490192345
#define HIP_2_OVER_PI_F 0.636619772f
#define HIP_2_OVER_PI 0.6366197723675814
#define HIP_L2E_F 1.44269504f
#define HIP_L2E 1.4426950408889634
#define HIP_L2T_F 3.32192809f
#define HIP_L2T 3.321928094887362
#define HIP_LG2_F 0.301029996f
#define HIP_LG2 0.3010299956639812
#define HIP_LGE_F 0.434294482f
#define HIP_LGE 0.4342944819032518
#define HIP_LN2_F 0.693147181f
#define HIP_LN2 0.6931471805599453
#define HIP_LNT_F 2.30258509f
#define HIP_LNT 2.302585092994046
#define HIP_LNPI_F 1.14472989f
#define HIP_LNPI 1.1447298858494002
#define HIP_SQRT_2_OVER_PI_F 0.797884561f
#define HIP_SQRT_2PI 2.5066282746310007
#endif
