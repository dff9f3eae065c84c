/* Making and ending pools, and freezing them. */
#include "pool/pool.h"

#include "allocator/damage.h"
#include "allocator/survey.h"
#include "base/error.h"
#include "os/heap.h"
#include "os/system.h"
#include "pool/chain.h"
#include "pool/claim.h"
#include "pool/entries.h"
#include "pool/frames.h"
#include "pool/growth.h"
#include "pool/handle.h"
#include "pool/idle.h"
#include "pool/leases.h"
#include "pool/lock.h"
#include "pool/scope.h"
#include "pool/shrink.h"

#include <stdlib.h>

/* Both under EBB_LOCK_LISTS. */
static ebb_stack *made_stacks;
static ebb_spares spare_stacks;

static size_t used_bytes(ebb_core *core) {
    size_t sum = 0;
    EBB_FOR_STACKS (stack, (ebb_pool_state *)core) {
        sum += ebb_stack_used(stack);
    }
    return sum;
}

static void visit_pages(ebb_core *core, ebb_pages_visitor *visit, void *context) {
    EBB_FOR_STACKS (stack, (ebb_pool_state *)core) {
        ebb_chain_visit_pages(stack, visit, context);
    }
}

static void visit_idle_pages(ebb_core *core, ebb_pages_visitor *visit, void *context) {
    EBB_FOR_STACKS (stack, (ebb_pool_state *)core) {
        ebb_chain_visit_idle_pages(stack, visit, context);
    }
}

static const ebb_core_kind pool_kind = {
    .name = "pool",
    .shortage_advice = "Close scopes, or trim the other pools on the device",
    .limit_obstacle = "live arrays keep",
    .limit_advice = "Set the limit when fewer scopes are open",
    .used_bytes = used_bytes,
    .release_idle = ebb_pool_release_idle,
    .visit_pages = visit_pages,
    .visit_idle_pages = visit_idle_pages,
};

ebb_summary ebb_pool_summary(ebb_pool_state *state) {
    size_t peak = 0;
    EBB_FOR_STACKS (stack, state) {
        peak += stack->peak;
    }
    return ebb_core_summary(&state->core, peak);
}

