//! Which declaration a name or a call means, and which special member a copy runs. The values are GCC's.

use crate::facts::hold;
use crate::{assert_refused, devices, kernel};

#[test]
fn a_later_declaration_changes_no_earlier_code() {
    hold(
        "__device__ int kind(float) { return 1; }
        __device__ int early(int n) { return kind(n); }
        template <class T> __device__ int generic(T value) { return kind(value); }
        struct Tag { __device__ operator float() const { return 0; } };
        __device__ int kind(int) { return 2; }
        __device__ int kind(Tag) { return 3; }
        __device__ int twice(const int values[2]);
        __device__ int forward(int n) { int values[] = {n, n}; return twice(values); }
        __device__ int twice(const int* values) { return values[0] + values[1]; }
        constexpr int level = 1;
        namespace inner { __device__ int before() { return level; } constexpr int level = 2; }",
        "
        early(n) == 1 && kind(n) == 2
        generic(n) == 1 && generic(Tag{}) == 3
        forward(n) == 2
        inner::before() == 1 && inner::level == 2",
    );
}

#[test]
fn a_plain_name_is_not_looked_for_first_in_a_dependent_base() {
    hold(
        "__device__ int which() { return 1; }
        template <class T> struct Base { int own = 5; __device__ int which() { return 2; } };
        template <class T> struct Open : Base<T> {
            __device__ int both() { return 10 * which() + this->which(); }
            __device__ int lenient() { return own; }
        };
        template <class T> struct Closed : Base<int> { __device__ int plain() { return which(); } };",
        "
        Open<int>().both() == 12 && Open<int>().lenient() == 5
        Closed<char>().plain() == 2",
    );
}

#[test]
fn a_definition_outside_its_class_belongs_to_the_class_that_it_names() {
    hold(
        "template <class T> struct Traits { static const int size; __device__ int kind(); };
        template <class T> struct Traits<T*> { __device__ int kind(); };
        template <class U> const int Traits<U>::size = sizeof(U);
        template <> const int Traits<char>::size = 9;
        template <class T> __device__ int Traits<T>::kind() { return 1; }
        template <class U> __device__ int Traits<U*>::kind() { return 10 * sizeof(U); }
        template <class, int> struct Unnamed { __device__ int get(); };
        template <class T, int N> __device__ int Unnamed<T, N>::get() { return N * sizeof(T); }
        template <class T> struct Outer { struct Inner { __device__ int get(); }; };
        template <class T> __device__ int Outer<T>::Inner::get() { return sizeof(T); }
        namespace first { struct Same { static const int value; }; }
        namespace second { struct Same { static const int value; }; }
        const int second::Same::value = 2;
        const int first::Same::value = 1;
        struct Shaky { __device__ int get() volatile; __device__ int get(); };
        __device__ int Shaky::get() { return 1; }
        __device__ int Shaky::get() volatile { return 2; }",
        "
        Traits<short>::size == 2 && Traits<char>::size == 9
        Traits<int>().kind() == 1 && Traits<short*>().kind() == 20
        Unnamed<short, 3>().get() == 6 && Outer<long>::Inner().get() == 8
        first::Same::value == 1 && second::Same::value == 2
        Shaky plain; volatile Shaky shaky; => plain.get() == 1 && shaky.get() == 2",
    );
}

#[test]
fn a_directive_hides_no_nearer_name() {
    hold(
        "namespace sizes { constexpr int width = 1, height = 2; }
        struct Box { int width = 5; __device__ int area() { using namespace sizes; return width * height; } };
        constexpr int depth = 1;
        namespace outer { namespace inner { constexpr int depth = 3; } using namespace inner; constexpr int seen = depth; }",
        "
        Box().area() == 10
        outer::seen == 3",
    );
}

#[test]
fn the_nearest_conversion_wins() {
    hold(
        "struct A {}; struct B : A {}; struct C : B {};
        __device__ int pointer(A*) { return 1; }
        __device__ int pointer(B*) { return 2; }
        __device__ int pointer(bool) { return 3; }
        __device__ int pointer(const void*) { return 4; }
        __device__ int reference(const A&) { return 1; }
        __device__ int reference(const B&) { return 2; }
        template <class T> __device__ int bound(T&) { return 1; }
        template <class T> __device__ int bound(const T&) { return 2; }
        __device__ int qualified(const volatile int*) { return 1; }
        __device__ int qualified(const int*) { return 2; }
        template <class T> __device__ int late(T) { return 1; }
        template <> __device__ int late(int*) { return 2; }
        template <class T> __device__ int late(T*) { return 3; }
        struct Sided { __device__ int side() & { return 1; } __device__ int side() && { return 2; } };
        template <class T> struct Kind { enum { value = 0 }; };
        template <class T> struct Kind<const T> { enum { value = 1 }; };
        template <auto V> __device__ long long given() { return V; }",
        "
        C c; => pointer(&c) == 2 && reference(c) == 2
        int i; => pointer(&i) == 4 && qualified(&i) == 2 && late(&i) == 3
        int i; const int c = 1; => bound(i) == 1 && bound(c) == 2
        Sided s; => s.side() == 1 && Sided{}.side() == 2
        Kind<const int>::value == 1 && Kind<int&>::value == 0
        given<1LL << 40>() >> 40 == 1",
    );
}

