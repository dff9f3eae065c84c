/* What the other files of the library of `ebbpool run` need of run.c. */
#ifndef EBB_PRELOAD_RUN_H
#define EBB_PRELOAD_RUN_H

#include <ebbpool/cache.h>

typedef struct {
    ebb_cache *cache;
    int old_errno;
} cache_entry;

/* For a call that is not a request. False, with no need to leave, if the cache is not open yet or
 * the call must stay out of it. */
bool enter_cache(cache_entry *entry);
void leave_cache(cache_entry entry);

/* Whether enter_cache would find a cache that may have memory to give back. It takes no lock. */
bool cache_holds_much(void);

#endif
