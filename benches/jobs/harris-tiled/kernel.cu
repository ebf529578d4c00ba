// The Harris corner response over a 5x5 window. Each block first puts its tile's gradients in shared memory.

constexpr int TILE = 16;
constexpr int HALO = 2;
constexpr int SPAN = TILE + 2 * HALO;

__global__ void __launch_bounds__(TILE * TILE)
harris(cudaTextureObject_t grey, float* response, int pitchBytes, int width, int height, float k) {
    __shared__ float gradX[SPAN][SPAN];
    __shared__ float gradY[SPAN][SPAN];

    const int tx = threadIdx.x, ty = threadIdx.y;
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int i = ty * TILE + tx; i < SPAN * SPAN; i += TILE * TILE) {
        const int r = i / SPAN, c = i % SPAN;
        const float u = left + c - HALO + 0.5f, v = top + r - HALO + 0.5f;
        gradX[r][c] = 0.5f * (tex2D<float>(grey, u + 1.0f, v) - tex2D<float>(grey, u - 1.0f, v));
        gradY[r][c] = 0.5f * (tex2D<float>(grey, u, v + 1.0f) - tex2D<float>(grey, u, v - 1.0f));
    }
    __syncthreads();

    const int x = left + tx, y = top + ty;
    if (x >= width || y >= height) return;
    float xx = 0.0f, xy = 0.0f, yy = 0.0f;
    for (int r = 0; r <= 2 * HALO; r++) {
        for (int c = 0; c <= 2 * HALO; c++) {
            const float gx = gradX[ty + r][tx + c], gy = gradY[ty + r][tx + c];
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
        }
    }
    float* row = reinterpret_cast<float*>(reinterpret_cast<char*>(response) + y * pitchBytes);
    row[x] = xx * yy - xy * xy - k * (xx + yy) * (xx + yy);
}
