#include "cache/growth.h"

#include "allocator/budget.h"
#include "allocator/survey.h"
#include "base/error.h"
#include "cache/commit.h"
#include "cache/idle.h"
#include "cache/retention.h"
#include "cache/thread_cache.h"
#include "os/system.h"

static size_t held_bytes(const ebb_cache *cache) {
    return cache->core.budget.held_bytes;
}

/* Taking idle pieces. */

static void take_start_of(ebb_piece *idle, ebb_order *order) {
    size_t offset = idle->offset;
    size_t size = order->size;
    if (order->aligned_size > 0 && !order->is_last_try) {
        offset = ebb_block_align(&idle->segment->block, offset, order->alignment);
        size = order->aligned_size;
    }
    order->piece = ebb_heap_mark(idle, offset, size, EBB_PIECE_TAKEN);
}

static ebb_search search_for(const ebb_order *order) {
    return (ebb_search){order->size, order->largest_block, order->is_last_try};
}

static bool take_from_heap(ebb_order *order, ebb_heap_role role) {
    ebb_piece *idle = ebb_heap_find(&order->arena->heaps[role], search_for(order));
    if (idle)
        take_start_of(idle, order);
    return idle != NULL;
}

static bool take_idle(ebb_order *order) {
    return (order->size <= EBB_MAX_SMALL && take_from_heap(order, EBB_HEAP_SMALL)) ||
           take_from_heap(order, EBB_HEAP_GENERAL);
}

/* Obtaining a new block. */

/* Makes a block of `wanted` bytes, or fewer if the limit says so, and fills the order from it. */
static ebb_status take_from_new_block(ebb_cache *cache, ebb_order *order, ebb_heap_role role,
                                      size_t wanted) {
    const ebb_block *empty_block = &order->arena->on_stream.empty_block;
    /* No warming up could have obtained such memory, so a capture may. */
    bool is_replacement = order->arena->withheld || ebb_holder_lost_bytes(&cache->holder) > 0;
    bool has_pages = role != EBB_HEAP_UNPOOLED && ebb_cache_grows_in_place(cache);
    size_t unit = has_pages ? ebb_os_page_size() : cache->device->facts.alignment;
    size_t size;
    EBB_TRY(ebb_budget_grant(&cache->core, order->size,
                             ebb_smaller(wanted, ebb_block_max_size(empty_block)),
                             role == EBB_HEAP_UNPOOLED ? 1 : unit, &size));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    ebb_segment *segment = ebb_segment_make(cache);
    if (!segment)
        return ebb_fail_host_memory();
    segment->block = *empty_block;
    ebb_status status =
        has_pages        ? ebb_block_allocate_pages(&segment->block, size, role == EBB_HEAP_GENERAL)
        : is_replacement ? ebb_block_allocate_for_graph(&segment->block, size)
                         : ebb_block_allocate_once(&segment->block, size);
    if (status != EBB_OK) {
        ebb_segment_retire(cache, segment);
        return status;
    }
    ebb_budget_count(&cache->core, 0, size);
    if (has_pages)
        ebb_survey_note_mapping(&cache->core, segment->block.host, size);
    ebb_heap_add(&order->arena->heaps[role], segment);
    take_start_of(segment->first, order);
    return EBB_OK;
}

/* Growing in place. */

/* Adjusts a size so that offset + size is at the nearest boundary of a huge page, since the system
 * gives huge pages only to whole aligned ranges. */
static size_t to_nearest_huge_page(size_t offset, size_t size) {
    size_t end = ebb_round_down(offset + size + EBB_HUGE_PAGE / 2, EBB_HUGE_PAGE);
    return end > offset ? end - offset : size;
}

static ebb_growth_site site_for(const ebb_order *order, ebb_heap_role role) {
    return ebb_heap_find_site(&order->arena->heaps[role], order->size);
}

/* Commits pages at the site, `wanted` bytes if the limit allows, and fills the order from them. */
static ebb_status take_from_site(ebb_cache *cache, ebb_order *order, ebb_growth_site site,
                                 size_t wanted) {
    EBB_TRY(ebb_commit_start(cache, &site.piece, site.needed, wanted));
    take_start_of(site.piece, order);
    return EBB_OK;
}

