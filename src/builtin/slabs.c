#include "builtin/slabs.h"

#include "base/error.h"
#include "builtin/direct.h"

#include "builtin/elements.h"

#define MAX_OTHERS 4

/* Below this many elements, starting a slab on the CPU takes longer than its work. */
#define SMALL_SLAB 1024

void ebb_slabs_merge(ebb_slabs *slabs, ebb_stream *stream, const ebb_array *const arrays[],
                     int count) {
    slabs->stream = stream;
    slabs->count = count;
    for (int i = 0; i < count; i++)
        slabs->arrays[i] = arrays[i];
    ebb_axes_merge(&slabs->axes, arrays, count);
}

void ebb_slabs_cut(ebb_slabs *slabs, int most_axes, size_t unit) {
    const int rank = slabs->axes.rank < most_axes ? slabs->axes.rank : most_axes;
    for (int i = 0; i < slabs->count; i++) {
        ebb_array *view = &slabs->views[i];
        /* Every unit is a power of two. */
        int shift = __builtin_ctzll(unit ? unit : ebb_internal_size(slabs->arrays[i]->dtype));
        *view = *slabs->arrays[i];
        view->rank = EBB_MAX_RANK;
        for (int inward = 0; inward < EBB_MAX_RANK; inward++) {
            const ebb_axis *axis = inward < rank ? &slabs->axes.axes[inward] : NULL;
            view->dims[EBB_MAX_RANK - 1 - inward] = axis ? (int64_t)axis->count : 1;
            view->strides[EBB_MAX_RANK - 1 - inward] =
                axis ? (int64_t)(axis->pitches[i] >> shift) : 1;
        }
    }
    for (int i = 0; i < rank; i++)
        ebb_axes_remove(&slabs->axes, 0);
    const int64_t *dims = slabs->views[0].dims;
    slabs->range = ebb_internal_box_3(dims[0] * dims[1] * dims[2] * dims[3], dims[4], dims[5]);
    slabs->in_packs = false;
}

void ebb_slabs_cut_for_device(ebb_slabs *slabs, size_t unit) {
    ebb_axes *axes = &slabs->axes;
    const bool on_host = ebb_stream_is_host(slabs->stream);
    if (on_host && axes->rank > EBB_SLAB_AXES_ON_HOST &&
        axes->axes[0].count * axes->axes[1].count * axes->axes[2].count < SMALL_SLAB)
        ebb_axes_move(axes, ebb_longest_axis(axes, 2), 2);
    ebb_slabs_cut(slabs, on_host ? EBB_SLAB_AXES_ON_HOST : EBB_MAX_RANK, unit);
}

static void count_packs(ebb_slabs *slabs, size_t element_size) {
    const int64_t *range = slabs->range.end;
    const int64_t bytes = range[0] * range[1] * range[2] * (int64_t)element_size;
    slabs->range = ebb_internal_box_1((bytes - 1) / PACK_BYTES + 1);
}

void ebb_slabs_try_packs(ebb_slabs *slabs, size_t element_size) {
    const int64_t *range = slabs->range.end;
    slabs->in_packs = slabs->stream->device->facts.is_gpu && range[0] * range[1] == 1;
    for (int i = 0; i < slabs->count; i++)
        slabs->in_packs &= slabs->views[i].strides[EBB_MAX_RANK - 1] == 1 &&
                           ebb_array_alignment(&slabs->views[i]) >= PACK_BYTES;
    if (slabs->in_packs)
        count_packs(slabs, element_size);
}

void ebb_slabs_gather_packs(ebb_slabs *slabs, size_t element_size) {
    slabs->in_packs = IN_GATHERED_PACKS;
    count_packs(slabs, element_size);
}

bool ebb_slabs_next(ebb_slabs *slabs) {
    size_t steps[EBB_MAX_TOGETHER] = {0}; /* A step back wraps around. */
    if (!ebb_axes_step(&slabs->axes, (size_t *[]){&steps[0], &steps[1], &steps[2]}, slabs->count))
        return false;
    for (int i = 0; i < slabs->count; i++) {
        ebb_array *view = &slabs->views[i];
        view->internal_offset += steps[i];
        view->data = view->data ? (char *)view->data + (ptrdiff_t)steps[i] : NULL;
    }
    return true;
}

ebb_status ebb_slab_run(const ebb_slabs *slabs, ebb_job job, int views,
                        const void *const others[]) {
    const void *arguments[EBB_MAX_TOGETHER + 1 + MAX_OTHERS];
    const void **next = arguments;
    for (int i = 0; i < views; i++)
        *next++ = &slabs->views[i];
    *next++ = &slabs->in_packs;
    while (*others)
        *next++ = *others++;
    job.box = slabs->range;
    job.binding.stream = slabs->stream;
    return ebb_run_directly(job, arguments);
}

ebb_status ebb_slabs_run(ebb_slabs *slabs, ebb_job job, const void *const others[]) {
    do {
        EBB_TRY(ebb_slab_run(slabs, job, slabs->count, others));
        job.is_uncounted = true;
    } while (ebb_slabs_next(slabs));
    return EBB_OK;
}

ebb_status ebb_map_elements(ebb_internal_kernel *kernel, ebb_stream *stream,
                            const ebb_array *const arrays[], int count,
                            const void *const others[]) {
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, arrays, count);
    ebb_slabs_cut_for_device(&slabs, 0);
    ebb_slabs_try_packs(&slabs, ebb_smaller(ebb_internal_size(arrays[0]->dtype),
                                            ebb_internal_size(arrays[count - 1]->dtype)));
    return ebb_slabs_run(&slabs, (ebb_job){.kernel = kernel}, others);
}
