#include "cache/idle.h"

#include "allocator/trim.h"
#include "base/error.h"
#include "cache/commit.h"
#include "cache/thread_cache.h"
#include "os/system.h"

/* What to release. */
typedef struct {
    size_t target; /* Of the held bytes. */
    /* A piece of two pages or more always covers a whole page. A smaller one may not, and would be
     * visited in vain at every call, so only a trim takes those. */
    size_t least_pages;
    const ebb_piece *spared; /* May be NULL. */
} goal;

/* How many bytes are held above the target. */
static size_t excess(const ebb_cache *cache, size_t target) {
    return ebb_beyond(cache->core.budget.held_bytes, target);
}

/* A block that is larger than the excess is kept if it can shrink instead. */
static ebb_status release_idle_segments(ebb_cache *cache, ebb_heap *heap, size_t target) {
    for (ebb_segment *each = heap->segments, *next; each && excess(cache, target) > 0;
         each = next) {
        next = each->next;
        bool should_shrink = each->block.span && each->block.size > excess(cache, target);
        if (each->taken_count == 0 && !should_shrink)
            EBB_TRY(ebb_segment_release(cache, each));
    }
    return EBB_OK;
}

/* Decommits whole pages at the end of an idle piece: `bytes` of them, or EBB_LEAST_DECOMMIT if that
 * is more, or as many as the piece has. */
static ebb_status decommit_end(ebb_cache *cache, ebb_piece *idle, size_t bytes) {
    size_t page = ebb_os_page_size();
    size_t end = ebb_round_down(idle->offset + idle->size, page);
    size_t size = ebb_smaller(ebb_beyond(end, ebb_round_up(idle->offset, page)),
                              ebb_round_up(ebb_larger(bytes, EBB_LEAST_DECOMMIT), page));
    if (size == idle->segment->block.size)
        return ebb_segment_release(cache, idle->segment);
    return size > 0 ? ebb_decommit(cache, idle, end - size, size) : EBB_OK;
}

/* Starts with the pieces at the ends of segments, which leave no hole, and then the largest. */
static ebb_status decommit_idle_pieces(ebb_cache *cache, ebb_heap *heap, goal aim) {
    size_t least_bin = ebb_class_of(aim.least_pages * ebb_os_page_size());
    for (size_t bin = EBB_LAST_BIN; bin >= least_bin; bin--) {
        for (ebb_piece *idle = heap->bins[bin], *next; idle && excess(cache, aim.target) > 0;
             idle = next) {
            next = idle->next;
            if (idle != aim.spared)
                EBB_TRY(decommit_end(cache, idle, excess(cache, aim.target)));
        }
    }
    return EBB_OK;
}

static ebb_status shrink(ebb_cache *cache, goal aim) {
    for (int role = 0; role < EBB_HEAPS && excess(cache, aim.target) > 0; role++) {
        EBB_EACH_DONOR (donor, cache, role) {
            EBB_TRY(release_idle_segments(cache, donor, aim.target));
            if (excess(cache, aim.target) == 0)
                return EBB_OK;
        }
        if (role != EBB_HEAP_UNPOOLED && ebb_cache_grows_in_place(cache))
            EBB_TRY(decommit_idle_pieces(cache, &ebb_home_arena(cache)->heaps[role], aim));
    }
    return EBB_OK;
}

ebb_status ebb_cache_shrink_around(ebb_cache *cache, size_t target, const ebb_piece *spared) {
    return shrink(cache, (goal){target, 2, spared});
}

ebb_status ebb_cache_shrink_coarsely(ebb_cache *cache, size_t target, size_t least) {
    return shrink(cache, (goal){target, ebb_larger(least / ebb_os_page_size(), 2), NULL});
}

ebb_status ebb_cache_shrink_to(ebb_cache *cache, size_t target) {
    return ebb_cache_shrink_around(cache, target, NULL);
}

size_t ebb_cache_allowance(ebb_cache *cache, size_t more) {
    return ebb_allowance(ebb_larger(cache->peak, ebb_cache_used_bytes(cache) + more));
}

void ebb_cache_shrink_after_growth(ebb_cache *cache, size_t allowance, const ebb_piece *taken) {
    bool is_slack = ebb_idle_size(taken->after) <= EBB_LEAST_SLACK + EBB_ALLOWANCE_TOLERANCE;
    shrink(cache, (goal){allowance + EBB_ALLOWANCE_TOLERANCE, 2, is_slack ? taken->after : NULL});
}

static void drop_run(char *start, size_t size, void *bytes_left) {
    size_t *left = bytes_left;
    size = ebb_smaller(size, *left);
    if (size > 0)
        ebb_pages_drop(start, size);
    *left -= size;
}

