// sRGB as an H100 decodes it, by a table.

// The linear value times 65,536.
fn tf_srgb_steps(byte: u32) -> u32 {
    return tf_table(0u, byte);
}

fn tf_srgb_decode(byte: u32) -> f32 {
    return f32(tf_srgb_steps(byte)) * 0x1p-16f;
}

fn tf_srgb_encode(linear: vec3f) -> vec3f {
    let c = saturate(linear);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c <= vec3f(0.0031308));
}
