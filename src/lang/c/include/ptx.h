// What the instructions of inline PTX do. `sema/assembly.rs` calls these.

unsigned __lanemask_eq() { return 1u << __lane_id(); }
unsigned __lanemask_lt() { return (1u << __lane_id()) - 1; }
unsigned __lanemask_le() { return (2u << __lane_id()) - 1; }
unsigned __lanemask_gt() { return ~1u << __lane_id(); }
unsigned __lanemask_ge() { return ~0u << __lane_id(); }

unsigned __tf_ptx_vabsdiff4_add(unsigned a, unsigned b, unsigned sum) { return __vsadu4(a, b) + sum; }

namespace __tf {

enum ptx_rounding { ptx_unrounded, ptx_nearest, ptx_to_zero, ptx_down, ptx_up };

template <class T> constexpr bool ptx_is_real = is_same<T, float>::value || is_same<T, double>::value;

// The nearest value of one integer type to a value of another.
template <class To, class From> To ptx_saturated(From value) {
    constexpr bool is_signed = To(-1) < 0;
    constexpr To most = ~0ul >> (64 - 8 * sizeof(To) + is_signed), least = is_signed ? -most - 1 : 0;
    To cut = value;
    if (From(cut) == value && (cut < 0) == (value < 0)) return cut;
    return value < 0 ? least : most;
}

}

template <class To, int rounding, bool saturates, class From> To __tf_ptx_cvt(From value) {
    if constexpr (rounding == __tf::ptx_nearest) value = __tf_rint(value);
    if constexpr (rounding == __tf::ptx_to_zero) value = __tf_trunc(value);
    if constexpr (rounding == __tf::ptx_down) value = __tf_floor(value);
    if constexpr (rounding == __tf::ptx_up) value = __tf_ceil(value);
    if constexpr (__tf::ptx_is_real<To>) {
        To real = value;
        return saturates ? fmin(fmax(real, To(0)), To(1)) : real;
    } else if constexpr (__tf::ptx_is_real<From>) {
        // A float always saturates, but a cast does so only at 32 bits and more.
        if constexpr (sizeof(To) < 4) return __tf::ptx_saturated<To>(int(value));
        else return value;
    } else {
        return saturates ? __tf::ptx_saturated<To>(value) : To(value);
    }
}
