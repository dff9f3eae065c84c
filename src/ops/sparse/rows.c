/* The CPU's loops for CSR times a vector of real numbers. */
#include "loops/bypass.h"
#include "ops/sparse/window.h"

#include "loops/arithmetic.h"

/* A row has this many partial sums, which take its terms in turn. */
#define LANES 4

/* The first rows of a window show whether its rows' lengths are alike. */
#define SAMPLED_ROWS 16

/* Three rows of a band then have a vector of columns. */
#define SHORTEST_BAND_ROW 3

/* The check of a window does little but wait for its columns, so the loops ask for those this many
 * entries ahead. */
#define NEXT_WINDOW (EBB_SPARSE_RUN / 2)

#ifdef __clang__
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...) __builtin_shuffle(a, b, (Mask){__VA_ARGS__})
#endif

#define NAMED(name) EBB_INTERNAL_JOIN(EBB_INTERNAL_JOIN(name##_, T), EBB_INTERNAL_JOIN(_, Index))
#define INLINE EBB_SPARSE_TARGET EBB_INTERNAL_INLINE

/* For a loop that needs all the registers. */
#define APART EBB_SPARSE_TARGET __attribute__((noinline)) static

/* A loop is short of loads rather than of arithmetic, so one load takes two narrow indices. */
INLINE void read_columns(size_t read[LANES], const void *columns, size_t index_size) {
    UNROLLED for (size_t i = 0; i < LANES; i++) {
        uint64_t word;
        memcpy(&word, (const char *)columns + i * index_size / 8 * 8, sizeof word);
        const size_t half = (i + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) % 2;
        read[i] = index_size == sizeof word ? word : (uint32_t)(word >> 32 * half);
    }
}

typedef long long four_words __attribute__((vector_size(32)));

INLINE bool is_all_zero(const void *vector) {
    four_words words;
    memcpy(&words, vector, sizeof words);
#if EBB_LEVELS > 1
    return __builtin_ia32_ptestz256(words, words);
#else
    return !(words[0] | words[1] | words[2] | words[3]);
#endif
}

#define T float
#define Bits int32_t
#define Index int32_t
#include "ops/sparse/rows_of_t.h"
#define Index int64_t
#include "ops/sparse/rows_of_t.h"
#undef T
#undef Bits

#define T double
#define Bits int64_t
#define Index int32_t
#include "ops/sparse/rows_of_t.h"
#define Index int64_t
#include "ops/sparse/rows_of_t.h"

void ebb_multiply_rows(const ebb_window *window) {
    static ebb_window_loop *const loops[2][2] = {
        {multiply_float_int32_t, multiply_float_int64_t},
        {multiply_double_int32_t, multiply_double_int64_t}};
    loops[window->dtype == EBB_F64][window->has_wide_indices](window);
}
