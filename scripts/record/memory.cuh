// A case's resource on the device. The structs here and in the .cu files mirror what device.py packs.
#pragma once
#include <cuda_runtime.h>

#include <algorithm>

// Functions return null, or the name of the CUDA error.
#define TRY(call) if (cudaError_t e = (call)) { cudaGetLastError(); return cudaGetErrorName(e); }

struct Resource {
    int type, bits, channels, kind;
    int width, height, depth, flags, levels;
};

struct Buffer {
    void* pointer = nullptr;
    ~Buffer() { cudaFree(pointer); }

    cudaError_t fill(const void* data, size_t bytes) {
        if (cudaError_t e = cudaMalloc(&pointer, bytes)) return e;
        return cudaMemcpy(pointer, data, bytes, cudaMemcpyHostToDevice);
    }
};

// Copies one level to or from tightly packed host memory, and moves `host` past it.
inline cudaError_t copy_level(cudaArray_t array, const Resource& r, int level, char*& host, cudaMemcpyKind kind) {
    bool stacked = r.flags & (cudaArrayLayered | cudaArrayCubemap);
    size_t w = std::max(r.width >> level, 1), h = std::max(r.height >> level, 1);
    size_t d = std::max(stacked ? r.depth : r.depth >> level, 1), row = w * r.channels * r.bits / 8;
    cudaMemcpy3DParms p = {};
    (kind == cudaMemcpyHostToDevice ? p.srcPtr : p.dstPtr) = make_cudaPitchedPtr(host, row, w, h);
    (kind == cudaMemcpyHostToDevice ? p.dstArray : p.srcArray) = array;
    p.extent = make_cudaExtent(w, h, d);
    p.kind = kind;
    host += row * h * d;
    return cudaMemcpy3D(&p);
}

struct Memory {
    cudaResourceDesc desc = {};
    cudaArray_t array = nullptr;
    cudaMipmappedArray_t mips = nullptr;
    Buffer buffer;

    ~Memory() {
        if (array) cudaFreeArray(array);
        if (mips) cudaFreeMipmappedArray(mips);
    }

    const char* create(const Resource& r, char* texels) {
        auto bits = [&](int k) { return k < r.channels ? r.bits : 0; };
        auto format = cudaCreateChannelDesc(bits(0), bits(1), bits(2), bits(3), cudaChannelFormatKind(r.kind));
        auto extent = make_cudaExtent(r.width, r.height, r.depth);
        size_t row = size_t(r.width) * r.channels * r.bits / 8, pitch;
        desc.resType = cudaResourceType(r.type);
        if (r.type == cudaResourceTypeArray) {
            TRY(cudaMalloc3DArray(&array, &format, extent, r.flags));
            TRY(copy_level(array, r, 0, texels, cudaMemcpyHostToDevice));
            desc.res.array.array = array;
        } else if (r.type == cudaResourceTypeMipmappedArray) {
            TRY(cudaMallocMipmappedArray(&mips, &format, extent, r.levels, r.flags));
            for (int level = 0; level < r.levels; level++) {
                cudaArray_t level_array;
                TRY(cudaGetMipmappedArrayLevel(&level_array, mips, level));
                TRY(copy_level(level_array, r, level, texels, cudaMemcpyHostToDevice));
            }
            desc.res.mipmap.mipmap = mips;
        } else if (r.type == cudaResourceTypeLinear) {
            TRY(buffer.fill(texels, row));
            desc.res.linear = {buffer.pointer, format, row};
        } else {
            TRY(cudaMallocPitch(&buffer.pointer, &pitch, row, r.height));
            TRY(cudaMemcpy2D(buffer.pointer, pitch, texels, row, row, r.height, cudaMemcpyHostToDevice));
            desc.res.pitch2D = {buffer.pointer, format, size_t(r.width), size_t(r.height), pitch};
        }
        return nullptr;
    }
};
