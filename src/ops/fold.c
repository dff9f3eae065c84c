#include "ops/fold.h"

#include "base/error.h"
#include "builtin/direct.h"
#include "builtin/slabs.h"
#include "ops/gathered_fold.h"

/* A CPU pays for each row that it starts, which shows in rows that are shorter than this. */
#define SHORT_ROW 16

/* Floats round, and their extremes can be either zero. */
static bool does_order_matter(ebb_dtype dtype) {
    const unsigned kind = ebb_dtype_kind(dtype);
    return kind == EBB_INTERNAL_FLOAT || kind == EBB_INTERNAL_COMPLEX;
}

/* Where the order matters, every way below combines the elements as a dense copy's would be. */
ebb_status ebb_fold_all(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                        const ebb_array *x, const ebb_array *y) {
    const bool is_gpu = stream->device->facts.is_gpu;
    const bool keeps_order = does_order_matter(x->dtype);
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, (const ebb_array *[]){x, y}, y ? 2 : 1);
    ebb_axes *axes = &slabs.axes;
    const bool has_short_rows = axes->rank > 1 && axes->axes[0].count < SHORT_ROW;
    if (has_short_rows && !is_gpu && !keeps_order)
        ebb_axes_move(axes, ebb_longest_axis(axes, 0), 0);
    if (ebb_stream_is_host(stream) &&
        (axes->rank > EBB_SLAB_AXES_ON_HOST || (has_short_rows && keeps_order))) {
        ebb_fold_gathered(kernel, &slabs, result);
        return EBB_OK;
    }
    ebb_slabs_cut(&slabs, EBB_MAX_RANK, 0);
    ebb_slabs_try_packs(&slabs, ebb_internal_size(x->dtype));
    if (is_gpu && keeps_order && !slabs.in_packs)
        ebb_slabs_gather_packs(&slabs, ebb_internal_size(x->dtype));
    return ebb_slab_run(&slabs, (ebb_job){.kernel = kernel, .result = result}, slabs.count,
                        EBB_NO_OTHERS);
}

/* A launch's result has two axes, for j and for i. So i can count through several axes only as far
 * as they continue each other in the result. The first of these axes is k's, and the second j's. */
static int axes_of_one_launch(const ebb_slabs *slabs) {
    const ebb_axes *axes = &slabs->axes;
    int count = EBB_SLAB_AXES_ON_HOST;
    while (!ebb_stream_is_host(slabs->stream) && count < axes->rank &&
           axes->axes[count].pitches[0] ==
               axes->axes[count - 1].count * axes->axes[count - 1].pitches[0])
        count++;
    return count;
}

ebb_status ebb_fold_along(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                          const ebb_array *x, int axis) {
    const ebb_array first_of_each_row = ebb_select(*x, axis, 0);
    const ebb_axis reduced = {
        (size_t)x->dims[axis], {0, (size_t)x->strides[axis] * ebb_internal_size(x->dtype)}, 0};
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, (const ebb_array *[]){result, &first_of_each_row}, 2);
    const bool has_adjacent_rows =
        slabs.axes.rank > 0 && slabs.axes.axes[0].pitches[1] < reduced.pitches[1];
    ebb_axes_insert(&slabs.axes, 0, reduced);
    ebb_slabs_cut(&slabs, axes_of_one_launch(&slabs), 0);
    ebb_job job = {.kernel = kernel,
                   .box = slabs.range,
                   .binding = {.stream = stream},
                   .has_adjacent_rows = has_adjacent_rows,
                   .rows_of_all_jobs = ebb_array_length(result)};
    do {
        ebb_array totals = slabs.views[0];
        totals.rank = 2;
        for (int kept = 0; kept < 2; kept++) {
            totals.dims[kept] = slabs.range.end[kept];
            totals.strides[kept] = slabs.views[0].strides[3 + kept];
        }
        job.result = &totals;
        EBB_TRY(ebb_run_directly(job, (const void *[]){&slabs.views[1], &slabs.in_packs}));
    } while (ebb_slabs_next(&slabs));
    return EBB_OK;
}
