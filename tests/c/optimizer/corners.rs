//! Kernels at the edges of what a pass assumes, which random ones seldom reach.

use texfetch::{AddressMode, Argument, Device, Result, TextureDesc};

use super::both_ways;
use crate::kernel;

/// Each runs on a grid of 21 by 15 threads, of which `w` is the width. `none` is 0.
const BODIES: [&str; 9] = [
    // Threads that have left must not change what those beside them read from one place.
    "if (x < 1 || y < 1) return; if (surf2Dread<int>(s, 8, 1) == 23) out[y * w + x] = 2; else out[y * w + x] = x;",
    "if (x < 1) return; int last = surf2Dread<int>(s, 400, 1, cudaBoundaryModeClamp);
    if (last == 41) out[y * w + x] = 2; else out[y * w + x] = x;",
    // Offsets that are neighbours only in their low words.
    "long i = 4 * x; if (y == 0) out[i] = 1, out[i + 1 + (1l << 32)] = 2, out[i + 2] = 3, out[i + 3] = 4;",
    "if (y == 0) out[(long)(x + (unsigned)(15 - w)) - 4294967280l] = x + 1;",
    "if (y == 0) out[(unsigned char)(x + 229 + w)] = x + 1;",
    // A loop that would not end for a thread that has left.
    "if (w > 0) return; int sum = 0; for (int i = w; i != 0; i -= 2) sum += i; out[y * w + x] = sum;",
    // The bound of a loop is compiled in, and so becomes a constant divisor.
    "float sum = x; for (int i = 0; i < none; i++) sum += i; out[y * w + x] = sum / none > 3;",
    // Coordinates that a float rounds, or that an integer can barely hold.
    "out[y * w + x] = tex2D<int>(t, (float)x + 33554432.0f - 33554432.0f, y);",
    "int far = 2147483605 + w + x; out[y * w + x] = tex2D<int>(t, far + 1.5f, y) + tex2D<int>(t, -far - 40.5f, y);",
];

fn run(gpu: &Device, body: &str) -> Result<Vec<u8>> {
    let text = format!(
        "__global__ void k(unsigned char* out, cudaSurfaceObject_t s, cudaTextureObject_t t, int w, int none) {{
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            {body}
        }}"
    );
    let (out, array) = (gpu.upload(&[99_u8; 21 * 15])?, || gpu.upload_array([21, 15], &Vec::from_iter(0..21 * 15)));
    let texture = gpu.texture(&array()?, &TextureDesc::default().address(AddressMode::Clamp))?;
    kernel(gpu, &text)?.launch([3, 3], [7, 5], (&out, &gpu.surface(&array()?)?, &texture, 21, 0))?;
    out.read()
}

#[test]
fn corners_of_the_passes() -> Result<()> {
    let ([[plain, _], [optimized, _]], mut wrong) = (both_ways(), Vec::new());
    for body in BODIES {
        wrong.extend((run(&plain, body)? != run(&optimized, body)?).then_some(body));
    }
    assert!(wrong.is_empty(), "the optimiser changes the results of {wrong:#?}");
    Ok(())
}

#[test]
fn a_kernel_that_has_enough_bindings_keeps_enough() -> Result<()> {
    let [_, [gpu, _]] = both_ways();
    let count = gpu.capabilities().limits.max_storage_buffers_per_shader_stage.min(64) as usize / 2 + 1;
    let parameters = Vec::from_iter((0..count).map(|index| format!("int* out{index}"))).join(", ");
    let stores = String::from_iter((0..count).map(|index| format!("out{index}[0] = {index}, out{index}[1] = 7;")));
    let outputs = (0..count).map(|_| gpu.alloc::<i32>(2)).collect::<Result<Vec<_>>>()?;
    kernel(&gpu, &format!("__global__ void k({parameters}) {{ {stores} }}"))?.launch(
        [1],
        [1],
        Argument::from_iter(&outputs),
    )?;
    for (index, output) in (0..).zip(outputs) {
        assert_eq!(output.read()?, [index, 7]);
    }
    Ok(())
}
