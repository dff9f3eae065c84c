#include "device/stream.h"

#include "base/error.h"
#include "base/profiler.h"
#include "device/fault_record.h"
#include "device/graphs.h"
#include "device/postponed.h"
#include "device/staging.h"
#include "device/workspace.h"

#include <ebbpool/wrap.h>

#include <stdlib.h>
#include <string.h>

static EBB_THREAD_LOCAL(ebb_stream *) local_streams;

/* A stream's struct is reused and never freed, since wrapped arrays point into it for ever. A
 * thread's stream on the CPU does not even end, so that the arrays of ebb_wrap outlive the thread:
 * it is *parked*, for a much later thread to take. */
static ebb_spares ended_streams;
static ebb_spares parked_streams;

static void put(ebb_spares *spares, ebb_stream *stream) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_spares_put(spares, &stream->spare, stream);
    ebb_unlock(EBB_LOCK_LISTS);
}

/* A failure must wait for whoever uses the arrays of a parked stream. */
static bool has_no_failure(void *stream, const void *unused) {
    (void)unused;
    return !((ebb_stream *)stream)->failure;
}

static ebb_stream *take(ebb_spares *spares) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_stream *stream = ebb_spares_take(spares, has_no_failure, NULL);
    ebb_unlock(EBB_LOCK_LISTS);
    return stream;
}

static ebb_stream *take_struct(void) {
    ebb_stream *ended = take(&ended_streams);
    return ended ? memset(ended, 0, offsetof(ebb_stream, wrapping.lifetime))
                 : calloc(1, sizeof *ended);
}

static ebb_status open_queue(const ebb_device *device, ebb_queue *queue) {
    EBB_TRY(ebb_device_check_reachable(device));
    queue->device = device->number;
    return device->backend->open_queue(queue);
}

static void expose_to_captures(ebb_stream *stream) {
    stream->may_capture = stream->device->backend->find_capture != NULL;
}

static ebb_status open_stream(const ebb_device *device, ebb_queue queue, ebb_stream **out) {
    ebb_status status = open_queue(device, &queue);
    ebb_stream *stream = status == EBB_OK ? take_struct() : NULL;
    if (!stream) {
        if (status == EBB_OK)
            device->backend->close_queue(&queue);
        status = status == EBB_OK ? ebb_fail_host_memory() : status;
        return ebb_explain(status, "cannot %s a stream on %s", queue.borrowed ? "borrow" : "create",
                           device->name);
    }
    ebb_profiler_look();
    stream->device = device;
    stream->launches.can_be_inline = ebb_stream_is_host(stream) && !ebb_profiler_push;
    stream->queue = queue;
    stream->references = 1;
    ebb_mutex_init(&stream->lock);
    if (queue.borrowed)
        expose_to_captures(stream);
    ebb_wrapping_start(stream);
    *out = stream;
    return EBB_OK;
}

ebb_status ebb_stream_open(const ebb_device *device, ebb_stream **stream) {
    return open_stream(device, (ebb_queue){0}, stream);
}

void ebb_stream_retain(ebb_stream *stream) {
    stream->references++;
}

void ebb_stream_release(ebb_stream *stream) {
    if (--stream->references > 0)
        return;
    const ebb_backend *backend = stream->device->backend;
    ebb_reclaimers_forget(stream);
    ebb_workspace_destroy(stream);
    ebb_staging_destroy(stream);
    ebb_fault_record_destroy(stream);
    if (ebb_postponed_awaits(stream))
        ebb_stream_finish(stream);
    ebb_stream_bound_endings(stream);
    ebb_postponed_note_wait(stream, UINT64_MAX);
    if (ebb_device_is_reachable(stream->device)) {
        if (stream->blas)
            stream->destroy_blas(&stream->queue, stream->blas);
        if (stream->event)
            backend->drop_event(&stream->queue, stream->event);
        backend->close_queue(&stream->queue);
    }
    ebb_stream_drop_failure(stream);
    ebb_wrapping_end(stream);
    ebb_mutex_destroy(&stream->lock);
    stream->launches.can_be_inline = false;
    put(&ended_streams, stream);
}

static void *release(void *stream) {
    ebb_stream_release(stream);
    return NULL;
}

static void leave_local(ebb_stream *stream) {
    if (ebb_stream_is_host(stream) && ebb_has_wrapped(&stream->wrapping, EBB_MEMORY_DEVICE)) {
        ebb_workspace_trim(stream, 0);
        put(&parked_streams, stream);
    } else {
        ebb_device_call_at_thread_exit(stream->device, release, stream);
    }
}

