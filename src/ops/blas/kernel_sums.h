/* What kernels that multiply matrices add up their products with, for each of the four types. */
#ifndef EBB_OPS_BLAS_KERNEL_SUMS_H
#define EBB_OPS_BLAS_KERNEL_SUMS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/kernel_sums.h");

#include "ops/blas/kernel_coefficient.h"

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

/* With a beta of 0, whatever the output held is left out, NaN included. The sum starts from 0, so
 * that no addition has two products to choose from. */
#define BLEND(T)                                                       \
    static inline T blend_##T(T alpha, T product, T beta, T old) {     \
        const T scaled = plus_product_##T(zero_##T(), alpha, product); \
        if (is_zero_##T(beta))                                         \
            return scaled;                                             \
        return plus_product_##T(scaled, beta, old);                    \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

REAL_SUMS(float)
COMPLEX_SUMS(ebb_c64, float)
WITH_F64(REAL_SUMS(double) COMPLEX_SUMS(ebb_c128, double))

BLEND(float)
BLEND(ebb_c64)
WITH_F64(BLEND(double) BLEND(ebb_c128))

static inline int64_t at_most(int64_t value, int64_t limit) {
    return value < limit ? value : limit;
}

#endif
