#include "array/transfer.h"

#include "base/error.h"

static ebb_endpoint endpoint_of(const ebb_cursor *cursor, size_t pitch) {
    const ebb_array *array = cursor->array;
    if (array->internal_block)
        return (ebb_endpoint){array->internal_block, NULL, array->internal_offset + cursor->offset,
                              pitch};
    return (ebb_endpoint){NULL, array->data, cursor->offset, pitch};
}

void ebb_transfers_start(ebb_transfers *all, const ebb_array *to, const ebb_array *from,
                         bool on_host) {
    ebb_iterator *outer = &all->outer;
    const ebb_cursor *target = &all->cursors[0], *source = &all->cursors[1];
    ebb_iterator_start(outer, all->cursors, (const ebb_array *[]){to, from}, 2);
    size_t width = ebb_element_size(to);
    if (target->pitches[0] == width && source->pitches[0] == width) {
        width *= outer->dims[0];
        ebb_iterator_remove_axis(outer, 0);
    }
    const int along = on_host ? 0 : ebb_longest_axis(outer, 0);
    /* No driver reads one row again and again, as a broadcast would have it do. */
    if (outer->rank == 0 || (!on_host && source->pitches[along] < width)) {
        all->current =
            (ebb_transfer){endpoint_of(target, width), endpoint_of(source, width), width, 1};
        return;
    }
    all->current =
        (ebb_transfer){endpoint_of(target, target->pitches[along]),
                       endpoint_of(source, source->pitches[along]), width, outer->dims[along]};
    ebb_iterator_remove_axis(outer, along);
}

bool ebb_transfers_next(ebb_transfers *all) {
    if (!ebb_iterator_next(&all->outer, 0))
        return false;
    all->current.to = endpoint_of(&all->cursors[0], all->current.to.pitch);
    all->current.from = endpoint_of(&all->cursors[1], all->current.from.pitch);
    return true;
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
