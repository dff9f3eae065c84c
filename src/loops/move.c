#include "loops/move.h"

#include "array/fill.h"
#include "loops/device.h"
#include "loops/words.h"

#include "loops/arithmetic.h"

#include <string.h>

/* On the CPU, rows from this many bytes on go to memset, which knows the processor. */
#define LONG_ROW 2048

static bool suits_driver(const ebb_stream *stream, const ebb_iterator *iterator) {
    const size_t row_bytes = iterator->dims[0] * ebb_element_size(iterator->cursors[0].array);
    const size_t most_bytes = stream->device->facts.most_driver_bytes;
    if (!ebb_has_solid_rows(iterator))
        return false;
    if (ebb_stream_is_host(stream))
        return iterator->rank <= 1 || row_bytes >= LONG_ROW;
    return iterator->rank <= 1 && (most_bytes == 0 || row_bytes <= most_bytes);
}

static ebb_status run(ebb_formula *formula, ebb_stream *stream, ebb_iterator *iterator,
                      const void *value, bool *done) {
    const ebb_work work = {formula, stream, &(ebb_number){.value = value}, .is_uncounted = true};
    ebb_count_in_words(iterator, ebb_internal_size(formula->parameters[0].dtype));
    *done = ebb_stream_is_host(stream);
    if (*done)
        return ebb_map_over(&work, iterator);
    return iterator->rank <= EBB_MAX_RANK ? ebb_try_map_on_device(&work, iterator, done) : EBB_OK;
}

static ebb_status fill_long_elements(ebb_stream *stream, ebb_iterator *iterator,
                                     const void *element, size_t size, bool *done) {
    long_element whole = {.size = (int32_t)size};
    if (ebb_stream_is_host(stream) || size > sizeof whole.bytes)
        return EBB_OK;
    memcpy(whole.bytes, element, size);
    return run(ebb_long_fill, stream, iterator, &whole, done);
}

ebb_status ebb_fill_by_formula(const ebb_array *array, const void *element, bool *done) {
    ebb_stream *stream = ebb_array_stream_of(array);
    const size_t size = ebb_element_size(array), period = ebb_period_of(element, size);
    ebb_cursor cursor;
    ebb_iterator iterator;
    ebb_iterator_start(&iterator, &cursor, &array, 1);
    const bool is_one_call = period <= stream->device->facts.widest_fill &&
                             (period & (period - 1)) == 0 && period <= ebb_array_alignment(array);
    if (is_one_call && suits_driver(stream, &iterator))
        return EBB_OK;
    if (ebb_word_size(array) != size)
        return fill_long_elements(stream, &iterator, element, size, done);
    return run(ebb_fills[__builtin_ctzll(size)], stream, &iterator, element, done);
}

ebb_status ebb_copy_by_formula(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                               bool *done) {
    ebb_cursor cursors[2];
    ebb_iterator iterator;
    ebb_iterator_start(&iterator, cursors, (const ebb_array *[]){to, from}, 2);
    if (!ebb_stream_is_host(stream) &&
        (ebb_array_stream_of(from)->device != stream->device || suits_driver(stream, &iterator)))
        return EBB_OK;
    const size_t word = ebb_smaller(ebb_word_size(to), ebb_word_size(from));
    return run(ebb_copies[__builtin_ctzll(word)], stream, &iterator, NULL, done);
}
