// Cubemaps, which are kept as six layers: wgpu's cubes have no loads, and are always seamless.
//
// "On a face" is (s, t, major): the two coordinates across it, and the distance along its axis.

// The face of the largest component. Ties go to z, then y.
fn tf_cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    if size.z >= max(size.x, size.y) {
        return 4u + u32(direction.z < 0.0);
    }
    return select(u32(direction.x < 0.0), 2u + u32(direction.y < 0.0), size.y >= size.x);
}

fn tf_on_face(face: u32, v: vec3f) -> vec3f {
    let side = select(1.0, -1.0, (face & 1u) == 1u);
    let along_x = vec3f(-side * v.z, -v.y, side * v.x);
    let along_y = vec3f(v.x, side * v.z, side * v.y);
    return select(select(vec3f(side * v.x, -v.y, side * v.z), along_y, face < 4u), along_x, face < 2u);
}

fn tf_cube_direction(face: u32, on_face: vec3f) -> vec3f {
    let side = select(1.0, -1.0, (face & 1u) == 1u);
    let along_x = vec3f(side * on_face.z, -on_face.y, -side * on_face.x);
    let along_y = vec3f(on_face.x, side * on_face.z, side * on_face.y);
    let along_z = vec3f(side * on_face.x, -on_face.y, side * on_face.z);
    return select(select(along_z, along_y, face < 4u), along_x, face < 2u);
}

// The texel that a seamless tap reads: its own, or the one across the edge that it has stepped over.
fn tf_across_edge(index: vec2i, layer: u32, size: i32) -> vec3u {
    let inside = clamp(index, vec2i(), vec2i(size - 1));
    let outside = vec2(index.x != inside.x, index.y != inside.y && index.x == inside.x);
    // In half texels from the centre of the cube, a step over the edge is half a texel out and half a texel down.
    let across = 2 * inside + 1 - size + select(vec2i(), sign(index - inside), outside);
    let direction = tf_cube_direction(layer % 6u, vec3f(vec2f(across), f32(size - i32(any(outside)))));
    let face = tf_cube_face(direction);
    return vec3u(vec2u(vec2i(tf_on_face(face, direction).xy) + size - 1) / 2u, layer - layer % 6u + face);
}

// Which of four taps lies past a corner of the cube, where there is no texel. The other three share its weight.
fn tf_missing_corner(first: vec2i, size: i32) -> vec4<bool> {
    let low = first < vec2i();
    let high = first >= vec2i(size - 1);
    return vec4(low.x, high.x, low.x, high.x) & vec4(low.y, low.y, high.y, high.y);
}

// The direction on the surface of the unit cube.
fn $project(direction: vec3f) -> vec3f {
#if !cuda
    let size = abs(direction);
    // From 2^-100 to 2^100, and so not NaN.
    if bitcast<u32>(size.x + size.y + size.z) - 0x0d800000u < 0x64000000u {
        return direction * (1.0 / max(max(size.x, size.y), size.z));
    }
#end
    return $project_any(direction);
}

// A direction that is zero or too long points at the centre of a face.
fn $project_any(given: vec3f) -> vec3f {
    let direction = tf_tame_point(given);
    let major = max(max(abs(direction.x), abs(direction.y)), abs(direction.z));
    if major > 0x1p126f {
        // The H100 multiplies by a reciprocal of 0, and a part that becomes NaN loses the tie.
        let finite = (bitcast<vec3u>(given) & vec3u(0x7f800000)) != vec3u(0x7f800000);
        return vec3f(vec3(finite.x && !finite.y && !finite.z, finite.y && !finite.z, false));
    }
    let scaled = direction * tf_{{arithmetic}}_reciprocal(max(major, 0x1p-126f));
    return vec3f($settle(scaled.x), $settle(scaled.y), $settle(scaled.z));
}

fn $face_point(face: u32, on_cube: vec3f) -> vec3f {
    return vec3f(tf_{{arithmetic}}_halfway(tf_on_face(face, on_cube).xy), 0.0);
}

fn $cubemap(layer: i32) -> u32 {
    return min(u32(layer), args.size.z / 6u - 1u);
}

fn $face_layer(face: u32, layer: i32) -> u32 {
    return 6u * $cubemap(layer) + face;
}

fn $sample_cube(direction: vec3f, layer: i32, level: f32) -> {{value}} {
#if has_cubes
    // Picking a face costs the shader several fetches' time, and the texture unit nothing. Its answer holds unless the
    // direction is wild or, without seams, a tap crosses an edge. A NaN or an infinity fails either test.
    let cubemap = $cubemap(layer);
    var texel = textureSampleLevel({{cubes}}, {{sampler}}, direction, {{cube_layer}}level);
    let size = abs(direction);
    let wider = max(size.x, size.y);
#if seamless
    let holds = size.x + size.y + size.z < 4.0 * max(wider, size.z);
#else
#if mipmapped
    // A texel of the coarser level is less than twice as wide as halving the size without rounding would make it.
    let margin = 4.0 * exp2(level) * args.inverse_size.x;
    let gap_to_z = margin * max(wider, size.z);
#else
    let margin = 1.02 * args.inverse_size.x;
    // As large where it matters, and the quotient is computed only once.
    let gap_to_z = margin / max(1.0 - margin, 0x1p-20f) * size.z;
#end
    // Near an edge, two parts are nearly equal. So they are on the diagonals of two faces, but telling costs more.
    let holds = (abs(wider - size.z) > gap_to_z) & (abs(size.x - size.y) > margin * wider);
#end
    if !holds {
        texel = $sample_face(direction, layer, level);
    }
    return $result(texel);
#else
    return $result($sample_face(direction, layer, level));
#end
}

fn $sample_face(direction: vec3f, layer: i32, level: f32) -> {{texel}} {
    let on_cube = $project(direction);
    let face = tf_cube_face(on_cube);
    return $sample($face_point(face, on_cube), $face_layer(face, layer), level);
}

fn $sample_cube_gradients(direction: vec3f, layer: i32, dx: vec3f, dy: vec3f) -> {{value}} {
    let start = $project(direction);
    let face = tf_cube_face(start);
    let end_x = $project(direction + dx);
    let end_y = $project(direction + dy);
    let on_one_face = tf_cube_face(end_x) == face && tf_cube_face(end_y) == face;
    let steps = tf_Steps($cube_step(face, start, end_x), $cube_step(face, start, end_y), on_one_face);
    return $result($sample_steps($face_point(face, start), $face_layer(face, layer), steps));
}

// The way between two points of the cube in texels of the first one's face, unfolded over the edge. The third part is
// the way through the cube to the opposite face.
fn $cube_step(face: u32, start: vec3f, end: vec3f) -> vec3f {
    let size = args.gradient_scale.x;
    let end_face = tf_cube_face(end);
    let step = $in_texels(0.5 * (end - start), vec3f(size));
    let own_axis = vec3u(face / 2u) == vec3u(0, 1, 2);
    let end_axis = vec3u(end_face / 2u) == vec3u(0, 1, 2);
    let unfolded = $cut(dot(select(vec3f(), abs(step), own_axis | end_axis), vec3f(1.0)));
    let way = select(step, vec3f(select(unfolded, -unfolded, (end_face & 1u) == 1u)), end_axis & !own_axis);
    return vec3f(tf_on_face(face, way).xy, select(0.0, $cut(size), end_face == (face ^ 1u)));
}
