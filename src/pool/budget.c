#include "pool/budget.h"

#include "base/error.h"

static size_t used_bytes(const ebb_shared *shared) {
    return ebb_pool_stat(shared->stacks[0], EBB_STAT_USED);
}

static ebb_status over_limit(const ebb_shared *shared, size_t more) {
    return ebb_fail(EBB_ERROR_LIMIT,
                    "the pool's limit is %s, and %s is in use. It holds %s, and with rounding "
                    "would need %s more. Raise it with ebb_pool_set_limit",
                    ebb_bytes_text(shared->limit).chars, ebb_bytes_text(used_bytes(shared)).chars,
                    ebb_bytes_text(shared->held_bytes).chars, ebb_bytes_text(more).chars);
}

ebb_status ebb_budget_check_thawed(const ebb_shared *shared) {
    if (!shared->frozen)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_STATE,
                    "the pool is frozen at %s, of which %s is in use. Warm it up before "
                    "ebb_pool_freeze, or call ebb_pool_thaw",
                    ebb_bytes_text(shared->held_bytes).chars,
                    ebb_bytes_text(used_bytes(shared)).chars);
}

ebb_status ebb_budget_check(const ebb_shared *shared, size_t more) {
    EBB_TRY(ebb_budget_check_thawed(shared));
    return more <= ebb_budget_room(shared) ? EBB_OK : over_limit(shared, more);
}

ebb_status ebb_budget_check_feasible(const ebb_shared *shared, size_t more) {
    if (shared->limit != EBB_NO_LIMIT && used_bytes(shared) + more > shared->limit)
        return over_limit(shared, more);
    return ebb_block_check_size(&shared->nothing, more);
}

void ebb_budget_count(ebb_shared *shared, size_t old_size, size_t new_size) {
    shared->held_bytes += new_size - old_size;
    shared->allocations += new_size > old_size;
}
