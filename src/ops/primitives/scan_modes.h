/* What a scan's loops and kernels store. Device compilers read this file. */
#ifndef EBB_OPS_PRIMITIVES_SCAN_MODES_H
#define EBB_OPS_PRIMITIVES_SCAN_MODES_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/scan_modes.h");

enum {
    EBB_SCAN_INCLUSIVE,
    EBB_SCAN_EXCLUSIVE,
    EBB_SCAN_TOTALS /* Only the sum of each segment. */
};

#endif
