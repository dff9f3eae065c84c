/* Products of small matrices on the CPU, which take less time than a call of a vendor's BLAS. They
 * have the bits of gemm's kernel. */
#ifndef EBB_OPS_BLAS_SMALL_PRODUCT_H
#define EBB_OPS_BLAS_SMALL_PRODUCT_H

#include "launch/track.h"

#include <ebbpool/blas.h>

/* Up to this many multiplications, OpenBLAS is slower than these (`make bench
 * ONLY=gemm-and-random`). Our own kernel is slower at any size, up to this many columns. */
#define EBB_SMALL_PRODUCT 8000
#define EBB_NARROW_COLUMNS 12

/* A gemv whose matrix has no longer sides than this is done as a gemm with one column
 * (`make bench ONLY=cliffs`). */
#define EBB_SMALL_GEMV_SIDE 16

static inline bool ebb_is_small_gemv(const ebb_array *a) {
    return a->dims[0] <= EBB_SMALL_GEMV_SIDE && a->dims[1] <= EBB_SMALL_GEMV_SIDE;
}

/* Sets c to alpha a b + beta c, if all are small views of real numbers that would pass the full
 * checks, and that takes at most so many multiplications. Else gives false. */
bool ebb_gemm_if_small(const ebb_array *c, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *b, const ebb_coefficient *beta, size_t most_products);
bool ebb_gemv_if_small(const ebb_array *y, const ebb_coefficient *alpha, const ebb_array *a,
                       const ebb_array *x, const ebb_coefficient *beta);

/* gemm in two steps, for the products of a batch. These count no launch. */
typedef struct {
    ebb_track c, a, b;
    size_t rows, columns, depth;
    size_t size; /* Of an element. */
    double alpha, beta;
    bool is_tiny;
    bool is_turned; /* It is the transposed product, so `a` is the caller's b. */
    bool copies_b;
} ebb_small_product;

bool ebb_plan_small_product(ebb_small_product *p, const ebb_array *c, const ebb_coefficient *alpha,
                            const ebb_array *a, const ebb_array *b, const ebb_coefficient *beta);

/* For matrices that start so many elements after the planned ones. */
void ebb_run_small_product(const ebb_small_product *planned, int64_t c, int64_t a, int64_t b);

#endif
