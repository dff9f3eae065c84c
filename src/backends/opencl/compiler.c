/* Building and launching kernels. */
#include "backends/opencl/calls.h"
#include "base/error.h"

#include <ebbpool/internal/embed.h>

#include <pthread.h>
#include <stdlib.h>

/* A kernel object holds its arguments, so one thread at a time may set them and queue it. */
typedef struct {
    ocl_kernel kernel;
    pthread_mutex_t lock;
} entry;

const char *ebb_opencl_dialect(void) {
    const char *text;
    EBB_INTERNAL_EMBED(text, EBB_ROOT "src/backends/opencl/dialect.h");
    return text;
}

static ebb_status report_log(ocl_program program, ocl_device device) {
    size_t size;
    EBB_TRY(CALL(clGetProgramBuildInfo, program, device, EBB_CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = calloc(1, size + 1);
    if (!log)
        return ebb_fail_host_memory();
    ebb_status status =
        CALL(clGetProgramBuildInfo, program, device, EBB_CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (status == EBB_OK)
        status = ebb_fail_compile(log);
    free(log);
    return status;
}

/* Unless it is asked, OpenCL may divide and take roots less exactly than other devices do. */
static ebb_status build(ocl_program program, ocl_device device) {
    uint64_t abilities;
    EBB_TRY(ASK(clGetDeviceInfo, device, EBB_CL_DEVICE_SINGLE_FP_CONFIG, abilities));
    const char *options = abilities & EBB_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    int result = ebb_cl.clBuildProgram(program, 1, &device, options, NULL, NULL);
    return result == EBB_CL_BUILD_PROGRAM_FAILURE ? report_log(program, device)
                                                  : ebb_opencl_check(result, "clBuildProgram");
}

static ebb_status find_entry(ocl_program program, ocl_device device, const char *name, entry *found,
                             ebb_function *function) {
    int result;
    found->kernel = ebb_cl.clCreateKernel(program, name, &result);
    EBB_TRY(ebb_opencl_check(result, "clCreateKernel"));
    pthread_mutex_init(&found->lock, NULL);
    function->handle = found;
    return CALL(clGetKernelWorkGroupInfo, found->kernel, device, EBB_CL_KERNEL_WORK_GROUP_SIZE,
                sizeof(size_t), &function->max_group_items, NULL);
}

static ebb_status find_entries(ocl_program program, ocl_device device,
                               const char *const names[EBB_ENTRIES],
                               ebb_function functions[EBB_ENTRIES]) {
    entry *entries = calloc(EBB_ENTRIES, sizeof *entries);
    if (!entries)
        return ebb_fail_host_memory();
    ebb_status status = EBB_OK;
    for (int i = 0; i < EBB_ENTRIES && status == EBB_OK; i++)
        status = find_entry(program, device, names[i], &entries[i], &functions[i]);
    if (status == EBB_OK)
        return EBB_OK;
    for (int i = 0; i < EBB_ENTRIES && entries[i].kernel; i++)
        ebb_cl.clReleaseKernel(entries[i].kernel);
    free(entries);
    return status;
}

/* The kernels keep the program, and with it the context, so no later one can have its address. */
ebb_status ebb_opencl_compile(const ebb_queue *queue, const char *source,
                              const char *const entries[EBB_ENTRIES],
                              ebb_function functions[EBB_ENTRIES]) {
    void *device;
    int result;
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_DEVICE, device));
    ocl_program program =
        ebb_cl.clCreateProgramWithSource(queue->domain, 1, &source, NULL, &result);
    EBB_TRY(ebb_opencl_check(result, "clCreateProgramWithSource"));
    ebb_status status = build(program, device);
    if (status == EBB_OK)
        status = find_entries(program, device, entries, functions);
    ebb_cl.clReleaseProgram(program);
    return status;
}

static ebb_status enqueue(ocl_queue queue, ocl_kernel kernel, const ebb_grid *grid) {
    EBB_TRY(CALL(clSetKernelArg, kernel, 0, grid->block_size, grid->block));
    for (uint32_t i = 0; i < grid->buffer_count; i++)
        EBB_TRY(CALL(clSetKernelArg, kernel, 1 + i, sizeof(ocl_buffer), &grid->buffers[i]));
    size_t items[3];
    for (int side = 0; side < 3; side++)
        items[side] = grid->groups[side] * grid->group[side];
    return CALL(clEnqueueNDRangeKernel, queue, kernel, 3, NULL, items, grid->group, NO_EVENTS);
}

ebb_status ebb_opencl_launch(const ebb_queue *queue, const ebb_grid *grid) {
    entry *wanted = grid->function->handle;
    pthread_mutex_lock(&wanted->lock);
    ebb_status status = enqueue(queue->native, wanted->kernel, grid);
    pthread_mutex_unlock(&wanted->lock);
    return status;
}
