/* Waiting for a stream. Blocks need this, and a stream that ends needs blocks. */
#include "device/fault_record.h"
#include "device/graphs.h"
#include "device/postponed.h"
#include "device/stream.h"
#include "os/sizes.h"

#include <string.h>

/* Work on this many bytes takes far longer than the wait adds. */
#define MOST_DEFERRED_BYTES (256 * EBB_MIB)

/* What a stream's queued commands may take: 4,096 of them, at about 1 KiB on PoCL. */
#define BYTES_OF_A_QUEUE (4 * EBB_MIB)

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

/* The copy is queued before the wait, so that reading the record needs no wait of its own. */
static ebb_status finish_and_read(ebb_stream *stream, ebb_fault_record *record) {
    const ebb_backend *backend = stream->device->backend;
    const ebb_block *block = &record->block;
    uint32_t words[EBB_FAULT_WORDS] = {0};
    const ebb_transfer download = {{.host = (char *)words, .pitch = sizeof words},
                                   {.block = block, .pitch = sizeof words},
                                   sizeof words,
                                   1};
    const ebb_status queued = block->host ? EBB_OK : backend->copy(&stream->queue, &download);
    const ebb_status finished = backend->finish(&stream->queue);
    if (finished != EBB_OK) /* The copy must not outlive `words`. */
        backend->finish(&stream->queue);
    if (finished != EBB_OK || queued != EBB_OK) {
        record->is_due = true;
        return finished != EBB_OK ? finished : queued;
    }
    if (block->host)
        memcpy(words, block->host, sizeof words);
    if (words[0] == 0)
        return EBB_OK;
    record->describe(stream, words);
    ebb_stream_stick_unreturned(stream);
    return ebb_fault_record_clear(record);
}

ebb_status ebb_stream_finish(ebb_stream *stream) {
    if (ebb_stream_is_host(stream))
        return EBB_OK;
    EBB_TRY(ebb_stream_check_live(stream));
    const uint64_t wait = ++stream->waits;
    const ebb_backend *backend = stream->device->backend;
    stream->deferred_bytes = 0;
    ebb_fault_record *record = stream->fault_record;
    const bool is_due = record && (atomic_exchange(&record->is_due, false) || record->is_in_graph);
    EBB_TRY(is_due ? finish_and_read(stream, record) : backend->finish(&stream->queue));
    ebb_postponed_note_wait(stream, wait);
    if (backend->collect_failure && backend->collect_failure(&stream->queue) != EBB_OK)
        ebb_stream_stick_unreturned(stream);
    return EBB_OK;
}

ebb_status ebb_stream_bound_releases(ebb_stream *stream) {
    return stream->deferred_bytes < MOST_DEFERRED_BYTES ? EBB_OK : ebb_stream_finish(stream);
}

/* Streams that have ended cannot be waited for. A device takes work roughly in turn, so this one
 * stands for them. */
void ebb_stream_bound_endings(ebb_stream *stream) {
    static _Atomic uint64_t left_behind;
    if (!ebb_device_has(stream->device, EBB_TRAIT_DEFERS_RELEASE) ||
        !ebb_device_is_reachable(stream->device))
        return;
    if (atomic_fetch_add(&left_behind, BYTES_OF_A_QUEUE + stream->deferred_bytes) <
        MOST_DEFERRED_BYTES)
        return;
    left_behind = 0;
    ebb_stream_finish(stream);
}
