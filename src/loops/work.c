#include "loops/work.h"

#include "base/profiler.h"
#include "loops/columns.h"
#include "loops/cpu.h"
#include "loops/device.h"

#include <string.h>

ebb_status ebb_map_over(const ebb_work *work, ebb_iterator *iterator) {
    if (!ebb_stream_is_host(work->stream))
        return ebb_map_on_device(work, iterator);
    if (work->is_uncounted)
        return ebb_map_on_cpu(work, iterator);
    return EBB_PROFILED(work->formula->name, ebb_map_on_cpu(work, iterator));
}

ebb_status ebb_map(const ebb_work *work, const ebb_array *const arrays[]) {
    ebb_cursor cursors[work->formula->arrays];
    ebb_iterator iterator;
    ebb_iterator_start(&iterator, cursors, arrays, work->formula->arrays);
    return ebb_map_over(work, &iterator);
}

ebb_status ebb_fold_all(const ebb_work *work, const ebb_array *result,
                        const ebb_array *const inputs[]) {
    ebb_cursor cursors[work->formula->arrays];
    ebb_iterator iterator;
    ebb_iterator_start(&iterator, cursors, inputs, work->formula->arrays);
    if (ebb_stream_is_host(work->stream))
        return EBB_PROFILED(work->formula->name, ebb_fold_on_cpu(work, &iterator, result));
    return ebb_fold_all_on_device(work, &iterator, result);
}

/* The axis that is reduced becomes the innermost. */
static ebb_status fold_kept(const ebb_work *work, ebb_iterator *iterator, ebb_fold_axis folded) {
    const bool is_on_host = ebb_stream_is_host(work->stream);
    if (is_on_host && ebb_fold_as_columns(work, iterator, folded))
        return EBB_OK;
    ebb_iterator_add_axis(iterator, folded.length, (size_t[]){0, folded.pitch});
    if (!is_on_host)
        return ebb_fold_rows_on_device(work, iterator);
    ebb_array totals;
    ebb_iterator_view(&totals, iterator, 0, 1, iterator->rank, iterator->cursors[0].array->dtype,
                      iterator->rank - 1);
    iterator->cursors++;
    iterator->count = 1;
    return ebb_fold_on_cpu(work, iterator, &totals);
}

/* The result orders the axes that are kept. */
ebb_status ebb_fold_along(const ebb_work *work, const ebb_array *result, const ebb_array *x,
                          int axis) {
    const ebb_array first_of_each_row = ebb_select(*x, axis, 0);
    const ebb_fold_axis folded = {(size_t)x->dims[axis],
                                  (size_t)x->strides[axis] * ebb_element_size(x)};
    ebb_cursor cursors[2];
    ebb_iterator iterator;
    ebb_iterator_start(&iterator, cursors, (const ebb_array *[]){result, &first_of_each_row}, 2);
    if (!ebb_stream_is_host(work->stream))
        return fold_kept(work, &iterator, folded);
    return EBB_PROFILED(work->formula->name, fold_kept(work, &iterator, folded));
}

void ebb_fold_leaves(const ebb_formula *formula, ebb_track tracks[3], size_t length) {
    /* No leaf is shorter than 512 terms, and no term is longer than three doubles. */
    double totals[EBB_SHORT_RUN / 512 * 3];
    const ebb_internal_reducer *reducer = &formula->fold->reducer;
    const size_t leaf = (size_t)reducer->leaf, whole = length >> __builtin_ctzll(leaf),
                 rest = length & (leaf - 1);
    void *result = tracks[0].data;
    tracks[0] = (ebb_track){(char *)totals, 0, ebb_internal_size(reducer->dtype)};
    tracks[1].pitch = tracks[2].pitch = leaf * tracks[1].step;
    formula->dense[ebb_level](tracks, leaf, whole);
    for (int i = 0; i < 3; i++)
        tracks[i].data += whole * tracks[i].pitch;
    if (rest > 0)
        formula->dense[ebb_level](tracks, rest, 1);
    reducer->merge(totals, (int64_t)whole + (rest > 0));
    memcpy(result, totals, tracks[0].pitch);
}
