/* Blocks of memory from a back end, counted on their stream. */
#ifndef EBB_DEVICE_BLOCK_H
#define EBB_DEVICE_BLOCK_H

#include "base/sizes.h"
#include "device/stream.h"

/* A block of size 0, which needs no release. Where memory has addresses, it has one that is not
 * NULL, for empty arrays to point at. */
ebb_block ebb_block_empty(ebb_stream *stream, ebb_memory memory);

static inline ebb_place ebb_block_place(const ebb_block *block) {
    return (ebb_place){block->stream->device, block->memory};
}

/* The address of a byte on the device, for one with EBB_TRAIT_ADDRESSES. */
static inline void *ebb_block_address(const ebb_block *block, size_t offset) {
    return (char *)block->handle + offset;
}

/* What a pointer to the block's first byte holds: its address, or else the host's. 0 if neither. */
static inline uintptr_t ebb_block_start(const ebb_block *block) {
    bool has_address = ebb_device_has(block->stream->device, EBB_TRAIT_ADDRESSES);
    return (uintptr_t)(has_address ? block->handle : block->host);
}

/* The room in which that many bytes can be aligned, wherever it starts: offsets that the library
 * hands out have only the device's alignment. */
static inline size_t ebb_block_room_for(const ebb_block *block, size_t bytes, size_t alignment) {
    size_t given = block->stream->device->facts.alignment;
    return bytes > 0 && alignment > given ? bytes + alignment - given : bytes;
}

/* The first offset from this one on that is aligned. Without addresses, only offsets can be. */
static inline size_t ebb_block_align(const ebb_block *block, size_t offset, size_t alignment) {
    bool has_address = ebb_device_has(block->stream->device, EBB_TRAIT_ADDRESSES);
    size_t base = has_address ? (uintptr_t)block->handle : 0;
    return ebb_round_up(base + offset, alignment) - base;
}

/* The most that one block of this kind can hold. */
size_t ebb_block_max_size(const ebb_block *block);
ebb_status ebb_block_check_size(const ebb_block *block, size_t size);

/* Gives an empty block memory. If the device is out of it, asks the reclaimers and tries again. */
ebb_status ebb_block_allocate(ebb_block *block, size_t size);

/* The same, for a size that is not 0, without asking. */
ebb_status ebb_block_allocate_once(ebb_block *block, size_t size);

/* Makes a block that size, in place or from empty, with room to grow where the back end offers it.
 * The size is then in whole pages. The reclaimers are not asked. */
ebb_status ebb_block_resize(ebb_block *block, size_t size);

/* For whole pages anywhere in a block's room to grow. Its size is then the sum of what is
 * committed. */
ebb_status ebb_block_commit(ebb_block *block, size_t offset, size_t size);
ebb_status ebb_block_decommit(ebb_block *block, size_t offset, size_t size);

/* Moves a block to another stream of its device and domain, which has followed its own. */
void ebb_block_hand_over(ebb_block *block, ebb_stream *stream);

/* Waits, if the back end needs that, so that blocks of the stream can be released. */
ebb_status ebb_block_prepare_release(ebb_stream *stream);

/* Leaves the block empty, or as it was on failure. */
ebb_status ebb_block_release(ebb_block *block);

/* Those two in one. */
ebb_status ebb_block_free(ebb_block *block);

/* A layer above that can give up idle memory when a device runs out. */
typedef struct ebb_reclaimer {
    void (*reclaim)(const ebb_device *device);
    /* Optional. The stream is ending, and still works until this returns. */
    void (*forget)(ebb_stream *stream);
    struct ebb_reclaimer *next;
} ebb_reclaimer;

/* For ever. Adding one again does nothing. */
void ebb_add_reclaimer(ebb_reclaimer *reclaimer);

/* Frees the stream's workspace, and what the reclaimers can on its device. */
void ebb_reclaim(ebb_stream *stream);
void ebb_reclaimers_forget(ebb_stream *stream);

#endif
