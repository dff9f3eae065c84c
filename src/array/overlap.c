/* Two views share a byte if steps forward from the first byte of one, and steps back from the last
 * byte of the other, can add up to the distance between those bytes. */

#include "array/array.h"

#include <assert.h>

typedef struct {
    size_t length;
    size_t most; /* Times that it can be taken. */
} step;

typedef struct {
    int count;
    step steps[2 * EBB_MAX_RANK + 2]; /* Longest first. */
} step_list;

static void add_step(step_list *list, step added) {
    for (int i = 0; i < list->count; i++) {
        if (list->steps[i].length == added.length) {
            list->steps[i].most += added.most;
            return;
        }
    }
    int i = list->count++;
    for (; i > 0 && list->steps[i - 1].length < added.length; i--)
        list->steps[i] = list->steps[i - 1];
    list->steps[i] = added;
}

static void add_steps(step_list *list, const ebb_array *elements) {
    const ebb_array array = ebb_array_storage(elements);
    size_t size = ebb_internal_size(array.dtype);
    add_step(list, (step){1, size - 1});
    for (int axis = 0; axis < array.rank; axis++)
        if (array.dims[axis] > 1 && array.strides[axis] > 0)
            add_step(list,
                     (step){(size_t)array.strides[axis] * size, (size_t)array.dims[axis] - 1});
}

static size_t common_divisor(size_t a, size_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* The longest steps move only by multiples of their common divisor, so the other steps must cover
 * the remainder. That parts views which interleave, such as the even and every fourth odd element,
 * without a search. */
static bool leaves_remainder_in_reach(const step *steps, size_t reach, size_t distance) {
    for (size_t divisor = 0; reach > 0; steps++) {
        divisor = common_divisor(steps->length, divisor);
        reach -= steps->length * steps->most;
        if (distance % divisor > reach)
            return false;
    }
    return true;
}

/* Whether some count of each step adds up to `distance`. `reach` is the sum of length * most over
 * the steps. For views of one array, only a few counts of the longest step leave a distance that
 * the other steps can cover, so the search is short. */
static bool can_cover(const step *steps, size_t reach, size_t distance) {
    if (distance == 0 || distance == reach)
        return true;
    assert(steps->length > 0); /* With no step left, the reach is 0. */
    if (!leaves_remainder_in_reach(steps, reach, distance))
        return false;
    size_t rest = reach - steps->length * steps->most;
    size_t least = distance > rest ? (distance - rest + steps->length - 1) / steps->length : 0;
    for (size_t count = least; count <= ebb_smaller(steps->most, distance / steps->length); count++)
        if (can_cover(steps + 1, rest, distance - count * steps->length))
            return true;
    return false;
}

bool ebb_arrays_overlap(const ebb_array *a, const ebb_array *b) {
    const ebb_position a_position = ebb_array_position(a);
    const ebb_position b_position = ebb_array_position(b);
    if (a_position.buffer != b_position.buffer)
        return false;
    size_t a_extent = ebb_array_extent(a);
    size_t b_extent = ebb_array_extent(b);
    size_t distance = b_position.start + b_extent - 1 - a_position.start;
    size_t reach = a_extent + b_extent - 2;
    if (a_extent == 0 || b_extent == 0 || distance > reach)
        return false;
    step_list list = {0};
    add_steps(&list, a);
    add_steps(&list, b);
    return can_cover(list.steps, reach, distance);
}

bool ebb_are_same_elements(const ebb_array *a, const ebb_array *b) {
    const ebb_position first = ebb_array_position(a);
    const ebb_position second = ebb_array_position(b);
    return first.buffer == second.buffer && first.start == second.start &&
           ebb_internal_size(a->dtype) == ebb_internal_size(b->dtype) && ebb_have_same_dims(a, b) &&
           ebb_have_same_strides(a, b);
}

bool ebb_overlap(ebb_array a, ebb_array b) {
    return ebb_array_lives(&a) && ebb_array_lives(&b) && ebb_arrays_overlap(&a, &b);
}
