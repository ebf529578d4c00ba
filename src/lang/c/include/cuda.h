// The predefined macros, types and small functions of CUDA's and HIP's runtime headers.

#define __cplusplus 201703L
#define __LP64__ 1
#define __linux__ 1
#define __unix__ 1
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ 700
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12000
#define CUDA_VERSION 12000

// Code that is shared with the host tests these guards before it defines vector types of its own.
#define __CUDA_RUNTIME_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__

#ifdef __tf_hip
#define __HIPCC__ 1
#define __HIP__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIP_PLATFORM_NVCC__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60000000
#endif

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name

// These are glibc's.
typedef long clock_t, off_t;
typedef unsigned char u_char;
typedef unsigned short u_short;
typedef unsigned u_int;
typedef unsigned long u_long;
typedef float float_t;
typedef double double_t;

typedef unsigned long long CUdeviceptr;
typedef void* hipDeviceptr_t;

constexpr int warpSize = 32;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return uint3{x, y, z}; }
};

#define __tf_makers(name, T) \
    constexpr name##1 make_##name##1(T x) { return {x}; } \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__tf_makers(char, char)
__tf_makers(uchar, unsigned char)
__tf_makers(short, short)
__tf_makers(ushort, unsigned short)
__tf_makers(int, int)
__tf_makers(uint, unsigned)
__tf_makers(long, long)
__tf_makers(ulong, unsigned long)
__tf_makers(longlong, long long)
__tf_makers(ulonglong, unsigned long long)
__tf_makers(float, float)
__tf_makers(double, double)
#undef __tf_makers

struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
typedef cudaExtent hipExtent;
typedef cudaPos hipPos;
typedef cudaPitchedPtr hipPitchedPtr;

// Only the host uses the types from here to the loads, but they are fields of structs that kernels receive.
struct cudaArray;
struct cudaMipmappedArray;
struct CUstream_st;
struct CUevent_st;
typedef cudaArray hipArray;
typedef cudaArray *cudaArray_t, *hipArray_t, *CUarray;
typedef const cudaArray *cudaArray_const_t, *hipArray_const_t;
typedef cudaMipmappedArray *cudaMipmappedArray_t, *hipMipmappedArray_t;
typedef CUstream_st *cudaStream_t, *hipStream_t, *CUstream;
typedef CUevent_st *cudaEvent_t, *hipEvent_t, *CUevent;

enum cudaError { cudaSuccess, hipSuccess = 0 };
typedef cudaError cudaError_t, hipError_t;

enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned, cudaChannelFormatKindFloat, cudaChannelFormatKindNone,
    hipChannelFormatKindSigned = 0, hipChannelFormatKindUnsigned, hipChannelFormatKindFloat, hipChannelFormatKindNone
};
struct cudaChannelFormatDesc { int x, y, z, w; cudaChannelFormatKind f; };
typedef cudaChannelFormatKind hipChannelFormatKind;
typedef cudaChannelFormatDesc hipChannelFormatDesc;

// WGSL has no hints for the caches, so these are plain loads and stores.
#define __tf_load(name) template <class T> T name(const T* address) { return *address; }
#define __tf_store(name) template <class T> void name(T* address, __tf::converted<T> value) { *address = value; }
__tf_load(__ldg) __tf_load(__ldca) __tf_load(__ldcg) __tf_load(__ldcs) __tf_load(__ldlu) __tf_load(__ldcv)
__tf_store(__stwb) __tf_store(__stcg) __tf_store(__stcs) __tf_store(__stwt)
#undef __tf_load
#undef __tf_store

void* memcpy(void* to, const void* from, size_t bytes) {
    for (unsigned i = 0; i < (unsigned)bytes; ++i) ((unsigned char*)to)[i] = ((const unsigned char*)from)[i];
    return to;
}

void* memset(void* to, int value, size_t bytes) {
    for (unsigned i = 0; i < (unsigned)bytes; ++i) ((unsigned char*)to)[i] = value;
    return to;
}

void __trap() { __tf_fail("the kernel called __trap"); }
void __builtin_trap() { __tf_fail("the kernel called __builtin_trap"); }
void abort() { __tf_fail("the kernel called abort"); }
void __builtin_unreachable() {}
void __builtin_assume(bool) {}
void __assume(bool) {}
void __nanosleep(unsigned) {}
int __builtin_popcount(unsigned bits) { return __tf_count_ones(bits); }
int __builtin_clz(unsigned bits) { return __tf_leading_zeros(bits); }
int __builtin_ctz(unsigned bits) { return __tf_leading_zeros(__tf_reverse_bits(bits)); }
int __builtin_ffs(int bits) { return bits == 0 ? 0 : __builtin_ctz(bits) + 1; }
int __builtin_popcountll(size_t bits) { return __popcll(bits); }
int __builtin_clzll(size_t bits) { return __clzll(bits); }
int __builtin_ctzll(size_t bits) { return __clzll(__brevll(bits)); }
int __builtin_ffsll(long bits) { return __ffsll(bits); }
unsigned __builtin_bswap32(unsigned bits) { return __byte_perm(bits, 0, 0x0123); }
float __builtin_inff() { return INFINITY; }
float __builtin_huge_valf() { return INFINITY; }
double __builtin_inf() { return HUGE_VAL; }
double __builtin_huge_val() { return HUGE_VAL; }
template <class T> T __builtin_nontemporal_load(const T* address) { return *address; }
template <class T> void __builtin_nontemporal_store(__tf::converted<T> value, T* address) { *address = value; }
template <class T> constexpr T __builtin_expect(T value, long) { return value; }
void* __builtin_assume_aligned(const void* address, size_t, size_t = 0) { return (void*)address; }

namespace std {

using ::size_t; using ::ptrdiff_t; using ::intptr_t; using ::uintptr_t;
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::memcpy; using ::memset; using ::abort;
typedef decltype(nullptr) nullptr_t;

template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }

#define __tf_of_list(name) \
    template <class T, size_t N> constexpr T name(const T (&list)[N]) { \
        T best = list[0]; \
        for (unsigned i = 1; i < N; ++i) best = name<T>(best, list[i]); \
        return best; \
    }
__tf_of_list(min) __tf_of_list(max)
#undef __tf_of_list

}
