//! Kernels with barriers, whose threads run side by side only within their block.

use texfetch::{Device, Result};

use super::both_ways;
use crate::kernel;

/// `s` has the block's part of `data` with a rim, `own` is the thread's element of it, and `far` is the index of
/// another thread in the block.
const BODIES: [&str; 7] = [
    "if (x < 61 && y < 29) out[i] = CROSS;",
    "int v = CROSS; __syncthreads(); own = v; __syncthreads(); out[i] = CROSS;",
    "int sum = CROSS;
    for (int k = 0; k < turns; k++) { int v = CROSS; __syncthreads(); own = v & 255; __syncthreads(); sum += v; }
    out[i] = sum;",
    "int v = own; if (v & 1) own = 3 * v; out[i] = v + own;",
    "if (blockIdx.x == 1 && blockIdx.y == 0) return; __syncthreads(); out[i] = CROSS;",
    // Stores that are put off must not pass a barrier.
    "data[i] = x + 3 * y; __syncthreads(); out[i] = data[far];",
    "out[i] = 1; __syncthreads(); out[far] = x + y;",
];

fn run(gpu: &Device, body: &str) -> Result<Vec<u8>> {
    let text = format!(
        "#define own s[ty + 1][tx + 1]
        #define CROSS (s[ty][tx + 1] + 2 * s[ty + 1][tx] + 3 * own + 5 * s[ty + 1][tx + 2] + 7 * s[ty + 2][tx + 1])
        __global__ void k(unsigned char* out, unsigned char* data, int turns) {{
            int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 32 + tx, y = blockIdx.y * 16 + ty;
            int i = y * 64 + x, far = i ^ 0x3df;
            __shared__ int s[18][34];
            own = data[i];
            if (ty < 2) s[ty * 17][tx + 1] = 7;
            if (tx < 2) s[ty + 1][tx * 33] = 9;
            __syncthreads();
            {body}
        }}"
    );
    let data = gpu.upload(&Vec::from_iter((0..64 * 32).map(|index: u32| (index * index / 7) as u8)))?;
    let out = gpu.upload(&[99_u8; 64 * 32])?;
    kernel(gpu, &text)?.launch([2, 2], [32, 16], (&out, &data, 21))?;
    out.read()
}

#[test]
fn threads_that_share_memory() -> Result<()> {
    let [[plain, _], [optimized, _]] = both_ways();
    for body in BODIES {
        assert!(run(&plain, body)? == run(&optimized, body)?, "the optimiser changes the results of {body}");
    }
    Ok(())
}
