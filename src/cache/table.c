#include "cache/table.h"

#include "base/error.h"
#include "base/os.h"

#include <stdlib.h>

#define FIRST_BUCKETS 1024

static void point(_Atomic(ebb_piece *) *slot, ebb_piece *piece) {
    atomic_store_explicit(slot, piece, memory_order_release);
}

static void push(ebb_buckets *buckets, ebb_piece *piece) {
    _Atomic(ebb_piece *) *head = ebb_bucket_of(buckets, piece->address);
    point(&piece->next_in_table, *head);
    point(head, piece);
}

ebb_status ebb_table_make_room(ebb_table *table) {
    if (2 * table->count < table->capacity)
        return EBB_OK;
    size_t capacity = ebb_larger(2 * table->capacity, FIRST_BUCKETS);
    ebb_buckets *grown = ebb_calloc_unshared(sizeof *grown + capacity * sizeof *grown->heads);
    if (!grown)
        return ebb_fail_host_memory();
    grown->outgrown = table->buckets;
    grown->shift = 64 - (unsigned)__builtin_ctzll(capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        for (ebb_piece *piece = grown->outgrown->heads[i], *next; piece; piece = next) {
            next = piece->next_in_table;
            push(grown, piece);
        }
    }
    table->buckets = grown;
    table->capacity = capacity;
    return EBB_OK;
}

void ebb_table_add(ebb_table *table, ebb_piece *piece, const void *pointer) {
    atomic_store_explicit(&piece->address, (uintptr_t)pointer, memory_order_relaxed);
    push(table->buckets, piece);
    table->count++;
}

void ebb_table_remove(ebb_table *table, ebb_piece *piece) {
    if (!piece->address)
        return;
    _Atomic(ebb_piece *) *slot = ebb_bucket_of(table->buckets, piece->address);
    while (*slot != piece)
        slot = &(*slot)->next_in_table;
    point(slot, piece->next_in_table);
    atomic_store_explicit(&piece->address, 0, memory_order_relaxed);
    table->count--;
}

void ebb_table_destroy(ebb_table *table) {
    for (ebb_buckets *each = atomic_exchange(&table->buckets, NULL), *next; each; each = next) {
        next = each->outgrown;
        free(each);
    }
    table->capacity = 0;
}
