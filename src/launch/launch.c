/* Checking a launch, ordering its streams, and saying what is wrong with it. */
#include "array/fill.h"
#include "array/peers.h"
#include "base/error.h"
#include "launch/overlaps.h"
#include "launch/reduce_device.h"
#include "launch/vetting.h"
#include "program/compiled.h"
#include "program/limits.h"

#include <inttypes.h>

/* An array of the launch. A reduction's result has no leaf. */
typedef struct {
    const ebb_array *array;
    const ebb_leaf *leaf;
    bool is_written;
} operand;

typedef struct launch launch;
typedef ebb_status operand_visitor(launch *call, operand visited);

struct launch {
    ebb_job job;
    ebb_home home;      /* Where it runs, while that is being chosen. */
    ebb_stream *blamed; /* The first stream that a failure was stuck to. */
    operand_visitor *visit;
};

static ebb_status visit_leaf(const ebb_leaf *leaf, void *context) {
    launch *call = context;
    return call->visit(
        call, (operand){ebb_leaf_array(leaf, call->job.arguments), leaf, !leaf->read_only});
}

static ebb_status each_operand(launch *call, operand_visitor *visit) {
    if (call->job.result)
        EBB_TRY(visit(call, (operand){call->job.result, NULL, true}));
    call->visit = visit;
    return ebb_each_array(call->job.kernel->parameters, visit_leaf, call);
}

static ebb_status check_operand(launch *call, operand checked) {
    if (checked.leaf)
        return ebb_leaf_check(checked.leaf, call->job.arguments);
    ebb_status status = ebb_array_check(checked.array);
    return status == EBB_OK
               ? EBB_OK
               : ebb_explain(status, "the result is %s", ebb_array_text(checked.array).chars);
}

static ebb_status consider_as_home(launch *call, operand candidate) {
    ebb_home_consider(&call->home, candidate.array);
    return EBB_OK;
}

static ebb_status check_place(launch *call, operand checked) {
    if (ebb_home_reaches(&call->home, checked.array))
        return EBB_OK;
    return ebb_home_refuse(&call->home, checked.array,
                           checked.leaf ? ebb_leaf_path(checked.leaf).chars : "the result");
}

static ebb_status check_writable(launch *call, operand checked) {
    const ebb_array array = checked.leaf ? ebb_job_array(&call->job, checked.leaf) : *checked.array;
    const char *reason = checked.is_written ? ebb_why_read_only(&array) : NULL;
    if (!reason)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s is %s, which can only be read%s",
                    checked.leaf ? ebb_leaf_path(checked.leaf).chars : "the result", reason,
                    checked.leaf ? ". Declare it const" : "");
}

static ebb_status follow_array(launch *call, operand used) {
    return ebb_stream_take_over(call->job.binding.stream, ebb_array_stream_of(used.array));
}

static ebb_status lead_array(launch *call, operand used) {
    return ebb_stream_hand_back(call->job.binding.stream, ebb_array_stream_of(used.array),
                                used.is_written);
}

static ebb_text range_text(const ebb_job *job) {
    ebb_text range = {"("};
    for (int axis = 3 - job->kernel->rank; axis < 3; axis++)
        ebb_text_append(&range, "%" PRId64 "%s", job->box.end[axis], axis < 2 ? ", " : ")");
    return range;
}

static ebb_status check_range(const ebb_job *job) {
    const int64_t *n = job->box.end;
    int64_t points;
    if ((n[0] | n[1] | n[2]) < 0 || __builtin_mul_overflow(n[0], n[1], &points) ||
        __builtin_mul_overflow(points, n[2], &points) || points > INT64_MAX / 2)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the range %s is negative, or too large ever to finish",
                        range_text(job).chars);
    return EBB_OK;
}

static ebb_status check_apart_from_result(launch *call, operand checked) {
    if (!checked.leaf)
        return EBB_OK;
    const ebb_array array = ebb_job_array(&call->job, checked.leaf);
    if (ebb_arrays_overlap(call->job.result, &array))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the result overlaps %s, which only one of rank 0 may do",
                        ebb_leaf_path(checked.leaf).chars);
    return EBB_OK;
}

static ebb_status check_result(launch *call) {
    const ebb_job *job = &call->job;
    const ebb_internal_reducer *reducer = ebb_reducer_of(job->kernel);
    const ebb_array *result = job->result;
    const int64_t *range = job->box.end + 3 - job->kernel->rank;
    int rank = result->rank <= job->kernel->rank ? result->rank : 0;
    bool fits = result->dtype == reducer->dtype && result->rank == rank;
    for (int axis = 0; axis < rank; axis++)
        fits &= result->dims[axis] == range[axis];
    if (!fits)
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "the result is %s, and must be %s: it has the reduction's type, and as many "
            "of the first dims of the range %s as it is to keep",
            ebb_array_text(result).chars, ebb_shape_text(reducer->dtype, rank, range).chars,
            range_text(job).chars);
    if (ebb_job_points(job) == 0 && !reducer->is_sum && !ebb_array_is_empty(result))
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "the range %s is empty, and only EBB_SUM has a value for no terms",
                        range_text(job).chars);
    return rank > 0 ? each_operand(call, check_apart_from_result) : EBB_OK;
}

