/* The inside of a cache. docs/architecture.md has a diagram and the glossary.
 *
 * A cache has an *arena* for each stream. An arena's *heaps* cut blocks into *pieces*, and each
 * allocation takes one piece. On the CPU, each thread also has a *thread cache* of the pieces that
 * it freed last, which it reuses without the cache's lock.
 *
 * An allocation looks in its thread cache (thread_cache.h). On a miss it takes the lock
 * (allocation.c), and looks in the heaps, and only then obtains memory (growth.h).
 *
 * Every call in this folder needs the cache's lock, unless its comment says otherwise. Each file
 * calls only those before it:
 *
 *     registry, piece, table, heap, thread_cache, commit, arena, idle, newcomers, retention,
 *     growth, move, lock, allocation, visits, then balance, cache, cached, census, control and
 *     malloc, then hooks, then mixed. */
#ifndef EBB_CACHE_CACHE_H
#define EBB_CACHE_CACHE_H

#include "allocator/holder.h"
#include "base/spares.h"
#include "cache/heap.h"
#include "cache/table.h"

#include <ebbpool/cache.h>

/* See retention.h. */
typedef struct {
    bool is_frugal;
    bool may_have_spare_room;
    size_t given_back;       /* And not needed again since. */
    size_t earned;           /* Given back, and then needed again. */
    size_t taken_since_fork; /* From the heaps, and at most the held bytes. */
    size_t under_limits;     /* The idle bytes that `ulimit -v` leaves room for, or EBB_NO_LIMIT. */
    /* Of those under EBB_LEAST_UNMAPPED_GAP, for `ebbpool run`. It may be read without the lock. */
    atomic_size_t largest_modest_free;
    /* The pieces that may keep their room as they shrink. A freed piece leaves its place vacant. */
    const ebb_piece *swinging[EBB_MOST_SWINGING];
} ebb_retention;

/* See newcomers.h. */
typedef struct {
    char *start;
    size_t size;
} ebb_newcomer;

typedef struct {
    size_t count;      /* Of all that there have been. */
    size_t cost;       /* What they may have cost, in bytes of page faults. */
    size_t judged;     /* How many have been looked at, or passed over. */
    size_t distrusted; /* How many more start with no resident pages. */
    ebb_newcomer recent[EBB_RECENT_NEWCOMERS]; /* A ring. */
} ebb_newcomers;

struct ebb_cache { /* NOLINT(*.Padding): what the warm path reads comes first. */
    /* Indexed by ebb_thread_number. The first, for threads with no number yet, stays NULL. */
    _Atomic(struct ebb_thread_cache *) thread_caches[1 + EBB_MAX_THREAD_CACHES];
    ebb_table table;

    /* These may be read without the lock. */
    const ebb_device *device;
    ebb_memory memory;
    ebb_cache *next_made; /* These five are for registry.h. */
    ebb_cache *next_global;
    ebb_spare spare;
    unsigned fork_depth; /* Of the process in which it became spare. */
    atomic_bool is_spare;
    atomic_bool is_global;

    /* For `ebbpool run`. If this is set, no call waits for a lock that is stuck (see
     * os/patience.h). It fails with EBB_ERROR_UNAVAILABLE instead, or if it is a free, gives the
     * memory to this. */
    void (*postpone_free)(void *memory);
    atomic_bool is_stuck;

    ebb_mutex lock;
    ebb_core core; /* Its `home` heads the list of arenas, and is NULL once the cache has ended. */
    bool is_destroyed; /* By the user. It ends when it has no users left. */
    size_t users; /* Pieces that are taken + cached blocks that are open + reclaims under way. */
    ebb_stock stock;
    ebb_segment *retired_segments; /* See ebb_segment_retire. */
    ebb_ring donors[EBB_HEAPS];
    /* A hash table from streams to the arenas other than the home. It has no fewer buckets than
     * arenas. */
    struct ebb_arena **arena_buckets;
    size_t arena_bucket_count;
    size_t arena_count;
    struct ebb_thread_cache *first_thread_cache;

    /* used = period_peak - headroom - the sum of each thread cache's headroom. */
    size_t headroom;
    size_t period_peak; /* The most bytes used in this idle period. */
    size_t peak;        /* The most bytes used ever. */
    size_t served_peak; /* The highest period_peak since memory was last released as unneeded. */
    unsigned costly_detours; /* See tuning.h. */
    ebb_retention retention;
    ebb_newcomers newcomers;

    ebb_holder holder; /* The rest is for idle.c and visits.c. */
    /* Polls and the timer both restart period_peak. These keep what each has yet to see of it. */
    size_t peak_before_poll;
    size_t peak_before_tick;
    double poll_seen; /* The policy's last_poll, at the timer's last tick. */
    bool visitor_held_a_lock;
    size_t peak_at_loss; /* The peak when memory was last taken. */
};

static inline bool ebb_cache_is_on_host(const ebb_cache *cache) {
    return ebb_device_has(cache->device, EBB_TRAIT_HOST);
}

/* Whether its blocks are made of pages, which can be committed and decommitted one by one. */
static inline bool ebb_cache_grows_in_place(const ebb_cache *cache) {
    return ebb_device_has_pages(cache->device);
}

static inline ebb_summary ebb_cache_summary(ebb_cache *cache) {
    return ebb_core_summary(&cache->core, cache->peak);
}

#endif
