// What C kernels do in one way on a GPU and in another on a CPU. Each kernel gives `n` back, by steps that are exact.

#define IDENTITY(name, expression)                       \
    __global__ void name(int* out, const int* in) {      \
        int i = blockIdx.x * blockDim.x + threadIdx.x;   \
        int n = in[i], m = in[i ^ 1];                    \
        out[i] = (expression);                           \
    }

// `n` and `m` are from 1 to 4,095, so their products are exact as floats.
IDENTITY(divide, (int)((float)(n * m) / (float)m))
IDENTITY(root, (int)sqrtf((float)(n * n)))
IDENTITY(to_unsigned, (unsigned)(n * 0x1p19f) / 0x80000u + (unsigned)(float)-m)
IDENTITY(double_divide, (int)((double)(n * m) / (double)m))
IDENTITY(double_root, (int)sqrt((double)(n * n)))
IDENTITY(long_product, (int)(((long long)n << 30) * m / m >> 30))

// A compiler that takes every float to be finite gets these wrong. `m >> 12` is 0.
IDENTITY(root_of_zero, n + __float_as_int(sqrtf((float)(m >> 12))))
IDENTITY(divide_by_zero, n + (__float_as_int((float)n / (float)(m >> 12)) - 0x7f800000))
IDENTITY(nan_to_unsigned, n + (unsigned)__int_as_float(0x7fc00000 | m))

// Only a product that is not rounded leaves anything.
IDENTITY(fused, (int)rintf(fmaf(1.0f + n * 0x1p-23f, 1.0f - 0x1p-23f, -1.0f - (n - 1) * 0x1p-23f) * -0x1p46f))
IDENTITY(double_fused, (int)rint(fma(1.0 + n * 0x1p-52, 1.0 - 0x1p-52, -1.0 - (n - 1) * 0x1p-52) * -0x1p104))

IDENTITY(shuffle, __shfl_xor_sync(~0u, m, 1))
IDENTITY(vote, (n & ~1) | (__ballot_sync(~0u, m & 1) >> ((i ^ 1) & 31) & 1))
