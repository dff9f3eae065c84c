/* Views. Each changes a copy of the descriptor, and touches no memory. */
#include "array/array.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

static ebb_array deliver(ebb_status status, const char *verb, const ebb_array *view) {
    if (status == EBB_OK)
        return *view;
    ebb_array_raise(verb, view);
    return (ebb_array){0};
}

static ebb_status check_strided(const ebb_array *array) {
    EBB_TRY(ebb_array_check(array));
    if (array->dtype == EBB_BIT)
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "bits are packed, and can only be reshaped. Use EBB_BOOL");
    return EBB_OK;
}

ebb_status ebb_refuse_axis(const char *subject, int axis) {
    return ebb_classify(
        EBB_MISTAKE_AXIS,
        ebb_fail(EBB_ERROR_ARGUMENT,
                 "%s has no axis %d. Axes count from 0, or back from -1 for the last", subject,
                 axis));
}

static ebb_status find_axis(const ebb_array *array, int *axis) {
    EBB_TRY(check_strided(array));
    const int given = *axis;
    *axis = ebb_axis_from_start(array, given);
    return *axis < 0 ? ebb_refuse_axis("it", given) : EBB_OK;
}

/* Replaces a -1 by the dim that gives that many elements. Other mistakes are left for the checks of
 * any dims. */
static ebb_status infer_dim(int64_t *dims, int rank, int64_t length) {
    int64_t *unknown = NULL, others = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (dims[axis] == -1 && unknown)
            return ebb_fail(EBB_ERROR_ARGUMENT, "only one dim can be -1");
        if (dims[axis] == -1)
            unknown = &dims[axis];
        else if (dims[axis] < 0 || __builtin_mul_overflow(others, dims[axis], &others))
            return EBB_OK;
    }
    if (!unknown)
        return EBB_OK;
    if (others == 0)
        return ebb_fail(EBB_ERROR_ARGUMENT, "beside a dim of 0, the -1 could be anything");
    if (length % others != 0)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "its %" PRId64 " elements are not a multiple of %" PRId64, length, others);
    *unknown = length / others;
    return EBB_OK;
}

static ebb_status lay_out_anew(const ebb_array *array, ebb_array *shape, int rank,
                               const int64_t *given) {
    int64_t dims[EBB_MAX_RANK];
    size_t bytes;
    if (given && rank > 0 && rank <= EBB_MAX_RANK) {
        given = memcpy(dims, given, (size_t)rank * sizeof *dims);
        EBB_TRY(infer_dim(dims, rank, ebb_length(*array)));
    }
    EBB_TRY(ebb_array_lay_out(shape, &bytes, array->dtype, rank, given));
    if (ebb_length(*shape) != ebb_length(*array))
        return ebb_fail(EBB_ERROR_ARGUMENT, "that is %" PRId64 " elements, not %" PRId64,
                        ebb_length(*shape), ebb_length(*array));
    return EBB_OK;
}

static ebb_status reshape(ebb_array *array, int rank, const int64_t *dims) {
    EBB_TRY(ebb_array_check(array));
    ebb_array shape;
    const ebb_status status = lay_out_anew(array, &shape, rank, dims);
    if (status != EBB_OK)
        return ebb_explain(status, "as %s", ebb_shape_text(array->dtype, rank, dims).chars);
    if (!ebb_is_contiguous(*array))
        return ebb_fail(EBB_ERROR_ARGUMENT, "it is not contiguous. Copy it to ebb_similar first");
    array->rank = rank;
    memcpy(array->dims, shape.dims, sizeof shape.dims);
    memcpy(array->strides, shape.strides, sizeof shape.strides);
    return EBB_OK;
}

ebb_array ebb_reshape_nd(ebb_array array, int rank, const int64_t *dims) {
    return deliver(reshape(&array, rank, dims), "reshape", &array);
}

/* The first axis of the array that cannot take its dim among the last of these, or -1. */
static int axis_against_broadcast(const ebb_array *array, int rank, const int64_t *dims) {
    for (int axis = 0; axis < array->rank; axis++)
        if (array->dims[axis] != 1 && array->dims[axis] != dims[rank - array->rank + axis])
            return axis;
    return -1;
}

