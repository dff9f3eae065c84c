/* The host's side of <ebbpool/maths.h>, and what makes `exp` mean `ebb_exp` in a kernel's body and
 * nowhere else. */
#ifndef EBBPOOL_INTERNAL_MATHS_H
#define EBBPOOL_INTERNAL_MATHS_H

#include <ebbpool/internal/maths_functions.h>

#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations. */

/* A loop that calls a helper stays scalar, and clang's `flatten` goes only one call deep. */
#if defined(__clang__) && defined(__OPTIMIZE__)
#define EBB_INTERNAL_INLINES_HELPERS __attribute__((flatten))
#else
#define EBB_INTERNAL_INLINES_HELPERS
#endif

#ifdef __cplusplus

/* A body stands in a namespace, where these functions hide the global ones. Unlike those, they keep
 * to float where a float meets an integer. */
/* clang-format off */
#define EBB_INTERNAL_OVERLOAD_ONE(name)                                                      \
    inline float name(float x) { return ebb_internal_maths_##name##f(x); }                   \
    inline float name##f(float x) { return ebb_internal_maths_##name##f(x); }                \
    inline double name(double x) { return ebb_internal_maths_##name(x); }                    \
    inline long double name(long double x) { return ::name##l(x); }                          \
    template <class Integer, class = decltype(Integer() % 1)> double name(Integer x) {       \
        return name(static_cast<double>(x));                                                 \
    }
#define EBB_INTERNAL_OVERLOAD_TWO(name)                                                      \
    inline float name(float x, float y) { return ebb_internal_maths_##name##f(x, y); }       \
    inline float name##f(float x, float y) { return ebb_internal_maths_##name##f(x, y); }    \
    inline double name(double x, double y) { return ebb_internal_maths_##name(x, y); }       \
    inline long double name(long double x, long double y) { return ::name##l(x, y); }        \
    template <class X, class Y> auto name(X x, Y y) -> decltype(real(x + y)) {               \
        typedef decltype(real(x + y)) T;                                                     \
        return name(static_cast<T>(x), static_cast<T>(y));                                   \
    }

extern "C++" {
namespace ebb_internal_maths {
float real(float);
double real(double);
long double real(long double);
template <class Integer, class = decltype(Integer() % 1)> double real(Integer);

using ::abs;
using ::ldexp;
EBB_INTERNAL_EACH_FUNCTION(EBB_INTERNAL_OVERLOAD_ONE, EBB_INTERNAL_OVERLOAD_TWO)
template <class X, class Y, class Z> auto fma(X x, Y y, Z z) -> decltype(real(x + y + z)) {
    typedef decltype(real(x + y + z)) T;
    return ::fma(static_cast<T>(x), static_cast<T>(y), static_cast<T>(z));
}
}
}

#define EBB_INTERNAL_USE(name) \
    using ::ebb_internal_maths::name; using ::ebb_internal_maths::name##f;
#define EBB_INTERNAL_DECLARE_BODY(result, body, ...)                                         \
    namespace ebb_internal_bodies {                                                          \
    EBB_INTERNAL_EACH_FUNCTION(EBB_INTERNAL_USE, EBB_INTERNAL_USE)                           \
    using ::ebb_internal_maths::fma;                                                         \
    static inline result body(int, __VA_ARGS__);                                             \
    }                                                                                        \
    using ebb_internal_bodies::body
#define EBB_INTERNAL_START_BODY(result, body, ...) \
    EBB_INTERNAL_INLINES_HELPERS inline result ebb_internal_bodies::body(int, __VA_ARGS__)
/* clang-format on */

/* src/text/values.c reads this shape back. */
#define EBB_INTERNAL_MATHS_1(name, ...) ::ebb_internal_maths::name(__VA_ARGS__)
#define EBB_INTERNAL_MATHS_2 EBB_INTERNAL_MATHS_1
#define EBB_INTERNAL_MATHS_3 EBB_INTERNAL_MATHS_1
#define EBB_INTERNAL_LDEXP ::ebb_internal_maths::ldexp
#define EBB_INTERNAL_ABS ::ebb_internal_maths::abs
#define EBB_INTERNAL_CHECK_MATHS

#else

/* C has no hook at the end of a file, so the plain names stay macros in the host code that follows.
 * They tell a body by its first parameter, an int that hides this function, which is never defined.
 * No compiler warns of that, as it would of a hidden variable. */
void ebb_internal_within(void);
#define EBB_INTERNAL_IN_BODY(inside, elsewhere) \
    _Generic(ebb_internal_within, int : inside, default : elsewhere)
#define EBB_INTERNAL_DECLARE_BODY EBB_INTERNAL_START_BODY
#define EBB_INTERNAL_START_BODY(result, body, ...)          \
    EBB_INTERNAL_INLINES_HELPERS static inline result body( \
        int ebb_internal_within __attribute__((unused)), __VA_ARGS__)

/* The function for a value's type: C's own, or the kernels'. src/text/values.c reads these shapes
 * back. */
#define EBB_INTERNAL_FOR_TYPE(name, ...) \
    _Generic(__VA_ARGS__, float : name##f, long double : name##l, default : name)
/* clang-format off */
#define EBB_INTERNAL_OURS_FOR_TYPE(name, ...)                                                \
    _Generic(__VA_ARGS__, float: ebb_internal_maths_##name##f, long double: name##l,         \
             default: ebb_internal_maths_##name)
/* clang-format on */
#define EBB_INTERNAL_MATHS_1(name, ...) EBB_INTERNAL_OURS_FOR_TYPE(name, (__VA_ARGS__))(__VA_ARGS__)
#define EBB_INTERNAL_MATHS_2(name, x, y) EBB_INTERNAL_OURS_FOR_TYPE(name, (x) + (y))(x, y)
#define EBB_INTERNAL_MATHS_3(name, x, y, z) EBB_INTERNAL_FOR_TYPE(name, (x) + (y) + (z))(x, y, z)
#define EBB_INTERNAL_LDEXP(x, exponent) EBB_INTERNAL_FOR_TYPE(ldexp, (x))(x, exponent)

/* clang-format off */
#define EBB_INTERNAL_ABS_FOR_TYPE(...)                                                       \
    _Generic(__VA_ARGS__, float: fabsf, double: fabs, long: labs, long long: llabs, default: abs)
#define EBB_INTERNAL_ABS(...) EBB_INTERNAL_ABS_FOR_TYPE(+(__VA_ARGS__))(__VA_ARGS__)
/* clang-format on */

#define EBB_INTERNAL_PLAIN(name, value) \
    EBB_INTERNAL_IN_BODY(EBB_INTERNAL_OURS_FOR_TYPE(name, value), name)
#define EBB_INTERNAL_OF_FLOATS(name) EBB_INTERNAL_IN_BODY(ebb_internal_maths_##name, name)

#ifndef abs
// clang-format off
#define abs(...)                                             \
    _Generic(ebb_internal_within,                            \
             int: EBB_INTERNAL_ABS_FOR_TYPE(+(__VA_ARGS__)), \
             default: abs)(__VA_ARGS__)
// clang-format on
#endif

/* glibc's give the sign's bit, and -1 for minus infinity. */
#ifdef EBB_INTERNAL_HAS_SIGNED_CLASSES
#undef signbit
#undef isinf
#define EBB_INTERNAL_AS_TRUTH(test) EBB_INTERNAL_IN_BODY(test != 0, test)
#define signbit(x) EBB_INTERNAL_AS_TRUTH(__builtin_signbit(x))
#define isinf(x) EBB_INTERNAL_AS_TRUTH(__builtin_isinf_sign(x))
#endif

/* mingw-w64's are functions that no loop vectorises, and whose dead branches draw warnings. */
#ifdef EBB_INTERNAL_HAS_SLOW_CLASSES
#undef isfinite
#undef isinf
#undef isnan
#undef signbit
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) (__builtin_isinf(x) != 0)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) (__builtin_signbit(x) != 0)
#endif

/* lround is a macro only after <tgmath.h>, whose macros of one argument do as a body's should. */
#ifndef lround
#define acos(...) EBB_INTERNAL_PLAIN(acos, (__VA_ARGS__))(__VA_ARGS__)
#define acosh(...) EBB_INTERNAL_PLAIN(acosh, (__VA_ARGS__))(__VA_ARGS__)
#define asin(...) EBB_INTERNAL_PLAIN(asin, (__VA_ARGS__))(__VA_ARGS__)
#define asinh(...) EBB_INTERNAL_PLAIN(asinh, (__VA_ARGS__))(__VA_ARGS__)
#define atan(...) EBB_INTERNAL_PLAIN(atan, (__VA_ARGS__))(__VA_ARGS__)
#define atanh(...) EBB_INTERNAL_PLAIN(atanh, (__VA_ARGS__))(__VA_ARGS__)
#define cbrt(...) EBB_INTERNAL_PLAIN(cbrt, (__VA_ARGS__))(__VA_ARGS__)
#define ceil(...) EBB_INTERNAL_PLAIN(ceil, (__VA_ARGS__))(__VA_ARGS__)
#define cos(...) EBB_INTERNAL_PLAIN(cos, (__VA_ARGS__))(__VA_ARGS__)
#define cosh(...) EBB_INTERNAL_PLAIN(cosh, (__VA_ARGS__))(__VA_ARGS__)
#define erf(...) EBB_INTERNAL_PLAIN(erf, (__VA_ARGS__))(__VA_ARGS__)
#define erfc(...) EBB_INTERNAL_PLAIN(erfc, (__VA_ARGS__))(__VA_ARGS__)
#define exp(...) EBB_INTERNAL_PLAIN(exp, (__VA_ARGS__))(__VA_ARGS__)
#define exp2(...) EBB_INTERNAL_PLAIN(exp2, (__VA_ARGS__))(__VA_ARGS__)
#define expm1(...) EBB_INTERNAL_PLAIN(expm1, (__VA_ARGS__))(__VA_ARGS__)
#define fabs(...) EBB_INTERNAL_PLAIN(fabs, (__VA_ARGS__))(__VA_ARGS__)
#define floor(...) EBB_INTERNAL_PLAIN(floor, (__VA_ARGS__))(__VA_ARGS__)
#define log(...) EBB_INTERNAL_PLAIN(log, (__VA_ARGS__))(__VA_ARGS__)
#define log10(...) EBB_INTERNAL_PLAIN(log10, (__VA_ARGS__))(__VA_ARGS__)
#define log1p(...) EBB_INTERNAL_PLAIN(log1p, (__VA_ARGS__))(__VA_ARGS__)
#define log2(...) EBB_INTERNAL_PLAIN(log2, (__VA_ARGS__))(__VA_ARGS__)
#define rint(...) EBB_INTERNAL_PLAIN(rint, (__VA_ARGS__))(__VA_ARGS__)
#define round(...) EBB_INTERNAL_PLAIN(round, (__VA_ARGS__))(__VA_ARGS__)
#define sin(...) EBB_INTERNAL_PLAIN(sin, (__VA_ARGS__))(__VA_ARGS__)
#define sinh(...) EBB_INTERNAL_PLAIN(sinh, (__VA_ARGS__))(__VA_ARGS__)
#define sqrt(...) EBB_INTERNAL_PLAIN(sqrt, (__VA_ARGS__))(__VA_ARGS__)
#define tan(...) EBB_INTERNAL_PLAIN(tan, (__VA_ARGS__))(__VA_ARGS__)
#define tanh(...) EBB_INTERNAL_PLAIN(tanh, (__VA_ARGS__))(__VA_ARGS__)
#define trunc(...) EBB_INTERNAL_PLAIN(trunc, (__VA_ARGS__))(__VA_ARGS__)
#define atan2(x, y) EBB_INTERNAL_PLAIN(atan2, (x) + (y))(x, y)
#define copysign(x, y) EBB_INTERNAL_PLAIN(copysign, (x) + (y))(x, y)
#define fmax(x, y) EBB_INTERNAL_PLAIN(fmax, (x) + (y))(x, y)
#define fmin(x, y) EBB_INTERNAL_PLAIN(fmin, (x) + (y))(x, y)
#define fmod(x, y) EBB_INTERNAL_PLAIN(fmod, (x) + (y))(x, y)
#define hypot(x, y) EBB_INTERNAL_PLAIN(hypot, (x) + (y))(x, y)
#define pow(x, y) EBB_INTERNAL_PLAIN(pow, (x) + (y))(x, y)
#define fma(x, y, z) EBB_INTERNAL_IN_BODY(EBB_INTERNAL_FOR_TYPE(fma, (x) + (y) + (z)), fma)(x, y, z)
#define ldexp(x, exponent) \
    EBB_INTERNAL_IN_BODY(EBB_INTERNAL_FOR_TYPE(ldexp, (x)), ldexp)(x, exponent)
#endif

/* Those whose own form in C would keep a loop from vectorising. */
#define acosf(...) EBB_INTERNAL_OF_FLOATS(acosf)(__VA_ARGS__)
#define asinf(...) EBB_INTERNAL_OF_FLOATS(asinf)(__VA_ARGS__)
#define atanf(...) EBB_INTERNAL_OF_FLOATS(atanf)(__VA_ARGS__)
#define atan2f(...) EBB_INTERNAL_OF_FLOATS(atan2f)(__VA_ARGS__)
#define cosf(...) EBB_INTERNAL_OF_FLOATS(cosf)(__VA_ARGS__)
#define coshf(...) EBB_INTERNAL_OF_FLOATS(coshf)(__VA_ARGS__)
#define erff(...) EBB_INTERNAL_OF_FLOATS(erff)(__VA_ARGS__)
#define erfcf(...) EBB_INTERNAL_OF_FLOATS(erfcf)(__VA_ARGS__)
#define expf(...) EBB_INTERNAL_OF_FLOATS(expf)(__VA_ARGS__)
#define exp2f(...) EBB_INTERNAL_OF_FLOATS(exp2f)(__VA_ARGS__)
#define expm1f(...) EBB_INTERNAL_OF_FLOATS(expm1f)(__VA_ARGS__)
#define fmaxf(...) EBB_INTERNAL_OF_FLOATS(fmaxf)(__VA_ARGS__)
#define fminf(...) EBB_INTERNAL_OF_FLOATS(fminf)(__VA_ARGS__)
#define logf(...) EBB_INTERNAL_OF_FLOATS(logf)(__VA_ARGS__)
#define log1pf(...) EBB_INTERNAL_OF_FLOATS(log1pf)(__VA_ARGS__)
#define log2f(...) EBB_INTERNAL_OF_FLOATS(log2f)(__VA_ARGS__)
#define powf(...) EBB_INTERNAL_OF_FLOATS(powf)(__VA_ARGS__)
#define sinf(...) EBB_INTERNAL_OF_FLOATS(sinf)(__VA_ARGS__)
#define sinhf(...) EBB_INTERNAL_OF_FLOATS(sinhf)(__VA_ARGS__)
#define sqrtf(...) EBB_INTERNAL_OF_FLOATS(sqrtf)(__VA_ARGS__)
#define tanf(...) EBB_INTERNAL_OF_FLOATS(tanf)(__VA_ARGS__)
#define tanhf(...) EBB_INTERNAL_OF_FLOATS(tanhf)(__VA_ARGS__)

#define EBB_INTERNAL_CHECK_MATHS                                                          \
    {                                                                                     \
        const int ebb_internal_within = 0;                                                \
        (void)ebb_internal_within;                                                        \
        _Static_assert(                                                                   \
            _Generic(pow(1.0F, 1), float : 1, default : 0),                               \
            "ebbpool: pow is not the kernels' own here: put #include <ebbpool/kernel.h> " \
            "after <tgmath.h>, and both before EBB_KERNEL_FILE");                         \
    }

#endif

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
