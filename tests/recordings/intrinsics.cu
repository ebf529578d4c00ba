// Evaluates the expressions of `intrinsics.txt` on each pair of 24 awkward inputs, in 9 blocks of 64 threads.
#include <cuda_fp16.h>
#include <curand_kernel.h>

typedef unsigned long long U;

__device__ unsigned integers[24] = {
    0, 1, 0xffffffff, 2, 3, 7, 31, 32, 33, 0xfffffff9, 255, 0x7fffffff, 0x80000000, 0x01000001, 0x7f80ff01, 0x7fff8000,
    0x80807f7f, 0x12345678, 0xedcba988, 0x00800000, 65535, 2049, 0x7654, 0x89ab};
__device__ float floats[24] = {
    0, -0.0f, 0.5f, -0.5f, 1, -1, 1.5f, 2.5f, -2.5f, 3, 0.1f, 1.0f / 3, 0.49999997f, 255.5f, 300.7f, -200.2f, 40000.5f,
    65520, 8388609, 3e9f, -1e19f, INFINITY, -INFINITY, NAN};

struct Base { int a; char b; __device__ Base() {} };
struct Derived : Base { char c; };
struct Further : Derived { short d; };

template <class T> __device__ U bits(T value) { return (long long)value; }
__device__ U bits(double value) { return value != value ? 0x7ff8000000000000 : __double_as_longlong(value); }
__device__ U bits(float value) { return bits((double)value); }
__device__ U bits(__half value) { return bits(__half2float(value)); }

#define ATOMIC(T, call) [&] { T* p = (T*)out; *p = (T)a; call; return *p; }()
#define RANDOM(draw) [&] { curandState state; curand_init(l, t % 5, j, &state); return draw(&state); }()
#define CASE(...) { int c = integers[n]; float z = floats[n]; *out = bits(__VA_ARGS__); out += 576; }

__global__ void k(U* out) {
    int t = blockIdx.x * 64 + threadIdx.x, i = t % 24, j = t / 24, n = (i * 5 + j * 7) % 24;
    int a = integers[i], b = integers[j];
    long long l = (long long)((U)a << 32 | integers[n]) >> (j % 3 * 16), m = (long long)b * (i % 2 ? 1 : 0x10001234);
    float x = floats[i], y = floats[j];
    double d = j % 2 ? x : x * 1.0000000001, e = y;
    __half h = __float2half(x), g = __float2half(y);
    out += t;
    CASES
}
