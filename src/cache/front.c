#include "cache/front.h"

#include "base/os.h"
#include "cache/heap.h"

#include <sched.h>
#include <stdlib.h>

#define EACH_FRONT(front, cache) \
    for (ebb_front * (front) = (cache)->first_front; (front); (front) = (front)->next)

/* Its holder needs only a few instructions, unless it has lost its processor. */
static void lock(ebb_front *front) {
    for (int tries = 0; !ebb_front_try_lock(front); tries++)
        if (tries > 64)
            sched_yield();
}

void ebb_fronts_lock(ebb_cache *cache) {
    EACH_FRONT (front, cache) {
        lock(front);
    }
}

void ebb_fronts_unlock(ebb_cache *cache) {
    EACH_FRONT (front, cache) {
        ebb_front_unlock(front);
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

static void empty_small_bins(ebb_cache *cache, ebb_front *front) {
    for (size_t bin = 0; front->small_room < EBB_MAX_PARKED_BYTES && bin < EBB_LARGE_BIN; bin++)
        empty_bin(cache, &front->bins[bin]);
    front->small_room = cache->is_destroyed ? 0 : EBB_MAX_PARKED_BYTES;
}

static void empty_large_bin(ebb_cache *cache, ebb_front *front) {
    empty_bin(cache, &front->bins[EBB_LARGE_BIN]);
    front->large_room = cache->is_destroyed ? 0 : EBB_MAX_PARKED_LARGE;
}

void ebb_fronts_drain(ebb_cache *cache) {
    EACH_FRONT (front, cache) {
        lock(front);
        empty_small_bins(cache, front);
        empty_large_bin(cache, front);
        ebb_front_unlock(front);
    }
}

/* NULL if the host is out of memory, which only makes this thread slower. */
static ebb_front *find_or_make_own(ebb_cache *cache) {
    static atomic_uint threads;
    if (ebb_this_user.front == 0)
        ebb_this_user.front = 1 + threads++ % EBB_FRONTS;
    ebb_front *front = ebb_own_front(cache);
    if (front || !(front = ebb_calloc_unshared(sizeof *front)))
        return front;
    empty_small_bins(cache, front);
    empty_large_bin(cache, front);
    front->next = cache->first_front;
    cache->fronts[ebb_this_user.front] = cache->first_front = front;
    return front;
}

ebb_piece *ebb_front_revisit(ebb_cache *cache, size_t bytes) {
    ebb_front *front = find_or_make_own(cache);
    if (!front)
        return NULL;
    lock(front);
    front->countdown = cache->policy.look_interval > 0 ? cache->policy.look_interval - 1 : 0;
    ebb_piece **link = ebb_front_search(front, bytes);
    ebb_piece *piece = *link;
    if (piece)
        ebb_front_unpark(front, link);
    /* Where a large piece goes must not depend on what happens to be parked. */
    if (!piece && bytes > EBB_MAX_ROUNDED) {
        empty_large_bin(cache, front);
        empty_small_bins(cache, front);
    }
    ebb_front_unlock(front);
    return piece;
}

void ebb_front_make_room(ebb_cache *cache, size_t bin) {
    ebb_front *front = find_or_make_own(cache);
    if (!front)
        return;
    lock(front);
    if (bin == EBB_LARGE_BIN)
        empty_large_bin(cache, front);
    else
        empty_small_bins(cache, front);
    ebb_front_unlock(front);
}

/* Leaves the other half, so that two threads do not take it from each other at every call. */
static void take_headroom(ebb_cache *cache, ebb_front *other, size_t lacking) {
    lock(other);
    size_t taken = ebb_smaller(other->headroom, ebb_larger(other->headroom / 2, lacking));
    other->headroom -= taken;
    cache->headroom += taken;
    ebb_front_unlock(other);
}

void ebb_fronts_charge(ebb_cache *cache, size_t size) {
    ebb_front *own = ebb_own_front(cache);
    if (own) {
        lock(own);
        cache->headroom += own->headroom;
    }
    for (ebb_front *other = cache->first_front; other && cache->headroom < size;
         other = other->next)
        if (other != own)
            take_headroom(cache, other, size - cache->headroom);
    size_t drawn = ebb_smaller(cache->headroom, size);
    cache->headroom -= drawn;
    cache->recent_peak += size - drawn;
    cache->peak = ebb_larger(cache->peak, cache->recent_peak);
    if (own) {
        own->headroom = cache->headroom;
        cache->headroom = 0;
        ebb_front_unlock(own);
    }
}

size_t ebb_fronts_used_bytes(ebb_cache *cache) {
    size_t used = cache->recent_peak - cache->headroom;
    ebb_fronts_lock(cache);
    EACH_FRONT (front, cache) {
        used -= front->headroom;
    }
    ebb_fronts_unlock(cache);
    return used;
}

void ebb_fronts_end_window(ebb_cache *cache) {
    ebb_fronts_lock(cache);
    EACH_FRONT (front, cache) {
        cache->headroom += front->headroom;
        front->headroom = 0;
    }
    ebb_fronts_unlock(cache);
    cache->recent_peak -= cache->headroom;
    cache->headroom = 0;
}

void ebb_fronts_hurry(ebb_cache *cache) {
    EACH_FRONT (front, cache) {
        lock(front);
        front->countdown = 0;
        ebb_front_unlock(front);
    }
}

void ebb_fronts_destroy(ebb_cache *cache) {
    for (size_t i = 0; i < EBB_COUNT_OF(cache->fronts); i++)
        free(atomic_exchange(&cache->fronts[i], NULL));
    cache->first_front = NULL;
}
