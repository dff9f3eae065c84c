#include "cache/arena.h"

#include "allocator/budget.h"
#include "allocator/damage.h"
#include "base/error.h"
#include "cache/commit.h"

#include <stdlib.h>

static ebb_stream *stream_of(const ebb_arena *arena) {
    return arena->on_stream.empty_block.stream;
}

/* The pointer that points at the stream's arena, or at NULL at the end of the list. */
static ebb_per_stream **slot_of(ebb_cache *cache, const ebb_stream *stream) {
    ebb_per_stream **slot = &cache->core.home;
    while (*slot && (*slot)->empty_block.stream != stream && !ebb_stream_is_host(stream))
        slot = &(*slot)->next;
    return slot;
}

ebb_status ebb_arena_find(ebb_cache *cache, ebb_stream *stream, ebb_arena **arena) {
    ebb_per_stream **slot = slot_of(cache, stream);
    if (!*slot) {
        ebb_arena *made = calloc(1, sizeof *made);
        if (!made)
            return ebb_fail_host_memory();
        made->on_stream.empty_block = ebb_block_empty(stream, cache->memory);
        for (int role = 0; role < EBB_HEAPS; role++) {
            made->heaps[role].arena = made;
            made->heaps[role].stock = &cache->stock;
        }
        *slot = &made->on_stream;
    }
    *arena = (ebb_arena *)*slot;
    return EBB_OK;
}

/* Makes later work on the follower's stream wait for the leader's. False if that cannot be done. */
static bool try_to_follow(const ebb_arena *follower, const ebb_arena *leader) {
    return ebb_streams_share_domain(stream_of(follower), stream_of(leader)) &&
           ebb_stream_follow(stream_of(follower), stream_of(leader)) == EBB_OK;
}

static void move_segment(ebb_segment *segment, ebb_heap *heap) {
    ebb_heap_remove(segment);
    ebb_block_hand_over(&segment->block, stream_of(heap->arena));
    ebb_heap_add(heap, segment);
}

static ebb_segment *smallest_idle_segment(const ebb_heap *heap, ebb_search search) {
    ebb_segment *best = NULL;
    for (ebb_segment *each = heap->segments; each; each = each->next)
        if (each->taken_count == 0 && each->block.size >= search.size &&
            ebb_search_admits(search, each) && (!best || each->block.size < best->block.size))
            best = each;
    return best;
}

bool ebb_arena_adopt(ebb_cache *cache, ebb_arena *arena, ebb_heap_role role, ebb_search search,
                     bool from_any) {
    for (ebb_arena *other = ebb_home_arena(cache); other;
         other = from_any ? ebb_next_arena(other) : NULL) {
        ebb_segment *idle =
            other != arena ? smallest_idle_segment(&other->heaps[role], search) : NULL;
        if (idle && try_to_follow(arena, other)) {
            move_segment(idle, &arena->heaps[role]);
            return true;
        }
    }
    return false;
}

/* A piece in mode off has a block of its own, whose release waits for the graph. */
bool ebb_arena_withhold(ebb_piece *piece) {
    ebb_arena *arena = ebb_arena_of_piece(piece);
    if (!ebb_piece_is_held_by_graph(piece) ||
        piece->segment->heap == &arena->heaps[EBB_HEAP_UNPOOLED])
        return false;
    piece->next = arena->withheld;
    arena->withheld = piece;
    return true;
}

static void give_back_first(ebb_piece **list) {
    ebb_piece *piece = *list;
    *list = piece->next;
    ebb_heap_give_back(piece);
}

void ebb_arena_end_withholding(ebb_arena *arena) {
    const uint64_t ended_graphs = ebb_ended_graph_count;
    if (arena->ended_graphs == ended_graphs)
        return;
    arena->ended_graphs = ended_graphs;
    for (ebb_piece **slot = &arena->withheld; *slot;) {
        if (ebb_piece_is_held_by_graph(*slot))
            slot = &(*slot)->next;
        else
            give_back_first(slot);
    }
}

static void forget_segment(ebb_cache *cache, ebb_segment *segment, size_t size) {
    ebb_budget_count(&cache->core, size, 0);
    ebb_heap_remove(segment);
    free(segment);
}

ebb_status ebb_segment_release(ebb_cache *cache, ebb_segment *segment) {
    if (segment->block.span)
        EBB_TRY(ebb_segment_unmap(cache, segment));
    size_t size = segment->block.size;
    EBB_TRY(ebb_block_free(&segment->block));
    forget_segment(cache, segment, size);
    return EBB_OK;
}

static void destroy(ebb_cache *cache, ebb_per_stream **slot) {
    ebb_arena *arena = (ebb_arena *)*slot;
    while (arena->withheld) /* The release of its block waits for the graph. */
        give_back_first(&arena->withheld);
    for (int role = 0; role < EBB_HEAPS; role++) {
        for (ebb_segment *each = arena->heaps[role].segments, *next; each; each = next) {
            next = each->next;
            if (ebb_segment_release(cache, each) != EBB_OK)
                forget_segment(cache, each, each->block.size);
        }
    }
    ebb_quarantine_destroy(arena->on_stream.quarantine);
    *slot = arena->on_stream.next;
    free(arena);
}

ebb_status ebb_arena_close(ebb_cache *cache, const ebb_stream *stream) {
    ebb_per_stream **slot = slot_of(cache, stream);
    ebb_arena *arena = (ebb_arena *)*slot;
    if (!arena)
        return EBB_OK;
    ebb_arena *home = ebb_home_arena(cache);
    if (!arena->withheld && try_to_follow(home, arena))
        for (int role = 0; role < EBB_HEAPS; role++)
            while (arena->heaps[role].segments)
                move_segment(arena->heaps[role].segments, &home->heaps[role]);
    ebb_flush_quarantine(&cache->core, &arena->on_stream);
    ebb_status damage = ebb_quarantine_report(arena->on_stream.quarantine);
    destroy(cache, slot);
    return damage;
}

void ebb_arenas_destroy(ebb_cache *cache) {
    while (cache->core.home)
        destroy(cache, &cache->core.home);
}
