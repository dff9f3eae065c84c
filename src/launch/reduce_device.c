#include "launch/reduce_device.h"

#include "base/error.h"
#include "launch/grid.h"
#include "launch/vetting.h"

/* The first launch aims at this many groups. On a GPU that is about four times what the largest can
 * hold at once, so that the last groups leave little of it idle. */
#define GROUPS_FOR_A_GPU 4096
#define GROUPS_FOR_A_CPU 256

/* A *turn* is one point for each item that works on a GPU's share, or one leaf for a CPU's only
 * item. An item has at least a few turns, to pay for finding its place and combining its total.
 * That takes about as many instructions as two turns do, so it gets more once the GPU is full. */
#define FEWEST_TURNS 4
#define TURNS_ON_A_FULL_GPU 16
#define ITEMS_OF_A_FULL_GPU (1 << 18)

/* A row of up to this many turns stays with one group, which is quicker than a second launch. */
#define TURNS_WORTH_ONE_LAUNCH 16

/* As many items as make a warp, and as read one sector of floats. */
#define WARP 32
#define ITEMS_OF_A_SECTOR 8

/* Whether the first of two axes of the box should be the inner one. The stride along an axis of one
 * point says nothing. */
static bool is_inner(const ebb_job *job, const ebb_vetting *vetting, int axis, int other) {
    const int first = 3 - job->kernel->rank;
    return job->box.end[axis] > 1 &&
           (job->box.end[other] == 1 ||
            ebb_lies_closer_along(vetting, job->form, axis - first, other - first));
}

