#include "kernel/direct.h"

#include "kernel/run.h"

#include <assert.h>
#include <string.h>

#define MAX_ARRAYS 8

/* Gives the arguments that are left. */
static const void *const *bind_all(ebb_job *job, const ebb_internal_type *type, char *kept,
                                   char *form, const void *const *arguments) {
    for (const ebb_internal_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        const ebb_array *array = *arguments;
        if (field->type && !field->type->dtype) {
            arguments = bind_all(job, field->type, kept + field->host_offset,
                                 form + field->form_offset, arguments);
            continue;
        }
        if (field->type)
            ebb_internal_bind_array(&job->binding, array->dtype, array->rank,
                                    form + field->form_offset,
                                    (ebb_array *)(kept + field->host_offset), array);
        else
            memcpy(form + field->form_offset, *arguments, ebb_internal_size(field->value_dtype));
        assert(!field->type || (array->rank == field->type->rank && !job->binding.is_wrong));
        arguments++;
    }
    return arguments;
}

ebb_status ebb_launch_directly(ebb_internal_kernel *kernel, ebb_stream *stream,
                               ebb_internal_box range, const void *const arguments[]) {
    ebb_array kept[MAX_ARRAYS];
    ebb_array form[MAX_ARRAYS]; /* An array's form is smaller than its descriptor. */
    ebb_job job = {kernel, range, kept, (char *)form, .binding = {.stream = stream}};
    assert(kernel->parameters->host_size <= sizeof kept);
    bind_all(&job, kernel->parameters, (char *)kept, job.form, arguments);
    return ebb_job_run(&job);
}
