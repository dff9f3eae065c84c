/* For CUDA only. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/readers.h");

/* Sums each column of a row-major matrix, and notes the thread that read each element. */
EBB_REDUCTION(sum_columns, (column, row), int32_t, EBB_SUM, EBB_ARRAY(int32_t, 2) x) {
    const int32_t term = ebb_at(x, row, column);
#ifdef EBB_ON_DEVICE
    ebb_at(x, row, column) = (int32_t)threadIdx.x;
#endif
    return term;
}
