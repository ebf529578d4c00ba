// The parts of the C++ library that device code uses: type traits, limits and small utilities.

namespace std {

template <class T, T v> struct integral_constant {
    typedef T value_type;
    typedef integral_constant type;
    static constexpr T value = v;
    constexpr operator T() const { return v; }
    constexpr T operator()() const { return v; }
};
template <bool v> using bool_constant = integral_constant<bool, v>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

using __tf::conditional;
using __tf::enable_if;
template <bool condition, class A, class B> using conditional_t = typename conditional<condition, A, B>::type;
template <bool condition, class T = void> using enable_if_t = typename enable_if<condition, T>::type;
template <class...> using void_t = void;
template <class T> T&& declval();

// A transformation gives `result`, except for the types that a specialisation names.
#define __tf_transformation(name, result) \
    template <class T> struct name { typedef result type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define __tf_strips(name, pattern) template <class T> struct name<pattern> { typedef T type; };
__tf_transformation(remove_const, T) __tf_strips(remove_const, const T)
__tf_transformation(remove_volatile, T) __tf_strips(remove_volatile, volatile T)
__tf_transformation(remove_cv, remove_const_t<remove_volatile_t<T>>)
__tf_transformation(remove_reference, T) __tf_strips(remove_reference, T&) __tf_strips(remove_reference, T&&)
__tf_transformation(remove_pointer, T) __tf_strips(remove_pointer, T*) __tf_strips(remove_pointer, T* const)
__tf_transformation(add_const, const T)
__tf_transformation(add_pointer, remove_reference_t<T>*)
__tf_transformation(decay, remove_cv_t<T>)
template <class T> struct decay<T&> { typedef decay_t<T> type; };
template <class T> struct decay<T&&> { typedef decay_t<T> type; };
template <class T, size_t N> struct decay<T[N]> { typedef T* type; };
__tf_transformation(make_signed, T)
__tf_transformation(make_unsigned, T)
#define __tf_signs(T) \
    template <> struct make_signed<unsigned T> { typedef signed T type; }; \
    template <> struct make_unsigned<signed T> { typedef unsigned T type; };
__tf_signs(char) __tf_signs(short) __tf_signs(int) __tf_signs(long) __tf_signs(long long)
template <> struct make_signed<char> { typedef signed char type; };
template <> struct make_unsigned<char> { typedef unsigned char type; };
__tf_transformation(underlying_type, decltype(__tf_underlying((remove_reference_t<T>*)0)))
#undef __tf_transformation
#undef __tf_strips
#undef __tf_signs

template <class T, class... Rest> struct common_type { typedef decay_t<T> type; };
template <class A, class B, class... Rest> struct common_type<A, B, Rest...> {
    typedef typename common_type<decltype(true ? declval<A>() : declval<B>()), Rest...>::type type;
};
template <class... T> using common_type_t = typename common_type<T...>::type;

template <class A, class B> struct is_same : bool_constant<__tf::is_same<A, B>::value> {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;

#define __tf_predicate(name, ...) \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;
#define __tf_is(type) is_same<remove_cv_t<T>, type>::value
__tf_predicate(is_void, __tf_is(void))
__tf_predicate(is_const, is_same<T, const remove_reference_t<T>>::value)
__tf_predicate(is_reference, !is_same<T, remove_reference_t<T>>::value)
__tf_predicate(is_pointer, !is_same<T, remove_pointer_t<T>>::value)
__tf_predicate(is_floating_point, __tf_is(float) || __tf_is(double))
__tf_predicate(is_unsigned, __tf_is(bool) || __tf_is(unsigned char) || __tf_is(unsigned short) || __tf_is(unsigned)
    || __tf_is(unsigned long) || __tf_is(unsigned long long))
__tf_predicate(is_integral, is_unsigned<T>::value || __tf_is(char) || __tf_is(signed char) || __tf_is(short)
    || __tf_is(int) || __tf_is(long) || __tf_is(long long))
__tf_predicate(is_enum, !is_reference<T>::value && !is_void<underlying_type_t<T>>::value)
__tf_predicate(is_arithmetic, is_integral<T>::value || is_floating_point<T>::value)
__tf_predicate(is_signed, is_arithmetic<T>::value && !is_unsigned<T>::value)
__tf_predicate(is_volatile, !is_same<T, remove_volatile_t<T>>::value)
__tf_predicate(is_null_pointer, __tf_is(nullptr_t))
__tf_predicate(is_fundamental, is_arithmetic<T>::value || is_void<T>::value || is_null_pointer<T>::value)
__tf_predicate(is_scalar, is_arithmetic<T>::value || is_enum<T>::value || is_pointer<T>::value
    || is_null_pointer<T>::value)
#undef __tf_predicate
#undef __tf_is

template <class T> struct numeric_limits { static constexpr bool is_specialized = false; };
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

#define __tf_integer_limits(T, bits, least, most) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_signed = least < 0, is_integer = true, is_exact = true; \
        static constexpr bool has_infinity = false, has_quiet_NaN = false; \
        static constexpr int radix = 2, digits = bits, digits10 = bits * 3 / 10; \
        static constexpr T min() { return least; } \
        static constexpr T lowest() { return least; } \
        static constexpr T max() { return most; } \
        static constexpr T epsilon() { return 0; } \
        static constexpr T infinity() { return 0; } \
        static constexpr T quiet_NaN() { return 0; } \
    };
#define __tf_float_limits(T, prefix) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true; \
        static constexpr int radix = 2, digits = prefix##_MANT_DIG, digits10 = prefix##_DIG; \
        static constexpr int min_exponent = prefix##_MIN_EXP, max_exponent = prefix##_MAX_EXP; \
        static constexpr T min() { return prefix##_MIN; } \
        static constexpr T lowest() { return -prefix##_MAX; } \
        static constexpr T max() { return prefix##_MAX; } \
        static constexpr T epsilon() { return prefix##_EPSILON; } \
        static constexpr T denorm_min() { return prefix##_TRUE_MIN; } \
        static constexpr T infinity() { return INFINITY; } \
        static constexpr T quiet_NaN() { return NAN; } \
    };
__tf_integer_limits(bool, 1, 0, 1)
__tf_integer_limits(char, 7, SCHAR_MIN, SCHAR_MAX)
__tf_integer_limits(signed char, 7, SCHAR_MIN, SCHAR_MAX)
__tf_integer_limits(unsigned char, 8, 0, UCHAR_MAX)
__tf_integer_limits(short, 15, SHRT_MIN, SHRT_MAX)
__tf_integer_limits(unsigned short, 16, 0, USHRT_MAX)
__tf_integer_limits(int, 31, INT_MIN, INT_MAX)
__tf_integer_limits(unsigned, 32, 0, UINT_MAX)
__tf_integer_limits(long, 63, LONG_MIN, LONG_MAX)
__tf_integer_limits(unsigned long, 64, 0, ULONG_MAX)
__tf_integer_limits(long long, 63, LLONG_MIN, LLONG_MAX)
__tf_integer_limits(unsigned long long, 64, 0, ULLONG_MAX)
__tf_float_limits(float, FLT)
__tf_float_limits(double, DBL)
#undef __tf_integer_limits
#undef __tf_float_limits

template <class T> constexpr remove_reference_t<T>&& move(T&& value) { return (remove_reference_t<T>&&)value; }
template <class T> constexpr T&& forward(remove_reference_t<T>& value) { return (T&&)value; }

template <class T> constexpr void swap(T& a, T& b) {
    T first = a;
    a = b;
    b = first;
}

template <class T, class U> constexpr T exchange(T& place, U value) {
    T old = place;
    place = value;
    return old;
}

template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T, size_t N> constexpr T* begin(T (&array)[N]) { return array; }
template <class T, size_t N> constexpr T* end(T (&array)[N]) { return array + N; }

template <class T, class U> constexpr void fill(T* first, T* last, const U& value) {
    for (ptrdiff_t i = 0; i < last - first; ++i) first[i] = value;
}

template <class T, class U> constexpr U* copy(const T* first, const T* last, U* to) {
    for (ptrdiff_t i = 0; i < last - first; ++i) to[i] = first[i];
    return to + (last - first);
}

template <class T> constexpr T clamp(T value, T low, T high) { return value < low ? low : high < value ? high : value; }

template <class A, class B> struct pair {
    typedef A first_type;
    typedef B second_type;
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A& first, const B& second) : first(first), second(second) {}
    template <class C, class D> constexpr pair(const pair<C, D>& other) : first(other.first), second(other.second) {}
    constexpr bool operator==(const pair& other) const { return first == other.first && second == other.second; }
    constexpr bool operator!=(const pair& other) const { return !(*this == other); }
    constexpr bool operator<(const pair& other) const {
        return first < other.first || (!(other.first < first) && second < other.second);
    }
};

template <class A, class B> constexpr pair<A, B> make_pair(A first, B second) { return pair<A, B>(first, second); }

template <class T> constexpr pair<T, T> minmax(T a, T b) { return b < a ? pair<T, T>(b, a) : pair<T, T>(a, b); }

template <class T, size_t N> struct array {
    typedef T value_type;
    T __tf_elements[N];
    constexpr size_t size() const { return N; }
    constexpr bool empty() const { return false; }
    constexpr T& operator[](size_t i) { return __tf_elements[i]; }
    constexpr const T& operator[](size_t i) const { return __tf_elements[i]; }
    constexpr T& at(size_t i) { return __tf_elements[i]; }
    constexpr const T& at(size_t i) const { return __tf_elements[i]; }
    constexpr T& front() { return __tf_elements[0]; }
    constexpr const T& front() const { return __tf_elements[0]; }
    constexpr T& back() { return __tf_elements[N - 1]; }
    constexpr const T& back() const { return __tf_elements[N - 1]; }
    constexpr T* data() { return __tf_elements; }
    constexpr const T* data() const { return __tf_elements; }
    constexpr T* begin() { return __tf_elements; }
    constexpr const T* begin() const { return __tf_elements; }
    constexpr T* end() { return __tf_elements + N; }
    constexpr const T* end() const { return __tf_elements + N; }
    constexpr void fill(const T& value) {
        for (unsigned i = 0; i < N; ++i) __tf_elements[i] = value;
    }
};

}

namespace cuda {
namespace std = ::std;
}
