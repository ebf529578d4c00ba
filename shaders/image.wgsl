// OpenCL's image functions, over the same taps and stores as CUDA's textures and surfaces.

// The stored channels as r, g, b and a.
fn $components(stored: {{texel}}) -> {{texel}} {
    let texel = $visible(stored);
    return {{texel}}({{components}});
}

fn $image_sample(at: {{float_coordinate}}) -> {{texel}} {
    let layer = $layer(i32(clamp(round(tf_tame(f32({{layer}}))), 0.0, 0x1p20f)));
    return $components($sample(vec3f({{axes}}), layer, 0.0));
}

fn $image_load(at: {{int_coordinate}}) -> {{texel}} {
    return $components($tap(vec3i({{axes}}), $layer(max({{layer}}, 0)), 0u));
}

fn $image_store(at: {{int_coordinate}}, bits: vec4u) {
    let index = vec3u(vec3i({{axes}}) + vec3i(0, 0, {{layer}}));
    if all(index < args.size) {
        $put(index, bits);
    }
}

fn $read_imagef_sampled(at: {{float_coordinate}}) -> vec4f {
    return vec4f($image_sample(at));
}

fn $read_imagef(at: {{int_coordinate}}) -> vec4f {
    return vec4f($image_load(at));
}

fn $read_imagei_sampled(at: {{float_coordinate}}) -> vec4i {
    return vec4i($image_sample(at));
}

fn $read_imagei(at: {{int_coordinate}}) -> vec4i {
    return vec4i($image_load(at));
}

fn $read_imageui_sampled(at: {{float_coordinate}}) -> vec4u {
    return vec4u($image_sample(at));
}

fn $read_imageui(at: {{int_coordinate}}) -> vec4u {
    return vec4u($image_load(at));
}

// Writes round to even and saturate.

fn $write_imagef(at: {{int_coordinate}}, colour: vec4f) {
#if normalizes
    var value = vec4f(tf_tame_point(colour.xyz), tf_tame(colour.w)).{{stored_order}};
#if srgb
    value = vec4f(tf_srgb_encode(value.xyz), value.w);
#end
    let range = tf_range_{{scalar}};
    let steps = clamp(round(clamp(value, vec4f(-2.0), vec4f(2.0)) * f32(range.y)), vec4f(f32(range.x)), vec4f(f32(range.y)));
    $image_store(at, $integer_bits(vec4i(steps)));
#else
    $image_store(at, tf_to_{{scalar}}(colour.{{stored_order}}));
#end
}

fn $write_imagei(at: {{int_coordinate}}, colour: vec4i) {
    let range = tf_range_{{scalar}};
    $image_store(at, $integer_bits(clamp(colour.{{stored_order}}, vec4i(range.x), vec4i(range.y))));
}

fn $write_imageui(at: {{int_coordinate}}, colour: vec4u) {
    const most = 0xffffffffu >> (32 - 8 * {{channel_bytes}});
    $image_store(at, min(colour.{{stored_order}}, vec4u(most)));
}

fn $integer_bits(value: vec4i) -> vec4u {
    return vec4u(value) & vec4u(0xffffffffu >> (32 - 8 * {{channel_bytes}}));
}

const tf_range_u8 = vec2i(0, 255);
const tf_range_i8 = vec2i(-128, 127);
const tf_range_u16 = vec2i(0, 65535);
const tf_range_i16 = vec2i(-32768, 32767);
const tf_range_u32 = vec2i(0, 0x7fffffff);
const tf_range_i32 = vec2i(-0x80000000, 0x7fffffff);

fn $get_image_width() -> i32 {
    return i32(args.size.x);
}

fn $get_image_height() -> i32 {
    return i32(args.size.y);
}

fn $get_image_depth() -> i32 {
    return i32(args.size.z);
}

fn $get_image_array_size() -> i32 {
    return i32(args.size.z);
}

fn $get_image_channel_order() -> i32 {
    return {{channel_order}};
}

fn $get_image_channel_data_type() -> i32 {
    return {{channel_type}};
}

fn $get_image_dim() -> {{dimensions}} {
    return vec4i(vec3i(args.size), 0).{{dimension_swizzle}};
}
