// 64-bit integers, as a low and a high word.

fn tf_long_join(a: vec2u) -> u64 {
    return u64(a.x) | (u64(a.y) << 32u);
}

fn tf_long_split(a: u64) -> vec2u {
    return vec2u(u32(a), u32(a >> 32u));
}

fn tf_long_is_zero(a: vec2u) -> bool {
    return (a.x | a.y) == 0u;
}

fn tf_long_is_negative(a: vec2u) -> bool {
    return a.y >= 0x80000000u;
}

fn tf_long_of(a: i32) -> vec2u {
    return bitcast<vec2u>(vec2i(a, a >> 31u));
}

fn tf_long_less_u(a: vec2u, b: vec2u) -> bool {
#if native_long
    return tf_long_join(a) < tf_long_join(b);
#else
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
#end
}

fn tf_long_less_s(a: vec2u, b: vec2u) -> bool {
#if native_long
    return bitcast<i64>(tf_long_join(a)) < bitcast<i64>(tf_long_join(b));
#else
    return select(bitcast<i32>(a.y) < bitcast<i32>(b.y), a.x < b.x, a.y == b.y);
#end
}

fn tf_long_add(a: vec2u, b: vec2u) -> vec2u {
#if native_long
    return tf_long_split(tf_long_join(a) + tf_long_join(b));
#else
    let sum = a + b;
    return vec2u(sum.x, sum.y + u32(sum.x < a.x));
#end
}

fn tf_long_sub(a: vec2u, b: vec2u) -> vec2u {
#if native_long
    return tf_long_split(tf_long_join(a) - tf_long_join(b));
#else
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
#end
}

fn tf_long_negate_if(a: vec2u, negate: bool) -> vec2u {
    return select(a, tf_long_sub(vec2u(), a), negate);
}

fn tf_long_abs(a: vec2u) -> vec2u {
    return tf_long_negate_if(a, tf_long_is_negative(a));
}

// The whole product of two words.
fn tf_long_product(a: u32, b: u32) -> vec2u {
#if native_long
    return tf_long_split(u64(a) * u64(b));
#else
    let lower = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let upper = (a & 0xffffu) * (b >> 16u) + (lower & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (lower >> 16u) + (upper >> 16u));
#end
}

fn tf_long_mul(a: vec2u, b: vec2u) -> vec2u {
#if native_long
    return tf_long_split(tf_long_join(a) * tf_long_join(b));
#else
    return tf_long_product(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
#end
}

fn tf_long_shl(a: vec2u, count: i32) -> vec2u {
#if native_long
    return tf_long_split(tf_long_join(a) << u32(count & 63));
#else
    let n = u32(count & 31);
    let low = a.x << n;
    return select(vec2u(low, (a.y << n) | ((a.x >> 1u) >> (31u - n))), vec2u(0u, low), (count & 32) != 0);
#end
}

fn tf_long_shr_u(a: vec2u, count: i32) -> vec2u {
#if native_long
    return tf_long_split(tf_long_join(a) >> u32(count & 63));
#else
    let n = u32(count & 31);
    let high = a.y >> n;
    return select(vec2u((a.x >> n) | ((a.y << 1u) << (31u - n)), high), vec2u(high, 0u), (count & 32) != 0);
#end
}

fn tf_long_shr_s(a: vec2u, count: i32) -> vec2u {
#if native_long
    return tf_long_split(bitcast<u64>(bitcast<i64>(tf_long_join(a)) >> u32(count & 63)));
#else
    let fill = vec2u(bitcast<u32>(bitcast<i32>(a.y) >> 31u));
    return tf_long_shr_u(a ^ fill, count) ^ fill;
#end
}

fn tf_long_leading_zeros(a: vec2u) -> i32 {
    return i32(countLeadingZeros(select(a.y, a.x, a.y == 0u))) + select(0, 32, a.y == 0u);
}

// Within two roundings.
fn tf_long_estimate(a: vec2u) -> f32 {
    return f32(a.y) * 0x1p32f + f32(a.x);
}

// The quotient and the remainder. As in WGSL, a division by zero is one by one.
fn tf_long_divide(a: vec2u, divisor: vec2u) -> vec4u {
    let b = vec2u(divisor.x | u32(tf_long_is_zero(divisor)), divisor.y);
    if (a.y | b.y) == 0u {
        let quotient = a.x / b.x;
        return vec4u(quotient, 0u, a.x - quotient * b.x, 0u);
    }
#if native_long
    let quotient = tf_long_split(tf_long_join(a) / tf_long_join(b));
    return vec4u(quotient, tf_long_sub(a, tf_long_mul(quotient, b)));
#else
    // The reciprocal is too small by more than all roundings together, so each step takes 18 bits and never too much.
    let reciprocal = (1.0f - 0x1p-19f) / tf_long_estimate(b);
    var quotient = vec2u();
    var rest = a;
    var part: vec2u;
#for step in 4
    part = tf_long_truncate(tf_long_estimate(rest) * reciprocal);
    quotient = tf_long_add(quotient, part);
    rest = tf_long_sub(rest, tf_long_mul(part, b));
#end
    let fits = !tf_long_less_u(rest, b);
    return vec4u(tf_long_add(quotient, vec2u(u32(fits), 0u)), select(rest, tf_long_sub(rest, b), fits));
#end
}

// For 0 up to, but not including, 2^64.
fn tf_long_truncate(x: f32) -> vec2u {
    let high = floor(x * 0x1p-32f);
    return vec2u(u32(x - high * 0x1p32f), u32(high));
}

fn tf_long_div_u(a: vec2u, b: vec2u) -> vec2u {
    return tf_long_divide(a, b).xy;
}

fn tf_long_rem_u(a: vec2u, b: vec2u) -> vec2u {
    return tf_long_divide(a, b).zw;
}

fn tf_long_div_s(a: vec2u, b: vec2u) -> vec2u {
    return tf_long_negate_if(tf_long_div_u(tf_long_abs(a), tf_long_abs(b)), tf_long_is_negative(a ^ b));
}

fn tf_long_rem_s(a: vec2u, b: vec2u) -> vec2u {
    return tf_long_negate_if(tf_long_rem_u(tf_long_abs(a), tf_long_abs(b)), tf_long_is_negative(a));
}
