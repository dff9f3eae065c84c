#include "program/fields.h"

#include "base/error.h"

typedef struct {
    ebb_visitor *visit;
    void *context;
    bool visits_all;
} tour;

static ebb_status walk(const tour *plan, const ebb_internal_type *type, const ebb_leaf *parent) {
    for (int i = 0; i < type->field_count; i++) {
        const ebb_internal_field *field = &type->fields[i];
        ebb_leaf leaf = {parent, field, parent->host_offset + field->host_offset,
                         parent->form_offset + field->form_offset,
                         parent->read_only || field->read_only};
        if (field->type && !field->type->dtype)
            EBB_TRY(walk(plan, field->type, &leaf));
        else if ((field->type && !field->is_shared) || plan->visits_all)
            EBB_TRY(plan->visit(&leaf, plan->context));
    }
    return EBB_OK;
}

static const ebb_leaf root;

ebb_status ebb_each_leaf(const ebb_internal_type *type, ebb_visitor *visit, void *context) {
    return walk(&(tour){visit, context, true}, type, &root);
}

ebb_status ebb_each_array(const ebb_internal_type *type, ebb_visitor *visit, void *context) {
    return walk(&(tour){visit, context, false}, type, &root);
}

static ebb_status count_array(const ebb_leaf *leaf, void *count) {
    (void)leaf;
    ++*(size_t *)count;
    return EBB_OK;
}

size_t ebb_array_count(const ebb_internal_type *type) {
    size_t count = 0;
    ebb_each_array(type, count_array, &count);
    return count;
}

ebb_text ebb_leaf_path(const ebb_leaf *leaf) {
    bool is_nested = leaf->parent != &root;
    ebb_text text = is_nested ? ebb_leaf_path(leaf->parent) : (ebb_text){""};
    ebb_text_append(&text, "%s%s", is_nested ? "." : "", leaf->field->name);
    return text;
}

ebb_status ebb_leaf_check(const ebb_leaf *leaf, const void *host) {
    const ebb_internal_type *declared = leaf->field->type;
    const ebb_array *array = ebb_leaf_array(leaf, host);
    const bool is_free = declared->rank == EBB_INTERNAL_ANY_ARRAY;
    /* Binding does not keep the dims of an array of the wrong rank. */
    if (!is_free && array->internal_lifetime && array->rank != declared->rank)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s has rank %d, and is declared with rank %d",
                        ebb_leaf_path(leaf).chars, array->rank, declared->rank);
    ebb_status status = ebb_array_check(array);
    if (!is_free && status == EBB_OK && array->dtype != declared->dtype)
        status = ebb_fail(EBB_ERROR_ARGUMENT, "it is declared as %s",
                          ebb_dtype_text(declared->dtype).chars);
    if (status != EBB_OK)
        ebb_prefix_error(NULL, "%s is %s", ebb_leaf_path(leaf).chars, ebb_array_text(array).chars);
    return status;
}
