#include "launch/bounds.h"

#include "array/fill.h"
#include "array/move.h"
#include "base/error.h"
#include "text/reader.h"

#include <ebbpool/kernel.h>

#include <string.h>

typedef struct {
    const ebb_job *job;
    int64_t arrays; /* Visited so far. It numbers them. */
    ebb_internal_fault fault;
} inspection;

static ebb_status measure(const ebb_leaf *leaf, void *context) {
    size_t *largest_element = context;
    if (leaf->field->type)
        *largest_element = ebb_larger(*largest_element, ebb_dtype_size(leaf->field->type->dtype));
    return EBB_OK;
}

size_t ebb_bounds_report_size(const ebb_internal_kernel *kernel) {
    size_t largest_element = 0;
    ebb_each_leaf(kernel->parameters, measure, &largest_element);
    return ebb_round_up(EBB_INTERNAL_SPARE + largest_element, EBB_INTERNAL_MAX_TERM_BYTES);
}

static ebb_status guard(const ebb_leaf *leaf, void *context) {
    inspection *state = context;
    const ebb_internal_field *field = leaf->field;
    if (!field->type)
        return EBB_OK;
    ebb_array_words at = ebb_array_words_at(leaf->form_offset, field->type->rank);
    int64_t *words = (int64_t *)state->job->form;
    memcpy(&words[at.fault], &state->job->scratch->host, sizeof(char *));
    words[at.number] =
        field->is_shared ? -1 - (field - state->job->kernel->parameters->fields) : state->arrays++;
    return EBB_OK;
}

static ebb_array report_of(const ebb_job *job) {
    ebb_array report = {.dtype = ebb_dtype_opaque(sizeof(ebb_internal_fault), 8)};
    ebb_array_place(&report, job->scratch, 0);
    return report;
}

ebb_status ebb_bounds_prepare(const ebb_job *job) {
    const ebb_array report = report_of(job);
    ebb_each_leaf(job->kernel->parameters, guard, &(inspection){.job = job});
    return ebb_array_fill_number(&report, 0);
}

static ebb_status refuse_index(const inspection *state, const char *name, ebb_text array) {
    const ebb_internal_fault *fault = &state->fault;
    return ebb_fail(EBB_ERROR_BOUNDS,
                    "at %s, index %" PRId64 " is out of bounds on axis %d of %s, which is %s",
                    ebb_name_line(state->job->kernel, fault->path_size, fault->line).chars,
                    fault->index, fault->axis, name, array.chars);
}

static ebb_status accuse_array(const ebb_leaf *leaf, void *context) {
    inspection *state = context;
    if (state->fault.array != state->arrays++)
        return EBB_OK;
    return refuse_index(state, ebb_leaf_path(leaf).chars,
                        ebb_array_text(ebb_leaf_array(leaf, state->job->arguments)));
}

static ebb_status accuse_shared(const inspection *state) {
    const ebb_internal_field *field =
        &state->job->kernel->parameters->fields[-1 - state->fault.array];
    const ebb_internal_type *type = field->type;
    ebb_text array = ebb_shape_text(type->dtype, type->rank, ebb_shared_dims(field));
    ebb_text_append(&array, " in shared memory");
    return refuse_index(state, field->name, array);
}

ebb_status ebb_bounds_conclude(const ebb_job *job) {
    inspection state = {.job = job};
    const ebb_array report = report_of(job);
    EBB_TRY(ebb_move(&(ebb_array){.data = &state.fault, .dtype = report.dtype}, &report));
    if (!state.fault.claimed)
        return EBB_OK;
    return state.fault.array < 0 ? accuse_shared(&state)
                                 : ebb_each_array(job->kernel->parameters, accuse_array, &state);
}
