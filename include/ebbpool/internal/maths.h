/* The host's side of <ebbpool/maths.h>, and what makes `exp` mean `ebb_exp` in a kernel's body and
 * nowhere else. */
#ifndef EBBPOOL_INTERNAL_MATHS_H
#define EBBPOOL_INTERNAL_MATHS_H

#include <math.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations. */

#ifdef __cplusplus

/* C++ differs only where a float meets an integer, which it computes in double. A body stands in a
 * namespace, where these functions hide the global ones. */
/* clang-format off */
#define EBB_INTERNAL_EACH_OF_TWO(X) X(atan2) X(copysign) X(fmax) X(fmin) X(fmod) X(hypot) X(pow)
#define EBB_INTERNAL_DEFINE_OF_TWO(name)                                                     \
    template <class X, class Y> auto name(X x, Y y) -> decltype(real(x + y)) {               \
        typedef decltype(real(x + y)) T;                                                     \
        return ::name(static_cast<T>(x), static_cast<T>(y));                                 \
    }
#define EBB_INTERNAL_USE(name) using ::ebb_internal_maths::name;

extern "C++" {
namespace ebb_internal_maths {
float real(float);
double real(double);
long double real(long double);
template <class Integer, class = decltype(Integer() % 1)> double real(Integer);

using ::abs; using ::acos; using ::acosh; using ::asin; using ::asinh; using ::atan; using ::atanh;
using ::cbrt; using ::ceil; using ::cos; using ::cosh; using ::erf; using ::erfc; using ::exp;
using ::exp2; using ::expm1; using ::fabs; using ::floor; using ::ldexp; using ::log; using ::log10;
using ::log1p; using ::log2; using ::rint; using ::round; using ::sin; using ::sinh; using ::sqrt;
using ::tan; using ::tanh; using ::trunc;

EBB_INTERNAL_EACH_OF_TWO(EBB_INTERNAL_DEFINE_OF_TWO)
template <class X, class Y, class Z> auto fma(X x, Y y, Z z) -> decltype(real(x + y + z)) {
    typedef decltype(real(x + y + z)) T;
    return ::fma(static_cast<T>(x), static_cast<T>(y), static_cast<T>(z));
}
}
}

#define EBB_INTERNAL_DECLARE_BODY(result, body, ...)                                         \
    namespace ebb_internal_bodies {                                                          \
    EBB_INTERNAL_EACH_OF_TWO(EBB_INTERNAL_USE) EBB_INTERNAL_USE(fma)                         \
    static inline result body(int, __VA_ARGS__);                                             \
    }                                                                                        \
    using ebb_internal_bodies::body
#define EBB_INTERNAL_START_BODY(result, body, ...) \
    inline result ebb_internal_bodies::body(int, __VA_ARGS__)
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
#define EBB_INTERNAL_START_BODY(result, body, ...) \
    static inline result body(int ebb_internal_within __attribute__((unused)), __VA_ARGS__)

/* The function for a value's type. src/text/values.c reads this shape back. */
#define EBB_INTERNAL_FOR_TYPE(name, ...) \
    _Generic(__VA_ARGS__, float : name##f, long double : name##l, default : name)
#define EBB_INTERNAL_MATHS_1(name, ...) EBB_INTERNAL_FOR_TYPE(name, (__VA_ARGS__))(__VA_ARGS__)
#define EBB_INTERNAL_MATHS_2(name, x, y) EBB_INTERNAL_FOR_TYPE(name, (x) + (y))(x, y)
#define EBB_INTERNAL_MATHS_3(name, x, y, z) EBB_INTERNAL_FOR_TYPE(name, (x) + (y) + (z))(x, y, z)
#define EBB_INTERNAL_LDEXP(x, exponent) EBB_INTERNAL_FOR_TYPE(ldexp, (x))(x, exponent)

/* clang-format off */
#define EBB_INTERNAL_ABS_FOR_TYPE(...)                                                       \
    _Generic(__VA_ARGS__, float: fabsf, double: fabs, long: labs, long long: llabs, default: abs)
#define EBB_INTERNAL_ABS(...) EBB_INTERNAL_ABS_FOR_TYPE(+(__VA_ARGS__))(__VA_ARGS__)
/* clang-format on */

/* Outside a body the value is added to a double, and so chooses C's own function. */
#define EBB_INTERNAL_PLAIN(name, value) \
    _Generic(EBB_INTERNAL_IN_BODY(0, 0.0) + value, float : name##f, default : name)

#ifndef abs
// clang-format off
#define abs(...)                                             \
    _Generic(ebb_internal_within,                            \
             int: EBB_INTERNAL_ABS_FOR_TYPE(+(__VA_ARGS__)), \
             default: abs)(__VA_ARGS__)
// clang-format on
#endif

/* glibc's give the sign's bit, and -1 for minus infinity. */
#ifdef __GLIBC__
#undef signbit
#undef isinf
#define EBB_INTERNAL_AS_TRUTH(test) EBB_INTERNAL_IN_BODY(test != 0, test)
#define signbit(x) EBB_INTERNAL_AS_TRUTH(__builtin_signbit(x))
#define isinf(x) EBB_INTERNAL_AS_TRUTH(__builtin_isinf_sign(x))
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
#define fma(x, y, z) EBB_INTERNAL_PLAIN(fma, (x) + (y) + (z))(x, y, z)
#define ldexp(x, exponent) EBB_INTERNAL_PLAIN(ldexp, (x))(x, exponent)
#endif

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
