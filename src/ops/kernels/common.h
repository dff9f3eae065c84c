/* What the library's kernels share: arithmetic under one set of names for every type, and folds. */
#ifndef EBB_OPS_KERNELS_COMMON_H
#define EBB_OPS_KERNELS_COMMON_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/common.h");

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#if EBB_HAS_F64
#define WITH_F64(...) __VA_ARGS__
#else
#define WITH_F64(...)
#endif

#if defined(EBB_ON_DEVICE) || defined(__clang__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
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

/* Division scales the divisor first, so that its square neither overflows nor underflows. */
#define COMPLEX_ARITHMETIC(T, part)                                                 \
    static inline T make_##T(part re, part im) {                                    \
        T made = {re, im};                                                          \
        return made;                                                                \
    }                                                                               \
    BINARY(plus, T, make_##T(a.re + b.re, a.im + b.im))                             \
    BINARY(minus, T, make_##T(a.re - b.re, a.im - b.im))                            \
    BINARY(times, T, make_##T(a.re *b.re - a.im * b.im, a.re * b.im + a.im * b.re)) \
    UNARY(negative, T, make_##T(-a.re, -a.im))                                      \
    static inline T over_##T(T a, T b) {                                            \
        part scale = fabs(b.re) > fabs(b.im) ? fabs(b.re) : fabs(b.im);             \
        if (scale == 0 || isinf(scale))                                             \
            return make_##T(a.re / scale, a.im / scale);                            \
        T unit = make_##T(b.re / scale, -b.im / scale);                             \
        part square = unit.re * unit.re + unit.im * unit.im;                        \
        T scaled = times_##T(a, make_##T(unit.re / square, unit.im / square));      \
        return make_##T(scaled.re / scale, scaled.im / scale);                      \
    }                                                                               \
    static inline T zero_##T(void) {                                                \
        return make_##T(0, 0);                                                      \
    }                                                                               \
    static inline bool is_zero_##T(T a) {                                           \
        return a.re == 0 && a.im == 0;                                              \
    }

INTEGER_ARITHMETIC(uint8_t)
INTEGER_ARITHMETIC(uint16_t)
INTEGER_ARITHMETIC(uint32_t)
INTEGER_ARITHMETIC(uint64_t)
FLOAT_ARITHMETIC(ebb_f16, ebb_f16_to_float, ebb_f16_from_float)
FLOAT_ARITHMETIC(float, , )
COMPLEX_ARITHMETIC(ebb_c64, float)
WITH_F64(FLOAT_ARITHMETIC(double, , ) COMPLEX_ARITHMETIC(ebb_c128, double))

/* An item on a CPU works on a row of lanes at once, which fills several vector registers. On a GPU
 * the neighbouring items do that. */
#define CPU_ROW_BYTES 256
#if defined(EBB_ON_DEVICE) && EBB_INTERNAL_IS_GPU
#define LANES(T) 1
#else
#define LANES(T) (CPU_ROW_BYTES / (int)sizeof(T))
#endif

/* The rows of lanes that start at `first`, `apart` from each other, and what is left before `end`.
 */
typedef struct {
    int64_t first;
    int64_t end;
    int64_t apart;
} stretch;

/* Combines `term`, an expression of the index k, over a stretch: down the lanes, then across them
 * in pairs. The order depends on nothing else, so the result is the same from run to run. */
#define FOLD(T, result, over, start, combine, term)                                     \
    do {                                                                                \
        T lanes[LANES(T)];                                                              \
        int64_t row = over.first;                                                       \
        for (int lane = 0; lane < LANES(T); lane++)                                     \
            lanes[lane] = start;                                                        \
        for (; row + LANES(T) <= over.end; row += over.apart) {                         \
            for (int lane = 0; lane < LANES(T); lane++) {                               \
                int64_t k = row + lane;                                                 \
                lanes[lane] = combine(lanes[lane], term);                               \
            }                                                                           \
        }                                                                               \
        UNROLLED for (int halving = 1; halving <= 8;                                    \
                      halving++) for (int lane = 0; lane < LANES(T) >> halving; lane++) \
            lanes[lane] = combine(lanes[lane], lanes[lane + (LANES(T) >> halving)]);    \
        result = start;                                                                 \
        for (int64_t k = row; k < over.end; k++)                                        \
            result = combine(result, term);                                             \
        result = combine(result, lanes[0]);                                             \
    } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
