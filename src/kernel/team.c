#include "kernel/team.h"

#include "kernel/groups.h"

/* Holds copies, since each pointer that another core follows costs it a cache miss. */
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

/* Shares of a long row start at multiples of this. Threads then share no cache line, and their
 * number does not decide which points a vectorised loop leaves to its scalar end. */
#define ROW_GRAIN 64

static int64_t start_along(const ebb_internal_box *box, int axis, int thread, int threads) {
    const int64_t length = box->end[axis];
    const int64_t start = ebb_share_start(length, thread, threads);
    const bool is_long_row = axis == 2 && length >= (int64_t)threads * 8 * ROW_GRAIN;
    return is_long_row && start < length ? start / ROW_GRAIN * ROW_GRAIN : start;
}

static void run_share_of_range(const ebb_team_work *work, int thread, int threads) {
    const shared_range *range = (const shared_range *)work;
    ebb_internal_box share = range->box;
    int axis = axis_to_share(&range->box, threads);
    share.first[axis] = start_along(&range->box, axis, thread, threads);
    share.end[axis] = start_along(&range->box, axis, thread + 1, threads);
    range->loop(range->form, &share);
}

static bool is_worth_sharing(const ebb_job *job) {
    const ebb_internal_group *group = ebb_group_of(job->kernel);
    int64_t points = ebb_job_points(job);
    if (!group)
        return points >= job->kernel->parallel_items;
    int64_t group_items = (int64_t)ebb_group_items(group);
    return job->kernel->spread && points > 1 && points >= job->kernel->parallel_items / group_items;
}

void ebb_job_run_on_host(const ebb_job *job) {
    ebb_internal_loop *loop = job->kernel->loops[job->binding.is_strided];
    if (is_worth_sharing(job))
        ebb_spread(job->kernel,
                   &(shared_range){{.run = run_share_of_range}, loop, job->form, job->box}.work);
    else
        loop(job->form, &job->box);
}
