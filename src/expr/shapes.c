/* Broadcasting the views to one shape, and stepping through that. */
#include "expr/run.h"
#include "expr/tiles.h"

#include <inttypes.h>

static ebb_text shape_text(int rank, const int64_t *dims) {
    ebb_text text = {"("};
    for (int axis = 0; axis < rank; axis++)
        ebb_text_append(&text, "%s%" PRId64, axis > 0 ? ", " : "", dims[axis]);
    ebb_text_append(&text, ")");
    return text;
}

/* Axes are matched from the last on, which is number 1 here. */
static int64_t dim_from_end(int rank, const int64_t *dims, int number) {
    return number <= rank ? dims[rank - number] : 1;
}

static bool broadcast_with(ebb_shape *shape, const ebb_array *view) {
    ebb_shape both = {.rank = view->rank > shape->rank ? view->rank : shape->rank};
    for (int number = 1; number <= both.rank; number++) {
        const int64_t a = dim_from_end(shape->rank, shape->dims, number),
                      b = dim_from_end(view->rank, view->dims, number);
        if (a != b && a != 1 && b != 1)
            return false;
        both.dims[both.rank - number] = a == 1 ? b : a;
    }
    *shape = both;
    return true;
}

/* Leading axes of one element make no difference. */
static bool has_dims(const ebb_shape *shape, int rank, const int64_t *dims) {
    for (int number = 1; number <= rank || number <= shape->rank; number++)
        if (dim_from_end(rank, dims, number) != dim_from_end(shape->rank, shape->dims, number))
            return false;
    return true;
}

static bool is_at(const ebb_run *run, int view, ebb_stage stage) {
    return ebb_view_of(run, view)->stage == stage && run->views[view].dtype;
}

static ebb_status check_axis(const ebb_run *run, int axis, int rank, ebb_span span) {
    if (axis >= -rank && axis < rank)
        return EBB_OK;
    return ebb_classify(EBB_MISTAKE_AXIS,
                        ebb_fail_at(run->request->call->text, span, EBB_ERROR_ARGUMENT,
                                    "there is no axis %d in a shape of rank %d", axis, rank));
}

static const char *cure_for_shapes(const ebb_expression *all, ebb_stage stage) {
    if (stage == EBB_AT_FINISH)
        return all->folding.keeps_dims
                   ? "Without keepdims, a result lacks the axes that were reduced"
                   : "With keepdims=True, a result keeps the axes that were reduced";
    return all->statement_count > 1
               ? "Statements share one shape, so give this one a call of its own"
               : "Axes are matched from the last on: slice one, or add an axis, as in x[:, None]";
}

/* `shape` is what the stage starts with, before its views. */
static ebb_status refuse_target(const ebb_run *run, int target, ebb_shape shape) {
    const ebb_expression *all = &run->plan->expression;
    const ebb_stage stage = all->views[target].stage;
    for (int i = 0; i < all->view_count; i++)
        if (i != target && is_at(run, i, stage))
            broadcast_with(&shape, &run->views[i]);
    return ebb_refuse_view(
        run, target, "the target has the shape %s, and %s %s, which does not broadcast to it. %s",
        shape_text(run->views[target].rank, run->views[target].dims).chars,
        all->statement_count > 1 ? "the statements share" : "the value has",
        shape_text(shape.rank, shape.dims).chars, cure_for_shapes(all, stage));
}

/* Broadcasts the shape with the views of a stage, whose targets must then have all of it. */
static ebb_status broadcast_stage(const ebb_run *run, ebb_stage stage, ebb_shape *shape) {
    const ebb_expression *all = &run->plan->expression;
    for (int i = 0; i < all->view_count; i++) {
        const ebb_array *view = &run->views[i];
        if (is_at(run, i, stage) && !broadcast_with(shape, view))
            return ebb_refuse_view(run, i, "the shapes %s and %s do not broadcast. %s",
                                   shape_text(shape->rank, shape->dims).chars,
                                   shape_text(view->rank, view->dims).chars,
                                   cure_for_shapes(all, stage));
    }
    for (int i = 0; i < all->view_count; i++) {
        const ebb_view *spelled = &all->views[i];
        if (is_at(run, i, stage) && spelled->last_written &&
            !has_dims(shape, run->views[i].rank, run->views[i].dims))
            return refuse_target(run, i, stage == EBB_AT_FINISH ? run->totals : (ebb_shape){0});
        if (spelled->stage == stage && spelled->operand == EBB_INDEX_ALONG_AXIS)
            EBB_TRY(check_axis(run, spelled->axis, shape->rank, spelled->span));
    }
    return EBB_OK;
}

