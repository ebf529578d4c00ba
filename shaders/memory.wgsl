// Reads and writes the bits of one element, in either form. Callers keep the position in range.

fn $get(at: vec3u, level: u32) -> vec4u {
    return $get_{{form}}(at, level);
}

fn $put(at: vec3u, bits: vec4u) {
    $put_{{form}}(at, bits);
}

// The linear form. An element is `units` units, and addresses count units.

fn $get_linear(at: vec3u, level: u32) -> vec4u {
    return $read($address(at, level));
}

fn $put_linear(at: vec3u, bits: vec4u) {
    $write($address(at, 0u), bits);
}

fn $address(at: vec3u, level: u32) -> u32 {
#if has_level_table
    let start = {{level_table}}[level].xyz;
#else
    let start = vec3u(args.offset, args.pitch);
#end
    return start.x + at.y * start.y + at.z * start.z + at.x * {{units}}u;
}

fn $read(address: u32) -> vec4u {
    return tf_unpack_{{channel_bytes}}($read_{{unit_kind}}(address));
}

fn $write(address: u32, bits: vec4u) {
    $write_{{unit_kind}}(address, tf_pack_{{channel_bytes}}(bits));
}

// Loads each word that the element may touch once, and shifts them down to its first byte.
fn $read_narrow(address: u32) -> vec4u {
    var packed = vec4u();
#if half_words
#for i in units
    packed[{{i}} / 2] |= u32($load_word(address + {{i}}u)) << ({{i}} % 2 * 16);
#end
#else
    const per_word = 4u / {{unit}}u;
    let shift = address % per_word * {{unit}}u * 8u;
    var words: array<u32, 6>;
#for i in touched_words
    words[{{i}}] = $load_word((address + min({{i}}u * per_word, {{units}}u - 1u)) / per_word);
#end
#for i in packed_words
    const bits_{{i}} = min({{element_bytes}}u - 4u * {{i}}u, 4u) * 8u;
    packed[{{i}}] = ((words[{{i}}] >> shift) | ((words[{{i}} + 1] << 1u) << (31u - shift))) & (0xffffffffu >> (32u - bits_{{i}}));
#end
#end
    return packed;
}

fn $write_narrow(address: u32, packed: vec4u) {
#for i in units
    $write_unit(address + {{i}}u, packed[{{i}} * {{unit}} / 4] >> ({{i}} * {{unit}} * 8 % 32));
#end
}

fn $write_unit(address: u32, bits: u32) {
#if half_words
    $store_word(address, u16(bits));
#else
    // Another thread may be writing the rest of the word.
    const per_word = 4u / {{unit}}u;
    let shift = address % per_word * {{unit}}u * 8u;
    let mask = ((1u << ({{unit}} * 8)) - 1u) << shift;
    $merge_word(address / per_word, (bits << shift) & mask, mask);
#end
}

fn $read_4(address: u32) -> vec4u {
    var packed = vec4u();
#for i in units
    packed[{{i}}] = $load_word(address + {{i}}u);
#end
    return packed;
}

fn $write_4(address: u32, packed: vec4u) {
#for i in units
    $store_word(address + {{i}}u, packed[{{i}}]);
#end
}

fn $read_8(address: u32) -> vec4u {
    return vec4u($load_word(address), $load_word(address + {{units}}u - 1u));
}

fn $write_8(address: u32, packed: vec4u) {
#for i in units
    $store_word(address + {{i}}u, vec2u(packed[2 * {{i}}], packed[2 * {{i}} + 1]));
#end
}

fn $read_16(address: u32) -> vec4u {
    return $load_word(address);
}

fn $write_16(address: u32, packed: vec4u) {
    $store_word(address, packed);
}

// These three pick the chunk, where the memory is larger than one binding.

fn $load_word(index: u32) -> {{word}} {
    {{load_word}}
}

fn $store_word(index: u32, word: {{word}}) {
    {{store_word}}
}

fn $merge_word(index: u32, word: u32, mask: u32) {
    {{merge_word}}
}

// A tiled form. Where its channels are not the element's, the bytes are regrouped.

fn $load_texel(at: vec3u, level: u32) -> vec4<{{tile_lane}}> {
    return textureLoad({{texture}}, {{texel_at}}, level);
}

fn $bits_of_loaded(loaded: vec4<{{tile_lane}}>) -> vec4u {
#if is_uint
    return loaded;
#else
    return tf_bits_of_{{encoding}}(loaded);
#end
}

fn $get_tiled(given: vec3u, level: u32) -> vec4u {
    let bits = $bits_of_loaded($load_texel($shifted(given), level));
#if repacks
    return tf_unpack_{{channel_bytes}}(tf_pack_{{tile_bytes}}(bits));
#else
    return bits;
#end
}

fn $put_tiled(given: vec3u, element: vec4u) {
    let at = $shifted(given);
#if repacks
    let bits = tf_unpack_{{tile_bytes}}(tf_pack_{{channel_bytes}}(element));
#else
    let bits = element;
#end
#if is_uint
    textureStore({{texture}}, {{texel_at}}, bits);
#else
    textureStore({{texture}}, {{texel_at}}, tf_{{encoding}}_of_bits(bits));
#end
}

fn $shifted(at: vec3u) -> vec3u {
#if has_origin
    return at + args.origin;
#else
    return at;
#end
}
