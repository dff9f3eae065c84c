/* An nvcuda.dll with one card, which runs nothing. As under WDDM, the host may not touch managed
 * memory while a kernel runs. */
#include "backends/cuda/driver.h"
#include "succeed.h"

#include <malloc.h>

unsigned cuDriverGetVersion(int *version) {
    *version = 13000;
    return 0;
}

unsigned cuDeviceGetCount(int *count) {
    *count = 1;
    return 0;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute) {
    *value = attribute == EBB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
                 ? 8
                 : attribute == EBB_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY;
    return 0;
}

unsigned cuDeviceTotalMem_v2(size_t *bytes) {
    *bytes = (size_t)1 << 30;
    return 0;
}

unsigned cuDevicePrimaryCtxRetain(void **context) {
    static char only_context;
    *context = &only_context;
    return 0;
}

unsigned cuCtxGetId(void *context, unsigned long long *id) {
    *id = (uintptr_t)context;
    return 0;
}

unsigned cuStreamIsCapturing(void *stream, unsigned *state) {
    (void)stream;
    *state = EBB_CU_STREAM_CAPTURE_STATUS_NONE;
    return 0;
}

unsigned cuMemAlloc_v2(void **address, size_t size) {
    *address = _aligned_malloc(size, 256);
    return *address ? 0 : EBB_CUDA_ERROR_OUT_OF_MEMORY;
}

unsigned cuMemAllocManaged(void **address, size_t size) {
    return cuMemAlloc_v2(address, size);
}

unsigned cuMemHostAlloc(void **address, size_t size) {
    return cuMemAlloc_v2(address, size);
}

unsigned cuLaunchKernel(void) {
    return tell("[launch]");
}

unsigned cuCtxSynchronize(void) {
    return tell("[idle]");
}

#define cuDriverGetVersion unused_cuDriverGetVersion
#define cuDeviceGetCount unused_cuDeviceGetCount
#define cuDeviceGetAttribute unused_cuDeviceGetAttribute
#define cuDeviceTotalMem_v2 unused_cuDeviceTotalMem_v2
#define cuDevicePrimaryCtxRetain unused_cuDevicePrimaryCtxRetain
#define cuCtxGetId unused_cuCtxGetId
#define cuStreamIsCapturing unused_cuStreamIsCapturing
#define cuMemAlloc_v2 unused_cuMemAlloc_v2
#define cuMemAllocManaged unused_cuMemAllocManaged
#define cuMemHostAlloc unused_cuMemHostAlloc
#define cuLaunchKernel unused_cuLaunchKernel
#define cuCtxSynchronize unused_cuCtxSynchronize
EBB_CUDA_FUNCTIONS(SUCCEED)
