/* The process's lists of caches. A cache's struct is never freed, so that a call on a cache that
 * has ended can say so. It becomes *spare*, and a later cache on the same device reuses it.
 *
 * Hold no cache's lock for these calls. */
#ifndef EBB_CACHE_REGISTRY_H
#define EBB_CACHE_REGISTRY_H

#include "cache/cache.h"

/* The newest struct, from which `next_made` leads to all others, spare ones included. That list
 * only grows, so any thread may walk it at any time, even with a cache's lock held. */
ebb_cache *ebb_registry_first(void);

/* Gives a spare struct or a new one. NULL if the host is out of memory. */
ebb_cache *ebb_registry_take(const ebb_device *device);
void ebb_registry_give_back(ebb_cache *cache);

/* NULL if the place has no global cache yet. */
ebb_cache *ebb_registry_find_global(ebb_place place);

/* The same for the CPU, with no search. */
extern _Atomic(ebb_cache *) ebb_registry_host_global;

/* Makes the candidate the global cache of its place, unless that has one. Gives the global one. */
ebb_cache *ebb_registry_elect_global(ebb_cache *candidate);

/* For fork handlers. */
void ebb_registry_lock(void);
void ebb_registry_unlock(void);

#endif