/* The other statements must not make a reduction take its terms several times. */
static ebb_status check_shape_of_terms(const ebb_run *run, int number) {
    const ebb_expression *all = &run->plan->expression;
    ebb_shape own = {0};
    if (all->statement_count == 1)
        return EBB_OK;
    for (int i = 0; i < all->view_count; i++) {
        if (!ebb_has_view(&all->reductions[number].named, i))
            continue;
        if (ebb_is_index(&all->views[i]))
            return EBB_OK;
        broadcast_with(&own, &run->views[i]);
    }
    if (has_dims(&run->points, own.rank, own.dims) &&
        (own.rank == run->points.rank || !all->folding.has_axis))
        return EBB_OK;
    return ebb_fail_at(
        run->request->call->text, all->reductions[number].span, EBB_ERROR_ARGUMENT,
        "this reduces the shape %s, and the statements share %s. Give it a call of its own",
        shape_text(own.rank, own.dims).chars, shape_text(run->points.rank, run->points.dims).chars);
}

static bool is_folded(const ebb_run *run, int axis) {
    return !run->plan->expression.folding.has_axis || axis == run->axis;
}

static ebb_status find_totals(ebb_run *run) {
    const ebb_expression *all = &run->plan->expression;
    const ebb_folding *folding = &all->folding;
    if (folding->has_axis)
        EBB_TRY(check_axis(run, folding->axis, run->points.rank, all->reductions->span));
    run->axis = folding->axis < 0 ? folding->axis + run->points.rank : folding->axis;
    run->terms = 1;
    for (int axis = 0; axis < run->points.rank; axis++) {
        if (!is_folded(run, axis) || folding->keeps_dims)
            run->totals.dims[run->totals.rank++] =
                is_folded(run, axis) ? 1 : run->points.dims[axis];
        run->terms *= is_folded(run, axis) ? run->points.dims[axis] : 1;
    }
    for (int i = 0; i < all->reduction_count; i++) {
        EBB_TRY(check_shape_of_terms(run, i));
        if (run->terms == 0 && all->reductions[i].needs_points)
            return ebb_fail_at(run->request->call->text, all->reductions[i].span,
                               EBB_ERROR_ARGUMENT,
                               "this reduction has no value, since its terms are empty");
    }
    return EBB_OK;
}

/* Broadcast views take no memory, so their shapes can combine into any number of points. */
static ebb_status check_size(const ebb_run *run, const ebb_shape *shape) {
    int64_t bytes = sizeof(ebb_element);
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(bytes, shape->dims[axis] ? shape->dims[axis] : 1, &bytes))
            return ebb_fail_at(run->request->call->text, (ebb_span){0}, EBB_ERROR_ARGUMENT,
                               "the shape %s has too many elements",
                               shape_text(shape->rank, shape->dims).chars);
    return EBB_OK;
}

ebb_status ebb_find_shapes(ebb_run *run) {
    const ebb_expression *all = &run->plan->expression;
    run->points.rank = run->totals.rank = 0;
    run->terms = 0;
    run->needs_two_passes = false;
    EBB_TRY(broadcast_stage(run, EBB_AT_POINTS, &run->points));
    EBB_TRY(check_size(run, &run->points));
    run->result = run->points;
    if (all->reduction_count == 0)
        return EBB_OK;
    EBB_TRY(find_totals(run));
    run->result = run->totals;
    EBB_TRY(broadcast_stage(run, EBB_AT_FINISH, &run->result));
    run->needs_two_passes = !has_dims(&run->result, run->totals.rank, run->totals.dims);
    if (run->needs_two_passes && all->statement_count > 1)
        return ebb_fail_at(run->request->call->text, all->reductions->span, EBB_ERROR_ARGUMENT,
                           "a result of the shape %s would be broadcast to %s, which takes a "
                           "second pass. Give that statement a call of its own",
                           shape_text(run->totals.rank, run->totals.dims).chars,
                           shape_text(run->result.rank, run->result.dims).chars);
    return EBB_OK;
}

