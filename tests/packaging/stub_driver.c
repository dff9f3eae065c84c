/* Behaves as the toolkit's stubs/libcuda.so does: every call answers CUDA_ERROR_STUB_LIBRARY. */
#include "backends/cuda/driver.h"

#define STUB(name, ...)                     \
    cu_result name(void) {                  \
        return EBB_CUDA_ERROR_STUB_LIBRARY; \
    }

EBB_CUDA_FUNCTIONS(STUB)
