// The H100's filter in integer arithmetic, so that every adapter gives the same bits. `scripts/record/` has the model.
//
// Weights are integers that sum to 256. The taps of one slice of one level form a group, and groups are added in order.

// For each channel, the number high × 2^16 + low. Only floats use the rest.
struct tf_Sums {
    high: vec4i,
    low: vec4u,
    // The biased exponent that the number is scaled to.
    top: vec4u,
    // Whether a tap was: 1, +inf; 2, -inf; both, NaN; 4, positive.
    seen: vec4u,
}

fn $sample_by_integers(point: vec3f, layer: u32, level: f32) -> {{texel}} {
#if mip_linear
    let steps = u32(level * 256.0);
    var sums = $weigh_level(point, layer, steps >> 8u, 256u - (steps & 255u), tf_Sums());
    if (steps & 255u) != 0u {
        sums = $weigh_level(point, layer, (steps >> 8u) + 1u, steps & 255u, sums);
    }
    return $round_sums(sums);
#else
    return $round_sums($weigh_level(point, layer, u32(level), 256u, tf_Sums()));
#end
}

fn tf_part(weight: u32, fraction: u32) -> u32 {
    return (weight * fraction + 128u) >> 8u;
}

fn $weigh_level(point: vec3f, layer: u32, level: u32, total: u32, sums: tf_Sums) -> tf_Sums {
#if linear
    let footprint = $footprint_stepped(point, level);
    let first = footprint.first;
    var fraction = vec3u(footprint.fraction * 256.0);
#if !seamless
    // A clamped position stops at the centre of the edge texel.
    let beyond = (first < vec3i()) | (first >= vec3i($size(level)) - 1);
    fraction = select(fraction, vec3u(), beyond & {{clamp_axes}});
#end
#if has_z
    let near = tf_part(total, 256u - fraction.z);
    let nearer = $weigh_slice(first, fraction.xy, layer, level, near, sums);
    return $weigh_slice(first + vec3i(0, 0, 1), fraction.xy, layer, level, total - near, nearer);
#else
    return $weigh_slice(first, fraction.xy, layer, level, total, sums);
#end
#else
    return $weigh_one($tap_bits($nearest_{{point_rule}}(point, level), layer, level), total, sums);
#end
}

fn $weigh_slice(first: vec3i, fraction: vec2u, layer: u32, level: u32, total: u32, sums: tf_Sums) -> tf_Sums {
    let a = $tap_bits(first, layer, level);
    let b = $tap_bits(first + vec3i(1, 0, 0), layer, level);
    let right = tf_part(total, fraction.x);
#if has_y
    let c = $tap_bits(first + vec3i(0, 1, 0), layer, level);
    let d = $tap_bits(first + vec3i(1, 1, 0), layer, level);
    let upper_left = tf_part(total - right, 256u - fraction.y);
    let lower_right = tf_part(right, fraction.y);
    var weights = vec4u(upper_left, right - lower_right, total - right - upper_left, lower_right);
#if seamless
    // The taps beside a missing corner get a third of its weight each, and the one across from it the rest.
    let missing = tf_missing_corner(first.xy, i32($size(level).x));
    let spare = dot(weights, vec4u(missing));
    let third = (spare + 1u) / 3u;
    weights = select(weights + select(vec4u(third), vec4u(spare - 2u * third), missing.wzyx), vec4u(), missing);
#end
    return $weigh(array(a, b, c, d), weights, sums);
#else
    return $weigh(array(a, b, vec4u(), vec4u()), vec4u(total - right, right, 0, 0), sums);
#end
}

fn $weigh_one(bits: vec4u, weight: u32, sums: tf_Sums) -> tf_Sums {
    return $weigh(array(bits, vec4u(), vec4u(), vec4u()), vec4u(weight, 0, 0, 0), sums);
}

