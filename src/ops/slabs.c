#include "ops/slabs.h"

#include "kernel/direct.h"

#define MAX_OTHERS 4

void ebb_slabs_start(ebb_slabs *slabs, const ebb_array *const arrays[], int count, bool of_bytes) {
    ebb_axes_merge(&slabs->outer, arrays, count);
    slabs->count = count;
    for (int i = 0; i < count; i++) {
        ebb_array *view = &slabs->views[i];
        /* Every named type's size is a power of two. */
        int shift = of_bytes ? 0 : __builtin_ctzll(ebb_internal_size(arrays[i]->dtype));
        *view = *arrays[i];
        view->rank = 3;
        for (int inward = 0; inward < 3; inward++) {
            const ebb_axis *axis = inward < slabs->outer.rank ? &slabs->outer.axes[inward] : NULL;
            view->dims[2 - inward] = axis ? (int64_t)axis->count : 1;
            view->strides[2 - inward] = axis ? (int64_t)(axis->pitches[i] >> shift) : 1;
        }
    }
    for (int i = 0; i < 3 && slabs->outer.rank > 0; i++)
        ebb_axes_remove(&slabs->outer, 0);
}

bool ebb_slabs_next(ebb_slabs *slabs) {
    if (slabs->outer.rank == 0)
        return false;
    size_t *offsets[EBB_MAX_TOGETHER];
    for (int i = 0; i < slabs->count; i++)
        offsets[i] = &slabs->views[i].internal_offset;
    bool has_more = ebb_axes_step(&slabs->outer, offsets, slabs->count);
    for (int i = 0; i < slabs->count; i++)
        ebb_array_advance(&slabs->views[i], 0);
    return has_more;
}

ebb_status ebb_slabs_launch(ebb_slabs *slabs, ebb_internal_kernel *kernel, ebb_stream *stream,
                            const void *const others[], int other_count) {
    const void *arguments[EBB_MAX_TOGETHER + MAX_OTHERS];
    for (int i = 0; i < slabs->count + other_count; i++)
        arguments[i] = i < slabs->count ? &slabs->views[i] : others[i - slabs->count];
    const int64_t *dims = slabs->views[0].dims;
    do
        EBB_TRY(ebb_launch_directly(kernel, stream, ebb_internal_box_3(dims[0], dims[1], dims[2]),
                                    arguments));
    while (ebb_slabs_next(slabs));
    return EBB_OK;
}
