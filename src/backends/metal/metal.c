/* Apple GPUs, from plain C. Buffers have shared storage, and Metal tracks their hazards. */
#include "backends/metal/metal.h"
#include "backends/dialects.h"

#include "base/text.h"
#include "os/sizes.h"

static ebb_status metal_describe(int number, ebb_device_facts *facts) {
    AUTORELEASE_POOL;
    objc_id device = ebb_metal_device(number);
    const char *name = ASK(ASK(device, name), text);
    size_t working_set = ASK(device, working_set);
    snprintf(facts->model, sizeof facts->model, "%s", name ? name : "a GPU");
    facts->largest_block = ASK(device, max_buffer_length);
    facts->memory_bytes = working_set ? working_set : facts->largest_block;
    facts->alignment = 256;
    facts->memories = 1 << EBB_MEMORY_DEVICE;
    facts->is_gpu = true;
    facts->widest_fill = EBB_MAX_PATTERN;
    facts->lack_of_f64 = "Apple GPUs have no f64";
    facts->argument_bytes = 4096; /* Buffers count too, so the block stays below this. */
    facts->max_buffers = 30;      /* Of 31 slots, the block takes one. */
    facts->group_items = EBB_METAL_GROUP_ITEMS;
    facts->max_group_items = 1024;
    facts->shared_bytes = 32 * EBB_KIB;
    for (int side = 0; side < 3; side++) {
        facts->max_group[side] = facts->max_group_items;
        facts->max_groups[side] = UINT32_MAX / EBB_METAL_GROUP_ITEMS;
    }
    return EBB_OK;
}

static ebb_status metal_open_queue(ebb_queue *queue) {
    AUTORELEASE_POOL;
    objc_id device = queue->domain = ebb_metal_device(queue->device);
    if (queue->borrowed && !queue->native)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the command queue is NULL");
    if (queue->borrowed && !ebb_metal_are_same(ASK(queue->native, device), device))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the command queue belongs to another device");
    queue->native = queue->borrowed ? ASK(queue->native, retain) : ASK(device, new_queue);
    return queue->native ? ebb_metal_start_queue(queue)
                         : ebb_fail(EBB_ERROR_DEVICE, "Metal would make no command queue");
}

/* Metal grants buffers beyond its working set, and then fails the work that uses them. */
static objc_id new_buffer(objc_id device, size_t size) {
    size_t working_set = ASK(device, working_set);
    bool fits = working_set == 0 || ASK(device, allocated_size) + size <= working_set;
    return fits ? SEND(device, new_buffer, size, EBB_MTL_SHARED_AND_TRACKED) : NULL;
}

static ebb_status metal_allocate(const ebb_queue *queue, ebb_block *block) {
    AUTORELEASE_POOL;
    if (!(block->handle = new_buffer(queue->domain, block->size))) {
        ebb_metal_survey(true); /* Work on any queue may still hold buffers that were released. */
        block->handle = new_buffer(queue->domain, block->size);
    }
    if (!block->handle)
        return ebb_fail(EBB_ERROR_MEMORY, "the device is out of memory, with %s held",
                        ebb_bytes_text(ASK(queue->domain, allocated_size)).chars);
    block->host = ASK(block->handle, contents);
    ebb_status status = ebb_metal_add_to_barriers(queue, block->handle);
    if (status != EBB_OK)
        ASK(block->handle, release);
    return status;
}

/* A command buffer retains what it uses, so the open one must not lie about. */
static ebb_status metal_release(const ebb_queue *queue, const ebb_block *block) {
    ebb_metal_flush(queue);
    ebb_metal_remove_from_barriers(queue, block->handle);
    AUTORELEASE_POOL;
    ASK(block->handle, release);
    return EBB_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the table gives the type. */
static ebb_status metal_inspect(const ebb_queue *queue, ebb_block *block, size_t *start) {
    (void)start;
    AUTORELEASE_POOL;
    objc_id buffer = block->handle;
    if (!ebb_metal_are_same(ASK(buffer, device), queue->domain))
        return ebb_fail(EBB_ERROR_ARGUMENT, "the buffer belongs to another device");
    if (ASK(buffer, storage_mode) != EBB_MTL_STORAGE_SHARED ||
        ASK(buffer, tracking_mode) != EBB_MTL_HAZARDS_TRACKED)
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "the buffer must be shared with the host, and have its hazards tracked. "
                        "Make it with the default options");
    block->size = ASK(buffer, length);
    block->host = ASK(buffer, contents);
    return ebb_metal_add_wrapped_to_barriers(queue, buffer);
}

const ebb_backend ebb_metal_backend = {
    .name = "metal",
    .traits = EBB_TRAIT_DEFERS_RELEASE | EBB_TRAIT_SHARES_MEMORY,
    .open = ebb_metal_open,
    .describe = metal_describe,
    .open_queue = metal_open_queue,
    .close_queue = ebb_metal_close_queue,
    .expose = ebb_metal_expose,
    .finish = ebb_metal_finish,
    .collect_failure = ebb_metal_collect_failure,
    .allocate = metal_allocate,
    .release = metal_release,
    .inspect = metal_inspect,
    .copy = ebb_metal_copy,
    .fill = ebb_metal_fill,
    .record = ebb_metal_record,
    .await = ebb_metal_await,
    .query = ebb_metal_query,
    .drop_event = ebb_metal_drop_event,
    .dialect = &ebb_metal_dialect,
    .macro_value = ebb_metal_macro_value,
    .compile = ebb_metal_compile,
    .unload = ebb_metal_unload,
    .launch = ebb_metal_launch,
};
