#include "loops/device.h"

#include "base/error.h"
#include "launch/bind.h"
#include "loops/generate.h"
#include "loops/kernels.h"
#include "program/compiled.h"

/* A CPU pays for each row that it starts, which shows in rows that are shorter than this. */
#define SHORT_ROW 16

/* Nothing can be compiled during a capture, so on a device that has captures, the kernel from a
 * formula's first use must serve all views. */
static int depth_for(const ebb_work *work, int axes) {
    return axes > 3 || work->stream->device->backend->find_capture ? EBB_DEEP : 0;
}

/* One launch, as kernels.h takes it. */
typedef struct {
    ebb_job job;
    ebb_array *views;
    int packing;
} launch;

static ebb_status start(launch *call, const ebb_work *work, int kind, ebb_array views[]) {
    *call = (launch){{.binding.stream = work->stream,
                      .front_end = ebb_generate_text,
                      .is_uncounted = work->is_uncounted},
                     views,
                     UNPACKED};
    return ebb_generate_kernel(work->formula, kind, &call->job.kernel);
}

/* Makes the kernel's views and range from the iterator's innermost `axes` axes. The formula's
 * arrays are the iterator's last ones, since a fold's result may come first. */
static void take_views(launch *call, const ebb_formula *formula, const ebb_iterator *iterator,
                       int axes) {
    for (int i = 0; i < formula->arrays; i++)
        ebb_iterator_view(&call->views[i], iterator, iterator->count - formula->arrays + i, 0, axes,
                          formula->parameters[i].dtype, EBB_MAX_RANK);
    const int64_t *dims = call->views[0].dims;
    call->job.box = ebb_internal_box_3(dims[0] * dims[1] * dims[2] * dims[3], dims[4], dims[5]);
}

static bool can_take_packs(const launch *call, const ebb_work *work, const ebb_iterator *iterator) {
    bool are_aligned_rows = work->stream->device->facts.is_gpu && iterator->rank <= 1;
    for (int i = 0; i < work->formula->arrays; i++)
        are_aligned_rows &= call->views[i].strides[EBB_MAX_RANK - 1] == 1 &&
                            ebb_array_alignment(&call->views[i]) >= PACK_BYTES;
    return are_aligned_rows;
}

static void count_in_packs(launch *call, const ebb_formula *formula, int packing) {
    call->packing = packing;
    call->job.box =
        ebb_internal_box_1((ebb_job_points(&call->job) - 1) / ebb_pack_lanes(formula) + 1);
}

static ebb_status queue(const launch *call, const ebb_work *work) {
    const ebb_formula *formula = work->formula;
    const void *arguments[formula->arrays + 2 * formula->numbers + 1];
    const void **next = arguments;
    for (int i = 0; i < formula->arrays; i++)
        *next++ = &call->views[i];
    for (int i = 0; i < formula->numbers; i++) {
        *next++ = work->numbers[i].value;
        if (formula->parameters[formula->arrays + i].role == EBB_COEFFICIENT)
            *next++ = work->numbers[i].scalar;
    }
    *next = &call->packing;
    return ebb_bind_and_run(call->job, arguments);
}

static ebb_status queue_map(launch *call, const ebb_work *work, const ebb_iterator *iterator) {
    take_views(call, work->formula, iterator, EBB_MAX_RANK);
    if (can_take_packs(call, work, iterator))
        count_in_packs(call, work->formula, IN_PACKS);
    return queue(call, work);
}

ebb_status ebb_map_on_device(const ebb_work *work, ebb_iterator *iterator) {
    ebb_array views[work->formula->arrays];
    launch call;
    EBB_TRY(start(&call, work, depth_for(work, iterator->rank), views));
    return queue_map(&call, work, iterator);
}

static ebb_status queue_tiles(launch *call, const ebb_work *work, ebb_iterator *iterator,
                              int transposed) {
    ebb_iterator_move_axis(iterator, transposed, 1);
    take_views(call, work->formula, iterator, EBB_MAX_RANK);
    ebb_array_exchange_axes(&call->views[1], 4, 5);
    for (int axis = 1; axis < 3; axis++)
        call->job.box.end[axis] = (call->job.box.end[axis] - 1) / TILE + 1;
    return queue(call, work);
}

