#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/blas/gemv_kernels.h");

#include "ops/blas/kernel_coefficient.h"

#define T float
#include "ops/blas/gemv_of_t.h"

#if EBB_HAS_F64
#define T double
#include "ops/blas/gemv_of_t.h"
#endif
