// Filtering at one point: by a sampler, or by loads that are blended as floats. `cuda_filter.wgsl` has a third way.

// `level` has had its bias and clamps, and is whole unless levels are blended.
fn $sample(point: vec3f, layer: u32, level: f32) -> {{texel}} {
    return $sample_by_{{filter}}(point, layer, level);
}

fn $sample_by_sampler(point: vec3f, layer: u32, level: f32) -> vec4f {
#if normalized
    var u = point;
#else
    var u = point * args.inverse_size;
#end
#if repairs_coordinates
    u = $reduce(u);
#end
#if !has_y
    u.y = 0.5;
#end
    var texel = $sample_{{dimension}}(u, layer, level);
#if blends_border
    // The sampler clamps, which gives the inner taps their right proportions. Only their total weight is missing.
    let size = vec3f(args.size);
    let position = tf_tame_point(point) * select(vec3f(1.0), size, {{normalized}});
    let inner = select(vec3f(1.0), saturate(min(position + 0.5, size + 0.5 - position)), {{border_axes}});
    let weight = inner.x * inner.y * inner.z;
    texel = select(tf_mix($convert($border_bits()), texel, weight), texel, weight == 1.0);
#end
#if repairs_texels && !seamless
    if any((bitcast<vec4u>($visible(texel)) & vec4u(0x7f800000)) == vec4u(0x7f800000)) {
        texel = $sample_by_loads(point, layer, level);
    }
#end
    return texel;
}

fn $sample_2d(u: vec3f, layer: u32, level: f32) -> vec4f {
    return textureSampleLevel({{texture}}, {{sampler}}, u.xy, level);
}

fn $sample_2d_array(u: vec3f, layer: u32, level: f32) -> vec4f {
    return textureSampleLevel({{texture}}, {{sampler}}, u.xy, layer, level);
}

fn $sample_3d(u: vec3f, layer: u32, level: f32) -> vec4f {
    return textureSampleLevel({{texture}}, {{sampler}}, u, level);
}

fn $sample_cube_array(u: vec3f, layer: u32, level: f32) -> vec4f {
    let direction = tf_cube_direction(layer % 6u, vec3f(2.0 * u.xy - 1.0, 1.0));
    return textureSampleLevel({{texture}}, {{sampler}}, direction, layer / 6u, level);
}

fn $sample_by_loads(point: vec3f, layer: u32, level: f32) -> {{texel}} {
    let lower = u32(level);
    var texel = $filter_level(point, layer, lower);
#if mip_linear
    if level > f32(lower) {
        texel = tf_mix(texel, $filter_level(point, layer, lower + 1u), level - f32(lower));
    }
#end
    return texel;
}

fn $filter_level(point: vec3f, layer: u32, level: u32) -> {{texel}} {
#if linear
    let footprint = $footprint_{{linear_rule}}(point, level);
    let near = $filter_slice(footprint.first, footprint.fraction, layer, level);
#if has_z
    let far = $filter_slice(footprint.first + vec3i(0, 0, 1), footprint.fraction, layer, level);
    return tf_mix(near, far, footprint.fraction.z);
#else
    return near;
#end
#else
    return $tap($nearest_{{point_rule}}(point, level), layer, level);
#end
}

fn $filter_slice(first: vec3i, fraction: vec3f, layer: u32, level: u32) -> vec4f {
    var a = $tap(first, layer, level);
    var b = $tap(first + vec3i(1, 0, 0), layer, level);
#if has_y
    var c = $tap(first + vec3i(0, 1, 0), layer, level);
    var d = $tap(first + vec3i(1, 1, 0), layer, level);
#if seamless
    let missing = tf_missing_corner(first.xy, i32($size(level).x));
    let others = select(vec4f(1.0 / 3.0), vec4f(), missing);
    let mean = a * others.x + b * others.y + c * others.z + d * others.w;
    a = select(a, mean, missing.x);
    b = select(b, mean, missing.y);
    c = select(c, mean, missing.z);
    d = select(d, mean, missing.w);
#end
    return tf_mix(tf_mix(a, b, fraction.x), tf_mix(c, d, fraction.x), fraction.y);
#else
    return tf_mix(a, b, fraction.x);
#end
}

// A tap of weight 0 must not bring in its NaN, and equal taps must give their own value.
fn tf_mix(a: vec4f, b: vec4f, t: f32) -> vec4f {
    return select(a * (1.0 - t) + b * t, a, (bitcast<vec4u>(a) == bitcast<vec4u>(b)) | vec4(t == 0.0));
}

// One channel of the four texels that a linear filter would blend, in the order of `tex2Dgather`.
fn $gather(point: vec3f, channel: u32) -> {{texel}} {
    return $gather_from($footprint_stepped(point, 0u).first, channel);
}

fn $gather_from(first: vec3i, channel: u32) -> {{texel}} {
#if has_sampler
    // Aimed at the corner that the four share, so that no rounding in the sampler can pick others.
    let corner = (vec2f(first.xy) + 1.0) * args.inverse_size.xy;
    var loaded = vec4<{{tile_lane}}>();
    switch channel {
#for c in channels
        case {{c}}u {
            loaded = textureGather({{c}}, {{texture}}, {{sampler}}, corner);
        }
#end
        default {}
    }
#if converted
    var four = loaded;
#else
    var four = $convert($bits_of_loaded(loaded));
#end
#if has_border
    let border = $convert($border_bits())[min(channel, 3u)];
#for i in 4
    four[{{i}}] = select(border, four[{{i}}], $place(first + tf_gathered({{i}}), 0u, 0u).inside);
#end
#end
#else
    var four = {{texel}}();
#for i in 4
    four[{{i}}] = $gathered_tap(first + tf_gathered({{i}}))[min(channel, 3u)];
#end
#end
    return select({{texel}}(), four, channel < {{visible_channels}}u);
}

fn tf_gathered(i: i32) -> vec3i {
    return vec3i(i32(i == 1 || i == 2), i32(i < 2), 0);
}

fn $gathered_tap(index: vec3i) -> {{texel}} {
#if cuda
    return $round_sums($weigh_one($tap_bits(index, 0u, 0u), 256u, tf_Sums()));
#else
    return $tap(index, 0u, 0u);
#end
}
