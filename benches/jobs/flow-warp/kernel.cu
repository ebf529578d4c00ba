// Makes a frame between two others, by warping each along a dense optical flow of half floats.

__device__ inline float mix(float a, float b, float t) { return fmaf(t, b - a, a); }

__device__ inline unsigned int packColour(float4 c) {
    return __float2uint_rn(__saturatef(c.x) * 255.f) | __float2uint_rn(__saturatef(c.y) * 255.f) << 8 |
           __float2uint_rn(__saturatef(c.z) * 255.f) << 16 | __float2uint_rn(__saturatef(c.w) * 255.f) << 24;
}

extern "C" __global__ void interpolateFrame(cudaTextureObject_t previous, cudaTextureObject_t next,
                                            cudaTextureObject_t flow, float flowScale, float time, int w, int h,
                                            unsigned int* frame) {
    const int ix = threadIdx.x + blockIdx.x * blockDim.x;
    const int iy = threadIdx.y + blockIdx.y * blockDim.y;
    const int pos = ix + iy * w;
    if (ix >= w || iy >= h) return;

    const float2 motion = tex2D<float2>(flow, ix, iy);
    const float u = motion.x * flowScale, v = motion.y * flowScale;
    const float x = ix + 0.5f, y = iy + 0.5f;
    const float4 a = tex2D<float4>(previous, (x - time * u) / w, (y - time * v) / h);
    const float4 b = tex2D<float4>(next, (x + (1.f - time) * u) / w, (y + (1.f - time) * v) / h);
    frame[pos] = packColour(make_float4(mix(a.x, b.x, time), mix(a.y, b.y, time), mix(a.z, b.z, time), 1.f));
}
