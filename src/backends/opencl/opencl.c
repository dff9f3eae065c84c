/* OpenCL 1.2 devices. Each has one context of ours; a borrowed queue brings its own. */
#include "backends/dialects.h"
#include "backends/opencl/commands.h"
#include "backends/opencl/domain.h"
#include "base/error.h"
#include "base/library.h"
#include "base/text.h"
#include "os/sizes.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

typedef struct {
    ocl_platform platform;
    ocl_device id;
    bool is_gpu;
    ebb_device_facts facts;
    _Atomic(ocl_context) context;
    /* Drivers grant buffers that do not fit, and fail later. So we keep count. */
    atomic_size_t held_bytes;
} device_state;

static device_state devices[MAX_DEVICES];

/* Elsewhere, "out of resources" may stand for any fault. */
static ebb_status check_allocation(int result, const char *call) {
    return ebb_opencl_check(
        result == EBB_CL_OUT_OF_RESOURCES ? EBB_CL_MEM_OBJECT_ALLOCATION_FAILURE : result, call);
}

static ebb_status describe_kernels(const device_state *device, ebb_device_facts *facts) {
    size_t max_group[16];
    uint64_t f64_abilities;
    uint64_t shared_bytes;
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_MAX_WORK_ITEM_SIZES, max_group));
    EBB_TRY(
        ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_MAX_PARAMETER_SIZE, facts->argument_bytes));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_DOUBLE_FP_CONFIG, f64_abilities));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_MAX_WORK_GROUP_SIZE,
                facts->max_group_items));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_LOCAL_MEM_SIZE, shared_bytes));
    facts->shared_bytes = shared_bytes;
    facts->lack_of_f64 = f64_abilities ? NULL : "the device has no f64";
    facts->group_items = device->is_gpu ? 256 : 4096;
    for (int side = 0; side < 3; side++) {
        facts->max_group[side] = max_group[side];
        /* Drivers count items in 32 bits, and those over CUDA have its limits on y and z. */
        facts->max_groups[side] = side == 0 ? INT32_MAX / facts->group_items : 65535;
    }
    return EBB_OK;
}

/* The loader would pass a call of OpenCL 1.2 to an older driver, and crash there. */
static ebb_status check_usable(ocl_device id, const char *name, const char *version) {
    uint32_t is_available;
    EBB_TRY(ASK(clGetDeviceInfo, id, EBB_CL_DEVICE_AVAILABLE, is_available));
    if (strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0)
        return ebb_fail(EBB_ERROR_UNAVAILABLE,
                        "%s has only %.10s. Install a driver for OpenCL 1.2 or later", name,
                        version);
    if (!is_available)
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "the driver says that %s is not available", name);
    return EBB_OK;
}

static ebb_status describe(const device_state *device, ebb_device_facts *facts) {
    char name[1024];
    char version[1024];
    uint32_t alignment_bits;
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_NAME, name));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_VERSION, version));
    EBB_TRY(check_usable(device->id, name, version));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_GLOBAL_MEM_SIZE, facts->memory_bytes));
    EBB_TRY(
        ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_MAX_MEM_ALLOC_SIZE, facts->largest_block));
    EBB_TRY(ASK(clGetDeviceInfo, device->id, EBB_CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits));
    snprintf(facts->model, sizeof facts->model, "%.*s", (int)sizeof facts->model - 1, name);
    facts->alignment = ebb_larger(256, alignment_bits / 8);
    facts->memories = 1 << EBB_MEMORY_DEVICE;
    facts->is_gpu = device->is_gpu;
    facts->widest_fill = EBB_MAX_PATTERN;
    /* PoCL fills and copies on one core (`make bench ONLY=opencl-operations`). */
    facts->most_driver_bytes = device->is_gpu ? 0 : 256 * EBB_KIB;
    const bool is_pocl_on_cpu =
        !device->is_gpu && (strstr(version, "PoCL") || strstr(version, "pocl"));
    /* PoCL runs a group that the range cuts short at half speed or less, and compiles again for
     * each shape of group. Other drivers vectorise across items, and not within one. */
    facts->loops_over_points = is_pocl_on_cpu;
    /* On a CPU, CLBlast takes seconds to compile. It then gains only by its kernel for large
     * matrices, and on PoCL not even by that. */
    if (!device->is_gpu)
        facts->least_vendor_product = is_pocl_on_cpu ? SIZE_MAX : (size_t)896 * 896 * 896;
    return describe_kernels(device, facts);
}

