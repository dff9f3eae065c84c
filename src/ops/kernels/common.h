/* What the library's kernels share: arithmetic under one set of names for every type. */
#ifndef EBB_OPS_KERNELS_COMMON_H
#define EBB_OPS_KERNELS_COMMON_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/common.h");

#include "builtin/elements.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#if EBB_HAS_F64
#define WITH_F64(...) __VA_ARGS__
#else
#define WITH_F64(...)
#endif

/* For a file that is included once for each type T: plus_float, say. */
#define OF_T(name) EBB_INTERNAL_JOIN(name##_, T)

#define UNARY(name, T, value)         \
    static inline T name##_##T(T a) { \
        return value;                 \
    }
#define BINARY(name, T, value)             \
    static inline T name##_##T(T a, T b) { \
        return value;                      \
    }

/* With 1U, since narrow integers would be promoted to int, which must not overflow. Signed ones use
 * the kernels of unsigned ones. */
#define INTEGER_ARITHMETIC(T)         \
    BINARY(plus, T, (T)(a + b))       \
    BINARY(minus, T, (T)(a - b))      \
    BINARY(times, T, (T)(1U * a * b)) \
    UNARY(negative, T, (T)(0U - a))

/* A float rounds the results of two halves finely enough to be rounded again. */
#define FLOAT_ARITHMETIC(T, wide, narrow)       \
    BINARY(plus, T, narrow(wide(a) + wide(b)))  \
    BINARY(minus, T, narrow(wide(a) - wide(b))) \
    BINARY(times, T, narrow(wide(a) * wide(b))) \
    BINARY(over, T, narrow(wide(a) / wide(b)))  \
    UNARY(negative, T, narrow(-wide(a)))        \
    UNARY(root, T, narrow(sqrt(wide(a))))       \
    static inline T zero_##T(void) {            \
        return narrow(0);                       \
    }                                           \
    static inline bool is_zero_##T(T a) {       \
        return wide(a) == 0;                    \
    }

/* Division is Smith's (1962), which squares nothing. Operands near the ends of the range are first
 * scaled by powers of two, as by Baudin and Smith (2012), so that no step leaves the range unless
 * the quotient does. */
#define COMPLEX_ARITHMETIC(T, part, limits)                                                   \
    static inline T make_##T(part re, part im) {                                              \
        T made = {re, im};                                                                    \
        return made;                                                                          \
    }                                                                                         \
    BINARY(plus, T, make_##T(a.re + b.re, a.im + b.im))                                       \
    BINARY(minus, T, make_##T(a.re - b.re, a.im - b.im))                                      \
    BINARY(times, T,                                                                          \
           make_##T(a.re *b.re + a.im * flipped_##part(b.im), a.re * b.im + a.im * b.re))     \
    UNARY(negative, T, make_##T(-a.re, -a.im))                                                \
    static inline part safe_scale_##T(T a) {                                                  \
        const part size = fabs(a.re) > fabs(a.im) ? fabs(a.re) : fabs(a.im);                  \
        return size > limits##_MAX / 2 ? (part)0.5F                                           \
               : size < limits##_MIN / limits##_EPSILON                                       \
                   ? 1 / (limits##_EPSILON * limits##_EPSILON)                                \
                   : 1;                                                                       \
    }                                                                                         \
    static inline T over_##T(T a, T b) {                                                      \
        if (isinf(b.re) || isinf(b.im) || (b.re == 0 && b.im == 0)) {                         \
            const part size = isinf(b.im) ? fabs(b.im) : fabs(b.re);                          \
            return make_##T(a.re / size, a.im / size);                                        \
        }                                                                                     \
        const part a_scale = safe_scale_##T(a), b_scale = safe_scale_##T(b);                  \
        const bool turns = fabs(b.im) > fabs(b.re); /* Both by -i, so that |d| <= |c|. */     \
        const part x = a_scale * (turns ? a.im : a.re), y = a_scale * (turns ? -a.re : a.im); \
        const part c = b_scale * (turns ? b.im : b.re), d = b_scale * (turns ? -b.re : b.im); \
        const part ratio = d / c, divisor = c + d * ratio;                                    \
        return make_##T((x + y * ratio) / divisor * (b_scale / a_scale),                      \
                        (y - x * ratio) / divisor * (b_scale / a_scale));                     \
    }                                                                                         \
    static inline T zero_##T(void) {                                                          \
        return make_##T(0, 0);                                                                \
    }                                                                                         \
    static inline bool is_zero_##T(T a) {                                                     \
        return a.re == 0 && a.im == 0;                                                        \
    }

/* `or_zero` chooses by a mask. A branch around arithmetic would keep a loop from vectorising, since
 * the arithmetic might trap.
 *
 * `flipped` hides a minus sign. gcc 12.2 fuses a complex product that it recognises, whatever
 * -ffp-contract says, and only in a loop's vectorised part. */
#define BITS_OF_FLOAT(T, Bits)                           \
    typedef union {                                      \
        T value;                                         \
        Bits bits;                                       \
    } pun_##T;                                           \
    static inline T or_zero_##T(bool is_kept, T value) { \
        pun_##T masked = {value};                        \
        masked.bits &= (Bits)0 - is_kept;                \
        return masked.value;                             \
    }                                                    \
    static inline T flipped_##T(T value) {               \
        pun_##T negated = {value};                       \
        negated.bits ^= (Bits)1 << (8 * sizeof(T) - 1);  \
        return negated.value;                            \
    }

BITS_OF_FLOAT(float, uint32_t)
WITH_F64(BITS_OF_FLOAT(double, uint64_t))
INTEGER_ARITHMETIC(uint8_t)
INTEGER_ARITHMETIC(uint16_t)
INTEGER_ARITHMETIC(uint32_t)
INTEGER_ARITHMETIC(uint64_t)
FLOAT_ARITHMETIC(ebb_f16, ebb_f16_to_float, ebb_f16_from_float)
FLOAT_ARITHMETIC(float, , )
COMPLEX_ARITHMETIC(ebb_c64, float, FLT)
WITH_F64(FLOAT_ARITHMETIC(double, , ) COMPLEX_ARITHMETIC(ebb_c128, double, DBL))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
