/* The memory that CUDA graphs use.
 *
 * A graph keeps the addresses of the work that it captured, and may be replayed at any time. So it
 * *holds* those bytes until the driver says that it and all its instances are gone. Held bytes are
 * neither released nor given to an array outside that graph's capture.
 *
 * A capture is known by a number, which is 0 for none. Any thread may make these calls. */
#ifndef EBB_DEVICE_GRAPHS_H
#define EBB_DEVICE_GRAPHS_H

#include "device/stream.h"

extern atomic_size_t ebb_live_graph_count;

/* Moves on whenever a graph ends. */
extern _Atomic uint64_t ebb_ended_graph_count;

static inline bool ebb_graphs_may_hold(const ebb_block *block) {
    return ebb_live_graph_count > 0 && block->stream->device->backend->find_capture;
}

/* Only a stream whose handle the program has can be captured, so no other asks the driver. Fails
 * if work on this stream would ruin another stream's capture. */
ebb_status ebb_stream_find_capture(ebb_stream *stream, uint64_t *capture);

/* Makes the graph that the stream is capturing hold those bytes of a block. */
ebb_status ebb_graph_hold(ebb_stream *stream, uint64_t capture, const ebb_block *block,
                          size_t offset, size_t bytes);

/* For an address that the program gets, and may pass to a kernel of its own: the same, if the
 * block's stream is capturing. */
ebb_status ebb_graph_hold_for_program(const ebb_block *block, size_t offset, size_t bytes);

/* These two look at all graphs but that of the given capture. */

/* How many of those bytes of the block are held, counted once for each graph. */
size_t ebb_graphs_held_bytes(const ebb_block *block, size_t offset, size_t bytes, uint64_t except);

/* The first aligned offset, from the given one on, at which that many bytes are not held. It may
 * lie past the block's end. */
size_t ebb_graphs_skip(const ebb_block *block, size_t offset, size_t bytes, uint64_t except);

static inline bool ebb_graphs_hold(const ebb_block *block, size_t offset, size_t bytes) {
    return ebb_graphs_may_hold(block) && ebb_graphs_held_bytes(block, offset, bytes, 0) > 0;
}

#endif
