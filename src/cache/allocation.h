/* Allocating and freeing under the cache's lock, in any mode. The malloc family comes here when its
 * thread cache misses, and the arrays of cached blocks always do. */
#ifndef EBB_CACHE_ALLOCATION_H
#define EBB_CACHE_ALLOCATION_H

#include "array/owned.h"
#include "cache/arena.h"

/* A request for memory, and its result. */
typedef struct {
    ebb_stream *stream; /* NULL for the cache's own. */
    size_t bytes;       /* At least 1. */
    size_t alignment;
    const char *site;
    bool is_growing; /* These two are for a realloc. See ebb_allocation_plan_move. */
    size_t spare;

    /* For an array of a cached block, whose owner joins the list, under the lock. All three are
     * NULL for the malloc family, whose piece goes in the table instead. */
    const ebb_array *shape;
    ebb_owner *owner;
    ebb_owner **owner_list;

    ebb_piece *piece;
    ebb_block block; /* A copy of the piece's block, or of its stand-in's. */
    size_t offset;
    size_t dirty_bytes; /* Past this many bytes, the memory is known to be zero. */
    bool may_lend;
} ebb_allocation;

/* Call without the lock, once the new memory is zero if it must be. */
static inline void ebb_allocation_lend(const ebb_allocation *allocation) {
    if (allocation->may_lend)
        ebb_lend(allocation->block.host + allocation->offset, allocation->bytes);
}

/* Call without the lock. If the device is out of memory, has the other allocators on it release
 * their idle memory, and tries once more. */
ebb_status ebb_allocation_make(ebb_cache *cache, ebb_allocation *allocation);

/* Always frees the piece. Fails if it found damage, to this allocation or an earlier one. */
ebb_status ebb_allocation_free(ebb_cache *cache, ebb_piece *piece, const ebb_ending *ending);

/* What a realloc of that piece asks for, if it cannot stay where it is. */
ebb_allocation ebb_allocation_plan_move(const ebb_cache *cache, const ebb_piece *piece,
                                        size_t bytes);

/* Changes the size of an allocation of the malloc family, in place or by moving its pages, and
 * gives its address. The piece may then be another. NULL if the caller must allocate and copy.
 * The last try releases idle memory first, and takes no slack and no spare room. */
void *ebb_allocation_resize(ebb_cache *cache, ebb_piece *piece, const ebb_allocation *plan,
                            bool is_last_try);

#endif
