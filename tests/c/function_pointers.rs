//! Pointers to functions, as template arguments and as values.

use crate::facts::hold;
use crate::{assert_refused, kernel, output, own_devices};

const FUNCTIONS: &str = "
    typedef int (*Step)(int);
    __device__ int twice(int a);
    __device__ int twice(int a) { return 2 * a; }
    __device__ int next(const int a) { return a + 1; }
    __device__ void clear(int& a) { a = 0; }
    __device__ int& first(int* a) { return a[0]; }
    __device__ int& second(int* a) { return a[1]; }
    template <class T> __device__ T square(T a) { return a * a; }
    struct Steps { Step step; static __device__ int negate(int a) { return -a; } };";

#[test]
fn a_function_is_a_template_argument() {
    let templates = "
        template <class T> using Map = T (*)(T);
        template <Step step> __device__ int thrice(int a) { for (int i = 0; i < 3; i++) a = step(a); return a; }
        template <class T, Map<T> map> __device__ T apply(T a) { return map(a); }
        template <Step inner> __device__ int more(int a) { return thrice<inner>(a) + 1; }
        template <int step(int)> struct Holder { __device__ int operator()(int a) { return (*step)(a); } };
        template <auto any> __device__ int call(int a) { return any(a); }";
    hold(
        &format!("{FUNCTIONS}{templates}"),
        "
        thrice<twice>(n) == 8 && thrice<&next>(n) == 4 && thrice<Steps::negate>(n) == -1
        apply<float, square<float>>(x + 0.5f) == 2.25f && apply<int, square<int>>(n + 2) == 9
        more<twice>(n) == 9 && more<more<next>>(n) == 14
        Holder<twice>()(n) == 2 && call<next>(n + 1) == 3",
    );
}

#[test]
fn a_pointer_is_passed_kept_and_picked_at_run_time() {
    let callers = "
        __device__ int repeat(Step step, int count, int a) { while (count--) a = step(a); return a; }
        template <class F> __device__ int once(F f, int a) { return f(a); }
        template <class T> __device__ T deduced(T (*f)(T)) { return f(1.5f); }
        constexpr Step fixed = next;";
    hold(
        &format!("{FUNCTIONS}{callers}"),
        "
        repeat(twice, n + 2, 1) == 8 && repeat(next, n + 2, 1) == 4
        once(twice, n) == 2 && once(&next, 5 * n) == 6 && fixed(n) == 2 && deduced(square<float>) == 2.25f
        Step step = n ? twice : next, other = z ? twice : next; => step(5) == 10 && (*other)(5) == 6
        const Step steps[] = {twice, next, Steps::negate}; int a = 3; for (int i = z; i < 3; i++) a = steps[i](a);
            => a == -7
        Steps steps{nullptr}; if (n) steps.step = next; => steps.step && steps.step == next && steps.step(2.5f) == 3
        void (*reset)(int&) = clear; int a = n; reset(a); => a == 0
        int pair[2] = {}; auto pick = z ? first : second; pick(pair) = 4; => pair[0] == 0 && pair[1] == 4",
    );
}

#[test]
fn a_call_through_a_null_pointer_fails_the_launch() {
    let text = format!("{FUNCTIONS} __global__ void k(int* p) {{ Step step = *p ? twice : nullptr; *p = step(1); }}");
    for gpu in own_devices(&Default::default()) {
        assert_refused(output::<i32>(&gpu, &kernel(&gpu, &text).unwrap(), 1, &[]), &["a pointer that is null"]);
    }
}
