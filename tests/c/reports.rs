//! What a running kernel tells the host: `printf`, `assert`, accesses out of range, and loops without end.

use std::sync::{Arc, Mutex};

use texfetch::{Device, DeviceOptions, Printer, Result, Source};

use crate::{assert_refused, kernel, own_devices};

/// With a function that takes what they have printed.
fn printing_devices() -> ([Device; 2], impl Fn() -> String) {
    let text = Arc::new(Mutex::new(String::new()));
    let sink = text.clone();
    let print = Some(Printer::new(move |more| sink.lock().unwrap().push_str(more)));
    (own_devices(&DeviceOptions { print, ..DeviceOptions::default() }), move || {
        std::mem::take(&mut *text.lock().unwrap())
    })
}

#[test]
fn printf_takes_strings_that_are_picked_at_run_time() -> Result<()> {
    let text = r#"__global__ void k(int n) {
        for (int i = 0; i < 3 * n; i++) printf(i ? ", %d" : "%d", i);
        printf(" %s", n ? "yes" : "no");
    }"#;
    let (devices, take) = printing_devices();
    for gpu in &devices {
        kernel(gpu, text)?.launch([1], [1], (1,))?;
        gpu.synchronize()?;
        assert_eq!(take(), "0, 1, 2 yes");
    }
    Ok(())
}

#[test]
fn printf_reaches_the_printer_at_the_next_wait() -> Result<()> {
    let cuda = r#"__global__ void k(int n) {
        printf("%d %u %#x %lld %zu %c|", -n, -n, 255 * n, -5000000000 * n, sizeof(n), 'a' + n);
        printf("%5.2f %g %.17g %s %-3hd| 100%%\n", 0.5f * n, 1e-7f * n, 0.1 * n, "text", (short)-n);
        for (int i = 0; i < 3 * n; i++) printf("%d,", i);
    }
    __global__ void many() { if (threadIdx.x % 2) printf("%d\n", 100 * blockIdx.x + threadIdx.x); }"#;
    let opencl = r#"kernel void k(int n) { printf("%v2d %.1v4hlf", (int2)(n, 2), (float4)(n)); }"#;
    let (devices, take) = printing_devices();
    for gpu in &devices {
        gpu.load(Source::text("print.cl", opencl))?.kernel("k")?.launch([1], [1], (1,))?;
        gpu.synchronize()?;
        assert_eq!(take(), "1,2 1.0,1.0,1.0,1.0");

        crate::cuda(gpu, cuda)?.kernel("many")?.launch([3], [100], ())?;
        gpu.synchronize()?;
        let mut numbers: Vec<i32> = take().lines().map(|line| line.parse().unwrap()).collect();
        numbers.sort_unstable();
        assert_eq!(numbers, Vec::from_iter((1..300).step_by(2)));

        kernel(gpu, cuda)?.launch([1], [1], (1,))?;
        gpu.synchronize()?;
        let expected = "-1 4294967295 0xff -5000000000 4 b| 0.50 1e-07 0.10000000000000001 text -1 | 100%\n0,1,2,";
        assert_eq!(take(), expected);
    }
    Ok(())
}

#[test]
fn a_failed_assertion_names_its_line_and_thread_once() -> Result<()> {
    let text = "#include <cassert>\n__global__ void k(int bad) {\nassert(blockIdx.x * 600 + threadIdx.x != bad); }";
    for gpu in &own_devices(&DeviceOptions::default()) {
        let run = |source: Source, bad: i32| {
            gpu.load(source)?.kernel("k")?.launch([3], [600], (bad,))?;
            gpu.synchronize()
        };
        let source = Source::text("test.cu", text);
        assert_refused(run(source.clone(), 1799), &["test.cu:3", "!= bad", "block [2, 0, 0]", "thread [599, 0, 0]"]);
        run(source.clone(), 1800)?;
        run(source.define("NDEBUG", 1), 0)?;
    }
    Ok(())
}

#[test]
fn checked_ranges_name_the_memory_the_line_and_the_thread() -> Result<()> {
    let text = "__constant__ int table[4];
        __global__ void k(int* out, const short* in, int4 at) {
            __shared__ int tile[4];
            int mine[4] = {}, on = threadIdx.x == 2;
            tile[on * at.x] = in[on * at.y];
            mine[on * at.z] = table[on * at.w];
            out[threadIdx.x] = mine[on] + tile[on];
        }";
    let cases: [([i32; 4], &[&str]); 4] = [
        ([4, 0, 0, 0], &["test.cu:5", "wrote outside `tile`, at byte 16", "thread [2, 0, 0]"]),
        ([0, -1, 0, 0], &["test.cu:5", "read outside `in`, at byte -2"]),
        ([0, 0, 5, 0], &["test.cu:6", "wrote outside `mine`, at byte 20"]),
        ([0, 0, 0, 1 << 30], &["test.cu:6", "read outside `table`, at byte 4294967296"]),
    ];
    for gpu in &own_devices(&DeviceOptions { check_ranges: true, ..DeviceOptions::default() }) {
        let (kernel, out, input) = (kernel(gpu, text)?, gpu.alloc::<i32>(3)?, gpu.alloc::<i16>(3)?);
        let run = |threads, at| kernel.launch([1], [threads], (&out, &input, at)).and_then(|()| gpu.synchronize());
        for (at, words) in cases {
            assert_refused(run(3, at), words);
        }
        assert_refused(run(4, [0; 4]), &["test.cu:7", "wrote outside `out`, at byte 12", "thread [3, 0, 0]"]);
        run(3, [3, 2, 3, 3])?;
    }
    Ok(())
}

#[test]
fn a_loop_without_end_is_stopped() -> Result<()> {
    for gpu in &own_devices(&DeviceOptions { loop_limit: 1000, ..DeviceOptions::default() }) {
        for body in ["while (*p != 1) p[1]++;", "for (unsigned char i = 0; i < 300 + *p; i++) p[1]++;"] {
            let (text, memory) = (format!("__global__ void k(int* p) {{ {body} }}"), gpu.alloc::<i32>(2)?);
            let outcome = kernel(gpu, &text)?.launch([1], [1], (&memory,)).and_then(|()| gpu.synchronize());
            assert_refused(outcome, &["stopped after 1000 iterations"]);
        }
    }
    Ok(())
}
