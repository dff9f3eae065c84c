#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/gemm_kernels.h");

#include "ops/blas/kernel_coefficient.h"

/* On a CPU, an item makes a tile of c in vector registers. */
#define TILE_ROWS 4
#define TILE_BYTES 128
#define TILE_COLUMNS(T) (TILE_BYTES / (int)sizeof(T))

/* On a GPU, a group of SIDE x SIDE items makes a square of c, and each item OWN x OWN elements of
 * it. */
#define SIDE 16
#define OWN(element_size) ((element_size) > 8 ? 2 : 4)
#define SQUARE(T) (SIDE * OWN(sizeof(T)))
#define EACH_OF_OWN(T)                                \
    UNROLLED for (int r = 0; r < OWN(sizeof(T)); r++) \
        UNROLLED for (int s = 0; s < OWN(sizeof(T)); s++)

/* Items that fill one column of a tile in shared memory should use different banks. So a tile of
 * floats has a spare column. Wider elements are shuffled within their row instead, since with a
 * spare the two tiles would pass 16 KiB, which is Metal's limit under shader validation. */
#define SHARED_COLUMNS(T) (SQUARE(T) + (sizeof(T) <= 4))
#define IN_SHARED(T, tile, k, item, part) \
    ebb_at(tile, k, ((int)(item) ^ (sizeof(T) <= 4 ? 0 : (int)(k))) + (part))

/* The products that are added one after another. Their sum is then carried to a total, and
 * what the total's rounding lost starts the next sum (Kahan, 1965), so the error does not grow with
 * the depth. */
#define RUN 512

/* On a GPU the totals take so many registers that fewer groups run at once. So up to this depth, it
 * has a kernel without them. */
#define MOST_WITHOUT_CARRY 4096

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */

/* gcc makes two vector instructions of the second form. Under clang it takes twice as long. */
/* clang-format off */
#if defined(__clang__) || defined(EBB_ON_DEVICE)
#define PARTS_OF_PLUS_PRODUCT(sum, a, b) \
    sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re
#else
#define PARTS_OF_PLUS_PRODUCT(sum, a, b) \
    a.re * b.re - (a.im * b.im - sum.re), a.re * b.im + (a.im * b.re + sum.im)
#endif
/* clang-format on */

/* Each addition has one product, so there is only one way to fuse the two. An infinite total has
 * lost nothing. */
#define REAL_SUMS(T)                                                                \
    static inline T zero_##T(void) {                                                \
        return 0;                                                                   \
    }                                                                               \
    static inline bool is_zero_##T(T a) {                                           \
        return a == 0;                                                              \
    }                                                                               \
    static inline T sum_##T(T a, T b) {                                             \
        return a + b;                                                               \
    }                                                                               \
    static inline T plus_product_##T(T sum, T a, T b) {                             \
        return sum + a * b;                                                         \
    }                                                                               \
    static inline T lost_##T(T total, T added, T new_total) {                       \
        const bool counts = isfinite(new_total);                                    \
        const T gain = or_zero_##T(counts, new_total) - or_zero_##T(counts, total); \
        return or_zero_##T(counts, added) - gain;                                   \
    }
#define COMPLEX_SUMS(T, part)                                           \
    static inline T zero_##T(void) {                                    \
        return make_##T(0, 0);                                          \
    }                                                                   \
    static inline bool is_zero_##T(T a) {                               \
        return a.re == 0 && a.im == 0;                                  \
    }                                                                   \
    static inline T plus_product_##T(T sum, T a, T b) {                 \
        return make_##T(PARTS_OF_PLUS_PRODUCT(sum, a, b));              \
    }                                                                   \
    static inline T lost_##T(T total, T added, T new_total) {           \
        return make_##T(lost_##part(total.re, added.re, new_total.re),  \
                        lost_##part(total.im, added.im, new_total.im)); \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

REAL_SUMS(float)
COMPLEX_SUMS(ebb_c64, float)
WITH_F64(REAL_SUMS(double) COMPLEX_SUMS(ebb_c128, double))

#define CARRY(total, added)                            \
    do {                                               \
        const T new_total = OF_T(sum)(total, added);   \
        (added) = OF_T(lost)(total, added, new_total); \
        (total) = new_total;                           \
    } while (0)

#define EACH_IN_TILE(T)                 \
    for (int i = 0; i < TILE_ROWS; i++) \
        for (int j = 0; j < TILE_COLUMNS(T); j++)
#define ADD_PRODUCT(column)                                                                       \
    tile[i][j] = OF_T(plus_product)(tile[i][j], ebb_at(a, at_most(top + i, a.dims[0] - 1), k, 0), \
                                    ebb_at(b, k, column))

static inline int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

#define T float
#include "ops/blas/gemm_of_t.h"
#if EBB_HAS_F64
#define T double
#include "ops/blas/gemm_of_t.h"
#endif

#define T ebb_c64
#include "ops/blas/gemm_of_t.h"
#if EBB_HAS_F64
#define T ebb_c128
#include "ops/blas/gemm_of_t.h"
#endif
