#include "ops/sparse/structure.h"

#include "ops/faults.h"

#include "ops/fault_kernels.h"

/* These loops have no early exit, so that they vectorise. An index is from 0 up to `most` if
 * neither it nor `most` less it has the sign bit. */
#define DEFINE_CHECKS(bits)                                                                       \
    EBB_SPARSE_TARGET static bool never_fall_##bits(const int##bits##_t *indices, size_t steps) { \
        int##bits##_t falls = 0;                                                                  \
        for (size_t i = 0; i < steps; i++)                                                        \
            falls |= -(int##bits##_t)(indices[i + 1] < indices[i]);                               \
        return !falls;                                                                            \
    }                                                                                             \
    EBB_SPARSE_TARGET static bool are_below_##bits(const uint##bits##_t *indices, size_t start,   \
                                                   size_t end, size_t limit) {                    \
        const uint##bits##_t most = (uint##bits##_t)ebb_smaller(limit - 1, INT##bits##_MAX);      \
        uint##bits##_t signs = 0;                                                                 \
        for (size_t i = start; i < end; i++)                                                      \
            signs |= indices[i] | (most - indices[i]);                                            \
        return signs <= INT##bits##_MAX;                                                          \
    }

DEFINE_CHECKS(32)
DEFINE_CHECKS(64)

bool ebb_are_good_row_starts(const ebb_window *window, size_t entries) {
    const void *starts = window->row_starts;
    const bool is_wide = window->has_wide_indices;
    return ebb_index_at(starts, is_wide, 0) <= entries &&
           ebb_index_at(starts, is_wide, window->rows) <= entries &&
           (is_wide ? never_fall_64(starts, window->rows) : never_fall_32(starts, window->rows));
}

bool ebb_are_good_columns(const ebb_window *window, size_t limit) {
    const bool is_wide = window->has_wide_indices;
    const size_t start = ebb_index_at(window->row_starts, is_wide, 0);
    const size_t end = ebb_index_at(window->row_starts, is_wide, window->rows);
    if (limit == 0)
        return start == end;
    return is_wide ? are_below_64(window->columns, start, end, limit)
                   : are_below_32(window->columns, start, end, limit);
}

static int64_t element_of(const ebb_array *indices, int64_t position) {
    return (int64_t)ebb_index_at(indices->data, indices->dtype == EBB_I64, (size_t)position);
}

ebb_status ebb_fail_for_structure(const ebb_sparse *a) {
    int64_t start = 0;
    for (int64_t row = 0; row <= ebb_rows_of_blocks(a); row++) {
        const int64_t earlier = start;
        start = element_of(&a->row_starts, row);
        if (start < 0 || start > ebb_entry_count(a))
            return ebb_fail_for_fault(EBB_FAULT_IN_ROW_STARTS, row, start, ebb_entry_count(a));
        if (start < earlier)
            return ebb_fail_for_fault(EBB_FAULT_OF_FALLING_STARTS, row, start, earlier);
    }
    const int64_t limit = ebb_columns_of_blocks(a);
    for (int64_t entry = element_of(&a->row_starts, 0); entry < start; entry++) {
        const int64_t column = element_of(&a->columns, entry);
        if (column < 0 || column >= limit)
            return ebb_fail_for_fault(EBB_FAULT_IN_COLUMNS, entry, column, limit);
    }
    return ebb_fail(EBB_ERROR_STATE, "another thread changed the indices during the call");
}
