/* Releasing a pool's idle memory: all of it, what exceeds the cap on idle bytes, or what a whole
 * idle period did not need. */
#ifndef EBB_POOL_IDLE_H
#define EBB_POOL_IDLE_H

#include "pool/pool.h"

/* The pool's part of ebb_core_trim. */
ebb_status ebb_pool_release_idle(ebb_core *core);

/* If the pool holds more than its cap on idle bytes, makes the rewinds of its outermost scopes call
 * the library. Call it after a growth, and after a checkpoint that was not inline. */
void ebb_pool_arm_idle_cap(ebb_pool_state *state);

/* Releases what the pool holds beyond that cap if no scope is open, and else arms the cap. */
void ebb_pool_apply_idle_cap(ebb_pool_state *state);

/* Polls the clock, and releases the memory that the last idle period did not need. Returns how many
 * checkpoints may pass before the next poll. */
unsigned ebb_pool_poll(ebb_pool_state *state);

#endif
