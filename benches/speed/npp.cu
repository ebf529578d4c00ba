// Times NVIDIA's NPP on the work of resampling.rs, for each name that it is given and has a function for.
#include <nppi_geometry_transforms.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

const double angle = 28.647 * M_PI / 180;

void check(int status) {
    if (status) fprintf(stderr, "status %d\n", status), exit(1);
}

__global__ void fill_with_noise(unsigned* words, size_t count, bool as_floats) {
    size_t index = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    unsigned bits = index * 0x7feb352du;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
    if (index < count) words[index] = as_floats ? __float_as_uint((bits >> 8) * 0x1p-24f) : bits;
}

__global__ void turn(float* xs, float* ys, int width, int height, int pitch, float cosine, float sine) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width) return;
    float u = x - width / 2.0f, v = y - height / 2.0f;
    xs[y * pitch + x] = cosine * u - sine * v + width / 2.0f;
    ys[y * pitch + x] = sine * u + cosine * v + height / 2.0f;
}

struct Image {
    NppiSize size;
    int pitch;
    void* data;

    Image(int width, int height, int pixel_bytes, bool as_floats) : size{width, height} {
        pitch = (width * pixel_bytes + 255) / 256 * 256;
        size_t words = size_t(pitch) * height / 4;
        check(cudaMalloc(&data, words * 4));
        fill_with_noise<<<(words + 255) / 256, 256>>>((unsigned*)data, words, as_floats);
    }
    ~Image() { cudaFree(data); }
    NppiRect all() const { return {0, 0, size.width, size.height}; }
};

double microseconds(const std::function<NppStatus()>& work) {
    auto round = [&](int repetitions) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < repetitions; i++) check(work());
        check(cudaDeviceSynchronize());
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / repetitions;
    };
    round(3);
    int repetitions = 1 + 20000 / round(10);
    std::vector<double> rounds;
    for (int i = 0; i < 10; i++) rounds.push_back(round(repetitions));
    std::sort(rounds.begin(), rounds.end());
    return rounds[5];
}

template <class T, class Warp, class Resize, class Remap>
double time(const std::string& operation, int channels, int filter, int w, int h, Warp warp, Resize resize, Remap remap) {
    cudaDeviceProp p;
    check(cudaGetDeviceProperties(&p, 0));
    NppStreamContext context = {
        0, 0, p.multiProcessorCount, p.maxThreadsPerMultiProcessor, p.maxThreadsPerBlock, p.sharedMemPerBlock, p.major, p.minor};
    int shrunk = operation == "enlarge" ? 2 : 1, bytes = sizeof(T) * channels;
    Image in((w + shrunk - 1) / shrunk, (h + shrunk - 1) / shrunk, bytes, sizeof(T) == 4), out(w, h, bytes, false);
    T *from = (T*)in.data, *to = (T*)out.data;
    double c = cos(angle), s = sin(angle), x = (w - 1) / 2.0, y = (h - 1) / 2.0;
    if (operation == "enlarge")
        return microseconds([&] { return resize(from, in.pitch, in.size, in.all(), to, out.pitch, out.size, out.all(), filter, context); });
    if (operation == "warp") {
        // NPP's matrix maps the input to the output.
        const double matrix[2][3] = {{c, s, x - c * x - s * y}, {-s, c, y + s * x - c * y}};
        return microseconds([&] { return warp(from, in.size, in.pitch, in.all(), to, out.pitch, out.all(), matrix, filter, context); });
    }
    Image xs(w, h, 4, true), ys(w, h, 4, true);
    turn<<<dim3((w + 255) / 256, h), 256>>>((float*)xs.data, (float*)ys.data, w, h, xs.pitch / 4, c, s);
    return microseconds([&] {
        return remap(from, in.size, in.pitch, in.all(), (float*)xs.data, xs.pitch, (float*)ys.data, ys.pitch, to, out.pitch, out.size, filter, context);
    });
}

#define TIME(T, channels, suffix) \
    time<T>(operation, channels, filter, w, h, nppiWarpAffine_##suffix##_Ctx, nppiResize_##suffix##_Ctx, nppiRemap_##suffix##_Ctx)

int main(int count, char** names) {
    for (int i = 1; i < count; i++) {
        char words[3][16];
        int w, h, d;
        if (sscanf(names[i], "ops/%15[^-]-%15[^-]-%15[^-]-%dx%dx%d", words[0], words[1], words[2], &w, &h, &d) != 6) continue;
        std::string operation = words[0], format = words[1];
        // It has no volumes, and no linear or cubic filter that widens.
        if (d > 1 || operation == "shrink") continue;
        int filter = words[2] == std::string("linear") ? NPPI_INTER_LINEAR : NPPI_INTER_CUBIC;
        printf("%s %.2f\n", names[i],
               format == "f32"    ? TIME(Npp32f, 1, 32f_C1R)
               : format == "u8"   ? TIME(Npp8u, 1, 8u_C1R)
               : format == "rgb8" ? TIME(Npp8u, 3, 8u_C3R)
                                  : TIME(Npp8u, 4, 8u_C4R));
    }
}
