#include "cache/retention.h"

#include "cache/commit.h"
#include "cache/idle.h"
#include "cache/newcomers.h"
#include "cache/thread_cache.h"
#include "os/system.h"

static size_t held_bytes(const ebb_cache *cache) {
    return cache->core.budget.held_bytes;
}

static ebb_heap *general_heap(const ebb_cache *cache) {
    return &ebb_home_arena(cache)->heaps[EBB_HEAP_GENERAL];
}

/* Whether an amount is more than a little above an earlier one. */
static bool exceeds(size_t amount, size_t earlier) {
    return amount > earlier + earlier / EBB_CREEPING_DEMAND_DIVISOR;
}

static void set_share_under_limits(ebb_cache *cache, size_t idle) {
    size_t room = ebb_os_room_under_limits();
    cache->retention.under_limits =
        room == SIZE_MAX
            ? EBB_NO_LIMIT
            : ebb_larger((room + idle) / EBB_ADDRESS_SPACE_DIVISOR, EBB_RETAINED_UNDER_ANY_LIMIT);
}

/* Gives back as many idle bytes as were fresh, down to `kept`. The growth's slack is left alone,
 * since it takes no memory. */
static void make_way(ebb_cache *cache, const ebb_piece *piece, size_t fresh_bytes, size_t kept) {
    const ebb_piece *slack = piece->after && piece->after->dirty_bytes == 0 ? piece->after : NULL;
    size_t least_held = kept + ebb_idle_size(slack) + EBB_ALWAYS_RETAINED;
    const size_t held = held_bytes(cache);
    ebb_cache_shrink_around(cache, ebb_larger(least_held, ebb_beyond(held, fresh_bytes)), slack);
    cache->retention.given_back += held - held_bytes(cache);
}

static void drop_pages(const ebb_piece *piece, size_t start, size_t end) {
    ebb_pages_drop_within(piece->segment->block.host + piece->offset + start, end - start);
}

static bool is_unfamiliar(const ebb_piece *piece) {
    const ebb_heap *heap = piece->segment->heap;
    return exceeds(piece->size, heap->largest_freed) ||
           (ebb_vast_class_bit(piece->size) & ~heap->vast_classes_freed) != 0;
}

/* Nothing shows that an unfamiliar request will write all the pages that others left under it. */
static void drop_stale_pages(const ebb_cache *cache, ebb_taking *taking) {
    const ebb_piece *piece = taking->piece;
    if (!is_unfamiliar(piece) || piece->dirty_bytes <= EBB_ALWAYS_RETAINED ||
        taking->more_used != piece->size || !ebb_core_has_arrays_in_pages(&cache->core))
        return;
    drop_pages(piece, 0, piece->dirty_bytes);
    taking->fresh_bytes = piece->size;
}

static void note_fresh_memory(ebb_cache *cache, ebb_taking taking, size_t growth) {
    ebb_retention *own = &cache->retention;
    size_t used = ebb_cache_used_bytes(cache) + taking.more_used;
    const ebb_piece *piece = taking.piece;
    bool is_novel = is_unfamiliar(piece) || exceeds(used, cache->peak);
    if (!is_novel) {
        size_t missed = ebb_smaller(growth, own->given_back);
        own->given_back -= missed;
        own->earned += missed;
    }
    if (is_novel || used > cache->peak)
        make_way(cache, piece, ebb_larger(growth, taking.fresh_bytes),
                 is_novel ? used : used + own->earned);
    if (growth > 0)
        set_share_under_limits(cache, ebb_beyond(held_bytes(cache), used));
}

/* The program may never fill the spare room, so at a new peak it must not stay resident. */
static void drop_spare_pages(ebb_cache *cache, ebb_taking taking) {
    const ebb_piece *piece = taking.piece;
    size_t end = piece->size - taking.fresh_bytes;
    if (end > piece->bytes && ebb_cache_used_bytes(cache) + taking.more_used > cache->peak)
        drop_pages(piece, piece->bytes, end);
}

