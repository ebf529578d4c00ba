//! Classes, class templates, lambdas and unions, by the rules of C++17.

use crate::facts::hold;

#[test]
fn constructors_methods_and_operators() {
    hold(
        "class Vector {
            float parts[2];
          public:
            static constexpr int rank = 2;
            __device__ Vector() : Vector(7, 8) {}
            __device__ Vector(float a, float b) : parts{a, b} {}
            __device__ explicit Vector(float a) { parts[0] = parts[1] = a; }
            __device__ float& operator[](int i) { return parts[i]; }
            __device__ float operator[](int i) const { return -parts[i]; }
            __device__ Vector& operator+=(const Vector& o) {
                for (int i = 0; i < rank; i++) parts[i] += o.parts[i]; return *this;
            }
            __device__ Vector operator-() const;
            __device__ Vector operator++(int) { Vector old = *this; this->parts[0]++; return old; }
            __device__ explicit operator bool() const { return parts[0] != 0; }
            __device__ static Vector unit() { return {1, 0}; }
            friend __device__ Vector operator+(Vector a, const Vector& b) { return a += b; }
        };
        __device__ Vector Vector::operator-() const { return Vector(-parts[0], -parts[1]); }
        struct Defaults { int a = 3, b = a + 1; Vector v; };
        struct Metres {
            float value;
            __device__ Metres(float v) : value(v) {}
            __device__ operator float() const { return value; }
        };
        __device__ float doubled(Metres m) { return m * 2; }
        struct Copies {
            int count = 0;
            Copies() = default;
            __device__ Copies(const Copies& o) : count(o.count + 1) {}
            __device__ Copies& operator=(const Copies& o) { count = o.count + 10; return *this; }
        };
        struct Holder { Copies inner; };
        __device__ int by_value(Copies c) { return c.count; }
        struct Order { int a, b; __device__ Order(int i) : b(a + 1), a(i) {} };
        struct View { int& first; int* rest; __device__ int* operator->() { return rest; } mutable int uses; };
        struct Cursor { Order* at; __device__ Order* operator->() const { return at; } };",
        "
        Vector a, b(x), c[2]; a[n] = 3; => a[0] == 7 && a[1] == 3 && b[1] == 1 && c[n][1] == 8
        const Vector a(x, 2); => a[n] == -2 && (-a)[n] == -2 && (a + Vector::unit())[0] == 2
        Vector a(x - 1); Vector b = a++; (a += a) += a; => !b && a && a[0] == 4
        Defaults a, b{5 * n}; => a.b == 4 && b.b == 6 && b.v[0] == 7
        Metres m = x; m = 3; => doubled(x) == 2 && m + 1 == 4
        Copies a, b = a, c = Copies(); a = b; => b.count == 1 && c.count == 0 && a.count == 11 && by_value(b) == 2
        Holder a, b = a; a = b; => b.inner.count == 1 && a.inner.count == 11
        Order o(n); Cursor c{&o}; c->a += 5; => o.a == 6 && o.b == 2
        int a = 0; const View v{a, memory, 0}; v.first = n; v.rest[1] = 2; v.uses++;
            => a == 1 && memory[1] == 2 && v.uses
        Vector* p = (Vector*)memory; p[n] = Vector(x, 2); p[n] += p[n]; => ((float*)memory)[3] == 4
        ",
    );
}

#[test]
fn inheritance_without_virtuals() {
    hold(
        "struct Base { int a; __device__ Base(int a) : a(a) {} __device__ int name() const { return 1; } };
        struct Other { float b = 2; __device__ void grow() { b *= 2; } };
        struct Both : Base, Other {
            int c;
            __device__ Both(int i) : Base(i + 1), c(i) {}
            __device__ int name() const { return 10 + Base::name(); }
        };
        struct Inherits : Base { using Base::Base; };
        __device__ int name_of(const Base& base) { return base.name(); }
        template <class Self> struct Shape { __device__ int twice() { return 2 * static_cast<Self*>(this)->area(); } };
        struct Square : Shape<Square> { int side; __device__ int area() { return side * side; } };",
        "
        Both b(n); b.grow(); => b.a == 2 && b.b == 4 && b.c == 1 && sizeof(b) == 12
        Both b(n); Base sliced = b; => b.name() == 11 && name_of(b) == 1 && sliced.a == 2
        Both b(n); Other* p = &b; p->grow(); => (char*)p - (char*)&b == 4 && static_cast<Both*>(p)->c == 1 && b.b == 4
        Both* none = nullptr; Other* p = none; => p == nullptr
        Inherits i(5 * n); => i.a == 5
        Square s; s.side = 3 * n; => s.twice() == 18
        ",
    );
}

