/* The failure that sticks to a stream. It is rare, so one global lock serves all streams.
 *
 * A program may read its results by a pointer, and never wait. So a failure that no wait has
 * returned is printed when its last stream ends, or else when the process does. */
#include "base/error.h"
#include "device/stream.h"
#include "os/thread.h"

#include <stdlib.h>

/* A failure is shared with every stream that data was copied to from the failed stream. Clearing
 * it on one stream clears it on all, or two streams could pass it back and forth for ever. */
typedef struct ebb_failure {
    struct ebb_failure *next; /* In the list of all. */
    unsigned fork_depth;      /* Of the process that met it. */
    size_t streams;
    bool cleared;
    ebb_status status;
    char message[EBB_MESSAGE_SIZE];
} failure;

/* A failure must stick even when there is no memory to describe it. */
static failure undescribed = {.status = EBB_ERROR_MEMORY, .message = "the host was out of memory"};

/* These two, and the static functions that take no lock, need EBB_LOCK_LISTS. */
static failure *failures;
static bool prints_at_exit;

static void print_if_unseen(failure *stuck) {
    if (!stuck->cleared && stuck->fork_depth == ebb_fork_depth())
        fprintf(stderr,
                "ebbpool: an operation failed, and no wait returned its failure "
                "(ebb_stream_clear_error forgets one that was handled): %s\n",
                stuck->message);
}

static void destroy(failure *unused) {
    failure **slot = &failures;
    while (*slot != unused)
        slot = &(*slot)->next;
    *slot = unused->next;
    print_if_unseen(unused);
    free(unused);
}

static void set_failure(ebb_stream *stream, failure *fresh) {
    failure *old = stream->failure;
    if (fresh)
        fresh->streams++;
    stream->failure = fresh;
    if (old && --old->streams == 0 && old != &undescribed)
        destroy(old);
}

static failure *pending(ebb_stream *stream) {
    failure *stuck = stream->failure;
    return stuck && !stuck->cleared ? stuck : NULL;
}

static void print_all_unseen(void) {
    ebb_lock(EBB_LOCK_LISTS);
    for (failure *each = failures; each; each = each->next)
        print_if_unseen(each);
    ebb_unlock(EBB_LOCK_LISTS);
}

static failure *describe_latest(void) {
    failure *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return &undescribed;
    *fresh = (failure){failures, ebb_fork_depth(), .status = ebb_last_status()};
    snprintf(fresh->message, sizeof fresh->message, "%s", ebb_last_error());
    prints_at_exit = prints_at_exit || ebb_at_process_exit(print_all_unseen);
    return failures = fresh;
}

void ebb_stream_stick_unreturned(ebb_stream *stream) {
    ebb_lock(EBB_LOCK_LISTS);
    static bool has_stray;
    if (!stream && !has_stray)
        has_stray = describe_latest() != &undescribed;
    else if (stream && !pending(stream))
        set_failure(stream, describe_latest());
    ebb_unlock(EBB_LOCK_LISTS);
}

static atomic_bool returned_failures_stick = true;

void ebb_set_failures_stick(bool sticks) {
    returned_failures_stick = sticks;
}

void ebb_stream_stick(ebb_stream *stream) {
    if (returned_failures_stick)
        ebb_stream_stick_unreturned(stream);
}

void ebb_stream_inherit_failure(ebb_stream *to, ebb_stream *from) {
    if (!from->failure)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    if (!pending(to))
        set_failure(to, pending(from));
    ebb_unlock(EBB_LOCK_LISTS);
}

/* Takes the failure off the stream. With a `copy` to fill in, also clears it on all streams. */
static void take(ebb_stream *stream, failure *copy) {
    ebb_lock(EBB_LOCK_LISTS);
    failure *stuck = pending(stream);
    if (stuck && copy) {
        *copy = *stuck;
        stuck->cleared = stuck != &undescribed;
    }
    set_failure(stream, NULL);
    ebb_unlock(EBB_LOCK_LISTS);
}

ebb_status ebb_stream_surface(ebb_stream *stream) {
    if (!stream->failure)
        return EBB_OK;
    failure taken = {.status = EBB_OK};
    take(stream, &taken);
    if (taken.status == EBB_OK)
        return EBB_OK;
    return ebb_fail(
        taken.status,
        "an earlier operation failed (ebb_stream_clear_error forgets one that was handled): %s",
        taken.message);
}

void ebb_stream_clear_error(ebb_stream *stream) {
    if (stream && stream->failure)
        take(stream, &(failure){.status = EBB_OK});
}

void ebb_stream_drop_failure(ebb_stream *stream) {
    take(stream, NULL);
}
