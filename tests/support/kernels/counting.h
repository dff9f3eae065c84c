#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/counting.h");

EBB_KERNEL(count_up, (i), EBB_ARRAY(int64_t, 1) x) {
    ebb_at(x, i) += 1;
}
