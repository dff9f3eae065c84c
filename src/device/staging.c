#include "device/staging.h"

#include "base/error.h"
#include "device/block.h"

#include <stdlib.h>

/* The ring is filled one section at a time, and a section is reused once the device has read it. */
#define SECTIONS 4
#define SECTION_SIZE (4 * EBB_MAX_STAGED)

struct ebb_staging {
    ebb_block block;           /* Empty on a device that reads plain host memory without waiting. */
    void *last_read[SECTIONS]; /* Events, recorded on leaving each section. */
    size_t section;
    size_t filled;
    _Alignas(16) char plain[];
};

static ebb_status create(ebb_stream *stream) {
    bool can_pin = stream->device->facts.memories >> EBB_MEMORY_PINNED & 1;
    bool has_block = can_pin || ebb_device_has(stream->device, EBB_TRAIT_SHARES_MEMORY);
    size_t size = SECTIONS * SECTION_SIZE;
    struct ebb_staging *staging = malloc(sizeof *staging + (has_block ? 0 : size));
    if (!staging)
        return ebb_fail_host_memory();
    *staging = (struct ebb_staging){
        .block = ebb_block_empty(stream, can_pin ? EBB_MEMORY_PINNED : EBB_MEMORY_DEVICE)};
    ebb_status status = has_block ? ebb_block_allocate_once(&staging->block, size) : EBB_OK;
    if (status == EBB_OK)
        stream->staging = staging;
    else
        free(staging);
    return status;
}

static ebb_status enter_next_section(ebb_stream *stream, struct ebb_staging *staging) {
    const ebb_backend *backend = stream->device->backend;
    size_t next = (staging->section + 1) % SECTIONS;
    bool is_free = true;
    EBB_TRY(backend->record(&stream->queue, &staging->last_read[staging->section]));
    if (staging->last_read[next])
        EBB_TRY(backend->query(&stream->queue, staging->last_read[next], &is_free));
    if (!is_free)
        EBB_TRY(ebb_stream_finish(stream));
    staging->section = next;
    staging->filled = 0;
    return EBB_OK;
}

ebb_status ebb_staging_take(ebb_stream *stream, size_t bytes, ebb_slot *slot) {
    if (!stream->staging)
        EBB_TRY(create(stream));
    struct ebb_staging *staging = stream->staging;
    if (staging->filled + bytes > SECTION_SIZE)
        EBB_TRY(enter_next_section(stream, staging));
    slot->block = staging->block.size > 0 ? &staging->block : NULL;
    slot->offset = staging->section * SECTION_SIZE + staging->filled;
    slot->host = (slot->block ? slot->block->host : staging->plain) + slot->offset;
    staging->filled += ebb_round_up(bytes, 16);
    return EBB_OK;
}

void ebb_staging_destroy(ebb_stream *stream) {
    struct ebb_staging *staging = stream->staging;
    if (!staging)
        return;
    if (ebb_device_is_reachable(stream->device)) {
        /* If the device may still be reading the ring, a leak is the lesser harm. */
        ebb_status status = ebb_stream_finish(stream);
        if (status != EBB_OK && status != EBB_ERROR_DEVICE_LOST)
            return;
        for (size_t i = 0; i < SECTIONS; i++)
            if (staging->last_read[i])
                stream->device->backend->drop_event(&stream->queue, staging->last_read[i]);
    }
    ebb_block_release(&staging->block);
    free(staging);
}
