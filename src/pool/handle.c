#include "pool/handle.h"

#include "base/error.h"

ebb_status ebb_pool_check(const ebb_stack *stack) {
    if (!stack)
        return ebb_fail_null("the pool");
    if (!stack->state)
        return ebb_fail(EBB_ERROR_LIFETIME, "the pool was destroyed, or its thread has exited");
    return EBB_OK;
}

ebb_status ebb_pool_conclude(ebb_status status, const char *verb, const ebb_stack *stack) {
    if (status == EBB_OK)
        return EBB_OK;
    if (!stack || !stack->state)
        return ebb_explain(status, "cannot %s a pool", verb);
    return ebb_explain(status, "cannot %s the pool on %s", verb,
                       ebb_place_name(ebb_block_place(ebb_stack_empty_block(stack))));
}

bool ebb_pool_require(ebb_status status, const char *verb, const ebb_stack *stack) {
    if (ebb_pool_conclude(status, verb, stack) != EBB_OK)
        ebb_raise();
    return status == EBB_OK;
}

ebb_status ebb_pool_enter(ebb_pool_state *state) {
    if (state->core.policy.mode != EBB_MODE_CHECK)
        return EBB_OK;
    if (state->is_local && !pthread_equal(state->owner, pthread_self()))
        return ebb_fail(EBB_ERROR_STATE,
                        "the pool belongs to another thread. Open the scope inside the parallel "
                        "region, or use ebb_pool_create for a pool that moves between threads");
    if (atomic_exchange(&state->is_busy, true))
        return ebb_fail(EBB_ERROR_STATE, "another thread is using the pool at this moment. Give "
                                         "each thread its own, with ebb_local_pool");
    return EBB_OK;
}
