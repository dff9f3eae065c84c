#include "cache/thread_cache.h"

#include "cache/heap.h"
#include "os/heap.h"
#include "os/patience.h"
#include "os/system.h"

#include <stdlib.h>

/* A holder keeps the lock for a few instructions. After this many tries it has most likely lost its
 * processor. */
#define SPINS_BEFORE_YIELDING 64

#define FOR_THREAD_CACHES(each, cache) \
    for (ebb_thread_cache * (each) = (cache)->first_thread_cache; (each); (each) = (each)->next)

EBB_THREAD_STORAGE __typeof__(ebb_thread_number) ebb_thread_number;

__attribute__((noinline)) static bool wait_for(const ebb_cache *cache, ebb_thread_cache *any) {
    for (int tries = 0; tries < SPINS_BEFORE_YIELDING; tries++)
        if (ebb_thread_cache_try_lock(any))
            return true;
    const int64_t end =
        cache->postpone_free ? ebb_os_nanoseconds() + EBB_PATIENCE_NANOSECONDS : INT64_MAX;
    for (; ebb_os_nanoseconds() < end; ebb_yield())
        if (ebb_thread_cache_try_lock(any))
            return true;
    return false;
}

/* False if it is stuck. Its pieces and its headroom then stay where they are. */
static bool lock(const ebb_cache *cache, ebb_thread_cache *any) {
    any->is_stuck = !ebb_thread_cache_try_lock(any) && (any->is_stuck || !wait_for(cache, any));
    return !any->is_stuck;
}

void ebb_thread_caches_lock(ebb_cache *cache) {
    FOR_THREAD_CACHES (each, cache) {
        lock(cache, each);
    }
}

void ebb_thread_caches_unlock(ebb_cache *cache) {
    FOR_THREAD_CACHES (each, cache) {
        if (!each->is_stuck)
            ebb_thread_cache_unlock(each);
    }
}

static void empty_bin(ebb_cache *cache, ebb_piece **bin) {
    while (*bin) {
        ebb_piece *piece = *bin;
        *bin = piece->next;
        piece->is_parked = false;
        ebb_table_remove(&cache->table, piece);
        ebb_heap_give_back(piece);
        cache->users--;
    }
}

static void empty_small_bins(ebb_cache *cache, ebb_thread_cache *any) {
    for (size_t bin = 0; any->small_room < EBB_MAX_PARKED_SMALL_BYTES && bin < EBB_LARGE_BIN; bin++)
        empty_bin(cache, &any->bins[bin]);
    any->small_room = ebb_most_parked_small_bytes(cache);
}

static void empty_large_bin(ebb_cache *cache, ebb_thread_cache *any) {
    empty_bin(cache, &any->bins[EBB_LARGE_BIN]);
    any->large_room = ebb_most_parked_large_pieces(cache);
}

void ebb_thread_caches_drain(ebb_cache *cache) {
    FOR_THREAD_CACHES (each, cache) {
        if (!lock(cache, each))
            continue;
        empty_small_bins(cache, each);
        empty_large_bin(cache, each);
        ebb_thread_cache_unlock(each);
    }
}

/* NULL if the host is out of memory, which only makes this thread slower. */
static ebb_thread_cache *find_or_make_own(ebb_cache *cache) {
    static atomic_uint threads;
    if (EBB_OWN(ebb_thread_number) == 0)
        EBB_OWN(ebb_thread_number) = 1 + threads++ % EBB_MAX_THREAD_CACHES;
    ebb_thread_cache *own = ebb_own_thread_cache(cache);
    if (own || !(own = ebb_calloc_unshared(sizeof *own)))
        return own;
    empty_small_bins(cache, own); /* These set the room. */
    empty_large_bin(cache, own);
    own->next = cache->first_thread_cache;
    cache->thread_caches[EBB_OWN(ebb_thread_number)] = cache->first_thread_cache = own;
    return own;
}

