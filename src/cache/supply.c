#include "cache/supply.h"

#include "base/error.h"
#include "base/os.h"
#include "cache/front.h"

#include <stdlib.h>

#define SMALL_HEAP EBB_MIB

/* Each hole in committed memory takes two of the few mappings that a process may have. */
#define LEAST_HOLE (256 * EBB_KIB)

/* So that the time of a search does not grow with the heap. A hole costs only address space. */
#define HOLLOWS_COMPARED 64

static size_t allowance(size_t peak) {
    return peak + peak / 32 * 15 + 3 * EBB_MIB;
}

static size_t beyond(size_t amount, size_t bound) {
    return amount > bound ? amount - bound : 0;
}

/* Giving back. */

static ebb_status release_idle_segments(ebb_cache *cache, ebb_heap *heap, size_t target) {
    for (ebb_segment *each = heap->segments, *next; each && cache->held_bytes > target;
         each = next) {
        next = each->next;
        bool can_shrink = each->block.reserved && each->block.size > cache->held_bytes - target;
        if (each->taken == 0 && !can_shrink)
            EBB_TRY(ebb_segment_release(cache, each));
    }
    return EBB_OK;
}

/* Takes the memory from under the end of an idle piece. */
static ebb_status hollow_out(ebb_cache *cache, ebb_piece *idle, size_t bytes) {
    size_t page = ebb_os_page_size();
    size_t end = ebb_round_down(idle->offset + idle->size, page);
    size_t size = ebb_smaller(beyond(end, ebb_round_up(idle->offset, page)),
                              ebb_round_up(ebb_larger(bytes, LEAST_HOLE), page));
    ebb_segment *segment = idle->segment;
    if (!segment->block.reserved || size == 0)
        return EBB_OK;
    if (size == segment->block.size)
        return ebb_segment_release(cache, segment);
    EBB_TRY(ebb_stock_refill(&cache->stock));
    EBB_TRY(ebb_block_decommit(&segment->block, end - size, size));
    cache->held_bytes -= size;
    ebb_heap_recast(idle, end - size, size, EBB_PIECE_HOLLOW);
    return EBB_OK;
}

static ebb_status hollow_out_largest(ebb_cache *cache, ebb_heap *heap, size_t target) {
    for (size_t bin = EBB_LAST_BIN; bin >= ebb_class_of(LEAST_HOLE); bin--) {
        for (ebb_piece *idle = heap->bins[bin], *next; idle && cache->held_bytes > target;
             idle = next) {
            next = idle->next;
            EBB_TRY(hollow_out(cache, idle, cache->held_bytes - target));
        }
    }
    return EBB_OK;
}

static ebb_status shed(ebb_cache *cache, size_t target) {
    for (int role = 0; role < EBB_HEAPS; role++) {
        for (ebb_lane *lane = cache->home; lane; lane = lane->next) {
            EBB_TRY(release_idle_segments(cache, &lane->heaps[role], target));
            if (role == EBB_HEAP_GENERAL && cache->device->backend->reserve)
                EBB_TRY(hollow_out_largest(cache, &lane->heaps[role], target));
        }
    }
    return EBB_OK;
}

ebb_status ebb_supply_trim(ebb_cache *cache) {
    ebb_fronts_drain(cache);
    return shed(cache, 0);
}

/* A steady program keeps the slack that its layout needs. What cannot be released now, as during a
 * graph capture, is tried again after the next window. */
void ebb_supply_look(ebb_cache *cache) {
    if (!ebb_policy_look(&cache->policy))
        return;
    size_t demand = cache->recent_peak;
    size_t served = cache->served_peak = ebb_larger(cache->served_peak, demand);
    bool has_fallen = demand < served - served / 16;
    size_t needed = has_fallen ? demand + demand / 8 + allowance(0) : allowance(demand);
    ebb_fronts_end_window(cache);
    if (cache->held_bytes <= needed)
        return;
    ebb_fronts_drain(cache);
    if (shed(cache, needed) == EBB_OK)
        cache->served_peak = demand;
}

void ebb_supply_give_back(ebb_cache *cache, ebb_piece *piece) {
    ebb_segment *segment = piece->segment;
    ebb_heap_give_back(piece);
    /* If the driver will not take it now, it stays for a trim. */
    if (segment->heap == &segment->heap->lane->heaps[EBB_HEAP_UNPOOLED])
        ebb_segment_release(cache, segment);
}

/* Obtaining. */

static ebb_status over_limit(ebb_cache *cache, size_t more) {
    return ebb_fail(EBB_ERROR_LIMIT,
                    "the cache's limit is %s, and %s is in use. It holds %s, and with rounding "
                    "would need %s more. Raise it with ebb_cache_set_limit",
                    ebb_bytes_text(cache->limit).chars,
                    ebb_bytes_text(ebb_fronts_used_bytes(cache)).chars,
                    ebb_bytes_text(cache->held_bytes).chars, ebb_bytes_text(more).chars);
}

