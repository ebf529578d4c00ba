// IEEE arithmetic on doubles, rounding to even: the adapter's own where that is right, and with integers elsewhere.

fn tf_double_neg(a: vec2u) -> vec2u {
    return vec2u(a.x, a.y ^ 0x80000000u);
}

fn tf_double_abs(a: vec2u) -> vec2u {
    return vec2u(a.x, a.y & 0x7fffffffu);
}

// Comparisons look at the bits on every adapter, since drivers assume that there is no NaN.

fn tf_double_are_ordered(a: vec2u, b: vec2u) -> bool {
    return !(tf_double_is_nan(a) | tf_double_is_nan(b));
}

// A signed integer in the same order, with one zero.
fn tf_double_rank(a: vec2u) -> vec2u {
    return tf_long_negate_if(tf_double_abs(a), tf_long_is_negative(a));
}

fn tf_double_equal(a: vec2u, b: vec2u) -> bool {
    return (all(a == b) | tf_double_is_zero(a | b)) & !tf_double_is_nan(a);
}

fn tf_double_less(a: vec2u, b: vec2u) -> bool {
    return tf_long_less_s(tf_double_rank(a), tf_double_rank(b)) & tf_double_are_ordered(a, b);
}

fn tf_double_less_equal(a: vec2u, b: vec2u) -> bool {
    return !tf_long_less_s(tf_double_rank(b), tf_double_rank(a)) & tf_double_are_ordered(a, b);
}

// Puts -0 before +0. Either answer may come for equal numbers.
fn tf_double_precedes(a: vec2u, b: vec2u) -> bool {
    return tf_long_less_s(a, b) != tf_long_is_negative(a & b);
}

fn tf_double_min(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, tf_double_is_nan(b) | (tf_double_precedes(a, b) & !tf_double_is_nan(a)));
}

fn tf_double_max(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, tf_double_is_nan(b) | (tf_double_precedes(b, a) & !tf_double_is_nan(a)));
}

fn tf_double_add(a: vec2u, b: vec2u) -> vec2u {
#if native_double
    return tf_double_split(tf_double_join(a) + tf_double_join(b));
#else
    let swap = tf_long_less_u(tf_double_abs(a), tf_double_abs(b));
    let larger = select(a, b, swap);
    let x = tf_double_parts(larger);
    let y = tf_double_parts(select(b, a, swap));
    let aligned = tf_sticky_shift(tf_long_shl(y.significand, 10), x.exponent - y.exponent);
    let sum = tf_long_add(tf_long_shl(x.significand, 10), tf_long_negate_if(aligned, tf_long_is_negative(a ^ b)));
    let sign_bit = tf_double_sign(select(larger, a & b, tf_long_is_zero(sum)));
    let finite = tf_double_nearest(tf_Parts(sum, x.exponent - 10)) | sign_bit;
    return select(select(larger, tf_double_nan, tf_long_is_zero(sum)), finite, tf_double_is_finite(larger));
#end
}

fn tf_double_sub(a: vec2u, b: vec2u) -> vec2u {
#if native_double
    return tf_double_split(tf_double_join(a) - tf_double_join(b));
#else
    return tf_double_add(a, tf_double_neg(b));
#end
}

// The product if a factor is infinite or NaN.
fn tf_double_special_product(a: vec2u, b: vec2u) -> vec2u {
    let invalid = !tf_double_are_ordered(a, b) | tf_double_is_zero(a) | tf_double_is_zero(b);
    return select(tf_double_infinity | tf_double_sign(a ^ b), tf_double_nan, invalid);
}

fn tf_double_mul(a: vec2u, b: vec2u) -> vec2u {
#if native_double
    return tf_double_split(tf_double_join(a) * tf_double_join(b));
#else
    let x = tf_double_align(tf_double_parts(a), 63);
    let y = tf_double_align(tf_double_parts(b), 63);
    let product = tf_wide_product(x.significand, y.significand);
    let magnitude = tf_double_nearest(tf_Parts(tf_sticky(product.zw, product.xy), x.exponent + y.exponent + 64));
    let are_finite = tf_double_is_finite(a) & tf_double_is_finite(b);
    return select(tf_double_special_product(a, b), magnitude | tf_double_sign(a ^ b), are_finite);
#end
}

