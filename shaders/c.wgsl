// What compiled C needs beyond WGSL's own operators.

// The top bit of the kernel's number is never set, which no compiler can know.
fn tf_unknown_zero() -> u32 {
    return tf_args.kernel >> 31u;
}

// A driver may take an infinity or a NaN that it can see for code that is never reached.
fn tf_float(bits: u32) -> f32 {
    return bitcast<f32>(bits ^ tf_unknown_zero());
}

fn tf_double(bits: vec2u) -> vec2u {
    return vec2u(bits.x ^ tf_unknown_zero(), bits.y);
}

// Here two of `^` could cancel.
fn tf_opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) | tf_unknown_zero());
}

fn tf_opaque_double(x: vec2u) -> vec2u {
    return vec2u(x.x | tf_unknown_zero(), x.y);
}

// A software driver rounds the product. As doubles, it is exact.
fn tf_fma(a: f32, b: f32, c: f32) -> f32 {
#if software
    return tf_f64_to_f32(tf_double_add(tf_double_mul(tf_f32_to_f64(a), tf_f32_to_f64(b)), tf_f32_to_f64(c)));
#else
    return fma(a, b, c);
#end
}

// A GPU's quotient may be two places off, which would make `(int)(a / b)` another number. One step on the exact rest
// rounds it right. Where there is no finite rest, the quotient stands. A CPU divides exactly.
fn tf_divide(a: f32, b: f32) -> f32 {
#if software
    return a / b;
#else
    let quotient = tf_opaque(a / b);
    return tf_refined(quotient, fma(fma(-quotient, b, a), 1.0 / b, quotient));
#end
}

fn tf_root(x: f32) -> f32 {
#if software
    return sqrt(x);
#else
    let root = tf_opaque(sqrt(x));
    return tf_refined(root, fma(fma(-root, root, x), 0.5 * inverseSqrt(x), root));
#end
}

// The test fails for a zero, an infinity and a NaN, which are right already.
fn tf_refined(first: f32, refined: f32) -> f32 {
#if fast_math
    return select(first, refined, (bitcast<u32>(refined - first) << 1u) < (bitcast<u32>(first) << 1u));
#else
    return select(first, refined, abs(refined - first) < abs(first));
#end
}

fn tf_sign_extend(x: i32) -> vec2u {
    return vec2u(vec2i(x, x >> 31u));
}

// In memory, a pointer is 44 bits of offset under the number of its object.

fn tf_pointer(object: i32, offset: vec2u) -> vec2u {
    return vec2u(offset.x, (offset.y & 0xfffu) | (u32(object) << 12u));
}

fn tf_object_of(pointer: vec2u) -> i32 {
    return i32(pointer.y >> 12u);
}

fn tf_offset_of(pointer: vec2u) -> vec2u {
    return vec2u(pointer.x, u32(extractBits(i32(pointer.y), 0u, 12u)));
}

// Whether any invocation of the workgroup votes yes. Each vote has its own number, so that none needs clearing.

var<workgroup> tf_last_yes: atomic<u32>;
var<private> tf_votes: u32;

fn tf_vote(yes: bool) -> bool {
    tf_votes++;
    if yes {
        atomicStore(&tf_last_yes, tf_votes);
    }
    return workgroupUniformLoad(&tf_last_yes) == tf_votes;
}