static ebb_status check_broadcast(const ebb_array *array, ebb_array *view, int rank,
                                  const int64_t *dims) {
    size_t bytes;
    EBB_TRY(ebb_array_lay_out(view, &bytes, array->dtype, rank, dims));
    if (rank < array->rank)
        return ebb_fail(EBB_ERROR_ARGUMENT, "that has fewer axes");
    int axis = axis_against_broadcast(array, rank, dims);
    if (axis >= 0)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the dim of its axis %d is neither 1 nor %" PRId64
                        ". Its axes are matched with the last ones, so to repeat it along "
                        "those, first add dims of 1 with ebb_reshape",
                        axis, dims[rank - array->rank + axis]);
    return EBB_OK;
}

static ebb_status broadcast(ebb_array *array, int rank, const int64_t *dims) {
    ebb_array view;
    EBB_TRY(check_strided(array));
    ebb_status status = check_broadcast(array, &view, rank, dims);
    if (status != EBB_OK)
        return ebb_explain(status, "to %s", ebb_shape_text(array->dtype, rank, dims).chars);
    for (int axis = 0; axis < rank; axis++) {
        int own = axis - (rank - array->rank);
        bool is_kept = own >= 0 && array->dims[own] == dims[axis];
        view.strides[axis] = is_kept ? array->strides[own] : dims[axis] <= 1;
    }
    array->rank = rank;
    memcpy(array->dims, view.dims, sizeof view.dims);
    memcpy(array->strides, view.strides, sizeof view.strides);
    return EBB_OK;
}

ebb_array ebb_broadcast_nd(ebb_array array, int rank, const int64_t *dims) {
    return deliver(broadcast(&array, rank, dims), "broadcast", &array);
}

static bool have_reversed_dims(const ebb_array *a, const ebb_array *b) {
    for (int axis = 0; a->rank == b->rank && axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[a->rank - 1 - axis])
            return false;
    return a->rank == b->rank;
}

const char *ebb_dims_advice(const ebb_array *output, const ebb_array *input) {
    if (input->dtype != EBB_BIT && input->rank <= output->rank &&
        axis_against_broadcast(input, output->rank, output->dims) < 0)
        return ". Use ebb_broadcast";
    if (have_reversed_dims(output, input) &&
        !(ebb_is_contiguous(*input) && ebb_is_contiguous(*output)))
        return ". Use ebb_transpose";
    bool can_reshape = ebb_is_contiguous(*input) || ebb_is_contiguous(*output);
    return can_reshape && ebb_length(*input) == ebb_length(*output) ? ". Use ebb_reshape" : "";
}

static void set_dim(ebb_array *view, int axis, int64_t dim) {
    if (dim < view->dims[axis])
        view->internal_generation |= EBB_LIFETIME_PART;
    view->dims[axis] = dim;
}

/* An empty view stays where it is, since its start could lie outside the block. */
static void narrow(ebb_array *array, int axis, int64_t start, int64_t count) {
    set_dim(array, axis, count);
    if (ebb_length(*array) > 0)
        ebb_array_advance(array,
                          (size_t)(start * array->strides[axis]) * ebb_dtype_size(array->dtype));
}

static ebb_status slice(ebb_array *array, int axis, int64_t start, int64_t stop) {
    EBB_TRY(find_axis(array, &axis));
    if (start < 0 || stop < start || stop > array->dims[axis])
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%" PRId64 " up to %" PRId64 " is not a range within axis %d", start, stop,
                        axis);
    narrow(array, axis, start, stop - start);
    return EBB_OK;
}

ebb_array ebb_slice(ebb_array array, int axis, int64_t start, int64_t stop) {
    return deliver(slice(&array, axis, start, stop), "slice", &array);
}

