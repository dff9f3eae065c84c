#include "array/axes.h"

void ebb_axes_insert(ebb_axes *into, int number, ebb_axis axis) {
    for (int i = into->rank++; i > number; i--)
        into->axes[i] = into->axes[i - 1];
    into->axes[number] = axis;
}

/* A pitch of 0 wraps around to be the greatest. */
static void insert_by_pitch(ebb_axes *into, ebb_axis axis) {
    int number = into->rank;
    while (number > 0 && into->axes[number - 1].pitches[0] - 1 > axis.pitches[0] - 1)
        number--;
    ebb_axes_insert(into, number, axis);
}

ebb_axis ebb_axes_remove(ebb_axes *from, int number) {
    ebb_axis axis = from->axes[number];
    from->rank--;
    for (int i = number; i < from->rank; i++)
        from->axes[i] = from->axes[i + 1];
    return axis;
}

void ebb_axes_move(ebb_axes *among, int from, int to) {
    ebb_axes_insert(among, to, ebb_axes_remove(among, from));
}

int ebb_longest_axis(const ebb_axes *among, int first) {
    int longest = first;
    for (int i = first + 1; i < among->rank; i++)
        if (among->axes[i].count > among->axes[longest].count)
            longest = i;
    return longest;
}

static bool continues(const ebb_axis *outer, const ebb_axis *inner) {
    for (int i = 0; i < EBB_MAX_TOGETHER; i++)
        if (outer->pitches[i] != inner->count * inner->pitches[i])
            return false;
    return true;
}

void ebb_axes_merge(ebb_axes *merged, const ebb_array *const arrays[], int count) {
    merged->rank = 0;
    for (int number = 0; number < arrays[0]->rank; number++) {
        ebb_axis axis = {.count = (size_t)arrays[0]->dims[number]};
        for (int i = 0; i < count; i++)
            if (arrays[i]->rank > 0)
                axis.pitches[i] =
                    (size_t)arrays[i]->strides[number] * ebb_internal_size(arrays[i]->dtype);
        if (axis.count > 1)
            insert_by_pitch(merged, axis);
    }
    for (int i = merged->rank - 1; i > 0; i--)
        if (continues(&merged->axes[i], &merged->axes[i - 1]))
            merged->axes[i - 1].count *= ebb_axes_remove(merged, i).count;
}

bool ebb_axes_step(ebb_axes *along, size_t *const offsets[], int count) {
    for (ebb_axis *axis = along->axes; axis < along->axes + along->rank; axis++) {
        bool has_more = ++axis->index < axis->count;
        for (int i = 0; i < count; i++)
            *offsets[i] += axis->pitches[i] - (has_more ? 0 : axis->count * axis->pitches[i]);
        if (has_more)
            return true;
        axis->index = 0;
    }
    return false;
}
