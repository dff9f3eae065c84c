/* NVIDIA GPUs, through the driver API alone. Everything lives in each device's primary context, so
 * pointers and streams can be shared with code that uses the runtime API. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/context.h"
#include "backends/cuda/driver.h"
#include "backends/dialects.h"
#include "base/error.h"
#include "os/sizes.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A group of this many can launch even if each item takes the most registers that it may. */
#define GROUP_ITEMS 256

/* A group kernel tells the compiler its shape, and so gets few enough registers for any. */
#define MAX_GROUP_ITEMS 1024

static ebb_status cuda_describe(int number, ebb_device_facts *facts) {
    int device;
    int has_managed;
    int shares_managed;
    EBB_TRY(DRIVER(cuDeviceGet, &device, number));
    EBB_TRY(DRIVER(cuDeviceGetName, facts->model, sizeof facts->model, device));
    EBB_TRY(DRIVER(cuDeviceTotalMem_v2, &facts->memory_bytes, device));
    EBB_TRY(ebb_cuda_attribute(number, EBB_CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, &has_managed));
    EBB_TRY(ebb_cuda_attribute(number, EBB_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
                               &shares_managed));
    facts->largest_block = facts->memory_bytes;
    facts->alignment = 256;
    facts->memories = 1 << EBB_MEMORY_DEVICE | 1 << EBB_MEMORY_PINNED;
    facts->memories |= has_managed ? 1 << EBB_MEMORY_MANAGED : 0;
    facts->is_gpu = true;
    facts->widest_fill = 4;
    facts->managed_needs_idle = !shares_managed;
    facts->argument_bytes = 4096;
    facts->group_items = GROUP_ITEMS;
    facts->max_group_items = MAX_GROUP_ITEMS;
    facts->shared_bytes = 48 * EBB_KIB; /* More must be asked for at each launch. */
    memcpy(facts->max_group, (size_t[]){1024, 1024, 64}, sizeof facts->max_group);
    memcpy(facts->max_groups, (size_t[]){INT32_MAX, 65535, 65535}, sizeof facts->max_groups);
    return EBB_OK;
}

/* The per-thread handle names another stream on each thread, so no other thread can reach the one
 * that was borrowed. Those threads use the legacy stream, which is ordered against it both ways. */
cu_stream ebb_cuda_stream(const ebb_queue *queue) {
    bool is_out_of_reach =
        queue->native == EBB_CU_STREAM_PER_THREAD && queue->state != ebb_thread_token();
    return is_out_of_reach ? EBB_CU_STREAM_LEGACY : queue->native;
}

static void *cuda_expose(const ebb_queue *queue) {
    return ebb_cuda_stream(queue);
}

/* A blocking stream, so that code on the legacy default stream is ordered against ours. */
static ebb_status create_stream(ebb_queue *queue) {
    cu_stream stream;
    EBB_TRY(DRIVER(cuStreamCreate, &stream, EBB_CU_STREAM_DEFAULT));
    queue->native = stream;
    return EBB_OK;
}

static ebb_status check_borrowed(const ebb_queue *queue) {
    cu_context context;
    EBB_TRY(DRIVER(cuStreamGetCtx, queue->native, &context));
    if (context != ebb_cuda_context(queue->device))
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "the stream belongs to another device, or to a context that is not the primary one");
    return EBB_OK;
}

/* Addresses and events are valid across all devices, so there is one domain. */
static ebb_status cuda_open_queue(ebb_queue *queue) {
    EBB_TRY(ebb_cuda_retain_context(queue->device));
    queue->state = ebb_thread_token();
    RETURN_INSIDE(queue, queue->borrowed ? check_borrowed(queue) : create_stream(queue));
}

/* Streams and events know their context, so destroying one needs none to be current. */
static void cuda_close_queue(const ebb_queue *queue) {
    if (!queue->borrowed && !ebb_cuda_was_reset(queue->device))
        ebb_cu.cuStreamDestroy_v2(queue->native);
}

static ebb_status cuda_finish(const ebb_queue *queue) {
    RETURN_INSIDE(queue, DRIVER(cuStreamSynchronize, ebb_cuda_stream(queue)));
}

