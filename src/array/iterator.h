/* The one way to step through arrays of one shape together, along as few axes as their strides
 * allow. The arrays may be of any number and any types.
 *
 * Axis 0 is the innermost. Elements are numbered along it first, then along axis 1, and so on. */
#ifndef EBB_ARRAY_ITERATOR_H
#define EBB_ARRAY_ITERATOR_H

#include "array/array.h"

/* One more than an array has, for an axis through the words of an element. */
#define EBB_MAX_AXES (EBB_MAX_RANK + 1)

/* One array's part in an iterator. The offset and the pitches are in bytes. */
typedef struct {
    const ebb_array *array;
    size_t offset; /* From its first element to the current one. */
    size_t pitches[EBB_MAX_AXES];
} ebb_cursor;

/* Beyond the rank, each dim is 1 and each pitch is 0. */
typedef struct {
    int rank;
    int count;
    ebb_cursor *cursors;
    size_t dims[EBB_MAX_AXES];
    size_t indices[EBB_MAX_AXES];
} ebb_iterator;

/* Orders the axes by the first array's strides, merges those that continue each other, and leaves
 * out those of one element. Axes along which the first array repeats come last. An array of rank 0
 * repeats along every axis. No array may be empty or of bits. The caller gives room for one cursor
 * for each array. */
void ebb_iterator_start(ebb_iterator *iterator, ebb_cursor cursors[],
                        const ebb_array *const arrays[], int count);

/* Adds an innermost axis, with a pitch for each array. */
void ebb_iterator_add_axis(ebb_iterator *iterator, size_t dim, const size_t pitches[]);
void ebb_iterator_remove_axis(ebb_iterator *iterator, int axis);
void ebb_iterator_move_axis(ebb_iterator *iterator, int from, int to);

/* Of the axes from `first` on. */
int ebb_longest_axis(const ebb_iterator *iterator, int first);
size_t ebb_iterator_length(const ebb_iterator *iterator, int first);

/* For an input that is transposed against the first array: the axis along which its elements lie
 * closest. 0 if there is none, or if that axis or axis 0 has fewer elements than `side`. */
int ebb_transposed_axis(const ebb_iterator *iterator, size_t side);

/* Steps along the axes from `first` on. After their last position, goes back to the start, and
 * gives false. */
bool ebb_iterator_next(ebb_iterator *iterator, int first);

/* Makes an iterator over a *box*: as many consecutive elements as lie in a rectangle, from number
 * `first` on, but no more than `most`. Gives their count. */
size_t ebb_iterator_box(ebb_iterator *box, ebb_cursor cursors[], const ebb_iterator *all,
                        size_t first, size_t most);

/* One array's elements along the axes from `first` up to `end`, from the current position on, as a
 * view of that type and rank. If the rank is more than those axes, the view's first dims are 1. */
void ebb_iterator_view(ebb_array *view, const ebb_iterator *iterator, int operand, int first,
                       int end, ebb_dtype dtype, int rank);

/* Most small calls on the CPU have arrays that are one contiguous run each, whose work takes less
 * time than starting an iterator. The functions below detect that case. They give 0 or false for
 * any other, and for any array that the full checks would refuse. The caller must rule out arrays
 * of bits. */

/* Beyond this many elements an iterator costs nothing that shows. */
#define EBB_SHORT_RUN (1 << 16)

EBB_INTERNAL_INLINE bool ebb_array_is_usable(const ebb_array *array, bool is_written) {
    return array->internal_lifetime && ebb_internal_is_usable(array, is_written);
}

EBB_INTERNAL_INLINE size_t ebb_short_run_length(const ebb_array *array, bool is_written) {
    if (!ebb_array_is_usable(array, is_written) ||
        !ebb_array_stream_of(array)->launches.can_be_inline)
        return 0;
    int64_t length = 1;
    _Pragma("GCC unroll 1") for (int64_t axis = array->rank - 1; axis >= 0; axis--) {
        if (array->strides[axis] != length)
            return 0;
        length *= array->dims[axis];
    }
    return length <= EBB_SHORT_RUN ? (size_t)length : 0;
}

/* Whether work on a short run's stream needs no ordering with another stream. On the CPU, only a
 * failure would have to be passed on. */
EBB_INTERNAL_INLINE bool ebb_needs_no_ordering(const ebb_stream *other, const ebb_stream *of_run) {
    return other == of_run ||
           (other->launches.can_be_inline && !other->failure && !of_run->failure);
}

/* Whether an array has that type, and can be used beside a short run. */
EBB_INTERNAL_INLINE bool ebb_is_beside(const ebb_array *array, bool is_written, ebb_dtype dtype,
                                       const ebb_array *run) {
    return array->dtype == dtype && ebb_array_is_usable(array, is_written) &&
           ebb_needs_no_ordering(ebb_array_stream_of(array), ebb_array_stream_of(run));
}

/* Whether it also has the run's dims and strides. */
EBB_INTERNAL_INLINE bool ebb_is_same_run(const ebb_array *array, const ebb_array *run) {
    if (array->rank != run->rank || !ebb_is_beside(array, false, run->dtype, run))
        return false;
    _Pragma("GCC unroll 1") for (int64_t axis = run->rank - 1; axis >= 0; axis--) {
        if (array->dims[axis] != run->dims[axis] || array->strides[axis] != run->strides[axis])
            return false;
    }
    return true;
}

EBB_INTERNAL_INLINE bool ebb_runs_are_apart(const ebb_array *a, size_t a_length, const ebb_array *b,
                                            size_t b_length) {
    return (uintptr_t)a->data + a_length * ebb_element_size(a) <= (uintptr_t)b->data ||
           (uintptr_t)b->data + b_length * ebb_element_size(b) <= (uintptr_t)a->data;
}

#endif