void ebb_retention_note(ebb_cache *cache, ebb_taking taking) {
    ebb_retention *own = &cache->retention;
    own->taken_since_fork =
        ebb_smaller(own->taken_since_fork + taking.more_used, held_bytes(cache));
    if (taking.piece->is_growing)
        drop_spare_pages(cache, taking);
    size_t growth = ebb_beyond(held_bytes(cache), taking.held_before);
    bool is_fresh = (growth > 0 || taking.fresh_bytes > 0) && ebb_cache_grows_in_place(cache) &&
                    taking.piece->segment->heap == general_heap(cache);
    if (is_fresh || taking.piece->size >= EBB_VAST)
        drop_stale_pages(cache, &taking);
    if (is_fresh)
        note_fresh_memory(cache, taking, growth);
    /* A parked piece would go to its next user with no check of the limits, and with no loan. */
    taking.piece->is_unproven =
        is_fresh && taking.piece->size > EBB_MAX_SMALL &&
        (ebb_cache_most_retained(cache) != EBB_NO_LIMIT || taking.piece->size >= EBB_LEAST_LENT);
    if (taking.more_used == taking.piece->size && !taking.piece->is_growing)
        taking.piece->is_unproven |= ebb_newcomers_admit(cache, taking.piece);
}

/* It releases a little more than it must, so that a run of small frees makes few system calls. For
 * that too, it leaves the pieces that glibc would keep in its heap until they have merged. */
void ebb_retention_apply(ebb_cache *cache) {
    size_t most = ebb_cache_most_retained(cache);
    size_t held = held_bytes(cache);
    if (held <= most || held <= ebb_cache_used_bytes(cache) + most)
        return;
    ebb_thread_caches_drain(cache);
    size_t kept = most - ebb_smaller(most, EBB_ALWAYS_RETAINED) / 2;
    const bool has_limit = cache->retention.under_limits != EBB_NO_LIMIT;
    ebb_cache_shrink_coarsely(cache, ebb_cache_used_bytes(cache) + kept,
                              has_limit ? 0 : EBB_LEAST_MAPPED_ALONE);
    cache->retention.given_back += held - held_bytes(cache);
    if (has_limit)
        ebb_unmap_holes(cache, general_heap(cache), SIZE_MAX);
}

void ebb_retention_heed_limits(ebb_cache *cache) {
    const bool had_limit = cache->retention.under_limits != EBB_NO_LIMIT;
    set_share_under_limits(cache, held_bytes(cache) - ebb_cache_used_bytes(cache));
    if (cache->retention.under_limits == EBB_NO_LIMIT)
        return;
    ebb_retention_apply(cache);
    if (!had_limit)
        ebb_unmap_holes(cache, general_heap(cache), SIZE_MAX);
}

static void cut_spare_room(ebb_cache *cache, ebb_piece *piece) {
    size_t spare = ebb_beyond(piece->size, ebb_size_on_host(piece->bytes));
    if (ebb_stock_refill(&cache->stock) == EBB_OK && ebb_heap_resize(piece, piece->size - spare))
        ebb_cache_refund(cache, spare);
}

void ebb_retention_cut_spare_room(ebb_cache *cache) {
    if (!cache->retention.may_have_spare_room)
        return;
    cache->retention.may_have_spare_room = false;
    ebb_thread_caches_lock(cache);
    for (int role = 0; role < EBB_HEAPS; role++)
        for (ebb_segment *each = ebb_home_arena(cache)->heaps[role].segments; each;
             each = each->next)
            for (ebb_piece *piece = each->first; piece; piece = piece->after)
                if (piece->kind == EBB_PIECE_TAKEN && piece->is_growing)
                    cut_spare_room(cache, piece);
    ebb_thread_caches_unlock(cache);
}

/* A fork takes time for each resident page. So a frugal cache keeps what glibc would, which is
 * twice the largest modest allocation that was freed, and room for what was taken since the last
 * fork. The drain lets ebb_retention_note see each piece that is taken before the next. */
static void lighten_fork(ebb_cache *cache) {
    ebb_retention *own = &cache->retention;
    const size_t kept =
        EBB_ALWAYS_RETAINED + 2 * (own->largest_modest_free + own->taken_since_fork);
    own->taken_since_fork = 0;
    ebb_thread_caches_drain(cache);
    ebb_cache_shrink_to(cache, ebb_cache_used_bytes(cache) + kept);
}

/* Linux will not fork a process that has one mapping larger than its memory. */
void ebb_retention_allow_fork(ebb_cache *cache) {
    if (cache->retention.is_frugal)
        lighten_fork(cache);
    if (held_bytes(cache) <= cache->device->facts.memory_bytes / EBB_FORKED_MEMORY_DIVISOR)
        return;
    ebb_cache_release_idle(cache);
    ebb_unmap_holes(cache, general_heap(cache), SIZE_MAX);
}