/* Grows the general heap, in place or by a block, and fills the order from the new memory. A site
 * that turns out to be lost is not found again. */
static ebb_status grow(ebb_cache *cache, ebb_order *order, size_t slack) {
    for (;;) {
        ebb_growth_site site = site_for(order, EBB_HEAP_GENERAL);
        size_t wanted = site.needed + slack;
        if (slack > 0 && ebb_cache_grows_in_place(cache))
            wanted = to_nearest_huge_page(site.piece ? site.piece->offset : 0, wanted);
        if (!site.piece)
            return take_from_new_block(cache, order, EBB_HEAP_GENERAL, wanted);
        ebb_status status = take_from_site(cache, order, site, wanted);
        if (status != EBB_ERROR_UNAVAILABLE)
            return status;
    }
}

/* A trim leaves holes in the small heap, which should not stay smaller for good. */
static bool refill_small_heap(ebb_cache *cache, ebb_order *order) {
    if (order->size > EBB_MAX_SMALL || !ebb_cache_grows_in_place(cache))
        return false;
    ebb_growth_site site = site_for(order, EBB_HEAP_SMALL);
    return site.piece && take_from_site(cache, order, site, site.piece->size) == EBB_OK;
}

bool ebb_cache_resize_piece(ebb_cache *cache, ebb_piece *piece, size_t size, size_t slack) {
    ebb_piece *next = ebb_idle_size(piece->after) ? piece->after->after : piece->after;
    size_t needed = ebb_beyond(size, piece->size + ebb_idle_size(piece->after));
    if (needed > 0 && ebb_piece_is_committable(next) && needed <= next->size)
        (void)ebb_commit_start(cache, &next, needed, needed + slack);
    return ebb_stock_refill(&cache->stock) == EBB_OK && ebb_heap_resize(piece, size);
}

/* Deciding. */

/* tuning.h gives the reasons. */
static size_t slack_for(ebb_cache *cache, ebb_order *order, size_t needed) {
    size_t total = held_bytes(cache) + needed;
    if (ebb_cache_grows_in_place(cache))
        return ebb_smaller(total, ebb_beyond(cache->device->facts.memory_bytes, total)) /
               EBB_IN_PLACE_SLACK_DIVISOR;
    ebb_search near_fit = {needed - needed / EBB_CREEP_DIVISOR, order->largest_block, false};
    if (ebb_heap_find(&order->arena->heaps[EBB_HEAP_GENERAL], near_fit))
        return needed / EBB_CREEP_SLACK_DIVISOR;
    size_t least_block = ebb_larger(held_bytes(cache) / EBB_LEAST_BLOCK_DIVISOR, EBB_LEAST_BLOCK);
    return ebb_beyond(least_block, needed);
}

/* Steps 3 and 4 of growth.h, for the heap of that role. */
static ebb_status obtain(ebb_cache *cache, ebb_order *order, ebb_heap_role role) {
    size_t allowance = ebb_cache_allowance(cache, order->size);
    size_t needed = role == EBB_HEAP_SMALL ? EBB_SMALL_HEAP_BYTES : site_for(order, role).needed;

    /* Streams that take segments from each other wait for each other. So within the allowance, an
     * arena takes only from the home arena, where ended streams leave their segments. */
    bool would_exceed = held_bytes(cache) + needed > allowance;
    if (ebb_arena_adopt(cache, order->arena, role, search_for(order), would_exceed) &&
        take_from_heap(order, role))
        return EBB_OK;

    /* A device releases idle blocks before it obtains one, so that it never holds both. Growth in
     * place extends an idle piece, so there the excess is released only afterwards. */
    size_t slack = slack_for(cache, order, needed);
    if (!ebb_cache_grows_in_place(cache))
        ebb_cache_shrink_to(cache, ebb_beyond(allowance, needed));
    size_t unspent = ebb_beyond(allowance, held_bytes(cache) + needed);
    slack = ebb_smaller(slack, ebb_larger(unspent, EBB_LEAST_SLACK));
    slack = ebb_smaller(slack, cache->core.policy.idle_bytes);
    slack = ebb_smaller(slack, ebb_cache_most_retained(cache) / 2);
    EBB_TRY(role == EBB_HEAP_SMALL ? take_from_new_block(cache, order, role, needed)
                                   : grow(cache, order, slack));
    ebb_cache_shrink_after_growth(cache, allowance, order->piece);
    return EBB_OK;
}

