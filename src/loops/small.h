/* A *small view* is an array on the CPU with at most two axes and EBB_SHORT_RUN elements, and any
 * strides. The full checks and an iterator would take longer than its work.
 *
 * As for a short run, these give false for any other array, and for whatever the full checks might
 * refuse. The caller has checked the types, and has ruled out bits. */
#ifndef EBB_LOOPS_SMALL_H
#define EBB_LOOPS_SMALL_H

#include "array/iterator.h"
#include "loops/formula.h"

/* An axis that is absent has one element. Along one element, the track does not move. */
typedef struct {
    ebb_track track;
    size_t columns;
    size_t rows;
    const char *end; /* Of its last element. */
} ebb_small_view;

/* An input comes with the output that has been seen. The output itself comes with NULL. The rank
 * and the size are the array's own, for a caller that knows them better than the compiler does. */
EBB_INTERNAL_INLINE bool ebb_see_small_view_as(ebb_small_view *view, const ebb_array *array,
                                               const ebb_array *output, int rank, size_t size) {
    if (rank > 2 || !ebb_array_is_usable(array, !output))
        return false;
    const ebb_stream *stream = ebb_array_stream_of(array);
    if (output ? !ebb_needs_no_ordering(stream, ebb_array_stream_of(output))
               : !stream->launches.can_be_inline)
        return false;
    const size_t columns = rank > 0 ? (size_t)array->dims[rank - 1] : 1;
    const size_t rows = rank > 1 ? (size_t)array->dims[0] : 1;
    const size_t step = columns > 1 ? (size_t)array->strides[rank - 1] * size : 0;
    const size_t pitch = rows > 1 ? (size_t)array->strides[0] * size : 0;
    const bool repeats = (columns > 1 && step == 0) || (rows > 1 && pitch == 0);
    if (columns * rows - 1 >= EBB_SHORT_RUN || (!output && repeats))
        return false;
    *view =
        (ebb_small_view){{array->data, step, pitch},
                         columns,
                         rows,
                         (char *)array->data + (columns - 1) * step + (rows - 1) * pitch + size};
    return true;
}

EBB_INTERNAL_INLINE bool ebb_see_small_view(ebb_small_view *view, const ebb_array *array,
                                            const ebb_array *output) {
    return ebb_see_small_view_as(view, array, output, array->rank, ebb_element_size(array));
}

EBB_INTERNAL_INLINE bool ebb_small_views_are_apart(const ebb_small_view *a,
                                                   const ebb_small_view *b) {
    return (uintptr_t)a->end <= (uintptr_t)b->track.data ||
           (uintptr_t)b->end <= (uintptr_t)a->track.data;
}

EBB_INTERNAL_INLINE bool ebb_see_small_view_apart(ebb_small_view *view, const ebb_array *input,
                                                  const ebb_small_view *out_view,
                                                  const ebb_array *output) {
    return ebb_see_small_view(view, input, output) && ebb_small_views_are_apart(view, out_view);
}

EBB_INTERNAL_INLINE ebb_small_view ebb_turned_if(bool turns, ebb_small_view view) {
    return turns ? (ebb_small_view){ebb_turned(view.track), view.rows, view.columns, view.end}
                 : view;
}

/* Runs a map with one output, and counts no launch. Each input has the output's dims, or rank 0.
 * The caller has set the tracks of any numbers. */
bool ebb_map_small_views(const ebb_formula *formula, const ebb_array *const arrays[],
                         ebb_track tracks[]);

/* As ebb_fold_all, with the same bits, for up to one leaf. `y` is NULL if there is no such input.
 */
bool ebb_fold_small_views(const ebb_formula *formula, const ebb_array *result, const ebb_array *x,
                          const ebb_array *y);

/* As ebb_fold_along, with the same bits, for a matrix. */
bool ebb_fold_small_view_along(const ebb_formula *formula, const ebb_array *result,
                               const ebb_array *x, int axis);

#endif
