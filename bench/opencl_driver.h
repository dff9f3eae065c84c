/* The OpenCL calls that the rivals' kernels share. */
#ifndef BENCH_OPENCL_DRIVER_H
#define BENCH_OPENCL_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#include "bench.h"

#include <CL/cl.h>

static inline cl_program build_opencl(ebb_stream *stream, const char *source) {
    cl_context context;
    clGetCommandQueueInfo(ebb_stream_native(stream), CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
                          NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS, "clBuildProgram");
    return program;
}

/* The array starts its buffer. */
static inline void set_opencl_buffer(cl_kernel kernel, cl_uint index, ebb_array array) {
    size_t offset;
    cl_mem buffer = ebb_device_buffer(array, &offset);
    require(offset == 0 && clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer) == CL_SUCCESS,
            "clSetKernelArg");
}

#endif
