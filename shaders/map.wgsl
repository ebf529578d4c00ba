// The schedule of `map` and of copies: one value for each element of the output, several for each invocation.
//
// A run is the elements of a row that fill whole words, so that narrow stores merge. An invocation computes all its
// runs before it stores any, with no branch between them: that keeps their loads in flight together, and lets a
// compiler share what they have in common. The value of a position past the edge is dropped.

fn $map(group: vec3u, lane: vec3u) {
#if has_rows
    // A texture unit serves four lanes at once, and fastest when they form a square. A warp stores the same words.
    let square = vec2u(lane.x / 4u + lane.y % 2u * ({{group_x}}u / 4u), lane.y / 2u);
    let local = 2u * square + vec2u(lane.x, lane.x / 2u) % 2u;
#else
    let local = lane.xy;
#end
    let first = vec3u(group.xy * vec2u({{group_x}} * {{runs_x}}, {{group_y}} * {{runs_y}}) + local, group.z);
#if has_loops
    if $run_start(first) >= i32(args.size.x) || first.y >= args.size.y {
        return;
    }
#end
#for y in runs_y
#for x in runs_x
    let at_{{x}}_{{y}} = first + vec3u({{x}} * {{group_x}}, {{y}} * {{group_y}}, 0);
    let run_{{x}}_{{y}} = $compute_run(at_{{x}}_{{y}});
#end
#end
#for y in runs_y
#for x in runs_x
    $store_run(at_{{x}}_{{y}}, run_{{x}}_{{y}});
#end
#end
}

// The x of a run's first element. Where rows do not start on a word, runs start before the row.
fn $run_start(at: vec3u) -> i32 {
#if shifts
    let byte = $address(vec3u(0, at.yz), 0u) * {{unit}}u;
    // Elements of 1 or 2 bytes walk forwards through a word, and those of 3 backwards.
    let before = select(byte, 0u - byte, {{element_bytes}} == 3) % 4u / (4u / {{run}}u);
    return i32(at.x * {{run}}u - before);
#else
    return i32(at.x * {{run}}u);
#end
}

// The bits of one element, or the packed bytes of several.
fn $compute_run(at: vec3u) -> vec4u {
    let last = args.size - vec3u(1);
    let y = min(at.y, last.y);
#if merges
    let start = $run_start(at);
    var packed = vec4u();
#if !ragged
    let first = min(u32(start), args.size.x - {{run}}u);
#end
#for i in run
#if ragged
    let bits_{{i}} = {{element}}(vec3u(min(u32(max(start + {{i}}, 0)), last.x), y, at.z));
#else
    let bits_{{i}} = {{element}}(vec3u(first + {{i}}u, y, at.z));
#end
#for c in channels
    const byte_{{i}}_{{c}} = {{i}} * {{element_bytes}} + {{c}} * {{channel_bytes}};
    packed[byte_{{i}}_{{c}} / 4] |= bits_{{i}}[{{c}}] << (byte_{{i}}_{{c}} % 4 * 8);
#end
#end
    return packed;
#end
#if !merges && stays_inside
    return {{element}}(vec3u(min(at.x, last.x), y, at.z));
#end
#if !merges && !stays_inside
    return {{element}}(at);
#end
}

fn $store_run(at: vec3u, run: vec4u) {
#if merges
    let start = $run_start(at);
    if at.y >= args.size.y {
        return;
    }
    let address = $address(vec3u(u32(start), at.yz), 0u);
    if start >= 0 && u32(start) + {{run}}u <= args.size.x {
#for i in run_words
        $store_word(address / (4u / {{unit}}u) + {{i}}u, run[{{i}}]);
#end
#if ragged
    } else {
#for i in run_units
        if u32(start + {{i}} / {{units}}) < args.size.x {
            $write_unit(address + {{i}}u, run[{{i}} * {{unit}} / 4] >> ({{i}} * {{unit}} * 8 % 32));
        }
#end
#end
    }
#else
    if all(at.xy < args.size.xy) {
        $put(at, run);
    }
#end
}

// The element of a copy.
fn $copied(at: vec3u) -> vec4u {
    return $get(at, 0u);
}

// The element of a fill, whose source is one row that repeats.
fn $repeated(at: vec3u) -> vec4u {
    return $get(vec3u((at.x + args.origin.x) % args.size.x, 0, 0), 0u);
}

// The element of a user's `map`.
fn $mapped(at: vec3u) -> vec4u {
    let size = vec3i(args.size);
    return $bits_of({{function}}(i32(at.x), i32(at.y), i32(at.z), size.x, size.y, size.z));
}
