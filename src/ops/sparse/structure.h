/* Checking a matrix's indices on the CPU. */
#ifndef EBB_OPS_SPARSE_STRUCTURE_H
#define EBB_OPS_SPARSE_STRUCTURE_H

#include "ops/sparse/window.h"

/* Whether they never fall, and stay from 0 up to the matrix's number of entries. */
bool ebb_are_good_row_starts(const ebb_window *window, size_t entries);

/* For a window with good row starts: whether its columns are from 0 and below the limit. */
bool ebb_are_good_columns(const ebb_window *window, size_t limit);

/* For a matrix with a bad index, and no gaps between its indices. Names the first one. */
ebb_status ebb_fail_for_structure(const ebb_sparse *a);

#endif