/* Gives as much as is wanted, or as the limit allows, but at least what is needed. */
static ebb_status choose_size(ebb_cache *cache, size_t need, size_t wanted, size_t unit,
                              size_t *size) {
    size_t room = cache->limit - cache->held_bytes;
    need = ebb_round_up(need, unit);
    *size = ebb_larger(need, ebb_round_down(ebb_smaller(wanted, room), unit));
    return need <= room ? EBB_OK : over_limit(cache, need);
}

static void count(ebb_cache *cache, size_t obtained) {
    cache->held_bytes += obtained;
    cache->allocations++;
}

static void take_from(ebb_piece *idle, ebb_order *order) {
    order->piece = ebb_heap_recast(idle, idle->offset, order->size, EBB_PIECE_TAKEN);
}

static ebb_status add_segment(ebb_cache *cache, ebb_order *order, ebb_heap_role role,
                              size_t wanted) {
    const ebb_device *device = cache->device;
    bool reserves = role == EBB_HEAP_GENERAL && device->backend->reserve;
    size_t unit = reserves ? ebb_os_page_size() : device->facts.alignment;
    size_t size;
    EBB_TRY(choose_size(cache, order->size,
                        ebb_smaller(wanted, ebb_block_max_size(&order->lane->nothing)),
                        role == EBB_HEAP_UNPOOLED ? 1 : unit, &size));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    ebb_segment *segment = malloc(sizeof *segment);
    if (!segment)
        return ebb_fail_host_memory();
    *segment = (ebb_segment){.block = order->lane->nothing};
    ebb_status status =
        (reserves ? ebb_block_resize : ebb_block_allocate_once)(&segment->block, size);
    if (status != EBB_OK) {
        free(segment);
        return status;
    }
    count(cache, size);
    ebb_heap_add(&order->lane->heaps[role], segment);
    take_from(segment->first, order);
    order->used_before = reserves ? 0 : order->size;
    return EBB_OK;
}

static size_t idle_size(const ebb_piece *piece) {
    return piece && piece->kind == EBB_PIECE_IDLE ? piece->size : 0;
}

static ebb_piece *better_hollow(ebb_piece *best, ebb_piece *each, size_t size, size_t *need) {
    for (int tried = 0; each && tried < HOLLOWS_COMPARED; each = each->next, tried++) {
        size_t lacking = size - idle_size(each->before);
        size_t own_need = ebb_smaller(lacking, each->size);
        if (lacking <= each->size + idle_size(each->after) &&
            (!best || own_need < *need || (own_need == *need && each->size < best->size))) {
            best = each;
            *need = own_need;
        }
    }
    return best;
}

/* The hollow piece that needs the least memory to make room for that size, with its neighbours. */
static ebb_piece *best_hollow(const ebb_heap *heap, size_t size, size_t *need) {
    *need = size;
    return better_hollow(better_hollow(NULL, heap->holes, size, need), heap->ends, size, need);
}

/* Huge pages need whole aligned ranges. */
static size_t to_nearest_huge_page(size_t offset, size_t size) {
    size_t end = ebb_round_down(offset + size + EBB_HUGE_PAGE / 2, EBB_HUGE_PAGE);
    return end > offset ? end - offset : size;
}

/* Commits the start of a hollow piece, and gives the idle piece that it then belongs to. */
static ebb_status fill_hollow(ebb_cache *cache, ebb_piece **piece, size_t need, size_t wanted) {
    ebb_piece *hollow = *piece;
    size_t size;
    EBB_TRY(choose_size(cache, need, ebb_smaller(wanted, hollow->size), ebb_os_page_size(), &size));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    EBB_TRY(ebb_block_commit(&hollow->segment->block, hollow->offset, size));
    count(cache, size);
    *piece = ebb_heap_recast(hollow, hollow->offset, size, EBB_PIECE_IDLE);
    return EBB_OK;
}

static ebb_status grow(ebb_cache *cache, ebb_order *order, size_t ahead) {
    size_t need;
    ebb_piece *piece = best_hollow(&order->lane->heaps[EBB_HEAP_GENERAL], order->size, &need);
    size_t offset = piece ? piece->offset : 0;
    size_t wanted = need + ahead;
    if (ahead > 0 && cache->device->backend->reserve)
        wanted = to_nearest_huge_page(offset, wanted);
    if (!piece)
        return add_segment(cache, order, EBB_HEAP_GENERAL, wanted);
    size_t held = cache->held_bytes;
    EBB_TRY(fill_hollow(cache, &piece, need, wanted));
    take_from(piece, order);
    if (order->piece->offset + order->size <= offset + cache->held_bytes - held)
        order->used_before = offset - order->piece->offset;
    return EBB_OK;
}

