//! The instructions of inline PTX that are understood.

use crate::facts::{hold, hold_in_blocks};

#[test]
fn cvt_rounds_and_saturates() {
    hold(
        r#"#define CVT(how, out, in, Result, value) ({ Result r; asm("cvt." how " %0, %1;" : out(r) : in(value)); r; })
        #define OF_FLOAT(how, value) CVT(how, "=r", "f", int, value)
        #define OF_INT(how, value) CVT(how, "=r", "r", int, value)"#,
        r#"
        OF_FLOAT("rni.sat.u8.f32", 2.5f * x) == 2 && OF_FLOAT("rni.sat.u8.f32", 3.5f * x) == 4
        OF_FLOAT("rni.sat.u8.f32", 1e20f * x) == 255 && OF_FLOAT("rni.sat.u8.f32", -x) == 0
        OF_FLOAT("rni.s8.f32", -300 * x) == -128 && OF_FLOAT("rni.sat.s16.f32", NAN * x) == 0
        OF_FLOAT("rzi.s32.f32", -1.5f * x) == -1 && OF_FLOAT("rmi.s32.f32", -1.25f * x) == -2
        OF_FLOAT("rpi.u32.f32", 1.25f * x) == 2 && OF_FLOAT("rpi.u32.f32", -5 * x) == 0
        CVT("rni.sat.u16.f64", "=h", "d", unsigned short, 7e4 * x) == 65535
        OF_INT("sat.u8.s32", -n) == 0 && OF_INT("sat.u8.u32", -n) == 255 && OF_INT("sat.s8.s32", -200 * n) == -128
        OF_INT("sat.s8.u8", 200 * n) == 127 && OF_INT("sat.u32.s8", 200 * n) == 0 && OF_INT("sat.u8.s8", 9 * n) == 9
        OF_INT("sat.s32.u32", -n) == INT_MAX && OF_INT("u8.u32", 257 * n) == 1 && OF_INT("s32.s8", 255 * n) == -1
        CVT("sat.s32.s64", "=r", "l", int, -5000000000 * n) == INT_MIN && CVT("sat.u64.s32", "=l", "r", long, -n) == 0
        CVT("sat.u8.s16", "=r", "h", unsigned, short(300 * n)) == 255
        CVT("rn.f32.u32", "=f", "r", float, -n) == 0x1p32f && CVT("sat.f32.f32", "=f", "f", float, 3 * x) == 1
        CVT("rmi.f32.f32", "=f", "f", float, -x / 2) == -1 && CVT("rn.f32.f64", "=f", "d", float, 0.1 * x) == 0.1f"#,
    );
}

#[test]
fn vabsdiff4_adds_the_distances_of_bytes() {
    hold(
        "",
        r#"
        unsigned r; asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;"
            : "=r"(r) : "r"(0xff000500 + n), "r"(0x30205), "r"(n));
            => r == 255 + 3 + 3 + 4 + 1"#,
    );
}

#[test]
fn mov_copies_bits_and_reads_the_lane() {
    hold_in_blocks(
        "facts.cu",
        [16, 4, 1],
        r#"#define READ(name) ({ unsigned r; asm volatile("mov.u32 %0, %%" name ";" : "=r"(r)); r; })
        __device__ unsigned __lanemask_lt() { return READ("lanemask_lt"); }"#,
        r#"
        READ("laneid") == t % 32 && READ("lanemask_eq") == 1u << t % 32
        __popc(__lanemask_lt()) == t % 32 && READ("lanemask_ge") == ~__lanemask_lt()
        __popc(READ("lanemask_le")) == t % 32 + 1 && READ("lanemask_gt") == ~READ("lanemask_le")
        int bits; asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(x)); => bits == 0x3f800000
        int a = n; asm volatile("" ::: "memory"); asm("" : "+r"(a)); => a == 1"#,
    );
}
