#include "copy/by_kernel.h"

#include "array/fill.h"
#include "base/error.h"
#include "builtin/dense.h"
#include "builtin/direct.h"
#include "builtin/slabs.h"
#include "builtin/vectors.h"
#include "kernel/compiled.h"

#include "copy/kernels.h"

#include <string.h>

/* On the CPU, rows from this many bytes on go to memcpy and memset, which know the processor. */
#define LONG_ROW 2048

/* From this many elements on, our loop keeps up with memcpy, and can use threads besides. */
#define HUGE_COPY (1 << 18)

typedef ebb_internal_kernel *kernel_getter(void);

/* By the logarithm of the word's size. */
#define FOR_EACH_WORD(name)                                                               \
    {                                                                                     \
        ebb_internal_kernel_##name##_uint8_t, ebb_internal_kernel_##name##_uint16_t,      \
            ebb_internal_kernel_##name##_uint32_t, ebb_internal_kernel_##name##_uint64_t, \
            ebb_internal_kernel_##name##_widest_word                                      \
    }
static kernel_getter *const fills[] = FOR_EACH_WORD(fill);
static kernel_getter *const copies[] = FOR_EACH_WORD(copy);
static kernel_getter *const transposes[] = FOR_EACH_WORD(transpose);

/* The widest that makes up the array's elements, and is aligned. */
static size_t word_for(const ebb_array *array) {
    const size_t size = ebb_internal_size(array->dtype);
    const size_t word = ebb_smaller(size & -size, sizeof(widest_word));
    const size_t alignment = ebb_array_alignment(array);
    return alignment >= _Alignof(widest_word) ? word : ebb_smaller(word, alignment);
}

/* Whether the innermost axis has no gaps in any array. */
static bool has_solid_rows(const ebb_slabs *slabs, size_t element_size) {
    for (int i = 0; i < slabs->count && slabs->axes.rank > 0; i++)
        if (slabs->axes.axes[0].pitches[i] != element_size)
            return false;
    return true;
}

/* Makes the innermost axis count words. False if that takes an axis more than a view can have. */
static bool count_in_words(ebb_slabs *slabs, size_t element_size, size_t word) {
    ebb_axes *axes = &slabs->axes;
    ebb_axis words = {element_size >> __builtin_ctzll(word), {word, word}, 0};
    if (words.count == 1)
        return true;
    if (axes->rank > 0 && has_solid_rows(slabs, element_size))
        words.count *= ebb_axes_remove(axes, 0).count;
    if (axes->rank == EBB_MAX_RANK)
        return false;
    ebb_axes_insert(axes, 0, words);
    return true;
}

static bool suits_driver(const ebb_slabs *slabs, size_t element_size) {
    const ebb_axes *axes = &slabs->axes;
    const size_t row_bytes = element_size * (axes->rank > 0 ? axes->axes[0].count : 1);
    if (!has_solid_rows(slabs, element_size))
        return false;
    if (ebb_stream_is_host(slabs->stream))
        return axes->rank <= 1 || row_bytes >= LONG_ROW;
    const size_t most_bytes = slabs->stream->device->facts.most_driver_bytes;
    return axes->rank <= 1 && (most_bytes == 0 || row_bytes <= most_bytes);
}

/* A failure to get the kernel is none of the fill's or the copy's, so it leaves no trace. */
__attribute__((noinline)) static ebb_status
compile_if_possible(ebb_internal_kernel *kernel, bool is_deep, ebb_stream *stream, bool *is_ready) {
    const ebb_function *functions;
    ebb_saved_error earlier = ebb_save_error();
    ebb_status status = ebb_find_functions(kernel, is_deep, stream, &functions);
    if (status == EBB_ERROR_MEMORY || status == EBB_ERROR_DEVICE || status == EBB_ERROR_DEVICE_LOST)
        return status;
    *is_ready = status == EBB_OK;
    if (!*is_ready && status != EBB_ERROR_STATE) /* That status is a capture, which will end. */
        stream->lacks_compiler = true;
    ebb_restore_error(&earlier);
    return EBB_OK;
}

static ebb_status prepare(ebb_internal_kernel *kernel, const ebb_slabs *slabs, bool *is_ready) {
    ebb_stream *stream = slabs->stream;
    const bool is_deep = ebb_is_deep_view(&slabs->views[0]);
    *is_ready = ebb_stream_is_host(stream) || ebb_compiled_functions(kernel, is_deep, stream);
    if (*is_ready || stream->lacks_compiler)
        return EBB_OK;
    EBB_TRY(ebb_device_check_reachable(stream->device));
    return compile_if_possible(kernel, is_deep, stream, is_ready);
}

