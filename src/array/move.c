#include "array/move.h"

#include "array/transfer.h"
#include "base/error.h"
#include "device/staging.h"
#include "device/workspace.h"

#include <stdlib.h>

bool ebb_array_is_on_host(const ebb_array *array) {
    return !array->internal_block || ebb_stream_is_host(ebb_array_stream_of(array));
}

static ebb_status queue_all(const ebb_backend *backend, const ebb_queue *queue, const ebb_array *to,
                            const ebb_array *from) {
    ebb_transfers transfers;
    ebb_transfers_start(&transfers, to, from, backend->traits & EBB_TRAIT_HOST);
    do
        EBB_TRY(ebb_queue_transfer(backend, queue, &transfers.current));
    while (ebb_transfers_next(&transfers));
    return EBB_OK;
}

static ebb_status queue_on(ebb_stream *stream, const ebb_array *to, const ebb_array *from) {
    EBB_TRY(ebb_arrays_enter_capture(stream, (const ebb_array *[]){to, from}, 2));
    return queue_all(stream->device->backend, &stream->queue, to, from);
}

/* A device's back end must not take a CPU block for one of its own. */
static ebb_array as_plain_memory(const ebb_array *array) {
    ebb_array plain = *array;
    plain.internal_block = NULL;
    return plain;
}

/* Even after a failure, part of the work may be queued, and must not outlive the host's memory. */
static ebb_status queue_and_finish(ebb_stream *stream, const ebb_array *to, const ebb_array *from) {
    if (ebb_device_has(stream->device, EBB_TRAIT_SHARES_MEMORY)) {
        EBB_TRY(ebb_stream_finish(stream));
        return queue_all(ebb_backends[0], NULL, to, from);
    }
    ebb_status queued = queue_on(stream, to, from);
    ebb_status finished = ebb_stream_finish(stream);
    if (finished != EBB_OK) /* The driver may have failed before it began to wait. */
        ebb_stream_finish(stream);
    return finished != EBB_OK ? finished : queued;
}

static ebb_status stage_under_lock(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                                   ebb_array *staged, size_t bytes) {
    ebb_slot slot;
    EBB_TRY(ebb_staging_take(stream, bytes, &slot));
    staged->data = slot.host;
    staged->internal_block = slot.block;
    staged->internal_offset = slot.offset;
    EBB_TRY(queue_all(ebb_backends[0], NULL, staged, from));
    return queue_on(stream, to, staged);
}

static ebb_status stage(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                        ebb_array *staged, size_t bytes) {
    ebb_mutex_lock(&stream->lock);
    ebb_status status = stage_under_lock(stream, to, from, staged, bytes);
    ebb_mutex_unlock(&stream->lock);
    return status;
}

static ebb_status upload(const ebb_array *to, const ebb_array *from) {
    ebb_stream *stream = ebb_array_stream_of(to);
    ebb_array source = as_plain_memory(from);
    EBB_TRY(ebb_stream_check_live(stream));
    size_t bytes;
    ebb_array staged = ebb_array_packed_like(to, NULL, &bytes);
    if (bytes > EBB_MAX_STAGED)
        return queue_and_finish(stream, to, &source);
    ebb_status status = stage(stream, to, &source, &staged, bytes);
    if (status != EBB_ERROR_MEMORY)
        return status;
    ebb_reclaim(stream);
    return stage(stream, to, &source, &staged, bytes);
}

static ebb_status download(const ebb_array *to, const ebb_array *from) {
    ebb_stream *stream = ebb_array_stream_of(from);
    ebb_array target = as_plain_memory(to);
    EBB_TRY(ebb_stream_check_live(stream));
    return queue_and_finish(stream, &target, from);
}

static ebb_status move_apart(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                             ebb_shortcut *shortcut) {
    bool done = false;
    EBB_TRY(shortcut(stream, to, from, &done));
    return done ? EBB_OK : queue_on(stream, to, from);
}

