// Interpolates the input at a position for each output pixel.
//
// An invocation has several runs, a workgroup apart, and stores none before it has read for all.

const GROUP = vec3i({{group_x}}, {{group_y}}, 1);
const RUNS = vec3i({{runs_x}}, {{runs_y}}, 1);
const SPACING = GROUP * vec3i(RUN, 1, 1);
const TILE = SPACING * RUNS;

// The first of the taps along each axis, and how far the position lies past the pixel at or below it.
struct Footprint {
    first: vec3i,
    fraction: vec3f,
}

fn footprint(position: Position, in_tile: vec3i) -> Footprint {
    var first = position.whole - BEFORE + select(vec3i(), vec3i(position.fraction >= vec3f(0.5)), {{nearest}});
#if !has_z
    first.z = in_tile.z + frame.tile_corner.z;
#end
    return Footprint(first, position.fraction);
}

#if fetches
fn sample(at: Footprint) -> Value {
    let point = (vec3f(at.first) + at.fraction + 0.5) / vec3f(frame.input_size);
#if has_z
    return tex3D(input, point.x, point.y, point.z) * {{full_scale}};
#else
    return tex2D(input, point.x, point.y) * {{full_scale}};
#end
}
#else
fn from_input(index: vec3i) -> Value {
#if has_z
    return read(vec3i(in_block(index.x, 0), in_block(index.y, 1), in_block(index.z, 2)));
#else
    return read(vec3i(in_block(index.x, 0), in_block(index.y, 1), index.z - frame.block_corner.z));
#end
}

#if has_window
// The part of the input around the middle of the workgroup's tile. Each pixel is addressed and converted once, and the
// scattered taps are then read from fast memory. An odd pitch spreads a column over its banks.
const WINDOW = vec2i({{window_columns}} * 16, {{window_rows}} * GROUP.x * GROUP.y / 16);
const PITCH = WINDOW.x + 1;
var<workgroup> window: array<Value, PITCH * WINDOW.y>;
var<private> window_corner: vec3i;

fn fill_window(tile: vec3i, lane: i32) {
    let middle = min(tile + TILE / 2, vec3i(extent(output)) - 1);
    window_corner = footprint(position(middle), middle).first + vec3i((TAPS - WINDOW) / 2, 0);
#for y in window_rows
#for x in window_columns
    let cell_{{x}}_{{y}} = vec2i(lane % 16 + {{x}} * 16, lane / 16 + {{y}} * GROUP.x * GROUP.y / 16);
    let value_{{x}}_{{y}} = from_input(window_corner + vec3i(cell_{{x}}_{{y}}, 0));
#end
#end
#for y in window_rows
#for x in window_columns
    window[cell_{{x}}_{{y}}.y * PITCH + cell_{{x}}_{{y}}.x] = value_{{x}}_{{y}};
#end
#end
    workgroupBarrier();
}

fn is_in_window(at: Footprint) -> bool {
    return all(vec2u(at.first.xy - window_corner.xy) <= vec2u(WINDOW - TAPS));
}
#end

// `from_window` is a constant at each call.
fn tap(first: vec3i, offset: vec3i, from_window: bool) -> Value {
#if has_window
    if from_window {
        let cell = vec2u(first.xy - window_corner.xy);
        let start = min(cell.y * u32(PITCH) + cell.x, u32((WINDOW.y - TAPS) * PITCH + WINDOW.x - TAPS));
        return window[start + u32(offset.y * PITCH + offset.x)];
    }
#end
    return from_input(first + offset);
}

fn sample_row(at: Footprint, y: i32, z: i32, from_window: bool) -> Value {
    return blend(array(
#for x in taps
        tap(at.first, vec3i({{x}}, y, z), from_window),
#end
    ), at.fraction.x);
}

fn sample_slice(at: Footprint, z: i32, from_window: bool) -> Value {
    return blend(array(
#for y in taps
        sample_row(at, {{y}}, z, from_window),
#end
    ), at.fraction.y);
}

fn sample(at: Footprint) -> Value {
#if has_window
    if is_in_window(at) {
        return sample_slice(at, 0, true);
    }
#end
#if has_z
    return blend(array(
#for z in taps
        sample_slice(at, {{z}}, false),
#end
    ), at.fraction.z);
#else
    return sample_slice(at, 0, false);
#end
}
#end

#if is_partial
// The input is seen one part at a time, and each launch writes the pixels whose first tap lies in its own.
var<uniform> part_corner: vec3i;
var<uniform> part_size: vec3u;

fn is_in_part(at: Footprint) -> bool {
    let first = vec3i(address(at.first.x, 0), address(at.first.y, 1), address(at.first.z, 2));
    return all(vec3u(clamp(first, vec3i(), frame.input_size - 1) - part_corner) < part_size);
}
#end

// The place of an invocation's pixel in its run, and of the run along x and y.
fn count_of(pixel: i32) -> vec3i {
    return vec3i(pixel % RUN, pixel / RUN % RUNS.x, pixel / RUN / RUNS.x);
}

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
#if steps
    // Steps round, so they start at the same pixels of the whole output however that is cut up.
    let tile = vec3i(group) * TILE - frame.tile_corner % TILE;
#else
    let tile = vec3i(group) * TILE;
#end
    let first = tile + vec3i(lane) * vec3i(RUN, 1, 0);
#if steps
    let start = mapped(first);
#end
#for i in pixels
    let count_{{i}} = count_of({{i}});
    let at_{{i}} = first + vec3i(count_{{i}}.x, 0, 0) + vec3i(count_{{i}}.yz, 0) * SPACING;
#if steps
    let footprint_{{i}} = footprint(split(stepped(start, count_{{i}})), at_{{i}});
#else
    let footprint_{{i}} = footprint(position(at_{{i}}), at_{{i}});
#end
#end
#if has_window
    fill_window(tile, i32(lane.y) * GROUP.x + i32(lane.x));
#end
    var runs: array<Run, RUNS.x * RUNS.y>;
    var corners: array<vec3i, RUNS.x * RUNS.y>;
#for i in pixels
    runs[{{i}} / RUN][{{i}} % RUN] = sample(footprint_{{i}});
    corners[{{i}} / RUN] = at_{{i}} - vec3i({{i}} % RUN, 0, 0);
#end
#if is_partial
#for i in pixels
    if is_in_part(footprint_{{i}}) {
        write(at_{{i}}, runs[{{i}} / RUN][{{i}} % RUN]);
    }
#end
#else
#for i in runs
    write_run(corners[{{i}}], runs[{{i}}]);
#end
#end
}
