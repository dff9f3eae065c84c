/* Making and ending caches, and what all of them do when the process forks or exits, a stream ends
 * or a device runs out. */
#include "cache/cache.h"

#include "base/error.h"
#include "base/os.h"
#include "cache/front.h"
#include "cache/supply.h"

/* Held to add to the list, which any thread may walk at any time. Take it before a cache's lock. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(ebb_cache *) made_caches;

EBB_THREAD_LOCAL ebb_cache_user ebb_this_user;

bool ebb_cache_is_inherited(const ebb_cache *cache) {
    return cache && ebb_device_is_inherited(cache->device);
}

/* Sets no message. */
static bool try_to_enter(ebb_cache *cache) {
    if (ebb_cache_is_inherited(cache))
        return false;
    pthread_mutex_lock(&cache->lock);
    ebb_this_user.is_inside = cache->home != NULL;
    if (!ebb_this_user.is_inside)
        pthread_mutex_unlock(&cache->lock);
    return ebb_this_user.is_inside;
}

ebb_status ebb_cache_enter(ebb_cache *cache) {
    if (!cache)
        return ebb_fail_null("the cache");
    if (try_to_enter(cache))
        return EBB_OK;
    EBB_TRY(ebb_device_check_process(cache->device));
    return ebb_fail(EBB_ERROR_LIFETIME, "the cache was destroyed");
}

ebb_status ebb_cache_conclude(ebb_status status, const char *verb, const ebb_cache *cache) {
    if (status == EBB_OK)
        return EBB_OK;
    if (!cache)
        return ebb_explain(status, "cannot %s a cache", verb);
    return ebb_explain(status, "cannot %s the cache on %s", verb, cache->device->name);
}

ebb_summary ebb_cache_summary(ebb_cache *cache) {
    return (ebb_summary){
        .kind = "cache",
        .place = {cache->device, cache->memory},
        .mode = cache->policy.mode,
        .stats = {[EBB_STAT_USED] = ebb_fronts_used_bytes(cache),
                  [EBB_STAT_PEAK] = cache->peak,
                  [EBB_STAT_HELD] = cache->held_bytes,
                  [EBB_STAT_ALLOCATIONS] = cache->allocations,
                  [EBB_STAT_WAITS] = cache->home->nothing.stream->waits},
        .tracker = cache->tracker,
    };
}

static void end(ebb_cache *cache) {
    ebb_summary summary = ebb_cache_summary(cache);
    ebb_lock(EBB_LOCK_LISTS);
    ebb_report_keep(&summary);
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_lanes_destroy(cache);
    ebb_fronts_destroy(cache);
    ebb_table_destroy(&cache->table);
    ebb_stock_destroy(&cache->stock);
}

static void unlock(ebb_cache *cache) {
    ebb_this_user.is_inside = false;
    pthread_mutex_unlock(&cache->lock);
}

/* No stream is released under the lock, since one that ends calls every cache. */
void ebb_cache_leave(ebb_cache *cache) {
    if (!cache->is_destroyed || cache->users > 0) {
        if (cache->is_destroyed && cache->policy.mode != EBB_MODE_OFF)
            ebb_supply_trim(cache);
        unlock(cache);
        return;
    }
    ebb_stream *stream = cache->home->nothing.stream;
    end(cache);
    unlock(cache);
    cache->is_spare = true;
    ebb_stream_release(stream);
}

/* A cache that runs out under its own lock asks again without it, if it needs to. */
static void trim_all(const ebb_device *device) {
    for (ebb_cache *cache = made_caches; cache && !ebb_this_user.is_inside;
         cache = cache->next_made) {
        if (cache->device != device || !try_to_enter(cache))
            continue;
        ebb_lanes_flush(cache);
        ebb_supply_trim(cache);
        unlock(cache);
    }
}

static void close_lanes(ebb_stream *stream) {
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made) {
        if (ebb_stream_is_host(stream) || cache->device != stream->device || !try_to_enter(cache))
            continue;
        ebb_status damage = ebb_lane_close(cache, stream);
        unlock(cache);
        if (damage != EBB_OK)
            ebb_raise();
    }
}

static void report_all(ebb_format format) {
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made) {
        if (!try_to_enter(cache))
            continue;
        ebb_summary summary = ebb_cache_summary(cache);
        ebb_print_summary(&summary, format, stderr);
        unlock(cache);
    }
}

