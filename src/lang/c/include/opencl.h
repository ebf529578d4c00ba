// OpenCL C 1.2: predefined macros, work-items, barriers, atomics, copies by a group, and vector loads and stores.

#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __IMAGE_SUPPORT__ 1
#define __ENDIAN_LITTLE__ 1
#define cl_khr_fp64 1
#define cl_khr_byte_addressable_store 1
#define cl_khr_3d_image_writes 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

// The arguments are hints, which change no result.
#define __kernel_exec(size, type) __kernel
#define kernel_exec(size, type) __kernel

#define MAXFLOAT FLT_MAX
#define M_E_F 2.718281828f
#define M_LOG2E_F 1.442695041f
#define M_LOG10E_F 0.434294482f
#define M_LN2_F 0.693147181f
#define M_LN10_F 2.302585093f
#define M_PI_F 3.141592654f
#define M_PI_2_F 1.570796327f
#define M_PI_4_F 0.785398163f
#define M_1_PI_F 0.318309886f
#define M_2_PI_F 0.636619772f
#define M_2_SQRTPI_F 1.128379167f
#define M_SQRT2_F 1.414213562f
#define M_SQRT1_2_F 0.707106781f

// A launch's unused dimensions have one work-item, so only those past the third need the default. The arithmetic is in
// 32 bits, which lets the indices made from it stay narrow.
#define __tf_by_axis(name, first, second, third, rest) \
    size_t name(unsigned axis) { return (size_t)(axis == 0 ? first : axis == 1 ? second : axis == 2 ? third : rest); }
__tf_by_axis(get_local_id, threadIdx.x, threadIdx.y, threadIdx.z, 0u)
__tf_by_axis(get_local_size, blockDim.x, blockDim.y, blockDim.z, 1u)
__tf_by_axis(get_group_id, blockIdx.x, blockIdx.y, blockIdx.z, 0u)
__tf_by_axis(get_num_groups, gridDim.x, gridDim.y, gridDim.z, 1u)
__tf_by_axis(get_global_size, gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z, 1u)
__tf_by_axis(get_global_offset, __tf_global_offset(0), __tf_global_offset(1), __tf_global_offset(2), 0u)
__tf_by_axis(get_global_id,
    blockIdx.x * blockDim.x + threadIdx.x + __tf_global_offset(0),
    blockIdx.y * blockDim.y + threadIdx.y + __tf_global_offset(1),
    blockIdx.z * blockDim.z + threadIdx.z + __tf_global_offset(2), 0u)
#undef __tf_by_axis
unsigned get_work_dim() { return __tf_work_dimensions(); }

typedef unsigned cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
void barrier(cl_mem_fence_flags) { __tf_barrier(); }
void mem_fence(cl_mem_fence_flags) { __tf_fence(); }
void read_mem_fence(cl_mem_fence_flags) { __tf_fence(); }
void write_mem_fence(cl_mem_fence_flags) { __tf_fence(); }

#define __tf_binary(name, kind) \
    template <class T> T name(volatile T* address, __tf::converted<T> value) { \
        return __tf::atomic<__tf::update::kind>((T*)address, value); \
    }
#define __tf_atomics(prefix) \
    __tf_binary(prefix##_add, add) \
    __tf_binary(prefix##_sub, subtract) \
    __tf_binary(prefix##_xchg, exchange) \
    __tf_binary(prefix##_min, minimum) \
    __tf_binary(prefix##_max, maximum) \
    __tf_binary(prefix##_and, bit_and) \
    __tf_binary(prefix##_or, bit_or) \
    __tf_binary(prefix##_xor, bit_xor) \
    template <class T> T prefix##_inc(volatile T* address) { return prefix##_add(address, 1); } \
    template <class T> T prefix##_dec(volatile T* address) { return prefix##_sub(address, 1); } \
    template <class T> \
    T prefix##_cmpxchg(volatile T* address, __tf::converted<T> expected, __tf::converted<T> value) { \
        return __tf::atomic<__tf::update::compare>((T*)address, value, expected); \
    }
__tf_atomics(atomic)
__tf_atomics(atom)
#undef __tf_binary
#undef __tf_atomics

// Each work-item copies its share at once, and waiting for the event is a barrier.
typedef unsigned event_t;

namespace __tf {

template <class To, class From>
void copy_by_group(To* to, unsigned to_stride, From* from, unsigned from_stride, unsigned count) {
    for (unsigned i = thread_rank(); i < count; i += block_size()) to[i * to_stride] = from[i * from_stride];
}

}

template <class To, class From> event_t async_work_group_copy(To* to, From* from, size_t count, event_t event) {
    __tf::copy_by_group(to, 1, from, 1, count);
    return event;
}

// The stride belongs to the side in global memory.
template <class T>
event_t async_work_group_strided_copy(local T* to, const global T* from, size_t count, size_t stride, event_t event) {
    __tf::copy_by_group(to, 1, from, stride, count);
    return event;
}
template <class T>
event_t async_work_group_strided_copy(global T* to, const local T* from, size_t count, size_t stride, event_t event) {
    __tf::copy_by_group(to, stride, from, 1, count);
    return event;
}

void wait_group_events(int, event_t*) { __tf_barrier(); }
template <class T> void prefetch(const T*, size_t) {}

template <int N, class T> __tf_vector<T, N> __tf_vload(size_t offset, const T* from) {
    __tf_vector<T, N> value;
    for (int i = 0; i < N; ++i) value[i] = from[offset * N + i];
    return value;
}

template <int N, class T> void __tf_vstore(__tf::converted<__tf_vector<T, N>> value, size_t offset, T* to) {
    for (int i = 0; i < N; ++i) to[offset * N + i] = value[i];
}

// Without cl_khr_fp16 a half can only be pointed to.
struct half { unsigned short __tf_bits; };

template <int N, int stride> auto __tf_vload_half(size_t offset, const half* from) {
    if constexpr (N == 1) {
        return __tf_half_to_float((unsigned)from[offset].__tf_bits);
    } else {
        __tf_vector<float, N> value;
        for (int i = 0; i < N; ++i) value[i] = __tf_half_to_float((unsigned)from[offset * stride + i].__tf_bits);
        return value;
    }
}

template <int N, int stride, int rounding, class T> void __tf_vstore_half(T value, size_t offset, half* to) {
    if constexpr (N == 1) to[offset].__tf_bits = __tf::half_bits(value, rounding);
    else for (int i = 0; i < N; ++i) to[offset * stride + i].__tf_bits = __tf::half_bits(value[i], rounding);
}
