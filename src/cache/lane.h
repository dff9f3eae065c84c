/* A lane is the memory that a cache has on one stream. Within it, stream order makes reuse safe.
 * Only a block of which nothing is taken moves to another lane, whose stream first follows the old
 * one. On the CPU, where all work is done at once, one lane serves every stream. */
#ifndef EBB_CACHE_LANE_H
#define EBB_CACHE_LANE_H

#include "cache/cache.h"
#include "cache/heap.h"
#include "check/quarantine.h"

typedef enum {
    EBB_HEAP_GENERAL,
    EBB_HEAP_SMALL,    /* Keeps a few small survivors from tying up a large block. */
    EBB_HEAP_UNPOOLED, /* In mode off: one piece for each block, and none is reused. */
    EBB_HEAPS
} ebb_heap_role;

typedef struct ebb_lane {
    struct ebb_lane *next;
    ebb_block nothing; /* Tells the stream, which whoever takes a piece keeps from ending. */
    ebb_quarantine *quarantine; /* NULL until something is guarded. */
    ebb_heap heaps[EBB_HEAPS];
} ebb_lane;

static inline ebb_stream *ebb_stream_of_piece(const ebb_piece *piece) {
    return piece->segment->block.stream;
}

/* Makes the lane if it is new. The first is the cache's home. */
ebb_status ebb_lane_find(ebb_cache *cache, ebb_stream *stream, ebb_lane **lane);

/* Moves the smallest idle block of at least that size, if there is one, from the home lane or from
 * any. */
bool ebb_lane_adopt(ebb_cache *cache, ebb_lane *lane, ebb_heap_role role, size_t size,
                    bool from_any);

/* For a stream that is ending: its blocks go to the home lane. Fails if damage was found. */
ebb_status ebb_lane_close(ebb_cache *cache, const ebb_stream *stream);

/* Gives a block of which nothing is taken back to the device. */
ebb_status ebb_segment_release(ebb_cache *cache, ebb_segment *segment);

/* Whether it holds anything back in mode check, and that can be looked at now. */
bool ebb_lane_may_inspect(const ebb_lane *lane);

/* Inspects and frees all that mode check holds back. */
void ebb_lanes_flush(ebb_cache *cache);

/* Fails with the first damage that has not been reported. */
ebb_status ebb_lanes_report(ebb_cache *cache);

/* Nothing is taken. Memory that the driver will not take back is lost. */
void ebb_lanes_destroy(ebb_cache *cache);

#endif
