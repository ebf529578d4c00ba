// The CUDA side of the benchmarks, under the same names. Prints "NAME MICROSECONDS" for each, and writes a sample of
// its output to the folder that the first argument names. A second argument selects names by a regular expression.
//
// nvcc -O3 -std=c++17 -arch=native --extended-lambda peer.cu -o peer
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <regex>
#include <string>
#include <vector>

using Texture = cudaTextureObject_t;
using Surface = cudaSurfaceObject_t;
constexpr int SIDE = 8192, SAMPLE_STRIDE = 4099;
static std::string folder;
static std::regex selection;

static void check(cudaError_t error) {
    if (error) fprintf(stderr, "%s\n", cudaGetErrorName(error)), exit(1);
}

static bool selected(const std::string& name) { return std::regex_search(name, selection); }

// The median of ten rounds of back-to-back repetitions, after a warm-up that also sizes the rounds.
static void time_it(const std::string& name, const std::function<void()>& repeat) {
    auto seconds = [&](int count) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < count; i++) repeat();
        check(cudaDeviceSynchronize());
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    int count = 1;
    seconds(1);
    while (seconds(count) < 0.02) count *= 2;
    std::vector<double> rounds;
    for (int round = 0; round < 10; round++) rounds.push_back(seconds(count) / count);
    std::sort(rounds.begin(), rounds.end());
    printf("%s %.2f\n", name.c_str(), rounds[5] * 1e6);
}

template <class T> static void save(std::string name, const T* device, size_t count) {
    std::vector<T> host(count);
    check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    std::replace(name.begin(), name.end(), '/', '.');
    FILE* file = fopen((folder + "/" + name).c_str(), "wb");
    for (size_t i = 0; i < count; i += SAMPLE_STRIDE) {
        double value = float(host[i]);
        fwrite(&value, sizeof value, 1, file);
    }
    fclose(file);
}

template <class F> __global__ void each_thread(dim3 size, F body) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size.x && y < size.y) body(x, y, int(blockIdx.z));
}

template <class F> static void launch(dim3 size, dim3 block, F body) {
    dim3 grid((size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y, size.z);
    each_thread<<<grid, block>>>(size, body);
}

template <class T> struct Buffer {
    T* data;
    size_t count;
    explicit Buffer(size_t count) : count(count) { check(cudaMalloc(&data, count * sizeof(T))); }
    ~Buffer() { cudaFree(data); }
};

template <class T> void fill_with_noise(Buffer<T>& buffer) {
    T* data = buffer.data;
    launch(buffer.count, 256, [=] __device__(int i, int, int) {
        unsigned x = i;
        x = (x ^ x >> 16) * 0x7feb352du;
        x = (x ^ x >> 15) * 0x846ca68bu;
        x ^= x >> 16;
        data[i] = sizeof(T) == 1 ? T(x) : T((x >> 8) * 0x1p-24f);
    });
}

static dim3 sizes(cudaExtent e) { return dim3(e.width, std::max<size_t>(e.height, 1), std::max<size_t>(e.depth, 1)); }

static size_t texels(cudaExtent e) { return size_t(sizes(e).x) * sizes(e).y * sizes(e).z; }

template <class T> void copy(cudaArray_t array, Buffer<T>& buffer, cudaExtent extent, bool to_array) {
    cudaMemcpy3DParms p = {};
    dim3 size = sizes(extent);
    (to_array ? p.srcPtr : p.dstPtr) = make_cudaPitchedPtr(buffer.data, size.x * sizeof(T), size.x, size.y);
    (to_array ? p.dstArray : p.srcArray) = array;
    p.extent = make_cudaExtent(size.x, size.y, size.z), p.kind = cudaMemcpyDeviceToDevice;
    check(cudaMemcpy3D(&p));
}

template <class T> void fill_with_noise(cudaArray_t array, cudaExtent extent) {
    Buffer<T> noise(texels(extent));
    fill_with_noise(noise), copy(array, noise, extent, true);
}

template <class T> cudaArray_t new_array(cudaExtent extent, unsigned flags = 0) {
    cudaArray_t array;
    auto format = std::is_same_v<T, __half> ? cudaCreateChannelDescHalf() : cudaCreateChannelDesc<T>();
    check(cudaMalloc3DArray(&array, &format, extent, flags));
    return array;
}

static cudaResourceDesc resource(cudaArray_t array) {
    cudaResourceDesc r = {cudaResourceTypeArray};
    r.res.array.array = array;
    return r;
}

static cudaTextureDesc descriptor(bool linear, bool normalized = false, bool normalized_read = false) {
    cudaTextureDesc d = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
    d.filterMode = cudaTextureFilterMode(linear), d.readMode = cudaTextureReadMode(normalized_read);
    d.normalizedCoords = normalized, d.maxMipmapLevelClamp = 16;
    return d;
}

static Texture new_texture(const cudaResourceDesc& r, const cudaTextureDesc& d) {
    Texture texture;
    check(cudaCreateTextureObject(&texture, &r, &d, nullptr));
    return texture;
}

static Surface new_surface(cudaArray_t array) {
    Surface surface;
    auto r = resource(array);
    check(cudaCreateSurfaceObject(&surface, &r));
    return surface;
}

// Times a kernel that gives one value for each element of a buffer.
template <class T, class F> void time_map(const std::string& name, dim3 size, dim3 block, F value, bool waits = false) {
    Buffer<T> out(size_t(size.x) * size.y);
    T* data = out.data;
    auto body = [=] __device__(int x, int y, int) { data[y * size.x + x] = value(x, y); };
    time_it(name, [&] {
        launch(size, block, body);
        if (waits) cudaDeviceSynchronize();
    });
    save(name, data, out.count);
}

template <class T> void rotate(const std::string& name, int width, int height) {
    if (!selected(name)) return;
    constexpr bool bytes = sizeof(T) == 1;
    auto array = new_array<T>({size_t(width), size_t(height), 0});
    fill_with_noise<T>(array, {size_t(width), size_t(height), 0});
    Texture tex = new_texture(resource(array), descriptor(true, false, bytes));
    float c = 0.8776f, s = 0.4794f;
    time_map<T>(name, dim3(width, height), dim3(16, 16), [=] __device__(int x, int y) {
        float u = x - 0.5f * width, v = y - 0.5f * height;
        float value = tex2D<float>(tex, u * c - v * s + 0.5f * width, v * c + u * s + 0.5f * height);
        return T(bytes ? value * 255.0f + 0.5f : value);
    });
    cudaFreeArray(array);
}

template <class T> void pitch_copy(const std::string& name, int width, int height, bool waits = false) {
    if (!selected(name)) return;
    Buffer<T> noise(size_t(width) * height);
    fill_with_noise(noise);
    cudaResourceDesc r = {cudaResourceTypePitch2D};
    auto& rows = r.res.pitch2D = {nullptr, cudaCreateChannelDesc<T>(), size_t(width), size_t(height)};
    size_t row = width * sizeof(T);
    check(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, row, height));
    check(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, noise.data, row, row, height, cudaMemcpyDeviceToDevice));
    Texture tex = new_texture(r, descriptor(false));
    time_map<T>(name, dim3(width, height), dim3(32, 8),
                [=] __device__(int x, int y) { return tex2D<T>(tex, x, y); }, waits);
    cudaFree(rows.devPtr);
}