bool ebb_supply_resize(ebb_cache *cache, ebb_piece *piece, size_t size) {
    ebb_piece *next = idle_size(piece->after) ? piece->after->after : piece->after;
    size_t need = beyond(size, piece->size + idle_size(piece->after));
    if (need > 0 && next && next->kind == EBB_PIECE_HOLLOW && need <= next->size)
        (void)fill_hollow(cache, &next, need, need + size / 8);
    return ebb_stock_refill(&cache->stock) == EBB_OK && ebb_heap_resize(piece, size);
}

static bool take_in(ebb_heap_role role, ebb_order *order) {
    ebb_piece *idle = ebb_heap_find(&order->lane->heaps[role], order->size);
    if (idle)
        take_from(idle, order);
    return idle != NULL;
}

static bool take_idle(ebb_order *order) {
    return (order->size <= EBB_MAX_ROUNDED && take_in(EBB_HEAP_SMALL, order)) ||
           take_in(EBB_HEAP_GENERAL, order);
}

/* Committing is cheap, and pages count only once they are touched. A device's block is held whole
 * by any piece of it, so it has room to spare only if demand is creeping up, or comes in crumbs. */
static size_t room_to_spare(ebb_cache *cache, ebb_order *order, size_t need) {
    if (cache->device->backend->reserve)
        return (cache->held_bytes + need) / 4;
    if (ebb_heap_find(&order->lane->heaps[EBB_HEAP_GENERAL], need - need / 16))
        return need / 8;
    return beyond(ebb_larger(cache->held_bytes / 32, EBB_MIB), need);
}

/* Takes memory from elsewhere: another lane, or the device. */
static ebb_status obtain(ebb_cache *cache, ebb_order *order, ebb_heap_role role) {
    size_t allowed = allowance(ebb_larger(cache->peak, ebb_fronts_used_bytes(cache) + order->size));
    size_t need = SMALL_HEAP;
    if (role == EBB_HEAP_GENERAL)
        best_hollow(&order->lane->heaps[role], order->size, &need);
    /* Streams that take from each other wait for each other, so they do so only when they must. */
    bool is_over = cache->held_bytes + need > allowed;
    if (ebb_lane_adopt(cache, order->lane, role, order->size, is_over) && take_in(role, order))
        return EBB_OK;
    size_t ahead = room_to_spare(cache, order, need);
    /* Growth in place builds on idle memory, so there the excess goes afterwards. */
    if (!cache->device->backend->reserve)
        shed(cache, beyond(allowed, need));
    ahead = ebb_smaller(ahead, ebb_larger(beyond(allowed, cache->held_bytes + need), LEAST_HOLE));
    EBB_TRY(role == EBB_HEAP_SMALL ? add_segment(cache, order, role, need)
                                   : grow(cache, order, ahead));
    shed(cache, allowed + EBB_MIB);
    return EBB_OK;
}

static ebb_status take(ebb_cache *cache, ebb_order *order) {
    if (cache->policy.mode == EBB_MODE_OFF)
        return add_segment(cache, order, EBB_HEAP_UNPOOLED, 0);
    if (order->size <= EBB_MAX_ROUNDED && !order->lane->heaps[EBB_HEAP_SMALL].segments &&
        cache->limit >= 16 * SMALL_HEAP && obtain(cache, order, EBB_HEAP_SMALL) == EBB_OK)
        return EBB_OK;
    EBB_TRY(ebb_stock_refill(&cache->stock));
    if (take_idle(order))
        return EBB_OK;
    ebb_fronts_drain(cache);
    return take_idle(order) ? EBB_OK : obtain(cache, order, EBB_HEAP_GENERAL);
}

static ebb_status take_the_least(ebb_cache *cache, ebb_order *order) {
    order->size = order->least;
    if (cache->limit != EBB_NO_LIMIT && ebb_fronts_used_bytes(cache) + order->size > cache->limit)
        return over_limit(cache, order->size);
    EBB_TRY(ebb_supply_trim(cache));
    EBB_TRY(ebb_stock_refill(&cache->stock));
    if (cache->policy.mode == EBB_MODE_OFF)
        return add_segment(cache, order, EBB_HEAP_UNPOOLED, 0);
    return take_idle(order) ? EBB_OK : grow(cache, order, 0);
}

ebb_status ebb_supply_take(ebb_cache *cache, ebb_order *order) {
    EBB_TRY(ebb_stock_refill(&cache->stock));
    order->used_before = order->size;
    ebb_status status = take(cache, order);
    if (status != EBB_ERROR_MEMORY && status != EBB_ERROR_LIMIT)
        return status;
    return take_the_least(cache, order);
}