/* A device's cache is not locked. The child will not use it, and its lock may be held across a wait
 * for a driver that is itself the one to fork. */
static void before_fork(void) {
    pthread_mutex_lock(&list_lock);
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made) {
        if (!ebb_device_has(cache->device, EBB_TRAIT_HOST))
            continue;
        pthread_mutex_lock(&cache->lock);
        ebb_fronts_lock(cache);
    }
}

static void after_fork(void) {
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made) {
        if (!ebb_device_has(cache->device, EBB_TRAIT_HOST))
            continue;
        ebb_fronts_unlock(cache);
        pthread_mutex_unlock(&cache->lock);
    }
    pthread_mutex_unlock(&list_lock);
}

/* Early, so that a program's own fork handlers run outside ours, and may allocate. */
__attribute__((constructor)) static void watch_forks(void) {
    ebb_at_fork(before_fork, after_fork);
}

static ebb_cache *take_cache(const ebb_device *device) {
    static ebb_reclaimer reclaimer = {.reclaim = trim_all, .forget = close_lanes};
    ebb_add_reclaimer(&reclaimer);
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made)
        if (cache->device == device && atomic_exchange(&cache->is_spare, false))
            return cache;
    ebb_cache *cache = ebb_calloc_unshared(sizeof *cache);
    if (!cache)
        return NULL;
    cache->device = device;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_mutex_lock(&list_lock);
    cache->next_made = made_caches;
    made_caches = cache;
    pthread_mutex_unlock(&list_lock);
    return cache;
}

static ebb_status open_cache(ebb_stream *stream, ebb_memory memory, ebb_cache **made) {
    ebb_policy policy;
    EBB_TRY(ebb_policy_start(&policy, stream, memory));
    EBB_TRY(ebb_report_arrange(report_all));
    ebb_cache *cache = take_cache(stream->device);
    if (!cache)
        return ebb_fail_host_memory();
    pthread_mutex_lock(&cache->lock);
    cache->is_destroyed = false;
    cache->tracker = NULL;
    cache->allocations = cache->peak = cache->served_peak = cache->recent_peak = cache->headroom =
        0;
    cache->memory = memory;
    cache->policy = policy;
    cache->limit = EBB_NO_LIMIT;
    ebb_lane *home;
    ebb_status status = ebb_lane_find(cache, stream, &home);
    pthread_mutex_unlock(&cache->lock);
    cache->is_spare = status != EBB_OK;
    EBB_TRY(status);
    ebb_stream_retain(stream);
    *made = cache;
    return EBB_OK;
}

ebb_cache *ebb_cache_create_on(ebb_stream *stream, ebb_memory memory) {
    ebb_cache *cache = NULL;
    if (!stream)
        ebb_set_null_error("cannot create a cache: the stream");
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

static ebb_cache *find_global(ebb_place place) {
    for (ebb_cache *cache = made_caches; cache; cache = cache->next_made)
        if (cache->is_global && cache->device == place.device && cache->memory == place.memory)
            return cache;
    return NULL;
}

ebb_cache *ebb_global_cache(const char *device) {
    ebb_place place;
    if (ebb_find_place(device, &place) != EBB_OK)
        return NULL;
    ebb_cache *cache = find_global(place);
    ebb_cache *candidate = cache ? NULL : ebb_cache_create(device);
    if (!candidate)
        return cache;
    pthread_mutex_lock(&list_lock);
    cache = find_global(place);
    candidate->is_global = !cache;
    pthread_mutex_unlock(&list_lock);
    if (!cache)
        return candidate;
    ebb_cache_destroy(candidate);
    return cache;
}

static ebb_status give_up(ebb_cache *cache) {
    if (cache->is_global)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it belongs to the process, and ends with it. Use "
                                            "ebb_cache_trim to give its memory back");
    if (cache->is_destroyed)
        return ebb_fail(EBB_ERROR_LIFETIME, "the cache was destroyed");
    cache->is_destroyed = true;
    ebb_fronts_drain(cache);
    ebb_lanes_flush(cache);
    return ebb_lanes_report(cache);
}

void ebb_cache_destroy(ebb_cache *cache) {
    if (!cache || ebb_cache_is_inherited(cache))
        return;
    ebb_status status = ebb_cache_enter(cache);
    if (status == EBB_OK) {
        status = give_up(cache);
        ebb_cache_leave(cache);
    }
    if (ebb_cache_conclude(status, "destroy", cache) != EBB_OK)
        ebb_raise();
}
