/* The exported scans. */
#include "ops/primitives/scan.h"

#include "loops/words.h"
#include "ops/primitives/indices.h"
#include "ops/primitives/summands.h"

typedef struct {
    ebb_stream *stream;
    int mode;
} scanning;

static ebb_status scan_plane(void *context, const ebb_array *out, const ebb_array *x) {
    const scanning *call = context;
    return (ebb_stream_is_host(call->stream) ? ebb_scan_on_host : ebb_scan_on_device)(
        call->stream, out, x, call->mode);
}

static ebb_status check_and_scan(ebb_operation *operation, const ebb_array *out, const ebb_array *x,
                                 int mode) {
    ebb_dtype word;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_has_lines(operation, 1));
    EBB_TRY(ebb_check_types_from(operation, 0));
    EBB_TRY(ebb_summed_as(x, &word));
    EBB_TRY(ebb_check_dims(operation, 0, 1));
    EBB_TRY(ebb_check_apart(operation, true));
    if (ebb_array_is_empty(out))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    return ebb_each_plane(out, x, x->rank - 1, word, scan_plane,
                          &(scanning){operation->stream, mode});
}

__attribute__((noinline)) static ebb_status scan_any(const ebb_array *out, const ebb_array *x,
                                                     int mode) {
    ebb_operation operation = {"scan", 1, .operands = {{"out", out}, {"x", x}}};
    return ebb_operation_end(&operation, check_and_scan(&operation, out, x, mode));
}

static ebb_status scan(const ebb_array *out, const ebb_array *x, int mode) {
    const size_t length = out->rank == 1 ? ebb_short_run_length(out, true) : 0;
    ebb_track tracks[2];
    if (!ebb_is_one_word(out->dtype) || ebb_element_size(out) < sizeof(float) ||
        !ebb_track_short_runs((const ebb_array *[]){out, x}, 2, tracks, length))
        return scan_any(out, x, mode);
    ebb_scan_short_run(out->data, x->data, out->dtype, (int64_t)length, mode);
    ebb_count_launch_on(out);
    return EBB_OK;
}

ebb_status ebb_scan(ebb_array out, ebb_array x) {
    return scan(&out, &x, EBB_SCAN_INCLUSIVE);
}

ebb_status ebb_scan_exclusive(ebb_array out, ebb_array x) {
    return scan(&out, &x, EBB_SCAN_EXCLUSIVE);
}
