// Runs one surface case on a CUDA device. One thread makes the accesses, so that writes land in order.
#include "memory.cuh"

struct SurfaceCase {
    Resource resource;
    int shape, write, mode, access, access_bytes, count;
};

template <class T, cudaSurfaceBoundaryMode M>
__global__ void access_all(cudaSurfaceObject_t s, SurfaceCase c, const void* args, void* values) {
    for (int i = 0; i < c.count; i++) {
        int4 a = static_cast<const int4*>(args)[i];
        T& v = static_cast<T*>(values)[i];
        switch (c.shape * 2 + c.write) {
            case 0: v = surf1Dread<T>(s, a.x, M); break;
            case 1: surf1Dwrite(v, s, a.x, M); break;
            case 2: v = surf2Dread<T>(s, a.x, a.y, M); break;
            case 3: surf2Dwrite(v, s, a.x, a.y, M); break;
            case 4: v = surf3Dread<T>(s, a.x, a.y, a.z, M); break;
            case 5: surf3Dwrite(v, s, a.x, a.y, a.z, M); break;
            case 6: v = surf1DLayeredread<T>(s, a.x, a.y, M); break;
            case 7: surf1DLayeredwrite(v, s, a.x, a.y, M); break;
            case 8: v = surf2DLayeredread<T>(s, a.x, a.y, a.z, M); break;
            case 9: surf2DLayeredwrite(v, s, a.x, a.y, a.z, M); break;
            case 10: v = surfCubemapread<T>(s, a.x, a.y, a.z, M); break;
            case 11: surfCubemapwrite(v, s, a.x, a.y, a.z, M); break;
            case 12: v = surfCubemapLayeredread<T>(s, a.x, a.y, a.z, M); break;
            case 13: surfCubemapLayeredwrite(v, s, a.x, a.y, a.z, M); break;
        }
    }
}

using Kernel = void (*)(cudaSurfaceObject_t, SurfaceCase, const void*, void*);

template <class... T>
static Kernel pick(const SurfaceCase& c) {
    Kernel kernels[][3] = {{access_all<T, cudaBoundaryModeZero>, access_all<T, cudaBoundaryModeClamp>,
                            access_all<T, cudaBoundaryModeTrap>}...};
    return kernels[c.access][c.mode];
}

struct Surface {
    cudaSurfaceObject_t handle = 0;
    ~Surface() { if (handle) cudaDestroySurfaceObject(handle); }
};

// Leaves what was read in `values`, and the array's final bytes in `texels`.
extern "C" const char* run_surface(const SurfaceCase* c, char* texels, const void* args, void* values) {
    Memory memory;
    Surface surface;
    Buffer in, data;
    Resource resource = c->resource;
    resource.flags |= cudaArraySurfaceLoadStore;
    if (auto error = memory.create(resource, texels)) return error;
    TRY(cudaCreateSurfaceObject(&surface.handle, &memory.desc));
    TRY(in.fill(args, c->count * 16));
    TRY(data.fill(values, c->count * c->access_bytes));
    auto kernel = pick<uchar1, uchar2, uchar4, ushort1, ushort2, ushort4, uint1, uint2, uint4>(*c);
    kernel<<<1, 1>>>(surface.handle, *c, in.pointer, data.pointer);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(values, data.pointer, c->count * c->access_bytes, cudaMemcpyDeviceToHost));
    TRY(copy_level(memory.array, resource, 0, texels, cudaMemcpyDeviceToHost));
    return nullptr;
}