ebb_piece *ebb_thread_cache_retry(ebb_cache *cache, size_t bytes, size_t alignment) {
    ebb_thread_cache *own = find_or_make_own(cache);
    if (!own || !lock(cache, own))
        return NULL;
    unsigned interval = cache->core.policy.poll_interval;
    own->countdown = interval > 0 ? interval - 1 : 0;
    ebb_piece **slot = ebb_find_parked(own, bytes, alignment);
    ebb_piece *piece = *slot;
    if (piece)
        ebb_unpark(own, slot);
    /* Parked pieces keep idle ones from merging. Where the heap puts a large piece must not depend
     * on what happens to be parked, or a repeated program would not repeat its layout. */
    if (!piece && bytes > EBB_MAX_SMALL) {
        empty_large_bin(cache, own);
        empty_small_bins(cache, own);
    }
    ebb_thread_cache_unlock(own);
    return piece;
}

void ebb_thread_cache_make_room(ebb_cache *cache, size_t bin) {
    ebb_thread_cache *own = find_or_make_own(cache);
    if (!own || !lock(cache, own))
        return;
    if (bin == EBB_LARGE_BIN)
        empty_large_bin(cache, own);
    else
        empty_small_bins(cache, own);
    ebb_thread_cache_unlock(own);
}

void ebb_thread_caches_expire(ebb_cache *cache) {
    FOR_THREAD_CACHES (each, cache) {
        if (!lock(cache, each))
            continue;
        each->countdown = 0;
        ebb_thread_cache_unlock(each);
    }
}

void ebb_thread_caches_destroy(ebb_cache *cache) {
    for (size_t i = 0; i < EBB_COUNT_OF(cache->thread_caches); i++)
        ebb_aligned_free(atomic_exchange(&cache->thread_caches[i], NULL));
    cache->first_thread_cache = NULL;
}

/* Moves half of another thread's headroom to the cache, or more if more is lacking. Taking it all
 * would make two threads take it from each other at every call. */
static void gather_headroom(ebb_cache *cache, ebb_thread_cache *other, size_t lacking) {
    if (!lock(cache, other))
        return;
    size_t moved = ebb_smaller(other->headroom, ebb_larger(other->headroom / 2, lacking));
    other->headroom -= moved;
    cache->headroom += moved;
    ebb_thread_cache_unlock(other);
}

/* The headroom that is left over goes to this thread, for its next hits. */
void ebb_cache_charge(ebb_cache *cache, size_t size) {
    ebb_thread_cache *own = ebb_own_thread_cache(cache);
    if (own && !lock(cache, own))
        own = NULL;
    if (own)
        cache->headroom += own->headroom;
    for (ebb_thread_cache *other = cache->first_thread_cache; other && cache->headroom < size;
         other = other->next)
        if (other != own)
            gather_headroom(cache, other, size - cache->headroom);
    size_t covered = ebb_smaller(cache->headroom, size);
    cache->headroom -= covered;
    cache->period_peak += size - covered;
    cache->peak = ebb_larger(cache->peak, cache->period_peak);
    if (own) {
        own->headroom = cache->headroom;
        cache->headroom = 0;
        ebb_thread_cache_unlock(own);
    }
}

size_t ebb_cache_used_bytes(ebb_cache *cache) {
    size_t used = cache->period_peak - cache->headroom;
    ebb_thread_caches_lock(cache);
    FOR_THREAD_CACHES (each, cache) {
        used -= each->headroom;
    }
    ebb_thread_caches_unlock(cache);
    return used;
}

void ebb_cache_restart_period_peak(ebb_cache *cache) {
    ebb_thread_caches_lock(cache);
    FOR_THREAD_CACHES (each, cache) {
        if (each->is_stuck)
            continue;
        cache->headroom += each->headroom;
        each->headroom = 0;
    }
    ebb_thread_caches_unlock(cache);
    cache->period_peak -= cache->headroom;
    cache->headroom = 0;
}
