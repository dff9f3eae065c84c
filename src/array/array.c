#include "array/array.h"

#include "base/error.h"

#include <inttypes.h>

_Atomic(ebb_history_finder *) ebb_find_array_history;

ebb_status ebb_refuse_shape(ebb_dtype dtype, int rank, const int64_t *dims) {
    if (ebb_dtype_size(dtype) == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%" PRId64
                        " is not an element type. Pass EBB_F64 or the like, or ebb_dtype_opaque of "
                        "a size that is a multiple of a power-of-two alignment",
                        (int64_t)dtype);
    if (rank < 0 || rank > EBB_MAX_RANK)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the rank is %d, and must be from 0 to %d", rank,
                        EBB_MAX_RANK);
    if (rank > 0 && !dims)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the dims are NULL");
    for (int axis = 0; axis < rank; axis++)
        if (dims[axis] < 0)
            return ebb_fail(EBB_ERROR_ARGUMENT, "the dim of axis %d is negative", axis);
    return ebb_fail(EBB_ERROR_ARGUMENT, "the dims multiply to more than any memory can hold");
}

ebb_status ebb_check_supported(const ebb_device *device, ebb_dtype dtype) {
    if (ebb_is_supported(device, dtype))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_UNSUPPORTED, "%s. Use %s, or choose with ebb_device_supports",
                    device->facts.lack_of_f64,
                    dtype == EBB_F64 ? "f32" : "c64, which is made of f32");
}

bool ebb_device_supports(const char *device, ebb_dtype dtype) {
    ebb_place place;
    ebb_array scalar;
    size_t bytes;
    return ebb_find_place(device, &place) == EBB_OK &&
           ebb_array_lay_out(&scalar, &bytes, dtype, 0, NULL) == EBB_OK &&
           ebb_check_supported(place.device, dtype) == EBB_OK;
}

ebb_array ebb_array_packed_like(const ebb_array *model, void *data, size_t *bytes) {
    ebb_array array;
    ebb_array_lay_out(&array, bytes, model->dtype, model->rank, model->dims);
    array.data = data;
    return array;
}

ebb_array ebb_bytes_in(ebb_block *block, size_t offset, size_t count) {
    ebb_array bytes = {.dtype = EBB_U8, .dims = {(int64_t)count}, .strides = {1}, .rank = 1};
    ebb_array_place(&bytes, block, offset);
    return bytes;
}

static void exchange(int64_t *values, int first, int second) {
    int64_t kept = values[first];
    values[first] = values[second];
    values[second] = kept;
}

void ebb_array_exchange_axes(ebb_array *array, int first, int second) {
    exchange(array->dims, first, second);
    exchange(array->strides, first, second);
}

size_t ebb_array_alignment(const ebb_array *array) {
    size_t bits =
        array->data ? (uintptr_t)array->data
                    : array->internal_offset | ebb_array_stream_of(array)->device->facts.alignment;
    return bits & -bits;
}

const char *ebb_why_read_only(const ebb_array *array) {
    if (array->internal_generation & EBB_INTERNAL_READ_ONLY)
        return "wrapped from a pointer to const, or from a tensor to read";
    for (int axis = 0; axis < array->rank; axis++)
        if (array->strides[axis] == 0 && array->dims[axis] > 1)
            return "a broadcast view";
    return NULL;
}

bool ebb_is_writable(ebb_array array) {
    return ebb_array_lives(&array) && !ebb_why_read_only(&array);
}

ebb_status ebb_array_check_writable(const ebb_array *array) {
    EBB_TRY(ebb_array_check(array));
    const char *reason = ebb_why_read_only(array);
    return reason ? ebb_fail(EBB_ERROR_ARGUMENT, "it is %s, which can only be read", reason)
                  : EBB_OK;
}

ebb_array ebb_array_storage(const ebb_array *array) {
    ebb_array storage = *array;
    if (array->dtype == EBB_BIT) {
        storage.dtype = EBB_U64;
        storage.rank = 1;
        storage.dims[0] = (int64_t)(((uint64_t)ebb_length(*array) + 63) / 64);
        storage.strides[0] = 1;
    }
    return storage;
}

bool ebb_is_alive(ebb_array array) {
    return ebb_array_lives(&array);
}

uint64_t ebb_unused_bits(const ebb_array *bits) {
    int64_t used = ebb_length(*bits) % 64;
    return used ? UINT64_MAX << used : 0;
}

size_t ebb_array_extent(const ebb_array *array) {
    if (array->dtype == EBB_BIT)
        return (size_t)ebb_array_storage(array).dims[0] * sizeof(uint64_t);
    int64_t elements = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->dims[axis] == 0)
            return 0;
        elements += (array->dims[axis] - 1) * array->strides[axis];
    }
    return (size_t)elements * ebb_internal_size(array->dtype);
}