static ebb_status run(ebb_slabs *slabs, ebb_internal_kernel *kernel, const void *value,
                      bool *done) {
    EBB_TRY(prepare(kernel, slabs, done));
    if (!*done)
        return EBB_OK;
    return ebb_slabs_run(slabs, (ebb_job){.kernel = kernel, .is_uncounted = true},
                         (const void *[]){value, NULL});
}

static ebb_status fill_long_elements(ebb_slabs *slabs, const void *element, size_t size,
                                     bool *done) {
    long_element whole = {.size = (int32_t)size};
    if (ebb_stream_is_host(slabs->stream) || size > sizeof whole.bytes ||
        !count_in_words(slabs, size, 1))
        return EBB_OK;
    memcpy(whole.bytes, element, size);
    ebb_slabs_cut_for_device(slabs, 1);
    return run(slabs, ebb_internal_kernel_fill_bytes(), &whole, done);
}

ebb_status ebb_fill_by_kernel(const ebb_array *array, const void *element, bool *done) {
    ebb_stream *stream = ebb_array_stream_of(array);
    const size_t size = ebb_internal_size(array->dtype);
    const size_t period = ebb_period_of(element, size);
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, &array, 1);
    const bool is_one_call = period <= stream->device->facts.widest_fill &&
                             (period & (period - 1)) == 0 && period <= ebb_array_alignment(array);
    if (is_one_call && suits_driver(&slabs, size))
        return EBB_OK;
    if (word_for(array) != size)
        return fill_long_elements(&slabs, element, size, done);
    ebb_slabs_cut_for_device(&slabs, 0);
    ebb_slabs_try_packs(&slabs, size);
    return run(&slabs, fills[__builtin_ctzll(size)](), element, done);
}

/* The axis along which the source's elements lie closest, if tiles across it and the target's
 * innermost axis would pay. Else 0. */
static int axis_to_tile(const ebb_slabs *slabs) {
    const ebb_axes *axes = &slabs->axes;
    int closest = 0;
    for (int i = 1; i < axes->rank; i++)
        if (axes->axes[i].pitches[1] > 0 &&
            axes->axes[i].pitches[1] < axes->axes[closest].pitches[1])
            closest = i;
    return closest > 0 && axes->axes[0].count >= TILE && axes->axes[closest].count >= TILE &&
                   slabs->stream->device->facts.max_group_items >= (size_t)TILE * TILE
               ? closest
               : 0;
}

static ebb_status copy_in_tiles(ebb_slabs *slabs, int across, size_t word, bool *done) {
    ebb_axes_move(&slabs->axes, across, 1);
    ebb_slabs_cut_for_device(slabs, word);
    ebb_array_exchange_axes(&slabs->views[1], 4, 5);
    for (int axis = 1; axis < 3; axis++)
        slabs->range.end[axis] = (slabs->range.end[axis] - 1) / TILE + 1;
    return run(slabs, transposes[__builtin_ctzll(word)](), NULL, done);
}

static bool is_on_device_of(const ebb_stream *stream, const ebb_array *array) {
    return !array->internal_block || ebb_array_stream_of(array)->device == stream->device;
}

ebb_status ebb_copy_by_kernel(ebb_stream *stream, const ebb_array *to, const ebb_array *from,
                              bool *done) {
    const size_t size = ebb_internal_size(to->dtype);
    const size_t word = ebb_smaller(word_for(to), word_for(from));
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, (const ebb_array *[]){to, from}, 2);
    const bool is_huge =
        ebb_stream_is_host(stream) && word >= sizeof(uint64_t) && ebb_array_length(to) >= HUGE_COPY;
    if (!is_on_device_of(stream, from) || (suits_driver(&slabs, size) && !is_huge) ||
        !count_in_words(&slabs, size, word))
        return EBB_OK;
    const int across = axis_to_tile(&slabs);
    if (across > 0)
        return copy_in_tiles(&slabs, across, word, done);
    ebb_slabs_cut_for_device(&slabs, word);
    return run(&slabs, copies[__builtin_ctzll(word)](), NULL, done);
}

/* The kernel is known here, so its form needs no table. */
#define DEFINE_DENSE_FILL(bits)                                                                    \
    void ebb_fill_dense_##bits(void *data, int64_t length, uint##bits##_t word) {                  \
        ebb_dense_form form;                                                                       \
        const ebb_internal_box range = ebb_internal_box_1(length);                                 \
        __asm__("" : "=m"(form)); /* The loop copies the rest too, but uses none of it. */         \
        ebb_dense_bind(&form, 0, data);                                                            \
        memcpy((char *)&form + offsetof(ebb_internal_parameters_fill_uint##bits##_t, word), &word, \
               sizeof word);                                                                       \
        ebb_internal_unit_loop_fill_uint##bits##_t(&form, &range);                                 \
    }

DEFINE_DENSE_FILL(32)
DEFINE_DENSE_FILL(64)
