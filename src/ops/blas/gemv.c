#include "ops/blas/gemv.h"

#include "ops/builtin.h"

#include "ops/blas/gemv_kernels.h"

EBB_BUILTIN_REDUCTION(gemv_double)
EBB_BUILTIN_REDUCTION(gemv_float)

const ebb_variant ebb_gemv_variants[] = {
    EBB_BUILTIN_VARIANT(EBB_F64, gemv_double), EBB_BUILTIN_VARIANT(EBB_F32, gemv_float), {0}};
