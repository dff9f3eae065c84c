/* Walking the tables that describe structs. A kernel's parameters are such a struct. */
#ifndef EBB_PROGRAM_FIELDS_H
#define EBB_PROGRAM_FIELDS_H

#include "array/array.h"

#include <ebbpool/internal/describe.h>

/* An array or a value, at any depth. Its offsets are from the start of the outermost struct. */
typedef struct ebb_leaf {
    const struct ebb_leaf *parent;
    const ebb_internal_field *field;
    size_t host_offset;
    size_t form_offset;
    bool read_only;
} ebb_leaf;

typedef ebb_status ebb_visitor(const ebb_leaf *leaf, void *context);

/* In the order of their declaration, until a visit fails. Shared memory is a leaf, but no array. */
ebb_status ebb_each_leaf(const ebb_internal_type *type, ebb_visitor *visit, void *context);
ebb_status ebb_each_array(const ebb_internal_type *type, ebb_visitor *visit, void *context);

size_t ebb_array_count(const ebb_internal_type *type);

static inline const ebb_array *ebb_leaf_array(const ebb_leaf *leaf, const void *host) {
    return (const ebb_array *)((const char *)host + leaf->host_offset);
}

/* For a field that is shared memory: as many dims as its rank, and their product. */

static inline const int64_t *ebb_shared_dims(const ebb_internal_field *field) {
    return ((const ebb_internal_shared *)field->type)->dims + 3 - field->type->rank;
}

static inline size_t ebb_shared_length(const ebb_internal_field *field) {
    const int64_t *dims = ((const ebb_internal_shared *)field->type)->dims;
    return (size_t)(dims[0] * dims[1] * dims[2]);
}

/* "matrix.pattern.columns". */
ebb_text ebb_leaf_path(const ebb_leaf *leaf);

/* Fails unless the leaf's array lives, and has the type and the rank that were declared. */
ebb_status ebb_leaf_check(const ebb_leaf *leaf, const void *host);

/* The words of an array's form. The last two are there only with bounds checks. */
typedef struct {
    size_t data;
    size_t dims;
    size_t strides;
    size_t fault;
    size_t number;
} ebb_array_words;

static inline ebb_array_words ebb_array_words_at(size_t form_offset, int rank) {
    size_t first = form_offset / sizeof(uint64_t);
    size_t axes = rank > 0 ? (size_t)rank : 1;
    return (ebb_array_words){first, first + 1, first + 1 + axes, first + 1 + 2 * axes,
                             first + 2 + 2 * axes};
}

#endif
