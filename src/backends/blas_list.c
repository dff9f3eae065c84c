#include "backends/backend_blas.h"

extern const ebb_blas ebb_cpu_blas;
extern const ebb_blas ebb_cuda_blas;
extern const ebb_blas ebb_opencl_blas;

const ebb_blas *const ebb_vendor_blas[EBB_MAX_BACKENDS + 1] = {&ebb_cpu_blas, &ebb_cuda_blas,
                                                               &ebb_opencl_blas};
