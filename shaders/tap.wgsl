// What the optimiser puts in the place of a fetch. Taps give the bits of their values, and z is a layer in a stack.

fn $texel(x: i32, y: i32, z: i32) -> vec4u {
    return bitcast<vec4u>($components($tap(vec3i(x, y, select(z, 0, {{stacked}})), $layer(z), 0u)));
}

// The first channel of four texels of a 2D array, in the order of `tex2Dgather`.
fn $quad(x: i32, y: i32, z: i32) -> vec4u {
    return bitcast<vec4u>($gather_from(vec3i(x, y, 0), 0u));
}

// A 1D texture of up to 256 texels in workgroup memory. Entry i starts at the centre of texel i - 1, and the last
// slope is zero. A slope is the rise over half a texel, which cannot overflow.

var<workgroup> $bases: array<vec4f, 258>;
var<workgroup> $slopes: array<vec4f, 258>;

fn $fill_table(lane: i32, lanes: i32) {
    for (var entry = lane; entry <= min(i32(args.size.x), 256); entry += lanes) {
        let base = $visible($tap(vec3i(entry - 1, 0, 0), 0u, 0u));
        let next = $visible($tap(vec3i(entry, 0, 0), 0u, 0u));
        $bases[entry] = base;
        // An infinite texel stays what it is beside a finite one.
        let magnitudes = bitcast<vec4u>(base) & vec4u(0x7fffffff);
        $slopes[entry] = select(0.5 * next - 0.5 * base, next, magnitudes == vec4u(0x7f800000));
    }
    if lane == 0 {
        $slopes[257] = vec4f();
    }
}

// Adding 2^23 leaves the position in the mantissa, in the steps of 1/256 that a texture unit has.
fn $from_table(x: f32) -> vec4f {
    let size = f32(min(args.size.x, 256u));
#if normalized
    let fixed = bitcast<u32>(fma(saturate(x), size * 256.0, 0x1p23f + 128.0));
#else
    let fixed = bitcast<u32>(fma(min(max(x, 0.0), size), 256.0, 0x1p23f + 128.0));
#end
    let entry = min((fixed >> 8u) & 0x1ffu, 256u);
    let weight = bitcast<f32>((fixed & 255u) | 0x47800000u) - 65536.0;
    // A texel of weight 0 must not bring in its NaN.
    return fma(vec4f(weight), $slopes[select(entry, 257u, (fixed & 255u) == 0u)], $bases[entry]);
}
