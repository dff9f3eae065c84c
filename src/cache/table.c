#include "cache/table.h"

#include "base/error.h"
#include "os/heap.h"
#include "os/mutex.h"
#include "os/pages.h"
#include "os/signals.h"

#include <stdlib.h>

#define FIRST_BUCKETS 1024

static void point(_Atomic(ebb_piece *) *slot, ebb_piece *piece) {
    atomic_store_explicit(slot, piece, memory_order_release);
}

/* A lookup that sees any later store to the table then sees this one too. */
static void advance_version(ebb_table *table, unsigned steps) {
    atomic_store_explicit(&table->version, table->version + steps, memory_order_release);
}

bool ebb_table_has(const ebb_table *table, const void *pointer) {
    for (;; ebb_yield()) {
        uint64_t version = table->version;
        if (ebb_table_find((ebb_table *)table, pointer, SIZE_MAX))
            return true;
        if (version % 2 == 0 && version == table->version)
            return false;
    }
}

static void push(ebb_buckets *buckets, ebb_piece *piece) {
    _Atomic(ebb_piece *) *head = ebb_bucket_of(buckets, piece->address);
    point(&piece->next_in_table, *head);
    point(head, piece);
}

static size_t capacity_of(const ebb_buckets *buckets) {
    return (size_t)1 << (64 - buckets->shift);
}

/* Lookups wait for a move, so no signal handler may interrupt one. */
static void move_to(ebb_table *table, ebb_buckets *empty) {
    ebb_buckets *old = table->buckets;
    const ebb_signal_mask callers = ebb_block_signals();
    advance_version(table, 1);
    for (size_t i = 0; i < table->capacity; i++) {
        for (ebb_piece *piece = old->heads[i], *next; piece; piece = next) {
            next = piece->next_in_table;
            push(empty, piece);
        }
        point(&old->heads[i], NULL);
    }
    table->buckets = empty;
    advance_version(table, 1);
    ebb_restore_signals(&callers);
    if (old)
        ebb_pages_drop_within((void *)old->heads, table->capacity * sizeof *old->heads);
    table->capacity = capacity_of(empty);
}

ebb_status ebb_table_make_room(ebb_table *table) {
    if (2 * table->count < table->capacity)
        return EBB_OK;
    ebb_buckets *current = table->buckets;
    ebb_buckets *larger = current ? current->larger : NULL;
    if (!larger) {
        size_t capacity = ebb_larger(2 * table->capacity, FIRST_BUCKETS);
        larger = ebb_calloc_unshared(sizeof *larger + capacity * sizeof *larger->heads);
        if (!larger)
            return ebb_fail_host_memory();
        larger->shift = 64 - (unsigned)__builtin_ctzll(capacity);
        larger->smaller = current;
        if (current)
            current->larger = larger;
    }
    move_to(table, larger);
    return EBB_OK;
}

/* The array that it picks is at most a quarter full, so it need not grow again soon. */
void ebb_table_trim(ebb_table *table) {
    ebb_buckets *best = table->buckets;
    while (best && best->smaller && 4 * table->count <= capacity_of(best->smaller))
        best = best->smaller;
    if (best && best != table->buckets)
        move_to(table, best);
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
    atomic_store_explicit(&piece->address, 0, memory_order_release);
    advance_version(table,
                    2); /* Only its next use can lead astray a lookup that is at the piece. */
    table->count--;
}

void ebb_table_destroy(ebb_table *table) {
    ebb_buckets *each = atomic_exchange(&table->buckets, NULL);
    while (each && each->larger)
        each = each->larger;
    for (ebb_buckets *smaller; each; each = smaller) {
        smaller = each->smaller;
        ebb_aligned_free(each);
    }
    table->capacity = 0;
}