static void report_all(ebb_format format) {
    ebb_lock(EBB_LOCK_LISTS);
    for (const ebb_stack *stack = made_stacks; stack; stack = stack->next_made) {
        if (!stack->state || stack != stack->state->stacks[0])
            continue;
        ebb_core_report(ebb_stack_core(stack), ebb_pool_summary(stack->state), format, stderr);
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

/* A thread that was inside a pool, or visiting one on a device, does not exist in the child. */
static void unlock_in_child(void) {
    for (ebb_stack *stack = made_stacks; stack; stack = stack->next_made) {
        ebb_pool_state *state = stack->state;
        if (!state || !state->locker || ebb_pool_is_locked_here(state))
            continue;
        EBB_FOR_STACKS (each, state) {
            ebb_holder_set_offer(&each->holder, 0);
        }
        ebb_pool_unlock(state);
    }
}

__attribute__((constructor)) static void handle_forks(void) {
    ebb_at_fork(ebb_make_way_for_fork, NULL, unlock_in_child);
}

/* Making. */

/* Hold EBB_LOCK_LISTS. */
static ebb_stack *reuse_or_make_stack(void) {
    ebb_stack *stack = ebb_spares_take(&spare_stacks, NULL, NULL);
    if (!stack && (stack = ebb_calloc_unshared(sizeof *stack))) {
        stack->next_made = made_stacks;
        made_stacks = stack;
    }
    if (!stack || ebb_frames_create(stack))
        return stack;
    ebb_spares_put(&spare_stacks, &stack->spare, stack);
    return NULL;
}

static ebb_status add_stack(ebb_pool_state *state, int index) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_stack *stack = reuse_or_make_stack();
    if (stack) {
        stack->state = state;
        stack->sparse_zeros = (ebb_address_range){0};
        stack->peak = 0;
        stack->inlined.thread = index > 0 ? state->stacks[0]->inlined.thread : NULL;
        state->stacks[index] = stack;
    }
    ebb_unlock(EBB_LOCK_LISTS);
    if (!stack)
        return ebb_fail_host_memory();
    ebb_claim_start(stack);
    return EBB_OK;
}

static ebb_status open_pool(ebb_stream *stream, ebb_memory memory, ebb_stack **first) {
    ebb_core core;
    EBB_TRY(ebb_core_start(&core, &pool_kind, stream, memory, report_all));
    ebb_pool_state *state = ebb_calloc_unshared(sizeof *state);
    if (!state)
        return ebb_fail_host_memory();
    state->core = core;
    state->core.home = &state->on_stream;
    state->on_stream.empty_block = ebb_block_empty(stream, memory);
    ebb_status status = add_stack(state, 0);
    if (status != EBB_OK) {
        ebb_aligned_free(state);
        return status;
    }
    ebb_stream_retain(stream);
    *first = state->stacks[0];
    return EBB_OK;
}

ebb_pool *ebb_pool_create_on(ebb_stream *stream, ebb_memory memory) {
    ebb_pool *pool = NULL;
    if (ebb_stream_check(stream) != EBB_OK)
        ebb_prefix_error(NULL, "cannot create a pool");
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

static ebb_status find_twin(ebb_stack *stack) {
    EBB_TRY(ebb_pool_check(stack));
    if (stack->state->stacks[1])
        return EBB_OK;
    EBB_TRY(ebb_pool_enter(stack->state));
    ebb_status status = add_stack(stack->state, 1);
    ebb_pool_leave(stack->state);
    return status;
}

ebb_pool *ebb_pool_twin(ebb_pool *pool) {
    if (!ebb_pool_require(find_twin(pool), "get the twin of", pool))
        return NULL;
    return pool->state->stacks[pool == pool->state->stacks[0]];
}

/* Freezing. */

/* The stream counts its frozen pools, since its workspace must stay where it is too. */
static void set_frozen(ebb_core *core, bool is_frozen) {
    if (core->is_frozen != is_frozen)
        ebb_core_stream(core)->frozen_pools += is_frozen ? 1U : -1U;
    core->is_frozen = is_frozen;
}

/* The program has warmed the pool up, and cannot know that some of it was taken as idle since,
 * however long it has rested. If that memory cannot be had now, the acquire that needs it fails. */
static void regain_lost_memory(ebb_stack *stack) {
    const ebb_holder *holder = &stack->holder;
    const size_t lost = holder->rests_since_loss ? holder->lost : ebb_holder_lost_bytes(holder);
    size_t bytes = ebb_chain_bytes(stack) + lost - ebb_stack_height(stack);
    if (lost > 0 && ebb_pool_grow(stack, &bytes, bytes) == EBB_OK &&
        stack->claim.lost_written_pages)
        ebb_chain_populate_idle(stack);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a visitor. */
static void populate_within(char *pages, size_t size, void *range) {
    const ebb_address_range *wanted = range;
    const size_t page = ebb_os_page_size();
    const uintptr_t start = ebb_larger((uintptr_t)pages, ebb_round_down(wanted->start, page));
    const uintptr_t end = ebb_smaller((uintptr_t)pages + size, ebb_round_up(wanted->end, page));
    if (start < end)
        ebb_pages_populate((char *)start, end - start);
}

/* A frozen pool writes all of an array of zeros unless it is vast, and should take no page faults
 * for that. */
static void populate_sparse_zeros(ebb_stack *stack) {
    ebb_core *core = ebb_stack_core(stack);
    if (stack->sparse_zeros.end && ebb_core_has_arrays_in_pages(core))
        core->kind->visit_pages(core, populate_within, &stack->sparse_zeros);
    stack->sparse_zeros = (ebb_address_range){0};
}

static void renew_claims(ebb_pool_state *state) {
    EBB_FOR_STACKS (stack, state) {
        ebb_claim_renew(stack);
    }
}

static void freeze(ebb_pool_state *state) {
    EBB_FOR_STACKS (stack, state) {
        regain_lost_memory(stack);
        populate_sparse_zeros(stack);
        ebb_holder_set_offer(&stack->holder, 0);
    }
    ebb_loans_cancel(&state->core);
    ebb_survey(&state->core); /* A frozen pool may be in a loop that cannot pause for one. */
    set_frozen(&state->core, true);
    renew_claims(state);
}

ebb_status ebb_pool_freeze(ebb_pool *pool) {
    EBB_TRY(ebb_pool_conclude(ebb_pool_check(pool), "freeze", pool));
    ebb_pool_begin_change(pool->state);
    if (!ebb_stack_core(pool)->is_frozen)
        freeze(pool->state);
    ebb_pool_end_change(pool->state);
    return EBB_OK;
}

ebb_status ebb_pool_thaw(ebb_pool *pool) {
    EBB_TRY(ebb_pool_conclude(ebb_pool_check(pool), "thaw", pool));
    ebb_pool_begin_change(pool->state);
    set_frozen(ebb_stack_core(pool), false);
    renew_claims(pool->state);
    ebb_pool_apply_idle_cap(pool->state);
    ebb_pool_end_change(pool->state);
    return EBB_OK;
}

/* Ending. */

/* The stream's workspace stays, since the stream may outlive the pool. */
static ebb_status release_memory(ebb_core *core) {
    set_frozen(core, false);
    ebb_core_flush_quarantines(core);
    return ebb_pool_release_idle(core);
}

/* Makes the stacks spare, and frees the state. */
static void retire(ebb_pool_state *state, const ebb_summary *summary) {
    EBB_FOR_STACKS (stack, state) {
        ebb_claim_end(stack);
        ebb_chain_abandon(stack);
        ebb_entries_destroy(stack);
    }
    ebb_quarantine_destroy(state->on_stream.quarantine);
    ebb_lock(EBB_LOCK_LISTS);
    ebb_report_keep(summary);
    EBB_FOR_STACKS (stack, state) {
        ebb_frames_retire(stack);
        ebb_leases_retire(stack);
        stack->state = NULL;
        stack->inlined.thread = NULL;
        ebb_spares_put(&spare_stacks, &stack->spare, stack);
    }
    ebb_unlock(EBB_LOCK_LISTS);
    ebb_stream_release(ebb_core_stream(&state->core));
    ebb_aligned_free(state);
}

void ebb_pool_end(ebb_pool_state *state) {
    ebb_pool_begin_change(state);
    EBB_FOR_STACKS (stack, state) {
        ebb_close_all_scopes(stack);
    }
    ebb_summary summary = ebb_pool_summary(state);
    release_memory(&state->core);
    if (ebb_core_report_damage(&state->core) != EBB_OK)
        ebb_raise();
    retire(state, &summary);
}

static ebb_status destroy(ebb_stack *stack) {
    EBB_TRY(ebb_pool_check(stack));
    ebb_pool_state *state = stack->state;
    if (state->is_local)
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "it belongs to a thread, and ends with it. Use ebb_pool_trim to give its memory back");
    if (stack != state->stacks[0])
        return ebb_fail(EBB_ERROR_ARGUMENT, "this is its twin. Pass the pool that was created");
    EBB_TRY(ebb_check_no_scope(state));
    ebb_pool_begin_change(state);
    ebb_summary summary = ebb_pool_summary(state);
    bool was_frozen = state->core.is_frozen;
    ebb_status status = release_memory(&state->core);
    if (status == EBB_OK)
        status = ebb_core_report_damage(&state->core);
    if (status == EBB_OK) {
        retire(state, &summary);
        return EBB_OK;
    }
    set_frozen(&state->core, was_frozen);
    ebb_pool_end_change(state);
    return status;
}

ebb_status ebb_pool_destroy(ebb_pool *pool) {
    return pool ? ebb_pool_conclude(destroy(pool), "destroy", pool) : EBB_OK;
}
