/* One launch of a kernel of any kind, inside the library. */
#ifndef EBB_KERNEL_JOB_H
#define EBB_KERNEL_JOB_H

#include "kernel/fields.h"

#include <ebbpool/internal/groups.h>
#include <ebbpool/internal/reduction.h>

typedef struct {
    /* As in ebb_internal_job. */
    ebb_internal_kernel *kernel;
    ebb_internal_box box;
    const void *arguments;
    char *form;
    ebb_internal_binding binding;

    const ebb_array *result; /* Of a reduction. Else NULL. */

    /* For the library's own kernels. */
    bool is_uncounted;        /* In EBB_STAT_LAUNCHES. */
    bool has_deep_views;      /* See builtin/elements.h. */
    bool has_adjacent_rows;   /* A reduction's rows lie side by side in memory, as columns do. */
    int64_t rows_of_all_jobs; /* Of a reduction that may take several jobs. Else 0. */

    /* The stream's workspace, while the job has it. A kernel that checks bounds reports at its
     * start, and a reduction on a device keeps its partial results behind that. */
    ebb_block *scratch;
    size_t partials_offset;
} ebb_job;

static inline int64_t ebb_job_points(const ebb_job *job) {
    return job->box.end[0] * job->box.end[1] * job->box.end[2];
}

static inline void ebb_job_count_launch(const ebb_job *job) {
    if (!job->is_uncounted)
        ebb_internal_count_launch(&job->binding.stream->launches);
}

/* NULL for a kernel of another kind. */

static inline const ebb_internal_group *ebb_group_of(const ebb_internal_kernel *kernel) {
    return kernel->kind == EBB_INTERNAL_OF_GROUPS ? kernel->details : NULL;
}

static inline const ebb_internal_reducer *ebb_reducer_of(const ebb_internal_kernel *kernel) {
    return kernel->kind == EBB_INTERNAL_OF_TERMS ? kernel->details : NULL;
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
