/* The failure that sticks to a stream. It is rare, so one global lock serves all streams. */
#include "base/error.h"
#include "device/stream.h"

#include <stdlib.h>

struct ebb_failure {
    ebb_status status;
    char message[EBB_MESSAGE_SIZE];
};

/* A failure must stick even when there is no memory to describe it. */
static struct ebb_failure undescribed = {EBB_ERROR_MEMORY, "the host was out of memory"};

static void discard(struct ebb_failure *failure) {
    if (failure != &undescribed)
        free(failure);
}

/* The caller holds the lock. */
static void stick(ebb_stream *stream, ebb_status status, const char *message) {
    if (stream->failure)
        return;
    struct ebb_failure *failure = malloc(sizeof *failure);
    if (failure) {
        failure->status = status;
        snprintf(failure->message, sizeof failure->message, "%s", message);
    }
    stream->failure = failure ? failure : &undescribed;
}

static struct ebb_failure *take(ebb_stream *stream) {
    if (!stream->failure)
        return NULL;
    ebb_lock(EBB_LOCK_LISTS);
    struct ebb_failure *failure = atomic_exchange(&stream->failure, NULL);
    ebb_unlock(EBB_LOCK_LISTS);
    return failure;
}

void ebb_stream_stick(ebb_stream *stream) {
    ebb_lock(EBB_LOCK_LISTS);
    stick(stream, ebb_last_status(), ebb_last_error());
    ebb_unlock(EBB_LOCK_LISTS);
}

void ebb_stream_inherit_failure(ebb_stream *to, ebb_stream *from) {
    if (!from->failure)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    const struct ebb_failure *failure = from->failure;
    if (failure)
        stick(to, failure->status, failure->message);
    ebb_unlock(EBB_LOCK_LISTS);
}

ebb_status ebb_stream_surface(ebb_stream *stream) {
    struct ebb_failure *failure = take(stream);
    if (!failure)
        return EBB_OK;
    ebb_status status = failure->status;
    ebb_set_error(status,
                  "an earlier operation on %s failed (ebb_stream_clear_error forgets one that was "
                  "handled): %s",
                  stream->device->name, failure->message);
    discard(failure);
    return status;
}

void ebb_stream_clear_error(ebb_stream *stream) {
    if (stream)
        discard(take(stream));
}
