// C's math library. Each algorithm is written once for float and double; math_double.h has the numbers for double.
//
// Nothing here needs a fused multiply-add: where a product must be exact, its factors are cut short. `keep` hides a
// value from the driver, which would reorder the sums around it, and special values are told by their bits.

#define FP_ILOGB0 INT_MIN
#ifdef __tf_opencl
#define FP_ILOGBNAN INT_MAX
#else
#define FP_ILOGBNAN INT_MIN
#endif

namespace __tf_math {

// The type that an argument is computed in. Vectors and pointers have none.
float real(float);
double real(double);
#ifdef __tf_opencl
typedef float real_of_integer;
#else
typedef double real_of_integer;
#endif
real_of_integer real(int), real(unsigned), real(long), real(unsigned long);

// The type that an argument is promoted to.
int number(int);
unsigned number(unsigned);
long number(long);
unsigned long number(unsigned long);
float number(float);
double number(double);

// The polynomial with these coefficients, the constant one first.
template <class T> T series(T, T last) { return last; }
template <class T, class... Rest> T series(T x, T first, T second, Rest... rest) {
    return first + x * series(x, second, rest...);
}

// The argument at `index`, and the last one past the end.
template <class T> T pick(int, T last) { return last; }
template <class T, class... Rest> T pick(int index, T first, T second, Rest... rest) {
    return index == 0 ? first : pick(index - 1, second, rest...);
}

unsigned bits(float x) { return __tf_bit_cast<unsigned>(x); }
float from_bits(unsigned word) { return __tf_bit_cast<float>(word); }
float keep(float x) { return __tf_opaque(x); }
// The constant for the type of the first argument.
float either(float, float single, double) { return single; }
// For operands well inside the range, where a few ulp do no harm.
float quotient(float a, float b) { return __tf_fast_divide(a, b); }
unsigned high_product(unsigned a, unsigned b) { return (unsigned long)a * b >> 32; }

// The bits of 2/pi, after a word of zeros.
unsigned two_over_pi(float, int word) {
    return pick(word, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
}

// Minimax fits, in which z is x^2. This one is (e^x - 1 - x) / z up to ln(2) / 2.
float exp_series(float x) { return series(x, 0.5f, 0.16666542f, 0.04166645f, 0.008366709f, 0.0013936125f); }
// (2 atanh(x) / x - 2) / z up to 0.172, and a closer fit for powers.
float log_series(float z) { return series(z, 0.66666776f, 0.39977577f, 0.29871064f); }
float power_series(float z) { return series(z, 0.6666666f, 0.40000853f, 0.28509888f, 0.24034429f); }
// (sin(x) / x - 1) / z and (cos(x) - 1) / z up to pi / 4.
float sin_series(float z) { return series(z, -0.16666655f, 0.008332188f, -0.00019517995f); }
float cos_series(float z) { return series(z, -0.5f, 0.041666646f, -0.0013887311f, 2.4432498e-05f); }

// (atan(x) / x - 1) / z up to 1.
float atan_series(float z) {
    return series(z, -0.33333167f, 0.19994144f, -0.1421424f, 0.10678981f, -0.07580527f, 0.0435516f, -0.016579315f,
                  0.0029739817f);
}

// erf(x) / x - 1 up to 1.
float erf_series(float z) {
    return series(z, 0.12837917f, -0.3761263f, 0.11283619f, -0.026855174f, 0.0051908446f, -0.00080318365f,
                  7.924136e-05f);
}

// (1 + 2x) e^z erfc(x) - 1 from 0 up, in t = (x - 3) / (x + 3).
float erfc_series(float t) {
    return series(t, 0.25300807f, -0.13562027f, -0.04756233f, 0.12962785f, -0.11927451f, 0.06840835f, -0.02376495f,
                  0.0022881432f, 0.0018761572f, -0.00051457033f, -9.285029e-05f);
}

// (1 / gamma(1 + x) - 1) / (z - x) in t = x - 1/2, up to 1.
float gamma_series(float t) {
    return series(t, -0.51351666f, 0.16469811f, 0.052550882f, -0.04161573f, 0.0063383277f, 0.0021581613f,
                  -0.0011084907f, 0.00014850554f, 3.084961e-05f, -1.3584487e-05f);
}

// x times what Stirling's formula leaves of lgamma(x), from 10 up, in t = 1 / z.
float stirling_series(float t) { return series(t, 0.083333306f, -0.0027676015f); }

unsigned long bits(double), high_product(unsigned long, unsigned long), two_over_pi(double, int);
double from_bits(unsigned long), keep(double), either(double, float, double), quotient(double, double);
double exp_series(double), log_series(double), power_series(double), sin_series(double), cos_series(double);
double atan_series(double), erf_series(double), erfc_series(double), gamma_series(double), stirling_series(double);

// Keeps the template before it from being inlined.
#define OUTLINED_1(name) \
    __tf_outlined float name(float x) { return name<float>(x); } \
    __tf_outlined double name(double x) { return name<double>(x); }
#define OUTLINED_2(name) \
    __tf_outlined float name(float x, float y) { return name<float>(x, y); } \
    __tf_outlined double name(double x, double y) { return name<double>(x, y); }

// The parts of a number.

template <class T> int fraction_bits(T) { return sizeof(T) == 4 ? 23 : 52; }
template <class T> int bias(T) { return sizeof(T) == 4 ? 127 : 1023; }
template <class T> auto magnitude(T x) { return bits(x) & ~bits(T(-0.0f)); }
template <class T> bool signbit(T x) { return bits(x) >= bits(T(-0.0f)); }
template <class T> bool is_zero(T x) { return magnitude(x) == 0; }
template <class T> bool exceeds(T x, T limit) { return magnitude(x) > bits(limit); }
template <class T> bool isnan(T x) { return exceeds(x, T(INFINITY)); }
template <class T> bool isinf(T x) { return magnitude(x) == bits(T(INFINITY)); }
template <class T> bool isfinite(T x) { return magnitude(x) < bits(T(INFINITY)); }
template <class T> bool isnormal(T x) { return isfinite(x) && magnitude(x) >> fraction_bits(x) != 0; }
template <class T> bool is_ordinary(T x) { return magnitude(x) - 1 < bits(T(INFINITY)) - 1; }
template <class T> bool isunordered(T x, T y) { return isnan(x) || isnan(y); }
template <class T> T copysign(T x, T y) { return from_bits(magnitude(x) | (bits(y) & bits(T(-0.0f)))); }
template <class T> T negate_if(T x, bool negate) { return from_bits(bits(x) ^ (negate ? bits(T(-0.0f)) : 0)); }
template <class T> T power_of_two(T x, int n) { return from_bits(decltype(bits(x))(n + bias(x)) << fraction_bits(x)); }
// x 2^n, for twice the range of exponents.
template <class T> T scale(T x, int n) { return keep(x * power_of_two(x, n >> 1)) * power_of_two(x, n - (n >> 1)); }

// The leading bits of x. A product of two such halves is exact.
template <class T> T cut(T x, int count = sizeof(T) == 4 ? 12 : 26) {
    int dropped = fraction_bits(x) + 1 - count;
    return from_bits(bits(x) >> dropped << dropped);
}

// Splits |x| into 2^exponent and a factor from `lowest` up to twice that, which must enclose 1.
template <class T> T split(T x, T lowest, int& exponent) {
    bool is_denormal = magnitude(x) >> fraction_bits(x) == 0;
    auto word = is_denormal ? bits(from_bits(magnitude(x) | bits(T(1))) - 1) : magnitude(x);
    word += bits(T(1)) - bits(lowest);
    exponent = int(word >> fraction_bits(x)) - (is_denormal ? 2 * bias(x) - 1 : bias(x));
    return from_bits((word & (bits(power_of_two(x, 1 - bias(x))) - 1)) + bits(lowest));
}

template <class T> T frexp(T x, int* exponent) {
    int n;
    T fraction = copysign(split(x, T(0.5f), n), x);
    *exponent = is_ordinary(x) ? n : 0;
    return is_ordinary(x) ? fraction : x;
}

template <class T> T ldexp(T x, long n) {
    int own, limit = 2 * bias(x) - 6;
    T fraction = frexp(x, &own);
    return scale(fraction, __tf_min(__tf_max(n, -limit - own), limit - own) + own);
}

template <class T> int ilogb(T x) {
    int n;
    split(x, T(1), n);
    return is_ordinary(x) ? n : isinf(x) ? INT_MAX : is_zero(x) ? FP_ILOGB0 : FP_ILOGBNAN;
}

template <class T> T logb(T x) { return is_ordinary(x) ? T(ilogb(x)) : is_zero(x) ? -T(INFINITY) : __tf_abs(x); }

template <class T> T nextafter(T x, T y) {
    if (isunordered(x, y)) return NAN;
    if (bits(x) == bits(y) || (is_zero(x) && is_zero(y))) return y;
    if (is_zero(x)) return copysign(from_bits(bits(x) | 1), y);
    return from_bits(signbit(x) == signbit(y) && bits(y) > bits(x) ? bits(x) + 1 : bits(x) - 1);
}

// Rounding. A mode is 0 or 1 to even, 2 to zero, 3 up and 4 down.

// Adding the number just below a half spares that number itself from being rounded up.
template <class T> T round(T x) { return __tf_trunc(keep(x) + copysign(from_bits(bits(T(0.5f)) - 1), x)); }

template <class T> T whole(T x, int mode) {
    return mode < 2 ? __tf_rint(x) : mode == 2 ? x : mode == 3 ? __tf_ceil(x) : __tf_floor(x);
}

template <class T> T modf(T x, T* integer) {
    *integer = __tf_trunc(x);
    return copysign(isinf(x) ? 0 : keep(x) - __tf_trunc(x), x);
}

// Rounds anew, given the nearest number and on which side of it the exact one lies.
template <class T> T redirect(T nearest, int side, int mode) {
    int way = mode == 2 ? (signbit(nearest) ? 1 : -1) : mode == 3 ? 1 : -1;
    return mode >= 2 && side == way ? nextafter(nearest, negate_if(T(INFINITY), way < 0)) : nearest;
}

// Converts any number to float or double.
template <class T, class From> T rounded(From x, int mode) {
    T nearest = x;
    int side = (x > From(keep(nearest))) - (x < From(keep(nearest)));
    // The way back saturates, which hides that the largest integer was rounded up.
    if constexpr (From(0.5f) == 0)
        if (nearest >= power_of_two(nearest, 8 * sizeof(x) - (From(-1) < 0))) side = -1;
    return redirect(nearest, side, mode);
}

// Long division of the magnitudes. `turns` gets the low bits of the quotient.
template <class T> T divide(T x, T y, unsigned& turns) {
    turns = 0;
    if (!isfinite(x) || isnan(y) || is_zero(y)) return NAN;
    if (magnitude(x) < magnitude(y)) return __tf_abs(x);
    int upper, lower;
    auto origin = bits(power_of_two(x, 1 - bias(x))) - bits(T(1));
    auto rest = bits(split(x, T(1), upper)) + origin, divisor = bits(split(y, T(1), lower)) + origin;
    do {
        int step = __tf_min(upper - lower, sizeof(T) == 4 ? 8 : 11);
        auto digit = (rest << step) / divisor;
        rest = (rest << step) - digit * divisor;
        turns = (turns << step) + digit;
        upper -= step;
    } while (upper > lower);
    return scale(T(rest), lower - fraction_bits(x));
}

template <class T> T fmod(T x, T y) {
    unsigned turns;
    return copysign(divide(x, y, turns), x);
}
OUTLINED_2(fmod)

template <class T> T remquo(T x, T y, int* low_bits) {
    unsigned turns;
    T rest = keep(divide(x, y, turns)), other = keep(__tf_abs(y) - rest);
    bool up = magnitude(rest) + (turns & 1) > magnitude(other);
    *low_bits = int((turns + up) & 127) * (signbit(x) == signbit(y) ? 1 : -1);
    return negate_if(up ? other : rest, signbit(x) != up);
}

template <class T> T remainder(T x, T y) {
    int low_bits;
    return remquo(x, y, &low_bits);
}
OUTLINED_2(remainder)

template <class T> T fdim(T x, T y) { return isunordered(x, y) ? T(NAN) : x > y ? x - y : 0; }

// Roots.

float rsqrt(float x) { return __tf_fast_rsqrt(x); }
double rsqrt(double x) { return 1 / __tf_sqrt(x); }

// The length of a vector over 2^exponent, which keeps the squares in range. Infinity wins over NaN.
template <class T> T scaled_length(const T* parts, int count, int& exponent) {
    T largest = 0, sum = 0;
    for (int i = 0; i < count; i++) largest = __tf_max(largest, __tf_abs(parts[i]));
    exponent = __tf_min(int(bits(largest) >> fraction_bits(sum)) - bias(sum), bias(sum) - 1);
    for (int i = 0; i < count; i++) {
        T part = keep(parts[i] * power_of_two(sum, -exponent));
        sum += part * part;
    }
    return isinf(largest) ? largest : __tf_sqrt(sum);
}

template <class T> T norm(int count, const T* parts) {
    int exponent;
    T length = scaled_length(parts, count, exponent);
    return scale(length, exponent);
}

template <class T> T hypot(T x, T y) {
    T parts[2] = {x, y};
    return norm(2, parts);
}

template <class T> T cbrt(T x) {
    int n;
    T cube = split(x, T(1), n);
    cube *= 1 << (n + 1200) % 3;
    T root = __tf_fast_exp2(__tf_fast_log2(float(cube)) * (1.0f / 3));
    for (int i = 0; i < sizeof(T) / 4; i++) root -= keep(root - cube / (root * root)) * T(1.0 / 3);
    return is_ordinary(x) ? copysign(root * power_of_two(x, (n + 1200) / 3 - 400), x) : x;
}
OUTLINED_1(cbrt)

// Exponentials and logarithms. A constant's high part is so short that its product with an exponent is exact.

template <class T> T ln2_high(T x) { return either(x, 0x1.62e4p-1f, 0x1.62e42fefa4p-1); }
template <class T> T ln2_low(T x) { return either(x, 0x1.7f7d1cp-20f, -0x1.8432a1b0e2634p-43); }
template <class T> T lg2_high(T x) { return either(x, 0x1.344p-2f, 0x1.34413509f8p-2); }
template <class T> T lg2_low(T x) { return either(x, 0x1.3509f8p-18f, -0x1.80433b83b532ap-44); }

// The integer next to a small x, in both types. It is rounded into a mantissa, as GPUs add faster than they convert.
template <class T> T nearest(T x, int& n) {
    T offset = either(x, 0x1.8p23f, 0x1.8p52), sum = keep(x + offset);
    n = bits(sum) - bits(offset);
    return keep(sum - offset);
}

template <class T> T small_expm1(T x) { return x + x * x * exp_series(x); }

// 2^n e^rest, unless the exponential's argument x is past the limit.
template <class T> T exponential(T x, T limit, T rest, int n) {
    T inside = scale(1 + keep(small_expm1(rest)), n), outside = signbit(x) ? 0 : T(INFINITY);
    return exceeds(x, limit) ? (isnan(x) ? x : outside) : inside;
}

// What is left of high + low after n times ln(2).
template <class T> T exp_rest(T high, T low, int& n) {
    T steps = nearest((high + low) * T(M_LOG2E), n);
    return keep(high - steps * ln2_high(high)) + keep(low - steps * ln2_low(high));
}

// 2^shift e^(high + low).
template <class T> T exp(T high, T low, int shift) {
    int n;
    T rest = exp_rest(high, low, n);
    return exponential(high, either(high, 150, 1000), rest, n + shift);
}

template <class T> T exp(T x) { return exp(x, T(-0.0f), 0); }
OUTLINED_1(exp)

template <class T> T exp2(T x) {
    int n;
    T rest = keep(x - nearest(x, n)) * T(M_LN2);
    return exponential(x, either(x, 200, 1500), rest, n);
}

template <class T> T exp10(T x) {
    int n;
    T steps = nearest(x * T(M_LN10 / M_LN2), n), rest = keep(x - steps * lg2_high(x)) - steps * lg2_low(x);
    return exponential(x, either(x, 60, 400), rest * T(M_LN10), n);
}

template <class T> T expm1(T x) {
    if (exceeds(x, T(40))) return exp(x) - 1;
    int n;
    T rest = small_expm1(exp_rest(x, T(-0.0f), n));
    return copysign((rest + keep(1 - power_of_two(x, -n))) * power_of_two(x, n), x);
}
OUTLINED_1(expm1)

// With s = f / (2 + f), ln(1 + f) is 2 atanh(s), and 2s is f - sf.
template <class T> T log_near_one(T x) {
    T f = keep(x - 1), s = quotient(f, 2 + f), z = s * s;
    return keep(f - s * (f - z * log_series(z)));
}

// The logarithm of x without n times ln(2).
template <class T> T log_rest(T x, int& n) { return log_near_one(split(x, T(M_SQRT1_2), n)); }

template <class T> T logarithm(T x, T ordinary) {
    return bits(x) - 1 < bits(T(INFINITY)) - 1 ? ordinary : is_zero(x) ? -T(INFINITY) : signbit(x) ? T(NAN) : x;
}

template <class T> T log(T x) {
    int n;
    T rest = log_rest(x, n);
    return logarithm(x, n * T(M_LN2) + rest);
}
OUTLINED_1(log)

template <class T> T log2(T x) {
    int n;
    T rest = log_rest(x, n);
    return logarithm(x, n + rest * T(M_LOG2E));
}

template <class T> T log10(T x) {
    int n;
    T rest = log_rest(x, n);
    return logarithm(x, n * lg2_high(x) + keep(n * lg2_low(x) + rest * T(M_LOG10E)));
}

template <class T> T log1p(T x) {
    T sum = keep(1 + x), lost = x - keep(sum - 1);
    return is_zero(x) ? x : log(sum) + (is_ordinary(sum) ? lost / sum : 0);
}

// y ln|x| as the result plus `low`, with the extra bits that its exponential needs.
template <class T> T times_log(T y, T x, T& low) {
    int n;
    T f = keep(split(x, T(M_SQRT1_2), n) - 1), reciprocal = quotient(T(1), 2 + f);
    T head = cut(f * reciprocal, sizeof(T) == 4 ? 12 : 17);
    T tail = keep(keep(keep(f - 2 * head) - head * cut(f)) - head * keep(f - cut(f))) * reciprocal;
    T s = keep(head + tail), z = s * s, cubic = 0, rest = s * z * power_series(z);
    if constexpr (sizeof(T) == 8) {
        // Larger exponents make the term 2/3 s^3 need extra bits too.
        T cube = head * head * head;
        cubic = cut(cube * (2.0 / 3));
        rest = rest * z + 2 * tail * head * s + (keep(2 * cube - 3 * cubic) + 2 * tail * tail * tail) * (1.0 / 3);
    }
    rest = keep(rest + 2 * tail + n * ln2_low(x));
    T log_high = cut(n * ln2_high(x) + 2 * head + cubic + rest);
    T log_low = keep(keep(keep(n * ln2_high(x) - log_high) + 2 * head) + cubic) + rest;
    low = keep(keep(y - cut(y)) * log_high + y * log_low);
    return keep(cut(y) * log_high);
}

template <class T> T any_power(T x, T y) {
    T low, high = times_log(y, x, low), result = exp(high, low, 0);
    if (!is_ordinary(x)) result = is_zero(x) == signbit(y) ? T(INFINITY) : 0;
    if (magnitude(x) == bits(T(1))) result = 1;
    bool is_whole = __tf_trunc(y) == y, is_odd = is_whole && __tf_trunc(y * 0.5f) != y * 0.5f;
    if (isunordered(x, y) || (signbit(x) && is_ordinary(x) && !is_whole)) result = NAN;
    return is_zero(y) || bits(x) == bits(T(1)) ? 1 : negate_if(result, signbit(x) && is_odd);
}

// A gamma curve has no special case but zero, and so small an exponent needs no extra bits in the logarithm.
__tf_outlined float any_power(float x, float y) {
    bool is_moderate = bits(x) - bits(0x1p-40f) < bits(0x1p40f) - bits(0x1p-40f);
    bool is_gamma = !exceeds(y, 3.0f) && __tf_trunc(y) != y;
    if (!is_gamma || !(is_moderate || (bits(x) == 0 && y > 0))) return any_power<float>(x, y);
    unsigned word = bits(x) - bits(float(M_SQRT1_2));
    int n = int(word) >> 23, whole;
    float rest = keep(y * log_near_one(from_bits(bits(x) - (word & 0xff800000))));
    float high = n * cut(y), steps = nearest(keep(high + rest * float(M_LOG2E)), whole);
    rest += (keep(high - steps) + n * keep(y - cut(y))) * float(M_LN2);
    return is_moderate ? (1 + keep(small_expm1(keep(rest)))) * power_of_two(x, whole) : 0;
}
__tf_outlined double any_power(double x, double y) { return any_power<double>(x, y); }

template <class T> T pow(T x, T y) {
    if (__tf_is_constant(y)) {
        T base = y < 0 ? 1 / x : x, square = base * base;
        if (y == 1 || y == -1) return base;
        if (y == 2 || y == -2) return square;
        if (y == 3) return square * x;
        if (y == 4) return square * square;
        if (y == 5) return square * square * x;
        if (y == 0.5f) return is_ordinary(x) ? __tf_sqrt(x) : __tf_abs(x);
    }
    return any_power(x, y);
}

// Hyperbolic functions.

template <class T> T cosh(T x) {
    T halved = exp(__tf_abs(x), T(-0.0f), -1);
    return halved + 0.25f / halved;
}

template <class T> T sinh(T x) {
    if (exceeds(x, T(20))) return copysign(exp(__tf_abs(x), T(-0.0f), -1), x);
    T grown = expm1(__tf_abs(x));
    return copysign(0.5f * (grown + grown / (grown + 1)), x);
}

template <class T> T tanh(T x) {
    T shrunk = expm1(-2 * __tf_abs(x));
    return copysign(shrunk / (shrunk + 2), x);
}

// From 2^28 up, the roots in these two equal x, whose square could overflow.
template <class T> T asinh(T x) {
    T a = __tf_abs(x);
    bool is_large = exceeds(x, T(0x1p28f));
    return copysign(log1p(is_large ? a - 1 : a + a * a / (1 + __tf_sqrt(1 + a * a))) + (is_large ? T(M_LN2) : 0), x);
}

template <class T> T acosh(T x) {
    T t = keep(x - 1);
    bool is_large = exceeds(x, T(0x1p28f));
    return x < 1 ? T(NAN) : log1p(is_large ? t : t + __tf_sqrt(t * (t + 2))) + (is_large ? T(M_LN2) : 0);
}

template <class T> T atanh(T x) {
    T a = __tf_abs(x);
    return exceeds(x, T(1)) ? T(NAN) : copysign(0.5f * log1p(2 * a / keep(1 - a)), x);
}

// Circular functions.

// Payne and Hanek's reduction: three words of 2/pi, from where the bits before them give whole turns alone.
template <class T> T huge_angle_rest(T x, int& quarters) {
    typedef decltype(bits(x)) Word;
    const int width = 8 * sizeof(T);
    Word unit = Word(1) << fraction_bits(x), mantissa = (bits(x) & (unit - 1)) | unit, window[3];
    unsigned first = int(magnitude(x) >> fraction_bits(x)) - bias(x) - fraction_bits(x) - 2 + width;
    for (int i = 0; i < 3; i++)
        window[i] = two_over_pi(x, first / width + i) << first % width |
                    two_over_pi(x, first / width + i + 1) >> 1 >> (width - 1 - first % width);
    Word carried = high_product(mantissa, window[2]), low = mantissa * window[1] + carried;
    Word high = mantissa * window[0] + high_product(mantissa, window[1]) + (low < carried);
    Word past_half = high >> (width - 3) & 1;
    quarters = (high >> (width - 2)) + past_half;
    T fraction = T((high << 2 | low >> (width - 2)) ^ -past_half) + T(low << 2 ^ -past_half) * power_of_two(x, -width);
    return isfinite(x) ? negate_if(fraction * (T(M_PI_2) * power_of_two(x, -width)), past_half) : T(NAN);
}

// What is left of |x| after the nearest number of quarter turns. All parts of pi/2 but the last give exact products.
template <class T> T angle_rest(T x, int& quarters) {
    if (exceeds(x, either(x, 6400, 6.5e6))) return huge_angle_rest(x, quarters);
    T n = nearest(__tf_abs(x) * T(M_2_PI), quarters);
    T rest = keep(__tf_abs(x) - n * either(x, 0x1.922p0f, 0x1.921fb544p0));
    rest = keep(rest - n * either(x, -0x1.2aep-18f, 0x1.0b4611a8p-34));
    rest = keep(rest - n * either(x, -0x1.deap-31f, -0x1.d9cceba4p-66));
    return rest - n * either(x, 0x1.184698p-44f, 0x1.b839a252049c1p-104);
}

// The same for pi |x|.
template <class T> T half_turns_rest(T x, int& quarters) {
    T within_turn = keep(__tf_abs(x) - 2 * __tf_rint(__tf_abs(x) * 0.5f));
    return isfinite(x) ? keep(within_turn - 0.5f * nearest(2 * within_turn, quarters)) * T(M_PI) : T(NAN);
}

template <class T> T sine(T rest, int quarters) {
    T z = rest * rest;
    return negate_if(quarters & 1 ? 1 + z * cos_series(z) : rest + rest * z * sin_series(z), quarters & 2);
}

template <class T> T sin(T x) {
    int quarters = 0;
    T rest = angle_rest(x, quarters);
    return negate_if(sine(rest, quarters), signbit(x));
}
OUTLINED_1(sin)

template <class T> T cos(T x) {
    int quarters = 0;
    T rest = angle_rest(x, quarters);
    return sine(rest, quarters + 1);
}
OUTLINED_1(cos)

template <class T> T tan(T x) {
    int quarters = 0;
    T rest = angle_rest(x, quarters), s = sine(rest, 0), c = sine(rest, 1);
    return negate_if((quarters & 1 ? -c : s) / (quarters & 1 ? s : c), signbit(x));
}
OUTLINED_1(tan)

template <class T> void sincos(T x, T* s, T* c) {
    int quarters = 0;
    T rest = angle_rest(x, quarters);
    *s = negate_if(sine(rest, quarters), signbit(x));
    *c = sine(rest, quarters + 1);
}

// The sine of pi |x| and `more` quarter turns. Its zeros are positive.
template <class T> T half_turns_sine(T x, int more) {
    int quarters = 0;
    T rest = half_turns_rest(x, quarters), result = sine(rest, quarters + more);
    return from_bits(is_zero(result) ? 0 : bits(result));
}

template <class T> T sinpi(T x) { return negate_if(half_turns_sine(x, 0), signbit(x)); }
template <class T> T cospi(T x) { return half_turns_sine(x, 1); }

template <class T> T atan2(T y, T x) {
    bool is_steep = magnitude(y) > magnitude(x);
    T larger = __tf_abs(is_steep ? y : x), smaller = __tf_abs(is_steep ? x : y);
    T t = smaller == 0 ? 0 : magnitude(x) == magnitude(y) ? 1 : smaller / larger, z = t * t;
    T angle = keep(t + t * z * atan_series(z));
    angle = (is_steep ? T(M_PI_2) : signbit(x) ? T(M_PI) : 0) + negate_if(angle, is_steep != signbit(x));
    return isnan(larger) ? larger : copysign(angle, y);
}
OUTLINED_2(atan2)

template <class T> T other_leg(T x) { return exceeds(x, T(1)) ? T(NAN) : __tf_sqrt(keep(1 - x) * keep(1 + x)); }
template <class T> T atan(T x) { return atan2(x, T(1)); }
template <class T> T asin(T x) { return atan2(x, other_leg(x)); }
template <class T> T acos(T x) { return atan2(other_leg(x), x); }

// The error function.

// e^(x^2) erfc(x), from 0 up.
template <class T> T scaled_erfc(T x) {
    if (!exceeds(x, T(0.5f))) return (1 - keep(x + x * erf_series(x * x))) * (1 + small_expm1(x * x));
    T bounded = __tf_min(x, T(1e20f));
    return (0.5f + 0.5f * erfc_series((bounded - 3) / (bounded + 3))) / (0.5f + x);
}
OUTLINED_1(scaled_erfc)

// e^(factor x^2), for a power of two as the factor.
template <class T> T gaussian(T x, T factor) {
    return exp(factor * cut(x) * cut(x), factor * keep(x - cut(x)) * (x + cut(x)), 0);
}
OUTLINED_2(gaussian)

template <class T> T erfc(T x) {
    T tail = gaussian(x, T(-1)) * scaled_erfc(__tf_abs(x));
    return signbit(x) ? 2 - tail : tail;
}

template <class T> T erf(T x) {
    return copysign(exceeds(x, T(1)) ? 1 - erfc(__tf_abs(x)) : x + x * erf_series(x * x), x);
}

// The gamma function: by recurrence from 1/2..5/2 while factorials are exact, and then by Stirling's formula.

template <class T> bool is_for_stirling(T x) { return exceeds(x, either(x, 14, 23)); }
template <class T> T stirling_rest(T x) { return stirling_series(1 / (x * x)) / x; }

// Gamma(x) is `product` over one plus the result, and also over x if that is below 1/2.
template <class T> T gamma_rest(T x, T& product) {
    T t = x < 0.5f ? x : keep(x - 1);
    product = 1;
    for (; t > 1.5f; t -= 1) product *= t;
    return t * keep(t - 1) * gamma_series(t - 0.5f);
}

template <class T> T tgamma(T x) {
    T a = __tf_abs(x), result = INFINITY;
    if (!is_for_stirling(x)) {
        T product, rest = gamma_rest(a < 0.5f ? x : a, product);
        if (a < 0.5f) return 1 / (x * (1 + rest));
        result = product / (1 + rest);
    } else if (!exceeds(x, T(200))) {
        T low, high = times_log(a - 0.5f, a, low), integer = __tf_rint(a);
        result = exp(keep(high - integer), low + keep(integer - a) + stirling_rest(a), 0) * T(2.5066282746310005024);
    }
    if (!signbit(x)) return isnan(x) ? x : result;
    return is_zero(sinpi(x)) ? T(NAN) : keep(T(M_PI) / (a * sinpi(x))) / result;
}
OUTLINED_1(tgamma)

template <class T> T lgamma(T x) {
    T a = __tf_abs(x), result;
    if (!is_ordinary(x) || (signbit(x) && __tf_trunc(x) == x)) return isnan(x) ? x : T(INFINITY);
    if (is_for_stirling(x)) {
        result = (a - 0.5f) * keep(log(a) - 1) + (stirling_rest(a) + T(0.41893853320467274178));
    } else {
        T product, rest = gamma_rest(a < 0.5f ? x : a, product);
        result = negate_if(log(a < 0.5f ? a : product), a < 0.5f) - log1p(rest);
    }
    return x > -0.5f ? result : -log(__tf_abs(a * sinpi(x)) * T(M_1_PI)) - result;
}
OUTLINED_1(lgamma)

#undef OUTLINED_1
#undef OUTLINED_2

}

template <class A, class B = A, class C = A>
using __tf_real = decltype(__tf_math::real(A()) + __tf_math::real(B()) + __tf_math::real(C()));
template <class A, class B = A> using __tf_number = decltype(__tf_math::number(A()) + __tf_math::number(B()));

// A function under both of its names. As in C++, the plain one computes in the widest type of its arguments.
#define UNARY_AS(name, body) \
    template <class A> __tf_real<A> name(A x) { return body(__tf_real<A>(x)); } \
    float name##f(float x) { return body(x); }
#define BINARY_AS(name, body) \
    template <class A, class B, class T = __tf_real<A, B>> T name(A x, B y) { return body(T(x), T(y)); } \
    float name##f(float x, float y) { return body(x, y); }
#define TO_INTEGER(type, name, body) \
    template <class A, class T = __tf_real<A>> type name(A x) { return body(T(x)); } \
    type name##f(float x) { return body(x); }
#define WITH_SECOND(name, type, body) \
    template <class A> __tf_real<A> name(A x, type y) { return body(__tf_real<A>(x), y); } \
    float name##f(float x, type y) { return body(x, y); }
#define UNARY(name) UNARY_AS(name, __tf_math::name)
#define BINARY(name) BINARY_AS(name, __tf_math::name)
#define TEST(name) template <class A, class T = __tf_real<A>> bool name(A x) { return __tf_math::name(T(x)); }

UNARY_AS(fabs, __tf_abs) UNARY_AS(sqrt, __tf_sqrt) UNARY_AS(floor, __tf_floor) UNARY_AS(ceil, __tf_ceil)
UNARY_AS(trunc, __tf_trunc) UNARY_AS(rint, __tf_rint) UNARY_AS(nearbyint, __tf_rint)
UNARY(round) UNARY(logb) UNARY(rsqrt) UNARY(cbrt) UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(sinpi) UNARY(cospi) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
BINARY_AS(fmin, __tf_min) BINARY_AS(fmax, __tf_max)
BINARY(fdim) BINARY(fmod) BINARY(remainder) BINARY(nextafter) BINARY(copysign) BINARY(hypot) BINARY(pow) BINARY(atan2)
TO_INTEGER(long, lrint, __tf_rint) TO_INTEGER(long long, llrint, __tf_rint) TO_INTEGER(int, ilogb, __tf_math::ilogb)
TO_INTEGER(long, lround, __tf_math::round) TO_INTEGER(long long, llround, __tf_math::round)
WITH_SECOND(ldexp, int, __tf_math::ldexp) WITH_SECOND(scalbn, int, __tf_math::ldexp)
WITH_SECOND(scalbln, long, __tf_math::ldexp) WITH_SECOND(frexp, int*, __tf_math::frexp)
TEST(isnan) TEST(isinf) TEST(isfinite) TEST(isnormal) TEST(signbit)

// The dialect's own math header uses the other macros, and then drops them.
#undef TO_INTEGER
#undef WITH_SECOND
#undef TEST

float pow(float x, int n) { return __tf_math::pow(x, float(n)); }

template <class A, class B, class C, class T = __tf_real<A, B, C>> T fma(A a, B b, C c) {
    return __tf_fma(T(a), T(b), T(c));
}
float fmaf(float a, float b, float c) { return __tf_fma(a, b, c); }

template <class A, class B, class T = __tf_real<A, B>> T remquo(A x, B y, int* low_bits) {
    return __tf_math::remquo(T(x), T(y), low_bits);
}
float remquof(float x, float y, int* low_bits) { return __tf_math::remquo(x, y, low_bits); }

float modf(float x, float* integer) { return __tf_math::modf(x, integer); }
double modf(double x, double* integer) { return __tf_math::modf(x, integer); }
float modff(float x, float* integer) { return __tf_math::modf(x, integer); }
