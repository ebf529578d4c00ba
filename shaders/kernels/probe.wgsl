// Reads the same points through a sampler and through exact loads. A point is x, y, z and the level.

var sampled: texture_object<vec4f>;
var exact: texture_object<vec4f>;
var points: buffer<vec4f>;
var samples: buffer<vec4f>;

@compute @workgroup_size(64)
fn plane(@builtin(global_invocation_id) id: vec3u) {
    let p = load(points, id.x);
    store(samples, 2 * id.x, tex2DLod(sampled, p.x, p.y, p.w));
    store(samples, 2 * id.x + 1, tex2DLod(exact, p.x, p.y, p.w));
}

@compute @workgroup_size(64)
fn volume(@builtin(global_invocation_id) id: vec3u) {
    let p = load(points, id.x);
    store(samples, 2 * id.x, tex3DLod(sampled, p.x, p.y, p.z, p.w));
    store(samples, 2 * id.x + 1, tex3DLod(exact, p.x, p.y, p.z, p.w));
}

@compute @workgroup_size(64)
fn cubemap(@builtin(global_invocation_id) id: vec3u) {
    let p = load(points, id.x);
    store(samples, 2 * id.x, texCubemapLod(sampled, p.x, p.y, p.z, p.w));
    store(samples, 2 * id.x + 1, texCubemapLod(exact, p.x, p.y, p.z, p.w));
}
