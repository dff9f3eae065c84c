/* Checking a launch, ordering its streams, and saying what is wrong with it. */
#include "base/error.h"
#include "base/profiler.h"
#include "kernel/job.h"

#include <inttypes.h>

static ebb_status explain_argument(const ebb_leaf *leaf, void *job) {
    return ebb_leaf_check(leaf, ((ebb_job *)job)->arguments);
}

static ebb_stream *stream_of(const ebb_leaf *leaf, const ebb_job *job) {
    return ebb_array_stream_of(ebb_leaf_array(leaf, job->arguments));
}

static ebb_status check_place(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    if (ebb_stream_check_peer(job->binding.stream, stream_of(leaf, job), "it") == EBB_OK)
        return EBB_OK;
    /* Again, since the name is slow to make. */
    return ebb_stream_check_peer(job->binding.stream, stream_of(leaf, job),
                                 ebb_leaf_path(leaf).chars);
}

static ebb_status follow_array(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    return ebb_stream_take_over(job->binding.stream, stream_of(leaf, job));
}

static ebb_status lead_array(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    return ebb_stream_hand_back(job->binding.stream, stream_of(leaf, job), !leaf->read_only);
}

ebb_status ebb_job_start(const ebb_job *job, const ebb_block *fault) {
    const ebb_internal_kernel *kernel = job->kernel;
    if (!ebb_stream_is_host(job->binding.stream))
        EBB_TRY(ebb_job_queue_on_device(job, fault));
    else if (ebb_job_items(job) >= kernel->parallel_items)
        kernel->spread(job);
    else
        kernel->loops[job->binding.is_strided](job->form, &job->box);
    ebb_internal_count_launch(&job->binding.stream->launches);
    return EBB_OK;
}

static ebb_status run(const ebb_job *job) {
    return EBB_PROFILED(job->kernel->name, job->kernel->checks_bounds ? ebb_job_run_checked(job)
                                                                      : ebb_job_start(job, NULL));
}

static ebb_status each_array(const ebb_job *job, ebb_visitor *visit) {
    return ebb_each_array(job->kernel->parameters, visit, (void *)job);
}

static ebb_status run_in_order(const ebb_job *job) {
    EBB_TRY(each_array(job, check_place));
    if (ebb_job_items(job) == 0)
        return EBB_OK;
    EBB_TRY(each_array(job, follow_array));
    ebb_status ran = run(job);
    ebb_status ordered = each_array(job, lead_array);
    return ordered != EBB_OK ? ordered : ran;
}

static ebb_status refuse_range(const ebb_job *job) {
    ebb_text range = {""};
    for (int axis = 3 - job->kernel->rank; axis < 3; axis++)
        ebb_text_append(&range, "%" PRId64 "%s", job->box.end[axis], axis < 2 ? ", " : "");
    return ebb_fail(EBB_ERROR_ARGUMENT, "the range (%s) is negative, or too large ever to finish",
                    range.chars);
}

static ebb_status launch(const ebb_job *job) {
    const int64_t *n = job->box.end;
    int64_t items;
    if (job->binding.is_wrong)
        return each_array(job, explain_argument);
    if (!job->binding.stream)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it has no array, and so no device to run on");
    if ((n[0] | n[1] | n[2]) < 0 || __builtin_mul_overflow(n[0], n[1], &items) ||
        __builtin_mul_overflow(items, n[2], &items) || items > INT64_MAX / 2)
        return refuse_range(job);
    if (job->binding.has_other_streams)
        return run_in_order(job);
    return items > 0 ? run(job) : EBB_OK;
}

typedef struct {
    const void *arguments;
    bool writable_only;
    ebb_stream *first;
} blame;

static ebb_status stick_to_array(const ebb_leaf *leaf, void *context) {
    blame *spread = context;
    if (!spread->writable_only || !leaf->read_only)
        ebb_array_share_failure(ebb_leaf_array(leaf, spread->arguments), &spread->first);
    return EBB_OK;
}

/* A failure sticks wherever a result was expected, or else wherever it can. */
static void conclude(const ebb_job *job, const char *site) {
    ebb_prefix_error(site, "cannot launch %s", job->kernel->name);
    blame spread = {job->arguments, true, NULL};
    ebb_each_array(job->kernel->parameters, stick_to_array, &spread);
    spread.writable_only = false;
    if (!spread.first)
        ebb_each_array(job->kernel->parameters, stick_to_array, &spread);
}

ebb_status ebb_internal_launch(const ebb_job *job, const char *site) {
    ebb_status status = launch(job);
    if (status != EBB_OK)
        conclude(job, site);
    return status;
}
