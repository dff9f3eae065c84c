/* OpenCL's own objects behind a stream. */
#ifndef TEST_OPENCL_HANDLES_H
#define TEST_OPENCL_HANDLES_H

#define CL_TARGET_OPENCL_VERSION 120
#include "support/test.h"

#include <CL/cl.h>

#define CHECK_CL(call) CHECK_EQUAL(call, CL_SUCCESS)

typedef struct {
    cl_command_queue queue;
    cl_context context;
    cl_device_id device;
} handles;

static inline handles handles_of(ebb_stream *stream) {
    handles h = {.queue = ebb_stream_native(stream)};
    CHECK_CL(
        clGetCommandQueueInfo(h.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &h.context, NULL));
    CHECK_CL(
        clGetCommandQueueInfo(h.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &h.device, NULL));
    return h;
}

/* A new context on the tests' device, with one queue. */
static inline handles new_context(void) {
    handles h = handles_of(ebb_local_stream(test_device));
    h.context = clCreateContext(NULL, 1, &h.device, NULL, NULL, NULL);
    h.queue = clCreateCommandQueue(h.context, h.device, 0, NULL);
    CHECK(h.context && h.queue);
    return h;
}

/* A fact about the tests' device whose type is cl_ulong. */
static inline int64_t device_fact(cl_device_info which) {
    cl_ulong value;
    cl_device_id device = handles_of(ebb_local_stream(test_device)).device;
    CHECK_CL(clGetDeviceInfo(device, which, sizeof value, &value, NULL));
    return (int64_t)value;
}

#endif
