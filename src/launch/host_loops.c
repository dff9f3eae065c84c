#include "launch/host_loops.h"

#include "base/error.h"
#include "launch/reshape.h"

/* A reduction with fewer points along its first index gains nothing from having that innermost. */
#define SHORTEST_REVERSED_RUN 8

static bool are_first_strides_1(const ebb_vetting *vetting, const void *form) {
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        const int64_t *dims = ebb_dims_in(form, array), *strides = dims + array->rank;
        if (array->rank > 0 && dims[0] > 1 && strides[0] != 1)
            return false;
    }
    return true;
}

static bool has_choice_of_order(const ebb_job *job) {
    const ebb_internal_kernel *kernel = job->kernel;
    if (kernel->rank == 1 || job->host_code || ebb_group_of(kernel))
        return false;
    return !job->result ||
           (ebb_job_points(job) >= EBB_INTERNAL_FEW_TERMS && job->result->rank < kernel->rank &&
            job->box.end[3 - kernel->rank] >= SHORTEST_REVERSED_RUN);
}

static ebb_walk walk_forward(const ebb_job *job, bool crosses_rows) {
    const bool has_strided_loop = !job->host_code && job->kernel->loops[EBB_INTERNAL_STRIDED];
    const int fast_loop = !job->binding.is_strided ? EBB_INTERNAL_BY_ROWS
                          : has_strided_loop       ? EBB_INTERNAL_STRIDED
                                                   : EBB_INTERNAL_ANYHOW;
    return (ebb_walk){job->has_aliases ? EBB_INTERNAL_ANYHOW : fast_loop, false, crosses_rows,
                      job->box};
}

static ebb_walk walk_terms_reversed(const ebb_job *job, bool lies_in_columns) {
    const int fast_lister = lies_in_columns ? EBB_INTERNAL_BY_COLUMNS : EBB_INTERNAL_STRIDED;
    const bool is_fast =
        !job->has_aliases && ebb_reducer_of(job->kernel)->reversal->listers[fast_lister];
    return (ebb_walk){is_fast ? fast_lister : EBB_INTERNAL_ANYHOW, true, false, job->box};
}

/* The strided loop is quick wherever the steps of its innermost index turn out to be 1. */
static ebb_walk walk_exchanged(const ebb_job *job, const ebb_vetting *vetting, bool crosses_rows) {
    const bool is_fast = !job->has_aliases && job->kernel->loops[EBB_INTERNAL_STRIDED];
    ebb_walk walk = {is_fast ? EBB_INTERNAL_STRIDED : EBB_INTERNAL_ANYHOW, false, crosses_rows,
                     job->box};
    ebb_exchange_indices(job, vetting, &walk.box);
    return walk;
}

ebb_status ebb_choose_walk(const ebb_job *job, ebb_walk *walk) {
    if (!has_choice_of_order(job)) {
        *walk = walk_forward(job, false);
        return EBB_OK;
    }
    ebb_vetting *vetting;
    EBB_TRY(ebb_vet_kernel(job->kernel, &vetting));
    const ebb_votes votes = ebb_compare_indices(vetting, job->form, 0, job->kernel->rank - 1);
    const bool wants_reversal = votes.closer > votes.farther;
    const bool lies_in_columns = wants_reversal && are_first_strides_1(vetting, job->form);
    const bool can_reshape = ebb_can_reshape(job, vetting);
    if (wants_reversal && job->result)
        *walk = walk_terms_reversed(job, lies_in_columns);
    else if (lies_in_columns && !job->has_aliases && job->kernel->loops[EBB_INTERNAL_BY_COLUMNS])
        *walk = (ebb_walk){EBB_INTERNAL_BY_COLUMNS, true, votes.farther > 0, job->box};
    else if (wants_reversal && can_reshape)
        *walk = walk_exchanged(job, vetting, votes.farther > 0);
    else
        *walk = walk_forward(job, votes.closer > 0);
    if (can_reshape)
        ebb_join_rows(job, vetting, walk);
    return EBB_OK;
}
