struct Rows { uchar4* data; size_t pitch; int2 size; };
__constant__ float weights[3];
texture<float, 2> reference;

template <class T>
__global__ void mix(T* out, Rows rows, cudaTextureObject_t* textures, cudaSurfaceObject_t level, bool flag, int* none) {
    extern __shared__ float staged[];
    int x = threadIdx.x;
    staged[x] = tex2DLod<float>(textures[0], x, 0, 1) + tex2D<float4>(textures[1], x, 0).x + tex2D(reference, x, 0);
    __syncthreads();
    surf2Dwrite(staged[0], level, 4 * x, 0, cudaBoundaryModeZero);
    out[x] = GAIN * weights[x] * rows.data[rows.pitch / 4 + rows.size.x - 1].y + (flag && none ? *none : 0);
}
