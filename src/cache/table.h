/* The *table* is a hash table from each address that the malloc family gave out to its piece, live
 * or parked. Changes need the cache's lock, and lookups do not. */
#ifndef EBB_CACHE_TABLE_H
#define EBB_CACHE_TABLE_H

#include "cache/piece.h"

/* An array lasts as long as its table, since a lookup may still be reading it. Those that are not
 * in use are empty, and have given their pages back. */
typedef struct ebb_buckets {
    struct ebb_buckets *smaller; /* With half as many heads. */
    struct ebb_buckets *larger;
    unsigned shift;
    _Atomic(ebb_piece *) heads[];
} ebb_buckets;

/* All zeros is an empty table. */
typedef struct { /* NOLINT(*.Padding) */
    _Atomic(ebb_buckets *) buckets;
    /* These two are on another cache line than `buckets`, which every free reads. */
    _Alignas(64) size_t count;
    size_t capacity;
    /* Grows with each change that can lead a lookup astray, which an addition cannot. It is odd
     * during a move to another array. */
    _Alignas(64) _Atomic uint64_t version;
} ebb_table;

/* Its high bits are the good ones. */
static inline uint64_t ebb_hash_address(uintptr_t address) {
    return address * EBB_HASH_MULTIPLIER;
}

static inline _Atomic(ebb_piece *) *ebb_bucket_of(ebb_buckets *buckets, uintptr_t address) {
    return &buckets->heads[ebb_hash_address(address) >> buckets->shift];
}

/* Compares up to `tries` pieces. Without the cache's lock, it may give NULL for a live allocation
 * while another thread changes the table. It never gives a wrong piece, since no other piece has a
 * live allocation's address. */
static inline ebb_piece *ebb_table_find(ebb_table *table, const void *pointer, size_t tries) {
    ebb_buckets *buckets = atomic_load_explicit(&table->buckets, memory_order_acquire);
    if (!buckets)
        return NULL;
    _Atomic(ebb_piece *) *slot = ebb_bucket_of(buckets, (uintptr_t)pointer);
    for (; tries > 0; tries--) {
        ebb_piece *piece = atomic_load_explicit(slot, memory_order_acquire);
        if (!piece ||
            atomic_load_explicit(&piece->address, memory_order_acquire) == (uintptr_t)pointer)
            return piece;
        slot = &piece->next_in_table;
    }
    return NULL;
}

/* Needs no lock, and is never wrong about an allocation that is live throughout the call. */
bool ebb_table_has(const ebb_table *table, const void *pointer);

/* Grows the table if need be, so that the next ebb_table_add cannot fail. */
ebb_status ebb_table_make_room(ebb_table *table);
void ebb_table_add(ebb_table *table, ebb_piece *piece, const void *pointer);

/* A piece that is not in the table is ignored. */
void ebb_table_remove(ebb_table *table, ebb_piece *piece);

/* Moves the pieces to a smaller array, if they fill little of this one. */
void ebb_table_trim(ebb_table *table);
void ebb_table_destroy(ebb_table *table);

#endif
