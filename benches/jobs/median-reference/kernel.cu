// A 3x3 median of bytes, read through a texture reference.

texture<unsigned char, cudaTextureType2D, cudaReadModeElementType> texImage;

__device__ inline void order(unsigned char& a, unsigned char& b) {
    unsigned char low = min(a, b);
    b = max(a, b);
    a = low;
}

__global__ void median3x3(unsigned char* dst, unsigned int imageW, unsigned int imageH) {
    unsigned int ix = __umul24(blockIdx.x, blockDim.x) + threadIdx.x;
    unsigned int iy = __umul24(blockIdx.y, blockDim.y) + threadIdx.y;
    if (ix >= imageW || iy >= imageH) return;

    const float x = (float)ix + 0.5f;
    const float y = (float)iy + 0.5f;
    unsigned char v[9];
    int n = 0;
#pragma unroll
    for (int dy = -1; dy <= 1; ++dy) {
#pragma unroll
        for (int dx = -1; dx <= 1; ++dx) v[n++] = tex2D(texImage, x + dx, y + dy);
    }

    // With the rows sorted, the median is that of the highest low, the middle middle and the lowest high.
#pragma unroll
    for (int i = 0; i < 9; i += 3) {
        order(v[i], v[i + 1]);
        order(v[i + 1], v[i + 2]);
        order(v[i], v[i + 1]);
    }
    order(v[0], v[3]); order(v[3], v[6]);
    order(v[5], v[8]); order(v[2], v[5]);
    order(v[1], v[4]); order(v[4], v[7]); order(v[1], v[4]);
    order(v[2], v[4]); order(v[4], v[6]); order(v[2], v[4]);
    dst[imageW * iy + ix] = v[4];
}
