#include "ops/fold.h"

#include "base/error.h"
#include "builtin/direct.h"
#include "builtin/slabs.h"

#include <string.h>

/* A CPU pays for each row that it starts, so rows shorter than this give way to the longest axis.
 */
#define SHORT_ROW 16

/* The longest term of the library's reductions is that of a norm. */
#define MAX_TERM_BYTES (3 * sizeof(double))

/* The totals of slabs are merged as a binary tree, like the leaves within each. After n slabs, the
 * stack holds one subtree for each bit of n that is set. */
static ebb_status fold_slabs_on_host(ebb_slabs *slabs, ebb_job job) {
    const ebb_internal_reducer *reducer = ebb_reducer_of(job.kernel);
    const size_t size = ebb_internal_size(reducer->dtype);
    void *result = job.result->data;
    _Alignas(16) char stack[64 * MAX_TERM_BYTES];
    char *top = stack;
    uint64_t done = 0;
    do {
        const ebb_array total = {.data = top, .dtype = reducer->dtype};
        job.result = &total;
        EBB_TRY(ebb_slab_run(slabs, job, slabs->count, EBB_NO_OTHERS));
        job.is_uncounted = true;
        for (uint64_t bits = done++; bits & 1; bits >>= 1)
            reducer->merge(top -= size, 2);
        top += size;
    } while (ebb_slabs_next(slabs));
    for (top -= size; top > stack;)
        reducer->merge(top -= size, 2);
    memcpy(result, stack, size);
    return EBB_OK;
}

ebb_status ebb_fold_all(ebb_internal_kernel *kernel, ebb_stream *stream, const ebb_array *result,
                        const ebb_array *x, const ebb_array *y) {
    const ebb_job job = {.kernel = kernel, .result = result};
    ebb_slabs slabs;
    ebb_slabs_merge(&slabs, stream, (const ebb_array *[]){x, y}, y ? 2 : 1);
    if (!stream->device->facts.is_gpu && slabs.axes.rank > 1 &&
        slabs.axes.axes[0].count < SHORT_ROW)
        ebb_axes_move(&slabs.axes, ebb_longest_axis(&slabs.axes, 0), 0);
    ebb_slabs_cut_for_device(&slabs, 0);
    ebb_slabs_try_packs(&slabs, ebb_internal_size(x->dtype));
    return ebb_stream_is_host(stream) ? fold_slabs_on_host(&slabs, job)
                                      : ebb_slab_run(&slabs, job, slabs.count, EBB_NO_OTHERS);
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
                   .has_adjacent_rows = has_adjacent_rows};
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
