/* What a pool does in mode check, and under a sanitizer. Where no stand-in can be had, as in a
 * frozen pool, an array stays on the stack, and is only poisoned. */
#ifndef EBB_POOL_WATCH_H
#define EBB_POOL_WATCH_H

#include "check/stand_in.h"
#include "pool/pool.h"

/* Moves an array to a stand-in, if it can. */
void ebb_watch_acquire(ebb_shared *shared, ebb_stand_in *stand_in, ebb_array *array, size_t bytes,
                       const char *site);

/* Around the rewind of one or more scopes. */
void ebb_watch_before_rewind(ebb_shared *shared);
void ebb_watch_after_rewind(ebb_shared *shared);

/* Inspects and frees all that is held back. */
void ebb_watch_flush(ebb_shared *shared);

/* Fails with the first damage that has not been reported. */
ebb_status ebb_watch_report(ebb_shared *shared);

/* Around each opening, acquire and rewind, on a pool that has not ended. In mode check, entering
 * fails if another thread owns the pool, or is inside it. */
ebb_status ebb_watch_enter(ebb_shared *shared);
void ebb_watch_leave(ebb_shared *shared);

#endif
