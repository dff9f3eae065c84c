#include "launch/overlaps.h"

#include "array/move.h"
#include "base/error.h"
#include "device/workspace.h"
#include "launch/run.h"
#include "launch/vetting.h"

#include <string.h>

typedef struct {
    ebb_array array;
    size_t host_offset;
    size_t form_offset;
    const ebb_internal_field *parameter; /* The outermost field that holds it. */
    bool is_const;
    bool needs_copy;
} argument;

typedef struct {
    ebb_job *job;
    argument *arguments;
    size_t count;
    bool has_aliases; /* Some overlap remains after the copies. */
} overlaps;

static ebb_status add_argument(const ebb_leaf *leaf, void *context) {
    overlaps *all = context;
    const ebb_leaf *outermost = leaf;
    while (outermost->parent->field)
        outermost = outermost->parent;
    all->arguments[all->count++] = (argument){ebb_job_array(all->job, leaf),
                                              leaf->host_offset,
                                              leaf->form_offset,
                                              outermost->field,
                                              leaf->read_only,
                                              false};
    return EBB_OK;
}

static bool keep_to_same_points(const ebb_access *a, const ebb_access *b) {
    return !a->is_scattered && !b->is_scattered &&
           memcmp(&a->pattern, &b->pattern, sizeof a->pattern) == 0;
}

static int64_t end_of(const ebb_vetted_array *array, const int64_t *words) {
    return words[0] + ebb_internal_span(array->rank, words + 1, words + 1 + array->rank) *
                          (int64_t)ebb_internal_size(array->dtype);
}

static bool is_plain_pair(const ebb_vetted_array *a, const ebb_vetted_array *b, const int64_t *form,
                          bool *is_in_place) {
    const int64_t *a_words = form + a->first_word;
    const int64_t *b_words = form + b->first_word;
    if (a_words[0] != b_words[0])
        return a_words[0] < b_words[0] ? end_of(a, a_words) <= b_words[0]
                                       : end_of(b, b_words) <= a_words[0];
    *is_in_place = true;
    bool is_one_view = a->rank == b->rank && a->dtype == b->dtype;
    for (int word = 1; word <= 2 * a->rank && is_one_view; word++)
        is_one_view = a_words[word] == b_words[word];
    return is_one_view && keep_to_same_points(&a->access, &b->access);
}

bool ebb_overlaps_only_in_place(const ebb_vetting *vetting, const void *form, bool *is_in_place) {
    *is_in_place = false;
    const ebb_vetted_array *end = vetting->arrays + vetting->count;
    for (const ebb_vetted_array *written = vetting->arrays; written < end; written++)
        for (const ebb_vetted_array *other = vetting->arrays;
             written->access.is_written && other < end; other++)
            if (other != written && !is_plain_pair(written, other, form, is_in_place))
                return false;
    return true;
}

/* A struct's fields may overlap by design, and one array may be passed twice. Both are then as one
 * array, whose elements the points must share out. */
static ebb_status settle(overlaps *all, argument *a, argument *b) {
    ebb_vetting *vetting;
    EBB_TRY(ebb_vet_kernel(all->job->kernel, &vetting));
    const ebb_access first = vetting->arrays[a - all->arguments].access;
    const ebb_access second = vetting->arrays[b - all->arguments].access;
    all->job->has_aliases |= !vetting->findings.shows_all;
    if (!first.is_used || !second.is_used || (!first.is_written && !second.is_written))
        return EBB_OK;
    const bool is_one_view = ebb_are_same_elements(&a->array, &b->array);
    const bool is_one_point = ebb_job_points(all->job) == 1 && !ebb_group_of(all->job->kernel);
    const bool is_in_place = is_one_view && keep_to_same_points(&first, &second);
    if (first.is_written != second.is_written && !is_in_place && !is_one_point) {
        (first.is_written ? b : a)->needs_copy = true;
        return EBB_OK;
    }
    all->has_aliases = true;
    all->job->has_aliases |= !is_in_place || !vetting->updates_in_one_store;
    if (is_one_view || is_one_point || a->parameter == b->parameter || !vetting->findings.is_exact)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT,
                    "%s overlaps %s, and both may be written. Declare one const, or pass one array "
                    "that holds both",
                    a->parameter->name, b->parameter->name);
}

static ebb_array bytes_of(ebb_array array) {
    array.dims[0] = (int64_t)ebb_array_extent(&array);
    array.strides[0] = 1;
    array.rank = 1;
    array.dtype = EBB_U8;
    return array;
}

static size_t room_for(const overlaps *all, size_t bytes) {
    return ebb_round_up(bytes, all->job->binding.stream->device->facts.alignment);
}

/* A copy has the original's strides, and so the gaps between its elements too. */
static ebb_status run_on_copies(const overlaps *all, ebb_block *scratch, size_t offset) {
    ebb_job job = *all->job;
    uint64_t kept[job.kernel->parameters->host_size / sizeof(uint64_t) + 1];
    job.arguments = memcpy(kept, job.arguments, job.kernel->parameters->host_size);
    job.scratch = scratch;
    for (const argument *each = all->arguments; each < all->arguments + all->count; each++) {
        if (!each->needs_copy)
            continue;
        const ebb_array original = bytes_of(each->array);
        ebb_array copy = {.dtype = EBB_U8, .rank = 1, .dims = {original.dims[0]}, .strides = {1}};
        ebb_array_place(&copy, scratch, offset);
        EBB_TRY(ebb_move(&copy, &original));
        ebb_array_place((ebb_array *)((char *)kept + each->host_offset), scratch, offset);
        memcpy(job.form + each->form_offset, &copy.data, sizeof copy.data);
        offset += room_for(all, (size_t)original.dims[0]);
    }
    return ebb_job_run(&job);
}

static ebb_status run_settled(const overlaps *all) {
    size_t copies = 0;
    for (const argument *each = all->arguments; each < all->arguments + all->count; each++)
        copies += each->needs_copy ? room_for(all, ebb_array_extent(&each->array)) : 0;
    if (copies == 0)
        return ebb_job_run(all->job);
    ebb_workspace *workspace;
    const size_t start = room_for(all, ebb_job_plan_scratch(all->job));
    EBB_TRY(ebb_job_take_workspace(all->job, start + copies, &workspace));
    const ebb_status status = run_on_copies(all, &workspace->block, start);
    ebb_workspace_put_back(workspace);
    return status;
}

ebb_status ebb_job_run_with_overlaps(ebb_job *job) {
    argument arguments[job->kernel->parameters->host_size / sizeof(ebb_array) + 1];
    overlaps all = {job, arguments, 0, false};
    ebb_each_array(job->kernel->parameters, add_argument, &all);
    for (argument *a = arguments; a < arguments + all.count; a++)
        for (argument *b = a + 1; b < arguments + all.count; b++)
            if (!(a->is_const && b->is_const) && ebb_arrays_overlap(&a->array, &b->array))
                EBB_TRY(settle(&all, a, b));
    const ebb_dialect *dialect = job->binding.stream->device->backend->dialect;
    if (all.has_aliases && dialect && dialect->takes_buffers_for_apart)
        job->kernel = &job->kernel->vetting->for_aliases;
    return run_settled(&all);
}
