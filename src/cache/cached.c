/* Cached blocks: the regions of a program that EBB_CACHED and EBB_UNCACHED open. They are not
 * blocks of memory, so here they are called *regions*. A region is a supplier for ebb_array_create,
 * and destroys the arrays that still live when it ends. Its struct comes from malloc and not from
 * the caller's stack, since longjmp may skip the region's end. */
#include "array/owned.h"
#include "base/error.h"
#include "cache/allocation.h"
#include "cache/lock.h"

#include <stdlib.h>

typedef struct {
    ebb_supplier supplier;
    ebb_cache *cache; /* NULL for EBB_UNCACHED. */
    uint64_t number;
    const char *site;
    ebb_owner *arrays; /* Under the cache's lock, since any thread may destroy one of them. */
} region;

typedef struct {
    ebb_thread_hook hook;
    ebb_supplier *innermost; /* A copy of ebb_suppliers, which macOS resets before the hook runs. */
    ebb_supplier *spare;
} thread_state;

static EBB_THREAD_LOCAL(thread_state *) regions;

/* An array of no elements needs no piece, but still ends with its region. */
static ebb_status supply_nothing(region *open, ebb_owner *owner, ebb_array *array) {
    EBB_TRY(ebb_cache_lock(open->cache));
    ebb_owner_link(owner, &open->arrays);
    ebb_cache_unlock(open->cache);
    owner->supplied = NULL;
    ebb_array_place(array, &owner->block, 0);
    return EBB_OK;
}

static ebb_status supply(ebb_supplier *supplier, ebb_owner *owner, ebb_array *array, size_t bytes,
                         const char *site) {
    region *open = (region *)supplier;
    if (bytes == 0)
        return supply_nothing(open, owner, array);
    ebb_allocation allocation = {.stream = owner->block.stream,
                                 .bytes = bytes,
                                 .alignment = ebb_internal_alignment(array->dtype),
                                 .site = site ? site : "ebb_array_create",
                                 .shape = array,
                                 .owner = owner,
                                 .owner_list = &open->arrays};
    EBB_TRY(ebb_allocation_make(open->cache, &allocation));
    ebb_allocation_lend(&allocation);
    owner->supplied = allocation.piece;
    owner->block = allocation.block;
    owner->block.stream = allocation.stream; /* On the CPU, the arena's may be another. */
    ebb_array_place(array, &owner->block, allocation.offset);
    return EBB_OK;
}

static ebb_status free_array(ebb_cache *cache, ebb_owner *owner, const ebb_ending *ending) {
    ebb_owner_unlink(owner);
    return owner->supplied ? ebb_allocation_free(cache, owner->supplied, ending) : EBB_OK;
}

static ebb_status take_back(ebb_owner *owner) {
    static const ebb_ending ending = {"ebb_array_destroy", {""}, "Destroy it after its last use"};
    ebb_cache *cache = ((region *)owner->supplier)->cache;
    if (ebb_cache_lock(cache) != EBB_OK) /* It is inherited, so there is nothing to free. */
        return EBB_OK;
    ebb_status damage = free_array(cache, owner, &ending);
    ebb_cache_unlock(cache);
    return damage;
}

/* Destroys the region's arrays, and stops being a user of the cache. Fails with the first damage.
 * The lock is dropped for each array, since retiring its owner may release a stream. */
static ebb_status close_region(region *open) {
    ebb_ending ending = {"the cached block at ", ebb_site_from(open->site),
                         "Create it inside EBB_UNCACHED"};
    ebb_saved_error damage;
    damage.status = EBB_OK;
    while (ebb_cache_lock(open->cache) == EBB_OK) {
        ebb_owner *owner = open->arrays;
        if (!owner)
            open->cache->users--;
        else if (free_array(open->cache, owner, &ending) != EBB_OK && damage.status == EBB_OK)
            damage = ebb_save_error();
        ebb_cache_unlock(open->cache);
        if (!owner)
            break;
        ebb_owner_retire(owner);
    }
    return ebb_pass_on_error(&damage);
}

static ebb_status take_back_and_close(ebb_owner *owner) {
    region *alone = (region *)owner->supplier;
    const ebb_status damage = take_back(owner);
    close_region(alone);
    free(alone);
    return damage;
}

