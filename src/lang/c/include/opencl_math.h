// What OpenCL C adds to C's math: its math, common, integer, relational and geometric functions, and conversions.
//
// Componentwise functions take scalars only, since the compiler calls them for each lane of a vector.

namespace __tf_math {

template <class T>
using Unsigned = typename __tf::conditional<
    sizeof(T) <= 2, typename __tf::conditional<sizeof(T) == 1, uchar, ushort>::type,
    typename __tf::conditional<sizeof(T) == 4, uint, ulong>::type>::type;

template <class T> bool top_bit(T x) { return Unsigned<T>(x) >> (8 * sizeof(T) - 1); }
template <class T> T highest(T) { return Unsigned<T>(-1) >> (T(-1) < 0); }
template <class T> T lowest(T x) { return ~highest(x); }

template <class T, class From> T saturate(From x) {
    if (x < 0) return long(x) < long(lowest(T())) ? lowest(T()) : T(x);
    return ulong(x) > ulong(highest(T())) ? highest(T()) : T(x);
}

template <class T> T acospi(T x) { return acos(x) / T(M_PI); }
template <class T> T asinpi(T x) { return asin(x) / T(M_PI); }
template <class T> T atanpi(T x) { return atan(x) / T(M_PI); }
template <class T> T atan2pi(T y, T x) { return atan2(y, x) / T(M_PI); }
template <class T> T tanpi(T x) { return sinpi(x) / cospi(x); }
template <class T> T degrees(T x) { return x * T(180 / M_PI); }
template <class T> T radians(T x) { return x * T(M_PI / 180); }
template <class T> T sign(T x) { return isnan(x) ? 0 : is_zero(x) ? x : copysign(T(1), x); }
template <class T> T step(T edge, T x) { return x < edge ? 0 : 1; }

template <class T> T maxmag(T x, T y) {
    return isunordered(x, y) || magnitude(x) == magnitude(y) ? __tf_max(x, y) : magnitude(x) > magnitude(y) ? x : y;
}

template <class T> T minmag(T x, T y) {
    return isunordered(x, y) || magnitude(x) == magnitude(y) ? __tf_min(x, y) : magnitude(x) < magnitude(y) ? x : y;
}

template <class T> T powr(T x, T y) {
    bool is_undefined = (is_zero(y) && !is_ordinary(x)) || (bits(x) == bits(T(1)) && !isfinite(y));
    return is_undefined || (signbit(x) && !is_zero(x)) ? T(NAN) : pow(__tf_abs(x), y);
}

// A float cannot hold every n, so the lowest bits get a power of their own.
template <class T> T pown(T x, int n) {
    int low = sizeof(T) == 4 && (n > 1 << 24 || n < -1 << 24) ? n % 256 : 0;
    return pow(x, T(n - low)) * (low == 0 ? 1 : pow(x, T(low)));
}

// What the rounding of 1 / n takes from the exponent is made up for by a second factor.
template <class T> T rootn(T x, int n) {
    if (n == 0 || (signbit(x) && !is_zero(x) && n % 2 == 0)) return NAN;
    T head = cut(1 / T(n)), count = cut(T(n)), root = pow(__tf_abs(x), head);
    T tail = (keep(1 - head * count) - head * keep(n - count)) / n;
    return negate_if(is_ordinary(x) ? root * exp(tail * log(__tf_abs(x))) : root, signbit(x) && n % 2 != 0);
}

template <class T> T fract(T x, T* integer) {
    *integer = __tf_floor(x);
    if (!is_ordinary(x)) return isinf(x) ? copysign(T(0), x) : x;
    return __tf_min(keep(x) - __tf_floor(x), from_bits(bits(T(1)) - 1));
}

template <class T> T add_sat(T a, T b) {
    T sum = Unsigned<T>(a) + Unsigned<T>(b);
    return (b < 0) == (sum < a) ? sum : b < 0 ? lowest(a) : highest(a);
}

template <class T> T sub_sat(T a, T b) {
    T difference = Unsigned<T>(a) - Unsigned<T>(b);
    return (b < 0) == (difference > a) ? difference : b < 0 ? highest(a) : lowest(a);
}

template <class T> T hadd(T a, T b) { return (a & b) + ((a ^ b) >> 1); }
template <class T> T rhadd(T a, T b) { return (a | b) - ((a ^ b) >> 1); }

template <class T> T mul_hi(T a, T b) {
    if constexpr (sizeof(T) < 4) return uint(a) * b >> 8 * sizeof(T);
    else return high_product(Unsigned<T>(a), Unsigned<T>(b)) - (a < 0 ? b : 0) - (b < 0 ? a : 0);
}

template <class T> T rotate(T a, T count) {
    const int last = 8 * sizeof(T) - 1;
    return Unsigned<T>(a) << (count & last) | Unsigned<T>(a) >> 1 >> (~count & last);
}

template <class T, int N> T scaled_length(__tf_vector<T, N> v, int& exponent) {
    T parts[N];
    for (int i = 0; i < N; i++) parts[i] = v[i];
    return scaled_length(parts, N, exponent);
}

}

