#include "launch/run.h"

#include "base/error.h"
#include "base/profiler.h"
#include "launch/bounds.h"
#include "launch/grid.h"
#include "launch/host.h"
#include "launch/reduce_device.h"

typedef struct {
    const ebb_job *job;
    uint64_t capture;
} captured_job;

static ebb_status hold(const captured_job *captured, const ebb_array *array) {
    return ebb_graph_hold(captured->job->binding.stream, captured->capture, array->internal_block,
                          array->internal_offset, ebb_array_extent(array));
}

static ebb_status hold_leaf(const ebb_leaf *leaf, void *context) {
    const captured_job *captured = context;
    const ebb_array array = ebb_job_array(captured->job, leaf);
    return hold(captured, &array);
}

static ebb_status start_on_device(const ebb_job *job) {
    captured_job captured = {job, 0};
    EBB_TRY(ebb_stream_find_capture(job->binding.stream, &captured.capture));
    if (captured.capture)
        EBB_TRY(ebb_each_array(job->kernel->parameters, hold_leaf, &captured));
    if (captured.capture && job->result)
        EBB_TRY(hold(&captured, job->result));
    return job->result ? ebb_reduce_on_device(job) : ebb_job_queue_on_device(job);
}

static ebb_status start(const ebb_job *job) {
    if (!ebb_stream_is_host(job->binding.stream))
        return start_on_device(job);
    EBB_TRY(ebb_job_run_on_host(job));
    ebb_job_count_launch(job);
    return EBB_OK;
}

static ebb_status start_and_check(const ebb_job *job) {
    EBB_TRY(ebb_bounds_prepare(job));
    EBB_TRY(start(job));
    return ebb_bounds_conclude(job);
}

size_t ebb_job_plan_scratch(ebb_job *job) {
    job->partials_offset = job->kernel->checks_bounds ? ebb_bounds_report_size(job->kernel) : 0;
    const bool has_partials = job->result && !ebb_stream_is_host(job->binding.stream);
    return job->partials_offset + (has_partials ? ebb_reduction_partials_size(job) : 0);
}

ebb_status ebb_job_take_workspace(const ebb_job *job, size_t size, ebb_workspace **workspace) {
    ebb_stream *stream = job->binding.stream;
    EBB_TRY(job->kernel->checks_bounds ? ebb_stream_check_live(stream)
                                       : ebb_device_check_reachable(stream->device));
    return ebb_workspace_take(stream, size, workspace);
}

static ebb_status run(ebb_job *job) {
    const size_t size = ebb_job_plan_scratch(job);
    ebb_workspace *workspace = NULL;
    if (size > 0 && !job->scratch) {
        EBB_TRY(ebb_job_take_workspace(job, size, &workspace));
        job->scratch = &workspace->block;
    }
    const ebb_status status = job->kernel->checks_bounds ? start_and_check(job) : start(job);
    if (workspace) {
        ebb_workspace_put_back(workspace);
        job->scratch = NULL;
    }
    return status;
}

ebb_status ebb_job_run(ebb_job *job) {
    return EBB_PROFILED(job->kernel->name, run(job));
}
