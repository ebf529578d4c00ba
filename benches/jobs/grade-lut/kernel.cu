// Grades a 16-bit frame for display: exposure, a gamma curve, and then a 3D colour table.

struct Grade {
    float3 gain;
    float inverseGamma;
    int tableSize;
};

__constant__ Grade grade;

__device__ float tableCoordinate(float light, float gain) {
    float shaped = powf(fminf(light * gain, 1.0f), grade.inverseGamma);
    return shaped * (grade.tableSize - 1) + 0.5f;
}

__global__ void applyGrade(cudaSurfaceObject_t display, cudaTextureObject_t frame, cudaTextureObject_t table,
                           unsigned width, unsigned height) {
    const auto x = blockIdx.x * blockDim.x + threadIdx.x;
    const auto y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        const auto light = tex2D<float4>(frame, x + 0.5f, y + 0.5f);
        const auto colour = tex3D<float4>(table, tableCoordinate(light.x, grade.gain.x),
                                          tableCoordinate(light.y, grade.gain.y),
                                          tableCoordinate(light.z, grade.gain.z));
        uchar4 pixel;
        pixel.x = static_cast<unsigned char>(rintf(colour.x * 255.0f));
        pixel.y = static_cast<unsigned char>(rintf(colour.y * 255.0f));
        pixel.z = static_cast<unsigned char>(rintf(colour.z * 255.0f));
        pixel.w = static_cast<unsigned char>(rintf(light.w * 255.0f));
        surf2Dwrite(pixel, display, x * sizeof(uchar4), y);
    }
}
