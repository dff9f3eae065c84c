#include "array/walk.h"

#include "base/error.h"

#include <string.h>

static ebb_endpoint endpoint_of(const ebb_array *array) {
    if (array->internal_block)
        return (ebb_endpoint){.block = array->internal_block, .offset = array->internal_offset};
    return (ebb_endpoint){.host = array->data};
}

static void insert_axis(ebb_walk *walk, ebb_walk_axis axis) {
    int i = walk->rank++;
    for (; i > 0 && walk->axes[i - 1].to_pitch > axis.to_pitch; i--)
        walk->axes[i] = walk->axes[i - 1];
    walk->axes[i] = axis;
}

static ebb_walk_axis remove_axis(ebb_walk *walk, int i) {
    ebb_walk_axis axis = walk->axes[i];
    walk->rank--;
    memmove(&walk->axes[i], &walk->axes[i + 1], (size_t)(walk->rank - i) * sizeof axis);
    return axis;
}

static void merge_axes(ebb_walk *walk) {
    for (int i = walk->rank - 1; i > 0; i--) {
        ebb_walk_axis *inner = &walk->axes[i - 1];
        if (walk->axes[i].to_pitch == inner->count * inner->to_pitch &&
            walk->axes[i].from_pitch == inner->count * inner->from_pitch)
            inner->count *= remove_axis(walk, i).count;
    }
}

static int longest_axis(const ebb_walk *walk) {
    int longest = 0;
    for (int i = 1; i < walk->rank; i++)
        if (walk->axes[i].count > walk->axes[longest].count)
            longest = i;
    return longest;
}

void ebb_walk_start(ebb_walk *walk, const ebb_array *to, const ebb_array *from, bool on_host) {
    size_t size = ebb_internal_size(to->dtype);
    walk->rank = 0;
    for (int i = 0; i < to->rank; i++)
        if (to->dims[i] > 1)
            insert_axis(walk, (ebb_walk_axis){(size_t)to->dims[i], (size_t)to->strides[i] * size,
                                              (size_t)from->strides[i] * size, 0});
    merge_axes(walk);

    size_t width = size;
    if (walk->rank > 0 && walk->axes[0].to_pitch == size && walk->axes[0].from_pitch == size)
        width *= remove_axis(walk, 0).count;
    ebb_walk_axis rows = {1, width, width, 0};
    if (walk->rank > 0)
        rows = remove_axis(walk, on_host ? 0 : longest_axis(walk));
    walk->transfer = (ebb_transfer){endpoint_of(to), endpoint_of(from), width, rows.count};
    walk->transfer.to.pitch = rows.to_pitch;
    walk->transfer.from.pitch = rows.from_pitch;
}

bool ebb_walk_next(ebb_walk *walk) {
    for (ebb_walk_axis *axis = walk->axes; axis < walk->axes + walk->rank; axis++) {
        walk->transfer.to.offset += axis->to_pitch;
        walk->transfer.from.offset += axis->from_pitch;
        if (++axis->index < axis->count)
            return true;
        walk->transfer.to.offset -= axis->count * axis->to_pitch;
        walk->transfer.from.offset -= axis->count * axis->from_pitch;
        axis->index = 0;
    }
    return false;
}

ebb_status ebb_queue_transfer(const ebb_backend *backend, const ebb_queue *queue,
                              const ebb_transfer *transfer) {
    ebb_status status = backend->copy(queue, transfer);
    if (status != EBB_ERROR_UNSUPPORTED || transfer->rows == 1)
        return status;
    ebb_transfer row = *transfer;
    row.rows = 1;
    for (size_t i = 0; i < transfer->rows; i++) {
        EBB_TRY(backend->copy(queue, &row));
        row.to.offset += row.to.pitch;
        row.from.offset += row.from.pitch;
    }
    return EBB_OK;
}