ebb_status ebb_order_reduction(ebb_job *job) {
    const int first = 3 - job->kernel->rank, first_folded = first + job->result->rank;
    ebb_vetting *vetting;
    if (!job->binding.stream->device->facts.is_gpu || first == 2)
        return EBB_OK;
    EBB_TRY(ebb_vet_kernel(job->kernel, &vetting));
    int order[] = {0, 1, 2}; /* The kept axes are sorted among themselves, and so are the others. */
    for (int axis = first + 1; axis < 3; axis++) {
        int place = axis;
        for (; place != first && place != first_folded &&
               is_inner(job, vetting, order[place - 1], axis);
             place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    job->adjacent_rows = 1;
    for (int place = first; place < 3; place++) {
        job->moves[place] = order[place] - place;
        if (place < first_folded && is_inner(job, vetting, order[place], order[2]))
            job->adjacent_rows *= job->box.end[order[place]];
    }
    return EBB_OK;
}

/* The order of combining depends on this count. So it is the rows of the whole reduction, however
 * they are cut into jobs. */
static int64_t rows_to_plan_for(const ebb_job *job) {
    return job->rows_of_all_jobs ? job->rows_of_all_jobs : ebb_array_length(job->result);
}

static int64_t clamped(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : ebb_internal_least(value, most);
}

static int64_t turns_for(const ebb_job *job, int64_t row_length) {
    if (!job->binding.stream->device->facts.is_gpu)
        return FEWEST_TURNS;
    return clamped(rows_to_plan_for(job) * row_length / ITEMS_OF_A_FULL_GPU, FEWEST_TURNS,
                   TURNS_ON_A_FULL_GPU);
}

/* A few adjacent rows all go abreast, since their next points then follow in memory. */
static int64_t choose_abreast(int64_t adjacent_rows, int64_t items) {
    if (adjacent_rows <= 1 || items <= 1)
        return 1;
    if (2 * adjacent_rows <= items)
        return adjacent_rows;
    return items < WARP ? items : WARP;
}

static int64_t widest_for(int64_t abreast, int64_t items) {
    int64_t width = 1;
    while (2 * width * abreast <= items)
        width *= 2;
    return width;
}

/* How many points of a row go to each group. */
static int64_t choose_share(const ebb_job *job) {
    const ebb_device *device = job->binding.stream->device;
    const bool is_gpu = device->facts.is_gpu;
    const int64_t items = (int64_t)ebb_reduction_group_items(job->kernel, device);
    const int64_t abreast = choose_abreast(job->adjacent_rows, items);
    const int64_t turn = is_gpu ? widest_for(abreast, items) : ebb_reducer_of(job->kernel)->leaf;
    const int64_t row_length = ebb_job_row_length(job), turns = ebb_divide_up(row_length, turn);
    if (turns <= TURNS_WORTH_ONE_LAUNCH)
        return row_length;
    const int64_t shares = ebb_divide_up(is_gpu ? GROUPS_FOR_A_GPU : GROUPS_FOR_A_CPU,
                                         ebb_divide_up(rows_to_plan_for(job), abreast));
    /* An item adds up its leaves one after another, and on a GPU a leaf is DEPTH turns. */
    const int64_t most = is_gpu ? EBB_INTERNAL_DEPTH * EBB_INTERNAL_DEPTH : EBB_INTERNAL_DEPTH;
    return ebb_internal_least(
        row_length, turn * clamped(ebb_divide_up(turns, shares), turns_for(job, row_length), most));
}

size_t ebb_reduction_partials_size(const ebb_job *job) {
    int64_t shares = ebb_divide_up(ebb_job_row_length(job), choose_share(job));
    return shares == 1 ? 0
                       : (size_t)(ebb_array_length(job->result) * shares) *
                             ebb_internal_size(ebb_reducer_of(job->kernel)->dtype);
}

static int64_t choose_width(const ebb_internal_plan *plan, int64_t items, int64_t turns) {
    const int64_t widest = widest_for(plan->abreast, items);
    int64_t width = 1;
    while (width < widest &&
           width * (width * plan->abreast < ITEMS_OF_A_SECTOR ? FEWEST_TURNS : turns) < plan->share)
        width *= 2;
    return width;
}

/* Completes a plan that says what is read and written, and queues it. */
static ebb_status launch(ebb_packet *packet, ebb_internal_plan plan, void *to) {
    const ebb_job *job = packet->job;
    const ebb_device *device = job->binding.stream->device;
    int64_t items = (int64_t)ebb_reduction_group_items(job->kernel, device);
    while (items > (int64_t)packet->most_group_items)
        items /= 2;
    plan.abreast = choose_abreast(plan.reads_partials ? 1 : job->adjacent_rows, items);
    plan.reciprocal_of_abreast = ebb_reciprocal_of(plan.abreast);
    const int64_t turns = turns_for(job, plan.row_length);
    const int64_t width = choose_width(&plan, items, turns);
    plan.width_bits = __builtin_ctzll((uint64_t)width);
    plan.pace = ebb_internal_point_at(width, plan.range.dims);
    plan.shares = ebb_divide_up(plan.row_length, plan.share);
    plan.rows_per_task = items / (width * plan.abreast) * plan.abreast;
    plan.tasks_per_share = ebb_divide_up(plan.rows, plan.rows_per_task);
    plan.reciprocal_of_tasks = ebb_reciprocal_of(plan.tasks_per_share);

    const int64_t tasks = plan.tasks_per_share * plan.shares;
    const int64_t most_groups =
        device->facts.is_gpu ? (int64_t)device->facts.max_groups[0] : GROUPS_FOR_A_CPU;
    /* Items get their turns from several tasks, if rows are short. */
    const int64_t wanted = turns > FEWEST_TURNS ? turns / ebb_divide_up(plan.share, width) : 1;
    plan.tasks_per_group = clamped(wanted, ebb_divide_up(tasks, most_groups), tasks);

    void *partials = plan.reads_partials ? job->scratch->handle : to;
    return ebb_packet_launch_plan(packet, &plan, to, partials,
                                  (size_t)ebb_divide_up(tasks, plan.tasks_per_group),
                                  (size_t)(plan.rows_per_task * width));
}

/* The values for `rank` axes of the box from `first` on, in the order of the job's `moves`, as the
 * last of three. */
static ebb_internal_point in_order(const ebb_job *job, const int64_t *values, int first, int rank,
                                   int64_t leading) {
    int64_t three[] = {leading, leading, leading};
    for (int axis = 0; axis < rank; axis++)
        three[3 - rank + axis] = values[axis + job->moves[first + axis]];
    return (ebb_internal_point){three[0], three[1], three[2]};
}

static int64_t sources_of(const int moves[3]) {
    int64_t sources = 0;
    for (int place = 0; place < 3; place++)
        sources |= place << 8 * (place + moves[place]);
    return sources;
}

ebb_status ebb_reduce_on_device(const ebb_job *job) {
    const ebb_array *result = job->result;
    const int first = 3 - job->kernel->rank;
    ebb_packet packet;
    EBB_TRY(ebb_packet_fill(&packet, job));

    ebb_internal_plan plan = {.range = ebb_numbering_of(in_order(job, job->box.end, 0, 3, 1)),
                              .sources = sources_of(job->moves),
                              .rows = ebb_array_length(result),
                              .row_length = ebb_job_row_length(job),
                              .share = choose_share(job)};
    if (plan.share < plan.row_length) {
        plan.to_offset = (int64_t)job->partials_offset;
        EBB_TRY(launch(&packet, plan, job->scratch->handle));
        plan.reads_partials = true;
        plan.partials_offset = plan.to_offset;
        plan.range = ebb_numbering_of((ebb_internal_point){1, 1, INT64_MAX});
        plan.sources = sources_of((int[3]){0});
        plan.row_length = plan.share = ebb_divide_up(plan.row_length, plan.share);
    }
    plan.to = ebb_numbering_of(in_order(job, result->dims, first, result->rank, 1));
    plan.to_strides = in_order(job, result->strides, first, result->rank, 0);
    size_t offset;
    void *buffer = ebb_array_buffer(result, &offset);
    plan.to_offset = (int64_t)offset;
    return launch(&packet, plan, buffer);
}
