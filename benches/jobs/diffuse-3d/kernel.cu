// One step of Perona-Malik diffusion over a volume of 16-bit voxels: a stencil of seven points.

struct Diffusion {
    float step;
    float kappa;
};

static __device__ float flux(float difference, float kappa) {
    float ratio = difference / kappa;
    return difference / (1.0f + ratio * ratio);
}

__global__ void diffuse(float* result, cudaTextureObject_t volume, uint3 dims, Diffusion params) {
    unsigned int x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= dims.x || y >= dims.y || z >= dims.z) return;

    float fx = x + 0.5f, fy = y + 0.5f, fz = z + 0.5f;
    float centre = tex3D<float>(volume, fx, fy, fz);
    float total = flux(tex3D<float>(volume, fx - 1, fy, fz) - centre, params.kappa);
    total += flux(tex3D<float>(volume, fx + 1, fy, fz) - centre, params.kappa);
    total += flux(tex3D<float>(volume, fx, fy - 1, fz) - centre, params.kappa);
    total += flux(tex3D<float>(volume, fx, fy + 1, fz) - centre, params.kappa);
    total += flux(tex3D<float>(volume, fx, fy, fz - 1) - centre, params.kappa);
    total += flux(tex3D<float>(volume, fx, fy, fz + 1) - centre, params.kappa);

    size_t index = x + (size_t)dims.x * (y + (size_t)dims.y * z);
    result[index] = centre + params.step * total;
}
