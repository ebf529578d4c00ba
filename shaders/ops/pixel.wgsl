// What all resampling shares: where a pixel lies, how it is read and written, and the weights of its neighbours.
//
// A launch fills one tile of the output from one block of the input, but counts positions in the whole of both.
// So no result depends on how the work was cut up.

var<uniform> input_size: vec3i;
var<uniform> block_corner: vec3i;
var<uniform> tile_corner: vec3i;
var<uniform> border_colour: vec4f;
var input: {{input_handle}};
var output: {{output_handle}};

alias Value = {{value}};
// The neighbours in a row that are stored together.
const RUN = {{run}};
alias Run = array<Value, RUN>;
const TAPS = {{taps}};
// The taps that lie before the pixel at or below a position.
const BEFORE = (TAPS - 1) / 2;

// The index that stands for `index` along an axis. Outside a border, it stays outside.
fn address(index: i32, axis: u32) -> i32 {
    let size = input_size[axis];
#if clamps
    return clamp(index, 0, size - 1);
#end
#if wraps
    return within_period(index, size);
#end
#if mirrors
    let folded = within_period(index, 2 * size);
    return min(folded, 2 * size - 1 - folded);
#end
#if has_border
    return index;
#end
}

// No index is below -2^30, and an unsigned remainder is the cheaper one.
fn within_period(index: i32, period: i32) -> i32 {
    let length = u32(period);
    return i32((u32(index) + (0x40000000u / length + 1u) * length) % length);
}

// The same in the block, which may run on over the far edge of an input that wraps.
fn in_block(index: i32, axis: u32) -> i32 {
#if is_whole
    return address(index, axis);
#else
    let offset = address(index, axis) - block_corner[axis];
    return offset + select(0, input_size[axis], {{wraps}} && offset < 0);
#end
}

// The same for an index that needs no address mode.
fn unaddressed(index: vec3i) -> vec3i {
#if is_whole
    return index;
#else
    return index - block_corner;
#end
}

fn is_in_block(at: vec3i) -> bool {
    let is_within = vec3u(at) < extent(input);
    return is_within.x & is_within.y & (is_within.z | !{{has_z}});
}

#if !fetches
// `at` counts in the block. `is_inside` is a constant at each call: such a pixel, if it counts at all, is in the block.
fn read(at: vec3i, is_inside: bool) -> Value {
#if reads_surface
    var value = Value({{input_surface}}read(input, at.x * {{input_bytes}}, at.y, at.z, boundary_zero));
#else
    var value = Value(load_inside(input, at.x, at.y, at.z));
#end
#if has_border
    value = select(border(), value, is_inside | is_in_block(at));
#end
    return weighed(value);
}
#end

fn border() -> Value {
#if colours_border
    return Value(border_colour.{{channels}});
#else
    return Value();
#end
}

fn weighed(given: Value) -> Value {
    var value = given;
#if multiplies_alpha
    value = Value(value.{{colours}} * value.{{alpha}}, value.{{alpha}});
#end
    return value;
}

fn finish(given: Value) -> {{stored}} {
    var value = given;
#if divides_alpha
    let alpha = value.{{alpha}};
    value = Value(value.{{colours}} * select(0.0, 1.0 / alpha, alpha > 0x1p-100f), alpha);
#end
#if rounds
    // The sum leaves the rounded integer in the low bits of a mantissa, and a store keeps only those. Without the clamp
    // before it, a driver could move that sum into the blend, and so round twice.
    let share = saturate(fma(value, Value(1.0 / {{range}}), Value(-({{lowest}}) / {{range}})));
    return bitcast<{{stored}}>(fma(share, Value({{range}}), Value(0x1.8p23f + {{lowest}})));
#else
    return value;
#end
}

// `at` counts in the tile. What lies outside that is dropped.
fn write(at: vec3i, value: Value) {
#if writes_surface
    if u32(at.z) < extent(output).z {
        {{output_surface}}write(finish(value), output, at.x * {{output_bytes}}, at.y, at.z, boundary_zero);
    }
#else
    store(output, at.x, at.y, at.z, finish(value));
#end
}

fn write_run(at: vec3i, run: Run) {
#if merges
    store4(output, at.x, at.y, at.z, finish(run[0]), finish(run[1]), finish(run[2]), finish(run[3]));
#else
#for i in run
    write(at + vec3i({{i}}, 0, 0), run[{{i}}]);
#end
#end
}

#if cubic
// The two pieces of Catmull-Rom's curve, at the distances t and 1 + t.

fn near_weight(t: f32) -> f32 {
    return fma(fma(1.5, t, -2.5), t * t, 1.0);
}

fn far_weight(t: f32) -> f32 {
    return fma(-0.5, t, 0.5) * fma(t, t, -t);
}
#end

// The weights of the taps, for a position `t` past a pixel.
fn weights(t: f32) -> vec4f {
#if cubic
    return vec4f(far_weight(t), near_weight(t), near_weight(1.0 - t), far_weight(1.0 - t));
#else
    return vec4f(1.0 - t, t, 0.0, 0.0);
#end
}

fn blend(taps: array<Value, TAPS>, t: f32) -> Value {
#if nearest
    return taps[0];
#else
#if linear && !has_nans
    var sum = fma(taps[1] - taps[0], Value(t), taps[0]);
#else
    let weight = weights(t);
    var sum = taps[0] * weight[0];
#for i in taps_after_first
    sum = fma(taps[{{i}} + 1], Value(weight[{{i}} + 1]), sum);
#end
#end
    // Taps of weight 0 must not bring in a NaN or an infinity.
    return select(sum, taps[BEFORE], {{has_nans}} && t == 0.0);
#end
}
