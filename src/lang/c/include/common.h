// What every dialect starts from: C's types, limits and constants, and the helpers that CUDA and OpenCL share.

typedef unsigned long size_t, uintptr_t, uintmax_t, uint64_t, uint_least64_t, uint_fast64_t, ulong;
typedef long ptrdiff_t, ssize_t, intptr_t, intmax_t, int64_t, int_least64_t, int_fast64_t;
typedef unsigned uint32_t, uint_least32_t, uint;
typedef int int32_t, int_least32_t;
typedef unsigned short uint16_t, uint_least16_t, ushort;
typedef short int16_t, int_least16_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef signed char int8_t, int_least8_t, int_fast8_t;
// These have glibc's widths, which a struct shared with the host relies on.
typedef unsigned long uint_fast16_t, uint_fast32_t;
typedef long int_fast16_t, int_fast32_t;
#ifdef __tf_opencl
typedef unsigned char uchar;
#endif

#define NULL __null
#define offsetof(type, member) ((size_t)&((type*)0)->member)

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN SCHAR_MIN
#define CHAR_MAX SCHAR_MAX
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295u
#define LONG_MIN (-9223372036854775807l - 1)
#define LONG_MAX 9223372036854775807l
#define ULONG_MAX 18446744073709551615ul

// OpenCL C has none of these, so its programs may use the names for constants of their own.
#ifndef __tf_opencl
#define LLONG_MIN (-9223372036854775807ll - 1)
#define LLONG_MAX 9223372036854775807ll
#define ULLONG_MAX 18446744073709551615ull
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INTPTR_MIN LONG_MIN
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define PTRDIFF_MIN LONG_MIN
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT8_C(value) value
#define UINT8_C(value) value
#define INT16_C(value) value
#define UINT16_C(value) value
#define INT32_C(value) value
#define UINT32_C(value) value##u
#define INT64_C(value) value##l
#define UINT64_C(value) value##ul
#define FLT_TRUE_MIN 0x1p-149f
#define DBL_TRUE_MIN 0x1p-1074
#endif

#define FLT_RADIX 2
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MIN_EXP (-125)
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MAX_10_EXP 38
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MIN_EXP (-1021)
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MAX_10_EXP 308
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52

#define INFINITY (__tf_bit_cast<float>(0x7f800000u))
#define NAN (__tf_bit_cast<float>(0x7fc00000u))
#define HUGE_VALF INFINITY
#define HUGE_VAL (__tf_bit_cast<double>(0x7ff0000000000000ul))

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

namespace __tf {

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <class A, class B> struct is_same { static constexpr bool value = false; };
template <class A> struct is_same<A, A> { static constexpr bool value = true; };
template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };

// A parameter of this type takes no part in deduction, so its argument is converted.
template <class T> using converted = typename enable_if<true, T>::type;

unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// The bits of the half for `x`. The rounding is 0 or 1 to even, 2 to zero, 3 up and 4 down.
unsigned half_bits(float x, int rounding) {
    unsigned nearest = __tf_float_to_half(x), magnitude = __tf_bit_cast<unsigned>(x) & 0x7fffffff;
    if (rounding < 2 || magnitude > 0x7f800000) return nearest;
    unsigned rounded = __tf_bit_cast<unsigned>(__tf_half_to_float(nearest & 0x7fff));
    bool outwards = rounding == (__tf_bit_cast<int>(x) < 0 ? 4 : 3);
    return outwards ? nearest + (rounded < magnitude) : nearest - (rounded > magnitude);
}

// The float on the way is rounded to odd, so that the second rounding gives what a single one would.
unsigned half_bits(double x, int rounding) {
    uint2 words = __tf_bit_cast<uint2>(x);
    int exponent = words.y >> 20 & 0x7ff;
    unsigned fraction = (words.y & 0xfffff) << 3 | words.x >> 29 | (words.x << 3 != 0);
    unsigned narrow = exponent == 0x7ff ? 255 : exponent == 0 ? 0 : __tf_min(__tf_max(exponent - 896, 1), 254);
    return half_bits(__tf_bit_cast<float>((words.y & 0x80000000) | narrow << 23 | fraction), rounding);
}

enum class update {
    add, subtract, minimum, maximum, bit_and, bit_or, bit_xor, exchange, compare, increment, decrement
};

