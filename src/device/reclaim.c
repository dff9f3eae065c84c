/* Finding memory before a block is made, and when a device is full. */
#include "device/block.h"
#include "device/workspace.h"

static _Atomic(ebb_reclaimer *) reclaimers;

void ebb_add_reclaimer(ebb_reclaimer *reclaimer) {
    ebb_lock(EBB_LOCK_LISTS);
    const ebb_reclaimer *known = reclaimers;
    while (known && known != reclaimer)
        known = known->next;
    if (!known) {
        reclaimer->next = reclaimers;
        reclaimers = reclaimer;
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

void ebb_reclaim(ebb_stream *stream) {
    ebb_workspace_trim(stream, 0);
    for (const ebb_reclaimer *reclaimer = reclaimers; reclaimer; reclaimer = reclaimer->next)
        if (reclaimer->reclaim)
            reclaimer->reclaim(stream->device);
    if (ebb_device_has(stream->device, EBB_TRAIT_DEFERS_RELEASE))
        ebb_stream_finish(stream); /* Only now is released memory really free. */
}

void ebb_reclaimers_forget(ebb_stream *stream) {
    for (const ebb_reclaimer *reclaimer = reclaimers; reclaimer; reclaimer = reclaimer->next)
        if (reclaimer->forget)
            reclaimer->forget(stream);
}

/* Small blocks come and go often, so only the whole MiB that their stream gains are announced. */
static void make_way(const ebb_block *block, size_t size) {
    const size_t gained = ebb_round_down(block->stream->held_bytes % EBB_MIB + size, EBB_MIB);
    for (const ebb_reclaimer *each = reclaimers; each && gained > 0; each = each->next)
        if (each->make_way)
            each->make_way(block, gained);
}

ebb_status ebb_block_allocate(ebb_block *block, size_t size) {
    if (size == 0)
        return EBB_OK;
    EBB_TRY(ebb_block_check_size(block, size));
    make_way(block, size);
    ebb_status status = ebb_block_allocate_once(block, size);
    if (status != EBB_ERROR_MEMORY)
        return status;
    ebb_reclaim(block->stream);
    return ebb_block_allocate_once(block, size);
}
