/* The array fields of a struct that share elements, as a grid and a view of its interior do.
 *
 * Two fields are *linked* if they overlap and at least one is not const, since a write to one must
 * show in the other. A *family* is a field with all that it is linked to, directly or not. */
#ifndef EBB_OPS_OVERLAPPING_FIELDS_H
#define EBB_OPS_OVERLAPPING_FIELDS_H

#include "program/fields.h"

typedef struct {
    size_t offset; /* In the host's struct. */
    bool read_only;
    int family; /* The number of its family's first field. */
} ebb_array_field;

/* A struct's arrays at any depth, in the order of their declaration. */
typedef struct {
    const ebb_internal_type *type;
    ebb_array_field *fields;
    int count;
} ebb_field_list;

/* Declares a list. Each field is a family of its own. */
#define EBB_FIELD_LIST(name, type)                                          \
    ebb_array_field name##_room[(type)->host_size / sizeof(ebb_array) + 1]; \
    const ebb_field_list name = ebb_list_fields(type, name##_room)
ebb_field_list ebb_list_fields(const ebb_internal_type *type, ebb_array_field *room);

static inline ebb_array *ebb_field_in(const ebb_field_list *list, int number, const void *value) {
    return (ebb_array *)((const char *)value + list->fields[number].offset);
}

/* Below, the arrays of each struct live. */

void ebb_find_families(const ebb_field_list *list, const void *value);

/* Gives the type and dims of one row-major array that has room for a copy of a whole family. */
ebb_array ebb_family_shape(const ebb_field_list *list, int family, const void *value);

/* Makes a family's fields in `to` views of such an array, which overlap as they do in `from`. */
void ebb_place_family(const ebb_field_list *list, int family, void *to, const void *from,
                      const ebb_array *room);

/* Fails if copying one field after another would lose elements. */
ebb_status ebb_check_copy_of_fields(const ebb_field_list *list, const void *to, const void *from);

#endif
