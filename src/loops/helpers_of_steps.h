/* The helpers of formulas/steps.c. They follow arithmetic.h, and device compilers read them too.
 * None traps or leaves anything to the compiler, so all devices agree. */
#ifndef EBB_LOOPS_HELPERS_OF_STEPS_H
#define EBB_LOOPS_HELPERS_OF_STEPS_H

#ifndef EBB_ON_DEVICE
#include "loops/arithmetic.h"
#endif

/* A CPU has no vector instruction that divides integers. Doubles give the same quotient. */
#define OVER_64(T, a, b) ((a) / (b))
#ifdef EBB_ON_DEVICE
#define IS_HOST false
#define OVER_32 OVER_64
#else
#define IS_HOST true
#define OVER_32(T, a, b) ((T)((double)(a) / (double)(b)))
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

/* As in NumPy, a division by 0 gives 0, the least integer over -1 is itself, and a shift by a long
 * or a negative count leaves no bit. A power with a negative exponent is truncated. */
#define INTEGER_HELPERS(S, U, bits)                                                         \
    static inline U floored_quotient_##U(U a, U b) {                                        \
        return OVER_##bits(U, a, b + (b == 0)) & ((U)0 - (b != 0));                         \
    }                                                                                       \
    static inline U truncated_remainder_##U(U a, U b) {                                     \
        return a - OVER_##bits(U, a, b + (b == 0)) * (b + (b == 0));                        \
    }                                                                                       \
    static inline U floored_remainder_##U(U a, U b) {                                       \
        return truncated_remainder_##U(a, b);                                               \
    }                                                                                       \
    static inline S safe_divisor_##S(S b) {                                                 \
        return b + (b == 0) + 2 * (b == -1);                                                \
    }                                                                                       \
    static inline S truncated_remainder_##S(S a, S b) {                                     \
        return a - OVER_##bits(S, a, safe_divisor_##S(b)) * safe_divisor_##S(b);            \
    }                                                                                       \
    static inline S floored_quotient_##S(S a, S b) {                                        \
        const S rest = truncated_remainder_##S(a, b);                                       \
        const S quotient =                                                                  \
            OVER_##bits(S, a, safe_divisor_##S(b)) - ((rest != 0) & ((rest ^ b) < 0));      \
        const U sign = (U)0 - (b == -1);                                                    \
        return (S)((((U)quotient ^ sign) - sign) & ((U)0 - (b != 0)));                      \
    }                                                                                       \
    static inline S floored_remainder_##S(S a, S b) {                                       \
        const S rest = truncated_remainder_##S(a, b);                                       \
        return rest + (b & -(S)((rest != 0) & ((rest ^ b) < 0)));                           \
    }                                                                                       \
    static inline U power_##U(U a, U b) {                                                   \
        U product = 1;                                                                      \
        for (; b > 0; b >>= 1, a *= a)                                                      \
            product *= b & 1 ? a : 1;                                                       \
        return product;                                                                     \
    }                                                                                       \
    static inline S power_##S(S a, S b) {                                                   \
        return b < 0 && a != 1 && a != -1 ? 0 : (S)power_##U((U)a, (U)(b < 0 ? b & 1 : b)); \
    }                                                                                       \
    static inline U shifted_left_##U(U a, U b) {                                            \
        return a << (b & (bits - 1)) & ((U)0 - (b < bits));                                 \
    }                                                                                       \
    static inline U shifted_right_##U(U a, U b) {                                           \
        return a >> (b & (bits - 1)) & ((U)0 - (b < bits));                                 \
    }                                                                                       \
    static inline S shifted_right_##S(S a, S b) {                                           \
        return a >> ((U)b < bits ? b : bits - 1);                                           \
    }                                                                                       \
    static inline S magnitude_##S(S a) {                                                    \
        const U sign = (U)(a >> (bits - 1));                                                \
        return (S)(((U)a ^ sign) - sign);                                                   \
    }

/* `chosen` takes no branch, which would keep a loop from vectorising. A remainder is exact by one
 * fma, unless the quotient is too large for that. A floored quotient comes from the remainder, so
 * that the two agree. No exponent beyond 4096 changes a scaled number any further. */
