#include "backends/cuda/cublas.h"
#include "succeed.h"

EBB_CUBLAS_FUNCTIONS(SUCCEED)
