/* Describing the program's own memory as an array, once that is known to be safe. */
#include "array/wrap.h"

#include "base/error.h"

#include <inttypes.h>

/* Gives the axes along which there is more than one element, from the smallest stride up. */
static int sort_long_axes(const ebb_array *array, int axes[EBB_MAX_RANK]) {
    int count = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->dims[axis] <= 1)
            continue;
        int place = count++;
        for (; place > 0 && array->strides[axes[place - 1]] > array->strides[axis]; place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

/* Allows the strides that views can have, since operations and drivers are ready for no others. */
static ebb_status check_strides(const ebb_array *array) {
    const int64_t most = (int64_t)ebb_internal_max_count(ebb_internal_size(array->dtype));
    int axes[EBB_MAX_RANK];
    int64_t reach = 1; /* The elements from the first to the last, along the axes so far. */
    for (int i = 0, count = sort_long_axes(array, axes); i < count; i++) {
        const int64_t stride = array->strides[axes[i]];
        if (stride < 0)
            return ebb_fail(EBB_ERROR_UNSUPPORTED,
                            "axis %d has the negative stride %" PRId64
                            ". Wrap it from its other end, or copy it first",
                            axes[i], stride);
        if (stride > 0 && stride < reach)
            return ebb_fail(EBB_ERROR_UNSUPPORTED,
                            "axis %d has the stride %" PRId64
                            ", but the axes with smaller ones span %" PRId64
                            " elements, so its steps would run into each other",
                            axes[i], stride, reach);
        if (stride > (most - reach) / (array->dims[axes[i]] - 1))
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "the stride %" PRId64 " of axis %d spans more than any memory can hold",
                            stride, axes[i]);
        reach += stride * (array->dims[axes[i]] - 1);
    }
    return EBB_OK;
}

/* A stride that is never used may be anything, so the row-major one stays in its place. */
static ebb_status take_strides(ebb_array *array, const int64_t *strides) {
    if (!strides || ebb_array_is_empty(array))
        return EBB_OK;
    for (int axis = 0; axis < array->rank; axis++)
        if (array->dims[axis] > 1)
            array->strides[axis] = strides[axis];
    return check_strides(array);
}

/* Operations on bits rely on the unused bits of the last word being 0. */
static ebb_status check_bits(const ebb_array *array) {
    if (array->dtype != EBB_BIT || (ebb_is_contiguous(*array) && ebb_unused_bits(array) == 0))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_UNSUPPORTED,
                    "bits can be wrapped only as whole words of 64, in row-major order");
}

static ebb_status wrap(ebb_array *array, const ebb_wrap_request *asked) {
    ebb_stream *stream = asked->stream;
    size_t bytes;
    EBB_TRY(ebb_stream_check(stream));
    EBB_TRY(ebb_array_lay_out(array, &bytes, asked->dtype, asked->rank, asked->dims));
    EBB_TRY(ebb_place_check((ebb_place){stream->device, asked->memory}));
    EBB_TRY(ebb_check_supported(stream->device, asked->dtype));
    if (!ebb_internal_may_hold(asked->pointee, asked->dtype))
        return ebb_refuse_pointee(asked->pointee, asked->dtype);
    EBB_TRY(take_strides(array, asked->strides));
    EBB_TRY(check_bits(array));

    ebb_block *block;
    size_t offset = asked->offset;
    EBB_TRY(ebb_wrapping_find(stream, asked->memory, asked->buffer, &offset,
                              ebb_array_extent(array), &block));
    size_t alignment = ebb_internal_alignment(asked->dtype);
    if (bytes > 0 && ebb_block_align(block, offset, alignment) != offset)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it is misaligned for %s, which must start at a multiple of %zu bytes%s",
                        ebb_dtype_text(asked->dtype).chars, alignment,
                        asked->offset ? ". The offset counts bytes, not elements" : "");
    ebb_array_place(array, block, offset);
    array->internal_lifetime = &stream->wrapping.lifetime;
    array->internal_generation = ebb_lifetime_read(array->internal_lifetime) |
                                 (asked->pointee.is_const ? EBB_INTERNAL_READ_ONLY : 0);
    return EBB_OK;
}

ebb_status ebb_array_wrap(ebb_array *array, const ebb_wrap_request *asked, const char *site) {
    ebb_status status = wrap(array, asked);
    if (status == EBB_OK)
        return EBB_OK;
    *array = (ebb_array){0};
    ebb_prefix_error(site, "cannot wrap %s on %s",
                     ebb_shape_text(asked->dtype, asked->rank, asked->dims).chars,
                     asked->stream ? asked->stream->device->name : "a stream");
    return status;
}

static ebb_array wrap_or_raise(const ebb_wrap_request *asked, const char *site) {
    ebb_array array;
    if (ebb_array_wrap(&array, asked, site) != EBB_OK)
        ebb_raise();
    return array;
}

ebb_array ebb_internal_wrap_on(ebb_stream *stream, ebb_memory memory, const void *buffer,
                               ebb_internal_pointee pointee, size_t offset, ebb_dtype dtype,
                               int rank, const int64_t *dims, const int64_t *strides,
                               const char *site) {
    return wrap_or_raise(
        &(ebb_wrap_request){stream, memory, buffer, offset, dtype, rank, dims, strides, pointee},
        site);
}

ebb_array ebb_internal_wrap_slowly(const void *pointer, ebb_internal_pointee pointee,
                                   ebb_dtype dtype, int rank, const int64_t *dims,
                                   const char *site) {
    return wrap_or_raise(&(ebb_wrap_request){ebb_local_stream("cpu"), EBB_MEMORY_DEVICE, pointer, 0,
                                             dtype, rank, dims, NULL, pointee},
                         site);
}

/* The parentheses keep the macros of the same names away. */

ebb_array(ebb_wrap_on)(ebb_stream *stream, ebb_memory memory, const void *buffer, size_t offset,
                       ebb_dtype dtype, int rank, const int64_t *dims, const int64_t *strides) {
    return ebb_internal_wrap_on(stream, memory, buffer, (ebb_internal_pointee){0}, offset, dtype,
                                rank, dims, strides, NULL);
}

ebb_array(ebb_wrap_nd)(const void *pointer, ebb_dtype dtype, int rank, const int64_t *dims) {
    return ebb_internal_wrap(pointer, (ebb_internal_pointee){0}, dtype, rank, dims, NULL);
}