static void release_local(ebb_thread_hook *hook) {
    ebb_stream *stream = (ebb_stream *)((char *)hook - offsetof(ebb_stream, hook));
    EBB_OWN(local_streams) = stream->next; /* Hooks run newest first, so it is the head. */
    leave_local(stream);
}

ebb_stream *ebb_stream_of_thread_if_any(const ebb_device *device) {
    ebb_stream *stream = EBB_OWN(local_streams);
    while (stream && stream->device != device)
        stream = stream->next;
    return stream;
}

static atomic_bool uses_per_thread_streams;

void ebb_internal_use_per_thread_streams(void) {
    uses_per_thread_streams = true;
}

static ebb_status open_local(const ebb_device *device, ebb_stream **stream) {
    void *native = uses_per_thread_streams ? device->backend->per_thread_stream : NULL;
    return open_stream(device, (ebb_queue){.borrowed = native != NULL, .native = native}, stream);
}

ebb_status ebb_stream_of_thread(const ebb_device *device, ebb_stream **stream) {
    *stream = ebb_stream_of_thread_if_any(device);
    if (*stream)
        return EBB_OK;
    *stream = ebb_device_has(device, EBB_TRAIT_HOST) ? take(&parked_streams) : NULL;
    if (!*stream)
        EBB_TRY(open_local(device, stream));
    if (!ebb_at_thread_exit(&(*stream)->hook, release_local)) {
        leave_local(*stream);
        return ebb_fail_host_memory();
    }
    (*stream)->next = EBB_OWN(local_streams);
    EBB_OWN(local_streams) = *stream;
    return EBB_OK;
}

static ebb_internal_wrapping wrapping_of(ebb_stream *stream) {
    return (ebb_internal_wrapping){ebb_wrapping_of_addresses(&stream->wrapping, EBB_MEMORY_DEVICE),
                                   &stream->wrapping.lifetime};
}

ebb_internal_wrapping ebb_internal_cpu_wrapping(void) {
    for (ebb_stream *each = EBB_OWN(local_streams); each; each = each->next)
        if (ebb_stream_is_host(each))
            return wrapping_of(each);
    ebb_stream *made = ebb_local_stream("cpu");
    return made ? wrapping_of(made) : (ebb_internal_wrapping){NULL, NULL};
}

ebb_stream *ebb_local_stream(const char *device) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        ebb_stream_of_thread(place.device, &stream) != EBB_OK)
        return NULL;
    return stream;
}

static ebb_stream *open_for_user(const char *device, ebb_queue queue) {
    ebb_place place;
    ebb_stream *stream;
    if (ebb_find_place(device, &place) != EBB_OK ||
        open_stream(place.device, queue, &stream) != EBB_OK)
        return NULL;
    stream->user_owned = true;
    return stream;
}

ebb_stream *ebb_stream_create(const char *device) {
    return open_for_user(device, (ebb_queue){0});
}

ebb_stream *ebb_stream_borrow(const char *device, void *native) {
    return open_for_user(device, (ebb_queue){.borrowed = true, .native = native});
}

static ebb_status check_stream(const ebb_stream *stream, const char *verb) {
    ebb_status status = ebb_stream_check(stream);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot %s a stream", verb);
}

ebb_status ebb_stream_destroy(ebb_stream *stream) {
    if (!stream)
        return EBB_OK;
    EBB_TRY(check_stream(stream, "destroy"));
    if (!atomic_exchange(&stream->user_owned, false))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "cannot destroy a stream on %s: it belongs to a thread or a pool",
                        stream->device->name);
    ebb_stream_release(stream);
    return EBB_OK;
}

bool ebb_streams_share_domain(const ebb_stream *a, const ebb_stream *b) {
    return a->device->backend == b->device->backend && a->queue.domain == b->queue.domain;
}

/* After this, the host may touch any of the stream's memory that it can address. */
static ebb_status finish_for_host(ebb_stream *stream) {
    EBB_TRY(ebb_stream_finish(stream));
    bool has_managed =
        stream->managed_bytes > 0 || ebb_has_wrapped(&stream->wrapping, EBB_MEMORY_MANAGED);
    bool needs_idle = stream->device->facts.managed_needs_idle && has_managed;
    return needs_idle ? stream->device->backend->finish_devices() : EBB_OK;
}

ebb_status ebb_stream_wait(ebb_stream *stream) {
    EBB_TRY(check_stream(stream, "wait for"));
    ebb_status status = finish_for_host(stream);
    if (status != EBB_OK)
        return ebb_explain(status, "cannot wait for %s", stream->device->name);
    return ebb_stream_surface(stream);
}

