/* How a kernel reports a fault. See faults.h. Device compilers read this file. */
#ifndef EBB_OPS_FAULT_KERNELS_H
#define EBB_OPS_FAULT_KERNELS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/fault_kernels.h");

/* Each has its message in faults.c. */
enum {
    EBB_FAULT_IN_TAKE = 1,
    EBB_FAULT_IN_ADD_AT,
    EBB_FAULT_IN_COMPACT,
    EBB_FAULT_IN_ROW_STARTS,
    EBB_FAULT_OF_FALLING_STARTS,
    EBB_FAULT_IN_COLUMNS,
    EBB_FAULT_IN_ROWS
};

/* The first item to get here fills in the record: the kind, and then each number as two words. */
static inline void ebb_report_fault(EBB_ARRAY(uint32_t, 1) faults, uint32_t kind, int64_t position,
                                    int64_t value, int64_t limit) {
    if (ebb_atomic_compare_swap(ebb_at(faults, 0), 0, kind) != 0)
        return;
    const int64_t numbers[3] = {position, value, limit};
    for (int i = 0; i < 3; i++) {
        ebb_at(faults, 1 + 2 * i) = (uint32_t)numbers[i];
        ebb_at(faults, 2 + 2 * i) = (uint32_t)((uint64_t)numbers[i] >> 32);
    }
}

#endif