/* Adds those that can be used, and fails if any cannot. */
static ebb_status add_devices(ocl_platform platform, uint64_t type, int *count) {
    ocl_device ids[MAX_DEVICES];
    uint32_t found;
    int result = ebb_cl.clGetDeviceIDs(platform, type, MAX_DEVICES, ids, &found);
    if (result == EBB_CL_DEVICE_NOT_FOUND)
        return EBB_OK;
    EBB_TRY(ebb_opencl_check(result, "clGetDeviceIDs"));
    ebb_status status = EBB_OK;
    for (size_t i = 0; i < ebb_smaller(found, MAX_DEVICES) && *count < MAX_DEVICES; i++) {
        device_state *device = &devices[*count];
        device->platform = platform;
        device->id = ids[i];
        device->is_gpu = type == EBB_CL_DEVICE_TYPE_GPU;
        if (describe(device, &device->facts) == EBB_OK)
            ++*count;
        else
            status = EBB_ERROR_UNAVAILABLE;
    }
    return status;
}

static ebb_status opencl_open(int *device_count) {
#define SYMBOL(type, name, ...) {#name, &ebb_cl.name},
    static const ebb_symbol symbols[] = {EBB_OPENCL_FUNCTIONS(SYMBOL){NULL, NULL}};
    static const char *const files[] = {EBB_OPENCL_FILES, NULL};
    EBB_TRY(ebb_load_library(files, symbols, EBB_OPENCL_ADVICE));

    ocl_platform platforms[MAX_PLATFORMS];
    uint32_t platform_count = 0;
    int result = ebb_cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (result != EBB_CL_PLATFORM_NOT_FOUND_KHR)
        EBB_TRY(ebb_opencl_check(result, "clGetPlatformIDs"));
    if (platform_count == 0)
        return ebb_fail(
            EBB_ERROR_UNAVAILABLE,
            "the loader found no OpenCL platform. Install a driver (Debian: pocl-opencl-icd)");

    /* One broken platform or device must not hide the others. */
    const uint64_t types[] = {EBB_CL_DEVICE_TYPE_GPU,
                              EBB_CL_DEVICE_TYPE_ACCELERATOR | EBB_CL_DEVICE_TYPE_CPU};
    bool some_failed = false;
    *device_count = 0;
    for (size_t type = 0; type < EBB_COUNT_OF(types); type++)
        for (size_t i = 0; i < ebb_smaller(platform_count, MAX_PLATFORMS); i++)
            some_failed |= add_devices(platforms[i], types[type], device_count) != EBB_OK;
    if (*device_count == 0)
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "%s",
                        some_failed ? ebb_last_error() : "no OpenCL platform has a device");
    return EBB_OK;
}

static ebb_status opencl_describe(int number, ebb_device_facts *facts) {
    *facts = devices[number].facts;
    return EBB_OK;
}

static ebb_status create_context(device_state *device) {
    const intptr_t properties[] = {EBB_CL_CONTEXT_PLATFORM, (intptr_t)device->platform, 0};
    int result;
    ocl_context context = ebb_cl.clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
    EBB_TRY(ebb_opencl_check(result, "clCreateContext"));
    /* The device stays in this domain for ever, so that kernels outlast its queues. */
    ebb_opencl_domain *domain;
    ebb_status status = ebb_opencl_enter_domain(context, &domain);
    ocl_context none = NULL;
    if (status == EBB_OK && atomic_compare_exchange_strong(&device->context, &none, context))
        return EBB_OK;
    if (status == EBB_OK) /* Another thread was first. */
        ebb_opencl_leave_domain(domain);
    ebb_cl.clReleaseContext(context);
    return status;
}

static ebb_status adopt_queue(const ebb_queue *queue, void **context) {
    if (!queue->native)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the command queue is NULL");
    void *device;
    uint64_t properties;
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_DEVICE, device));
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_PROPERTIES, properties));
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_CONTEXT, *context));
    if (device != devices[queue->device].id)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the command queue belongs to another device");
    if (properties & EBB_CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the command queue runs out of order, and memory is "
                                            "reused in queue order. Use an in-order queue");
    return CALL(clRetainCommandQueue, queue->native);
}

static ebb_status create_queue(ebb_queue *queue, void **context) {
    device_state *device = &devices[queue->device];
    if (!device->context)
        EBB_TRY(create_context(device));
    int result;
    *context = device->context;
    queue->native = ebb_cl.clCreateCommandQueue(*context, device->id, 0, &result);
    return ebb_opencl_check(result, "clCreateCommandQueue");
}

static ebb_status start_in_domain(ebb_queue *queue, ocl_context context) {
    ebb_opencl_domain *domain;
    EBB_TRY(ebb_opencl_enter_domain(context, &domain));
    queue->domain = domain;
    ebb_status status = ebb_opencl_start_watching(queue);
    if (status != EBB_OK)
        ebb_opencl_leave_domain(domain);
    return status;
}

