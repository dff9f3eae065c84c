#include "launch/reshape.h"

/* The accesses count a device's code too, which may have another pattern than the host's. */
bool ebb_can_reshape(const ebb_job *job, const ebb_vetting *vetting) {
    if (job->kernel->checks_bounds || !vetting->findings.ignores_strides ||
        !vetting->findings.indices_only_choose_elements)
        return false;
    for (size_t i = 0; i < vetting->count; i++)
        if (vetting->arrays[i].access.subscripts > 0 && vetting->arrays[i].access.is_scattered)
            return false;
    return true;
}

/* An array's start moves so that the element at the pattern's offsets stays where it was. */
void ebb_exchange_indices(const ebb_job *job, const ebb_vetting *vetting, ebb_internal_box *box) {
    const int last = job->kernel->rank - 1;
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        if (array->access.subscripts == 0)
            continue;
        const ebb_pattern *pattern = &array->access.pattern;
        ebb_internal_word *start = (ebb_internal_word *)job->form + array->first_word;
        ebb_internal_word *strides = start + 1 + array->rank;
        const int64_t difference = strides[pattern->axes[0]] - strides[pattern->axes[last]];
        strides[pattern->axes[0]] -= difference;
        strides[pattern->axes[last]] += difference;
        *start += difference * (pattern->offsets[0] - pattern->offsets[last]) *
                  (int64_t)ebb_internal_size(array->dtype);
    }
    box->end[2 - last] = job->box.end[2];
    box->end[2] = job->box.end[2 - last];
}

/* Whether a step of one index goes as far in every array as `length` steps of another. */
static bool continues(const ebb_vetting *vetting, const void *form, int outer, int inner,
                      int64_t length) {
    for (const ebb_vetted_array *array = vetting->arrays; array < vetting->arrays + vetting->count;
         array++) {
        const int64_t *strides = ebb_dims_in(form, array) + array->rank;
        const int *axes = array->access.pattern.axes;
        if (array->access.subscripts > 0 && strides[axes[outer]] != length * strides[axes[inner]])
            return false;
    }
    return true;
}

void ebb_join_rows(const ebb_job *job, const ebb_vetting *vetting, ebb_walk *walk) {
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

/* Whether the points along `count` indices, from the innermost outwards, are one row in every
 * array. */
static bool are_one_row(const ebb_job *job, const ebb_vetting *vetting, int inner, int count) {
    const int64_t *lengths = job->box.end + 3 - job->kernel->rank;
    int64_t joined = lengths[inner];
    for (int depth = 1; depth < count; depth++) {
        const int outer = inner == 0 ? depth : inner - depth;
        if (lengths[outer] > 1 && !continues(vetting, job->form, outer, inner, joined))
            return false;
        joined *= lengths[outer];
    }
    return joined <= EBB_INTERNAL_MOST_SHORT_INDEX;
}

/* Forward, longer rows would give other bits if they were joined, and so would brief ones that were
 * joined only in part. */
bool ebb_can_join_terms(const ebb_job *job, const ebb_vetting *vetting, bool is_reversed) {
    const int rank = job->kernel->rank, kept = job->result->rank;
    const int64_t lanes = ebb_reducer_of(job->kernel)->leaf / EBB_INTERNAL_DEPTH;
    const bool keeps_bits =
        is_reversed ? kept == 0 : job->box.end[2] < EBB_INTERNAL_BRIEF_ROW(lanes);
    return keeps_bits && ebb_can_reshape(job, vetting) &&
           are_one_row(job, vetting, is_reversed ? 0 : rank - 1, rank - kept);
}
