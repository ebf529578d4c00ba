// How CUDA's threads work together: barriers, votes, shuffles and atomics.

void __syncthreads() { __tf_barrier(); }
void __syncwarp(unsigned = ~0u) { __tf_warp_barrier(); }
void __threadfence() { __tf_fence(); }
void __threadfence_block() { __tf_fence(); }
void __threadfence_system() { __tf_fence(); }

// Any thread may have returned, so each one that is left clears the count.
int __syncthreads_count(int predicate) {
    static __shared__ int count;
    __tf_atomic("exchange", &count, 0);
    __tf_barrier();
    if (predicate) __tf_atomic("add", &count, 1);
    __tf_barrier();
    int total = count;
    __tf_barrier();
    return total;
}
int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

unsigned __lane_id() { return __tf::thread_rank() & 31; }
unsigned __activemask() { return __tf_ballot(true); }
unsigned __ballot(int predicate) { return __tf_ballot(predicate != 0); }
int __any(int predicate) { return __ballot(predicate) != 0; }
int __all(int predicate) { return __ballot(!predicate) == 0; }
unsigned __ballot_sync(unsigned mask, int predicate) { return __ballot(predicate) & mask; }
int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
int __uni_sync(unsigned mask, int predicate) { return __all_sync(mask, predicate) | __all_sync(mask, !predicate); }

namespace __tf {

template <class Piece, int N> struct pieces { Piece piece[N]; };

template <class T> T from_lane(T value, unsigned lane) {
    if constexpr (is_same<T, bool>::value) {
        return __tf_shuffle((unsigned)value, lane) != 0;
    } else if constexpr (sizeof(T) == 4) {
        return __tf_bit_cast<T>(__tf_shuffle(__tf_bit_cast<unsigned>(value), lane));
    } else {
        typedef typename conditional<sizeof(T) % 4 == 0, unsigned, unsigned char>::type Piece;
        constexpr int count = sizeof(T) / sizeof(Piece);
        auto parts = __tf_bit_cast<pieces<Piece, count>>(value);
        for (int i = 0; i < count; ++i) parts.piece[i] = __tf_shuffle((unsigned)parts.piece[i], lane);
        return __tf_bit_cast<T>(parts);
    }
}

unsigned lowest_lane(unsigned mask) { return __tf_leading_zeros(__tf_reverse_bits(mask)); }

template <update U, class T> T reduce_lanes(unsigned mask, T value) {
    mask &= __activemask();
    if (mask == ~0u) {
        for (unsigned step = 16; step > 0; step /= 2)
            value = updated<U>(value, from_lane(value, __lane_id() ^ step), value);
        return value;
    }
    T total = from_lane(value, lowest_lane(mask) & 31);
    for (mask &= mask - 1; mask != 0; mask &= mask - 1)
        total = updated<U>(total, from_lane(value, lowest_lane(mask)), total);
    return total;
}

}

// A warp is cut into segments of `width` lanes. A lane whose source lies past its segment keeps its own value, and only
// the low five bits of a distance count (PTX, shfl.sync).
template <class T> T __shfl(T value, int source, int width = 32) {
    return __tf::from_lane(value, (__lane_id() & -width) | (source & (width - 1) & 31));
}
template <class T> T __shfl_up(T value, unsigned distance, int width = 32) {
    unsigned lane = __lane_id(), step = distance & 31;
    return __tf::from_lane(value, (lane & (width - 1)) >= step ? lane - step : lane);
}
template <class T> T __shfl_down(T value, unsigned distance, int width = 32) {
    unsigned lane = __lane_id(), source = lane + (distance & 31);
    return __tf::from_lane(value, source <= (lane | ((width - 1) & 31)) ? source : lane);
}
template <class T> T __shfl_xor(T value, int flipped, int width = 32) {
    unsigned lane = __lane_id(), source = lane ^ (flipped & 31);
    return __tf::from_lane(value, source <= (lane | (width - 1)) ? source : lane);
}

#define __tf_with_mask(name) \
    template <class T> T name##_sync(unsigned, T value, int lanes, int width = 32) { return name(value, lanes, width); }
__tf_with_mask(__shfl) __tf_with_mask(__shfl_up) __tf_with_mask(__shfl_down) __tf_with_mask(__shfl_xor)
#undef __tf_with_mask

template <class T> unsigned __match_any_sync(unsigned mask, T value) {
    auto bits = __tf_bit_cast<typename __tf::conditional<sizeof(T) == 8, long, int>::type>(+value);
    unsigned equal = 0;
    for (mask &= __activemask(); mask != 0; mask &= mask - 1) {
        unsigned lane = __tf::lowest_lane(mask);
        equal |= (unsigned)(__tf::from_lane(bits, lane) == bits) << lane;
    }
    return equal;
}
template <class T> unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {
    unsigned present = mask & __activemask();
    *all_equal = __match_any_sync(mask, value) == present;
    return *all_equal ? mask : 0;
}

#define __tf_reduction(name, kind) \
    template <class T> auto name(unsigned mask, T value) { \
        return __tf::reduce_lanes<__tf::update::kind>(mask, +value); \
    }
__tf_reduction(__reduce_add_sync, add)
__tf_reduction(__reduce_min_sync, minimum)
__tf_reduction(__reduce_max_sync, maximum)
__tf_reduction(__reduce_and_sync, bit_and)
__tf_reduction(__reduce_or_sync, bit_or)
__tf_reduction(__reduce_xor_sync, bit_xor)
#undef __tf_reduction

// WGSL's atomics have one scope, which serves for all three of CUDA's.
#define __tf_one_scope(name, kind) \
    template <class T> T name(T* address, __tf::converted<T> value) { \
        return __tf::atomic<__tf::update::kind>(address, value); \
    }
#define __tf_all_scopes(name, kind) \
    __tf_one_scope(name, kind) __tf_one_scope(name##_block, kind) __tf_one_scope(name##_system, kind)
#define __tf_swap(name) \
    template <class T> T name(T* address, __tf::converted<T> expected, __tf::converted<T> value) { \
        return __tf::atomic<__tf::update::compare>(address, value, expected); \
    }
__tf_all_scopes(atomicAdd, add)
__tf_all_scopes(atomicSub, subtract)
__tf_all_scopes(atomicExch, exchange)
__tf_all_scopes(atomicMin, minimum)
__tf_all_scopes(atomicMax, maximum)
__tf_all_scopes(atomicInc, increment)
__tf_all_scopes(atomicDec, decrement)
__tf_all_scopes(atomicAnd, bit_and)
__tf_all_scopes(atomicOr, bit_or)
__tf_all_scopes(atomicXor, bit_xor)
__tf_one_scope(unsafeAtomicAdd, add)
__tf_one_scope(safeAtomicAdd, add)
__tf_swap(atomicCAS) __tf_swap(atomicCAS_block) __tf_swap(atomicCAS_system)
#undef __tf_one_scope
#undef __tf_all_scopes
#undef __tf_swap