// The type that scalar arguments share. Unlike in C, narrow integers of one type stay narrow.
template <class A, class B = A>
using __tf_common = typename __tf::conditional<__tf::is_same<A, B>::value, A, __tf_number<A, B>>::type;

UNARY(acospi) UNARY(asinpi) UNARY(atanpi) UNARY(tanpi) UNARY(degrees) UNARY(radians) UNARY(sign)
BINARY(atan2pi) BINARY(maxmag) BINARY(minmag) BINARY(powr) BINARY(step)
#undef UNARY
#undef UNARY_AS
#undef BINARY
#undef BINARY_AS

template <class A> __tf_real<A> pown(A x, int n) { return __tf_math::pown(__tf_real<A>(x), n); }
template <class A> __tf_real<A> rootn(A x, int n) { return __tf_math::rootn(__tf_real<A>(x), n); }
float nan(uint code) { return __tf_bit_cast<float>(code | 0x7fc00000); }
double nan(ulong code) { return __tf_bit_cast<double>(code | 0x7ff8000000000000); }

#define WITH_POINTER(T) \
    T fract(T x, T* integer) { return __tf_math::fract(x, integer); } \
    T sincos(T x, T* cosine) { T sine; __tf_math::sincos(x, &sine, cosine); return sine; } \
    T lgamma_r(T x, int* sign) { \
        *sign = __tf_math::sign(x > 0 ? x : __tf_math::sinpi(x)); \
        return __tf_math::lgamma(x); \
    }
WITH_POINTER(float) WITH_POINTER(double)
#undef WITH_POINTER

#define APPROXIMATE(name, value) \
    float native_##name(float x) { return value; } \
    float half_##name(float x) { return value; }
APPROXIMATE(exp, __tf_fast_exp2(x * float(M_LOG2E))) APPROXIMATE(exp10, __tf_fast_exp2(x * float(M_LN10 / M_LN2)))
APPROXIMATE(exp2, __tf_fast_exp2(x)) APPROXIMATE(recip, __tf_fast_divide(1.0f, x))
APPROXIMATE(sqrt, __tf_fast_sqrt(x)) APPROXIMATE(rsqrt, __tf_fast_rsqrt(x))
#undef APPROXIMATE
float native_log2(float x) { return __tf_math::logarithm(x, __tf_fast_log2(x)); }
float native_log(float x) { return native_log2(x) * float(M_LN2); }
float native_log10(float x) { return native_log2(x) * float(M_LN2 / M_LN10); }
float native_powr(float x, float y) { return __tf_fast_exp2(y * native_log2(x)); }
float native_divide(float a, float b) { return __tf_fast_divide(a, b); }
float native_sin(float x) { return __tf_fast_sin(x); }
float native_cos(float x) { return __tf_fast_cos(x); }
float native_tan(float x) { return __tf_fast_divide(__tf_fast_sin(x), __tf_fast_cos(x)); }

// These must hold to a relative error over a wide range, which the hardware's approximations do not.
#define PRECISE(name) float half_##name(float x) { return __tf_math::name(x); }
PRECISE(log) PRECISE(log2) PRECISE(log10) PRECISE(sin) PRECISE(cos) PRECISE(tan)
#undef PRECISE
float half_powr(float x, float y) { return __tf_math::powr(x, y); }
float half_divide(float a, float b) { return a / b; }

#define TERNARY(name) template <class A, class B, class C, class T = __tf_real<A, B, C>> T name(A a, B b, C c)
TERNARY(mad) { return T(a) * T(b) + T(c); }
TERNARY(mix) { return T(a) + (T(b) - T(a)) * T(c); }
TERNARY(smoothstep) {
    T t = __tf_min(__tf_max((T(c) - T(a)) / (T(b) - T(a)), T(0)), T(1));
    return t * t * (3 - 2 * t);
}
#undef TERNARY

#define OF_TWO(name, body) \
    template <class A, class B, class T = __tf_common<A, B>> T name(A a, B b) { return body(T(a), T(b)); }
