/* Making and destroying caches, and what all of them do when a device runs out of memory, a stream
 * ends, or the process forks or exits. */
#include "cache/cache.h"

#include "allocator/damage.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "base/sparse.h"
#include "cache/commit.h"
#include "cache/idle.h"
#include "cache/lock.h"
#include "cache/registry.h"
#include "cache/retention.h"
#include "cache/thread_cache.h"
#include "cache/visits.h"
#include "os/system.h"

static ebb_cache *cache_of(ebb_core *core) {
    return (ebb_cache *)((char *)core - offsetof(ebb_cache, core));
}

static size_t used_bytes(ebb_core *core) {
    return ebb_cache_used_bytes(cache_of(core));
}

/* Holes count against a limit on mappings, and would keep malloc and other allocators from them. */
static ebb_status release_idle(ebb_core *core) {
    ebb_cache *cache = cache_of(core);
    ebb_retention_cut_spare_room(cache);
    EBB_TRY(ebb_cache_release_idle(cache));
    ebb_cache_trim_books(cache);
    return ebb_os_limits_mappings()
               ? ebb_unmap_holes(cache, &ebb_home_arena(cache)->heaps[EBB_HEAP_GENERAL], SIZE_MAX)
               : EBB_OK;
}

/* A cache with pages is the CPU's, which has one arena. */
static void visit_pages(ebb_core *core, ebb_pages_visitor *visit, void *context) {
    const ebb_arena *arena = ebb_home_arena(cache_of(core));
    ebb_heap_visit_pages(&arena->heaps[EBB_HEAP_GENERAL], visit, context);
    ebb_heap_visit_pages(&arena->heaps[EBB_HEAP_SMALL], visit, context);
}

static void visit_idle_pages(ebb_core *core, ebb_pages_visitor *visit, void *context) {
    const ebb_heap *heap = &ebb_home_arena(cache_of(core))->heaps[EBB_HEAP_GENERAL];
    ebb_thread_caches_drain(cache_of(core));
    for (size_t bin = ebb_class_of(EBB_LEAST_LENT); bin <= EBB_LAST_BIN; bin++)
        for (const ebb_piece *idle = heap->bins[bin]; idle; idle = idle->next)
            visit(idle->segment->block.host + idle->offset, idle->size, context);
}

static const ebb_core_kind cache_kind = {
    .name = "cache",
    .shortage_advice = "Free some of that, or trim the pools on the device",
    .limit_obstacle = "live memory keeps",
    .limit_advice = "Set the limit when less is in use",
    .serves_all_host_streams = true,
    .used_bytes = used_bytes,
    .release_idle = release_idle,
    .visit_pages = visit_pages,
    .visit_idle_pages = visit_idle_pages,
};

/* A thread holds one cache's lock at most. It can come here with one held, when the device has no
 * room for a guarded array. It then trims no cache, and the array goes without guards. */
static void trim_all(const ebb_device *device) {
    if (ebb_thread_holds_a_cache_lock())
        return;
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made) {
        if (cache->device != device || !ebb_cache_lock_if_alive(cache))
            continue;
        ebb_core_trim(&cache->core);
        ebb_cache_unlock_only(cache);
    }
}

static void close_arenas(ebb_stream *stream) {
    if (ebb_stream_is_host(stream))
        return;
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made) {
        if (cache->device != stream->device || !ebb_cache_lock_if_alive(cache))
            continue;
        ebb_status damage = ebb_arena_close(cache, stream);
        ebb_cache_unlock_only(cache);
        if (damage != EBB_OK)
            ebb_raise();
    }
}

static void report_all(ebb_format format) {
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made) {
        if (!ebb_cache_lock_if_alive(cache))
            continue;
        ebb_core_report(&cache->core, ebb_cache_summary(cache), format, stderr);
        ebb_cache_unlock_only(cache);
    }
}

/* The CPU's caches are locked across a fork, so that the child finds them whole. A device's cache
 * is not. The child will not use it, and its lock may be held while waiting for the very driver
 * that is forking. */
static void before_fork(void) {
    ebb_registry_lock();
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made) {
        if (!ebb_cache_is_on_host(cache) || cache->is_spare)
            continue;
        ebb_mutex_lock(&cache->lock);
        if (cache->core.home)
            ebb_retention_allow_fork(cache);
        ebb_thread_caches_lock(cache);
    }
}

