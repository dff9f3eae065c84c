/* From operands to views, by NumPy's rules for indices and slices. */
#include "expr/run.h"

#include <inttypes.h>
#include <string.h>

static int64_t bound_or(const ebb_run *run, int node, int64_t otherwise) {
    if (node != EBB_NO_NODE)
        memcpy(&otherwise, ebb_slot_of(run, node), sizeof otherwise);
    return otherwise;
}

/* A negative bound counts back from the end. One beyond either end stands for that end. */
static int64_t clipped(int64_t bound, int64_t dim) {
    return bound < -dim ? 0 : bound < 0 ? bound + dim : ebb_internal_least(bound, dim);
}

static void skip(ebb_array *view, int axis, int64_t count) {
    ebb_array_advance(view, (size_t)(count * view->strides[axis]) * ebb_element_size(view));
}

static ebb_status slice(const ebb_run *run, ebb_array *view, const ebb_subscript *by) {
    const int64_t dim = view->dims[by->axis], step = bound_or(run, by->step, 1);
    if (step <= 0)
        return ebb_fail_at(run->request->call->text, by->span, EBB_ERROR_ARGUMENT,
                           "the step of a slice must be positive, and is %" PRId64, step);
    const int64_t start = clipped(bound_or(run, by->start, 0), dim);
    const int64_t span = clipped(bound_or(run, by->stop, dim), dim) - start;
    const int64_t count = span <= 0 ? 0 : step == 1 ? span : (span - 1) / step + 1;
    skip(view, by->axis, count > 0 ? start : 0);
    view->dims[by->axis] = count;
    view->strides[by->axis] *= count > 1 ? step : 1;
    return EBB_OK;
}

static ebb_status select_index(const ebb_run *run, ebb_array *view, const ebb_subscript *by) {
    const int64_t dim = view->dims[by->axis], index = bound_or(run, by->start, 0);
    if (index < -dim || index >= dim)
        return ebb_classify(EBB_MISTAKE_INDEX,
                            ebb_fail_at(run->request->call->text, by->span, EBB_ERROR_ARGUMENT,
                                        "the index %" PRId64
                                        " is out of range for an axis of %" PRId64 " elements",
                                        index, dim));
    skip(view, by->axis, index < 0 ? index + dim : index);
    view->rank--;
    for (int axis = by->axis; axis < view->rank; axis++) {
        view->dims[axis] = view->dims[axis + 1];
        view->strides[axis] = view->strides[axis + 1];
    }
    return EBB_OK;
}

static void add_axis(ebb_array *view, int added) {
    for (int axis = view->rank++; axis > added; axis--) {
        view->dims[axis] = view->dims[axis - 1];
        view->strides[axis] = view->strides[axis - 1];
    }
    view->dims[added] = view->strides[added] = 1;
}

ebb_status ebb_select_view(ebb_run *run, int number) {
    const ebb_view *spelled = ebb_view_of(run, number);
    ebb_array *view = &run->views[number];
    *view = *ebb_array_of_operand(run->request, spelled->operand);
    for (int i = 0; i < spelled->subscripts; i++) {
        const ebb_subscript *by = &run->plan->expression.subscripts[spelled->first_subscript + i];
        if (by->kind == EBB_NEW_AXIS)
            add_axis(view, by->axis);
        else
            EBB_TRY(by->kind == EBB_SLICE ? slice(run, view, by) : select_index(run, view, by));
    }
    return EBB_OK;
}

ebb_status ebb_select_views(ebb_run *run) {
    for (int i = 0; i < run->plan->expression.view_count; i++) {
        const ebb_view *spelled = ebb_view_of(run, i);
        if (spelled->stage != EBB_NOWHERE && !ebb_is_index(spelled) &&
            ebb_array_of_operand(run->request, spelled->operand))
            EBB_TRY(ebb_select_view(run, i));
        else
            run->views[i].dtype = 0;
    }
    return EBB_OK;
}
