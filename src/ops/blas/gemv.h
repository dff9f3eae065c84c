/* gemv's kernels, which are compiled apart from gemm's because they must fuse no multiply-add. */
#ifndef EBB_OPS_BLAS_GEMV_H
#define EBB_OPS_BLAS_GEMV_H

#include "ops/blas/vendor.h"

extern const ebb_variant ebb_gemv_variants[];

/* On the CPU, for a matrix whose columns lie along memory, and an alpha other than 0. It adds up
 * whole columns, each times its element of x. */
void ebb_gemv_by_columns(ebb_stream *stream, const ebb_product *product);

#endif
