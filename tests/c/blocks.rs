//! Grids, blocks, shared memory and barriers, whatever the adapter's workgroups hold.

use texfetch::Result;

use crate::facts::hold_in_blocks;
use crate::{assert_refused, devices, kernel};

#[test]
fn barriers_order_shared_and_global_memory_in_blocks_of_any_size() {
    let declarations = "
        __device__ int block_sum(int* s, int value, int t, int size) {
            s[t] = value;
            __syncthreads();
            for (int step = 512; step > 0; step /= 2) {
                if (t < step && t + step < size) s[t] += s[t + step];
                __syncthreads();
            }
            return s[0];
        }";
    let facts = "
        __shared__ int s[1024]; => block_sum(s, t * n, t, size) == size * (size - 1) / 2
        memory[t] = t; __syncthreads(); => memory[size - 1 - t] == size - 1 - t
        __shared__ unsigned char s[1024]; s[t] = t; __syncthreads(); => s[(t + n) % size] == (t + 1) % size % 256
        __shared__ short s[1024]; int mine = t, kept[3] = {};
            for (int i = 0; i < 3 * n; i++) { s[t] = mine; __syncthreads(); kept[i] = mine = s[(t + 1) % size];
                __syncthreads(); }
            => kept[n] == (t + 2) % size && mine == (t + 3) % size
        __shared__ int left; if (t == 0) left = 3 + blockIdx.x; __syncthreads(); int turns = 0;
            while (left > 0) { __syncthreads(); if (t == size - 1) left--; turns++; __syncthreads(); }
                => turns == 3 + blockIdx.x
        __shared__ float s; if (blockIdx.x == n) { if (t == 5) s = 2; __syncthreads(); } => blockIdx.x == 0 || s == 2
        __syncthreads_count(t % 2 == 0) == (size + 1) / 2 && __syncthreads_or(t == 7) && !__syncthreads_and(t != 7)
        ";
    for block in [[37, 1, 1], [32, 32, 1], [2, 4, 64]] {
        hold_in_blocks("facts.cu", block, declarations, facts);
    }
}

#[test]
fn barriers_work_after_some_threads_have_returned() -> Result<()> {
    let text = "__global__ void k(int* out, int count) {
        __shared__ int s[1024];
        int t = threadIdx.x;
        if (t >= count) return;
        s[t] = t;
        __syncthreads();
        int sum = 0;
        for (int turn = 0;; turn++) {
            sum += s[count - 1 - t];
            out[t] = sum;
            if (turn == t % 3) return;
            __syncthreads();
        }
    }";
    for gpu in devices() {
        for (block, count) in [(64, 41), (1024, 777)] {
            let out = gpu.alloc::<i32>(block as usize)?;
            kernel(gpu, text)?.launch([1], [block], (&out, count))?;
            let expected = (0..block as i32).map(|t| (count - 1 - t).max(0) * (t % 3 + 1));
            assert_eq!(out.read()?, Vec::from_iter(expected));
        }
    }
    Ok(())
}

#[test]
fn extern_shared_memory_is_sized_by_the_launch_and_carved_by_casts() -> Result<()> {
    let text = "template <class T> __device__ T* shared() { extern __shared__ char bytes[]; return (T*)bytes; }
        __global__ void k(float* out) {
            extern __shared__ float reals[];
            __shared__ int fixed;
            short* shorts = (short*)&reals[blockDim.x];
            int t = threadIdx.x, other = blockDim.x - 1 - t;
            reals[t] = 0.5f * t, shorts[t] = -t, fixed = 1000;
            __syncthreads();
            out[t] = shared<float>()[other] + shorts[other] + fixed;
        }";
    for gpu in devices() {
        for block in [10, 600] {
            let out = gpu.alloc::<f32>(block as usize)?;
            kernel(gpu, text)?.with((&out,)).block([block]).shared_bytes(6 * block).launch([1])?;
            assert_eq!(out.read()?, Vec::from_iter((0..block).rev().map(|other| 1000.0 - 0.5 * other as f32)));
        }
    }
    Ok(())
}

#[test]
fn shared_memory_past_the_adapters_limit_is_refused_with_both_numbers() -> Result<()> {
    let text = "__global__ void k(int* out) {
        __shared__ int s[WORDS];
        s[WORDS - 1 - threadIdx.x] = threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = s[WORDS - 2 + threadIdx.x];
    }";
    for gpu in devices() {
        let (limit, out) = (gpu.capabilities().limits.max_compute_workgroup_storage_size, gpu.alloc::<i32>(2)?);
        let launch =
            |bytes: u32| kernel(gpu, &text.replace("WORDS", &(bytes / 4).to_string()))?.launch([1], [2], (&out,));
        launch(limit)?;
        assert_eq!(out.read()?, [1, 0]);
        assert_refused(launch(limit + 16), &["shared memory", &limit.to_string(), &(limit + 16).to_string()]);
    }
    Ok(())
}

#[test]
fn large_blocks_and_grids_run_each_thread_once() -> Result<()> {
    let text = "__global__ void k(unsigned* out) {
        unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
        unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
        unsigned i = block * blockDim.x * blockDim.y * blockDim.z + thread;
        out[i] += i + 1;
    }";
    let shapes = [
        ([3, 2, 2], [1024, 1, 1]),
        ([2, 1, 3], [3, 5, 34]),
        ([70_001, 1, 1], [2, 1, 1]),
        ([1, 66_000, 2], [1, 1, 1]),
        ([0, 1, 1], [8, 1, 1]),
    ];
    for gpu in devices() {
        for (grid, block) in shapes {
            let threads: u32 = grid.iter().chain(&block).product();
            let out = gpu.alloc::<u32>(threads as usize + 64)?;
            kernel(gpu, text)?.launch(grid, block, (&out,))?;
            assert!(out.read()?.into_iter().eq((1..=threads).chain([0; 64])), "{grid:?} of {block:?}");
        }
        let out = gpu.alloc::<u32>(64)?;
        kernel(gpu, text)?.with((&out,)).launch_threads([37])?;
        assert!(out.read()?.into_iter().eq((1..=37).chain([0; 27])));
        assert_refused(kernel(gpu, text)?.launch([1], [33, 32], (&out,)), &["1056", "1024"]);
    }
    Ok(())
}
