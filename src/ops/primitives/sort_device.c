/* A device's sort finds each key's place, and only then moves the keys and the values. So its
 * kernels depend on one size each, and the keys keep their very bits. */
#include "device/workspace.h"
#include "ops/primitives/launches.h"
#include "ops/primitives/planes.h"
#include "ops/primitives/sort.h"

#include "ops/primitives/sort_kernels.h"

typedef struct {
    ebb_array positions, ranks;
} sorted_runs;

static int merges_for(const ebb_array *keys) {
    int merges = 0;
    while ((int64_t)TILE << merges < keys->dims[1])
        merges++;
    return merges;
}

size_t ebb_sorting_bytes(const ebb_array *keys) {
    const int64_t elements = ebb_array_length(keys);
    return (merges_for(keys) > 0 ? 2 : 1) *
           (ebb_scratch_bytes(EBB_U32, elements) + ebb_scratch_bytes(keys->dtype, elements));
}

static ebb_status sort_tiles(ebb_stream *stream, const sorted_runs *runs, const ebb_array *keys) {
    static ebb_kernel_finder *const kernels[] = {EBB_FOR_INTEGER_SIZES(sort_tiles)};
    const ebb_key_order order = ebb_order_of(keys);
    int32_t run_bits = 0;
    while (1 << run_bits < ebb_internal_least(keys->dims[1], TILE))
        run_bits++;
    const ebb_internal_box range = ebb_internal_box_2(
        ebb_divide_up(keys->dims[0], TILE >> run_bits), ebb_divide_up(keys->dims[1], TILE));
    return EBB_QUEUE_KERNEL(kernels[ebb_size_class(keys)], stream, range, &runs->ranks,
                            &runs->positions, keys, &order, &run_bits);
}

static ebb_status merge_runs(ebb_stream *stream, const sorted_runs *to, const sorted_runs *from,
                             int64_t run) {
    static ebb_kernel_finder *const kernels[] = {EBB_FOR_INTEGER_SIZES(merge_runs)};
    const int64_t *dims = to->ranks.dims;
    return EBB_QUEUE_KERNEL(kernels[ebb_size_class(&to->ranks)], stream,
                            ebb_internal_box_2(dims[0], ebb_divide_up(dims[1], TILE)), &to->ranks,
                            &to->positions, &from->ranks, &from->positions, &run);
}

ebb_status ebb_find_sorted_positions(const ebb_array *keys, ebb_block *scratch,
                                     ebb_array *positions) {
    const int64_t lines = keys->dims[0], length = keys->dims[1];
    if (length > UINT32_MAX)
        return ebb_fail(EBB_ERROR_UNSUPPORTED,
                        "a device sorts fewer than 2^32 elements at once. Work on slices");
    const int merges = merges_for(keys);
    sorted_runs runs[2];
    size_t offset = 0;
    for (int side = 0; side <= (merges > 0); side++) {
        runs[side].positions = ebb_scratch_plane(scratch, &offset, EBB_U32, lines, length);
        runs[side].ranks = ebb_scratch_plane(scratch, &offset, keys->dtype, lines, length);
    }
    /* Each merge changes sides, and the last must end on side 0. */
    EBB_TRY(sort_tiles(scratch->stream, &runs[merges % 2], keys));
    for (int left = merges; left > 0; left--)
        EBB_TRY(merge_runs(scratch->stream, &runs[1 - left % 2], &runs[left % 2],
                           (int64_t)TILE << (merges - left)));
    *positions = runs[0].positions;
    return EBB_OK;
}

/* By way of a copy, which lies behind the positions. */
static ebb_status permute(const ebb_array *plane, ebb_array positions) {
    static ebb_kernel_finder *const kernels[] = {EBB_FOR_WORD_SIZES(permute)};
    ebb_block *scratch = positions.internal_block;
    size_t offset = ebb_scratch_bytes(EBB_U32, ebb_array_length(plane));
    const ebb_dtype word = ebb_common_word(plane, plane);
    const ebb_array moved = ebb_plane_in_words(*plane, word);
    const ebb_array copy = ebb_plane_in_words(
        ebb_scratch_plane(scratch, &offset, plane->dtype, plane->dims[0], plane->dims[1]), word);
    const ebb_internal_box range = ebb_internal_box_2(moved.dims[0], moved.dims[1] * moved.dims[2]);
    ebb_kernel_finder *kernel = kernels[ebb_size_class(&moved)];
    EBB_TRY(EBB_QUEUE_KERNEL(kernel, scratch->stream, range, &copy, &moved, &positions));
    positions.dims[1] = 0;
    return EBB_QUEUE_KERNEL(kernel, scratch->stream, range, &moved, &copy, &positions);
}

static ebb_status sort_in(ebb_block *scratch, const ebb_array *keys, const ebb_array *values) {
    ebb_array positions;
    EBB_TRY(ebb_find_sorted_positions(keys, scratch, &positions));
    EBB_TRY(permute(keys, positions));
    return values ? permute(values, positions) : EBB_OK;
}

ebb_status ebb_sort_on_device(ebb_stream *stream, const ebb_array *keys, const ebb_array *values) {
    const int64_t elements = ebb_array_length(keys);
    const size_t for_values = ebb_scratch_bytes(EBB_U32, elements) +
                              (values ? ebb_scratch_bytes(values->dtype, elements) : 0);
    ebb_workspace *workspace;
    EBB_TRY(
        ebb_workspace_take(stream, ebb_larger(ebb_sorting_bytes(keys), for_values), &workspace));
    const ebb_status status = sort_in(&workspace->block, keys, values);
    ebb_workspace_put_back(workspace);
    return status;
}