OF_TWO(min, __tf_min) OF_TWO(max, __tf_max) OF_TWO(add_sat, __tf_math::add_sat) OF_TWO(sub_sat, __tf_math::sub_sat)
OF_TWO(hadd, __tf_math::hadd) OF_TWO(rhadd, __tf_math::rhadd) OF_TWO(mul_hi, __tf_math::mul_hi)
#undef OF_TWO

#define OF_THREE(name) \
    template <class A, class B, class C, class T = __tf_common<__tf_common<A, B>, C>> T name(A a, B b, C c)
OF_THREE(clamp) { return __tf_min(__tf_max(T(a), T(b)), T(c)); }
OF_THREE(mad24) { return uint(a) * uint(b) + uint(c); }
OF_THREE(mad_hi) { return __tf_math::Unsigned<T>(__tf_math::mul_hi(T(a), T(b))) + T(c); }

OF_THREE(mad_sat) {
    typedef __tf_math::Unsigned<T> Word;
    Word low = ulong(a) * ulong(b) + ulong(c);
    T high = Word(__tf_math::mul_hi(T(a), T(b))) + (low < Word(c)) - (T(c) < 0);
    return high == T(-(T(low) < 0)) ? T(low) : high < 0 ? __tf_math::lowest(high) : __tf_math::highest(high);
}

OF_THREE(bitselect) {
    typedef __tf_math::Unsigned<T> Word;
    Word mask = __tf_bit_cast<Word>(T(c));
    return __tf_bit_cast<T>(Word((__tf_bit_cast<Word>(T(a)) & ~mask) | (__tf_bit_cast<Word>(T(b)) & mask)));
}
#undef OF_THREE

template <class A, class B, class T = __tf_common<A, B>> T mul24(A a, B b) { return uint(a) * uint(b); }
template <class A, class B, class = __tf_number<A, B>> A rotate(A a, B count) { return __tf_math::rotate(a, A(count)); }

template <class A, class B, class T = __tf_common<A, B>> __tf_math::Unsigned<T> abs_diff(A a, B b) {
    return __tf_math::Unsigned<T>(__tf_max(T(a), T(b))) - __tf_math::Unsigned<T>(__tf_min(T(a), T(b)));
}

template <class T, class = __tf_number<T>> __tf_math::Unsigned<T> abs(T x) {
    return x < 0 ? -__tf_math::Unsigned<T>(x) : __tf_math::Unsigned<T>(x);
}
// OpenCL has no such overloads, but without them the fraction would be lost in silence.
float abs(float x) { return __tf_abs(x); }
double abs(double x) { return __tf_abs(x); }

template <class T> __tf_common<T> clz(T x) {
    ulong word = __tf_math::Unsigned<T>(x);
    int zeros = word >> 32 ? __tf_leading_zeros(uint(word >> 32)) : 32 + __tf_leading_zeros(uint(word));
    return zeros - (64 - 8 * int(sizeof(T)));
}

template <class T> __tf_common<T> popcount(T x) {
    ulong word = __tf_math::Unsigned<T>(x);
    return __tf_count_ones(uint(word)) + __tf_count_ones(uint(word >> 32));
}

