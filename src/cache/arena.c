#include "cache/arena.h"

#include "allocator/budget.h"
#include "allocator/damage.h"
#include "base/error.h"
#include "cache/commit.h"

#include <stdlib.h>

#define FIRST_BUCKETS 8

static ebb_stream *stream_of(const ebb_arena *arena) {
    return arena->on_stream.empty_block.stream;
}

static ebb_arena **bucket_of(const ebb_cache *cache, const ebb_stream *stream) {
    return &cache->arena_buckets[(ebb_hash_address((uintptr_t)stream) >> 32) &
                                 (cache->arena_bucket_count - 1)];
}

/* The pointer that points at the stream's arena, or at NULL at the end of its bucket. */
static ebb_arena **place_in_bucket(const ebb_cache *cache, const ebb_stream *stream) {
    ebb_arena **place = bucket_of(cache, stream);
    while (*place && stream_of(*place) != stream)
        place = &(*place)->next_in_bucket;
    return place;
}

static ebb_arena *arena_on(const ebb_cache *cache, const ebb_stream *stream) {
    ebb_arena *home = ebb_home_arena(cache);
    if (!home || stream_of(home) == stream || ebb_stream_is_host(stream))
        return home;
    return cache->arena_count > 0 ? *place_in_bucket(cache, stream) : NULL;
}

static void add_to_bucket(ebb_cache *cache, ebb_arena *arena) {
    ebb_arena **bucket = bucket_of(cache, stream_of(arena));
    arena->next_in_bucket = *bucket;
    *bucket = arena;
}

static ebb_status make_room_in_buckets(ebb_cache *cache) {
    if (cache->arena_count < cache->arena_bucket_count)
        return EBB_OK;
    const size_t count = ebb_larger(2 * cache->arena_bucket_count, FIRST_BUCKETS);
    ebb_arena **buckets = calloc(count, sizeof(ebb_arena *));
    if (!buckets)
        return ebb_fail_host_memory();
    free(cache->arena_buckets);
    cache->arena_buckets = buckets;
    cache->arena_bucket_count = count;
    for (ebb_arena *each = ebb_next_arena(ebb_home_arena(cache)); each; each = ebb_next_arena(each))
        add_to_bucket(cache, each);
    return EBB_OK;
}

static void point_at(ebb_per_stream **slot, ebb_arena *arena) {
    *slot = (ebb_per_stream *)arena;
    if (arena)
        arena->slot = slot;
}

static void enlist(ebb_cache *cache, ebb_arena *arena) {
    ebb_arena *home = ebb_home_arena(cache);
    if (home) {
        point_at(&arena->on_stream.next, ebb_next_arena(home));
        add_to_bucket(cache, arena);
        cache->arena_count++;
    } else {
        for (ebb_ring *ring = cache->donors; ring < cache->donors + EBB_HEAPS; ring++)
            *ring = (ebb_ring){ring, ring};
    }
    point_at(home ? &home->on_stream.next : &cache->core.home, arena);
}

ebb_status ebb_arena_find(ebb_cache *cache, ebb_stream *stream, ebb_arena **arena) {
    *arena = arena_on(cache, stream);
    if (*arena)
        return EBB_OK;
    if (cache->core.home)
        EBB_TRY(make_room_in_buckets(cache));
    ebb_arena *made = *arena = calloc(1, sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    made->on_stream.empty_block = ebb_block_empty(stream, cache->memory);
    for (int role = 0; role < EBB_HEAPS; role++) {
        made->heaps[role].donors = &cache->donors[role];
        made->heaps[role].arena = made;
        made->heaps[role].stock = &cache->stock;
    }
    enlist(cache, made);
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

static bool adopt_from(const ebb_heap *donor, ebb_heap *heap, ebb_search search) {
    ebb_segment *idle = donor != heap ? smallest_idle_segment(donor, search) : NULL;
    if (!idle || !try_to_follow(heap->arena, donor->arena))
        return false;
    move_segment(idle, heap);
    return true;
}

bool ebb_arena_adopt(ebb_cache *cache, ebb_arena *arena, ebb_heap_role role, ebb_search search,
                     bool from_any) {
    const ebb_heap *home = &ebb_home_arena(cache)->heaps[role];
    if (adopt_from(home, &arena->heaps[role], search))
        return true;
    if (!from_any)
        return false;
    EBB_EACH_DONOR (donor, cache, role)
        if (donor != home && adopt_from(donor, &arena->heaps[role], search))
            return true;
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

ebb_segment *ebb_segment_make(ebb_cache *cache) {
    ebb_segment *segment = cache->retired_segments;
    if (!segment)
        return calloc(1, sizeof *segment);
    cache->retired_segments = segment->next;
    *segment = (ebb_segment){0};
    return segment;
}

void ebb_segment_retire(ebb_cache *cache, ebb_segment *segment) {
    segment->next = cache->retired_segments;
    cache->retired_segments = segment;
}

void ebb_segments_free_retired(ebb_cache *cache) {
    while (cache->retired_segments)
        free(ebb_segment_make(cache));
}

static void forget_segment(ebb_cache *cache, ebb_segment *segment, size_t size) {
    ebb_budget_count(&cache->core, size, 0);
    ebb_heap_remove(segment);
    ebb_segment_retire(cache, segment);
}

ebb_status ebb_segment_release(ebb_cache *cache, ebb_segment *segment) {
    if (segment->block.span)
        EBB_TRY(ebb_segment_unmap(cache, segment));
    size_t size = segment->block.size;
    EBB_TRY(ebb_block_free(&segment->block));
    forget_segment(cache, segment, size);
    return EBB_OK;
}

static void destroy(ebb_cache *cache, ebb_arena *arena) {
    while (arena->withheld) /* The release of its block waits for the graph. */
        give_back_first(&arena->withheld);
    for (int role = 0; role < EBB_HEAPS; role++) {
        for (ebb_segment *each = arena->heaps[role].segments, *next; each; each = next) {
            next = each->next;
            if (ebb_segment_release(cache, each) != EBB_OK)
                forget_segment(cache, each, each->block.size);
        }
        ebb_heap_leave_donors(&arena->heaps[role]);
    }
    ebb_quarantine_destroy(arena->on_stream.quarantine);
    point_at(arena->slot, ebb_next_arena(arena));
    free(arena);
}

ebb_status ebb_arena_close(ebb_cache *cache, const ebb_stream *stream) {
    ebb_arena *arena = arena_on(cache, stream);
    if (!arena)
        return EBB_OK;
    ebb_arena *home = ebb_home_arena(cache);
    if (!arena->withheld && try_to_follow(home, arena))
        for (int role = 0; role < EBB_HEAPS; role++)
            while (arena->heaps[role].segments)
                move_segment(arena->heaps[role].segments, &home->heaps[role]);
    ebb_flush_quarantine(&cache->core, &arena->on_stream);
    ebb_status damage = ebb_quarantine_report(arena->on_stream.quarantine);
    *place_in_bucket(cache, stream) = arena->next_in_bucket;
    cache->arena_count--;
    destroy(cache, arena);
    return damage;
}

void ebb_arenas_destroy(ebb_cache *cache) {
    for (ebb_arena *each = ebb_home_arena(cache), *next; each; each = next) {
        next = ebb_next_arena(each);
        destroy(cache, each);
    }
    ebb_segments_free_retired(cache);
    free(cache->arena_buckets);
    cache->arena_buckets = NULL;
    cache->arena_bucket_count = cache->arena_count = 0;
}
