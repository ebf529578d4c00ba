// Takes doubles apart and puts them together, with integers alone. A double is its low and its high word.
//
// A "sticky" lowest bit is set if anything was lost below it, which is all that rounding needs to know of the rest.

// A magnitude of significand * 2^exponent.
struct tf_Parts {
    significand: vec2u,
    exponent: i32,
}

const tf_double_nan = vec2u(0u, 0x7ff80000u);

const tf_double_infinity = vec2u(0u, 0x7ff00000u);

fn tf_double_join(a: vec2u) -> f64 {
    return bitcast<f64>(tf_long_join(a));
}

fn tf_double_split(a: f64) -> vec2u {
    return tf_long_split(bitcast<u64>(a));
}

fn tf_double_sign(a: vec2u) -> vec2u {
    return vec2u(0u, a.y & 0x80000000u);
}

// The exponent as it is stored.
fn tf_double_field(a: vec2u) -> i32 {
    return i32((a.y >> 20u) & 0x7ffu);
}

fn tf_double_is_finite(a: vec2u) -> bool {
    return (a.y & 0x7ff00000u) != 0x7ff00000u;
}

fn tf_double_is_nan(a: vec2u) -> bool {
    return ((a.y & 0x7fffffffu) | min(a.x, 1u)) > 0x7ff00000u;
}

fn tf_double_is_zero(a: vec2u) -> bool {
    return tf_long_is_zero(tf_double_abs(a));
}

// The leading bit of a normal number is bit 52.
fn tf_double_parts(a: vec2u) -> tf_Parts {
    let field = tf_double_field(a);
    return tf_Parts(vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, field == 0)), max(field, 1) - 1075);
}

// Moves the leading bit up to bit `top`.
fn tf_double_align(parts: tf_Parts, top: i32) -> tf_Parts {
    let shift = tf_long_leading_zeros(parts.significand) + top - 63;
    return tf_Parts(tf_long_shl(parts.significand, shift), parts.exponent - shift);
}

fn tf_sticky(a: vec2u, lost: vec2u) -> vec2u {
    return vec2u(a.x | min(lost.x | lost.y, 1u), a.y);
}

// For any count from zero up.
fn tf_sticky_shift(a: vec2u, count: i32) -> vec2u {
    let kept = tf_long_shr_u(a, min(count, 63));
    return tf_sticky(kept, a ^ tf_long_shl(kept, min(count, 63)));
}

// The nearest double. A sticky significand must have at least 55 bits.
fn tf_double_nearest(parts: tf_Parts) -> vec2u {
    let aligned = tf_double_align(parts, 63);
    let field = aligned.exponent + 1086;
    var bits = aligned.significand;
    if field < 1 {
        bits = tf_sticky_shift(bits, 1 - field);
    }
    let kept = tf_long_shr_u(bits, 11);
    let up = ((bits.x & 0x7ffu) + (kept.x & 1u) + 0x3ffu) >> 11u;
    // The leading bit, and any carry, add to the exponent.
    let finite = tf_long_add(kept, vec2u(up, u32(max(field - 1, 0)) << 20u));
    return select(select(finite, tf_double_infinity, field > 2046), vec2u(), tf_long_is_zero(parts.significand));
}

// 128-bit integers, lowest word first.

fn tf_wide_product(a: vec2u, b: vec2u) -> vec4u {
    let low = tf_long_product(a.x, b.x);
    let lower = tf_long_add(tf_long_product(a.y, b.x), vec2u(low.y, 0u));
    let upper = tf_long_add(tf_long_product(a.x, b.y), vec2u(lower.x, 0u));
    let high = tf_long_add(tf_long_product(a.y, b.y), tf_long_add(vec2u(lower.y, 0u), vec2u(upper.y, 0u)));
    return vec4u(low.x, upper.x, high);
}

fn tf_wide_add(a: vec4u, b: vec4u) -> vec4u {
    let low = tf_long_add(a.xy, b.xy);
    return vec4u(low, tf_long_add(tf_long_add(a.zw, b.zw), vec2u(u32(tf_long_less_u(low, a.xy)), 0u)));
}

fn tf_wide_negate_if(a: vec4u, negate: bool) -> vec4u {
    return select(a, tf_wide_add(~a, vec4u(1u, 0u, 0u, 0u)), negate);
}

fn tf_wide_sticky_shift(a: vec4u, count: i32) -> vec4u {
    let n = min(count, 127);
    let near = select(a, vec4u(tf_sticky(a.zw, a.xy), 0u, 0u), n >= 64);
    let crossing = tf_long_shl(tf_long_shl(near.zw, 1), ~n);
    return vec4u(tf_sticky_shift(near.xy, n & 63) | crossing, tf_long_shr_u(near.zw, n));
}

// The leading 64 bits of a * 2^exponent, sticky.
fn tf_wide_parts(a: vec4u, exponent: i32) -> tf_Parts {
    let count = 64 - tf_long_leading_zeros(a.zw);
    return tf_Parts(tf_wide_sticky_shift(a, count).xy, exponent + count);
}
