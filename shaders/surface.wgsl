// HIP's 14 surface functions. x counts bytes, and bytes move unconverted: the array's format plays no part.

const tf_boundary_zero = 0u;
const tf_boundary_clamp = 1u;
const tf_boundary_trap = 2u;

// The size along x is the number of whole elements of the declared type in a row.
fn $surface_place(given: vec3i, mode: u32) -> tf_Place {
    let size = args.size;
    let index = vec3i(given.x >> firstTrailingBit({{element_bytes}}u), given.yz);
    var at = vec3u(clamp(index, vec3i(), max(vec3i(size) - 1, vec3i())));
#if stacked
    at.z = min(u32(index.z), size.z - 1u);
#end
    let aligned = (given.x & ({{element_bytes}} - 1)) == 0;
    let inside = all(vec3u(index) < size);
    if !aligned {
        tf_fault(tf_surface_misaligned, vec3i(given.x, {{element_bytes}}, 0));
    } else if !inside && mode == tf_boundary_trap {
        tf_fault(tf_surface_out_of_range, given);
    }
    return tf_Place(at, aligned && (inside || (mode == tf_boundary_clamp && size.x > 0u)));
}

fn $surface_read(given: vec3i, mode: u32) -> {{value}} {
    let place = $surface_place(given, mode);
    var bits = vec4u();
    if place.inside {
        bits = $get(place.at, 0u);
    }
    return $value_of(bits);
}

fn $surface_write(value: {{value}}, given: vec3i, mode: u32) {
    let place = $surface_place(given, mode);
    if place.inside {
        $put(place.at, $bits_of(value));
    }
}

fn $surf1Dread(x: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, 0, 0), mode);
}

fn $surf1Dwrite(value: {{value}}, x: i32, mode: u32) {
    $surface_write(value, vec3i(x, 0, 0), mode);
}

fn $surf2Dread(x: i32, y: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, y, 0), mode);
}

fn $surf2Dwrite(value: {{value}}, x: i32, y: i32, mode: u32) {
    $surface_write(value, vec3i(x, y, 0), mode);
}

fn $surf3Dread(x: i32, y: i32, z: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, y, z), mode);
}

fn $surf3Dwrite(value: {{value}}, x: i32, y: i32, z: i32, mode: u32) {
    $surface_write(value, vec3i(x, y, z), mode);
}

fn $surf1DLayeredread(x: i32, layer: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, 0, layer), mode);
}

fn $surf1DLayeredwrite(value: {{value}}, x: i32, layer: i32, mode: u32) {
    $surface_write(value, vec3i(x, 0, layer), mode);
}

fn $surf2DLayeredread(x: i32, y: i32, layer: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, y, layer), mode);
}

fn $surf2DLayeredwrite(value: {{value}}, x: i32, y: i32, layer: i32, mode: u32) {
    $surface_write(value, vec3i(x, y, layer), mode);
}

fn $surfCubemapread(x: i32, y: i32, face: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, y, face), mode);
}

fn $surfCubemapwrite(value: {{value}}, x: i32, y: i32, face: i32, mode: u32) {
    $surface_write(value, vec3i(x, y, face), mode);
}

fn $surfCubemapLayeredread(x: i32, y: i32, layer_face: i32, mode: u32) -> {{value}} {
    return $surface_read(vec3i(x, y, layer_face), mode);
}

fn $surfCubemapLayeredwrite(value: {{value}}, x: i32, y: i32, layer_face: i32, mode: u32) {
    $surface_write(value, vec3i(x, y, layer_face), mode);
}
