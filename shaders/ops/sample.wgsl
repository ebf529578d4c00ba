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
    first.z = in_tile.z + tile_corner.z;
#end
    return Footprint(first, position.fraction);
}

#if fetches
fn sample(at: Footprint) -> Value {
    let point = (vec3f(at.first) + at.fraction + 0.5) / vec3f(input_size);
#if has_z
    return tex3D(input, point.x, point.y, point.z) * {{full_scale}};
#else
    return tex2D(input, point.x, point.y) * {{full_scale}};
#end
}
#else
// The ways to a tap. Each call names one as a constant.
const BY_ADDRESS = 0u;
const INSIDE = 1u;
const FROM_WINDOW = 2u;

fn by_address(index: vec3i) -> Value {
#if has_z
    return read(vec3i(in_block(index.x, 0), in_block(index.y, 1), in_block(index.z, 2)), false);
#else
    return read(vec3i(in_block(index.x, 0), in_block(index.y, 1), unaddressed(index).z), false);
#end
}

// Whether all of its taps lie in the block, and so need no address mode.
fn is_inside(at: Footprint) -> bool {
    let is_within = vec3u(unaddressed(at.first)) < vec3u(max(vec3i(extent(input)) - TAPS + 1, vec3i()));
    return is_within.x & is_within.y & (is_within.z | !{{has_z}});
}

// Whether none of them lies in the input.
fn is_outside(at: Footprint) -> bool {
    let is_beyond = vec3u(at.first + TAPS - 1) >= vec3u(input_size + TAPS - 1);
    return is_beyond.x | is_beyond.y | (is_beyond.z & {{has_z}});
}

#if has_window
// The first pixel of the window, which lies around the middle of the workgroup's tile.
var<private> window_corner: vec3i;

fn window_pixel(cell: vec2i) -> Value {
    return by_address(window_corner + vec3i(cell, 0));
}

fn is_in_window(at: Footprint) -> bool {
    return all(vec2u(at.first.xy - window_corner.xy) <= WINDOW - TAPS);
}
#end

fn tap(first: vec3i, x: u32, y: u32, z: u32, way: u32) -> Value {
#if has_window
    if way == FROM_WINDOW {
        return from_window(first.xy - window_corner.xy, x, y);
    }
#end
    let index = first + vec3i(vec3u(x, y, z));
#if has_inner_path
    if way == INSIDE {
        return read(unaddressed(index), true);
    }
#end
    return by_address(index);
}

fn sample_row(at: Footprint, y: u32, z: u32, way: u32) -> Value {
    return blend(array(
#for x in taps
        tap(at.first, {{x}}, y, z, way),
#end
    ), at.fraction.x);
}

fn sample_slice(at: Footprint, z: u32, way: u32) -> Value {
    return blend(array(
#for y in taps
        sample_row(at, {{y}}, z, way),
#end
    ), at.fraction.y);
}

fn sample_by(at: Footprint, way: u32) -> Value {
#if has_z
    return blend(array(
#for z in taps
        sample_slice(at, {{z}}, way),
#end
    ), at.fraction.z);
#else
    return sample_slice(at, 0, way);
#end
}

fn sample(at: Footprint) -> Value {
#if has_window
    if is_in_window(at) {
        return sample_by(at, FROM_WINDOW);
    }
#end
    return sample_by(at, BY_ADDRESS);
}
#end

#if is_partial
// The input is seen one part at a time, and each launch writes the pixels whose first tap lies in its own.
var<uniform> part_corner: vec3i;
var<uniform> part_size: vec3u;

fn is_in_part(at: Footprint) -> bool {
    let first = vec3i(address(at.first.x, 0), address(at.first.y, 1), address(at.first.z, 2));
    return all(vec3u(clamp(first, vec3i(), input_size - 1) - part_corner) < part_size);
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
    let tile = vec3i(group) * TILE - tile_corner % TILE;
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
    let middle = min(tile + TILE / 2, vec3i(extent(output)) - 1);
    window_corner = footprint(position(middle), middle).first + vec3i((TAPS - vec2i(WINDOW)) / 2, 0);
    fill_window(lane.y * u32(GROUP.x) + lane.x);
#end
    var runs: array<Run, RUNS.x * RUNS.y>;
    var corners: array<vec3i, RUNS.x * RUNS.y>;
#if has_inner_path
    var are_inside = true;
#for i in pixels
    are_inside &= is_inside(footprint_{{i}});
#end
    if are_inside {
#for i in pixels
        runs[{{i}} / RUN][{{i}} % RUN] = sample_by(footprint_{{i}}, INSIDE);
#end
    } else if !({{has_border}} && !{{colours_border}}
#for i in pixels
        && is_outside(footprint_{{i}})
#end
    )
#end
    {
#for i in pixels
        runs[{{i}} / RUN][{{i}} % RUN] = sample(footprint_{{i}});
#end
    }
#for i in pixels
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
