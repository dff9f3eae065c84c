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
    size_t room[2]; /* For more small pieces in bytes, and for large ones by number. */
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

static inline size_t ebb_front_bin(size_t size) {
    return ebb_smaller(ebb_class_of(size), EBB_LARGE_BIN);
}

static inline size_t ebb_front_weight(size_t bin, size_t size) {
    return bin == EBB_LARGE_BIN ? 1 : size;
}

static inline ebb_piece *ebb_front_unpark(ebb_front *front, size_t size) {
    size_t bin = ebb_front_bin(size);
    ebb_piece **link = &front->bins[bin];
    while (*link && (*link)->size != size)
        link = &(*link)->next;
    ebb_piece *piece = *link;
    if (piece) {
        *link = piece->next;
        piece->is_parked = false;
        front->room[bin == EBB_LARGE_BIN] += ebb_front_weight(bin, size);
    }
    return piece;
}

/* The warm paths, which need no lock. Either may decline, and the cache must then be asked. */

static inline void *ebb_front_malloc(ebb_cache *cache, size_t bytes) {
    ebb_front *front = cache && bytes - 1 < EBB_INTERNAL_MAX_BYTES ? ebb_own_front(cache) : NULL;
    if (!front || !ebb_front_try_lock(front))
        return NULL;
    size_t size = ebb_size_on_host(bytes);
    ebb_piece *piece =
        front->countdown > 0 && front->headroom >= size ? ebb_front_unpark(front, size) : NULL;
    if (piece) {
        front->countdown--;
        front->headroom -= size;
    }
    ebb_front_unlock(front);
    return piece ? (void *)atomic_load_explicit(&piece->address, memory_order_relaxed) : NULL;
}

static inline bool ebb_front_free(ebb_cache *cache, const void *memory) {
    ebb_front *front = cache && memory ? ebb_own_front(cache) : NULL;
    ebb_piece *piece = front ? ebb_table_find(&cache->table, memory, 8) : NULL;
    if (!piece || !piece->is_plain || piece->is_parked || !ebb_front_try_lock(front))
        return false;
    size_t bin = ebb_front_bin(piece->size);
    size_t weight = ebb_front_weight(bin, piece->size);
    bool has_room = front->room[bin == EBB_LARGE_BIN] >= weight;
    if (has_room) {
        front->room[bin == EBB_LARGE_BIN] -= weight;
        front->headroom += piece->size;
        piece->is_parked = true;
        piece->next = front->bins[bin];
        front->bins[bin] = piece;
    }
    ebb_front_unlock(front);
    return has_room;
}

/* For an allocation that the front declined: gives a parked piece after all, if there is one. */
ebb_piece *ebb_front_revisit(ebb_cache *cache, size_t size);

/* For a free that it declined, or that had no front: makes room for the next. */
void ebb_front_make_room(ebb_cache *cache, size_t size);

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
