#include "device/workspace.h"

#include "base/error.h"
#include "base/os.h"

#include <stdlib.h>

/* Of two workspaces, the stream keeps the one that it has. */
static void shelve(ebb_workspace *workspace) {
    ebb_workspace *none = NULL;
    if (workspace->block.size > 0 &&
        atomic_compare_exchange_strong(&workspace->block.stream->workspace, &none, workspace))
        return;
    ebb_block_free(&workspace->block);
    free(workspace);
}

static ebb_status grow(ebb_block *block, size_t size) {
    if (block->stream->frozen_pools > 0)
        return ebb_fail(EBB_ERROR_STATE, "the stream's workspace would have to grow, and a pool on "
                                         "the stream is frozen. Run this once before freezing it");
    size_t with_headroom = ebb_smaller(block->size + block->size / 4, ebb_block_max_size(block));
    EBB_TRY(ebb_block_free(block));
    return ebb_block_allocate(block, ebb_larger(size, with_headroom));
}

ebb_status ebb_workspace_take(ebb_stream *stream, size_t size, ebb_workspace **out) {
    ebb_workspace *workspace = atomic_exchange(&stream->workspace, NULL);
    if (!workspace) {
        workspace = malloc(sizeof *workspace);
        if (!workspace)
            return ebb_fail_host_memory();
        workspace->block = ebb_block_empty(stream, EBB_MEMORY_DEVICE);
    }
    ebb_status status = workspace->block.size < size ? grow(&workspace->block, size) : EBB_OK;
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
    if (ebb_os_seconds() - workspace->last_used >= unused_seconds)
        status = ebb_block_free(&workspace->block);
    shelve(workspace);
    return status;
}

void ebb_workspace_destroy(ebb_stream *stream) {
    ebb_workspace *workspace = stream->workspace;
    if (workspace)
        ebb_block_free(&workspace->block);
    free(workspace);
}
