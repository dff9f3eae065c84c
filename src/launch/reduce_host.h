/* Reductions on the CPU, for users' kernels and the library's formulas alike.
 *
 * A fold gives the totals of leaves, and the leaves of a row are merged as a binary tree:
 * neighbours in pairs, then those pairs in pairs. Any 2^n leaves that start at a multiple of 2^n
 * are a subtree. Batches and threads take whole subtrees, so they never change the order of
 * combining. */
#ifndef EBB_LAUNCH_REDUCE_HOST_H
#define EBB_LAUNCH_REDUCE_HOST_H

#include "launch/job.h"

#include <stdalign.h>

/* Declares room for terms of any type. */
#define EBB_TERMS(name, bytes) alignas(EBB_INTERNAL_MAX_TERM_BYTES) char(name)[bytes]

typedef struct {
    const ebb_internal_reducer *reducer;
    ebb_threads threads;
    ebb_internal_fold *fold;
    const void *form; /* Only the fold reads these two. */
    ebb_internal_point dims;
    const ebb_array *result; /* It has an element for each row, and may be plain memory. */
    int64_t row_length;
} ebb_host_reduction;

/* Gives what ebb_spread does, or 0 if it started no team. */
int64_t ebb_reduce_on_host(const ebb_host_reduction *given);

#endif
