#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/take_kernels.h");

#include "ops/primitives/index_kernels.h"
#include "ops/primitives/plane_kernels.h"

#define TAKE(T)                                                                                \
    EBB_KERNEL(take_##T, (outer, inner), EBB_ARRAY(T, 2) out, const EBB_ARRAY(T, 2) x,         \
               const EBB_STRUCT(index_list) indices, EBB_ARRAY(uint32_t, 1) faults) {          \
        const int64_t line = LINE_OF(out, outer, inner), i = POSITION_OF(out, outer, inner);   \
        const int64_t index = checked_index(indices, i, x.dims[1], faults, EBB_FAULT_IN_TAKE); \
        if (index >= 0)                                                                        \
            ebb_at(out, line, i) = ebb_at(x, line, index);                                     \
    }

EACH_WORD(TAKE)
