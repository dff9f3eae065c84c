/* One launch of a kernel of any kind, inside the library. */
#ifndef EBB_LAUNCH_JOB_H
#define EBB_LAUNCH_JOB_H

#include "program/fields.h"
#include "program/program.h"

#include <assert.h>

/* Who starts a team, and from how many points on. */
typedef struct {
    void (*spread)(struct ebb_internal_team_work *work);
    int64_t least_points;
} ebb_threads;

/* What runs a kernel on the CPU. Each pair is EBB_INTERNAL_BY_ROWS and EBB_INTERNAL_ANYHOW. */
typedef struct {
    ebb_threads threads;
    ebb_internal_loop *loops[2];
    ebb_internal_fold *folds[2];
} ebb_host_code;

typedef struct {
    /* As in ebb_internal_job. */
    ebb_internal_kernel *kernel;
    ebb_internal_box box;
    const void *arguments;
    char *form;
    ebb_internal_binding binding;

    const ebb_array *result; /* Of a reduction. Else NULL. */
    bool has_aliases;        /* Its arrays overlap so that the CPU's fast loops could go wrong. */
    ebb_front_end *front_end;

    /* For the library's own kernels. */
    const ebb_host_code *host_code; /* In place of the kernel's own, or NULL. */
    bool is_uncounted;              /* In EBB_STAT_LAUNCHES. */
    int64_t rows_of_all_jobs;       /* Of a reduction that may take several jobs. Else 0. */

    /* For a reduction on a GPU. */
    int64_t adjacent_rows; /* How many rows lie side by side in memory, as columns do. May be 0. */
    int moves[3];          /* Points are numbered with axis a + moves[a] of the box in place a. */

    /* The stream's workspace, while the job has it. A kernel that checks bounds reports at its
     * start, and a reduction on a device keeps its partial results behind that. */
    ebb_block *scratch;
    size_t partials_offset;
} ebb_job;

/* For a count and a unit that are both positive. */
static inline int64_t ebb_divide_up(int64_t count, int64_t unit) {
    assert(unit > 0);
    return (count - 1) / unit + 1;
}

/* At most `most` of the box's indices along an axis, from `first` on. */
static inline ebb_internal_box ebb_part_of_box(ebb_internal_box box, int axis, int64_t first,
                                               int64_t most) {
    box.first[axis] = first;
    box.end[axis] = ebb_internal_least(first + most, box.end[axis]);
    return box;
}

static inline int64_t ebb_job_points(const ebb_job *job) {
    return job->box.end[0] * job->box.end[1] * job->box.end[2];
}

/* A group kernel's points are groups, each of many items. */
static inline int64_t ebb_job_items(const ebb_job *job) {
    const ebb_internal_group *group = ebb_group_of(job->kernel);
    const int64_t most_groups = INT32_MAX; /* So that the product cannot overflow. */
    return group ? ebb_internal_least(ebb_job_points(job), most_groups) *
                       (int64_t)ebb_group_items(group)
                 : ebb_job_points(job);
}

static inline void ebb_job_count_launch(const ebb_job *job) {
    if (!job->is_uncounted)
        ebb_internal_count_launch(&job->binding.stream->launches);
}

/* Of a reduction: the points that go into one element of the result. They are called a *row*, and
 * are consecutive in the range's row-major order, whichever axes they span. */
static inline int64_t ebb_job_row_length(const ebb_job *job) {
    int64_t length = 1;
    for (int axis = 3 - job->kernel->rank + job->result->rank; axis < 3; axis++)
        length *= job->box.end[axis];
    return length;
}

/* The whole descriptor of an argument that is right. Binding kept its strides only in the form. */
static inline ebb_array ebb_job_array(const ebb_job *job, const ebb_leaf *leaf) {
    ebb_array array = *ebb_leaf_array(leaf, job->arguments);
    const ebb_internal_word *words = (const ebb_internal_word *)job->form;
    ebb_array_words at = ebb_array_words_at(leaf->form_offset, array.rank);
    array.data = (void *)words[at.data];
    for (int axis = 0; axis < array.rank; axis++)
        array.strides[axis] = words[at.strides + (size_t)axis];
    return array;
}

#endif
