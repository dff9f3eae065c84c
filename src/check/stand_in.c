#include "check/stand_in.h"

#include "os/heap.h"

static ebb_block empty_block_like(const ebb_array *array) {
    return ebb_block_empty(ebb_array_stream_of(array), array->internal_block->memory);
}

/* This memory is not counted on the stream, so that a program which checks the stream's statistics
 * also passes under ASan or Valgrind. */
void ebb_stand_in_from_malloc(ebb_stand_in *stand_in, ebb_array *array, size_t bytes) {
    ebb_block block = empty_block_like(array);
    size_t alignment =
        ebb_larger(ebb_internal_alignment(array->dtype), block.stream->device->facts.alignment);
    block.handle = block.host = ebb_aligned_malloc(alignment, bytes);
    if (!block.host)
        return;
    block.size = bytes;
    stand_in->from_malloc = block;
    ebb_array_place(array, &stand_in->from_malloc, 0);
}

void ebb_stand_in_guard(ebb_stand_in *stand_in, ebb_quarantine **quarantine, ebb_array *array,
                        size_t bytes, const char *site) {
    ebb_block empty_block = empty_block_like(array);
    if (!*quarantine)
        *quarantine = ebb_quarantine_create(&empty_block);
    if (*quarantine)
        stand_in->guarded = ebb_quarantine_take(*quarantine, array, bytes, site);
}

void ebb_stand_in_release(ebb_stand_in *stand_in, ebb_quarantine *quarantine,
                          const ebb_ending *ending) {
    if (stand_in->guarded)
        ebb_quarantine_admit(quarantine, stand_in->guarded, ending);
    if (stand_in->from_malloc.size > 0)
        ebb_aligned_free(stand_in->from_malloc.handle);
}
