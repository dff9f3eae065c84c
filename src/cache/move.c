/* The piece shares its first and last pages with its neighbours, so those two parts are copied. The
 * pages between them land after the first page of the new block.
 *
 *     old block   ... neighbour | head |  whole pages  | tail | neighbour ...
 *     new block      [ idle     | head |  whole pages  | tail | the growth | idle slack ] */
#include "cache/move.h"

#include "allocator/budget.h"
#include "base/sparse.h"
#include "cache/arena.h"
#include "cache/thread_cache.h"
#include "os/system.h"

#include <string.h>

/* Idle memory is held already, so if the caller copies into it, a repeated program stops
 * allocating.
 */
static bool fits_in_idle_memory(ebb_cache *cache, ebb_heap *heap, size_t size) {
    ebb_thread_caches_drain(cache);
    return ebb_heap_find(heap, (ebb_search){.size = size}) != NULL;
}

/* A copy would take a page fault for each absent page, where glibc takes none. */
static bool is_dear_to_copy(const ebb_cache *cache, const ebb_piece *piece) {
    return cache->retention.is_frugal && piece->size >= EBB_LEAST_MOVED &&
           !ebb_is_mostly_resident(piece->segment->block.host + piece->offset, piece->size);
}

/* Frees the old piece, but for the pages that were moved, which are no longer mapped. A
 * segment with much idle memory left stays, or a loop would obtain that again at each pass. */
static void vacate(ebb_cache *cache, ebb_piece *piece, size_t offset, size_t size) {
    ebb_segment *segment = piece->segment;
    ebb_table_remove(&cache->table, piece);
    ebb_piece *idle = ebb_heap_mark(piece, piece->offset, piece->size, EBB_PIECE_IDLE);
    ebb_heap_mark(idle, offset, size, EBB_PIECE_UNMAPPED);
    if (segment->taken_count == 0 && segment->block.size < EBB_LEAST_MOVED)
        ebb_segment_release(cache, segment); /* On failure it stays until a trim. */
}

ebb_piece *ebb_cache_move_piece(ebb_cache *cache, ebb_piece *piece, size_t size, size_t slack) {
    size_t old_size = piece->size;
    ebb_heap *heap = piece->segment->heap;
    ebb_block *old = &piece->segment->block;
    size_t least = heap->segment_count < EBB_FEW_SEGMENTS ? EBB_MAX_SMALL : EBB_LEAST_MOVED;
    if (!old->span || old_size < least || size <= old_size ||
        (fits_in_idle_memory(cache, heap, size) && !is_dear_to_copy(cache, piece)))
        return NULL;

    /* The tail is never empty. With a page mapped after those that move, the system cannot grow
     * them in place, into addresses that the old segment counts as its own. */
    size_t page = ebb_os_page_size();
    size_t first = ebb_round_up(piece->offset, page);
    size_t moved = ebb_round_down(piece->offset + old_size - 1, page) - first;
    size_t head = first - piece->offset;
    size_t start = page - head;

    size_t needed = start + size - moved;
    size_t more;
    if (ebb_budget_grant(&cache->core, needed, needed + slack, page, &more) != EBB_OK ||
        ebb_stock_refill(&cache->stock) != EBB_OK)
        return NULL;
    ebb_segment *segment = ebb_segment_make(cache);
    if (!segment)
        return NULL;
    if (!ebb_block_move_pages(old, first, moved, &segment->block, moved + more)) {
        ebb_segment_retire(cache, segment);
        return NULL;
    }
    ebb_budget_count(&cache->core, 0, more);
    char *memory = segment->block.host + start;
    memcpy(memory, old->host + piece->offset, head);
    memcpy(memory + head + moved, old->host + first + moved, old_size - head - moved);

    ebb_heap_add(heap, segment);
    segment->first->dirty_bytes = start + old_size;
    ebb_piece *made = ebb_heap_mark(segment->first, start, size, EBB_PIECE_TAKEN);
    made->thread_bin = piece->thread_bin;
    /* One swing short, so that the new piece must get its own place in retention.swinging. */
    made->swings = (uint8_t)ebb_smaller(piece->swings, EBB_MANY_SWINGS - 1);
    made->record = piece->record;
    made->is_unproven = piece->is_unproven;
    vacate(cache, piece, first, moved);
    ebb_table_add(&cache->table, made, memory);
    return made;
}
