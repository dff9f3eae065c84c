/* Cuts two arrays of one shape into as few transfers as their strides allow. */
#ifndef EBB_ARRAY_TRANSFER_H
#define EBB_ARRAY_TRANSFER_H

#include "array/iterator.h"

typedef struct {
    ebb_transfer current;
    ebb_iterator outer; /* Along the axes that one transfer does not cover. */
    ebb_cursor cursors[2];
} ebb_transfers;

/* The arrays are neither empty nor bits. A transfer's rows follow the axis with the smallest
 * stride on the host, for its caches, and the longest axis on a device, for fewer calls. */
void ebb_transfers_start(ebb_transfers *all, const ebb_array *to, const ebb_array *from,
                         bool on_host);
bool ebb_transfers_next(ebb_transfers *all);

/* Queues one transfer, row by row if the back end asks for that. */
ebb_status ebb_queue_transfer(const ebb_backend *backend, const ebb_queue *queue,
                              const ebb_transfer *transfer);

#endif
