// Fills a box of an image, with the conversions of `write_image`. Every image type can be written as a 3D one.

var image: image3d_t;
var<uniform> origin: vec3u;
var<uniform> size: vec3u;
var<uniform> colour: vec4u;

@compute @workgroup_size(16, 8)
fn floats(@builtin(global_invocation_id) id: vec3u) {
    if all(id < size) {
        write_imagef(image, origin + id, bitcast<vec4f>(colour));
    }
}

@compute @workgroup_size(16, 8)
fn signed_integers(@builtin(global_invocation_id) id: vec3u) {
    if all(id < size) {
        write_imagei(image, origin + id, colour);
    }
}

@compute @workgroup_size(16, 8)
fn unsigned_integers(@builtin(global_invocation_id) id: vec3u) {
    if all(id < size) {
        write_imageui(image, origin + id, colour);
    }
}
