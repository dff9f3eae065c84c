#include "pool/idle.h"

#include "base/error.h"
#include "device/workspace.h"
#include "pool/budget.h"
#include "pool/chain.h"
#include "pool/frames.h"
#include "pool/ledger.h"
#include "pool/watch.h"

ebb_status ebb_idle_trim(ebb_shared *shared) {
    EBB_TRY(ebb_budget_check_thawed(shared));
    ebb_watch_flush(shared);
    EBB_FOR_STACKS (stack, shared) {
        EBB_TRY(ebb_ledger_release_dead(stack));
        EBB_TRY(ebb_chain_trim(stack));
    }
    return ebb_workspace_trim(shared->nothing.stream, 0);
}

_Static_assert(EBB_MAX_LOOK_INTERVAL <= EBB_MAX_BATCH, "an interval is a batch of generations");

unsigned ebb_idle_look(ebb_shared *shared) {
    bool window_is_over = ebb_policy_look(&shared->policy);
    if (shared->frozen)
        return shared->policy.look_interval;

    /* What cannot be released now, as during a graph capture, is tried again later. */
    EBB_FOR_STACKS (stack, shared) {
        if (window_is_over)
            ebb_chain_end_window(stack);
        ebb_chain_shed(stack);
    }
    if (window_is_over)
        ebb_workspace_trim(shared->nothing.stream, shared->policy.idle_seconds);
    return shared->policy.look_interval;
}

ebb_status ebb_make_room(ebb_pool *pool, size_t *size, size_t least) {
    ebb_shared *shared = pool->shared;
    EBB_TRY(ebb_budget_check_feasible(shared, least));
    ebb_status status = ebb_chain_prepare(pool, *size, EBB_GROW_AHEAD);
    if (status == EBB_OK)
        return EBB_OK;
    if (!shared->frozen) {
        if (status != EBB_ERROR_MEMORY && status != EBB_ERROR_LIMIT)
            return status;
        EBB_TRY(ebb_idle_trim(shared));
        if (status == EBB_ERROR_MEMORY)
            ebb_reclaim(ebb_pool_stream_of(pool));
    }
    *size = least;
    status = ebb_chain_prepare(pool, least, EBB_GROW_EXACTLY);
    if (status == EBB_ERROR_MEMORY || status == EBB_ERROR_LIMIT) {
        EBB_FOR_STACKS (stack, shared) {
            ebb_chain_condemn(stack);
        }
    }
    if (status == EBB_ERROR_MEMORY)
        ebb_set_error(status,
                      "%s. The pool holds %s, of which %s is in use. Close scopes, or trim the "
                      "other pools on the device",
                      ebb_last_error(), ebb_bytes_text(shared->held_bytes).chars,
                      ebb_bytes_text(ebb_pool_stat(pool, EBB_STAT_USED)).chars);
    return status;
}
