/* Giving idle workspaces back. A stream's workspace is a holder of its own (see holder.h), since
 * the stream may have no pool or cache, or only ones that hold little. Its idle period is the
 * environment's. */
#include "allocator/holder.h"
#include "allocator/trim.h"
#include "base/error.h"
#include "device/workspace.h"

#include <stdlib.h>

/* A workspace goes back if a whole period has asked for under a quarter of it. It may have grown by
 * a quarter too much, and have an inner one as large. */
#define OVERSIZE_FACTOR 4

typedef struct ebb_workspace_holder {
    ebb_holder holder; /* First, so that a pointer to it is one to the whole. */
    ebb_core core;     /* Only for its policy, its stream and its held bytes. */
    ebb_per_stream on_stream;
    atomic_uint
        locker; /* 1 + the fork depth at which it was locked, so that a child finds it free. */
} workspace_holder;

ebb_status ebb_core_trim_workspaces(ebb_core *core, double unused_seconds) {
    const ebb_stream *own = ebb_core_stream(core);
    for (const ebb_per_stream *each = core->home; each; each = each->next)
        EBB_TRY(ebb_workspace_trim(each->empty_block.stream, unused_seconds));
    /* Such an allocator has no list of the streams that it served. An array is on its thread's
     * stream unless the program chose another, so the caller's stream is the likely one. */
    ebb_stream *callers = core->kind->serves_all_host_streams && ebb_stream_is_host(own)
                              ? ebb_stream_of_thread_if_any(own->device)
                              : NULL;
    return callers ? ebb_workspace_trim(callers, unused_seconds) : EBB_OK;
}

static bool try_lock(ebb_holder *holder) {
    const unsigned mark = 1 + ebb_fork_depth();
    return atomic_exchange(&((workspace_holder *)holder)->locker, mark) != mark;
}

static void lock(ebb_holder *holder) {
    while (!try_lock(holder))
        ebb_nap();
}

static void unlock(ebb_holder *holder) {
    ((workspace_holder *)holder)->locker = 0;
}

static size_t idle_bytes(ebb_holder *holder) {
    return holder->core->budget.held_bytes;
}

/* If the workspace is in use, it stays, and is offered anew as it is put back. */
static size_t release(ebb_holder *holder, size_t bytes) {
    ebb_stream *stream = ebb_core_stream(holder->core);
    if (bytes == 0)
        return 0;
    stream->offered_workspace_bytes = 0;
    holder->core->budget.held_bytes = 0;
    return ebb_workspace_expire(stream);
}

static size_t read_need(ebb_holder *holder) {
    return atomic_exchange(&ebb_core_stream(holder->core)->workspace_need, 0);
}

static size_t release_unneeded(ebb_holder *holder, size_t need) {
    const bool is_oversized = need == 0 || need < idle_bytes(holder) / OVERSIZE_FACTOR;
    return is_oversized ? release(holder, SIZE_MAX) : 0;
}

static void forget(ebb_stream *stream) {
    workspace_holder *own = stream->workspace_holder;
    if (!own)
        return;
    lock(&own->holder);
    ebb_holder_leave(&own->holder);
    free(own);
}

/* Gives it locked. NULL if it cannot be made, or another thread has just made one. */
static workspace_holder *make_holder(ebb_stream *stream) {
    static const ebb_holder_kind kind = {try_lock, unlock,    idle_bytes,
                                         release,  read_need, release_unneeded};
    static ebb_reclaimer reclaimer = {.forget = forget};
    ebb_add_reclaimer(&reclaimer);
    workspace_holder *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->on_stream.empty_block = ebb_block_empty(stream, EBB_MEMORY_DEVICE);
    made->core.home = &made->on_stream;
    lock(&made->holder);
    const ebb_saved_error callers = ebb_save_error();
    workspace_holder *none = NULL;
    if (ebb_policy_start(&made->core.policy, stream, EBB_MEMORY_DEVICE) != EBB_OK ||
        !atomic_compare_exchange_strong(&stream->workspace_holder, &none, made)) {
        ebb_restore_error(&callers);
        free(made);
        return NULL;
    }
    ebb_holder_join(&made->holder, &kind, &made->core);
    return made;
}

void ebb_workspace_offer(ebb_stream *stream, size_t more) {
    workspace_holder *own = stream->workspace_holder;
    if (own)
        lock(&own->holder);
    else if (!(own = make_holder(stream)))
        return;
    ebb_holder_note_growth(&own->holder, more);
    own->core.budget.held_bytes = stream->offered_workspace_bytes;
    ebb_holder_set_offer(&own->holder, own->core.budget.held_bytes);
    unlock(&own->holder);
    ebb_watch_idle_memory();
}
