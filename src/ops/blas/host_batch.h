/* A batch of products on the CPU. */
#ifndef EBB_OPS_BLAS_HOST_BATCH_H
#define EBB_OPS_BLAS_HOST_BATCH_H

#include "ops/blas/vendor.h"

/* Each product goes the way that it would alone, and so has the same bits. If that way is our
 * kernel, this leaves the whole batch to it. Else it sets *done. It counts no launch. */
ebb_status ebb_multiply_one_by_one(ebb_stream *stream, const ebb_product *p,
                                   const ebb_coefficient *alpha, const ebb_coefficient *beta,
                                   bool *done);

#endif
