/* What users can do to a pool, and ask of it. */
#include "allocator/tracker.h"
#include "base/error.h"
#include "pool/chain.h"
#include "pool/frames.h"
#include "pool/idle.h"
#include "pool/ledger.h"
#include "pool/scope.h"
#include "pool/watch.h"

static ebb_status reserve(ebb_pool *pool, size_t bytes) {
    EBB_TRY(ebb_pool_check(pool));
    EBB_TRY(ebb_device_check_process(ebb_pool_stream_of(pool)->device));
    if (bytes >= EBB_INTERNAL_MAX_BYTES)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%zu bytes are more than any memory can hold", bytes);
    return bytes > 0 ? ebb_make_room(pool, &bytes, bytes) : EBB_OK;
}

ebb_status ebb_pool_reserve(ebb_pool *pool, size_t bytes) {
    return ebb_pool_conclude(reserve(pool, bytes), "reserve memory in", pool);
}

static ebb_status trim(ebb_pool *pool) {
    EBB_TRY(ebb_pool_check(pool));
    EBB_TRY(ebb_device_check_process(ebb_pool_stream_of(pool)->device));
    return ebb_idle_trim(pool->shared);
}

ebb_status ebb_pool_trim(ebb_pool *pool) {
    EBB_TRY(ebb_pool_conclude(trim(pool), "trim", pool));
    return ebb_watch_report(pool->shared);
}

static ebb_status set_limit(ebb_pool *pool, size_t bytes) {
    EBB_TRY(ebb_pool_check(pool));
    ebb_shared *shared = pool->shared;
    if (shared->held_bytes > bytes && ebb_pool_stat(pool, EBB_STAT_USED) <= bytes)
        EBB_TRY(trim(pool));
    if (shared->held_bytes > bytes)
        return ebb_fail(EBB_ERROR_LIMIT,
                        "live arrays keep %s held, which is more than %s. Set the limit when fewer "
                        "scopes are open",
                        ebb_bytes_text(shared->held_bytes).chars, ebb_bytes_text(bytes).chars);
    shared->limit = bytes;
    return EBB_OK;
}

ebb_status ebb_pool_set_limit(ebb_pool *pool, size_t bytes) {
    return ebb_pool_conclude(set_limit(pool, bytes), "limit", pool);
}

static ebb_status set_idle_seconds(ebb_pool *pool, double seconds) {
    EBB_TRY(ebb_pool_check(pool));
    EBB_TRY(ebb_policy_set_idle_seconds(&pool->shared->policy, seconds));
    ebb_frames_end_batch(pool);
    return EBB_OK;
}

ebb_status ebb_pool_set_idle_seconds(ebb_pool *pool, double seconds) {
    return ebb_pool_conclude(set_idle_seconds(pool, seconds), "set the idle time of", pool);
}

static ebb_status set_frozen(ebb_pool *pool, bool frozen) {
    EBB_TRY(ebb_pool_check(pool));
    if (pool->shared->frozen != frozen)
        ebb_pool_stream_of(pool)->frozen_pools += frozen ? 1U : -1U;
    pool->shared->frozen = frozen;
    return EBB_OK;
}

ebb_status ebb_pool_freeze(ebb_pool *pool) {
    return ebb_pool_conclude(set_frozen(pool, true), "freeze", pool);
}

ebb_status ebb_pool_thaw(ebb_pool *pool) {
    return ebb_pool_conclude(set_frozen(pool, false), "thaw", pool);
}

ebb_status ebb_pool_reset(ebb_pool *pool) {
    EBB_TRY(ebb_pool_conclude(ebb_pool_check(pool), "reset", pool));
    EBB_FOR_STACKS (stack, pool->shared) {
        ebb_close_all_scopes(stack);
        stack->peak = 0;
        ebb_chain_publish(stack);
    }
    ebb_lock(EBB_LOCK_LISTS);
    ebb_tracker_destroy(pool->shared->tracker);
    pool->shared->tracker = NULL;
    ebb_unlock(EBB_LOCK_LISTS);
    return ebb_watch_report(pool->shared);
}

static ebb_status set_mode(ebb_pool *pool, ebb_mode mode) {
    EBB_TRY(ebb_pool_check(pool));
    EBB_TRY(ebb_check_mode(mode));
    EBB_TRY(ebb_check_no_scope(pool->shared));
    ebb_watch_flush(pool->shared);
    EBB_TRY(ebb_watch_report(pool->shared));
    pool->shared->policy.mode = mode;
    EBB_FOR_STACKS (stack, pool->shared) {
        ebb_frames_end_all_batches(stack);
        ebb_chain_publish(stack);
    }
    return EBB_OK;
}

ebb_status ebb_pool_set_mode(ebb_pool *pool, ebb_mode mode) {
    return ebb_pool_conclude(set_mode(pool, mode), "set the mode of", pool);
}

static ebb_status print_arrays(const ebb_pool *pool, FILE *file) {
    EBB_TRY(ebb_pool_check(pool));
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the file is NULL");
    if (pool->shared->policy.mode == EBB_MODE_FAST)
        return ebb_fail(EBB_ERROR_STATE, "mode fast records none. Set EBB_MODE=track");
    EBB_FOR_STACKS (stack, pool->shared) {
        ebb_ledger_print(stack, file);
    }
    return ebb_check_written(file);
}

ebb_status ebb_pool_print_arrays(const ebb_pool *pool, FILE *file) {
    return ebb_pool_conclude(print_arrays(pool, file), "list the arrays of", pool);
}

static ebb_status report(const ebb_pool *pool, ebb_format format, FILE *file) {
    EBB_TRY(ebb_pool_check(pool));
    ebb_summary summary = ebb_pool_summary(pool);
    return ebb_print_summary(&summary, format, file);
}

ebb_status ebb_pool_report(const ebb_pool *pool, ebb_format format, FILE *file) {
    return ebb_pool_conclude(report(pool, format, file), "report on", pool);
}

static bool can_ask(const ebb_pool *pool) {
    return ebb_pool_require(ebb_pool_check(pool), "ask about", pool);
}

ebb_mode ebb_pool_mode(const ebb_pool *pool) {
    return can_ask(pool) ? pool->shared->policy.mode : EBB_MODE_FAST;
}

ebb_stream *ebb_pool_stream(const ebb_pool *pool) {
    return can_ask(pool) ? ebb_pool_stream_of(pool) : NULL;
}

uint64_t ebb_pool_stat(const ebb_pool *pool, ebb_stat stat) {
    if (!can_ask(pool))
        return 0;
    const ebb_shared *shared = pool->shared;
    uint64_t sum = 0;
    switch (stat) {
    case EBB_STAT_USED:
    case EBB_STAT_PEAK:
        EBB_FOR_STACKS (stack, shared) {
            sum += stat == EBB_STAT_USED ? ebb_pool_used(stack) : stack->peak;
        }
        return sum;
    case EBB_STAT_HELD:
        return shared->held_bytes;
    case EBB_STAT_ALLOCATIONS:
        return shared->allocations;
    case EBB_STAT_WAITS:
    case EBB_STAT_LAUNCHES:
    case EBB_STAT_COPIES:
        return ebb_stream_stat(ebb_pool_stream_of(pool), stat);
    }
    ebb_pool_require(ebb_fail(EBB_ERROR_ARGUMENT, "%d is not an ebb_stat", (int)stat), "ask about",
                     pool);
    return 0;
}
