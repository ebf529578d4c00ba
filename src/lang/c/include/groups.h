// Cooperative groups: the block, tiles of a warp, the active lanes of a warp, and ranks within the grid.

namespace cooperative_groups {

// Any group of one block. It has either all the block's threads or some lanes of one warp.
struct thread_group {
    bool __tf_is_block;
    unsigned __tf_rank, __tf_size;

    unsigned thread_rank() const { return __tf_rank; }
    unsigned size() const { return __tf_size; }
    unsigned num_threads() const { return __tf_size; }
    void sync() const {
        if (__tf_is_block) __tf_barrier();
        else __tf_warp_barrier();
    }
};

struct thread_block {
    static unsigned thread_rank() { return __tf::thread_rank(); }
    static unsigned size() { return __tf::block_size(); }
    static unsigned num_threads() { return __tf::block_size(); }
    static dim3 thread_index() { return dim3(threadIdx); }
    static dim3 group_index() { return dim3(blockIdx); }
    static dim3 group_dim() { return dim3(blockDim); }
    static dim3 dim_threads() { return dim3(blockDim); }
    static void sync() { __tf_barrier(); }
    operator thread_group() const { return {true, thread_rank(), size()}; }
};

struct grid_group {
    static size_t block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + (size_t)gridDim.y * blockIdx.z); }
    static size_t num_blocks() { return (size_t)gridDim.x * gridDim.y * gridDim.z; }
    static size_t thread_rank() { return block_rank() * __tf::block_size() + __tf::thread_rank(); }
    static size_t size() { return num_blocks() * __tf::block_size(); }
    static size_t num_threads() { return size(); }
    static dim3 block_index() { return dim3(blockIdx); }
    static dim3 group_dim() { return dim3(gridDim); }
    static dim3 dim_blocks() { return dim3(gridDim); }
    // This tells whether the launch was a cooperative one.
    static bool is_valid() { return false; }
    static void sync() { __tf_unsupported("a barrier across the whole grid"); }
};

