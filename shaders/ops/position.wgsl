// Where in the input an output pixel lies: by a matrix, or by a field of coordinates.
//
// An f32 keeps only 10 fraction bits of a position near 8,192, which would show in 16-bit data. So a position is a whole
// number and a fraction, each of its own precision.

struct Position {
    whole: vec3i,
    fraction: vec3f,
}

const FAR = 0x1p29f;

#if has_matrix
// Each column of the matrix three times: roughly, and in units of 2^-23 as an integer that wraps and a small rest.
struct Mapping {
    rough: array<vec4f, 4>,
    wrapping: array<vec4u, 4>,
    rest: array<vec4f, 4>,
    // The units to the next pixel of a run, and to an invocation's next run along x and along y.
    steps: array<vec3i, 3>,
}

// The sum of `whole` and `units` of 2^-23.
struct Fixed {
    whole: vec3i,
    units: vec3i,
}

var<uniform> mapping: Mapping;

fn times(columns: array<vec4f, 4>, p: vec3f) -> vec4f {
    return fma(columns[0], p.xxxx, fma(columns[1], p.yyyy, fma(columns[2], p.zzzz, columns[3])));
}

// Guesses the whole number. What the guess misses is small, so the integers give it exactly, although they wrap.
fn mapped(in_tile: vec3i) -> Fixed {
    let at = vec3u(in_tile + tile_corner);
    let point = vec3f(vec3i(at));
    let columns = mapping.wrapping;
    let rests = times(mapping.rest, point);
    let carried = vec4u(vec4i(round(rests)));
    let wrapped = columns[0] * at.x + columns[1] * at.y + columns[2] * at.z + columns[3] + carried;
    let rough = times(mapping.rough, point).xyz;
#if divides
    // The divisor's error grows with the position, so it comes in units that are 128 times finer.
    let rest = rests - round(rests);
    let units = i32(wrapped.w) >> 7u;
    let fraction = (f32(wrapped.w & 127u) + rest.w) * 0x1p-7f;
    let divisor = (f32(i32(wrapped.w)) + rest.w) * 0x1p-30f;
    let inverse = select(1.0 / divisor, 0.0, divisor == 0.0);
    let guess = vec3i(select(clamp(rough * inverse, vec3f(-FAR), vec3f(FAR)), vec3f(-FAR), divisor == 0.0));
    let missed = vec3f(vec3i(wrapped.xyz) - guess * units) + fma(vec3f(-guess), vec3f(fraction), rest.xyz);
    return Fixed(guess, vec3i(round(missed * inverse)));
#else
    let guess = vec3i(clamp(rough, vec3f(-FAR), vec3f(FAR)));
    return Fixed(guess, vec3i(wrapped.xyz) - (guess << vec3u(23)));
#end
}

fn stepped(start: Fixed, count: vec3i) -> Fixed {
    let steps = mapping.steps;
    return Fixed(start.whole, start.units + steps[0] * count.x + steps[1] * count.y + steps[2] * count.z);
}

fn split(fixed: Fixed) -> Position {
    let fraction = bitcast<vec3f>((fixed.units & vec3i(0x7fffff)) | vec3i(0x3f800000)) - 1.0;
    return Position(fixed.whole + (fixed.units >> vec3u(23)), fraction);
}

fn position(in_tile: vec3i) -> Position {
    return split(mapped(in_tile));
}
#else
var field: buffer<{{field_format}}>;

// A NaN lies far before the first pixel. Comparisons are not to be trusted with one.
fn tame(coordinates: vec3f) -> vec3f {
    let is_nan = (bitcast<vec3u>(coordinates) & vec3u(0x7fffffff)) > vec3u(0x7f800000);
    return select(clamp(coordinates, vec3f(-FAR), vec3f(FAR)), vec3f(-FAR), is_nan);
}

#if has_doubles
// The first 24 bits of an f64, and the rest. What is below 2^-60 is 0.
fn halves(bits: vec2u) -> vec2f {
    let exponent = (bits.y >> 20u) & 0x7ffu;
    let sign = bits.y & 0x80000000u;
    let mantissa = ((bits.y & 0xfffffu) << 3u) | (bits.x >> 29u);
    let high = bitcast<f32>(sign | (min(exponent - 896u, select(254u, 255u, exponent == 0x7ffu)) << 23u) | mantissa);
    let low = f32(bits.x & 0x1fffffffu) * bitcast<f32>(sign | ((exponent - 948u) << 23u));
    return select(vec2f(high, select(low, 0.0, exponent > 1051u)), vec2f(), exponent < 963u);
}

fn position(at: vec3i) -> Position {
    var high = vec3f();
    var low = vec3f();
#for i in rank
    let halves_{{i}} = halves(load_inside(field, at.x * {{rank}} + {{i}}, at.y, at.z));
    high[{{i}}] = halves_{{i}}.x;
    low[{{i}}] = halves_{{i}}.y;
#end
    let whole = floor(tame(high));
    let rest = tame(high) - whole + low;
    return Position(vec3i(whole) + vec3i(floor(rest)), rest - floor(rest));
}
#else
fn position(at: vec3i) -> Position {
    let coordinates = tame(vec3f(load_inside(field, at.x, at.y, at.z){{field_padding}}));
    return Position(vec3i(floor(coordinates)), coordinates - floor(coordinates));
}
#end
#end
