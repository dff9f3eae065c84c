#include "backends/backend.h"

extern const ebb_backend ebb_cpu_backend;
extern const ebb_backend ebb_cuda_backend;
extern const ebb_backend ebb_metal_backend;
extern const ebb_backend ebb_opencl_backend;

const ebb_backend *const ebb_backends[EBB_MAX_BACKENDS + 1] = {
    &ebb_cpu_backend, &ebb_cuda_backend, &ebb_metal_backend, &ebb_opencl_backend};
