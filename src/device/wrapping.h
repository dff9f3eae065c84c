/* A stream's *wrapping* is what its wrapped arrays point at: one lifetime, and blocks that own no
 * memory. Where memory has addresses, one block for each kind of memory covers them all. Elsewhere
 * each buffer gets a block when it is first wrapped. */
#ifndef EBB_DEVICE_WRAPPING_H
#define EBB_DEVICE_WRAPPING_H

#include "device/place.h"

#include <stdatomic.h>

typedef struct {
    atomic_uint memories; /* Bit m is set once the ebb_memory m has been wrapped. */
    ebb_block by_memory[EBB_MEMORY_MANAGED + 1];
    void *by_buffer;                /* A tree for tsearch, under the stream's lock. */
    ebb_internal_lifetime lifetime; /* Last, since it alone is kept when a stream is reused. */
} ebb_wrapping;

static inline bool ebb_has_wrapped(const ebb_wrapping *wrapping, ebb_memory memory) {
    return wrapping->memories >> memory & 1;
}

/* For a stream that is opening. */
void ebb_wrapping_start(ebb_stream *stream);

/* Ends the stream's wrapped arrays. */
void ebb_wrapping_end(ebb_stream *stream);

/* The block that covers every address. On a device without addresses it is an empty block. */
static inline ebb_block *ebb_wrapping_of_addresses(ebb_wrapping *wrapping, ebb_memory memory) {
    if (!ebb_has_wrapped(wrapping, memory))
        wrapping->memories |= 1U << memory;
    return &wrapping->by_memory[memory];
}

/* Gives the block for `bytes` of a buffer from `*offset` on, and makes that offset the block's. No
 * bytes need no buffer. */
ebb_status ebb_wrapping_find(ebb_stream *stream, ebb_memory memory, const void *buffer,
                             size_t *offset, size_t bytes, ebb_block **block);

#endif
