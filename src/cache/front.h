/* A thread's front parks the pieces that it frees, and hands them out again, so that threads share
 * no cache line while they are warm. It has a lock of its own, which its thread only ever tries.
 *
 * The peak is exact with no shared counter. What lies between the used bytes and the peak is
 * headroom. A free adds to its front's, an allocation draws on it, and only one that finds too
 * little in the whole cache raises the peak. */
#ifndef EBB_CACHE_FRONT_H
#define EBB_CACHE_FRONT_H

#include "cache/cache.h"

/* Rounded sizes have a bin for each class. All others share the next, and must match exactly. */
#define EBB_LARGE_BIN 81
#define EBB_MAX_PARKED_BYTES (2 * EBB_MIB)
#define EBB_MAX_PARKED_LARGE 8

typedef struct ebb_front {
    atomic_bool is_locked;
    unsigned countdown; /* Allocations until the cache looks at the clock. */
    size_t headroom;
    size_t small_room; /* In bytes. */
    size_t large_room; /* In pieces. */
    ebb_piece *bins[EBB_LARGE_BIN + 1];
    struct ebb_front *next;
} ebb_front;

static inline ebb_front *ebb_own_front(ebb_cache *cache) {
    return atomic_load_explicit(&cache->fronts[ebb_this_user.front], memory_order_acquire);
}

static inline bool ebb_front_try_lock(ebb_front *front) {
    return !atomic_exchange_explicit(&front->is_locked, true, memory_order_acquire);
}

static inline void ebb_front_unlock(ebb_front *front) {
    atomic_store_explicit(&front->is_locked, false, memory_order_release);
}

/* For 1 byte or more. Never 0. */
static inline size_t ebb_front_bin(size_t bytes) {
    if (bytes <= EBB_KIB) /* The same, without counting bits, which takes some processors long. */
        return (bytes + 63) / 64;
    return ebb_smaller(ebb_class_of(bytes - 1) + 1, EBB_LARGE_BIN);
}

/* What points at a parked piece for that request, or at NULL. */
static inline ebb_piece **ebb_front_search(ebb_front *front, size_t bytes) {
    ebb_piece **link = &front->bins[ebb_front_bin(bytes)];
    while (bytes > EBB_MAX_ROUNDED && *link && (*link)->size != ebb_size_on_host(bytes))
        link = &(*link)->next;
    return link;
}

static inline void ebb_front_unpark(ebb_front *front, ebb_piece **link) {
    ebb_piece *piece = *link;
    *link = piece->next;
    piece->is_parked = false;
    if (piece->front_bin == EBB_LARGE_BIN)
        front->large_room++;
    else
        front->small_room += piece->size;
}

static inline bool ebb_front_park(ebb_front *front, ebb_piece *piece) {
    if (piece->front_bin != EBB_LARGE_BIN && front->small_room >= piece->size)
        front->small_room -= piece->size;
    else if (piece->front_bin == EBB_LARGE_BIN && front->large_room > 0)
        front->large_room--;
    else
        return false;
    piece->is_parked = true;
    piece->next = front->bins[piece->front_bin];
    front->bins[piece->front_bin] = piece;
    return true;
}

/* The warm paths, which need no lock. Either may decline, and the cache must then be asked. */

static inline void *ebb_front_malloc(ebb_cache *cache, size_t bytes) {
    ebb_front *front = cache && bytes - 1 < EBB_INTERNAL_MAX_BYTES ? ebb_own_front(cache) : NULL;
    if (!front || !ebb_front_try_lock(front))
        return NULL;
    ebb_piece **link = ebb_front_search(front, bytes);
    ebb_piece *piece = *link;
    void *memory = NULL;
    if (EBB_INTERNAL_LIKELY(piece && front->countdown > 0 && front->headroom >= piece->size)) {
        front->countdown--;
        front->headroom -= piece->size;
        ebb_front_unpark(front, link);
        memory = (void *)atomic_load_explicit(&piece->address, memory_order_relaxed);
    }
    ebb_front_unlock(front);
    return memory;
}

static inline bool ebb_front_free(ebb_cache *cache, const void *memory) {
    ebb_front *front = cache && memory ? ebb_own_front(cache) : NULL;
    ebb_piece *piece = front ? ebb_table_find(&cache->table, memory, 8) : NULL;
    if (!EBB_INTERNAL_LIKELY(piece && piece->front_bin && !piece->is_parked &&
                             ebb_front_try_lock(front)))
        return false;
    bool is_parked = ebb_front_park(front, piece);
    if (is_parked)
        front->headroom += piece->size;
    ebb_front_unlock(front);
    return is_parked;
}

/* For an allocation that the front declined: gives a parked piece after all, if there is one. */
ebb_piece *ebb_front_revisit(ebb_cache *cache, size_t bytes);

/* For a free that it declined, or that had no front: makes room for the next. */
void ebb_front_make_room(ebb_cache *cache, size_t bin);

/* Gives all parked pieces back to their heaps. A destroyed cache parks none after that. */
void ebb_fronts_drain(ebb_cache *cache);

/* Count bytes as used, and as no longer so. */
void ebb_fronts_charge(ebb_cache *cache, size_t size);

static inline void ebb_fronts_refund(ebb_cache *cache, size_t size) {
    cache->headroom += size;
}

size_t ebb_fronts_used_bytes(ebb_cache *cache);

/* Starts the recent peak afresh. */
void ebb_fronts_end_window(ebb_cache *cache);

/* Makes the next allocation of each thread look at the clock. */
void ebb_fronts_hurry(ebb_cache *cache);

void ebb_fronts_lock(ebb_cache *cache);
void ebb_fronts_unlock(ebb_cache *cache);
void ebb_fronts_destroy(ebb_cache *cache);

#endif
