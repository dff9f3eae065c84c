#include "device/workspace.h"
#include "ops/faults.h"
#include "ops/primitives/indices.h"
#include "ops/primitives/launches.h"
#include "ops/primitives/sort.h"
#include "ops/primitives/summands.h"

#include "ops/primitives/add_at_kernels.h"

typedef struct {
    ebb_stream *stream;
    const ebb_array *indices;
    bool has_skipped; /* On the CPU. */

    /* On a device. */
    ebb_index_arguments list;
    const ebb_array *faults;
    ebb_array positions;
} adding;

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
/* clang-format off */

/* These give false if they skipped an index. */
#define DEFINE_LOOP(T)                                                                             \
    EBB_INTERNAL_INLINE bool add_lines_##T(ebb_track x, int64_t x_length, ebb_track values,        \
                                           size_t lines, const ebb_array *indices, bool is_wide) { \
        const ebb_track list = ebb_track_of_plane(indices);                                        \
        const bool are_side_by_side = x.pitch == sizeof(T) && values.pitch == sizeof(T);           \
        bool added_all = true;                                                                     \
        ROLLED for (int64_t i = 0, count = indices->dims[0]; i < count; i++) {                     \
            const uint64_t index = ebb_index_in(list, is_wide, i);                                 \
            if (!EBB_INTERNAL_LIKELY(index < (uint64_t)x_length)) {                                \
                added_all = false;                                                                 \
                continue;                                                                          \
            }                                                                                      \
            T *restrict sums = (T *)(x.data + index * x.step);                                     \
            const T *restrict terms = (const T *)(values.data + (size_t)i * values.step);          \
            if (lines == 1 || are_side_by_side)                                                    \
                ROLLED for (size_t line = 0; line < lines; line++)                                 \
                    sums[line] += terms[line];                                                     \
            else                                                                                   \
                ROLLED for (size_t line = 0; line < lines; line++)                                 \
                    sums[line * x.pitch / sizeof(T)] += terms[line * values.pitch / sizeof(T)];    \
        }                                                                                          \
        return added_all;                                                                          \
    }                                                                                              \
    static bool add_##T(ebb_track x, int64_t x_length, ebb_track values, size_t lines,             \
                        const ebb_array *indices) {                                                \
        const bool is_wide = indices->dtype == EBB_I64;                                            \
        if (lines > 1)                                                                             \
            return add_lines_##T(x, x_length, values, lines, indices, is_wide);                    \
        return is_wide ? add_lines_##T(x, x_length, values, 1, indices, true)                      \
                       : add_lines_##T(x, x_length, values, 1, indices, false);                    \
    }
#define LIST_LOOP(T) add_##T,

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

EBB_EACH_SUMMAND(DEFINE_LOOP)

/* Lines that lie far apart go one at a time. */
static ebb_status add_plane_on_host(void *context, const ebb_array *x, const ebb_array *values) {
    static __typeof__(add_float) *const loops[] = {EBB_EACH_SUMMAND(LIST_LOOP)};
    adding *call = context;
    const int64_t together = LIES_ACROSS(*x) ? x->dims[0] : 1;
    for (int64_t line = 0; line < x->dims[0]; line += together)
        call->has_skipped |= !loops[ebb_summand_class(x->dtype)](
            ebb_track_from(ebb_track_of_plane(x), line, 0), x->dims[1],
            ebb_track_from(ebb_track_of_plane(values), line, 0), (size_t)together, call->indices);
    return EBB_OK;
}

static ebb_status add_plane_atomically(void *context, const ebb_array *x, const ebb_array *values) {
    const adding *call = context;
    const ebb_array words[] = {ebb_plane_in_words(*x, EBB_U32),
                               ebb_plane_in_words(*values, EBB_U32)};
    return EBB_QUEUE_KERNEL(EBB_KERNEL_NAMED(add_atomically), call->stream, ebb_range_over(values),
                            &words[0], &words[1], &call->list.narrow, &call->list.wide,
                            call->faults);
}

static ebb_status add_plane_in_order(void *context, const ebb_array *x, const ebb_array *values) {
    static ebb_kernel_finder *const kernels[] = {
        EBB_KERNEL_NAMED(add_in_order_uint8_t), EBB_KERNEL_NAMED(add_in_order_uint16_t),
        EBB_KERNEL_NAMED(add_in_order_float), EBB_KERNEL_NAMED(add_in_order_double)};
    const adding *call = context;
    return EBB_QUEUE_KERNEL(kernels[ebb_size_class(x)], call->stream, ebb_range_over(values), x,
                            values, &call->list.narrow, &call->list.wide, &call->positions,
                            call->faults);
}

static ebb_status sort_and_add(adding *call, const ebb_array *x, const ebb_array *values,
                               ebb_dtype word) {
    const ebb_array keys = ebb_plane_of_vector(call->indices, call->indices->dtype);
    ebb_workspace *workspace;
    EBB_TRY(ebb_workspace_take(call->stream, ebb_sorting_bytes(&keys), &workspace));
    ebb_status status = ebb_find_sorted_positions(&keys, &workspace->block, &call->positions);
    if (status == EBB_OK)
        status = ebb_each_plane(x, values, 0, word, add_plane_in_order, call);
    ebb_workspace_put_back(workspace);
    return status;
}

static ebb_status add_on_device(adding call, const ebb_array *x, const ebb_array *values,
                                ebb_dtype word) {
    ebb_fault_watch watch;
    EBB_TRY(ebb_start_watch(&watch, call.stream));
    call.faults = &watch.faults;
    call.list = ebb_as_index_list(call.indices);
    return ebb_end_watch(&watch,
                         word == EBB_U32 || word == EBB_U64
                             ? ebb_each_plane(x, values, 0, word, add_plane_atomically, &call)
                             : sort_and_add(&call, x, values, word));
}

static ebb_status add_at(ebb_operation *operation, const ebb_array *x, const ebb_array *indices,
                         const ebb_array *values) {
    ebb_dtype word;
    EBB_TRY(ebb_operation_check(operation));
    EBB_TRY(ebb_check_indices(operation, 1));
    EBB_TRY(ebb_check_picked(operation, 2, 0, indices->dims[0]));
    EBB_TRY(ebb_summed_as(x, &word));
    EBB_TRY(ebb_check_apart(operation, false));
    if (ebb_array_is_empty(values))
        return EBB_OK;
    EBB_TRY(ebb_operation_start(operation));
    adding call = {operation->stream, .indices = indices};
    if (!ebb_stream_is_host(call.stream))
        return add_on_device(call, x, values, word);
    ebb_each_plane(x, values, 0, word, add_plane_on_host, &call);
    ebb_count_launch_on(x);
    return call.has_skipped ? ebb_find_bad_index(indices, x->dims[0], EBB_FAULT_IN_ADD_AT) : EBB_OK;
}

ebb_status ebb_add_at(ebb_array x, ebb_array indices, ebb_array values) {
    ebb_operation operation = {"add at indices", 1,
                               .operands = {{"x", &x}, {"indices", &indices}, {"values", &values}}};
    return ebb_operation_end(&operation, add_at(&operation, &x, &indices, &values));
}
