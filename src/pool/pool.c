/* Making and ending pools. */
#include "pool/pool.h"

#include "base/error.h"
#include "base/os.h"
#include "pool/chain.h"
#include "pool/frames.h"
#include "pool/idle.h"
#include "pool/ledger.h"
#include "pool/scope.h"
#include "pool/watch.h"

#include <stdlib.h>

static ebb_pool *made_stacks;
static ebb_pool *spare_stacks;

ebb_status ebb_pool_check(const ebb_pool *pool) {
    if (!pool)
        return ebb_fail_null("the pool");
    if (!pool->shared)
        return ebb_fail(EBB_ERROR_LIFETIME, "the pool was destroyed, or its thread has exited");
    return EBB_OK;
}

ebb_status ebb_pool_conclude(ebb_status status, const char *verb, const ebb_pool *pool) {
    if (status == EBB_OK)
        return EBB_OK;
    if (!pool || !pool->shared)
        return ebb_explain(status, "cannot %s a pool", verb);
    return ebb_explain(status, "cannot %s the pool on %s", verb,
                       ebb_place_name(ebb_block_place(&pool->shared->nothing)));
}

bool ebb_pool_require(ebb_status status, const char *verb, const ebb_pool *pool) {
    if (ebb_pool_conclude(status, verb, pool) != EBB_OK)
        ebb_raise();
    return status == EBB_OK;
}

static ebb_pool *make_stack(void) {
    ebb_pool *stack = ebb_calloc_unshared(sizeof *stack);
    if (!stack || !ebb_frames_create(stack)) {
        free(stack);
        return NULL;
    }
    return stack;
}

/* The caller holds the lock. */
static ebb_pool *take_stack(void) {
    ebb_pool *stack = spare_stacks;
    if (stack) {
        spare_stacks = stack->next_spare;
    } else if ((stack = make_stack())) {
        stack->next_made = made_stacks;
        made_stacks = stack;
    }
    return stack;
}

static ebb_status add_stack(ebb_shared *shared, int index) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_pool *stack = take_stack();
    if (stack) {
        stack->shared = shared;
        stack->peak = 0;
        shared->stacks[index] = stack;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return stack ? EBB_OK : ebb_fail_host_memory();
}

ebb_summary ebb_pool_summary(const ebb_pool *pool) {
    const ebb_shared *shared = pool->shared;
    ebb_summary summary = {.kind = "pool",
                           .place = ebb_block_place(&shared->nothing),
                           .mode = shared->policy.mode,
                           .tracker = shared->tracker};
    for (size_t stat = 0; stat < EBB_COUNT_OF(summary.stats); stat++)
        summary.stats[stat] = ebb_pool_stat(pool, (ebb_stat)stat);
    return summary;
}

static void report_all(ebb_format format) {
    ebb_lock(EBB_LOCK_LISTS);
    for (const ebb_pool *stack = made_stacks; stack; stack = stack->next_made) {
        if (!stack->shared || stack != stack->shared->stacks[0])
            continue;
        ebb_summary summary = ebb_pool_summary(stack);
        ebb_print_summary(&summary, format, stderr);
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

static ebb_status open_pool(ebb_stream *stream, ebb_memory memory, ebb_pool **pool) {
    ebb_policy policy;
    EBB_TRY(ebb_policy_start(&policy, stream, memory));
    EBB_TRY(ebb_report_arrange(report_all));

    ebb_shared *shared = ebb_calloc_unshared(sizeof *shared);
    if (!shared)
        return ebb_fail_host_memory();
    shared->nothing = ebb_block_empty(stream, memory);
    shared->policy = policy;
    shared->limit = EBB_NO_LIMIT;
    ebb_status status = add_stack(shared, 0);
    if (status != EBB_OK) {
        free(shared);
        return status;
    }
    ebb_stream_retain(stream);
    *pool = shared->stacks[0];
    return EBB_OK;
}

ebb_pool *ebb_pool_create_on(ebb_stream *stream, ebb_memory memory) {
    ebb_pool *pool = NULL;
    if (!stream)
        ebb_set_null_error("cannot create a pool: the stream");
    else if (open_pool(stream, memory, &pool) != EBB_OK)
        ebb_prefix_error(NULL, "cannot create a pool on %s", stream->device->name);
    return pool;
}

ebb_pool *ebb_pool_create(const char *device) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        ebb_stream_open(place.device, &stream) != EBB_OK)
        return NULL;
    ebb_pool *pool = ebb_pool_create_on(stream, place.memory);
    ebb_stream_release(stream);
    return pool;
}

static ebb_status find_twin(ebb_pool *pool) {
    EBB_TRY(ebb_pool_check(pool));
    return pool->shared->stacks[1] ? EBB_OK : add_stack(pool->shared, 1);
}

ebb_pool *ebb_pool_twin(ebb_pool *pool) {
    if (!ebb_pool_require(find_twin(pool), "get the twin of", pool))
        return NULL;
    return pool->shared->stacks[pool == pool->shared->stacks[0]];
}

static void retire(ebb_shared *shared, const ebb_summary *summary) {
    EBB_FOR_STACKS (stack, shared) {
        ebb_chain_abandon(stack);
        ebb_ledger_destroy(stack);
        ebb_frames_end_all_batches(stack);
    }
    ebb_quarantine_destroy(shared->quarantine);
    ebb_lock(EBB_LOCK_LISTS);
    ebb_report_keep(summary);
    EBB_FOR_STACKS (stack, shared) {
        stack->shared = NULL;
        stack->next_spare = spare_stacks;
        spare_stacks = stack;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_stream_release(shared->nothing.stream);
    free(shared);
}

static ebb_status release_memory(ebb_pool *pool) {
    ebb_pool_thaw(pool);
    ebb_watch_flush(pool->shared);
    EBB_FOR_STACKS (stack, pool->shared) {
        EBB_TRY(ebb_ledger_release_dead(stack));
        EBB_TRY(ebb_chain_trim(stack));
    }
    return EBB_OK;
}

void ebb_pool_end(ebb_pool *pool) {
    EBB_FOR_STACKS (stack, pool->shared) {
        ebb_close_all_scopes(stack);
    }
    ebb_summary summary = ebb_pool_summary(pool);
    release_memory(pool);
    ebb_status damage = ebb_watch_report(pool->shared);
    if (damage != EBB_OK)
        ebb_raise();
    retire(pool->shared, &summary);
}

static ebb_status destroy(ebb_pool *pool) {
    EBB_TRY(ebb_pool_check(pool));
    ebb_shared *shared = pool->shared;
    if (shared->is_local)
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "it belongs to a thread, and ends with it. Use ebb_pool_trim to give its memory back");
    if (pool != shared->stacks[0])
        return ebb_fail(EBB_ERROR_ARGUMENT, "this is its twin. Pass the pool that was created");
    EBB_TRY(ebb_check_no_scope(shared));
    ebb_summary summary = ebb_pool_summary(pool);
    bool was_frozen = shared->frozen;
    ebb_status status = release_memory(pool);
    if (status == EBB_OK)
        status = ebb_watch_report(shared);
    if (status == EBB_OK)
        retire(shared, &summary);
    else if (was_frozen)
        ebb_pool_freeze(pool);
    return status;
}

ebb_status ebb_pool_destroy(ebb_pool *pool) {
    return pool ? ebb_pool_conclude(destroy(pool), "destroy", pool) : EBB_OK;
}