template <class T> void linear_fetch(const std::string& name, int count) {
    if (!selected(name)) return;
    Buffer<T> source(count);
    fill_with_noise(source);
    cudaResourceDesc r = {cudaResourceTypeLinear};
    r.res.linear = {source.data, cudaCreateChannelDesc<T>(), count * sizeof(T)};
    Texture tex = new_texture(r, descriptor(false));
    time_map<T>(name, count, 256, [=] __device__(int i, int) { return tex1Dfetch<T>(tex, count - 1 - i); });
}

void transfers() {
    cudaExtent extent = {SIDE, SIDE, 0};
    Buffer<float> buffer(texels(extent)), back(texels(extent));
    fill_with_noise(buffer);
    std::vector<float> host(buffer.count);
    size_t bytes = buffer.count * 4, row = SIDE * 4;
    check(cudaMemcpy(host.data(), buffer.data, bytes, cudaMemcpyDeviceToHost));
    auto array = new_array<float>(extent);
    auto report = [&](const char* name, bool in_array, const std::function<void()>& repeat) {
        if (!selected(name)) return;
        time_it(name, repeat);
        if (in_array) copy(array, back, extent, false);
        save(name, in_array ? back.data : buffer.data, buffer.count);
    };
    auto to_array = [&](const float* from) {
        cudaMemcpy2DToArray(array, 0, 0, from, row, row, SIDE, cudaMemcpyDefault);
    };
    report("transfer/buffer-to-array", true, [&] { to_array(buffer.data); });
    report("transfer/buffer-to-buffer", false, [&] { cudaMemcpy(back.data, buffer.data, bytes, cudaMemcpyDefault); });
    report("transfer/upload", false, [&] { cudaMemcpy(buffer.data, host.data(), bytes, cudaMemcpyHostToDevice); });
    report("transfer/upload-to-array", true, [&] { to_array(host.data()); });
    report("transfer/download", false, [&] { cudaMemcpy(host.data(), buffer.data, bytes, cudaMemcpyDeviceToHost); });
}

