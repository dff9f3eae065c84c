#include "loops/small.h"

#include "loops/plane.h"

EBB_INTERNAL_INLINE bool is_input_for(const ebb_small_view *view, const ebb_array *array,
                                      const ebb_small_view *out_view, const ebb_array *out) {
    if (array->rank > 0 && (array->rank != out->rank || view->columns != out_view->columns ||
                            view->rows != out_view->rows))
        return false;
    return ebb_small_views_are_apart(view, out_view) ||
           (array->data == out->data && array->dtype == out->dtype &&
            view->track.step == out_view->track.step && view->track.pitch == out_view->track.pitch);
}

/* As an iterator would, it goes along the output's smaller stride, and joins rows without gaps. */
EBB_INTERNAL_INLINE bool map_views(const ebb_formula *formula, const ebb_array *const arrays[],
                                   ebb_track tracks[], int count) {
    ebb_small_view out, view;
    if (!ebb_see_small_view(&out, arrays[0], arrays[0]))
        return false;
    const bool turns = out.rows > 1 && (out.columns == 1 || out.track.pitch < out.track.step);
    const size_t columns = turns ? out.rows : out.columns, rows = turns ? out.columns : out.rows;
    bool joins = true;
    view = out;
    for (int i = 0; i < count; i++) {
        if (i > 0 && !(ebb_see_small_view(&view, arrays[i], arrays[0]) &&
                       is_input_for(&view, arrays[i], &out, arrays[0])))
            return false;
        const size_t step = turns ? view.track.pitch : view.track.step;
        const size_t pitch = turns ? view.track.step : view.track.pitch;
        tracks[i] = (ebb_track){view.track.data, step, pitch};
        joins &= pitch == columns * step;
    }
    ebb_map_plane(formula, tracks, joins ? columns * rows : columns, joins ? 1 : rows, false);
    return true;
}

bool ebb_map_small_views(const ebb_formula *formula, const ebb_array *const arrays[],
                         ebb_track tracks[]) {
    if (formula->arrays == 1)
        return map_views(formula, arrays, tracks, 1);
    return formula->arrays == 2 ? map_views(formula, arrays, tracks, 2)
                                : map_views(formula, arrays, tracks, 3);
}
