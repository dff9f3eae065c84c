/* A *thread cache* keeps the pieces that its thread frees, and hands them out again, so that warm
 * threads share no cache line. A piece in it is *parked*: taken as far as its heap knows, and still
 * in the table, but not counted as used. Only the CPU's malloc family has thread caches.
 *
 * Each has a spin lock, since a thread that holds the cache's lock may empty any of them. On the
 * warm path the owner only tries that lock, and on failure goes to the cache.
 *
 * The peak is exact, though there is no shared counter. *Headroom* is how far the used bytes are
 * below the idle period's peak. It is spread over the cache and its thread caches:
 *
 *     used = period_peak - the cache's headroom - the sum of each thread cache's headroom
 *
 * A free adds to its thread's headroom, and an allocation subtracts from it. An allocation that
 * finds too little takes the cache's lock and gathers the others' headroom. Only if that is too
 * little as well does it raise the peak. */
#ifndef EBB_CACHE_THREAD_CACHE_H
#define EBB_CACHE_THREAD_CACHE_H

#include "cache/cache.h"

/* Bins 1 to 80 are for the small size classes. All large pieces share this bin, and serve only a
 * request of exactly their size. */
#define EBB_LARGE_BIN 81

typedef struct ebb_thread_cache {
    atomic_bool is_locked;
    bool is_stuck;      /* The last try to wait for it gave up. Under the cache's lock. */
    unsigned countdown; /* Hits until one must go to the cache, to poll the clock. */
    size_t headroom;
    size_t small_room; /* How many more bytes of small pieces may be parked. */
    size_t large_room; /* How many more large pieces may be parked. */
    ebb_piece *bins[EBB_LARGE_BIN + 1];
    struct ebb_thread_cache *next;
} ebb_thread_cache;

/* What one thread may park. Drain the thread caches after changing what these depend on. */

static inline bool ebb_may_park(const ebb_cache *cache) {
    return !cache->is_destroyed && cache->holder.frees_unseen;
}

static inline size_t ebb_most_parked_small_bytes(const ebb_cache *cache) {
    size_t share = cache->core.policy.idle_bytes / EBB_PARKED_SHARE_DIVISOR;
    return !ebb_may_park(cache) ? 0 : ebb_smaller(share, EBB_MAX_PARKED_SMALL_BYTES);
}

static inline size_t ebb_most_parked_large_pieces(const ebb_cache *cache) {
    bool has_cap = cache->core.policy.idle_bytes != EBB_NO_LIMIT;
    return !ebb_may_park(cache) || has_cap ? 0 : EBB_MAX_PARKED_LARGE_PIECES;
}

/* This thread's index in every cache's thread_caches. 0 until the thread's first miss. */
extern EBB_THREAD_LOCAL(unsigned) ebb_thread_number;

/* NULL if this thread has none in that cache yet. */
static inline ebb_thread_cache *ebb_own_thread_cache(ebb_cache *cache) {
    return atomic_load_explicit(&cache->thread_caches[EBB_OWN(ebb_thread_number)],
                                memory_order_acquire);
}

static inline bool ebb_thread_cache_try_lock(ebb_thread_cache *own) {
    return !atomic_exchange_explicit(&own->is_locked, true, memory_order_acquire);
}

static inline void ebb_thread_cache_unlock(ebb_thread_cache *own) {
    atomic_store_explicit(&own->is_locked, false, memory_order_release);
}

/* The bin for a request of 1 byte or more. Never 0. */
static inline size_t ebb_thread_bin(size_t bytes) {
    if (bytes <= EBB_KIB) /* The same result without counting bits, which is slow on some CPUs. */
        return (bytes + 63) / 64;
    return ebb_smaller(ebb_class_of(bytes - 1) + 1, EBB_LARGE_BIN);
}

static inline bool ebb_parked_suits(const ebb_piece *piece, size_t bytes, size_t alignment) {
    return piece->size == ebb_size_on_host(bytes) &&
           (alignment == 1 || (piece->address & (alignment - 1)) == 0);
}

/* These three need the thread cache's lock. */

/* Gives the pointer that points at a parked piece for that request, or at NULL if there is none. */
static inline ebb_piece **ebb_find_parked(ebb_thread_cache *own, size_t bytes, size_t alignment) {
    ebb_piece **slot = &own->bins[ebb_thread_bin(bytes)];
    while ((bytes > EBB_MAX_SMALL || alignment > 1) && *slot &&
           !ebb_parked_suits(*slot, bytes, alignment))
        slot = &(*slot)->next;
    return slot;
}

