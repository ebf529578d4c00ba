//! From C source to a typed kernel, for files in which the kernel reaches every line.

use texfetch::Source;

use crate::harness::Harness;

/// With its call, it has 20 lines. `@` stands for its number.
const STAGE: &str = "// A weighted sample along a turned row.
struct Pose@ {
    float2 centre;
    float angle, gain;
};
template <int RADIUS>
__device__ float stage@(cudaTextureObject_t image, float x, float y, float seed) {
    const Pose@ pose = {make_float2(@.5f, 2.0f), seed * 0.01f, 1.0f / (1 + @)};
    float dx = x - pose.centre.x, dy = y - pose.centre.y;
    float u = dx * __cosf(pose.angle) - dy * __sinf(pose.angle);
    float v = dy * __cosf(pose.angle) + dx * __sinf(pose.angle);
    float sum = 0.0f;
    for (int k = -RADIUS; k <= RADIUS; ++k) {
        sum += tex2D<float>(image, u + k, v) * (RADIUS + 1 - abs(k));
    }
    if (sum < 0.0f) return seed;
    return fminf(seed + sum * pose.gain, 255.0f);
}

";

pub fn front_end(harness: &mut Harness) {
    for lines in [0, 1000, 10_000] {
        let each = |text: &str| String::from_iter((0..lines / 20).map(|stage| text.replace('@', &stage.to_string())));
        let text = format!(
            "{}__global__ void k(float* out, cudaTextureObject_t image) {{ float value = 0;\n{}*out = value; }}",
            each(STAGE),
            each("value = stage@<2>(image, threadIdx.x, threadIdx.y, value);\n"),
        );
        harness.time_on_host(&format!("compile/front-end-{lines}-lines"), |gpu| {
            gpu.load(Source::text("stages.cu", &text))?.kernel("k").map(drop)
        });
    }
}
