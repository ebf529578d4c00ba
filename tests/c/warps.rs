//! A warp is 32 threads in step, whatever the adapter's subgroups are.

use texfetch::Result;

use crate::facts::hold_in_blocks;
use crate::{devices, kernel};

const LANES: &str = "#define ALL 0xffffffffu\n#define lane (t % 32)\n#define first (t - lane)\n";

#[test]
fn shuffles_and_votes_span_32_lanes() {
    let facts = "
        warpSize == 32 && __activemask() == ALL && __shfl_sync(ALL, t, 5 * n) == first + 5
        __shfl_up_sync(ALL, t, 3) == (lane < 3 ? t : t - 3)
        __shfl_down_sync(ALL, x * t, 9, 16) == (t % 16 < 7 ? t + 9 : t)
        __shfl_xor_sync(ALL, (long long)t << 33, 17) == (long long)(t ^ 17) << 33
        int sum = t; for (int step = 16; step; step /= 2) sum += __shfl_xor(sum, step); => sum == 32 * first + 496
        __ballot_sync(ALL, lane % 4 == n) == 0x22222222 && __all_sync(ALL, t < 40) == (t < 32)
        __any_sync(ALL, t == 63) == (first == 32)
        __match_any_sync(ALL, lane / 8) == 0xffu << (lane & 24) && __reduce_max_sync(ALL, t) == first + 31
        ";
    for block in [[16, 4, 1], [1024, 1, 1]] {
        hold_in_blocks("facts.cu", block, LANES, facts);
    }
}

#[test]
fn shuffles_and_votes_work_in_divergent_code() {
    hold_in_blocks(
        "facts.cu",
        [80, 1, 1],
        LANES,
        "
        __activemask() == (t < 64 ? ALL : 0xffff)
        int v; if (t % 2) v = __shfl_sync(0xaaaaaaaa, t, 1); else v = __shfl_sync(0x55555555, -t, 2);
            => v == (t % 2 ? first + 1 : -first - 2)
        unsigned mask = 0; if (lane < 5 * n) mask = __activemask(); => mask == (lane < 5 ? 31 : 0)
        int sum = 0; if (t < 32) { sum = t; for (int s = 16; s; s /= 2) sum += __shfl_down_sync(ALL, sum, s); }
            => t || sum == 496
        int v = t; if (t < 64) for (int i = 0; i <= t / 32; i++) v = __shfl_sync(ALL, v, lane + 1);
            => v == (t < 64 ? first + (lane + 1 + t / 32) % 32 : t)
        int turns = 0; if (t < 64) while (__any_sync(ALL, turns < t)) turns++; => turns == (t < 64 ? first + 31 : 0)
        int votes = 0; unsigned mask = t < 64 ? ALL : 0xffff;
            for (int i = 0;; i++) { mask = __ballot_sync(mask, i < t % 4); if (i >= t % 4) break;
                votes += __popc(mask); }
            => votes == (t % 4 == 0 ? 0 : t % 4 == 1 ? 3 : t % 4 == 2 ? 5 : 6) * (t < 64 ? 8 : 4)
        ",
    );
}

#[test]
fn a_reductions_tail_relies_on_its_warp_running_in_step() {
    let declarations = "__device__ void tail(volatile int* s, int t) {
        s[t] += s[t + 32]; s[t] += s[t + 16]; s[t] += s[t + 8]; s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1];
    }";
    let facts = "
        __shared__ int s[512]; s[t] = t * n; __syncthreads();
            for (int step = size / 2; step > 32; step /= 2) { if (t < step) s[t] += s[t + step]; __syncthreads(); }
            if (t < 32) tail(s, t); => t > 0 || s[0] == size * (size - 1) / 2
        __shared__ volatile int s[512]; s[t] = 1;
            for (int step = 1; step < 32; step *= 2) if (t % 32 >= step) s[t] += s[t - step]; => s[t] == t % 32 + 1
        __shared__ int s[512]; s[t] = t; __syncwarp(); int other = s[t ^ 31]; __syncwarp(); s[t] = 0;
            => other == (t ^ 31)
        ";
    for threads in [64, 512] {
        hold_in_blocks("facts.cu", [threads, 1, 1], declarations, facts);
    }
}

#[test]
fn a_block_of_32_needs_no_barrier() -> Result<()> {
    let text = "__global__ void k(int* out) {
        __shared__ int s[32];
        int t = threadIdx.x;
        s[t] = t;
        s[t] = 2 * s[31 - t];
        out[t] = s[(t + 9) % 32];
    }";
    for gpu in devices() {
        let out = gpu.alloc::<i32>(32)?;
        kernel(gpu, text)?.launch([1], [32], (&out,))?;
        assert_eq!(out.read()?, Vec::from_iter((0..32).map(|t| 2 * (31 - (t + 9) % 32))));
    }
    Ok(())
}

#[test]
fn cooperative_groups_of_blocks_and_tiles() {
    hold_in_blocks(
        "facts.cu",
        [32, 3, 1],
        "#include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        namespace cg = cooperative_groups;
        __device__ int last(cg::thread_group g, int* s, int v) {
            s[g.thread_rank()] = v; g.sync(); return s[g.size() - 1];
        }",
        "
        cg::thread_block b = cg::this_thread_block(); memory[t] = t; cg::sync(b);
            => b.thread_rank() == t && b.size() == 96 && b.group_index().x == blockIdx.x && memory[95 - t] == 95 - t
        __shared__ int s[96]; => last(cg::this_thread_block(), s, t) == 95
        __shared__ int s[96]; => last(cg::tiled_partition(cg::this_thread_block(), 16), s + t / 16 * 16, t) == (t | 15)
        auto tile = cg::tiled_partition<8>(cg::this_thread_block());
            => tile.thread_rank() == t % 8 && tile.meta_group_rank() == t / 8 && tile.shfl(t, 7) == (t | 7)
        cg::thread_block_tile<32> tile = cg::tiled_partition<32>(cg::this_thread_block());
            => cg::reduce(tile, n, cg::plus<int>()) == 32 && tile.ballot(t % 32 < 2) == 3
        int rank = -1; if (t % 3 == 0 && t < 32) rank = cg::coalesced_threads().thread_rank();
            => rank < 0 || rank == t / 3
        cg::this_grid().thread_rank() == 96 * blockIdx.x + t
        ",
    );
}
