// Resizes along x and along one other axis, which an invocation walks.
//
// It owns a few columns. It filters each input row along x once, and keeps in registers what the next output rows
// still need. Positions are exact ratios of integers.

const WALK = {{walk}};
const LANES = {{lanes}};
const COLUMNS = {{columns}};
// The input rows that are loaded together.
const BATCH = {{batch}};
alias Row = array<Value, COLUMNS>;

// Along x, and along the walk.
var<uniform> output_size: vec2i;
// The output rows of one invocation.
var<uniform> rows: i32;

// `whole`, and `rest` over twice the size of the grid that the position was given in.
struct Ratio {
    whole: i32,
    rest: i32,
}

// Where the pixel `index` of a grid of `own` pixels lies in one of `other` with the same edges. The products wrap, but
// what they leave beside the nearest pixel is small.
fn centre(index: i32, own: i32, other: i32) -> Ratio {
    let nearest = i32(floor((f32(index) + 0.5) * (f32(other) / f32(own))));
    let rest = (2 * index + 1) * other - own - nearest * 2 * own;
    return Ratio(nearest - i32(rest < 0), rest + select(0, 2 * own, rest < 0));
}

fn fraction(position: Ratio, own: i32) -> f32 {
    return f32(position.rest) * (0.5 / f32(own));
}

// The weight of an input pixel that lies `offset / (2 * size)` output pixels from one. Those are `scale` times as wide.
//
// The weights add up to at most a half, so that no sum of finite pixels overflows. Each product is exact or part of an
// `fma`, which leaves a driver nothing to round in one way here and in another there.
fn wide_weight(offset: i32, size: i32, scale: f32) -> f32 {
    let length = abs(f32(offset));
    let unit = 0.5 / f32(size);
#if cubic
    let beyond = fma(length, unit, -1.0);
    let height = select(near_weight(length * unit), far_weight(saturate(beyond)), beyond > 0.0);
#end
#if !cubic && averages
    let height = saturate(fma(fma(-length, unit, 0.5), scale, 0.5));
#end
#if !cubic && !averages
    let height = saturate(fma(-length, unit, 1.0));
#end
    return height * bitcast<f32>(0x7e000000u - (bitcast<u32>(scale) & 0x7f800000u));
}

fn mean(sum: Value, total: f32) -> Value {
    let quotient = sum * (1.0 / total);
#if has_nans
    // Rounding must not take the largest float, which often marks missing data, to infinity.
    let bits = bitcast<{{bits}}>(quotient);
    let is_infinite = (bits & {{bits}}(0x7fffffff)) == {{bits}}(0x7f800000);
    return bitcast<Value>(bits - {{bits}}(is_infinite & (bits != bitcast<{{bits}}>(sum))));
#else
    return quotient;
#end
}

fn add_weighted(sum: Value, value: Value, weight: f32) -> Value {
    return select(fma(value, Value(weight), sum), sum, {{has_nans}} && weight == 0.0);
}

fn point(x: i32, walked: i32, other: i32) -> vec3i {
    return select(vec3i(x, other, walked), vec3i(x, walked, other), WALK == 1);
}

// The invocation's first pixel in the whole output.
var<private> start: vec3i;
// The first input row of the batch.
var<private> first_row: i32;

// Runs lie a workgroup apart.
fn column_x(column: i32) -> i32 {
    return start.x + column % RUN + column / RUN * RUN * LANES;
}

fn by_address(x: i32, row: i32) -> Value {
    return read(point(in_block(x, 0), in_block(first_row + row, WALK), unaddressed(start)[3 - WALK]), false);
}

#if has_window
// The first input column of the workgroup.
var<private> window_x: i32;

fn window_pixel(cell: vec2i) -> Value {
    return by_address(window_x + cell.x, cell.y);
}
#end

