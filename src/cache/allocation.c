#include "cache/allocation.h"

#include "allocator/budget.h"
#include "allocator/damage.h"
#include "allocator/litter.h"
#include "allocator/record.h"
#include "allocator/survey.h"
#include "array/fill.h"
#include "base/error.h"
#include "cache/growth.h"
#include "cache/idle.h"
#include "cache/lock.h"
#include "cache/move.h"
#include "cache/newcomers.h"
#include "cache/retention.h"
#include "cache/thread_cache.h"

#include <stdlib.h>

static size_t usual_size(const ebb_cache *cache, size_t bytes) {
    return ebb_cache_is_on_host(cache)
               ? ebb_size_on_host(bytes)
               : ebb_round_up(ebb_rounded_size(bytes), cache->device->facts.alignment);
}

static bool needs_record(const ebb_cache *cache) {
    return ebb_needs_records(&cache->core.policy, cache->core.policy.mode);
}

/* The malloc family's memory is a vector of bytes. An alignment above the device's is carried by
 * the element type, so that a stand-in gets it too. */
static ebb_array shape_of(const ebb_cache *cache, const ebb_allocation *allocation) {
    if (allocation->shape)
        return *allocation->shape;
    size_t alignment = allocation->alignment;
    bool is_usual = alignment <= cache->device->facts.alignment;
    return (ebb_array){.dtype = is_usual ? EBB_U8
                                         : ebb_internal_dtype(EBB_INTERNAL_OPAQUE, 1, alignment),
                       .dims = {(int64_t)allocation->bytes},
                       .strides = {1},
                       .rank = 1};
}

/* The caller frees `*record`, even after a failure. */
static ebb_status draft_record(ebb_cache *cache, const ebb_allocation *allocation,
                               ebb_record **record) {
    *record = malloc(sizeof **record);
    if (!*record)
        return ebb_fail_host_memory();
    return ebb_record_draft(*record, &cache->core, cache->core.policy.mode,
                            allocation->shape ? allocation->shape->dtype : EBB_U8,
                            allocation->site);
}

/* This may move the allocation from its piece to a stand-in. */
static void attach_record(ebb_cache *cache, ebb_allocation *allocation) {
    ebb_piece *piece = allocation->piece;
    ebb_array array = shape_of(cache, allocation);
    ebb_array_place(&array, &piece->segment->block, allocation->offset);
    ebb_record_attach(piece->record, &cache->core, &ebb_arena_of_piece(piece)->on_stream, &array,
                      allocation->bytes, allocation->site);
    ebb_record_commit(piece->record, &cache->core);
    if (ebb_record_lacks_poison(piece->record))
        ebb_array_poison(&array); /* A failure to poison harms no result. */
    allocation->block = *array.internal_block;
    allocation->offset = array.internal_offset;
    if (ebb_uses_stand_ins(&cache->core.policy))
        allocation->dirty_bytes = allocation->bytes;
}

static void place(ebb_allocation *allocation, ebb_piece *piece, size_t dirty_bytes) {
    allocation->piece = piece;
    allocation->block = piece->segment->block;
    allocation->offset = ebb_block_align(&allocation->block, piece->offset, allocation->alignment);
    allocation->dirty_bytes = ebb_smaller(dirty_bytes, allocation->bytes);
}

/* Every step that can fail comes before the piece is taken, or is the taking. */
static ebb_status allocate_from_heap(ebb_cache *cache, ebb_allocation *allocation, ebb_order *order,
                                     bool can_be_parked) {
    if (!allocation->shape)
        EBB_TRY(ebb_table_make_room(&cache->table));
    size_t ordered_size = order->aligned_size ? order->aligned_size : order->size;
    size_t held_before = cache->core.budget.held_bytes;
    ebb_record *record = NULL;
    ebb_status status = needs_record(cache) ? draft_record(cache, allocation, &record) : EBB_OK;
    if (status == EBB_OK)
        status = ebb_cache_take_piece(cache, order);
    if (status != EBB_OK) {
        free(record);
        return status;
    }
    ebb_piece *piece = order->piece;
    can_be_parked &= piece->size == ordered_size && !(order->aligned_size && order->is_last_try);
    piece->thread_bin = can_be_parked ? (uint8_t)ebb_thread_bin(allocation->bytes) : 0;
    piece->bytes = allocation->bytes;
    piece->is_growing = allocation->is_growing;
    piece->swings = 0;
    cache->retention.may_have_spare_room |= allocation->spare > 0;
    piece->record = record;
    cache->users++;
    ebb_retention_note(
        cache, (ebb_taking){piece, piece->size, piece->size - piece->dirty_bytes, held_before});
    place(allocation, piece, piece->dirty_bytes);
    if (record)
        attach_record(cache, allocation);
    if (!allocation->shape)
        ebb_table_add(&cache->table, piece,
                      ebb_block_address(&allocation->block, allocation->offset));
    return EBB_OK;
}