static ebb_status thin_out(ebb_array *array, int axis, int64_t step) {
    EBB_TRY(find_axis(array, &axis));
    if (step < 1)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the step is %" PRId64 ", and must be positive", step);
    if (array->dims[axis] > 0)
        set_dim(array, axis, (array->dims[axis] - 1) / step + 1);
    if (array->dims[axis] > 1)
        array->strides[axis] *= step;
    return EBB_OK;
}

ebb_array ebb_every(ebb_array array, int axis, int64_t step) {
    return deliver(thin_out(&array, axis, step), "step through", &array);
}

static ebb_status drop_axis(ebb_array *array, int axis, int64_t index) {
    EBB_TRY(find_axis(array, &axis));
    if (index < 0 || index >= array->dims[axis])
        return ebb_fail(EBB_ERROR_ARGUMENT, "axis %d has no index %" PRId64, axis, index);
    narrow(array, axis, index, 1);
    array->rank--;
    for (; axis < array->rank; axis++) {
        array->dims[axis] = array->dims[axis + 1];
        array->strides[axis] = array->strides[axis + 1];
    }
    array->dims[axis] = array->strides[axis] = 0;
    return EBB_OK;
}

ebb_array ebb_select(ebb_array array, int axis, int64_t index) {
    return deliver(drop_axis(&array, axis, index), "select from", &array);
}

static ebb_status swap_axes(ebb_array *array, int first, int second) {
    EBB_TRY(find_axis(array, &first));
    EBB_TRY(find_axis(array, &second));
    ebb_array_exchange_axes(array, first, second);
    return EBB_OK;
}

ebb_array ebb_swap_axes(ebb_array array, int first, int second) {
    return deliver(swap_axes(&array, first, second), "swap axes of", &array);
}

static ebb_status transpose(ebb_array *array) {
    EBB_TRY(check_strided(array));
    for (int axis = 0; axis < array->rank / 2; axis++)
        EBB_TRY(swap_axes(array, axis, array->rank - 1 - axis));
    return EBB_OK;
}

ebb_array ebb_transpose(ebb_array array) {
    return deliver(transpose(&array), "transpose", &array);
}

/* Counts the last dim and the other strides in elements of the new size. */
static ebb_status rescale(ebb_array *view, int64_t old_size, int64_t new_size) {
    int last = view->rank - 1;
    if (last < 0 || (view->dims[last] > 1 && view->strides[last] != 1))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the element size differs, which needs a contiguous last axis");
    view->strides[last] = 1;
    for (int axis = 0; axis <= last; axis++) {
        int64_t *count = axis == last ? &view->dims[axis] : &view->strides[axis];
        bool matters = axis == last || (view->dims[axis] > 1 && ebb_length(*view) > 0);
        if (matters && *count * old_size % new_size != 0)
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "axis %d spans %" PRId64
                            " bytes, which is not a whole number of the new elements",
                            axis, *count * old_size);
        *count = *count * old_size / new_size;
    }
    return EBB_OK;
}

static ebb_status reinterpret(ebb_array *array, ebb_dtype dtype) {
    EBB_TRY(check_strided(array));
    ebb_array view;
    size_t size;
    EBB_TRY(ebb_array_lay_out(&view, &size, dtype, 0, NULL));
    view = *array;
    view.dtype = dtype;
    EBB_TRY(check_strided(&view));
    EBB_TRY(ebb_check_supported(ebb_array_stream_of(array)->device, dtype));
    size_t alignment = ebb_internal_alignment(dtype);
    if (ebb_block_align(view.internal_block, view.internal_offset, alignment) !=
        view.internal_offset)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it is misaligned for %s, which must start at a multiple of %zu bytes",
                        ebb_dtype_text(dtype).chars, alignment);
    if (size != ebb_dtype_size(array->dtype))
        EBB_TRY(rescale(&view, (int64_t)ebb_dtype_size(array->dtype), (int64_t)size));
    *array = view;
    return EBB_OK;
}

ebb_array ebb_reinterpret(ebb_array array, ebb_dtype dtype) {
    return deliver(reinterpret(&array, dtype), "reinterpret", &array);
}
