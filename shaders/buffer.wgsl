// `load` and `store`. Out of range, a load gives 0 and a store is dropped.
//
// A load has no branch, so that a compiler can merge and hoist it: it reads somewhere harmless and drops the result.
// Indexes arrive as `i32` so that a negative float is out of range. A large `u32` comes through unchanged.

fn $load_1d(given: i32) -> {{value}} {
    let index = u32(given);
    return $load_if(index < args.length, args.offset + index * {{units}}u);
}

fn $load_2d(x: i32, y: i32) -> {{value}} {
    return $load_3d(x, y, 0);
}

fn $load_3d(x: i32, y: i32, z: i32) -> {{value}} {
    let at = vec3u(vec3i(x, y, z));
    return $load_if(all(at < args.size), $address(at, 0u));
}

fn $load_if(inside: bool, address: u32) -> {{value}} {
    let packed = $read_{{unit_kind}}(select(0u, address, inside));
    return $value_of(tf_unpack_{{channel_bytes}}(select(vec4u(), packed, inside)));
}

// For a position that the kernel has found to be in range. Any other reads some of the argument's bytes.
fn $load_inside(x: i32, y: i32, z: i32) -> {{value}} {
    let last = $address(args.size - 1u, 0u) - args.offset;
    let row = u32(y) * args.pitch.x + u32(z) * args.pitch.y;
    return $value_of($read(args.offset + min(row + u32(x) * {{units}}u, last)));
}

fn $store_1d(given: i32, value: {{value}}) {
    let index = u32(given);
    if index < args.length {
        $write(args.offset + index * {{units}}u, $bits_of(value));
    }
}

fn $store_2d(x: i32, y: i32, value: {{value}}) {
    $store_3d(x, y, 0, value);
}

fn $store_3d(x: i32, y: i32, z: i32, value: {{value}}) {
    let at = vec3u(vec3i(x, y, z));
    if all(at < args.size) {
        $put(at, $bits_of(value));
    }
}

// Four neighbours of a row. Narrow ones that start on a word are stored as whole words, which needs no atomics.
fn $store4(x: i32, y: i32, z: i32, value_0: {{value}}, value_1: {{value}}, value_2: {{value}}, value_3: {{value}}) {
#if stores_parts
    const per_word = 4u / {{unit}}u;
    let at = vec3u(vec3i(x, y, z));
    let address = $address(at, 0u);
    if all(at < args.size) && args.size.x - at.x >= 4u && address % per_word == 0u {
        var words: array<u32, {{element_bytes}}>;
#for i in 4
#for c in channels
        const byte_{{i}}_{{c}} = {{i}} * {{element_bytes}} + {{c}} * {{channel_bytes}};
        words[byte_{{i}}_{{c}} / 4] |= $bits_of(value_{{i}})[{{c}}] << (byte_{{i}}_{{c}} % 4 * 8);
#end
#end
#for i in element_bytes
        $store_word(address / per_word + {{i}}u, words[{{i}}]);
#end
        return;
    }
#end
#for i in 4
    $store_3d(x + {{i}}, y, z, value_{{i}});
#end
}

fn $extent() -> vec3u {
    return args.size;
}

// The one atomic operation that this use is for. Only a compare-and-exchange expects anything.
fn $atomic(given: i32, expected: u32, operand: u32) -> u32 {
    if u32(given) >= args.length {
        return 0u;
    }
    let index = args.offset + u32(given);
    {{atomic_word}}
}

// Those of the first `count` bytes of `words` that `mask` has a bit for, which the caller has found to be in range.
fn $store_bytes(given: i32, count: u32, mask: u32, words: vec4u) {
    let at = args.offset + u32(given);
    let shift = at % 4u * 8u;
    let padded = array(0u, words.x, words.y, words.z, words.w, 0u);
#for i in 5
    if 4u * {{i}}u < count + 3u {
        let word = (padded[{{i}} + 1] << shift) | ((padded[{{i}}] >> 1u) >> (31u - shift));
        $store_part((at + 4u * {{i}}u) / 4u, word, ((mask << (at % 4u)) >> (4u * {{i}}u)) & 15u);
    }
#end
}

fn $store_part(index: u32, word: u32, bytes: u32) {
    if bytes == 15u {
        $store_word(index, word);
    } else if bytes != 0u {
        // Each of the four bits moves to the bottom of its byte.
        let mask = ((bytes * 0x204081u) & 0x1010101u) * 255u;
        $merge_word(index, word & mask, mask);
    }
}

// An element that the caller has found to be in range.
fn $store_inside(index: i32, value: {{value}}) {
    $write(args.offset + u32(index) * {{units}}u, $bits_of(value));
}
