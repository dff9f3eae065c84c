/* Giving memory back: when asked, when memory is short, and when it has long gone unused. */
#ifndef EBB_POOL_IDLE_H
#define EBB_POOL_IDLE_H

#include "pool/pool.h"

/* Gives back all idle memory of both stacks. Fails on a frozen pool. */
ebb_status ebb_idle_trim(ebb_shared *shared);

/* Gives back what has long gone unused, if it can. Returns how many checkpoints may pass before
 * the next look. */
unsigned ebb_idle_look(ebb_shared *shared);

/* Sees that a stack can take `size` more bytes, or else `least`, and sets `size` to which. Gives up
 * idle memory, here and in this thread's other pools, before it fails. */
ebb_status ebb_make_room(ebb_pool *pool, size_t *size, size_t least);

#endif
