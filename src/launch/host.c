#include "launch/host.h"

#include "launch/reduce_host.h"
#include "launch/team.h"

/* More arrays than this are taken to overlap. */
#define MAX_COMPARED_ARRAYS 64

/* Holds copies of the job's fields, since each pointer that another core follows costs that core a
 * cache miss. */
typedef struct {
    ebb_team_work work;
    ebb_internal_loop *loop;
    const void *form;
    ebb_internal_box box;
} shared_range;

/* The outermost axis that shares out evenly enough, so that threads keep whole rows. Else the
 * longest. */
static int axis_to_share(const ebb_internal_box *box, int threads) {
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (box->end[axis] % threads == 0 || box->end[axis] >= 8 * (int64_t)threads)
            return axis;
        if (box->end[axis] > box->end[longest])
            longest = axis;
    }
    return longest;
}

static int64_t start_along(const ebb_internal_box *box, int axis, int thread, int threads) {
    const int64_t length = box->end[axis];
    return (axis == 2 ? ebb_share_start_in_row : ebb_share_start)(length, thread, threads);
}

static void run_share_of_range(const ebb_team_work *work, int thread, int threads) {
    const shared_range *range = (const shared_range *)work;
    ebb_internal_box share = range->box;
    int axis = axis_to_share(&range->box, threads);
    share.first[axis] = start_along(&range->box, axis, thread, threads);
    share.end[axis] = start_along(&range->box, axis, thread + 1, threads);
    range->loop(range->form, &share);
}

static bool is_worth_sharing(const ebb_job *job, ebb_threads threads) {
    const ebb_internal_group *group = ebb_group_of(job->kernel);
    int64_t points = ebb_job_points(job);
    if (!group)
        return points >= threads.least_points;
    int64_t group_items = (int64_t)ebb_group_items(group);
    return threads.spread && points > 1 && points >= threads.least_points / group_items;
}

/* The bytes that each array of a job spans. */
typedef struct {
    const ebb_job *job;
    int count;
    struct {
        uintptr_t start;
        uintptr_t end;
        bool is_written;
    } spans[MAX_COMPARED_ARRAYS];
} span_list;

/* Fails, with no message, if the array may share a byte with an earlier one and either is written.
 */
static ebb_status add_span(const ebb_leaf *leaf, void *context) {
    span_list *list = context;
    const ebb_array array = ebb_job_array(list->job, leaf);
    uintptr_t start = (uintptr_t)array.data;
    uintptr_t end = start + ebb_array_extent(&array);
    if (list->count == MAX_COMPARED_ARRAYS)
        return EBB_ERROR_LIMIT;
    for (int i = 0; i < list->count; i++)
        if ((list->spans[i].is_written || !leaf->read_only) && start < list->spans[i].end &&
            list->spans[i].start < end)
            return EBB_ERROR_ARGUMENT;
    list->spans[list->count].start = start;
    list->spans[list->count].end = end;
    list->spans[list->count++].is_written = !leaf->read_only;
    return EBB_OK;
}

static bool are_arrays_apart(const ebb_job *job) {
    span_list list;
    list.job = job;
    list.count = 0;
    return ebb_each_array(job->kernel->parameters, add_span, &list) == EBB_OK;
}

void ebb_job_run_on_host(const ebb_job *job) {
    const ebb_internal_kernel *kernel = job->kernel;
    const ebb_host_code *own = job->host_code;
    const ebb_threads threads =
        own ? own->threads : (ebb_threads){kernel->spread, kernel->parallel_items};
    const ebb_internal_reducer *reducer = ebb_reducer_of(kernel);
    if (reducer) {
        const bool needs_any_fold = job->binding.is_strided || !are_arrays_apart(job);
        ebb_reduce_on_host(&(ebb_host_reduction){
            reducer, threads, (own ? own->folds : reducer->folds)[needs_any_fold], job->form,
            ebb_job_dims(job), job->result, ebb_job_row_length(job)});
        return;
    }
    ebb_internal_loop *loop = (own ? own->loops : kernel->loops)[job->binding.is_strided];
    if (is_worth_sharing(job, threads))
        ebb_spread(threads,
                   &(shared_range){{.run = run_share_of_range}, loop, job->form, job->box}.work);
    else
        loop(job->form, &job->box);
}
