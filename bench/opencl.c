/* Three buffers that get used, from a scope or created and released. Drivers put off allocating
 * until a buffer's first use, so an unused one would cost nothing. */
#define CL_TARGET_OPENCL_VERSION 120
#include "bench.h"

#include <CL/cl.h>

static cl_command_queue queue;
static cl_context context;

static void fill(cl_mem buffer, size_t offset, size_t bytes) {
    const double one = 1;
    require(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, offset, bytes, 0, NULL, NULL) ==
                CL_SUCCESS,
            "clEnqueueFillBuffer");
}

static void with_scope(size_t bytes) {
    EBB_SCOPE_ON(s, ebb_local_pool("opencl"));
    for (int i = 0; i < 3; i++) {
        size_t offset;
        cl_mem buffer = ebb_device_buffer(ebb_acquire(s, EBB_U8, (int64_t)bytes), &offset);
        fill(buffer, offset, bytes);
    }
    clFinish(queue);
}

static void with_buffers(size_t bytes) {
    cl_mem buffers[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
        fill(buffers[i], 0, bytes);
    }
    clFinish(queue);
    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
}

static void compare(size_t bytes, const char *label) {
    static const contender contenders[] = {
        {"ebb_acquire", .pass = with_scope},
        {"clCreateBuffer and clReleaseMemObject", .pass = with_buffers}};
    static const race event = {"Three OpenCL buffers, filled and waited for", contenders, 2,
                               .rounds = 11, .in_process = true};
    result medians[2];
    run_race(&event, bytes, label, medians);
}

void bench_opencl(void) {
    if (!has_device("opencl"))
        return;
    queue = ebb_stream_native(ebb_local_stream("opencl"));
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    compare(4 * KIB, "4 KiB each");
    compare(MIB, "1 MiB each");
    compare(64 * MIB, "64 MiB each");
    bench_holding_on("opencl");
}
