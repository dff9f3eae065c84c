/* What a pool and its twin may hold between them, and what they do when memory is short. */
#ifndef EBB_POOL_BUDGET_H
#define EBB_POOL_BUDGET_H

#include "pool/pool.h"

/* How many more bytes may be held. */
static inline size_t ebb_budget_room(const ebb_shared *shared) {
    return shared->limit - shared->held_bytes;
}

ebb_status ebb_budget_check_thawed(const ebb_shared *shared);

/* Fails if the pool is frozen, or may not hold that many more bytes. */
ebb_status ebb_budget_check(const ebb_shared *shared, size_t more);

/* Fails if that many more bytes would not fit even with no idle memory held. */
ebb_status ebb_budget_check_feasible(const ebb_shared *shared, size_t more);

/* Records that a block changed its size. */
void ebb_budget_count(ebb_shared *shared, size_t old_size, size_t new_size);

#endif
