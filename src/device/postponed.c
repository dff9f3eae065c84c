#include "device/postponed.h"

#include "device/graphs.h"
#include "device/host_share.h"

#include <stdlib.h>

typedef struct postponed {
    struct postponed *next;
    ebb_block block; /* Its stream is NULL once no queued work can use it. */
    const ebb_device *device;
    uint64_t earlier_waits; /* Of that stream. They may have begun before the block's last use. */
} postponed;

static _Atomic(postponed *) blocks; /* Changed under EBB_LOCK_LISTS. */

static void put(postponed *one) {
    ebb_lock(EBB_LOCK_LISTS);
    one->next = blocks;
    blocks = one;
    ebb_unlock(EBB_LOCK_LISTS);
}

ebb_status ebb_postpone(const ebb_block *block, bool is_idle) {
    postponed *added = malloc(sizeof *added);
    if (!added)
        return ebb_fail_host_memory();
    *added = (postponed){NULL, *block, block->stream->device, block->stream->waits};
    added->block.stream = is_idle ? NULL : block->stream;
    put(added);
    return EBB_OK;
}

bool ebb_postponed_awaits(const ebb_stream *stream) {
    ebb_lock(EBB_LOCK_LISTS);
    const postponed *each = blocks;
    while (each && each->block.stream != stream)
        each = each->next;
    ebb_unlock(EBB_LOCK_LISTS);
    return each != NULL;
}

void ebb_postponed_note_wait(const ebb_stream *stream, uint64_t wait) {
    if (!blocks)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    for (postponed *each = blocks; each; each = each->next)
        if (each->block.stream == stream && each->earlier_waits < wait)
            each->block.stream = NULL;
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_postponed_release();
}

/* Takes the blocks that no queued work can use off the list. */
static postponed *take_idle(void) {
    postponed *idle = NULL;
    postponed *busy = NULL;
    ebb_lock(EBB_LOCK_LISTS);
    for (postponed *each = blocks, *next; each; each = next) {
        postponed **list = each->block.stream ? &busy : &idle;
        next = each->next;
        each->next = *list;
        *list = each;
    }
    blocks = busy;
    ebb_unlock(EBB_LOCK_LISTS);
    return idle;
}

/* Memory that the driver will not take back is lost. */
static void release(postponed *one) {
    const ebb_block *block = &one->block;
    one->device->backend->release(&(ebb_queue){.device = one->device->number}, block);
    ebb_host_share_give_back((ebb_place){one->device, block->memory}, block->size);
    free(one);
}

void ebb_postponed_release(void) {
    for (postponed *each = blocks ? take_idle() : NULL, *next; each; each = next) {
        next = each->next;
        if (ebb_device_is_reachable(each->device) &&
            ebb_graphs_held_bytes(&each->block, 0, each->block.size, 0) == 0)
            release(each);
        else
            put(each);
    }
}
