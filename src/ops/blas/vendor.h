/* Offering work to the vendor's BLAS. The call sets *done if the vendor took it. If not, because
 * there is none or it cannot do that job, our own kernel must. */
#ifndef EBB_OPS_BLAS_VENDOR_H
#define EBB_OPS_BLAS_VENDOR_H

#include "ops/blas/coefficient.h"

/* c = alpha * a b + beta * c, where c is not empty. Either it and b are vectors, or all are
 * matrices, which may have batch axes. */
typedef struct {
    const ebb_array *c;
    const ebb_array *a;
    const ebb_array *b;
    const ebb_factor *factors;
} ebb_product;

/* Counts no launch. */
ebb_status ebb_vendor_multiply(ebb_stream *stream, const ebb_product *product, bool *done);

#endif
