/* A device's scans: one launch totals the segments, those totals are scanned in the same way, and a
 * last launch scans each segment from its start. */
#include "device/workspace.h"
#include "ops/primitives/launches.h"
#include "ops/primitives/scan.h"
#include "ops/primitives/summands.h"

#include "ops/primitives/scan_kernels.h"

/* A line this short would leave most of a group idle, so even a GPU gives it to one item. */
#define LONGEST_FOR_AN_ITEM 64

#define LIST_KERNELS(T) {EBB_KERNEL_NAMED(scan_by_items_##T), EBB_KERNEL_NAMED(scan_by_groups_##T)},

static int64_t segments_in(int64_t length) {
    return ebb_divide_up(length, SEGMENT);
}

static ebb_status scan_segments(ebb_stream *stream, const ebb_array *out, const ebb_array *x,
                                const ebb_array *starts, int32_t mode) {
    static ebb_kernel_finder *const kernels[][2] = {EBB_EACH_SUMMAND(LIST_KERNELS)};
    const ebb_device_facts *facts = &stream->device->facts;
    const bool by_groups =
        facts->is_gpu && facts->max_group_items >= SCAN_ITEMS && x->dims[1] > LONGEST_FOR_AN_ITEM;
    return EBB_QUEUE_KERNEL(kernels[ebb_summand_class(x->dtype)][by_groups], stream,
                            ebb_internal_box_2(x->dims[0], segments_in(x->dims[1])), out, x, starts,
                            &mode);
}

/* The totals of each level lie in the scratch block, from that offset on. */
static ebb_status scan_levels(ebb_stream *stream, const ebb_array *out, const ebb_array *x,
                              int mode, ebb_block *scratch, size_t offset) {
    ebb_array no_starts = *x;
    no_starts.dims[1] = 0;
    if (x->dims[1] <= SEGMENT)
        return scan_segments(stream, out, x, &no_starts, mode);
    const ebb_array totals =
        ebb_scratch_plane(scratch, &offset, x->dtype, x->dims[0], segments_in(x->dims[1]));
    EBB_TRY(scan_segments(stream, &totals, x, &no_starts, EBB_SCAN_TOTALS));
    EBB_TRY(scan_levels(stream, &totals, &totals, EBB_SCAN_EXCLUSIVE, scratch, offset));
    return scan_segments(stream, out, x, &totals, mode);
}

ebb_status ebb_scan_on_device(ebb_stream *stream, const ebb_array *out, const ebb_array *x,
                              int mode) {
    size_t bytes = 0;
    for (int64_t length = x->dims[1]; length > SEGMENT; length = segments_in(length))
        bytes += ebb_scratch_bytes(x->dtype, x->dims[0] * segments_in(length));
    if (bytes == 0)
        return scan_levels(stream, out, x, mode, NULL, 0);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(stream, bytes, &workspace));
    const ebb_status status = scan_levels(stream, out, x, mode, &workspace->block, 0);
    ebb_workspace_put_back(workspace);
    return status;
}
