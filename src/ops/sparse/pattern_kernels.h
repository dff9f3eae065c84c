/* How kernels read a matrix's indices. Device compilers read this file. */
#ifndef EBB_OPS_SPARSE_PATTERN_KERNELS_H
#define EBB_OPS_SPARSE_PATTERN_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/sparse/pattern_kernels.h");

#include "ops/primitives/index_kernels.h"

EBB_DEFINE_STRUCT(sparse_pattern, const EBB_STRUCT(index_list) row_starts,
                  const EBB_STRUCT(index_list) columns, int64_t entries, int64_t column_limit);

#define PATTERN const EBB_STRUCT(sparse_pattern)
#define FAULTS EBB_ARRAY(uint32_t, 1)

typedef struct {
    int64_t start, end;
} entry_span;

/* Reports bad row starts, and gives no entries for them. */
static inline entry_span entries_of_row(PATTERN pattern, int64_t row, FAULTS faults) {
    const entry_span span = {index_at(pattern.row_starts, row),
                             index_at(pattern.row_starts, row + 1)};
    const entry_span none = {0, 0};
    if (span.start < 0 || span.start > pattern.entries)
        ebb_report_fault(faults, EBB_FAULT_IN_ROW_STARTS, row, span.start, pattern.entries);
    else if (span.end < 0 || span.end > pattern.entries)
        ebb_report_fault(faults, EBB_FAULT_IN_ROW_STARTS, row + 1, span.end, pattern.entries);
    else if (span.end < span.start)
        ebb_report_fault(faults, EBB_FAULT_OF_FALLING_STARTS, row + 1, span.end, span.start);
    else
        return span;
    return none;
}

/* Reports a bad column, and gives -1 for it. */
static inline int64_t column_of_entry(PATTERN pattern, int64_t entry, FAULTS faults) {
    return checked_index(pattern.columns, entry, pattern.column_limit, faults,
                         EBB_FAULT_IN_COLUMNS);
}

#endif
