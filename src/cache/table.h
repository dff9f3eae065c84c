/* Finds the piece that an address was given out for. Changes need the cache's lock. */
#ifndef EBB_CACHE_TABLE_H
#define EBB_CACHE_TABLE_H

#include "cache/piece.h"

typedef struct ebb_buckets {
    struct ebb_buckets *outgrown; /* Kept, since a thread may still be looking through them. */
    unsigned shift;
    _Atomic(ebb_piece *) heads[];
} ebb_buckets;

/* All zeros is an empty one. */
typedef struct { /* NOLINT(*.Padding) */
    _Atomic(ebb_buckets *) buckets;
    _Alignas(64) size_t count; /* Apart from what every free reads. */
    size_t capacity;
} ebb_table;

static inline _Atomic(ebb_piece *) *ebb_bucket_of(ebb_buckets *buckets, uintptr_t address) {
    return &buckets->heads[address * UINT64_C(0x9e3779b97f4a7c15) >> buckets->shift];
}

/* Looks at up to that many pieces. Without the lock it may miss the one that it is after, but finds
 * no other: only the piece of a live allocation has that allocation's address. */
static inline ebb_piece *ebb_table_find(ebb_table *table, const void *pointer, size_t tries) {
    ebb_buckets *buckets = atomic_load_explicit(&table->buckets, memory_order_acquire);
    if (!buckets)
        return NULL;
    _Atomic(ebb_piece *) *link = ebb_bucket_of(buckets, (uintptr_t)pointer);
    for (; tries > 0; tries--) {
        ebb_piece *piece = atomic_load_explicit(link, memory_order_acquire);
        if (!piece ||
            atomic_load_explicit(&piece->address, memory_order_relaxed) == (uintptr_t)pointer)
            return piece;
        link = &piece->next_in_table;
    }
    return NULL;
}

/* Sees that one more piece can be added. */
ebb_status ebb_table_make_room(ebb_table *table);
void ebb_table_add(ebb_table *table, ebb_piece *piece, const void *pointer);

/* A piece that is not in the table is ignored. */
void ebb_table_remove(ebb_table *table, ebb_piece *piece);
void ebb_table_destroy(ebb_table *table);

#endif
