//! The arithmetic that adapters lack and the built-in math headers, compared with Rust's on edge and random values.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, PI};

use bytemuck::Pod;
use texfetch::{Device, Source};

use crate::devices;

/// An expression in `x` and `y`, its bound in ulp for floats and for doubles, and its value.
type Function = (&'static str, f64, f64, fn(f64, f64) -> f64);

/// The bounds for doubles leave room for the error of the reference.
const COMMON_FUNCTIONS: &[Function] = &[
    ("exp(x)", 2.0, 2.0, |x, _| x.exp()),
    ("log(x)", 2.0, 2.0, |x, _| x.ln()),
    ("sin(x)", 3.0, 3.0, |x, _| x.sin()),
    ("pow(x, y)", 4.0, 3.0, f64::powf),
    ("atan2(x, y)", 3.0, 3.0, f64::atan2),
    ("fmod(x, y)", 0.0, 0.0, |x, y| x % y),
    ("round(x)", 0.0, 0.0, |x, _| x.round()),
];

const OTHER_FUNCTIONS: &[Function] = &[
    ("exp2(x)", 2.0, 2.0, |x, _| x.exp2()),
    ("exp10(x)", 2.0, 2.0, |x, _| 10f64.powf(x)),
    ("expm1(x)", 3.0, 3.0, |x, _| x.exp_m1()),
    ("log2(x)", 3.0, 3.0, |x, _| x.log2()),
    ("log10(x)", 3.0, 3.0, |x, _| x.log10()),
    ("log1p(x)", 3.0, 3.0, |x, _| x.ln_1p()),
    ("pow(x, 2)", 0.5, 0.0, |x, _| x * x),
    ("pow(x, 0.5f)", 1.0, 1.0, |x, _| libm::pow(x, 0.5)),
    ("rsqrt(x)", 2.0, 1.0, |x, _| 1.0 / x.sqrt()),
    ("cbrt(x)", 2.0, 2.0, |x, _| libm::cbrt(x)),
    ("hypot(x, y)", 3.0, 2.0, f64::hypot),
    ("cos(x)", 3.0, 3.0, |x, _| x.cos()),
    ("tan(x)", 5.0, 4.0, |x, _| x.tan()),
    ("sinpi(x)", 3.0, 4.0, |x, _| sin_pi(x)),
    ("asin(x)", 4.0, 3.0, |x, _| x.asin()),
    ("acos(x)", 4.0, 3.0, |x, _| x.acos()),
    ("atan(x)", 3.0, 3.0, |x, _| x.atan()),
    ("sinh(x)", 3.0, 4.0, |x, _| x.sinh()),
    ("cosh(x)", 3.0, 3.0, |x, _| x.cosh()),
    ("tanh(x)", 4.0, 4.0, |x, _| x.tanh()),
    ("asinh(x)", 3.0, 4.0, |x, _| libm::asinh(x)),
    ("acosh(x)", 4.0, 4.0, |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    ("atanh(x)", 4.0, 4.0, |x, _| libm::atanh(x)),
    ("erf(x)", 2.0, 3.0, |x, _| libm::erf(x)),
    ("erfc(x)", 6.0, 7.0, |x, _| libm::erfc(x)),
    ("erfinv(x / 4)", 4.0, 5.0, |x, _| inverse_erf(x / 4.0)),
    ("tgamma(x < -30 ? -x : x)", 7.0, 12.0, |x, _| libm::tgamma(if x < -30.0 { -x } else { x })),
    ("lgamma(x < -2 ? -x : x)", 6.0, 6.0, |x, _| libm::lgamma(if x < -2.0 { -x } else { x })),
    ("remainder(x, y)", 0.0, 0.0, libm::remainder),
    ("fdim(x, y)", 0.5, 0.0, libm::fdim),
    ("logb(x)", 0.0, 0.0, |x, _| if x == 0.0 || !x.is_finite() { x.abs().log2() } else { libm::ilogb(x).into() }),
];

#[test]
fn float_functions_keep_their_bounds() {
    let functions = [COMMON_FUNCTIONS, OTHER_FUNCTIONS].concat();
    // Adapters may flush denormals.
    let narrow = |x: f64| Some(x as f32).filter(|x| !x.is_subnormal()).unwrap_or(0.0);
    let inputs: Vec<_> = arguments(f32::MAX.into(), 1e-30).into_iter().map(|row| row.map(narrow)).collect();
    for gpu in devices() {
        let results = evaluate(gpu, "float", functions.iter().map(|function| function.0), &inputs);
        for (&[x, y, _], row) in inputs.iter().zip(results.chunks(functions.len())) {
            for (&(code, bound, _, reference), &got) in functions.iter().zip(row) {
                let exact = reference(x.into(), y.into());
                let is_flushed = (exact as f32).is_subnormal() && !got.is_normal() && got.is_finite();
                let error = ulps(got.into(), exact, (exact as f32).into(), 24);
                assert!(is_flushed || error <= bound, "{code} at {x:e}, {y:e} is {got:e}, {error} ulp from {exact:e}");
            }
        }
    }
}

#[test]
fn double_functions_keep_their_bounds() {
    let [full, minimal] = devices();
    let inputs = arguments(f64::MAX, 5e-323);
    // Emulated doubles take long to compile, and the functions are the same with them.
    // lavapipe's time grows faster than a kernel does, so each has few functions.
    let sets = [(full, COMMON_FUNCTIONS), (full, OTHER_FUNCTIONS), (minimal, COMMON_FUNCTIONS)];
    for (gpu, functions) in sets.into_iter().flat_map(|(gpu, all)| all.chunks(3).map(move |few| (gpu, few))) {
        let results = evaluate(gpu, "double", functions.iter().map(|function| function.0), &inputs);
        for (&[x, y, _], row) in inputs.iter().zip(results.chunks(functions.len())) {
            for (&(code, _, bound, reference), &got) in functions.iter().zip(row) {
                let exact = reference(x, y);
                let error = ulps(got, exact, exact, 53);
                assert!(error <= bound, "{code} at {x:e}, {y:e} is {got:e}, {error} ulp from {exact:e}");
            }
        }
    }
}

/// An expression in the 64-bit words `x`, `y` and `z`, which are also the doubles `a`, `b` and `c`, and its value.
type Operation = (&'static str, fn([u64; 3], [f64; 3]) -> u64);

const OPERATIONS: &[Operation] = &[
    ("x * y + z", |[x, y, z], _| x.wrapping_mul(y).wrapping_add(z)),
    ("x / (y | 1)", |[x, y, _], _| x / (y | 1)),
    ("long(x) % long(y | 2)", |[x, y, _], _| (x as i64).wrapping_rem(y as i64 | 2) as u64),
    ("(x << (y & 63)) - (x >> (z & 63))", |[x, y, z], _| (x << (y & 63)).wrapping_sub(x >> (z & 63))),
    ("long(x) >> (y & 63)", |[x, y, _], _| (x as i64 >> (y & 63)) as u64),
    ("(x < y) + 2 * (long(x) < long(y))", |[x, y, _], _| u64::from(x < y) + 2 * u64::from((x as i64) < y as i64)),
    ("__umul64hi(x, y)", |[x, y, _], _| ((u128::from(x) * u128::from(y)) >> 64) as u64),
    ("bits(a + b)", |_, [a, b, _]| bits(a + b)),
    ("bits(a * b)", |_, [a, b, _]| bits(a * b)),
    ("bits(a / b)", |_, [a, b, _]| bits(a / b)),
    ("bits(fma(a, b, c))", |_, [a, b, c]| bits(a.mul_add(b, c))),
    ("bits(sqrt(a))", |_, [a, ..]| bits(a.sqrt())),
    ("bits(floor(a))", |_, [a, ..]| bits(a.floor())),
    ("bits(ceil(a))", |_, [a, ..]| bits(a.ceil())),
    ("bits(trunc(a))", |_, [a, ..]| bits(a.trunc())),
    ("bits(rint(a))", |_, [a, ..]| bits(a.round_ties_even())),
    ("bits(fabs(fmin(a, b)))", |_, [a, b, _]| bits(if a.is_nan() || b < a { b } else { a }.abs())),
    ("(a < b) + 2 * (a == b) + 4 * (a >= b)", |_, [a, b, _]| {
        u64::from(a < b) + 2 * u64::from(a == b) + 4 * u64::from(a >= b)
    }),
    ("bits(double(x))", |[x, ..], _| bits(x as f64)),
    ("bits(double(int(x)))", |[x, ..], _| bits((x as i32).into())),
    ("bits(float(long(x)))", |[x, ..], _| bits((x as i64 as f32).into())),
    ("bits(fabs(a) < 1e-37 ? 0 : float(a))", |_, [a, ..]| bits(if a.abs() < 1e-37 { 0.0 } else { (a as f32).into() })),
    ("__double2ll_rz(a)", |_, [a, ..]| if a.is_nan() { 1 << 63 } else { a as i64 as u64 }),
    ("__double2uint_rz(a)", |_, [a, ..]| if a.is_nan() { 1 << 31 } else { (a as u32).into() }),
    ("__float2int_rz(__int_as_float(x >> 32))", |[x, ..], _| f32::from_bits((x >> 32) as u32) as i32 as u64),
    ("__float2uint_rz(__int_as_float(x >> 32))", |[x, ..], _| (f32::from_bits((x >> 32) as u32) as u32).into()),
];

#[test]
fn wide_arithmetic_and_casts_are_exact() {
    let mut inputs: Vec<_> = arguments(f64::MAX, 5e-324).into_iter().map(|row| row.map(f64::to_bits)).collect();
    let mut random = random();
    inputs.extend((0..1000).map(|_| [(); 3].map(|()| (random() as i64 >> (random() % 64)) as u64)));
    for gpu in devices() {
        let results = evaluate(gpu, "size_t", OPERATIONS.iter().map(|operation| operation.0), &inputs);
        for (&words, row) in inputs.iter().zip(results.chunks(OPERATIONS.len())) {
            for (&(code, reference), &got) in OPERATIONS.iter().zip(row) {
                let expected = reference(words, words.map(f64::from_bits));
                assert!(got == expected, "{code} at {words:x?} is {got:x}, not {expected:x}");
            }
        }
    }
}

#[test]
fn overloads_intrinsics_and_exact_results_are_cudas() {
    // `x` is the float 1, which is not known until the kernel runs.
    let facts = [
        "sizeof(sqrt(2)) == 8 && sizeof(pow(x, 2.0)) == 8 && sizeof(fmax(x, 0)) == 8 && sizeof(atan2(1, 2)) == 8",
        "sizeof(std::sin(x)) == 4 && sizeof(pow(x, 2)) == 4 && sizeof(min(x, 2.0)) == 8 && sizeof(abs(-1l)) == 8",
        "min(-int(x), 2u) == 2 && max(x, NAN) == 1 && abs(-x / 2) == 0.5f",
        "powf(10, 3 * x) == 1000 && powf(-2, 3 * x) == -8 && log10f(1000 * x) == 3 && log2f(8 * x) == 3",
        "cbrtf(27 * x) == 3 && norm3df(2, 3, 6 * x) == 7 && tgammaf(6 * x) == 120 && cospif(x) == -1",
        "lroundf(-2.5f * x) == -3 && lrintf(2.5f * x) == 2 && ldexpf(3 * x, -2) == 0.75f && ilogbf(9 * x) == 3",
        "nextafterf(x, 2) == 1 + FLT_EPSILON && isinf(__logf(x - 1)) && isnan(__log2f(-x))",
        "__expf(-INFINITY * x) == 0 && isinf(__expf(100 * x)) && __powf(x - 1, 2) == 0 && __saturatef(x * NAN) == 0",
        "__fadd_ru(x, 1e-20f) == 1 + FLT_EPSILON && __fadd_rd(x, 1e-20f) == 1 && signbit(__fsub_rd(x, x))",
        "__fmul_rz(FLT_MAX, 2 * x) == FLT_MAX && __fdiv_rd(x, 3) == 0x1.555554p-2f && __fsqrt_ru(4 * x) == 2",
        "x * 1e300 * 1e300 > 1 && x * DBL_MAX * 2 > x && 2 * x * FLT_MAX > x && x * 1e-300 * 1e300 * 1e300 > 1e299",
        "__fmaf_ru(x, x, 1e-30f) == 1 + FLT_EPSILON && __drcp_ru(3 * x) == 0x1.5555555555556p-2",
        "__fadd_rn(__fmul_rn(x + 0x1p-12f, x + 0x1p-12f), -1) == 0x1p-11f",
        "__uint2float_rz(-unsigned(x)) == 4294967040.0f && __float2int_rd(-x / 2) == -1",
        "__mul24(-2 * int(x), 0x1000003) == -6 && __mulhi(-int(x), 1) == -1 && __mul64hi(-3 * long(x), 1l << 62) == -1",
        "__ffs(int(x) - 1) == 0 && __ffsll(long(x) << 63) == 64 && __clzll(x) == 63 && __brevll(x) == 1ul << 63",
        "__byte_perm(0x33221100, 0x77665544, 0x7140 * int(x)) == 0x77114400 && __funnelshift_r(2, 1, x) == 0x80000001",
        "__vaddss4(0x7f80 * int(x), 0x01ff) == 0x7f80 && __vsadu4(0xff00ff00, 0xff * int(x)) == 765",
        "__vavgs4(0x01fd, 0x200 * int(x)) == 0x02fe && __vhaddu2(3, 4 * int(x)) == 3 && __vabsss4(0x80 * int(x)) == 127",
        "__vsetlts4(0x01ff, int(x)) == 1 && __vcmpgts2(int(x), 0xffff) == 0xffff && __vneg2(int(x)) == 0xffff",
        "__dp4a(-int(x), 0x01010101, 1) == -3 && __sad(-int(x), 2, 1) == 4",
    ];
    for gpu in devices() {
        assert_all_hold(&facts, &evaluate(gpu, "float", facts.into_iter(), &[[1f32; 3]]));
    }
}

#[test]
fn opencl_functions_follow_its_rules() {
    // `x` is the float 1 and `n` the int 1, which are not known until the kernel runs.
    let facts = [
        "sizeof(fmax(x, 0)) == 4 && sizeof(clamp((uchar)n, (uchar)0, (uchar)2)) == 1 && abs(INT_MIN * n) > 0",
        "add_sat((char)(100 * n), (char)100) == 127 && sub_sat((uint)n, 2u) == 0 && mad_sat(LONG_MIN, 2l * n, 1l) < 0",
        "rhadd(INT_MAX, n) == 1 << 30 && mul_hi((ushort)-n, (ushort)2) == 1 && abs_diff(INT_MIN, n) == 0x80000001",
        "clz((short)n) == 15 && popcount((char)-n) == 8 && rotate((uchar)129, (uchar)n) == 3",
        "upsample((char)-n, (uchar)1) == -255 && bitselect(x, -x, -0.0f) == -1 && select(2, 3, n) == 3",
        "all(select((int2)(2), (int2)(3), (int2)(n, -n)) == (int2)(2, 3)) && !any((int2)(n))",
        "isless(x, 2.0f) == 1 && all(isnotequal((float2)(x, NAN), (float2)(x, NAN)) == (int2)(0, -1))",
        "length((float3)(2, 3, 6 * x) * 0x1p100f) == 7 * 0x1p100f && normalize((float2)(x - 1)).x == 0",
        "cross((float3)(x, 0, 0), (float3)(0, x, 0)).z == 1 && dot((float4)(x), (float4)(2)) == 8",
        "shuffle2((int2)(1, 2), (int2)(3, 4), (uint2)(7 * n, 0)).x == 4",
        "pown(-x, INT_MAX) == -1 && fabs(rootn(-27 * x, 3) + 3) < 1e-6f && isnan(powr(-x, 2.0f))",
        "maxmag(-3 * x, 2.0f) == -3 && smoothstep(0.0f, 2.0f, x) == 0.5f && mix(x, 3.0f, 0.5f) == 2",
        "convert_uchar_sat_rte(300 * x) == 255 && convert_int_rtn(-x / 2) == -1 && convert_long_sat(NAN * x) == 0",
        "convert_float_rtz(INT_MAX * n) == 2147483520.0f && convert_ushort_sat(-n) == 0",
    ];
    let body: String = facts.iter().enumerate().map(|(index, fact)| format!("out[{index}] = {fact};\n")).collect();
    let text = format!("kernel void k(global float* out, float x, int n) {{\n{body}}}");
    for gpu in devices() {
        let out = gpu.alloc::<f32>(facts.len()).unwrap();
        let module = gpu.load(Source::text("math.cl", &text)).unwrap_or_else(|error| panic!("{error}"));
        module.kernel("k").unwrap().launch([1], [1], (&out, 1f32, 1i32)).unwrap();
        assert_all_hold(&facts, &out.read().unwrap());
    }
}

#[track_caller]
fn assert_all_hold(facts: &[&str], results: &[f32]) {
    let wrong: Vec<_> = facts.iter().zip(results).filter(|(_, result)| **result != 1.0).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The value of each expression for each `[x, y, z]`, from one kernel. `scalar` is the C name of `T`.
fn evaluate<'a, T: Pod>(
    gpu: &Device,
    scalar: &str,
    expressions: impl ExactSizeIterator<Item = &'a str>,
    inputs: &[[T; 3]],
) -> Vec<T> {
    let width = expressions.len();
    let body: String = expressions.enumerate().map(|(index, code)| format!("row[{index}] = {code};\n")).collect();
    let text = format!(
        "__device__ size_t bits(double x) {{ return isnan(x) ? ~0ul : __double_as_longlong(x); }}
        __global__ void k(const {scalar}* in, {scalar}* out, int count) {{
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i >= count) return;
            {scalar} x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2], *row = out + {width} * i;
            double a = __longlong_as_double(x), b = __longlong_as_double(y), c = __longlong_as_double(z);
            {body}
        }}"
    );
    let (input, output) = (gpu.upload(inputs.as_flattened()).unwrap(), gpu.alloc::<T>(width * inputs.len()).unwrap());
    let module = gpu.load(Source::text("math.cu", &text)).unwrap_or_else(|error| panic!("{error}"));
    let blocks = inputs.len().div_ceil(64) as u32;
    module.kernel("k").unwrap().launch([blocks], [64], (&input, &output, inputs.len() as i32)).unwrap();
    output.read().unwrap()
}

/// All pairs of edge values, and then random ones of every scale.
fn arguments(largest: f64, tiny: f64) -> Vec<[f64; 3]> {
    let edges = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 1e10, largest / 8.0, tiny, f64::INFINITY, f64::NAN].map(|x| [x, -x]);
    let edges = edges.as_flattened();
    let mut rows: Vec<_> = edges.iter().flat_map(|&x| edges.iter().map(move |&y| [x, y, -x * y])).collect();
    let mut random = random();
    let mut value = || {
        let unit = random() as i64 as f64 / i64::MAX as f64;
        match random() % 6 {
            0 => unit * 2.0,
            1 => unit * 12.0,
            2 => unit * largest.ln() * 1.1,
            3 => 1.0 + unit.powi(7),
            4 => (unit.powi(5) * 1e7).round() * FRAC_PI_2,
            _ => (largest / 8.0).powf(unit),
        }
    };
    rows.extend((0..3000).map(|_| [(); 3].map(|()| value())));
    rows
}