/* Without the kernel, a fill or a copy goes to the driver. So a failure to compile is not reported,
 * unless memory ran out or the device failed. */
__attribute__((noinline)) static ebb_status
compile_if_possible(ebb_internal_kernel *kernel, ebb_stream *stream, bool *is_ready) {
    const ebb_function *functions;
    EBB_TRY(ebb_device_check_reachable(stream->device));
    ebb_saved_error earlier = ebb_save_error();
    ebb_status status = ebb_find_functions(kernel, ebb_generate_text, stream, &functions);
    if (status == EBB_ERROR_MEMORY || status == EBB_ERROR_DEVICE || status == EBB_ERROR_DEVICE_LOST)
        return status;
    *is_ready = status == EBB_OK;
    if (!*is_ready && status != EBB_ERROR_STATE) /* That status is a capture, which will end. */
        stream->lacks_compiler = true;
    ebb_restore_error(&earlier);
    return EBB_OK;
}

ebb_status ebb_try_map_on_device(const ebb_work *work, ebb_iterator *iterator, bool *done) {
    const bool can_tile = work->stream->device->facts.max_group_items >= (size_t)TILE * TILE;
    const int transposed = can_tile ? ebb_transposed_axis(iterator, TILE) : 0;
    ebb_array views[work->formula->arrays];
    launch call;
    EBB_TRY(
        start(&call, work, depth_for(work, iterator->rank) | (transposed ? EBB_TILED : 0), views));
    *done = ebb_compiled_functions(call.job.kernel, work->stream);
    if (!*done && !work->stream->lacks_compiler)
        EBB_TRY(compile_if_possible(call.job.kernel, work->stream, done));
    if (!*done)
        return EBB_OK;
    return transposed ? queue_tiles(&call, work, iterator, transposed)
                      : queue_map(&call, work, iterator);
}

ebb_status ebb_fold_all_on_device(const ebb_work *work, ebb_iterator *inputs,
                                  const ebb_array *result) {
    const bool is_gpu = work->stream->device->facts.is_gpu;
    const bool keeps_order = ebb_does_order_matter(work->formula->parameters[0].dtype);
    if (!is_gpu && !keeps_order && inputs->dims[0] < SHORT_ROW)
        ebb_iterator_move_axis(inputs, ebb_longest_axis(inputs, 0), 0);
    ebb_array views[work->formula->arrays];
    launch call;
    EBB_TRY(start(&call, work, depth_for(work, inputs->rank), views));
    take_views(&call, work->formula, inputs, EBB_MAX_RANK);
    if (can_take_packs(&call, work, inputs))
        count_in_packs(&call, work->formula, IN_PACKS);
    else if (is_gpu && keeps_order)
        count_in_packs(&call, work->formula, IN_GATHERED_PACKS);
    call.job.result = result;
    return queue(&call, work);
}

/* A launch's result has two axes, for j and for i. So i can count through several axes only as far
 * as they continue each other in the result. */
static int axes_of_one_launch(const ebb_iterator *iterator) {
    const size_t *pitches = iterator->cursors[0].pitches;
    int axes = 3;
    while (axes < iterator->rank && pitches[axes] == iterator->dims[axes - 1] * pitches[axes - 1])
        axes++;
    return axes;
}

ebb_status ebb_fold_rows_on_device(const ebb_work *work, ebb_iterator *iterator) {
    const size_t *input_pitches = iterator->cursors[1].pitches;
    const int axes = axes_of_one_launch(iterator);
    ebb_array input, totals;
    launch call;
    EBB_TRY(start(&call, work, depth_for(work, axes), &input));
    call.job.result = &totals;
    call.job.has_adjacent_rows = iterator->rank > 1 && input_pitches[1] < input_pitches[0];
    call.job.rows_of_all_jobs = (int64_t)ebb_iterator_length(iterator, 1);
    do {
        take_views(&call, work->formula, iterator, axes);
        ebb_iterator_view(&totals, iterator, 0, 1, 3, iterator->cursors[0].array->dtype, 2);
        totals.dims[0] = call.job.box.end[0];
        EBB_TRY(queue(&call, work));
    } while (ebb_iterator_next(iterator, axes));
    return EBB_OK;
}
