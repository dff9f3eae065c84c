/* A stream's scratch block, which is kept between operations and reused in stream order. */
#ifndef EBB_DEVICE_WORKSPACE_H
#define EBB_DEVICE_WORKSPACE_H

#include "device/block.h"

typedef struct ebb_workspace {
    ebb_block block;
    double last_used;
    struct ebb_workspace *inner; /* For work that runs while this one is taken. May be NULL. */
} ebb_workspace;

/* With its inner one. */
static inline size_t ebb_workspace_bytes(const ebb_workspace *workspace) {
    return workspace->block.size + (workspace->inner ? workspace->inner->block.size : 0);
}

/* Takes the workspace, grown to that size. Another thread that comes meanwhile gets a new one. */
ebb_status ebb_workspace_take(ebb_stream *stream, size_t size, ebb_workspace **out);

/* For work that only gains speed from one. NULL, with no failure, if it cannot be had. */
ebb_workspace *ebb_workspace_take_if_possible(ebb_stream *stream, size_t size);

void ebb_workspace_put_back(ebb_workspace *workspace);

/* The same, around work that may take a workspace too, and then finds one that is kept as well. */
ebb_status ebb_workspace_take_outer(ebb_stream *stream, size_t size, ebb_workspace **out);
void ebb_workspace_put_back_outer(ebb_workspace *workspace);

/* Lets others take the workspace, whose offered_workspace_bytes have risen by `more`. It is defined
 * in allocator/workspaces.c. A call by name, unlike a hook, makes a static link include that file.
 */
void ebb_workspace_offer(ebb_stream *stream, size_t more);

/* Frees the stream's workspace if it has gone unused for that long, unless a pool on the stream is
 * frozen. */
ebb_status ebb_workspace_trim(ebb_stream *stream, double unused_seconds);

/* The same however lately it was used, but without the program's knowledge. Gives the bytes freed.
 */
size_t ebb_workspace_expire(ebb_stream *stream);

/* Gives a workspace back to its stream. If another thread gave one back first, this one is freed.
 */
void ebb_workspace_shelve(ebb_workspace *workspace);

/* For a stream that is ending. */
void ebb_workspace_destroy(ebb_stream *stream);

#endif
