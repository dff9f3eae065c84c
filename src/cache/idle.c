#include "cache/idle.h"

#include "allocator/budget.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "base/os.h"
#include "cache/thread_cache.h"

/* How many bytes are held above the target. */
static size_t excess(const ebb_cache *cache, size_t target) {
    return ebb_beyond(cache->core.budget.held_bytes, target);
}

/* A block that is larger than the excess is kept if it can shrink instead. */
static ebb_status release_idle_segments(ebb_cache *cache, ebb_heap *heap, size_t target) {
    for (ebb_segment *each = heap->segments, *next; each && excess(cache, target) > 0;
         each = next) {
        next = each->next;
        bool should_shrink = each->block.reserved && each->block.size > excess(cache, target);
        if (each->taken_count == 0 && !should_shrink)
            EBB_TRY(ebb_segment_release(cache, each));
    }
    return EBB_OK;
}

/* Decommits whole pages at the end of an idle piece: `bytes` of them, or EBB_LEAST_HOLE if that is
 * more, or as many as the piece has. */
static ebb_status decommit_end(ebb_cache *cache, ebb_piece *idle, size_t bytes) {
    size_t page = ebb_os_page_size();
    size_t end = ebb_round_down(idle->offset + idle->size, page);
    size_t size = ebb_smaller(ebb_beyond(end, ebb_round_up(idle->offset, page)),
                              ebb_round_up(ebb_larger(bytes, EBB_LEAST_HOLE), page));
    ebb_segment *segment = idle->segment;
    if (!segment->block.reserved || size == 0)
        return EBB_OK;
    if (size == segment->block.size)
        return ebb_segment_release(cache, segment);
    EBB_TRY(ebb_stock_refill(&cache->stock));
    EBB_TRY(ebb_block_decommit(&segment->block, end - size, size));
    ebb_budget_count(&cache->core, size, 0);
    ebb_heap_mark(idle, end - size, size, EBB_PIECE_UNCOMMITTED);
    return EBB_OK;
}

/* Starts with the pieces at the ends of segments, which leave no hole, and then the largest. */
static ebb_status decommit_idle_pieces(ebb_cache *cache, ebb_heap *heap, size_t target) {
    for (size_t bin = EBB_LAST_BIN; bin >= ebb_class_of(EBB_LEAST_HOLE); bin--) {
        for (ebb_piece *idle = heap->bins[bin], *next; idle && excess(cache, target) > 0;
             idle = next) {
            next = idle->next;
            EBB_TRY(decommit_end(cache, idle, excess(cache, target)));
        }
    }
    return EBB_OK;
}

ebb_status ebb_cache_shrink_to(ebb_cache *cache, size_t target) {
    for (int role = 0; role < EBB_HEAPS && excess(cache, target) > 0; role++) {
        for (ebb_arena *arena = ebb_home_arena(cache); arena; arena = ebb_next_arena(arena)) {
            EBB_TRY(release_idle_segments(cache, &arena->heaps[role], target));
            if (role == EBB_HEAP_GENERAL && ebb_cache_grows_in_place(cache))
                EBB_TRY(decommit_idle_pieces(cache, &arena->heaps[role], target));
        }
    }
    return EBB_OK;
}

ebb_status ebb_cache_release_idle(ebb_cache *cache) {
    ebb_thread_caches_drain(cache);
    return ebb_cache_shrink_to(cache, 0);
}

/* While demand is steady the cache keeps its whole allowance, since the program's layout may need
 * that much. Memory that cannot be released now, as during a graph capture, goes a period later. */
void ebb_cache_end_period(ebb_cache *cache) {
    size_t demand = cache->period_peak;
    size_t served = cache->served_peak = ebb_larger(cache->served_peak, demand);
    bool has_fallen = demand < served - served / EBB_FALL_DIVISOR;
    size_t kept = has_fallen ? demand + demand / EBB_FALLEN_SLACK_DIVISOR + EBB_BASE_ALLOWANCE
                             : ebb_allowance(demand);
    ebb_cache_restart_period_peak(cache);
    ebb_core_trim_workspaces(&cache->core, cache->core.policy.idle_seconds);
    if (excess(cache, kept) == 0)
        return;
    ebb_thread_caches_drain(cache);
    if (ebb_cache_shrink_to(cache, kept) == EBB_OK)
        cache->served_peak = demand;
}
