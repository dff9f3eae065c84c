#include "array/walk.h"

#include "base/error.h"

static ebb_endpoint endpoint_of(const ebb_array *array) {
    if (array->internal_block)
        return (ebb_endpoint){.block = array->internal_block, .offset = array->internal_offset};
    return (ebb_endpoint){.host = array->data};
}

void ebb_walk_start(ebb_walk *walk, const ebb_array *to, const ebb_array *from, bool on_host) {
    ebb_axes *outer = &walk->outer;
    ebb_axes_merge(outer, (const ebb_array *[]){to, from}, 2);
    size_t width = ebb_internal_size(to->dtype);
    if (outer->rank > 0 && outer->axes[0].pitches[0] == width && outer->axes[0].pitches[1] == width)
        width *= ebb_axes_remove(outer, 0).count;
    ebb_axis rows = {.count = 1, .pitches = {width, width}};
    int along = on_host ? 0 : ebb_longest_axis(outer, 0);
    /* No driver reads one row again and again, as a broadcast would have it do. */
    if (outer->rank > 0 && (on_host || outer->axes[along].pitches[1] >= width))
        rows = ebb_axes_remove(outer, along);
    walk->transfer = (ebb_transfer){endpoint_of(to), endpoint_of(from), width, rows.count};
    walk->transfer.to.pitch = rows.pitches[0];
    walk->transfer.from.pitch = rows.pitches[1];
}

bool ebb_walk_next(ebb_walk *walk) {
    return ebb_axes_step(&walk->outer,
                         (size_t *[]){&walk->transfer.to.offset, &walk->transfer.from.offset}, 2);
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
