/* Arrays of one shape and any rank, as the views that the kernels of elements.h take.
 *
 * Their axes are merged where they can be. A *slab* is what one launch covers: on a device all the
 * axes, and on the CPU the three innermost. */
#ifndef EBB_BUILTIN_SLABS_H
#define EBB_BUILTIN_SLABS_H

#include "array/axes.h"
#include "kernel/job.h"

#define EBB_SLAB_AXES_ON_HOST 3

typedef struct {
    ebb_stream *stream;
    int count;
    const ebb_array *arrays[EBB_MAX_TOGETHER];
    ebb_axes axes; /* The caller may reorder them before it cuts. After that, those left outside. */

    /* The current slab. */
    ebb_array views[EBB_MAX_TOGETHER];
    ebb_internal_box range;
    int in_packs;
} ebb_slabs;

/* The arrays are as for ebb_axes_merge. */
void ebb_slabs_merge(ebb_slabs *slabs, ebb_stream *stream, const ebb_array *const arrays[],
                     int count);

/* Makes the first slab, of up to `most_axes`. Its strides count in `unit` bytes, or if that is 0,
 * in each array's elements. */
void ebb_slabs_cut(ebb_slabs *slabs, int most_axes, size_t unit);

/* The same, with as many axes as the device takes. */
void ebb_slabs_cut_for_device(ebb_slabs *slabs, size_t unit);

/* After the cut: lets the items of a GPU take packs, if the views allow it. */
void ebb_slabs_try_packs(ebb_slabs *slabs, size_t element_size);

/* For a reduction on a GPU, where the views did not allow that. */
void ebb_slabs_gather_packs(ebb_slabs *slabs, size_t element_size);

bool ebb_slabs_next(ebb_slabs *slabs);

/* Runs a job that has its kernel on the current slab. The kernel's arguments are the first `views`
 * of the views, `in_packs`, and the others, whose list ends in NULL. */
ebb_status ebb_slab_run(const ebb_slabs *slabs, ebb_job job, int views, const void *const others[]);

/* Runs it on this slab and all that follow, with every view. */
ebb_status ebb_slabs_run(ebb_slabs *slabs, ebb_job job, const void *const others[]);

/* All of the above, for a kernel that uses MAP. */
ebb_status ebb_map_elements(ebb_internal_kernel *kernel, ebb_stream *stream,
                            const ebb_array *const arrays[], int count, const void *const others[]);

#define EBB_NO_OTHERS ((const void *const[]){NULL})

#endif