// Software adapters round the product.
fn tf_double_fma(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
#if native_double && !software
    return tf_double_split(fma(tf_double_join(a), tf_double_join(b), tf_double_join(c)));
#else
    let x = tf_double_align(tf_double_parts(a), 61);
    let y = tf_double_align(tf_double_parts(b), 61);
    let z = tf_double_align(tf_double_parts(c), 61);
    let product = tf_wide_product(x.significand, y.significand);
    let addend = vec4u(0u, 0u, z.significand);
    // A zero must never be the term that the other is shifted to.
    let are_zero = vec2u(product.w, addend.w) == vec2u();
    let exponents = select(vec2i(x.exponent + y.exponent, z.exponent - 64), vec2i(-4096), are_zero);
    let swap = exponents.x < exponents.y;
    let aligned = tf_wide_sticky_shift(select(addend, product, swap), abs(exponents.x - exponents.y));
    let sum = tf_wide_add(select(product, addend, swap), tf_wide_negate_if(aligned, tf_long_is_negative(a ^ b ^ c)));
    let parts = tf_wide_parts(tf_wide_negate_if(sum, tf_long_is_negative(sum.zw)), max(exponents.x, exponents.y));
    let sign_bit = select(select(a ^ b, c, swap) ^ sum.zw, (a ^ b) & c, tf_long_is_zero(parts.significand));
    let ordinary = select(c, tf_double_nearest(parts) | tf_double_sign(sign_bit), tf_double_is_finite(c));
    let special = tf_double_special_product(a, b);
    let invalid = tf_double_is_nan(c) | all(c == tf_double_neg(special));
    return select(select(special, tf_double_nan, invalid), ordinary, tf_double_is_finite(a) & tf_double_is_finite(b));
#end
}

// Quotients and roots come in three digits of 18 bits. A float estimates each digit to within one, and the exact
// remainder, which is small enough to be computed modulo 2^64, lets the next digit make up for it.

fn tf_double_digit(rest: vec2u, scale: f32) -> vec2u {
    return tf_long_of(i32(round((f32(bitcast<i32>(rest.y)) * 0x1p32f + f32(rest.x)) * scale)));
}

// The sign of the last remainder tells on which side of `digits` the true result lies.
fn tf_double_of_digits(digits: vec2u, rest: vec2u, exponent: i32) -> vec2u {
    let side = select(i32(!tf_long_is_zero(rest)), -1, tf_long_is_negative(rest));
    return tf_double_nearest(tf_Parts(tf_long_add(tf_long_shl(digits, 2), tf_long_of(side)), exponent - 2));
}

// Vulkan does not promise a rounded quotient or root, and Mesa multiplies by a reciprocal on AMD's GPUs. So these take
// the step that `tf_divide` does, and keep it only if it leaves a smaller rest.
fn tf_double_better(first: f64, rest: f64, refined: f64, refined_rest: f64) -> vec2u {
    return tf_double_split(select(first, refined, abs(refined_rest) < abs(rest)));
}

fn tf_double_div(a: vec2u, b: vec2u) -> vec2u {
#if native_double
    let quotient = tf_double_split(tf_double_join(a) / tf_double_join(b));
#if software
    return quotient;
#else
    let first = tf_double_join(tf_opaque_double(quotient));
    let rest = fma(-first, tf_double_join(b), tf_double_join(a));
    let refined = fma(rest, f64(1) / tf_double_join(b), first);
    return tf_double_better(first, rest, refined, fma(-refined, tf_double_join(b), tf_double_join(a)));
#end
#else
    let x = tf_double_align(tf_double_parts(a), 52);
    let y = tf_double_align(tf_double_parts(b), 52);
    let scale = 0x1p18f / tf_long_estimate(y.significand | vec2u(0u, 0x100000u));
    var quotient = vec2u();
    var rest = x.significand;
    var digit: vec2u;
#for step in 3
    digit = tf_double_digit(rest, scale);
    quotient = tf_long_add(tf_long_shl(quotient, 18), digit);
    rest = tf_long_sub(tf_long_shl(rest, 18), tf_long_mul(digit, y.significand));
#end
    let is_infinite = !tf_double_is_finite(a) | tf_double_is_zero(b);
    let is_zero = !tf_double_is_finite(b) | tf_double_is_zero(a);
    let finite = select(tf_double_of_digits(quotient, rest, x.exponent - y.exponent - 54), vec2u(), is_zero);
    let result = select(finite, tf_double_infinity, is_infinite) | tf_double_sign(a ^ b);
    return select(result, tf_double_nan, (is_infinite & is_zero) | !tf_double_are_ordered(a, b));
#end
}

