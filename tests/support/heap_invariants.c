#include "cache/arena.h"
#include "cache/thread_cache.h"
#include "support/invariants.h"
#include "support/test.h"

#ifdef _WIN32
#define PAGE_BYTES 4096
#else
#include <unistd.h>
#define PAGE_BYTES (size_t) sysconf(_SC_PAGESIZE)
#endif

/* What a walk over every piece of every segment finds. */
typedef struct {
    size_t held_bytes;
    size_t live_bytes;
    size_t taken_pieces;
    size_t parked_pieces;
    size_t pieces_in_table;
    size_t pieces_to_list; /* These two are of one heap. */
    ebb_piece_count mapped_alone;
} census;

static void count_taken(const ebb_cache *cache, const ebb_piece *piece, census *seen) {
    seen->taken_pieces++;
    seen->parked_pieces += piece->is_parked;
    seen->live_bytes += piece->is_parked ? 0 : piece->size;
    if (piece->size >= EBB_LEAST_MAPPED_ALONE) {
        seen->mapped_alone.count++;
        seen->mapped_alone.bytes += piece->size;
    }
    if (!piece->address)
        return;
    seen->pieces_in_table++;
    CHECK(ebb_table_find((ebb_table *)&cache->table, (void *)piece->address, SIZE_MAX) == piece);
}

static void check_segment(const ebb_cache *cache, const ebb_segment *segment, census *seen) {
    size_t end = 0;
    size_t committed = 0;
    size_t taken_before = seen->taken_pieces;
    const ebb_piece *before = NULL;
    for (const ebb_piece *piece = segment->first; piece; before = piece, piece = piece->after) {
        CHECK(piece->segment == segment && piece->before == before);
        CHECK(piece->offset == end && piece->size > 0);
        end += piece->size;
        committed += ebb_piece_is_committed(piece) ? piece->size : 0;
        CHECK(ebb_piece_is_committed(piece) || (piece->offset | piece->size) % PAGE_BYTES == 0);
        if (piece->kind == EBB_PIECE_TAKEN) {
            count_taken(cache, piece, seen);
            continue;
        }
        CHECK(!before || before->kind != piece->kind);
        CHECK(!piece->address && !piece->is_parked);
        seen->pieces_to_list += piece->kind != EBB_PIECE_LOST;
    }
    CHECK_EQUAL(end, ebb_larger(segment->block.size, segment->block.span));
    CHECK_EQUAL(committed, segment->block.size);
    CHECK_EQUAL(segment->taken_count, seen->taken_pieces - taken_before);
    seen->held_bytes += committed;
}

/* Gives the length of the list. */
static size_t check_list(const ebb_heap *heap, ebb_piece *const *slot, bool of_idle) {
    size_t length = 0;
    for (; *slot; slot = &(*slot)->next, length++)
        CHECK((*slot)->slot == slot &&
              (of_idle ? (*slot)->kind == EBB_PIECE_IDLE : ebb_piece_is_committable(*slot)) &&
              (*slot)->segment->heap == heap);
    return length;
}

static size_t check_bin(const ebb_heap *heap, size_t bin) {
    CHECK(!heap->bins[bin] || heap->filled[bin / 64] >> bin % 64 & 1);
    for (const ebb_piece *piece = heap->bins[bin]; piece && bin != EBB_LAST_BIN;
         piece = piece->next)
        CHECK_EQUAL(ebb_class_of(piece->size), bin);
    return check_list(heap, &heap->bins[bin], true);
}

static void check_heap(const ebb_cache *cache, const ebb_heap *heap, census *seen) {
    seen->pieces_to_list = 0;
    seen->mapped_alone = (ebb_piece_count){0};
    for (ebb_segment *const *slot = &heap->segments; *slot; slot = &(*slot)->next) {
        CHECK((*slot)->slot == slot && (*slot)->heap == heap);
        CHECK((*slot)->block.stream == heap->arena->on_stream.empty_block.stream);
        CHECK((*slot)->taken_count > 0 || heap->as_donor.next);
        check_segment(cache, *slot, seen);
    }
    for (const ebb_piece *end = heap->ends; end; end = end->next)
        CHECK(!end->after);
    size_t listed = check_list(heap, &heap->ends, false);
    for (size_t bin = 0; bin < EBB_GAP_BINS; bin++) {
        for (const ebb_piece *gap = heap->gaps[bin]; gap; gap = gap->next)
            CHECK(gap->after && ebb_gap_bin_of(gap->size) == bin);
        listed += check_list(heap, &heap->gaps[bin], false);
    }
    for (size_t bin = 0; bin < EBB_BINS; bin++)
        listed += check_bin(heap, bin);
    CHECK_EQUAL(listed, seen->pieces_to_list);
    CHECK_EQUAL(heap->mapped_alone.count, seen->mapped_alone.count);
    CHECK_EQUAL(heap->mapped_alone.bytes, seen->mapped_alone.bytes);
}

/* Gives how many pieces are parked in it. */
static size_t check_thread_cache(const ebb_cache *cache, const ebb_thread_cache *each) {
    size_t small_pieces = 0;
    size_t small_bytes = 0;
    size_t large_pieces = 0;
    for (size_t bin = 0; bin <= EBB_LARGE_BIN; bin++) {
        for (const ebb_piece *piece = each->bins[bin]; piece; piece = piece->next) {
            CHECK(piece->is_parked && piece->thread_bin == bin && piece->address);
            large_pieces += bin == EBB_LARGE_BIN;
            small_pieces += bin != EBB_LARGE_BIN;
            small_bytes += bin != EBB_LARGE_BIN ? piece->size : 0;
        }
    }
    CHECK_EQUAL(each->small_room + small_bytes, ebb_most_parked_small_bytes(cache));
    CHECK_EQUAL(each->large_room + large_pieces, ebb_most_parked_large_pieces(cache));
    return small_pieces + large_pieces;
}

void check_cache_invariants(const ebb_cache *cache) {
    ebb_mutex *lock = (ebb_mutex *)&cache->lock; /* It keeps the timer thread out. */
    ebb_mutex_lock(lock);
    census seen = {0};
    for (const ebb_arena *arena = ebb_home_arena(cache); arena; arena = ebb_next_arena(arena))
        for (int role = 0; role < EBB_HEAPS; role++)
            check_heap(cache, &arena->heaps[role], &seen);
    size_t parked = 0;
    size_t headroom = cache->headroom;
    for (const ebb_thread_cache *each = cache->first_thread_cache; each; each = each->next) {
        parked += check_thread_cache(cache, each);
        headroom += each->headroom;
    }
    CHECK_EQUAL(parked, seen.parked_pieces);
    CHECK_EQUAL(cache->table.count, seen.pieces_in_table);
    CHECK_EQUAL(cache->period_peak - headroom, seen.live_bytes);
    CHECK(cache->period_peak <= cache->peak && cache->users >= seen.taken_pieces);
    CHECK_EQUAL(cache->core.budget.held_bytes, seen.held_bytes);
    CHECK(seen.held_bytes <= cache->core.budget.limit);
    ebb_mutex_unlock(lock);
}
