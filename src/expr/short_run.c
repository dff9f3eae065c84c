#include "expr/short_run.h"

#include "expr/host.h"
#include "expr/totals.h"

#include <stdlib.h>

/* An expression with more of these is so much work that the full checks do not show. */
#define MOST_VIEWS 24
#define MOST_PLACES 128

static bool has_short_runs(const ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    for (int i = 0; i < all->view_count; i++)
        if (ebb_is_index(&all->views[i]) ||
            (all->views[i].stage == EBB_AT_FINISH && all->views[i].rank > 0))
            return false;
    return all->view_count <= MOST_VIEWS && plan->place_count + all->view_count <= MOST_PLACES &&
           all->reduction_count <= 1 && !all->folding.has_axis && !all->folding.keeps_dims &&
           (all->reduction_count == 0 ||
            memcmp(&all->reductions->named, &(ebb_view_set){{0}}, sizeof(ebb_view_set)) != 0);
}

static inline int spare_place(const ebb_plan *plan, int view) {
    return plan->place_count + view;
}

static ebb_short_view describe_view(const ebb_plan *plan, int number) {
    const ebb_view *view = &plan->expression.views[number];
    const ebb_view_list *ports = &plan->views[EBB_AT_POINTS];
    const uint8_t *port = memchr(ports->views, number, (size_t)ports->count);
    const bool is_at_points = view->stage == EBB_AT_POINTS;
    return (ebb_short_view){
        .place = (uint16_t)(port ? plan->routines[EBB_AT_POINTS].first_port + (port - ports->views)
                                 : spare_place(plan, number)),
        .number = (uint8_t)number,
        .operand = view->operand,
        .size = (uint8_t)ebb_internal_size(view->dtype),
        .is_at_points = is_at_points,
        .is_written = view->last_written,
        .is_plain = is_at_points && view->operand < EBB_OUT && view->subscripts == 0};
}

ebb_status ebb_plan_short_runs(ebb_plan *plan, ebb_call_form form) {
    const ebb_expression *all = &plan->expression;
    if (!has_short_runs(plan))
        return EBB_OK;
    ebb_short_view *list = plan->short_views = calloc((size_t)all->view_count, sizeof *list);
    if (!list)
        return ebb_fail_host_memory();
    int count = 0;
    for (int is_at_points = 1; is_at_points >= 0; is_at_points--)
        for (int i = 0; i < all->view_count; i++)
            if ((all->views[i].stage == EBB_AT_POINTS) == is_at_points &&
                (all->views[i].operand != EBB_OUT || form != EBB_EVAL))
                list[count++] = describe_view(plan, i);
    if (!list->is_at_points) /* No view gives the run its length. */
        return EBB_OK;
    plan->short_view_count = count;
    const ebb_short_view result = describe_view(plan, all->view_count - 1); /* If there is one. */
    plan->place_of_result = result.place;
    plan->size_of_result = result.size;
    plan->longest_short_run = ebb_smaller(EBB_SHORT_RUN, plan->most_points_for_one_thread);
    return EBB_OK;
}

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

static inline uintptr_t start_of(const ebb_run *run, const ebb_short_view *view) {
    return (uintptr_t)run->places[view->place].start;
}

static inline size_t bytes_of(const ebb_short_view *view, size_t length) {
    return view->is_at_points ? view->size * length : view->size;
}

/* A view may have a target's very elements, if it is only read, and no later than that is written.
 */
static bool may_share_elements(const ebb_run *run, const ebb_short_view *target,
                               const ebb_short_view *other) {
    const ebb_view *view = ebb_view_of(run, other->number);
    return !view->last_written &&
           view->last_read <= ebb_view_of(run, target->number)->first_written;
}

static bool are_targets_apart(ebb_run *run, size_t length) {
    const ebb_short_view *all = run->plan->short_views, *end = all + run->plan->short_view_count;
    for (const ebb_short_view *target = all; target < end; target++) {
        if (!target->is_written)
            continue;
        const uintptr_t start = start_of(run, target), bytes = bytes_of(target, length);
        run->is_in_place |= ebb_view_of(run, target->number)->last_read;
        for (const ebb_short_view *other = all; other < end; other++) {
            if (start_of(run, other) >= start + bytes ||
                start >= start_of(run, other) + bytes_of(other, length) || other == target)
                continue;
            if (start_of(run, other) != start || bytes_of(other, length) != bytes ||
                !may_share_elements(run, target, other))
                return false;
            run->is_in_place = true;
        }
    }
    return true;
}

/* The views of a finish have rank 0, and so are no ports at the points. */
static inline char *address_at_finish(const ebb_run *run, int port) {
    const ebb_plan *plan = run->plan;
    return run->places[spare_place(plan, plan->views[EBB_AT_FINISH].views[port])].start;
}

