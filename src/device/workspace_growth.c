/* Taking a workspace, and putting it back. Growing one may reclaim, which in turn trims workspaces.
 */
#include "device/graphs.h"
#include "device/workspace.h"
#include "os/system.h"

#include <stdlib.h>

/* A smaller workspace is not worth offering to others. */
#define LEAST_OFFERED EBB_MIB

/* It does not reclaim, nor wait on a device with graphs, and so suits a capture. */
static ebb_status replace(ebb_block *block, size_t size) {
    ebb_block fresh = ebb_block_empty(block->stream, block->memory);
    EBB_TRY(ebb_block_allocate_for_graph(&fresh, size));
    const bool has_graphs = block->stream->device->backend->find_capture != NULL;
    ebb_status status = has_graphs ? ebb_block_free_later(block) : ebb_block_free(block);
    if (status == EBB_OK)
        *block = fresh;
    else
        ebb_block_release(&fresh);
    return status;
}

/* The program has warmed the stream up, and cannot know that its workspace has expired since. So
 * that comes back even during a capture, or with a pool frozen. */
static bool regain(ebb_block *block, size_t size) {
    const ebb_stream *stream = block->stream;
    const bool could_grow = stream->frozen_pools == 0 && !stream->may_capture;
    return !could_grow && size <= stream->expired_workspace_bytes && replace(block, size) == EBB_OK;
}

static ebb_status grow(ebb_block *block, size_t size) {
    if (regain(block, size))
        return EBB_OK;
    if (block->stream->frozen_pools > 0)
        return ebb_fail(EBB_ERROR_STATE, "the stream's workspace would have to grow, and a pool on "
                                         "the stream is frozen. Run this once before freezing it");
    size_t with_slack = ebb_smaller(block->size + block->size / 4, ebb_block_max_size(block));
    EBB_TRY(ebb_block_free(block));
    return ebb_block_allocate(block, ebb_larger(size, with_slack));
}

static ebb_status prepare(ebb_block *block, size_t size) {
    uint64_t capture;
    if (block->size < size)
        EBB_TRY(grow(block, size));
    EBB_TRY(ebb_stream_find_capture(block->stream, &capture));
    /* A graph may be replayed on another stream at any time, so it keeps its workspace to itself.
     */
    if (ebb_graphs_may_hold(block) && ebb_graphs_held_bytes(block, 0, block->size, capture) > 0)
        EBB_TRY(replace(block, block->size));
    return ebb_graph_hold(block->stream, capture, block, 0, block->size);
}

void ebb_workspace_put_back(ebb_workspace *workspace) {
    ebb_stream *stream = workspace->block.stream;
    const size_t bytes = ebb_workspace_bytes(workspace);
    workspace->last_used = ebb_os_seconds();
    ebb_workspace_shelve(workspace);
    const size_t offered = stream->offered_workspace_bytes;
    if (bytes <= offered || bytes < LEAST_OFFERED || stream->frozen_pools > 0)
        return;
    stream->offered_workspace_bytes = bytes;
    ebb_workspace_offer(stream, bytes - offered);
}

void ebb_workspace_put_back_outer(ebb_workspace *workspace) {
    workspace->inner = atomic_exchange(&workspace->block.stream->workspace, NULL);
    ebb_workspace_put_back(workspace);
}

ebb_status ebb_workspace_take(ebb_stream *stream, size_t size, ebb_workspace **out) {
    if (size > atomic_load_explicit(&stream->workspace_need, memory_order_relaxed))
        stream->workspace_need = size;
    ebb_workspace *workspace = atomic_exchange(&stream->workspace, NULL);
    if (!workspace) {
        workspace = malloc(sizeof *workspace);
        if (!workspace)
            return ebb_fail_host_memory();
        *workspace = (ebb_workspace){.block = ebb_block_empty(stream, EBB_MEMORY_DEVICE)};
    }
    ebb_status status = prepare(&workspace->block, size);
    if (status == EBB_OK)
        *out = workspace;
    else
        ebb_workspace_put_back(workspace);
    return status;
}

ebb_status ebb_workspace_take_outer(ebb_stream *stream, size_t size, ebb_workspace **out) {
    EBB_TRY(ebb_workspace_take(stream, size, out));
    if ((*out)->inner)
        ebb_workspace_put_back((*out)->inner);
    (*out)->inner = NULL;
    return EBB_OK;
}

ebb_workspace *ebb_workspace_take_if_possible(ebb_stream *stream, size_t size) {
    const ebb_saved_error earlier = ebb_save_error();
    ebb_workspace *workspace = NULL;
    if (ebb_workspace_take(stream, size, &workspace) != EBB_OK)
        ebb_restore_error(&earlier);
    return workspace;
}