static inline void ebb_unpark(ebb_thread_cache *own, ebb_piece **slot) {
    ebb_piece *piece = *slot;
    *slot = piece->next;
    piece->is_parked = false;
    if (piece->thread_bin == EBB_LARGE_BIN)
        own->large_room++;
    else
        own->small_room += piece->size;
}

/* False if the thread cache is full, or may not have that piece. */
static inline bool ebb_park(ebb_thread_cache *own, ebb_piece *piece) {
    if (piece->thread_bin != EBB_LARGE_BIN && own->small_room >= piece->size)
        own->small_room -= piece->size;
    else if (piece->thread_bin == EBB_LARGE_BIN && own->large_room > 0 && !piece->is_unproven)
        own->large_room--;
    else
        return false;
    piece->is_parked = true;
    piece->next = own->bins[piece->thread_bin];
    own->bins[piece->thread_bin] = piece;
    return true;
}

/* The warm paths, which do not need the cache's lock. On a *miss* they give NULL or false, and the
 * caller must go to the cache. Bad arguments miss too, and are reported there. */

static inline void *ebb_thread_cache_malloc(ebb_cache *cache, size_t bytes, size_t alignment) {
    ebb_thread_cache *own =
        cache && bytes - 1 < EBB_INTERNAL_MAX_BYTES ? ebb_own_thread_cache(cache) : NULL;
    if (!own || !ebb_thread_cache_try_lock(own))
        return NULL;
    ebb_piece **slot = ebb_find_parked(own, bytes, alignment);
    ebb_piece *piece = *slot;
    void *memory = NULL;
    if (EBB_INTERNAL_LIKELY(piece && own->countdown > 0 && own->headroom >= piece->size)) {
        own->countdown--;
        own->headroom -= piece->size;
        ebb_unpark(own, slot);
        memory = (void *)atomic_load_explicit(&piece->address, memory_order_relaxed);
    }
    ebb_thread_cache_unlock(own);
    return memory;
}

static inline bool ebb_thread_cache_free(ebb_cache *cache, const void *memory) {
    ebb_thread_cache *own = cache && memory ? ebb_own_thread_cache(cache) : NULL;
    ebb_piece *piece = own ? ebb_table_find(&cache->table, memory, EBB_UNLOCKED_TABLE_STEPS) : NULL;
    if (!EBB_INTERNAL_LIKELY(piece && piece->thread_bin && !piece->is_parked &&
                             ebb_thread_cache_try_lock(own)))
        return false;
    bool is_parked = ebb_park(own, piece);
    if (is_parked)
        own->headroom += piece->size;
    ebb_thread_cache_unlock(own);
    return is_parked;
}

/* After a malloc missed. Makes the thread's cache if it has none, restarts its countdown, and gives
 * a parked piece if there is one: the miss may have been only for the countdown or the headroom. */
ebb_piece *ebb_thread_cache_retry(ebb_cache *cache, size_t bytes, size_t alignment);

/* After a free missed. Gives the thread's parked small pieces, or its large ones, back to their
 * heaps, so that its next free into that bin finds room. */
void ebb_thread_cache_make_room(ebb_cache *cache, size_t bin);

/* Gives every thread's parked pieces back to their heaps. */
void ebb_thread_caches_drain(ebb_cache *cache);

/* Makes the next malloc of each thread miss, and so poll the clock. */
void ebb_thread_caches_expire(ebb_cache *cache);

/* These pass over the ones that are stuck. */
void ebb_thread_caches_lock(ebb_cache *cache);
void ebb_thread_caches_unlock(ebb_cache *cache);

void ebb_thread_caches_destroy(ebb_cache *cache);

/* The used bytes, by the equation above. These serve a device's cache too. */

/* Counts bytes as used, and raises the peaks if need be. */
void ebb_cache_charge(ebb_cache *cache, size_t size);

/* Counts bytes as no longer used. */
static inline void ebb_cache_refund(ebb_cache *cache, size_t size) {
    cache->headroom += size;
}

size_t ebb_cache_used_bytes(ebb_cache *cache);

/* For a new idle period: sets period_peak to the used bytes, and so all headroom to 0. */
void ebb_cache_restart_period_peak(ebb_cache *cache);

#endif