static size_t largest_block_to_cut(const ebb_cache *cache, size_t size) {
    if (ebb_cache_grows_in_place(cache) || cache->costly_detours >= EBB_MAX_COSTLY_DETOURS)
        return 0;
    size_t capacity = ebb_smaller(cache->device->facts.memory_bytes, cache->core.budget.limit);
    return ebb_larger(EBB_DETOUR_SIZE_FACTOR * size,
                      ebb_larger(capacity / EBB_DETOUR_CAPACITY_DIVISOR, EBB_LEAST_DETOUR_BLOCK));
}

static ebb_status obtain_counting_detours(ebb_cache *cache, ebb_order *order) {
    bool is_detour =
        order->largest_block > 0 &&
        ebb_heap_find(&order->arena->heaps[EBB_HEAP_GENERAL], (ebb_search){.size = order->size});
    size_t held_before = held_bytes(cache);
    ebb_status status = obtain(cache, order, EBB_HEAP_GENERAL);
    cache->costly_detours += is_detour && (status != EBB_OK || held_bytes(cache) < held_before);
    return status;
}

static bool should_start_small_heap(const ebb_cache *cache, const ebb_order *order) {
    return order->size <= EBB_MAX_SMALL && !order->arena->heaps[EBB_HEAP_SMALL].segments &&
           cache->core.budget.limit >= EBB_LEAST_LIMIT_FOR_SMALL_HEAP;
}

/* Steps 1 to 4. */
static ebb_status take_usual_size(ebb_cache *cache, ebb_order *order) {
    if (cache->core.policy.mode == EBB_MODE_OFF)
        return take_from_new_block(cache, order, EBB_HEAP_UNPOOLED, 0);
    if (should_start_small_heap(cache, order) && obtain(cache, order, EBB_HEAP_SMALL) == EBB_OK)
        return EBB_OK;
    EBB_TRY(ebb_stock_refill(&cache->stock));
    if (take_idle(order))
        return EBB_OK;
    ebb_thread_caches_drain(cache);
    if (take_idle(order) || refill_small_heap(cache, order))
        return EBB_OK;
    return obtain_counting_detours(cache, order);
}

/* Step 5. */
static ebb_status take_least_size(ebb_cache *cache, ebb_order *order, ebb_status shortage) {
    order->size = order->least;
    order->largest_block = 0;
    order->is_last_try = true;
    ebb_retention_cut_spare_room(cache);
    EBB_TRY(ebb_budget_check_feasible(&cache->core, order->size));
    EBB_TRY(ebb_cache_release_idle(cache));
    if (shortage == EBB_ERROR_MEMORY)
        EBB_TRY(ebb_unmap_holes(cache, &order->arena->heaps[EBB_HEAP_GENERAL], order->size));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    if (cache->core.policy.mode == EBB_MODE_OFF)
        return take_from_new_block(cache, order, EBB_HEAP_UNPOOLED, 0);
    return take_idle(order) ? EBB_OK : grow(cache, order, 0);
}

ebb_status ebb_cache_take_piece(ebb_cache *cache, ebb_order *order) {
    EBB_TRY(ebb_stock_refill(&cache->stock));
    if (order->arena->withheld)
        ebb_arena_end_withholding(order->arena);
    order->largest_block = largest_block_to_cut(cache, order->size);
    ebb_status status = take_usual_size(cache, order);
    return ebb_is_shortage(status) ? take_least_size(cache, order, status) : status;
}

void ebb_cache_return_piece(ebb_cache *cache, ebb_piece *piece) {
    ebb_segment *segment = piece->segment;
    if (ebb_arena_withhold(piece))
        return;
    ebb_heap_give_back(piece);
    /* If the driver will not take the block now, it stays until a trim. */
    if (segment->heap == &segment->heap->arena->heaps[EBB_HEAP_UNPOOLED])
        ebb_segment_release(cache, segment);
}
