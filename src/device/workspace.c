#include "device/workspace.h"

#include "base/error.h"
#include "base/os.h"

#include <stdlib.h>

static void destroy(ebb_workspace *workspace) {
    while (workspace) {
        ebb_workspace *outgrown = workspace->outgrown;
        ebb_block_free(&workspace->block);
        free(workspace);
        workspace = outgrown;
    }
}

static bool try_to_shelve(ebb_workspace *workspace) {
    ebb_workspace *none = NULL;
    return atomic_compare_exchange_strong(&workspace->block.stream->workspace, &none, workspace);
}

/* Gives a workspace back to its stream. If another thread gave one back first, this one is freed,
 * unless a graph needs it: then the other one joins its list of outgrown workspaces. */
static void shelve(ebb_workspace *workspace) {
    if (!workspace->is_captured && !workspace->outgrown) {
        if (workspace->block.size == 0 || !try_to_shelve(workspace))
            destroy(workspace);
        return;
    }
    for (ebb_workspace **end = &workspace->outgrown; !try_to_shelve(workspace);) {
        while (*end)
            end = &(*end)->outgrown;
        *end = atomic_exchange(&workspace->block.stream->workspace, NULL);
    }
}

static ebb_status set_aside(ebb_workspace *workspace) {
    EBB_TRY(ebb_stream_check_live(workspace->block.stream));
    ebb_workspace *kept = malloc(sizeof *kept);
    if (!kept)
        return ebb_fail_host_memory();
    *kept = *workspace;
    *workspace =
        (ebb_workspace){ebb_block_empty(kept->block.stream, EBB_MEMORY_DEVICE), .outgrown = kept};
    return EBB_OK;
}

static ebb_status grow(ebb_workspace *workspace, size_t size) {
    ebb_block *block = &workspace->block;
    if (block->stream->frozen_pools > 0)
        return ebb_fail(EBB_ERROR_STATE, "the stream's workspace would have to grow, and a pool on "
                                         "the stream is frozen. Run this once before freezing it");
    size_t with_slack = ebb_smaller(block->size + block->size / 4, ebb_block_max_size(block));
    EBB_TRY(workspace->is_captured ? set_aside(workspace) : ebb_block_free(block));
    return ebb_block_allocate(block, ebb_larger(size, with_slack));
}

static ebb_status prepare(ebb_workspace *workspace, size_t size) {
    const ebb_stream *stream = workspace->block.stream;
    if (workspace->block.size < size)
        return grow(workspace, size);
    if (workspace->is_captured || !stream->device->backend->is_capturing)
        return EBB_OK;
    return stream->device->backend->is_capturing(&stream->queue, &workspace->is_captured);
}

ebb_status ebb_workspace_take(ebb_stream *stream, size_t size, ebb_workspace **out) {
    ebb_workspace *workspace = atomic_exchange(&stream->workspace, NULL);
    if (!workspace) {
        workspace = malloc(sizeof *workspace);
        if (!workspace)
            return ebb_fail_host_memory();
        *workspace = (ebb_workspace){.block = ebb_block_empty(stream, EBB_MEMORY_DEVICE)};
    }
    ebb_status status = prepare(workspace, size);
    if (status == EBB_OK)
        *out = workspace;
    else
        ebb_workspace_put_back(workspace);
    return status;
}

void ebb_workspace_put_back(ebb_workspace *workspace) {
    workspace->last_used = ebb_os_seconds();
    shelve(workspace);
}

ebb_status ebb_workspace_trim(ebb_stream *stream, double unused_seconds) {
    ebb_workspace *workspace =
        stream->frozen_pools > 0 ? NULL : atomic_exchange(&stream->workspace, NULL);
    if (!workspace)
        return EBB_OK;
    ebb_status status = EBB_OK;
    if (!workspace->is_captured && ebb_os_seconds() - workspace->last_used >= unused_seconds)
        status = ebb_block_free(&workspace->block);
    shelve(workspace);
    return status;
}

void ebb_workspace_destroy(ebb_stream *stream) {
    destroy(stream->workspace);
}
