/* Releasing a pool's idle memory: all of it, or what a whole idle period did not need. */
#ifndef EBB_POOL_IDLE_H
#define EBB_POOL_IDLE_H

#include "pool/pool.h"

/* The pool's part of ebb_core_trim. */
ebb_status ebb_pool_release_idle(ebb_core *core);

/* Polls the clock, and releases the memory that the last idle period did not need. Returns how many
 * checkpoints may pass before the next poll. */
unsigned ebb_pool_poll(ebb_pool_state *state);

#endif