#define FLOAT_HELPERS(T, Bits, limits)                                                           \
    static inline T of_bits_##T(uint64_t bits) {                                                 \
        pun_##T made;                                                                            \
        made.bits = (Bits)bits;                                                                  \
        return made.value;                                                                       \
    }                                                                                            \
    static inline T chosen_##T(bool takes_a, T a, T b) {                                         \
        pun_##T first = {a}, second = {b};                                                       \
        first.bits ^= (first.bits ^ second.bits) & ((Bits)takes_a - 1);                          \
        return first.value;                                                                      \
    }                                                                                            \
    static inline bool is_finite_##T(T a) {                                                      \
        pun_##T size = {ebb_fabs(a)}, largest = {limits##_MAX};                                  \
        return size.bits <= largest.bits;                                                        \
    }                                                                                            \
    static inline T modulus_##T(T re, T im) {                                                    \
        pun_##T x = {ebb_fabs(re)}, y = {ebb_fabs(im)}, infinity = {(T)INFINITY};                \
        const T larger = of_bits_##T(x.bits > y.bits ? x.bits : y.bits);                         \
        pun_##T smaller = {of_bits_##T(x.bits > y.bits ? y.bits : x.bits)};                      \
        const bool is_plain = (int)is_finite_##T(larger) & (smaller.bits != 0);                  \
        const T ratio = or_zero_##T(is_plain, smaller.value) / chosen_##T(is_plain, larger, 1);  \
        return chosen_##T(smaller.bits == infinity.bits, smaller.value,                          \
                          larger * ebb_sqrt(1 + ratio * ratio));                                 \
    }                                                                                            \
    static inline T truncated_remainder_##T(T a, T b) {                                          \
        if (!IS_HOST || !is_finite_##T(a) || !is_finite_##T(b) ||                                \
            ebb_fabs(a) * limits##_EPSILON >= ebb_fabs(b))                                       \
            return ebb_fmod(a, b);                                                               \
        const T rest = ebb_fma(-ebb_trunc(ebb_fabs(a / b)), ebb_fabs(b), ebb_fabs(a));           \
        return ebb_copysign(rest + or_zero_##T(rest < 0, ebb_fabs(b)), a);                       \
    }                                                                                            \
    static inline T floored_remainder_##T(T a, T b) {                                            \
        const T rest = truncated_remainder_##T(a, b);                                            \
        return rest == 0 ? ebb_copysign((T)0, b) : rest + or_zero_##T((rest < 0) != (b < 0), b); \
    }                                                                                            \
    static inline T floored_quotient_##T(T a, T b) {                                             \
        if (b == 0)                                                                              \
            return a / b;                                                                        \
        const T rest = truncated_remainder_##T(a, b);                                            \
        const T near = (a - rest) / b - (T)(rest != 0 && (rest < 0) != (b < 0));                 \
        const T whole = ebb_floor(near);                                                         \
        return near == 0 ? ebb_copysign((T)0, a / b) : whole + (T)(near - whole > (T)0.5F);      \
    }                                                                                            \
    static inline T scaled_##T(T a, T exponent) {                                                \
        return ebb_ldexp(a, (int)ebb_fmax(ebb_fmin(exponent, (T)4096), (T)-4096));               \
    }

/* For a device's search, whose terms meet in any order. A NaN beats any number, and of equal
 * terms the first counts. */
#define TAKE_BETTER(beats, value, place, other, its_place)                        \
    if ((other != other) != (value != value)                                      \
            ? other != other                                                      \
            : other beats value || (!(value beats other) && its_place < place)) { \
        value = other;                                                            \
        place = its_place;                                                        \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

INTEGER_HELPERS(int32_t, uint32_t, 32)
INTEGER_HELPERS(int64_t, uint64_t, 64)
FLOAT_HELPERS(float, uint32_t, FLT)
#if EBB_HAS_F64
FLOAT_HELPERS(double, uint64_t, DBL)
#endif

#endif
