#include "cache/registry.h"

#include "os/heap.h"
#include "os/system.h"

/* Held to change any of the lists, and to read the spare ones. */
static ebb_mutex registry_lock = EBB_MUTEX_INIT;
static _Atomic(ebb_cache *) made;
static _Atomic(ebb_cache *) globals;
static ebb_spares spares;

_Atomic(ebb_cache *) ebb_registry_host_global;

void ebb_registry_lock(void) {
    ebb_mutex_lock(&registry_lock);
}

void ebb_registry_unlock(void) {
    ebb_mutex_unlock(&registry_lock);
}

ebb_cache *ebb_registry_first(void) {
    return made;
}

static bool is_on_device(void *cache, const void *device) {
    return ((ebb_cache *)cache)->device == device;
}

ebb_cache *ebb_registry_take(const ebb_device *device) {
    ebb_registry_lock();
    ebb_cache *cache = ebb_spares_take(&spares, is_on_device, device);
    if (cache) {
        if (cache->fork_depth != ebb_fork_depth()) /* The fork did not wait for its lock. */
            ebb_mutex_init(&cache->lock);
        cache->is_spare = false;
    } else if ((cache = ebb_calloc_unshared(sizeof *cache))) {
        cache->device = device;
        ebb_mutex_init(&cache->lock);
        cache->next_made = made;
        made = cache;
    }
    ebb_registry_unlock();
    return cache;
}

void ebb_registry_give_back(ebb_cache *cache) {
    ebb_registry_lock();
    cache->is_spare = true;
    cache->fork_depth = ebb_fork_depth();
    ebb_spares_put(&spares, &cache->spare, cache);
    ebb_registry_unlock();
}

ebb_cache *ebb_registry_find_global(ebb_place place) {
    ebb_cache *cache = globals;
    while (cache && (cache->device != place.device || cache->memory != place.memory))
        cache = cache->next_global;
    return cache;
}

ebb_cache *ebb_registry_elect_global(ebb_cache *candidate) {
    ebb_registry_lock();
    ebb_cache *cache = ebb_registry_find_global((ebb_place){candidate->device, candidate->memory});
    if (!cache) {
        candidate->is_global = true;
        candidate->next_global = globals;
        if (ebb_cache_is_on_host(candidate))
            ebb_registry_host_global = candidate;
        globals = cache = candidate;
    }
    ebb_registry_unlock();
    return cache;
}
