#include "cache/lock.h"

#include "base/error.h"
#include "cache/idle.h"
#include "cache/registry.h"
#include "cache/thread_cache.h"
#include "os/patience.h"

/* Set before the lock is taken, and cleared after it is released, for signal handlers. */
static EBB_THREAD_LOCAL(volatile bool) holds_a_lock;

bool ebb_thread_holds_a_cache_lock(void) {
    return EBB_OWN(holds_a_lock);
}

void *ebb_cache_malloc_without_lock(ebb_cache *cache, size_t size) {
    return ebb_thread_cache_malloc(cache, size, 1);
}

bool ebb_cache_free_without_lock(ebb_cache *cache, const void *memory) {
    return ebb_thread_cache_free(cache, memory);
}

bool ebb_thread_may_have_locked(void) {
    for (ebb_cache *cache = ebb_registry_first(); cache; cache = cache->next_made)
        if (ebb_own_thread_cache(cache) && ebb_own_thread_cache(cache)->is_locked)
            return true;
    return EBB_OWN(holds_a_lock);
}

size_t ebb_cache_size_after_miss(ebb_cache *cache, const void *memory) {
    const ebb_piece *piece = NULL;
    while (!piece && ebb_table_has(&cache->table, memory))
        piece = ebb_table_find(&cache->table, memory, SIZE_MAX);
    return piece ? ebb_piece_usable_size(piece) : 0;
}

void ebb_cache_unlock_only(ebb_cache *cache) {
    if (cache->is_stuck) /* So that this thread frees what was postponed. */
        cache->is_stuck = false;
    ebb_mutex_unlock(&cache->lock);
    EBB_OWN(holds_a_lock) = false;
}

static inline bool lock_if_alive(ebb_cache *cache) {
    if (cache->is_spare || ebb_cache_is_inherited(cache))
        return false;
    EBB_OWN(holds_a_lock) = true;
    if (!cache->postpone_free) {
        ebb_mutex_lock(&cache->lock);
    } else if (!ebb_mutex_lock_unless_stuck(&cache->lock, &cache->is_stuck)) {
        EBB_OWN(holds_a_lock) = false;
        return false;
    }
    if (cache->core.home)
        return true;
    ebb_cache_unlock_only(cache);
    return false;
}

bool ebb_cache_begin_visit(ebb_cache *cache) {
    if (!ebb_mutex_try_lock(&cache->lock))
        return false;
    cache->visitor_held_a_lock = EBB_OWN(holds_a_lock);
    EBB_OWN(holds_a_lock) = true;
    return true;
}

void ebb_cache_end_visit(ebb_cache *cache) {
    EBB_OWN(holds_a_lock) = cache->visitor_held_a_lock;
    ebb_mutex_unlock(&cache->lock);
}

bool ebb_cache_lock_if_alive(ebb_cache *cache) {
    return lock_if_alive(cache);
}

ebb_status ebb_cache_lock(ebb_cache *cache) {
    if (!cache)
        return ebb_fail_null("the cache");
    if (lock_if_alive(cache))
        return EBB_OK;
    if (cache->postpone_free) /* Such a cache never ends. */
        return ebb_fail(EBB_ERROR_UNAVAILABLE, "a thread has stopped while it holds the lock");
    EBB_TRY(ebb_device_check_process(cache->device));
    return ebb_fail(EBB_ERROR_LIFETIME, "the cache was destroyed");
}

static void end(ebb_cache *cache) {
    ebb_summary summary = ebb_cache_summary(cache);
    ebb_holder_leave(&cache->holder);
    ebb_lock(EBB_LOCK_LISTS);
    ebb_report_keep(&summary);
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_arenas_destroy(cache);
    ebb_thread_caches_destroy(cache);
    ebb_table_destroy(&cache->table);
    ebb_stock_destroy(&cache->stock);
}

void ebb_cache_unlock(ebb_cache *cache) {
    if (!cache->is_destroyed || cache->users > 0) {
        if (cache->is_destroyed && cache->core.policy.mode != EBB_MODE_OFF)
            ebb_cache_shrink_to(cache, 0);
        ebb_cache_unlock_only(cache);
        ebb_watch_idle_memory();
        return;
    }
    ebb_stream *stream = ebb_core_stream(&cache->core);
    end(cache);
    ebb_cache_unlock_only(cache);
    ebb_registry_give_back(cache);
    ebb_stream_release(stream);
}

ebb_status ebb_cache_conclude(ebb_status status, const char *verb, const ebb_cache *cache) {
    if (status == EBB_OK)
        return EBB_OK;
    if (!cache)
        return ebb_explain(status, "cannot %s a cache", verb);
    return ebb_explain(status, "cannot %s the cache on %s", verb, cache->device->name);
}