bool ebb_have_same_dims(const ebb_array *a, const ebb_array *b) {
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[axis])
            return false;
    return a->rank == b->rank;
}

bool ebb_have_same_strides(const ebb_array *a, const ebb_array *b) {
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return true;
}

ebb_status ebb_refuse_array(const ebb_array *array) {
    if (!array->internal_lifetime)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the call that should have made it failed, or was never made");
    if (ebb_array_is_wrapped(array))
        return ebb_fail(EBB_ERROR_LIFETIME,
                        "the stream that the array was wrapped on has ended. Wrap it again");
    if (array->internal_generation & EBB_LIFETIME_OWNED)
        return ebb_fail(
            EBB_ERROR_LIFETIME, "the array was destroyed%s",
            array->internal_generation & EBB_LIFETIME_CACHED
                ? ", or its cached block has ended. Create one that must last inside EBB_UNCACHED"
                : "");
    const bool is_scope_open =
        ebb_lifetime_is(array->internal_lifetime, array->internal_generation);
    if (is_scope_open || array->internal_generation & EBB_LIFETIME_LEASED)
        return ebb_fail(EBB_ERROR_LIFETIME, "the array was resized%s. Use what ebb_resize gives%s",
                        is_scope_open ? "" : ", or its scope has closed",
                        is_scope_open ? "" : ", from a scope that lasts long enough");
    ebb_site acquired_at;
    ebb_site released_by;
    ebb_history_finder *find_history = ebb_find_array_history;
    bool is_known = find_history && find_history(array, &acquired_at, &released_by);
    ebb_set_error(EBB_ERROR_LIFETIME, "the array's scope has closed. Acquire it from a scope that "
                                      "lasts long enough, or use ebb_array_create");
    if (is_known)
        ebb_set_error(EBB_ERROR_LIFETIME,
                      "%s. It was acquired at %s, and released by the scope opened at %s",
                      ebb_last_error(), acquired_at.chars, released_by.chars);
    return EBB_ERROR_LIFETIME;
}

int64_t ebb_length(ebb_array array) {
    return ebb_array_length(&array);
}

bool ebb_is_contiguous(ebb_array array) {
    int64_t span = 1;
    bool in_order = true;
    for (int axis = array.rank - 1; axis >= 0; axis--) {
        in_order &= array.dims[axis] == 1 || array.strides[axis] == span;
        span *= array.dims[axis];
    }
    return in_order || span == 0;
}

ebb_status ebb_arrays_enter_capture(ebb_stream *stream, const ebb_array *const arrays[],
                                    int count) {
    uint64_t capture;
    EBB_TRY(ebb_stream_find_capture(stream, &capture));
    for (int i = 0; capture && i < count; i++)
        if (arrays[i]->internal_block)
            EBB_TRY(ebb_graph_hold(stream, capture, arrays[i]->internal_block,
                                   arrays[i]->internal_offset, ebb_array_extent(arrays[i])));
    return EBB_OK;
}

ebb_text ebb_shape_text(ebb_dtype dtype, int rank, const int64_t *dims) {
    ebb_text text = ebb_dtype_text(dtype);
    /* A rank that is far too high is more likely garbage than the length of the dims. */
    for (int axis = 0; dims && rank <= EBB_MAX_RANK + 2 && axis < rank; axis++)
        ebb_text_append(&text, "[%" PRId64 "]", dims[axis]);
    return text;
}

ebb_text ebb_array_text(const ebb_array *array) {
    if (!array->internal_lifetime)
        return (ebb_text){"a null array"};
    ebb_text text = ebb_shape_text(array->dtype, array->rank, array->dims);
    if (ebb_is_alive(*array))
        ebb_text_append(&text, " on %s", ebb_place_name(ebb_block_place(array->internal_block)));
    return text;
}

void ebb_array_share_failure(const ebb_array *array, ebb_stream **first) {
    if (!ebb_array_lives(array))
        return;
    if (!*first) {
        *first = ebb_array_stream_of(array);
        ebb_stream_stick(*first);
    }
    ebb_stream_inherit_failure(ebb_array_stream_of(array), *first);
}

ebb_status ebb_array_conclude(ebb_status status, const char *verb, const ebb_array *array) {
    if (status == EBB_OK)
        return EBB_OK;
    ebb_stream *stuck = NULL;
    ebb_prefix_error(NULL, "cannot %s %s", verb, ebb_array_text(array).chars);
    ebb_array_share_failure(array, &stuck);
    ebb_failure_shared(stuck);
    return status;
}

void ebb_array_raise(const char *verb, const ebb_array *array) {
    ebb_prefix_error(NULL, "cannot %s %s", verb, ebb_array_text(array).chars);
    ebb_raise();
}