#[test]
fn only_a_new_object_of_the_same_class_skips_its_constructor() {
    hold(
        "#include <utility>
        struct Moved {
            int a;
            __device__ Moved(int a) : a(a) {}
            __device__ Moved(Moved&& other) : a(other.a) { other.a = 0; }
            __device__ Moved(const Moved& other) : a(other.a + 100) {}
        };
        __device__ Moved make(int a) { return Moved(a); }
        __device__ Moved pass_on(Moved given) { return given; }
        struct Counted {
            int a;
            __device__ Counted(int a) : a(a) {}
            __device__ Counted(const Counted& other, int step = 1) : a(other.a + step) {}
        };
        struct Derived : Counted { using Counted::Counted; };
        struct Holder { Counted part; };
        struct Inward {
            int a, *own = &a;
            __device__ Inward(int a) : a(a) {}
            __device__ Inward(const Inward& other) : a(other.a) {}
        };",
        "
        Moved a(n), b(std::move(a)), c(b); => a.a == 0 && b.a == 1 && c.a == 101
        Moved a(n), b = static_cast<Moved&&>(a); => a.a == 0 && b.a == 1
        make(n).a == 1 && pass_on(make(n)).a == 1
        Counted a = Counted(n), b = a; => a.a == 1 && b.a == 2
        Inward a = Inward(n); a.a = 3; => *a.own == 3
        Counted a = Derived(n); => a.a == 2
        Counted a = Holder{Counted(n)}.part; => a.a == 2",
    );
}

#[test]
fn operators_and_captures_that_are_easy_to_pass_over() {
    hold(
        "struct Base { int a; __device__ Base& operator=(const Base& other) { a = other.a + 1; return *this; } };
        struct Derived : Base { int b; };
        struct Mask { int bits; __device__ operator bool() const { return bits; } };
        __device__ int operator&&(Mask a, Mask b) { return a.bits & b.bits; }
        __device__ int operator,(Mask a, int b) { return a.bits + b; }
        struct Owner {
            int a;
            __device__ int copied() { auto get = [*this] { return a; }; a = 6; return get(); }
            __device__ int shared() { auto get = [this] { return a; }; a = 7; return get(); }
        };",
        "
        Derived from, to; from.a = n; from.b = 5; to = from; => to.a == 2 && to.b == 5
        (Mask{6} && Mask{3 * n}) == 2 && (Mask{n} || Mask{0})
        (Mask{6}, n) == 7
        Owner owner{n}; int first = owner.copied(); => first == 1 && owner.shared() == 7",
    );
}

#[test]
fn fields_lie_in_the_padding_of_a_base_that_is_no_struct_of_c() {
    hold(
        "struct Plain { int a; char b; };
        struct AfterPlain : Plain { char c; };
        class Hidden { int a; public: char b; };
        class Shown { __device__ void help() {} public: int a; char b; };
        struct InHidden : Hidden { char c; };
        struct AfterShown : Shown { char c; };
        struct Made { int a; char b; __device__ Made(int a = 0) : a(a), b(2) {} };
        struct InMade : Made { char c = 9; };
        struct Further : InMade { short d = 4; };",
        "
        sizeof(InHidden) == 8 && sizeof(AfterShown) == 12
        sizeof(AfterPlain) == 12 && sizeof(InMade) == 8 && sizeof(Further) == 8
        Further f; static_cast<Made&>(f) = Made(n); => f.a == 1 && f.b == 2 && f.c == 9 && f.d == 4
        Further f; InMade g; g.c = n; static_cast<InMade&>(f) = g; => f.c == 1 && f.d == 4",
    );
}

#[test]
fn what_types_cannot_hold_is_refused() {
    let cases = [
        ("typedef float __attribute__((aligned(16))) Wide; __global__ void k(Wide* p) {}", "aligns another type"),
        ("__global__ void k(int* p) { int a; decltype((a)) b = a; }", "`decltype((…))`"),
    ];
    for (text, cause) in cases {
        assert_refused(kernel(&devices()[0], text).and_then(|kernel| kernel.check()), &["not supported", cause]);
    }
}