static ebb_status opencl_open_queue(ebb_queue *queue) {
    void *context;
    EBB_TRY(queue->borrowed ? adopt_queue(queue, &context) : create_queue(queue, &context));
    ebb_status status = start_in_domain(queue, context);
    if (status != EBB_OK)
        ebb_cl.clReleaseCommandQueue(queue->native);
    return status;
}

/* The queue goes last, because it may hold the last reference to its context. */
static void opencl_close_queue(const ebb_queue *queue) {
    ebb_opencl_stop_watching(queue);
    ebb_opencl_leave_domain(queue->domain);
    ebb_cl.clReleaseCommandQueue(queue->native);
}

static ebb_status create_buffer(const ebb_queue *queue, ebb_block *block) {
    int result;
    ocl_buffer buffer = ebb_cl.clCreateBuffer(ebb_opencl_context_of(queue), EBB_CL_MEM_READ_WRITE,
                                              block->size, NULL, &result);
    EBB_TRY(check_allocation(result, "clCreateBuffer"));
    /* Memory is found at a buffer's first use. Make that now, while a failure can be handled. */
    result = TRY_TO_ENQUEUE(clEnqueueMigrateMemObjects, queue, 1, &buffer,
                            EBB_CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    ebb_status status = check_allocation(result, "clEnqueueMigrateMemObjects");
    if (status != EBB_OK)
        ebb_cl.clReleaseMemObject(buffer);
    block->handle = buffer;
    return status;
}

static ebb_status opencl_allocate(const ebb_queue *queue, ebb_block *block) {
    device_state *device = &devices[queue->device];
    size_t held = atomic_fetch_add(&device->held_bytes, block->size);
    ebb_status status =
        held + block->size <= device->facts.memory_bytes
            ? create_buffer(queue, block)
            : ebb_fail(EBB_ERROR_MEMORY, "the device is out of memory: it has %s, and %s is held",
                       ebb_bytes_text(device->facts.memory_bytes).chars,
                       ebb_bytes_text(held).chars);
    if (status != EBB_OK)
        device->held_bytes -= block->size;
    return status;
}

static ebb_status opencl_release(const ebb_queue *queue, const ebb_block *block) {
    EBB_TRY(CALL(clReleaseMemObject, block->handle));
    devices[queue->device].held_bytes -= block->size;
    return EBB_OK;
}

/* A sub-buffer is exchanged for its parent, so that arrays which overlap have one handle. */
static ebb_status opencl_inspect(const ebb_queue *queue, ebb_block *block, size_t *start) {
    uint32_t type;
    void *context;
    void *parent;
    EBB_TRY(ASK(clGetMemObjectInfo, block->handle, EBB_CL_MEM_TYPE, type));
    EBB_TRY(ASK(clGetMemObjectInfo, block->handle, EBB_CL_MEM_CONTEXT, context));
    EBB_TRY(ASK(clGetMemObjectInfo, block->handle, EBB_CL_MEM_SIZE, block->size));
    EBB_TRY(ASK(clGetMemObjectInfo, block->handle, EBB_CL_MEM_OFFSET, *start));
    EBB_TRY(ASK(clGetMemObjectInfo, block->handle, EBB_CL_MEM_ASSOCIATED_MEMOBJECT, parent));
    if (type != EBB_CL_MEM_OBJECT_BUFFER)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the cl_mem is an image or a pipe, and not a buffer");
    if (context != ebb_opencl_context_of(queue))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the buffer belongs to another context. Wrap it on a stream from "
                        "ebb_stream_borrow, for a queue of that context");
    block->handle = parent ? parent : block->handle;
    return EBB_OK;
}

static ebb_status opencl_fill(const ebb_queue *queue, const ebb_block *block, size_t offset,
                              size_t bytes, const void *pattern, size_t pattern_size) {
    return ENQUEUE(clEnqueueFillBuffer, queue, block->handle, pattern, pattern_size, offset, bytes);
}

const ebb_backend ebb_opencl_backend = {
    .name = "opencl",
    .traits = EBB_TRAIT_DEFERS_RELEASE | EBB_TRAIT_ONE_PITCH_PER_BLOCK,
    .open = opencl_open,
    .describe = opencl_describe,
    .open_queue = opencl_open_queue,
    .close_queue = opencl_close_queue,
    .finish = ebb_opencl_finish,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .inspect = opencl_inspect,
    .copy = ebb_opencl_copy,
    .fill = opencl_fill,
    .record = ebb_opencl_record,
    .await = ebb_opencl_await,
    .query = ebb_opencl_query,
    .drop_event = ebb_opencl_drop_event,
    .dialect = &ebb_opencl_dialect,
    .macro_value = ebb_opencl_macro_value,
    .compile = ebb_opencl_compile,
    .unload = ebb_opencl_unload,
    .launch = ebb_opencl_launch,
};
