/* Doing the work of a run: in one pass if it can, and else by way of special cases and of the
 * workspace. */
#include "base/profiler.h"
#include "device/workspace.h"
#include "expr/device_formula.h"
#include "expr/overlaps.h"
#include "expr/plan_cache.h"
#include "loops/move.h"

/* What any device's loads can ask for. */
#define SCRATCH_ALIGNMENT 256

static bool is_empty(const ebb_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->dims[axis] == 0)
            return true;
    return false;
}

static ebb_case case_of(const ebb_run *run) {
    return run->request->special ? *run->request->special : (ebb_case){0};
}

static ebb_status run_plan(ebb_plan *plan, ebb_request *request, ebb_stream *stream) {
    EBB_DECLARE_RUN(run, plan, request);
    run.stream = stream;
    EBB_TRY(ebb_compute_numbers(&run));
    EBB_TRY(ebb_select_views(&run));
    EBB_TRY(ebb_find_shapes(&run));
    return ebb_execute(&run);
}

static ebb_status run_case(const ebb_run *run, const ebb_case *special) {
    ebb_request request = *run->request;
    request.special = special;
    ebb_plan *plan;
    EBB_TRY(ebb_hold_plan(&request, &plan));
    const ebb_status status = run_plan(plan, &request, run->stream);
    ebb_release_plan(plan);
    return status;
}

static ebb_status run_on_host(ebb_run *run, ebb_iterator *iterator) {
    ebb_compute_scalars(run);
    (run->plan->expression.reduction_count ? ebb_fold_on_host : ebb_map_on_host)(run, iterator);
    ebb_internal_count_launch(&run->stream->launches);
    return EBB_OK;
}

/* A launch sees only the first of the views that share an array, so a graph is told of them all. */
static ebb_status enter_capture(const ebb_run *run, const ebb_iterator *iterator) {
    uint64_t capture;
    EBB_TRY(ebb_stream_find_capture(run->stream, &capture));
    if (!capture)
        return EBB_OK;
    ebb_keep_plan_for_ever(run->plan);
    const ebb_array *arrays[iterator->count];
    for (int i = 0; i < iterator->count; i++)
        arrays[i] = iterator->cursors[i].array;
    return ebb_arrays_enter_capture(run->stream, arrays, iterator->count);
}

static ebb_status run_one_pass(ebb_run *run) {
    ebb_cursor cursors[ebb_count_cursors(run->plan)];
    ebb_iterator iterator;
    ebb_set_count_of_terms(run);
    ebb_start_on_points(run, &iterator, cursors);
    if (ebb_stream_is_host(run->stream))
        return EBB_PROFILED(EBB_NAME_OF_EXPRESSIONS, run_on_host(run, &iterator));
    if (run->stream->may_capture)
        EBB_TRY(enter_capture(run, &iterator));
    return ebb_run_on_device(run, &iterator);
}

static ebb_status run_in_two_passes(ebb_run *run) {
    ebb_array totals;
    size_t bytes;
    ebb_workspace *workspace;
    EBB_TRY(ebb_array_lay_out(&totals, &bytes, run->plan->expression.total_dtype, run->totals.rank,
                              run->totals.dims));
    EBB_TRY(ebb_workspace_take_outer(run->stream, bytes, &workspace));
    ebb_array_place(&totals, &workspace->block, 0);
    run->request->totals = &totals;
    ebb_status status = run_case(run, &(ebb_case){.pass = 1});
    if (status == EBB_OK)
        status = run_case(run, &(ebb_case){.pass = 2});
    run->request->totals = NULL;
    ebb_workspace_put_back_outer(workspace);
    return status;
}

static size_t scratch_bytes(const ebb_array *target, ebb_array *scratch) {
    size_t bytes;
    *scratch = ebb_array_packed_like(target, NULL, &bytes);
    return ebb_round_up(bytes, SCRATCH_ALIGNMENT);
}

static ebb_status copy(const ebb_array *to, const ebb_array *from) {
    return ebb_move_with(to, from, ebb_copy_by_formula);
}

static ebb_status run_by_detours(ebb_run *run, const ebb_overlaps *found, ebb_block *block) {
    ebb_array targets[found->detour_count], scratches[found->detour_count];
    size_t offset = 0;
    for (int i = 0; i < found->detour_count; i++) {
        ebb_array *view = &run->views[found->detours[i]];
        const size_t bytes = scratch_bytes(view, &scratches[i]);
        ebb_array_place(&scratches[i], block, offset);
        offset += bytes;
        targets[i] = *view;
        *view = scratches[i];
        if (ebb_has_view(&run->plan->loaded, found->detours[i]))
            EBB_TRY(copy(&scratches[i], &targets[i]));
    }
    EBB_TRY(run_one_pass(run));
    for (int i = 0; i < found->detour_count; i++)
        EBB_TRY(copy(&targets[i], &scratches[i]));
    return EBB_OK;
}

static ebb_status run_in_workspace(ebb_run *run, const ebb_overlaps *found) {
    size_t bytes = 0;
    ebb_array unused;
    for (int i = 0; i < found->detour_count; i++)
        bytes += scratch_bytes(&run->views[found->detours[i]], &unused);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take_outer(run->stream, bytes, &workspace));
    const ebb_status status = run_by_detours(run, found, &workspace->block);
    ebb_workspace_put_back_outer(workspace);
    return status;
}

ebb_status ebb_execute(ebb_run *run) {
    const bool reduces = run->plan->expression.reduction_count > 0;
    if (is_empty(&run->result))
        return EBB_OK;
    if (run->needs_two_passes)
        return run_in_two_passes(run);
    ebb_overlaps found;
    EBB_TRY(ebb_find_overlaps(run, &found));
    if (reduces && run->terms == 0)
        return run_case(run, &(ebb_case){case_of(run).pass, .has_no_points = true});
    if (found.has_new_aliases)
        return run_case(run, &found.special);
    if (!ebb_stream_is_host(run->stream) && ebb_has_unlike_views(run, found.detour_count > 0)) {
        ebb_case special = case_of(run);
        special.has_unlike_views = true;
        return run_case(run, &special);
    }
    return found.detour_count > 0 ? run_in_workspace(run, &found) : run_one_pass(run);
}
