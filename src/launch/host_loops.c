#include "launch/host_loops.h"

#include "base/error.h"
#include "launch/gather.h"
#include "launch/reduce_reversed.h"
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

/* The fast loop, unless the arrays overlap or the job's table of loops lacks that loop. */
static int fast_if_possible(const ebb_job *job, int fast_loop, bool is_in_table) {
    return is_in_table && !job->has_aliases ? fast_loop : EBB_INTERNAL_ANYHOW;
}

/* The strided loop is quick wherever the steps of its innermost index turn out to be 1. */
static int forward_loop(const ebb_job *job, bool is_strided) {
    const bool has_strided_loop = !job->host_code && job->kernel->loops[EBB_INTERNAL_STRIDED];
    return is_strided ? fast_if_possible(job, EBB_INTERNAL_STRIDED, has_strided_loop)
                      : fast_if_possible(job, EBB_INTERNAL_BY_ROWS, true);
}

static void gather_if_it_pays(const ebb_job *job, const ebb_vetting *vetting, ebb_walk *walk) {
    const bool has_slow_input = walk->loop == EBB_INTERNAL_STRIDED ||
                                (walk->loop == EBB_INTERNAL_BY_ROWS && walk->crosses_rows);
    if (!has_slow_input || !job->kernel->loops[EBB_INTERNAL_STRIDED])
        return;
    const ebb_gathering plan = ebb_plan_gathering(job, vetting, &walk->box);
    walk->gathered = plan.arrays;
    if (plan.arrays)
        walk->loop = plan.has_unit_strides ? EBB_INTERNAL_BY_ROWS : EBB_INTERNAL_STRIDED;
}

static void order_terms(const ebb_job *job, const ebb_vetting *vetting, ebb_votes votes,
                        ebb_walk *walk) {
    const bool wants_reversal = votes.closer > votes.farther;
    walk->is_reversed = wants_reversal || ebb_has_short_rows(job);
    walk->joins_terms = ebb_can_join_terms(job, vetting, walk->is_reversed);
    if (!walk->is_reversed)
        return;
    const int dealer = wants_reversal && are_first_strides_1(vetting, job->form)
                           ? EBB_INTERNAL_BY_COLUMNS
                           : EBB_INTERNAL_STRIDED;
    walk->loop =
        fast_if_possible(job, dealer, ebb_reducer_of(job->kernel)->reversal->dealers[dealer]);
}

static void order_points(const ebb_job *job, const ebb_vetting *vetting, ebb_votes votes,
                         ebb_walk *walk) {
    const bool wants_reversal = votes.closer > votes.farther;
    const bool can_reshape = ebb_can_reshape(job, vetting);
    walk->crosses_rows = votes.closer > 0;
    if (wants_reversal && !job->has_aliases && job->kernel->loops[EBB_INTERNAL_BY_COLUMNS] &&
        are_first_strides_1(vetting, job->form)) {
        walk->loop = EBB_INTERNAL_BY_COLUMNS;
        walk->is_reversed = true;
        walk->crosses_rows = votes.farther > 0;
    } else if (wants_reversal && can_reshape) {
        ebb_exchange_indices(job, vetting, &walk->box);
        walk->loop = forward_loop(job, true);
        walk->crosses_rows = votes.farther > 0;
    }
    if (can_reshape)
        ebb_join_rows(job, vetting, walk);
    gather_if_it_pays(job, vetting, walk);
}

ebb_status ebb_choose_walk(const ebb_job *job, ebb_walk *walk) {
    *walk = (ebb_walk){forward_loop(job, job->binding.is_strided), .box = job->box};
    if (!has_choice_of_order(job))
        return EBB_OK;
    ebb_vetting *vetting;
    EBB_TRY(ebb_vet_kernel(job->kernel, &vetting));
    const ebb_votes votes = ebb_compare_indices(vetting, job->form, 0, job->kernel->rank - 1);
    if (job->result)
        order_terms(job, vetting, votes, walk);
    else
        order_points(job, vetting, votes, walk);
    return EBB_OK;
}
