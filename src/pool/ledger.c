#include "pool/ledger.h"

#include "allocator/tracker.h"
#include "array/fill.h"
#include "base/error.h"
#include "device/lifetime.h"
#include "pool/budget.h"
#include "pool/chain.h"
#include "pool/idle.h"
#include "pool/watch.h"

#include <stdlib.h>

/* An array, or in mode check also the opening of a scope, whose array has only a lifetime. */
struct ebb_entry {
    ebb_entry *next;
    ebb_array array;
    size_t bytes;
    ebb_block own_block;
    ebb_stand_in stand_in;
    ebb_tracked tracked; /* Without a type if it is not tracked. */
    ebb_site opened_at;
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

static ebb_status new_entry(ebb_pool *pool, ebb_entry **entry) {
    *entry = pool->spare_entries ? pop(&pool->spare_entries) : malloc(sizeof **entry);
    if (!*entry)
        return ebb_fail_host_memory();
    (*entry)->own_block = pool->shared->nothing;
    (*entry)->stand_in = (ebb_stand_in){0};
    (*entry)->tracked.type = NULL;
    return EBB_OK;
}

ebb_status ebb_ledger_draft(ebb_pool *pool, ebb_mode mode, ebb_dtype dtype, const char *site,
                            ebb_entry **entry) {
    ebb_tracked tracked = {0};
    if (mode != EBB_MODE_FAST)
        EBB_TRY(ebb_tracker_find(&pool->shared->tracker, dtype, site, &tracked));
    EBB_TRY(new_entry(pool, entry));
    (*entry)->tracked = tracked;
    return EBB_OK;
}

void ebb_ledger_note_scope(ebb_pool *pool, const char *site) {
    ebb_entry *entry;
    ebb_lifetime_flag(&pool->stack.top->lifetime, EBB_LIFETIME_WATCHED);
    if (new_entry(pool, &entry) != EBB_OK)
        return;
    entry->array = (ebb_array){.internal_lifetime = &pool->stack.top->lifetime};
    entry->bytes = 0;
    entry->opened_at = ebb_site_from(site);
    push(&pool->entries, entry);
}

bool ebb_ledger_watch(ebb_pool *pool, ebb_entry *entry, ebb_array *array, size_t bytes,
                      const char *site) {
    ebb_watch_acquire(pool->shared, &entry->stand_in, array, bytes, site);
    return entry->stand_in.guarded != NULL;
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
    entry->tracked.bytes = entry->bytes = bytes;
    if (entry->tracked.type)
        ebb_tracker_add(pool->shared->tracker, &entry->tracked);
    ebb_lifetime_flag(&pool->stack.top->lifetime, EBB_LIFETIME_WATCHED);
    push(&pool->entries, entry);
}

static void retire(ebb_pool *pool, ebb_entry *entry, const ebb_site *scope) {
    ebb_ending ending = {"the scope opened at ", *scope,
                         "Acquire it from a scope that lasts long enough, or use ebb_array_create"};
    ebb_stand_in_release(&entry->stand_in, pool->shared->quarantine, &ending);
    pool->unpooled_bytes -= entry->own_block.size;
    push(entry->own_block.size > 0 ? &pool->dead_entries : &pool->spare_entries, entry);
}

void ebb_ledger_discard(ebb_pool *pool, ebb_entry *entry) {
    ebb_site scope = ebb_site_from(NULL);
    retire(pool, entry, &scope);
}

static bool is_innermost(const ebb_pool *pool, const ebb_entry *entry) {
    return entry && entry->array.internal_lifetime == &pool->stack.top->lifetime;
}

ebb_site ebb_ledger_scope_site(const ebb_pool *pool) {
    for (const ebb_entry *entry = pool->entries; is_innermost(pool, entry); entry = entry->next)
        if (!entry->array.dtype)
            return entry->opened_at;
    return ebb_site_from(NULL);
}

static bool is_on_stack(const ebb_entry *entry) {
    return entry->bytes > 0 && entry->own_block.size == 0 && !entry->stand_in.guarded &&
           entry->stand_in.from_malloc.size == 0;
}

void ebb_ledger_close_scope(ebb_pool *pool) {
    bool checks = pool->shared->policy.mode == EBB_MODE_CHECK;
    ebb_site scope = checks ? ebb_ledger_scope_site(pool) : (ebb_site){""};
    while (is_innermost(pool, pool->entries)) {
        ebb_entry *entry = pop(&pool->entries);
        if (entry->tracked.type)
            ebb_tracker_remove(pool->shared->tracker, &entry->tracked);
        /* The array is dead either way, so a failure to poison it harms no result. */
        if (checks && is_on_stack(entry))
            ebb_array_poison(&entry->array);
        retire(pool, entry, &scope);
    }
}

const ebb_internal_lifetime *ebb_ledger_owner(const ebb_pool *pool, const void *pointer) {
    for (const ebb_entry *entry = pool->entries; entry; entry = entry->next) {
        const ebb_array *array = &entry->array;
        if (entry->bytes > 0 &&
            (uintptr_t)pointer - ebb_block_start(array->internal_block) - array->internal_offset <
                entry->bytes)
            return array->internal_lifetime;
    }
    return NULL;
}

void ebb_ledger_print(const ebb_pool *pool, FILE *file) {
    for (const ebb_entry *entry = pool->entries; entry; entry = entry->next) {
        if (entry->tracked.type)
            fprintf(file, "%s (%s), acquired at %s\n", ebb_array_text(&entry->array).chars,
                    ebb_bytes_text(entry->bytes).chars, entry->tracked.site->site);
        else if (!entry->array.dtype)
            fprintf(file, "-- scope opened at %s\n", entry->opened_at.chars);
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
