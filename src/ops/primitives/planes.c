#include "ops/primitives/planes.h"

#include "loops/words.h"

/* With so many lines side by side in memory, a plane uses whole cache lines. */
#define ENOUGH_ADJACENT_LINES 32

static ebb_array without_axis(const ebb_array *array, int axis) {
    ebb_array rest = *array;
    rest.dims[axis] = 1;
    return rest;
}

/* The lines along the iterator's innermost axis, from its current position. */
static ebb_array plane_at(const ebb_iterator *across, int operand, const ebb_array *whole, int axis,
                          ebb_dtype word) {
    ebb_array plane;
    ebb_iterator_view(&plane, across, operand, 0, 1, word ? word : whole->dtype, 1);
    plane.rank = 2;
    plane.dims[1] = whole->dims[axis];
    plane.strides[1] = whole->strides[axis];
    if (word)
        plane.strides[1] *= (int64_t)(ebb_element_size(whole) / ebb_element_size(&plane));
    return plane;
}

ebb_status ebb_each_plane(const ebb_array *a, const ebb_array *b, int axis, ebb_dtype word,
                          ebb_plane_visitor *visit, void *context) {
    if (a->rank == 1 && (!word || ebb_internal_size(word) == ebb_element_size(a))) {
        const ebb_array planes[] = {ebb_plane_of_vector(a, word ? word : a->dtype),
                                    ebb_plane_of_vector(b, word ? word : b->dtype)};
        return visit(context, &planes[0], &planes[1]);
    }
    const ebb_array rest[] = {without_axis(a, axis), without_axis(b, axis)};
    ebb_cursor cursors[2];
    ebb_iterator across;
    ebb_iterator_start(&across, cursors, (const ebb_array *[]){&rest[0], &rest[1]}, 2);
    if (word)
        ebb_count_in_words(&across, ebb_internal_size(word));
    if (across.rank > 1 && across.dims[0] < ENOUGH_ADJACENT_LINES)
        ebb_iterator_move_axis(&across, ebb_longest_axis(&across, 0), 0);
    do {
        const ebb_array planes[] = {plane_at(&across, 0, a, axis, word),
                                    plane_at(&across, 1, b, axis, word)};
        EBB_TRY(visit(context, &planes[0], &planes[1]));
    } while (ebb_iterator_next(&across, 1));
    return EBB_OK;
}

ebb_dtype ebb_common_word(const ebb_array *a, const ebb_array *b) {
    static const ebb_dtype words[] = {EBB_U8, EBB_U16, EBB_U32, EBB_U64, EBB_C128};
    return words[__builtin_ctzll(ebb_smaller(ebb_word_size(a), ebb_word_size(b)))];
}

ebb_array ebb_scratch_plane(ebb_block *block, size_t *offset, ebb_dtype dtype, int64_t lines,
                            int64_t length) {
    ebb_array plane = {.dtype = dtype, .dims = {lines, length}, .strides = {length, 1}, .rank = 2};
    ebb_array_place(&plane, block, *offset);
    *offset += ebb_scratch_bytes(dtype, lines * length);
    return plane;
}

ebb_array ebb_plane_in_words(ebb_array plane, ebb_dtype word) {
    const size_t size = ebb_element_size(&plane);
    plane.dtype = word;
    const int64_t words = (int64_t)(size >> __builtin_ctzll(ebb_element_size(&plane)));
    plane.rank = 3;
    plane.dims[2] = words;
    plane.strides[0] *= words;
    plane.strides[1] *= words;
    plane.strides[2] = 1;
    return plane;
}