static void make_indices(ebb_array *view, const ebb_view *spelled, const ebb_shape *shape) {
    *view = (ebb_array){(void *)&ebb_origin_of_indices, EBB_I64, .rank = shape->rank};
    const int along = spelled->axis < 0 ? spelled->axis + shape->rank : spelled->axis;
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; stride *= shape->dims[axis--]) {
        view->dims[axis] = shape->dims[axis];
        view->strides[axis] = spelled->operand == EBB_ROW_MAJOR_INDEX ? stride : axis == along;
    }
}

/* A view of the finish repeats along the folded axes, which it lacks unless they are kept. */
static void align_with_points(const ebb_run *run, ebb_array *view, ebb_stage stage) {
    const bool lacks_folded = stage == EBB_AT_FINISH && !run->plan->expression.folding.keeps_dims;
    int64_t strides[EBB_MAX_RANK];
    for (int axis = run->points.rank - 1, own = view->rank - 1; axis >= 0; axis--) {
        const bool has_axis = own >= 0 && !(lacks_folded && is_folded(run, axis));
        strides[axis] = has_axis && view->dims[own] != 1 ? view->strides[own] : 0;
        own -= has_axis;
    }
    view->rank = run->points.rank;
    for (int axis = 0; axis < view->rank; axis++) {
        view->dims[axis] = run->points.dims[axis];
        view->strides[axis] = strides[axis];
    }
}

/* The first of the most that comes in this order: row-major indices, which an argmin must follow, a
 * target, and an input by the number of its elements. */
static int64_t claim_to_lead(const ebb_view *spelled, const ebb_array *view) {
    if (ebb_is_index(spelled))
        return spelled->operand == EBB_ROW_MAJOR_INDEX ? INT64_MAX : 0;
    int64_t elements = 1;
    for (int axis = 0; axis < view->rank; axis++)
        elements *= view->strides[axis] ? view->dims[axis] : 1;
    return spelled->last_written ? INT64_MAX - 1 : elements;
}

void ebb_start_on_points(ebb_run *run, ebb_iterator *iterator, ebb_cursor cursors[]) {
    const ebb_plan *plan = run->plan;
    const ebb_array *arrays[ebb_count_cursors(plan)], **next = arrays + EBB_LEADING_CURSORS;
    int64_t best_claim = -1;
    ebb_array *leader = NULL, *target_of_finish = NULL;
    for (ebb_stage stage = EBB_AT_POINTS; stage <= EBB_AT_FINISH; stage++) {
        for (int i = 0; i < plan->views[stage].count; i++) {
            const ebb_view *spelled = ebb_view_of(run, plan->views[stage].views[i]);
            ebb_array *view = &run->views[plan->views[stage].views[i]];
            if (ebb_is_index(spelled))
                make_indices(view, spelled, stage == EBB_AT_POINTS ? &run->points : &run->result);
            align_with_points(run, view, stage);
            *next++ = view;
            if (stage == EBB_AT_FINISH && spelled->last_written)
                target_of_finish = view;
            if (stage == EBB_AT_POINTS && claim_to_lead(spelled, view) > best_claim) {
                best_claim = claim_to_lead(spelled, view);
                leader = view;
            }
        }
    }
    arrays[0] = arrays[1] = leader ? leader : target_of_finish;
    if (!target_of_finish || !plan->expression.folding.has_axis) {
        ebb_iterator_start(iterator, cursors, arrays, ebb_count_cursors(plan));
        return;
    }
    arrays[0] = target_of_finish;
    target_of_finish->dims[run->axis] = 1;
    ebb_iterator_start(iterator, cursors, arrays, ebb_count_cursors(plan));
    size_t pitches[iterator->count];
    for (int i = 0; i < iterator->count; i++)
        pitches[i] = (size_t)arrays[i]->strides[run->axis] * ebb_element_size(arrays[i]);
    ebb_iterator_add_axis(iterator, (size_t)run->terms, pitches);
}