static ebb_status allocate(ebb_cache *cache, ebb_allocation *allocation) {
    ebb_order order = {.arena = ebb_home_arena(cache)};
    if (allocation->stream)
        EBB_TRY(ebb_arena_find(cache, allocation->stream, &order.arena));
    const ebb_block *empty_block = &order.arena->on_stream.empty_block;
    size_t room = ebb_block_room_for(empty_block, allocation->bytes, allocation->alignment);
    EBB_TRY(ebb_block_check_size(empty_block, room));
    if (cache->core.policy.mode == EBB_MODE_OFF) {
        order.size = order.least = room;
    } else {
        order.least = ebb_round_up(room, cache->device->facts.alignment);
        order.size = ebb_smaller(usual_size(cache, room + allocation->spare),
                                 ebb_block_max_size(empty_block));
    }
    if (ebb_policy_poll(&cache->core.policy))
        ebb_cache_end_period(cache);
    ebb_survey_poll(&cache->core);
    ebb_litter_poll(&cache->core);
    bool is_plain = ebb_cache_is_on_host(cache) && !allocation->shape && !needs_record(cache) &&
                    !allocation->is_growing;
    if (is_plain && room > allocation->bytes &&
        ebb_is_cut_to_alignment(allocation->bytes, allocation->alignment)) {
        order.alignment = allocation->alignment;
        order.aligned_size = usual_size(cache, allocation->bytes);
        order.size = order.aligned_size + order.alignment;
    }
    bool can_be_parked = is_plain && (room == allocation->bytes || order.aligned_size > 0);
    ebb_piece *parked =
        can_be_parked ? ebb_thread_cache_retry(cache, allocation->bytes, allocation->alignment)
                      : NULL;
    if (parked)
        place(allocation, parked, order.size);
    else
        EBB_TRY(allocate_from_heap(cache, allocation, &order, can_be_parked));
    ebb_cache_charge(cache, allocation->piece->size);
    allocation->may_lend = ebb_holder_may_lend(&cache->holder, allocation->bytes);
    if (allocation->owner)
        ebb_owner_link(allocation->owner, allocation->owner_list);
    return EBB_OK;
}

/* The reclaim runs without the lock, since another cache may be reclaiming from this one at the
 * same time. The caller has added a user, so that the cache cannot end meanwhile. */
static ebb_status reclaim_and_retry(ebb_cache *cache, ebb_allocation *allocation) {
    ebb_reclaim(allocation->stream ? allocation->stream : ebb_core_stream(&cache->core));
    EBB_TRY(ebb_cache_lock(cache));
    cache->users--;
    ebb_status status = ebb_budget_explain(&cache->core, allocate(cache, allocation));
    ebb_cache_unlock(cache);
    return status;
}

ebb_status ebb_allocation_make(ebb_cache *cache, ebb_allocation *allocation) {
    EBB_TRY(ebb_cache_lock(cache));
    ebb_status status = allocate(cache, allocation);
    /* The cache of `ebbpool run` has no other allocator to ask, and may not wait to visit one. */
    bool should_retry = status == EBB_ERROR_MEMORY && !cache->postpone_free &&
                        allocation->bytes <= ebb_block_max_size(&cache->core.home->empty_block);
    if (should_retry)
        cache->users++;
    ebb_cache_unlock(cache);
    return should_retry ? reclaim_and_retry(cache, allocation) : status;
}

static void release_excess(ebb_cache *cache) {
    ebb_retention_apply(cache);
    ebb_cache_apply_idle_cap(cache);
    ebb_cache_offer_idle(cache);
}

static void release_record(ebb_cache *cache, ebb_piece *piece, const ebb_ending *ending) {
    const ebb_per_stream *on = &ebb_arena_of_piece(piece)->on_stream;
    ebb_before_release(&cache->core, on);
    ebb_record_release(piece->record, &cache->core, on, ending);
    ebb_after_release(&cache->core, on);
    free(piece->record);
}

ebb_status ebb_allocation_free(ebb_cache *cache, ebb_piece *piece, const ebb_ending *ending) {
    ebb_quarantine *quarantine = ebb_arena_of_piece(piece)->on_stream.quarantine;
    ebb_table_remove(&cache->table, piece);
    if (piece->record)
        release_record(cache, piece, ending);
    if (piece->is_unproven)
        ebb_newcomers_judge(cache);
    else if (piece->thread_bin)
        ebb_thread_cache_make_room(cache, piece->thread_bin);
    if (piece->size > cache->retention.largest_modest_free && piece->size < EBB_LEAST_UNMAPPED_GAP)
        cache->retention.largest_modest_free = piece->size;
    ebb_cache_refund(cache, piece->size);
    ebb_cache_return_piece(cache, piece);
    cache->users--;
    release_excess(cache);
    return quarantine ? ebb_quarantine_report(quarantine) : EBB_OK;
}

