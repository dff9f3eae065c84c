#include "pool/idle.h"

#include "allocator/survey.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "pool/chain.h"
#include "pool/entries.h"
#include "pool/frames.h"

_Static_assert(EBB_MAX_POLL_INTERVAL <= EBB_MAX_BATCH, "a batch counts out the poll interval");

ebb_status ebb_pool_release_idle(ebb_core *core) {
    EBB_FOR_STACKS (stack, (ebb_pool_state *)core) {
        EBB_TRY(ebb_entries_release_dead(stack));
        EBB_TRY(ebb_chain_trim(stack));
    }
    return EBB_OK;
}

unsigned ebb_pool_poll(ebb_pool_state *state) {
    ebb_core *core = &state->core;
    bool period_is_over = ebb_policy_poll(&core->policy);
    if (core->is_frozen)
        return core->policy.poll_interval;

    /* A block that cannot be released now, as during a graph capture, goes at a later poll. */
    EBB_FOR_STACKS (stack, state) {
        if (period_is_over)
            ebb_chain_end_period(stack);
        ebb_chain_release_oversized(stack);
    }
    if (period_is_over)
        ebb_core_trim_workspaces(core, core->policy.idle_seconds);
    ebb_survey_poll(core);
    return core->policy.poll_interval;
}
