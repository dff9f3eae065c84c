/* The functions behind the kernels' maths on the host. For each NAME below there are
 * ebb_internal_maths_NAME and ebb_internal_maths_NAMEf. Unlike C's own, most let a loop vectorise,
 * whatever the user's flags. */
#ifndef EBBPOOL_INTERNAL_MATHS_FUNCTIONS_H
#define EBBPOOL_INTERNAL_MATHS_FUNCTIONS_H

#include <ebbpool/base.h>
#include <ebbpool/internal/each.h>

#include <math.h>

EBB_INTERNAL_HIDE_EXPANSIONS

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */

/* These lists call ONE for a function of one argument, and TWO for one of two. libmvec has more,
 * but its cbrt(27) and log10(1e7) are not whole, and its others raise false exceptions near 0 or 1.
 */
/* clang-format off */
#define EBB_INTERNAL_EACH_VECTOR_FUNCTION(ONE, TWO)                                                \
    ONE(acos) ONE(asin) ONE(atan) ONE(cos) ONE(cosh) ONE(erf) ONE(erfc) ONE(exp) ONE(exp2)         \
    ONE(expm1) ONE(log) ONE(log1p) ONE(log2) ONE(sin) ONE(sinh) ONE(tan) ONE(tanh) TWO(atan2)
#define EBB_INTERNAL_EACH_UNCHANGED_FUNCTION(ONE, TWO)                                             \
    ONE(acosh) ONE(asinh) ONE(atanh) ONE(cbrt) ONE(ceil) ONE(fabs) ONE(floor) ONE(rint) ONE(round) \
    ONE(trunc) ONE(log10) TWO(copysign) TWO(fmod) TWO(hypot)
#define EBB_INTERNAL_EACH_FUNCTION(ONE, TWO)                                                       \
    EBB_INTERNAL_EACH_VECTOR_FUNCTION(ONE, TWO) EBB_INTERNAL_EACH_UNCHANGED_FUNCTION(ONE, TWO)     \
    ONE(sqrt) TWO(fmax) TWO(fmin) TWO(pow)

/* Not static, since a user's own `extern inline` function may name them. */
#define EBB_INTERNAL_MATHS extern inline __attribute__((gnu_inline, always_inline))

#define EBB_INTERNAL_AS_IN_C_1(name)                                                               \
    EBB_INTERNAL_MATHS float ebb_internal_maths_##name##f(float x) { return (name##f)(x); }        \
    EBB_INTERNAL_MATHS double ebb_internal_maths_##name(double x) { return (name)(x); }
#define EBB_INTERNAL_AS_IN_C_2(name)                                                               \
    EBB_INTERNAL_MATHS float ebb_internal_maths_##name##f(float x, float y) {                      \
        return (name##f)(x, y);                                                                    \
    }                                                                                              \
    EBB_INTERNAL_MATHS double ebb_internal_maths_##name(double x, double y) {                      \
        return (name)(x, y);                                                                       \
    }

EBB_INTERNAL_EACH_UNCHANGED_FUNCTION(EBB_INTERNAL_AS_IN_C_1, EBB_INTERNAL_AS_IN_C_2)

/* pow(x, 2), pow(x, 3) and pow(x, 4) are products, whether or not the exponent is a constant. */
#define EBB_INTERNAL_IS_SAME(x, n) \
    (__builtin_isgreaterequal(x, EBB_INTERNAL_CAST(__typeof__(x), n)) && !(x > n))
#define EBB_INTERNAL_IS_SMALL_POWER(y) \
    (EBB_INTERNAL_IS_SAME(y, 2) || EBB_INTERNAL_IS_SAME(y, 3) || EBB_INTERNAL_IS_SAME(y, 4))
#define EBB_INTERNAL_SMALL_POWER(x, y) (y < 3 ? x * x : y < 4 ? x * x * x : x * x * (x * x))

/* For a function that is declared `simd`, gcc calls a variant for each width of vector, by the
 * names of the x86-64 vector ABI. The library defines them all, in src/launch/vector_maths.c, so
 * that they give the same bits. clang vectorises no such call. */
#if defined(EBB_INTERNAL_HAS_VECTOR_ABI) && EBB_INTERNAL_IS_GCC

#define EBB_INTERNAL_SIMD \
    EBB_INTERNAL_API __attribute__((const, nothrow, noplt, simd("notinbranch")))
#define EBB_INTERNAL_FROM_LIBRARY_1(name)                                                          \
    EBB_INTERNAL_SIMD float ebb_internal_maths_##name##f(float);                                   \
    EBB_INTERNAL_SIMD double ebb_internal_maths_##name(double);
#define EBB_INTERNAL_FROM_LIBRARY_2(name)                                                          \
    EBB_INTERNAL_SIMD float ebb_internal_maths_##name##f(float, float);                            \
    EBB_INTERNAL_SIMD double ebb_internal_maths_##name(double, double);