// Freeing an array waits for the device, so CUDA has no form of this without a wait.
void make_launch_free(const std::string& name) {
    if (!selected(name)) return;
    Buffer<float> out(64 * 64);
    fill_with_noise(out);
    std::vector<float> host(out.count);
    check(cudaMemcpy(host.data(), out.data, out.count * 4, cudaMemcpyDeviceToHost));
    float* data = out.data;
    time_it(name, [&] {
        auto array = new_array<float>({64, 64, 0});
        cudaMemcpy2DToArray(array, 0, 0, host.data(), 256, 256, 64, cudaMemcpyHostToDevice);
        Texture tex = new_texture(resource(array), descriptor(true));
        launch(dim3(64, 64), dim3(16, 16),
               [=] __device__(int x, int y, int) { data[y * 64 + x] = tex2D<float>(tex, x, y); });
        cudaDestroyTextureObject(tex), cudaFreeArray(array);
    });
    save(name, data, out.count);
}

template <class F> void family(std::string name, cudaExtent extent, unsigned flags, cudaTextureDesc desc, F fetch) {
    if (!selected(name = "fetch/" + name)) return;
    bool stacked = flags & (cudaArrayLayered | cudaArrayCubemap);
    int levels = desc.mipmapFilterMode == cudaFilterModeLinear ? 32 - __builtin_clz(extent.width) : 0;
    cudaResourceDesc r = {cudaResourceTypeMipmappedArray};
    auto format = cudaCreateChannelDesc<float>();
    if (levels) check(cudaMallocMipmappedArray(&r.res.mipmap.mipmap, &format, extent, levels, flags));
    else r = resource(new_array<float>(extent, flags)), fill_with_noise<float>(r.res.array.array, extent);
    for (int level = 0; level < levels; level++) {
        cudaArray_t array;
        check(cudaGetMipmappedArrayLevel(&array, r.res.mipmap.mipmap, level));
        size_t depth = stacked ? extent.depth : extent.depth >> level;
        fill_with_noise<float>(array, {extent.width >> level, extent.height >> level, depth});
    }
    Texture tex = new_texture(r, desc);
    float step = 2.0f / SIDE;
    time_map<float>(name, dim3(SIDE / 2, SIDE / 2), dim3(16, 16), [=] __device__(int x, int y) {
        auto tap = [&](float k) {
            float u = (x + 1.3f * k) * step, v = (y + 0.7f * k) * step;
            return fetch(tex, u, v, 0.5f * (u + v), y);
        };
        return 0.25f * (tap(0.5f) + tap(1.5f) + tap(2.5f) + tap(3.5f));
    });
}

__device__ float mean(float4 v) { return 0.25f * (v.x + v.y + v.z + v.w); }

#define FETCH(...) [] __device__(Texture tex, float u, float v, float w, int y) { return __VA_ARGS__; }
#define DIRECTION u - 0.5f, v - 0.5f, w - 0.6f

void families() {
    constexpr size_t n = SIDE / 8;
    cudaExtent plane = {2 * n, 2 * n, 0}, volume = {n / 4, n / 4, n / 4}, cube = {n, n, 6};
    auto point = descriptor(false, true), linear = descriptor(true, true), trilinear = linear, seamless = linear;
    trilinear.mipmapFilterMode = cudaFilterModeLinear, seamless.seamlessCubemap = 1;
    auto anisotropic = trilinear;
    anisotropic.maxAnisotropy = 8;
    auto stretched = FETCH(tex2DGrad<float>(tex, u, v, {0.004f * w, 0.001f}, {-0.0002f, 0.0008f}));
    unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap;
    family("tex1D", {8 * n, 0, 0}, 0, linear, FETCH(tex1D<float>(tex, u * w)));
    family("tex2D", plane, 0, linear, FETCH(tex2D<float>(tex, u, v)));
    family("tex2D-point", plane, 0, point, FETCH(tex2D<float>(tex, u, v)));
    family("tex3D", volume, 0, linear, FETCH(tex3D<float>(tex, u, v, w)));
    family("tex1DLayered", {8 * n, 0, 64}, layered, linear, FETCH(tex1DLayered<float>(tex, u, y / 64)));
    family("tex2DLayered", {n, n, 16}, layered, linear, FETCH(tex2DLayered<float>(tex, u, v, y / 256)));
    family("tex2Dgather", plane, cudaArrayTextureGather, point, FETCH(mean(tex2Dgather<float4>(tex, u, v, 0))));
    family("texCubemap", cube, cubemap, linear, FETCH(texCubemap<float>(tex, DIRECTION)));
    family("texCubemap-seamless", cube, cubemap, seamless, FETCH(texCubemap<float>(tex, DIRECTION)));
    family("texCubemapLayered", {n / 2, n / 2, 24}, cubemap | layered, linear,
           FETCH(texCubemapLayered<float>(tex, DIRECTION, y / 1024)));
    family("tex2DLod", plane, 0, trilinear, FETCH(tex2DLod<float>(tex, u, v, 4.0f * w)));
    family("tex3DLod", volume, 0, trilinear, FETCH(tex3DLod<float>(tex, u, v, w, 2.0f * w)));
    family("texCubemapLod", cube, cubemap, trilinear, FETCH(texCubemapLod<float>(tex, DIRECTION, 4.0f * w)));
    family("tex2DGrad", plane, 0, trilinear, stretched);
    family("tex2DGrad-anisotropic", plane, 0, anisotropic, stretched);
    family("tex3DGrad", volume, 0, trilinear,
           FETCH(tex3DGrad<float>(tex, u, v, w, {0.02f * w, 0, 0.002f}, {0, 0.004f})));
    family("texCubemapGrad", cube, cubemap, trilinear,
           FETCH(texCubemapGrad<float>(tex, DIRECTION, {0.004f * w}, {0, 0.001f})));
}