/* Uses the event of a stream that is on the leader's device. */
static ebb_status order(ebb_stream *lender, const ebb_queue *follower, const ebb_queue *leader) {
    const ebb_backend *backend = lender->device->backend;
    ebb_mutex_lock(&lender->lock);
    ebb_status status = backend->record(leader, &lender->event);
    if (status == EBB_OK)
        status = backend->await(follower, lender->event);
    ebb_mutex_unlock(&lender->lock);
    return status;
}

ebb_status ebb_stream_follow(ebb_stream *follower, ebb_stream *leader) {
    if (follower == leader || ebb_stream_is_host(leader))
        return EBB_OK;
    EBB_TRY(ebb_stream_check_live(follower));
    EBB_TRY(ebb_stream_check_live(leader));
    return order(leader, &follower->queue, &leader->queue);
}

ebb_status ebb_stream_take_over(ebb_stream *stream, ebb_stream *other) {
    ebb_stream_inherit_failure(stream, other);
    return ebb_stream_follow(stream, other);
}

ebb_status ebb_stream_hand_back(ebb_stream *stream, ebb_stream *other, bool was_written) {
    if (was_written)
        ebb_stream_inherit_failure(other, stream);
    return ebb_stream_follow(other, stream);
}

/* A join during our own capture takes the foreign stream into it. */
static ebb_status check_same_capture(ebb_stream *stream, const ebb_queue *foreign) {
    uint64_t ours;
    uint64_t theirs = 0;
    EBB_TRY(ebb_stream_find_capture(stream, &ours));
    if (stream->device->backend->find_capture)
        EBB_TRY(stream->device->backend->find_capture(foreign, &theirs));
    if (theirs != 0 && theirs != ours)
        return ebb_fail(EBB_ERROR_STATE,
                        "it is capturing a graph, which cannot wait for work outside "
                        "it. Join before the capture, or borrow that stream");
    return EBB_OK;
}

static ebb_status join_queue(ebb_stream *stream, const ebb_queue *foreign) {
    if (foreign->domain != stream->queue.domain)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it belongs to another context. Make it in the context of "
                        "ebb_stream_native, or put the pool on a borrowed stream");
    EBB_TRY(check_same_capture(stream, foreign));
    EBB_TRY(order(stream, foreign, &stream->queue));
    return order(stream, &stream->queue, foreign);
}

ebb_status ebb_stream_join(ebb_stream *stream, void *native) {
    EBB_TRY(check_stream(stream, "join"));
    ebb_queue foreign = {.borrowed = true, .native = native};
    ebb_status status = open_queue(stream->device, &foreign);
    if (status == EBB_OK) {
        status = join_queue(stream, &foreign);
        stream->device->backend->close_queue(&foreign);
    }
    if (status == EBB_OK)
        return EBB_OK;
    ebb_prefix_error(NULL, "cannot join a foreign stream on %s", stream->device->name);
    ebb_stream_stick(stream);
    return status;
}

static bool require_stream(const ebb_stream *stream) {
    if (check_stream(stream, "ask about") == EBB_OK)
        return true;
    ebb_raise();
    return false;
}

void *ebb_stream_native(const ebb_stream *stream) {
    if (!require_stream(stream))
        return NULL;
    expose_to_captures((ebb_stream *)stream);
    if (stream->device->backend->expose && ebb_device_is_reachable(stream->device))
        return stream->device->backend->expose(&stream->queue);
    return stream->queue.native;
}

const char *ebb_stream_device(const ebb_stream *stream) {
    return require_stream(stream) ? stream->device->name : NULL;
}

uint64_t ebb_stream_stat(const ebb_stream *stream, ebb_stat stat) {
    if (!require_stream(stream))
        return 0;
    switch (stat) {
    case EBB_STAT_HELD:
        return stream->held_bytes;
    case EBB_STAT_ALLOCATIONS:
        return stream->allocations;
    case EBB_STAT_WAITS:
        return stream->waits;
    case EBB_STAT_LAUNCHES:
        return __atomic_load_n(&stream->launches.count, __ATOMIC_RELAXED);
    case EBB_STAT_COPIES:
        return stream->copies;
    default:
        ebb_set_error(EBB_ERROR_ARGUMENT,
                      "a stream has no statistic %d. Only pools and caches have EBB_STAT_USED and "
                      "EBB_STAT_PEAK",
                      (int)stat);
        ebb_raise();
        return 0;
    }
}
