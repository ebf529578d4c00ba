//! `goto` to a later label.

use crate::facts::{hold, hold_in, hold_in_blocks};

#[test]
fn a_jump_leaves_branches_loops_and_switches() {
    let facts = "
        int r = 1; if (n) goto a; r = 2; a: r += 10; => r == 11
        int r = 1; if (z) goto b; r = 2; b: r += 10; => r == 12
        int i, j; for (i = 0; i < 9; i++) for (j = 0; j < 9; j++) if (i * j == 6 * n) goto c; c: ; => i == 1 && j == 6
        int r = 0; for (int i = 0; i < 4; i++) { for (int j = 0; j < 4; j++) { if (j > i * n) goto d; r++; } d: ; }
            => r == 10
        int r = 0; switch (n) { case 0: r = 5; case 1: if (x > 0) goto e; default: r = 7; } r += 100; e: r++; => r == 1
        int r = 0; if (z) goto f; r += 1; if (n) goto g; f: r += 10; g: r += 100; => r == 101
        int r = 0; if (n) goto h; r += 1; if (n) goto i; h: r += 10; i: r += 100; => r == 110
        int r = 0; if (n) goto k; if (z) goto j; r += 1; j: k: r += 10; => r == 10
        goto l; int late; late = 5; l: late = n; => late == 1
        memory[0] = 2; int* p = memory + memory[z]; if (n) goto m; p++; m: *p = 9; => memory[2] == 9
        int r = 0; if (n) goto o; r = 1; goto p; o: r = 2; p: ; => r == 2";
    hold("", facts);
    hold_in("facts.cl", "", &facts.replace("int* p", "global int* p"));
}

#[test]
fn each_call_has_labels_of_its_own() {
    hold(
        "__device__ int inner(int a) { if (a) goto end; a = 5; end: return a; }
        __device__ int outer(int a) { if (inner(a) == 5) goto end; a = inner(0) + 2; end: return a; }",
        "outer(n) == 7 && outer(z) == 0",
    );
}

#[test]
fn threads_that_jump_meet_the_others_at_a_barrier() {
    hold_in_blocks(
        "facts.cu",
        [64, 1, 1],
        "",
        "
        __shared__ int s[64]; s[t] = 1; if (t & 1) goto wait; s[t] = 2; wait: __syncthreads();
            => s[t ^ 1] == 1 + t % 2",
    );
}
