// Stereo matching in two steps: a 5x5 census transform of each view, then the disparity of least Hamming distance.
#include <cstdint>

template <int Window>
__global__ void census(cudaTextureObject_t view, uint32_t* codes, int cols, int rows) {
    const int u = blockDim.x * blockIdx.x + threadIdx.x;
    const int v = blockDim.y * blockIdx.y + threadIdx.y;
    if (u >= cols || v >= rows) return;

    const uint8_t centre = tex2D<uint8_t>(view, u, v);
    uint32_t code = 0;
    for (int dv = -Window / 2; dv <= Window / 2; dv++) {
        for (int du = -Window / 2; du <= Window / 2; du++) {
            if (du == 0 && dv == 0) continue;
            code = (code << 1) | (tex2D<uint8_t>(view, u + du, v + dv) < centre);
        }
    }
    codes[v * cols + u] = code;
}

__global__ void match(cudaTextureObject_t left, cudaTextureObject_t right, int16_t* disparity, int cols, int rows,
                      int disparities) {
    const int u = blockDim.x * blockIdx.x + threadIdx.x;
    const int v = blockDim.y * blockIdx.y + threadIdx.y;
    if (u >= cols || v >= rows) return;

    const int index = v * cols + u;
    const uint32_t code = tex1Dfetch<uint32_t>(left, index);
    int best = -1, bestCost = 1 << 30;
    for (int d = 0; d < disparities && d <= u; d++) {
        const int cost = __popc(code ^ tex1Dfetch<uint32_t>(right, index - d));
        if (cost < bestCost) {
            bestCost = cost;
            best = d;
        }
    }
    disparity[index] = (int16_t)best;
}
