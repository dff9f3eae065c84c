#include "expr/short_run.h"

#include "expr/host.h"
#include "expr/totals.h"

/* The bytes of a view. */
typedef struct {
    char *start;
    uintptr_t end;
} extent;

/* 0 unless the view is contiguous, and has the model's dims. */
EBB_INTERNAL_INLINE size_t length_like(const ebb_array *model, const ebb_array *view) {
    if (view->rank != model->rank)
        return 0;
    if (view->rank == 1)
        return view->strides[0] == 1 && view->dims[0] == model->dims[0] ? (size_t)view->dims[0] : 0;
    int64_t length = 1;
    _Pragma("GCC unroll 1") for (int64_t axis = view->rank - 1; axis >= 0; axis--) {
        if (view->strides[axis] != length || view->dims[axis] != model->dims[axis])
            return 0;
        length *= view->dims[axis];
    }
    return (size_t)length;
}

/* A view may have a target's very elements, if it is only read, and no later than that is written.
 */
static bool are_targets_apart(ebb_run *run, const extent extents[]) {
    const ebb_view *views = run->plan->expression.views;
    const int count = run->plan->expression.view_count;
    for (int target = 0; target < count; target++) {
        if (!views[target].last_written)
            continue;
        const extent written = extents[target];
        run->is_in_place |= views[target].last_read;
        for (int i = 0; i < count; i++) {
            if (extents[i].end <= (uintptr_t)written.start ||
                written.end <= (uintptr_t)extents[i].start || i == target)
                continue;
            if (extents[i].start != written.start || extents[i].end != written.end ||
                views[i].last_written || views[i].last_read > views[target].first_written)
                return false;
            run->is_in_place = true;
        }
    }
    return true;
}

static void aim_ports(const ebb_run *run, ebb_stage stage, const extent extents[], size_t first) {
    const ebb_routine *routine = &run->plan->routines[stage];
    const ebb_view_list *list = &run->plan->views[stage];
    for (int i = 0; i < list->count; i++)
        run->places[routine->first_port + i].start =
            extents[list->views[i]].start + first * routine->ports[i].size;
}

__attribute__((noinline)) static void reduce_and_finish(ebb_run *run, ebb_tiling tiling,
                                                        const extent extents[], size_t length) {
    const ebb_plan *plan = run->plan;
    const ebb_internal_reducer *reducer = &plan->expression.reductions->formula->fold->reducer;
    const ebb_routine *finish = &plan->routines[EBB_AT_FINISH];
    const size_t leaf = (size_t)reducer->leaf, size = ebb_internal_size(reducer->dtype);
    ebb_element totals[EBB_SHORT_RUN / EBB_INTERNAL_LEAF(ebb_element)];
    int64_t leaves = 0;
    for (size_t first = 0; first < length; first += leaf) {
        aim_ports(run, EBB_AT_POINTS, extents, first);
        ebb_total_dense_row(plan, tiling, (char *)totals + (size_t)leaves++ * size, first,
                            ebb_smaller(leaf, length - first));
    }
    reducer->merge(totals, leaves);
    run->terms = (int64_t)length;
    ebb_set_count_of_terms(run);
    aim_ports(run, EBB_AT_FINISH, extents, 0);
    run->places[finish->first_port + finish->port_count - 1].start = (char *)totals;
    ebb_run_row(&(ebb_tiling){finish, run->places, true, EBB_DO_STORE_AND_STOP}, 1);
}

EBB_INTERNAL_INLINE void work(ebb_run *run, const extent extents[], size_t length) {
    const ebb_plan *plan = run->plan;
    const ebb_tiling tiling = {&plan->routines[EBB_AT_POINTS], run->places, run->is_in_place,
                               EBB_DO_STORE_AND_STOP};
    if (plan->slots_end[EBB_OF_SCALARS] > plan->slots_end[EBB_OF_NUMBERS])
        ebb_compute_scalars(run);
    if (plan->expression.reduction_count == 0)
        ebb_run_row(&tiling, length);
    else if (plan->routines[EBB_AT_FINISH].copied_port >= 0 &&
             length <= EBB_INTERNAL_LEAF(ebb_element))
        ebb_total_dense_row(plan, tiling, extents[plan->views[EBB_AT_FINISH].views[0]].start, 0,
                            length);
    else
        reduce_and_finish(run, tiling, extents, length);
}