#define UPSAMPLE(Narrow, Wide) \
    Wide upsample(Narrow high, u##Narrow low) { return u##Wide(high) << 8 * sizeof(low) | low; } \
    u##Wide upsample(u##Narrow high, u##Narrow low) { return u##Wide(high) << 8 * sizeof(low) | low; }
UPSAMPLE(char, short) UPSAMPLE(short, int) UPSAMPLE(int, long)
#undef UPSAMPLE

#define RELATION(name, if_unordered, value) \
    template <class A, class B, class T = __tf_real<A, B>> bool name(A a, B b) { \
        return __tf_math::isunordered(T(a), T(b)) ? if_unordered : value; \
    }
RELATION(isequal, false, a == b) RELATION(isnotequal, true, a != b) RELATION(islessgreater, false, a != b)
RELATION(isgreater, false, a > b) RELATION(isgreaterequal, false, a >= b) RELATION(isless, false, a < b)
RELATION(islessequal, false, a <= b) RELATION(isordered, false, true) RELATION(isunordered, true, false)
#undef RELATION

template <class T, class = __tf_number<T>> int any(T x) { return __tf_math::top_bit(x); }
template <class T, class = __tf_number<T>> int all(T x) { return __tf_math::top_bit(x); }

template <class T, int N> int any(__tf_vector<T, N> v) {
    T joined = 0;
    for (int i = 0; i < N; i++) joined |= v[i];
    return __tf_math::top_bit(joined);
}

template <class T, int N> int all(__tf_vector<T, N> v) {
    T joined = -1;
    for (int i = 0; i < N; i++) joined &= v[i];
    return __tf_math::top_bit(joined);
}

// A scalar condition holds unless it is zero, and a lane of a vector if its top bit is set.
template <class A, class B, class C, class = __tf_number<C>> __tf_common<A, B> select(A a, B b, C condition) {
    return condition ? b : a;
}

template <class A, class B, class C, int N> auto select(A a, B b, __tf_vector<C, N> condition) {
    typedef decltype(a + b) Vector;
    Vector result = Vector(a), other = Vector(b);
    for (int i = 0; i < N; i++) result[i] = __tf_math::top_bit(condition[i]) ? other[i] : result[i];
    return result;
}

template <class T, int M, class Index, int N>
__tf_vector<T, N> shuffle2(__tf_vector<T, M> a, __tf_vector<T, M> b, __tf_vector<Index, N> mask) {
    __tf_vector<T, N> result;
    for (int i = 0; i < N; i++) result[i] = mask[i] & M ? b[mask[i] & (M - 1)] : a[mask[i] & (M - 1)];
    return result;
}

template <class T, int M, class Index, int N>
__tf_vector<T, N> shuffle(__tf_vector<T, M> a, __tf_vector<Index, N> mask) {
    __tf_vector<T, N> result;
    for (int i = 0; i < N; i++) result[i] = a[mask[i] & (M - 1)];
    return result;
}

template <class A, class B> __tf_real<A, B> dot(A a, B b) { return a * b; }
template <class A> __tf_real<A> length(A x) { return __tf_abs(__tf_real<A>(x)); }
template <class A> __tf_real<A> normalize(A x) { return __tf_math::isnan(__tf_real<A>(x)) ? x : sign(x); }
float fast_length(float x) { return __tf_abs(x); }
float fast_normalize(float x) { return normalize(x); }

template <class T, int N> T dot(__tf_vector<T, N> a, __tf_vector<T, N> b) {
    T sum = a[0] * b[0];
    for (int i = 1; i < N; i++) sum += a[i] * b[i];
    return sum;
}

template <class T, int N> __tf_vector<T, N> cross(__tf_vector<T, N> a, __tf_vector<T, N> b) {
    __tf_vector<T, N> result = __tf_vector<T, N>(T(0));
    for (int i = 0; i < 3; i++) result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    return result;
}

template <class T, int N> T length(__tf_vector<T, N> v) {
    int exponent;
    T scaled = __tf_math::scaled_length(v, exponent);
    return __tf_math::scale(scaled, exponent);
}

// Beside an infinite lane, the finite ones count as zero.
template <class T, int N> __tf_vector<T, N> normalize(__tf_vector<T, N> v) {
    int exponent;
    T scaled = __tf_math::scaled_length(v, exponent);
    if (__tf_math::isinf(scaled)) {
        for (int i = 0; i < N; i++) v[i] = __tf_math::isinf(v[i]) ? sign(v[i]) : __tf_math::keep(T(0)) * v[i];
        return v / __tf_sqrt(dot(v, v));
    }
    T unit = __tf_math::power_of_two(scaled, -exponent), reciprocal = scaled == 0 ? 1 : 1 / scaled;
    for (int i = 0; i < N; i++) v[i] = __tf_math::keep(v[i] * unit) * reciprocal;
    return v;
}

template <int N> float fast_length(__tf_vector<float, N> v) { return __tf_fast_sqrt(dot(v, v)); }

template <int N> __tf_vector<float, N> fast_normalize(__tf_vector<float, N> v) {
    return v * (dot(v, v) == 0 ? 1 : __tf_fast_rsqrt(dot(v, v)));
}

template <class A, class B> auto distance(A a, B b) { return length(a - b); }
template <class A, class B> float fast_distance(A a, B b) { return fast_length(a - b); }

// One lane of `convert_T`. Without a mode, a conversion to an integer truncates.
template <class T, bool SATURATES, int ROUNDING, class From> T __tf_convert(From x) {
    if constexpr (T(0.5f) != 0) {
        return __tf_math::rounded<T>(x, ROUNDING);
    } else if constexpr (From(0.5f) == 0) {
        return SATURATES ? __tf_math::saturate<T>(x) : T(x);
    } else {
        From whole = SATURATES && __tf_math::isnan(x) ? 0 : __tf_math::whole(x, ROUNDING == 0 ? 2 : ROUNDING);
        if constexpr (SATURATES && sizeof(T) < 4) return __tf_math::saturate<T>(int(whole));
        else return whole;
    }
}
