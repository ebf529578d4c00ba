// Resizes along x and along one other axis, which an invocation walks.
//
// It owns a few columns. It filters each input row along x once, a batch of rows at a time, and keeps in registers
// what the next output rows still need. Positions are exact ratios of integers.

const WALK = {{walk}};
const LANES = {{lanes}};
const BATCH = {{batch}};
const COLUMNS = {{columns}};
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
// what a guess leaves of them is small.
fn centre(index: i32, own: i32, other: i32) -> Ratio {
    let nearest = rounded(vec3f(fma(f32(index) + 0.5, f32(other) / f32(own), -0.5))).x;
    let rest = (2 * index + 1) * other - own - nearest * 2 * own;
    return Ratio(nearest - i32(rest < 0), rest + select(0, 2 * own, rest < 0));
}

fn fraction(position: Ratio, own: i32) -> f32 {
    return f32(position.rest) * (0.5 / f32(own));
}

// The weight of an input pixel at `distance` output pixels, each of which covers `scale` of them.
fn wide_weight(distance: f32, scale: f32) -> f32 {
#if cubic
    return select(near_weight(distance), far_weight(saturate(distance - 1.0)), distance > 1.0);
#end
#if !cubic && averages
    return saturate(fma(0.5 - distance, scale, 0.5));
#end
#if !cubic && !averages
    return saturate(1.0 - distance);
#end
}

fn add_weighted(sum: Value, value: Value, weight: f32) -> Value {
    return select(fma(value, Value(weight), sum), sum, {{has_nans}} && weight == 0.0);
}

fn point(x: i32, walked: i32, other: i32) -> vec3i {
    return select(vec3i(x, other, walked), vec3i(x, walked, other), WALK == 1);
}

// The x of one of the invocation's columns. Runs lie a workgroup apart. Past the edge, a lone pixel repeats the last.
fn column_x(start: vec3i, column: i32) -> i32 {
    let x = start.x + column % RUN + column / RUN * RUN * LANES;
    return select(x, min(x, tile_corner.x + i32(extent(output).x) - 1), RUN == 1);
}

// The pixels at the output's `x` of a batch of input rows, which `lines` has in the block.
fn filter_column(x: i32, lines: array<vec3i, BATCH>) -> array<Value, BATCH> {
    var sums: array<Value, BATCH>;
    let position = centre(x, output_size.x, input_size.x);
    let t = fraction(position, output_size.x);
#if keeps_x
#for row in batch
    sums[{{row}}] = read(lines[{{row}}] + vec3i(in_block(x, 0), 0, 0), false);
#end
#end
#if grows_x
#for row in batch
    sums[{{row}}] = blend(array(
#for i in taps
        read(lines[{{row}}] + vec3i(in_block(position.whole - BEFORE + {{i}}, 0), 0, 0), false),
#end
    ), t);
#end
#end
#if shrinks_x
    let scale = f32(input_size.x) / f32(output_size.x);
    let reach = (input_size.x * (TAPS / 2) + output_size.x - 1) / output_size.x;
    var total = 0.0;
    for (var pair = 0; pair < reach; pair++) {
#for i in 2
        let offset_{{i}} = 2 * pair + {{i}} + 1 - reach;
        let weight_{{i}} = wide_weight(abs(f32(offset_{{i}}) - t) * (1.0 / scale), scale);
        let column_{{i}} = vec3i(in_block(position.whole + offset_{{i}}, 0), 0, 0);
        total += weight_{{i}};
#for row in batch
        sums[{{row}}] = add_weighted(sums[{{row}}], read(lines[{{row}}] + column_{{i}}, false), weight_{{i}});
#end
#end
    }
#for row in batch
    sums[{{row}}] *= 1.0 / total;
#end
#end
    return sums;
}

// The input rows from `first` on, for each of the invocation's columns. `start` is its first pixel in the whole output.
fn filter_batch(start: vec3i, first: i32) -> array<array<Value, BATCH>, COLUMNS> {
    let other = unaddressed(start)[3 - WALK];
    let lines = array(
#for row in batch
        point(0, in_block(first + {{row}}, WALK), other),
#end
    );
    return array(
#for column in columns
        filter_column(column_x(start, {{column}}), lines),
#end
    );
}

fn write_row(start: vec3i, walked: i32, row: Row) {
#for run in runs
    write_run(point(column_x(start, {{run}} * RUN), walked, start[3 - WALK]) - tile_corner, Run(
#for i in run
        row[{{run}} * RUN + {{i}}],
#end
    ), RUN == 1);
#end
}

#if shrinks_walk
// Each input row adds to the few output rows around it. When it passes one, the oldest of those is complete.
fn walk(start: vec3i, end: i32) {
    let size = input_size[WALK];
    let scale = f32(size) / f32(output_size.y);
    var input_row = centre(start[WALK] - TAPS / 2, output_size.y, size).whole;
    var position = centre(input_row, size, output_size.y);
    var sums: array<Row, TAPS + 1>;
    var totals: array<f32, TAPS + 1>;
    while position.whole - BEFORE < end {
        let batch = filter_batch(start, input_row);
        input_row += BATCH;
#for row in batch
#for i in taps
        let weight_{{row}}_{{i}} = wide_weight(abs(f32({{i}} - BEFORE) - fraction(position, size)), scale);
        totals[{{i}}] += weight_{{row}}_{{i}};
#for c in columns
        sums[{{i}}][{{c}}] = add_weighted(sums[{{i}}][{{c}}], batch[{{c}}][{{row}}], weight_{{row}}_{{i}});
#end
#end
        position.rest += 2 * output_size.y;
        if position.rest >= 2 * size {
            let complete = position.whole - BEFORE;
            if complete >= start[WALK] && complete < end {
                write_row(start, complete, Row(
#for c in columns
                    sums[0][{{c}}] * (1.0 / totals[0]),
#end
                ));
            }
#for i in taps
            sums[{{i}}] = sums[{{i}} + 1];
            totals[{{i}}] = totals[{{i}} + 1];
#end
            position = Ratio(position.whole + 1, position.rest - 2 * size);
        }
#end
    }
}
#else
// One batch holds all the input rows of the invocation. Each few of them give the output rows that lie between.
fn walk(start: vec3i, end: i32) {
    var output_row = start[WALK];
    var position = centre(output_row, output_size.y, input_size[WALK]);
    let batch = filter_batch(start, position.whole - BEFORE);
#for row in gaps
    while position.rest < 2 * output_size.y && output_row < end {
        write_row(start, output_row, Row(
#for c in columns
            blend(array(
#for i in taps
                batch[{{c}}][{{row}} + {{i}}],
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
    if in_tile.x < size.x {
        walk(in_tile + tile_corner, min(in_tile[WALK] + rows, size[WALK]) + tile_corner[WALK]);
    }
}