static ebb_status move_through_workspace(ebb_stream *stream, const ebb_array *to,
                                         const ebb_array *from, ebb_shortcut *shortcut) {
    size_t bytes;
    ebb_array stop = ebb_array_packed_like(to, NULL, &bytes);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(stream, bytes, &workspace));
    ebb_array_place(&stop, &workspace->block, 0);
    ebb_status status = move_apart(stream, &stop, from, shortcut);
    if (status == EBB_OK)
        status = move_apart(stream, to, &stop, shortcut);
    ebb_workspace_put_back(workspace);
    return status;
}

/* Downloads to a buffer on the host, and uploads from there. The download waits, which costs far
 * more than malloc, so the buffer is not kept for the next call. */
static ebb_status move_through_host(const ebb_array *to, const ebb_array *from) {
    size_t bytes;
    ebb_array stop = ebb_array_packed_like(to, NULL, &bytes);
    stop.data = malloc(bytes);
    if (!stop.data)
        return ebb_fail_host_memory();
    ebb_status status = download(&stop, from);
    if (status == EBB_OK)
        status = upload(to, &stop);
    free(stop.data);
    return status;
}

static ebb_status move_on(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                          ebb_shortcut *shortcut) {
    if (ebb_array_position(to).buffer != ebb_array_position(from).buffer)
        return move_apart(stream, to, from, shortcut);
    uintptr_t to_start = ebb_array_position(to).start;
    uintptr_t from_start = ebb_array_position(from).start;
    bool same_strides = ebb_have_same_strides(to, from);
    if (same_strides && to_start == from_start)
        return EBB_OK;
    bool may_overlap = to_start < from_start + ebb_array_extent(from) &&
                       from_start < to_start + ebb_array_extent(to);
    bool done = false;
    if (!may_overlap || !ebb_arrays_overlap(to, from))
        EBB_TRY(shortcut(stream, to, from, &done));
    if (done)
        return EBB_OK;
    if (may_overlap ||
        (!same_strides && ebb_device_has(stream->device, EBB_TRAIT_ONE_PITCH_PER_BLOCK)))
        return move_through_workspace(stream, to, from, shortcut);
    return queue_on(stream, to, from);
}

/* The source's stream waits for the copy in turn, as it may reuse that memory next. */
static ebb_status move_within_domain(const ebb_array *to, const ebb_array *from,
                                     ebb_shortcut *shortcut) {
    ebb_stream *stream = ebb_array_stream_of(to);
    ebb_stream *source = ebb_array_stream_of(from);
    EBB_TRY(ebb_device_check_reachable(stream->device));
    EBB_TRY(ebb_stream_follow(stream, source));
    ebb_status moved = move_on(stream, to, from, shortcut);
    ebb_status ordered = ebb_stream_follow(source, stream);
    return ordered != EBB_OK ? ordered : moved;
}

static void count_copy(const ebb_array *to, const ebb_array *from) {
    ebb_stream *target = to->internal_block ? ebb_array_stream_of(to) : NULL;
    ebb_stream *source = from->internal_block ? ebb_array_stream_of(from) : NULL;
    if (target)
        target->copies++;
    if (source && source != target)
        source->copies++;
}

static ebb_status no_shortcut(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                              bool *done) {
    (void)stream, (void)to, (void)from;
    *done = false;
    return EBB_OK;
}

/* Beyond this many calls of the driver, a launch that packs a view costs less. */
#define FEW_TRANSFERS 8

/* The most that is packed at once, so that a huge view needs no workspace of its own size. */
#define MOST_PACKED_BYTES (64 * EBB_MIB)

static bool takes_many_transfers(const ebb_array *to, const ebb_array *from) {
    ebb_transfers transfers;
    ebb_transfers_start(&transfers, to, from, false);
    return ebb_iterator_length(&transfers.outer, 0) > FEW_TRANSFERS;
}

static ebb_status route(const ebb_array *to, const ebb_array *from, ebb_shortcut *shortcut);

