/* Sums, extremes and dot products. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/reduce.h");

#include "ops/kernels/common.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define REDUCTION(name, Result, combine, T, function)                                      \
    EBB_REDUCTION(name##_##T, (i, j, k), Result, combine, const VIEW(T) a, int in_packs) { \
        RETURN_TERM(Result, combine, a, T, function, OF_A);                                \
    }

#define SUM(T) REDUCTION(sum, T, plus_##T, T, )
#define INTEGER_SUM(T) REDUCTION(sum, uint64_t, plus_uint64_t, T, (uint64_t))

/* A NaN on the right fails the comparison, and so is picked too. */
#define NEVER(x) false
#define EXTREMES(T, wide, is_nan)                                    \
    BINARY(lesser, T, wide(a) < wide(b) || is_nan(wide(a)) ? a : b)  \
    BINARY(greater, T, wide(a) > wide(b) || is_nan(wide(a)) ? a : b) \
    REDUCTION(least, T, lesser_##T, T, )                             \
    REDUCTION(most, T, greater_##T, T, )

#define INTEGER_EXTREMES(T) EXTREMES(T, , NEVER)

#define REAL_REDUCTIONS(T)                                                             \
    SUM(T)                                                                             \
    EXTREMES(T, , isnan)                                                               \
    UNARY(magnitude, T, fabs(a))                                                       \
    REDUCTION(asum, T, plus_##T, T, magnitude_##T)                                     \
    EBB_REDUCTION(inner_##T, (i, j, k), T, plus_##T, const VIEW(T) a, const VIEW(T) b, \
                  int in_packs) {                                                      \
        RETURN_TERM(T, plus_##T, a, T, times_##T, OF_A_AND_B);                         \
    }

/* A bool is read as a byte, and any byte but 0 is one true. */
#define BOOL_REDUCTION(name, Result, combine)                                       \
    EBB_REDUCTION(name##_truths, (i, j, k), Result, combine, const VIEW(uint8_t) a, \
                  int in_packs) {                                                   \
        RETURN_TERM(Result, combine, a, uint8_t, truth_uint8_t, OF_A);              \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

UNARY(truth, uint8_t, a != 0)

static inline uint64_t ones_in(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56;
}

/* The last word may never have been written whole, so its unused bits are left out. */
EBB_REDUCTION(sum_bits, (k), uint64_t, EBB_SUM, const EBB_ARRAY(uint64_t, 1) words,
              uint64_t unused_bits) {
    return ones_in(ebb_at(words, k) & ~(k + 1 < words.dims[0] ? 0 : unused_bits));
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-signed-char-misuse) */
INTEGER_SUM(int8_t) INTEGER_SUM(int16_t) INTEGER_SUM(int32_t)
INTEGER_SUM(uint8_t) INTEGER_SUM(uint16_t) INTEGER_SUM(uint32_t) INTEGER_SUM(uint64_t)
INTEGER_EXTREMES(int8_t) INTEGER_EXTREMES(int16_t)
INTEGER_EXTREMES(int32_t) INTEGER_EXTREMES(int64_t)
INTEGER_EXTREMES(uint8_t) INTEGER_EXTREMES(uint16_t)
INTEGER_EXTREMES(uint32_t) INTEGER_EXTREMES(uint64_t)
BOOL_REDUCTION(sum, uint64_t, plus_uint64_t)
BOOL_REDUCTION(least, uint8_t, lesser_uint8_t) BOOL_REDUCTION(most, uint8_t, greater_uint8_t)

/* From here on, the order of the terms shows in the result. */
#undef EBB_INTERNAL_JOINS_ROWS
#define EBB_INTERNAL_JOINS_ROWS true

REDUCTION(sum, float, plus_float, ebb_f16, ebb_f16_to_float)
EXTREMES(ebb_f16, ebb_f16_to_float, isnan)
REAL_REDUCTIONS(float) SUM(ebb_c64)
WITH_F64(REAL_REDUCTIONS(double) SUM(ebb_c128))
/* NOLINTEND(bugprone-signed-char-misuse) */
    /* clang-format on */
