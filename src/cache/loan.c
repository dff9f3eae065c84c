#include "cache/loan.h"

#include "array/fill.h"
#include "base/error.h"
#include "cache/front.h"
#include "cache/supply.h"
#include "check/stand_in.h"

#include <stdlib.h>

/* Of a piece that is tracked or watched. */
typedef struct ebb_notes {
    ebb_stand_in stand_in;
    ebb_tracked tracked; /* Without a type if it is not tracked. */
} notes;

static bool is_host(const ebb_cache *cache) {
    return ebb_device_has(cache->device, EBB_TRAIT_HOST);
}

static size_t size_for(const ebb_cache *cache, size_t bytes) {
    return is_host(cache) ? ebb_size_on_host(bytes)
                          : ebb_round_up(ebb_rounded_size(bytes), cache->device->facts.alignment);
}

static bool needs_notes(const ebb_cache *cache) {
    return cache->policy.mode != EBB_MODE_FAST || cache->policy.is_sanitized;
}

/* The malloc family's memory is bytes, whose type carries the alignment if that is unusual. */
static ebb_array shape_of(const ebb_cache *cache, const ebb_loan *loan) {
    if (loan->shape)
        return *loan->shape;
    bool is_usual = loan->alignment <= cache->device->facts.alignment;
    return (ebb_array){
        .dtype = is_usual ? EBB_U8 : ebb_internal_dtype(EBB_INTERNAL_OPAQUE, 1, loan->alignment),
        .dims = {(int64_t)loan->bytes},
        .strides = {1},
        .rank = 1};
}

static ebb_status draft_notes(ebb_cache *cache, const ebb_loan *loan, notes **made) {
    ebb_array shape = shape_of(cache, loan);
    ebb_tracked tracked = {0};
    if (cache->policy.mode != EBB_MODE_FAST)
        EBB_TRY(ebb_tracker_find(&cache->tracker, loan->shape ? shape.dtype : EBB_U8, loan->site,
                                 &tracked));
    tracked.elements = (uint64_t)ebb_length(shape);
    tracked.bytes = loan->bytes;
    *made = malloc(sizeof **made);
    if (!*made)
        return ebb_fail_host_memory();
    **made = (notes){.tracked = tracked};
    return EBB_OK;
}

/* Where no stand-in can be had, mode check only poisons, and a failure to do that harms no result.
 */
static void watch(ebb_cache *cache, ebb_lane *lane, ebb_loan *loan) {
    ebb_stand_in *stand_in = &loan->piece->notes->stand_in;
    ebb_array array = shape_of(cache, loan);
    ebb_array_place(&array, &loan->block, loan->offset);
    size_t bytes = ebb_array_extent(&array);
    if (cache->policy.is_sanitized)
        ebb_stand_in_from_malloc(stand_in, &array, bytes);
    else
        ebb_stand_in_guard(stand_in, &lane->quarantine, &array, bytes, loan->site);
    if (cache->policy.mode == EBB_MODE_CHECK && !stand_in->guarded)
        ebb_array_poison(&array);
    loan->block = *array.internal_block;
    loan->offset = array.internal_offset;
    loan->used_before = loan->bytes;
}

static void apply_notes(ebb_cache *cache, ebb_lane *lane, ebb_loan *loan) {
    if (loan->piece->notes->tracked.type)
        ebb_tracker_add(cache->tracker, &loan->piece->notes->tracked);
    if (cache->policy.mode != EBB_MODE_OFF && ebb_policy_watches(&cache->policy))
        watch(cache, lane, loan);
}

static void place(ebb_loan *loan, ebb_piece *piece, size_t used_before) {
    loan->piece = piece;
    loan->block = piece->segment->block;
    loan->offset = ebb_block_align(&loan->block, piece->offset, loan->alignment);
    loan->used_before = ebb_smaller(used_before, loan->bytes);
}

static ebb_status lend_from_heap(ebb_cache *cache, ebb_loan *loan, ebb_order *order,
                                 bool is_plain) {
    notes *drafted = NULL;
    size_t usual_size = order->size;
    if (!loan->shape)
        EBB_TRY(ebb_table_make_room(&cache->table));
    if (needs_notes(cache))
        EBB_TRY(draft_notes(cache, loan, &drafted));
    ebb_status status = ebb_supply_take(cache, order);
    if (status != EBB_OK) {
        free(drafted);
        return status;
    }
    ebb_piece *piece = order->piece;
    piece->front_bin =
        is_plain && piece->size == usual_size ? (uint8_t)ebb_front_bin(loan->bytes) : 0;
    piece->bytes = loan->bytes;
    piece->notes = drafted;
    cache->users++;
    place(loan, piece, order->used_before);
    if (drafted)
        apply_notes(cache, order->lane, loan);
    if (!loan->shape)
        ebb_table_add(&cache->table, piece, ebb_block_address(&loan->block, loan->offset));
    return EBB_OK;
}

