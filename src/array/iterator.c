#include "array/iterator.h"

/* Lists the axes that have several elements, smallest stride first, and gives their number.
 * Subtracting 1 wraps a stride of 0 around, so that it comes last. */
static int sort_by_stride(int order[EBB_MAX_RANK], const ebb_array *array) {
    int count = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->dims[axis] == 1)
            continue;
        int place = count++;
        for (; place > 0 &&
               (size_t)array->strides[order[place - 1]] - 1 > (size_t)array->strides[axis] - 1;
             place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    return count;
}

static size_t pitch_along(const ebb_array *array, int axis) {
    return array->rank > 0 ? (size_t)array->strides[axis] * ebb_element_size(array) : 0;
}

static bool continues_outermost(const ebb_iterator *iterator, int axis) {
    const int outermost = iterator->rank - 1;
    for (int i = 0; i < iterator->count; i++) {
        const ebb_cursor *cursor = &iterator->cursors[i];
        if (pitch_along(cursor->array, axis) !=
            iterator->dims[outermost] * cursor->pitches[outermost])
            return false;
    }
    return true;
}

void ebb_iterator_start(ebb_iterator *iterator, ebb_cursor cursors[],
                        const ebb_array *const arrays[], int count) {
    *iterator = (ebb_iterator){.count = count, .cursors = cursors, .dims = {1, 1, 1, 1, 1, 1, 1}};
    for (int i = 0; i < count; i++)
        cursors[i] = (ebb_cursor){.array = arrays[i]};
    int order[EBB_MAX_RANK];
    for (int place = 0, places = sort_by_stride(order, arrays[0]); place < places; place++) {
        if (iterator->rank == 0 || !continues_outermost(iterator, order[place])) {
            for (int i = 0; i < count; i++)
                cursors[i].pitches[iterator->rank] = pitch_along(arrays[i], order[place]);
            iterator->rank++;
        }
        iterator->dims[iterator->rank - 1] *= (size_t)arrays[0]->dims[order[place]];
    }
}

static void move_value(size_t values[], int from, int to) {
    const size_t moved = values[from];
    for (const int step = from < to ? 1 : -1; from != to; from += step)
        values[from] = values[from + step];
    values[to] = moved;
}

void ebb_iterator_move_axis(ebb_iterator *iterator, int from, int to) {
    move_value(iterator->dims, from, to);
    for (int i = 0; i < iterator->count; i++)
        move_value(iterator->cursors[i].pitches, from, to);
}

void ebb_iterator_add_axis(ebb_iterator *iterator, size_t dim, const size_t pitches[]) {
    ebb_iterator_move_axis(iterator, iterator->rank++, 0);
    iterator->dims[0] = dim;
    for (int i = 0; i < iterator->count; i++)
        iterator->cursors[i].pitches[0] = pitches[i];
}

void ebb_iterator_remove_axis(ebb_iterator *iterator, int axis) {
    iterator->dims[axis] = 1;
    for (int i = 0; i < iterator->count; i++)
        iterator->cursors[i].pitches[axis] = 0;
    ebb_iterator_move_axis(iterator, axis, --iterator->rank);
}

int ebb_longest_axis(const ebb_iterator *iterator, int first) {
    int longest = first;
    for (int axis = first + 1; axis < iterator->rank; axis++)
        if (iterator->dims[axis] > iterator->dims[longest])
            longest = axis;
    return longest;
}

size_t ebb_iterator_length(const ebb_iterator *iterator, int first) {
    size_t length = 1;
    for (int axis = first; axis < iterator->rank; axis++)
        length *= iterator->dims[axis];
    return length;
}

int ebb_transposed_axis(const ebb_iterator *iterator, size_t side) {
    for (int i = 1; i < iterator->count && iterator->dims[0] >= side; i++) {
        const size_t *pitches = iterator->cursors[i].pitches;
        int closest = 0;
        for (int axis = 1; axis < iterator->rank; axis++)
            if (pitches[axis] > 0 && pitches[axis] < pitches[closest])
                closest = axis;
        if (closest > 0 && iterator->dims[closest] >= side)
            return closest;
    }
    return 0;
}

/* To go back, pass a negative number of steps, wrapped around as a size_t. */
static void advance(ebb_iterator *iterator, int axis, size_t steps) {
    for (int i = 0; i < iterator->count; i++)
        iterator->cursors[i].offset += steps * iterator->cursors[i].pitches[axis];
}

bool ebb_iterator_next(ebb_iterator *iterator, int first) {
    for (int axis = first; axis < iterator->rank; axis++) {
        if (++iterator->indices[axis] < iterator->dims[axis]) {
            advance(iterator, axis, 1);
            return true;
        }
        advance(iterator, axis, 1 - iterator->dims[axis]);
        iterator->indices[axis] = 0;
    }
    return false;
}

size_t ebb_iterator_box(ebb_iterator *box, ebb_cursor cursors[], const ebb_iterator *all,
                        size_t first, size_t most) {
    *box = *all;
    box->cursors = cursors;
    for (int i = 0; i < all->count; i++)
        cursors[i] = all->cursors[i];
    size_t length = 1;
    bool is_whole = true; /* Along every axis so far. */
    for (int axis = 0; axis < all->rank; first /= all->dims[axis++]) {
        const size_t index = first % all->dims[axis];
        advance(box, axis, index);
        box->dims[axis] = is_whole ? ebb_smaller(all->dims[axis] - index, most / length) : 1;
        is_whole &= box->dims[axis] == all->dims[axis];
        length *= box->dims[axis];
    }
    return length;
}

void ebb_iterator_view(ebb_array *view, const ebb_iterator *iterator, int operand, int first,
                       int end, ebb_dtype dtype, int rank) {
    const ebb_cursor *cursor = &iterator->cursors[operand];
    *view = *cursor->array;
    view->dtype = dtype;
    view->rank = rank;
    ebb_array_advance(view, cursor->offset);
    for (int axis = first, place = rank - 1; place >= 0; axis++, place--) {
        const bool is_in_view = axis < end && axis < iterator->rank;
        view->dims[place] = is_in_view ? (int64_t)iterator->dims[axis] : 1;
        view->strides[place] =
            is_in_view ? (int64_t)(cursor->pitches[axis] / ebb_element_size(view)) : 1;
    }
}