size_t ebb_cache_drop_idle_pages(ebb_cache *cache, size_t bytes) {
    const ebb_heap *heap = &ebb_home_arena(cache)->heaps[EBB_HEAP_GENERAL];
    const size_t page = ebb_os_page_size();
    size_t left = ebb_round_up(bytes, page);
    ebb_thread_caches_drain(cache);
    for (size_t bin = EBB_LAST_BIN; bin >= ebb_class_of(2 * page); bin--) {
        for (const ebb_piece *idle = heap->bins[bin]; idle && left > 0; idle = idle->next) {
            const size_t first = ebb_round_up(idle->offset, page);
            const size_t end = ebb_round_down(idle->offset + idle->dirty_bytes, page);
            ebb_pages_visit_resident(idle->segment->block.host + first, ebb_beyond(end, first),
                                     drop_run, &left);
        }
    }
    return ebb_round_up(bytes, page) - left;
}

void ebb_cache_trim_books(ebb_cache *cache) {
    ebb_segments_free_retired(cache);
    ebb_stock_trim(&cache->stock);
    ebb_table_trim(&cache->table);
}

ebb_status ebb_cache_release_idle(ebb_cache *cache) {
    for (ebb_arena *arena = ebb_home_arena(cache); arena; arena = ebb_next_arena(arena))
        ebb_arena_end_withholding(arena);
    ebb_thread_caches_drain(cache);
    return shrink(cache, (goal){0, 1, NULL});
}

void ebb_cache_apply_idle_cap(ebb_cache *cache) {
    size_t cap = cache->core.policy.idle_bytes;
    if (excess(cache, cap) == 0)
        return;
    size_t target = ebb_cache_used_bytes(cache) + cap;
    if (excess(cache, target) == 0)
        return;
    /* What cannot be released now, as during a graph capture, goes at a later free. */
    ebb_cache_shrink_to(cache, target);
    ebb_core_trim_workspaces(&cache->core, 0);
}

/* From here on, frees may be parked, and so go unseen. */
void ebb_cache_offer_idle(ebb_cache *cache) {
    if (cache->core.policy.mode == EBB_MODE_OFF)
        return;
    ebb_holder_offer(&cache->holder, cache->core.budget.held_bytes);
    if (!cache->holder.frees_unseen) {
        cache->holder.frees_unseen = true;
        ebb_thread_caches_drain(cache); /* This gives them room. */
    }
}

/* While demand is steady the cache keeps its whole allowance, since the program's layout may need
 * that much. Memory that cannot be released now, as during a graph capture, goes a period later. */
void ebb_cache_release_unneeded(ebb_cache *cache, size_t demand) {
    size_t served = cache->served_peak = ebb_larger(cache->served_peak, demand);
    bool has_fallen = demand < served - served / EBB_FALL_DIVISOR;
    size_t kept = has_fallen ? demand + demand / EBB_FALLEN_SLACK_DIVISOR + EBB_BASE_ALLOWANCE
                             : ebb_allowance(demand);
    if (excess(cache, kept) == 0)
        return;
    ebb_thread_caches_drain(cache);
    if (ebb_cache_shrink_to(cache, kept) == EBB_OK)
        cache->served_peak = demand;
    ebb_cache_trim_books(cache);
}

size_t ebb_cache_read_peak(ebb_cache *cache, size_t *earlier) {
    cache->peak_before_poll = ebb_larger(cache->peak_before_poll, cache->period_peak);
    cache->peak_before_tick = ebb_larger(cache->peak_before_tick, cache->period_peak);
    ebb_cache_restart_period_peak(cache);
    const size_t peak = *earlier;
    *earlier = 0;
    return peak;
}

void ebb_cache_end_period(ebb_cache *cache) {
    const size_t held = cache->core.budget.held_bytes;
    ebb_core_trim_workspaces(&cache->core, ebb_policy_period(&cache->core.policy));
    ebb_cache_release_unneeded(cache, ebb_cache_read_peak(cache, &cache->peak_before_poll));
    ebb_holder_note_expiry(&cache->holder, ebb_cache_used_part_of_loss(cache, held));
}

/* What is held above the peak is the slack of a growth, or gaps that a loop's layout needs. It is
 * taken for slack while the peak keeps rising. */
size_t ebb_cache_used_part_of_loss(ebb_cache *cache, size_t held_before) {
    const size_t held = cache->core.budget.held_bytes;
    if (held == held_before)
        return 0;
    const bool has_risen = cache->peak > cache->peak_at_loss;
    cache->peak_at_loss = cache->peak;
    return ebb_beyond(has_risen ? ebb_smaller(held_before, cache->peak) : held_before, held);
}
