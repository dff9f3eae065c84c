/* What makes three arrays a sparse matrix.
 *
 * In this folder a CSR matrix counts as one with blocks of 1 x 1. So an *entry* is a block, and a
 * *row* is a row of blocks, unless it is called a row of elements. */
#ifndef EBB_OPS_SPARSE_MATRIX_H
#define EBB_OPS_SPARSE_MATRIX_H

#include "array/array.h"

#include <ebbpool/sparse.h>

/* For arrays that live. It checks all but the indices themselves. */
ebb_status ebb_check_sparse(const ebb_sparse *a);

/* For two vectors of indices that go together. */
ebb_status ebb_check_index_pair(const char *first_name, const ebb_array *first,
                                const ebb_array *columns);

/* The rest are for a matrix that has passed. */

static inline int64_t ebb_block_height(const ebb_sparse *a) {
    return a->values.rank == 3 ? a->values.dims[1] : 1;
}

static inline int64_t ebb_block_width(const ebb_sparse *a) {
    return a->values.rank == 3 ? a->values.dims[2] : 1;
}

static inline int64_t ebb_rows_of_blocks(const ebb_sparse *a) {
    return a->row_starts.dims[0] - 1;
}

static inline int64_t ebb_columns_of_blocks(const ebb_sparse *a) {
    return a->column_count / ebb_block_width(a);
}

static inline int64_t ebb_entry_count(const ebb_sparse *a) {
    return a->columns.dims[0];
}

/* Adds axes of one element at the end. */
static inline ebb_array ebb_padded_to_rank(ebb_array array, int rank) {
    for (; array.rank < rank; array.rank++)
        array.dims[array.rank] = array.strides[array.rank] = 1;
    return array;
}

#endif
