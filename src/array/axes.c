#include "array/axes.h"

static void insert_axis(ebb_axes *into, ebb_axis axis) {
    int i = into->rank++;
    for (; i > 0 && into->axes[i - 1].pitches[0] > axis.pitches[0]; i--)
        into->axes[i] = into->axes[i - 1];
    into->axes[i] = axis;
}

ebb_axis ebb_axes_remove(ebb_axes *from, int number) {
    ebb_axis axis = from->axes[number];
    from->rank--;
    for (int i = number; i < from->rank; i++)
        from->axes[i] = from->axes[i + 1];
    return axis;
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
            insert_axis(merged, axis);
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
