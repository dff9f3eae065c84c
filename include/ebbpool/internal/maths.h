/* Makes the host's maths keep f32 as f32, as every device's does. <tgmath.h> would too, but it
 * takes the names `I` and `complex`, and computes pow(x, 2) in f64. */
#ifndef EBBPOOL_INTERNAL_MATHS_H
#define EBBPOOL_INTERNAL_MATHS_H

#include <math.h>

#ifdef __cplusplus

/* C++ lacks only the forms that mix a float with an integer. */
#define EBB_INTERNAL_MIXED(name)                              \
    template <class Integer, class = decltype(Integer() % 1)> \
    inline float name(float x, Integer y) {                   \
        return name##f(x, static_cast<float>(y));             \
    }                                                         \
    template <class Integer, class = decltype(Integer() % 1)> \
    inline float name(Integer x, float y) {                   \
        return name##f(static_cast<float>(x), y);             \
    }
extern "C++" {
EBB_INTERNAL_MIXED(atan2)
EBB_INTERNAL_MIXED(copysign)
EBB_INTERNAL_MIXED(fmax)
EBB_INTERNAL_MIXED(fmin)
EBB_INTERNAL_MIXED(fmod)
EBB_INTERNAL_MIXED(hypot)
EBB_INTERNAL_MIXED(pow)
}

#elif !defined(sqrt)

#define EBB_INTERNAL_MATH(name, x) \
    _Generic((x), float : name##f, long double : name##l, default : (name))
#define acos(x) EBB_INTERNAL_MATH(acos, x)(x)
#define acosh(x) EBB_INTERNAL_MATH(acosh, x)(x)
#define asin(x) EBB_INTERNAL_MATH(asin, x)(x)
#define asinh(x) EBB_INTERNAL_MATH(asinh, x)(x)
#define atan(x) EBB_INTERNAL_MATH(atan, x)(x)
#define atanh(x) EBB_INTERNAL_MATH(atanh, x)(x)
#define cbrt(x) EBB_INTERNAL_MATH(cbrt, x)(x)
#define ceil(x) EBB_INTERNAL_MATH(ceil, x)(x)
#define cos(x) EBB_INTERNAL_MATH(cos, x)(x)
#define cosh(x) EBB_INTERNAL_MATH(cosh, x)(x)
#define erf(x) EBB_INTERNAL_MATH(erf, x)(x)
#define erfc(x) EBB_INTERNAL_MATH(erfc, x)(x)
#define exp(x) EBB_INTERNAL_MATH(exp, x)(x)
#define exp2(x) EBB_INTERNAL_MATH(exp2, x)(x)
#define expm1(x) EBB_INTERNAL_MATH(expm1, x)(x)
#define fabs(x) EBB_INTERNAL_MATH(fabs, x)(x)
#define floor(x) EBB_INTERNAL_MATH(floor, x)(x)
#define log(x) EBB_INTERNAL_MATH(log, x)(x)
#define log10(x) EBB_INTERNAL_MATH(log10, x)(x)
#define log1p(x) EBB_INTERNAL_MATH(log1p, x)(x)
#define log2(x) EBB_INTERNAL_MATH(log2, x)(x)
#define rint(x) EBB_INTERNAL_MATH(rint, x)(x)
#define round(x) EBB_INTERNAL_MATH(round, x)(x)
#define sin(x) EBB_INTERNAL_MATH(sin, x)(x)
#define sinh(x) EBB_INTERNAL_MATH(sinh, x)(x)
#define sqrt(x) EBB_INTERNAL_MATH(sqrt, x)(x)
#define tan(x) EBB_INTERNAL_MATH(tan, x)(x)
#define tanh(x) EBB_INTERNAL_MATH(tanh, x)(x)
#define trunc(x) EBB_INTERNAL_MATH(trunc, x)(x)
#define atan2(x, y) EBB_INTERNAL_MATH(atan2, (x) + (y))(x, y)
#define copysign(x, y) EBB_INTERNAL_MATH(copysign, (x) + (y))(x, y)
#define fmax(x, y) EBB_INTERNAL_MATH(fmax, (x) + (y))(x, y)
#define fmin(x, y) EBB_INTERNAL_MATH(fmin, (x) + (y))(x, y)
#define fmod(x, y) EBB_INTERNAL_MATH(fmod, (x) + (y))(x, y)
#define hypot(x, y) EBB_INTERNAL_MATH(hypot, (x) + (y))(x, y)
#define pow(x, y) EBB_INTERNAL_MATH(pow, (x) + (y))(x, y)
#define fma(x, y, z) EBB_INTERNAL_MATH(fma, (x) + (y) + (z))(x, y, z)
#define ldexp(x, exponent) EBB_INTERNAL_MATH(ldexp, x)(x, exponent)

#endif
#endif
