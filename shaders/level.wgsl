// The mip level of a fetch, and the probes of an anisotropic one.
//
// wgpu has no level bias, and its gradients use the Euclidean length where CUDA's do not. So the shader always
// chooses the level, and a sampler only obeys.

fn $level(given: f32) -> f32 {
#if mipmapped
    var level = clamp(tf_tame(given), -64.0, 64.0);
#if !exact
    level = trunc(level * 256.0) * 0x1p-8f;
#end
    let settings = args.levels;
    return $between_levels(max(min(level + settings.x, settings.z), settings.y));
#else
    return 0.0;
#end
}

// A fetch without a level ignores the bias, but not the lower clamp.
fn $level_without_bias() -> f32 {
#if mipmapped
    return $between_levels(args.levels.y);
#else
    return 0.0;
#end
}

fn $between_levels(level: f32) -> f32 {
#if !mip_linear
    return floor(level + 0.5);
#end
#if mip_linear && !anisotropic
    return level;
#end
#if mip_linear && anisotropic
    // With anisotropy an H100 steepens the blend, in every kind of fetch.
    let ratio = args.anisotropy;
    let slope = select(select(vec2f(2.0, -128.0), vec2f(1.75, -94.5), ratio < 8.0), vec2f(1.5, -63.0), ratio < 4.0);
    let whole = floor(level);
    return whole + clamp(floor((level - whole) * 256.0 * slope.x + slope.y), 0.0, 256.0) * 0x1p-8f;
#end
}

// A fetch's two gradients, in texels.
struct tf_Steps {
    dx: vec3f,
    dy: vec3f,
    // Whether their sum and difference count towards the level.
    diagonals: bool,
}

fn $settle(x: f32) -> f32 {
    return tf_{{arithmetic}}_settle(x);
}

fn $cut(x: f32) -> f32 {
    return tf_{{arithmetic}}_cut(x);
}

fn $in_texels(gradient: vec3f, size: vec3f) -> vec3f {
    var texels = vec3f();
#for axis in gradient_axes
    let finite_{{axis}} = clamp(tf_tame(gradient[{{axis}}]), -0x1p40f, 0x1p40f);
    texels[{{axis}}] = tf_{{arithmetic}}_in_texels(finite_{{axis}}, size[{{axis}}]);
#end
    return texels;
}

fn $sample_gradients(point: vec3f, layer: u32, dx: vec3f, dy: vec3f) -> {{texel}} {
#if has_z && cuda
    // In 3D they reach the texture unit as neighbouring points.
    let along_x = tf_tame_point(point + dx) - point;
    let along_y = tf_tame_point(point + dy) - point;
#else
    let along_x = dx;
    let along_y = dy;
#end
    let scale = args.gradient_scale;
    return $sample_steps(point, layer, tf_Steps($in_texels(along_x, scale), $in_texels(along_y, scale), true));
}

// The largest part, plus shares of the other two.
fn $rough_length(vector: vec3f, shares: vec3f) -> f32 {
    let v = abs(vector);
#if has_third_gradient
    let upper = max(v.x, v.y);
    let lower = min(v.x, v.y);
    let sorted = vec3f(max(upper, v.z), clamp(v.z, lower, upper), min(lower, v.z));
    let rest = tf_{{arithmetic}}_times(sorted.y, shares.y) + tf_{{arithmetic}}_times(sorted.z, shares.z);
#else
    let sorted = vec2f(max(v.x, v.y), min(v.x, v.y));
    let rest = tf_{{arithmetic}}_times(sorted.y, shares.y);
#end
    return $cut(tf_{{arithmetic}}_times(sorted.x, shares.x) + $cut(rest));
}

fn $diagonal(a: vec3f, b: vec3f) -> vec3f {
    var sum = vec3f();
#for axis in gradient_axes
    sum[{{axis}}] = tf_{{arithmetic}}_plus(a[{{axis}}], b[{{axis}}]);
#end
    return sum;
}

// The longest of the gradients and their diagonals: its x and y, and its length.
fn $longest(steps: tf_Steps) -> vec3f {
    const of_axes = vec3f(1.0, 11.0 / 32.0, 0.25);
    const of_diagonals = of_axes * (11.0 / 16.0);
    let axis = tf_longer($measured(steps.dx, of_axes), $measured(steps.dy, of_axes));
    let sum = $measured($diagonal(steps.dx, steps.dy), of_diagonals);
    let diagonal = tf_longer(sum, $measured($diagonal(steps.dx, -steps.dy), of_diagonals));
    return select(axis, tf_longer(axis, diagonal), steps.diagonals);
}

fn $measured(vector: vec3f, shares: vec3f) -> vec3f {
    return vec3f(vector.xy, $rough_length(vector, shares));
}

fn tf_longer(a: vec3f, b: vec3f) -> vec3f {
    return vec3f(select(a.xy, b.xy, b.z > a.z), max(a.z, b.z));
}

fn $sample_steps(point: vec3f, layer: u32, steps: tf_Steps) -> {{texel}} {
#if probes
    return $sample_probes(point, layer, steps);
#else
    return $sample(point, layer, $level(tf_{{arithmetic}}_log2($longest(steps).z)));
#end
}

fn $product(a: vec2f, b: vec2f) -> vec2f {
    return vec2f($settle(a.x * b.x), $settle(a.y * b.y));
}

fn $ratio(a: f32, b: f32) -> f32 {
    return $settle(a * tf_{{arithmetic}}_reciprocal(b));
}

// Takes the level from the short side of the footprint, and averages pairs of probes along the long one.
fn $sample_probes(point: vec3f, layer: u32, steps: tf_Steps) -> vec4f {
    let longest = $longest(steps);
    let major = max(longest.z, 0x1p-40f);
    let area = abs($settle(steps.dx.x * steps.dy.y) - $settle(steps.dx.y * steps.dy.x));
    let minor = min(max($ratio(area, major), $ratio(major, args.anisotropy)), major);
    let level = $level(tf_{{arithmetic}}_log2(minor));
    let count = min($ratio(major, max(minor, 1.0)), 16.0);
    // A footprint with a part through the cube may have no direction on the face.
    if count <= 1.0 || max(abs(longest.x), abs(longest.y)) < 0x1p-40f {
        return $sample(point, layer, level);
    }

    // 2^level, by a parabola between whole levels.
    let part = level - floor(level);
    let spacing = f32(1u << u32(level)) * $settle(1.0 + $settle(part * $settle(0.65625 + 0.34375 * part)));
    let unit = tf_{{arithmetic}}_unit(longest.xy);
    let texel_size = select(vec2f(1.0), args.inverse_size.xy, {{normalized}});
    let step = $product($product(unit, vec2f(spacing)), texel_size);
    let share = $ratio(1.0, count);
    var total = vec4f();
    for (var probe = 0u; probe < 16u && f32(probe / 2u) < 0.5 * count; probe++) {
        let pair = f32(probe / 2u);
        let place = select(pair + 0.5, 1.0 - share, count <= 2.0) * select(1.0, -1.0, probe % 2u == 0u);
        let weight = select($settle(min(0.5 * count - pair, 1.0) * share), 0.5, count <= 2.0);
        let texel = $sample(point + vec3f($product(step, vec2f(place)), 0.0), layer, level) * weight;
#if cuda
        // Comparing the bits keeps the product from being fused with the sum.
        total += select(texel, vec4f(), (bitcast<vec4u>(texel) & vec4u(0x7f800000)) == vec4u());
#else
        total += texel;
#end
    }
    return total;
}
