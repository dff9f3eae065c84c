/* Adapting, copying and destroying structs of arrays. */
#include "base/error.h"
#include "ops/overlapping_fields.h"

#include <ebbpool/internal/structs.h>

#include <string.h>

/* New arrays come from a stream if there is one, and else from the scope. */
typedef struct {
    char *to;
    const char *from;
    ebb_scope scope;
    const char *site;
    ebb_stream *stream;
    ebb_memory memory;
    const ebb_field_list *list;
    int visited; /* The fields that make_array has seen. */
} adaptation;

static ebb_array *array_in(const ebb_leaf *leaf, void *value) {
    return (ebb_array *)ebb_leaf_array(leaf, value);
}

static ebb_status in_field(ebb_status status, const ebb_leaf *leaf) {
    return status == EBB_OK ? EBB_OK : ebb_explain(status, "%s", ebb_leaf_path(leaf).chars);
}

static ebb_status conclude(ebb_status status, const char *site, const char *verb,
                           const ebb_internal_type *type) {
    if (status != EBB_OK)
        ebb_prefix_error(site, "cannot %s a %s", verb, type->name);
    return status;
}

static ebb_status check_pointers(const void *to, const void *from) {
    return to && from ? EBB_OK : ebb_fail(EBB_ERROR_ARGUMENT, "a pointer to it is NULL");
}

static ebb_status check_array(const ebb_leaf *leaf, void *value) {
    return ebb_leaf_check(leaf, value);
}

static ebb_status forget_array(const ebb_leaf *leaf, void *value) {
    *array_in(leaf, value) = (ebb_array){0};
    return EBB_OK;
}

/* A field that shares an earlier one's array has died with it. */
static ebb_status destroy_array(const ebb_leaf *leaf, void *value) {
    if (ebb_array_lives(array_in(leaf, value)))
        EBB_TRY(in_field(ebb_array_destroy(*array_in(leaf, value)), leaf));
    return forget_array(leaf, value);
}

/* A family's first field makes the array for all of them. */
static ebb_status make_array(const ebb_leaf *leaf, void *context) {
    adaptation *job = context;
    const int number = job->visited++;
    if (job->list->fields[number].family != number)
        return EBB_OK;
    const ebb_array shape = ebb_family_shape(job->list, number, job->from);
    const ebb_array made =
        job->stream
            ? ebb_array_create_on_nd(job->stream, job->memory, shape.dtype, shape.rank, shape.dims)
            : ebb_internal_acquire_slowly(job->scope, shape.dtype, shape.rank, shape.dims,
                                          EBB_INTERNAL_TRY, job->site);
    if (!ebb_is_alive(made))
        return in_field(ebb_last_status(), leaf);
    ebb_place_family(job->list, number, job->to, job->from, &made);
    return EBB_OK;
}

/* A broadcast view of another field stays one, so its repeated elements are copied once. */
/* No kernel can have changed a const field, so it need not go back to read-only memory. */
static bool is_left_alone(const ebb_leaf *leaf, const void *to) {
    return leaf->read_only &&
           ebb_leaf_array(leaf, to)->internal_generation & EBB_INTERNAL_READ_ONLY;
}

static ebb_status copy_array(const ebb_leaf *leaf, void *context) {
    const adaptation *job = context;
    if (is_left_alone(leaf, job->to))
        return EBB_OK;
    ebb_array to = *array_in(leaf, job->to), from = *ebb_leaf_array(leaf, job->from);
    for (int axis = 0; axis < to.rank; axis++)
        if (to.strides[axis] == 0 && to.dims[axis] > 1)
            to.dims[axis] = from.dims[axis] = 1;
    return in_field(ebb_copy(to, from), leaf);
}

/* Works on a draft, so that `to` may be `from`, and a failure leaves it alone. */
static ebb_status adapt(adaptation job, const ebb_internal_type *type, void *to) {
    EBB_TRY(check_pointers(to, job.from));
    EBB_TRY(ebb_each_array(type, check_array, (void *)job.from));
    EBB_FIELD_LIST(list, type);
    ebb_find_families(&list, job.from);
    job.list = &list;
    uint64_t draft[(type->host_size + 7) / 8];
    job.to = memcpy(draft, job.from, type->host_size);
    ebb_each_array(type, forget_array, draft);
    ebb_status status = ebb_each_array(type, make_array, &job);
    if (status == EBB_OK)
        status = ebb_each_array(type, copy_array, &job);
    if (status == EBB_OK)
        memcpy(to, draft, type->host_size);
    else if (job.stream)
        ebb_each_array(type, destroy_array, draft);
    return status;
}

