/* Cuts two arrays of one shape into as few transfers as their strides allow. */
#ifndef EBB_ARRAY_WALK_H
#define EBB_ARRAY_WALK_H

#include "array/axes.h"

typedef struct {
    ebb_transfer transfer; /* The current transfer. */
    ebb_axes outer; /* The axes that one transfer does not cover, and the walk steps along. */
} ebb_walk;

/* The arrays are neither empty nor bits. A transfer's rows follow the axis with the smallest
 * stride on the host, for its caches, and the longest axis on a device, for fewer calls. */
void ebb_walk_start(ebb_walk *walk, const ebb_array *to, const ebb_array *from, bool on_host);
bool ebb_walk_next(ebb_walk *walk);

/* Queues one transfer, row by row if the back end asks for that. */
ebb_status ebb_queue_transfer(const ebb_backend *backend, const ebb_queue *queue,
                              const ebb_transfer *transfer);

#endif
