// C's conversions between integers and floating point. Each rounds once.
//
// Conversions to integers truncate and saturate. As on an H100, NaN gives 0 from a float to 32 bits, and else the
// highest bit alone.

// WGSL's own conversion stops at the last float that fits.
fn tf_f32_to_i32(x: f32) -> i32 {
    let bits = bitcast<i32>(x);
    return select(select(i32(x), 0x7fffffff, bits >= 0x4f000000), 0, (bits & 0x7fffffff) > 0x7f800000);
}

// From 0 to below 2^23, the whole part can be left in a mantissa, and no limit needs a test.
fn tf_small_f32_to_i32(x: f32) -> i32 {
    return i32(tf_small_integer(vec4f(trunc(x))).x & 0x7fffffu);
}

fn tf_f32_to_u32(x: f32) -> i32 {
#if software
    let bits = bitcast<u32>(x);
    return select(bitcast<i32>(u32(x)), -i32(bits <= 0x7f800000u), bits >= 0x4f800000u);
#else
    // A GPU's own clamp to zero drops a NaN.
    return select(bitcast<i32>(u32(x)), -1, x >= 0x1p32f);
#end
}

// The magnitude's whole part, or all ones if that does not fit.
fn tf_whole_part(x: vec2u) -> vec2u {
    let exponent = tf_double_field(x) - 1023;
    let whole = tf_long_shr_u(tf_long_shl(x, 11) | vec2u(0u, 0x80000000u), 63 - exponent);
    return select(select(whole, vec2u(0xffffffffu), exponent > 63), vec2u(), exponent < 0);
}

fn tf_f64_to_u64(x: vec2u) -> vec2u {
    let number = select(tf_whole_part(x), vec2u(), tf_long_is_negative(x));
    return select(number, vec2u(0u, 0x80000000u), tf_double_is_nan(x));
}

fn tf_f64_to_i64(x: vec2u) -> vec2u {
    let whole = tf_whole_part(x);
    let is_lowest = tf_long_is_negative(x) | tf_double_is_nan(x);
    let limit = select(vec2u(0xffffffffu, 0x7fffffffu), vec2u(0u, 0x80000000u), is_lowest);
    return select(tf_long_negate_if(whole, tf_long_is_negative(x)), limit, tf_long_is_negative(whole));
}

fn tf_f64_to_u32(x: vec2u) -> i32 {
    let whole = tf_whole_part(x);
    let number = select(select(whole.x, 0xffffffffu, whole.y != 0u), 0u, tf_long_is_negative(x));
    return bitcast<i32>(select(number, 0x80000000u, tf_double_is_nan(x)));
}

fn tf_f64_to_i32(x: vec2u) -> i32 {
    let whole = tf_whole_part(x);
    let magnitude = min(select(whole.x, 0xffffffffu, whole.y != 0u), 0x7fffffffu + (x.y >> 31u));
    let number = select(magnitude, 0u - magnitude, tf_long_is_negative(x));
    return bitcast<i32>(select(number, 0x80000000u, tf_double_is_nan(x)));
}

fn tf_f32_to_u64(x: f32) -> vec2u {
    return tf_f64_to_u64(tf_widen(bitcast<u32>(x)));
}

fn tf_f32_to_i64(x: f32) -> vec2u {
    return tf_f64_to_i64(tf_widen(bitcast<u32>(x)));
}

// The double of a float's bits. Zeros and denormals come out as some tiny number.
fn tf_widen(bits: u32) -> vec2u {
    let magnitude = bits & 0x7fffffffu;
    let rebias = select(0x38000000u, 0x70000000u, magnitude >= 0x7f800000u);
    return vec2u(bits << 29u, ((magnitude >> 3u) + rebias) | (bits & 0x80000000u));
}

// The double of a word times 2^exponent, which is exact.
fn tf_double_of_word(word: u32, exponent: i32) -> vec2u {
    let zeros = countLeadingZeros(word);
    let aligned = word << (zeros & 31u);
    let high = (aligned >> 11u) + (u32(exponent + 1053 - i32(zeros)) << 20u);
    return vec2u(aligned << 21u, select(high, 0u, word == 0u));
}

fn tf_f32_to_f64(x: f32) -> vec2u {
#if native_double
    return tf_double_split(f64(x));
#else
    let bits = bitcast<u32>(x);
    let denormal = tf_double_of_word(bits & 0x7fffffu, -149) | vec2u(0u, bits & 0x80000000u);
    return select(tf_widen(bits), denormal, (bits & 0x7f800000u) == 0u);
#end
}

fn tf_u32_to_f64(x: i32) -> vec2u {
#if native_double
    return tf_double_split(f64(bitcast<u32>(x)));
#else
    return tf_double_of_word(bitcast<u32>(x), 0);
#end
}

fn tf_i32_to_f64(x: i32) -> vec2u {
#if native_double
    return tf_double_split(f64(x));
#else
    return tf_double_of_word(bitcast<u32>(abs(x)), 0) | tf_double_sign(tf_long_of(x));
#end
}

fn tf_u64_to_f64(x: vec2u) -> vec2u {
    return tf_double_nearest(tf_Parts(x, 0));
}

fn tf_i64_to_f64(x: vec2u) -> vec2u {
    return tf_u64_to_f64(tf_long_abs(x)) | tf_double_sign(x);
}

// The bits of the nearest float, given the stored exponent, from 1 up, that bit 63 of `significand` stands for.
fn tf_float_nearest(significand: vec2u, field: i32) -> u32 {
    let kept = significand.y >> 8u;
    let up = (((significand.y & 0xffu) | min(significand.x, 1u)) + (kept & 1u) + 0x7fu) >> 8u;
    return kept + up + (u32(field - 1) << 23u);
}

fn tf_float_of_magnitude(magnitude: vec2u) -> u32 {
    let zeros = tf_long_leading_zeros(magnitude);
    return select(tf_float_nearest(tf_long_shl(magnitude, zeros), 190 - zeros), 0u, zeros == 64);
}

fn tf_u64_to_f32(x: vec2u) -> f32 {
    return bitcast<f32>(tf_float_of_magnitude(x));
}

fn tf_i64_to_f32(x: vec2u) -> f32 {
    return bitcast<f32>(tf_float_of_magnitude(tf_long_abs(x)) | tf_double_sign(x).y);
}

fn tf_f64_to_f32(x: vec2u) -> f32 {
#if native_double
    return f32(tf_double_join(x));
#else
    let field = tf_double_field(x) - 896;
    let significand = tf_sticky_shift(tf_long_shl(x, 11) | vec2u(0u, 0x80000000u), max(1 - field, 0));
    let magnitude = select(tf_float_nearest(significand, max(field, 1)), 0x7f800000u, field > 254);
    return bitcast<f32>(select(magnitude, 0x7fc00000u, tf_double_is_nan(x)) | tf_double_sign(x).y);
#end
}
