/* What the primitives with an index or a mask along the first axis have in common. */
#ifndef EBB_OPS_PRIMITIVES_INDICES_H
#define EBB_OPS_PRIMITIVES_INDICES_H

#include "launch/track.h"
#include "ops/operation.h"

/* These take operands by number. */

/* It is a vector of I32 or I64. */
ebb_status ebb_check_indices(const ebb_operation *operation, int indices);

/* It has an axis to work along, and is not of bits. */
ebb_status ebb_check_has_lines(const ebb_operation *operation, int number);

/* `picked` has the type and dims of x, but for a first dim of that length. */
ebb_status ebb_check_picked(const ebb_operation *operation, int picked, int x, int64_t length);

/* On the CPU: fails for the first index that is not from 0 and below the limit. */
ebb_status ebb_find_bad_index(const ebb_array *indices, int64_t limit, uint32_t fault_kind);

/* A negative index gives a number beyond any limit. */
EBB_INTERNAL_INLINE uint64_t ebb_index_in(ebb_track indices, bool is_wide, int64_t position) {
    const char *place = indices.data + (size_t)position * indices.step;
    return (uint64_t)(is_wide ? *(const int64_t *)place : *(const int32_t *)place);
}

/* The two arguments for an index_list of index_kernels.h. */
typedef struct {
    ebb_array narrow, wide;
} ebb_index_arguments;

static inline ebb_index_arguments ebb_as_index_list(const ebb_array *indices) {
    ebb_index_arguments list = {*indices, *indices};
    (indices->dtype == EBB_I64 ? &list.narrow : &list.wide)->dims[0] = 0;
    return list;
}

#endif
