// The complex numbers of cuComplex.h and hip_complex.h, and the names that cuFFT and hipFFT give them.

typedef float2 cuFloatComplex, cuComplex, hipFloatComplex, hipComplex, cufftComplex, hipfftComplex;
typedef double2 cuDoubleComplex, hipDoubleComplex, cufftDoubleComplex, hipfftDoubleComplex;
typedef float cufftReal, hipfftReal;
typedef double cufftDoubleReal, hipfftDoubleReal;

namespace __tf {

// The operands are scaled first, so that the square of the divisor stays in range.
template <class T> __tf_vector<T, 2> complex_quotient(__tf_vector<T, 2> a, __tf_vector<T, 2> b) {
    T scale = 1 / (__tf_abs(b.x) + __tf_abs(b.y));
    T ax = a.x * scale, ay = a.y * scale, bx = b.x * scale, by = b.y * scale;
    T inverse = 1 / (bx * bx + by * by);
    return {(ax * bx + ay * by) * inverse, (ay * bx - ax * by) * inverse};
}

}

#define __tf_complex(prefix, suffix, T, Complex, length) \
    Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; } \
    T prefix##Creal##suffix(Complex a) { return a.x; } \
    T prefix##Cimag##suffix(Complex a) { return a.y; } \
    T prefix##Cabs##suffix(Complex a) { return length(a.x, a.y); } \
    Complex prefix##Conj##suffix(Complex a) { return {a.x, -a.y}; } \
    Complex prefix##Cadd##suffix(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; } \
    Complex prefix##Csub##suffix(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; } \
    Complex prefix##Cmul##suffix(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
    Complex prefix##Cdiv##suffix(Complex a, Complex b) { return __tf::complex_quotient(a, b); } \
    Complex prefix##Cfma##suffix(Complex a, Complex b, Complex c) { \
        return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x}; \
    }
#define __tf_both_precisions(prefix) \
    __tf_complex(prefix, f, float, prefix##FloatComplex, hypotf) \
    __tf_complex(prefix, , double, prefix##DoubleComplex, hypot) \
    float2 make_##prefix##Complex(float real, float imaginary) { return {real, imaginary}; } \
    double2 prefix##ComplexFloatToDouble(float2 a) { return {a.x, a.y}; } \
    float2 prefix##ComplexDoubleToFloat(double2 a) { return {(float)a.x, (float)a.y}; }
__tf_both_precisions(cu)
__tf_both_precisions(hip)
#undef __tf_complex
#undef __tf_both_precisions

float hipCsqabsf(hipFloatComplex a) { return a.x * a.x + a.y * a.y; }
double hipCsqabs(hipDoubleComplex a) { return a.x * a.x + a.y * a.y; }
