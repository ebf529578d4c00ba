// kernel.cl in CUDA, where a surface neither tells its size nor converts what is written.

__constant__ float mask[9] = {1.0f, 2.0f, 1.0f, 2.0f, 4.0f, 2.0f, 1.0f, 2.0f, 1.0f};

__device__ unsigned char unorm(float value) { return __float2uint_rn(__saturatef(value) * 255.0f); }

__global__ void unsharp(cudaTextureObject_t input, cudaSurfaceObject_t output, const float amount, int2 size) {
    const int2 pos = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
    if (pos.x >= size.x || pos.y >= size.y) return;

    float3 blurred = make_float3(0.0f, 0.0f, 0.0f);
    for (int b = -1; b < 2; b++) {
        for (int a = -1; a < 2; a++) {
            const float weight = mask[(b + 1) * 3 + a + 1];
            const float4 tap = tex2D<float4>(input, pos.x + a, pos.y + b);
            blurred.x += weight * tap.x, blurred.y += weight * tap.y, blurred.z += weight * tap.z;
        }
    }
    float4 pixel = tex2D<float4>(input, pos.x, pos.y);
    pixel.x += amount * (pixel.x - blurred.x / 16.0f);
    pixel.y += amount * (pixel.y - blurred.y / 16.0f);
    pixel.z += amount * (pixel.z - blurred.z / 16.0f);
    surf2Dwrite(make_uchar4(unorm(pixel.x), unorm(pixel.y), unorm(pixel.z), unorm(pixel.w)), output, pos.x * 4, pos.y);
}