/* Settles the job's stream. */
static ebb_status check_streams(launch *call) {
    ebb_internal_binding *binding = &call->job.binding;
    if (call->job.result) {
        ebb_stream *stream = ebb_array_stream_of(call->job.result);
        binding->needs_care |= binding->stream && binding->stream != stream;
        binding->stream = stream;
    }
    if (!binding->stream)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "it has no array, and so no device to run on. Use ebb_launch_on");
    if (!binding->needs_care)
        return EBB_OK;
    call->home = call->job.binding.names_stream ? ebb_home_on(binding->stream) : (ebb_home){0};
    each_operand(call, consider_as_home);
    binding->stream = call->home.stream;
    return each_operand(call, check_place);
}

static ebb_status check_group_kernel(ebb_internal_kernel *kernel, const ebb_device *device) {
    ebb_vetting *vetting;
    EBB_TRY(ebb_check_group_fits(kernel, device));
    return ebb_vet_kernel(kernel, &vetting);
}

static ebb_status run_in_order(launch *call) {
    EBB_TRY(each_operand(call, follow_array));
    ebb_status ran = ebb_job_run_with_overlaps(&call->job);
    ebb_status ordered = each_operand(call, lead_array);
    return ordered != EBB_OK ? ordered : ran;
}

static ebb_status check_and_run(launch *call) {
    ebb_job *job = &call->job;
    if (call->job.binding.names_stream)
        EBB_TRY(ebb_stream_check(job->binding.stream));
    if (job->binding.is_wrong || (job->result && !ebb_array_lives(job->result))) {
        EBB_TRY(each_operand(call, check_operand));
        return each_operand(call, check_writable);
    }
    EBB_TRY(check_range(job));
    EBB_TRY(check_streams(call));
    if (job->binding.needs_care || (job->result && ebb_why_read_only(job->result)))
        EBB_TRY(each_operand(call, check_writable));
    if (job->result)
        EBB_TRY(check_result(call));
    if (ebb_group_of(job->kernel))
        EBB_TRY(check_group_kernel(job->kernel, job->binding.stream->device));
    if (ebb_job_points(job) == 0)
        return job->result ? ebb_array_fill_number(job->result, 0) : EBB_OK;
    if (job->result)
        EBB_TRY(ebb_order_reduction(job));
    return job->binding.needs_care ? run_in_order(call) : ebb_job_run_with_overlaps(job);
}

static ebb_status stick_to_any(launch *call, operand candidate) {
    ebb_array_share_failure(candidate.array, &call->blamed);
    return EBB_OK;
}

static ebb_status stick_to_written(launch *call, operand candidate) {
    return candidate.is_written ? stick_to_any(call, candidate) : EBB_OK;
}

/* A failure sticks wherever a result was expected, or else wherever it can. */
__attribute__((cold)) static void conclude(launch *call, const char *site) {
    ebb_prefix_error(site, "cannot launch %s", call->job.kernel->name);
    ebb_stream *named = call->job.binding.names_stream ? call->job.binding.stream : NULL;
    call->blamed = named && !ebb_stream_has_ended(named) ? named : NULL;
    if (call->blamed)
        ebb_stream_stick(call->blamed);
    each_operand(call, stick_to_written);
    if (!call->blamed)
        each_operand(call, stick_to_any);
    ebb_failure_shared(call->blamed);
}

static ebb_status submit(const ebb_internal_job *given, const ebb_array *result, const char *site) {
    launch call;
    call.job = (ebb_job){given->kernel,
                         given->box,
                         given->arguments,
                         given->form,
                         given->binding,
                         .result = result,
                         .front_end = ebb_read_kernel_files};
    ebb_status status = check_and_run(&call);
    if (status != EBB_OK)
        conclude(&call, site);
    return status;
}

ebb_status ebb_internal_launch(const ebb_internal_job *job, const char *site) {
    return submit(job, NULL, site);
}

ebb_status ebb_internal_run_reduction(const ebb_internal_job *job, const ebb_array *result,
                                      ebb_internal_intent intent, const char *site) {
    ebb_status status = submit(job, result, site);
    if (status != EBB_OK && intent == EBB_INTERNAL_MUST)
        ebb_raise();
    return status;
}

static ebb_status compile_ahead(ebb_internal_kernel *kernel, ebb_stream *stream) {
    const ebb_function *functions;
    ebb_vetting *vetting;
    EBB_TRY(ebb_stream_check(stream));
    EBB_TRY(ebb_device_check_reachable(stream->device));
    if (ebb_group_of(kernel))
        EBB_TRY(check_group_kernel(kernel, stream->device));
    if (ebb_stream_is_host(stream))
        return ebb_vet_kernel(kernel, &vetting);
    return ebb_find_functions(kernel, ebb_read_kernel_files, stream, &functions);
}

ebb_status ebb_internal_compile(ebb_internal_kernel *kernel, ebb_stream *stream) {
    ebb_status status = compile_ahead(kernel, stream);
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot compile %s", kernel->name);
}