__attribute__((noinline)) static void reduce_and_finish(ebb_run *run, ebb_tiling tiling,
                                                        size_t length) {
    const ebb_plan *plan = run->plan;
    const ebb_internal_reducer *reducer = &plan->expression.reductions->formula->fold->reducer;
    const ebb_routine *finish = &plan->routines[EBB_AT_FINISH];
    const size_t leaf = (size_t)reducer->leaf, size = ebb_internal_size(reducer->dtype);
    ebb_element totals[EBB_SHORT_RUN / EBB_INTERNAL_LEAF(ebb_element)];
    ebb_step_place *ports = run->places + tiling.routine->first_port, starts[MOST_VIEWS];
    const int port_count = plan->views[EBB_AT_POINTS].count;
    memcpy(starts, ports, (size_t)port_count * sizeof *starts);
    int64_t leaves = 0;
    for (size_t first = 0; first < length; first += leaf) {
        for (int i = 0; i < port_count; i++)
            ports[i].start = starts[i].start + first * tiling.routine->ports[i].size;
        ebb_total_dense_row(plan, tiling, (char *)totals + (size_t)leaves++ * size, first,
                            ebb_smaller(leaf, length - first));
    }
    reducer->merge(totals, leaves);
    run->terms = (int64_t)length;
    ebb_set_count_of_terms(run);
    for (int i = 0; i < finish->port_count - 1; i++)
        run->places[finish->first_port + i].start = address_at_finish(run, i);
    run->places[finish->first_port + finish->port_count - 1].start = (char *)totals;
    ebb_run_row(&(ebb_tiling){finish, run->places, true, EBB_DO_STORE_AND_STOP}, 1);
}

EBB_INTERNAL_INLINE void work(ebb_run *run, const ebb_plan *plan, size_t length) {
    const ebb_tiling tiling = {&plan->routines[EBB_AT_POINTS], run->places, run->is_in_place,
                               EBB_DO_STORE_AND_STOP};
    if (plan->slots_end[EBB_OF_SCALARS] > plan->slots_end[EBB_OF_NUMBERS])
        ebb_compute_scalars(run);
    if (plan->expression.reduction_count == 0)
        ebb_run_row(&tiling, length);
    else if (plan->routines[EBB_AT_FINISH].copied_port >= 0 &&
             length <= EBB_INTERNAL_LEAF(ebb_element))
        ebb_total_dense_row(plan, tiling, address_at_finish(run, 0), 0, length);
    else
        reduce_and_finish(run, tiling, length);
}

/* As the inline path would, from a scope that is warm. */
EBB_INTERNAL_INLINE bool acquire(const ebb_plan *plan, ebb_scope scope, const ebb_array *model,
                                 size_t length, ebb_array *made) {
    const ebb_expression *all = &plan->expression;
    const ebb_internal_stack *stack = ebb_internal_stack_of(scope.pool);
    const size_t size = plan->size_of_result;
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

/* For a view that is not plain. NULL if the full checks might refuse it. */
__attribute__((noinline)) static const ebb_array *find_rare_view(ebb_run *run,
                                                                 const ebb_short_view *view) {
    const ebb_array *array = ebb_array_of_operand(run->request, view->operand);
    if (!ebb_array_is_usable(array, view->is_written))
        return NULL;
    if (ebb_view_of(run, view->number)->subscripts > 0)
        return ebb_select_view(run, view->number) == EBB_OK ? &run->views[view->number] : NULL;
    run->views[view->number].data = array->data;
    return array;
}

EBB_INTERNAL_INLINE const ebb_array *find_view(ebb_run *run, const ebb_operand operands[],
                                               const ebb_short_view *view) {
    if (!EBB_INTERNAL_LIKELY(view->is_plain))
        return find_rare_view(run, view);
    const ebb_array *array = operands[view->operand].array;
    return ebb_array_is_usable(array, view->is_written) ? array : NULL;
}

bool ebb_run_short(ebb_plan *plan, ebb_request *request, ebb_result_source *from) {
    ebb_step_place places[MOST_PLACES];
    ebb_array views[MOST_VIEWS];
    ebb_run run;
    ebb_start_run(&run, plan, request, places, views);
    if (plan->slots_end[EBB_OF_NUMBERS] > 0 && ebb_compute_numbers(&run) != EBB_OK)
        return false;
    const ebb_operand *operands = request->call->operands;
    const ebb_short_view *each = plan->short_views, *end = each + plan->short_view_count;
    const ebb_array *model = find_view(&run, operands, each);
    if (!model)
        return false;
    ebb_stream *stream = ebb_array_stream_of(model);
    const size_t length = length_like(model, model);
    if (!stream->launches.can_be_inline || length == 0 || length > plan->longest_short_run)
        return false;
    places[each->place].start = model->data;
    while (++each < end) {
        const ebb_array *view = find_view(&run, operands, each);
        if (!view || ebb_array_stream_of(view) != stream ||
            (each->is_at_points && length_like(model, view) == 0))
            return false;
        places[each->place].start = view->data;
    }
    if (from) {
        if (from->make ? !make(&run, from, model)
                       : !acquire(plan, from->scope, model, length, from->made))
            return false;
        places[plan->place_of_result].start = from->made->data;
    } else if (!are_targets_apart(&run, length)) {
        return false;
    }
    work(&run, plan, length);
    ebb_internal_count_launch(&stream->launches);
    return true;
}
