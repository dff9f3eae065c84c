/* Blocks of memory from a back end, counted on their stream. */
#ifndef EBB_DEVICE_BLOCK_H
#define EBB_DEVICE_BLOCK_H

#include "device/stream.h"
#include "os/sizes.h"

/* A block of size 0, which needs no release. Where memory has addresses, the block's address is
 * not NULL, so that empty arrays can point at it. */
ebb_block ebb_block_empty(ebb_stream *stream, ebb_memory memory);

static inline ebb_place ebb_block_place(const ebb_block *block) {
    return (ebb_place){block->stream->device, block->memory};
}

/* The device's address of a byte of the block. The device must have EBB_TRAIT_ADDRESSES. */
static inline void *ebb_block_address(const ebb_block *block, size_t offset) {
    return (char *)block->handle + offset;
}

/* The block's address on the device if it has one, else its address on the host, else 0. */
static inline uintptr_t ebb_block_start(const ebb_block *block) {
    bool has_address = ebb_device_has(block->stream->device, EBB_TRAIT_ADDRESSES);
    return (uintptr_t)(has_address ? block->handle : block->host);
}

/* How many bytes to set aside so that `bytes` fit at that alignment. The offsets that allocators
 * hand out have only the device's alignment, so a greater one needs padding. */
static inline size_t ebb_block_room_for(const ebb_block *block, size_t bytes, size_t alignment) {
    size_t given = block->stream->device->facts.alignment;
    return bytes > 0 && alignment > given ? bytes + alignment - given : bytes;
}

/* Rounds an offset up until its address is aligned, or with no addresses the offset itself. */
static inline size_t ebb_block_align(const ebb_block *block, size_t offset, size_t alignment) {
    bool has_address = ebb_device_has(block->stream->device, EBB_TRAIT_ADDRESSES);
    size_t base = has_address ? (uintptr_t)block->handle : 0;
    return ebb_round_up(base + offset, alignment) - base;
}

/* The most bytes that one block can have, on this block's device and in its kind of memory. */
size_t ebb_block_max_size(const ebb_block *block);
ebb_status ebb_block_check_size(const ebb_block *block, size_t size);

/* Gives memory to an empty block, after the reclaimers have made way. If the device is full, calls
 * ebb_reclaim and tries again. */
ebb_status ebb_block_allocate(ebb_block *block, size_t size);

/* As ebb_block_allocate, for a size that is not 0, but does not reclaim. */
ebb_status ebb_block_allocate_once(ebb_block *block, size_t size);

/* The same, even during a capture. It is for memory in place of some that a graph holds, which no
 * warming up could have obtained. */
ebb_status ebb_block_allocate_for_graph(ebb_block *block, size_t size);

/* Whether the device's blocks can be made of pages, which are obtained and released one by one. */
static inline bool ebb_device_has_pages(const ebb_device *device) {
    return device->backend->allocate_pages != NULL;
}

/* Gives an empty block whole pages, on a device that has them. Does not reclaim. */
ebb_status ebb_block_allocate_pages(ebb_block *block, size_t size, bool may_grow);

/* A page in a block's span is *committed* (the block's size counts it), a *hole* (mapped, with no
 * memory under it), or *unmapped*. These calls change whole pages from one state to another. */

/* Unmapped to committed. Gives EBB_ERROR_UNAVAILABLE, with no message, if something else in the
 * process has taken the addresses. */
ebb_status ebb_block_map(ebb_block *block, size_t offset, size_t size);

/* Committed to unmapped, and a hole to unmapped. */
ebb_status ebb_block_unmap(ebb_block *block, size_t offset, size_t size);
ebb_status ebb_block_unmap_hole(const ebb_block *block, size_t offset, size_t size);

/* Committed to a hole, and back. */
ebb_status ebb_block_make_hole(ebb_block *block, size_t offset, size_t size);
void ebb_block_fill_hole(ebb_block *block, size_t size);

/* Makes a block of `new_size` bytes that has committed pages of another block from its second page
 * on. They become unmapped there, and the page after them must be committed. False if the system
 * cannot move them. */
bool ebb_block_move_pages(ebb_block *from, size_t offset, size_t size, ebb_block *made,
                          size_t new_size);

/* Moves a block to a stream of the same device and domain. Call ebb_stream_follow first. */
void ebb_block_hand_over(ebb_block *block, ebb_stream *stream);

/* Waits, if the back end needs that, so that blocks of the stream can be released. */
ebb_status ebb_block_prepare_release(ebb_stream *stream);

/* Leaves the block empty, or as it was on failure. A block of pages must have no holes, and its
 * committed pages must be its first. One that a graph holds goes to the driver after the graph. */
ebb_status ebb_block_release(ebb_block *block);

/* ebb_block_prepare_release, and then ebb_block_release. */
ebb_status ebb_block_free(ebb_block *block);

/* The same with no wait, on a device with graphs: the driver gets it after the stream's next wait.
 */
ebb_status ebb_block_free_later(ebb_block *block);

/* A *reclaimer* is a higher layer's hook for giving up idle memory when a device is full. */
typedef struct ebb_reclaimer {
    /* Optional. */
    void (*reclaim)(const ebb_device *device);
    /* Optional. ebb_block_allocate is about to add that many bytes to those that are held. */
    void (*make_way)(const ebb_block *block, size_t bytes);
    /* Optional. The stream is ending, and still works until this returns. */
    void (*forget)(ebb_stream *stream);
    struct ebb_reclaimer *next;
} ebb_reclaimer;

/* A reclaimer is never removed. Adding the same one again does nothing. */
void ebb_add_reclaimer(ebb_reclaimer *reclaimer);

/* Frees the stream's workspace, and calls every reclaimer for the stream's device. */
void ebb_reclaim(ebb_stream *stream);
void ebb_reclaimers_forget(ebb_stream *stream);

#endif