fn tf_double_sqrt(a: vec2u) -> vec2u {
#if native_double
    let root = tf_double_split(sqrt(tf_double_join(a)));
#if software
    return root;
#else
    let first = tf_double_join(tf_opaque_double(root));
    let rest = fma(-first, first, tf_double_join(a));
    let refined = fma(rest, f64(0.5) / first, first);
    return tf_double_better(first, rest, refined, fma(-refined, refined, tf_double_join(a)));
#end
#else
    let x = tf_double_align(tf_double_parts(a), 52);
    let square = tf_long_shl(x.significand | vec2u(0u, 0x100000u), x.exponent & 1);
    let first = u32(round(sqrt(tf_long_estimate(square) * 0x1p-18f)));
    var root = vec2u(first, 0u);
    var rest = tf_long_sub(square, tf_long_shl(tf_long_product(first, first), 18));
    root = tf_long_add(tf_long_shl(root, 18), tf_double_digit(rest, 0.5f / f32(first)));
    rest = tf_long_sub(tf_long_shl(square, 18), tf_long_mul(root, root));
    root = tf_long_add(tf_long_shl(root, 18), tf_double_digit(rest, 0x1p17f / tf_long_estimate(root)));
    rest = tf_long_sub(tf_long_shl(square, 54), tf_long_mul(root, root));
    let positive = select(a, tf_double_of_digits(root, rest, (x.exponent >> 1u) - 27), tf_double_is_finite(a));
    return select(select(positive, tf_double_nan, tf_long_is_negative(a)), a, tf_double_is_zero(a));
#end
}

// The bits below the point, for a magnitude of at least one.
fn tf_double_fraction_mask(a: vec2u) -> vec2u {
    return tf_long_shr_u(vec2u(0xffffffffu, 0xfffffu), clamp(tf_double_field(a) - 1023, 0, 52));
}

// Adds `bias` to the bits and drops the fraction. A magnitude below one becomes one if `to_one`, and else zero.
fn tf_double_whole(a: vec2u, bias: vec2u, to_one: bool) -> vec2u {
    let small = tf_double_sign(a) | vec2u(0u, select(0u, 0x3ff00000u, to_one));
    return select(tf_long_add(a, bias) & ~tf_double_fraction_mask(a), small, tf_double_field(a) < 1023);
}

// lavapipe's own `trunc` and `round` of a double are wrong.
fn tf_double_trunc(a: vec2u) -> vec2u {
#if native_double && !software
    return tf_double_split(trunc(tf_double_join(a)));
#else
    return tf_double_whole(a, vec2u(), false);
#end
}

// In integers on every adapter, as are the casts: NVIDIA's driver failed on a kernel that had many of the native ones.
fn tf_double_floor(a: vec2u) -> vec2u {
    let away = tf_long_is_negative(a) & !tf_double_is_zero(a);
    return tf_double_whole(a, select(vec2u(), tf_double_fraction_mask(a), away), away);
}

fn tf_double_ceil(a: vec2u) -> vec2u {
    return tf_double_neg(tf_double_floor(tf_double_neg(a)));
}

fn tf_double_rint(a: vec2u) -> vec2u {
#if native_double && !software
    return tf_double_split(round(tf_double_join(a)));
#else
    let mask = tf_double_fraction_mask(a);
    let is_odd = !tf_long_is_zero(a & tf_long_add(mask, vec2u(1u, 0u)));
    let bias = tf_long_shr_u(tf_long_add(mask, vec2u(u32(is_odd), 0u)), 1);
    return tf_double_whole(a, bias, tf_long_less_u(vec2u(0u, 0x3fe00000u), tf_double_abs(a)));
#end
}