/* A growth that no release can make room for should not cost the cache its idle memory. */
static ebb_status make_room(ebb_cache *cache, size_t growth) {
    EBB_TRY(ebb_budget_check_feasible(&cache->core, growth));
    return ebb_cache_release_idle(cache);
}

ebb_allocation ebb_allocation_plan_move(const ebb_cache *cache, const ebb_piece *piece,
                                        size_t bytes) {
    size_t usable = ebb_piece_usable_size(piece);
    bool is_small_step = bytes > usable && bytes - usable < usable / EBB_SMALL_STEP_DIVISOR;
    ebb_allocation plan = {.stream = ebb_stream_of_piece(piece), .bytes = bytes, .alignment = 1};
    plan.is_growing = is_small_step && ebb_cache_is_on_host(cache) && !needs_record(cache);
    bool has_limit = cache->retention.under_limits != EBB_NO_LIMIT;
    if (plan.is_growing && piece->is_growing)
        plan.spare = bytes / (has_limit ? EBB_SPARE_DIVISOR_UNDER_LIMITS : EBB_SPARE_DIVISOR);
    return plan;
}

static ebb_piece *move_pages(ebb_cache *cache, ebb_piece *piece, const ebb_allocation *plan,
                             size_t spare, size_t slack) {
    piece = ebb_cache_move_piece(cache, piece, usual_size(cache, plan->bytes + spare),
                                 spare ? 0 : slack);
    if (!piece)
        return NULL;
    piece->is_growing = plan->is_growing;
    cache->retention.may_have_spare_room |= spare > 0;
    if (plan->is_growing)
        piece->thread_bin = 0;
    return piece;
}

/* Lets the piece keep its room as it shrinks. False if enough other buffers do so already. */
static bool enrol_as_swinging(ebb_retention *retention, const ebb_piece *piece) {
    for (int i = 0; i < EBB_MOST_SWINGING; i++) {
        const ebb_piece *holder = retention->swinging[i];
        if (!holder || holder->kind != EBB_PIECE_TAKEN || holder->swings < EBB_MANY_SWINGS) {
            retention->swinging[i] = piece;
            return true;
        }
    }
    return false;
}

static void count_swing(ebb_cache *cache, ebb_piece *piece, size_t old_size) {
    const bool was_shrinking = piece->swings % 2 == 1;
    const bool has_turned = was_shrinking ? piece->size > old_size : piece->size < old_size;
    if (!has_turned || piece->swings == EBB_MANY_SWINGS || !cache->retention.is_frugal ||
        cache->core.budget.limit != EBB_NO_LIMIT)
        return;
    if (piece->swings + 1 < EBB_MANY_SWINGS || enrol_as_swinging(&cache->retention, piece))
        piece->swings++;
}

/* In mode off, and with stand-ins, the memory is always copied, so that a stale pointer is caught.
 */
void *ebb_allocation_resize(ebb_cache *cache, ebb_piece *piece, const ebb_allocation *plan,
                            bool is_last_try) {
    size_t bytes = plan->bytes;
    const ebb_policy *policy = &cache->core.policy;
    if (is_last_try)
        ebb_retention_cut_spare_room(cache);
    size_t old_size = piece->size;
    size_t size = usual_size(cache, bytes);
    bool starts_its_piece =
        piece->address == (uintptr_t)ebb_block_address(&piece->segment->block, piece->offset);
    if (policy->mode == EBB_MODE_OFF || ebb_uses_stand_ins(policy) || !starts_its_piece ||
        ebb_piece_is_held_by_graph(piece))
        return NULL;
    if (is_last_try && make_room(cache, ebb_beyond(size, old_size)) != EBB_OK)
        return NULL;
    size_t slack = is_last_try ? 0 : size / EBB_REALLOC_SLACK_DIVISOR;
    slack = ebb_smaller(slack, cache->retention.under_limits);
    size_t held_before = cache->core.budget.held_bytes;
    if (!ebb_cache_resize_piece(cache, piece, size, slack))
        piece = move_pages(cache, piece, plan, is_last_try ? 0 : plan->spare, slack);
    if (!piece)
        return NULL;
    size = piece->size;
    piece->bytes = bytes;
    count_swing(cache, piece, old_size);
    if (piece->record)
        ebb_record_resize(piece->record, &cache->core, (int64_t)bytes, bytes);
    if (piece->thread_bin)
        piece->thread_bin = (uint8_t)ebb_thread_bin(bytes);
    if (size > old_size && cache->core.budget.held_bytes > held_before) {
        ebb_retention_note(cache,
                           (ebb_taking){piece, size - old_size, size - old_size, held_before});
        ebb_cache_shrink_after_growth(cache, ebb_cache_allowance(cache, size - old_size), piece);
    }
    ebb_cache_refund(cache, old_size);
    ebb_cache_charge(cache, size);
    if (size < old_size)
        release_excess(cache);
    return (void *)piece->address;
}
