#include "array/fill.h"

#include "array/move.h"
#include "array/transfer.h"
#include "base/error.h"
#include "os/sizes.h"

#include <assert.h>
#include <string.h>

size_t ebb_period_of(const void *element, size_t size) {
    for (size_t period = 1; period <= EBB_MAX_PATTERN && period < size; period *= 2)
        if (size % period == 0 &&
            memcmp(element, (const char *)element + period, size - period) == 0)
            return period;
    return size;
}

/* Spreads the first of some evenly spaced pieces over the rest, doubling at each step. */
static ebb_status spread(ebb_stream *stream, ebb_endpoint first, size_t width, size_t count) {
    for (size_t done = 1; done < count; done *= 2) {
        ebb_transfer step = {first, first, width, ebb_smaller(done, count - done)};
        step.to.offset += done * first.pitch;
        if (first.pitch == width)
            step = (ebb_transfer){step.to, step.from, width * step.rows, 1};
        EBB_TRY(ebb_queue_transfer(stream->device->backend, &stream->queue, &step));
    }
    return EBB_OK;
}

static ebb_status fill_row(ebb_block *block, size_t offset, size_t width, const void *pattern,
                           size_t period) {
    ebb_stream *stream = block->stream;
    assert(period > 0 && width % period == 0);
    if (period <= EBB_MAX_PATTERN && (period & (period - 1)) == 0 && offset % period == 0)
        return stream->device->backend->fill(&stream->queue, block, offset, width, pattern, period);
    ebb_array source = {.data = (void *)pattern, .dtype = ebb_dtype_opaque(period, 1)};
    ebb_array first = source;
    ebb_array_place(&first, block, offset);
    EBB_TRY(ebb_move(&first, &source));
    return spread(stream, (ebb_endpoint){.block = block, .offset = offset, .pitch = period}, period,
                  width / period);
}

static ebb_status fill_pattern(const ebb_array *array, const void *pattern, size_t period) {
    ebb_stream *stream = ebb_array_stream_of(array);
    if (ebb_length(*array) == 0)
        return EBB_OK;
    EBB_TRY(ebb_device_check_reachable(stream->device));
    EBB_TRY(ebb_arrays_enter_capture(stream, &array, 1));
    ebb_transfers transfers;
    ebb_transfers_start(&transfers, array, array, ebb_stream_is_host(stream));
    do {
        const ebb_transfer *rows = &transfers.current;
        EBB_TRY(fill_row(array->internal_block, rows->to.offset, rows->width, pattern, period));
        EBB_TRY(spread(stream, rows->to, rows->width, rows->rows));
    } while (ebb_transfers_next(&transfers));
    return EBB_OK;
}

ebb_status ebb_array_set_last_word(const ebb_array *bits, uint64_t word) {
    uint64_t unused = ebb_unused_bits(bits);
    if (unused == 0)
        return EBB_OK;
    ebb_array words = ebb_array_storage(bits);
    ebb_array_advance(&words, (size_t)(words.dims[0] - 1) * sizeof word);
    words.dims[0] = 1;
    word &= ~unused;
    return fill_pattern(&words, &word, sizeof word);
}

static ebb_status fill_bytes(const ebb_array *array, unsigned char byte) {
    ebb_array storage = ebb_array_storage(array);
    EBB_TRY(fill_pattern(&storage, &byte, 1));
    return array->dtype == EBB_BIT && byte ? ebb_array_set_last_word(array, UINT64_MAX) : EBB_OK;
}

ebb_status ebb_array_fill_element(const ebb_array *array, const void *element) {
    if (array->dtype == EBB_BIT)
        return fill_bytes(array, *(const unsigned char *)element ? 0xff : 0);
    return fill_pattern(array, element, ebb_period_of(element, ebb_dtype_size(array->dtype)));
}

ebb_status ebb_array_fill_number(const ebb_array *array, double value) {
    if (value == 0 && ebb_dtype_kind(array->dtype) == EBB_INTERNAL_OPAQUE)
        return fill_bytes(array, 0);
    ebb_element element;
    EBB_TRY(ebb_element_from_double(array->dtype, value, &element));
    return ebb_array_fill_element(array, &element);
}

static ebb_status queue_poison(const ebb_array *array) {
    ebb_element poison = ebb_element_poison(array->dtype);
    if (ebb_dtype_kind(array->dtype) == EBB_INTERNAL_OPAQUE)
        return fill_bytes(array, poison.bytes[0]);
    return ebb_array_fill_element(array, &poison);
}

/* The program does not know that poison is queued, so it may write from the host without a wait.
 * During a capture there can be no wait, and each replay would poison the host's data again. */
ebb_status ebb_array_poison(const ebb_array *array) {
    ebb_stream *stream = ebb_array_stream_of(array);
    bool races_with_host = array->data && !ebb_stream_is_host(stream);
    if (!races_with_host)
        return queue_poison(array);
    ebb_status status = ebb_stream_check_live(stream);
    if (status != EBB_OK)
        return status == EBB_ERROR_STATE ? EBB_OK : status;
    EBB_TRY(queue_poison(array));
    return ebb_stream_finish(stream);
}