/* The array has a region to itself, which no thread has open. */
ebb_array ebb_cache_create_array(ebb_cache *cache, ebb_dtype dtype, int rank, const int64_t *dims) {
    region *alone = malloc(sizeof *alone);
    if ((alone ? ebb_cache_lock(cache) : ebb_fail_host_memory()) != EBB_OK) {
        ebb_prefix_error(NULL, "cannot create an array from a cache");
        free(alone);
        return (ebb_array){0};
    }
    *alone = (region){{NULL, {cache->device, cache->memory}, supply, take_back_and_close},
                      cache,
                      .site = "ebb_cache_create_array"};
    cache->users++;
    ebb_cache_unlock(cache);
    const ebb_array made = ebb_array_create_from(&alone->supplier, dtype, rank, dims);
    if (!made.dtype) {
        close_region(alone);
        free(alone);
    }
    return made;
}

static region *pop_innermost(void) {
    ebb_supplier *innermost = EBB_OWN(regions)->innermost;
    EBB_OWN(ebb_suppliers) = EBB_OWN(regions)->innermost = innermost->outer;
    innermost->outer = EBB_OWN(regions)->spare;
    EBB_OWN(regions)->spare = innermost;
    return (region *)innermost;
}

static void *close_and_raise(void *closing) {
    if (close_region(closing) != EBB_OK)
        ebb_raise();
    return NULL;
}

static void end_thread(ebb_thread_hook *hook) {
    EBB_OWN(regions) = (thread_state *)hook;
    while (EBB_OWN(regions)->innermost) {
        region *skipped = pop_innermost();
        if (skipped->cache)
            ebb_device_call_at_thread_exit(skipped->cache->device, close_and_raise, skipped);
    }
    for (ebb_supplier *each = EBB_OWN(regions)->spare, *next; each; each = next) {
        next = each->outer;
        free(each);
    }
    EBB_OWN(regions) = NULL;
    free(hook);
}

static ebb_status make_sure_of_a_spare(void) {
    if (!EBB_OWN(regions)) {
        thread_state *made = calloc(1, sizeof *made);
        if (!made || !ebb_at_thread_exit(&made->hook, end_thread)) {
            free(made);
            return ebb_fail_host_memory();
        }
        EBB_OWN(regions) = made;
    }
    if (!EBB_OWN(regions)->spare) {
        region *fresh = calloc(1, sizeof *fresh);
        EBB_OWN(regions)->spare = (ebb_supplier *)fresh;
    }
    return EBB_OWN(regions)->spare ? EBB_OK : ebb_fail_host_memory();
}

static ebb_cached_block push(ebb_cache *cache, ebb_place place, const char *site) {
    static _Atomic uint64_t last_number;
    region *opened = (region *)EBB_OWN(regions)->spare;
    EBB_OWN(regions)->spare = opened->supplier.outer;
    *opened = (region){
        {EBB_OWN(ebb_suppliers), place, supply, take_back}, cache, ++last_number, site, NULL};
    EBB_OWN(ebb_suppliers) = EBB_OWN(regions)->innermost = &opened->supplier;
    return (ebb_cached_block){opened->number};
}

static ebb_cached_block refuse(const char *site, const char *kind) {
    ebb_prefix_error(site, "cannot begin %s block", kind);
    ebb_raise();
    return (ebb_cached_block){0};
}

ebb_cached_block ebb_internal_begin_cached(ebb_cache *cache, const char *site) {
    if (make_sure_of_a_spare() != EBB_OK || ebb_cache_lock(cache) != EBB_OK)
        return refuse(site, "a cached");
    ebb_place place = {cache->device, cache->memory};
    cache->users++;
    ebb_cache_unlock(cache);
    return push(cache, place, site);
}

ebb_cached_block(ebb_begin_cached)(ebb_cache *cache) {
    return ebb_internal_begin_cached(cache, NULL);
}

ebb_cached_block ebb_begin_uncached(void) {
    return make_sure_of_a_spare() == EBB_OK ? push(NULL, (ebb_place){0}, NULL)
                                            : refuse(NULL, "an uncached");
}

static bool is_open(uint64_t number) {
    for (const ebb_supplier *each = EBB_OWN(ebb_suppliers); each; each = each->outer)
        if (((const region *)each)->number == number)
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
    /* The handler may not return, so it is called only when every region has closed. */
    bool found_damage = false;
    for (uint64_t closed = 0; closed != ended.internal_number;) {
        region *innermost = pop_innermost();
        closed = innermost->number;
        found_damage |= innermost->cache && close_region(innermost) != EBB_OK;
    }
    if (found_damage)
        ebb_raise();
}