template <unsigned N, class Parent = void> struct thread_block_tile {
    static_assert(N >= 1 && N <= 32 && (N & (N - 1)) == 0, "a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned __tf_tile, __tf_tiles;

    thread_block_tile(unsigned tile, unsigned tiles) : __tf_tile(tile), __tf_tiles(tiles) {}
    template <class Other>
    thread_block_tile(const thread_block_tile<N, Other>& other)
        : __tf_tile(other.__tf_tile), __tf_tiles(other.__tf_tiles) {}

    static unsigned thread_rank() { return __tf::thread_rank() & (N - 1); }
    static constexpr unsigned size() { return N; }
    static constexpr unsigned num_threads() { return N; }
    unsigned meta_group_rank() const { return __tf_tile; }
    unsigned meta_group_size() const { return __tf_tiles; }
    static void sync() { __tf_warp_barrier(); }
    operator thread_group() const { return {false, thread_rank(), N}; }

    static unsigned __tf_first_lane() { return __lane_id() & ~(N - 1); }
    static unsigned __tf_lanes() { return ~0u >> (32 - N) << __tf_first_lane(); }

    template <class T> T shfl(T value, int rank) const { return __shfl(value, rank, N); }
    template <class T> T shfl_up(T value, unsigned distance) const { return __shfl_up(value, distance, N); }
    template <class T> T shfl_down(T value, unsigned distance) const { return __shfl_down(value, distance, N); }
    template <class T> T shfl_xor(T value, unsigned flipped) const { return __shfl_xor(value, flipped, N); }
    int any(int predicate) const { return __any_sync(__tf_lanes(), predicate); }
    int all(int predicate) const { return __all_sync(__tf_lanes(), predicate); }
    unsigned ballot(int predicate) const { return __ballot_sync(__tf_lanes(), predicate) >> __tf_first_lane(); }
    template <class T> unsigned match_any(T value) const {
        return __match_any_sync(__tf_lanes(), value) >> __tf_first_lane();
    }
    template <class T> unsigned match_all(T value, int& all_equal) const {
        return __match_all_sync(__tf_lanes(), value, &all_equal) >> __tf_first_lane();
    }
};

// Any lanes of a warp, ranked in their order.
struct coalesced_group {
    unsigned __tf_members, __tf_tile, __tf_tiles;

    unsigned thread_rank() const { return __tf_count_ones(__tf_members & ((1u << __lane_id()) - 1)); }
    unsigned size() const { return __tf_count_ones(__tf_members); }
    unsigned num_threads() const { return size(); }
    unsigned meta_group_rank() const { return __tf_tile; }
    unsigned meta_group_size() const { return __tf_tiles; }
    void sync() const { __tf_warp_barrier(); }
    operator thread_group() const { return {false, thread_rank(), size()}; }

    unsigned __tf_lanes() const { return __tf_members; }

    // This is the last lane that has no more than `rank` members below it.
    unsigned __tf_lane_of(unsigned rank) const {
        unsigned lane = 0;
        for (unsigned step = 16; step > 0; step /= 2)
            if (__tf_count_ones(__tf_members & ((1u << (lane + step)) - 1)) <= rank) lane += step;
        return lane;
    }

    // Turns a set of lanes into the set of their ranks.
    unsigned __tf_ranks_of(unsigned lanes) const {
        unsigned ranks = 0;
        for (; lanes != 0; lanes &= lanes - 1) ranks |= 1u << __tf_count_ones(__tf_members & ~lanes & (lanes - 1));
        return ranks;
    }

    template <class T> T shfl(T value, unsigned rank) const { return __tf::from_lane(value, __tf_lane_of(rank)); }
    template <class T> T shfl_up(T value, unsigned distance) const {
        unsigned rank = thread_rank();
        return shfl(value, distance <= rank ? rank - distance : rank);
    }
    template <class T> T shfl_down(T value, unsigned distance) const {
        unsigned rank = thread_rank();
        return shfl(value, distance < size() - rank ? rank + distance : rank);
    }
    int any(int predicate) const { return __any_sync(__tf_members, predicate); }
    int all(int predicate) const { return __all_sync(__tf_members, predicate); }
    unsigned ballot(int predicate) const { return __tf_ranks_of(__ballot_sync(__tf_members, predicate)); }
    template <class T> unsigned match_any(T value) const {
        return __tf_ranks_of(__match_any_sync(__tf_members, value));
    }
    template <class T> unsigned match_all(T value, int& all_equal) const {
        return __tf_ranks_of(__match_all_sync(__tf_members, value, &all_equal));
    }
};

thread_block this_thread_block() { return {}; }
grid_group this_grid() { return {}; }
coalesced_group coalesced_threads() { return {__activemask(), 0, 1}; }
thread_block_tile<1> this_thread() { return thread_block_tile<1>(__tf::thread_rank(), __tf::block_size()); }

template <class Group> void sync(const Group& group) { group.sync(); }
template <class Group> auto thread_rank(const Group& group) { return group.thread_rank(); }
template <class Group> auto group_size(const Group& group) { return group.size(); }

template <unsigned N, class Group> thread_block_tile<N> tiled_partition(const Group& parent) {
    return thread_block_tile<N>(parent.thread_rank() / N, (parent.size() + N - 1) / N);
}

thread_group tiled_partition(const thread_group& parent, unsigned size) {
    if (size - 1 > 31 || (size & (size - 1)) != 0) __tf_fail("a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned rank = parent.thread_rank() & (size - 1);
    return {false, rank, __tf_min(size, parent.size() - (parent.thread_rank() - rank))};
}

coalesced_group tiled_partition(const coalesced_group& parent, unsigned size) {
    unsigned tile = parent.thread_rank() / size;
    return {__match_any_sync(parent.__tf_members, tile), tile, (parent.size() + size - 1) / size};
}

// The new groups are ranked by their first lanes.
template <class Group, class Label> coalesced_group labeled_partition(const Group& parent, Label label) {
    unsigned members = __match_any_sync(parent.__tf_lanes(), label), first = __tf::lowest_lane(members);
    unsigned leaders = __ballot_sync(parent.__tf_lanes(), __lane_id() == first);
    return {members, __tf_count_ones(leaders & ((1u << first) - 1)), __tf_count_ones(leaders)};
}

template <class Group> coalesced_group binary_partition(const Group& parent, bool predicate) {
    unsigned passed = __ballot_sync(parent.__tf_lanes(), predicate);
    unsigned failed = __ballot_sync(parent.__tf_lanes(), !predicate);
    return {predicate ? passed : failed, predicate, 2};
}

// Unlike their namesakes in std, `less` and `greater` return the operand that wins.
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <class T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <class T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };

template <class Group, class T, class Combine> T inclusive_scan(const Group& group, T value, Combine combine) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = combine(earlier, value);
    }
    return value;
}

template <class Group, class T, class Combine> T exclusive_scan(const Group& group, T value, Combine combine) {
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T() : earlier;
}

template <class Group, class T> T inclusive_scan(const Group& group, T value) {
    return inclusive_scan(group, value, plus<T>());
}

template <class Group, class T> T exclusive_scan(const Group& group, T value) {
    return exclusive_scan(group, value, plus<T>());
}

template <unsigned N, class Parent, class T, class Combine>
T reduce(const thread_block_tile<N, Parent>& tile, T value, Combine combine) {
    for (unsigned flipped = N / 2; flipped > 0; flipped /= 2) value = combine(value, tile.shfl_xor(value, flipped));
    return value;
}

template <class T, class Combine> T reduce(const coalesced_group& group, T value, Combine combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

}
