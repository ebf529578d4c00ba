// One tap of a fetch: its index goes through the address modes, and its bits through the read mode.

// Where a tap is read. If it is not `inside`, that is somewhere harmless and the border takes its place.
struct tf_Place {
    at: vec3u,
    inside: bool,
}

fn $place(index: vec3i, layer: u32, level: u32) -> tf_Place {
    let size = vec3i($size(level));
#if seamless
    return tf_Place(tf_across_edge(index.xy, layer, size.x), true);
#else
    var at = vec3i(tf_index_{{mode_x}}(index.x, size.x), 0, i32(layer));
#if has_y
    at.y = tf_index_{{mode_y}}(index.y, size.y);
#end
#if has_z
    at.z = tf_index_{{mode_z}}(index.z, size.z);
#end
#if has_outside
    return tf_Place(vec3u(at), !any((at != index) & {{border_axes}}));
#else
    return tf_Place(vec3u(at), true);
#end
#end
}

// An index past the last layer reads the last, and so does a negative one.
fn $layer(layer: i32) -> u32 {
#if stacked
    return min(u32(layer), args.size.z - 1u);
#else
    return 0u;
#end
}

fn $border_bits() -> vec4u {
#if has_border
    return args.border;
#else
    return vec4u();
#end
}

fn $tap_bits(index: vec3i, layer: u32, level: u32) -> vec4u {
    let place = $place(index, layer, level);
    return select($border_bits(), $get(place.at, level), place.inside);
}

fn $tap(index: vec3i, layer: u32, level: u32) -> {{texel}} {
#if converted
    let place = $place(index, layer, level);
    return select($convert($border_bits()), $load_texel(place.at, level), place.inside);
#else
    return $convert($tap_bits(index, layer, level));
#end
}

// Floats, or integers extended to 32 bits.
fn $convert(bits: vec4u) -> {{texel}} {
#if normalizes
    var texel = tf_normalize_{{scalar}}(bits);
#for c in srgb_channels
    texel[{{c}}] = tf_srgb_decode(bits[{{c}}]);
#end
    return texel;
#else
    return {{texel}}(tf_from_{{scalar}}(bits));
#end
}

// Channels that the format lacks are 0, alpha too.
fn $visible(texel: {{texel}}) -> {{texel}} {
    return select({{texel}}(), texel, vec4u(0, 1, 2, 3) < vec4u({{visible_channels}}));
}

fn $result(texel: {{texel}}) -> {{value}} {
    return vec4<{{lane}}>($visible(texel)).{{swizzle}};
}
