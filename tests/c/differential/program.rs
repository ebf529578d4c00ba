//! A seed's functions and their inputs, as text that is both C and CUDA C++.

use super::expressions::Generator;
use super::random::Random;

/// Each function is called on this many sets of inputs, one for a thread.
pub const ROWS: usize = 32;
/// A row has this many inputs of each of the three types.
pub const COLUMNS: usize = 4;
const CASES: usize = 16;

/// Drivers keep neither the payload of a NaN nor the sign of a zero, so the bits of neither are compared.
const PRELUDE: &str = "typedef unsigned long long u64;

static __device__ unsigned float_bits(float x) {
    union { float real; unsigned bits; } both;
    both.real = x;
    return both.bits << 1 > 0xff000000u ? 1 : both.bits << 1 == 0 ? 0 : both.bits;
}

static __device__ u64 double_bits(double x) {
    union { double real; u64 bits; } both;
    both.real = x;
    return both.bits << 1 > 0xffe0000000000000u ? 1 : both.bits << 1 == 0 ? 0 : both.bits;
}
";

pub struct Program {
    /// Each has a function `case_N` with its own types and helpers.
    pub cases: Vec<String>,
    pub integers: Vec<u64>,
    pub floats: Vec<f32>,
    pub doubles: Vec<f64>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        Self {
            cases: (0..CASES).map(|number| Generator::new(Random(random.bits()), number).case()).collect(),
            integers: (0..ROWS * COLUMNS).map(|_| random.integer()).collect(),
            floats: (0..ROWS * COLUMNS).map(|_| random.real() as f32).collect(),
            doubles: (0..ROWS * COLUMNS).map(|_| random.real()).collect(),
        }
    }

    /// The cases, and a function `run_row` that stores the result of each for one row.
    pub fn text(&self) -> String {
        let call = |number| format!("    out[{number} * {ROWS} + row] = case_{number}(integers, floats, doubles);\n");
        format!(
            "{PRELUDE}\n{}\nstatic __device__ void run_row(u64* out, const u64* integers, const float* floats, \
             const double* doubles, int row) {{\n    \
             integers += row * {COLUMNS}, floats += row * {COLUMNS}, doubles += row * {COLUMNS};\n{}}}\n",
            self.cases.join("\n"),
            (0..self.cases.len()).map(call).collect::<String>(),
        )
    }

    pub fn describe_row(&self, row: usize) -> String {
        let columns = || row * COLUMNS..(row + 1) * COLUMNS;
        let (integers, floats, doubles) =
            (&self.integers[columns()], &self.floats[columns()], &self.doubles[columns()]);
        format!("integers (in hexadecimal) {integers:x?}\nfloats {floats:?}\ndoubles {doubles:?}")
    }
}