template <class T, class F> void surface_write(std::string name, cudaExtent extent, unsigned flags, F write) {
    if (!selected(name = "surface/" + name)) return;
    auto array = new_array<T>(extent, flags | cudaArraySurfaceLoadStore);
    Surface out = new_surface(array);
    auto body = [=] __device__(int x, int y, int z) { write(out, (x + 3 * y + 5 * z) & 127, x, y, z); };
    time_it(name, [&] { launch(sizes(extent), dim3(16, 16), body); });
    Buffer<T> back(texels(extent));
    copy(array, back, extent, false), save(name, back.data, back.count), cudaFreeArray(array);
}

#define WRITE(...) [] __device__(Surface out, int value, int x, int y, int z) { __VA_ARGS__; }

void surfaces() {
    cudaExtent plane = {SIDE, SIDE, 0};
    surface_write<float>("surf2Dwrite-f32", plane, 0, WRITE(surf2Dwrite(float(value), out, 4 * x, y)));
    surface_write<uint8_t>("surf2Dwrite-u8", plane, 0, WRITE(surf2Dwrite(uint8_t(value), out, x, y)));
    surface_write<short>("surf2Dwrite-i16", plane, 0, WRITE(surf2Dwrite(short(value), out, 2 * x, y)));
    surface_write<__half>("surf2Dwrite-f16", plane, 0,
                          WRITE(surf2Dwrite(__half_as_ushort(__half(value)), out, 2 * x, y)));
    surface_write<float>("surf3Dwrite-f32", {SIDE / 16, SIDE / 16, SIDE / 32}, 0,
                         WRITE(surf3Dwrite(float(value), out, 4 * x, y, z)));
    surface_write<float>("surf2DLayeredwrite-f32", {SIDE / 4, SIDE / 4, 16}, cudaArrayLayered,
                         WRITE(surf2DLayeredwrite(float(value), out, 4 * x, y, z)));
    if (!selected("surface/surf2Dread-f32")) return;
    auto array = new_array<float>(plane, cudaArraySurfaceLoadStore);
    fill_with_noise<float>(array, plane);
    Surface source = new_surface(array);
    time_map<float>("surface/surf2Dread-f32", dim3(SIDE, SIDE), dim3(16, 16),
                    [=] __device__(int x, int y) { return surf2Dread<float>(source, 4 * x, y); });
}

int main(int count, char** arguments) {
    if (count < 2) return fprintf(stderr, "usage: peer FOLDER [REGEX]\n"), 2;
    folder = arguments[1], selection = count > 2 ? arguments[2] : "";
    struct { std::string suffix; int width, height; } shapes[] = {
        {"", SIDE, SIDE}, {"-odd", SIDE * 5 / 8 + 1, SIDE * 3 / 8 + 3}, {"-512", 512, 512}};
    for (auto [suffix, width, height] : shapes) {
        rotate<float>("map/rotate-f32" + suffix, width, height);
        rotate<uint8_t>("map/rotate-u8" + suffix, width, height);
        pitch_copy<float>("map/pitch-copy-f32" + suffix, width, height);
        pitch_copy<uint8_t>("map/pitch-copy-u8" + suffix, width, height);
        linear_fetch<float>("map/linear-fetch-f32" + suffix, width * height);
        linear_fetch<uint8_t>("map/linear-fetch-u8" + suffix, width * height);
    }
    transfers();
    pitch_copy<float>("small/launch", 179, 20);
    pitch_copy<float>("small/launch-and-wait", 179, 20, true);
    make_launch_free("small/make-launch-free");
    make_launch_free("small/make-launch-wait-free");
    families();
    surfaces();
}
