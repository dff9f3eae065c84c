/* For the cache of `ebbpool run`, which gives back idle memory as the rest of the process grows.
 * The process grows in ways that no call shows, such as the first write to a mapping. So growth is
 * read from the system's count of resident pages. Call these without the cache's lock. */
#ifndef EBB_CACHE_BALANCE_H
#define EBB_CACHE_BALANCE_H

#include "cache/cache.h"

/* The *rest* is the resident memory that is not the cache's. All zeros is the start. */
typedef struct {
    _Atomic double last_look; /* The others are under the cache's lock. */
    double last_reading;
    size_t sign_of_growth; /* By then: the process's faults, in bytes, + its peak. */
    bool has_measured;
    size_t resident;   /* Of the process, when the rest was last measured. */
    size_t usual_rest; /* Its low mark, which follows growth that was answered. */
    size_t made_way;   /* Since the rest last fell below that mark. */
    size_t earned_tolerance;
} ebb_balance;

/* Call now and then, as the program allocates. Unless it `is_urgent`, it only reads the clock if it
 * was called in the last few milliseconds. Gives whether the last call was long ago. */
bool ebb_cache_balance(ebb_cache *cache, ebb_balance *balance, bool is_urgent);

/* For when `ulimit -v` or `ulimit -d` may have changed. */
void ebb_cache_heed_limits(ebb_cache *cache);

/* For when the program maps that many bytes of its own: gives back as many idle pages. It does not
 * wait for the cache's lock or call the malloc family, so it suits a signal handler that has not
 * interrupted a call of the cache, and another allocator that holds its locks. */
void ebb_cache_make_way_for_mapping(ebb_cache *cache, size_t size);

/* For when the caller is about to sleep that long, or with EBB_NEVER until a signal. If it is the
 * program's only thread, and the cache will by then have been unused for an idle period, its idle
 * memory goes back now. It suits a signal handler in the same way. */
void ebb_cache_note_sleep(ebb_cache *cache, double seconds);

/* As ebb_cache_trim, but room for a request of `padding` bytes stays. It does nothing if the lock
 * is stuck. */
ebb_status ebb_cache_trim_down_to(ebb_cache *cache, size_t padding);

/* May be out of date. */
static inline size_t ebb_cache_held_without_lock(const ebb_cache *cache) {
    return atomic_load_explicit(&cache->core.budget.held_bytes, memory_order_relaxed);
}

#endif
