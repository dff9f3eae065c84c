/* Opening and closing scopes, where the inline path cannot. */
#include "pool/scope.h"

#include "base/error.h"
#include "device/lifetime.h"
#include "pool/chain.h"
#include "pool/frames.h"
#include "pool/idle.h"
#include "pool/ledger.h"
#include "pool/watch.h"

/* In mode check, each batch is of one, so that every checkpoint comes here. */
static ebb_status push(ebb_pool *pool, bool pooled, const char *site, ebb_scope *scope) {
    bool checks = pool->shared->policy.mode == EBB_MODE_CHECK;
    unsigned batch = ebb_idle_look(pool->shared);
    EBB_TRY(ebb_frames_push(pool, checks ? 1 : batch));
    /* The scope's own copy has no flags, so with any in the frame it fails the inline test. */
    ebb_internal_lifetime *lifetime = &pool->stack.top->lifetime;
    *scope = (ebb_scope){pool, ebb_round_down(lifetime->generation, EBB_INTERNAL_GENERATION_STEP)};
    if (!pooled)
        ebb_lifetime_flag(lifetime, EBB_LIFETIME_UNPOOLED);
    if (checks)
        ebb_ledger_note_scope(pool, site);
    return EBB_OK;
}

static ebb_status open_scope(ebb_pool *pool, bool pooled, const char *site, ebb_scope *scope) {
    EBB_TRY(ebb_pool_check(pool));
    EBB_TRY(ebb_watch_enter(pool->shared));
    ebb_status status = push(pool, pooled, site, scope);
    ebb_watch_leave(pool->shared);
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

ebb_scope ebb_internal_open_cpu_slowly(bool pooled, const char *site) {
    ebb_pool *pool = ebb_internal_cpu_pool->shared ? ebb_internal_cpu_pool : ebb_local_pool("cpu");
    return ebb_internal_open_slowly(pool, pooled, site);
}

static bool is_innermost(ebb_scope scope) {
    return ebb_internal_lives(&scope.pool->stack.top->lifetime, scope.internal_generation);
}

bool ebb_scope_is_open(ebb_scope scope) {
    return scope.pool && scope.pool->shared &&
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
    if (scope.pool->shared && is_innermost(scope))
        return ebb_device_check_process(ebb_pool_stream_of(scope.pool)->device);
    EBB_TRY(ebb_scope_check_open(scope));
    return ebb_fail(EBB_ERROR_STATE,
                    "a newer scope is open on the pool, and would take the array with it. Acquire "
                    "before opening that one, or open it with EBB_SCRATCH");
}

static void close_top(ebb_pool *pool) {
    ebb_ledger_close_scope(pool);
    ebb_chain_close_scope(pool);
    ebb_frames_pop(pool);
}

/* A rewind cannot fail: blocks that cannot be released now go at a later rewind or trim. */
static void settle(ebb_pool *pool) {
    ebb_ledger_release_dead(pool);
    ebb_watch_after_rewind(pool->shared);
    ebb_chain_publish(pool);
}

static ebb_status pop_through(ebb_scope scope) {
    EBB_TRY(ebb_scope_check_open(scope));
    ebb_watch_before_rewind(scope.pool->shared);
    while (!is_innermost(scope))
        close_top(scope.pool);
    close_top(scope.pool);
    settle(scope.pool);
    return EBB_OK;
}

/* Damage is reported last, when the scope is closed, since the handler may not return. */
void ebb_internal_close_slowly(ebb_scope scope) {
    ebb_pool *pool = scope.pool;
    if (!pool ||
        !ebb_pool_require(pool->shared ? ebb_watch_enter(pool->shared) : ebb_pool_check(pool),
                          "rewind a scope of", pool))
        return;
    ebb_status popped = pop_through(scope);
    ebb_status damage = popped == EBB_OK ? ebb_watch_report(pool->shared) : EBB_OK;
    ebb_watch_leave(pool->shared);
    if (ebb_pool_require(popped, "rewind a scope of", pool) && damage != EBB_OK)
        ebb_raise();
}

ebb_status ebb_check_no_scope(const ebb_shared *shared) {
    EBB_FOR_STACKS (stack, shared) {
        if (ebb_frames_any_open(stack))
            return ebb_fail(EBB_ERROR_STATE,
                            "a scope is open on it. Close the scope first, or call ebb_pool_reset");
    }
    return EBB_OK;
}

void ebb_close_all_scopes(ebb_pool *pool) {
    while (ebb_frames_any_open(pool))
        close_top(pool);
    settle(pool);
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
