/* The invariants that src/pool/chain.h, src/cache/heap.h and src/cache/thread_cache.h state,
 * checked on the library's own structs. No other thread may be using the pool or the cache. */
#ifndef INVARIANTS_H
#define INVARIANTS_H

#include <ebbpool.h>

/* In chain_invariants.c, which needs the static library. */
void check_pool_invariants(const ebb_pool *pool);

/* In heap_invariants.c. */
void check_cache_invariants(const ebb_cache *cache);

#endif
