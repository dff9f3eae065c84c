/* The kernels' maths, under names that mean the same in a helper, in host code and on every device.
 * In a kernel's body, `exp` is `ebb_exp`, and so on. <ebbpool/kernel.h> includes this header.
 *
 * Each computes in float if some argument is a float and none is a double. Otherwise it computes in
 * double. */
#ifndef EBBPOOL_MATHS_H
#define EBBPOOL_MATHS_H

#ifndef EBB_ON_DEVICE
#include <ebbpool/internal/maths.h>
#endif

#define ebb_acos(...) EBB_INTERNAL_MATHS_1(acos, __VA_ARGS__)
#define ebb_acosh(...) EBB_INTERNAL_MATHS_1(acosh, __VA_ARGS__)
#define ebb_asin(...) EBB_INTERNAL_MATHS_1(asin, __VA_ARGS__)
#define ebb_asinh(...) EBB_INTERNAL_MATHS_1(asinh, __VA_ARGS__)
#define ebb_atan(...) EBB_INTERNAL_MATHS_1(atan, __VA_ARGS__)
#define ebb_atanh(...) EBB_INTERNAL_MATHS_1(atanh, __VA_ARGS__)
#define ebb_cbrt(...) EBB_INTERNAL_MATHS_1(cbrt, __VA_ARGS__)
#define ebb_ceil(...) EBB_INTERNAL_MATHS_1(ceil, __VA_ARGS__)
#define ebb_cos(...) EBB_INTERNAL_MATHS_1(cos, __VA_ARGS__)
#define ebb_cosh(...) EBB_INTERNAL_MATHS_1(cosh, __VA_ARGS__)
#define ebb_erf(...) EBB_INTERNAL_MATHS_1(erf, __VA_ARGS__)
#define ebb_erfc(...) EBB_INTERNAL_MATHS_1(erfc, __VA_ARGS__)
#define ebb_exp(...) EBB_INTERNAL_MATHS_1(exp, __VA_ARGS__)
#define ebb_exp2(...) EBB_INTERNAL_MATHS_1(exp2, __VA_ARGS__)
#define ebb_expm1(...) EBB_INTERNAL_MATHS_1(expm1, __VA_ARGS__)
#define ebb_fabs(...) EBB_INTERNAL_MATHS_1(fabs, __VA_ARGS__)
#define ebb_floor(...) EBB_INTERNAL_MATHS_1(floor, __VA_ARGS__)
#define ebb_log(...) EBB_INTERNAL_MATHS_1(log, __VA_ARGS__)
#define ebb_log10(...) EBB_INTERNAL_MATHS_1(log10, __VA_ARGS__)
#define ebb_log1p(...) EBB_INTERNAL_MATHS_1(log1p, __VA_ARGS__)
#define ebb_log2(...) EBB_INTERNAL_MATHS_1(log2, __VA_ARGS__)
#define ebb_rint(...) EBB_INTERNAL_MATHS_1(rint, __VA_ARGS__)
#define ebb_round(...) EBB_INTERNAL_MATHS_1(round, __VA_ARGS__)
#define ebb_sin(...) EBB_INTERNAL_MATHS_1(sin, __VA_ARGS__)
#define ebb_sinh(...) EBB_INTERNAL_MATHS_1(sinh, __VA_ARGS__)
#define ebb_tan(...) EBB_INTERNAL_MATHS_1(tan, __VA_ARGS__)
#define ebb_tanh(...) EBB_INTERNAL_MATHS_1(tanh, __VA_ARGS__)
#define ebb_trunc(...) EBB_INTERNAL_MATHS_1(trunc, __VA_ARGS__)
#define ebb_atan2(x, y) EBB_INTERNAL_MATHS_2(atan2, x, y)
#define ebb_copysign(x, y) EBB_INTERNAL_MATHS_2(copysign, x, y)
#define ebb_fmax(x, y) EBB_INTERNAL_MATHS_2(fmax, x, y)
#define ebb_fmin(x, y) EBB_INTERNAL_MATHS_2(fmin, x, y)
#define ebb_fmod(x, y) EBB_INTERNAL_MATHS_2(fmod, x, y)
#define ebb_hypot(x, y) EBB_INTERNAL_MATHS_2(hypot, x, y)
#define ebb_pow(x, y) EBB_INTERNAL_MATHS_2(pow, x, y)
#define ebb_fma(x, y, z) EBB_INTERNAL_MATHS_3(fma, x, y, z)
#define ebb_ldexp(x, exponent) EBB_INTERNAL_LDEXP(x, exponent)

/** With two arguments, this is the operation on arrays. */
#define ebb_sqrt(...) \
    EBB_INTERNAL_BY_ARITY(__VA_ARGS__, (ebb_sqrt), EBB_INTERNAL_SQRT, )(__VA_ARGS__)

/** Of a floating number or a signed integer, in that number's type. */
#define ebb_abs(...) EBB_INTERNAL_ABS(__VA_ARGS__)

/** These give 0 or 1. */
#define ebb_signbit(x) (signbit(x) != 0)
#define ebb_isinf(x) (isinf(x) != 0)

/* Internals. */

#define EBB_INTERNAL_BY_ARITY(first, second, chosen, ...) chosen
#define EBB_INTERNAL_SQRT(x) EBB_INTERNAL_MATHS_1(sqrt, x)

#endif