static ebb_status lend(ebb_cache *cache, ebb_loan *loan) {
    ebb_order order = {.lane = cache->home};
    if (loan->stream)
        EBB_TRY(ebb_lane_find(cache, loan->stream, &order.lane));
    const ebb_block *kind = &order.lane->nothing;
    size_t room = ebb_block_room_for(kind, loan->bytes, loan->alignment);
    EBB_TRY(ebb_block_check_size(kind, room));
    if (cache->policy.mode == EBB_MODE_OFF) {
        order.size = order.least = room;
    } else {
        order.least = ebb_round_up(room, cache->device->facts.alignment);
        order.size = ebb_smaller(size_for(cache, room), ebb_block_max_size(kind));
    }
    ebb_supply_look(cache);
    bool is_plain = is_host(cache) && !loan->shape && room == loan->bytes && !needs_notes(cache);
    ebb_piece *parked = is_plain ? ebb_front_revisit(cache, loan->bytes) : NULL;
    if (parked)
        place(loan, parked, order.size);
    else
        EBB_TRY(lend_from_heap(cache, loan, &order, is_plain));
    ebb_fronts_charge(cache, loan->piece->size);
    return EBB_OK;
}

static ebb_status explain_shortage(ebb_cache *cache) {
    return ebb_fail(EBB_ERROR_MEMORY,
                    "%s. The cache holds %s, of which %s is in use. Free some of that, or trim the "
                    "pools on the device",
                    ebb_last_error(), ebb_bytes_text(cache->held_bytes).chars,
                    ebb_bytes_text(ebb_fronts_used_bytes(cache)).chars);
}

/* Others are asked for memory with the lock released, since they may be asking this cache too. */
static ebb_status lend_after_reclaim(ebb_cache *cache, ebb_loan *loan) {
    ebb_stream *stream = loan->stream ? loan->stream : cache->home->nothing.stream;
    cache->users++;
    ebb_cache_leave(cache);
    ebb_reclaim(stream);
    (void)ebb_cache_enter(cache);
    cache->users--;
    ebb_status status = lend(cache, loan);
    return status == EBB_ERROR_MEMORY ? explain_shortage(cache) : status;
}

ebb_status ebb_loan_open(ebb_cache *cache, ebb_loan *loan) {
    EBB_TRY(ebb_cache_enter(cache));
    ebb_status status = lend(cache, loan);
    if (status == EBB_ERROR_MEMORY && loan->bytes <= ebb_block_max_size(&cache->home->nothing))
        status = lend_after_reclaim(cache, loan);
    if (status != EBB_OK)
        ebb_cache_leave(cache);
    return status;
}

static void drop_notes(ebb_cache *cache, ebb_lane *lane, notes *old, const ebb_ending *ending) {
    if (old->tracked.type)
        ebb_tracker_remove(cache->tracker, &old->tracked);
    bool may_inspect = ebb_lane_may_inspect(lane);
    if (may_inspect)
        ebb_quarantine_inspect_recent(lane->quarantine);
    ebb_stand_in_release(&old->stand_in, lane->quarantine, ending);
    if (may_inspect)
        ebb_quarantine_bound(lane->quarantine);
    free(old);
}

ebb_status ebb_loan_close(ebb_cache *cache, ebb_piece *piece, const ebb_ending *ending) {
    ebb_lane *lane = piece->segment->heap->lane;
    ebb_table_remove(&cache->table, piece);
    if (piece->notes)
        drop_notes(cache, lane, piece->notes, ending);
    if (piece->front_bin)
        ebb_front_make_room(cache, piece->front_bin);
    ebb_fronts_refund(cache, piece->size);
    ebb_supply_give_back(cache, piece);
    cache->users--;
    return ebb_quarantine_report(lane->quarantine);
}

bool ebb_loan_resize(ebb_cache *cache, ebb_piece *piece, size_t bytes) {
    size_t old_size = piece->size;
    size_t size = size_for(cache, bytes);
    bool is_at_start =
        piece->address == (uintptr_t)ebb_block_address(&piece->segment->block, piece->offset);
    if (cache->policy.mode == EBB_MODE_OFF || ebb_policy_watches(&cache->policy) || !is_at_start ||
        !ebb_supply_resize(cache, piece, size))
        return false;
    piece->bytes = bytes;
    if (piece->notes) {
        ebb_tracked *tracked = &piece->notes->tracked;
        ebb_tracker_remove(cache->tracker, tracked);
        tracked->elements = tracked->bytes = bytes;
        ebb_tracker_add(cache->tracker, tracked);
    }
    if (piece->front_bin)
        piece->front_bin = (uint8_t)ebb_front_bin(bytes);
    ebb_fronts_refund(cache, old_size);
    ebb_fronts_charge(cache, size);
    return true;
}
