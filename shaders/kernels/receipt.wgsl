// Counts a compute pass that ran to its end, in the last of the counts that `fault.wgsl` describes.

@group(0) @binding(0) var<storage, read_write> counts: array<u32, 4>;

@compute @workgroup_size(1)
fn main() {
    counts[3] += 1u;
}
