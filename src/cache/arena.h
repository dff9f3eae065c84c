/* An *arena* is the memory that a cache has on one stream. Within an arena, stream order makes
 * reuse safe, so a free needs no event. A segment moves to another arena only when it has no taken
 * piece, and the new stream first waits for the old one, by an event. On the CPU, where no work is
 * ever queued, one arena serves every stream.
 *
 * The *home* arena is that of the cache's own stream, which the cache keeps alive. Any other stream
 * is kept alive by whoever has a piece of its arena, and the arena closes when the stream ends. */
#ifndef EBB_CACHE_ARENA_H
#define EBB_CACHE_ARENA_H

#include "cache/cache.h"
#include "cache/heap.h"
#include "device/graphs.h"

typedef struct ebb_arena {
    ebb_per_stream on_stream; /* First, so that the core's list of these is the list of arenas. */
    ebb_per_stream **slot;    /* The pointer that points at it, in that list. */
    struct ebb_arena *next_in_bucket;
    ebb_heap heaps[EBB_HEAPS];
    ebb_piece *withheld;   /* Freed, but still taken, since a graph holds them. */
    uint64_t ended_graphs; /* The count of those, when the withheld pieces were last looked at. */
} ebb_arena;

static inline ebb_arena *ebb_home_arena(const ebb_cache *cache) {
    return (ebb_arena *)cache->core.home;
}

static inline ebb_arena *ebb_next_arena(const ebb_arena *arena) {
    return (ebb_arena *)arena->on_stream.next;
}

#define EBB_EACH_DONOR(heap, cache, role)                                                    \
    for (ebb_heap * (heap) = ebb_next_donor(&(cache)->donors[role], &(cache)->donors[role]); \
         (heap); (heap) = ebb_next_donor(&(cache)->donors[role], &(heap)->as_donor))

static inline ebb_arena *ebb_arena_of_piece(const ebb_piece *piece) {
    return piece->segment->heap->arena;
}

static inline ebb_stream *ebb_stream_of_piece(const ebb_piece *piece) {
    return piece->segment->block.stream;
}

/* Makes the stream's arena if it is new. The first one that is made is the home arena. */
ebb_status ebb_arena_find(ebb_cache *cache, ebb_stream *stream, ebb_arena **arena);

/* Moves to the arena's heap of that role a segment that has no taken piece and suits the
 * search. It comes from the home arena, or with `from_any` from any other. False if there is none.
 */
bool ebb_arena_adopt(ebb_cache *cache, ebb_arena *arena, ebb_heap_role role, ebb_search search,
                     bool from_any);

/* For a piece that is being freed. False, and does nothing, if no graph holds it. */
bool ebb_arena_withhold(ebb_piece *piece);

/* Gives the heaps the withheld pieces whose graphs have ended. */
void ebb_arena_end_withholding(ebb_arena *arena);

static inline bool ebb_piece_is_held_by_graph(const ebb_piece *piece) {
    return ebb_graphs_hold(&piece->segment->block, piece->offset, piece->size);
}

/* For a stream that is ending: moves its arena's segments to the home arena, or else releases them.
 * Fails if its quarantine had damage. */
ebb_status ebb_arena_close(ebb_cache *cache, const ebb_stream *stream);

/* A struct of all zeros, or NULL if the host is out of memory. */
ebb_segment *ebb_segment_make(ebb_cache *cache);

/* Keeps the struct of a segment that is in no heap, for reuse. idle.h says why it is not freed. */
void ebb_segment_retire(ebb_cache *cache, ebb_segment *segment);
void ebb_segments_free_retired(ebb_cache *cache);

/* Gives the block of a segment with no taken piece back to the device. */
ebb_status ebb_segment_release(ebb_cache *cache, ebb_segment *segment);

/* For a cache with no taken piece. Memory that the driver will not take back is lost. */
void ebb_arenas_destroy(ebb_cache *cache);

#endif