/* Asking about the legacy stream finds a capture on a blocking one, and leaves it intact. */
static ebb_status find_capture(const ebb_queue *queue, uint64_t *capture, cu_graph *graph) {
    unsigned state;
    uint64_t id;
    const cu_result result =
        ebb_cu.cuStreamGetCaptureInfo_v2(ebb_cuda_stream(queue), &state, &id, graph, NULL, NULL);
    if (result == EBB_CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return ebb_fail(EBB_ERROR_STATE,
                        "another stream is capturing a graph, which work on the legacy default "
                        "stream would ruin. End the capture first, or use ebb_stream_create");
    EBB_TRY(ebb_cuda_check(result, "cuStreamGetCaptureInfo"));
    if (state != EBB_CU_STREAM_CAPTURE_STATUS_NONE && state != EBB_CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return ebb_fail(EBB_ERROR_STATE, "the stream is capturing a graph that an earlier call of "
                                         "the driver has ruined. End the capture");
    *capture = state == EBB_CU_STREAM_CAPTURE_STATUS_ACTIVE ? id + 1 : 0;
    return EBB_OK;
}

static ebb_status cuda_find_capture(const ebb_queue *queue, uint64_t *capture) {
    RETURN_INSIDE(queue, find_capture(queue, capture, NULL));
}

/* The graph's instances and clones share the object, and its last launch keeps it too. */
static ebb_status watch_graph(const ebb_queue *queue, void (*on_end)(void *), void *argument) {
    uint64_t capture;
    cu_graph graph;
    cu_user_object object;
    EBB_TRY(find_capture(queue, &capture, &graph));
    EBB_TRY(DRIVER(cuUserObjectCreate, &object, argument, on_end, 1,
                   EBB_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    return DRIVER(cuGraphRetainUserObject, graph, object, 1, EBB_CU_GRAPH_USER_OBJECT_MOVE);
}

static ebb_status cuda_watch_graph(const ebb_queue *queue, void (*on_end)(void *), void *argument) {
    RETURN_INSIDE(queue, watch_graph(queue, on_end, argument));
}

/* The driver gives zeros for an address that it does not know. */
static ebb_status classify(int number, const void *address, ebb_memory *memory) {
    unsigned attributes[] = {EBB_CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                             EBB_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                             EBB_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned is_managed = 0;
    int owner = 0;
    void *values[] = {&type, &is_managed, &owner};
    EBB_TRY(DRIVER(cuPointerGetAttributes, EBB_COUNT_OF(attributes), attributes, values,
                   (uintptr_t)address));
    if (type == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "CUDA does not know that address. For the host's plain "
                                            "memory use ebb_wrap, and copy it to the device");
    *memory = is_managed                       ? EBB_MEMORY_MANAGED
              : type == EBB_CU_MEMORYTYPE_HOST ? EBB_MEMORY_PINNED
                                               : EBB_MEMORY_DEVICE;
    if (*memory == EBB_MEMORY_DEVICE && owner != number)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "its memory is on cuda:%d. Wrap it on a stream of that device", owner);
    return EBB_OK;
}

static ebb_status cuda_classify(const ebb_queue *queue, const void *address, ebb_memory *memory) {
    RETURN_INSIDE(queue, classify(queue->device, address, memory));
}

static ebb_status allocate(ebb_block *block) {
    cu_address address = 0;
    if (block->memory == EBB_MEMORY_PINNED) {
        EBB_TRY(DRIVER(cuMemHostAlloc, &block->handle, block->size, EBB_CU_MEMHOSTALLOC_PORTABLE));
    } else {
        EBB_TRY(block->memory == EBB_MEMORY_MANAGED
                    ? DRIVER(cuMemAllocManaged, &address, block->size, EBB_CU_MEM_ATTACH_GLOBAL)
                    : DRIVER(cuMemAlloc_v2, &address, block->size));
        block->handle = (void *)(uintptr_t)address;
    }
    block->host = block->memory == EBB_MEMORY_DEVICE ? NULL : block->handle;
    return EBB_OK;
}

static ebb_status cuda_allocate(const ebb_queue *queue, ebb_block *block) {
    RETURN_INSIDE(queue, allocate(block));
}

static ebb_status cuda_release(const ebb_queue *queue, const ebb_block *block) {
    RETURN_INSIDE(queue, block->memory == EBB_MEMORY_PINNED
                             ? DRIVER(cuMemFreeHost, block->handle)
                             : DRIVER(cuMemFree_v2, (uintptr_t)block->handle));
}

static cu_address address_of(const ebb_endpoint *endpoint) {
    return (uintptr_t)(endpoint->block ? endpoint->block->handle : endpoint->host) +
           endpoint->offset;
}

static cu_copy_side side_of(const ebb_endpoint *endpoint) {
    if (!endpoint->block)
        return (cu_copy_side){.memory_type = EBB_CU_MEMORYTYPE_HOST,
                              .host = endpoint->host + endpoint->offset,
                              .pitch = endpoint->pitch};
    return (cu_copy_side){.memory_type = EBB_CU_MEMORYTYPE_UNIFIED,
                          .device = address_of(endpoint),
                          .pitch = endpoint->pitch};
}

static bool is_device_memory(const ebb_endpoint *endpoint) {
    return endpoint->block && endpoint->block->memory == EBB_MEMORY_DEVICE;
}

/* A copy between two blocks is queued on the device of the one that it writes. */
static ebb_status copy(const ebb_queue *queue, const ebb_transfer *transfer) {
    cu_stream stream = ebb_cuda_stream(queue);
    if (is_device_memory(&transfer->to) && is_device_memory(&transfer->from))
        ebb_cuda_seek_peer_access(queue->device, transfer->from.block->device);
    if (transfer->rows == 1)
        return DRIVER(cuMemcpyAsync, address_of(&transfer->to), address_of(&transfer->from),
                      transfer->width, stream);
    cu_copy_2d rows = {side_of(&transfer->from), side_of(&transfer->to), transfer->width,
                       transfer->rows};
    cu_result result = ebb_cu.cuMemcpy2DAsync_v2((const struct CUDA_MEMCPY2D_st *)&rows, stream);
    /* The driver may refuse any pitch that did not come from cuMemAllocPitch. */
    if (result == EBB_CUDA_ERROR_INVALID_VALUE)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "cuMemcpy2DAsync refused the pitch");
    return ebb_cuda_check(result, "cuMemcpy2DAsync");
}

static ebb_status cuda_copy(const ebb_queue *queue, const ebb_transfer *transfer) {
    RETURN_INSIDE(queue, copy(queue, transfer));
}

static ebb_status fill(cu_address start, size_t bytes, const void *pattern, size_t pattern_size,
                       cu_stream stream) {
    union {
        unsigned char byte;
        unsigned short half;
        unsigned words[EBB_MAX_PATTERN / 4];
    } value;
    memcpy(&value, pattern, pattern_size);
    size_t count = bytes / pattern_size;
    if (pattern_size == 1)
        return DRIVER(cuMemsetD8Async, start, value.byte, count, stream);
    if (pattern_size == 2)
        return DRIVER(cuMemsetD16Async, start, value.half, count, stream);
    if (pattern_size == 4)
        return DRIVER(cuMemsetD32Async, start, value.words[0], count, stream);
    /* Memsets stop at 32 bits, so each word of a longer pattern is set as a column. */
    for (size_t word = 0; word < pattern_size / 4; word++)
        EBB_TRY(DRIVER(cuMemsetD2D32Async, start + 4 * word, pattern_size, value.words[word], 1,
                       count, stream));
    return EBB_OK;
}

static ebb_status cuda_fill(const ebb_queue *queue, const ebb_block *block, size_t offset,
                            size_t bytes, const void *pattern, size_t pattern_size) {
    RETURN_INSIDE(queue, fill((uintptr_t)block->handle + offset, bytes, pattern, pattern_size,
                              ebb_cuda_stream(queue)));
}

static ebb_status record(cu_stream stream, void **event) {
    if (!*event) {
        cu_event created;
        EBB_TRY(DRIVER(cuEventCreate, &created, EBB_CU_EVENT_DISABLE_TIMING));
        *event = created;
    }
    return DRIVER(cuEventRecord, *event, stream);
}

static ebb_status cuda_record(const ebb_queue *queue, void **event) {
    RETURN_INSIDE(queue, record(ebb_cuda_stream(queue), event));
}

static ebb_status cuda_await(const ebb_queue *queue, void *event) {
    RETURN_INSIDE(queue, DRIVER(cuStreamWaitEvent, ebb_cuda_stream(queue), event, 0));
}

static ebb_status query(cu_event event, bool *done) {
    cu_result result = ebb_cu.cuEventQuery(event);
    *done = result == EBB_CUDA_SUCCESS;
    return result == EBB_CUDA_ERROR_NOT_READY ? EBB_OK : ebb_cuda_check(result, "cuEventQuery");
}

static ebb_status cuda_query(const ebb_queue *queue, void *event, bool *done) {
    RETURN_INSIDE(queue, query(event, done));
}

static void cuda_drop_event(const ebb_queue *queue, void *event) {
    if (!ebb_cuda_was_reset(queue->device))
        ebb_cu.cuEventDestroy_v2(event);
}

static ebb_status load_module(const char *image, const char *const entries[EBB_ENTRIES],
                              ebb_function functions[EBB_ENTRIES]) {
    cu_module module;
    EBB_TRY(DRIVER(cuModuleLoadData, &module, image));
    for (int i = 0; i < EBB_ENTRIES; i++) {
        cu_function function;
        ebb_status status = DRIVER(cuModuleGetFunction, &function, module, entries[i]);
        if (status != EBB_OK) {
            ebb_cu.cuModuleUnload(module);
            return status;
        }
        functions[i] = (ebb_function){function, MAX_GROUP_ITEMS, module};
    }
    return EBB_OK;
}

static ebb_status compile(int number, const char *source, const char *const entries[EBB_ENTRIES],
                          ebb_function functions[EBB_ENTRIES]) {
    int architecture;
    char *image;
    EBB_TRY(ebb_cuda_architecture(number, &architecture));
    EBB_TRY(ebb_cuda_compile(source, architecture, &image));
    ebb_status status = load_module(image, entries, functions);
    free(image);
    return status;
}

static ebb_status cuda_macro_value(const ebb_queue *queue, const char *name, int *value) {
    int architecture;
    EBB_TRY(ebb_cuda_architecture(queue->device, &architecture));
    return ebb_cuda_macro_value(architecture, name, value);
}

static ebb_status cuda_compile(const ebb_queue *queue, const char *source,
                               const char *const entries[EBB_ENTRIES],
                               ebb_function functions[EBB_ENTRIES]) {
    RETURN_INSIDE(queue, compile(queue->device, source, entries, functions));
}

static ebb_status cuda_unload(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]) {
    EBB_TRY(ebb_cuda_finish_device(queue->device));
    RETURN_INSIDE(queue, DRIVER(cuModuleUnload, functions->module));
}

static ebb_status cuda_launch(const ebb_queue *queue, const ebb_grid *grid) {
    void *arguments[1 + EBB_MAX_BUFFERS];
    arguments[0] = (void *)grid->block;
    for (size_t i = 0; i < grid->buffer_count; i++)
        arguments[1 + i] = (void *)&grid->buffers[i];
    const size_t *groups = grid->groups;
    const size_t *group = grid->group;
    RETURN_INSIDE(queue, DRIVER(cuLaunchKernel, grid->function->handle, (unsigned)groups[0],
                                (unsigned)groups[1], (unsigned)groups[2], (unsigned)group[0],
                                (unsigned)group[1], (unsigned)group[2], 0, ebb_cuda_stream(queue),
                                arguments, NULL));
}

const ebb_backend ebb_cuda_backend = {
    .name = "cuda",
    .traits = EBB_TRAIT_ADDRESSES,
    .per_thread_stream = EBB_CU_STREAM_PER_THREAD,
    .open = ebb_cuda_open,
    .describe = cuda_describe,
    .open_queue = cuda_open_queue,
    .close_queue = cuda_close_queue,
    .expose = cuda_expose,
    .finish = cuda_finish,
    .finish_devices = ebb_cuda_finish_devices,
    .find_capture = cuda_find_capture,
    .watch_graph = cuda_watch_graph,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .classify = cuda_classify,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .record = cuda_record,
    .await = cuda_await,
    .query = cuda_query,
    .drop_event = cuda_drop_event,
    .dialect = &ebb_cuda_dialect,
    .macro_value = cuda_macro_value,
    .compile = cuda_compile,
    .unload = cuda_unload,
    .launch = cuda_launch,
};