#if shrinks_x
// Each row of the batch, filtered for the output's column `x`.
fn filter_column(x: i32) -> array<Value, BATCH> {
    let position = centre(x, output_size.x, input_size.x);
    let scale = f32(input_size.x) / f32(output_size.x);
    var sums: array<Value, BATCH>;
    var total = 0.0;
#if loops_over_taps
    let reach = (input_size.x * (TAPS / 2) + output_size.x - 1) / output_size.x;
    let turns = (2 * reach + {{taps_at_once}} - 1) / {{taps_at_once}};
    for (var turn = 0; turn < turns; turn++) {
#else
    const reach = {{taps_at_once}} / 2;
    const turn = 0;
    {
#end
        // A long sum drifts less in parts.
        var parts: array<Value, BATCH>;
        var part_total = 0.0;
#for i in taps_at_once
        let offset_{{i}} = {{taps_at_once}} * turn + {{i}} + 1 - reach;
        let weight_{{i}} = wide_weight(offset_{{i}} * 2 * output_size.x - position.rest, input_size.x, scale);
        part_total += weight_{{i}};
#for row in batch
        parts[{{row}}] = add_weighted(parts[{{row}}], by_address(position.whole + offset_{{i}}, {{row}}), weight_{{i}});
#end
#end
        total += part_total;
#for row in batch
        sums[{{row}}] += parts[{{row}}];
#end
    }
#for row in batch
    sums[{{row}}] = mean(sums[{{row}}], total);
#end
    return sums;
}

var<private> filtered: array<array<Value, BATCH>, COLUMNS>;
#else
var<private> positions: array<Ratio, COLUMNS>;

fn filter_pixel(column: u32, row: u32) -> Value {
#if keeps_x
    return by_address(positions[column].whole, i32(row));
#else
    let first = positions[column].whole - BEFORE;
    return blend(array(
#for i in taps
#if has_window
        from_window(vec2i(first - window_x, 0), {{i}}, row),
#else
        by_address(first + {{i}}, i32(row)),
#end
#end
    ), fraction(positions[column], output_size.x));
#end
}

#if !has_window
var<private> filtered: array<array<Value, BATCH>, COLUMNS>;
#end
#end

fn load_batch(first: i32, lane: u32) {
    first_row = first;
#for c in columns
#if shrinks_x
    filtered[{{c}}] = filter_column(column_x({{c}}));
#else
    positions[{{c}}] = centre(column_x({{c}}), output_size.x, input_size.x);
#end
#if !shrinks_x && !has_window
#for row in batch
    filtered[{{c}}][{{row}}] = filter_pixel({{c}}, {{row}});
#end
#end
#end
#if has_window
    window_x = centre(start.x - i32(lane) * RUN, output_size.x, input_size.x).whole - BEFORE;
    fill_window(lane);
#end
}

// One row of the batch, filtered along x. From a window, that waits until here, which takes fewer registers.
fn batch_row(row: u32) -> Row {
    return Row(
#for c in columns
#if has_window
        filter_pixel({{c}}, row),
#else
        filtered[{{c}}][row],
#end
#end
    );
}

fn write_row(walked: i32, row: Row) {
#for run in runs
    write_run(point(column_x({{run}} * RUN), walked, start[3 - WALK]) - tile_corner, Run(
#for i in run
        row[{{run}} * RUN + {{i}}],
#end
    ));
#end
}

#if shrinks_walk
// Each input row adds to the few output rows around it. When it passes one, the oldest of those is complete.
fn walk(end: i32, lane: u32) {
    let size = input_size[WALK];
    let scale = f32(size) / f32(output_size.y);
    var input_row = centre(start[WALK] - TAPS / 2, output_size.y, size).whole;
    var position = centre(input_row, size, output_size.y);
    var sums: array<Row, TAPS + 1>;
    var totals: array<f32, TAPS + 1>;
#if walks_far
    // A long sum drifts less in parts. These end at the same input rows however the output is cut up.
    var settled: array<Row, TAPS + 1>;
    var settled_totals: array<f32, TAPS + 1>;
#end
    while position.whole - BEFORE < end {
        load_batch(input_row, lane);
        input_row += BATCH;
#for row in batch
#if walks_far
        if ((first_row + {{row}}) & 255) == 0 {
#for i in taps
            settled_totals[{{i}}] += totals[{{i}}];
            totals[{{i}}] = 0.0;
#for c in columns
            settled[{{i}}][{{c}}] += sums[{{i}}][{{c}}];
#end
            sums[{{i}}] = Row();
#end
        }
#end
        let row_{{row}} = batch_row({{row}});
#for i in taps
        let weight_{{row}}_{{i}} = wide_weight(({{i}} - BEFORE) * 2 * size - position.rest, size, scale);
        totals[{{i}}] += weight_{{row}}_{{i}};
#for c in columns
        sums[{{i}}][{{c}}] = add_weighted(sums[{{i}}][{{c}}], row_{{row}}[{{c}}], weight_{{row}}_{{i}});
#end
#end
        position.rest += 2 * output_size.y;
        if position.rest >= 2 * size {
            let complete = position.whole - BEFORE;
            if complete >= start[WALK] && complete < end {
                write_row(complete, Row(
#for c in columns
#if walks_far
                    mean(sums[0][{{c}}] + settled[0][{{c}}], totals[0] + settled_totals[0]),
#else
                    mean(sums[0][{{c}}], totals[0]),
#end
#end
                ));
            }
#for i in taps
            sums[{{i}}] = sums[{{i}} + 1];
            totals[{{i}}] = totals[{{i}} + 1];
#if walks_far
            settled[{{i}}] = settled[{{i}} + 1];
            settled_totals[{{i}}] = settled_totals[{{i}} + 1];
#end
#end
            position = Ratio(position.whole + 1, position.rest - 2 * size);
        }
#end
    }
}
#else
// One batch holds all the input rows of the invocation. Each few of them give the output rows that lie between.
fn walk(end: i32, lane: u32) {
    var output_row = start[WALK];
    var position = centre(output_row, output_size.y, input_size[WALK]);
    load_batch(position.whole - BEFORE, lane);
    var taps: array<Row, BATCH>;
#for row in taps_after_first
    taps[{{row}}] = batch_row({{row}});
#end
#for row in gaps
    taps[{{row}} + TAPS - 1] = batch_row({{row}} + TAPS - 1);
    while position.rest < 2 * output_size.y && output_row < end {
        write_row(output_row, Row(
#for c in columns
            blend(array(
#for i in taps
                taps[{{row}} + {{i}}][{{c}}],
#end
            ), fraction(position, output_size.y)),
#end
        ));
        position.rest += 2 * input_size[WALK];
        output_row++;
    }
    position.rest -= 2 * output_size.y;
#end
}
#end

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) lane: vec3u) {
    let in_tile = point(i32(group.x * LANES * COLUMNS + lane.x * RUN), i32(group.y) * rows, i32(group.z));
    let size = vec3i(extent(output));
    start = in_tile + tile_corner;
#if !has_window
    if in_tile.x >= size.x {
        return;
    }
#end
    walk(min(in_tile[WALK] + rows, size[WALK]) + tile_corner[WALK], lane.x);
}
