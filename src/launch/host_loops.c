#include "launch/host_loops.h"

#include "base/error.h"
#include "launch/vetting.h"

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

/* Whether a step of one index goes as far in every array as `length` steps of another. */
static bool continues(const ebb_vetting *vetting, const void *form, int outer, int inner,
                      int64_t length) {
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        const int64_t *strides = ebb_dims_in(form, array) + array->rank;
        const int *axes = array->access.pattern.axes;
        if (array->access.subscripts > 0 &&
            (array->access.is_scattered || strides[axes[outer]] != length * strides[axes[inner]]))
            return false;
    }
    return true;
}

/* Starting a row costs a loop as much as some dozens of points. */
static void join_rows(const ebb_job *job, const ebb_vetting *vetting, ebb_walk *walk) {
    const int rank = job->kernel->rank, outwards = walk->is_reversed ? 1 : -1;
    int64_t *lengths = walk->box.end + 3 - rank;
    int inner = walk->is_reversed ? 0 : rank - 1;
    for (int outer = inner + outwards; outer >= 0 && outer < rank; outer += outwards) {
        if (lengths[inner] > 1 &&
            lengths[inner] * lengths[outer] <= EBB_INTERNAL_MOST_SHORT_INDEX &&
            continues(vetting, job->form, outer, inner, lengths[inner])) {
            lengths[inner] *= lengths[outer];
            lengths[outer] = 1;
        } else {
            inner = outer;
        }
    }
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
    if (wants_reversal && job->result)
        *walk = walk_terms_reversed(job, lies_in_columns);
    else if (lies_in_columns && !job->has_aliases && job->kernel->loops[EBB_INTERNAL_BY_COLUMNS])
        *walk = (ebb_walk){EBB_INTERNAL_BY_COLUMNS, true, votes.farther > 0, job->box};
    else
        *walk = walk_forward(job, votes.closer > 0);
    if (!job->result && !job->kernel->checks_bounds &&
        vetting->findings.indices_only_choose_elements)
        join_rows(job, vetting, walk);
    return EBB_OK;
}
