#include "ops/primitives/compact.h"

#include "ops/primitives/indices.h"

#include <ebbpool/primitives.h>

static ebb_status check_count_and_mask(const ebb_operation *operation, const ebb_compaction *call) {
    if (call->count->dtype != EBB_I64)
        return ebb_fail(EBB_ERROR_ARGUMENT, "count must be i64");
    EBB_TRY(ebb_check_rank(operation, 1, 0));
    if (call->mask->dtype != EBB_BOOL)
        return ebb_fail(EBB_ERROR_ARGUMENT, "mask must be of bools%s",
                        call->mask->dtype == EBB_BIT ? ", which are not packed"
                                                     : ". Use ebb_convert");
    EBB_TRY(ebb_check_rank(operation, 3, 1));
    if (call->mask->dims[0] != call->x->dims[0])
        return ebb_fail(EBB_ERROR_ARGUMENT, "mask must be %s, as long as x's first axis",
                        ebb_shape_text(EBB_BOOL, 1, call->x->dims).chars);
    return EBB_OK;
}

static ebb_status compact(ebb_operation *operation, ebb_compaction call) {
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_has_lines(operation, 0));
    EBB_TRY(ebb_check_picked(operation, 0, 2, call.out->dims[0]));
    EBB_TRY(check_count_and_mask(operation, &call));
    EBB_TRY(ebb_check_apart(operation, false));
    EBB_TRY(ebb_operation_start(operation));
    call.stream = operation->stream;
    return (ebb_stream_is_host(call.stream) ? ebb_compact_on_host : ebb_compact_on_device)(&call);
}

ebb_status ebb_compact(ebb_array out, ebb_array count, ebb_array x, ebb_array mask) {
    ebb_operation operation = {
        "compact", 2, .operands = {{"out", &out}, {"count", &count}, {"x", &x}, {"mask", &mask}}};
    return ebb_operation_end(&operation,
                             compact(&operation, (ebb_compaction){NULL, &out, &count, &x, &mask}));
}
