/* gemv's kernels, which are compiled apart from gemm's because they must fuse no multiply-add. */
#ifndef EBB_OPS_BLAS_GEMV_H
#define EBB_OPS_BLAS_GEMV_H

#include "ops/operation.h"

extern const ebb_variant ebb_gemv_variants[];

#endif
