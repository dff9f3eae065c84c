#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/vector.h");

#include "ops/kernels/coefficient.h"

#define OF_FACTOR_AND_X(read) factor, read(x)
#define OF_Y_FACTOR_AND_X(read) read(y), factor, read(x)

#define T float
#include "ops/kernels/vector_of_t.h"

#if EBB_HAS_F64
#define T double
#include "ops/kernels/vector_of_t.h"
#endif
