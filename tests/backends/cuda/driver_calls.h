/* For tests that call the CUDA driver as a user would. */
#ifndef DRIVER_CALLS_H
#define DRIVER_CALLS_H

#include "support/test.h"

#include <cuda.h>

#define CHECK_CUDA(call) CHECK_EQUAL(call, CUDA_SUCCESS)

/* For the rest of the test's thread. */
static inline CUcontext enter_device(int number) {
    CUdevice device;
    CUcontext context;
    CHECK_CUDA(cuInit(0));
    CHECK_CUDA(cuDeviceGet(&device, number));
    CHECK_CUDA(cuDevicePrimaryCtxRetain(&context, device));
    CHECK_CUDA(cuCtxPushCurrent(context));
    return context;
}

static inline CUstream new_stream(void) {
    CUstream stream;
    CHECK_CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static inline CUdeviceptr address_of(ebb_array array) {
    return (uintptr_t)ebb_device_pointer(array);
}

#endif
