// The arithmetic of cubemaps and gradients, twice: as the GPU does it, and with the same bits on every adapter.
//
// The portable kind follows the H100, whose texture unit keeps 10 significant bits. It builds on sums and products
// alone, which every adapter rounds alike, and hides each result from the compiler, which would fuse and reorder them.

fn tf_native_settle(x: f32) -> f32 {
    return x;
}

fn tf_native_reciprocal(x: f32) -> f32 {
    return 1.0 / x;
}

fn tf_native_cut(x: f32) -> f32 {
    return x;
}

fn tf_native_in_texels(gradient: f32, size: f32) -> f32 {
    return gradient * size;
}

fn tf_native_times(x: f32, factor: f32) -> f32 {
    return x * factor;
}

fn tf_native_plus(a: f32, b: f32) -> f32 {
    return a + b;
}

fn tf_native_log2(x: f32) -> f32 {
    return log2(max(x, 0x1p-64f));
}

fn tf_native_unit(v: vec2f) -> vec2f {
    return normalize(v);
}

// From -1..1 to 0..1.
fn tf_native_halfway(v: vec2f) -> vec2f {
    return 0.5 * v + 0.5;
}

fn tf_portable_settle(x: f32) -> f32 {
    return tf_tame(x);
}

// Correctly rounded, by long division of 2^47 by the mantissa. For 2^-126 to 2^126.
fn tf_portable_reciprocal(x: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let mantissa = (bits & 0x7fffffu) | 0x800000u;
    var quotient = 0x80000000u / mantissa;
    var rest = 0x80000000u % mantissa;
#for digit in 2
    quotient = (quotient << 8u) + (rest << 8u) / mantissa;
    rest = (rest << 8u) % mantissa;
#end
    return bitcast<f32>(quotient + u32(2u * rest >= mantissa) + (252u << 23u) - (bits & 0x7f800000u));
}

fn tf_portable_cut(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) & 0xffffc000u);
}

// The top ten bits of a normal number, from 512 to 1023.
fn tf_top_bits(x: f32) -> u32 {
    return ((bitcast<u32>(x) >> 14u) & 511u) | 512u;
}

// 2^floor(log2(|x|)).
fn tf_power(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) & 0x7f800000u);
}

// The multiplier cuts each partial product short.
fn tf_portable_in_texels(gradient: f32, size: f32) -> f32 {
    let a = tf_top_bits(gradient);
    let b = tf_top_bits(size);
    var product = 7u + a * (b >> 6u);
#for i in 6
    product += select(0u, (a << {{i}}u) >> 6u, ((b >> {{i}}u) & 1u) == 1u);
#end
    let magnitude = tf_portable_cut(f32(product)) * 0x1p-12f * tf_power(gradient) * tf_power(size);
    return tf_tame(select(magnitude, -magnitude, gradient < 0.0));
}

// Rounds at the tenth bit that the product has if it does not carry.
fn tf_portable_times(x: f32, factor: f32) -> f32 {
    let rounded = (tf_top_bits(x) * tf_top_bits(factor) + 256u) >> 9u;
    return tf_portable_cut(f32(rounded) * 0x1p-9f * tf_power(factor) * tf_power(x));
}

// Both are cut eleven bits below the top of the larger.
fn tf_portable_plus(a: f32, b: f32) -> f32 {
    let unit = max(tf_power(max(abs(a), abs(b))), 0x1p-100f) * 0x1p-10f;
    let units = vec2i(vec2f(a, b) * bitcast<f32>(0x7f000000u - bitcast<u32>(unit)));
    return tf_portable_cut(f32(units.x + units.y) * unit);
}

fn tf_portable_log2(x: f32) -> f32 {
    let bits = bitcast<u32>(max(x, 0x1p-64f));
    return f32((i32(bits >> 23u) - 127) * 256 + i32(tf_table(1u, bits >> 15u))) * 0x1p-8f;
}

// Heron's method, from the larger part.
fn tf_portable_unit(v: vec2f) -> vec2f {
    let scaled = v * tf_portable_reciprocal(tf_power(max(abs(v.x), abs(v.y))));
    let square = tf_tame(tf_tame(scaled.x * scaled.x) + tf_tame(scaled.y * scaled.y));
    var root = max(abs(scaled.x), abs(scaled.y));
#for step in 2
    root = 0.5 * tf_tame(root + tf_tame(square * tf_portable_reciprocal(root)));
#end
    return tf_tame_point(vec3f(scaled * tf_portable_reciprocal(root), 0.0)).xy;
}

// Rounded down, as the texture unit would a sum with all its bits.
fn tf_portable_halfway(v: vec2f) -> vec2f {
    return vec2f(vec2i(floor(v * 0x1p22f)) + 0x400000) * 0x1p-23f;
}

// An entry of one of the tables in `access/tables.rs`.
fn tf_table(table: u32, index: u32) -> u32 {
    return textureLoad(tf_tables, vec2u(index % 16u, 16u * table + index / 16u % 16u), 0).x;
}
