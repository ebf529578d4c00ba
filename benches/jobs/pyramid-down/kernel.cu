// One level of a Gaussian pyramid: a 5x5 binomial filter at every second texel, written to a surface.

__device__ static float filterRow(cudaTextureObject_t fine, float x, float y) {
    float sum = 0.375f * tex2D<float>(fine, x, y);
    sum += 0.25f * (tex2D<float>(fine, x - 1.0f, y) + tex2D<float>(fine, x + 1.0f, y));
    sum += 0.0625f * (tex2D<float>(fine, x - 2.0f, y) + tex2D<float>(fine, x + 2.0f, y));
    return sum;
}

__global__ void pyramidDown(cudaTextureObject_t fine, cudaSurfaceObject_t coarse, int2 size) {
    const int2 p = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
    if (p.x >= size.x) return;
    if (p.y >= size.y) return;

    const float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
    float value = 0.0f;
    for (int k = 0; k < 5; ++k) value += taps[k] * filterRow(fine, 2 * p.x + 0.5f, 2 * p.y + k - 1.5f);
    surf2Dwrite(value, coarse, p.x * sizeof(float), p.y, cudaBoundaryModeZero);
}