ebb_status ebb_internal_adapt(ebb_scope scope, const ebb_internal_type *type, void *to,
                              const void *from, ebb_internal_intent intent, const char *site) {
    ebb_status status =
        conclude(adapt((adaptation){.from = from, .scope = scope, .site = site}, type, to), site,
                 "adapt", type);
    if (status != EBB_OK && intent == EBB_INTERNAL_MUST) {
        memset(to, 0, type->host_size);
        ebb_raise();
    }
    return status;
}

ebb_status ebb_internal_struct_create_on(ebb_stream *stream, ebb_memory memory,
                                         const ebb_internal_type *type, void *to,
                                         const void *from) {
    adaptation job = {.from = from, .stream = stream, .memory = memory};
    const ebb_status status = ebb_stream_check(stream);
    return conclude(status == EBB_OK ? adapt(job, type, to) : status, NULL, "create", type);
}

ebb_status ebb_internal_struct_create(const char *device, const ebb_internal_type *type, void *to,
                                      const void *from) {
    ebb_place place;
    ebb_stream *stream;
    EBB_TRY(conclude(ebb_find_place(device, &place), NULL, "create", type));
    EBB_TRY(conclude(ebb_stream_of_thread(place.device, &stream), NULL, "create", type));
    return ebb_internal_struct_create_on(stream, place.memory, type, to, from);
}

static ebb_status check_same_dims(const ebb_leaf *leaf, void *context) {
    const adaptation *job = context;
    const ebb_array *to = ebb_leaf_array(leaf, job->to);
    const ebb_array *from = ebb_leaf_array(leaf, job->from);
    EBB_TRY(ebb_leaf_check(leaf, job->to));
    if (!is_left_alone(leaf, job->to))
        EBB_TRY(in_field(ebb_array_check_writable(to), leaf));
    EBB_TRY(ebb_leaf_check(leaf, job->from));
    if (to->dtype == from->dtype && ebb_have_same_dims(to, from))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s is %s, and would go into %s", ebb_leaf_path(leaf).chars,
                    ebb_array_text(from).chars, ebb_array_text(to).chars);
}

static ebb_status check_copy(adaptation *job, const ebb_internal_type *type) {
    EBB_TRY(ebb_each_array(type, check_same_dims, job));
    EBB_FIELD_LIST(list, type);
    return ebb_check_copy_of_fields(&list, job->to, job->from);
}

static ebb_status copy_value(const ebb_leaf *leaf, void *context) {
    const adaptation *job = context;
    if (!leaf->field->type)
        memmove(job->to + leaf->host_offset, job->from + leaf->host_offset,
                ebb_dtype_size(leaf->field->value_dtype));
    return EBB_OK;
}

static ebb_status stick_to_array(const ebb_leaf *leaf, void *context) {
    adaptation *job = context;
    ebb_array_share_failure(array_in(leaf, job->to), &job->stream);
    return EBB_OK;
}

ebb_status ebb_internal_struct_copy(const ebb_internal_type *type, void *to, const void *from) {
    adaptation job = {.to = to, .from = from};
    EBB_TRY(conclude(check_pointers(to, from), NULL, "copy", type));
    ebb_status status = conclude(check_copy(&job, type), NULL, "copy", type);
    if (status != EBB_OK) {
        ebb_each_array(type, stick_to_array, &job);
        ebb_failure_shared(job.stream);
        return status;
    }
    EBB_TRY(conclude(ebb_each_array(type, copy_array, &job), NULL, "copy", type));
    return ebb_each_leaf(type, copy_value, &job);
}

static ebb_status check_owned(const ebb_leaf *leaf, void *value) {
    const ebb_array *array = array_in(leaf, value);
    return in_field(array->internal_lifetime ? ebb_array_check_owned(array) : EBB_OK, leaf);
}

static ebb_status destroy(const ebb_internal_type *type, void *value) {
    EBB_TRY(ebb_each_array(type, check_owned, value));
    return ebb_each_array(type, destroy_array, value);
}

ebb_status ebb_internal_struct_destroy(const ebb_internal_type *type, void *value) {
    return value ? conclude(destroy(type, value), NULL, "destroy", type) : EBB_OK;
}
