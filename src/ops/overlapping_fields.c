#include "ops/overlapping_fields.h"

#include "base/error.h"
#include "ops/operation.h"

#include <string.h>

static ebb_status list_field(const ebb_leaf *leaf, void *context) {
    ebb_field_list *list = context;
    list->fields[list->count] = (ebb_array_field){leaf->host_offset, leaf->read_only, list->count};
    list->count++;
    return EBB_OK;
}

ebb_field_list ebb_list_fields(const ebb_internal_type *type, ebb_array_field *room) {
    ebb_field_list list = {type, room, 0};
    ebb_each_array(type, list_field, &list);
    return list;
}

static bool are_linked(const ebb_field_list *list, int first, int second, const void *value) {
    return !(list->fields[first].read_only && list->fields[second].read_only) &&
           ebb_arrays_overlap(ebb_field_in(list, first, value), ebb_field_in(list, second, value));
}

static void join_families(const ebb_field_list *list, int one, int other) {
    for (int i = 0; i < list->count; i++)
        if (list->fields[i].family == one || list->fields[i].family == other)
            list->fields[i].family = one < other ? one : other;
}

void ebb_find_families(const ebb_field_list *list, const void *value) {
    for (int later = 1; later < list->count; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (are_linked(list, earlier, later, value))
                join_families(list, list->fields[earlier].family, list->fields[later].family);
}

/* Whether a family's fields are all the same elements, so that their copy needs no gaps. */
static bool is_one_view(const ebb_field_list *list, int family, const void *value) {
    const ebb_array *first = ebb_field_in(list, family, value);
    for (int i = family + 1; i < list->count; i++) {
        const ebb_array *field = ebb_field_in(list, i, value);
        if (list->fields[i].family == family &&
            !(field->dtype == first->dtype && ebb_are_same_elements(field, first)))
            return false;
    }
    return true;
}

/* The bytes that a family covers, as positions in its buffer. */
typedef struct {
    uintptr_t start; /* Aligned for every field. */
    uintptr_t end;
    ebb_dtype most_aligned;
} span;

static span span_of(const ebb_field_list *list, int family, const void *value) {
    span all = {UINTPTR_MAX, 0, EBB_U8};
    for (int i = family; i < list->count; i++) {
        if (list->fields[i].family != family)
            continue;
        const ebb_array *field = ebb_field_in(list, i, value);
        const uintptr_t start = ebb_array_position(field).start;
        all.start = ebb_smaller(all.start, start);
        all.end = ebb_larger(all.end, start + ebb_array_extent(field));
        if (ebb_internal_alignment(field->dtype) > ebb_internal_alignment(all.most_aligned))
            all.most_aligned = field->dtype;
    }
    all.start -= all.start % ebb_internal_alignment(all.most_aligned);
    return all;
}

ebb_array ebb_family_shape(const ebb_field_list *list, int family, const void *value) {
    if (is_one_view(list, family, value))
        return *ebb_field_in(list, family, value);
    const span all = span_of(list, family, value);
    const size_t size = ebb_dtype_size(all.most_aligned);
    const size_t length = (all.end - all.start - 1) / size + 1;
    return (ebb_array){.dtype = all.most_aligned, .rank = 1, .dims = {(int64_t)length}};
}

/* A view of `room` with the type, dims and strides of `model`. */
static ebb_array view_like(const ebb_array *model, const ebb_array *room, size_t offset) {
    ebb_array view = *room;
    ebb_array_advance(&view, offset);
    view.internal_generation |= EBB_LIFETIME_PART;
    view.dtype = model->dtype;
    view.rank = model->rank;
    memcpy(view.dims, model->dims, sizeof view.dims);
    memcpy(view.strides, model->strides, sizeof view.strides);
    return view;
}

void ebb_place_family(const ebb_field_list *list, int family, void *to, const void *from,
                      const ebb_array *room) {
    const bool is_packed = is_one_view(list, family, from);
    const uintptr_t start = is_packed ? 0 : span_of(list, family, from).start;
    for (int i = family; i < list->count; i++) {
        const ebb_array *model = ebb_field_in(list, i, from);
        if (list->fields[i].family == family)
            *ebb_field_in(list, i, to) =
                is_packed ? *room : view_like(model, room, ebb_array_position(model).start - start);
    }
}

/* Whether each element that two fields share in `to` is one that they share in `from` too. */
static bool overlap_alike(const ebb_array *const to[2], const ebb_array *const from[2]) {
    if (ebb_are_same_elements(to[0], to[1]) && ebb_are_same_elements(from[0], from[1]))
        return true;
    const ebb_position first = ebb_array_position(from[0]), second = ebb_array_position(from[1]);
    return first.buffer == second.buffer &&
           second.start - first.start ==
               ebb_array_position(to[1]).start - ebb_array_position(to[0]).start &&
           ebb_have_same_strides(to[0], from[0]) && ebb_have_same_strides(to[1], from[1]);
}

typedef struct {
    size_t offset;
    ebb_text path;
} path_search;

static ebb_status note_path(const ebb_leaf *leaf, void *context) {
    path_search *search = context;
    if (leaf->host_offset == search->offset)
        search->path = ebb_leaf_path(leaf);
    return EBB_OK;
}

static ebb_text path_of(const ebb_field_list *list, int number) {
    path_search search = {.offset = list->fields[number].offset};
    ebb_each_array(list->type, note_path, &search);
    return search.path;
}

static ebb_status check_pair(const ebb_field_list *list, int earlier, int later, const void *to,
                             const void *from) {
    const ebb_array *const targets[] = {ebb_field_in(list, earlier, to),
                                        ebb_field_in(list, later, to)};
    const ebb_array *const sources[] = {ebb_field_in(list, earlier, from),
                                        ebb_field_in(list, later, from)};
    if (are_linked(list, earlier, later, to) && !overlap_alike(targets, sources))
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "%s and %s overlap in the destination, and not in the same way in the source, "
            "so one would overwrite the other. Give each an array of its own, or copy one "
            "of them with ebb_copy",
            path_of(list, earlier).chars, path_of(list, later).chars);
    if (ebb_arrays_overlap(targets[0], sources[1]) &&
        !ebb_are_same_elements(targets[0], sources[0]))
        return ebb_fail(
            EBB_ERROR_ARGUMENT,
            "the destination's %s overlaps the source's %s, and would overwrite it before "
            "it is read. Copy the source with ebb_adapt first",
            path_of(list, earlier).chars, path_of(list, later).chars);
    return EBB_OK;
}

ebb_status ebb_check_copy_of_fields(const ebb_field_list *list, const void *to, const void *from) {
    for (int later = 1; later < list->count; later++)
        for (int earlier = 0; earlier < later; earlier++)
            EBB_TRY(check_pair(list, earlier, later, to, from));
    return EBB_OK;
}