// Adds a group. A tap of weight 0 plays no part, not even through its exponent.
fn $weigh(taps: array<vec4u, 4>, weights: vec4u, sums: tf_Sums) -> tf_Sums {
    var values: array<vec4u, 4>;
#for i in 4
    values[{{i}}] = select(vec4u(), bitcast<vec4u>(tf_from_{{scalar}}(taps[{{i}}])), weights[{{i}}] != 0u);
#end
#if stores_floats
    return $weigh_floats(values, weights, sums);
#else
#for c in srgb_channels
    let linear_{{c}} = tf_srgb_group(vec4u(values[0][{{c}}], values[1][{{c}}], values[2][{{c}}], values[3][{{c}}]));
#for i in 4
    values[{{i}}][{{c}}] = linear_{{c}}[{{i}}];
#end
#end
    return tf_add(sums, tf_weighted(values, weights, {{has_sign}}));
#end
}

fn tf_weighted(values: array<vec4u, 4>, weights: vec4u, has_sign: bool) -> tf_Sums {
    var sums = tf_Sums();
    let extension = vec4i(select(0xffff, -1, has_sign));
#for i in 4
    sums.high += ((bitcast<vec4i>(values[{{i}}]) >> vec4u(16)) & extension) * i32(weights[{{i}}]);
    sums.low += (values[{{i}}] & vec4u(0xffff)) * weights[{{i}}];
#end
    return sums;
}

fn tf_add(a: tf_Sums, b: tf_Sums) -> tf_Sums {
    let low = a.low + b.low;
    return tf_Sums(a.high + b.high + vec4i(low >> vec4u(16)), low & vec4u(0xffff), a.top, a.seen | b.seen);
}

// Rounds down to the scale of a larger exponent.
fn tf_rescale(sums: tf_Sums, top: vec4u) -> tf_Sums {
    let shift = top - sums.top;
    let short = min(shift, vec4u(16));
    let low = (bitcast<vec4u>(sums.high) << (16u - short)) | (sums.low >> short);
    let far = sums.high >> min(shift - short, vec4u(31));
    let is_far = shift > vec4u(16);
    let high = select(sums.high >> short, far >> vec4u(16), is_far);
    return tf_Sums(high, select(low, bitcast<vec4u>(far), is_far) & vec4u(0xffff), top, sums.seen);
}

// Taps are aligned to the largest and cut four bits below its last. The running sum moves four bits at a time.
fn $weigh_floats(taps: array<vec4u, 4>, weights: vec4u, sums: tf_Sums) -> tf_Sums {
    const is_half = {{channel_bytes}} == 2;
    var power = vec4u(select(1u, 113u, is_half));
    var seen = vec4u();
#for i in 4
    let exponent_{{i}} = (taps[{{i}}] >> vec4u(23)) & vec4u(0xff);
    power = max(power, exponent_{{i}});
#end
    var aligned: array<vec4u, 4>;
#for i in 4
    {
        let fraction = taps[{{i}}] & vec4u(0x7fffff);
        let negative = taps[{{i}}] >= vec4u(0x80000000);
        let mantissa = select(fraction | vec4u(0x800000), vec4u(), exponent_{{i}} == vec4u());
        let cut = (mantissa << vec4u(4)) >> min(power - exponent_{{i}} + select(0u, 13u, is_half), vec4u(31));
        aligned[{{i}}] = select(cut, vec4u() - cut, negative) << vec4u(3);
        let special = select(select(vec4u(1), vec4u(2), negative), vec4u(3), fraction != vec4u());
        seen |= select(vec4u(), special, exponent_{{i}} == vec4u(0xff));
        seen |= select(vec4u(), vec4u(4), !negative & vec4(weights[{{i}}] != 0u));
    }
#end
    let group = tf_add(tf_Sums(vec4i(), vec4u(), power, seen), tf_weighted(aligned, weights, true));
    let top = max(sums.top, power + ((127u - power) & vec4u(3)));
    return tf_add(tf_rescale(sums, top), tf_rescale(group, top));
}

