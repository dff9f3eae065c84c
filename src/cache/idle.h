/* Releasing a cache's idle memory. A block with no taken piece can be released whole. On the CPU,
 * the pages under a large idle piece can also be decommitted, which leaves a *hole* in its block.
 */
#ifndef EBB_CACHE_IDLE_H
#define EBB_CACHE_IDLE_H

#include "cache/arena.h"

/* Releases idle memory until at most `target` bytes are held, or no more can be released. Parked
 * pieces are not idle, and stay. */
ebb_status ebb_cache_shrink_to(ebb_cache *cache, size_t target);

/* Drains the thread caches, and releases all that can be released. */
ebb_status ebb_cache_release_idle(ebb_cache *cache);

/* For when a poll finds that an idle period is over: releases what that period did not need. */
void ebb_cache_end_period(ebb_cache *cache);

#endif
