#include "ops/primitives/take.h"

#include "ops/faults.h"
#include "ops/primitives/indices.h"
#include "ops/primitives/launches.h"
#include "ops/primitives/planes.h"
#include "ops/shares.h"

#include "ops/primitives/take_kernels.h"

#include <string.h>

/* Each element may miss the cache, so threads pay sooner than for a copy. */
#define PARALLEL_TAKE (1 << 16)

typedef struct {
    ebb_stream *stream;
    const ebb_array *indices;
    const ebb_array *faults; /* On a device. */
    const ebb_array *out, *x;
    atomic_bool has_skipped;
} taking;

EBB_INTERNAL_INLINE bool take_loop(ebb_track out, ebb_track x, int64_t x_length, ebb_track indices,
                                   bool is_wide, int64_t count, size_t size) {
    bool took_all = true;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = ebb_index_in(indices, is_wide, i);
        if (EBB_INTERNAL_LIKELY(index < (uint64_t)x_length))
            memcpy(out.data + (size_t)i * out.step, x.data + index * x.step, size);
        else
            took_all = false;
    }
    return took_all;
}

bool ebb_take_line(ebb_track out, ebb_track x, int64_t x_length, ebb_track indices, bool is_wide,
                   int64_t count, size_t size) {
#define RETURN_TAKEN(bytes)                                                   \
    return is_wide ? take_loop(out, x, x_length, indices, true, count, bytes) \
                   : take_loop(out, x, x_length, indices, false, count, bytes)
    EBB_WITH_CONSTANT_SIZE(size, RETURN_TAKEN);
}

static void take_share(void *context, int64_t first, int64_t end) {
    taking *call = context;
    const ebb_track out = ebb_track_of_plane(call->out), x = ebb_track_of_plane(call->x);
    const ebb_strips strips = ebb_strips_of(call->out, call->x);
    for (int64_t start = first, count; start < end; start += count) {
        count = ebb_internal_least(end - start, strips.length);
        const ebb_track indices = ebb_track_from(ebb_track_of_plane(call->indices), 0, start);
        for (int64_t line = 0; line < strips.lines; line++)
            if (!ebb_take_line(ebb_track_from(out, line, start), ebb_track_from(x, line, 0),
                               call->x->dims[1], indices, call->indices->dtype == EBB_I64, count,
                               strips.size))
                call->has_skipped = true;
    }
}

static ebb_status take_plane_on_host(void *context, const ebb_array *out, const ebb_array *x) {
    taking *call = context;
    call->out = out;
    call->x = x;
    ebb_share_pieces(out->dims[1], ebb_array_length(out) >= PARALLEL_TAKE, take_share, call);
    return EBB_OK;
}

static ebb_status take_plane_on_device(void *context, const ebb_array *out, const ebb_array *x) {
    static ebb_kernel_finder *const kernels[] = {EBB_FOR_WORD_SIZES(take)};
    const taking *call = context;
    const ebb_index_arguments list = ebb_as_index_list(call->indices);
    return EBB_QUEUE_KERNEL(kernels[ebb_size_class(out)], call->stream, ebb_range_over(out), out, x,
                            &list.narrow, &list.wide, call->faults);
}

static ebb_status take(ebb_operation *operation, const ebb_array *out, const ebb_array *x,
                       const ebb_array *indices) {
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_indices(operation, 2));
    EBB_TRY(ebb_check_picked(operation, 0, 1, indices->dims[0]));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(out))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    taking call = {operation->stream, .indices = indices};
    if (ebb_stream_is_host(call.stream)) {
        ebb_each_plane(out, x, 0, 0, take_plane_on_host, &call);
        ebb_count_launch_on(out);
        return call.has_skipped ? ebb_find_bad_index(indices, x->dims[0], EBB_FAULT_IN_TAKE)
                                : EBB_OK;
    }
    ebb_fault_watch watch;
    EBB_TRY(ebb_start_watch(&watch, call.stream));
    call.faults = &watch.faults;
    return ebb_end_watch(
        &watch, ebb_each_plane(out, x, 0, ebb_common_word(out, x), take_plane_on_device, &call));
}

ebb_status ebb_take(ebb_array out, ebb_array x, ebb_array indices) {
    ebb_operation operation = {"take elements", 1,
                               .operands = {{"out", &out}, {"x", &x}, {"indices", &indices}}};
    return ebb_operation_end(&operation, take(&operation, &out, &x, &indices));
}