/* As the inline path would, from a scope that is warm. */
EBB_INTERNAL_INLINE bool acquire(const ebb_run *run, ebb_scope scope, const ebb_array *model,
                                 size_t length, ebb_array *made) {
    const ebb_expression *all = &run->plan->expression;
    const ebb_internal_stack *stack = ebb_internal_stack_of(scope.pool);
    const size_t size = ebb_internal_size(all->result_dtype);
    uintptr_t start;
    if (!ebb_internal_serves_this_thread(scope.pool) || !stack->ceiling ||
        !ebb_needs_no_ordering(stack->block->stream, ebb_array_stream_of(model)) ||
        !ebb_internal_bump(scope, all->reduction_count > 0 ? size : length * size, &start))
        return false;
    *made = all->reduction_count > 0 ? (ebb_array){0} : *model;
    made->data = (void *)start;
    made->dtype = all->result_dtype;
    made->internal_block = stack->block;
    made->internal_offset = start - stack->block_start;
    made->internal_lifetime = &stack->top->lifetime;
    made->internal_generation = scope.internal_generation;
    return true;
}

__attribute__((noinline)) static bool make(const ebb_run *run, ebb_result_source *from,
                                           const ebb_array *model) {
    const ebb_expression *all = &run->plan->expression;
    const bool reduces = all->reduction_count > 0;
    ebb_call_maker(from, all->result_dtype, reduces ? 0 : model->rank, model->dims);
    const ebb_array *made = from->made;
    return ebb_array_is_usable(made, true) && made->dtype == all->result_dtype &&
           ebb_array_stream_of(made) == ebb_array_stream_of(model) &&
           (reduces ? made->rank == 0 : length_like(model, made) > 0);
}

bool ebb_run_short(ebb_plan *plan, ebb_request *request, ebb_result_source *from) {
    EBB_DECLARE_RUN(run, plan, request);
    extent extents[plan->expression.view_count];
    if (plan->slots_end[EBB_OF_NUMBERS] > 0 && ebb_compute_numbers(&run) != EBB_OK)
        return false;
    const ebb_operand *operands = request->call->operands;
    const ebb_array *model = NULL; /* The first view of the points. */
    ebb_stream *stream = NULL;
    size_t length = 0;
    const ebb_short_view *each = plan->short_views, *end = each + plan->short_view_count;
    do {
        const ebb_array *view =
            each->operand < EBB_OUT ? operands[each->operand].array : request->out;
        if (!ebb_array_is_usable(view, each->is_written) ||
            (stream && stream != ebb_array_stream_of(view)))
            return false;
        stream = ebb_array_stream_of(view);
        if (each->has_subscripts) {
            if (ebb_select_view(&run, each->number) != EBB_OK)
                return false;
            view = &run.views[each->number];
        }
        size_t bytes = each->size;
        if (each->is_at_points) {
            model = model ? model : view;
            length = length_like(model, view);
            bytes *= length;
        } else {
            run.views[each->number].data = view->data;
        }
        if (bytes == 0)
            return false;
        run.places[each->place].start = view->data;
        extents[each->number] = (extent){view->data, (uintptr_t)view->data + bytes};
    } while (++each < end);
    if (!model || !stream->launches.can_be_inline || length > EBB_SHORT_RUN ||
        ebb_is_worth_threads(plan, length))
        return false;
    if (from) { /* The new array is the last view, and at the points it is the last port. */
        if (from->make ? !make(&run, from, model)
                       : !acquire(&run, from->scope, model, length, from->made))
            return false;
        const ebb_routine *routine = &plan->routines[EBB_AT_POINTS];
        run.places[routine->first_port + routine->port_count - 1].start = from->made->data;
        extents[plan->expression.view_count - 1].start = from->made->data;
    } else if (!are_targets_apart(&run, extents)) {
        return false;
    }
    work(&run, extents, length);
    ebb_internal_count_launch(&stream->launches);
    return true;
}
