/* The steps of building a matrix that are no primitives. All their indices are I64. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/sparse/assembly_kernels.h");

#include "ops/sparse/pattern_kernels.h"

#define INDICES EBB_ARRAY(int64_t, 1)

/* A *key* is an element's place in the dense matrix, in row-major order. The two arrays start as
 * the triplets' rows and columns. */
EBB_KERNEL(key_triplets, (i), INDICES keys, INDICES positions, int64_t row_count,
           int64_t column_count, FAULTS faults) {
    const int64_t row = ebb_at(keys, i), column = ebb_at(positions, i);
    ebb_at(positions, i) = i;
    if (row < 0 || row >= row_count)
        ebb_report_fault(faults, EBB_FAULT_IN_ROWS, i, row, row_count);
    else if (column < 0 || column >= column_count)
        ebb_report_fault(faults, EBB_FAULT_IN_COLUMNS, i, column, column_count);
    else
        ebb_at(keys, i) = row * column_count + column;
}

EBB_KERNEL(mark_new_keys, (i), INDICES marks, const INDICES keys) {
    ebb_at(marks, i) = i > 0 && ebb_at(keys, i) != ebb_at(keys, i - 1);
}

/* `entries` says which entry of the matrix each sorted triplet goes into. */
EBB_KERNEL(place_keys, (i), INDICES rows, INDICES columns, const INDICES keys,
           const INDICES entries, int64_t column_count) {
    const int64_t entry = ebb_at(entries, i);
    if (i > 0 && entry == ebb_at(entries, i - 1))
        return;
    ebb_at(rows, entry) = ebb_at(keys, i) / column_count;
    ebb_at(columns, entry) = ebb_at(keys, i) % column_count;
}

/* A row starts after all entries of earlier rows. */
EBB_KERNEL(find_row_starts, (row), INDICES row_starts, const INDICES sorted_rows) {
    int64_t low = 0, high = sorted_rows.dims[0];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (ebb_at(sorted_rows, middle) < row)
            low = middle + 1;
        else
            high = middle;
    }
    ebb_at(row_starts, row) = low;
}

/* Also checks the columns. */
EBB_KERNEL(label_entries, (row), INDICES rows, INDICES positions, PATTERN pattern, FAULTS faults) {
    const entry_span span = entries_of_row(pattern, row, faults);
    for (int64_t entry = span.start; entry < span.end; entry++) {
        column_of_entry(pattern, entry, faults);
        ebb_at(rows, entry) = row;
        ebb_at(positions, entry) = entry;
    }
}
