#include "device/graphs.h"

#include "base/error.h"
#include "os/sizes.h"

#include <stdlib.h>
#include <string.h>

/* Addresses, which are unique across the devices that have graphs. */
typedef struct {
    uintptr_t start;
    uintptr_t end;
} range;

typedef struct graph {
    struct graph *next;
    uint64_t capture;
    atomic_bool has_ended;
    range *ranges; /* In order, with gaps between them. */
    size_t count;
    size_t capacity;
} graph;

atomic_size_t ebb_live_graph_count;
_Atomic uint64_t ebb_ended_graph_count;
static graph *graphs; /* Under EBB_LOCK_LISTS, as are their ranges. */

static range range_in(const ebb_block *block, size_t offset, size_t bytes) {
    const uintptr_t start = (uintptr_t)block->handle + offset;
    return (range){start, start + bytes};
}

/* The index of the graph's first range that ends after the address. */
static size_t first_ending_after(const graph *holder, uintptr_t address) {
    size_t low = 0;
    for (size_t high = holder->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (holder->ranges[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static ebb_status make_room(graph *holder) {
    if (holder->count < holder->capacity)
        return EBB_OK;
    const size_t capacity = 2 * holder->capacity + 8;
    range *larger = realloc(holder->ranges, capacity * sizeof *larger);
    if (!larger)
        return ebb_fail_host_memory();
    holder->ranges = larger;
    holder->capacity = capacity;
    return EBB_OK;
}

/* Merges the new range with those that it touches. */
static ebb_status add_range(graph *holder, range added) {
    EBB_TRY(make_room(holder));
    range *ranges = holder->ranges;
    const size_t first = first_ending_after(holder, added.start - 1);
    size_t end = first;
    for (; end < holder->count && ranges[end].start <= added.end; end++)
        added = (range){ebb_smaller(added.start, ranges[end].start),
                        ebb_larger(added.end, ranges[end].end)};
    memmove(&ranges[first + 1], &ranges[end], (holder->count - end) * sizeof *ranges);
    holder->count = first + 1 + holder->count - end;
    ranges[first] = added;
    return EBB_OK;
}

/* The driver calls this on a thread of its own, where nothing may block or call the driver. */
static void note_end(void *ended) {
    ((graph *)ended)->has_ended = true;
    ebb_ended_graph_count++;
    ebb_live_graph_count--;
}

/* Also frees the graphs that have ended. Hold EBB_LOCK_LISTS. */
static graph *find_graph(uint64_t capture) {
    graph **slot = &graphs;
    while (*slot && (*slot)->capture != capture) {
        graph *each = *slot;
        if (!each->has_ended) {
            slot = &each->next;
            continue;
        }
        *slot = each->next;
        free(each->ranges);
        free(each);
    }
    return *slot;
}

/* Two threads may each add a graph for one capture. They then end together. */
static ebb_status add_graph(ebb_stream *stream, uint64_t capture, graph **added) {
    graph *made = calloc(1, sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    made->capture = capture;
    ebb_live_graph_count++;
    ebb_status status = stream->device->backend->watch_graph(&stream->queue, note_end, made);
    ebb_lock(EBB_LOCK_LISTS);
    made->next = graphs;
    *added = graphs = made;
    if (status != EBB_OK) {
        made->capture = 0;
        note_end(made);
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return status;
}

ebb_status ebb_stream_find_capture(ebb_stream *stream, uint64_t *capture) {
    *capture = 0;
    if (!stream->may_capture || !ebb_device_is_reachable(stream->device))
        return EBB_OK;
    return stream->device->backend->find_capture(&stream->queue, capture);
}

ebb_status ebb_graph_hold(ebb_stream *stream, uint64_t capture, const ebb_block *block,
                          size_t offset, size_t bytes) {
    if (capture == 0 || bytes == 0)
        return EBB_OK;
    ebb_lock(EBB_LOCK_LISTS);
    graph *holder = find_graph(capture);
    ebb_unlock(EBB_LOCK_LISTS);
    if (!holder)
        EBB_TRY(add_graph(stream, capture, &holder));
    range used = range_in(block, offset, bytes);
    used.end = ebb_round_up(used.end, stream->device->facts.alignment); /* With its padding. */
    ebb_lock(EBB_LOCK_LISTS);
    ebb_status status = add_range(holder, used);
    ebb_unlock(EBB_LOCK_LISTS);
    return status;
}

/* A stream that cannot take work now is in no capture, and giving out an address queues none. */
ebb_status ebb_graph_hold_for_program(const ebb_block *block, size_t offset, size_t bytes) {
    uint64_t capture;
    ebb_status status = ebb_stream_find_capture(block->stream, &capture);
    if (status != EBB_OK)
        return status == EBB_ERROR_STATE ? EBB_OK : status;
    return ebb_graph_hold(block->stream, capture, block, offset, bytes);
}

typedef struct {
    size_t bytes;
    uintptr_t end; /* Of the last range that overlaps. */
} overlap;

static overlap find_overlap(range asked, uint64_t except) {
    overlap found = {0, 0};
    ebb_lock(EBB_LOCK_LISTS);
    for (const graph *each = graphs; each; each = each->next) {
        if (each->has_ended || each->capture == except)
            continue;
        for (size_t i = first_ending_after(each, asked.start);
             i < each->count && each->ranges[i].start < asked.end; i++) {
            const range held = each->ranges[i];
            found.bytes += ebb_smaller(held.end, asked.end) - ebb_larger(held.start, asked.start);
            found.end = ebb_larger(found.end, held.end);
        }
    }
    ebb_unlock(EBB_LOCK_LISTS);
    return found;
}

size_t ebb_graphs_held_bytes(const ebb_block *block, size_t offset, size_t bytes, uint64_t except) {
    return find_overlap(range_in(block, offset, bytes), except).bytes;
}

size_t ebb_graphs_skip(const ebb_block *block, size_t offset, size_t bytes, uint64_t except) {
    while (offset < block->size) {
        const overlap found = find_overlap(range_in(block, offset, bytes), except);
        if (found.bytes == 0)
            break;
        offset = ebb_round_up(found.end - (uintptr_t)block->handle,
                              block->stream->device->facts.alignment);
    }
    return offset;
}
