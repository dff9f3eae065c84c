/* Binding a launch's arguments, ordering their streams, and saying what is wrong with them. */
#include "base/error.h"
#include "base/profiler.h"
#include "device/lifetime.h"
#include "kernel/job.h"

#include <inttypes.h>
#include <string.h>

static inline bool bind_array(ebb_job *job, const ebb_internal_type *declared,
                              const ebb_array *array, char *form) {
    int rank = declared->rank;
    if (array->dtype != declared->dtype || array->rank != rank || !array->internal_lifetime ||
        !ebb_lifetime_is(array->internal_lifetime, array->internal_generation))
        return false;
    ebb_stream *stream = ebb_array_stream_of(array);
    if (!job->stream)
        job->stream = stream;
    job->has_other_streams |= stream != job->stream;

    ebb_array_words at = ebb_array_words_at(0, rank);
    int64_t *words = (int64_t *)form;
    memcpy(&words[at.data], &array->data, sizeof array->data);
    int axis = 0;
    do {
        words[at.dims + (size_t)axis] = array->dims[axis];
        words[at.strides + (size_t)axis] = array->strides[axis];
    } while (++axis < rank);
    job->is_strided |= rank > 0 && array->strides[axis - 1] != 1 && array->dims[axis - 1] > 1;
    return true;
}

/* With a constant size, the usual copies are a move instead of a call. */
static inline void bind_value(char *form, const char *host, size_t size) {
    if (size == 8)
        memcpy(form, host, 8);
    else if (size == 4)
        memcpy(form, host, 4);
    else
        memcpy(form, host, size);
}

/* This is most of a launch on the CPU, so it walks the table itself, and leaves it to
 * explain_argument to find out why it failed. */
static bool bind(ebb_job *job, const ebb_internal_type *type, const char *host, char *form) {
    const ebb_internal_field *end = type->fields + type->field_count;
    for (const ebb_internal_field *field = type->fields; field < end; field++) {
        const char *from = host + field->host_offset;
        char *to = form + field->form_offset;
        if (!field->type)
            bind_value(to, from, ebb_internal_size(field->value_dtype));
        else if (field->type->dtype ? !bind_array(job, field->type, (const ebb_array *)from, to)
                                    : !bind(job, field->type, from, to))
            return false;
    }
    return true;
}

static ebb_status explain_argument(const ebb_leaf *leaf, void *job) {
    return ebb_leaf_check(leaf, ((ebb_job *)job)->arguments);
}

static ebb_stream *stream_of(const ebb_leaf *leaf, const ebb_job *job) {
    return ebb_array_stream_of(ebb_leaf_array(leaf, job->arguments));
}

static ebb_status check_place(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    const ebb_stream *stream = stream_of(leaf, job);
    if (stream->device != job->stream->device)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%s is on %s, and the first array is on %s. Copy or adapt it first",
                        ebb_leaf_path(leaf).chars, stream->device->name, job->stream->device->name);
    if (!ebb_streams_share_domain(stream, job->stream))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%s is in another context than the first array. Copy or adapt it first",
                        ebb_leaf_path(leaf).chars);
    return EBB_OK;
}

static ebb_status follow_array(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    ebb_stream_inherit_failure(job->stream, stream_of(leaf, job));
    return ebb_stream_follow(job->stream, stream_of(leaf, job));
}

/* Even a stream whose array is only read must wait, as it may reuse that memory next. */
static ebb_status lead_array(const ebb_leaf *leaf, void *context) {
    const ebb_job *job = context;
    if (!leaf->read_only)
        ebb_stream_inherit_failure(stream_of(leaf, job), job->stream);
    return ebb_stream_follow(stream_of(leaf, job), job->stream);
}

ebb_status ebb_job_start(const ebb_job *job) {
    if (ebb_stream_is_host(job->stream))
        ebb_job_run_on_host(job);
    else
        EBB_TRY(ebb_job_queue_on_device(job));
    atomic_fetch_add_explicit(&job->stream->launches, 1, memory_order_relaxed);
    return EBB_OK;
}

static ebb_status run(ebb_job *job) {
    return EBB_PROFILED(job->kernel->name,
                        job->kernel->checks_bounds ? ebb_job_run_checked(job) : ebb_job_start(job));
}

static ebb_status run_in_order(ebb_job *job) {
    const ebb_internal_type *parameters = job->kernel->parameters;
    EBB_TRY(ebb_each_array(parameters, check_place, job));
    if (job->items == 0)
        return EBB_OK;
    EBB_TRY(ebb_each_array(parameters, follow_array, job));
    ebb_status ran = run(job);
    ebb_status ordered = ebb_each_array(parameters, lead_array, job);
    return ordered != EBB_OK ? ordered : ran;
}

static ebb_status count_items(ebb_job *job) {
    const int64_t *n = job->box->end;
    if (EBB_INTERNAL_LIKELY(
            (n[0] | n[1] | n[2]) >= 0 && !__builtin_mul_overflow(n[0], n[1], &job->items) &&
            !__builtin_mul_overflow(job->items, n[2], &job->items) && job->items < INT64_MAX / 2))
        return EBB_OK;
    ebb_text range = {""};
    for (int axis = 3 - job->kernel->rank; axis < 3; axis++)
        ebb_text_append(&range, "%" PRId64 "%s", n[axis], axis < 2 ? ", " : "");
    return ebb_fail(EBB_ERROR_ARGUMENT, "the range (%s) is negative, or too large ever to finish",
                    range.chars);
}

static ebb_status launch(ebb_job *job) {
    const ebb_internal_type *parameters = job->kernel->parameters;
    if (!bind(job, parameters, job->arguments, job->form))
        return ebb_each_array(parameters, explain_argument, job);
    if (!job->stream)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it has no array, and so no device to run on");
    EBB_TRY(count_items(job));
    if (job->has_other_streams)
        return run_in_order(job);
    return job->items > 0 ? run(job) : EBB_OK;
}

typedef struct {
    const void *arguments;
    bool writable_only;
    ebb_stream *first;
} blame;

static ebb_status stick_to_array(const ebb_leaf *leaf, void *context) {
    blame *spread = context;
    const ebb_array *array = ebb_leaf_array(leaf, spread->arguments);
    if (!ebb_is_alive(*array) || (spread->writable_only && leaf->read_only))
        return EBB_OK;
    if (!spread->first) {
        spread->first = ebb_array_stream_of(array);
        ebb_stream_stick(spread->first);
    }
    ebb_stream_inherit_failure(ebb_array_stream_of(array), spread->first);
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

ebb_status ebb_internal_launch(ebb_internal_kernel *kernel, const ebb_internal_box *box,
                               const void *arguments, void *form, const char *site) {
    ebb_job job = {.kernel = kernel, .box = box, .arguments = arguments, .form = form};
    ebb_status status = launch(&job);
    if (status != EBB_OK)
        conclude(&job, site);
    return status;
}