fn random() -> impl FnMut() -> u64 {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    move || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    }
}

/// How far `got` is from `exact`, which is `rounded` in a type of this many digits. Special values must be met.
fn ulps(got: f64, exact: f64, rounded: f64, digits: i32) -> f64 {
    if bits(got) == bits(rounded) {
        0.0
    } else if exact == 0.0 || !rounded.is_finite() || !got.is_finite() {
        f64::INFINITY
    } else {
        (got - exact).abs() / libm::scalbn(1.0, libm::ilogb(exact).max(-1022) + 1 - digits)
    }
}

/// The same for all NaNs.
fn bits(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { x.to_bits() }
}

fn sin_pi(x: f64) -> f64 {
    let rest = libm::remainder(x, 2.0);
    let folded = if rest.abs() > 0.5 { 1f64.copysign(rest) - rest } else { rest };
    if folded == 0.0 { 0f64.copysign(x) } else { (folded * PI).sin() }
}

/// By Newton's method, which approaches from below.
fn inverse_erf(y: f64) -> f64 {
    let gap = |x| if y.abs() < 0.5 { y.abs() - libm::erf(x) } else { libm::erfc(x) - (1.0 - y.abs()) };
    let step = |x: f64, _| x + gap(x) * (x * x).exp() / FRAC_2_SQRT_PI;
    if y.abs() < 1.0 { (0..50).fold(0.0, step).copysign(y) } else { y / (1.0 - y.abs()).sqrt() }
}
