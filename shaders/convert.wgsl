// Conversions between bytes, the bits of each channel, and values.
//
// "Packed" is up to 16 bytes as they lie in memory. "Bits" has one channel in each lane, zero-extended.

fn tf_unpack_1(packed: vec4u) -> vec4u {
    return (vec4u(packed.x) >> vec4u(0, 8, 16, 24)) & vec4u(0xff);
}

fn tf_unpack_2(packed: vec4u) -> vec4u {
    return (packed.xxyy >> vec4u(0, 16, 0, 16)) & vec4u(0xffff);
}

fn tf_unpack_4(packed: vec4u) -> vec4u {
    return packed;
}

fn tf_pack_1(bits: vec4u) -> vec4u {
    return vec4u(bits.x | (bits.y << 8u) | (bits.z << 16u) | (bits.w << 24u), 0, 0, 0);
}

fn tf_pack_2(bits: vec4u) -> vec4u {
    return vec4u(bits.xz | (bits.yw << vec2u(16)), 0, 0);
}

fn tf_pack_4(bits: vec4u) -> vec4u {
    return bits;
}

// Bits to values.

fn tf_from_u8(bits: vec4u) -> vec4u {
    return bits;
}

fn tf_from_u16(bits: vec4u) -> vec4u {
    return bits;
}

fn tf_from_u32(bits: vec4u) -> vec4u {
    return bits;
}

fn tf_from_i8(bits: vec4u) -> vec4i {
    return bitcast<vec4i>(bits << vec4u(24)) >> vec4u(24);
}

fn tf_from_i16(bits: vec4u) -> vec4i {
    return bitcast<vec4i>(bits << vec4u(16)) >> vec4u(16);
}

fn tf_from_i32(bits: vec4u) -> vec4i {
    return bitcast<vec4i>(bits);
}

// `unpack2x16float` may flush denormals, and is undefined for infinities.
fn tf_from_f16(bits: vec4u) -> vec4f {
    let magnitude = bits & vec4u(0x7fff);
    let rebias = select(vec4u(0x38000000), vec4u(0x70000000), magnitude >= vec4u(0x7c00));
    let denormal = bitcast<vec4u>(vec4f(magnitude) * 0x1p-24f);
    let widened = select((magnitude << vec4u(13)) + rebias, denormal, magnitude < vec4u(0x400));
    return bitcast<vec4f>(widened | ((bits & vec4u(0x8000)) << vec4u(16)));
}

fn tf_from_f32(bits: vec4u) -> vec4f {
    return bitcast<vec4f>(bits);
}

// Values to bits. Integers wrap, as in C.

fn tf_to_u8(value: vec4u) -> vec4u {
    return value & vec4u(0xff);
}

fn tf_to_u16(value: vec4u) -> vec4u {
    return value & vec4u(0xffff);
}

fn tf_to_u32(value: vec4u) -> vec4u {
    return value;
}

fn tf_to_i8(value: vec4i) -> vec4u {
    return tf_to_u8(bitcast<vec4u>(value));
}

fn tf_to_i16(value: vec4i) -> vec4u {
    return tf_to_u16(bitcast<vec4u>(value));
}

fn tf_to_i32(value: vec4i) -> vec4u {
    return bitcast<vec4u>(value);
}

// Rounds to even. `pack2x16float` may round either way.
fn tf_to_f16(value: vec4f) -> vec4u {
    let bits = bitcast<vec4u>(value);
    let magnitude = bits & vec4u(0x7fffffff);
    let normal = (magnitude - vec4u(0x38000000 - 0xfff) + ((magnitude >> vec4u(13)) & vec4u(1))) >> vec4u(13);
    let denormal = vec4u(round(bitcast<vec4f>(min(magnitude, vec4u(0x38800000))) * 0x1p24f));
    let finite = select(min(normal, vec4u(0x7c00)), denormal, magnitude < vec4u(0x38800000));
    return select(finite, vec4u(0x7e00), magnitude > vec4u(0x7f800000)) | ((bits >> vec4u(16)) & vec4u(0x8000));
}

fn tf_to_f32(value: vec4f) -> vec4u {
    return bitcast<vec4u>(value);
}

// n / (2^k - 1), correctly rounded, which neither a division nor a unorm load need be. It is n / 2^k, which is exact,
// plus a small rest. A clamp, which changes nothing, keeps a compiler from folding the two products into one.
fn tf_quotient(n: vec4i, k: u32) -> vec4f {
    let exact = vec4f(n) * (1.0 / f32(1u << k));
    let is_signed = k % 2u == 1u;
    return select(saturate(exact), clamp(exact, vec4f(-1.0), vec4f(1.0)), is_signed) + vec4f(n) * tf_rest_scale(k);
}

// 1 / (2^k (2^k - 1)), as constants since a driver may fold a division less exactly.
fn tf_rest_scale(k: u32) -> f32 {
    return select(select(2.328342e-10f, 9.31351e-10f, k == 15u), select(1.5318628e-5f, 6.151575e-5f, k == 7u), k < 15u);
}

fn tf_normalize_u8(bits: vec4u) -> vec4f {
    return tf_quotient(vec4i(bits), 8u);
}

fn tf_normalize_u16(bits: vec4u) -> vec4f {
    return tf_quotient(vec4i(bits), 16u);
}

fn tf_normalize_i8(bits: vec4u) -> vec4f {
    return tf_quotient(max(tf_from_i8(bits), vec4i(-127)), 7u);
}

fn tf_normalize_i16(bits: vec4u) -> vec4f {
    return tf_quotient(max(tf_from_i16(bits), vec4i(-32767)), 15u);
}

// The bits behind what a load from a tiled form gives. Only the encodings that keep them are read in this way.

fn tf_bits_of_float32(loaded: vec4f) -> vec4u {
    return bitcast<vec4u>(loaded);
}

fn tf_bits_of_unorm8(loaded: vec4f) -> vec4u {
    return tf_small_integer(loaded * 255.0) & vec4u(0xff);
}

fn tf_bits_of_unorm16(loaded: vec4f) -> vec4u {
    return tf_small_integer(loaded * 65535.0) & vec4u(0xffff);
}

// Rounds into the low bits of a mantissa, since GPUs add much faster than they convert.
fn tf_small_integer(value: vec4f) -> vec4u {
    return bitcast<vec4u>(value + 0x1p23f);
}

// What to store in a tiled form so that it holds these bits. The store rounds to the nearest step.

fn tf_float32_of_bits(bits: vec4u) -> vec4f {
    return bitcast<vec4f>(bits);
}

fn tf_float16_of_bits(bits: vec4u) -> vec4f {
    return tf_from_f16(bits);
}

fn tf_unorm8_of_bits(bits: vec4u) -> vec4f {
    return vec4f(bits) * (1.0 / 255.0);
}

fn tf_unorm16_of_bits(bits: vec4u) -> vec4f {
    return vec4f(bits) * (1.0 / 65535.0);
}

fn tf_snorm8_of_bits(bits: vec4u) -> vec4f {
    return tf_normalize_i8(bits);
}

fn tf_snorm16_of_bits(bits: vec4u) -> vec4f {
    return tf_normalize_i16(bits);
}

// Between the value that a kernel declares and its bits.

fn $value_of(bits: vec4u) -> {{value}} {
    return tf_from_{{scalar}}(bits).{{swizzle}};
}

fn $bits_of(value: {{value}}) -> vec4u {
    return tf_to_{{scalar}}(vec4<{{lane}}>(value{{padding}}));
}
