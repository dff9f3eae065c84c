#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/vector.h");

#include "ops/kernels/common.h"

#define T float
#include "ops/kernels/vector_of_t.h"

#if EBB_HAS_F64
#define T double
#include "ops/kernels/vector_of_t.h"
#endif
