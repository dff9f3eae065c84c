/* Kernels for the tests of what a kernel file may hold. */
#ifndef KERNELS_LANGUAGE_H
#define KERNELS_LANGUAGE_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/language.h");

/* clang-format off */
/* Not these:
#include "kernels/shared.h"
#include <no_such_header.h> */
#include "../kernels/shared.h" /* A comment that goes on
                                  after an include. */
#include "kernels/shared.h"
/* clang-format on */

#include <math.h>

#ifndef EBB_ON_DEVICE
#include "kernels/basics.h"
#include <time.h>
#endif

EBB_KERNEL(use_shared, (i), EBB_ARRAY(int32_t, 1) out) {
    pair both = {primes[i], 10};
    ebb_at(out, i) = i < 3 ? min(dot(both, both), 110) : __LINE__;
}
enum {
    LINE_OF_USE = __LINE__ - 3
};

#define SQUARE square_f32
#define NUMBER float
#include "kernels/generic.h"
#define SQUARE square_i16
#define NUMBER int16_t
#include "kernels/generic.h"

/* clang-format off */
#define EACH_FUNCTION(X, x)                                                                        \
    X(acos(x)) X(acosh(1 + (x))) X(asin(x)) X(asinh(x)) X(atan(x)) X(atanh(x)) X(cbrt(x))          \
    X(ceil(x)) X(cos(x)) X(cosh(x)) X(erf(x)) X(erfc(x)) X(exp(x)) X(exp2(x)) X(expm1(x))          \
    X(fabs(-(x))) X(floor(-(x))) X(log(x)) X(log10(x)) X(log1p(x)) X(log2(x)) X(rint(9 * (x)))     \
    X(round(9 * (x))) X(sin(x)) X(sinh(x)) X(sqrt(x)) X(tan(x)) X(tanh(x)) X(trunc(9 * (x)))       \
    X(atan2(x, 2)) X(copysign(x, -1)) X(fmax(x, 0)) X(fmin(1, x)) X(fmod(1, x)) X(hypot(x, 1))     \
    X(pow(x, 3)) X(pow(x, x)) X(fma(x, x, x)) X(ldexp(x, 3))
/* clang-format on */

#define STORE(value) ebb_at(sizes, at) = sizeof(value), ebb_at(out, at++) = (value);

EBB_KERNEL(do_maths, (i), EBB_ARRAY(float, 1) out, EBB_ARRAY(int32_t, 1) sizes, float x) {
    int64_t at = i;
    EACH_FUNCTION(STORE, x) /* NOLINT(bugprone-sizeof-expression) */
    ebb_at(out, at++) = sqrtf(4) + powf(2, 3) + (float)(abs(-(int)out.dims[0]) - 100 < 0);
    ebb_at(out, at++) =
        isnan(NAN * x) && isinf(INFINITY) && isfinite(FLT_MAX) && signbit(-x) ? FLT_EPSILON : 0;
}

EBB_KERNEL(convert_halves, (i), EBB_ARRAY(float, 1) wide, EBB_ARRAY(ebb_f16, 2) narrow) {
    ebb_f16 exact = {(uint16_t)i};
    ebb_f16 next = {(uint16_t)(i + 1)};
    float value = ebb_at(wide, i) = ebb_f16_to_float(exact);
    ebb_at(narrow, i, 0) = ebb_f16_from_float(value);
    ebb_at(narrow, i, 1) = ebb_f16_from_float((value + ebb_f16_to_float(next)) / 2);
}

EBB_KERNEL(say, (i), const EBB_ARRAY(float, 1) x) {
    if (i == 2)
        printf("x[%" PRId64 "] is %.2f, %3lld%% of long long\n", i, ebb_at(x, i), 50LL);
}

#endif