#[test]
fn class_templates_and_their_specializations() {
    hold(
        "template <class T, int N = 2> struct Row {
            using Element = T;
            T parts[N];
            __device__ T sum() const;
            template <class U> __device__ U as(int i) const { return (U)parts[i]; }
            struct Index { int at; };
        };
        template <class T, int N> __device__ T Row<T, N>::sum() const {
            T s = 0; for (T part : parts) s += part; return s;
        }
        template <class R> __device__ typename R::Element head(const R& r) { return r.template as<int>(0); }
        template <class T, int N> __device__ int length(Row<T, N>) { return N; }
        template <class T> struct Kind { static const int value = 0; };
        template <class T> struct Kind<T*> { static const int value = 1 + Kind<T>::value; };
        template <class T> struct Kind<Row<T, 3>> { enum { value = 30 }; };
        template <> struct Kind<float> { static constexpr int value = 100; };
        template <int N> struct Fibonacci { enum { value = Fibonacci<N - 1>::value + Fibonacci<N - 2>::value }; };
        template <> struct Fibonacci<1> { enum { value = 1 }; };
        template <> struct Fibonacci<0> { enum { value = 0 }; };
        template <class T> struct Add { __device__ T operator()(T a, T b) const { return a + b; } };
        template <template <class> class Op, class T> __device__ T with_itself(T a) { return Op<T>()(a, a); }
        template <class T> using Triple = Row<T, 3>;
        template <class T> struct Lazy { __device__ int good() { return 1; } __device__ int bad() { return T::none; } };
        template <class T> struct Special { __device__ int get() { return 1; } };
        template <> __device__ int Special<char>::get() { return 2; }",
        "
        Row<float> r = {{1.5f * x, 2}}; => r.sum() == 3.5f && r.as<int>(0) == 1 && head(r) == 1 && length(r) == 2
        Triple<unsigned char> r = {{200, 100, 1}}; Row<int>::Index i{n}; => r.sum() == 45 && r.parts[i.at] == 100
        Row<Row<short, 3>> r = {}; r.parts[n].parts[2] = 5; => sizeof(r) == 12 && r.parts[1].sum() == 5
        Kind<int>::value == 0 && Kind<float**>::value == 102 && Kind<Triple<int>>::value == 30
        Fibonacci<30>::value == 832040 && with_itself<Add>(x) == 2 && Lazy<int>().good() == 1
        Special<int>().get() == 1 && Special<char>().get() == 2
        ",
    );
}

#[test]
fn lambdas_capture_by_value_and_by_reference() {
    hold(
        "template <class F> __device__ void repeat(int count, F f) { for (int i = 0; i < count; i++) f(i); }
        __device__ auto adder(int a) { return [a](int b) { return a + b; }; }
        struct Scale { int by; __device__ int of(int a) { return [this](int b) { return by * b; }(a); } };",
        "
        int a = n; auto copy = [=] { return a; }; auto same = [&] { return a; }; a = 5; => copy() == 1 && same() == 5
        int s = 0; repeat(4 * n, [&s](int i) { s += i; }); => s == 6
        int a = n; auto next = [a]() mutable { return ++a; }; next(); auto other = next;
            => next() == 3 && other() == 3 && a == 1
        auto twice = [](auto v) { return v + v; }; => twice(n) == 2 && twice(0.25f * x) == 0.5f
        auto f = [b = n + 1](float v) -> int { if (v < 0) return 0; return v * b; }; => f(1.75f) == 3 && f(-x) == 0
        adder(n)(2) == 3 && Scale{3}.of(2 * n) == 6
        int a = n, b = 2; [&, b] { [&] { a += b; }(); }(); => a == 3
        repeat(3 * n, [=](int i) { memory[i] = i + n; }); => memory[2] == 3
        ",
    );
}

#[test]
fn unions_share_their_bytes() {
    hold(
        "union Word { float real; unsigned bits; unsigned char bytes[4]; short2 halves; };
        union Wide { double real; struct { unsigned low, high; }; };
        struct Tagged { int tag; union { int whole; float real; }; };",
        "
        Word w = {x}; => w.bits == 0x3f800000 && w.bytes[2 + n] == 0x3f && w.halves.y == 0x3f80 && sizeof(w) == 4
        Word w; w.bits = 0; w.bytes[3 * n] = 0xc0; => w.real == -2
        Wide w; w.real = x; w.low = 1; => w.high == 0x3ff00000 && w.real == 1 + DBL_EPSILON
        Tagged* p = (Tagged*)memory; p[n].real = x; => memory[3] == 0x3f800000 && p[1].whole == memory[3]
        union { int whole; float real; }; whole = 0x40400000 * n; => real == 3
        ",
    );
}

#[test]
fn a_vector_type_can_be_a_base() {
    hold(
        "struct Point : float2 { __device__ float sum() const { return x + y; } };",
        "
        Point p; p.x = x; p.y = 2; float2 plain = p; => p.sum() == 3 && plain.y == 2
        ",
    );
}
