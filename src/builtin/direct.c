#include "builtin/direct.h"

#include "kernel/run.h"

#include <assert.h>
#include <string.h>

#define MAX_ARRAYS 8

static void bind_array(ebb_job *job, size_t form_offset, ebb_array *kept, const ebb_array *array) {
    ebb_internal_word *words = (ebb_internal_word *)job->form;
    const ebb_array_words at = ebb_array_words_at(form_offset, array->rank);
    const int last = array->rank - 1;
    *kept = *array;
    words[at.data] = (intptr_t)array->data;
    for (size_t axis = 0; axis < (size_t)array->rank; axis++) {
        words[at.dims + axis] = array->dims[axis];
        words[at.strides + axis] = array->strides[axis];
    }
    job->binding.is_strided |= last >= 0 && array->strides[last] != 1 && array->dims[last] > 1;
    job->has_deep_views |= ebb_is_deep_view(array);
}

/* Gives the arguments that are left. */
static const void *const *bind_all(ebb_job *job, const ebb_internal_type *type, char *kept,
                                   size_t form_offset, const void *const *arguments) {
    for (const ebb_internal_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        char *kept_field = kept + field->host_offset;
        const size_t offset = form_offset + field->form_offset;
        if (field->is_shared)
            continue;
        if (!field->type)
            memcpy(job->form + offset, *arguments++, ebb_internal_size(field->value_dtype));
        else if (field->type->dtype)
            bind_array(job, offset, (ebb_array *)kept_field, *arguments++);
        else
            arguments = bind_all(job, field->type, kept_field, offset, arguments);
    }
    return arguments;
}

ebb_status ebb_run_directly(ebb_job job, const void *const arguments[]) {
    ebb_array kept[MAX_ARRAYS];
    ebb_array form[MAX_ARRAYS]; /* An array's form is smaller than its descriptor. */
    assert(job.kernel->parameters->host_size <= sizeof kept &&
           job.kernel->form_size <= sizeof form);
    job.arguments = kept;
    job.form = memset(form, 0, job.kernel->form_size);
    bind_all(&job, job.kernel->parameters, (char *)kept, 0, arguments);
    return ebb_job_run(&job);
}
