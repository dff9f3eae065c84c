#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/gemv.h");

#include "ops/kernels/coefficient.h"

#define T float
#include "ops/kernels/gemv_of_t.h"

#if EBB_HAS_F64
#define T double
#include "ops/kernels/gemv_of_t.h"
#endif
