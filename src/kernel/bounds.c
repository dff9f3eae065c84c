/* Launches under EBB_BOUNDS_CHECK. The kernel reports in the stream's workspace. */
#include "array/fill.h"
#include "array/move.h"
#include "base/error.h"
#include "device/workspace.h"
#include "kernel/job.h"

#include <ebbpool/kernel.h>

#include <string.h>

typedef struct {
    const ebb_job *job;
    ebb_block *block;
    int64_t arrays; /* So far. It numbers them. */
    size_t largest_element;
    ebb_internal_fault fault;
} watch;

static ebb_status measure(const ebb_leaf *leaf, void *context) {
    watch *seen = context;
    seen->largest_element =
        ebb_larger(seen->largest_element, ebb_dtype_size(leaf->field->type->dtype));
    return EBB_OK;
}

static ebb_status guard(const ebb_leaf *leaf, void *context) {
    watch *seen = context;
    ebb_array_words at = ebb_array_words_at(leaf->form_offset, leaf->field->type->rank);
    int64_t *words = (int64_t *)seen->job->form;
    memcpy(&words[at.fault], &seen->block->host, sizeof(char *));
    words[at.number] = seen->arrays++;
    return EBB_OK;
}

static ebb_text line_of(const ebb_internal_kernel *kernel, const ebb_internal_fault *fault) {
    ebb_text text = {""};
    for (const ebb_internal_file *file = *kernel->files; file; file = file->next) {
        const char *path = file->origin.path;
        if (strlen(path) + 1 == (size_t)fault->path_size && !strstr(text.chars, path))
            ebb_text_append(&text, "%s%s:%d", *text.chars ? " or " : "", path, fault->line);
    }
    if (!*text.chars)
        ebb_text_append(&text, "line %d", fault->line);
    return text;
}

static ebb_status accuse(const ebb_leaf *leaf, void *context) {
    watch *seen = context;
    if (seen->fault.array != seen->arrays++)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_BOUNDS,
                    "at %s, index %" PRId64 " is out of bounds on axis %d of %s, which is %s",
                    line_of(seen->job->kernel, &seen->fault).chars, seen->fault.index,
                    seen->fault.axis, ebb_leaf_path(leaf).chars,
                    ebb_array_text(ebb_leaf_array(leaf, seen->job->arguments)).chars);
}

static ebb_status run(watch *seen, ebb_block *block) {
    const ebb_internal_type *parameters = seen->job->kernel->parameters;
    ebb_array report = {.dtype = ebb_dtype_opaque(sizeof seen->fault, 8)};
    ebb_array on_host = report;
    on_host.data = &seen->fault;
    ebb_array_place(&report, block, 0);
    seen->block = block;
    ebb_each_array(parameters, guard, seen);

    EBB_TRY(ebb_array_fill_number(&report, 0));
    EBB_TRY(ebb_job_start(seen->job, block));
    EBB_TRY(ebb_move(&on_host, &report));
    seen->arrays = 0;
    return seen->fault.claimed ? ebb_each_array(parameters, accuse, seen) : EBB_OK;
}

ebb_status ebb_job_run_checked(const ebb_job *job) {
    watch seen = {.job = job};
    ebb_workspace *workspace;
    ebb_each_array(job->kernel->parameters, measure, &seen);
    EBB_TRY(ebb_stream_check_live(job->binding.stream));
    EBB_TRY(ebb_workspace_take(job->binding.stream, EBB_INTERNAL_SPARE + seen.largest_element,
                               &workspace));
    ebb_status status = run(&seen, &workspace->block);
    ebb_workspace_put_back(workspace);
    return status;
}
