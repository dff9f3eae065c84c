/* Arrays of one shape and any rank, as a series of views of rank 3 for kernels. Axes are merged
 * where they can be, so most arrays are one slab. */
#ifndef EBB_OPS_SLABS_H
#define EBB_OPS_SLABS_H

#include "array/axes.h"
#include "ops/operation.h"

typedef struct {
    ebb_array views[EBB_MAX_TOGETHER]; /* The current slab. */
    int count;
    ebb_axes outer;
} ebb_slabs;

/* As for ebb_axes_merge. With `of_bytes`, the views are of each element's first byte. */
void ebb_slabs_start(ebb_slabs *slabs, const ebb_array *const arrays[], int count, bool of_bytes);
bool ebb_slabs_next(ebb_slabs *slabs);

/* Launches a kernel at each point of each slab. Its parameters are the views, then the others. */
ebb_status ebb_slabs_launch(ebb_slabs *slabs, ebb_internal_kernel *kernel, ebb_stream *stream,
                            const void *const others[], int other_count);

#endif
