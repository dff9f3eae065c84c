/* Streams: ownership, waiting, ordering, and the failure that sticks until the next wait. */
#ifndef EBB_DEVICE_STREAM_H
#define EBB_DEVICE_STREAM_H

#include "base/error.h"
#include "base/spares.h"
#include "device/wrapping.h"
#include "os/thread.h"

#include <stdatomic.h>

struct ebb_stream {
    ebb_internal_launches launches;
    ebb_thread_hook hook; /* Of a local stream. */
    ebb_stream *next;     /* Among its thread's local streams. */
    ebb_spare spare;      /* While it has ended, or is parked. */

    const ebb_device *device;
    ebb_queue queue;
    atomic_size_t references;
    atomic_bool user_owned;
    atomic_bool may_capture;    /* The device has graphs, and the program has the native handle. */
    atomic_bool lacks_compiler; /* A fill or a copy has found that, and none asks again. */
    atomic_uint frozen_pools;
    _Atomic uint64_t held_bytes;
    _Atomic uint64_t managed_bytes;  /* A part of held_bytes. */
    _Atomic uint64_t deferred_bytes; /* Released since the last wait, and so maybe not yet free. */
    _Atomic uint64_t allocations;
    _Atomic uint64_t waits;
    _Atomic uint64_t copies;
    _Atomic(struct ebb_failure *) failure;
    _Atomic(struct ebb_fault_record *) fault_record; /* NULL until a kernel needs one. */
    _Atomic(struct ebb_workspace *) workspace;
    atomic_size_t expired_workspace_bytes; /* Of the largest that was freed for lack of use. */
    /* These three are for allocator/workspaces.c. */
    atomic_size_t offered_workspace_bytes;
    atomic_size_t workspace_need; /* The most that was asked for since the timer last looked. */
    _Atomic(struct ebb_workspace_holder *) workspace_holder;

    /* Never taken on the CPU, whose streams must work in a forked child. */
    ebb_mutex lock;
    void *event;
    struct ebb_staging *staging;
    void *blas; /* The vendor's handle, or NULL. */
    void (*destroy_blas)(const ebb_queue *queue, void *blas);

    ebb_wrapping wrapping; /* Last, for the sake of its lifetime. */
};

static inline bool ebb_stream_has_ended(const ebb_stream *stream) {
    return stream->references == 0;
}

/* For a stream that the user passes: fails for NULL, and for one that has ended. */
static inline ebb_status ebb_stream_check(const ebb_stream *stream) {
    if (!stream)
        return ebb_fail_null("the stream");
    if (ebb_stream_has_ended(stream))
        return ebb_fail(EBB_ERROR_LIFETIME, "the stream was destroyed, or its thread has exited");
    return EBB_OK;
}

/* Gives a stream with one reference. */
ebb_status ebb_stream_open(const ebb_device *device, ebb_stream **stream);
void ebb_stream_retain(ebb_stream *stream);
void ebb_stream_release(ebb_stream *stream);

/* Gives this thread's stream on the device. The thread keeps the reference, not the caller. */
ebb_status ebb_stream_of_thread(const ebb_device *device, ebb_stream **stream);

/* This thread's stream on the device, or NULL if the thread has not made one yet. */
ebb_stream *ebb_stream_of_thread_if_any(const ebb_device *device);

static inline bool ebb_stream_is_host(const ebb_stream *stream) {
    return ebb_device_has(stream->device, EBB_TRAIT_HOST);
}

/* Whether each of the two streams can use the other's blocks and events. */
bool ebb_streams_share_domain(const ebb_stream *a, const ebb_stream *b);

/* Fails if the driver may not be called, or a graph is being captured. Call it before anything
 * that waits or allocates, or that a graph could not replay. */
ebb_status ebb_stream_check_live(ebb_stream *stream);

/* Waits for queued work, and leaves a stuck failure where it is. */
ebb_status ebb_stream_finish(ebb_stream *stream);

/* Where a device defers releases, queued work keeps released blocks alive, and also its own stream.
 * So that a host which never waits holds bounded memory, these wait once in a long while. Call the
 * first before releasing blocks, and the second before ending the stream. */
ebb_status ebb_stream_bound_releases(ebb_stream *stream);
void ebb_stream_bound_endings(ebb_stream *stream);

/* Makes later work on one stream wait for what is queued on another in its domain. */
ebb_status ebb_stream_follow(ebb_stream *follower, ebb_stream *leader);

/* Call these before and after queuing work on `stream` that uses an array of `other`. They order
 * the work between the earlier and the later work of `other`. That later work must wait even if the
 * array was only read, since it may reuse the array's memory. */
ebb_status ebb_stream_take_over(ebb_stream *stream, ebb_stream *other);
ebb_status ebb_stream_hand_back(ebb_stream *stream, ebb_stream *other, bool was_written);

/* Keeps this thread's latest failure for the next wait, unless an earlier one is there. NULL is for
 * a call whose arrays are all dead: the first such failure is printed when the process ends. */
void ebb_stream_stick(ebb_stream *stream);

/* The same for a failure that no call returns, whatever ebb_set_failures_stick has said. */
void ebb_stream_stick_unreturned(ebb_stream *stream);

/* Data that is copied between streams takes the source's stuck failure along. */
void ebb_stream_inherit_failure(ebb_stream *to, ebb_stream *from);

/* Returns and clears the stuck failure. */
ebb_status ebb_stream_surface(ebb_stream *stream);

/* For a stream that is ending. Streams that inherited the failure keep it. If none has, and no
 * wait has returned it, it is printed. */
void ebb_stream_drop_failure(ebb_stream *stream);

#endif
