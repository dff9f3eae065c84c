#include "launch/bind.h"

#include "launch/run.h"

#include <string.h>

typedef struct {
    ebb_job *job;
    char *kept;
    const void *const *next_argument;
} binder;

static ebb_status bind_leaf(const ebb_leaf *leaf, void *context) {
    binder *state = context;
    const ebb_internal_field *field = leaf->field;
    char *form = state->job->form + leaf->form_offset;
    if (!field->type)
        memcpy(form, *state->next_argument++, ebb_internal_size(field->value_dtype));
    else if (!field->is_shared)
        ebb_internal_bind_array(&state->job->binding, field->type->rank, form,
                                (ebb_array *)(state->kept + leaf->host_offset),
                                *state->next_argument++);
    return EBB_OK;
}

ebb_status ebb_bind_and_run(ebb_job job, const void *const arguments[]) {
    uint64_t kept[job.kernel->parameters->host_size / sizeof(uint64_t) + 1];
    uint64_t form[job.kernel->form_size / sizeof(uint64_t) + 1];
    job.arguments = kept;
    job.form = memset(form, 0, sizeof form);
    ebb_each_leaf(job.kernel->parameters, bind_leaf, &(binder){&job, (char *)kept, arguments});
    return ebb_job_run(&job);
}