static void after_fork(void) {
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made) {
        if (!ebb_cache_is_on_host(cache) || cache->is_spare)
            continue;
        ebb_thread_caches_unlock(cache);
        ebb_mutex_unlock(&cache->lock);
    }
    ebb_registry_unlock();
}

/* Registered early, so that a program's own fork handlers run outside ours, and may allocate. */
__attribute__((constructor)) static void handle_forks(void) {
    ebb_at_fork(before_fork, after_fork, after_fork);
}

static ebb_status open_cache(ebb_stream *stream, ebb_memory memory, ebb_cache **made) {
    static ebb_reclaimer reclaimer = {.reclaim = trim_all, .forget = close_arenas};
    ebb_add_reclaimer(&reclaimer);
    ebb_core core;
    EBB_TRY(ebb_core_start(&core, &cache_kind, stream, memory, report_all));
    ebb_cache *cache = ebb_registry_take(stream->device);
    if (!cache)
        return ebb_fail_host_memory();
    ebb_mutex_lock(&cache->lock); /* ebb_cache_lock refuses a cache with no home arena. */
    cache->core = core;
    cache->memory = memory;
    cache->is_destroyed = false;
    cache->costly_detours = 0;
    cache->retention = (ebb_retention){.under_limits = EBB_NO_LIMIT};
    cache->newcomers = (ebb_newcomers){0};
    cache->peak = cache->served_peak = cache->period_peak = cache->headroom = 0;
    ebb_arena *home;
    ebb_status status = ebb_arena_find(cache, stream, &home);
    if (status == EBB_OK)
        ebb_cache_allow_visits(cache);
    ebb_mutex_unlock(&cache->lock);
    if (status != EBB_OK) {
        ebb_registry_give_back(cache);
        return status;
    }
    ebb_stream_retain(stream);
    *made = cache;
    return EBB_OK;
}

ebb_cache *ebb_cache_create_on(ebb_stream *stream, ebb_memory memory) {
    ebb_cache *cache = NULL;
    if (ebb_stream_check(stream) != EBB_OK)
        ebb_prefix_error(NULL, "cannot create a cache");
    else if (open_cache(stream, memory, &cache) != EBB_OK)
        ebb_prefix_error(NULL, "cannot create a cache on %s", stream->device->name);
    return cache;
}

ebb_cache *ebb_cache_create(const char *device) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        ebb_stream_open(place.device, &stream) != EBB_OK)
        return NULL;
    ebb_cache *cache = ebb_cache_create_on(stream, place.memory);
    ebb_stream_release(stream);
    return cache;
}

/* Two threads may each make a candidate. The loser destroys its own. */
ebb_cache *ebb_global_cache(const char *device) {
    ebb_place place;
    if (ebb_find_place(device, &place) != EBB_OK)
        return NULL;
    ebb_cache *cache = ebb_registry_find_global(place);
    ebb_cache *candidate = cache ? NULL : ebb_cache_create(device);
    if (!candidate)
        return cache;
    cache = ebb_registry_elect_global(candidate);
    if (cache != candidate)
        ebb_cache_destroy(candidate);
    return cache;
}

static ebb_status mark_destroyed(ebb_cache *cache) {
    if (cache->is_global)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it belongs to the process, and ends with it. Use "
                                            "ebb_cache_trim to give its memory back");
    if (cache->is_destroyed)
        return ebb_fail(EBB_ERROR_LIFETIME, "the cache was destroyed");
    cache->is_destroyed = true;
    ebb_thread_caches_drain(cache);
    ebb_core_flush_quarantines(&cache->core);
    return ebb_core_report_damage(&cache->core);
}

void ebb_cache_destroy(ebb_cache *cache) {
    if (!cache || ebb_cache_is_inherited(cache))
        return;
    ebb_status status = ebb_cache_lock(cache);
    if (status == EBB_OK) {
        status = mark_destroyed(cache);
        ebb_cache_unlock(cache);
    }
    if (ebb_cache_conclude(status, "destroy", cache) != EBB_OK)
        ebb_raise();
}
