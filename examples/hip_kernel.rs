//! Runs a HIP kernel from Rust: loads its source, sets a constant, and passes a struct by the names of its fields.

use texfetch::{Argument, Device, Result, Source, TextureDesc};

const SOURCE: &str = r#"
    #include <hip/hip_runtime.h>

    __constant__ float weights[3];

    struct Row {
        hipTextureObject_t texture;
        int width;
    };

    template <typename T>
    __global__ void smooth(T* out, Row row) {
        int x = blockIdx.x * blockDim.x + threadIdx.x;
        if (x >= row.width) return;
        float sum = 0.0f;
        for (int tap = 0; tap < 3; tap++) sum += weights[tap] * tex1D<float>(row.texture, x + tap - 0.5f);
        out[x] = (T)sum;
    }
"#;

fn main() -> Result<()> {
    let gpu = Device::new()?;
    let texels = gpu.upload_array::<f32>([5], &[8.0, 0.0, 40.0, 0.0, 4.0])?;
    let texture = gpu.texture(&texels, &TextureDesc::default())?;
    let out = gpu.alloc::<i16>(5)?;

    // `gpu.load("smooth.hip")` reads a file.
    let module = gpu.load(Source::text("smooth.hip", SOURCE))?;
    module.set("weights", [0.25, 0.5, 0.25])?;
    let row = Argument::fields([("texture", Argument::from(&texture)), ("width", Argument::from(5))]);
    module.kernel("smooth<short>")?.launch([1], [64], (&out, row))?;

    // The texture clamps, so each end counts its own texel twice.
    assert_eq!(out.read()?, [6, 12, 20, 11, 3]);
    Ok(())
}
