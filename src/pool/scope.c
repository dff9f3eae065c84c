/* The checkpoints and rewinds that the inline path turns away. */
#include "pool/scope.h"

#include "allocator/damage.h"
#include "base/error.h"
#include "device/lifetime.h"
#include "pool/chain.h"
#include "pool/entries.h"
#include "pool/frames.h"
#include "pool/handle.h"
#include "pool/idle.h"
#include "pool/leases.h"

/* In mode check a batch is one generation, so that every checkpoint comes here. */
static ebb_status push(ebb_stack *stack, bool pooled, const char *site, ebb_scope *scope) {
    bool checks = ebb_stack_core(stack)->policy.mode == EBB_MODE_CHECK;
    unsigned batch = ebb_pool_poll(stack->state);
    EBB_TRY(ebb_frames_push(stack, checks ? 1 : batch));
    /* The scope gets the generation without its flags. The inline path compares that with the
     * frame's generation, so any flag in the frame sends acquires and the rewind to the library. */
    ebb_internal_lifetime *lifetime = &stack->inlined.top->lifetime;
    *scope = (ebb_scope){stack, ebb_round_down(lifetime->generation, EBB_INTERNAL_GENERATION_STEP)};
    if (!pooled)
        ebb_lifetime_flag(lifetime, EBB_LIFETIME_UNPOOLED);
    if (checks)
        ebb_entries_note_scope(stack, site);
    ebb_pool_arm_idle_cap(stack->state);
    return EBB_OK;
}

static ebb_status open_scope(ebb_stack *stack, bool pooled, const char *site, ebb_scope *scope) {
    EBB_TRY(ebb_pool_check(stack));
    EBB_TRY(ebb_pool_enter(stack->state));
    ebb_status status = push(stack, pooled, site, scope);
    ebb_pool_leave(stack->state);
    return status;
}

ebb_scope ebb_internal_try_open_slowly(ebb_pool *pool, bool pooled, const char *site) {
    ebb_scope scope = {0};
    if (open_scope(pool, pooled, site, &scope) != EBB_OK)
        ebb_prefix_error(site, "cannot open a scope");
    return scope;
}

ebb_scope ebb_internal_open_slowly(ebb_pool *pool, bool pooled, const char *site) {
    ebb_scope scope = ebb_internal_try_open_slowly(pool, pooled, site);
    if (!scope.pool)
        ebb_raise();
    return scope;
}

static bool is_innermost(ebb_scope scope) {
    return ebb_lifetime_is(&scope.pool->inlined.top->lifetime, scope.internal_generation);
}

bool ebb_scope_is_open(ebb_scope scope) {
    return scope.pool && scope.pool->state &&
           ebb_frames_is_open(scope.pool, scope.internal_generation);
}

ebb_status ebb_scope_check_open(ebb_scope scope) {
    EBB_TRY(ebb_pool_check(scope.pool));
    if (ebb_frames_is_open(scope.pool, scope.internal_generation))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_LIFETIME, "the scope is closed: it was rewound, by itself or with a "
                                        "scope around it, or its pool was reset");
}

ebb_status ebb_scope_check(ebb_scope scope) {
    if (!scope.pool)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the scope is null: its checkpoint failed, or was never made");
    if (scope.pool->state && is_innermost(scope))
        return ebb_device_check_process(ebb_stack_stream(scope.pool)->device);
    EBB_TRY(ebb_scope_check_open(scope));
    return ebb_fail(EBB_ERROR_STATE,
                    "a newer scope is open on the pool, and would take the array with it. Acquire "
                    "before opening that one, or open it with EBB_SCRATCH. In Fortran, pass "
                    "beside=, or rewind a "
                    "saved or private scope");
}

static void close_top(ebb_stack *stack) {
    ebb_entries_close_scope(stack);
    ebb_leases_close_scope(stack);
    ebb_chain_close_scope(stack);
    ebb_frames_pop(stack);
}

/* A rewind cannot fail, so blocks that cannot be released now go at a later rewind or trim. */
static void finish_rewind(ebb_stack *stack) {
    while (ebb_frames_top_is_buried(stack))
        close_top(stack);
    ebb_entries_release_dead(stack);
    ebb_after_release(ebb_stack_core(stack), &stack->state->on_stream);
    ebb_chain_publish(stack);
    ebb_pool_apply_idle_cap(stack->state);
}

/* Closes a scope, and any that are still open inside it. */
static ebb_status close_through(ebb_scope scope, bool spares_guards) {
    EBB_TRY(ebb_scope_check_open(scope));
    ebb_stack *stack = scope.pool;
    if (spares_guards && ebb_frames_bury_under_guard(stack, scope.internal_generation))
        return EBB_OK;
    ebb_before_release(ebb_stack_core(stack), &stack->state->on_stream);
    while (!is_innermost(scope))
        close_top(stack);
    close_top(stack);
    finish_rewind(stack);
    return EBB_OK;
}

/* Damage is raised last, when the scope is closed, since the error handler may not return. */
static void close_or_raise(ebb_scope scope, bool spares_guards) {
    ebb_stack *stack = scope.pool;
    if (!stack)
        return;
    if (!stack->state) {
        ebb_pool_require(ebb_pool_check(stack), "rewind a scope of", stack);
        return;
    }
    if (!ebb_pool_require(ebb_pool_enter(stack->state), "rewind a scope of", stack))
        return;
    ebb_status closed = close_through(scope, spares_guards);
    ebb_status damage = closed == EBB_OK ? ebb_core_report_damage(ebb_stack_core(stack)) : EBB_OK;
    ebb_pool_leave(stack->state);
    if (ebb_pool_require(closed, "rewind a scope of", stack) && damage != EBB_OK)
        ebb_raise();
}

void ebb_internal_close_slowly(ebb_scope scope) {
    close_or_raise(scope, false);
}

void ebb_internal_leave_slowly(ebb_scope scope) {
    close_or_raise(scope, true);
}

ebb_status ebb_check_no_scope(const ebb_pool_state *state) {
    EBB_FOR_STACKS (stack, state) {
        if (ebb_frames_any_open(stack))
            return ebb_fail(EBB_ERROR_STATE,
                            "a scope is open on it. Close the scope first, or call ebb_pool_reset");
    }
    return EBB_OK;
}

void ebb_close_all_scopes(ebb_stack *stack) {
    while (ebb_frames_any_open(stack))
        close_top(stack);
    finish_rewind(stack);
}

/* The parentheses keep the macros of the same names away. */

ebb_scope(ebb_checkpoint)(ebb_pool *pool) {
    return ebb_internal_open(pool, NULL);
}

ebb_scope(ebb_try_checkpoint)(ebb_pool *pool) {
    return ebb_internal_try_open(pool, NULL);
}

void(ebb_rewind)(ebb_scope scope) {
    ebb_internal_close(scope);
}
