/* Indices of either width, in kernels. Device compilers read this file. */
#ifndef EBB_OPS_PRIMITIVES_INDEX_KERNELS_H
#define EBB_OPS_PRIMITIVES_INDEX_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/index_kernels.h");

#include "ops/fault_kernels.h"

/* One of the two arrays is empty. So a device compiles one program for both widths. */
EBB_DEFINE_STRUCT(index_list, const EBB_ARRAY(int32_t, 1) narrow, const EBB_ARRAY(int64_t, 1) wide);

static inline int64_t index_at(const EBB_STRUCT(index_list) indices, int64_t position) {
    return indices.wide.dims[0] > 0 ? ebb_at(indices.wide, position)
                                    : ebb_at(indices.narrow, position);
}

/* Reports an index that is out of range, and gives -1 for it. */
static inline int64_t checked_index(const EBB_STRUCT(index_list) indices, int64_t position,
                                    int64_t limit, EBB_ARRAY(uint32_t, 1) faults, uint32_t kind) {
    const int64_t index = index_at(indices, position);
    if ((uint64_t)index < (uint64_t)limit)
        return index;
    ebb_report_fault(faults, kind, position, index, limit);
    return -1;
}

#endif
