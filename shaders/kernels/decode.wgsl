// Plain WGSL: whether a block of BC1 that is all magenta reads as that.

@group(0) @binding(0) var block: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> is_right: u32;

@compute @workgroup_size(1)
fn main() {
    is_right = u32(distance(textureLoad(block, vec2u(1, 2), 0), vec4f(1.0, 0.0, 1.0, 1.0)) < 0.05);
}
