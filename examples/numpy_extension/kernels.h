#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("numpy_extension/kernels.h");

EBB_KERNEL(leak, (i, j), EBB_ARRAY(float, 2) x, float slope) {
    ebb_at(x, i, j) *= ebb_at(x, i, j) < 0 ? slope : 1;
}
