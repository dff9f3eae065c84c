/* Cached blocks. Their records are on the heap, since longjmp may skip a block's end. */
#include "array/owned.h"
#include "base/error.h"
#include "cache/loan.h"

#include <stdlib.h>

typedef struct {
    ebb_supplier supplier;
    ebb_cache *cache; /* NULL for an uncached block. */
    uint64_t number;
    const char *site;
    ebb_owner *arrays; /* Under the cache's lock. */
} block;

typedef struct {
    ebb_thread_hook hook;
    ebb_supplier *innermost; /* As ebb_suppliers, for the hook. */
    ebb_supplier *spare;
} thread_state;

static EBB_THREAD_LOCAL thread_state *own;

static ebb_status supply(ebb_supplier *supplier, ebb_owner *owner, ebb_array *array, size_t bytes,
                         const char *site) {
    block *open = (block *)supplier;
    ebb_loan loan = {.stream = owner->block.stream,
                     .bytes = bytes,
                     .alignment = ebb_internal_alignment(array->dtype),
                     .shape = array,
                     .site = site ? site : "ebb_array_create"};
    EBB_TRY(bytes > 0 ? ebb_loan_open(open->cache, &loan) : ebb_cache_enter(open->cache));
    if (bytes > 0) {
        owner->block = loan.block;
        owner->block.stream = loan.stream;
    }
    ebb_array_place(array, &owner->block, loan.offset);
    owner->loan = loan.piece;
    owner->link = &open->arrays;
    owner->next = open->arrays;
    if (owner->next)
        owner->next->link = &owner->next;
    open->arrays = owner;
    ebb_cache_leave(open->cache);
    return EBB_OK;
}

static ebb_status take_back_for(ebb_owner *owner, const ebb_ending *ending) {
    ebb_cache *cache = ((block *)owner->supplier)->cache;
    *owner->link = owner->next;
    if (owner->next)
        owner->next->link = owner->link;
    return owner->loan ? ebb_loan_close(cache, owner->loan, ending) : EBB_OK;
}

static ebb_status take_back(ebb_owner *owner) {
    static const ebb_ending ending = {"ebb_array_destroy", {""}, "Destroy it after its last use"};
    ebb_cache *cache = ((block *)owner->supplier)->cache;
    bool entered = ebb_cache_enter(cache) == EBB_OK;
    ebb_status damage = entered ? take_back_for(owner, &ending) : EBB_OK;
    if (entered)
        ebb_cache_leave(cache);
    return damage;
}

/* Gives the block if an array was damaged, and else NULL. */
static void *recycle(void *closing) {
    block *open = closing;
    ebb_ending ending = {"the cached block at ", ebb_site_from(open->site),
                         "Create it inside EBB_UNCACHED"};
    ebb_saved_error damage;
    damage.status = EBB_OK;
    while (ebb_cache_enter(open->cache) == EBB_OK) {
        ebb_owner *owner = open->arrays;
        if (!owner)
            open->cache->users--;
        else if (take_back_for(owner, &ending) != EBB_OK && damage.status == EBB_OK)
            damage = ebb_save_error();
        ebb_cache_leave(open->cache);
        if (!owner)
            break;
        ebb_owner_retire(owner);
    }
    return ebb_pass_on_error(&damage) == EBB_OK ? NULL : open;
}

static block *pop_innermost(void) {
    ebb_supplier *innermost = own->innermost;
    ebb_suppliers = own->innermost = innermost->outer;
    innermost->outer = own->spare;
    own->spare = innermost;
    return (block *)innermost;
}

static void *recycle_and_raise(void *closing) {
    if (recycle(closing))
        ebb_raise();
    return NULL;
}

static void end_thread(ebb_thread_hook *hook) {
    own = (thread_state *)hook;
    while (own->innermost) {
        block *skipped = pop_innermost();
        if (skipped->cache)
            ebb_device_call_at_thread_exit(skipped->cache->device, recycle_and_raise, skipped);
    }
    for (ebb_supplier *each = own->spare, *next; each; each = next) {
        next = each->outer;
        free(each);
    }
    own = NULL;
    free(hook);
}

static ebb_status find_spare(void) {
    if (!own) {
        thread_state *made = calloc(1, sizeof *made);
        if (!made || !ebb_at_thread_exit(&made->hook, end_thread)) {
            free(made);
            return ebb_fail_host_memory();
        }
        own = made;
    }
    if (!own->spare) {
        block *fresh = calloc(1, sizeof *fresh);
        own->spare = (ebb_supplier *)fresh;
    }
    return own->spare ? EBB_OK : ebb_fail_host_memory();
}

static ebb_cached_block push(ebb_cache *cache, ebb_place place, const char *site) {
    static _Atomic uint64_t last_number;
    block *opened = (block *)own->spare;
    own->spare = opened->supplier.outer;
    *opened = (block){{ebb_suppliers, place, supply, take_back}, cache, ++last_number, site, NULL};
    ebb_suppliers = own->innermost = &opened->supplier;
    return (ebb_cached_block){opened->number};
}

static ebb_cached_block refuse(const char *site, const char *kind) {
    ebb_prefix_error(site, "cannot begin %s block", kind);
    ebb_raise();
    return (ebb_cached_block){0};
}

ebb_cached_block ebb_internal_begin_cached(ebb_cache *cache, const char *site) {
    if (find_spare() != EBB_OK || ebb_cache_enter(cache) != EBB_OK)
        return refuse(site, "a cached");
    ebb_place place = {cache->device, cache->memory};
    cache->users++;
    ebb_cache_leave(cache);
    return push(cache, place, site);
}

ebb_cached_block(ebb_begin_cached)(ebb_cache *cache) {
    return ebb_internal_begin_cached(cache, NULL);
}

ebb_cached_block ebb_begin_uncached(void) {
    return find_spare() == EBB_OK ? push(NULL, (ebb_place){0}, NULL) : refuse(NULL, "an uncached");
}

static bool is_open(uint64_t number) {
    for (const ebb_supplier *each = ebb_suppliers; each; each = each->outer)
        if (((const block *)each)->number == number)
            return true;
    return false;
}

void ebb_end_cached(ebb_cached_block ended) {
    if (ended.internal_number == 0)
        return;
    if (!is_open(ended.internal_number)) {
        ebb_set_error(EBB_ERROR_LIFETIME, "cannot end a cached block: it has ended already, or is "
                                          "another thread's. End each once, where it began");
        ebb_raise();
        return;
    }
    /* The handler may not return, so it is called only when every block has closed. */
    bool found_damage = false;
    for (uint64_t closed = 0; closed != ended.internal_number;) {
        block *innermost = pop_innermost();
        closed = innermost->number;
        found_damage |= innermost->cache && recycle(innermost);
    }
    if (found_damage)
        ebb_raise();
}
