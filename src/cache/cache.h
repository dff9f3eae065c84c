/* The inside of a cache.
 *
 * Each stream has a lane, whose heaps cut blocks into pieces. The supply fills and empties the
 * heaps, and loans hand their pieces out. On the CPU, each thread's front reuses what it freed last
 * without the cache's lock. Every call in this folder needs that lock, unless it says otherwise. */
#ifndef EBB_CACHE_CACHE_H
#define EBB_CACHE_CACHE_H

#include "allocator/report.h"
#include "cache/table.h"

#include <ebbpool/cache.h>

#define EBB_FRONTS 64

/* Never freed, but reused for the same device, so that a call on one that has ended can say so. */
struct ebb_cache { /* NOLINT(*.Padding): what the warm path reads comes first. */
    _Atomic(struct ebb_front *) fronts[1 + EBB_FRONTS]; /* By thread. The first stays NULL. */
    ebb_table table;

    const ebb_device *device;
    ebb_cache *next_made;
    atomic_bool is_spare;
    atomic_bool is_global;
    pthread_mutex_t lock;

    struct ebb_lane *home; /* The own stream's, which leads the list. NULL once it has ended. */
    ebb_memory memory;
    ebb_policy policy;
    bool is_destroyed;
    size_t users; /* Pieces that are taken, and cached blocks that are open. */
    ebb_stock stock;
    struct ebb_front *first_front;
    ebb_tracker *tracker; /* NULL until something is tracked. */

    size_t limit;
    size_t held_bytes;
    uint64_t allocations;
    size_t peak;
    size_t served_peak; /* The highest since memory last went back for being unused. */
    size_t recent_peak; /* In this idle window. */
    size_t headroom;    /* With that of the fronts, how far the used bytes are below the last. */
};

typedef struct {
    unsigned front; /* Where each cache has this thread's front. Threads beyond EBB_FRONTS share. */
    bool is_inside; /* It holds a cache's lock. */
} ebb_cache_user;

extern EBB_THREAD_LOCAL ebb_cache_user ebb_this_user;

/* Takes the lock. Fails, and does not, for NULL, for a cache that has ended, and for a device's in
 * a forked child. */
ebb_status ebb_cache_enter(ebb_cache *cache);

/* A destroyed cache ends here if nothing uses it. */
void ebb_cache_leave(ebb_cache *cache);

/* Whether it is a device's, in a forked child. Freeing its memory there does nothing. No lock. */
bool ebb_cache_is_inherited(const ebb_cache *cache);

/* Returns the status. A failure gets "cannot <verb> the cache on <device>" before it. No lock. */
ebb_status ebb_cache_conclude(ebb_status status, const char *verb, const ebb_cache *cache);

ebb_summary ebb_cache_summary(ebb_cache *cache);

#endif
