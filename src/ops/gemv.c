#include "ops/gemv.h"

#include "builtin/vectors.h"

#include "ops/kernels/gemv.h"

const ebb_variant ebb_gemv_variants[] = {EBB_REAL_VARIANTS(gemv), {0}};