// Linear values times 65,536, cut to a step that depends on the brightest of the four.
fn tf_srgb_group(bytes: vec4u) -> vec4u {
    let most = max(max(bytes.x, bytes.y), max(bytes.z, bytes.w));
    let passed = vec4u(vec4u(most) >= vec4u(32, 48, 64, 96)) + vec4u(vec4u(most) >= vec4u(136, 184, 248, 256));
    let linear = vec4u(tf_srgb_steps(bytes.x), tf_srgb_steps(bytes.y), tf_srgb_steps(bytes.z), tf_srgb_steps(bytes.w));
    return linear & vec4u(0xfffffffcu << dot(passed, vec4u(1)));
}

fn $round_sums(sums: tf_Sums) -> {{texel}} {
#if stores_floats
    return $round_floats(sums);
#else
#if normalizes
    let total = (sums.high << vec4u(16)) + vec4i(sums.low);
    var texel = tf_round_{{scalar}}(total);
#for c in srgb_channels
    texel[{{c}}] = bitcast<f32>((bitcast<u32>(f32(total[{{c}}]) * 0x1p-24f) + 0x1000u) & 0xffffe000u);
#end
    return texel;
#else
    let half = select(128u, 0u, {{channel_bytes}} == 4);
    return (bitcast<vec4u>(sums.high) << vec4u(8)) + ((sums.low + half) >> vec4u(8));
#end
#end
}

// Normalized integers are blended to 16 bits.

fn tf_round_u8(total: vec4i) -> vec4f {
    return tf_round_u16(total * 257);
}

fn tf_round_u16(total: vec4i) -> vec4f {
    return tf_quotient((total + 128) >> vec4u(8), 16u);
}

fn tf_round_i8(total: vec4i) -> vec4f {
    let stretched = total + (((total >> vec4u(4)) + (total >> vec4u(12)) + 4) >> vec4u(3));
    return tf_quotient(max(stretched, vec4i(-32767)), 15u);
}

fn tf_round_i16(total: vec4i) -> vec4f {
    return tf_quotient(max((total + 128) >> vec4u(8), vec4i(-32767)), 15u);
}

// To the precision of the format, with halves away from zero.
fn $round_floats(sums: tf_Sums) -> vec4f {
    const is_half = {{channel_bytes}} == 2;
    const kept = select(24, 11, is_half);
    let negative = sums.high < vec4i();
    let borrow = vec4i(sums.low != vec4u());
    let high = vec4u(select(sums.high, -sums.high - borrow, negative));
    let low = select(sums.low, (vec4u() - sums.low) & vec4u(0xffff), negative);
    let bits = select(32 - vec4i(countLeadingZeros(low)), 48 - vec4i(countLeadingZeros(high)), high != vec4u());
    let least = select(vec4i(), 128 - vec4i(sums.top), is_half);
    let dropped = vec4u(clamp(max(bits - kept, least), vec4i(), vec4i(16)));
    let rounded = (high << (16u - dropped)) + ((low + ((vec4u(1) << dropped) >> vec4u(1))) >> dropped);

    let unscaled = bitcast<vec4i>(vec4f(rounded));
    let scale = vec4i(dropped + sums.top) - (126 + 15 + kept);
    let vanishes = (rounded == vec4u()) | ((unscaled >> vec4u(23)) + scale < vec4i(1));
    let magnitude = select(bitcast<vec4u>(unscaled + (scale << vec4u(23))), vec4u(), vanishes);
    let finite = magnitude | select(vec4u(), vec4u(0x80000000), negative | ((sums.seen & vec4u(4)) == vec4u()));

    let special = sums.seen & vec4u(3);
    let infinite = select(vec4u(0x7f800000), vec4u(0xff800000), special == vec4u(2));
    let nan = vec4u(select(0x7fffffffu, 0x7fffe000u, is_half));
    return bitcast<vec4f>(select(select(infinite, nan, special == vec4u(3)), finite, special == vec4u()));
}
