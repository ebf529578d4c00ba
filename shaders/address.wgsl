// From a coordinate to texel indexes and weights.
//
// The "stepped" rule is the H100's: positions in fixed point, with 8 fraction bits. The "exact" rule keeps floats, as
// OpenCL's formulas do. Both bring a position within one period of the texture, so no index needs a division.

// The first of the two texels to blend along each axis, and the weight of the second.
struct tf_Footprint {
    first: vec3i,
    fraction: vec3f,
}

// The texture unit takes NaN and denormals for 0. Comparisons are not to be trusted with them.
fn tf_tame(x: f32) -> f32 {
    let magnitude = bitcast<u32>(x) & 0x7fffffffu;
    return select(x, 0.0, magnitude - 0x00800000u > 0x7f000000u);
}

fn tf_tame_point(point: vec3f) -> vec3f {
    return vec3f(tf_tame(point.x), tf_tame(point.y), tf_tame(point.z));
}

// A normalized coordinate that reads the same texels as `u`, between -2 and 2.

fn tf_reduce_clamp(u: f32) -> f32 {
    return clamp(u, -1.0, 2.0);
}

fn tf_reduce_wrap(u: f32) -> f32 {
    let finite = clamp(u, -0x1p24f, 0x1p24f);
    return finite - 2.0 * trunc(finite * 0.5);
}

fn tf_reduce_mirror(u: f32) -> f32 {
    return tf_reduce_wrap(u);
}

fn $reduce(point: vec3f) -> vec3f {
    let u = tf_tame_point(point);
    return vec3f(tf_reduce_{{mode_x}}(u.x), tf_reduce_{{mode_y}}(u.y), tf_reduce_{{mode_z}}(u.z));
}

// The index that is read for `i`, which wrap and mirror find at most one texel outside their period.

fn tf_index_clamp(i: i32, size: i32) -> i32 {
    return clamp(i, 0, size - 1);
}

fn tf_index_wrap(i: i32, size: i32) -> i32 {
    return select(select(i, 0, i >= size), size - 1, i < 0);
}

fn tf_index_mirror(i: i32, size: i32) -> i32 {
    return clamp(min(i, 2 * size - 1 - i), 0, size - 1);
}

// The bits of one period, in a normalized coordinate with 23 fraction bits.

const tf_period_clamp = -1i;
const tf_period_wrap = 0x7fffffi;
const tf_period_mirror = 0xffffffi;

fn $size(level: u32) -> vec3u {
#if mipmapped && has_z
    return max(args.size >> vec3u(level), vec3u(1));
#end
#if mipmapped && !has_z
    return vec3u(max(args.size.xy >> vec2u(level), vec2u(1)), args.size.z);
#end
#if !mipmapped
    return args.size;
#end
}

// The position in 512ths of a texel, rounded down.
fn $stepped(point: vec3f, level: u32) -> vec3i {
#if normalized
    let size = $size(level);
    let period = vec3i(tf_period_{{mode_x}}, tf_period_{{mode_y}}, tf_period_{{mode_z}});
    let u = vec3i(floor($reduce(point) * 0x1p23f)) & period & $kept_bits(size);
    // u × size / 2^14, which is too long for one product.
    return (u >> vec3u(14)) * vec3i(size) + vec3i(((vec3u(u) & vec3u(0x3fff)) * size) >> vec3u(14));
#else
    return vec3i(floor(clamp(tf_tame_point(point), vec3f(-2.0), vec3f(0x1p20f)) * 512.0));
#end
}

// The H100 keeps 21 fraction bits of a normalized coordinate, and one or two more in a large texture.
fn $kept_bits(size: vec3u) -> vec3i {
    let longer = max(size.x, size.y);
    var extra = vec3u(u32(longer > 8192u) + u32(longer > select(65536u, 16384u, {{mipmapped}} || {{stacked}})));
#if has_z
    let along_z = u32(size.z > 2300u);
    extra = vec3u(max(extra.xy, vec2u(along_z)), along_z);
#end
    return vec3i(-4) >> extra;
}

fn $nearest_stepped(point: vec3f, level: u32) -> vec3i {
#if normalized
    return $stepped(point, level) >> vec3u(9);
#else
    return $nearest_exact(point, level);
#end
}

fn $footprint_stepped(point: vec3f, level: u32) -> tf_Footprint {
#if !normalized && !has_outside && !cuda
    // All that lies below 0 reads the first texel, and `max` drops a NaN.
    let stepped = vec3i(min(max(point, vec3f()), vec3f(0x1p20f)) * 512.0);
#else
    let stepped = $stepped(point, level);
#end
    let steps = (stepped - vec3i(255)) >> vec3u(1);
    return tf_Footprint(steps >> vec3u(8), vec3f(steps & vec3i(255)) * 0x1p-8f);
}

fn tf_fold_clamp(u: f32) -> f32 {
    return u;
}

fn tf_fold_wrap(u: f32) -> f32 {
    return u - floor(u);
}

fn tf_fold_mirror(u: f32) -> f32 {
    return abs(u - 2.0 * round(0.5 * u));
}

// The position in texels.
fn $exact(point: vec3f, level: u32) -> vec3f {
#if normalized
    let u = $reduce(point);
    return vec3f(tf_fold_{{mode_x}}(u.x), tf_fold_{{mode_y}}(u.y), tf_fold_{{mode_z}}(u.z)) * vec3f($size(level));
#else
    return clamp(tf_tame_point(point), vec3f(-2.0), vec3f(0x1p20f));
#end
}

fn $nearest_exact(point: vec3f, level: u32) -> vec3i {
    return vec3i(floor($exact(point, level)));
}

fn $footprint_exact(point: vec3f, level: u32) -> tf_Footprint {
    let position = $exact(point, level) - 0.5;
    let first = floor(position);
    return tf_Footprint(vec3i(first), position - first);
}
