/* Waiting for a stream. Blocks need this, and a stream that ends needs blocks. */
#include "device/graphs.h"
#include "device/postponed.h"
#include "device/stream.h"

ebb_status ebb_stream_check_live(ebb_stream *stream) {
    EBB_TRY(ebb_device_check_reachable(stream->device));
    uint64_t capture;
    EBB_TRY(ebb_stream_find_capture(stream, &capture));
    if (capture)
        return ebb_fail(
            EBB_ERROR_STATE,
            "the stream is capturing a graph, which cannot allocate, wait, or copy from the host "
            "or another stream. Warm the pool up, and move data, before the capture");
    return EBB_OK;
}

ebb_status ebb_stream_finish(ebb_stream *stream) {
    if (ebb_stream_is_host(stream))
        return EBB_OK;
    EBB_TRY(ebb_stream_check_live(stream));
    const uint64_t wait = ++stream->waits;
    const ebb_backend *backend = stream->device->backend;
    EBB_TRY(backend->finish(&stream->queue));
    ebb_postponed_note_wait(stream, wait);
    if (backend->collect_failure && backend->collect_failure(&stream->queue) != EBB_OK)
        ebb_stream_stick(stream);
    return EBB_OK;
}
