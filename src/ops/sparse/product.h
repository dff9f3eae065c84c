/* A sparse product whose operands have passed their checks, and the two ways to run one. */
#ifndef EBB_OPS_SPARSE_PRODUCT_H
#define EBB_OPS_SPARSE_PRODUCT_H

#include "ops/blas/coefficient.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/run.h"

/* out = alpha * a dense + beta * out. The values of `a` have rank 3, and the other two are
 * matrices, of which `out` is not empty. */
typedef struct {
    ebb_stream *stream;
    ebb_array out;
    ebb_sparse a;
    ebb_array dense;
    ebb_factor alpha, beta;
} ebb_sparse_product;

/* On any device. */
ebb_status ebb_multiply_by_kernel(const ebb_sparse_product *product);

/* On a CPU for which ebb_has_sparse_loops. It changes the product's descriptors. */
ebb_status ebb_multiply_by_loops(ebb_sparse_product *product);

/* An x86 processor without AVX2 runs the devices' kernel. */
static inline bool ebb_has_sparse_loops(void) {
    return EBB_LEVELS == 1 || ebb_level > 0;
}

/* Each entry takes at least a nanosecond or so, and so threads pay from fewer than for a dense
 * operation (`make bench ONLY=sparse`). */
#define EBB_PARALLEL_ENTRIES (1 << 15)

#endif
