#include "pool/ledger.h"

#include "array/fill.h"
#include "base/error.h"
#include "device/lifetime.h"
#include "pool/budget.h"
#include "pool/chain.h"
#include "pool/idle.h"
#include "pool/tracker.h"

#include <stdlib.h>

struct ebb_entry {
    ebb_entry *next;
    ebb_array array;
    ebb_block own_block;
    ebb_tracked tracked;
};

static void push(ebb_entry **list, ebb_entry *entry) {
    entry->next = *list;
    *list = entry;
}

static ebb_entry *pop(ebb_entry **list) {
    ebb_entry *entry = *list;
    *list = entry->next;
    return entry;
}

ebb_status ebb_ledger_draft(ebb_pool *pool, ebb_dtype dtype, const char *site, ebb_entry **entry) {
    ebb_tracked tracked;
    EBB_TRY(ebb_tracker_find(&pool->shared->tracker, dtype, site, &tracked));
    *entry = pool->spare_entries ? pop(&pool->spare_entries) : malloc(sizeof **entry);
    if (!*entry)
        return ebb_fail_host_memory();
    (*entry)->own_block = pool->shared->nothing;
    (*entry)->tracked = tracked;
    return EBB_OK;
}

static ebb_status allocate(ebb_shared *shared, ebb_block *block, size_t size) {
    EBB_TRY(ebb_budget_check(shared, size));
    return ebb_block_allocate(block, size);
}

ebb_status ebb_ledger_allocate(ebb_pool *pool, ebb_entry *entry, size_t size, ebb_block **block) {
    ebb_shared *shared = pool->shared;
    *block = &entry->own_block;
    EBB_TRY(ebb_budget_check_feasible(shared, size));
    ebb_status status = allocate(shared, *block, size);
    if (status == EBB_ERROR_MEMORY || status == EBB_ERROR_LIMIT) {
        EBB_TRY(ebb_idle_trim(shared));
        status = allocate(shared, *block, size);
    }
    EBB_TRY(status);
    ebb_budget_count(shared, 0, size);
    pool->unpooled_bytes += size;
    ebb_pool_note_peak(pool);
    ebb_chain_publish(pool);
    return EBB_OK;
}

void ebb_ledger_add(ebb_pool *pool, ebb_entry *entry, const ebb_array *array, size_t bytes) {
    entry->array = *array;
    entry->tracked.elements = (uint64_t)ebb_length(*array);
    entry->tracked.bytes = bytes;
    ebb_tracker_add(pool->shared->tracker, &entry->tracked);
    ebb_lifetime_flag(&pool->stack.top->lifetime, EBB_LIFETIME_WATCHED);
    push(&pool->entries, entry);
}

void ebb_ledger_discard(ebb_pool *pool, ebb_entry *entry) {
    pool->unpooled_bytes -= entry->own_block.size;
    push(entry->own_block.size > 0 ? &pool->dead_entries : &pool->spare_entries, entry);
}

void ebb_ledger_close_scope(ebb_pool *pool) {
    while (pool->entries && pool->entries->array.internal_lifetime == &pool->stack.top->lifetime) {
        ebb_entry *entry = pop(&pool->entries);
        ebb_tracker_remove(pool->shared->tracker, &entry->tracked);
        /* The array is dead either way, so a failure to poison it harms no result. */
        if (pool->shared->mode == EBB_MODE_CHECK && entry->own_block.size == 0)
            ebb_array_poison(&entry->array);
        ebb_ledger_discard(pool, entry);
    }
}

ebb_status ebb_ledger_release_dead(ebb_pool *pool) {
    if (!pool->dead_entries)
        return EBB_OK;
    EBB_TRY(ebb_budget_check_thawed(pool->shared));
    EBB_TRY(ebb_block_prepare_release(ebb_pool_stream_of(pool)));
    while (pool->dead_entries) {
        size_t size = pool->dead_entries->own_block.size;
        EBB_TRY(ebb_block_release(&pool->dead_entries->own_block));
        ebb_budget_count(pool->shared, size, 0);
        push(&pool->spare_entries, pop(&pool->dead_entries));
    }
    return EBB_OK;
}

void ebb_ledger_destroy(ebb_pool *pool) {
    while (pool->dead_entries)
        free(pop(&pool->dead_entries));
    while (pool->spare_entries)
        free(pop(&pool->spare_entries));
}
