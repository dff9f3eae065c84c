/* Each item of a reduction folds part of a row into one partial result. Later launches fold those.
 */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/reduce.h");

#include "ops/kernels/common.h"

/* The most terms that one lane adds up, which bounds the rounding error of a pass. */
#define DEPTH 64

/* Items on a GPU interleave, so that neighbours read neighbouring elements. */
static inline stretch share_of(int64_t item, int64_t items, int64_t elements, int lanes) {
    int64_t end = (item + 1) * DEPTH * lanes;
    stretch interleaved = {item, elements, items};
    stretch together = {item * DEPTH * lanes, end < elements ? end : elements, lanes};
    return lanes == 1 ? interleaved : together;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define X(k) ebb_at(x, i, j, k)
#define SHARE(T) share_of(item, out.dims[2], x.dims[2], LANES(T))

#define REDUCTION(name, Result, T, start, combine, term)                                      \
    EBB_KERNEL(name##_##T, (i, j, item), EBB_ARRAY(Result, 3) out, const EBB_ARRAY(T, 3) x) { \
        const stretch mine = SHARE(Result);                                                   \
        Result folded;                                                                        \
        FOLD(Result, folded, mine, start, combine, term);                                     \
        ebb_at(out, i, j, item) = folded;                                                     \
    }

#define SUM(T) REDUCTION(sum, T, T, zero_##T(), plus_##T, X(k))
#define INTEGER_SUM(T) REDUCTION(sum, uint64_t, T, 0, plus_uint64_t, (uint64_t)X(k))

/* A NaN on the right fails the comparison, and so is picked too. */
#define NEVER(x) false
#define EXTREMES(T, wide, is_nan)                                    \
    BINARY(lesser, T, wide(a) < wide(b) || is_nan(wide(a)) ? a : b)  \
    BINARY(greater, T, wide(a) > wide(b) || is_nan(wide(a)) ? a : b) \
    REDUCTION(least, T, T, X(mine.first), lesser_##T, X(k))          \
    REDUCTION(most, T, T, X(mine.first), greater_##T, X(k))

#define INTEGER_EXTREMES(T) EXTREMES(T, , NEVER)

/* The squares are summed as they are, and again at another scale only if that left their range. The
 * scales are powers of two, so they add no error. */
#define REAL_REDUCTIONS(T, largest, tiny, up, down)                                    \
    SUM(T)                                                                             \
    REDUCTION(asum, T, T, 0, plus_##T, fabs(X(k)))                                     \
    EBB_KERNEL(inner_##T, (i, j, item), EBB_ARRAY(T, 3) out, const EBB_ARRAY(T, 3) x,  \
               const EBB_ARRAY(T, 3) y) {                                              \
        const stretch mine = SHARE(T);                                                 \
        T folded;                                                                      \
        FOLD(T, folded, mine, 0, plus_##T, X(k) * ebb_at(y, i, j, k));                 \
        ebb_at(out, i, j, item) = folded;                                              \
    }                                                                                  \
    EBB_KERNEL(nrm2_##T, (i, j, item), EBB_ARRAY(T, 3) out, const EBB_ARRAY(T, 3) x) { \
        const stretch mine = SHARE(T);                                                 \
        T squares;                                                                     \
        FOLD(T, squares, mine, 0, plus_##T, X(k) * X(k));                              \
        T scale = squares < tiny ? up : squares > largest ? down : 1;                  \
        if (scale != 1)                                                                \
            FOLD(T, squares, mine, 0, plus_##T, (scale * X(k)) * (scale * X(k)));      \
        ebb_at(out, i, j, item) = sqrt(squares) / scale;                               \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
/* NOLINTBEGIN(bugprone-signed-char-misuse) */
INTEGER_SUM(int8_t) INTEGER_SUM(int16_t) INTEGER_SUM(int32_t)
INTEGER_SUM(uint8_t) INTEGER_SUM(uint16_t) INTEGER_SUM(uint32_t) INTEGER_SUM(uint64_t)
REDUCTION(sum, float, ebb_f16, 0, plus_float, ebb_f16_to_float(X(k)))
SUM(ebb_c64)
INTEGER_EXTREMES(int8_t) INTEGER_EXTREMES(int16_t)
INTEGER_EXTREMES(int32_t) INTEGER_EXTREMES(int64_t)
INTEGER_EXTREMES(uint8_t) INTEGER_EXTREMES(uint16_t)
INTEGER_EXTREMES(uint32_t) INTEGER_EXTREMES(uint64_t)
EXTREMES(ebb_f16, ebb_f16_to_float, isnan) EXTREMES(float, , isnan)
REAL_REDUCTIONS(float, FLT_MAX, 0x1p-80F, 0x1p100F, 0x1p-80F)
#if EBB_HAS_F64
SUM(ebb_c128) EXTREMES(double, , isnan)
REAL_REDUCTIONS(double, DBL_MAX, 0x1p-900, 0x1p600, 0x1p-600)
#endif
/* NOLINTEND(bugprone-signed-char-misuse) */
    /* clang-format on */

    static inline uint64_t ones_in(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56;
}

/* The last word may never have been written whole, so its unused bits are left out. */
EBB_KERNEL(sum_bits, (i, j, item), EBB_ARRAY(uint64_t, 3) out, const EBB_ARRAY(uint64_t, 3) x,
           uint64_t unused_bits) {
    const stretch mine = SHARE(uint64_t);
    uint64_t folded;
    FOLD(uint64_t, folded, mine, 0, plus_uint64_t,
         ones_in(k + 1 < x.dims[2] ? X(k) : X(k) & ~unused_bits));
    ebb_at(out, i, j, item) = folded;
}
