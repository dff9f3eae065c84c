#include "device/workspace.h"
#include "ops/faults.h"
#include "ops/primitives/compact.h"
#include "ops/primitives/launches.h"
#include "ops/primitives/planes.h"
#include "ops/primitives/scan.h"

#include "ops/primitives/compact_kernels.h"

typedef struct {
    ebb_stream *stream;
    ebb_array words, starts;
} packed_mask;

static ebb_status compact_plane(void *context, const ebb_array *out, const ebb_array *x) {
    static ebb_kernel_finder *const kernels[] = {EBB_FOR_WORD_SIZES(compact)};
    const packed_mask *mask = context;
    return EBB_QUEUE_KERNEL(kernels[ebb_size_class(x)], mask->stream, ebb_range_over(x), out, x,
                            &mask->words, &mask->starts);
}

static ebb_status count_and_check(const ebb_compaction *call, const ebb_array *starts) {
    ebb_fault_watch watch;
    EBB_TRY(ebb_start_watch(&watch, call->stream));
    return ebb_end_watch(&watch, EBB_QUEUE_KERNEL(EBB_KERNEL_NAMED(store_count), call->stream,
                                                  ebb_internal_box_1(1), call->count, starts,
                                                  &call->out->dims[0], &watch.faults));
}

static ebb_status compact_in(ebb_block *scratch, const ebb_compaction *call, int64_t words) {
    size_t offset = 0;
    packed_mask mask = {.stream = call->stream};
    mask.words = ebb_scratch_plane(scratch, &offset, EBB_U32, 1, words);
    mask.starts = ebb_scratch_plane(scratch, &offset, EBB_U64, 1, words);
    EBB_TRY(EBB_QUEUE_KERNEL(EBB_KERNEL_NAMED(pack_mask), call->stream, ebb_internal_box_1(words),
                             &mask.words, &mask.starts, call->mask));
    EBB_TRY(ebb_scan_on_device(call->stream, &mask.starts, &mask.starts, EBB_SCAN_EXCLUSIVE));
    EBB_TRY(count_and_check(call, &mask.starts));
    if (!ebb_has_anything_to_copy(call))
        return EBB_OK;
    return ebb_each_plane(call->out, call->x, 0, ebb_common_word(call->out, call->x), compact_plane,
                          &mask);
}

ebb_status ebb_compact_on_device(const ebb_compaction *call) {
    const int64_t words = (call->mask->dims[0] + WORD_BITS - 1) / WORD_BITS + 1;
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take_outer(
        call->stream, ebb_scratch_bytes(EBB_U32, words) + ebb_scratch_bytes(EBB_U64, words),
        &workspace));
    const ebb_status status = compact_in(&workspace->block, call, words);
    ebb_workspace_put_back_outer(workspace);
    return status;
}
