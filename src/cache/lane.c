#include "cache/lane.h"

#include "base/error.h"

#include <stdlib.h>

static ebb_lane **link_to(ebb_cache *cache, const ebb_stream *stream) {
    ebb_lane **link = &cache->home;
    while (*link && (*link)->nothing.stream != stream && !ebb_stream_is_host(stream))
        link = &(*link)->next;
    return link;
}

ebb_status ebb_lane_find(ebb_cache *cache, ebb_stream *stream, ebb_lane **lane) {
    ebb_lane **link = link_to(cache, stream);
    if (!*link) {
        ebb_lane *made = calloc(1, sizeof *made);
        if (!made)
            return ebb_fail_host_memory();
        made->nothing = ebb_block_empty(stream, cache->memory);
        for (int role = 0; role < EBB_HEAPS; role++) {
            made->heaps[role].lane = made;
            made->heaps[role].stock = &cache->stock;
        }
        *link = made;
    }
    *lane = *link;
    return EBB_OK;
}

static bool follows(const ebb_lane *follower, const ebb_lane *leader) {
    return ebb_streams_share_domain(follower->nothing.stream, leader->nothing.stream) &&
           ebb_stream_follow(follower->nothing.stream, leader->nothing.stream) == EBB_OK;
}

static void move(ebb_segment *segment, ebb_heap *heap) {
    ebb_heap_remove(segment);
    ebb_block_hand_over(&segment->block, heap->lane->nothing.stream);
    ebb_heap_add(heap, segment);
}

static ebb_segment *smallest_idle(const ebb_heap *heap, size_t size) {
    ebb_segment *best = NULL;
    for (ebb_segment *each = heap->segments; each; each = each->next)
        if (each->taken == 0 && each->block.size >= size &&
            (!best || each->block.size < best->block.size))
            best = each;
    return best;
}

bool ebb_lane_adopt(ebb_cache *cache, ebb_lane *lane, ebb_heap_role role, size_t size,
                    bool from_any) {
    for (ebb_lane *other = cache->home; other; other = from_any ? other->next : NULL) {
        ebb_segment *idle = other != lane ? smallest_idle(&other->heaps[role], size) : NULL;
        if (idle && follows(lane, other)) {
            move(idle, &lane->heaps[role]);
            return true;
        }
    }
    return false;
}

static void forget(ebb_cache *cache, ebb_segment *segment, size_t size) {
    cache->held_bytes -= size;
    ebb_heap_remove(segment);
    free(segment);
}

ebb_status ebb_segment_release(ebb_cache *cache, ebb_segment *segment) {
    size_t size = segment->block.size;
    EBB_TRY(ebb_block_free(&segment->block));
    forget(cache, segment, size);
    return EBB_OK;
}

static void destroy(ebb_cache *cache, ebb_lane **link) {
    ebb_lane *lane = *link;
    for (int role = 0; role < EBB_HEAPS; role++) {
        for (ebb_segment *each = lane->heaps[role].segments, *next; each; each = next) {
            next = each->next;
            if (ebb_segment_release(cache, each) != EBB_OK)
                forget(cache, each, each->block.size);
        }
    }
    ebb_quarantine_destroy(lane->quarantine);
    *link = lane->next;
    free(lane);
}

/* A capture must not wait. */
bool ebb_lane_may_inspect(const ebb_lane *lane) {
    return lane->quarantine && ebb_stream_check_live(lane->nothing.stream) == EBB_OK;
}

static void flush(ebb_lane *lane) {
    if (ebb_lane_may_inspect(lane))
        ebb_quarantine_flush(lane->quarantine);
}

ebb_status ebb_lane_close(ebb_cache *cache, const ebb_stream *stream) {
    ebb_lane **link = link_to(cache, stream);
    ebb_lane *lane = *link;
    if (!lane)
        return EBB_OK;
    if (follows(cache->home, lane))
        for (int role = 0; role < EBB_HEAPS; role++)
            while (lane->heaps[role].segments)
                move(lane->heaps[role].segments, &cache->home->heaps[role]);
    flush(lane);
    ebb_status damage = ebb_quarantine_report(lane->quarantine);
    destroy(cache, link);
    return damage;
}

void ebb_lanes_flush(ebb_cache *cache) {
    for (ebb_lane *lane = cache->home; lane; lane = lane->next)
        flush(lane);
}

ebb_status ebb_lanes_report(ebb_cache *cache) {
    for (ebb_lane *lane = cache->home; lane; lane = lane->next)
        EBB_TRY(ebb_quarantine_report(lane->quarantine));
    return EBB_OK;
}

void ebb_lanes_destroy(ebb_cache *cache) {
    while (cache->home)
        destroy(cache, &cache->home);
}