static ebb_status move_by_halves(const ebb_array *to, const ebb_array *from,
                                 ebb_shortcut *shortcut) {
    int axis = 0;
    while (to->dims[axis] == 1)
        axis++;
    const int64_t half = to->dims[axis] / 2;
    ebb_array parts[] = {*to, *from};
    parts[0].dims[axis] = parts[1].dims[axis] = half;
    EBB_TRY(route(&parts[0], &parts[1], shortcut));
    for (ebb_array *part = parts; part < parts + 2; part++) {
        part->dims[axis] = to->dims[axis] - half;
        ebb_array_advance(part, (size_t)(half * part->strides[axis]) * ebb_element_size(part));
    }
    return route(&parts[0], &parts[1], shortcut);
}

static ebb_status cross_as_they_lie(const ebb_array *to, const ebb_array *from) {
    return ebb_array_is_on_host(to) ? download(to, from) : upload(to, from);
}

static ebb_status move_by_stop(const ebb_array *to, const ebb_array *stop, const ebb_array *from,
                               ebb_shortcut *shortcut) {
    EBB_TRY(route(stop, from, shortcut));
    return route(to, stop, shortcut);
}

/* Packs each side that needs it: the device's in the workspace, and the host's in a buffer that is
 * not kept, as in move_through_host. A small upload is packed on the host anyway, as it is staged.
 */
static ebb_status cross(const ebb_array *to, const ebb_array *from, ebb_shortcut *shortcut) {
    const bool is_download = ebb_array_is_on_host(to);
    const ebb_array *on_device = is_download ? from : to;
    ebb_stream *stream = ebb_array_stream_of(on_device);
    size_t bytes;
    ebb_array stop = ebb_array_packed_like(to, NULL, &bytes);
    const ebb_array *on_host = is_download ? to : bytes > EBB_MAX_STAGED ? from : &stop;
    if (shortcut == no_shortcut || ebb_device_has(stream->device, EBB_TRAIT_SHARES_MEMORY) ||
        !takes_many_transfers(on_device, on_host))
        return cross_as_they_lie(to, from);
    EBB_TRY(ebb_stream_check_live(stream));
    if (bytes > MOST_PACKED_BYTES)
        return move_by_halves(to, from, shortcut);

    if (!ebb_have_same_strides(on_host, &stop)) {
        stop.data = malloc(bytes);
        const ebb_status status =
            stop.data ? move_by_stop(to, &stop, from, shortcut) : cross_as_they_lie(to, from);
        free(stop.data);
        return status;
    }
    ebb_workspace *workspace = ebb_workspace_take_if_possible(stream, bytes);
    if (!workspace)
        return cross_as_they_lie(to, from);
    ebb_array_place(&stop, &workspace->block, 0);
    const ebb_status status = move_by_stop(to, &stop, from, shortcut);
    ebb_workspace_put_back(workspace);
    return status;
}

static ebb_status route(const ebb_array *to, const ebb_array *from, ebb_shortcut *shortcut) {
    if (ebb_array_is_on_host(to) && ebb_array_is_on_host(from))
        return move_on(ebb_array_stream_of(to->internal_block ? to : from), to, from, shortcut);
    if (ebb_array_is_on_host(to) || ebb_array_is_on_host(from))
        return cross(to, from, shortcut);
    if (ebb_streams_share_domain(ebb_array_stream_of(to), ebb_array_stream_of(from)))
        return move_within_domain(to, from, shortcut);
    return move_through_host(to, from);
}

ebb_status ebb_move_with(const ebb_array *to, const ebb_array *from, ebb_shortcut *shortcut) {
    if (ebb_array_is_empty(to))
        return EBB_OK;
    count_copy(to, from);
    return route(to, from, shortcut);
}

ebb_status ebb_move(const ebb_array *to, const ebb_array *from) {
    return ebb_move_with(to, from, no_shortcut);
}

ebb_status ebb_move_uncounted(const ebb_array *to, const ebb_array *from) {
    return ebb_array_is_empty(to) ? EBB_OK : route(to, from, no_shortcut);
}