EBB_INTERNAL_EACH_VECTOR_FUNCTION(EBB_INTERNAL_FROM_LIBRARY_1, EBB_INTERNAL_FROM_LIBRARY_2)
EBB_INTERNAL_FROM_LIBRARY_2(power)

#else

#ifdef EBB_INTERNAL_HAS_ROUGH_ERFCF
EBB_INTERNAL_MATHS float ebb_internal_wide_erfcf(float x) {
    return EBB_INTERNAL_CAST(float, (erfc)(EBB_INTERNAL_CAST(double, x)));
}
#define erfcf ebb_internal_wide_erfcf
#endif
EBB_INTERNAL_EACH_VECTOR_FUNCTION(EBB_INTERNAL_AS_IN_C_1, EBB_INTERNAL_AS_IN_C_2)
#ifdef EBB_INTERNAL_HAS_ROUGH_ERFCF
#undef erfcf
#endif

#define EBB_INTERNAL_DEFINE_POWER(T, f)                                                            \
    EBB_INTERNAL_MATHS T ebb_internal_maths_power##f(T x, T y) {                                   \
        return EBB_INTERNAL_IS_SMALL_POWER(y) ? EBB_INTERNAL_SMALL_POWER(x, y) : (pow##f)(x, y);   \
    }
EBB_INTERNAL_DEFINE_POWER(float, f)
EBB_INTERNAL_DEFINE_POWER(double, )

#endif

/* C's sqrt may set errno, which no vector instruction does. Each compiler has its own way to be
 * told that one call has no effect.
 *
 * gcc would then also take the root where a condition should have skipped it. So the root is of
 * |x|, or of 0 if x is negative. A factor of 1, -1 or infinity then restores a zero's sign, or
 * gives the NaN and its exception. gcc knows that a product may trap. */
#if defined(__NO_MATH_ERRNO__) || !defined(EBB_INTERNAL_HAS_PLAIN_SYMBOLS)
#define EBB_INTERNAL_RETURN_ROOT(T, Bits, own) return (own)(x)
#elif EBB_INTERNAL_IS_GCC
#define EBB_INTERNAL_RETURN_ROOT(T, Bits, own)                                                     \
    T (*const internal_own)(T) = own;                                                              \
    T (*internal_root)(T) __attribute__((const)) = (__typeof__(internal_root))internal_own;        \
    union { T value; Bits bits; } internal_size = {x}, internal_factor = {1};                      \
    const Bits internal_mask = -EBB_INTERNAL_CAST(Bits, __builtin_isless(x, 0));                   \
    const Bits internal_sign = EBB_INTERNAL_CAST(Bits, 1) << (8 * sizeof x - 1);                   \
    internal_factor.bits |= internal_size.bits & internal_sign;                                    \
    internal_factor.bits |= internal_mask & internal_sign >> 1;                                    \
    internal_size.bits &= ~(internal_mask | internal_sign);                                        \
    return internal_root(internal_size.value) * internal_factor.value
#else
#define EBB_INTERNAL_RETURN_ROOT(T, Bits, own)                                                     \
    T ebb_internal_##own(T) __asm__(#own) __attribute__((const));                                  \
    return ebb_internal_##own(x)
#endif

/* In fmax and fmin a NaN loses, as in C, and raises no exception. */
#define EBB_INTERNAL_DEFINE_OWN_MATHS(T, Bits, f)                                                  \
    EBB_INTERNAL_MATHS T ebb_internal_maths_sqrt##f(T x) {                                         \
        EBB_INTERNAL_RETURN_ROOT(T, Bits, sqrt##f);                                                \
    }                                                                                              \
    EBB_INTERNAL_MATHS T ebb_internal_maths_fmax##f(T x, T y) {                                    \
        return __builtin_isgreater(x, y) + __builtin_isnan(y) ? x : y;                             \
    }                                                                                              \
    EBB_INTERNAL_MATHS T ebb_internal_maths_fmin##f(T x, T y) {                                    \
        return __builtin_isless(x, y) + __builtin_isnan(y) ? x : y;                                \
    }                                                                                              \
    EBB_INTERNAL_MATHS T ebb_internal_maths_pow##f(T x, T y) {                                     \
        const bool is_product = __builtin_constant_p(y) && EBB_INTERNAL_IS_SMALL_POWER(y);         \
        return is_product ? EBB_INTERNAL_SMALL_POWER(x, y) : ebb_internal_maths_power##f(x, y);    \
    }

EBB_INTERNAL_DEFINE_OWN_MATHS(float, uint32_t, f)
EBB_INTERNAL_DEFINE_OWN_MATHS(double, uint64_t, )
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