template <update U, class T> T updated(T old, T value, T expected) {
    if constexpr (U == update::add) return old + value;
    else if constexpr (U == update::subtract) return old - value;
    else if constexpr (U == update::minimum) return __tf_min(old, value);
    else if constexpr (U == update::maximum) return __tf_max(old, value);
    else if constexpr (U == update::bit_and) return old & value;
    else if constexpr (U == update::bit_or) return old | value;
    else if constexpr (U == update::bit_xor) return old ^ value;
    else if constexpr (U == update::exchange) return value;
    else if constexpr (U == update::increment) return old >= value ? 0 : old + 1;
    else if constexpr (U == update::decrement) return old == 0 || old > value ? value : old - 1;
    else if constexpr (sizeof(T) == 8) return __tf_bit_cast<long>(old) == __tf_bit_cast<long>(expected) ? value : old;
    else return old == expected ? value : old;
}

// Updates a value of two or four bytes by swapping the word that holds it until no other thread comes between.
template <update U, class T> T update_by_swapping(T* address, T value, T expected) {
    typedef typename conditional<sizeof(T) == 2, unsigned short, unsigned>::type Bits;
    unsigned skipped = sizeof(T) == 2 ? (size_t)address & 2 : 0, shift = 8 * skipped;
    unsigned* word = (unsigned*)((char*)address - skipped);
    unsigned seen = *word, assumed;
    do {
        assumed = seen;
        Bits old = assumed >> shift;
        unsigned changed = old ^ __tf_bit_cast<Bits>(updated<U>(__tf_bit_cast<T>(old), value, expected));
        seen = __tf_compare_exchange(word, assumed, assumed ^ changed << shift);
    } while (seen != assumed);
    return __tf_bit_cast<T>((Bits)(seen >> shift));
}

// A lock is held while its lowest bit is set.
__device__ unsigned locks[256];

// The work is done inside the loop: lanes in lock step would otherwise wait for one that cannot go on. WGSL's atomics
// are relaxed, so the lock is given back with a value that depends on both stores, which keeps it behind them.
template <update U, class T> T update_under_lock(T* address, T value, T expected) {
    unsigned* lock = &locks[(unsigned)(size_t)address >> 3 & 255];
    unsigned* words = (unsigned*)address;
    uint2 old = {0, 0};
    for (bool done = false; !done;) {
        unsigned held = __tf_atomic("or", lock, 1u) & 1;
        if (held == 0) {
            old.x = __tf_atomic("or", words, held);
            old.y = __tf_atomic("or", words + 1, held);
            uint2 next = __tf_bit_cast<uint2>(updated<U>(__tf_bit_cast<T>(old), value, expected));
            unsigned stored = __tf_atomic("exchange", words, next.x) ^ __tf_atomic("exchange", words + 1, next.y);
            __tf_atomic("exchange", lock, stored << 1);
            done = true;
        }
    }
    return __tf_bit_cast<T>(old);
}

// Every atomic function of both dialects. It returns the old value.
template <update U, class T> T atomic(T* address, T value, T expected = T()) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8, "an atomic value has 2, 4 or 8 bytes");
    if constexpr (sizeof(T) == 8) return update_under_lock<U>(address, value, expected);
    else if constexpr (is_same<T, float>::value && (U == update::exchange || U == update::compare))
        return __tf_bit_cast<T>(atomic<U>((int*)address, __tf_bit_cast<int>(value), __tf_bit_cast<int>(expected)));
    else if constexpr (!is_same<T, int>::value && !is_same<T, unsigned>::value)
        return update_by_swapping<U>(address, value, expected);
    else if constexpr (U == update::add) return __tf_atomic("add", address, value);
    else if constexpr (U == update::subtract) return __tf_atomic("add", address, -value);
    else if constexpr (U == update::minimum) return __tf_atomic("min", address, value);
    else if constexpr (U == update::maximum) return __tf_atomic("max", address, value);
    else if constexpr (U == update::bit_and) return __tf_atomic("and", address, value);
    else if constexpr (U == update::bit_or) return __tf_atomic("or", address, value);
    else if constexpr (U == update::bit_xor) return __tf_atomic("xor", address, value);
    else if constexpr (U == update::exchange) return __tf_atomic("exchange", address, value);
    else if constexpr (U == update::compare) return __tf_compare_exchange(address, expected, value);
    else return update_by_swapping<U>(address, value, expected);
}

}
