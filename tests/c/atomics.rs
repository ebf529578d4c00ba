//! Atomics of every kind and width, on global and on shared memory.

use crate::facts::{hold_in_blocks, split};

/// Each starts with `p` pointing at zeroed ints. `DONE` waits for the 100 threads of the block.
const FACTS: &str = "
    atomicAdd(p, t); atomicSub(p + 1, 2); DONE => p[0] == 4950 && p[1] == -200
    int ticket = atomicAdd(p, 1); atomicOr(p + 1 + ticket / 25, 1 << ticket % 25); DONE => p[1 + t % 4] == 0x1ffffff
    atomicMin(p, 5 - t); atomicMax(p + 1, 5 - t); atomicMax((unsigned*)p + 2, 5 - t); DONE
        => p[0] == -94 && p[1] == 5 && p[2] == -1
    atomicXor(p, t + 1); atomicOr(p + 1, 255); DONE atomicAnd(p + 1, ~(t & 6)); DONE => p[0] == 100 && p[1] == 249
    atomicAdd(p + 1, atomicExch(p, t + 1)); DONE => p[0] + p[1] == 5050
    if (atomicCAS(p, 0, t + 1) == 0) atomicAdd(p + 1, 1); DONE => p[0] > 0 && p[1] == 1
    atomicInc((unsigned*)p, 6); atomicDec((unsigned*)p + 1, 6); DONE => p[0] == 2 && p[1] == 5
    atomicAdd((float*)p, 0.5f * t); DONE => *(float*)p == 2475
    float* f = (float*)p; atomicAdd(f + 1, atomicExch(f, x)); DONE => f[0] == 1 && f[1] == 99
    int old = *p, seen; do { seen = old; old = atomicCAS(p, seen, seen + 3); } while (old != seen); DONE => *p == 300
    atomicAdd((unsigned long long*)p, 0xc0000000ull); DONE => *(unsigned long long*)p == 322122547200
    atomicMax((long long*)p, (long long)t << 32 | 99 - t); DONE => p[1] == 99 && p[0] == 0
    if (atomicCAS((unsigned long long*)p, 0, (t + 1) * 0x100000001ull) == 0) atomicAdd(p + 2, 1); DONE
        => p[0] == p[1] && p[2] == 1
    atomicAdd((double*)p, 1 + 0x1p-40); DONE => *(double*)p == 100 + 100 * 0x1p-40
    atomicAdd((half*)p + t % 2, __float2half(1)); DONE => (float)((half*)p)[t % 2] == 50
    atomicAdd_block(p + t % 4, 1); atomicAdd_system(p + 4, 1); __threadfence(); DONE => p[t % 4] == 25 && p[4] == 100
    if (t < 4) ((char*)p)[t] = t; atomicAdd(p + 1, 1); DONE => p[0] == 0x03020100 && p[1] == 100
    ";

fn hold_with(start: &str) {
    let facts = Vec::from_iter(split(FACTS).iter().map(|fact| format!("{start} {fact}"))).join("\n");
    hold_in_blocks("facts.cu", [100, 1, 1], "#include <cuda_fp16.h>\n#define DONE __syncthreads();", &facts);
}

#[test]
fn atomics_on_global_memory() {
    hold_with("int* p = memory;");
}

#[test]
fn atomics_on_shared_memory() {
    hold_with("__shared__ __align__(8) int p[8]; if (t < 8) p[t] = 0; DONE");
}

#[test]
fn opencl_atomics() {
    hold_in_blocks(
        "facts.cl",
        [100, 1, 1],
        "#define DONE barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
        "
        atomic_inc(memory); atomic_dec(memory + 1); atom_add(memory + 2, t); DONE
            => memory[0] == 100 && memory[1] == -100 && memory[2] == 4950
        atomic_min(memory, -t); atomic_max((volatile global uint*)memory + 1, (uint)t); DONE
            => memory[0] + memory[1] == 0
        if (atomic_cmpxchg(memory, 0, 7) == 0) atomic_sub(memory + 1, 1); DONE => memory[0] == 7 && memory[1] == -1
        atomic_xchg((global float*)memory, x); atomic_or(memory + 1, t); DONE
            => memory[0] == 0x3f800000 && memory[1] == 127
        local int count; if (t == 0) count = 0; DONE atomic_add(&count, 2); DONE => count == 200
        ",
    );
}
