#include "launch/reduce_device.h"

#include "base/error.h"
#include "launch/grid.h"

#include <assert.h>

/* The first launch aims at this many groups. On a GPU that is about four times what the largest can
 * hold at once, so that the last groups leave little of it idle. */
#define GROUPS_FOR_A_GPU 4096
#define GROUPS_FOR_A_CPU 256

/* A *turn* is one point for each item of a GPU's group, or one leaf for a CPU's only item. A group
 * has at least this many turns, to pay for combining across its items. */
#define FEWEST_TURNS 4

/* A row of up to this many turns stays with one group, which is quicker than a second launch. */
#define TURNS_WORTH_ONE_LAUNCH 16

/* Where rows lie side by side, each item of a GPU folds a share alone, so that neighbouring items
 * read neighbouring elements. That takes enough rows to fill a few warps, and shares long enough
 * that their partial results are few. */
#define FEWEST_ADJACENT_ROWS 64
#define SHORTEST_OWN_SHARE 64

/* The order of combining depends on this count. So it is the rows of the whole reduction, however
 * they are cut into jobs. */
static int64_t rows_to_plan_for(const ebb_job *job) {
    return job->rows_of_all_jobs ? job->rows_of_all_jobs : ebb_array_length(job->result);
}

static bool items_take_rows(const ebb_job *job) {
    return job->has_adjacent_rows && job->binding.stream->device->facts.is_gpu &&
           rows_to_plan_for(job) >= FEWEST_ADJACENT_ROWS;
}

static int64_t divided_up(int64_t count, int64_t unit) {
    assert(unit > 0);
    return (count - 1) / unit + 1;
}

/* How many points of a row go to each group. */
static int64_t choose_share(const ebb_job *job) {
    const ebb_device *device = job->binding.stream->device;
    const bool is_gpu = device->facts.is_gpu;
    const int64_t turn = is_gpu ? (int64_t)ebb_reduction_group_items(job->kernel, device)
                                : ebb_reducer_of(job->kernel)->leaf;
    const int64_t rows = rows_to_plan_for(job), row_length = ebb_job_row_length(job);
    if (items_take_rows(job)) {
        int64_t share = divided_up(row_length, divided_up(GROUPS_FOR_A_GPU * turn, rows));
        share = ebb_internal_least(share, (int64_t)EBB_INTERNAL_DEPTH * EBB_INTERNAL_DEPTH);
        return ebb_internal_least(row_length,
                                  share < SHORTEST_OWN_SHARE ? SHORTEST_OWN_SHARE : share);
    }
    const int64_t turns = divided_up(row_length, turn);
    if (turns <= TURNS_WORTH_ONE_LAUNCH)
        return row_length;
    int64_t groups = divided_up(is_gpu ? GROUPS_FOR_A_GPU : GROUPS_FOR_A_CPU, rows);
    int64_t share = divided_up(turns, groups);
    /* An item adds up its leaves one after another, and on a GPU a leaf is DEPTH turns. */
    int64_t most = is_gpu ? EBB_INTERNAL_DEPTH * EBB_INTERNAL_DEPTH : EBB_INTERNAL_DEPTH;
    return turn * (share < FEWEST_TURNS ? FEWEST_TURNS : ebb_internal_least(share, most));
}

size_t ebb_reduction_partials_size(const ebb_job *job) {
    int64_t shares = divided_up(ebb_job_row_length(job), choose_share(job));
    return shares == 1 ? 0
                       : (size_t)(ebb_array_length(job->result) * shares) *
                             ebb_internal_size(ebb_reducer_of(job->kernel)->dtype);
}

/* Completes a plan that says what is read and written, and queues it. */
static ebb_status launch(ebb_packet *packet, ebb_internal_plan plan, void *to,
                         bool has_one_item_a_share) {
    const ebb_job *job = packet->job;
    const ebb_device *device = job->binding.stream->device;
    int64_t items = (int64_t)ebb_reduction_group_items(job->kernel, device);
    while (items > (int64_t)packet->most_group_items)
        items /= 2;
    plan.width = 1;
    while (!has_one_item_a_share && plan.width < items && plan.width * FEWEST_TURNS < plan.share)
        plan.width *= 2;
    plan.pace = ebb_internal_point_at(plan.width, plan.dims);
    plan.shares = divided_up(plan.row_length, plan.share);
    plan.rows_per_task = items / plan.width;
    plan.tasks = divided_up(plan.rows, plan.rows_per_task) * plan.shares;
    int64_t most_groups =
        device->facts.is_gpu ? (int64_t)device->facts.max_groups[0] : GROUPS_FOR_A_CPU;
    plan.tasks_per_group = divided_up(plan.tasks, most_groups);

    void *partials = plan.reads_partials ? job->scratch->handle : to;
    return ebb_packet_launch_plan(packet, &plan, to, partials,
                                  (size_t)divided_up(plan.tasks, plan.tasks_per_group),
                                  (size_t)items);
}

static ebb_internal_point as_three_axes(const int64_t *values, int rank, int64_t leading) {
    return (ebb_internal_point){rank > 2 ? values[rank - 3] : leading,
                                rank > 1 ? values[rank - 2] : leading,
                                rank > 0 ? values[rank - 1] : leading};
}

ebb_status ebb_reduce_on_device(const ebb_job *job) {
    const ebb_internal_point endless_row = {1, 1, INT64_MAX};
    ebb_packet packet;
    EBB_TRY(ebb_packet_fill(&packet, job));

    ebb_internal_plan plan = {.dims = ebb_job_dims(job),
                              .rows = ebb_array_length(job->result),
                              .row_length = ebb_job_row_length(job),
                              .share = choose_share(job)};
    if (plan.share < plan.row_length) {
        plan.to_dims = endless_row;
        plan.to_strides.k = 1;
        plan.to_offset = (int64_t)job->partials_offset;
        EBB_TRY(launch(&packet, plan, job->scratch->handle, items_take_rows(job)));
        plan.reads_partials = true;
        plan.partials_offset = plan.to_offset;
        plan.dims = endless_row;
        plan.row_length = plan.share = divided_up(plan.row_length, plan.share);
    }
    plan.to_dims = as_three_axes(job->result->dims, job->result->rank, 1);
    plan.to_strides = as_three_axes(job->result->strides, job->result->rank, 0);
    size_t offset;
    void *buffer = ebb_array_buffer(job->result, &offset);
    plan.to_offset = (int64_t)offset;
    return launch(&packet, plan, buffer, items_take_rows(job) && !plan.reads_partials);
}
