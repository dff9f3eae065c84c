/* The host's side of pattern_kernels.h, and launching this folder's kernels on any device. */
#ifndef EBB_OPS_SPARSE_PATTERN_H
#define EBB_OPS_SPARSE_PATTERN_H

#include "ops/builtin.h"
#include "ops/primitives/indices.h"
#include "ops/sparse/product.h"

typedef struct {
    ebb_index_arguments row_starts, columns;
    int64_t entries, column_limit;
} ebb_pattern_arguments;

static inline ebb_pattern_arguments ebb_pattern_of(const ebb_sparse *a) {
    return (ebb_pattern_arguments){ebb_as_index_list(&a->row_starts),
                                   ebb_as_index_list(&a->columns), ebb_entry_count(a),
                                   ebb_columns_of_blocks(a)};
}

/* Among the addresses of a kernel's arguments. */
#define EBB_INDEX_ARGUMENTS(list) &(list).narrow, &(list).wide
#define EBB_PATTERN_ARGUMENTS(pattern)                                                 \
    EBB_INDEX_ARGUMENTS((pattern).row_starts), EBB_INDEX_ARGUMENTS((pattern).columns), \
        &(pattern).entries, &(pattern).column_limit

/* Defines NAME_builtin for a kernel that follows indices. No vector would help it, so the CPU gets
 * one loop for all strides and levels. */
#define EBB_INDEXING_BUILTIN(name)              \
    static const ebb_builtin name##_builtin = { \
        ebb_internal_kernel_##name,             \
        {EBB_INDEXING_LOOPS(baseline, name) EBB_EACH_HIGHER_LEVEL(EBB_INDEXING_LOOPS, name)}};
#define EBB_INDEXING_LOOPS(level, name)               \
    {{ebb_spread_over_threads, EBB_PARALLEL_ENTRIES}, \
     .loops = {ebb_internal_any_loop_##name, ebb_internal_any_loop_##name}},

#endif
